"""The table of the functions that the compiler knows itself."""

from collections.abc import Callable
from typing import Any

from spielbaum.native.exact import attributes
from spielbaum.native.exact.library import primitives
from spielbaum.native.exact.types import UnsupportedError
from spielbaum.native.exact.values import UNKNOWN, Value

Intrinsic = Callable[..., Value]
INTRINSICS: dict[Any, Intrinsic] = {}
"""Each takes the builder and then the call's arguments, none of which is a union."""
TAKING_UNIONS: set[Any] = {isinstance, primitives.guard, attributes.replace_fields}
"""The intrinsics of these are the exception: they get their arguments as they are, and keywords."""


def compiles(*functions: object) -> Callable[[Intrinsic], Intrinsic]:
    """Return a decorator that registers an intrinsic for these functions."""

    def register(intrinsic: Intrinsic) -> Intrinsic:
        INTRINSICS.update(dict.fromkeys(functions, intrinsic))
        return intrinsic

    return register


def require_known(value: Value, what: str) -> Any:
    if value.known is UNKNOWN:
        raise UnsupportedError(f"Compiled code needs a constant as {what}.")
    return value.known
