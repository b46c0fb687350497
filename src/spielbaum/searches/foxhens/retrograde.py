"""The kernels of the retrograde analysis of one slice, for all placements of the foxes at once."""

from typing import NamedTuple

import numpy as np

from spielbaum.games.foxhens.board import BOARD, LINKED, OFFSETS, step
from spielbaum.games.foxhens.rules import FoxHensRules, mirror
from spielbaum.native import Array, kernel, lowest_bit, popcount, prefetch, scratch, unsigned
from spielbaum.native.bit_matrices import (
    MATRIX_ROWS,
    Matrix,
    has_bits,
    load_matrix,
    store_matrix,
    transposed,
)
from spielbaum.searches.foxhens.placements import (
    WHOLE_ROW,
    after_every_step,
    all_placements,
    before_advance,
    diagonal,
    mirrored,
    rows_before,
    slot_of,
    vacant,
    without_column,
)
from spielbaum.searches.foxhens.slices import MIDDLE_RANK, index_of, is_stored, place_of

NOWHERE, EVERYWHERE = 0, MATRIX_ROWS
"""In `Values`, all sets in which the hens succeed nowhere share a matrix, as do the opposite."""
_ODD_FILES = 0x2A_2A2A_2A2A_2A2A
_FORWARD = 0, 3, 4  # The directions.
_RIGHT = 1
_AHEAD = 6  # Sets.
_ROWS_AND_ONE = MATRIX_ROWS + 1


class Values(NamedTuple):
    """A matrix for each stored set of a finished slice."""

    strides: Array
    starts: Array
    """Each set's matrix begins at this one of the words."""
    words: Array


class Work(NamedTuple):
    """A slice that is being solved. The last five arrays have a matrix for each of its sets."""

    strides: Array
    sets: Array
    stale: Array
    """For each of the two colours, a bit for each set whose neighbours have changed."""
    advances: Array
    """The hens succeed here by a step forward."""
    hens: Array
    """They succeed here with their own move. If that can only grow, it is also `advances`."""
    foxes: Array
    """They succeed here with the foxes to move."""
    can_jump: Array
    """The fox of the row can jump here."""
    after_jumps: Array
    """The hens succeed here after each jump that the fox of the row can make."""


@kernel
def set_up(
    game: FoxHensRules,
    work: Work,
    ahead: tuple[Values, ...],
    landed: tuple[Values, ...],
    draws_succeed: bool,
) -> None:
    """Settle all the moves that leave the slice, and begin with no sideways step.

    For each rank, `ahead` is for the foxes' turn after a step forward from it. `landed` is for the
    moment after a capture on it, when the fox of the row must jump on if it can.
    """
    for index in range(len(work.sets)):
        hens = int(work.sets[index])
        at = MATRIX_ROWS * index
        placements = _placements(game, hens)
        is_won = hens & game.stall == game.stall
        advances = placements if is_won else _advances(game, ahead, hens) & placements
        store_matrix(work.advances, at, advances)
        begun = placements if draws_succeed else advances
        store_matrix(work.hens, at, begun)
        _note_jumps(game, work, at, landed, hens)
        store_matrix(
            work.foxes, at, placements if is_won else _foxes_turn(game, work, index, begun)
        )
        _mark(work.stale[unsigned(_colour_of(hens))], index)


@kernel
def _placements(game: FoxHensRules, hens: int) -> Matrix:
    return all_placements(popcount(BOARD & ~hens), game.penalty)


@kernel
def _colour_of(hens: int) -> int:
    """Return 0 or 1. Every sideways step changes it."""
    return popcount(hens & _ODD_FILES) & 1


@kernel
def _mark(stale: Array, index: int) -> None:
    stale[unsigned(index >> 6)] |= 1 << (index & 63)


@kernel
def _start_of(values: Values, hens: int) -> int:
    stored = hens if is_stored(hens) else mirror(hens)
    index = index_of(values.strides, stored)
    prefetch(values.starts, index + 4 * _AHEAD)
    return int(values.starts[unsigned(index)])


@kernel
def _stream(words: Array, at: int) -> Matrix:
    """Load a matrix, and fetch one that the sets which come next are likely to need."""
    prefetch(words, at + _AHEAD * MATRIX_ROWS)
    prefetch(words, at + _AHEAD * MATRIX_ROWS + 16)
    return load_matrix(words, at)


@kernel
def _advances(game: FoxHensRules, ahead: tuple[Values, ...], hens: int) -> Matrix:
    empty = BOARD & ~hens
    found = rows_before(0)
    for kind in range(game.hen_directions - 2):
        targets = step(hens, _FORWARD[kind]) & empty
        while targets:
            target = lowest_bit(targets)
            targets &= targets - 1
            source = target - OFFSETS[_FORWARD[kind]]
            after = hens ^ (1 << source | 1 << target)
            values = ahead[source >> 3]
            start = EVERYWHERE if after & game.stall == game.stall else _start_of(values, after)
            if start == NOWHERE:
                continue
            matrix = _stream(values.words, start)
            if start != EVERYWHERE and not is_stored(after):
                matrix = mirrored(matrix, after)
            found |= before_advance(matrix, slot_of(empty, source), slot_of(empty, target))
    return found


@kernel
def _between(hens: int, empty: int, direction: int) -> int:
    """Return the hens that have an empty point on both sides, along this direction."""
    return hens & step(empty, direction) & LINKED[direction] & empty >> OFFSETS[direction]


@kernel
def _note_jumps(
    game: FoxHensRules, work: Work, at: int, landed: tuple[Values, ...], hens: int
) -> None:
    empty = BOARD & ~hens
    store_matrix(work.can_jump, at, rows_before(0))
    store_matrix(work.after_jumps, at, rows_before(MATRIX_ROWS))
    rows = scratch(_ROWS_AND_ONE, np.uint32)
    rows[MATRIX_ROWS] = 0  # A capture that leaves so many empty points has ended the game.
    upright, level = _between(hens, empty, 0), _between(hens, empty, 1)
    falling, rising = _between(hens, empty, 3), _between(hens, empty, 4)
    exposed = upright | level | falling | rising
    while exposed:
        point = lowest_bit(exposed)
        exposed &= exposed - 1
        after = hens ^ 1 << point
        values = landed[point >> 3]
        start = _start_of(values, after)
        matrix = _stream(values.words, start)
        if start > EVERYWHERE and not is_stored(after):
            matrix = transposed(mirrored(matrix, after))
        store_matrix(rows, 0, without_column(matrix, slot_of(empty, point)))
        offsets = (level >> point & 1) << 1 | (falling >> point & 1) << 7
        offsets |= (upright >> point & 1) << 8 | (rising >> point & 1) << 9
        while offsets:
            offset = lowest_bit(offsets)
            offsets &= offsets - 1
            low, high = slot_of(empty, point - offset), slot_of(empty, point + offset)
            _note_jump(game, work, at, low, high, int(rows[unsigned(high + 1)]))
            _note_jump(game, work, at, high, low, int(rows[unsigned(low)]))


@kernel
def _note_jump(game: FoxHensRules, work: Work, at: int, source: int, target: int, row: int) -> None:
    """Note a jump between two slots, given the row of the fox that has landed."""
    if game.penalty:  # A single fox takes its column along.
        row = row & ~(1 << source) | (row >> target & 1) << source
    blocked = 1 << target
    work.can_jump[unsigned(at + source)] |= WHOLE_ROW ^ blocked
    work.after_jumps[unsigned(at + source)] &= row | blocked


@kernel
def _foxes_turn(game: FoxHensRules, work: Work, index: int, hens_turn: Matrix) -> Matrix:
    """Return where the hens succeed after every move of the foxes."""
    hens = int(work.sets[unsigned(index)])
    empty = BOARD & ~hens
    placements = _placements(game, hens)
    can_jump = _stream(work.can_jump, MATRIX_ROWS * index)
    steps = after_every_step(hens_turn, empty)
    if game.penalty:
        steps = _with_penalties(steps, hens_turn, can_jump, empty)
    else:
        steps |= can_jump | transposed(can_jump)
    one_fox = steps & _stream(work.after_jumps, MATRIX_ROWS * index)
    return one_fox & transposed(one_fox) & placements


@kernel
def _with_penalties(steps: Matrix, hens_turn: Matrix, can_jump: Matrix, empty: int) -> Matrix:
    """Correct what follows from the steps of the row's fox, where they cost a fox."""
    rows = scratch(MATRIX_ROWS, np.uint32)
    store_matrix(rows, 0, hens_turn & diagonal())
    singles = 0
    for slot in range(MATRIX_ROWS):
        singles |= int(rows[slot])
    by_column = rows_before(MATRIX_ROWS) & singles
    itself_leaves = by_column | diagonal() | after_every_step(rows_before(0), empty)
    goes_on_alone = after_every_step(transposed(by_column), empty)
    is_alone = transposed(can_jump) | diagonal()
    unless_it_leaves = is_alone & goes_on_alone | ~is_alone & steps
    return can_jump & itself_leaves | ~can_jump & unless_it_leaves


@kernel
def sweep(game: FoxHensRules, work: Work, colour: int) -> None:
    """Allow the stale sets of one colour one more sideways step."""
    stale = work.stale[unsigned(colour)]
    for word in range(len(stale)):
        marks = int(stale[word])
        stale[word] = 0
        while marks:
            _update(game, work, 64 * word + lowest_bit(marks), colour)
            marks &= marks - 1


@kernel
def _update(game: FoxHensRules, work: Work, index: int, colour: int) -> None:
    hens = int(work.sets[unsigned(index)])
    at = MATRIX_ROWS * index
    hens_turn = _stream(work.advances, at) | _sideways(work, index, hens)
    if not has_bits(hens_turn ^ load_matrix(work.hens, at)):
        return
    store_matrix(work.hens, at, hens_turn)
    foxes_turn = _foxes_turn(game, work, index, hens_turn)
    if has_bits(foxes_turn ^ load_matrix(work.foxes, at)):
        store_matrix(work.foxes, at, foxes_turn)
        _mark_neighbours(work, index, hens, work.stale[unsigned(1 - colour)])


@kernel
def _open_pairs(hens: int) -> int:
    """Return the left one of each two points side by side that hold exactly one hen."""
    return (hens ^ hens >> 1) & LINKED[_RIGHT]


@kernel
def _neighbour(work: Work, index: int, hens: int, after: int, rank: int) -> int:
    """Return the index of a stored set that differs from this one on only one rank."""
    return index + int(work.strides[unsigned(rank)]) * (
        place_of(after, rank) - place_of(hens, rank)
    )


@kernel
def _sideways(work: Work, index: int, hens: int) -> Matrix:
    found = rows_before(0)
    pairs = _open_pairs(hens)
    while pairs:
        left = lowest_bit(pairs)
        pairs &= pairs - 1
        after = hens ^ 3 << left
        if is_stored(after):
            other = _neighbour(work, index, hens, after, left >> 3)
            matrix = _stream(work.foxes, MATRIX_ROWS * other)
        else:
            matrix = _stream(work.foxes, MATRIX_ROWS * index_of(work.strides, mirror(after)))
            if has_bits(matrix):
                matrix = mirrored(matrix, after)
        found |= matrix & vacant(slot_of(BOARD & ~hens, left))  # The step keeps all the slots.
    return found


@kernel
def _mark_neighbours(work: Work, index: int, hens: int, stale: Array) -> None:
    pairs = _open_pairs(hens)
    while pairs:
        left = lowest_bit(pairs)
        pairs &= pairs - 1
        after = hens ^ 3 << left
        if is_stored(after):
            _mark(stale, _neighbour(work, index, hens, after, left >> 3))
        if left >> 3 == MIDDLE_RANK and is_stored(mirror(after)):
            _mark(stale, index_of(work.strides, mirror(after)))


@kernel
def collect(game: FoxHensRules, work: Work, is_landed: bool, into: Values) -> int:
    """Gather the matrices for the foxes' turn, or for a fox that has landed. Count their words."""
    slots = popcount(BOARD & ~int(work.sets[0]))
    placements = all_placements(slots, game.penalty)
    used = EVERYWHERE + MATRIX_ROWS
    for index in range(len(work.sets)):
        at = MATRIX_ROWS * index
        matrix = _landed(game, work, at) & placements if is_landed else load_matrix(work.foxes, at)
        if not has_bits(matrix):
            into.starts[index] = NOWHERE
        elif not has_bits(matrix ^ placements):
            into.starts[index] = EVERYWHERE
        else:
            into.starts[index] = used
            store_matrix(into.words, used, matrix)
            used += slots
    return used + MATRIX_ROWS


@kernel
def _landed(game: FoxHensRules, work: Work, at: int) -> Matrix:
    hens_turn = load_matrix(work.hens, at)
    if game.penalty:  # The hens put the second fox back where they like.
        rows = scratch(MATRIX_ROWS, np.uint32)
        store_matrix(rows, 0, hens_turn & ~diagonal())
        for slot in range(MATRIX_ROWS):
            rows[slot] |= int(rows[slot] != 0) << slot
        hens_turn = load_matrix(rows, 0)
    return load_matrix(work.after_jumps, at) & (load_matrix(work.can_jump, at) | hens_turn)
