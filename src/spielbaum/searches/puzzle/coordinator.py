"""One nested search on many threads: a coordinator keeps its top level, and workers do the rest.

Nobody ever waits. There is always an assignment to be had, if only a second copy of one that is
still out, so a slow or dead worker holds up no other.
"""

import dataclasses
import threading
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

from spielbaum.core.protocol import Rules, State
from spielbaum.searches.puzzle.buffers import Buffered
from spielbaum.searches.puzzle.context import NO_GAME, Context, FoundGame
from spielbaum.searches.puzzle.method import Method, Searcher
from spielbaum.support.options import Number, Switch, option


class Assignment(NamedTuple):
    ticket: int  # A number from 1, by which the coordinator tells if it still wants the answer.
    content: Any


class NestedSearcher(Searcher):
    """A searcher that can also work for the level above its own."""

    @abstractmethod
    def take_on(self, content: Any) -> None:
        """Begin an assignment."""

    @abstractmethod
    def answer(self) -> Any:
        """Return the result of the assignment, once `advance` has reached its end."""


class Coordinator(Buffered):
    """The top level of a nested search, which gives out assignments and takes their answers.

    Any thread may call `next_assignment` and `hand_in`. All else needs the `lock`.
    """

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.ended = False

    def next_assignment(self, running: int | None) -> Assignment | None:
        """Return an assignment, or None if the worker is to go on with the one it is `running`."""
        with self.lock:
            if self.ended or (running is not None and self.wants(running)):
                return None
            return self.assignment()

    def hand_in(self, ticket: int, answer: Any, then_restart_from: FoundGame | None) -> None:
        with self.lock:
            if self.ended or not self.wants(ticket) or not self.take_answer(ticket, answer):
                return
            if then_restart_from is None:
                self.ended = True
            else:
                self.restart(then_restart_from)

    @abstractmethod
    def restart(self, guide: FoundGame = NO_GAME) -> None:
        """Begin afresh, as a searcher does. No earlier ticket is wanted after this."""

    @abstractmethod
    def assignment(self) -> Assignment: ...

    @abstractmethod
    def wants(self, ticket: int) -> bool: ...

    @abstractmethod
    def take_answer(self, ticket: int, answer: Any) -> bool:
        """Learn from an answer that is wanted, and return whether the search has ended."""


@dataclass(frozen=True)
class NestedMethod(Method, ABC):
    level: int = option(2, Number(1, 8), "depth of nesting")
    together: bool | None = option(
        None, Switch(), "all threads share one search; unless set, only without a time limit"
    )

    def one_level_down(self) -> Self:
        return dataclasses.replace(self, level=self.level - 1)

    @abstractmethod
    def searcher(self, game: Rules, context: Context) -> NestedSearcher: ...

    @abstractmethod
    def coordinator(self, game: Rules, root: State) -> Coordinator: ...
