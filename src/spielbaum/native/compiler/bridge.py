"""Calls between our kernels, which Numba compiles, and a user's code, which `exact` does."""

import functools
import itertools
from collections.abc import Callable, Sequence
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.callconv import excinfo_ptr_t
from numba.core.errors import NumbaError
from numba.extending import intrinsic
from numba.np.numpy_support import from_dtype

from spielbaum.native.compiler import rows
from spielbaum.native.compiler.game_type import GameType
from spielbaum.native.compiler.pipeline import Helper
from spielbaum.native.compiler.target import TARGET
from spielbaum.native.context import PlainPythonRaisedError
from spielbaum.native.context_fields import OFFSETS
from spielbaum.native.exact import integers, types as exact
from spielbaum.native.exact.builder import Builder
from spielbaum.native.exact.calls import KernelMember
from spielbaum.native.exact.games import BoundGame
from spielbaum.native.exact.library import arrays, primitives
from spielbaum.native.exact.routine import Routine
from spielbaum.native.exact.standalone import collector_text
from spielbaum.native.exact.values import Value, is_tuple, struct_of
from spielbaum.native.faults import CAUSE_BITS, Cause
from spielbaum.native.fingerprint import CONTEXT

_WORD = ir.IntType(64)
_POINTER = cgutils.voidptr_t
_PARTS = {"i64": _WORD, "double": ir.DoubleType(), "ptr": _POINTER}
_SIMPLE = {exact.NONE: types.none, exact.BOOL: types.boolean, exact.FLOAT: types.float64}
_numbers = itertools.count()


def calling(expression: str, count: int, **scope: object) -> Helper:
    """Return a kernel of `game` and `count` more arguments, which the expression calls `{}`."""
    more = "".join(f"a{index}, " for index in range(count))
    source = f"lambda game, {more}: {expression.format(more)}"
    function = eval(source, scope | {"__name__": __name__})
    function.__qualname__ = f"bridge_{next(_numbers)}"
    return Helper(function, _nrt=False, forceinline=True)


# From a kernel into a user's code


@functools.cache
def method_calling(routine: Routine) -> Helper:
    """Return the kernel that stands for one of a game's methods."""
    library = _library_of(routine)
    result = _numbas_type(routine.result)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        context.add_linking_libs([library])
        game, kinds = signature.args
        given = cgutils.unpack_tuple(builder, values[1], len(kinds))
        thread = _datum(builder, game, values[0], CONTEXT)
        data = [_datum(builder, game, values[0], name) for name in routine.data_names]
        parts = [thread, *data]
        for kind, value in zip(kinds, given, strict=True):
            parts += rows.parts_of(context, builder, kind, value)
        returned = _call(builder, f"{routine.name}.or_plain", routine.result.parts, parts)
        has_raised = cgutils.is_not_null(builder, builder.extract_value(returned, 0))
        with cgutils.if_unlikely(builder, has_raised):
            context.call_conv.return_user_exc(builder, PlainPythonRaisedError)
        found = (builder.extract_value(returned, 1 + at) for at in range(len(routine.result.parts)))
        return rows.from_parts(context, builder, result, found)

    def typed(_: Any, game: Any, arguments: Any) -> Any:
        fits = all(_fits(*each) for each in zip(arguments, routine.parameters[1:], strict=True))
        return (result(game, arguments), emit) if fits else None

    return calling("call(game, ({}))", len(routine.parameters) - 1, call=intrinsic(typed))


def search_calling(routine: Routine) -> Helper:
    """Return the kernel that takes a row of words and room for the result, and gives the fault."""
    library = _library_of(routine)

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        context.add_linking_libs([library])
        thread = _datum(builder, signature.args[0], values[0], CONTEXT)
        row = rows.parts_of(context, builder, signature.args[1], values[1])[0]
        room = rows.parts_of(context, builder, signature.args[2], values[2])[0]
        game = cgutils.alloca_once_value(builder, values[0])
        builder.store(game, _field(builder, thread, "game", game.type))
        returned = _call(builder, f"{routine.name}.words", (), [thread, row, room])
        fault = builder.extract_value(returned, 0)
        cause = builder.and_(fault, _WORD(2**CAUSE_BITS - 1))
        has_raised = builder.icmp_unsigned("==", cause, _WORD(int(Cause.RAISED_IN_KERNEL)))
        with cgutils.if_unlikely(builder, has_raised):
            code = builder.load(_field(builder, thread, "kernel_status", ir.IntType(32)))
            exception = builder.load(_field(builder, thread, "kernel_exception", excinfo_ptr_t))
            status = context.call_conv._get_return_status(builder, code, exception)
            context.call_conv.return_status_propagate(builder, status)
        return fault

    call = intrinsic(lambda _, game, row, room: (types.int64(game, row, room), emit))
    return calling("call(game, {})", 2, call=call)


def _library_of(routine: Routine) -> Any:
    library = TARGET.target_context.codegen().create_library(routine.name)
    library.sources.append(routine.parted[0] if routine.parted else routine.text)
    library.shared_sources += routine.parted[1:] if routine.parted else ()
    for needed in (*routine.needs, *([_collector()] if routine.allocates else [])):
        library.add_linking_library(needed)
    return library


@functools.cache
def _collector() -> Any:
    library = TARGET.target_context.codegen().create_library("collector")
    library.shared_sources.append(collector_text())
    return library


def _fits(given: Any, wanted: exact.Type) -> bool:
    """Tell whether a kernel's argument of Numba's type can be handed to a routine's parameter."""
    if isinstance(wanted, exact.ArrayType):
        is_row = isinstance(given, types.Array) and given.ndim == 1 and given.layout == "C"
        return is_row and bool(given.dtype == from_dtype(wanted.dtype))
    if isinstance(wanted, exact.Int):
        return isinstance(given, types.Integer)
    return bool(given == _numbas_type(wanted))


def _datum(builder: Any, game: GameType, value: Any, name: str) -> Any:
    """Return the game's datum of this name as a pointer."""
    return builder.inttoptr(builder.extract_value(value, game.names.index(name)), _POINTER)


def _field(builder: Any, thread: Any, name: str, kind: Any) -> Any:
    """Return a pointer to a field of a `Context`."""
    return builder.bitcast(builder.gep(thread, [_WORD(OFFSETS[name])]), kind.as_pointer())


def _call(builder: Any, name: str, result: Sequence[str], parts: Sequence[Any]) -> Any:
    """Call one of a routine's ways in, which returns a fault and these parts."""
    returned = ir.LiteralStructType([_WORD, *(_PARTS[each] for each in result)])
    shape = ir.FunctionType(returned, [each.type for each in parts])
    return builder.call(cgutils.get_or_insert_function(builder.module, shape, name), parts)


# From a user's search into a kernel


class KernelCalls:
    """It compiles the calls of kernels in one user's search."""

    def __init__(self, game: GameType, translate: Callable[[Any], Any]) -> None:
        self._game = game
        self._translate = translate
        self._bridges: dict[object, tuple[Any, exact.Type]] = {}

    def __call__(self, code: Builder, kernel: object, arguments: Sequence[Value]) -> Value:
        given = _prepared(code, struct_of(tuple, arguments))
        kinds = tuple(_numbas_type(each.type, self._game) for each in given.items)
        if (kernel, kinds) not in self._bridges:
            self._bridges[kernel, kinds] = self._bridge(kernel, kinds)
        library, result = self._bridges[kernel, kinds]
        row = code.on_stack(8 + given.type.size)
        code.store(given, code.offset(row, 8))
        code.block.notes.append(library)
        code.block.notes.append(f"declare i64 @{library.name}(ptr, ptr)")
        code.pass_on(code.emit(f"call i64 @{library.name}(ptr %context, ptr {row})"))
        return code.load(result, row)

    def _bridge(self, kernel: object, kinds: tuple[Any, ...]) -> tuple[Any, exact.Type]:
        """Return a function that takes the context, and words for the result and the arguments."""
        compiled = self._compiled(kernel, kinds)
        context = TARGET.target_context.subtarget(enable_nrt=False)
        library = context.codegen().create_library(f"bridge_{next(_numbers)}")
        library.add_linking_library(compiled.library)
        module = library.create_ir_module(library.name)
        function = ir.Function(module, ir.FunctionType(_WORD, [_POINTER, _POINTER]), library.name)
        function.attributes.add("alwaysinline")
        builder = ir.IRBuilder(function.append_basic_block())
        thread, row = function.args
        places = rows.places_in(builder, row, first=1)
        values = [rows.loaded(context, builder, each, places) for each in kinds]
        status, returned = context.call_internal_no_propagate(
            builder, compiled.fndesc, compiled.signature, values
        )
        with cgutils.if_unlikely(builder, status.is_error):
            builder.store(status.code, _field(builder, thread, "kernel_status", status.code.type))
            exception = _field(builder, thread, "kernel_exception", excinfo_ptr_t)
            builder.store(status.excinfoptr, exception)
            builder.ret(_WORD(int(Cause.RAISED_IN_KERNEL)))
        kind = types.unliteral(compiled.signature.return_type)
        result = _exact_type(kind)
        rows.store_parts(builder, row, rows.parts_of(context, builder, kind, returned))
        builder.ret(_WORD(0))
        library.add_ir_module(module)
        return library, result

    def _compiled(self, kernel: Any, kinds: tuple[Any, ...]) -> Any:
        name = kernel.name if isinstance(kernel, KernelMember) else kernel.__name__
        if isinstance(kernel, KernelMember):
            helper = calling(f"game.{name}({{}})", len(kinds) - 1)
        elif not isinstance(helper := self._translate(kernel), Helper):
            helper = calling("call(game, {})", len(kinds) - 1, call=helper)
        try:
            helper.compile(kinds)
        except NumbaError as error:
            raise exact.UnsupportedError(
                f"`{name}` does not take these arguments, or this kind of game."
            ) from error
        return helper.overloads[kinds]


def _prepared(code: Builder, value: Value) -> Value:
    """Return the value in the forms that Numba knows, behind guards."""
    kind = value.type
    if isinstance(kind, exact.Int):
        return integers.narrowed(code, value)
    if isinstance(kind, exact.ArrayType):
        code.call(primitives.guard, code.call(arrays.has_no_gaps, value))
    if isinstance(kind, exact.Struct) and isinstance(kind.form, BoundGame):
        game = code.read_context("game", exact.POINTER)
        return struct_of(kind.form, [Value(exact.POINTER, (game,))])
    if isinstance(kind, exact.Struct) and is_tuple(kind):
        return struct_of(kind.form, [_prepared(code, each) for each in value.items])
    return value


def _numbas_type(kind: exact.Type, game: GameType | None = None) -> Any:
    match kind:
        case exact.Int() | exact.Member(holds_value=True):
            return types.int64
        case exact.Scalar() | exact.RecordType():
            return from_dtype(kind.dtype)
        case exact.ArrayType():
            item = from_dtype(kind.dtype)
            return types.Array(item, kind.ndim, "C", readonly=not kind.is_writable)
        case exact.Struct(form=BoundGame()):
            return game
        case exact.Struct() if is_tuple(kind):
            items = [_numbas_type(each, game) for each in kind.items]
            return types.BaseTuple.from_types(items, None if kind.form is tuple else kind.form)
    if kind not in _SIMPLE:
        raise exact.UnsupportedError(f"Spielbaum's functions cannot be given {kind}.")
    return _SIMPLE[kind]


def _exact_type(kind: Any) -> exact.Type:
    """Return the type in which a user's code gets a kernel's result."""
    for ours, numbas in _SIMPLE.items():
        if kind == numbas:
            return ours
    if not isinstance(kind, types.Integer | types.Float):
        raise exact.UnsupportedError("This function of Spielbaum's is not meant for a search.")
    return exact.INT if isinstance(kind, types.Integer) else exact.FLOAT
