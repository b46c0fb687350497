"""The rows of the protocol's table: what is known of each method and constant of a game."""

import dataclasses
import enum
import inspect
import numbers
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar, cast

import numpy as np

from spielbaum.native import MISSING, kernel

F = TypeVar("F", bound=Callable[..., Any])


class Topic(enum.Enum):
    """The games or the purpose that a member is for."""

    ALL = "All"
    PUZZLES = "Puzzles"
    TURNS = "With `to_move`"
    TWO_PLAYERS = "Two or more"
    NETWORKS = "Networks"
    LOWERING = "Spielbaum makes it of a user's methods, and the docs do not show it"
    INTERNAL = "Spielbaum sets it, and the docs do not show it"


@dataclass(frozen=True)
class Span:
    """The numbers from `low` to `high`, which are whole if `kind` is `int`."""

    low: float
    high: float
    kind: type
    words: str
    """How a message describes these numbers."""

    def __contains__(self, value: Any) -> bool:
        kind = numbers.Integral if self.kind is int else numbers.Real
        return isinstance(value, kind | np.bool_) and self.low <= self.kind(value) <= self.high


def whole(low: int, high: int) -> Span:
    """Return the span of the whole numbers from `low` to `high`."""
    return Span(low, high, int, f"a whole number from {low:,} to {high:,}")


Allowed = Span | Callable[[Any], Span] | None
"""A span, or a function that works it out from a game's rules. None allows any value."""


@dataclass(frozen=True)
class Member:
    """One method or constant of the protocol."""

    doc: str
    topic: Topic = Topic.ALL
    arguments: tuple[str, ...] | None = None
    """A method's arguments after `self`. A constant has None."""
    result: Any = None
    """The type that a method returns."""
    default: Any = MISSING
    """The kernel or the value that a game gets if it does not define the member."""
    allowed: Allowed = None
    """What a constant may be, or a method may return. A user's game is held to it."""
    is_required: bool = False
    """Whether every game of its topic must define it."""
    required_with: str | None = None
    """A game that defines that other member must define this one too."""
    is_compiled: bool = True
    """If not, it only ever runs as plain Python."""
    is_shortcut: bool = False
    """Whether it only saves work. A proof must come out the same without it."""
    name: str = ""

    def span(self, rules: Any) -> Span | None:
        """Return what is allowed in the game with these rules."""
        return self.allowed(rules) if callable(self.allowed) else self.allowed

    def signature(self, *first: str) -> str:
        """Return `play(state, move)`, with `first` before the arguments, or a constant's name."""
        if self.arguments is None:
            return self.name
        return f"{self.name}({', '.join((*first, *self.arguments))})"


def method(topic: Topic = Topic.ALL, allowed: Allowed = None, **facts: Any) -> Callable[[F], F]:
    """Make a row of a method's signature and docstring. `facts` are other fields of `Member`."""

    def row_of(function: F) -> F:
        doc = " ".join((function.__doc__ or "").split())
        arguments = tuple(inspect.signature(function).parameters)[1:]
        return cast(
            F,
            Member(
                doc, topic, arguments, function.__annotations__["return"], allowed=allowed, **facts
            ),
        )

    return row_of


def default_method(
    topic: Topic = Topic.ALL, allowed: Allowed = None, **facts: Any
) -> Callable[[F], F]:
    """Make a row as `method` does, with the method's body as its default."""
    return lambda function: method(topic, allowed, default=kernel(function), **facts)(function)


def constant(doc: str, topic: Topic = Topic.ALL, allowed: Allowed = None, **facts: Any) -> Any:
    """Make the row of a constant, which a game gives as a class attribute or a property."""
    return Member(doc, topic, allowed=allowed, **facts)


def members_of(protocol: type) -> dict[str, Member]:
    """Return the rows that a class declares, in their order and by name."""
    return {
        name: dataclasses.replace(row, name=name)
        for name, row in vars(protocol).items()
        if isinstance(row, Member)
    }
