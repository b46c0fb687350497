"""Morpion's `best`: a scout finds families of grids, and `lend` polishes them."""

import dataclasses
from dataclasses import dataclass
from typing import Any

import numpy as np

from spielbaum.native import StopFlag, copies
from spielbaum.searches.budget import UNLIMITED
from spielbaum.searches.morpion.lend.method import FamilyMethod, Lend
from spielbaum.searches.morpion.lend.phases import BESIDE_REBUILD
from spielbaum.searches.morpion.lend.pool import Family
from spielbaum.searches.morpion.lend.searcher import NO_MOVES, LendSearcher, Plan
from spielbaum.searches.morpion.rebuild.method import Rebuild, RebuildSearcher
from spielbaum.searches.morpion.scout import Scout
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

_LONGEST_TURN = 60_000_000  # A turn of scouting ends with its restart, or after so many steps.
# A shorter search has no use for `lend`, and does not compile it.
_BRIEF_SECONDS, _BRIEF_STEPS = 2.0, 10_000_000
# With shorter lines a lent dot can make a game endless, so a cycle of `lend` takes very long.
_SHORTEST_LINE = 5
_LEAST_MEMORY = 4 * 2**20
_TOUCHING_LEND = Lend(patience=30)
_DISJOINT_LEND = Lend(patience=10)  # Its polishing gains at once or not at all.
_PENALTY = 2.5  # The scout has lent dots already, so a family's first turn seldom gains much.


@dataclass(frozen=True)
class Best(FamilyMethod, Rebuild):
    """`rebuild` and `lend` together, or `lend` alone if the start is free."""

    name = "best"
    focus: float = option(0.0, Number(0.0, 10.0**6), "work on the best games, beside restarts")
    polish: float = option(2.0, Number(0.0, 10.0**6), "steps of polishing for each of scouting")

    def searcher(self, game: Any, context: Context) -> Searcher:
        if game.free_dots:
            return Lend(given=self.given).searcher(game, context)
        if (self.memory or UNLIMITED) < _LEAST_MEMORY:
            return Rebuild.searcher(self, game, context)
        lend = _DISJOINT_LEND if game.disjoint else _TOUCHING_LEND
        plan = Plan(BESIDE_REBUILD, lend.plan(game).polishing, self.polish, self.given, _PENALTY)
        return _BestSearcher(self, game, context, plan)

    @property
    def is_brief(self) -> bool:
        seconds, steps = self.time or UNLIMITED, self.nodes or UNLIMITED
        return seconds < _BRIEF_SECONDS or steps < _BRIEF_STEPS


class _BestSearcher(LendSearcher):
    """This is `lend` with another scout, which is paused after each turn."""

    def __init__(self, method: Best, game: Any, context: Context, plan: Plan) -> None:
        self._is_brief = method.is_brief
        super().__init__(game, context, plan)
        memory = method.memory and method.memory - size_of(super().state())
        method = dataclasses.replace(method, memory=memory)
        if not self._is_brief:
            self.compile()
            # The scout's best games are nearly alike, and would crowd all others out.
            context = context._replace(top_games=copies(context.top_games, 1)[0])
        if self._is_brief or game.length < _SHORTEST_LINE:
            self._scout = RebuildSearcher(method, game, context)
        else:
            self._scout = Scout(method, game, context, self._annealer.work)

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
            self._annealer.begin(self._plan.scouting, NO_MOVES, NO_MOVES)

    def _continue_scouting(self, stop: StopFlag) -> Family | None:
        scout = self._scout
        counters = self.context.counters
        end = self._progress.began + _LONGEST_TURN
        if counters.playouts < end:
            restarts = scout.restarts
            budget = counters.budget
            counters.budget = min(budget, end)
            is_over = scout.advance(stop)
            counters.budget = budget
            if not is_over and scout.restarts <= restarts:
                return None
        top_games = changed_top_games(scout.context)
        found = max(top_games.values(), default=best_game(self.context))
        return Family.of(np.array(found.line, int))
