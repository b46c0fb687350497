"""A board game with a die, in the fast form. Try `spielbaum play examples/einstein.py`."""

from typing import NamedTuple

import numpy as np

import spielbaum as sb

HOMES = 0, 1, 2, 5, 6, 10  # Red's corner. The cells count from 0 to 24, row by row.
OFF = -1


class EinStein(NamedTuple):
    """EinStein würfelt nicht: roll, and move that stone one step towards the far corner.

    If it is gone, move the next higher or lower one. A stone takes any other that it lands on.
    Whoever reaches the far corner, or takes all the other side's stones, wins.
    """

    sides = "Red", "Blue"

    def start(self):
        # Red's stones are 0 to 5, and Blue's 6 to 11. `alive` has a bit for each on the board.
        return sb.record(cells=np.full(12, OFF, np.int8), alive=0, placed=0, side=0, die=0, won=0)

    def to_move(self, state):
        return state.side if state.die else sb.CHANCE

    def moves(self, state, out):
        own = state.alive >> 6 * state.side & 63
        count = 0
        if not state.die:  # Before it rolls, chance names the stone for each cell of the corners.
            for number in range(0 if state.won else 6):
                if state.placed == 12 or not own >> number & 1:
                    out[count] = number + 1
                    count += 1
            return count
        lower = (own & (1 << state.die) - 1).bit_length()
        higher = own >> state.die - 1 << state.die - 1
        for number in (lower, (higher & -higher).bit_length() * (lower != state.die)):
            if number:
                source = int(state.cells[6 * state.side + number - 1])
                row, column = divmod(24 - source if state.side else source, 5)
                for step, is_open in ((6, row < 4 and column < 4), (5, row < 4), (1, column < 4)):
                    if is_open:
                        out[count] = 25 * source + source + (-step if state.side else step)
                        count += 1
        return count

    def play(self, state, move):
        if state.placed < 12:
            stone = 6 * state.side + move - 1
            home = HOMES[state.placed % 6]
            state.cells[stone] = 24 - home if state.side else home
            state.alive |= 1 << stone
            state.placed += 1
            state.side = state.placed // 6 % 2
        elif not state.die:
            state.die = move
        else:
            source, target = divmod(move, 25)
            for stone in range(12):
                cell = int(state.cells[stone])
                state.alive &= ~((cell == target) << stone)
                state.cells[stone] = OFF if cell == target else target if cell == source else cell
            if target in (0, 24) or not state.alive >> 6 * (1 - state.side) & 63:
                state.won = 1 - 2 * state.side
            state.side = 1 - state.side
            state.die = 0

    def result(self, state):
        return state.won

    def move_text(self, state, move):
        names = ("abcde"[cell % 5] + str(5 - cell // 5) for cell in divmod(move, 25))
        return "".join(names) if state.die else str(move)

    def picture(self, state):
        stones = {cell: "XO"[at // 6] + str(at % 6 + 1) for at, cell in enumerate(state.cells)}
        return [[stones.get(5 * row + column) for column in range(5)] for row in range(5)]

    def click(self, state, move):
        return [divmod(cell, 5) for cell in divmod(move, 25)] if state.die else None
