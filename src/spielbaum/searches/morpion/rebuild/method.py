"""`rebuild`: its options, and the buffers of one thread."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from spielbaum.core.protocol import Puzzle
from spielbaum.native import StopFlag, copies
from spielbaum.searches.morpion.rebuild.archive import new_archive
from spielbaum.searches.morpion.rebuild.elite_pool import new_elite_pool
from spielbaum.searches.morpion.rebuild.schedule import Schedule
from spielbaum.searches.morpion.rebuild.stage import Tuning, Work, new_stage, run_stage
from spielbaum.searches.morpion.rebuild.trial_board import FullError, new_trial_board
from spielbaum.searches.morpion.rebuild.walk import new_walk
from spielbaum.searches.puzzle.buffers import size_of
from spielbaum.searches.puzzle.context import NO_GAME, Context, FoundGame, best_game
from spielbaum.searches.puzzle.method import Method, Searcher
from spielbaum.support.options import COUNT, Number, Switch, option

_TOUCHING = Tuning(0.5, 1.6, penalty=10.0, burst=30_000, patience=12_000_000, trunk_only=True)
_DISJOINT = Tuning(0.35, 0.7, penalty=2.0, burst=20_000, patience=40_000_000, trunk_only=False)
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

    def searcher(self, game: Puzzle, context: Context) -> Searcher:
        return _RebuildSearcher(self, game, context, _USUAL_WORDS)

    def tuning(self, disjoint: bool) -> Tuning:
        given = {name: getattr(self, name, None) for name in Tuning._fields}
        chosen: dict[str, Any] = {name: each for name, each in given.items() if each is not None}
        return (_DISJOINT if disjoint else _TOUCHING)._replace(**chosen)


class _RebuildSearcher(Searcher):
    def __init__(self, method: Rebuild, game: Any, context: Context, words: int) -> None:
        self._method, self._game, self._words, longest = method, game, words, 64 * words
        board, walk, stage = new_trial_board(words), new_walk(method.shortcuts), new_stage(longest)
        elite, state = new_elite_pool(longest), copies(context.root, 1)[0]
        room = method.memory and method.memory - size_of(
            (context, board, walk, stage, elite, state)
        )
        work = Work(board, new_archive(room, longest), walk, stage, state)
        tuning = method.tuning(game.disjoint)
        self._schedule = Schedule(game, context, work, elite, tuning, method.focus)
        super().__init__(run_stage, game, context, work)

    def state(self) -> tuple[Any, ...]:
        return super().state(), self._schedule.elite, self._schedule.now

    def restart(self, guide: FoundGame = NO_GAME) -> None:
        while len(guide.line) >= 64 * self._words:
            self._grow()
        self._schedule.begin_restart(np.array(guide.line))

    def _grow(self) -> None:
        """Short games are faster on a small board, so it grows only when a game needs it."""
        _RebuildSearcher.__init__(self, self._method, self._game, self.context, 4 * self._words)

    def advance(self, stop: StopFlag) -> bool:
        try:
            if super().advance(stop):
                self._schedule.move_on()
        except FullError:
            self._grow()
            self.restart(best_game(self.context))
        return bool(self.context.counters.playouts and self.context.counters.best_length == 0)
