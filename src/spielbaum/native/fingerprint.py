"""Find and hash everything that ends up in a kernel's machine code.

Numba's own cache looks only at the date of one source file, so it runs stale code after a game is
edited. We follow every name from the kernel instead: globals, closures, modules' attributes,
classes' members and the game's members, inherited ones included. Each value is hashed whole. If one
cannot be, the machine code is not kept.
"""

import copyreg
import dataclasses
import enum
import functools
import hashlib
import inspect
import numbers
import sys
import uuid
from collections.abc import Iterator
from types import CodeType, FunctionType, MappingProxyType, MethodType, ModuleType
from typing import Any

import numpy as np

from spielbaum.native.marks import (
    MISSING,
    class_members,
    is_compilable,
    is_compiled,
    is_exact,
    is_from_a_library,
    is_generated,
    is_named_tuple,
    is_ours,
)
from spielbaum.native.plain import PlainGame
from spielbaum.native.words import word_count

CONTEXT = "thread context"
"""The name of the datum through which a user's code finds its `Context`."""
_SPELT_WHOLE = {bool, float, complex, str, bytes, range, type(None), type(...)}
# What Python notes in a class for itself. Nothing of it is compiled.
_BOOKKEEPING = {
    *("__annotations__", "__annotate_func__", "__annotations_cache__", "__orig_bases__"),
    *("__classdictcell__", "__doc__", "__firstlineno__", "__module__", "__repr__", "_abc_impl"),
}


def names_in(code: CodeType) -> list[str]:
    """Return the globals and attributes that a function mentions, in its inner functions too."""
    inner = (each for each in code.co_consts if isinstance(each, CodeType))
    return [*code.co_names, *(name for each in inner for name in names_in(each))]


def layout_of(value: object) -> object:
    """Return all about an argument that its machine code depends on."""
    if isinstance(value, np.ndarray):
        return value.dtype, value.ndim, value.flags.c_contiguous, value.flags.writeable
    if isinstance(value, np.generic):
        return value.dtype
    if isinstance(value, tuple):
        return type(value), getattr(value, "_fields", None), *map(layout_of, value)
    return (int, word_count(value)) if type(value) is int else type(value)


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
        """Our NamedTuples that have methods."""
        self.users_functions: list[FunctionType] = []
        self.is_whole = True
        """Whether the digest covers every value. If not, it is one that never recurs."""
        self.game = game
        self._known = {} if known is None else known  # A property may take long to work out.
        self._hash = hashlib.sha256()
        self._seen: dict[object, tuple[int, object]] = {}
        self._modules: dict[ModuleType, None] = {}
        self._visit(search, [])
        self._visit_passed_modules()
        self.digest = self._hash.hexdigest()
        self.needs_context = is_exact(search) or any(map(is_exact, self.users_functions))

    @functools.cached_property
    def users_files(self) -> frozenset[str]:
        return frozenset(each.__code__.co_filename for each in self.users_functions)

    @functools.cached_property
    def data_names(self) -> tuple[str, ...]:
        """The names of what machine code is handed at each call, in their order."""
        return (*sorted(self.data), *[CONTEXT] * self.needs_context)

    @functools.cached_property
    def own_data_names(self) -> tuple[str, ...]:
        """Those of them that are the user's options and properties, and are handed as words."""
        return tuple(name for name in sorted(self.data) if self.game.defines(name))

    def of_part(self, *functions: object) -> "Fingerprint":
        """Return the fingerprint of some functions that the kernel may use."""
        return Fingerprint(functions, self.game, self.passed, self._known)

    def of_users_method(self, method: object) -> "Fingerprint":
        """Return one that is the same in every kernel, whatever classes that is passed."""
        return Fingerprint((method,), self.game, (), self._known)

    def _note(self, *facts: object) -> None:
        self._hash.update(repr(facts).encode())

    def _is_new(self, identity: object, holder: object = None) -> bool:
        """Note an object by the order in which we met it, which also ends cycles."""
        is_new = identity not in self._seen
        self._note(self._seen.setdefault(identity, (len(self._seen), holder))[0])
        return is_new

    def _visit(self, value: Any, names: list[str]) -> None:
        """Hash a value. `names` are the attributes that the code at hand may ask it for."""
        cls = type(value)
        if cls in _SPELT_WHOLE or isinstance(value, np.number | np.bool_ | np.dtype):
            self._note(cls, value)
        elif cls is int:
            self._note(hex(value))
        elif cls is tuple:
            self._note(len(value))
            for item in value:
                self._visit(item, names)
        elif isinstance(value, ModuleType):
            self._visit_module(value, names)
        elif isinstance(value, CodeType):
            self._note(value.co_code, value.co_exceptiontable, value.co_names, value.co_varnames)
            self._note(value.co_argcount, value.co_posonlyargcount, value.co_kwonlyargcount)
            self._note(value.co_freevars, value.co_flags)
            self._visit(value.co_consts, names)
        elif self._is_new(id(value), value):
            self._visit_object(value, names)

    def _visit_object(self, value: Any, names: list[str]) -> None:
        if is_compilable(value):
            self._visit_function(value)
        elif isinstance(value, type):
            self._visit_class(value)
        elif type(value) is np.ndarray and not value.dtype.hasobject:
            self._note(value.dtype, value.shape, value.flags.c_contiguous)
            self._hash.update(value.tobytes())
        elif _is_a_librarys_function(value):
            name = getattr(value, "__qualname__", value.__name__)
            self._note(getattr(value, "__module__", None), name)
        elif (parts := _parts_of(value)) is not None:
            self._visit((type(value), parts), names)
        else:
            self.is_whole = False
            self._note(uuid.uuid4())

    def _visit_module(self, module: ModuleType, names: list[str]) -> None:
        self._note(module.__name__)
        self._modules[module] = None
        for name in () if module is np else names:
            if name in vars(module) and self._is_new((module, name)):
                self._visit((name, vars(module)[name]), names)

    def _visit_passed_modules(self) -> None:
        """Look for all names in all modules, since one function may pass a module to another."""
        visited = -1
        while self.users_functions and visited < len(self._seen):
            visited = len(self._seen)
            names = [name for each in self.users_functions for name in names_in(each.__code__)]
            for module in list(self._modules):
                self._visit_module(module, list(dict.fromkeys(names)))

    def _visit_class(self, cls: Any) -> None:
        self._note(cls.__qualname__)
        if is_ours(cls) and is_named_tuple(cls):
            members = class_members(cls)
            self.classes += [cls] if members else []
            self._visit((cls._fields, *cls._field_defaults.items(), *members.items()), [])
        elif is_ours(cls) or is_from_a_library(cls):
            self._note(cls.__module__)
        else:
            members = {name: each for name, each in vars(cls).items() if name not in _BOOKKEEPING}
            self._visit((cls.__bases__, *members.items()), [])

    def _visit_function(self, function: FunctionType) -> None:
        code = function.__code__
        names = names_in(code)
        closure = tuple(closure_of(function))
        used = tuple(function.__globals__.get(name) for name in names)
        keywords = tuple((function.__kwdefaults__ or {}).items())
        self._visit((code, function.__defaults__, keywords, closure, used), names)
        if not is_ours(function) and not is_generated(function):
            self.users_functions.append(function)
            self._note(code.co_name, code.co_firstlineno, code.co_linetable)  # Faults name lines.
            self._visit(tuple(vars(function).items()), names)
            # `self.copy` is the user's own, even where kernels see another method by that name.
            own = (inspect.getattr_static(self.game.original, name, None) for name in names)
            self._visit(tuple(filter(is_compilable, own)), names)
        for name in names:
            self._visit_member(name, names)
            for kind in self.passed:
                if is_compiled(method := getattr(kind, name, None)):
                    self._visit((kind.__qualname__, name, method), names)

    def _visit_member(self, name: str, names: list[str]) -> None:
        if name not in self._known:
            self._known[name] = self.game.member(name)
        value = self._known[name]
        # Built-in methods are those of a tuple or any object, such as `count` and `__setattr__`.
        if value is MISSING or inspect.isbuiltin(value) or inspect.ismethodwrapper(value):
            return
        if self.game.is_data(name):
            self.data.add(name)
            self._note(name, layout_of(value))
        elif self._is_new(name):
            self.members[name] = value
            self._visit((name, value), names)


def closure_of(function: FunctionType) -> Iterator[object]:
    """Yield the values in a function's closure, with None for a cell that is still empty."""
    for cell in function.__closure__ or ():
        try:
            yield cell.cell_contents
        except ValueError:
            yield None


def _is_a_librarys_function(value: object) -> bool:
    """Tell whether its name says all about it, given the versions of Python and NumPy."""
    owner = getattr(value, "__self__", None)
    is_unbound = owner is None or isinstance(owner, ModuleType | type)
    if inspect.ismemberdescriptor(value) or inspect.isgetsetdescriptor(value):
        return True
    if not is_unbound or isinstance(value, MethodType) or not hasattr(value, "__name__"):
        return False
    is_function = inspect.isroutine(value) or isinstance(value, np.ufunc | type(np.sum))
    is_wrapper = hasattr(value, "__wrapped__") and not is_from_a_library(value)
    return is_function and not is_wrapper


def _parts_of(value: Any) -> tuple[Any, ...] | None:
    """Return all that makes up a value, or None if that cannot be told."""
    match value:
        case staticmethod() | classmethod():
            return (value.__func__,)
        case property():
            return value.fget, value.fset
        case functools.cached_property():
            return (value.func,)
        case MethodType():
            return value.__func__, value.__self__
        case dataclasses.Field():
            return value.default, value.default_factory, value.init, value.compare, value.hash
        case enum.Enum():
            return value.name, value.value
        case set() | frozenset():
            if all(map(_hashes_alike, value)):  # Then its order is the same in every run.
                return sys.getsizeof(value), *value, *set(value)
            return tuple(sorted(value, key=repr))
        case dict() | MappingProxyType():
            return getattr(value, "default_factory", None), *value.items()
        case list() | tuple():
            return tuple(value)
    if hasattr(value, "__wrapped__"):
        return (value.__wrapped__,)
    try:
        reducer = copyreg.dispatch_table.get(type(value))
        recipe = reducer(value) if reducer else value.__reduce_ex__(4)
    except Exception:  # Each class refuses in its own way.
        return None
    if isinstance(recipe, str):
        return (recipe,)
    return tuple(tuple(each) if isinstance(each, Iterator) else each for each in recipe)


def _hashes_alike(value: Any) -> bool:
    """Tell whether Python gives the value the same hash in every run."""
    if dataclasses.is_dataclass(value):
        fields = (getattr(value, each.name) for each in dataclasses.fields(value))
        return type(value).__hash__ is not object.__hash__ and all(map(_hashes_alike, fields))
    if isinstance(value, tuple | frozenset):
        return all(map(_hashes_alike, value))
    return isinstance(value, numbers.Number | np.bool_)


def fingerprint_of(search: object, game: PlainGame, passed: tuple[type, ...] = ()) -> Fingerprint:
    """Return a kernel's fingerprint. It takes milliseconds, so those of our own code are kept."""
    rules = game.original
    if type(game) is PlainGame and is_named_tuple(type(rules)) and is_ours(type(rules)):
        remembered = _remembered(search, rules, passed) if is_ours(search) else None
        if remembered and not remembered.users_functions:
            return remembered
    return Fingerprint(search, game, passed)


@functools.lru_cache(typed=True)
def _remembered(search: object, rules: object, passed: tuple[type, ...]) -> Fingerprint:
    return Fingerprint(search, PlainGame(rules), passed)
