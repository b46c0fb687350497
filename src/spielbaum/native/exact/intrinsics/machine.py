"""The intrinsics for the library's primitives on numbers, faults, objects and the heap."""

import dataclasses
import functools

import numpy as np

from spielbaum.native import bits, keeping, packing
from spielbaum.native.context_fields import FIELDS
from spielbaum.native.exact import (
    array_items,
    attributes,
    integers,
    numeric,
    objects,
    operators,
    types,
)
from spielbaum.native.exact.builder import ANY_ORDER, KEEPS, Builder
from spielbaum.native.exact.hash_kinds import has_fixed_hash, has_random_hash
from spielbaum.native.exact.intrinsics.registry import compiles
from spielbaum.native.exact.library import primitives
from spielbaum.native.exact.types import Object, RecordType, UnsupportedError
from spielbaum.native.exact.values import (
    NO_VALUE,
    NONE,
    UNKNOWN,
    Value,
    flag,
    has_no_value,
    is_tuple,
    struct_of,
    word,
)
from spielbaum.native.faults import Cause

_CONTEXT = RecordType(np.dtype(list(FIELDS.items())))


# Numbers


def _on_words(instruction: str, code: Builder, left: Value, right: Value) -> Value:
    first, second = (_low_word(code, each).part for each in (left, right))
    if instruction == "lshr":
        code.require_that(f"ult i64 {second}, 64")
    return word(code.emit(f"{instruction} i64 {first}, {second}"))


compiles(bits.wrapping_add)(functools.partial(_on_words, "add"))
compiles(bits.wrapping_multiply)(functools.partial(_on_words, "mul"))
compiles(bits.shift_right)(functools.partial(_on_words, "lshr"))


@compiles(primitives.low_word)
def _low_word(code: Builder, number: Value) -> Value:
    return integers.truncated(code, code.call(int, number))


def _counting(code: Builder, name: str, number: Value, *more: str) -> Value:
    """Call one of LLVM's functions that count bits, and return the count as a word."""
    kind = number.type.parts[0]
    count = code.intrinsic(f"llvm.{name}.{kind}", kind, *number.typed_parts, *more)
    return integers.truncated(code, Value(number.type, (count,)))


@compiles(primitives.count_ones)
def _count_ones(code: Builder, number: Value) -> Value:
    return _counting(code, "ctpop", number)


@compiles(primitives.lowest_one)
def _lowest_one(code: Builder, number: Value) -> Value:
    return _counting(code, "cttz", number, "i1 false")


@compiles(primitives.highest_one)
def _highest_one(code: Builder, number: Value) -> Value:
    zeros = _counting(code, "ctlz", number, "i1 false")
    return word(code.emit(f"sub i64 {integers.bits_of(number)}, {zeros.part}"))


@compiles(primitives.as_wide_as)
def _as_wide_as(code: Builder, number: Value, other: Value) -> Value:
    return code.cast(number, other.type)


@compiles(primitives.bits_of_float)
def _bits_of_float(code: Builder, number: Value) -> Value:
    return word(code.emit(f"bitcast double {number.part} to i64"))


@compiles(primitives.c_function)
def _c_function(code: Builder, name: Value, *numbers: Value) -> Value:
    arguments = (f"double {numeric.as_float(code, each).part}" for each in numbers)
    return Value(types.FLOAT, (code.intrinsic(name.known, "double", *arguments),))


# Control


@compiles(primitives.guard)
def guard(code: Builder, condition: Value) -> Value:
    holds = operators.truth(code, condition)
    if holds.type is types.NEVER or holds.known is False:
        return code.give_up()
    if holds.known is UNKNOWN:
        code.require(code.bit_of(holds.part))
    return NONE


@compiles(primitives.unsupported, packing.does_not_compile)
def _unsupported(code: Builder, advice: Value) -> Value:
    raise UnsupportedError(advice.known)


@compiles(primitives.negative_power)
def _negative_power(code: Builder) -> Value:
    code.fail(Cause.NEGATIVE_POWER)
    return NO_VALUE


# Objects


compiles(primitives.position)(array_items.checked_index)
compiles(primitives.copy_items)(objects.copy_items)
compiles(primitives.items_from)(objects.buffer_from)


@compiles(primitives.Buffer)
def _buffer(code: Builder, count: Value) -> Value:
    return objects.new_buffer(
        code, code.new_type(primitives.Buffer), integers.narrowed(code, count)
    )


@compiles(primitives.has_fixed_hashes)
def _has_fixed_hashes(code: Builder, buffer: Value) -> Value:
    return flag(has_fixed_hash(buffer.type))


@compiles(primitives.require_an_order)
def _require_an_order(code: Builder, keys: Value) -> Value:
    assert isinstance(keys.type, Object)
    if has_fixed_hash(keys.type):
        return NONE
    if not (code.program.manner.takes_any_order and has_random_hash(keys.type.fields["item"])):
        raise UnsupportedError(
            "The order of this set may differ from run to run. Go through sorted(...) of it."
        )
    code.block.notes.append(ANY_ORDER)
    return NONE


@compiles(primitives.has_fixed_length)
def _has_fixed_length(code: Builder, value: Value) -> Value:
    return flag(is_tuple(value.type))


@compiles(primitives.fields_of)
def _fields_of(code: Builder, owner: Value) -> Value:
    names = [each.name for each in dataclasses.fields(owner.type.python) if each.compare]
    fields = [attributes.read(code, owner, name) for name in names]
    return NO_VALUE if has_no_value(*fields) else struct_of(tuple, fields)


@compiles(primitives.identity_of)
def _identity_of(code: Builder, owner: Value) -> Value:
    if isinstance(owner.type, Object):
        return word(code.emit(f"ptrtoint ptr {owner.part} to i64"))
    return word(owner.part) if isinstance(owner.type, types.Member) else code.refuse("hash", owner)


@compiles(primitives.hash_of_bytes)
def _hash_of_bytes(code: Builder, array: Value) -> Value:
    """Call CPython's function, which needs no lock and leaves two special cases to its caller."""
    function = code.load(types.POINTER, code.intrinsic("PyHash_GetFuncDef", "ptr")).part
    hashed = code.emit(f"call i64 {function}(ptr {array.part}, i64 {array.shape[0]})")
    code.require_that(f"ne i64 {hashed}, -1")
    is_empty = code.emit(f"icmp eq i64 {array.shape[0]}, 0")
    return word(code.select(is_empty, "i64", "0", hashed))


# The collector


@compiles(primitives.this_context)
def _this_context(code: Builder) -> Value:
    return Value(_CONTEXT, ("%context",))


@compiles(keeping.kept)
def _kept(code: Builder, make: Value) -> Value:
    code.block.notes.append(KEEPS)
    kind = code.program.object_type((code.frame.path, KEEPS), objects.Box)
    box = Value(kind, (code.read_context("kept", types.POINTER),))

    def make_and_keep() -> Value:
        made = code.call_value(make, [], {})
        if not has_no_value(made):
            code.write_context("kept", objects.new_box(code, KEEPS, made).part, types.POINTER)
        return made

    is_new = code.boolean(code.emit(f"icmp eq ptr {box.part}, null"))
    return code.either(is_new, make_and_keep, lambda: objects.read_field(code, box, "value"))


@compiles(primitives.peek)
def _peek(code: Builder, address: Value) -> Value:
    pointer = code.emit(f"inttoptr i64 {address.part} to ptr")
    return word(code.emit(f"load volatile i64, ptr {pointer}"))


@compiles(primitives.poke)
def _poke(code: Builder, address: Value, value: Value) -> Value:
    code.store(value, code.emit(f"inttoptr i64 {address.part} to ptr"))
    return NONE


@compiles(primitives.stack_top)
def _stack_top(code: Builder) -> Value:
    code.intrinsic("llvm.eh.unwind.init", "void")
    return word(code.stack_pointer())
