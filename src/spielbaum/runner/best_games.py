"""The best games of a search: that of each run, and the best that differ up to symmetry."""

import functools
import threading
from collections.abc import Iterable, Mapping

from spielbaum.core.game import Position
from spielbaum.searches.puzzle.context import NO_GAME, FoundGame
from spielbaum.support.errors import GameError

SIZE = 10
_CANDIDATES = 16 * SIZE  # Some are mirror images, and each thread may find the same families.


class BestGames:
    """The games found so far. Any thread may add one, and it is verified when it is asked for."""

    def __init__(self, root: Position, known: Iterable[Position] = ()) -> None:
        """Begin with the `known` games, which win ties against those that are added."""
        self._root = root
        self._known = list(known)
        self._by_run: dict[int, FoundGame] = {}
        self._by_family: dict[int, FoundGame] = {}
        self._lock = threading.Lock()
        self.leading_run: int | None = None
        """The seed of the run that was first to reach the best score."""

    def add(self, seed: int, game: FoundGame) -> None:
        with self._lock:
            if game.score > self.of_run(seed).score:
                self._by_run[seed] = game
            if game.score > self.best.score:
                self.leading_run = seed

    def add_families(self, by_family: Mapping[int, FoundGame]) -> None:
        with self._lock:
            for family, game in by_family.items():
                if game.score > self._by_family.get(family, NO_GAME).score:
                    self._by_family[family] = game
            ranked = sorted(self._by_family.items(), key=lambda item: -item[1].score)
            self._by_family = dict(ranked[:_CANDIDATES])

    def of_run(self, seed: int) -> FoundGame:
        return self._by_run.get(seed, NO_GAME)

    @property
    def best(self) -> FoundGame:
        return NO_GAME if self.leading_run is None else self.of_run(self.leading_run)

    def verified(self, game: FoundGame) -> Position:
        """Replay a game by the plain rules, and return its last position."""
        position = self._root.after(game.line)
        rounding = isinstance(position.score, float)  # A sum of fractions depends on its order.
        if abs(position.merit - game.score) > rounding or (game.finished and not position.over):
            raise GameError(
                f"Compiled and plain rules disagree on how a game of {position.game} ends. "
                "`spielbaum check` can tell where."
            )
        return position

    def distinct(self, *, families: bool = False) -> tuple[Position, ...]:
        """Return the best games that are no mirror images, or with `families` the best of each."""
        with self._lock:
            known = (FoundGame.of(game, self._root) for game in self._known)
            candidates = [self.best, *known, *self._by_family.values()]
        by_likeness: dict[object, Position] = {}
        for each in sorted(candidates, key=lambda each: -each.score):
            position = self.verified(each)
            is_related = functools.partial(position.game.same_family, position)
            if not (families and any(map(is_related, by_likeness.values()))):
                by_likeness.setdefault(position.game.likeness(position), position)
            if len(by_likeness) == SIZE:
                break
        return tuple(by_likeness.values())
