"""A hint for a person, in a game of either kind."""

from spielbaum import catalog
from spielbaum.analysis.analyst import new_analyst
from spielbaum.core.game import Game, Position
from spielbaum.native import StopFlag
from spielbaum.parallel.executor import ThreadExecutor
from spielbaum.runner.run import SearchRun
from spielbaum.runner.settings import SearchSettings
from spielbaum.searches.player import DEFAULT_SECONDS, Engine, Limits, MoveValue
from spielbaum.searches.puzzle.context import NO_SCORE
from spielbaum.support.errors import InputError


class Adviser:
    """It gives the hints for one game, and compiles only when it is first asked."""

    def __init__(self, game: Game, seed: int, threads: int) -> None:
        self._game = game
        self._seed = seed
        self._threads = threads
        self._engine: Engine | None = None
        self._plan: Position | None = None

    def advise(self, position: Position, seconds: float | None, cancel: StopFlag) -> MoveValue:
        """Return the best move. In a puzzle its details hold the `score` that it leads to."""
        seconds = seconds or DEFAULT_SECONDS
        if not self._game.traits.has_players:
            plan = self._improved_plan(position, seconds, cancel)
            return MoveValue(plan.history[len(position.history)], None, None, {"score": plan.score})
        limits = Limits(seconds)
        if self._engine is None:
            best = catalog.player("best", self._game)
            self._engine = new_analyst(best, self._game, limits, self._seed, self._threads)
        return self._engine.think(position, limits, cancel, thorough=True).moves[0]

    def _improved_plan(self, position: Position, seconds: float, cancel: StopFlag) -> Position:
        """Search on from the last plan, so that following the hints keeps their promise."""
        settings = SearchSettings(position, catalog.method("best", self._game), seconds)
        if self._plan and self._plan.over and position.leads_to(self._plan):
            settings = settings.guided_by(self._plan, self._seed)
        self._seed += 1
        run = SearchRun(settings, self._seed, ThreadExecutor(), stop=cancel.child())
        for job in run.jobs():
            job()
        if run.merit == NO_SCORE:
            raise InputError("No way to finish the puzzle was found in the time for a hint.")
        self._plan = run.verified()
        return self._plan
