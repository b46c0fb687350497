"""The compiled twins of the primitives in `bits`, `memory` and their like, in LLVM's terms."""

from collections.abc import Callable
from typing import Any

import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.cpython.builtins import max_vararg, min_vararg
from numba.extending import intrinsic
from numba.np.arrayobj import populate_array

from spielbaum.native import atomics, bit_matrices, bits, callback, lanes, memory, stopping
from spielbaum.native.compiler import matrix_code, vector_code

TWINS: dict[Callable[..., Any], Any] = {}
_WORD = ir.IntType(64)
_BYTE = ir.IntType(8)


def _twin_of(plain: Callable[..., Any]) -> Callable[[Callable[..., Any]], None]:
    """Register a typing function, which returns a signature and the code to emit for it."""

    def register(typing: Callable[..., Any]) -> None:
        TWINS[plain] = intrinsic(prefer_literal=True)(typing)

    return register


def _on_words(plain: Callable[..., int], emit: Callable[..., Any]) -> None:
    """Register a twin that takes one or two words and returns one."""

    def typed(*operands: Any) -> Any:
        if not all(isinstance(each, types.Integer) for each in operands):
            return None
        signature = types.int64(*[types.int64] * len(operands))
        return signature, lambda _context, builder, _signature, words: emit(builder, *words)

    if plain.__code__.co_argcount == 1:
        _twin_of(plain)(lambda _, word: typed(word))
    else:
        _twin_of(plain)(lambda _, left, right: typed(left, right))


def _machines_own(name: str, result: Any) -> Callable[..., Any]:
    """Return what emits a call of a function that `machines` defines for each machine."""

    def emit(builder: Any, *operands: Any) -> Any:
        shape = ir.FunctionType(result, [each.type for each in operands])
        return builder.call(cgutils.get_or_insert_function(builder.module, shape, name), operands)

    return emit


_on_words(bits.popcount, lambda builder, word: builder.ctpop(word))
_on_words(bits.lowest_bit, lambda builder, word: builder.cttz(word, ir.IntType(1)(0)))
_on_words(bits.nth_bit, _machines_own("nth_bit", _WORD))
_on_words(bits.shift_right, lambda builder, word, places: builder.lshr(word, places))
_on_words(bits.wrapping_add, lambda builder, left, right: builder.add(left, right))
_on_words(bits.wrapping_multiply, lambda builder, left, right: builder.mul(left, right))
_twin_of(lanes.add_rows)(vector_code.add_rows)
_twin_of(lanes.squared_dot)(vector_code.squared_dot)
_twin_of(lanes.multiply_halves)(vector_code.multiply_halves)
_twin_of(lanes.dense_layer)(vector_code.dense_layer)
_twin_of(lanes.dense_output)(vector_code.dense_output)
_twin_of(bit_matrices.load_matrix)(matrix_code.load_matrix)
_twin_of(bit_matrices.store_matrix)(matrix_code.store_matrix)
_twin_of(bit_matrices.has_bits)(matrix_code.has_bits)
_twin_of(bit_matrices.next_rows)(matrix_code.next_rows)
_twin_of(bit_matrices.transposed)(matrix_code.transposed)


def _to_int64(_: Any, number: Any) -> Any:
    """Stand in for `int`, which in Numba leaves an unsigned or narrow integer as it is."""
    given = number.type if isinstance(number, types.Optional) else number
    if not isinstance(given, types.Number | types.Boolean):
        return None

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return context.cast(builder, arguments[0], signature.args[0], types.int64)

    return types.int64(number), emit


def _of_any_count(of_a_tuple: Any) -> Any:
    """Return a stand-in for `min` or `max` of numbers or a tuple, which is quicker to compile."""

    def typed(typing: Any, *given: Any) -> Any:
        packed = types.StarArgTuple.from_types(list(map(types.unliteral, given)))
        if len(given) > 1:
            return of_a_tuple._defn(typing, packed)
        inner, emit_inner = of_a_tuple._defn(typing, packed[0])

        def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
            return emit_inner(context, builder, inner, [builder.extract_value(arguments[0], 0)])

        return inner.return_type(packed), emit

    return intrinsic(typed)


BUILT_INS = {
    "int": intrinsic(_to_int64),
    "min": _of_any_count(min_vararg),
    "max": _of_any_count(max_vararg),
}


@_twin_of(stopping.stopped)
def _stopped(_: Any, cell: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        address = context.make_array(cell)(context, builder, arguments[0]).data
        return cgutils.is_not_null(builder, _machines_own("stop_flag", _BYTE)(builder, address))

    return types.boolean(cell), emit


@_twin_of(atomics.atomic_add)
def _atomic_add(_: Any, record: Any, field: Any, amount: Any) -> Any:
    if not isinstance(field, types.StringLiteral):
        return None
    kind = record.typeof(field.literal_value)
    offset = record.offset(field.literal_value)

    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        address = cgutils.get_record_member(builder, arguments[0], offset, arguments[2].type)
        operation = "fadd" if isinstance(kind, types.Float) else "add"
        builder.atomic_rmw(operation, address, arguments[2], "monotonic")

    return types.void(record, field, kind), emit


@_twin_of(atomics.claim)
def _claim(_: Any, record: Any, field: Any, value: Any) -> Any:
    if not isinstance(field, types.StringLiteral):
        return None
    kind = record.typeof(field.literal_value)
    offset = record.offset(field.literal_value)

    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        new = arguments[2]
        address = cgutils.get_record_member(builder, arguments[0], offset, new.type)
        return builder.extract_value(builder.cmpxchg(address, new.type(0), new, "monotonic"), 1)

    return types.boolean(record, field, kind), emit


@_twin_of(atomics.fence)
def _fence(_: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, _arguments: Any) -> None:
        builder.fence("acq_rel")

    return types.void(), emit


@_twin_of(callback.call_back)
def _call_back(_: Any, address: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        shape = ir.FunctionType(_WORD, [])
        return builder.call(builder.inttoptr(arguments[0], shape.as_pointer()), [])

    return types.int64(types.int64), emit


@_twin_of(memory.address_of)
def _address_of(_: Any, record: Any) -> Any:
    return types.int64(record), lambda _, builder, __, values: builder.ptrtoint(values[0], _WORD)


@_twin_of(memory.size_of)
def _size_of(_: Any, record: Any) -> Any:
    return types.int64(record), lambda *_: _WORD(record.size)


@_twin_of(memory.word_at)
def _word_at(_: Any, record: Any, offset: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        word = cgutils.alloca_once(builder, _WORD, zfill=True)  # The last may be only a part.
        left = builder.sub(_WORD(record.size), arguments[1])
        count = builder.select(builder.icmp_signed("<", left, _WORD(8)), left, _WORD(8))
        source = builder.gep(arguments[0], [_WORD(0), arguments[1]])
        cgutils.raw_memcpy(builder, word, source, count, 1)
        return builder.load(word)

    return types.int64(record, types.int64), emit


@_twin_of(memory.prefetch)
def _prefetch(_: Any, array: Any, index: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        flag = ir.IntType(32)
        shape = ir.FunctionType(ir.VoidType(), [data.type, flag, flag, flag])
        fetch = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
        # To be read, into the nearest cache, as data.
        builder.call(fetch, [builder.gep(data, [arguments[1]]), flag(0), flag(3), flag(1)])

    return types.void(array, types.int64), emit


@_twin_of(memory.unsigned)
def _unsigned(_: Any, index: Any) -> Any:
    return types.uint64(types.int64), lambda _context, _builder, _signature, words: words[0]


@_twin_of(memory.copy_record)
def _copy_record(_: Any, target: Any, source: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        cgutils.raw_memcpy(builder, *arguments, _WORD(1), target.size)

    return (types.void(target, source), emit) if target == source else None


@_twin_of(memory.copy_items)
def _copy_items(_: Any, target: Any, source: Any, count: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        into = context.make_array(target)(context, builder, arguments[0])
        out_of = context.make_array(source)(context, builder, arguments[1])
        if numba.config.BOUNDSCHECK:
            is_shorter = builder.icmp_signed("<", into.nitems, out_of.nitems)
            room = builder.select(is_shorter, into.nitems, out_of.nitems)
            with builder.if_then(builder.icmp_unsigned(">", arguments[2], room)):
                context.call_conv.return_user_exc(builder, IndexError, ("index is out of bounds",))
        size = context.get_abi_sizeof(context.get_data_type(target.dtype))
        cgutils.raw_memcpy(builder, into.data, out_of.data, arguments[2], size)

    alike = target.dtype == source.dtype and target.layout == source.layout == "C"
    return (types.void(target, source, types.int64), emit) if alike else None


@_twin_of(memory.scratch)
def _scratch(_: Any, count: Any, dtype: Any) -> Any:
    if not isinstance(count, types.IntegerLiteral):
        return None
    buffer_type = types.Array(dtype.instance_type, 1, "C")

    def emit(context: Any, builder: Any, _signature: Any, _arguments: Any) -> Any:
        item = context.get_data_type(buffer_type.dtype)
        size = context.get_abi_sizeof(item)
        with builder.goto_entry_block():  # `alloca_once` would also fill it with zeros.
            room = builder.alloca(ir.ArrayType(item, count.literal_value))
        buffer = context.make_array(buffer_type)(context, builder)
        data = builder.bitcast(room, item.as_pointer())
        shape, strides = [_WORD(count.literal_value)], [_WORD(size)]
        populate_array(buffer, data, shape, strides, size, meminfo=None)
        return buffer._getvalue()

    return buffer_type(count, dtype), emit
