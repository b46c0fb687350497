"""So many in a row on a square board. Each side's stones are the bits of one integer."""

from typing import NamedTuple

import spielbaum as sb


class InARow(NamedTuple):
    size: int = 9
    length: int = 2

    def start(self):
        return sb.record(mine=0, theirs=0, side=0, over=False)

    @property
    def edge(self):
        return sum(1 << (row * self.size + self.size - 1) for row in range(self.size))

    def moves(self, state, out):
        free = ~(state.mine | state.theirs) & (1 << self.size**2) - 1
        count = 0
        while free and not state.over:
            out[count] = (free & -free).bit_length() - 1
            free &= free - 1
            count += 1
        return count

    def play(self, state, move):
        stones = across = down = state.mine | 1 << move
        for _ in range(self.length - 1):
            across = (across & ~self.edge) << 1 & stones
            down = down << self.size & stones
        state.over = bool(across or down)
        state.mine, state.theirs, state.side = state.theirs, stones, 1 - state.side

    def to_move(self, state):
        return state.side

    def result(self, state):
        return (1 if state.side == 1 else -1) if state.over else 0

    def key(self, state):
        return state.mine << self.size**2 | state.theirs
