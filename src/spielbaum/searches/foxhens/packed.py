"""Solved slices as they are kept: the bits for the foxes' turn, in one row of 64-bit words.

A slice begins with three words for each 64 of its sets. The first has a bit for each set in which
the hens succeed everywhere, and the second for each in which they succeed only somewhere. The third
counts such mixed sets before these. The lower triangles of the mixed sets' matrices follow.
"""

from typing import NamedTuple

import numpy as np

from spielbaum.games.foxhens.board import BOARD
from spielbaum.games.foxhens.rules import FoxHensRules, mirror
from spielbaum.native import Array, kernel, lowest_bit, popcount, shift_right, unsigned
from spielbaum.searches.foxhens.placements import slot_of
from spielbaum.searches.foxhens.retrograde import EVERYWHERE, Values
from spielbaum.searches.foxhens.slices import CODES, code_of, index_in_slice, is_stored

ABSENT = -1


class Packed(NamedTuple):
    offsets: Array
    """By its code, the word with which a slice begins, or `ABSENT`."""
    words: Array


def no_offsets() -> Array:
    return np.full(CODES, ABSENT, np.int64)


def room_for(game: FoxHensRules, values: Values, slots: int) -> Array:
    """Return as many zeros as `pack` needs."""
    mixed = np.count_nonzero(values.starts > EVERYWHERE)
    bits = mixed * _bits_before(game, slots)
    return np.zeros(_summary_size(len(values.starts)) + bits // 64 + 2, np.int64)


@kernel
def _summary_size(sets: int) -> int:
    return 3 * (sets + 63 >> 6)


@kernel
def _bits_before(game: FoxHensRules, row: int) -> int:
    """Count a triangle's bits before a row. It has the diagonal only if a fox can be alone."""
    return row * (row - 1 + 2 * game.penalty) // 2


@kernel
def pack(game: FoxHensRules, values: Values, slots: int, into: Array) -> None:
    at = _summary_size(len(values.starts))
    mixed = filled = pending = 0
    for index in range(len(values.starts)):
        start = int(values.starts[index])
        summary = 3 * (index >> 6)
        if index & 63 == 0:
            into[unsigned(summary + 2)] = mixed
        into[unsigned(summary)] |= int(start == EVERYWHERE) << (index & 63)
        if start <= EVERYWHERE:
            continue
        into[unsigned(summary + 1)] |= 1 << (index & 63)
        mixed += 1
        for row in range(slots):
            length = row + game.penalty
            bits = int(values.words[unsigned(start + row)]) & (1 << length) - 1
            pending |= bits << filled
            into[unsigned(at)] = pending
            filled += length
            is_full = filled >> 6
            at += is_full
            filled &= 63
            pending = bits >> length - filled if is_full else pending
    into[unsigned(at)] = pending


@kernel
def holds(packed: Packed, hens: int) -> bool:
    return bool(packed.offsets[unsigned(code_of(hens))] != ABSENT)


@kernel
def hens_succeed(game: FoxHensRules, packed: Packed, hens: int, foxes: int) -> bool:
    """Look a position up in which the foxes are to move, and no quiet move has been counted."""
    if not holds(packed, hens):
        return False
    offset = int(packed.offsets[unsigned(code_of(hens))])
    if not is_stored(hens):
        hens, foxes = mirror(hens), mirror(foxes)
    index, size = index_in_slice(hens)
    summary = offset + 3 * (index >> 6)
    mixed = int(packed.words[unsigned(summary + 1)])
    if not mixed >> (index & 63) & 1:
        return bool(packed.words[unsigned(summary)] >> (index & 63) & 1)
    earlier = int(packed.words[unsigned(summary + 2)]) + popcount(mixed & ~(-1 << (index & 63)))
    empty = BOARD & ~hens
    column = slot_of(empty, lowest_bit(foxes))
    row = slot_of(empty, lowest_bit(foxes & foxes - 1 or foxes))
    bit = earlier * _bits_before(game, popcount(empty)) + _bits_before(game, row) + column
    word = int(packed.words[unsigned(offset + _summary_size(size) + (bit >> 6))])
    return bool(shift_right(word, bit & 63) & 1)
