"""Prove a puzzle's best score, with progress and Ctrl-C.

The search goes depth first, which needs little memory. If a line outgrows `max_length`, moves can
presumably be undone, and it begins again best first. Should that fill the memory, its best game
bounds a last search depth first.
"""

from spielbaum.core.game import Position
from spielbaum.native import WORK_CLOCK, StopFlag
from spielbaum.parallel.threads import off_the_main_thread
from spielbaum.searches.player import Analysis, MoveValue
from spielbaum.searches.puzzle.best_first import NO_END, BestFirstSearch, Status
from spielbaum.searches.puzzle.context import NO_GAME, FoundGame
from spielbaum.searches.solve.optimum import OptimumSearch
from spielbaum.support.clock import Every
from spielbaum.support.errors import OutgrownError
from spielbaum.support.units import show_size
from spielbaum.tools.solution import (
    INTERRUPTED,
    OUT_OF_TIME,
    REPORT_INTERVAL,
    Settings,
    Solution,
    key_risk,
    refuted,
)


def optimum_of(root: Position, settings: Settings) -> Solution:
    proof = _OptimumProof(root, settings)
    return off_the_main_thread(proof.work, proof.tick)


class _OptimumProof:
    def __init__(self, root: Position, settings: Settings) -> None:
        self._root = root
        self._settings = settings
        self._search: OptimumSearch | BestFirstSearch | None = OptimumSearch(root, settings.memory)
        self._best = NO_GAME
        self._depth = 0
        self._nodes = 0  # These three are from the searches that have ended.
        self._reports = Every(REPORT_INTERVAL)
        self._began = WORK_CLOCK.now()

    def work(self, cancel: StopFlag) -> Solution:
        reason = self._prove(cancel)
        effort = self._depth, self._nodes, self._seconds
        reason = reason and (INTERRUPTED if cancel else reason)
        if self._best == NO_GAME:
            return Solution("unknown", None, *effort, reason=reason or NO_END)
        found = self._root.after(self._best.line)
        rounding = abs(self._root.game.rules.merit_scale) > 1
        if not found.over or abs(found.merit - self._best.merit) > rounding:
            raise refuted(found)
        return Solution(
            "unknown" if reason else "optimal",
            None if reason else found.history[len(self._root.history)],
            *effort,
            score=found.score,
            position=found,
            risk=key_risk(self._nodes, self._settings.memory // 8),
            reason=reason,
        )

    def _prove(self, cancel: StopFlag) -> str | None:
        """Return None once the best game is proven to be so, or else what has stopped it."""
        root = self._root
        memory = self._settings.memory
        try:
            return self._run(cancel)
        except OutgrownError:
            if root.game.is_built_in:  # Its board is what has been outgrown.
                raise
        self._depth = 0
        self._search = BestFirstSearch(root.game.rules, root.state(), memory, self._best)
        reason = self._run(cancel)
        if reason in (None, OUT_OF_TIME):
            return reason
        if not root.game.rules.defines("bound"):
            return f"{reason} Where moves can be undone, a proof needs a `bound`."
        if self._best == NO_GAME:
            return reason
        self._search = OptimumSearch(root, memory, self._best)
        try:
            return self._run(cancel) and f"{reason} {OUT_OF_TIME}"
        except OutgrownError:
            return f"{reason} The `bound` does not end all lines within `max_length`."

    def _run(self, cancel: StopFlag) -> str | None:
        """Run the present search to its end, take what it has found, and let its memory go."""
        search = self._search
        assert search is not None
        try:
            with cancel.child_for(self._settings.seconds - self._seconds) as stop:
                if isinstance(search, OptimumSearch):
                    return None if search.run(stop) else OUT_OF_TIME
                while (status := search.advance(stop)) is Status.IMPROVED:
                    pass
        finally:
            self._search = None
            self._best = search.best
            self._depth = max(self._depth, search.depth)
            self._nodes += search.nodes
        if status is Status.FULL:
            return f"The positions outgrew the memory of {show_size(self._settings.memory)}."
        return None if status is Status.EXHAUSTED else OUT_OF_TIME

    @property
    def _seconds(self) -> float:
        return WORK_CLOCK.now() - self._began

    def tick(self) -> None:
        search = self._search
        if search is None or not self._reports.is_due():
            return
        best: FoundGame = search.best
        root = self._root
        first = MoveValue(root.moves[0], None)
        if best.line:
            details = {"score": root.game.score_of(best.merit)}
            first = MoveValue(root.numbered_moves()[best.line[0]], None, None, details)
        effort = max(self._depth, search.depth), self._nodes + search.nodes, self._seconds
        self._settings.progress(Analysis(root, (first,), *effort))
