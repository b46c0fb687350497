"""Prove a position's result by searching its tree, with progress, a checkpoint and Ctrl-C."""

import dataclasses
import logging
from time import perf_counter

from spielbaum.core.game import Position
from spielbaum.native import StopFlag
from spielbaum.parallel.threads import off_the_main_thread
from spielbaum.searches.player import DEEPEST, Analysis, Limits
from spielbaum.searches.solve import checkpoint as proof_file
from spielbaum.searches.solve.solver import new_exhaustive_solver, new_solver
from spielbaum.support.clock import Every
from spielbaum.support.errors import InputError
from spielbaum.tools.solution import (
    INTERRUPTED,
    OUT_OF_TIME,
    REPLAY_SECONDS,
    REPORT_INTERVAL,
    Settings,
    Solution,
    key_risk,
    refuted,
    value_of,
)

_TOO_DEEP = f"A search of the tree sees no further than {DEEPEST} moves."
_MAY_REPEAT = "The win that the tree shows may lead through a position that would now be a draw."
_SAVE_INTERVAL = 300.0
log = logging.getLogger("spielbaum")


class TreeProof:
    """The attempts at one position. Each goes on from the table that the last has left."""

    def __init__(self, root: Position, settings: Settings) -> None:
        self._root = root
        self._settings = settings
        self._solver = new_solver(
            root.game, settings.network, settings.memory, settings.seed, settings.threads
        )
        self._latest: Analysis | None = None
        self._reports = Every(REPORT_INTERVAL)
        self._saves = Every(_SAVE_INTERVAL)
        self._failure: str | None = None
        if settings.checkpoint and settings.checkpoint.exists():
            proof_file.load(settings.checkpoint, root.game, self._solver.table)
        self._began = 0.0
        self._seconds = 0.0

    def run(self, seconds: float) -> Solution:
        self._began = perf_counter()
        self._seconds = seconds
        return off_the_main_thread(self._work, self._tick)

    def _work(self, stop: StopFlag) -> Solution:
        try:
            solution = self._prove(stop)
        finally:
            self._save()
        return dataclasses.replace(solution, failure=self._failure)

    def _prove(self, stop: StopFlag) -> Solution:
        solver = self._solver
        found = solver.think(self._root, Limits(self._seconds), stop, report=self._report)
        self._latest = None
        result = solver.verdict
        reason: str | None
        if result == "unknown":
            reason = _TOO_DEEP if found.depth >= DEEPEST else OUT_OF_TIME
        else:
            reason = None if result == "draw" else self._doubt_from_repetitions(found, stop)
        effort = found.depth, found.nodes, found.seconds
        if reason:
            return Solution("unknown", None, *effort, reason=INTERRUPTED if stop else reason)
        if not self._root.game.is_built_in:
            self._replay(found, stop)
        risk = key_risk(found.nodes, len(solver.table) // 2)
        return Solution(result, found.best, *effort, risk=risk)

    def _report(self, found: Analysis) -> None:
        self._latest = found
        effort = {"nodes": self._solver.node_count(), "seconds": perf_counter() - self._began}
        self._settings.progress(dataclasses.replace(found, **effort))  # type: ignore[arg-type]

    def _tick(self) -> None:
        latest = self._latest
        if latest and self._reports.is_due():  # One more move of depth may take hours.
            self._report(latest)
        if self._saves.is_due():
            self._save()

    def _save(self) -> None:
        """Write the checkpoint. A full disk must neither end the proof nor hide its verdict."""
        if self._settings.checkpoint is None:
            return
        try:
            proof_file.save(self._settings.checkpoint, self._root.game, self._solver.table)
        except InputError as error:
            if self._failure is None:
                log.warning("%s", error)
            self._failure = str(error)
        else:
            self._failure = None

    def _doubt_from_repetitions(self, proof: Analysis, cancel: StopFlag) -> str | None:
        """Say why a win may not hold in this game, in which some positions would now be draws.

        The shortest win leads only through positions that are won sooner, so none of them may be.
        """
        root = self._root
        depth = (proof.moves[0].plies or DEEPEST) - 1
        if not root.drawing_states or depth < 1:
            return None
        winner = value_of(root, self._solver.verdict)
        solver = new_exhaustive_solver(root.game)
        with cancel.child_for(self._seconds - proof.seconds) as stop:
            for earlier in (root, *(position for position, _ in root.turns())):
                if int(earlier.ask("key")) in root.drawing_states:
                    solver.think(earlier, Limits(depth=depth), stop)
                    if solver.verdict != "unknown" and value_of(earlier, solver.verdict) == winner:
                        return _MAY_REPEAT
        return OUT_OF_TIME if stop else None

    def _replay(self, proof: Analysis, stop: StopFlag) -> None:
        """Play the best line out by the plain rules. Each position on it must keep the value.

        The solver's table holds the proof, so it names each further move quickly.
        """
        solver = self._solver
        value = value_of(proof.position, solver.verdict)
        end = perf_counter() + REPLAY_SECONDS + proof.seconds / 10
        position = proof.position.play_legal(proof.best)
        for _ in range(DEEPEST):  # With cycles, the line need not end.
            if position.over:
                if position.payoffs[0] != value and not position.is_drawn_by_repetition:
                    raise refuted(position)
                return
            if (left := end - perf_counter()) <= 0:
                return
            best = solver.think(position, Limits(left), stop).best
            if solver.verdict == "unknown":
                return
            if value_of(position, solver.verdict) != value:
                raise refuted(position)
            position = position.play_legal(best)
