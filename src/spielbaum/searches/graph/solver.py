"""Make the table of a position: choose what tells positions apart, and the analysis that fits."""

import logging
import math
from collections.abc import Callable, Collection
from functools import partial

import numpy as np

from spielbaum.core.game import Position
from spielbaum.native import WORK_CLOCK, StopFlag
from spielbaum.searches.graph.analysis import GraphAnalysis, Limit
from spielbaum.searches.graph.files import TableFolder
from spielbaum.searches.graph.fingerprints import CANONICAL_KEY, KEY, WHOLE_STATE
from spielbaum.searches.graph.induction import BackwardInduction
from spielbaum.searches.graph.retrograde import RetrogradeAnalysis
from spielbaum.searches.graph.table import MOST_PLIES, Table
from spielbaum.support.errors import InputError
from spielbaum.support.machine import require_memory

SMALL = 200_000
"""A small game has no more positions than this."""
SMALL_MEMORY = 64 * 2**20
"""The positions of a small game fit in so many bytes."""
_TRIAL = 20_000  # So many positions show whether the keys merge any.
_SAVE_INTERVAL = 60.0
_WORK_PER_SAVE = 10  # Saving takes at most about one part in so many of the time.
Outcome = Table | Limit
log = logging.getLogger("spielbaum")


class GraphSolver:
    """It solves one position. A move to one of the `drawn` keys ends the game in a draw."""

    outdoes_the_tree = False
    """Whether it gets so much further than a search of the tree that it should have the time."""

    def __init__(
        self, root: Position, memory: int, threads: int, drawn: Collection[int] = ()
    ) -> None:
        self._root = root
        self._memory = memory
        self._threads = threads
        self._drawn = drawn
        self._basis: int | None = None
        self._analysis: GraphAnalysis | None = None
        self._positions = 0
        self.failure: str | None = None
        """This says why the last attempt to save its work has failed."""

    @property
    def positions(self) -> int:
        """How many it has found. Any thread may ask."""
        analysis = self._analysis
        return analysis.positions if analysis else self._positions

    def compile(self) -> None:
        """Compile or load what every game needs, so that no clock pays for it."""
        RetrogradeAnalysis(self._root, WHOLE_STATE, 0, 1)

    def solve_if_small(self, stop: StopFlag, seconds: float) -> Outcome:
        """Return the table of a small game. A larger one ends with `memory`."""
        try:
            whole = self._new_trial(WHOLE_STATE)
            end = WORK_CLOCK.now() + seconds  # The trial may have had to load its machine code.
            outcome = _run_until(end, stop, partial(whole.run, most_positions=_TRIAL))
            if outcome != "memory":
                return outcome
            # What has occurred before need not be symmetric.
            keyed = self._new_trial(KEY if self._drawn else CANONICAL_KEY)
            outcome = _run_until(end, stop, partial(keyed.run, most_positions=_TRIAL))
            if outcome != "memory":
                return outcome
            # Both number the positions alike, until a key is the same for two different states.
            shared = min(len(whole.edges), len(keyed.edges))
            merges = not np.array_equal(whole.edges[:shared], keyed.edges[:shared])
            self._analysis = chosen = keyed if merges else whole
            self._basis = chosen.basis
            return _run_until(end, stop, partial(chosen.run, most_positions=SMALL))
        finally:
            self.release()

    def _new_trial(self, basis: int) -> RetrogradeAnalysis:
        memory = min(self._memory // 2, SMALL_MEMORY)
        trial = RetrogradeAnalysis(self._root, basis, memory, 1, self._drawn)
        self._analysis = trial
        return trial

    def solve(self, stop: StopFlag, seconds: float, folder: TableFolder | None = None) -> Outcome:
        """Return the table or what has stopped it. After `time`, the next call goes on.

        A folder keeps the work from one process to the next.
        """
        end = WORK_CLOCK.now() + seconds
        if self._analysis is None and folder and folder.has_progress and not self._resume(folder):
            self.release()
            return "memory"
        if self._basis is None and (small := self.solve_if_small(stop, seconds)) != "memory":
            return small
        if self._analysis is None:
            has_cycles = self._root.game.rules.repetitions
            self._begin(RetrogradeAnalysis.name if has_cycles else BackwardInduction.name)
        outcome = self._run(end, stop, folder)
        if outcome == "length" and isinstance(self._analysis, BackwardInduction):
            self._begin(RetrogradeAnalysis.name)
            outcome = self._run(end, stop, folder)
        if outcome != "time":
            self.release()
        return outcome

    def _resume(self, folder: TableFolder) -> bool:
        """Take over the folder's work. Return False if it does not fit in the memory."""
        with folder.progress(self._root) as (header, content):
            self._basis = header["basis"]
            fits = self._begin(header["analysis"]).restore(header["facts"], content)
        if fits:
            log.warning(
                "Carrying on from the %s positions in %s.", f"{self.positions:,}", folder.path
            )
        return fits

    def _begin(self, name: str) -> GraphAnalysis:
        self.release()
        require_memory(self._memory)
        self._analysis = self._new_analysis(name)
        return self._analysis

    def _new_analysis(self, name: str) -> GraphAnalysis:
        assert self._basis is not None
        arguments = self._root, self._basis, self._memory, self._threads
        if name == BackwardInduction.name:
            return BackwardInduction(*arguments)
        return RetrogradeAnalysis(*arguments, self._drawn)

    def _run(self, end: float, stop: StopFlag, folder: TableFolder | None) -> Outcome:
        """Run the present analysis, and pause it now and then to save its work."""
        analysis = self._analysis
        assert analysis is not None
        interval = _SAVE_INTERVAL if folder else math.inf
        while True:
            before = analysis.positions
            outcome = _run_until(min(end, WORK_CLOCK.now() + interval), stop, analysis.run)
            paused = WORK_CLOCK.now()
            if folder and outcome in ("time", "plan", "memory"):
                self._save(analysis, folder)
            if outcome not in ("time", "plan"):
                return outcome
            if stop or WORK_CLOCK.now() >= end:
                return "time"
            if analysis.positions == before:  # Working back begins anew after each pause.
                interval *= 2
            interval = max(interval, _WORK_PER_SAVE * (WORK_CLOCK.now() - paused))

    def _save(self, analysis: GraphAnalysis, folder: TableFolder) -> None:
        """Save the work so far. A full disk must not end it."""
        try:
            folder.save_progress(analysis, self._root)
        except InputError as error:
            if self.failure is None:
                log.warning("%s", error)
            self.failure = str(error)
        else:
            self.failure = None

    def reason_for(self, limit: Limit) -> str:
        """Say why it has given up, if that was not for lack of time."""
        if limit == "memory":
            return f"The graph outgrew the memory, at {self.positions:,} positions."
        return f"A win takes more than the {MOST_PLIES:,} moves that a table can count."

    def release(self) -> None:
        """Give the memory of the last analysis back."""
        self._positions = self.positions
        self._analysis = None


def _run_until(end: float, stop: StopFlag, run: Callable[[StopFlag], Outcome]) -> Outcome:
    with stop.child_for(end - WORK_CLOCK.now()) as limited:
        return run(limited)
