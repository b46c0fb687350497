"""Backward induction, which needs 12 bytes for a position, but serves only games without cycles.

It searches depth first and stores a position once all its moves have their scores. So it keeps
neither states nor edges, and whatever is stored is final. Threads share the hash table and try
moves in different orders, which soon takes them to different parts of the graph.
"""

from collections.abc import Iterator
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from spielbaum.core.game import Position
from spielbaum.core.protocol import MOVE, Rules, State
from spielbaum.native import (
    Array,
    Record,
    StopFlag,
    atomic_add,
    bind,
    blank,
    blanks,
    claim,
    copy_record,
    fence,
    kernel,
    large_table,
    mix,
    prefetch,
    scratch,
    shift_right,
    stack_of,
    stopped,
    unsigned,
    wrapping_add,
)
from spielbaum.parallel.threads import side_by_side
from spielbaum.searches.graph.analysis import NO_GAME, GraphAnalysis, Limit
from spielbaum.searches.graph.fingerprints import copy_whole, fingerprint, home_slot
from spielbaum.searches.graph.table import (
    ROW,
    WON,
    FingerprintTable,
    check_of,
    earlier_score,
    packed_with,
    unpacked_score,
)

_LONGEST_LINE = 2048  # A line that gets longer is taken for a cycle.
_FULLEST = 0.85  # Beyond this share of the slots, the runs of full ones get too long.
_SPARE_SLOTS = 4096  # They are no position's home, so that no run needs to wrap round.
_BATCH = 256  # A thread counts its positions, and looks at the flag, once in so many.
_PIECE = 2**20
_EMPTY, _BEING_WRITTEN = 0, -1  # The values of `packed` that hold no score.
_UNKNOWN = WON + 1
_DONE, _STOPPED, _FULL, _TOO_LONG = range(4)
_LIMITS: dict[int, Limit] = {_STOPPED: "time", _FULL: "memory", _TOO_LONG: "length"}
# A `ROW` with its hash in halves, so that every field is aligned.
_SLOT = blank(low=np.uint32, high=np.uint32, packed=np.int32)
_CHILD = blank(hash=np.int64, check=np.int32, move=MOVE)
_FRAME = blank(
    hash=np.int64,
    check=np.int64,
    sign=np.int64,  # It is 1 if side 0 moves, and otherwise -1.
    best=np.int64,  # The mover's best score so far.
    next=np.int64,  # The moves from here to `end` among the `children` are still to be tried.
    end=np.int64,
)


class Line(NamedTuple):
    """One thread's path from the root, with a state and a frame for each ply."""

    states: Array
    frames: Array
    children: Array
    basis: int
    thread: int


@kernel
def induce(game: Rules, line: Line, slots: Array, tally: Record, stop: Array) -> int:
    """Store the root and all that follows it. Return _DONE, or what has prevented that."""
    ply = 0
    added = 0  # The positions that are not yet in the tally.
    root_hash, root_check = fingerprint(game, line.states[0], line.basis)
    _enter(game, line, slots, 0, root_hash, root_check)
    while True:
        frame = line.frames[unsigned(ply)]
        if frame.next < frame.end:
            # Step 1. Look the next move up, and go down if it has no score yet.
            child = line.children[unsigned(frame.next)]
            frame.next += 1
            score = _stored_score(slots, int(child.hash), int(child.check))
            if score == _UNKNOWN:
                if ply == _LONGEST_LINE:
                    atomic_add(tally, "stored", added)
                    return _TOO_LONG
                _make_move(game, line, ply, int(child.move))
                ply += 1
                _enter(game, line, slots, ply, int(child.hash), int(child.check))
                continue
        else:
            # Step 2. Store a position that has no move left to try, and go back up.
            score = int(frame.sign * frame.best)
            stored = _store(slots, int(frame.hash), packed_with(int(frame.check), score))
            added += max(stored, 0)
            if ply == 0 or stored < 0 or added == _BATCH:
                atomic_add(tally, "stored", added)
                added = 0
                if stored < 0 or tally.stored > tally.room:
                    return _FULL
                if ply == 0 or stopped(stop):
                    return _DONE if ply == 0 else _STOPPED
            ply -= 1
        # Step 3. Let the mover keep the better score.
        parent = line.frames[unsigned(ply)]
        parent.best = max(parent.best, parent.sign * earlier_score(score))


@kernel
def _enter(game: Rules, line: Line, slots: Array, ply: int, hashed: int, check: int) -> None:
    """Fill in the frame of this ply, and begin to fetch the slots of its children."""
    state = line.states[unsigned(ply)]
    frame = line.frames[unsigned(ply)]
    moves = scratch(game.max_moves, MOVE)
    count = game.moves(state, moves)
    frame.hash = hashed
    frame.check = check
    frame.next = line.frames[unsigned(ply - 1)].end if ply else 0
    frame.end = frame.next + count
    frame.sign = 1 - 2 * int(game.to_move(state)) if count else 1
    frame.best = -WON if count else WON * int(game.result(state))
    at = shift_right(mix(wrapping_add(hashed, line.thread)), 33) * count >> 31
    for index in range(frame.next, frame.end):
        child = line.children[unsigned(index)]
        child.move = moves[unsigned(at)]
        at = at + 1 if at + 1 < count else 0
        after = _make_move(game, line, ply, int(child.move))
        child.hash, child.check = fingerprint(game, after, line.basis)
        prefetch(slots, _home(slots, int(child.hash)))


@kernel
def _make_move(game: Rules, line: Line, ply: int, move: int) -> State:
    state = line.states[unsigned(ply)]
    after: State = line.states[unsigned(ply + 1)]
    copy_whole(game, after, state)
    game.play(after, move)
    return after


@kernel
def _home(slots: Array, hashed: int) -> int:
    return home_slot(len(slots) - _SPARE_SLOTS, hashed)


@kernel
def _hash_in(slot: Record) -> int:
    return (int(slot.high) ^ 2**31) - 2**31 << 32 | int(slot.low)


@kernel
def _stored_score(slots: Array, hashed: int, check: int) -> int:
    """Return a position's score or _UNKNOWN. One that is just being written counts as unknown."""
    for index in range(_home(slots, hashed), len(slots)):
        slot = slots[unsigned(index)]
        packed = int(slot.packed)
        fence()
        if packed == _EMPTY:
            break
        if _hash_in(slot) == hashed and check_of(packed) == check:
            return unpacked_score(packed)
    return _UNKNOWN


@kernel
def _store(slots: Array, hashed: int, packed: int) -> int:
    """Return 1 if the position is new, 0 if it was there already, and -1 if there is no room."""
    for index in range(_home(slots, hashed), len(slots)):
        slot = slots[unsigned(index)]
        if slot.packed == _EMPTY and claim(slot, "packed", _BEING_WRITTEN):
            slot.low = hashed & 2**32 - 1
            slot.high = shift_right(hashed, 32)
            fence()
            slot.packed = packed
            return 1
        while slot.packed == _BEING_WRITTEN:  # It may be this very position.
            fence()
        fence()
        if _hash_in(slot) == hashed and check_of(int(slot.packed)) == check_of(packed):
            return 0
    return -1


@kernel
def _store_all(_game: Any, slots: Array, rows: Array) -> bool:
    for index in range(len(rows)):
        if _store(slots, _hash_in(rows[index]), int(rows[index].packed)) < 0:
            return False
    return True


@kernel
def _sort_in_place(_game: Any, slots: Array, held: Record) -> None:
    """Move the full slots to the front, sorted by insertion. They are nearly in order already."""
    count = 0
    for index in range(len(slots)):
        if slots[unsigned(index)].packed == _EMPTY:
            continue
        copy_record(held, slots[unsigned(index)])
        place = count
        while place and _comes_before(held, slots[unsigned(place - 1)]):
            copy_record(slots[unsigned(place)], slots[unsigned(place - 1)])
            place -= 1
        copy_record(slots[unsigned(place)], held)
        count += 1


@kernel
def _comes_before(one: Record, other: Record) -> bool:
    return bool(one.high < other.high if one.high != other.high else one.low < other.low)


class BackwardInduction(GraphAnalysis):
    """An analysis that gives up with `length` at the first very long line, such as a cycle."""

    name = "induction"

    def __init__(self, root: Position, basis: int, memory: int, threads: int) -> None:
        self.basis = basis
        self._rules = root.game.rules
        self._slots = large_table((memory // ROW.itemsize,), _SLOT.dtype)
        self._tally = blank(stored=np.int64, room=np.int64)
        self._tally.room = int(_FULLEST * (len(self._slots) - _SPARE_SLOTS))
        self._lines = [self._new_line(root, thread) for thread in range(threads)]
        example = self._lines[0], self._slots, self._tally, StopFlag().cell
        self._induce = bind(induce, self._rules).compiled(*example)
        self._sort = bind(_sort_in_place, NO_GAME).compiled(self._slots, _SLOT)

    def _new_line(self, root: Position, thread: int) -> Line:
        plies = _LONGEST_LINE + 1
        states = stack_of(root.state(), plies + 1)
        children = blanks(_CHILD, plies * self._rules.max_moves)
        return Line(states, blanks(_FRAME, plies), children, self.basis, thread)

    @property
    def positions(self) -> int:
        return int(self._tally.stored)

    def run(self, stop: StopFlag) -> FingerprintTable | Limit:
        ended = stop.child()

        def race(line: Line) -> int:
            outcome = self._induce(line, self._slots, self._tally, ended.cell)
            ended.set()
            return outcome

        outcomes = side_by_side([partial(race, line) for line in self._lines], ended.set)
        if _DONE not in outcomes:
            return _LIMITS[max(outcomes)]
        self._sort(self._slots, blanks(_SLOT, 1)[0])
        return FingerprintTable(self._rules, self._slots[: self.positions].view(ROW), self.basis)

    def saved(self) -> tuple[dict[str, Any], Iterator[Array]]:
        rows = self._slots.view(ROW)
        pieces = (rows[first : first + _PIECE] for first in range(0, len(rows), _PIECE))
        return {}, (piece[piece["packed"] != _EMPTY] for piece in pieces)

    def restore(self, facts: dict[str, Any], content: Array) -> bool:
        rows = content.view(_SLOT.dtype)
        self._tally.stored = len(rows)
        if len(rows) > self._tally.room:
            return False
        store_all = bind(_store_all, NO_GAME)
        pieces = (rows[first : first + _PIECE] for first in range(0, len(rows), _PIECE))
        return all(store_all(self._slots, np.array(piece)) for piece in pieces)
