"""The compiled twins of `bit_matrices`, in LLVM's own vectors, which it fits to any processor.

A matrix is three vectors of eight rows. LLVM would take one vector of 24 apart at every branch.
"""

# mypy: allow-subclassing-any, allow-untyped-decorators

import functools
import operator
from collections.abc import Iterable
from typing import Any

import numba
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.typing.templates import AbstractTemplate, signature
from numba.extending import models, register_model

from spielbaum.native.bit_matrices import MATRIX_ROWS
from spielbaum.native.compiler.pipeline import extensions
from spielbaum.native.compiler.vector_code import filled, in_every_lane

_ROW, _WORD = ir.IntType(32), ir.IntType(64)
_BAND = ir.VectorType(_ROW, 8)
_BANDS = ir.ArrayType(_BAND, MATRIX_ROWS // 8)
_INSTRUCTIONS: dict[Any, str] = {
    **dict.fromkeys((operator.and_, operator.iand), "and_"),
    **dict.fromkeys((operator.or_, operator.ior), "or_"),
    operator.xor: "xor",
    operator.rshift: "lshr",
    operator.invert: "not_",
}


class _MatrixType(types.Type):
    pass


MATRIX = _MatrixType("matrix")


@register_model(_MatrixType)
def _matrix_model(manager: Any, kind: _MatrixType) -> Any:
    return models.PrimitiveModel(manager, kind, _BANDS)


def _bands_of(builder: Any, value: Any) -> list[Any]:
    """Return the vectors of a matrix, or of one that has this word in every row."""
    if value.type == _ROW:
        return [in_every_lane(builder, value, 8)] * _BANDS.count
    return list(cgutils.unpack_tuple(builder, value))


class _Operator(AbstractTemplate):
    def generic(self, operands: Any, _keywords: Any) -> Any:
        kinds = (each if each == MATRIX else types.uint32 for each in operands)
        return signature(MATRIX, *kinds) if operands[0] == MATRIX else None


def _code_of(instruction: str) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, operands: Any) -> Any:
        bands = (_bands_of(builder, each) for each in operands)
        return cgutils.pack_array(builder, list(map(getattr(builder, instruction), *bands)))

    return emit


def _addresses(context: Any, builder: Any, words: Any, arguments: Any) -> list[Any]:
    array = context.make_array(words)(context, builder, arguments[0])
    at = arguments[1]
    for row in (0, MATRIX_ROWS - 1) if numba.config.BOUNDSCHECK else ():
        cgutils.do_boundscheck(context, builder, builder.add(at, _WORD(row)), array.nitems)
    first = builder.bitcast(builder.gep(array.data, [at]), _BAND.as_pointer())
    return [builder.gep(first, [_WORD(band)]) for band in range(_BANDS.count)]


def _are_words(words: Any) -> bool:
    return (words.dtype, words.ndim, words.layout) == (types.uint32, 1, "C")


def load_matrix(_: Any, words: Any, at: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        addresses = _addresses(context, builder, words, arguments)
        return cgutils.pack_array(builder, [builder.load(each, align=4) for each in addresses])

    return (MATRIX(words, types.int64), emit) if _are_words(words) else None


def store_matrix(_: Any, words: Any, at: Any, matrix: Any) -> Any:
    def emit(context: Any, builder: Any, _signature: Any, arguments: Any) -> None:
        addresses = _addresses(context, builder, words, arguments)
        for band, address in zip(_bands_of(builder, arguments[2]), addresses, strict=True):
            builder.store(band, address, align=4)

    return (types.void(words, types.int64, MATRIX), emit) if _are_words(words) else None


def has_bits(_: Any, matrix: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        joined = functools.reduce(builder.or_, _bands_of(builder, arguments[0]))
        return cgutils.is_not_null(builder, builder.bitcast(joined, ir.IntType(8 * 32)))

    return types.boolean(MATRIX), emit


def next_rows(_: Any, matrix: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        bands = _bands_of(builder, arguments[0])
        pairs = zip(bands, [*bands[1:], _BAND(None)], strict=True)
        moved = [_picked(builder, band, below, range(1, 9)) for band, below in pairs]
        return cgutils.pack_array(builder, moved)

    return MATRIX(MATRIX), emit


def transposed(_: Any, matrix: Any) -> Any:
    def emit(_context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        bands = _bands_of(builder, arguments[0])
        bands = [_blocks_of_column(builder, bands, column) for column in range(len(bands))]
        for size, left_half in ((4, 0x0F0F0F), (2, 0x333333), (1, 0x555555)):
            bands = [_with_corners_swapped(builder, each, size, left_half) for each in bands]
        return cgutils.pack_array(builder, bands)

    return MATRIX(MATRIX), emit


def _blocks_of_column(builder: Any, bands: list[Any], column: int) -> Any:
    """Return a column of blocks of 8 × 8 bits as a row of them."""
    blocks = (builder.lshr(each, filled(each, 8 * column)) for each in bands)
    blocks = (builder.and_(each, filled(each, 255)) for each in blocks)
    placed = (builder.shl(each, filled(each, 8 * at)) for at, each in enumerate(blocks))
    return functools.reduce(builder.or_, placed)


def _with_corners_swapped(builder: Any, band: Any, size: int, left_half: int) -> Any:
    """In each block of twice this size, swap the two quarters that lie off its diagonal."""
    others = _picked(builder, band, band, (row ^ size for row in range(8)))
    rightwards, leftwards = (
        move(others, filled(band, size)) for move in (builder.shl, builder.lshr)
    )
    is_lower = [bool(row & size) for row in range(8)]
    moved = _picked(builder, rightwards, leftwards, (row + 8 * is_lower[row] for row in range(8)))
    changing = _BAND([left_half if each else left_half << size for each in is_lower])
    return builder.xor(band, builder.and_(builder.xor(band, moved), changing))


def _picked(builder: Any, first: Any, second: Any, rows: Iterable[int]) -> Any:
    """Return these eight of the sixteen rows of two vectors."""
    return builder.shuffle_vector(first, second, _BAND(list(rows)))


with extensions() as (_typing, _lowering):
    for _function, _instruction in _INSTRUCTIONS.items():
        _typing.register_global(_function)(type("Operator", (_Operator,), {}))
        for _operands in ((MATRIX,), (MATRIX, MATRIX), (MATRIX, types.uint32)):
            _lowering.lower(_function, *_operands)(_code_of(_instruction))
