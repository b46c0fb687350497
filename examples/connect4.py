"""Connect Four. Try `spielbaum play examples/connect4.py:width=8`."""

from typing import NamedTuple

import numpy as np

import spielbaum as sb


class ConnectFour(NamedTuple):
    """Drop discs into columns, and be the first with four in a row."""

    width: int = 7
    height: int = 6

    def start(self) -> sb.State:
        if min(self.width, self.height) < 1 or self.width * (self.height + 1) > 63:
            raise ValueError("the board must fit 63 bits, with one to spare for each column")
        # A side's discs are one word. Each column has a bit for each row, and a spare one on top.
        return sb.record(discs=np.zeros(2, np.int64), side=0, winner=0)

    def moves(self, state: sb.State, out: np.ndarray) -> int:
        if state.winner:
            return 0
        taken = state.discs[0] | state.discs[1]
        count = 0
        for column in range(self.width):
            if not taken & self.bit(column, self.height - 1):
                out[count] = column
                count += 1
        return count

    def play(self, state: sb.State, move: int) -> None:
        taken = state.discs[0] | state.discs[1]
        state.discs[state.side] |= (taken + self.bit(move, 0)) & ~taken
        if self.has_four(state.discs[state.side]):
            state.winner = 1 if state.side == 0 else -1
        state.side = 1 - state.side

    def to_move(self, state: sb.State) -> int:
        return state.side

    def result(self, state: sb.State) -> int:
        return state.winner

    def key(self, state: sb.State) -> int:
        return sb.mix(state.discs[0]) ^ state.discs[1]

    def features(self, state: sb.State, out: np.ndarray) -> int:
        """Write a network's inputs, so that `spielbaum train connect4.py net` can make one."""
        out[0] = state.discs[state.side]
        out[1] = state.discs[1 - state.side]
        return 0

    @property
    def feature_planes(self) -> int:
        return 2

    @property
    def feature_bits(self) -> int:
        return self.width * (self.height + 1)

    @property
    def max_length(self) -> int:
        return self.width * self.height

    def move_text(self, state: sb.State, move: int) -> str:
        return str(move + 1)

    def picture(self, state: sb.State) -> list[list[str]]:
        def disc(bit: int) -> str:
            return "X" if state.discs[0] & bit else "O" if state.discs[1] & bit else "·"

        columns, rows = range(self.width), reversed(range(self.height))
        return [[disc(self.bit(column, row)) for column in columns] for row in rows]

    def click(self, state: sb.State, move: int) -> tuple[int, int]:
        """Return the row and the column of the cell in which the disc will land."""
        taken = state.discs[0] | state.discs[1]
        return sum(not taken & self.bit(move, row) for row in range(self.height)) - 1, move

    def diagram(self, state: sb.State) -> str:
        numbers = [str(column + 1) for column in range(self.width)]
        return "\n".join(" ".join(row) for row in [*self.picture(state), numbers])

    def bit(self, column: int, row: int) -> int:
        return 1 << (column * (self.height + 1) + row)

    def has_four(self, discs: int) -> bool:
        fours = 0
        for step in (1, self.height, self.height + 1, self.height + 2):
            pairs = discs & discs >> step
            fours |= pairs & pairs >> 2 * step
        return fours != 0
