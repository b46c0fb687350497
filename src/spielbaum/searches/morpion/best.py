"""Morpion's `best`: `rebuild` finds families of grids, and `lend` polishes them."""

import dataclasses
from dataclasses import dataclass
from typing import Any

import numpy as np

from spielbaum.native import StopFlag, copies
from spielbaum.searches.budget import UNLIMITED
from spielbaum.searches.morpion.lend.method import FamilyMethod, Lend
from spielbaum.searches.morpion.lend.pool import Family
from spielbaum.searches.morpion.lend.searcher import LendSearcher, Plan
from spielbaum.searches.morpion.rebuild.method import Rebuild
from spielbaum.searches.puzzle.buffers import size_of
from spielbaum.searches.puzzle.context import (
    NO_GAME,
    NO_SCORE,
    Context,
    FoundGame,
    best_game,
    changed_top_games,
)
from spielbaum.searches.puzzle.method import Searcher
from spielbaum.support.options import Number, option

_TURN = 10_000_000  # The steps of one turn of `rebuild`, which take a second or two.
_BRIEF_SECONDS = 2.0  # A shorter search has no use for `lend`, and does not compile it.
_LEAST_MEMORY = 4 * 2**20
# A step of `rebuild` takes about as long as 12 of `lend`.
_TOUCHING_LEND = Lend(focus=8.0, patience=30)
_DISJOINT_LEND = Lend(focus=4.0, patience=10)  # Its polishing gains at once or not at all.


@dataclass(frozen=True)
class Best(FamilyMethod, Rebuild):
    """`rebuild` and `lend` by turns, or `lend` alone if the start is free."""

    name = "best"
    focus: float = option(0.0, Number(0.0, 10.0**6), "work on the best games, beside restarts")
    polish: float | None = option(
        None, Number(0.0, 10.0**6), "work for lend, beside that for rebuild"
    )

    def searcher(self, game: Any, context: Context) -> Searcher:
        if game.free_dots:
            return Lend(given=self.given).searcher(game, context)
        if (self.memory or UNLIMITED) < _LEAST_MEMORY:
            return Rebuild.searcher(self, game, context)
        lend = _DISJOINT_LEND if game.disjoint else _TOUCHING_LEND
        focus = lend.focus if self.polish is None else self.polish
        plan = dataclasses.replace(lend, given=self.given, focus=focus).plan(game)
        return _BestSearcher(self, game, context, plan)

    @property
    def is_brief(self) -> bool:
        return (self.time or UNLIMITED) < _BRIEF_SECONDS or (self.nodes or UNLIMITED) < _TURN


class _BestSearcher(LendSearcher):
    """This is `lend` with `rebuild` as its scout, which is paused after each turn."""

    def __init__(self, method: Best, game: Any, context: Context, plan: Plan) -> None:
        self._is_brief = method.is_brief
        super().__init__(game, context, plan)
        if not self._is_brief:
            self.compile()
            # The scout's best games are nearly alike, and would crowd all others out.
            context = context._replace(top_games=copies(context.top_games, 1)[0])
        memory = method.memory and method.memory - size_of(super().state())
        self._scout = Rebuild.searcher(dataclasses.replace(method, memory=memory), game, context)

    def state(self) -> tuple[Any, ...]:
        return super().state(), self._scout.state()

    def restart(self, guide: FoundGame = NO_GAME) -> None:
        self._scout.restart(guide)
        super().restart(guide)

    def advance(self, stop: StopFlag) -> bool:
        return self._scout.advance(stop) if self._is_brief else super().advance(stop)

    def _begin_scouting(self) -> None:
        if not self._is_brief:
            top_games = self._scout.context.top_games
            top_games.threshold = top_games.scores[:] = NO_SCORE

    def _continue_scouting(self, stop: StopFlag) -> Family | None:
        counters = self.context.counters
        end = self._progress.began + _TURN
        if counters.playouts < end:
            budget = counters.budget
            counters.budget = min(budget, end)
            is_over = self._scout.advance(stop)
            counters.budget = budget
            if not is_over:
                return None
        top_games = changed_top_games(self._scout.context)
        found = max(top_games.values(), default=best_game(self.context))
        return Family.of(np.array(found.line, int))
