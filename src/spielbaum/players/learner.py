"""What the players with a memory share."""

import contextlib
import dataclasses
import random
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from spielbaum.core.game import Game, Position
from spielbaum.players.store import Store
from spielbaum.searches.player import Analysis, Engine, Limits, MoveValue, Player, SearchRequest
from spielbaum.support.digests import Digests
from spielbaum.support.errors import InputError
from spielbaum.support.files import typed_path
from spielbaum.support.folders import make_folder
from spielbaum.support.options import File, option


@dataclass(frozen=True)
class InstantPlayer(Player, ABC):
    """A player that does not look ahead, and so needs no clock."""

    def limits(self, seconds: float | None) -> Limits:
        return Limits()


class StochasticEngine(Engine):
    """An engine that gives each move a probability, and draws one."""

    def __init__(self, seed: int) -> None:
        self._random = random.Random(seed)

    def new_game(self, seed: int) -> None:
        self._random.seed(seed)

    def draw(
        self,
        request: SearchRequest,
        weights: Sequence[float],
        details: Sequence[Mapping[str, float]],
        heat: Mapping[str, float],
    ) -> Analysis:
        """Draw a move by its weight, or name the likeliest if the request is thorough.

        `weights` and `details` are in the order of the position's moves.
        """
        moves = request.position.moves
        total = sum(weights)
        order = sorted(range(len(moves)), key=lambda index: -weights[index])
        if not request.thorough:
            drawn = self._random.choices(range(len(moves)), weights)[0]
            order.sort(key=lambda index: index != drawn)
        rows = (
            MoveValue(moves[i], None, None, {**details[i], "chance": weights[i] / total})
            for i in order
        )
        return Analysis(request.position, tuple(rows), 0, len(moves), request.seconds, heat)


class LearningEngine(StochasticEngine):
    """An engine that plays by its store, and adds to that if it `learns`."""

    def __init__(self, store: Store, learns: bool, seed: int) -> None:
        super().__init__(seed)
        self.store = store
        self._learns = learns

    def game_over(self, position: Position, sides: Sequence[int]) -> None:
        if self._learns and position.over:
            with self.store.one_game(position.points(0)):
                self.learn(position, sides)

    @abstractmethod
    def learn(self, position: Position, sides: Sequence[int]) -> None:
        """Add a finished game's rewards to the store."""

    def shares_memory_with(self, other: Engine) -> bool:
        if not (isinstance(other, LearningEngine) and self._learns and other._learns):
            return False
        mine, theirs = self.store.path, other.store.path
        return other is self or bool(mine and theirs and mine.samefile(theirs))

    def facts(self) -> dict[str, int]:
        """Return figures about what it has learnt."""
        return {"games": self.store.games()}

    def close(self) -> None:
        self.store.close()


@dataclass(frozen=True)
class Learner(InstantPlayer, ABC):
    """A player with a store, which it changes only if it `learns`."""

    store: str | None = option(None, File(), "its memory, if not the file in your data folder")
    learns: bool = False

    @property
    def travels(self) -> bool:
        return False

    def learning(self) -> Self:
        return dataclasses.replace(self, learns=True)

    def digests(self, game: Game) -> Digests:
        with contextlib.closing(self.engine(game, 0)) as engine:
            return {"store": engine.store.digest()} if engine.store.path else {}

    @abstractmethod
    def engine(self, game: Game, seed: int, threads: int = 1) -> LearningEngine: ...

    def open_store(self, game: Game, learner: str) -> Store:
        """Open its store. Only a player that is to learn creates a file."""
        if self.store:
            path = typed_path(self.store)
            if not (self.learns or _has_content(path)):
                lack = "is empty" if path.exists() else "does not exist"
                raise InputError(f"The store {path} {lack}. `spielbaum train` creates one.")
        else:
            path = game.knowledge_file(learner.replace(":", "-"), ".sqlite")
            if self.learns:
                make_folder(path.parent)
        return Store(path if self.learns or _has_content(path) else None, learner, game)


def _has_content(path: Path) -> bool:
    return path.exists() and path.stat().st_size > 0
