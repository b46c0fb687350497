"""`rebuild`: its options, and the buffers of one thread."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from spielbaum.experts.rebuild.archive import new_archive
from spielbaum.experts.rebuild.course import Course
from spielbaum.experts.rebuild.hall import new_hall
from spielbaum.experts.rebuild.sheet import FullError, new_sheet
from spielbaum.experts.rebuild.stage import Tuning, Work, new_stage, run_stage
from spielbaum.experts.rebuild.walk import new_walk
from spielbaum.games.protocols import Puzzle
from spielbaum.native import StopFlag, copies
from spielbaum.searches.buffers import size_of
from spielbaum.searches.ledger import NO_SCORE, Ledger
from spielbaum.searches.method import Method, Searcher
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
    patience: int | None = option(None, COUNT, "steps without a gain that end an era")
    focus: float = option(0.7, Number(0.0, 10.0**6), "work on the best games, beside new eras")
    shortcuts: bool = option(True, Switch(), "give up hopeless repairs, and rest lines that fail")

    @property
    def ends(self) -> bool:
        return False

    def searcher(self, game: Puzzle, ledger: Ledger) -> Searcher:
        return _Rebuilder(self, game, ledger, _USUAL_WORDS)

    def tuning(self, disjoint: bool) -> Tuning:
        given = {name: getattr(self, name, None) for name in Tuning._fields}
        chosen: dict[str, Any] = {name: each for name, each in given.items() if each is not None}
        return (_DISJOINT if disjoint else _TOUCHING)._replace(**chosen)


class _Rebuilder(Searcher):
    def __init__(self, method: Rebuild, game: Any, ledger: Ledger, words: int) -> None:
        self._method, self._game, self._words, longest = method, game, words, 64 * words
        sheet, walk, stage = new_sheet(words), new_walk(method.shortcuts), new_stage(longest)
        hall, state = new_hall(longest), copies(ledger.root, 1)[0]
        room = method.memory and method.memory - size_of((ledger, sheet, walk, stage, hall, state))
        work = Work(sheet, new_archive(room, longest), walk, stage, state)
        tuning = method.tuning(game.disjoint)
        self._course = Course(game, ledger, work, hall, tuning, method.focus)
        super().__init__(run_stage, game, ledger, work)

    def state(self) -> tuple[Any, ...]:
        return super().state(), self._course.hall, self._course.now

    def restart(self, guide: Sequence[int] = (), score: int = NO_SCORE) -> None:
        while len(guide) >= 64 * self._words:
            self._grow()
        self._course.begin_era(np.array(guide))

    def _grow(self) -> None:
        """Short games are faster on a small sheet, so it grows only when a game needs it."""
        _Rebuilder.__init__(self, self._method, self._game, self.ledger, 4 * self._words)

    def advance(self, stop: StopFlag) -> bool:
        try:
            if super().advance(stop):
                self._course.move_on()
        except FullError:
            self._grow()
            self.restart(self.ledger.best[: self.ledger.tally.best_length].tolist())
        return bool(self.ledger.tally.playouts and self.ledger.tally.best_length == 0)
