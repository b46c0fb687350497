"""The options of `rebuild`, and the buffers of one thread."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from spielbaum.core.protocol import Rules
from spielbaum.native import StopFlag, copies
from spielbaum.searches.morpion.rebuild.archive import new_archive
from spielbaum.searches.morpion.rebuild.elite_pool import new_elite_pool
from spielbaum.searches.morpion.rebuild.schedule import Schedule
from spielbaum.searches.morpion.rebuild.stage import StageSettings, StageWork, new_stage, run_stage
from spielbaum.searches.morpion.rebuild.trial_board import FullError, new_trial_board
from spielbaum.searches.morpion.rebuild.walk import new_walk
from spielbaum.searches.puzzle.buffers import size_of
from spielbaum.searches.puzzle.context import NO_GAME, Context, FoundGame, best_game
from spielbaum.searches.puzzle.method import Method, Searcher
from spielbaum.support.options import COUNT, Number, Switch, option

_TOUCHING = StageSettings(
    cold=0.5, hot=1.6, penalty=10.0, burst=30_000, patience=12_000_000, prerequisites_only=True
)
_DISJOINT = StageSettings(
    cold=0.35, hot=0.7, penalty=2.0, burst=20_000, patience=40_000_000, prerequisites_only=False
)
_USUAL_WORDS = 4


@dataclass(frozen=True)
class Rebuild(Method):
    """Morpion's local search: force new lines into finished games."""

    name = "rebuild"
    only_for = "morpion"
    cold: float | None = option(None, Number(0.01, 100.0), "the lowest temperature of a walk")
    hot: float | None = option(None, Number(0.01, 100.0), "the highest")
    penalty: float | None = option(None, Number(0.0, 1000.0), "how soon a game wears out")
    burst: int | None = option(None, Number(1, 10**9), "steps of one walk")
    patience: int | None = option(None, COUNT, "steps without a gain that end a restart")
    focus: float = option(0.7, Number(0.0, 10.0**6), "work on the best games, beside restarts")
    shortcuts: bool = option(True, Switch(), "give up hopeless repairs, and rest lines that fail")

    @property
    def ends(self) -> bool:
        return False

    def searcher(self, game: Rules, context: Context) -> Searcher:
        return _RebuildSearcher(self, game, context, _USUAL_WORDS)

    def stage_settings(self, disjoint: bool) -> StageSettings:
        given = {name: getattr(self, name, None) for name in StageSettings._fields}
        chosen: dict[str, Any] = {name: each for name, each in given.items() if each is not None}
        return (_DISJOINT if disjoint else _TOUCHING)._replace(**chosen)


class _RebuildSearcher(Searcher):
    def __init__(self, method: Rebuild, game: Any, context: Context, words: int) -> None:
        self._method = method
        self._game = game
        self._words = words
        longest = 64 * words
        board = new_trial_board(words)
        walk = new_walk(method.shortcuts)
        stage = new_stage(longest)
        elite = new_elite_pool(longest)
        state = copies(context.root, 1)[0]
        used = size_of((context, board, walk, stage, elite, state))
        archive = new_archive(method.memory and method.memory - used, longest)
        work = StageWork(board, archive, walk, stage, state)
        settings = method.stage_settings(game.disjoint)
        self._schedule = Schedule(game, context, work, elite, settings, method.focus)
        super().__init__(run_stage, game, context, work)

    def state(self) -> tuple[Any, ...]:
        return super().state(), self._schedule.elite, self._schedule.progress

    def restart(self, guide: FoundGame = NO_GAME) -> None:
        while len(guide.line) >= 64 * self._words:
            self._grow()
        self._schedule.begin_restart(np.array(guide.line))

    def _grow(self) -> None:
        """Start afresh on a larger board. A small one comes first, as it is faster."""
        _RebuildSearcher.__init__(self, self._method, self._game, self.context, 4 * self._words)

    def advance(self, stop: StopFlag) -> bool:
        try:
            if super().advance(stop):
                self._schedule.move_on()
        except FullError:
            self._grow()
            self.restart(best_game(self.context))
        return bool(self.context.counters.playouts and self.context.counters.best_length == 0)
