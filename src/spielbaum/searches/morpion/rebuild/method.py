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
        return RebuildSearcher(self, game, context)


class RebuildSearcher(Searcher):
    for_touching = StageSettings(
        cold=0.5, hot=1.6, penalty=10.0, burst=30_000, patience=12_000_000, prerequisites_only=True
    )
    for_disjoint = StageSettings(
        cold=0.35, hot=0.7, penalty=2.0, burst=20_000, patience=40_000_000, prerequisites_only=False
    )

    def __init__(self, method: Rebuild, game: Any, context: Context) -> None:
        self._method = method
        self._game = game
        self.context = context
        self._allocate(_USUAL_WORDS)

    def _allocate(self, words: int) -> None:
        method = self._method
        context = self.context
        self._words = words
        longest = 64 * words
        board = new_trial_board(words)
        walk = new_walk(method.shortcuts)
        stage = new_stage(longest)
        elite = new_elite_pool(longest)
        state = copies(context.root, 1)[0]
        used = size_of((context, board, walk, stage, elite, state))
        archive = new_archive(method.memory and method.memory - used, longest)
        work = self._stage_work = StageWork(board, archive, walk, stage, state)
        self._schedule = Schedule(self._game, context, work, elite, self._settings(), method.focus)
        self._compile()

    def _settings(self) -> StageSettings:
        given = {name: getattr(self._method, name, None) for name in StageSettings._fields}
        chosen: dict[str, Any] = {name: each for name, each in given.items() if each is not None}
        usual = self.for_disjoint if self._game.disjoint else self.for_touching
        return usual._replace(**chosen)

    def _compile(self) -> None:
        Searcher.__init__(self, run_stage, self._game, self.context, self._stage_work)

    def state(self) -> tuple[Any, ...]:
        return self.context, self._stage_work, self._schedule.elite, self._schedule.progress

    @property
    def restarts(self) -> int:
        """Return the number of restarts that have stalled."""
        return int(self._schedule.elite.restarts)

    def restart(self, guide: FoundGame = NO_GAME) -> None:
        while len(guide.line) >= 64 * self._words:
            self._grow()
        self._schedule.begin_restart(np.array(guide.line))

    def _grow(self) -> None:
        """Start afresh on a larger board. A small one comes first, as it is faster."""
        self._allocate(4 * self._words)

    def advance(self, stop: StopFlag) -> bool:
        try:
            if super().advance(stop):
                self._schedule.move_on()
        except FullError:
            self._grow()
            self.restart(best_game(self.context))
        return bool(self.context.counters.playouts and self.context.counters.best_length == 0)
