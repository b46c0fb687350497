"""The picture of a comparison."""

from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from spielbaum.native import Array
from spielbaum.runner.run import RunResult
from spielbaum.support.figures import figure_file


def plot_comparison(
    path: Path, game: str, runs: Mapping[str, Sequence[RunResult]], published: Mapping[str, int]
) -> None:
    every = [run for own in runs.values() for run in own]
    longest = max(run.seconds for run in every)
    times = np.geomspace(longest / 500, longest, 200)
    bins = _bins([run.score for run in every])
    with figure_file(path, 11, 1.2 + max(3.6, 0.55 * len(runs))) as figure:
        grid = figure.add_gridspec(len(runs), 2, width_ratios=(3, 2))
        curves = figure.add_subplot(grid[:, 0])
        for index, (method, own) in enumerate(runs.items()):
            colour = f"C{index}"
            scores = np.array([_scores_at(run, times) for run in own])
            lower, median, upper = np.percentile(scores, (25, 50, 75), axis=0)
            curves.fill_between(times, lower, upper, color=colour, alpha=0.15, linewidth=0)
            curves.plot(times, median, color=colour, label=method)
            histogram = figure.add_subplot(grid[index, 1])
            histogram.hist([run.score for run in own], bins, color=colour)
            histogram.set_title(method, loc="left", fontsize="small", pad=2, color=colour)
            histogram.tick_params(labelbottom=index == len(runs) - 1, labelsize="small")
            histogram.locator_params(integer=True)
        for what, score in published.items():
            curves.axhline(score, color="grey", linestyle=":", linewidth=1)
            curves.annotate(f" {what}, {score}", (times[0], score), va="bottom", size="x-small")
        histogram.set_xlabel("final score (bars count runs)")
        curves.set(xscale="log", xlabel="seconds", ylabel="best score (median and middle half)")
        curves.xaxis.set_major_formatter("{x:g}")
        curves.xaxis.set_minor_formatter("")
        figure.legend(frameon=False, loc="outside lower left", ncols=4, fontsize="small")
        curves.set_title(game[:60], loc="left")


def _bins(scores: Sequence[float]) -> list[float]:
    """Return the edges of up to about 40 bars. No whole score lies on an edge."""
    low, high = min(scores), max(scores)
    unit = 1 if isinstance(low, int) else (high - low) / 1000 or 1
    width = ((high - low) / unit // 40 + 1) * unit
    return list(np.arange(low, high + 2 * width, width) - unit / 2)


def _scores_at(run: RunResult, times: Array) -> Array:
    """Return the best score at each time, or NaN before the first."""
    moments, scores = zip(*run.gains, strict=True)
    return np.array([np.nan, *scores])[np.searchsorted(moments, times, side="right")]
