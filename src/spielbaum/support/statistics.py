"""Intervals for measured results. All are at 95%."""

import math
import statistics
from collections.abc import Sequence

Z = statistics.NormalDist().inv_cdf(0.975)


def mean_interval(values: Sequence[float]) -> tuple[float, float]:
    """Return the interval in which the true mean lies, given two values or more."""
    from scipy import stats  # It takes half a second to load.

    quantile = float(stats.t.ppf(0.975, len(values) - 1))
    margin = quantile * statistics.stdev(values) / math.sqrt(len(values))
    return statistics.fmean(values) - margin, statistics.fmean(values) + margin
