"""The name under which a site holds a pair's kernel. It is the same in every Python.

A fingerprint hashes bytecode, which Pyodide's Python spells in its own way. But a site carries the
very source that its kernels were made from, so a name need only cover what is chosen at run time:
the search, the game's members, what their closures hold, and the layout of the arguments.
"""

import enum
import hashlib
import numbers
import sys
from pathlib import PurePath
from types import FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from spielbaum.native.entry import Pair
from spielbaum.native.fingerprint import closure_of, layout_of, names_in
from spielbaum.native.packing import fields_of_object


def name_of(pair: Pair) -> str:
    fingerprint = pair.fingerprint
    game = type(fingerprint.game.original), fingerprint.members, fingerprint.data_names
    digest = _digest((pair.search, game, layout_of((pair.data, pair.arguments))), {})
    return f"{pair.search.__name__}-{digest[:24]}.bin"


def _digest(value: Any, known: dict[int, tuple[object, str]]) -> str:
    """Hash a value. `known` has those that were met before, and keeps them so that no id recurs."""
    if (text := _text_of(value)) is not None:
        return text
    if id(value) not in known:
        known[id(value)] = value, "itself"
        parts = [_digest(each, known) for each in _parts_of(value)]
        in_order = sorted(parts) if isinstance(value, set | frozenset | dict) else parts
        known[id(value)] = value, hashlib.sha256(repr(in_order).encode()).hexdigest()
    return known[id(value)][1]


def _text_of(value: Any) -> str | None:
    """Spell a value that has no parts. Libraries differ in a fraction's last bits, so it is cut."""
    match value:
        case None | str() | bytes() | range() | enum.Enum():
            return repr(value)
        case numbers.Integral() | np.bool_():
            return hex(int(value))
        case numbers.Real():
            return f"{float(value):.7g}"
        case np.dtype():
            return repr(value.descr)
        case np.ndarray() if value.dtype.kind in "biuf":
            alike = value.astype(np.float32 if value.dtype.kind == "f" else np.int64)
            return f"{value.shape} {hashlib.sha256(alike.tobytes()).hexdigest()}"
        case np.ndarray() | np.void():
            return hashlib.sha256(value.tobytes()).hexdigest()
        case type() | ModuleType():
            return value.__name__
        case PurePath():
            return value.name
    return None


def _parts_of(value: Any) -> tuple[Any, ...]:
    match value:
        case tuple() | list() | set() | frozenset():
            return tuple(value)
        case dict():
            return tuple(sorted(value.items(), key=lambda item: str(item[0])))
        case staticmethod() | MethodType():
            return value.__func__, getattr(value, "__self__", None)
        case FunctionType():
            return value.__module__, value.__qualname__, value.__defaults__, _scope_of(value)
    return type(value), fields_of_object(value)


def _scope_of(function: FunctionType) -> dict[str, object]:
    """Return a function's closure, and the globals that it uses if `exec` has made it."""
    code = function.__code__
    scope = dict(zip(code.co_freevars, closure_of(function), strict=True))
    # Two files with the same text have one name as modules, so a user's is told by its source.
    is_users = "__source__" in function.__globals__
    module = sys.modules.get(function.__module__)
    if not is_users and function.__globals__ is not getattr(module, "__dict__", None):
        used = function.__globals__.keys() & names_in(code)
        scope |= {name: function.__globals__[name] for name in used}
    return scope
