"""What gets compiled, and what the members of a game or another class are."""

import inspect
import sys
from collections.abc import Callable
from types import FunctionType
from typing import Any, TypeGuard, TypeVar

F = TypeVar("F", bound=Callable[..., Any])

MISSING: Any = object()
_LIBRARIES = {"numba", "numpy", *sys.stdlib_module_names}
_EXACT_MODULES = tuple(f"spielbaum.native.{name}" for name in ("exact", "bits", "random"))
_defaults: dict[str, object] = {}


def kernel(function: F) -> F:
    """Mark one of our functions as callable from compiled code. It stays plain Python too.

    A kernel cannot allocate, so its caller passes buffers in. Kernels are inlined into one
    another, so splitting one costs nothing at run time. A user's helpers need no mark.
    """
    function.__dict__["is_kernel"] = True
    return function


def exact_kernel(function: F) -> F:
    """Mark one of our functions as compiled like a user's, so that it may make lists and arrays.

    It can call kernels, but a kernel cannot call it.
    """
    function.__dict__["is_exact"] = True
    return function


def default_member(name: str, value: object) -> None:
    """Let kernels use `game.<name>`, a method or a constant, on games that do not define it."""
    _defaults[name] = value


def member(game: object, name: str) -> Any:
    """Return `game.<name>` as a kernel sees it: a method's function, a value, or MISSING."""
    if isinstance(static := inspect.getattr_static(game, name, None), staticmethod):
        return static
    value = getattr(game, name, _defaults.get(name, MISSING))
    return value.__func__ if inspect.ismethod(value) else value


def is_named_tuple(kind: object) -> TypeGuard[Any]:
    return isinstance(kind, type) and issubclass(kind, tuple) and hasattr(kind, "_fields")


def class_members(kind: Any) -> dict[str, Any]:
    """Return the methods, properties and constants that compiled code finds on a NamedTuple."""
    inherited = {name: each for base in kind.__mro__[::-1] for name, each in vars(base).items()}
    left_out = {*kind._fields, *dir(tuple), "_fields", "_field_defaults", "_make"}
    found = {}
    for name, value in inherited.items():
        function = value.fget if isinstance(value, property) else getattr(value, "__func__", value)
        is_wanted = is_compiled(function) if callable(function) else not is_ours(kind)
        if is_wanted and name not in left_out and not name.startswith("__"):
            found[name] = value
    return found


def package_of(value: object) -> str:
    return (getattr(value, "__module__", None) or "").partition(".")[0]


def is_ours(value: object) -> bool:
    return package_of(value) == "spielbaum"


def is_from_a_library(value: object) -> bool:
    return package_of(value) in _LIBRARIES


def is_compilable(value: object) -> TypeGuard[FunctionType]:
    """Tell whether it is a function of ours or a user's, which we can compile from its source."""
    return isinstance(value, FunctionType) and not is_from_a_library(value)


def is_compiled(value: object) -> TypeGuard[FunctionType]:
    """Tell whether compiled code may call it: a marked function of ours, or any of a user's."""
    is_marked = hasattr(value, "is_kernel") or hasattr(value, "is_exact")
    return is_compilable(value) and (is_marked or not is_ours(value))


def is_exact(value: object) -> TypeGuard[FunctionType]:
    """Tell whether the exact compiler compiles it. That leaves other kernels to Numba."""
    if not is_compilable(value):
        return False
    if hasattr(value, "is_exact") or str(value.__module__).startswith(_EXACT_MODULES):
        return True
    return not (is_ours(value) or hasattr(value, "is_kernel"))


def is_generated(member: object) -> bool:
    """Tell whether it is a method that `dataclass` or `NamedTuple` has written."""
    return (
        isinstance(member, FunctionType)
        and member.__code__.co_filename == "<string>"
        and member.__name__.startswith("__")
    )
