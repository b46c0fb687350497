"""Explode!, on sets of cells, so that a whole wave of explosions takes a few instructions.

A set is a word with bit 6 * row + column. The sixth column stays empty and catches what leaves the
board. A move is its cell's bit. `over[k]` is the set of cells that hold more than k.
"""

from typing import NamedTuple

import numpy as np

from spielbaum.games.protocols import NO_MOVE, State
from spielbaum.native import (
    Array,
    Record,
    kernel,
    lowest_bit,
    mix,
    nth_bit,
    popcount,
    random_below,
    record,
    unsigned,
)

FULL = 5
CELLS = tuple(6 * row + column for row in range(5) for column in range(5))
BOARD = sum(1 << cell for cell in CELLS)
_CORNER = 0b11_000011
_CELL, _OUTRUN, _IN_BLAST = 10, 5, 8


class Explode(NamedTuple):
    @property
    def max_moves(self) -> int:
        return len(CELLS)

    @property
    def decisive_lead(self) -> int:
        return 150

    @property
    def playout_length(self) -> int:
        return 0

    def start(self) -> State:
        owned = np.array([_CORNER, _CORNER << 21], np.int32)
        return record(side=0, owned=owned, over=np.array([owned.sum(), 0, 0, 0, 0], np.int32))

    def to_move(self, state: State) -> int:
        return int(state.side)

    def is_over(self, state: State) -> bool:
        return bool(state.owned[0] == 0 or state.owned[1] == 0)

    def result(self, state: State) -> int:
        return 1 if state.owned[0] else -1

    def moves(self, state: State, out: Array) -> int:
        cells, count = 0 if self.is_over(state) else int(state.owned[unsigned(state.side)]), 0
        while cells:
            out[unsigned(count)] = lowest_bit(cells)
            cells &= cells - 1
            count += 1
        return count

    def random_move(self, state: State, rng: Record) -> int:
        cells = int(state.owned[unsigned(state.side)])
        return (
            NO_MOVE if self.is_over(state) else nth_bit(cells, random_below(rng, popcount(cells)))
        )

    def play(self, state: State, move: int) -> None:
        bursting = add_one(state, 1 << move)
        while bursting:
            bursting = wave(state, bursting)
        state.side ^= 1

    def key(self, state: State) -> int:
        over = state.over
        key = mix(int(over[0]) << 30 | int(over[1]))
        key = mix(key ^ (int(over[2]) << 30 | int(over[3])))
        return key ^ (int(over[4]) << 31 | int(state.owned[0]) << 1 | int(state.side))

    def canonical_key(self, state: State) -> int:
        smallest = 2**63 - 1
        for symmetry in range(8):
            key = int(state.side)
            for index in range(25):
                row, column = divmod(index, 5)
                row, column = (
                    4 - row if symmetry & 1 else row,
                    4 - column if symmetry & 2 else column,
                )
                key = mix(key + 8) ^ held(
                    state, row + 6 * column if symmetry & 4 else 6 * row + column
                )
            smallest = min(smallest, key)
        return smallest

    def evaluate(self, state: State) -> int:
        return _standing(state, 0) - _standing(state, 1)

    def material(self, state: State) -> int:
        return _CELL * (popcount(state.owned[0]) - popcount(state.owned[1]))

    @property
    def feature_planes(self) -> int:
        return 2 * (FULL + 2)

    @property
    def feature_bits(self) -> int:
        return CELLS[-1] + 1

    @property
    def feature_symmetries(self) -> Array:
        grid, planes = np.reshape(CELLS, (5, 5)), np.arange(self.feature_planes)[:, None]
        images = np.tile(np.arange(self.feature_bits), (8, 1))
        for turn, image in enumerate(images):
            image[grid] = np.rot90(grid.T if turn > 3 else grid, turn)
        return np.array([[*(self.feature_bits * planes + image).ravel(), 0] for image in images])

    def features(self, state: State, out: Array) -> int:
        """For the mover, then its foe: its cells by what they hold, and those it threatens."""
        for turn in range(2):
            side = (int(state.side) ^ turn) & 1
            own, foe, first = int(state.owned[side]), int(state.owned[1 - side]), turn * (FULL + 2)
            for level in range(FULL):
                out[first + level] = own & state.over[level]
            out[first + FULL] = outrun_by(state, own, turn == 0) & foe
            out[first + FULL + 1] = beside(own & int(state.over[FULL - 1])) & foe
        return 0


@kernel
def held(state: State, cell: int) -> int:
    """What a cell holds: positive for Red, and negative for Blue."""
    count = 0
    for level in range(FULL):
        count += int(state.over[level]) >> cell & 1
    return -count if int(state.owned[1]) >> cell & 1 else count


@kernel
def add_one(state: State, cells: int) -> int:
    """Return the cells that this makes explode. They have already lost their five."""
    bursting = cells & int(state.over[FULL - 1])
    for level in range(FULL - 1, 0, -1):
        state.over[level] = (state.over[level] | state.over[level - 1] & cells) & ~bursting
    state.over[0] |= cells
    return bursting


@kernel
def wave(state: State, bursting: int) -> int:
    """Hand the neighbours of these cells to the mover, one richer. Return the next wave."""
    side, hit = int(state.side) & 1, beside(bursting)
    state.owned[side] |= hit
    state.owned[1 - side] &= ~hit
    following = add_one(state, bursting << 1 & BOARD) | add_one(state, bursting >> 1 & BOARD)
    return following | add_one(state, bursting << 6 & BOARD) | add_one(state, bursting >> 6)


@kernel
def beside(cells: int) -> int:
    return (cells << 1 | cells >> 1 | cells << 6 | cells >> 6) & BOARD


@kernel
def outrun_by(state: State, cells: int, first: bool) -> int:
    """The neighbours that would explode later than one of these cells. `first` wins a tie."""
    slower = 0
    for level in range(FULL):
        safe = level + 1 if first else level
        below = ~int(state.over[safe]) if safe < FULL else BOARD
        slower |= beside(cells & int(state.over[level])) & below
    return slower


@kernel
def _standing(state: State, side: int) -> int:
    """A side's cells, and the enemy cells that it threatens."""
    own, foe = int(state.owned[side]), int(state.owned[1 - side])
    outrun = outrun_by(state, own, state.side == side) & foe
    in_blast = beside(own & int(state.over[FULL - 1])) & foe
    return _CELL * popcount(own) + _OUTRUN * popcount(outrun) + _IN_BLAST * popcount(in_blast)
