"""The example `einstein.py` in the plain form."""

from dataclasses import dataclass

import spielbaum as sb

HOMES = (0, 1, 2, 5, 6, 10), (24, 23, 22, 19, 18, 14)  # The cells count 0 to 24, row by row.
OFF = -1


@dataclass
class State:
    cells: list  # Where Red's stones 1 to 6 stand, and then Blue's.
    placed: int = 0
    side: int = 0
    die: int = 0


class EinStein:
    """EinStein würfelt nicht: roll, and move that stone one step towards the far corner.

    If it is gone, move the next higher or lower one. A stone takes any other that it lands on.
    Whoever reaches the far corner, or takes all the other side's stones, wins.
    """

    sides = "Red", "Blue"

    def start(self):
        return State([OFF] * 12)

    def to_move(self, state):
        return state.side if state.die else sb.CHANCE

    def moves(self, state):
        cells = state.cells
        if state.placed < 12:  # Chance names the stone for each cell of the two corners in turn.
            first = state.placed // 6 * 6
            return [number for number in range(1, 7) if cells[first + number - 1] == OFF]
        if self.result(state):
            return []
        if not state.die:
            return [1, 2, 3, 4, 5, 6]
        step = -1 if state.side else 1
        moves = []
        for cell in self.movable(state):
            row, column = divmod(cell, 5)
            for down, right in ((step, step), (step, 0), (0, step)):
                if 0 <= row + down < 5 and 0 <= column + right < 5:
                    moves.append((cell, cell + 5 * down + right))
        return moves

    def movable(self, state):
        own = state.cells[6 * state.side : 6 * state.side + 6]
        if own[state.die - 1] != OFF:
            return [own[state.die - 1]]
        lower = [cell for cell in own[: state.die] if cell != OFF]
        higher = [cell for cell in own[state.die :] if cell != OFF]
        return lower[-1:] + higher[:1]

    def play(self, state, move):
        cells = state.cells
        if state.placed < 12:
            side, place = divmod(state.placed, 6)
            cells[6 * side + move - 1] = HOMES[side][place]
            state.placed += 1
        elif not state.die:
            state.die = move
        else:
            source, target = move
            if target in cells:
                cells[cells.index(target)] = OFF
            cells[cells.index(source)] = target
            state.side = 1 - state.side
            state.die = 0

    def result(self, state):
        red, blue = state.cells[:6], state.cells[6:]
        if 24 in red or max(blue) == OFF:
            return 1
        return -1 if 0 in blue or max(red) == OFF else 0

    def move_text(self, state, move):
        if not state.die:
            return str(move)
        return "".join("abcde"[cell % 5] + str(5 - cell // 5) for cell in move)

    def picture(self, state):
        stones = {cell: "XO"[at // 6] + str(at % 6 + 1) for at, cell in enumerate(state.cells)}
        return [[stones.get(5 * row + column) for column in range(5)] for row in range(5)]

    def click(self, state, move):
        return [divmod(cell, 5) for cell in move] if state.die else None
