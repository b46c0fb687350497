"""Python's operators on values of any type. Each finds the numbers' way, or else a method."""

import collections
import enum
import operator
from types import UnionType

import numpy as np

from spielbaum.native.exact import attributes, classes, memory, scalars, types
from spielbaum.native.exact.builder import Builder
from spielbaum.native.exact.integers import Operator
from spielbaum.native.exact.library import arrays, functions
from spielbaum.native.exact.library.primitives import Buffer
from spielbaum.native.exact.scopes import Generator
from spielbaum.native.exact.types import Array, Member, Object, Scalar, Static, Struct, Type, join
from spielbaum.native.exact.values import (
    UNKNOWN,
    Value,
    bound_method,
    flag,
    is_a,
    is_tuple,
    static,
    struct_of,
    word,
)
from spielbaum.native.marks import MISSING

_MIRRORED = {
    operator.lt: "__gt__",
    operator.le: "__ge__",
    operator.gt: "__lt__",
    operator.ge: "__le__",
}
_FOLDED = {type(None), bool, int, float, str, bytes, type, UnionType, enum.EnumType}
_COMPARABLE = (
    type(None),
    int,
    float,
    np.generic,
    str,
    bytes,
    tuple,
    list,
    set,
    frozenset,
    dict,
    collections.deque,
    enum.Enum,
)
_LARGEST_FOLDED_COUNT = 2000


def _is_immutable(thing: object) -> bool:
    if type(thing) is tuple:
        return all(map(_is_immutable, thing))
    return type(thing) in _FOLDED or isinstance(thing, np.number | np.bool_ | np.dtype)


def folded(code: Builder, operation: Operator, *operands: Value) -> Value | None:
    """Let Python itself work out an operation on constants, unless it fails or would be huge."""
    known = [each.known for each in operands]
    if known[0] is UNKNOWN or not all(map(_is_immutable, known)):
        return None
    is_repeating = operation is operator.mul and any(
        isinstance(each, tuple | str | bytes) for each in known
    )
    counts = (
        known if is_repeating else known[1:] if operation in (operator.pow, operator.lshift) else ()
    )
    if any(isinstance(each, int | np.integer) and each > _LARGEST_FOLDED_COUNT for each in counts):
        return None
    try:
        with np.errstate(over="raise", divide="raise", invalid="raise"):
            result = operation(*known)
    except (ArithmeticError, TypeError, ValueError, LookupError):
        return None
    return code.constant(result) if _is_immutable(result) else None


def _method(code: Builder, owner: Value, name: str, *arguments: Value) -> Value | None:
    """Call the method, if the value has it."""
    function = classes.find_member(owner.type, name)
    if function is MISSING or function is None:
        return None
    return code.call_value(bound_method(function, owner), arguments, {})


def _name_of(operation: Operator, prefix: str = "") -> str:
    return f"__{prefix}{operation.__name__.rstrip('_')}__"


def truth(code: Builder, value: Value) -> Value:
    return code.dispatch(lambda each: _truth(code, each), value)


def _truth(code: Builder, value: Value) -> Value:
    kind = value.type
    if result := folded(code, operator.truth, value):
        return result
    if scalars.is_number(kind):
        return scalars.is_nonzero(code, value)
    if isinstance(kind, Array) or (isinstance(kind, Static) and isinstance(kind.value, np.dtype)):
        return code.refuse("take the truth of", value)
    if result := _method(code, value, "__bool__"):
        return code.dispatch(
            lambda each: each if each.type is types.BOOL else code.refuse("take as a bool", each),
            result,
        )
    if classes.find_member(kind, "__len__") is not MISSING:
        return truth(code, length(code, value))
    return flag(True)


def negation(code: Builder, value: Value) -> Value:
    is_true = truth(code, value)
    if is_true.type is types.NEVER:
        return is_true
    return (
        flag(not is_true.known)
        if is_true.known is not UNKNOWN
        else code.boolean(code.emit(f"icmp eq i64 {is_true.part}, 0"))
    )


def length(code: Builder, value: Value) -> Value:
    kind = value.type
    if type(value.known) in (list, tuple, dict, set, frozenset, str):
        return word(len(value.known))
    if isinstance(kind, Array):
        return word(value.shape[0])
    if is_tuple(kind) and classes.is_in_library(classes.find_member(kind, "__len__")):
        return word(len(value.items))
    found = _method(code, value, "__len__") or code.refuse("take the length of", value)
    if classes.is_users_class(kind.python):
        found = code.dispatch(lambda each: scalars.as_index(code, each), found)
        if found.parts:
            code.require_that(f"sge i64 {found.part}, 0")
    return found


def unary(code: Builder, operation: Operator, operand: Value, level: int) -> Value:
    def apply(value: Value) -> Value:
        if result := folded(code, operation, value):
            return result
        if scalars.is_number(value.type):
            return scalars.unary(code, operation, value, level)
        if isinstance(value.type, Array):
            return code.call(arrays.unary, static(operation), value)
        return _method(code, value, _name_of(operation)) or code.refuse(
            f"do {operation.__name__} with", value
        )

    return code.dispatch(apply, operand)


def binary(code: Builder, operation: Operator, left: Value, right: Value, level: int = 0) -> Value:
    """Compile arithmetic or a comparison. `level` tells how often it has overflowed before."""
    return code.dispatch(
        lambda one, other: _binary(code, operation, one, other, level), left, right
    )


def _binary(code: Builder, operation: Operator, left: Value, right: Value, level: int) -> Value:
    if result := folded(code, operation, left, right):
        return result
    kinds, what = (left.type, right.type), f"do {operation.__name__.rstrip('_')} with"
    if all(map(scalars.is_number, kinds)):
        return scalars.binary(code, operation, left, right, level)
    if any(isinstance(each, Array) for each in kinds):
        if not all(
            scalars.is_number(each) or is_a(each, (np.ndarray, list, tuple)) for each in kinds
        ):
            raise types.UnsupportedError(
                "Compiled code combines an array only with numbers and arrays."
            )
        return code.call(arrays.elementwise, static(operation), left, right)
    is_repeating = operation is operator.mul and any(is_a(each, np.integer) for each in kinds)
    if (
        any(isinstance(each, Scalar) for each in kinds)
        and any(is_a(each, (list, tuple, range, collections.deque)) for each in kinds)
        and not is_repeating
    ):
        return code.refuse(what, left, right)  # NumPy would make an array of the sequence.
    if operation in (operator.eq, operator.ne):
        return _equality(code, operation, left, right)
    if (
        right.type.python is not left.type.python
        and classes.is_users_class(left.type.python)
        and is_a(right.type, left.type.python)
    ):
        return code.refuse(what, left, right)  # Python may ask the subclass first.
    reflected = _MIRRORED.get(operation) or _name_of(operation, "r")
    result = _method(code, left, _name_of(operation), right) or _method(
        code, right, reflected, left
    )
    return result or code.refuse(what, left, right)


def _has_own(kind: Type, name: str) -> bool:
    method = classes.find_member(kind, name)
    return method is not MISSING and not classes.is_in_library(method)


def _equality(code: Builder, relation: Operator, left: Value, right: Value) -> Value:
    kinds = left.type, right.type
    if any(_has_own(each, "__ne__") for each in kinds) or (
        _has_own(right.type, "__eq__")
        and left.type.family != right.type.family
        and left.type is not types.NONE
    ):
        return code.refuse("compare", left, right)
    is_known = all(
        is_a(each, _COMPARABLE) or classes.is_users_class(each.python) or isinstance(each, Static)
        for each in kinds
    )
    if types.NONE not in kinds and (
        not is_known or any(isinstance(each.known, np.dtype) for each in (left, right))
    ):
        return code.refuse("compare", left, right)
    result = (
        _method(code, left, "__eq__", right)
        or _method(code, right, "__eq__", left)
        or identical(code, left, right)
    )
    return result if relation is operator.eq else negation(code, result)


def identical(code: Builder, one: Value, other: Value) -> Value:
    """Compile `is`."""
    for single, value in ((one, other), (other, one)):
        if single.type is types.NONE or isinstance(single.type, Static):
            return code.truth_of_tags(value, lambda each: each.key == single.type.key)  # noqa: B023

    def compare(one: Value, other: Value) -> Value:
        kind = one.type
        if kind.python is not other.type.python:
            return flag(False)
        if kind is types.NONE or isinstance(kind, Static):
            return flag(kind.key == other.type.key)
        if is_a(kind, tuple) or not (kind is types.BOOL or isinstance(kind, Object | Member)):
            raise types.UnsupportedError(f"Whether one {kind} `is` another is an accident. Use ==.")
        return code.boolean(code.emit(f"icmp eq {one.typed_parts[0]}, {other.part}"))

    return code.dispatch(compare, one, other)


def in_place(code: Builder, operation: Operator, left: Value, right: Value, level: int) -> Value:
    """Compile the operation of `+=` and its like."""

    def apply(target: Value) -> Value:
        name = _name_of(operation, "i")
        if isinstance(target.type, Array):
            return code.call(
                arrays.in_place, static(operation), static(getattr(operator, name)), target, right
            )
        return _method(code, target, name, right) or binary(code, operation, target, right, level)

    return code.dispatch(apply, left)


def contains(code: Builder, container: Value, item: Value) -> Value:
    def look(container: Value) -> Value:
        if isinstance(container.type, Struct) and isinstance(container.type.form, Generator):
            return code.call(functions.has_item, container, item)
        found = folded(code, operator.contains, container, item) or _method(
            code, container, "__contains__", item
        )
        return truth(code, found or code.refuse("look for an item in", container))

    return code.dispatch(look, container)


def read_item(code: Builder, container: Value, index: Value) -> Value:
    return code.dispatch(lambda *both: _read_item(code, *both), container, index)


def _read_item(code: Builder, container: Value, index: Value) -> Value:
    kind, known = container.type, container.known
    if type(known) in (list, tuple, dict, str) and type(index.known) in (int, str):
        try:
            return code.constant(known[index.known])
        except (LookupError, TypeError):
            pass
    if isinstance(kind, Array):
        if memory.is_simple_index(index):
            return memory.read_array(code, container, index)
        return code.call(arrays.picked, container, index)
    if isinstance(kind, Object) and kind.cls is Buffer:
        return memory.read_field(code, memory.buffer_from(code, container, index), "item")
    if isinstance(kind, types.Record) and isinstance(index.known, str):
        return memory.read_record(code, container, index.known)
    if (
        is_tuple(kind)
        and not _has_own(kind, "__getitem__")
        and (found := _item_of_tuple(code, container, index))
    ):
        return found
    return _method(code, container, "__getitem__", index) or code.refuse("index", container)


def _item_of_tuple(code: Builder, container: Value, index: Value) -> Value | None:
    items = container.items
    if is_a(index.type, slice):
        limits = [each.known for each in index.items]
        is_fixed = all(each is None or type(each) is int for each in limits) and limits[2] != 0
        return struct_of(tuple, items[slice(*limits)]) if is_fixed else None
    if type(index.known) is int and -len(items) <= index.known < len(items):
        return items[index.known]
    place = memory.checked_index(code, index, word(len(items)))
    kind = types.NEVER
    for item in items:
        kind = join(kind, item.type)
    if kind is types.NEVER or place.type is types.NEVER:
        return code.give_up()
    if all(len(each.type.members) == 1 for each in items) and not any(
        part.startswith("%") for part in container.parts
    ):
        table = code.program.table(items, kind)
    else:
        table = code.on_stack(kind.size * len(items))
        for at, item in enumerate(items):
            code.store(code.cast(item, kind), code.offset(table, at * kind.size))
    return code.load(kind, code.offset(table, code.emit(f"mul i64 {place.part}, {kind.size}")))


def write_item(code: Builder, container: Value, index: Value, value: Value) -> Value:
    def write(container: Value, index: Value) -> Value:
        kind = container.type
        if isinstance(kind, Array):
            if memory.is_simple_index(index):
                return memory.write_array(code, container, index, value)
            return code.call(arrays.assign_picked, container, index, value)
        if isinstance(kind, Object) and kind.cls is Buffer:
            if value.type is not types.NEVER:
                kind.widen("item", value.type)
            return attributes.set_field(
                code, memory.buffer_from(code, container, index), "item", value
            )
        if isinstance(kind, types.Record) and isinstance(index.known, str):
            return attributes.write(code, container, index.known, value)
        return _method(code, container, "__setitem__", index, value) or code.refuse(
            "assign to an item of", container
        )

    return code.dispatch(write, container, index)


def delete_item(code: Builder, container: Value, index: Value) -> Value:
    return code.dispatch(
        lambda each: (
            _method(code, each, "__delitem__", index) or code.refuse("delete an item of", each)
        ),
        container,
    )
