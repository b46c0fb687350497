"""The Elo formula, and a match's rating with its interval.

The two games of a pair share an opening and so are not independent. All variances are therefore
taken over pairs.
"""

import math
from collections import Counter
from typing import NamedTuple

from spielbaum.support.statistics import Z

Pairs = Counter[tuple[float, ...]]  # How often a pair's games gave these points, from 0 to 1.
OrderedPairs = Counter[tuple[float | None, ...]]
"""These have a place for both games of a pair, with None for one that does not count."""


class Rating(NamedTuple):
    """A share of the points, and the lead in Elo that it stands for, with its 95% interval."""

    score: float
    elo: float
    elo_low: float
    elo_high: float


def elo_of(score: float) -> float:
    return 400 * math.log10(score / (1 - score))


def score_of(elo: float) -> float:
    return 1 / (1 + math.pow(10, -elo / 400))


def pentanomial(pairs: Pairs) -> tuple[int, ...]:
    """Return how many whole pairs gave 0, ½, 1, 1½ and 2 points, or came nearest to that."""
    counts = [0] * 5
    for pair, count in pairs.items():
        if len(pair) == 2:
            counts[round(2 * sum(pair))] += count
    return tuple(counts)


def without_gaps(ordered: OrderedPairs) -> Pairs:
    pairs: Pairs = Counter()
    for pair, count in ordered.items():
        pairs[tuple(points for points in pair if points is not None)] += count
    return pairs


def games_in(pairs: Pairs) -> int:
    return sum(len(pair) * count for pair, count in pairs.items())


def _mean_and_variance(pairs: Pairs) -> tuple[float, float]:
    """Return the mean score and that mean's variance.

    The variance includes one imagined win and one imagined loss, so that a run of equal results
    does not pass for certainty.
    """
    games = games_in(pairs)
    mean = sum(sum(pair) * count for pair, count in pairs.items()) / games
    weighted = (pairs + Counter([(0.0,), (1.0,)])).items()
    squares = sum((sum(pair) - mean * len(pair)) ** 2 * count for pair, count in weighted)
    return mean, squares / games**2


def rate(pairs: Pairs) -> Rating:
    """Rate a match by Wilson's interval. A clean sweep is taken to drop a quarter of a point."""
    games = games_in(pairs)
    score, variance = _mean_and_variance(pairs)
    share = min(max(score, 0.25 / games), 1 - 0.25 / games)
    tempered = (score * games + 1) / (games + 2)
    # So many independent games without draws would give this variance.
    effective_games = tempered * (1 - tempered) / variance
    weight = Z**2 / effective_games
    centre = share + weight / 2
    margin = math.sqrt(weight * share * (1 - share) + weight**2 / 4)
    low, high = ((centre + sign * margin) / (1 + weight) for sign in (-1, 1))
    return Rating(score, elo_of(share), elo_of(low), elo_of(high))
