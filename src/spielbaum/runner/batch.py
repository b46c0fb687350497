"""Work through a batch of runs, and tell how far it has got."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from spielbaum.parallel.executor import Executor
from spielbaum.parallel.threads import supervise
from spielbaum.runner.run import RunResult, SearchRun
from spielbaum.searches.puzzle.context import NO_SCORE


@dataclass(frozen=True)
class Progress:
    """How far a batch of runs has got."""

    best: int | None
    playouts: int
    runs_done: int
    runs: int
    seconds_left: float | None


def drive(
    runs: Sequence[SearchRun], executor: Executor, report: Callable[[Progress], None]
) -> bool:
    """Work through the runs. Return whether Ctrl-C cut them short."""
    one_for_each_method = {run.settings.method: run for run in runs}
    for run in one_for_each_method.values():
        run.compile()

    def stop() -> None:
        for run in runs:
            run.stop.set()

    jobs = (job for run in runs for job in run.jobs())
    return supervise(jobs, executor.size, stop, lambda: report(_progress(runs, executor.size())))


def _progress(runs: Sequence[SearchRun], threads: int) -> Progress:
    waiting = [run for run in runs if not run.finished]
    left = [max(run.settings.seconds - run.seconds, 0) for run in waiting if run.settings.seconds]
    side_by_side = min(threads, len(runs))
    merit = max(run.merit for run in runs)
    return Progress(
        best=None if merit == NO_SCORE else runs[0].settings.root.game.score_of(merit),
        playouts=sum(run.playouts for run in runs),
        runs_done=len(runs) - len(waiting),
        runs=len(runs),
        seconds_left=max([sum(left) / side_by_side, *left]) if len(left) == len(waiting) else None,
    )


def verified_results(runs: Sequence[SearchRun]) -> tuple[RunResult, ...]:
    """Return the results of the runs that have a game, after replaying each by the plain rules."""
    return tuple(run.result() for run in runs if run.merit != NO_SCORE and run.verified())
