"""The functions that the compiler knows itself: some of Python's, and the library's primitives."""

import dataclasses
import functools
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from spielbaum.native import bits
from spielbaum.native.context_fields import FIELDS
from spielbaum.native.exact import attributes, classes, integers, memory, operators, scalars, types
from spielbaum.native.exact.builder import Builder
from spielbaum.native.exact.constants import has_fixed_hash
from spielbaum.native.exact.library import functions, primitives, sequences, sets, text
from spielbaum.native.exact.library.ranges import Range, Slice
from spielbaum.native.exact.scopes import Generator
from spielbaum.native.exact.types import (
    Array,
    Object,
    Record,
    Scalar,
    Struct,
    Type,
    UnsupportedError,
)
from spielbaum.native.exact.values import (
    NO_VALUE,
    NONE,
    UNKNOWN,
    Value,
    flag,
    is_a,
    is_tuple,
    static,
    struct_of,
    word,
)
from spielbaum.native.faults import Cause

Intrinsic = Callable[..., Value]
INTRINSICS: dict[Any, Intrinsic] = {}
"""Each takes the builder and then the call's arguments, none of which is a union."""
TAKING_UNIONS: set[Any] = {isinstance, primitives.guard, attributes.replace_fields}
_ZERO, _ONE = word(0), word(1)
_CONTEXT = Record(np.dtype(list(FIELDS.items())))


def _compiles(*functions: object) -> Callable[[Intrinsic], Intrinsic]:
    def register(intrinsic: Intrinsic) -> Intrinsic:
        INTRINSICS.update(dict.fromkeys(functions, intrinsic))
        return intrinsic

    return register


def _known(value: Value, what: str) -> Any:
    if value.known is UNKNOWN:
        raise UnsupportedError(f"Compiled code needs a constant as {what}.")
    return value.known


# Python's own


def _with_level(compile_operation: Any, operation: Any, code: Builder, *operands: Value) -> Value:
    if len(operands) != (1 if compile_operation is operators.unary else 2):
        raise UnsupportedError(f"{operation.__name__} takes another number of arguments.")
    result: Value = compile_operation(code, operation, *operands, code.level(Cause.OVERFLOW))
    return result


_each: Any
_ARITHMETIC = (
    operator.truediv,
    operator.floordiv,
    operator.mod,
    operator.pow,
    operator.lshift,
    operator.rshift,
)
for _each in (*integers.WRAPPING, *integers.BITWISE, *integers.PREDICATES, *_ARITHMETIC):
    INTRINSICS[_each] = functools.partial(_with_level, operators.binary, _each)
for _each in (operator.neg, operator.pos, operator.invert, operator.abs):
    INTRINSICS[_each] = functools.partial(_with_level, operators.unary, _each)
INTRINSICS |= {
    abs: INTRINSICS[operator.abs],
    len: operators.length,
    operator.not_: operators.negation,
    operator.index: lambda code, number: scalars.as_index(code, number),
    operator.getitem: operators.read_item,
    dict.__getitem__: operators.read_item,
    frozenset: lambda code, *items: (
        code.call(sets.frozen, *items)
        if items and is_a(items[0].type, frozenset)
        else code.call(sets.FrozenSet, *items)
    ),
    str: lambda code, value: code.call(text.as_text, value),
}


@_compiles(bool)
def _bool(code: Builder, value: Value = NONE) -> Value:
    return operators.truth(code, value)


@_compiles(int)
def _int(code: Builder, value: Value = _ZERO) -> Value:
    if is_a(value.type, str):
        return code.call(text.as_whole_number, value)
    if not scalars.is_number(value.type):
        return code.refuse("make an int of", value)
    return operators.folded(code, int, value) or scalars.cut_off(code, value)


@_compiles(float)
def _float(code: Builder, value: Value = _ZERO) -> Value:
    if result := operators.folded(code, float, value):
        return result
    return (
        scalars.as_float(code, value)
        if scalars.is_number(value.type)
        else code.refuse("make a float of", value)
    )


def _numpy_number(cls: type, code: Builder, number: Value) -> Value:
    return scalars.converted(code, number, np.dtype(cls), wraps=isinstance(number.type, Scalar))


for _each in (
    np.bool_,
    np.float32,
    np.float64,
    *(np.dtype(f"{kind}{size}").type for kind in "iu" for size in (1, 2, 4, 8)),
):
    INTRINSICS[_each] = functools.partial(_numpy_number, _each)


@_compiles(isinstance)
def _isinstance(code: Builder, value: Value, wanted: Value) -> Value:
    cls = _known(wanted, "the class for `isinstance`")
    try:
        return code.truth_of_tags(value, lambda each: is_a(each, cls))
    except TypeError:
        return code.refuse("test for", wanted)


@_compiles(type)
def _type(code: Builder, value: Value) -> Value:
    cls = value.type.python
    is_plain = isinstance(cls, type) and not isinstance(value.type, Record)
    return static(cls) if is_plain else code.refuse("tell the type of", value)


@_compiles(tuple)
def _tuple(code: Builder, items: Value | None = None) -> Value:
    if items is None or (
        is_tuple(items.type) and classes.is_in_library(classes.find_member(items.type, "__iter__"))
    ):
        return struct_of(tuple, items.items if items else ())
    return items if items.type.python is tuple else code.call(sequences.Tuple, items)


@_compiles(range)
def _range(code: Builder, first: Value, stop: Value | None = None, step: Value = _ONE) -> Value:
    limits = [
        scalars.as_index(code, each)
        for each in ((first, stop, step) if stop else (word(0), first, step))
    ]
    if any(each.type is types.NEVER for each in limits):
        return NO_VALUE
    if not step.known or step.known is UNKNOWN:
        code.require_that(f"ne i64 {limits[2].part}, 0", Cause.VALUE_ERROR)
    return struct_of(Range, limits)


@_compiles(slice)
def _slice(code: Builder, first: Value, stop: Value | None = None, step: Value = NONE) -> Value:
    return struct_of(Slice, (first, stop, step) if stop else (NONE, first, step))


@_compiles(next)
def _next(code: Builder, items: Value, *default: Value) -> Value:
    if not (isinstance(items.type, Struct) and isinstance(items.type.form, Generator)):
        return code.refuse("take the next item of", items)
    if items.items[0].type is not types.NONE:
        raise UnsupportedError("Compiled code takes `next` only of a new generator. Use a loop.")
    return code.call(functions.first_of, items, *default)


@_compiles(attributes.replace_fields)
def _replace(code: Builder, owner: Value, /, **changes: Value) -> Value:
    assert isinstance(owner.type, Struct)
    fields = dict(zip(classes.field_names(owner.type), owner.items, strict=True))
    if not changes.keys() <= fields.keys():
        return code.refuse("replace an unknown field of", owner)
    return struct_of(owner.type.form, (fields | changes).values())


# Words


def _on_words(instruction: str, code: Builder, left: Value, right: Value) -> Value:
    first, second = (_low_word(code, each).part for each in (left, right))
    if instruction == "lshr":
        code.require_that(f"ult i64 {second}, 64")
    return word(code.emit(f"{instruction} i64 {first}, {second}"))


for _each, _name in (
    (bits.wrapping_add, "add"),
    (bits.wrapping_multiply, "mul"),
    (bits.shift_right, "lshr"),
):
    INTRINSICS[_each] = functools.partial(_on_words, _name)


@_compiles(primitives.low_word)
def _low_word(code: Builder, number: Value) -> Value:
    return integers.truncated(code, _int(code, number))


def _counting(code: Builder, name: str, number: Value, *more: str) -> Value:
    kind = number.type.parts[0]
    count = code.intrinsic(f"llvm.{name}.{kind}", kind, *number.typed_parts, *more)
    return integers.truncated(code, Value(number.type, (count,)))


INTRINSICS |= {
    primitives.count_ones: lambda code, number: _counting(code, "ctpop", number),
    primitives.lowest_one: lambda code, number: _counting(code, "cttz", number, "i1 false"),
    primitives.as_wide_as: lambda code, number, other: code.cast(number, other.type),
    primitives.bits_of_float: lambda code, number: word(
        code.emit(f"bitcast double {number.part} to i64")
    ),
    primitives.position: memory.checked_index,
    primitives.items_from: memory.buffer_from,
    primitives.this_context: lambda code: Value(_CONTEXT, ("%context",)),
}


@_compiles(primitives.highest_one)
def _highest_one(code: Builder, number: Value) -> Value:
    zeros = _counting(code, "ctlz", number, "i1 false")
    return word(code.emit(f"sub i64 {integers.bits_of(number)}, {zeros.part}"))


@_compiles(primitives.c_function)
def _c_function(code: Builder, name: Value, *numbers: Value) -> Value:
    arguments = (f"double {scalars.as_float(code, each).part}" for each in numbers)
    return Value(types.FLOAT, (code.intrinsic(name.known, "double", *arguments),))


# Control


@_compiles(primitives.guard)
def _guard(code: Builder, condition: Value) -> Value:
    holds = operators.truth(code, condition)
    if holds.type is types.NEVER or holds.known is False:
        return code.give_up()
    if holds.known is UNKNOWN:
        code.require(code.bit_of(holds.part))
    return NONE


@_compiles(primitives.unsupported)
def _unsupported(code: Builder, advice: Value) -> Value:
    raise UnsupportedError(advice.known)


@_compiles(primitives.negative_power)
def _negative_power(code: Builder) -> Value:
    code.fail(Cause.NEGATIVE_POWER)
    return NO_VALUE


# Objects


@_compiles(primitives.Buffer)
def _buffer(code: Builder, count: Value) -> Value:
    return memory.new_buffer(code, code.new_type(primitives.Buffer), integers.narrowed(code, count))


@_compiles(primitives.has_fixed_hashes)
def _has_fixed_hashes(code: Builder, buffer: Value) -> Value:
    return flag(has_fixed_hash(buffer.type))


@_compiles(primitives.fields_of)
def _fields_of(code: Builder, owner: Value) -> Value:
    names = [each.name for each in dataclasses.fields(owner.type.python) if each.compare]
    fields = [attributes.read(code, owner, name) for name in names]
    return (
        NO_VALUE if any(each.type is types.NEVER for each in fields) else struct_of(tuple, fields)
    )


@_compiles(primitives.identity_of)
def _identity_of(code: Builder, owner: Value) -> Value:
    if isinstance(owner.type, Object):
        return word(code.emit(f"ptrtoint ptr {owner.part} to i64"))
    return word(owner.part) if isinstance(owner.type, types.Member) else code.refuse("hash", owner)


@_compiles(primitives.hash_of_bytes)
def _hash_of_bytes(code: Builder, array: Value) -> Value:
    """CPython's function for this needs no lock. It leaves two special cases to its caller."""
    function = code.load(types.POINTER, code.intrinsic("PyHash_GetFuncDef", "ptr")).part
    hashed = code.emit(f"call i64 {function}(ptr {array.part}, i64 {array.shape[0]})")
    code.require_that(f"ne i64 {hashed}, -1")
    return word(code.select(code.emit(f"icmp eq i64 {array.shape[0]}, 0"), "i64", "0", hashed))


# Arrays


def _dtype_named(given: Value) -> np.dtype[Any]:
    try:
        dtype: np.dtype[Any] = np.dtype(_known(given, "an array's type"))
    except TypeError as error:
        raise UnsupportedError(f"NumPy says: {error}.") from None
    return dtype


def _array_type(array: Value) -> Array:
    if not isinstance(array.type, Array):
        raise UnsupportedError(f"This needs an array, and not {array.type}.")
    return array.type


@_compiles(primitives.new_array)
def _new_array(code: Builder, shape: Value, dtype: Value, *models: Value) -> Value:
    lengths = [
        code.call(operator.index, each)
        for each in (shape.items if is_tuple(shape.type) else [shape])
    ]
    if not lengths or any(each.type is types.NEVER for each in lengths) or shape.type is types.BOOL:
        return code.refuse("take as a shape", shape)
    is_in_order = all(getattr(each.type, "is_in_order", True) for each in models)
    return memory.new_array(code, lengths, _dtype_named(dtype), is_in_order)


@_compiles(primitives.restrided)
def _restrided(
    code: Builder, array: Value, shape: Value, strides: Value, is_in_order: Value
) -> Value:
    kind = _array_type(array)
    lengths = [integers.narrowed(code, each).part for each in (*shape.items, *strides.items)]
    # A call does not pass a constant on, so only `True` and `False` themselves may stand here.
    return Value(
        Array(kind.dtype, len(shape.items), kind.is_writable, is_in_order.known is True),
        (array.part, *lengths),
    )


@_compiles(primitives.read_only)
def _read_only(code: Builder, array: Value) -> Value:
    kind = _array_type(array)
    return Value(Array(kind.dtype, kind.ndim, False, kind.is_in_order), array.parts)


@_compiles(primitives.as_bytes)
def _as_bytes(code: Builder, array: Value) -> Value:
    size = code.emit(f"mul i64 {array.shape[0]}, {_array_type(array).dtype.itemsize}")
    return Value(Array(np.dtype(np.uint8), 1), (array.part, size, "1"))


INTRINSICS |= {
    primitives.address: lambda code, array: word(code.emit(f"ptrtoint ptr {array.part} to i64")),
    primitives.is_in_order: lambda code, array: flag(_array_type(array).is_in_order),
    primitives.wrapped: lambda code, number, dtype: scalars.converted(
        code, number, _dtype_named(dtype), wraps=True
    ),
}


@_compiles(primitives.dtype_of)
def _dtype_of(code: Builder, function: Value, *operands: Value) -> Value:
    kinds = [each.type for each in operands]
    examples = [
        np.ones(2, each.dtype) if isinstance(each, Array) else scalars.example_of(each)
        for each in kinds
    ]
    return static(scalars.result_of(function.known, *examples).dtype)


@_compiles(primitives.item_result)
def _item_result(code: Builder, operation: Value, dtype: Value, *items: Value) -> Value:
    function, kind = operation.known, _dtype_named(dtype)
    if function is None:
        return scalars.converted(code, items[0], kind)
    if len(items) == 1:
        return scalars.unary(code, function, items[0], wraps=True)
    if function in integers.PREDICATES:
        return scalars.compare(code, function, *items)
    if function is operator.pow and (kind.kind == "f" or is_a(items[0].type, np.bool_)):
        # Only a square is sure to round alike on every processor.
        _guard(
            code,
            scalars.compare(code, operator.eq, items[1], word(2))
            if kind.kind == "f"
            else flag(False),
        )
        return scalars.in_numpy(code, operator.mul, items[0], items[0], kind, wraps=True)
    return scalars.in_numpy(code, function, items[0], items[1], kind, wraps=True)


def _inner_types(kind: Type) -> list[Type]:
    """Return the types of a sequence's items, or none if it is no sequence."""
    if isinstance(kind, Array):
        return [kind.item if kind.ndim == 1 else Array(kind.dtype, kind.ndim - 1)]
    if isinstance(kind, Object) and is_a(kind, list | tuple):
        buffer = kind.fields.get("_items")
        return list(
            (
                buffer.fields.get("item", types.NEVER)
                if isinstance(buffer, Object)
                else types.NEVER
            ).members
        )
    if isinstance(kind, Struct) and is_a(kind, tuple | range):
        return [member for item in kind.items for member in item.members] or [types.NEVER]
    return []


def _leaves(kind: Type, depth: int = 0) -> list[tuple[Type, int]]:
    if depth > 4:
        raise UnsupportedError("Compiled code makes arrays of at most four dimensions.")
    return [leaf for inner in _inner_types(kind) for leaf in _leaves(inner, depth + 1)] or [
        (kind, depth)
    ]


@_compiles(primitives.nesting_of)
def _nesting_of(code: Builder, items: Value) -> Value:
    return struct_of(tuple, [word(0)] * max(depth for _, depth in _leaves(items.type)))


@_compiles(primitives.common_dtype)
def _common_dtype(code: Builder, items: Value) -> Value:
    kinds = [kind for kind, _ in _leaves(items.type) if kind is not types.NEVER]
    if not all(map(scalars.is_number, kinds)):
        raise UnsupportedError("Compiled code makes arrays only of numbers.")
    return static(np.array(list(map(scalars.example_of, kinds))).dtype)


# The collector's


@_compiles(primitives.peek)
def _peek(code: Builder, address: Value) -> Value:
    return word(
        code.emit(f"load volatile i64, ptr {code.emit(f'inttoptr i64 {address.part} to ptr')}")
    )


@_compiles(primitives.poke)
def _poke(code: Builder, address: Value, value: Value) -> Value:
    code.store(value, code.emit(f"inttoptr i64 {address.part} to ptr"))
    return NONE


@_compiles(primitives.stack_top)
def _stack_top(code: Builder) -> Value:
    code.intrinsic("llvm.eh.unwind.init", "void")
    return word(code.emit(f"ptrtoint ptr {code.intrinsic('llvm.stacksave.p0', 'ptr')} to i64"))
