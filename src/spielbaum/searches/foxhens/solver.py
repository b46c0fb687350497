"""Solve one slice, once those that follow it are solved."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from spielbaum.games.foxhens.rules import QUIET_MOVES, FoxHensRules
from spielbaum.native import Array, bind, large_table
from spielbaum.native.bit_matrices import MATRIX_ROWS
from spielbaum.searches.foxhens.packed import pack, room_for
from spielbaum.searches.foxhens.placements import WHOLE_ROW
from spielbaum.searches.foxhens.retrograde import Values, Work, collect, set_up, sweep
from spielbaum.searches.foxhens.slices import RANKS, Slice

_SHARED = np.repeat([0, WHOLE_ROW], MATRIX_ROWS).astype(np.uint32)
_LOST = Values(np.zeros(RANKS, np.int64), np.zeros(1, np.int32), _SHARED)
_MOST_SWEEPS = QUIET_MOVES // 2 - 2
"""Each sweep allows two more quiet moves. These leave room for a turn before and one after them."""
Known = Mapping[Slice | None, Values]


class Solved(NamedTuple):
    foxes: Values
    landed: Values
    packed: Array
    is_settled: bool
    """If not, more quiet moves than the sweeps allow for might change it."""


def buffer_bytes(size: int, draws_succeed: bool) -> int:
    """Return what a `SliceSolver` takes at most."""
    return (size + 1) * (4 * MATRIX_ROWS * (4 + draws_succeed) + 48)


def values_bytes(part: Slice) -> int:
    """Return what one `Values` of a slice takes at most."""
    return 4 * part.stored_size * (part.empty_points + 1)


class SliceSolver:
    """One thread's buffers, for slices of up to `size` stored sets."""

    def __init__(self, game: FoxHensRules, size: int, draws_succeed: bool) -> None:
        self._game = game
        self._draws_succeed = draws_succeed
        shape = (len(_SHARED) + MATRIX_ROWS * (size + 1),)
        self._buffers = [large_table(shape, np.uint32) for _ in range(4 + draws_succeed)]
        for buffer in self._buffers:
            buffer[: len(_SHARED)] = _SHARED
        work = self._work(Slice((0,) * RANKS))
        self._set_up = bind(set_up, game).compiled(work, (_LOST,) * RANKS, (_LOST,) * RANKS, False)
        self._sweep = bind(sweep, game).compiled(work, 0)
        self._collect = bind(collect, game).compiled(work, False, _LOST)
        self._pack = bind(pack, game).compiled(_LOST, 0, _LOST.strides)

    def _work(self, part: Slice) -> Work:
        foxes, after_jumps, can_jump, *hens = (each[len(_SHARED) :] for each in self._buffers)
        stale = np.zeros((2, part.stored_size // 64 + 1), np.int64)
        matrices = hens[0], hens[-1], foxes, can_jump, after_jumps
        return Work(part.strides(), part.sets(), stale, *matrices)

    def solve(self, part: Slice, foxes: Known, landed: Known) -> Solved:
        """Solve a slice. One that follows it and is not known counts as lost for the hens."""
        work = self._work(part)
        ahead = tuple(foxes.get(part.after_advance(rank), _LOST) for rank in range(RANKS))
        below = tuple(landed.get(part.after_capture(rank), _LOST) for rank in range(RANKS))
        self._set_up(work, ahead, below, self._draws_succeed)
        for sweeps in range(_MOST_SWEEPS):
            self._sweep(work, sweeps % 2)
            if not work.stale.any():
                break
        values = self._values(work, is_landed=False)
        packed = room_for(self._game, values, part.empty_points)
        self._pack(values, part.empty_points, packed)
        return Solved(values, self._values(work, is_landed=True), packed, not work.stale.any())

    def _values(self, work: Work, is_landed: bool) -> Values:
        """Gather matrices in the buffer that they come from, and return a copy of no more."""
        buffer = self._buffers[is_landed]
        values = Values(work.strides, np.empty(len(work.sets), np.int32), buffer)
        return values._replace(words=buffer[: self._collect(work, is_landed, values)].copy())
