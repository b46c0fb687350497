"""`compare`: several methods at equal time, over many seeds."""

import logging
import statistics
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from spielbaum.core.game import Game
from spielbaum.parallel.executor import Executor
from spielbaum.parallel.threads import Interrupted
from spielbaum.runner.batch import Progress, drive, verified_results
from spielbaum.runner.run import RunResult, SearchRun
from spielbaum.runner.settings import SearchSettings
from spielbaum.support.files import FileName
from spielbaum.support.statistics import mean_interval
from spielbaum.support.units import counted

log = logging.getLogger("spielbaum")


@dataclass(frozen=True)
class Standing:
    """One method's scores. The mean's 95% interval is from `mean_low` to `mean_high`."""

    method: str
    median: float
    mean: float
    mean_low: float
    mean_high: float
    best: int
    runs: tuple[RunResult, ...] = field(repr=False)


def _standing(game: Game, method: str, runs: tuple[RunResult, ...]) -> Standing:
    scores = [run.score for run in runs]
    low, high = mean_interval(scores)
    return Standing(
        method=method,
        median=statistics.median(scores),
        mean=statistics.fmean(scores),
        mean_low=low,
        mean_high=high,
        best=max(scores, key=game.merit_of),
        runs=runs,
    )


@dataclass(frozen=True)
class Comparison:
    """The scores of several methods at one puzzle."""

    game: str
    methods: tuple[Standing, ...]
    outgrown: str | None
    _published: dict[str, int] = field(repr=False)

    def save(self, file: FileName) -> None:
        """Plot score against time beside a histogram, as .svg, .png or .pdf."""
        from spielbaum.runner.plots import plot_comparison

        runs = {each.method: each.runs for each in self.methods}
        plot_comparison(Path(file), self.game, runs, self._published)


def compare(
    settings_by_name: Mapping[str, SearchSettings],
    seeds: range,
    executor: Executor,
    report: Callable[[Progress], None],
) -> Comparison:
    runs = {
        name: [SearchRun(settings, seed, executor, alone=True) for seed in seeds]
        for name, settings in settings_by_name.items()
    }
    # Methods take turns, so that a busy spell of the machine falls on all of them alike.
    in_turn = [run for turn in zip(*runs.values(), strict=True) for run in turn]
    complete: set[SearchRun] = set()  # A run that Ctrl-C cuts short would not be a fair sample.

    def tick(progress: Progress) -> None:
        complete.update(run for run in in_turn if run.finished)
        report(progress)

    interrupted = drive(in_turn, executor, tick)
    results = {
        name: verified_results([run for run in own if run in complete])
        for name, own in runs.items()
    }
    for name, own in runs.items():
        if lacking := sum(run in complete for run in own) - len(results[name]):
            log.warning(
                "%s finished no game in %s, which are left out.", name, counted(lacking, "run")
            )
    game = in_turn[0].settings.root.game
    comparison = Comparison(
        str(game),
        tuple(_standing(game, name, own) for name, own in results.items() if len(own) > 1),
        next((run.outgrown for run in in_turn if run.outgrown), None),
        game.published_scores(),
    )
    if interrupted:
        raise Interrupted(comparison)
    return comparison
