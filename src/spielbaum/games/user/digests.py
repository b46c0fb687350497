"""The digests of a user's game, player or method: one for each name that its members reach.

They follow the running objects and not the files, so they serve a class from a notebook as well as
one from a file, and see into whatever has been imported or read. A function counts by its syntax,
and anything else by its value. Libraries count by name.
"""

import contextlib
import dataclasses
import enum
import functools
import hashlib
import inspect
import numbers
import os
import random
import re
import sys
from collections import defaultdict, deque
from collections.abc import Collection, Mapping
from pathlib import Path
from types import EllipsisType, FunctionType, MethodType, ModuleType, NoneType
from typing import Any

import numpy as np

from spielbaum.native.state_view import StateView, record_of
from spielbaum.support import syntax
from spielbaum.support.digests import Digests, digest_of, file_digest

_DISPLAY_MEMBERS = {"diagram", "picture", "click", "remark"}
_PLAIN: tuple[type, ...] = str, bytes, numbers.Number, range, re.Pattern, np.dtype
_PLAIN += NoneType, EllipsisType
_Variables = dict[tuple[int, str], object]
"""The globals that change as the code runs. Each counts by its assignments in its module."""


def digests_of(
    instance: Any, options: Mapping[str, Any], members: Collection[str] | None
) -> Digests:
    """Return the digests of these members of an object, or of all that have a bearing on play."""
    if members is None:
        members = {name for name in dir(instance) if name[0] != "_"} - _DISPLAY_MEMBERS
    walk = _Walk(instance, members, {})
    if walk.variables:  # It may have met one before the function that changes it.
        walk = _Walk(instance, members, walk.variables)
    for name, value in vars(instance).items() if not isinstance(instance, tuple) else ():
        if name not in options and not hasattr(type(instance), name):  # `__init__` may read files.
            walk.add(name, value)
    for name, value in options.items():
        walk.add(name, [value, _content_named_by(value)])
    return {name: digest_of(each) for name, each in sorted(walk.found.items())}


def _content_named_by(option: object) -> object:
    """Return the digest of the file that an option names, or those of a folder's files."""
    if isinstance(option, Path) and option.is_dir():
        files = (each for each in sorted(option.iterdir()) if each.is_file())
        return [(each.name, file_digest(each)) for each in files]
    if isinstance(option, Path | str) and os.path.isfile(option):  # noqa: PTH113 (it never raises)
        return file_digest(Path(option))
    return None


class _Walk:
    """A walk from an object's members to all that they may use.

    Of a user's classes and modules it takes the attributes whose names any function mentions.
    """

    def __init__(self, instance: Any, members: Collection[str], variables: _Variables) -> None:
        self.found: defaultdict[str, list[bytes]] = defaultdict(list)
        self.variables = variables
        self._instance = instance
        self._packages = {each.__module__.partition(".")[0] for each in type(instance).__mro__}
        self._namespaces: list[Any] = []
        self._attributes = set(members)
        self._uses_getattr = False
        self._globals: list[tuple[FunctionType, str]] = []
        self._done: set[tuple[int, str]] = set()
        self._open(type(instance))
        while self._add_attributes() or self._add_globals():
            pass

    def add(self, name: str, value: object) -> None:
        """Hash a value with all that it holds, and file the result under a name."""
        checksum = hashlib.sha256()
        waiting = [value]  # Not by recursion, since objects may be linked in long chains.
        seen: dict[int, tuple[int, object]] = {}
        while waiting:
            value = waiting.pop()
            if id(value) in seen:
                checksum.update(f"as {seen[id(value)][0]};".encode())
                continue
            if not isinstance(value, (*_PLAIN, tuple, frozenset)):  # Python may merge equal ones.
                seen[id(value)] = len(seen), value
            label, parts = self._split(value)
            checksum.update(f"{label!a} {len(parts)};".encode())
            waiting.extend(parts)
        self.found[name].append(checksum.digest())

    def _add_attributes(self) -> bool:
        """Add the attributes that have been mentioned, and return whether any was new."""
        before = len(self._done)
        for owner in list(self._namespaces):
            for name, value in sorted(vars(owner).items()):
                if self._is_used(owner, name, value) and self._is_new(owner, name):
                    self.add(name, [value, self._result_of(owner, name, value)])
        return len(self._done) > before

    def _add_globals(self) -> bool:
        """Add the globals that have been mentioned, and return whether there were any."""
        waiting = self._globals
        self._globals = []
        for function, name in waiting:
            if self._is_new(function.__globals__, name):
                key = id(function.__globals__), name
                self.add(name, self.variables.get(key, function.__globals__[name]))
        return bool(waiting)

    def _is_new(self, owner: object, name: str) -> bool:
        key = id(owner), name
        is_new = key not in self._done
        self._done.add(key)
        return is_new

    def _is_used(self, owner: Any, name: str, value: object) -> bool:
        if name.startswith("__") and name.endswith("__"):  # Python calls these unmentioned.
            return _is_written_in(owner, value) and not name.startswith("__annotate")
        if inspect.isdatadescriptor(value) and not isinstance(value, property):
            return False  # It stands for a field.
        return name in self._attributes or (self._uses_getattr and name[0] != "_")

    def _result_of(self, owner: Any, name: str, member: object) -> object:
        """Return what `start` or a property gives, since they may read files."""
        if owner not in type(self._instance).__mro__:
            return None
        with contextlib.suppress(Exception):  # A mistake is reported where the member is used.
            if isinstance(member, property | functools.cached_property):
                return getattr(self._instance, name)
            if name == "start":
                state = self._instance.start()
                return record_of(state, {}) if isinstance(state, StateView) else state
        return None

    def _split(self, value: Any) -> tuple[object, list[Any]]:
        """Return a label for the value itself, and the values within it."""
        if isinstance(value, enum.Enum):
            self._open(type(value))
            return value.name, [value.value]
        if isinstance(value, np.void) and value.dtype.names:
            return value.dtype.names, [value[name].tolist() for name in value.dtype.names]
        if isinstance(value, np.generic):
            return "number", [value.item()]
        if isinstance(value, np.ndarray):
            return _split_array(value)
        if isinstance(value, Path) or (isinstance(value, str) and _is_a_full_path(value)):
            # It must not matter where the user's folder lies.
            return "path", [] if Path(value).is_dir() else [Path(value).name]
        if isinstance(value, _PLAIN):
            text = hex(value) if type(value) is int else str(value)
            return (type(value).__name__, text), []
        if isinstance(value, tuple | list | deque):
            return "items", [type(value), *value]
        if isinstance(value, set | frozenset):
            return "set", sorted(value, key=_rank)
        if isinstance(value, Mapping):
            return "mapping", [getattr(value, "default_factory", None), *value.items()]
        if callable(value) or isinstance(value, ModuleType | classmethod | property):
            return self._split_code(value)
        return self._split_object(value)

    def _split_code(self, value: Any) -> tuple[object, list[Any]]:
        if isinstance(value, ModuleType):
            return "module" if self._open(value) else value.__name__, []
        if isinstance(value, type):
            return ("class", _fields_of(value)) if self._open(value) else (value.__name__, [])
        if isinstance(value, FunctionType) and self._is_users(value.__globals__):
            return self._split_function(value)
        if isinstance(value, MethodType):
            return "method", [value.__func__, value.__self__]
        for wrapped in ("fget", "py_func", "__wrapped__"):
            if hasattr(value, wrapped):
                return "wrapper", [getattr(value, wrapped)]
        if hasattr(value, "__name__"):  # A function of a library.
            owner = getattr(value, "__self__", None)
            return value.__name__, [None if isinstance(owner, ModuleType) else owner]
        return self._split_object(value)

    def _split_object(self, value: Any) -> tuple[object, list[Any]]:
        if isinstance(value, functools.cached_property):
            return "wrapper", [value.func]
        if _is_a_generator(value):  # Its state changes with every draw.
            return "random numbers", []
        if self._open(type(value)):
            return "object", [type(value), object.__getstate__(value)]
        try:
            _, arguments, *state = value.__reduce_ex__(4)
        except Exception:  # A lock, an open file or the like holds no rules.
            return type(value).__name__, []
        return type(value).__name__, [arguments, *state[:1]]

    def _split_function(self, function: FunctionType) -> tuple[object, list[Any]]:
        """Split a function, and note the globals and attributes that it mentions."""
        names = syntax.globals_of(function)
        self._globals.extend((function, name) for name in sorted(names))
        self._attributes |= syntax.attributes_of(function)
        self._uses_getattr |= syntax.uses_getattr(function)
        parts = [function.__defaults__, function.__kwdefaults__, *syntax.imports_of(function)]
        for cell in function.__closure__ or ():
            with contextlib.suppress(ValueError):  # It is empty.
                parts.append(cell.cell_contents)
        definition = syntax.definition_of(function)
        if definition is None:
            return "bytecode", [syntax.bytecode_of(function.__code__), *parts]
        changed = definition.changed_names()
        for name in names:
            value = function.__globals__[name]
            varies = name in changed or _is_a_generator(value)
            if varies and not isinstance(value, ModuleType | type):
                self.variables[id(function.__globals__), name] = definition.assignments_of(name)
        return syntax.outline(definition.function), parts

    def _open(self, owner: type | ModuleType) -> bool:
        """Take a module, or a class with its bases, among the namespaces if it is the user's."""
        owners = owner.__mro__ if isinstance(owner, type) else [owner]
        own = [each for each in owners if self._is_users(_module_names(each))]
        self._namespaces += [each for each in own if each not in self._namespaces]
        return bool(own)

    def _is_users(self, module: Mapping[str, Any]) -> bool:
        """Return whether these are the globals of the user's own module, and not a library's."""
        package = str(module.get("__name__")).partition(".")[0]
        if package in ("spielbaum", *sys.stdlib_module_names):
            return False
        folders = Path(module.get("__file__") or "").parts
        is_installed = "site-packages" in folders or "dist-packages" in folders
        return package in self._packages or not is_installed


def _module_names(owner: type | ModuleType) -> Mapping[str, Any]:
    """Return the globals of a module, or of the module that defines a class."""
    if isinstance(owner, ModuleType):
        return vars(owner)
    return getattr(sys.modules.get(owner.__module__), "__dict__", {"__name__": owner.__module__})


def _is_written_in(owner: object, method: object) -> bool:
    """Return whether a method stands in a class's source, unlike those that are generated."""
    if not (isinstance(owner, type) and isinstance(method, FunctionType)):
        return False
    return method.__code__.co_qualname.startswith(f"{owner.__qualname__}.")


def _split_array(array: Any) -> tuple[object, list[Any]]:
    if array.dtype.hasobject or array.dtype.names:
        return array.shape, list(array.ravel())
    return (array.shape, array.dtype.str, digest_of([array.tobytes()])), []


def _fields_of(kind: Any) -> list[object]:
    """Return what a class's generated methods know: its fields and their defaults."""
    if isinstance(kind, enum.EnumType):
        return [dict(kind.__members__)]
    if dataclasses.is_dataclass(kind):
        return [
            (each.name, each.default, each.default_factory) for each in dataclasses.fields(kind)
        ]
    return [getattr(kind, "_fields", None), getattr(kind, "_field_defaults", None)]


def _is_a_full_path(text: str) -> bool:
    return len(text) > 3 and os.path.isabs(text) and os.path.exists(text)  # noqa: PTH110, PTH117


def _rank(item: object) -> str:
    """Order the items of a set alike in every process."""
    if isinstance(item, frozenset):
        return repr(sorted(map(_rank, item)))
    return repr(list(map(_rank, item)) if isinstance(item, tuple) else item)


def _is_a_generator(value: object) -> bool:
    """Tell whether it draws random numbers. NumPy loads its own only when they are first named."""
    return isinstance(value, random.Random | np.random.Generator | np.random.RandomState)
