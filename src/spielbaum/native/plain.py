"""Run a kernel without compiling it."""

from types import FunctionType, MethodType
from typing import Any

from spielbaum.native.marks import MISSING, member


class PlainGame:
    """A game with its optional members filled in, as `bind` does for compiled code."""

    def __init__(self, game: object) -> None:
        self.original = game

    def defines(self, name: str) -> bool:
        """Whether the game has this member itself, rather than by default."""
        return hasattr(self.original, name)

    def __getattr__(self, name: str) -> Any:
        value = MISSING if name == "original" else member(self.original, name)
        if value is MISSING:
            raise AttributeError(name)
        if isinstance(value, FunctionType):
            value = getattr(self.original, name, None) or MethodType(value, self)
        setattr(self, name, value)
        return value
