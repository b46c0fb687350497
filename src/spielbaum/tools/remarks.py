"""What `check` says of things that are allowed, but may not be meant."""

import difflib
import itertools
import math
import statistics
from collections import Counter
from collections.abc import Collection, Iterator, Sequence

from spielbaum.core.members import Topic
from spielbaum.core.protocol import CHANCE
from spielbaum.games.user.class_options import parameters_of
from spielbaum.games.user.examiner import Examiner
from spielbaum.games.user.inspection import PlayedGame
from spielbaum.native import is_named_tuple

_SIGNIFICANT = 2.5  # Standard deviations.


def remarks_on(
    examiner: Examiner, games: Sequence[PlayedGame], unkeyed: Collection[str]
) -> Iterator[str]:
    """Yield the remarks on a class, its random games, and the fields that its `key` leaves out."""
    yield from _on_members(examiner)
    if unkeyed:
        fields = ", ".join(sorted(unkeyed))
        yield (
            f"Warning: different positions share a key. They differ in {fields}. "
            "If that matters to the rest of the game, searches will go wrong. Without a `key`, one "
            "is made of the whole state."
        )
    if "write_payoffs" in examiner.defined:
        yield from _on_payoffs(games, examiner.rules.side_count)
    elif examiner.has_rivals:
        yield from _on_results(games)
    resamplings = [changes for game in games for changes in game.resamplings]
    if resamplings and not any(resamplings):
        yield "Warning: `resample` never changes the state, so the players see all that is hidden."
    if "evaluate" in examiner.defined and (whose := _wrong_viewpoint(games)):
        yield f"Warning: `evaluate` seems to be {whose} lead. It must be side 0's, whoever moves."


def _on_members(examiner: Examiner) -> Iterator[str]:
    members = {
        name: each for name, each in examiner.members.items() if each.topic is not Topic.LOWERING
    }
    optional = {name for name, member in members.items() if not member.is_required}
    written = {name for name in optional & examiner.defined if hasattr(examiner.definition, name)}
    yield f"Optional members: {', '.join(sorted(written)) or 'none'}."
    attributes = vars(examiner.definition)
    for name in sorted(
        attributes.keys() - {*examiner.members, *parameters_of(examiner.definition)}
    ):
        for meant in difflib.get_close_matches(name, optional - examiner.defined, 1, 0.76):
            yield f"Is `{name}` meant to be `{meant}`?"
        is_a_number = type(attributes[name]) in (int, float, bool)
        if is_a_number and not name.startswith("_") and is_named_tuple(examiner.definition):
            yield f"`{name}` is no option, since it has no type: `{name}: int = …`."


def _on_payoffs(games: Sequence[PlayedGame], side_count: int) -> Iterator[str]:
    if payoffs := [game.payoffs for game in games if game.payoffs]:
        means = (f"{statistics.fmean(column):+.2f}" for column in zip(*payoffs, strict=True))
        yield f"In random games the mean payoffs are {', '.join(means)}."
    if idle := set(range(side_count)).difference(*(game.movers for game in games)):
        yield f"Side {min(idle)} never moves. Does `play` give it its turn?"


def _on_results(games: Sequence[PlayedGame]) -> Iterator[str]:
    results = Counter(game.result for game in games)
    won, drawn, lost = results[1], results[0], results[-1]
    yield f"In random games side 0 won {won}, side 1 won {lost}, and {drawn} were drawn."
    movers = {side for game in games for side in game.movers} - {CHANCE}
    if len(movers) == 1:
        yield f"Only side {min(movers)} ever moves. Does `play` change the side?"
    elif won + drawn + lost >= 10 and not (won and lost):
        yield "A side never won. Is `result` 1 if side 0 has won, and -1 if side 1 has?"


def _wrong_viewpoint(games: Sequence[PlayedGame]) -> str | None:
    """Return whose lead the evaluations seem to be, if that is not side 0's."""
    first, second = (_foresight(games, side) for side in (0, 1))
    if first + second < -_SIGNIFICANT * math.sqrt(2) and max(first, second) < 0:
        return "side 1's"
    if second < -_SIGNIFICANT or (second <= 0 and _flips_with_the_side(games)):
        return "the mover's"
    return None


def _foresight(games: Sequence[PlayedGame], side: int) -> float:
    """Return how far above chance the evaluation names the winner before this side ends a game."""
    hits = [
        math.copysign(1, game.evaluations[-1] * game.result)
        for game in games
        if game.result and game.movers[-1:] == [side] and game.evaluations[-1]
    ]
    return sum(hits) / math.sqrt(len(hits) or 1)


def _flips_with_the_side(games: Sequence[PlayedGame]) -> bool:
    """Return whether a change of the mover negates the evaluation, rather than keeping it."""
    kept = negated = 0
    for game in games:
        turns = zip(game.movers, game.evaluations, strict=False)
        for (side, before), (next_side, after) in itertools.pairwise(turns):
            if side != next_side:
                kept += abs(after - before)
                negated += abs(after + before)
    return 2 * negated < kept
