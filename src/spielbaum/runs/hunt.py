"""`search`: drive one run or several, and verify and save each better game as it appears."""

import dataclasses
import functools
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from spielbaum.games.position import Position
from spielbaum.native import StopFlag
from spielbaum.records import formats
from spielbaum.records.keeper import Keeper
from spielbaum.records.record import GameRecord, Notes
from spielbaum.runs import checkpoint as checkpoints
from spielbaum.runs.crew import Crew
from spielbaum.runs.gallery import Gallery
from spielbaum.runs.run import Run, RunResult
from spielbaum.runs.seat import NOTHING
from spielbaum.runs.task import Task
from spielbaum.runs.threads import Interrupted, supervise
from spielbaum.searches.ledger import NO_SCORE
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
    _games: Callable[[], tuple[Position, ...]] = field(repr=False)

    @functools.cached_property
    def games(self) -> tuple[Position, ...]:
        """The ten best games, no two of them alike up to symmetry. The first is `position`."""
        return self._games()

    def save(self, file: FileName) -> None:
        """Write the game in the format that the file's ending names."""
        formats.write(Path(file), GameRecord.of(self.position, self._notes))

    def _repr_svg_(self) -> str:
        return self.position.svg()


def drive(runs: Sequence[Run], crew: Crew, report: Callable[[Progress], None]) -> bool:
    """Work through the runs. Return whether Ctrl-C cut them short."""
    for run in {run.task.method: run for run in runs}.values():
        run.compile()

    def stop() -> None:
        for run in runs:
            run.stop.set()

    def tick() -> None:
        waiting = [run for run in runs if not run.finished]
        left = [max(run.task.seconds - run.seconds, 0) for run in waiting if run.task.seconds]
        side_by_side = min(crew.size(), len(runs))
        seconds_left = max([sum(left) / side_by_side, *left]) if len(left) == len(waiting) else None
        best = max(run.score for run in runs)
        playouts, done = sum(run.playouts for run in runs), len(runs) - len(waiting)
        report(
            Progress(None if best == NO_SCORE else best, playouts, done, len(runs), seconds_left)
        )

    return supervise((job for run in runs for job in run.jobs()), crew.size, stop, tick)


class Hunt:
    """One run on the whole crew, or several with consecutive seeds on one thread each."""

    def __init__(
        self,
        task: Task,
        seeds: range,
        crew: Crew,
        outputs: Sequence[Path] = (),
        stop: StopFlag | None = None,
    ) -> None:
        self._task, self._crew, self._gallery = task, crew, Gallery(task.root)
        self._keeper = Keeper(task.root.game, outputs)
        self._best: tuple[Position, Notes] | None = None
        self._stored = task.checkpoint.stored_games(task.root) if task.checkpoint else []
        self._stored_at = time.monotonic()
        independent = dataclasses.replace(task, earlier=NOTHING)  # Only the first takes that over.
        self.runs = [
            Run(
                task if seed == seeds[0] else independent,
                seed,
                crew,
                alone=len(seeds) > 1,
                gallery=self._gallery,
                stop=None if stop is None else stop.child(),
            )
            for seed in seeds
        ]

    @property
    def best(self) -> tuple[Position, Notes] | None:
        return self._best

    def run(self, report: Callable[[Progress], None]) -> SearchResult:
        def tick(progress: Progress) -> None:
            self._collect()
            if time.monotonic() > self._stored_at + checkpoints.INTERVAL:
                self._store_games()
            report(progress)

        try:
            interrupted = drive(self.runs, self._crew, tick)
        finally:
            self._collect()
            self._keeper.flush(final=True)
            self._store_games()
        if self._best is None:
            raise KeyboardInterrupt
        if interrupted:
            raise Interrupted(self._result(*self._best))
        return self._result(*self._best)

    def _games(self) -> tuple[Position, ...]:
        return self._gallery.games(*(self._best or ())[:1], *self._stored)

    def _store_games(self) -> None:
        if self._task.checkpoint and self._best:
            self._stored = list(self._games())
            self._task.checkpoint.store_games(self._stored)
        self._stored_at = time.monotonic()

    def _collect(self) -> None:
        leader = max(self.runs, key=lambda run: run.score)
        if leader.score > (self._best[0].score if self._best else NO_SCORE):
            position, notes = leader.verified(), self._notes(leader)
            self._keeper.offer(position.score, GameRecord.of(position, notes))
            self._best = position, notes
        self._keeper.flush()

    def _notes(self, run: Run) -> Notes:
        warm = "" if self._task.started_from is None else f" warm-from={self._task.started_from}"
        solver = {"tool": "spielbaum", "method": f"{run.task.method}{warm}", "seed": run.seed}
        effort = {"nodes_explored": run.playouts, "elapsed_secs": round(run.all_seconds, 3)}
        return {"solver": solver | effort}

    def _result(self, position: Position, notes: Notes) -> SearchResult:
        keeper, task = self._keeper, self._task
        return SearchResult(
            best=position.score,
            runs=verified_results(self.runs),
            position=position,
            method=str(task.method),
            started_from=self._task.started_from,
            outgrown=next((run.outgrown for run in self.runs if run.outgrown), None),
            saved=(*keeper.written, *filter(None, [keeper.own_file])),
            spared=keeper.spared,
            failures=tuple(why for path, why in keeper.failures.items() if path),
            _notes=notes,
            _games=self._games,
        )


def verified_results(runs: Sequence[Run]) -> tuple[RunResult, ...]:
    """The results of the runs that got as far as a game, each replayed by the plain rules."""
    return tuple(run.result() for run in runs if run.score != NO_SCORE and run.verified())
