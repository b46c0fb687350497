"""Find and hash everything that ends up in a kernel's machine code.

Numba's own cache looks only at the date of one source file, so it runs stale code after a game is
edited. We follow every name from the kernel instead: globals, closures, modules' attributes and
the game's members, inherited ones included.
"""

import enum
import hashlib
import inspect
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from spielbaum.native.marks import MISSING, is_compilable, member

_PLAIN = (bool, int, float, complex, str, bytes, range, np.generic, np.dtype, enum.Enum, type(None))


def names_in(code: CodeType) -> list[str]:
    """The globals and attributes that a function mentions, in its inner functions too."""
    inner = [
        name for each in code.co_consts if isinstance(each, CodeType) for name in names_in(each)
    ]
    return [*code.co_names, *inner]


class Fingerprint:
    """The `digest` of a kernel and a game, and the game's `members` that the kernel may use."""

    def __init__(self, search: object, game: object) -> None:
        self.members: dict[str, Any] = {}
        self._game = game
        self._hash = hashlib.sha256()
        self._seen: dict[object, int] = {}
        self._visit(search, [])
        self.digest = self._hash.hexdigest()

    def _note(self, *facts: object) -> None:
        self._hash.update(repr(facts).encode())

    def _is_new(self, identity: object) -> bool:
        """Note an object by the order in which we met it, which also ends cycles."""
        new = identity not in self._seen
        self._note(self._seen.setdefault(identity, len(self._seen)))
        return new

    def _visit(self, value: object, names: list[str]) -> None:
        """Hash a value. `names` are the attributes that the code at hand may ask it for."""
        value = getattr(value, "py_func", value) if callable(value) else value
        if is_compilable(value):
            if self._is_new(value):
                self._visit_function(value)
        elif isinstance(value, ModuleType):
            self._note(value.__name__)
            if value is not np and self._is_new((value, *names)):
                self._visit(tuple(getattr(value, name, None) for name in names), names)
        elif isinstance(value, CodeType):
            self._note(value.co_code, value.co_names, value.co_varnames, value.co_argcount)
            self._visit(value.co_consts, names)
        elif isinstance(value, np.ndarray):
            self._note(value.dtype, value.shape)
            self._hash.update(value.tobytes())
        elif isinstance(value, tuple):
            self._note(len(value), getattr(value, "_fields", None))
            for item in value:
                self._visit(item, names)
        elif isinstance(value, frozenset):
            self._note(sorted(map(repr, value)))
        elif isinstance(value, enum.EnumType):
            self._note(value.__members__)
        elif isinstance(value, _PLAIN):
            self._note(value)
        else:  # A class or a library's function, or else something that Numba will refuse.
            name = getattr(value, "__qualname__", getattr(value, "__name__", type(value).__name__))
            self._note(getattr(value, "__module__", None), name, getattr(value, "_fields", None))
            self._note(getattr(value, "_field_defaults", None))

    def _visit_function(self, function: FunctionType) -> None:
        names = names_in(function.__code__)
        closure = tuple(cell.cell_contents for cell in function.__closure__ or ())
        used = tuple(function.__globals__.get(name) for name in names)
        self._visit((function.__code__, function.__defaults__, closure, used), names)
        for name in names:
            value = self.members[name] if name in self.members else member(self._game, name)
            # Built-in methods are those of the tuple itself: `count` and `index`.
            if value is not MISSING and not inspect.isbuiltin(value):
                self.members[name] = value
                self._visit((name, value), names)
