"""Reading and writing what lies in memory: objects' fields, records, and the items of arrays."""

import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from spielbaum.native.exact import integers, scalars
from spielbaum.native.exact.builder import WRITES_NUMBERS, Builder
from spielbaum.native.exact.library import arrays as library
from spielbaum.native.exact.library.ranges import Slice
from spielbaum.native.exact.types import (
    BOOL,
    FLOAT,
    INT,
    NEVER,
    Array,
    ChangedConstantError,
    Int,
    Object,
    Record,
    Scalar,
    Type,
    UnsupportedError,
)
from spielbaum.native.exact.values import NONE, Value, is_a, is_tuple, word
from spielbaum.native.faults import Cause

_PYTHON_FIELDS = {np.dtype(np.int64): INT, np.dtype(np.float64): FLOAT, np.dtype(bool): BOOL}
_NUMBERS = "numbers"  # The region of records and arrays.
_MOST_BYTES = 2**40

# Objects


def new_object(code: Builder, kind: Object) -> Value:
    """Return an object whose fields are all unbound."""
    size = kind.offset_of(None)
    address = code.allocate(size, any("ptr" in each.parts for each in kind.fields.values()))
    code.intrinsic(
        "llvm.memset.p0.i64", "void", f"ptr {address}", "i8 0", f"i64 {size}", "i1 false"
    )
    return Value(kind, (address,))


def read_field(code: Builder, owner: Value, name: str) -> Value:
    kind = owner.type
    assert isinstance(kind, Object)
    if kind.fields.get(name, NEVER) is NEVER:
        return code.give_up()
    return code.load(
        kind.fields[name], code.offset(owner.part, kind.offset_of(name)), _region(kind, name)
    )


def write_field(code: Builder, owner: Value, name: str, value: Value) -> None:
    kind = owner.type
    assert isinstance(kind, Object)
    value = code.cast(value, kind.widen(name, value.type))
    code.store(value, code.offset(owner.part, kind.offset_of(name)), _region(kind, name))


def require_changeable(code: Builder, owner: Value) -> Value:
    """A constant's header is 0, where that of an object on the heap holds its size."""
    assert isinstance(owner.type, Object)
    if not owner.part.startswith("%"):
        raise ChangedConstantError
    if owner.type.may_be_constant:
        header = code.load(INT, code.offset(owner.part, -8), "header")
        code.require_that(f"ne i64 {header.part}, 0", Cause.CHANGED_CONSTANT)
    return NONE


def _region(kind: Object, name: str) -> str:
    return f"{kind.cls.__name__}.{name}".encode("ascii", "replace").decode()


# Buffers, on which our lists and tables are built. Their indexes are not checked.


def new_buffer(code: Builder, kind: Object, count: Value) -> Value:
    item = kind.fields.get("item", NEVER)
    code.require_that(f"ult i64 {count.part}, {_MOST_BYTES}")
    size = code.emit(f"mul i64 {count.part}, {item.size}")
    return Value(kind, (code.allocate(size, "ptr" in item.parts),))


def buffer_from(code: Builder, buffer: Value, index: Value) -> Value:
    assert isinstance(buffer.type, Object)
    size = buffer.type.fields.get("item", NEVER).size
    return Value(
        buffer.type, (code.offset(buffer.part, code.emit(f"mul i64 {index.part}, {size}")),)
    )


# Records


def field_type(dtype: np.dtype[Any]) -> Type:
    """Return how a field reads. A wide integer is kept as bytes, with the lowest first."""
    if dtype.subdtype:
        return Array(dtype.base, dtype.ndim)
    if dtype.names:
        return Record(dtype)
    return (
        Int(8 * dtype.itemsize) if dtype.kind == "S" else _PYTHON_FIELDS.get(dtype) or Scalar(dtype)
    )


def read_record(code: Builder, record: Value, name: str) -> Value:
    dtype, address = _field(code, record, name)
    kind = field_type(dtype)
    if isinstance(kind, Array):
        strides = np.empty(dtype.shape, dtype.base).strides
        return Value(kind, (address, *map(str, (*dtype.shape, *strides))))
    if dtype.kind == "S":
        return code.load(kind, address, _NUMBERS)
    return Value(kind, _load_item(code, dtype, address).parts)


def write_record(code: Builder, record: Value, name: str, value: Value) -> Value:
    """A field never changes a value that it is given. Where it would, a guard fails."""
    dtype, address = _field(code, record, name)
    kind = field_type(dtype)
    if isinstance(kind, Array):
        return code.call(library.assign_unchanged, read_record(code, record, name), value)
    if not scalars.is_number(value.type) or isinstance(kind, Record):
        return code.refuse("keep in a state", value)
    if isinstance(kind, Int):
        stored = integers.narrowed(code, scalars.cut_off(code, value), kind)
    else:
        stored = scalars.converted(code, value, dtype)
    if is_a(kind, np.float32) and scalars.is_float(value.type):
        pass  # Whoever chooses that type asks for rounding.
    elif scalars.is_float(value.type) != scalars.is_float(kind) or dtype.kind == "b":
        code.require(code.bit_of(code.call(library.is_same_number, stored, value).part))
    if dtype.kind == "S":
        code.block.notes.append(WRITES_NUMBERS)
        code.store(stored, address, _NUMBERS)
    else:
        _store_item(code, dtype, address, stored)
    return NONE


def _field(code: Builder, record: Value, name: str) -> tuple[np.dtype[Any], str]:
    assert isinstance(record.type, Record)
    fields: Any = record.type.dtype.fields or {}
    if name not in fields:
        raise UnsupportedError(f"The state has no field {name}.")
    return fields[name][0], code.offset(record.part, fields[name][1])


# Arrays


def new_array(
    code: Builder, shape: Sequence[Value], dtype: np.dtype[Any], is_in_order: bool = True
) -> Value:
    """Return an array whose items hold anything."""
    strides, size = list[str](), word(dtype.itemsize)
    with code.guards_only():
        for length in reversed(shape):
            code.require_that(f"ult i64 {length.part}, {_MOST_BYTES}")
            strides.insert(0, size.part)
            size = integers.binary(code, operator.mul, size, length, 0)
    code.require_that(f"ult i64 {size.part}, {_MOST_BYTES}")
    whole_words = code.emit(f"and i64 {code.emit(f'add i64 {size.part}, 7')}, -8")
    parts = code.allocate(whole_words, False), *(each.part for each in shape), *strides
    return Value(Array(dtype, len(shape), is_in_order=is_in_order), parts)


def checked_index(code: Builder, index: Value, length: Value) -> Value:
    """Return a position from 0, given an index that may count from the end."""
    index = scalars.as_index(code, index)
    if index.type is NEVER:
        return index
    is_negative = code.emit(f"icmp slt i64 {index.part}, 0")
    position = code.select(
        is_negative, "i64", code.emit(f"add i64 {index.part}, {length.part}"), index.part
    )
    code.require_that(f"ult i64 {position}, {length.part}", Cause.INDEX_ERROR)
    return word(position)


def is_simple_index(index: Value) -> bool:
    """Tell whether the index picks an item or a view, where other kinds would copy."""
    kinds = index.type.items if is_tuple(index.type) else [index.type]  # type: ignore[attr-defined]
    return all(
        _is_position(member) or is_a(member, slice | None)
        for each in kinds
        for member in each.members
    )


def _is_position(kind: Type) -> bool:
    return scalars.is_number(kind) and is_a(kind, int | np.integer) and kind is not BOOL


def read_array(code: Builder, array: Value, index: Value) -> Value:
    def read(*indexes: Value) -> Value:
        address, view = _select(code, array, indexes)
        return view or _load_item(code, _type_of(array).dtype, address)

    return code.dispatch(read, *(index.items if is_tuple(index.type) else [index]))


def write_array(code: Builder, array: Value, index: Value, value: Value) -> Value:
    kind = _type_of(array)
    if not kind.is_writable:
        raise ChangedConstantError

    def write(value: Value, *indexes: Value) -> Value:
        address, view = _select(code, array, indexes)
        if view:
            return code.call(library.assign, view, value)
        item = scalars.converted(code, value, kind.dtype)
        if item.type is not NEVER:
            _store_item(code, kind.dtype, address, item)
        return NONE

    return code.dispatch(write, value, *(index.items if is_tuple(index.type) else [index]))


def _type_of(array: Value) -> Array:
    assert isinstance(array.type, Array)
    return array.type


def _select(code: Builder, array: Value, indexes: Sequence[Value]) -> tuple[str, Value | None]:
    """Return the first item's address, and the view unless the indexes pick one item."""
    kind, address = _type_of(array), array.part
    axes, kept = list(zip(array.shape, array.strides, strict=True)), list[tuple[str, str]]()
    if sum(each.type is not NONE.type for each in indexes) > kind.ndim:
        raise UnsupportedError(f"This array has only {kind.ndim} dimensions.")
    for index in indexes:
        if index.type is NONE.type:
            kept.append(("1", "0"))
            continue
        length, stride = axes.pop(0)
        if is_a(index.type, slice):
            first, step, count = code.call(Slice.positions, index, word(length)).items
            kept.append((count.part, code.emit(f"mul i64 {stride}, {step.part}")))
        else:
            first = checked_index(code, index, word(length))
        address = code.offset(address, code.emit(f"mul i64 {first.part}, {stride}"))
    kept += axes
    if not kept:
        return address, None
    view = Array(kind.dtype, len(kept), kind.is_writable, kind.is_in_order)
    return address, Value(
        view, (address, *(each for column in zip(*kept, strict=True) for each in column))
    )


def _stored_as(dtype: np.dtype[Any]) -> Type:
    name = {"f": "float", "d": "double"}.get(dtype.char, f"i{8 * dtype.itemsize}")
    return Type(name, None, name)


def _load_item(code: Builder, dtype: np.dtype[Any], address: str) -> Value:
    if dtype.names:
        return Value(Record(dtype), (address,))
    kind, item = Scalar(dtype), code.load(_stored_as(dtype), address, _NUMBERS)
    if dtype.kind == "b":
        return Value(kind, (code.word_of(code.emit(f"icmp ne i8 {item.part}, 0")),))
    if dtype.itemsize == 8:
        return Value(kind, item.parts)
    extend = {"i": "sext", "u": "zext", "f": "fpext"}[dtype.kind]
    return Value(kind, (code.emit(f"{extend} {item.typed_parts[0]} to {kind.parts[0]}"),))


def _store_item(code: Builder, dtype: np.dtype[Any], address: str, item: Value) -> None:
    stored = _stored_as(dtype)
    if dtype.itemsize < 8:
        shorten = "fptrunc" if dtype.kind == "f" else "trunc"
        item = Value(stored, (code.emit(f"{shorten} {item.typed_parts[0]} to {stored.parts[0]}"),))
    code.block.notes.append(WRITES_NUMBERS)
    code.store(item, address, _NUMBERS)
