"""Reading and setting attributes."""

import dataclasses
import enum
import functools
import inspect
from abc import ABC, abstractmethod
from types import FunctionType
from typing import Any

import numpy as np

from spielbaum.native.exact import classes, objects, records, types
from spielbaum.native.exact.builder import Builder
from spielbaum.native.exact.library import dictionaries
from spielbaum.native.exact.types import (
    ArrayType,
    Member,
    Object,
    RecordType,
    Static,
    Struct,
    UnsupportedError,
)
from spielbaum.native.exact.values import NONE, SUPER, Value, bound_method, static, struct_of, word
from spielbaum.native.faults import IN_THE_STATE
from spielbaum.native.marks import MISSING, is_named_tuple


class HasAttributes(ABC):
    """The form of a struct that finds its attributes itself."""

    @abstractmethod
    def attribute(self, code: Builder, owner: Value, name: str) -> Value: ...


def read(code: Builder, owner: Value, name: str) -> Value:
    """Compile `owner.name`."""
    return code.dispatch(lambda each: _read(code, each, name, code.frame.is_users), owner)


def read_as_a_user(code: Builder, owner: Value, name: str) -> Value:
    """Compile `owner.name` for a user, who does not see what only our classes have."""
    return code.dispatch(lambda each: _read(code, each, name, is_users=True), owner)


def _read(code: Builder, owner: Value, name: str, is_users: bool) -> Value:
    kind = owner.type
    if isinstance(kind, Static):
        if kind.value is dict and name == "fromkeys":  # Python makes a new method at each reading.
            return static(dictionaries.from_keys)
        if not hasattr(kind.value, name):
            raise UnsupportedError(f"{getattr(kind.value, '__name__', kind.value)} has no {name}.")
        return code.constant(getattr(kind.value, name))
    if isinstance(kind, RecordType):
        return records.read_record(code, owner, name)
    if isinstance(kind, Struct) and kind.form is SUPER:
        cls, this = owner.items
        member = classes.find_member(this.type, name, after=cls.known)
        if member is MISSING and name == "__init__":
            return bound_method(do_nothing, this)
        return _from_class(code, this, name, member)
    if isinstance(kind, Struct) and isinstance(kind.form, HasAttributes):
        return kind.form.attribute(code, owner, name)
    if is_users and not _is_visible(kind, name):
        return code.refuse(f"read .{name} of", owner)
    if name == "__class__":
        return code.call(type, owner)
    if isinstance(kind, Struct) and name in classes.field_names(kind):
        return owner.items[classes.field_names(kind).index(name)]
    if isinstance(kind, ArrayType) and (found := _of_array(code, owner, kind, name)):
        return found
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
    """Tell whether a user may name it. Our classes have members that Python's own lack."""
    if name.startswith("__") and not name.endswith("__"):
        return False  # Python hides such a name.
    is_users = isinstance(kind, Object) and classes.is_users_class(kind.cls)
    is_of_a_member = isinstance(kind, Member) and name in ("value", "name")
    return is_users or is_of_a_member or hasattr(kind.python, name)


def _of_array(code: Builder, array: Value, kind: ArrayType, name: str) -> Value | None:
    """Return an attribute that the array's parts or its type tell, or None for any other."""
    match name:
        case "shape":
            return struct_of(tuple, map(word, array.shape))
        case "strides" if code.frame.is_users:
            return code.refuse("read the strides of", array)
        case "strides":
            return struct_of(tuple, map(word, array.strides))
        case "ndim":
            return word(kind.ndim)
        case "itemsize":
            return word(kind.dtype.itemsize)
        case "dtype":
            return static(np.dtype(kind.dtype))
    return None


def _of_member(code: Builder, member: Value, kind: Member, name: str) -> Value:
    """Return the `name` or the `value` of a member of an enumeration."""
    if kind.holds_value and name == "value":
        return word(member.part)
    table = _table_of(kind.python, name, kind.holds_value)
    return code.call(dict.__getitem__, code.constant(table), word(member.part))


@functools.cache  # A new constant on each pass would keep the types from settling.
def _table_of(enumeration: type[enum.Enum], name: str, holds_value: bool) -> dict[int, Any]:
    """Return this attribute of each member, by the word that holds the member."""
    members = enumerate(enumeration)
    return {each.value if holds_value else at: getattr(each, name) for at, each in members}


def _field(code: Builder, owner: Value, kind: Object, name: str, member: Any) -> Value:
    """Return an object's field. Where that is not set, the class's `member` takes its place."""
    is_in_class = member is not MISSING and not inspect.ismemberdescriptor(member)
    if name not in kind.fields and is_in_class:
        return _from_class(code, owner, name, member)
    if name not in kind.fields and classes.is_in_library(kind.cls) and code.frame.is_users:
        return code.refuse(f"use .{name} of", owner)
    value = objects.read_field(code, owner, name)
    if not is_in_class or types.UNBOUND not in value.type.members:
        return code.require_set(value)
    is_unset = code.truth_of_tags(value, lambda each: each is types.UNBOUND)
    return code.either(
        is_unset, lambda: _from_class(code, owner, name, member), lambda: code.require_set(value)
    )


def _from_class(code: Builder, owner: Value, name: str, member: Any) -> Value:
    """Return what Python makes of a class's member when it is read through an object."""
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
    """Compile `owner.name = value`."""
    return code.dispatch(lambda each: _write(code, each, name, value), owner)


def _write(code: Builder, owner: Value, name: str, value: Value) -> Value:
    kind = owner.type
    if isinstance(kind, RecordType):
        return code.dispatch(lambda each: records.write_record(code, owner, name, each), value)
    is_users = isinstance(kind, Object) and classes.is_users_class(kind.cls)
    if not isinstance(kind, Object) or (code.frame.is_users and not is_users):
        raise UnsupportedError(f"Compiled code cannot set .{name} here. {IN_THE_STATE}")
    if is_users:
        member = classes.find_member(kind, name)
        if isinstance(member, property) and member.fset:
            return code.call(member.fset, owner, value)
        cls = kind.cls
        is_frozen = dataclasses.is_dataclass(cls) and cls.__setattr__ is not object.__setattr__
        goes_to_dictionary = cls.__dictoffset__ and not hasattr(member, "__set__")
        has_room = goes_to_dictionary or inspect.ismemberdescriptor(member)
        if is_frozen or not has_room or not _is_visible(kind, name):
            return code.refuse(f"set .{name} of", owner)
        objects.require_changeable(code, owner)
    return set_field(code, owner, name, value)


def set_field(code: Builder, owner: Value, name: str, value: Value) -> Value:
    """Set an object's field, whatever its class says about that name."""
    kind = owner.type
    assert isinstance(kind, Object)
    if value.type is types.NEVER:
        return code.give_up()
    if classes.is_users_class(kind.cls) and name not in classes.fields_always_set(kind.cls):
        kind.widen(name, types.UNBOUND)
    objects.write_field(code, owner, name, value)
    return NONE
