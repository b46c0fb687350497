"""The compiled twins of `lanes`, in LLVM's own vectors, which it fits to any processor."""

import functools
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils

from spielbaum.native.lanes import DENSE_UNITS, LANES, LEVEL_ONE, ONE, WEIGHT_ONE

_SHORT, _INT, _WORD = ir.IntType(16), ir.IntType(32), ir.IntType(64)
_CHAINS = 2  # Sums that a dense layer keeps apart, so that none waits for another.
_PART = 16  # Lanes of one multiplication, whose neighbouring products are added at once.


def _are_rows(*arrays: Any) -> bool:
    return all(each.dtype == types.int16 and each.layout == "C" for each in arrays)


def _arrays(context: Any, builder: Any, signature: Any, arguments: Any) -> list[Any]:
    return [
        context.make_array(kind)(context, builder, value)
        for kind, value in zip(signature.args, arguments, strict=True)
        if isinstance(kind, types.Array)
    ]


def _address(builder: Any, array: Any, index: Any, lanes: int) -> Any:
    vector = ir.VectorType(array.data.type.pointee, lanes)
    return builder.bitcast(builder.gep(array.data, [index]), vector.as_pointer())


def _load(builder: Any, array: Any, index: Any, lanes: int) -> Any:
    return builder.load(_address(builder, array, index, lanes), align=2)


def in_every_lane(builder: Any, value: Any, lanes: int) -> Any:
    first = builder.insert_element(ir.VectorType(value.type, lanes)(None), value, _INT(0))
    return builder.shuffle_vector(first, first, ir.VectorType(_INT, lanes)(None))


def add_rows(_: Any, sums: Any, table: Any, changes: Any, count: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        into, rows, listed = _arrays(context, builder, signature, arguments)
        width = builder.extract_value(into.shape, 0)
        tile = cgutils.alloca_once(builder, ir.VectorType(_SHORT, LANES))  # Becomes registers.
        with cgutils.for_range_slice(builder, _WORD(0), width, _WORD(LANES)) as (begin, _):
            builder.store(_load(builder, into, begin, LANES), tile)
            with cgutils.for_range(builder, arguments[3]) as loop:
                change = builder.load(builder.gep(listed.data, [loop.index]))
                at = builder.add(builder.mul(builder.lshr(change, _WORD(1)), width), begin)
                row = _load(builder, rows, at, LANES)
                # A sign to multiply by, since a branch here could not be predicted.
                odd = builder.trunc(builder.and_(change, _WORD(1)), _SHORT)
                sign = in_every_lane(builder, builder.sub(_SHORT(1), builder.add(odd, odd)), LANES)
                builder.store(builder.add(builder.load(tile), builder.mul(row, sign)), tile)
            builder.store(builder.load(tile), _address(builder, into, begin, LANES), align=2)

    fits = _are_rows(sums, table) and changes.dtype == types.int64
    return (types.void(sums, table, changes, types.int64), emit) if fits else None


def squared_dot(_: Any, sums: Any, weights: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        rows = _arrays(context, builder, signature, arguments)
        # A 32-bit lane has room for 260 terms, and takes one in eight.
        pairs, wide = ir.VectorType(_INT, _PART // 2), ir.VectorType(_WORD, _PART // 2)
        total = cgutils.alloca_once_value(builder, pairs(None))
        width = rows[0].nitems
        with cgutils.for_range_slice(builder, _WORD(0), width, _WORD(LANES)) as (begin, _):
            for part in range(0, LANES, _PART):
                at = builder.add(begin, _WORD(part))
                loaded = (_load(builder, row, at, _PART) for row in rows)
                builder.store(builder.add(builder.load(total), _terms(builder, *loaded)), total)
        return _added_up(builder, builder.sext(builder.load(total), wide))

    return (types.int64(sums, weights), emit) if _are_rows(sums, weights) else None


def _terms(builder: Any, sums: Any, weights: Any) -> Any:
    """Return `(x * weight) * x`, added in pairs. The first product fits 16 bits."""
    sums = _clipped(builder, sums)
    return _pair_products(builder, builder.mul(sums, weights), sums)


def multiply_halves(_: Any, sums: Any, products: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        given, into = _arrays(context, builder, signature, arguments)
        half = into.nitems
        lanes = LANES // 2
        with cgutils.for_range_slice(builder, _WORD(0), half, _WORD(lanes)) as (begin, _):
            halves = (_load(builder, given, at, lanes) for at in (begin, builder.add(begin, half)))
            product = builder.mul(*(_clipped(builder, each) for each in halves))
            product = builder.add(product, filled(product, LEVEL_ONE // 2))
            product = builder.udiv(product, filled(product, LEVEL_ONE))
            builder.store(product, _address(builder, into, begin, lanes), align=2)

    return (types.void(sums, products), emit) if _are_rows(sums, products) else None


def dense_layer(_: Any, inputs: Any, weights: Any, biases: Any, outputs: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        given, table, offsets, into = _arrays(context, builder, signature, arguments)
        shorts = ir.VectorType(_SHORT, 2 * DENSE_UNITS)
        sums = _load(builder, offsets, _WORD(0), DENSE_UNITS)
        totals = [cgutils.alloca_once_value(builder, sums.type(None)) for _ in range(_CHAINS)]
        _forget_contents(builder, given)
        step = _WORD(2 * _CHAINS)
        with cgutils.for_range_slice(builder, _WORD(0), given.nitems, step) as (begin, _):
            for chain, total in enumerate(totals):
                at = builder.add(begin, _WORD(2 * chain))
                pair = builder.bitcast(_load(builder, given, at, 2), _INT)
                pairs = builder.bitcast(in_every_lane(builder, pair, DENSE_UNITS), shorts)
                row = _load(builder, table, builder.mul(at, _WORD(DENSE_UNITS)), shorts.count)
                terms = _pair_products(builder, pairs, row)
                builder.store(builder.add(builder.load(total), terms), total)
        sums = functools.reduce(builder.add, map(builder.load, totals), sums)
        levels = _clipped(builder, builder.ashr(sums, filled(sums, WEIGHT_ONE.bit_length() - 1)))
        levels = builder.trunc(levels, ir.VectorType(_SHORT, DENSE_UNITS))
        builder.store(levels, _address(builder, into, _WORD(0), DENSE_UNITS), align=2)

    fits = _are_rows(inputs, weights, outputs) and biases.dtype == types.int32
    return (types.void(inputs, weights, biases, outputs), emit) if fits else None


def dense_output(_: Any, inputs: Any, weights: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        rows = _arrays(context, builder, signature, arguments)
        _forget_contents(builder, rows[0])
        loaded = (_load(builder, row, _WORD(0), DENSE_UNITS) for row in rows)
        return _added_up(builder, _pair_products(builder, *loaded))

    return (types.int32(inputs, weights), emit) if _are_rows(inputs, weights) else None


def _added_up(builder: Any, vector: Any) -> Any:
    shape = ir.FunctionType(vector.type.element, [vector.type])
    name = f"llvm.vector.reduce.add.v{vector.type.count}{vector.type.element}"
    return builder.call(cgutils.get_or_insert_function(builder.module, shape, name), [vector])


def _forget_contents(builder: Any, array: Any) -> None:
    """Hide the numbers from LLVM. If it knew them to be positive, it would miss a `pmaddwd`."""
    shape = ir.FunctionType(ir.VoidType(), [array.data.type])
    builder.asm(shape, "", "r,~{memory}", [array.data], side_effect=True)


def filled(like: Any, number: int) -> Any:
    return like.type([number] * like.type.count)


def _clipped(builder: Any, sums: Any) -> Any:
    for comparison, bound in ((">", filled(sums, 0)), ("<", filled(sums, ONE))):
        sums = builder.select(builder.icmp_signed(comparison, sums, bound), sums, bound)
    return sums


def _pair_products(builder: Any, left: Any, right: Any) -> Any:
    """Return products of 32 bits, with neighbours added, as `machines` works them out."""
    lanes = left.type.count
    shape = ir.FunctionType(ir.VectorType(_INT, lanes // 2), [left.type, right.type])
    function = cgutils.get_or_insert_function(builder.module, shape, f"pair_products.{lanes}")
    return builder.call(function, [left, right])
