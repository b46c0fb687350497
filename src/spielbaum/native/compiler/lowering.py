"""From Numba's typed instructions to LLVM's, with short cuts for the commonest ones.

Numba's general way takes about 40 instructions for `row[index]`, which are slow to generate and
which LLVM must then remove again.
"""

# mypy: allow-subclassing-any, allow-untyped-decorators

import operator
from typing import Any

from llvmlite import ir as llvm
from numba import types
from numba.core import ir, lowering
from numba.core.errors import LoweringError, NumbaError

_WORD = llvm.IntType(64)
_DATA, _SHAPE = 4, 5  # The places of these fields in Numba's struct for an array.


def _is_item(array: Any, index: Any) -> bool:
    """Tell whether `array[index]` is one item of an array that has no gaps."""
    indices = list(index) if isinstance(index, types.BaseTuple) else [index]
    return (
        isinstance(array, types.Array)
        and (array.layout, array.ndim, array.aligned) == ("C", len(indices), True)
        and all(isinstance(each, types.Integer) for each in indices)
    )


class Lowering(lowering.Lower):
    def init(self) -> None:
        super().init()
        self._index_error: Any = None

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
                else:
                    self.lower_inst(instruction)
            except (NumbaError, NotImplementedError) as error:
                raise LoweringError(str(error), loc=self.loc) from error
        self.post_block(block)

    def storevar(self, value: Any, name: str, argidx: int | None = None) -> None:
        if self.context.enable_nrt or name in self._singly_assigned_vars:
            super().storevar(value, name, argidx)
        else:  # With no reference to give up, the old value need not be loaded.
            self.builder.store(value, self.getvar(name))

    def lower_binop(self, result: Any, expression: Any, function: Any) -> Any:
        signature = self.fndesc.calltypes[expression]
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
        return super().lower_expr(result, expression)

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
