"""The best games of a search: that of each run, and the best that differ up to symmetry."""

import threading
from collections.abc import Iterable, Mapping

from spielbaum.core.game import Position
from spielbaum.searches.puzzle.context import NO_GAME, FoundGame
from spielbaum.searches.puzzle.method import FamilyTest
from spielbaum.support.errors import GameError

SIZE = 10
_CANDIDATES = 16 * SIZE  # Some are mirror images, and each thread may find the same games.
_FAMILIES = 24  # So many are kept if a test can tell them apart.


class BestGames:
    """The games found so far. Any thread may add one, and it is verified when it is asked for."""

    def __init__(
        self, root: Position, same_family: FamilyTest | None, known: Iterable[Position] = ()
    ) -> None:
        """Begin with the `known` games, which win ties against those that are added."""
        self._root = root
        self._same_family = same_family
        self._known = list(known)
        self._by_run: dict[int, FoundGame] = {}
        self._by_family: dict[int, FoundGame] = {}
        self._lock = threading.Lock()
        self.leading_run: int | None = None
        """The seed of the run that was first to reach the best score."""

    def add(self, seed: int, game: FoundGame) -> None:
        with self._lock:
            if game.merit > self.of_run(seed).merit:
                self._by_run[seed] = game
            if game.merit > self.best.merit:
                self.leading_run = seed

    def add_families(self, by_family: Mapping[int, FoundGame]) -> None:
        """Add a worker's best games. Two of its keys may stand for one family."""
        with self._lock:
            for family, game in by_family.items():
                if self._same_family:
                    self._add_unless_outdone(game, self._same_family)
                elif game.merit > self._by_family.get(family, NO_GAME).merit:
                    self._by_family[family] = game
            ranked = sorted(self._by_family.items(), key=lambda item: -item[1].merit)
            self._by_family = dict(ranked[: _FAMILIES if self._same_family else _CANDIDATES])

    def _add_unless_outdone(self, game: FoundGame, same_family: FamilyTest) -> None:
        """Put a game in the place of those of its family, unless one of them is as good."""
        kept = self._by_family
        as_good = [other for other in kept.values() if other.merit >= game.merit]
        if game in as_good or len(as_good) >= _FAMILIES:
            return
        if any(same_family(game, other) for other in as_good):
            return
        for key, other in list(kept.items()):
            if other.merit < game.merit and same_family(game, other):
                del kept[key]
        kept[hash(game)] = game

    def families(self) -> list[FoundGame]:
        """Return the best game of each family that is kept, from the best down."""
        with self._lock:
            return list(self._by_family.values())

    def of_run(self, seed: int) -> FoundGame:
        return self._by_run.get(seed, NO_GAME)

    @property
    def best(self) -> FoundGame:
        return NO_GAME if self.leading_run is None else self.of_run(self.leading_run)

    def verified(self, game: FoundGame) -> Position:
        """Replay a game by the plain rules, and return its last position."""
        position = self._root.after(game.line)
        rounding = isinstance(position.score, float)  # A sum of fractions depends on its order.
        if abs(position.merit - game.merit) > rounding or (game.finished and not position.over):
            raise GameError(
                f"Compiled and plain rules disagree on how a game of {position.game} ends. "
                "`spielbaum check` can tell where."
            )
        return position

    def distinct(self) -> tuple[Position, ...]:
        """Return the best games that are no mirror images, nor of one family if that is tested."""
        known = (FoundGame.of(game, self._root) for game in self._known)
        candidates = [self.best, *known, *self.families()]
        same_family = self._same_family
        chosen: dict[object, tuple[FoundGame, Position]] = {}
        for game in sorted(candidates, key=lambda each: -each.merit):
            if same_family and any(same_family(game, other) for other, _ in chosen.values()):
                continue
            position = self.verified(game)
            chosen.setdefault(position.game.likeness(position), (game, position))
            if len(chosen) == SIZE:
                break
        return tuple(position for _, position in chosen.values())
