"""What every puzzle method shares: its options, and how it is driven.

A method keeps all its state in arrays and has no recursion. So its kernel can return at any
playout, to report a better game or because it was stopped, and carry on when it is called again.
"""

import dataclasses
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, ClassVar, Self

from spielbaum.core.game import Game, Position
from spielbaum.core.protocol import Rules
from spielbaum.core.traits import ONE_SIDE
from spielbaum.native import StopFlag, bind
from spielbaum.searches.puzzle.buffers import Buffered
from spielbaum.searches.puzzle.context import NO_GAME, Context, FoundGame
from spielbaum.searches.strategy import Strategy
from spielbaum.support.errors import InputError
from spielbaum.support.options import COUNT, Duration, Size, option

FamilyTest = Callable[[FoundGame, FoundGame], bool]  # Whether two games are of one family.


class Searcher(Buffered):
    """A method at work on one thread."""

    def __init__(self, search: Callable[..., bool], game: Rules, context: Context, *work: Any):
        self.context = context
        self._work = work
        self._kernel = bind(search, game).compiled(context, *work)

    def advance(self, stop: StopFlag) -> bool:
        """Search until there is something to report, and return whether the method has ended."""
        return self._kernel(self.context._replace(stop=stop.cell), *self._work)

    def state(self) -> tuple[Any, ...]:
        return self.context, self._work

    @abstractmethod
    def restart(self, guide: FoundGame = NO_GAME) -> None:
        """Begin afresh, knowing only this game, if one is given."""

    def take_in(self, games: Iterable[FoundGame]) -> None:
        """Learn of games that other threads have found. Most methods have no use for them."""


@dataclass(frozen=True)
class Method(Strategy, ABC):
    """A way to search a puzzle."""

    needs = ONE_SIDE
    chooses_start: ClassVar[bool] = False
    uses_chance: ClassVar[bool] = True
    """If not, it would only repeat itself, so it runs once and on one thread."""
    time: float | None = option(None, Duration(), "stop after this long")
    nodes: int | None = option(None, COUNT, "stop after this many playouts")
    memory: int | None = option(None, Size(), "the most that all its threads may hold")

    @property
    def ends(self) -> bool:
        """Whether it comes to an end by itself."""
        return True

    @property
    def shares_games(self) -> bool:
        """Whether each thread of a run is to take in the best games of the others."""
        return False

    def family_test(self, root: Position) -> FamilyTest | None:
        """Return a quick test of two games, if the search keeps only the best of each family."""
        return None

    def require_fit(self, game: Game) -> None:
        if game.start_is_free and not self.chooses_start:
            raise InputError(f"{self.name} cannot choose the start of {game}. Use lend or best.")

    def shared_by(self, threads: int) -> Self:
        """Return the method that each of so many threads is to run, with its share of memory."""
        return dataclasses.replace(self, memory=self.memory and max(self.memory // threads, 1))

    @abstractmethod
    def searcher(self, game: Rules, context: Context) -> Searcher:
        """Allocate and compile what one thread needs."""
