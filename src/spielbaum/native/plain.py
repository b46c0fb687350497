"""A game's rules as `bind` takes them, which also run a kernel without compiling it."""

from collections.abc import Callable, Iterable
from types import FunctionType, MethodType
from typing import Any, NamedTuple

from spielbaum.native.marks import MISSING, member
from spielbaum.native.mistakes import Obstacle
from spielbaum.support.errors import GameError

OWN = "own_"
"""If kernels see a guard as `game.moves`, then `game.own_moves` is the user's method behind it."""


class Signature(NamedTuple):
    """How kernels call a method that a user has written."""

    arguments: tuple[Any, ...]
    """Examples, which stand for their types."""
    convert: Callable[[Any], Any]
    """One of the functions in `results`."""


class PlainGame:
    """A game with its optional members filled in, as `bind` does for compiled code."""

    obstacle: Obstacle | None = None
    """If it is set, kernels that are bound to this game run as plain Python for this reason."""
    sorts_its_moves = False
    """Whether its moves come in a fixed order even if its code runs over a set of words."""

    def __init__(self, game: object) -> None:
        self.original: Any = game

    def defines(self, name: str) -> bool:
        """Tell whether the game has this member itself, rather than by default."""
        return hasattr(self.original, name)

    def member(self, name: str) -> Any:
        """Return `game.<name>` for the compiler: a method's function, a value, or MISSING."""
        return member(self.original, name)

    def is_data(self, name: str) -> bool:
        """Tell whether machine code is handed this member at each call, or else holds it."""
        return False

    def fall_back(self, obstacle: Obstacle) -> None:
        """Let all kernels that are bound to this game from now on run as plain Python."""
        self.obstacle = obstacle

    def signature(self, name: str) -> Signature | None:
        """Return how kernels call this member, if it is a user's method."""
        return None

    def compiled_methods(self) -> list[str]:
        """Return the names of all the members that have a `signature`."""
        return []

    def sample_calls(self, name: str) -> Iterable[tuple[Any, ...]]:
        """Return arguments from a few short games, on which that method's machine code is tried."""
        return ()

    def explain(self, mistake: GameError) -> GameError:
        """Return a mistake that a kernel has just run into, with whatever the game can add."""
        return mistake

    def forget_moves(self) -> None:
        """Let `explain` name no earlier move of this thread's, as when it has played many games."""

    def __getattr__(self, name: str) -> Any:
        value = MISSING if name == "original" else self.member(name)
        if value is MISSING:
            raise AttributeError(f"The game has no member {name}")
        if isinstance(value, FunctionType):
            value = getattr(self.original, name, None) or MethodType(value, self)
        setattr(self, name, value)
        return value
