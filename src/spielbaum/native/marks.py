"""What gets compiled, and what a game's members are."""

import inspect
import sys
from collections.abc import Callable
from types import FunctionType
from typing import Any, TypeGuard, TypeVar

F = TypeVar("F", bound=Callable[..., Any])

MISSING: Any = object()
_LIBRARIES = {"numba", "numpy", *sys.stdlib_module_names}
_defaults: dict[str, object] = {}


def kernel(function: F) -> F:
    """Mark one of our functions as callable from compiled code. It stays plain Python too.

    A kernel cannot allocate, so its caller passes buffers in. Kernels are inlined into one
    another, so splitting one costs nothing at run time. A user's helpers need no mark.
    """
    function.__dict__["is_kernel"] = True
    return function


def default_member(name: str, value: object) -> None:
    """Let kernels use `game.<name>`, a method or a constant, on games that do not define it."""
    _defaults[name] = value


def member(game: object, name: str) -> Any:
    """`game.<name>` as a kernel sees it: a method's function, a constant's value, or MISSING."""
    value = getattr(game, name, _defaults.get(name, MISSING))
    return value.__func__ if inspect.ismethod(value) else value


def package_of(value: object) -> str:
    return (getattr(value, "__module__", None) or "").partition(".")[0]


def is_ours(value: object) -> bool:
    return package_of(value) == "spielbaum"


def is_compilable(value: object) -> TypeGuard[FunctionType]:
    """Whether we compile this function from its source. Numba knows the libraries' own."""
    return isinstance(value, FunctionType) and package_of(value) not in _LIBRARIES
