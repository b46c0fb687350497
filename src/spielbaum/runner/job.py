"""`search`: drive one run or several, and verify and save each better game as it appears."""

import contextlib
import functools
import logging
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from spielbaum.core.game import Position
from spielbaum.formats import game_files
from spielbaum.formats.record import GameRecord, Notes
from spielbaum.native import StopFlag
from spielbaum.parallel.executor import Executor
from spielbaum.parallel.threads import Interrupted
from spielbaum.runner import checkpoint as checkpoints
from spielbaum.runner.batch import Progress, drive, verified_results
from spielbaum.runner.checkpoint import Checkpoint
from spielbaum.runner.run import RunResult, SearchRun
from spielbaum.runner.saving import OutputFiles
from spielbaum.runner.settings import SearchSettings
from spielbaum.searches.puzzle.context import NO_SCORE, FoundGame
from spielbaum.support.clock import Every
from spielbaum.support.errors import InputError
from spielbaum.support.files import FileName

log = logging.getLogger("spielbaum")


@dataclass(frozen=True)
class SearchResult:
    """The best game of a search. It has been replayed by the plain rules."""

    best: int
    runs: tuple[RunResult, ...]
    position: Position
    method: str
    started_from: float | None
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
        """Return the ten best games that differ up to symmetry. The first is `position`."""
        return self._games()

    def save(self, file: FileName) -> None:
        """Write the game in the format that the file's ending names."""
        game_files.save(Path(file), GameRecord.of(self.position, self._notes))

    def _repr_svg_(self) -> str:
        return self.position.svg()


class SearchJob:
    """One run on all threads, or several with consecutive seeds on one thread each."""

    def __init__(
        self,
        settings: SearchSettings,
        seeds: range,
        executor: Executor,
        outputs: Sequence[Path] = (),
        stop: StopFlag | None = None,
    ) -> None:
        self._settings = settings
        self._executor = executor
        self._given = settings.given
        self._games = settings.new_best_games()
        own = []
        if settings.checkpoint:
            self._resume(settings.checkpoint, seeds[0])
            own.append(settings.checkpoint.best_game)
        self._outputs = OutputFiles(settings.root.game, [*outputs, *own], own)
        self._verified: tuple[Position, Notes] | None = None
        self._saving = threading.RLock()
        self.runs = {
            seed: SearchRun(
                settings,
                seed,
                executor,
                self._games,
                alone=len(seeds) > 1,
                stop=None if stop is None else stop.child(),
                before_saving=self._save_best,  # So that a kill leaves no state ahead of the game.
            )
            for seed in seeds
        }

    def run(self, report: Callable[[Progress], None]) -> SearchResult:
        checkpoint = self._settings.checkpoint
        with checkpoint.locked() if checkpoint else contextlib.nullcontext():
            return self._run(report)

    def _run(self, report: Callable[[Progress], None]) -> SearchResult:
        stores = Every(checkpoints.INTERVAL)

        def tick(progress: Progress) -> None:
            self._save_best()
            if stores.is_due():
                self._store_games()
            report(progress)

        if self._settings.checkpoint:  # Not before, since a refused command must leave no mark.
            self._settings.checkpoint.store_given(self._given)
        try:
            interrupted = drive(list(self.runs.values()), self._executor, tick)
        finally:
            self._save_best(final=True)
            self._store_games()
        best = self.best()
        if best is None and interrupted:
            raise KeyboardInterrupt
        if best is None:
            raise InputError(self._why_there_is_no_game())
        if interrupted:
            raise Interrupted(self._result(*best))
        return self._result(*best)

    def _why_there_is_no_game(self) -> str:
        settings = self._settings
        if outgrown := self._outgrown():
            return f"{settings.method} stopped before it had finished a game. {outgrown}"
        return f"{settings.method} reported no game in that time."

    def _outgrown(self) -> str | None:
        return next((run.outgrown for run in self.runs.values() if run.outgrown), None)

    def best(self) -> tuple[Position, Notes] | None:
        """Return the best game so far, with notes on how it was found. It is replayed once."""
        with self._saving:
            seed = self._games.leading_run
            if seed is None or self.runs[seed].merit == NO_SCORE:
                return None
            if self._verified is None or self._games.best.merit > self._verified[0].merit:
                self._verified = self.runs[seed].verified(), self._notes(self.runs[seed])
            return self._verified

    def _resume(self, checkpoint: Checkpoint, first_seed: int) -> None:
        root = self._settings.root
        self._given = checkpoint.given().merged(self._given, root.game)
        stored = checkpoint.stored_games(root)
        self._games = self._settings.new_best_games(stored)
        if stored:
            best = stored[0]
            log.warning("Carrying on from the checkpoint, whose best game scores %s.", best.score)
            self._games.add(first_seed, FoundGame.of(best, root))  # The others stay independent.

    def _save_best(self, *, final: bool = False) -> None:
        with self._saving:
            if best := self.best():
                self._outputs.save(best[0].score, GameRecord.of(*best), final=final)

    def _store_games(self) -> None:
        if self._settings.checkpoint and self.best():
            self._settings.checkpoint.store_games(self._games.distinct(), self._given.notes())

    def _notes(self, run: SearchRun) -> Notes:
        solver = {
            "tool": "spielbaum",
            "method": f"{run.settings.method}{self._given.warm_start()}",
            "seed": run.seed,
            "nodes_explored": run.playouts,
            "elapsed_secs": round(run.all_seconds, 3),
        }
        return {**self._given.notes(), "solver": solver}

    def _result(self, position: Position, notes: Notes) -> SearchResult:
        outputs = self._outputs
        runs = list(self.runs.values())
        return SearchResult(
            best=position.score,
            runs=verified_results(runs),
            position=position,
            method=str(self._settings.method),
            started_from=self._given.score,
            outgrown=self._outgrown(),
            saved=(*outputs.written, *filter(None, [outputs.own_file])),
            spared=outputs.spared,
            failures=tuple(why for path, why in outputs.failures.items() if path),
            _notes=notes,
            _games=self._games.distinct,
        )
