"""Numba's values in rows of 64-bit words, and the C function through which Python passes them."""

from collections.abc import Iterator
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.np.arrayobj import populate_array

from spielbaum.native.compiler.game_type import GameType
from spielbaum.native.compiler.target import TARGET

WORD = ir.IntType(64)
_STATUS = ir.IntType(32)


def by_row(compiled: Any) -> Any:
    """Return the library of `by_row`, which calls a kernel as `native.entry` describes."""
    context = TARGET.target_context.subtarget(enable_nrt=False)
    library = context.codegen().create_library("by_row")
    library.add_linking_library(compiled.library)
    module = library.create_ir_module("by_row")
    function = ir.Function(module, ir.FunctionType(_STATUS, [WORD.as_pointer()]), "by_row")
    with context.push_code_library(library):
        _call_by_row(context, ir.IRBuilder(function.append_basic_block()), compiled)
    library.add_ir_module(module)
    return library


def _call_by_row(context: Any, builder: Any, compiled: Any) -> None:
    (row,) = builder.function.args
    places = places_in(builder, row)
    values = [loaded(context, builder, each, places) for each in compiled.signature.args]
    status, result = context.call_internal_no_propagate(
        builder, compiled.fndesc, compiled.signature, values
    )
    with cgutils.if_unlikely(builder, status.is_error):
        exception = builder.load(status.excinfoptr)
        address = builder.ptrtoint(builder.extract_value(exception, 0), WORD)
        length = builder.zext(builder.extract_value(exception, 1), WORD)
        store_parts(builder, row, [address, length])
        builder.ret(_STATUS(1))
    store_parts(builder, row, parts_of(context, builder, compiled.signature.return_type, result))
    builder.ret(_STATUS(0))


def layout_in_a_row(kind: Any) -> str:
    """Return the words that a value of this type takes, as a format of `struct`."""
    kind = types.unliteral(kind)
    match kind:
        case types.BaseTuple():
            return "".join(map(layout_in_a_row, kind))
        case types.Array():
            return f"{1 + 2 * kind.ndim}q"
        case types.NoneType():
            return ""
        case types.Boolean():
            return "?7x"
        case types.Float():
            return "d"
        case types.Integer(signed=False) | types.Record():
            return "Q"
        case types.Integer():
            return "q"
    raise TypeError(f"A kernel that Python calls can neither take nor return {kind}.")


def places_in(builder: Any, row: Any, first: int = 0) -> Iterator[Any]:
    """Yield the addresses of a row's words."""
    words = builder.bitcast(row, WORD.as_pointer())
    return (builder.gep(words, [WORD(at)]) for at in range(first, 2**31))


def store_parts(builder: Any, row: Any, parts: list[Any]) -> None:
    for part, place in zip(parts, places_in(builder, row), strict=False):
        builder.store(part, builder.bitcast(place, part.type.as_pointer()))


def _widest(kind: Any) -> Any:
    return types.float64 if isinstance(kind, types.Float) else types.int64


def parts_of(context: Any, builder: Any, kind: Any, value: Any) -> list[Any]:
    """Return a number, a record, a flat array or a tuple of them as parts of a word each."""
    if isinstance(kind, types.BaseTuple):
        items = zip(kind, cgutils.unpack_tuple(builder, value, len(kind)), strict=True)
        return [part for item in items for part in parts_of(context, builder, *item)]
    if isinstance(kind, types.Record):
        return [builder.bitcast(value, cgutils.voidptr_t)]
    if isinstance(kind, types.Array):
        array = context.make_array(kind)(context, builder, value)
        stride = context.get_abi_sizeof(context.get_data_type(kind.dtype))
        address = builder.bitcast(array.data, cgutils.voidptr_t)
        return [address, builder.extract_value(array.shape, 0), WORD(stride)]
    return [] if kind == types.none else [context.cast(builder, value, kind, _widest(kind))]


def from_parts(context: Any, builder: Any, kind: Any, parts: Iterator[Any]) -> Any:
    """Return the next part as Numba holds a number of this type."""
    if kind == types.none:
        return context.get_dummy_value()
    return context.cast(builder, next(parts), _widest(kind), kind)


def loaded(context: Any, builder: Any, kind: Any, places: Iterator[Any]) -> Any:
    """Read a value of this type from the words at these addresses."""

    def load(part: Any) -> Any:
        return builder.load(builder.bitcast(next(places), part.as_pointer()))

    if isinstance(kind, GameType):
        return builder.load(load(context.get_value_type(kind).as_pointer()))
    if isinstance(kind, types.BaseTuple):
        items = [loaded(context, builder, each, places) for each in kind]
        return context.make_tuple(builder, kind, items)
    if isinstance(kind, types.Record):
        return load(context.get_value_type(kind))
    if isinstance(kind, types.Array):
        array = context.make_array(kind)(context, builder)
        item = context.get_data_type(kind.dtype)
        data = load(item.as_pointer())
        shape = [load(WORD) for _ in range(kind.ndim)]
        strides = [load(WORD) for _ in range(kind.ndim)]
        populate_array(array, data, shape, strides, context.get_abi_sizeof(item), meminfo=None)
        return array._getvalue()
    parts = [] if kind == types.none else [load(context.get_value_type(_widest(kind)))]
    return from_parts(context, builder, kind, iter(parts))
