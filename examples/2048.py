"""A puzzle with chance. Try `spielbaum match examples/2048.py mcts random --time 1ms`."""

from dataclasses import dataclass

import spielbaum as sb

ROWS = tuple(tuple(range(4 * row, 4 * row + 4)) for row in range(4))
COLUMNS = tuple(zip(*ROWS, strict=True))
LINES = {  # Each runs from the edge that its tiles slide to.
    "left": ROWS,
    "right": tuple(row[::-1] for row in ROWS),
    "up": COLUMNS,
    "down": tuple(column[::-1] for column in COLUMNS),
}


@dataclass
class State:
    tiles: list
    due: int = 2  # So many new tiles are yet to appear.
    points: int = 0


class Game2048:
    """Slide all tiles to one side. Two equal ones merge, and score their sum.

    After each move a 2 appears on a free cell, or one time in ten a 4.
    """

    playout_length = 40  # The score after so many random moves is a good enough guess.

    def start(self):
        return State([0] * 16)

    def to_move(self, state):
        return sb.CHANCE if state.due else 0

    def moves(self, state):
        if state.due:
            return [(cell, tile) for cell in range(16) if not state.tiles[cell] for tile in (2, 4)]
        return [way for way in LINES if self.can_slide(state.tiles, LINES[way])]

    def can_slide(self, tiles, lines):
        for line in lines:
            for at in range(1, 4):
                if tiles[line[at]] and tiles[line[at - 1]] in (0, tiles[line[at]]):
                    return True
        return False

    def odds(self, state, move):
        return 9 if move[1] == 2 else 1

    def play(self, state, move):
        if state.due:
            cell, tile = move
            state.tiles[cell] = tile
            state.due -= 1
            return
        for line in LINES[move]:
            waiting = [state.tiles[cell] for cell in line if state.tiles[cell]]
            for cell in line:
                tile = waiting.pop(0) if waiting else 0
                if waiting and waiting[0] == tile:
                    tile += waiting.pop(0)
                    state.points += tile
                state.tiles[cell] = tile
        state.due = 1

    def score(self, state):
        return state.points

    def picture(self, state):
        return [[state.tiles[cell] or None for cell in row] for row in ROWS]
