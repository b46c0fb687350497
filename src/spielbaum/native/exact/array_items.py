"""Making arrays, and reading and writing their items and views."""

import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from spielbaum.native.exact import integers, numeric
from spielbaum.native.exact.builder import MOST_BYTES, WRITES_NUMBERS, Builder
from spielbaum.native.exact.library import arrays as library
from spielbaum.native.exact.library.ranges import positions
from spielbaum.native.exact.types import (
    BOOL,
    NEVER,
    ArrayType,
    ChangedConstantError,
    RecordType,
    Scalar,
    Type,
    UnsupportedError,
)
from spielbaum.native.exact.values import NONE, Value, is_a, is_tuple, word
from spielbaum.native.faults import Cause

NUMBERS_REGION = "numbers"  # Records and arrays lie in it.


def new_array(
    code: Builder, shape: Sequence[Value], dtype: np.dtype[Any], is_in_order: bool = True
) -> Value:
    """Return an array whose items hold anything."""
    strides: list[str] = []
    size = word(dtype.itemsize)
    with code.guards_only():
        for length in reversed(shape):
            code.require_that(f"ult i64 {length.part}, {MOST_BYTES}")
            strides.insert(0, size.part)
            size = integers.binary(code, operator.mul, size, length, 0)
    code.require_that(f"ult i64 {size.part}, {MOST_BYTES}")
    padded = code.emit(f"add i64 {size.part}, 7")
    address = code.allocate(code.emit(f"and i64 {padded}, -8"), has_pointers=False)
    parts = address, *(each.part for each in shape), *strides
    return Value(ArrayType(dtype, len(shape), is_in_order=is_in_order), parts)


def checked_index(code: Builder, index: Value, length: Value) -> Value:
    """Return a position from 0, given an index that may count from the end."""
    index = numeric.as_index(code, index)
    if index.type is NEVER:
        return index
    is_negative = code.emit(f"icmp slt i64 {index.part}, 0")
    from_end = code.emit(f"add i64 {index.part}, {length.part}")
    position = code.select(is_negative, "i64", from_end, index.part)
    code.require_that(f"ult i64 {position}, {length.part}", Cause.INDEX_ERROR)
    return word(position)


def is_simple_index(index: Value) -> bool:
    """Tell whether the index picks an item or a view, where other kinds would copy."""
    kinds = [member for each in _indexes_in(index) for member in each.type.members]
    return all(_is_position(kind) or is_a(kind, slice | None) for kind in kinds)


def _indexes_in(index: Value) -> list[Value]:
    return index.items if is_tuple(index.type) else [index]


def _is_position(kind: Type) -> bool:
    return numeric.is_number(kind) and is_a(kind, int | np.integer) and kind is not BOOL


def read_array(code: Builder, array: Value, index: Value) -> Value:
    def read(*indexes: Value) -> Value:
        address, view = _select(code, array, indexes)
        return view or load_item(code, _type_of(array).dtype, address)

    return code.dispatch(read, *_indexes_in(index))


def write_array(code: Builder, array: Value, index: Value, value: Value) -> Value:
    kind = _type_of(array)
    if not kind.is_writable:
        raise ChangedConstantError

    def write(value: Value, *indexes: Value) -> Value:
        address, view = _select(code, array, indexes)
        if view:
            return code.call(library.assign, view, value)
        item = numeric.converted(code, value, kind.dtype)
        if item.type is not NEVER:
            store_item(code, kind.dtype, address, item)
        return NONE

    return code.dispatch(write, value, *_indexes_in(index))


def _type_of(array: Value) -> ArrayType:
    assert isinstance(array.type, ArrayType)
    return array.type


def _select(code: Builder, array: Value, indexes: Sequence[Value]) -> tuple[str, Value | None]:
    """Return the first item's address, and the view unless the indexes pick one item."""
    kind = _type_of(array)
    address = array.part
    axes = list(zip(array.shape, array.strides, strict=True))
    kept: list[tuple[str, str]] = []  # The length and the stride of each axis of the view.
    if sum(each.type is not NONE.type for each in indexes) > kind.ndim:
        raise UnsupportedError(f"This array has only {kind.ndim} dimensions.")
    for index in indexes:
        if index.type is NONE.type:
            kept.append(("1", "0"))
            continue
        length, stride = axes.pop(0)
        if is_a(index.type, slice):
            first, step, count = code.call(positions, index, word(length)).items
            kept.append((count.part, code.emit(f"mul i64 {stride}, {step.part}")))
        else:
            first = checked_index(code, index, word(length))
        address = code.offset(address, code.emit(f"mul i64 {first.part}, {stride}"))
    kept += axes
    if not kept:
        return address, None
    view = ArrayType(kind.dtype, len(kept), kind.is_writable, kind.is_in_order)
    shape, strides = zip(*kept, strict=True)
    return address, Value(view, (address, *shape, *strides))


def stored_as(dtype: np.dtype[Any]) -> Type:
    """Return the type in which an item lies in memory, which may be narrower than a word."""
    name = {"f": "float", "d": "double"}.get(dtype.char, f"i{8 * dtype.itemsize}")
    return Type(name, None, name)


def load_item(code: Builder, dtype: np.dtype[Any], address: str) -> Value:
    if dtype.names:
        return Value(RecordType(dtype), (address,))
    kind = Scalar(dtype)
    item = code.load(stored_as(dtype), address, NUMBERS_REGION)
    if dtype.kind == "b":
        is_set = code.emit(f"icmp ne i8 {item.part}, 0")
        return Value(kind, (code.word_of(is_set),))
    if dtype.itemsize == 8:
        return Value(kind, item.parts)
    extend = {"i": "sext", "u": "zext", "f": "fpext"}[dtype.kind]
    return Value(kind, (code.emit(f"{extend} {item.typed_parts[0]} to {kind.parts[0]}"),))


def store_item(code: Builder, dtype: np.dtype[Any], address: str, item: Value) -> None:
    stored = stored_as(dtype)
    if dtype.itemsize < 8:
        shorten = "fptrunc" if dtype.kind == "f" else "trunc"
        item = Value(stored, (code.emit(f"{shorten} {item.typed_parts[0]} to {stored.parts[0]}"),))
    code.block.notes.append(WRITES_NUMBERS)
    code.store(item, address, NUMBERS_REGION)
