"""From Numba's typed instructions to LLVM's, with short cuts for the commonest ones.

Numba's general way takes about 40 instructions for `row[index]` and 70 for a loop over a range,
which are slow to generate and which LLVM must then remove again.
"""

# mypy: allow-subclassing-any, allow-untyped-decorators

import functools
import operator
from collections import Counter
from typing import Any

from llvmlite import ir as llvm
from numba import types
from numba.core import analysis, cgutils, ir, ir_utils, lowering
from numba.core.errors import LoweringError, NumbaError

_WORD = llvm.IntType(64)
_RANGE_ITERATOR = types.range_iter64_type
_COUNT, _DATA, _SHAPE = 2, 4, 5  # The places of these fields in Numba's struct for an array.


def _has_no_gaps(array: Any) -> bool:
    return isinstance(array, types.Array) and array.layout == "C" and bool(array.aligned)


def _is_item(array: Any, index: Any) -> bool:
    """Tell whether `array[index]` is one item of an array that has no gaps."""
    indices = list(index) if isinstance(index, types.BaseTuple) else [index]
    return (
        _has_no_gaps(array)
        and array.ndim == len(indices)
        and all(isinstance(each, types.Integer) for each in indices)
    )


def _known_power(base: Any, exponent: Any) -> int | None:
    """Return a power of constants that fits a word. Numba would compile a function for it."""
    if isinstance(base, types.IntegerLiteral) and isinstance(exponent, types.IntegerLiteral):
        power = base.literal_value**exponent.literal_value
        if isinstance(power, int) and abs(power) < 2**63:
            return power
    return None


class Lowering(lowering.Lower):
    def init(self) -> None:
        super().init()
        self._index_error: Any = None
        self._lowered: set[ir.Block] = set()  # A jump to one of these closes a loop.

    def _find_singly_assigned_variable(self) -> None:
        """Give a variable no place on the stack if it is assigned once, wherever it is used.

        Numba's SSA form has that assignment dominate the uses, and `_Lower` has sorted the blocks.
        """
        if self.context.enable_nrt or self.func_ir.is_generator:
            return super()._find_singly_assigned_variable()  # type: ignore[no-any-return]
        assignments = (each for block in self.blocks.values() for each in block.body)
        counts = Counter(each.target.name for each in assignments if isinstance(each, ir.Assign))
        once = {name for name, count in counts.items() if count == 1}
        self._singly_assigned_vars = once - analysis.must_use_alloca(self.blocks)
        self._blk_local_varmap: dict[str, Any] = {}
        return None

    def emit_environment_object(self) -> None:
        """Emit nothing. The few functions that use their environment declare it then."""

    def lower_block(self, block: Any) -> None:
        self.pre_block(block)
        for instruction in block.body:
            try:
                self.loc = instruction.loc
                if isinstance(instruction, ir.Assign):
                    name = instruction.target.name
                    self.storevar(self.lower_assign(self.typeof(name), instruction), name)
                elif self._is_a_fill(instruction):
                    self._fill(instruction.target, instruction.value)
                else:
                    self.lower_inst(instruction)
            except (NumbaError, NotImplementedError) as error:
                raise LoweringError(str(error), loc=self.loc) from error
        self._lowered.add(block)
        if any(self.blocks[label] in self._lowered for label in block.terminator.get_targets()):
            self.builder.block.terminator.set_metadata("llvm.loop", self._loop_hints)
        self.post_block(block)

    @functools.cached_property
    def _loop_hints(self) -> Any:
        """Keep a loop of unknown length rolled. Ours are short, and copies are slow to compile."""
        hints = llvm.MDValue(self.module, [], str(len(self.module.metadata)))
        hints.operands = hints, self.module.add_metadata(["llvm.loop.unroll.runtime.disable"])
        return hints

    def _is_a_fill(self, instruction: Any) -> bool:
        """Tell whether this is `array[:] = number`, for an array that has no gaps."""
        if not isinstance(instruction, ir.StaticSetItem) or instruction.index != slice(None):
            return False
        array, number = self.typeof(instruction.target.name), self.typeof(instruction.value.name)
        return _has_no_gaps(array) and isinstance(number, types.Number | types.Boolean)

    def _fill(self, array: Any, number: Any) -> None:
        dtype = self.typeof(array.name).dtype
        item = self._cast_var(number, dtype)
        struct = self.loadvar(array.name)
        count, data = (self.builder.extract_value(struct, at) for at in (_COUNT, _DATA))
        with cgutils.for_range(self.builder, count) as loop:
            address = self.builder.gep(data, [loop.index])
            self.context.pack_value(self.builder, dtype, item, address)

    def storevar(self, value: Any, name: str, argidx: int | None = None) -> None:
        if self.context.enable_nrt or name in self._singly_assigned_vars:
            super().storevar(value, name, argidx)
        else:  # With no reference to give up, the old value need not be loaded.
            self.builder.store(value, self.getvar(name))

    def lower_binop(self, result: Any, expression: Any, function: Any) -> Any:
        signature = self.fndesc.calltypes[expression]
        kinds = self.typeof(expression.lhs.name), self.typeof(expression.rhs.name)
        if function is operator.pow and (power := _known_power(*kinds)):
            return self.context.cast(self.builder, _WORD(power), types.int64, result)
        if function is operator.pow or not all(isinstance(a, types.Number) for a in signature.args):
            return super().lower_binop(result, expression, function)
        typed = self.context.typing_context.resolve_value_type(function)
        signature = typed.get_call_type(self.context.typing_context, signature.args, {})
        operands = list(map(self._cast_var, (expression.lhs, expression.rhs), signature.args))
        value = self.context.get_function(typed, signature)(self.builder, operands)
        return self.context.cast(self.builder, value, signature.return_type, result)

    def lower_expr(self, result: Any, expression: Any) -> Any:
        if expression.op in ("getitem", "static_getitem"):
            index = expression.index if expression.op == "getitem" else expression.index_var
            array = self.typeof(expression.value.name)
            if index is not None and _is_item(array, self.typeof(index.name)):
                address = self._address(expression.value, index)
                item = self.context.unpack_value(self.builder, array.dtype, address)
                return self.context.cast(self.builder, item, array.dtype, result)
        if expression.op == "getattr" and isinstance(result, types.NestedArray):
            record = self.typeof(expression.value.name)
            if isinstance(record, types.Record):
                place = [_WORD(0), _WORD(record.offset(expression.attr))]
                address = self.builder.gep(self.loadvar(expression.value.name), place, True)
                shape, strides = result.shape, result.strides
                return self.context.view(self.builder, result, address, shape, strides)
        if expression.op == "call" and self._is_simple_range(expression):
            return self._range(result, expression)
        if expression.op == "getiter":
            source = ir_utils.guard(self.func_ir.get_definition, expression.value)
            if self._is_simple_range(source):
                return self._range_iterator(result, self.loadvar(expression.value.name))
        if expression.op == "iternext" and self.typeof(expression.value.name) == _RANGE_ITERATOR:
            return self._next_in_range(result, self.loadvar(expression.value.name))
        return super().lower_expr(result, expression)

    def _is_simple_range(self, expression: Any) -> bool:
        """Tell whether this is a call of `range` with no step, for signed words."""
        return (
            isinstance(expression, ir.Expr)
            and expression.op == "call"
            and getattr(self.typeof(expression.func.name), "typing_key", None) is range
            and len(expression.args) in (1, 2)
            and expression.vararg is None
            and self.fndesc.calltypes[expression].return_type == types.range_state64_type
        )

    def _range(self, kind: Any, call: Any) -> Any:
        bounds = [self._cast_var(each, types.int64) for each in call.args]
        return self._struct(kind, *[_WORD(0), *bounds][-2:], _WORD(1))

    def _range_iterator(self, kind: Any, bounds: Any) -> Any:
        builder = self.builder
        start, stop = (builder.extract_value(bounds, at) for at in range(2))
        count = builder.sub(stop, start)
        count = builder.select(builder.icmp_signed(">", count, _WORD(0)), count, _WORD(0))
        coming, left = (cgutils.alloca_once_value(builder, each) for each in (start, count))
        return self._struct(kind, coming, stop, _WORD(1), left)

    def _next_in_range(self, kind: Any, iterator: Any) -> Any:
        """Return the next number, and whether there is one."""
        builder = self.builder
        coming, _, step, left = cgutils.unpack_tuple(builder, iterator, 4)
        number, count = builder.load(coming), builder.load(left)
        builder.store(builder.add(number, step), coming)
        builder.store(builder.sub(count, _WORD(1), flags=["nsw"]), left)
        return self._struct(kind, number, builder.icmp_signed(">", count, _WORD(0)))

    def _struct(self, kind: Any, *fields: Any) -> Any:
        return cgutils.make_anonymous_struct(
            self.builder, fields, self.context.get_value_type(kind)
        )

    def lower_setitem(self, target: Any, index: Any, value: Any, signature: Any) -> Any:
        array = self.typeof(target.name)
        if not _is_item(array, self.typeof(index.name)):
            return super().lower_setitem(target, index, value, signature)
        item = self._cast_var(value, signature.args[2])
        item = self.context.cast(self.builder, item, signature.args[2], array.dtype)
        address = self._address(target, index)
        return self.context.pack_value(self.builder, array.dtype, item, address)

    def _address(self, array: Any, index: Any) -> Any:
        """Return the address of `array[index]`."""
        builder = self.builder
        struct = self.loadvar(array.name)
        index_type = self.typeof(index.name)
        value = self.loadvar(index.name)
        indices = [(index_type, value)]
        if isinstance(index_type, types.BaseTuple):
            indices = [
                (each, builder.extract_value(value, at)) for at, each in enumerate(index_type)
            ]
        offset = None
        for axis, (kind, place) in enumerate(indices):
            length = builder.extract_value(struct, [_SHAPE, axis])
            place = self.context.cast(builder, place, kind, types.int64)
            if kind.signed:  # A negative index counts from the end.
                is_negative = builder.icmp_signed("<", place, _WORD(0))
                place = builder.select(is_negative, builder.add(place, length), place)
            if self.context.enable_boundscheck:
                self._require_index(builder.icmp_unsigned("<", place, length))
            offset = place if offset is None else builder.add(builder.mul(offset, length), place)
        return builder.gep(builder.extract_value(struct, _DATA), [offset])

    def _require_index(self, is_inside: Any) -> None:
        builder = self.builder
        if self._index_error is None:  # All share one block, which is quicker to compile.
            self._index_error = builder.append_basic_block("outside")
            here = builder.block
            builder.position_at_end(self._index_error)
            self.return_exception(IndexError, ("index is out of bounds",))
            builder.position_at_end(here)
        inside = builder.append_basic_block("inside")
        builder.cbranch(is_inside, inside, self._index_error).set_weights([99, 1])
        builder.position_at_end(inside)
