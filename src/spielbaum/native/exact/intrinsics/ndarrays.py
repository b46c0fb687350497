"""The intrinsics for the library's primitives on arrays."""

import operator
from typing import Any

import numpy as np

from spielbaum.native import packing
from spielbaum.native.exact import array_items, integers, numeric, types
from spielbaum.native.exact.builder import Builder
from spielbaum.native.exact.intrinsics.machine import guard
from spielbaum.native.exact.intrinsics.registry import compiles, require_known
from spielbaum.native.exact.library import primitives
from spielbaum.native.exact.types import ArrayType, Object, Struct, Type, UnsupportedError
from spielbaum.native.exact.values import (
    Value,
    flag,
    has_no_value,
    is_a,
    is_tuple,
    static,
    struct_of,
    word,
)


def _dtype_named(given: Value) -> np.dtype[Any]:
    try:
        dtype: np.dtype[Any] = np.dtype(require_known(given, "an array's type"))
    except TypeError:
        raise UnsupportedError("This is no type for an array. Use int, float or bool.") from None
    return dtype


def _array_type(array: Value) -> ArrayType:
    if not isinstance(array.type, ArrayType):
        raise UnsupportedError(f"This needs an array, and not {array.type}.")
    return array.type


@compiles(primitives.new_array, packing.unfilled_array)
def _new_array(code: Builder, shape: Value, dtype: Value, *models: Value) -> Value:
    given = shape.items if is_tuple(shape.type) else [shape]
    lengths = [code.call(operator.index, each) for each in given]
    if not lengths or has_no_value(*lengths) or shape.type is types.BOOL:
        return code.refuse("take as a shape", shape)
    if _dtype_named(dtype).names and not models:
        raise UnsupportedError(
            "Compiled code makes no arrays of records. Use an array for each field."
        )
    is_in_order = all(each.type.is_in_order for each in models if isinstance(each.type, ArrayType))
    return array_items.new_array(code, lengths, _dtype_named(dtype), is_in_order)


@compiles(primitives.restrided)
def _restrided(
    code: Builder, array: Value, shape: Value, strides: Value, is_in_order: Value
) -> Value:
    kind = _array_type(array)
    lengths = [integers.narrowed(code, each).part for each in (*shape.items, *strides.items)]
    # A call does not pass a constant on, so only `True` and `False` themselves may stand here.
    view = ArrayType(kind.dtype, len(shape.items), kind.is_writable, is_in_order.known is True)
    return Value(view, (array.part, *lengths))


@compiles(primitives.read_only)
def _read_only(code: Builder, array: Value) -> Value:
    kind = _array_type(array)
    return Value(ArrayType(kind.dtype, kind.ndim, False, kind.is_in_order), array.parts)


@compiles(primitives.as_bytes)
def _as_bytes(code: Builder, array: Value) -> Value:
    size = code.emit(f"mul i64 {array.shape[0]}, {_array_type(array).dtype.itemsize}")
    return Value(ArrayType(np.dtype(np.uint8), 1), (array.part, size, "1"))


@compiles(primitives.address)
def _address(code: Builder, array: Value) -> Value:
    return word(code.emit(f"ptrtoint ptr {array.part} to i64"))


@compiles(primitives.pointer_to)
def _pointer_to(code: Builder, array: Value) -> Value:
    return Value(types.POINTER, array.parts[:1] or ("null",))


@compiles(primitives.codes_at)
def _codes_at(code: Builder, pointer: Value, count: Value) -> Value:
    return Value(ArrayType(np.dtype(np.uint32), 1, False), (pointer.part, count.part, "4"))


@compiles(primitives.is_in_order)
def _is_in_order(code: Builder, array: Value) -> Value:
    return flag(_array_type(array).is_in_order)


@compiles(primitives.wrapped)
def _wrapped(code: Builder, number: Value, dtype: Value) -> Value:
    return numeric.converted(code, number, _dtype_named(dtype), wraps=True)


@compiles(primitives.dtype_of)
def _dtype_of(code: Builder, function: Value, *operands: Value) -> Value:
    examples = [_example_of(each.type) for each in operands]
    return static(numeric.result_of(function.known, *examples).dtype)


def _example_of(kind: Type) -> Any:
    return np.ones(2, kind.dtype) if isinstance(kind, ArrayType) else numeric.example_of(kind)


@compiles(primitives.item_result)
def _item_result(code: Builder, operation: Value, dtype: Value, *items: Value) -> Value:
    function = operation.known
    kind = _dtype_named(dtype)
    if function is None:
        return numeric.converted(code, items[0], kind)
    if len(items) == 1:
        return numeric.unary(code, function, items[0], wraps=True)
    if function in integers.PREDICATES:
        return numeric.compare(code, function, *items)
    if function is operator.pow and (kind.kind == "f" or is_a(items[0].type, np.bool_)):
        # Only a square is sure to round alike on every processor.
        is_square = flag(False)
        if kind.kind == "f":
            is_square = numeric.compare(code, operator.eq, items[1], word(2))
        guard(code, is_square)
        return numeric.in_numpy(code, operator.mul, items[0], items[0], kind, wraps=True)
    return numeric.in_numpy(code, function, items[0], items[1], kind, wraps=True)


def _inner_types(kind: Type) -> list[Type]:
    """Return the types of a sequence's items, or none if it is no sequence."""
    if isinstance(kind, ArrayType):
        return [kind.item if kind.ndim == 1 else ArrayType(kind.dtype, kind.ndim - 1)]
    if isinstance(kind, Object) and is_a(kind, list | tuple):
        buffer = kind.fields.get("_items")
        if not isinstance(buffer, Object):
            return [types.NEVER]
        return list(buffer.fields.get("item", types.NEVER).members)
    if isinstance(kind, Struct) and is_a(kind, tuple | range):
        return [member for item in kind.items for member in item.members] or [types.NEVER]
    return []


def _leaves(kind: Type, depth: int = 0) -> list[tuple[Type, int]]:
    """Return the types of what nested sequences hold, each with how deep it lies."""
    if depth > 4:
        raise UnsupportedError("Compiled code makes arrays of at most four dimensions.")
    leaves = [leaf for inner in _inner_types(kind) for leaf in _leaves(inner, depth + 1)]
    return leaves or [(kind, depth)]


@compiles(primitives.nesting_of)
def _nesting_of(code: Builder, items: Value) -> Value:
    return struct_of(tuple, [word(0)] * max(depth for _, depth in _leaves(items.type)))


@compiles(primitives.common_dtype)
def _common_dtype(code: Builder, items: Value) -> Value:
    kinds = [kind for kind, _ in _leaves(items.type) if kind is not types.NEVER]
    if not all(map(numeric.is_number, kinds)):
        raise UnsupportedError("Compiled code makes arrays only of numbers.")
    return static(np.array(list(map(numeric.example_of, kinds))).dtype)
