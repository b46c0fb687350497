"""A value while it is being compiled: its type, and LLVM's names for its parts."""

import functools
import struct
from collections.abc import Iterable
from typing import Any, NamedTuple

from spielbaum.native.exact import types
from spielbaum.native.exact.types import (
    ArrayType,
    Int,
    Static,
    Struct,
    Type,
    Union,
    UnsupportedError,
)

UNKNOWN: Any = object()
SUPER = object()
"""The form of a struct that holds a class and an object, as `super()` gives them."""
_ZEROS = {"ptr": "null", "double": "0.0"}


class Value(NamedTuple):
    """Its `constant` is the Python object that it was made of, if there is one."""

    type: Type
    parts: tuple[str, ...] = ()
    constant: Any = UNKNOWN

    @property
    def known(self) -> Any:
        """The Python object that it always is, or UNKNOWN."""
        kind = self.type
        if self.constant is not UNKNOWN or (self.parts and self.parts[0][0] == "%"):
            return self.constant
        if isinstance(kind, Static):
            return kind.value
        if kind is types.NONE:
            return None
        if kind is types.BOOL or isinstance(kind, Int):
            return kind.python(int(self.part))
        if isinstance(kind, Struct) and kind.form is tuple:
            items = tuple(item.known for item in self.items)
            return UNKNOWN if any(item is UNKNOWN for item in items) else items
        return UNKNOWN

    @property
    def part(self) -> str:
        return self.parts[0]

    @property
    def typed_parts(self) -> list[str]:
        """Each part with LLVM's type before it, as instructions take their operands."""
        return [f"{kind} {part}" for kind, part in zip(self.type.parts, self.parts, strict=True)]

    @property
    def items(self) -> list["Value"]:
        """The values in a struct."""
        if not isinstance(self.type, Struct):
            raise UnsupportedError("This always ends in an error.")
        parts = iter(self.parts)
        return [Value(kind, tuple([next(parts) for _ in kind.parts])) for kind in self.type.items]

    @property
    def shape(self) -> tuple[str, ...]:
        assert isinstance(self.type, ArrayType)
        return self.parts[1 : 1 + self.type.ndim]

    @property
    def strides(self) -> tuple[str, ...]:
        return self.parts[1 + len(self.shape) :]

    def as_member(self, member: Type) -> "Value":
        """Return a union's value, given that it is of this member."""
        if not isinstance(self.type, Union):
            return self
        return Value(member, tuple(self.parts[place] for place in self.type.places_of(member)))


NO_VALUE = Value(types.NEVER)
NONE = Value(types.NONE)
UNBOUND = Value(types.UNBOUND)


def word(part: str | int) -> Value:
    """Return an int of 64 bits, given its name in LLVM or the number itself."""
    return Value(types.INT, (str(part),))


def flag(truth: bool) -> Value:
    """Return a constant bool."""
    return Value(types.BOOL, (str(int(truth)),))


def static(value: object) -> Value:
    return Value(Static(value))


def struct_of(form: object, items: Iterable[Value]) -> Value:
    items = list(items)
    return Value(Struct(form, [item.type for item in items]), parts_of(items))


class MethodForm:
    """The form of a bound method. Its struct holds the function's first argument."""

    def __init__(self, function: object) -> None:
        self.function = function


_method_form = functools.cache(MethodForm)  # Types tell forms apart by their identity.


def bound_method(function: object, owner: Value) -> Value:
    return struct_of(_method_form(function), [owner])


def zeros(kind: Type) -> tuple[str, ...]:
    return tuple(_ZEROS.get(part, "0") for part in kind.parts)


def float_text(number: float) -> str:
    """Spell a float by its bits, so that LLVM reads exactly this one."""
    return "0x" + struct.pack(">d", number).hex()


def is_tuple(kind: Type) -> bool:
    """Tell whether it is a tuple of a fixed length, which a NamedTuple is too."""
    return isinstance(kind, Struct) and is_a(kind, tuple)


def is_a(kind: Type, classes: Any) -> bool:
    """Return what `isinstance` gives for each value of a type that is no union."""
    return isinstance(kind.python, type) and issubclass(kind.python, classes)


def parts_of(values: Iterable[Value]) -> tuple[str, ...]:
    return tuple(part for value in values for part in value.parts)


def has_no_value(*values: Value) -> bool:
    """Tell whether one of them comes from code that always ends with a fault."""
    return any(value.type is types.NEVER for value in values)
