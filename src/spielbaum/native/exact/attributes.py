"""Reading and setting attributes."""

import dataclasses
import enum
import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable
from types import FunctionType
from typing import Any

import numpy as np

from spielbaum.native.exact import classes, memory, types
from spielbaum.native.exact.builder import Builder
from spielbaum.native.exact.types import (
    Array,
    Member,
    Object,
    Record,
    Static,
    Struct,
    UnsupportedError,
)
from spielbaum.native.exact.values import (
    NONE,
    SUPER,
    Value,
    bound_method,
    static,
    struct_of,
    word,
)
from spielbaum.native.faults import IN_THE_STATE
from spielbaum.native.marks import MISSING, is_named_tuple


class HasAttributes(ABC):
    """The form of a struct that finds its attributes itself."""

    @abstractmethod
    def attribute(self, code: Builder, owner: Value, name: str) -> Value: ...


def read(code: Builder, owner: Value, name: str) -> Value:
    return code.dispatch(lambda each: _read(code, each, name), owner)


def _read(code: Builder, owner: Value, name: str) -> Value:
    kind = owner.type
    if isinstance(kind, Static):
        if not hasattr(kind.value, name):
            raise UnsupportedError(f"{getattr(kind.value, '__name__', kind.value)} has no {name}.")
        return code.constant(getattr(kind.value, name))
    if isinstance(kind, Record):
        return memory.read_record(code, owner, name)
    if isinstance(kind, Struct) and kind.form is SUPER:
        cls, this = owner.items
        member = classes.find_member(this.type, name, after=cls.known)
        return (
            bound_method(do_nothing, this)
            if member is MISSING and name == "__init__"
            else _from_class(code, this, name, member)
        )
    if isinstance(kind, Struct) and isinstance(kind.form, HasAttributes):
        return kind.form.attribute(code, owner, name)
    if code.frame.is_users and not _is_visible(kind, name):
        return code.refuse(f"read .{name} of", owner)
    if isinstance(kind, Struct) and name in classes.field_names(kind):
        return owner.items[classes.field_names(kind).index(name)]
    if isinstance(kind, Array) and name in _OF_ARRAYS:
        return _OF_ARRAYS[name](code, owner, kind)
    if isinstance(kind, Member) and name in ("value", "name"):
        return _of_member(code, owner, kind, name)
    if name == "_replace" and is_named_tuple(kind.python):
        return bound_method(replace_fields, owner)
    member = classes.find_member(kind, name)
    if isinstance(kind, Object) and not isinstance(member, property):
        return _field(code, owner, kind, name, member)
    return _from_class(code, owner, name, member)


def do_nothing(this: object) -> None:
    """This stands for `object.__init__`."""


def replace_fields(owner: Any, /, **changes: Any) -> Any:
    """This stands for a NamedTuple's `_replace`."""


def _is_visible(kind: types.Type, name: str) -> bool:
    """Our classes have members that those they stand for lack. Python hides `__names`."""
    if name.startswith("__") and not name.endswith("__"):
        return False
    return (
        (isinstance(kind, Object) and classes.is_users_class(kind.cls))
        or hasattr(kind.python, name)
        or isinstance(kind, Member)
    )


_OF_ARRAYS: dict[str, Callable[[Builder, Value, Array], Value]] = {
    "shape": lambda code, array, kind: struct_of(tuple, map(word, array.shape)),
    "strides": lambda code, array, kind: (
        code.refuse("read the strides of", array)
        if code.frame.is_users
        else struct_of(tuple, map(word, array.strides))
    ),
    "ndim": lambda code, array, kind: word(kind.ndim),
    "itemsize": lambda code, array, kind: word(kind.dtype.itemsize),
    "dtype": lambda code, array, kind: static(np.dtype(kind.dtype)),
}


def _of_member(code: Builder, member: Value, kind: Member, name: str) -> Value:
    if kind.holds_value and name == "value":
        return word(member.part)
    table = {
        each.value if kind.holds_value else at: getattr(each, name)
        for at, each in enumerate(kind.python)
    }
    return code.call(
        dict.__getitem__, code.constant(_lasting(kind.python, name, table)), word(member.part)
    )


_tables: dict[tuple[type[enum.Enum], str], dict[int, Any]] = {}


def _lasting(enumeration: type[enum.Enum], name: str, table: dict[int, Any]) -> dict[int, Any]:
    """A new constant on each pass would keep the types from settling."""
    return _tables.setdefault((enumeration, name), table)


def _field(code: Builder, owner: Value, kind: Object, name: str, member: Any) -> Value:
    is_in_class = member is not MISSING and not inspect.ismemberdescriptor(member)
    if name not in kind.fields and is_in_class:
        return _from_class(code, owner, name, member)
    if name not in kind.fields and classes.is_in_library(kind.cls) and code.frame.is_users:
        return code.refuse(f"use .{name} of", owner)
    value = memory.read_field(code, owner, name)
    if not is_in_class or types.UNBOUND not in value.type.members:
        return code.bound(value)
    is_unset = code.truth_of_tags(value, lambda each: each is types.UNBOUND)
    return code.either(
        is_unset, lambda: _from_class(code, owner, name, member), lambda: code.bound(value)
    )


def _from_class(code: Builder, owner: Value, name: str, member: Any) -> Value:
    if isinstance(member, FunctionType):
        return bound_method(member, owner)
    if isinstance(member, staticmethod):
        return code.constant(member.__func__)
    if isinstance(member, classmethod):
        return bound_method(member.__func__, static(owner.type.python))
    if isinstance(member, property):
        return code.call(member.fget, owner)
    if member is MISSING or hasattr(member, "__get__"):
        return code.refuse(f"use .{name} of", owner)
    return code.constant(member)


def write(code: Builder, owner: Value, name: str, value: Value) -> Value:
    return code.dispatch(lambda each: _write(code, each, name, value), owner)


def _write(code: Builder, owner: Value, name: str, value: Value) -> Value:
    kind = owner.type
    if isinstance(kind, Record):
        return code.dispatch(lambda each: memory.write_record(code, owner, name, each), value)
    if not isinstance(kind, Object) or (
        code.frame.is_users and not classes.is_users_class(kind.cls)
    ):
        raise UnsupportedError(f"Compiled code cannot set .{name} here. {IN_THE_STATE}")
    if classes.is_users_class(kind.cls):
        member = classes.find_member(kind, name)
        if isinstance(member, property) and member.fset:
            return code.call(member.fset, owner, value)
        is_frozen = (
            dataclasses.is_dataclass(kind.cls) and kind.cls.__setattr__ is not object.__setattr__
        )
        has_room = inspect.ismemberdescriptor(member) or (
            kind.cls.__dictoffset__ and not hasattr(member, "__set__")
        )
        if is_frozen or not has_room or not _is_visible(kind, name):
            return code.refuse(f"set .{name} of", owner)
        memory.require_changeable(code, owner)
    return set_field(code, owner, name, value)


def set_field(code: Builder, owner: Value, name: str, value: Value) -> Value:
    kind = owner.type
    assert isinstance(kind, Object)
    if value.type is types.NEVER:
        return code.give_up()
    if classes.is_users_class(kind.cls) and name not in classes.fields_always_set(kind.cls):
        kind.widen(name, types.UNBOUND)
    memory.write_field(code, owner, name, value)
    return NONE
