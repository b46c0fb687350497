"""The pentanomial GSPRT (generalised sequential probability ratio test) of Fishtest and fastchess.

A pair of games gives 0, ½, 1, 1½ or 2 points. Each hypothesis stands for the distribution over
those five that fits the results best among all with its mean score, after Michel Van den Bergh.
In a game with payoffs, the other results that have occurred join those five.
"""

import math
from collections import Counter
from typing import Literal, NamedTuple

from spielbaum.arena.elo import Pairs, score_of

ERROR_RATE = 0.05
BOUND = math.log((1 - ERROR_RATE) / ERROR_RATE)
_SCORES = 0.0, 0.25, 0.5, 0.75, 1.0
_UNSEEN = 1e-3  # The count of a result that has not occurred, as in Fishtest.


class Sprt(NamedTuple):
    """The test of whether a lead is `elo0` or `elo1`, in logistic Elo."""

    elo0: float
    elo1: float

    def log_likelihood_ratio(self, pairs: Pairs) -> float:
        seen = Counter[float]()
        for pair, count in pairs.items():
            seen[sum(pair) / 2] += count * (len(pair) == 2)
        counts = dict.fromkeys(_SCORES, _UNSEEN) | dict(+seen)
        lower, higher = (_log_likelihood(counts, score_of(elo)) for elo in self)
        return higher - lower


def verdict_at(ratio: float) -> Literal["H0", "H1"] | None:
    """Return the hypothesis that a log-likelihood ratio accepts, if any."""
    if abs(ratio) < BOUND:
        return None
    return "H1" if ratio > 0 else "H0"


def _log_likelihood(counts: dict[float, float], mean: float) -> float:
    """Return the log-likelihood of this mean, less that of the results' own frequencies.

    The likeliest distribution with that mean divides each frequency by 1 + m × (score − mean),
    where m is a Lagrange multiplier.
    """
    from scipy.optimize import brentq

    terms = [(count, score - mean) for score, count in counts.items()]

    def slope(m: float) -> float:
        return sum(count * offset / (1 + m * offset) for count, offset in terms)

    margin = 1 - 1e-12
    multiplier = brentq(slope, -margin / (1 - mean), margin / mean)
    return -sum(count * math.log1p(multiplier * offset) for count, offset in terms)
