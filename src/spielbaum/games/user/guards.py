"""What searches call in place of a user's methods: each checks what the user's own has returned.

Searches index their buffers with these values unchecked. `play` and `copy` also keep a trail of
the moves that led to the state in hand, so that a mistake can be replayed and explained.
"""

from typing import Any

import numpy as np

from spielbaum.core.protocol import MOVE, NO_MOVE, State
from spielbaum.native import (
    Array,
    Record,
    address_of,
    blank,
    copy_record,
    kernel,
    mix,
    size_of,
    unsigned,
    word_at,
)
from spielbaum.support.errors import GameError

LARGEST_MERIT = 2**62 - 1
LARGEST_MARGIN = 10**9
_SLOTS, _DEPTH_BITS = 1024, 16
_DEEPEST = 2**_DEPTH_BITS - 1


def new_trail(state: State) -> Record:
    """Searches go depth first or replay from the root, so one list of moves serves all states."""
    return blank(
        length=np.int64,  # Of the line that was last extended.
        most_moves=np.int64,  # In any position so far.
        depths=(np.int64, _SLOTS),  # For the states in use: address << 16 | moves from the root.
        root=state.dtype,
        line=(MOVE, _DEEPEST + 1),
    )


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


@kernel
def play(game: Any, state: State, move: int) -> None:
    trail = game.guard_trail
    depth = _depth(trail, state)
    if depth == 0:
        copy_record(trail.root, state)
    trail.line[unsigned(depth)], trail.length = move, depth + 1
    _set_depth(trail, state, min(depth + 1, _DEEPEST))
    game.own_play(state, int(move))


@kernel
def copy(game: Any, target: State, source: State) -> None:
    _set_depth(game.guard_trail, target, _depth(game.guard_trail, source))
    game.own_copy(target, source)


@kernel
def moves(game: Any, state: State, out: Array) -> int:
    trail, room = game.guard_trail, min(len(out), game.max_moves)
    for index in range(min(trail.most_moves + 1, room)):  # So that a gap in the list shows.
        out[unsigned(index)] = NO_MOVE
    count = int(game.own_moves(state, out))
    if not 0 <= count <= room:
        raise GameError("`moves` must return the number of moves that it has written.")
    trail.most_moves, highest = max(trail.most_moves, count), unsigned(0)
    for index in range(count):
        highest = max(highest, unsigned(int(out[unsigned(index)]) & 2**32 - 1))
    if highest >= unsigned(game.guard_move_range):
        raise GameError("`moves` must fill `out` with numbers from 0, and below `move_range`.")
    return count


@kernel
def moves_until_over(game: Any, state: State, out: Array) -> int:
    count = moves(game, state, out)
    if bool(game.is_over(state)) != (count == 0):
        raise GameError("`is_over` must be true exactly when there are no moves.")
    return count


@kernel
def _move(game: Any, move: int) -> int:
    if not NO_MOVE <= move < game.guard_move_range:
        raise GameError("`random_move`, `playout_move` and `dominant` must return a legal move.")
    return move


@kernel
def random_move(game: Any, state: State, rng: Record) -> int:
    return _move(game, int(game.own_random_move(state, rng)))


@kernel
def playout_move(game: Any, state: State, rng: Record) -> int:
    return _move(game, int(game.own_playout_move(state, rng)))


@kernel
def dominant(game: Any, state: State, move: int) -> int:
    return _move(game, int(game.own_dominant(state, move)))


@kernel
def weight(game: Any, state: State, move: int) -> float:
    found = float(game.own_weight(state, move))
    if not found > 0:
        raise GameError("`weight` must be above 0.")
    return found


@kernel
def to_move(game: Any, state: State) -> int:
    side = int(game.own_to_move(state))
    if side >> 1:
        raise GameError("`to_move` must return 0 or 1.")
    return side


@kernel
def result(game: Any, state: State) -> int:
    found = game.own_result(state)
    if not -1 <= found <= 1 or found != int(found):
        raise GameError("`result` must return 1, 0 or -1.")
    return int(found)


@kernel
def result_with_handicap(game: Any, state: State) -> int:
    """Side 0 wins only by a margin of more than the handicap."""
    margin = game.margin(state)
    if not abs(margin) <= LARGEST_MARGIN or margin != int(margin):
        raise GameError("`margin` must return a whole number, up to a billion either way.")
    return max(-1, min(1, int(margin) - game.guard_handicap))


@kernel
def whole_merit(game: Any, score: Any) -> int:
    if not -LARGEST_MERIT <= score <= LARGEST_MERIT or score != int(score):
        raise GameError("`score` has returned a fraction, so declare it with `-> float`.")
    return int(score) * int(game.merit_scale)


@kernel
def fraction_merit(game: Any, score: Any) -> int:
    merit = float(score) * game.merit_scale
    if not abs(merit) < LARGEST_MERIT:
        raise GameError("A `score` with fractions must lie within 4e12 either way.")
    return int(round(merit))  # noqa: RUF046 (NumPy's own float rounds to a float)


@kernel
def score(game: Any, state: State) -> int:
    return int(game.guard_merit(game.own_score(state)))


@kernel
def bound(game: Any, state: State) -> int:
    """Rounding must never make it stricter."""
    merit = float(game.own_bound(state)) * game.merit_scale
    if merit != merit:
        raise GameError("`bound` must return a number.")
    return int(np.floor(max(-(2.0**62), min(2.0**62, merit + 0.5))))


@kernel
def features(game: Any, state: State, out: Array) -> int:
    head, bits = int(game.own_features(state, out)), 0
    for plane in range(game.feature_planes):
        bits |= int(out[plane])
    if bits >> game.feature_bits or not 0 <= head < game.feature_heads:
        raise GameError("`features` must keep within `feature_bits` and `feature_heads`.")
    return head


@kernel
def key_of_bytes(game: Any, state: State) -> int:
    key = 0
    for offset in range(0, size_of(state), 8):
        key = mix(key ^ word_at(state, offset)) ^ 1
    return key
