"""Intervals for measured results. All are at 95%."""

import math
import statistics
from collections.abc import Sequence

Z = statistics.NormalDist().inv_cdf(0.975)
_FEW_DEGREES = {1: 12.706, 2: 4.303, 3: 3.182, 4: 2.776}


def student_t(degrees: int) -> float:
    """The 97.5% quantile: from a table, then by the Cornish-Fisher series."""
    first = (Z**3 + Z) / 4
    second = (5 * Z**5 + 16 * Z**3 + 3 * Z) / 96
    third = (3 * Z**7 + 19 * Z**5 + 17 * Z**3 - 15 * Z) / 384
    series = Z + first / degrees + second / degrees**2 + third / degrees**3
    return _FEW_DEGREES.get(degrees, series)


def mean_interval(values: Sequence[float]) -> tuple[float, float]:
    """Where the true mean lies, given two values or more."""
    margin = student_t(len(values) - 1) * statistics.stdev(values) / math.sqrt(len(values))
    return statistics.fmean(values) - margin, statistics.fmean(values) + margin
