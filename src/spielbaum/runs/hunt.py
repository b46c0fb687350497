"""`search`: drive one run or several, and verify and save each better game as it appears."""

import dataclasses
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from spielbaum.games.position import Position
from spielbaum.records import formats
from spielbaum.records.keeper import Keeper
from spielbaum.records.record import GameRecord, Notes
from spielbaum.runs.run import Run, RunResult, Task
from spielbaum.runs.threads import Interrupted, supervise
from spielbaum.searches.method import NO_SCORE
from spielbaum.support.files import FileName


@dataclass(frozen=True)
class Progress:
    """A glimpse of a batch of runs."""

    best: int | None
    playouts: int
    runs_done: int
    runs: int
    seconds_left: float | None


@dataclass(frozen=True)
class SearchResult:
    """The best game of a search. It has been replayed by the plain rules."""

    best: int
    runs: tuple[RunResult, ...]
    position: Position
    method: str
    started_from: int | None
    """The score of the game that the user supplied, if any."""
    outgrown: str | None
    """Why the search had to stop early, if a game outgrew its board or buffers."""
    saved: tuple[Path, ...] = field(repr=False)
    spared: dict[Path, int] = field(repr=False)
    """The outputs that were left alone, with the score that they hold from an earlier run."""
    failures: tuple[str, ...] = field(repr=False)
    """Why an output could not be written in the end."""
    _notes: Notes = field(repr=False)

    def save(self, file: FileName) -> None:
        """Write the game in the format that the file's ending names."""
        formats.write(Path(file), GameRecord.of(self.position, self._notes))

    def _repr_svg_(self) -> str:
        return self.position.svg()


def drive(runs: Sequence[Run], threads: int, report: Callable[[Progress], None]) -> bool:
    """Work through the runs. Return whether Ctrl-C cut them short."""
    for run in {run.task.method: run for run in runs}.values():
        run.compile()
    side_by_side = min(threads, len(runs))

    def stop() -> None:
        for run in runs:
            run.stop.set()

    def tick() -> None:
        waiting = [run for run in runs if not run.finished]
        left = [max(run.task.seconds - run.seconds, 0) for run in waiting if run.task.seconds]
        seconds_left = max([sum(left) / side_by_side, *left]) if len(left) == len(waiting) else None
        best = max(run.score for run in runs)
        playouts, done = sum(run.playouts for run in runs), len(runs) - len(waiting)
        report(
            Progress(None if best == NO_SCORE else best, playouts, done, len(runs), seconds_left)
        )

    return supervise((job for run in runs for job in run.jobs()), threads, stop, tick)


class Hunt:
    def __init__(self, runs: Sequence[Run], keeper: Keeper, started_from: int | None) -> None:
        self._runs, self._keeper, self._started_from = runs, keeper, started_from
        self._best: tuple[Position, Notes] | None = None

    @property
    def best(self) -> tuple[Position, Notes] | None:
        return self._best

    def run(self, threads: int, report: Callable[[Progress], None]) -> SearchResult:
        def tick(progress: Progress) -> None:
            self._collect()
            report(progress)

        try:
            interrupted = drive(self._runs, threads, tick)
        finally:
            self._collect()
            self._keeper.flush(final=True)
        if self._best is None:
            raise KeyboardInterrupt
        if interrupted:
            raise Interrupted(self._result(*self._best))
        return self._result(*self._best)

    def _collect(self) -> None:
        leader = max(self._runs, key=lambda run: run.score)
        if leader.score > (self._best[0].score if self._best else NO_SCORE):
            position, notes = leader.verified(), self._notes(leader)
            self._keeper.offer(position.score, GameRecord.of(position, notes))
            self._best = position, notes
        self._keeper.flush()

    def _notes(self, run: Run) -> Notes:
        warm = "" if self._started_from is None else f" warm-from={self._started_from}"
        solver = {"tool": "spielbaum", "method": f"{run.task.method}{warm}", "seed": run.seed}
        effort = {"nodes_explored": run.playouts, "elapsed_secs": round(run.seconds, 3)}
        return {"solver": solver | effort}

    def _result(self, position: Position, notes: Notes) -> SearchResult:
        keeper, task = self._keeper, self._runs[0].task
        return SearchResult(
            best=position.score,
            runs=verified_results(self._runs),
            position=position,
            method=str(task.method),
            started_from=self._started_from,
            outgrown=next((run.outgrown for run in self._runs if run.outgrown), None),
            saved=(*keeper.written, *filter(None, [keeper.own_file])),
            spared=keeper.spared,
            failures=tuple(why for path, why in keeper.failures.items() if path),
            _notes=notes,
        )


def verified_results(runs: Sequence[Run]) -> tuple[RunResult, ...]:
    """The results of the runs that got as far as a game, each replayed by the plain rules."""
    return tuple(run.result() for run in runs if run.score != NO_SCORE and run.verified())


def plan(task: Task, seed: int, count: int, threads: int) -> list[Run]:
    """One run on all the threads, or several with consecutive seeds on one thread each."""
    if count == 1:
        return [Run(task, seed, threads)]
    independent = dataclasses.replace(
        task, earlier=None
    )  # Only the first takes the best game over.
    return [Run(independent if index else task, seed + index) for index in range(count)]
