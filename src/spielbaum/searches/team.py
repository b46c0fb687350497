"""One nested search on many threads: a leader keeps its top level, and helpers do the rest.

Nobody ever waits. There is always an assignment to be had, if only a second copy of one that is
still out, so a slow or dead helper holds up no other.
"""

import dataclasses
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from spielbaum.games.protocols import Puzzle, State
from spielbaum.searches.buffers import Buffered
from spielbaum.searches.ledger import NO_SCORE, Ledger
from spielbaum.searches.method import Method, Searcher
from spielbaum.support.options import Number, Switch, option


class Assignment(NamedTuple):
    ticket: int  # From 1. By this the leader tells whether the answer is still of use.
    content: Any


class Helper(Searcher):
    """A searcher that can also work for the level above its own."""

    @abstractmethod
    def take_on(self, content: Any) -> None:
        """Begin an assignment."""

    @abstractmethod
    def answer(self) -> Any:
        """What has come of it, once `advance` has reached its end."""


class Leader(Buffered):
    @abstractmethod
    def restart(self, guide: Sequence[int] = (), score: int = NO_SCORE) -> None:
        """As a searcher's. No earlier ticket is wanted after this."""

    @abstractmethod
    def assignment(self) -> Assignment: ...

    @abstractmethod
    def wants(self, ticket: int) -> bool: ...

    @abstractmethod
    def hand_in(self, ticket: int, answer: Any) -> bool:
        """Learn from an answer that is wanted. True at the search's natural end."""


@dataclass(frozen=True)
class NestedMethod(Method, ABC):
    level: int = option(2, Number(1, 8), "depth of nesting")
    together: bool | None = option(
        None, Switch(), "all threads share one search; unless set, only without a time limit"
    )

    def one_level_down(self) -> Self:
        return dataclasses.replace(self, level=self.level - 1)

    @abstractmethod
    def searcher(self, game: Puzzle, ledger: Ledger) -> Helper: ...

    @abstractmethod
    def leader(self, game: Puzzle, root: State) -> Leader: ...
