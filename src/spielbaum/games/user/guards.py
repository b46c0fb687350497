"""What searches call in place of a user's methods: each checks what the user's own has returned.

Searches index their buffers with these values unchecked. Most guards are made from the protocol's
table. Those that look at a buffer, convert a score or keep the trail are written out here.
"""

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from spielbaum.core.members import Member, Span
from spielbaum.core.protocol import CHANCE, KEY, MEMBERS, MOVE, NO_MOVE, State
from spielbaum.games.user.derived import LARGEST_PAYOFF
from spielbaum.games.user.trail import (
    is_due,
    key_of_bytes,
    note_copy,
    note_move,
    sample_key,
    sample_state,
)
from spielbaum.native import Array, Record, copy_record, kernel, random_fraction, scratch, unsigned
from spielbaum.support.errors import GameError

LARGEST_MERIT = 2**62 - 1
TOO_MANY_MOVES = "`moves` gives more moves than `max_moves`, so raise that constant."
SHORTCUT_BITS = {
    name: 1 << index
    for index, name in enumerate(name for name, each in MEMBERS.items() if each.is_shortcut)
}
_BOUND, _IS_OVER, _COPY = (SHORTCUT_BITS[name] for name in ("bound", "is_over", "copy"))

# A kernel cannot look a method up by its name, so the guards are made from text, as the methods of
# a dataclass are.
_HEAD = """
def {name}(game, {arguments}):"""
_DISTRUST = """
    if game.guard_trail.distrusted & bit:
        return kind(default(game, {arguments}))"""
_SAMPLE = """
    sample_state(game.guard_trail, state)"""
_CHECK = """
    value = game.own_{name}({arguments})
    if not low <= value <= high:
        raise GameError(message)
    return value"""
_SAMPLE_KEY = """
    value = game.own_{name}({arguments})
    sample_key(game, state, value)
    return value"""


def guard_for(member: Member, rules: Any) -> Callable[..., Any] | None:
    """Return the guard of a method that a user's game defines, or None if it needs none."""
    if member.name in _WRITTEN_OUT:
        return _WRITTEN_OUT[member.name]
    span = member.span(rules)
    if member.arguments is None or span is None or (span is KEY and not member.is_shortcut):
        return None
    return _made_from_the_table(member.name, span)


@functools.cache
def _made_from_the_table(name: str, span: Span) -> Callable[..., Any]:
    member = MEMBERS[name]
    if span is KEY:  # Any bits will do, but only an audit can tell whether they are right.
        body = _DISTRUST + _SAMPLE_KEY
    else:
        body = _DISTRUST + _SAMPLE + _CHECK if member.is_shortcut else _CHECK
    scope: dict[str, Any] = {
        "__name__": __name__,
        "GameError": GameError,
        "sample_key": sample_key,
        "sample_state": sample_state,
        "bit": SHORTCUT_BITS.get(name),
        "default": key_of_bytes if name == "key" else member.default,
        "low": span.low,
        "high": span.high,
        "message": f"`{name}` must return {span.words}.",
    }
    source = (_HEAD + body).format(name=name, arguments=", ".join(member.arguments or ()))
    exec(source.replace("kind(", f"{span.kind.__name__}("), scope)
    guard: Callable[..., Any] = kernel(scope[name])
    return guard


@kernel
def play(game: Any, state: State, move: int) -> None:
    note_move(game.guard_trail, state, move)
    game.own_play(state, int(move))


@kernel
def copy(game: Any, target: State, source: State) -> None:
    note_copy(game.guard_trail, target, source)
    if game.guard_trail.distrusted & _COPY:
        copy_record(target, source)
    else:
        game.own_copy(target, source)


@kernel
def whole_copy(game: Any, target: State, source: State) -> None:
    """This is the `copy` of a game that has none of its own."""
    note_copy(game.guard_trail, target, source)
    copy_record(target, source)


@kernel
def moves(game: Any, state: State, out: Array) -> int:
    trail = game.guard_trail
    room = min(len(out), game.max_moves)
    for index in range(min(trail.most_moves + 1, room)):  # So that a gap in the list shows.
        out[unsigned(index)] = NO_MOVE
    count = int(game.own_moves(state, out))
    if not 0 <= count <= room:
        raise GameError("`moves` must return the number of moves that it has written.")
    trail.most_moves = max(trail.most_moves, count)
    highest = unsigned(0)
    for index in range(count):
        highest = max(highest, unsigned(int(out[unsigned(index)]) & 2**32 - 1))
    if highest >= unsigned(game.guard_move_range):
        raise GameError("`moves` must fill `out` with numbers from 0, and below `move_range`.")
    return count


@kernel
def counted_moves(game: Any, state: State, out: Array) -> int:
    """This is the guard of `moves` in the plain form, where it is our code that fills `out`."""
    count = int(game.own_moves(state, out))
    if count > game.max_moves:
        raise GameError(TOO_MANY_MOVES)
    return count


@kernel
def moves_until_over(game: Any, state: State, out: Array) -> int:
    """This is the guard of `moves` in a game that has an `is_over`."""
    count = moves(game, state, out)
    if bool(game.own_is_over(state)) != (count == 0):
        raise GameError("`is_over` must be true exactly when there are no moves.")
    return count


@kernel
def is_over(game: Any, state: State) -> bool:
    if game.guard_trail.distrusted & _IS_OVER or is_due(game.guard_trail):
        return moves_until_over(game, state, scratch(game.max_moves, MOVE)) == 0
    return bool(game.own_is_over(state))


@kernel
def _seems_legal(game: Any, state: State, move: int) -> bool:
    """Test every move's range, and a sample of the moves against the list of legal ones."""
    if not is_due(game.guard_trail):
        return bool(NO_MOVE <= move < game.guard_move_range)
    legal = scratch(game.max_moves, MOVE)
    count = game.moves(state, legal)
    is_legal = count == 0 and move == NO_MOVE
    for index in range(count):
        is_legal |= legal[unsigned(index)] == move
    return bool(is_legal)


@kernel
def random_move(game: Any, state: State, rng: Record) -> int:
    move = int(game.own_random_move(state, rng))
    if not _seems_legal(game, state, move):
        raise GameError("`random_move` must return a legal move, or -1 if there is none.")
    return move


@kernel
def playout_move(game: Any, state: State, rng: Record) -> int:
    move = int(game.own_playout_move(state, rng))
    if not _seems_legal(game, state, move):
        raise GameError("`playout_move` must return a legal move, or -1 if there is none.")
    return move


@kernel
def random_move_by_odds(game: Any, state: State, rng: Record) -> int:
    """This is the `random_move` of a game that has `odds`."""
    if game.to_move(state) != CHANCE:
        return int(game.guard_random_move(state, rng))
    outcomes = scratch(game.max_moves, MOVE)
    drawn = NO_MOVE
    total = 0.0
    for index in range(game.moves(state, outcomes)):
        odds = game.odds(state, int(outcomes[index]))
        total += odds
        if random_fraction(rng) * total < odds:
            drawn = int(outcomes[index])
    return drawn


@kernel
def playout_move_or_outcome(game: Any, state: State, rng: Record) -> int:
    """This is the `playout_move` of a game with chance, whose outcomes it must not favour."""
    if game.to_move(state) == CHANCE:
        return int(game.random_move(state, rng))
    return playout_move(game, state, rng)


@kernel
def write_payoffs(game: Any, state: State, out: Array) -> None:
    game.own_write_payoffs(state, out)
    for side in range(game.side_count):
        if not abs(out[side]) <= LARGEST_PAYOFF:
            raise GameError("`payoffs` must return a number for each side.")


@kernel
def score_as_payoff(game: Any, state: State, out: Array) -> None:
    """This is the `write_payoffs` of a puzzle with chance, and its `estimate_payoffs`."""
    out[0] = game.score(state) / abs(game.merit_scale)


@kernel
def dominant(game: Any, state: State, move: int) -> int:
    other = int(game.own_dominant(state, move))
    if not _seems_legal(game, state, other):
        raise GameError("`dominant` must return a legal move.")
    return other


@kernel
def result_with_handicap(game: Any, state: State) -> int:
    """This is the `result` if side 0 wins only by a margin of more than the handicap."""
    margin = game.margin(state)
    if max(-1, min(1, margin)) != game.own_result(state):
        raise GameError("`margin` must have the sign of `result`.")
    return max(-1, min(1, int(margin - game.guard_handicap)))


@kernel
def whole_merit(game: Any, score: Any) -> int:
    if not -LARGEST_MERIT <= score <= LARGEST_MERIT:
        raise GameError("`score` must return a number that fits 62 bits.")
    return int(score) * int(game.merit_scale)


@kernel
def fraction_merit(game: Any, score: Any) -> int:
    merit = float(score) * game.merit_scale
    if not abs(merit) < LARGEST_MERIT:
        raise GameError("`score` must lie within 4e12 either way, since it has fractions.")
    return int(round(merit))  # noqa: RUF046 (NumPy's own float rounds to a float)


@kernel
def score(game: Any, state: State) -> int:
    return int(game.guard_merit(game.own_score(state)))


@kernel
def bound(game: Any, state: State) -> int:
    if game.guard_trail.distrusted & _BOUND:
        return LARGEST_MERIT + 1
    sample_state(game.guard_trail, state)
    merit = float(game.own_bound(state)) * game.merit_scale
    if merit != merit:
        raise GameError("`bound` must return a number.")
    merit = max(-(2.0**62), min(2.0**62, merit))
    slack = 0.5 + abs(merit) * 2.0**-52  # Rounding must never make a bound stricter.
    return int(np.floor(merit + slack))


@kernel
def features(game: Any, state: State, out: Array) -> int:
    head = int(game.own_features(state, out))
    bits = 0
    for plane in range(game.feature_planes):
        bits |= int(out[plane])
    if bits >> game.feature_bits or not 0 <= head < game.feature_heads:
        raise GameError("`features` must keep within `feature_bits` and `feature_heads`.")
    return head


_WRITTEN_OUT: dict[str, Callable[..., Any]] = {
    guard.__name__: guard
    for guard in (
        *(moves, play, copy, is_over, random_move, playout_move, dominant),
        *(score, bound, features, write_payoffs),
    )
}
