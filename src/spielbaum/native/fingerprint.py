"""Find and hash everything that ends up in a kernel's machine code.

Numba's own cache looks only at the date of one source file, so it runs stale code after a game is
edited. We follow every name from the kernel instead: globals, closures, modules' attributes,
classes' methods and the game's members, inherited ones included.
"""

import enum
import functools
import hashlib
import inspect
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numpy as np

from spielbaum.native.marks import (
    MISSING,
    class_members,
    is_compilable,
    is_compiled,
    is_named_tuple,
    is_ours,
)
from spielbaum.native.plain import PlainGame

_PLAIN = (bool, int, float, complex, str, bytes, range, np.generic, np.dtype, enum.Enum, type(None))


def names_in(code: CodeType) -> list[str]:
    """The globals and attributes that a function mentions, in its inner functions too."""
    inner = [
        name for each in code.co_consts if isinstance(each, CodeType) for name in names_in(each)
    ]
    return [*code.co_names, *inner]


def layout_of(value: object) -> object:
    """All about an argument that its machine code depends on."""
    if isinstance(value, np.ndarray):
        return value.dtype, value.ndim, value.flags.c_contiguous, value.flags.writeable
    if isinstance(value, np.generic):
        return value.dtype
    if isinstance(value, tuple):
        return type(value), getattr(value, "_fields", None), *map(layout_of, value)
    return type(value)


def classes_among(arguments: tuple[Any, ...]) -> tuple[type, ...]:
    """Return our NamedTuples with kernels as methods, such as evaluators, at any depth."""
    found = [type(arguments)] if _has_kernels(type(arguments)) else []
    found += [kind for each in arguments if isinstance(each, tuple) for kind in classes_among(each)]
    return tuple(dict.fromkeys(found))


@functools.lru_cache
def _has_kernels(kind: Any) -> bool:
    return is_named_tuple(kind) and is_ours(kind) and bool(class_members(kind))


class Fingerprint:
    """The `digest` of a kernel and a game, and all that the kernel may use."""

    def __init__(
        self,
        search: object,
        game: PlainGame,
        passed: tuple[type, ...] = (),
        known: dict[str, Any] | None = None,
    ):
        self.passed = passed
        """The classes among the arguments. As with the game, only methods that are named count."""
        self.members: dict[str, Any] = {}
        """The game's methods and constants."""
        self.data: set[str] = set()
        """The game's members that are passed at each call."""
        self.classes: list[type] = []
        """The NamedTuples that have methods."""
        self.users_functions: list[FunctionType] = []
        self.game = game
        self._known = known or {}  # A property may take long to work out.
        self._hash = hashlib.sha256()
        self._seen: dict[object, int] = {}
        self._visit(search, [])
        self.digest = self._hash.hexdigest()

    @functools.cached_property
    def users_files(self) -> frozenset[str]:
        return frozenset(each.__code__.co_filename for each in self.users_functions)

    def of_part(self, function: FunctionType) -> "Fingerprint":
        """That of a function which the kernel may call, with an object of any of the classes."""
        return Fingerprint((function, *self.classes), self.game, self.passed, self._known)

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
        elif isinstance(value, staticmethod | property):
            self._note(type(value))
            self._visit(value.fget if isinstance(value, property) else value.__func__, names)
        elif isinstance(value, ModuleType):
            self._note(value.__name__)
            if value is not np and self._is_new((value, *names)):
                self._visit(tuple(getattr(value, name, None) for name in names), names)
        elif isinstance(value, CodeType):
            self._note(value.co_code, value.co_exceptiontable, value.co_names, value.co_varnames)
            self._visit((value.co_argcount, value.co_consts), names)
        elif isinstance(value, np.ndarray):
            self._note(value.dtype, value.shape, value.flags.f_contiguous)
            self._hash.update(value.tobytes())
        elif isinstance(value, tuple | list | dict):
            self._visit_items(value, names)
        elif isinstance(value, set | frozenset):
            self._note(sorted(map(repr, value)))
        elif isinstance(value, enum.EnumType):
            self._note(value.__members__)
        elif isinstance(value, _PLAIN):
            self._note(value)
        elif is_named_tuple(value):
            self._visit_class(value)
        else:  # A class or a library's function, or else something that Numba will refuse.
            name = getattr(value, "__qualname__", getattr(value, "__name__", type(value).__name__))
            self._note(getattr(value, "__module__", None), name)

    def _visit_items(self, items: Any, names: list[str]) -> None:
        self._note(type(items).__name__, len(items))
        if is_named_tuple(type(items)):
            self._visit_class(type(items))
        if isinstance(items, tuple) or self._is_new(id(items)):  # A list may hold itself.
            for item in list(items.items()) if isinstance(items, dict) else items:
                self._visit(item, names)

    def _visit_class(self, kind: Any) -> None:
        if self._is_new(kind):
            members = class_members(kind)
            self.classes += [kind] if members else []
            self._note(kind.__qualname__, kind._fields)
            self._visit((*kind._field_defaults.items(), *members.items()), [])

    def _visit_function(self, function: FunctionType) -> None:
        code, names = function.__code__, names_in(function.__code__)
        closure = tuple(cell.cell_contents for cell in function.__closure__ or ())
        used = tuple(function.__globals__.get(name) for name in names)
        keywords = tuple((function.__kwdefaults__ or {}).items())
        self._visit((code, function.__defaults__, keywords, closure, used), names)
        if not is_ours(function):
            self.users_functions.append(function)
            self._note(code.co_name, code.co_firstlineno, code.co_linetable)  # Errors name lines.
        for name in names:
            self._visit_member(name, names)
            for kind in self.passed:
                if is_compiled(method := getattr(kind, name, None)):
                    self._visit((kind.__qualname__, name, method), names)

    def _visit_member(self, name: str, names: list[str]) -> None:
        if name not in self._known:
            self._known[name] = self.game.member(name)
        value = self._known[name]
        # Built-in methods are those of the tuple itself: `count` and `index`.
        if value is MISSING or inspect.isbuiltin(value):
            return
        if self.game.is_data(name):
            self.data.add(name)
            self._note(name, layout_of(value))
        elif self._is_new(name):
            self.members[name] = value
            self._visit((name, value), names)


def fingerprint_of(search: object, game: PlainGame, passed: tuple[type, ...] = ()) -> Fingerprint:
    """It takes milliseconds. Our own code does not change while it runs, so that is done once."""
    rules = game.original
    if type(game) is PlainGame and is_named_tuple(type(rules)) and is_ours(type(rules)):
        remembered = _remembered(search, rules, passed) if is_ours(search) else None
        if remembered and not remembered.users_functions:
            return remembered
    return Fingerprint(search, game, passed)


@functools.lru_cache(typed=True)
def _remembered(search: object, rules: object, passed: tuple[type, ...]) -> Fingerprint:
    return Fingerprint(search, PlainGame(rules), passed)
