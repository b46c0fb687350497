"""What to search, and when to stop."""

import dataclasses
from collections.abc import Iterable
from dataclasses import dataclass

from spielbaum.core.game import Position
from spielbaum.core.protocol import NO_MOVE
from spielbaum.native import new_rng
from spielbaum.runner.best_games import BestGames
from spielbaum.runner.checkpoint import Checkpoint
from spielbaum.runner.given import Given
from spielbaum.searches.puzzle.context import NO_GAME, FoundGame
from spielbaum.searches.puzzle.coordinator import NestedMethod
from spielbaum.searches.puzzle.method import Method

DEFAULT_SECONDS = 30.0


@dataclass(frozen=True)
class SearchSettings:
    root: Position
    method: Method
    time: float | None = None
    target: int | None = None
    """The merit at which the search stops."""
    checkpoint: Checkpoint | None = None
    guide: FoundGame = NO_GAME
    """A finished game that the search starts from."""
    given: Given = Given()  # noqa: RUF009 (it is frozen)

    def guided_by(self, game: Position, seed: int) -> "SearchSettings":
        """Start from a game through the root. An open game is finished at random, if it can be."""
        rules = self.root.game.rules
        state = game.state()
        rng = new_rng(seed)
        line = list(FoundGame.of(game, self.root).line)
        while len(line) < rules.max_length and (extra := rules.random_move(state, rng)) != NO_MOVE:
            line.append(extra)
            rules.play(state, extra)
        guide = FoundGame(int(rules.score(state)), tuple(line), bool(rules.is_over(state)))
        if not (guide.finished or self.root.game.is_built_in):
            return self
        return dataclasses.replace(self, guide=guide)

    def new_best_games(self, known: Iterable[Position] = ()) -> BestGames:
        return BestGames(self.root, self.method.family_test(self.root), known)

    @property
    def seconds(self) -> float | None:
        """Return the time allowed, or None if something else ends the search."""
        bounded = self.method.ends or self.method.nodes or self.target is not None
        return self.method.time or self.time or (None if bounded else DEFAULT_SECONDS)

    @property
    def restarts(self) -> bool:
        return self.method.uses_chance and (self.seconds is not None or not self.method.ends)

    @property
    def restart_from(self) -> FoundGame | None:
        """Return what the method begins again from at its end, or None if the run ends there."""
        return self.guide if self.restarts else None

    @property
    def shared_method(self) -> NestedMethod | None:
        """Return the method if several threads are to share one search and not to race."""
        method = self.method
        if not isinstance(method, NestedMethod) or method.level == 1:
            return None
        together = not self.restarts if method.together is None else method.together
        return method if together else None
