"""Who has led in a game, by the players' own estimates."""

import itertools
import statistics
from collections.abc import Sequence
from typing import NamedTuple

from spielbaum.play.stakes import stakes_of
from spielbaum.reporting.playing import GameLog

_CLEAR_LEAD = 0.3  # In usual stakes. Between two sides, that is an expected score of 57.5%.
Course = list[tuple[int, tuple[float, ...]]]
"""Counts of moves, each with every side's expected payoff after so many."""


class Drama(NamedTuple):
    """How games of one level have swung."""

    lead_changes: float
    """The mean number in a game."""
    comebacks: float | None
    """The share of the won games in which another side had led."""
    decided_after: float | None
    """The mean share of a won game that has gone by when the winner takes the lead for good."""


def course_of(game: GameLog) -> Course:
    """Return the estimates, and last the payoffs.

    A search flatters the side to move, so each estimate is averaged with the one before it.
    """
    pairs = itertools.pairwise(game.estimates.values())
    means = (tuple(map(statistics.fmean, zip(*pair, strict=True))) for pair in pairs)
    end = len(game.outcome.position.numbers), game.outcome.payoffs
    return [*zip(list(game.estimates)[1:], means, strict=True), end]


def leaders_of(game: GameLog) -> list[tuple[int, int]]:
    """Return each count of moves at which a new side has clearly led, with that side."""
    least = _CLEAR_LEAD * stakes_of(game.outcome.position.game).usual
    *running, end = course_of(game)
    leads = [(count, _leader(payoffs, least)) for count, payoffs in running]
    leads.append((end[0], _leader(end[1], 0)))
    clear = [(count, side) for count, side in leads if side is not None]
    return [next(run) for _, run in itertools.groupby(clear, key=lambda lead: lead[1])]


def _leader(payoffs: Sequence[float], least: float) -> int | None:
    second, best = sorted(payoffs)[-2:]
    return payoffs.index(best) if best - second > least else None


def drama_of(games: Sequence[GameLog]) -> Drama:
    changes = []
    won = []
    for game in games:
        leaders = leaders_of(game)
        changes.append(max(len(leaders) - 1, 0))
        end = game.outcome.position
        if end.winner is not None:
            won.append((len(leaders) > 1, leaders[-1][0] / len(end.numbers)))
    if not won:
        return Drama(statistics.fmean(changes), None, None)
    return Drama(statistics.fmean(changes), *map(statistics.fmean, zip(*won, strict=True)))
