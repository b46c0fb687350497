"""What the guards remember of one thread's search of a user's game.

The trail holds the moves that led to the state in hand, so that a mistake can be replayed and
explained. On request it also holds a sample of the search's states, for an audit.
"""

from typing import Any

import numpy as np

from spielbaum.core.protocol import MOVE, State
from spielbaum.native import (
    Record,
    address_of,
    blank,
    clone,
    copy_record,
    kernel,
    mix,
    shift_right,
    size_of,
    unsigned,
    word_at,
)

_SLOTS = 1024
_DEPTH_BITS = 16
_DEEPEST = 2**_DEPTH_BITS - 1
_FIRST_CALLS = 4096  # So many calls are all tested, and then one in each `_PERIOD`.
_PERIOD = 251  # It is prime, so that it does not keep step with the length of a game.
_KEYED_BYTES = 2**20
_PAIRS = 32


def new_trail(state: State) -> Record:
    """Return an empty trail for states like this one."""
    keyed = max(1, min(_SLOTS, _KEYED_BYTES // size_of(state)))
    return blank(
        distrusted=np.int64,  # A bit for each shortcut that the guards replace by its default.
        is_sampling=np.bool_,
        calls=np.int64,  # Of the guards that take samples.
        offered=np.int64,  # Pairs of states, of which `samples` holds a random few.
        length=np.int64,  # Of the line that was last extended.
        most_moves=np.int64,  # In any position so far.
        depths=(np.int64, _SLOTS),  # For the states in use: address << 16 | moves from the root.
        root=state.dtype,
        # Searches go depth first or replay from the root, so one line serves all states.
        line=(MOVE, _DEEPEST + 1),
        keys=(np.int64, keyed),
        keyed=(state.dtype, keyed),  # The last state that had each of those keys.
        samples=(state.dtype, 2 * _PAIRS),
    )


def samples_in(trail: Record) -> list[State]:
    """Return the states that have been sampled. The search must have ended."""
    return [clone(state) for state in trail.samples[: 2 * min(trail.offered, _PAIRS)]]


@kernel
def key_of_bytes(game: Any, state: State) -> int:
    """Hash the whole state. This is the `key` of a game that has none of its own."""
    key = 0
    for offset in range(0, size_of(state), 8):
        key = mix(key ^ word_at(state, offset)) ^ 1
    return key


@kernel
def note_move(trail: Record, state: State, move: int) -> None:
    """Extend the line by a move that is about to be played in this state."""
    depth = _depth(trail, state)
    if depth == 0:
        copy_record(trail.root, state)
    trail.line[unsigned(depth)] = move
    trail.length = depth + 1
    _set_depth(trail, state, min(depth + 1, _DEEPEST))


@kernel
def note_copy(trail: Record, target: State, source: State) -> None:
    """Give a copy the place in the line that its source has."""
    _set_depth(trail, target, _depth(trail, source))


@kernel
def is_due(trail: Record) -> bool:
    """Return whether this call belongs to the sample that gets a costly test."""
    trail.calls += 1
    return bool(trail.calls <= _FIRST_CALLS or trail.calls % _PERIOD == 0)


@kernel
def sample_state(trail: Record, state: State) -> None:
    """Offer some of the states that a search has asked a shortcut about."""
    if trail.is_sampling:
        trail.calls += 1
        if trail.calls % _PERIOD == 0:
            _offer(trail, state, state)


@kernel
def sample_key(game: Any, state: State, key: int) -> None:
    """Watch one key in 16, and offer any two different states that share it."""
    trail = game.guard_trail
    if trail.is_sampling and mix(key) & 15 == 1:
        mixed = mix(key)
        slot = shift_right(mixed, 4) % len(trail.keys)
        earlier = trail.keyed[slot]
        if trail.keys[slot] == mixed and key_of_bytes(game, earlier) != key_of_bytes(game, state):
            _offer(trail, earlier, state)
        trail.keys[slot] = mixed
        copy_record(earlier, state)


@kernel
def _offer(trail: Record, one: State, other: State) -> None:
    """Keep each of the pairs that are offered with the same chance (reservoir sampling)."""
    count = int(trail.offered)
    trail.offered += 1
    place = count if count < _PAIRS else shift_right(mix(count), 1) % (count + 1)
    if place < _PAIRS:
        copy_record(trail.samples[2 * place], one)
        copy_record(trail.samples[2 * place + 1], other)


@kernel
def _slot(state: State) -> int:
    return unsigned(address_of(state)) // unsigned(size_of(state)) % unsigned(_SLOTS)


@kernel
def _depth(trail: Record, state: State) -> int:
    entry = int(trail.depths[_slot(state)])
    return entry & _DEEPEST if entry >> _DEPTH_BITS == address_of(state) else 0


@kernel
def _set_depth(trail: Record, state: State, depth: int) -> None:
    trail.depths[_slot(state)] = address_of(state) << _DEPTH_BITS | depth
