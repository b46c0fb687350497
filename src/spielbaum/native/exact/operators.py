"""Python's operators on values of any type. Each finds the numbers' way, or else a method."""

import collections
import enum
import functools
import operator
from types import SimpleNamespace, UnionType
from typing import Any

import numpy as np

from spielbaum.native.exact import (
    array_items,
    attributes,
    classes,
    numeric,
    objects,
    records,
    types,
)
from spielbaum.native.exact.builder import Builder
from spielbaum.native.exact.integers import Operator
from spielbaum.native.exact.library import arrays, functions
from spielbaum.native.exact.library.primitives import Buffer, guard
from spielbaum.native.exact.scopes import KEEP_A_LIST, holds_fresh_generator, is_generator
from spielbaum.native.exact.types import (
    ArrayType,
    Member,
    Object,
    Scalar,
    Static,
    Type,
    UnsupportedError,
    join_all,
)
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
    zeros,
)
from spielbaum.native.marks import MISSING

_MIRRORED = {
    operator.lt: "__gt__",
    operator.le: "__ge__",
    operator.gt: "__lt__",
    operator.ge: "__le__",
}
_FOLDED = {type(None), bool, int, float, str, bytes, type, UnionType, enum.EnumType}
_SEQUENCES = list, tuple, range, collections.deque
_CONTAINERS = tuple, list, set, frozenset, dict, collections.deque
_COMPARABLE = type(None), int, float, np.generic, str, bytes, enum.Enum, *_CONTAINERS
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
    if any(count > _LARGEST_FOLDED_COUNT for count in _counts_among(operation, known)):
        return None
    try:
        with np.errstate(over="raise", divide="raise", invalid="raise"):
            result = operation(*known)
    except (ArithmeticError, TypeError, ValueError, LookupError):
        return None
    return code.constant(result) if _is_immutable(result) else None


def _counts_among(operation: Operator, operands: list[Any]) -> list[Any]:
    """Return the operands with which a result grows fast: exponents, shifts and repetitions."""
    has_sequence = any(isinstance(each, tuple | str | bytes) for each in operands)
    if operation in (operator.pow, operator.lshift):
        operands = operands[1:]
    elif not (operation is operator.mul and has_sequence):
        return []
    return [each for each in operands if isinstance(each, int | np.integer)]


def _method(code: Builder, owner: Value, name: str, *arguments: Value) -> Value | None:
    """Call the method, if the value has it."""
    function = classes.find_member(owner.type, name)
    if function is MISSING or function is None:
        return None
    return code.call_value(bound_method(function, owner), arguments, {})


def _name_of(operation: Operator, prefix: str = "") -> str:
    """Return the name of an operation's method, such as `__radd__` for the prefix "r"."""
    return f"__{prefix}{operation.__name__.rstrip('_')}__"


def truth(code: Builder, value: Value) -> Value:
    """Compile `bool(value)`."""
    return code.dispatch(lambda each: _truth(code, each), value)


def _truth(code: Builder, value: Value) -> Value:
    kind = value.type
    if result := folded(code, operator.truth, value):
        return result
    if numeric.is_number(kind):
        return numeric.is_nonzero(code, value)
    if isinstance(kind, ArrayType) or (
        isinstance(kind, Static) and isinstance(kind.value, np.dtype)
    ):
        return code.refuse("take the truth of", value)
    if result := _method(code, value, "__bool__"):
        return code.dispatch(lambda each: _as_bool(code, each), result)
    if classes.find_member(kind, "__len__") is not MISSING:
        return truth(code, length(code, value))
    return flag(True)


def _as_bool(code: Builder, value: Value) -> Value:
    return value if value.type is types.BOOL else code.refuse("take as a bool", value)


def negation(code: Builder, value: Value) -> Value:
    """Compile `not value`."""
    is_true = truth(code, value)
    if is_true.type is types.NEVER:
        return is_true
    if is_true.known is not UNKNOWN:
        return flag(not is_true.known)
    return code.boolean(code.emit(f"icmp eq i64 {is_true.part}, 0"))


def length(code: Builder, value: Value) -> Value:
    """Compile `len(value)`."""
    kind = value.type
    if type(value.known) in (list, tuple, dict, set, frozenset, str):
        return word(len(value.known))
    if isinstance(kind, ArrayType):
        # With its range known, LLVM drops the checks of sums such as `len(row) - 3`.
        is_small = code.emit(f"icmp ult i64 {value.shape[0]}, {2**62}")
        code.intrinsic("llvm.assume", "void", f"i1 {is_small}")
        return word(value.shape[0])
    if is_tuple(kind) and classes.is_in_library(classes.find_member(kind, "__len__")):
        return word(len(value.items))
    found = _method(code, value, "__len__") or code.refuse("take the length of", value)
    if classes.is_users_class(kind.python):
        found = code.dispatch(lambda each: numeric.as_index(code, each), found)
        if found.parts:
            code.require_that(f"sge i64 {found.part}, 0")
    return found


def unary(code: Builder, operation: Operator, operand: Value, level: int) -> Value:
    """Compile `-`, `+`, `~` or `abs`."""

    def apply(value: Value) -> Value:
        if result := folded(code, operation, value):
            return result
        if numeric.is_number(value.type):
            return numeric.unary(code, operation, value, level)
        if isinstance(value.type, ArrayType):
            return code.call(arrays.unary, static(operation), value)
        result = _method(code, value, _name_of(operation))
        return result or code.refuse(f"do {operation.__name__} with", value)

    return code.dispatch(apply, operand)


def binary(code: Builder, operation: Operator, left: Value, right: Value, level: int = 0) -> Value:
    """Compile arithmetic or a comparison. `level` tells how often it has overflowed before."""
    if operation in (operator.eq, operator.ne) and _is_none_or_like(left.type, right.type):
        return _equality_of_optional(code, operation, left, right)
    return code.dispatch(functools.partial(_binary, code, operation, level=level), left, right)


def _is_none_or_like(kind: Type, other: Type) -> bool:
    keys = {each.key for each in kind.members}
    return other.python in (int, str) and keys == {types.NONE.key, other.key}


def _equality_of_optional(code: Builder, relation: Operator, left: Value, right: Value) -> Value:
    """Compare without a branch, which the cells of a board would often mispredict."""
    is_set = code.truth_of_tags(left, lambda each: each is not types.NONE)
    choices = zip(
        right.type.parts, left.as_member(right.type).parts, zeros(right.type), strict=True
    )
    parts = tuple(code.select(code.bit_of(is_set.part), *each) for each in choices)
    are_equal = binary(code, operator.eq, Value(right.type, parts), right)
    result = binary(code, operator.and_, is_set, are_equal)
    return result if relation is operator.eq else negation(code, result)


def _binary(code: Builder, operation: Operator, left: Value, right: Value, level: int) -> Value:
    if result := folded(code, operation, left, right):
        return result
    kinds = left.type, right.type
    if operation is operator.matmul and all(isinstance(each, ArrayType) for each in kinds):
        return code.call(np.dot, left, right)
    if operation is operator.matmul and any(map(_combines_with_arrays, kinds)):
        return code.refuse("use `@` on", left, right)
    if all(map(numeric.is_number, kinds)):
        return numeric.binary(code, operation, left, right, level)
    if any(isinstance(each, ArrayType) for each in kinds):
        if not all(map(_combines_with_arrays, kinds)):
            raise UnsupportedError("Compiled code combines an array only with numbers and arrays.")
        return code.call(arrays.elementwise, static(operation), left, right)
    what = f"use {numeric.sign_of(operation)} on"
    if _makes_an_array(operation, kinds):
        return code.refuse(what, left, right)
    if operation in (operator.eq, operator.ne):
        return _equality(code, operation, left, right)
    reflected = _MIRRORED.get(operation) or _name_of(operation, "r")
    if _is_users_subclass(right.type, left.type.python):
        return code.refuse(what, left, right)  # Python may ask the subclass first.
    is_built_in = isinstance(left.type, Scalar) or is_a(left.type, _CONTAINERS)
    goes_first = classes.has_own(left.type, _name_of(operation))
    if is_built_in and not goes_first and classes.has_own(right.type, reflected):
        return code.refuse(what, left, right)  # Each of these hands over in a way of its own.
    return (
        _method(code, left, _name_of(operation), right)
        or _method(code, right, reflected, left)
        or code.refuse(what, left, right)
    )


def _combines_with_arrays(kind: Type) -> bool:
    return numeric.is_number(kind) or is_a(kind, (np.ndarray, list, tuple))


def _makes_an_array(operation: Operator, kinds: tuple[Type, Type]) -> bool:
    """Tell whether one of NumPy's numbers meets a sequence, of which it would make an array."""
    has_scalar = any(isinstance(each, Scalar) for each in kinds)
    has_sequence = any(is_a(each, _SEQUENCES) for each in kinds)
    is_repeating = operation is operator.mul and any(is_a(each, np.integer) for each in kinds)
    return has_scalar and has_sequence and not is_repeating


def _is_users_subclass(kind: Type, cls: Any) -> bool:
    return kind.python is not cls and classes.is_users_class(cls) and is_a(kind, cls)


def _equality(code: Builder, relation: Operator, left: Value, right: Value) -> Value:
    kinds = left.type, right.type
    is_unlike = left.type.family != right.type.family and left.type is not types.NONE
    has_own_ne = any(classes.has_own(each, "__ne__") for each in kinds)
    if has_own_ne or (is_unlike and classes.has_own(right.type, "__eq__")):
        return code.refuse("compare", left, right)
    if types.NONE not in kinds and not (_is_comparable(left) and _is_comparable(right)):
        return code.refuse("compare", left, right)
    result = (
        _method(code, left, "__eq__", right)
        or _method(code, right, "__eq__", left)
        or identical(code, left, right)
    )
    return result if relation is operator.eq else negation(code, result)


def _is_comparable(value: Value) -> bool:
    """Tell whether we know all about how Python compares this value."""
    kind = value.type
    if isinstance(value.known, np.dtype) or kind.python is SimpleNamespace:
        return False
    is_users = classes.is_users_class(kind.python)
    return is_a(kind, _COMPARABLE) or is_users or isinstance(kind, Static)


def identical(code: Builder, one: Value, other: Value) -> Value:
    """Compile `is`."""
    for single, value in ((one, other), (other, one)):
        if single.type is types.NONE or isinstance(single.type, Static):
            return _is_of_type(code, value, single.type)

    def compare(one: Value, other: Value) -> Value:
        kind = one.type
        if kind.python is not other.type.python:
            return flag(False)
        if kind is types.NONE or isinstance(kind, Static):
            return flag(kind.key == other.type.key)
        if is_a(kind, tuple) or not (kind is types.BOOL or isinstance(kind, Object | Member)):
            raise UnsupportedError(f"Whether one {kind} `is` another is an accident. Use ==.")
        return code.boolean(code.emit(f"icmp eq {one.typed_parts[0]}, {other.part}"))

    return code.dispatch(compare, one, other)


def _is_of_type(code: Builder, value: Value, kind: Type) -> Value:
    return code.truth_of_tags(value, lambda each: each.key == kind.key)


def in_place(code: Builder, operation: Operator, left: Value, right: Value, level: int) -> Value:
    """Compile the operation of `+=` and its like."""

    def apply(target: Value) -> Value:
        name = _name_of(operation, "i")
        if isinstance(target.type, ArrayType):
            if operation is operator.matmul:
                return code.refuse("do @= with", target)
            changing = static(getattr(operator, name))
            return code.call(arrays.in_place, static(operation), changing, target, right)
        return _method(code, target, name, right) or binary(code, operation, target, right, level)

    return code.dispatch(apply, left)


def contains(code: Builder, container: Value, item: Value) -> Value:
    """Compile `item in container`."""

    def look(container: Value) -> Value:
        if is_generator(container.type):
            return code.call(functions.has_item, container, item)
        found = folded(code, operator.contains, container, item)
        found = found or _method(code, container, "__contains__", item)
        return truth(code, found or code.refuse("look for an item in", container))

    return code.dispatch(look, container)


def read_item(code: Builder, container: Value, index: Value) -> Value:
    return code.dispatch(functools.partial(_read_item, code), container, index)


def _read_item(code: Builder, container: Value, index: Value) -> Value:
    kind = container.type
    known = container.known
    if type(known) in (list, tuple, dict, str) and type(index.known) in (int, str):
        try:
            return code.constant(known[index.known])
        except (LookupError, TypeError):
            pass
    if isinstance(kind, ArrayType):
        index = _with_a_fixed_length(code, index, kind.ndim)
        if array_items.is_simple_index(index):
            return array_items.read_array(code, container, index)
        return code.call(arrays.picked, container, index)
    if isinstance(kind, Object) and kind.cls is Buffer:
        return objects.read_field(code, objects.buffer_from(code, container, index), "item")
    if isinstance(kind, types.RecordType) and isinstance(index.known, str):
        return records.read_record(code, container, index.known)
    is_plain_tuple = is_tuple(kind) and not classes.has_own(kind, "__getitem__")
    if is_plain_tuple and (found := _item_of_tuple(code, container, index)):
        return found
    return _method(code, container, "__getitem__", index) or code.refuse("index", container)


def _with_a_fixed_length(code: Builder, index: Value, ndim: int) -> Value:
    """Take a tuple of any length, as `tuple(row)` makes it, to have an item for each axis."""
    if not (isinstance(index.type, Object) and is_a(index.type, tuple)):
        return index
    code.call(guard, binary(code, operator.eq, length(code, index), word(ndim)))
    return struct_of(tuple, [read_item(code, index, word(axis)) for axis in range(ndim)])


def _item_of_tuple(code: Builder, container: Value, index: Value) -> Value | None:
    """Index a tuple of a fixed length. Return None for a slice that is not a constant."""
    items = container.items
    if is_a(index.type, slice):
        limits = [each.known for each in index.items]
        is_fixed = all(each is None or type(each) is int for each in limits) and limits[2] != 0
        return struct_of(tuple, items[slice(*limits)]) if is_fixed else None
    if type(index.known) is int and -len(items) <= index.known < len(items):
        return items[index.known]
    place = array_items.checked_index(code, index, word(len(items)))
    kind = join_all(item.type for item in items)
    if kind is types.NEVER or place.type is types.NEVER:
        return code.give_up()
    has_unions = any(len(each.type.members) > 1 for each in items)
    is_constant = not any(part.startswith("%") for part in container.parts)
    if is_constant and not has_unions:
        table = code.program.table(items, kind)
    else:
        table = code.on_stack(kind.size * len(items))
        for at, item in enumerate(items):
            code.store(code.cast(item, kind), code.offset(table, at * kind.size))
    offset = code.emit(f"mul i64 {place.part}, {kind.size}")
    return code.load(kind, code.offset(table, offset))


def write_item(code: Builder, container: Value, index: Value, value: Value) -> Value:
    def write(container: Value, index: Value) -> Value:
        kind = container.type
        if isinstance(kind, ArrayType):
            index = _with_a_fixed_length(code, index, kind.ndim)
            if array_items.is_simple_index(index):
                return array_items.write_array(code, container, index, value)
            return code.call(arrays.assign_picked, container, index, value)
        if isinstance(kind, Object) and kind.cls is Buffer:
            if holds_fresh_generator(value.type):
                raise UnsupportedError(KEEP_A_LIST)
            if value.type is not types.NEVER:
                kind.widen("item", value.type)
            rest = objects.buffer_from(code, container, index)
            return attributes.set_field(code, rest, "item", value)
        if isinstance(kind, types.RecordType) and isinstance(index.known, str):
            return attributes.write(code, container, index.known, value)
        result = _method(code, container, "__setitem__", index, value)
        return result or code.refuse("assign to an item of", container)

    return code.dispatch(write, container, index)


def delete_item(code: Builder, container: Value, index: Value) -> Value:
    def delete(container: Value) -> Value:
        result = _method(code, container, "__delitem__", index)
        return result or code.refuse("delete an item of", container)

    return code.dispatch(delete, container)
