"""Intervals for measured results. All are at 95%."""

import math
import statistics
from collections.abc import Sequence

Z = statistics.NormalDist().inv_cdf(0.975)
_FIRST_QUANTILES = 12.7062, 4.3027, 3.1824, 2.7764, 2.5706, 2.4469, 2.3646, 2.3060


def mean_interval(values: Sequence[float]) -> tuple[float, float]:
    """Return the interval in which the true mean lies, given two values or more."""
    margin = _student_quantile(len(values) - 1) * statistics.stdev(values) / math.sqrt(len(values))
    return statistics.fmean(values) - margin, statistics.fmean(values) + margin


def _student_quantile(freedom: int) -> float:
    """Return what takes the place of `Z` in Student's distribution, to three decimal places."""
    if freedom <= len(_FIRST_QUANTILES):
        return _FIRST_QUANTILES[freedom - 1]
    terms = (  # Those of the Cornish-Fisher expansion.
        (Z**3 + Z) / 4,
        (5 * Z**5 + 16 * Z**3 + 3 * Z) / 96,
        (3 * Z**7 + 19 * Z**5 + 17 * Z**3 - 15 * Z) / 384,
    )
    return Z + sum(term / freedom**power for power, term in enumerate(terms, start=1))
