"""`search`: drive one run or several, and verify and save each better game as it appears."""

import dataclasses
import functools
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from spielbaum.games.position import Position
from spielbaum.native import StopFlag
from spielbaum.parallel.crew import Crew
from spielbaum.parallel.threads import Interrupted
from spielbaum.records import formats
from spielbaum.records.keeper import Keeper
from spielbaum.records.record import GameRecord, Notes
from spielbaum.runs import checkpoint as checkpoints
from spielbaum.runs.driving import Progress, drive, verified_results
from spielbaum.runs.gallery import Gallery
from spielbaum.runs.run import Run, RunResult
from spielbaum.runs.seat import NOTHING
from spielbaum.runs.task import Task
from spielbaum.searches.ledger import NO_SCORE
from spielbaum.support.files import FileName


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

        if self._task.checkpoint:  # Not before, since a refused command must leave no mark.
            self._task.checkpoint.note_start(self._task.started_from)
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
