"""Hex, as one would write it for a class: `spielbaum serve examples/hex.py`."""

from dataclasses import dataclass

import spielbaum as sb

EMPTY = "."
STONES = "XO"
DIRECTIONS = [(-1, 0), (-1, 1), (0, -1), (0, 1), (1, -1), (1, 0)]


@dataclass
class State:
    board: list
    side: int = 0
    winner: int | None = None


class Hex:
    """Red joins the top to the bottom, and Blue the left to the right."""

    sides = "Red", "Blue"

    def __init__(self, size=7):
        self.size = size

    def start(self):
        return State([[EMPTY] * self.size for _ in range(self.size)])

    def moves(self, state):
        if state.winner is not None:
            return []
        lines = range(self.size)
        return [(y, x) for y in lines for x in lines if state.board[y][x] == EMPTY]

    def play(self, state, move):
        y, x = move
        state.board[y][x] = STONES[state.side]
        reached = [cell[state.side] for cell in self.group(state.board, move)]
        if min(reached) == 0 and max(reached) == self.size - 1:
            state.winner = state.side
        state.side = 1 - state.side

    def group(self, board, first):
        """Return the cells of the stones that are joined to this one."""
        stone = board[first[0]][first[1]]
        found = [first]
        for y, x in found:
            for down, right in DIRECTIONS:
                cell = y + down, x + right
                is_inside = 0 <= cell[0] < self.size and 0 <= cell[1] < self.size
                if is_inside and board[cell[0]][cell[1]] == stone and cell not in found:
                    found.append(cell)
        return found

    def to_move(self, state):
        return state.side

    def result(self, state):
        return 1 if state.winner == 0 else -1

    def move_text(self, state, move):
        y, x = move
        return f"{chr(ord('a') + x)}{y + 1}"

    def picture(self, state):
        return sb.Hexagons(state.board)

    def remark(self, state):
        edges = ["the top and the bottom", "the left and the right"]
        if state.winner is None:
            return f"{self.sides[state.side]} tries to join {edges[state.side]}."
        return f"{self.sides[state.winner]} has joined {edges[state.winner]}."
