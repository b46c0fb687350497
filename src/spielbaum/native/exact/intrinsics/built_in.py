"""The intrinsics for Python's built-in functions, its operators, and NumPy's kinds of number."""

import functools
import itertools
import operator
from operator import attrgetter, itemgetter
from typing import Any

import numpy as np

from spielbaum.native.exact import attributes, classes, integers, numeric, operators, types
from spielbaum.native.exact.builder import Builder
from spielbaum.native.exact.intrinsics.registry import (
    INTRINSICS,
    TAKING_UNIONS,
    compiles,
    require_known,
)
from spielbaum.native.exact.library import functions, sequences, sets, standard_modules, text
from spielbaum.native.exact.library.ranges import Range, Slice
from spielbaum.native.exact.scopes import is_generator
from spielbaum.native.exact.types import RecordType, Scalar, Struct, UnsupportedError
from spielbaum.native.exact.values import (
    NO_VALUE,
    NONE,
    UNKNOWN,
    Value,
    has_no_value,
    is_a,
    is_tuple,
    static,
    struct_of,
    word,
)
from spielbaum.native.faults import Cause

_ZERO, _ONE = word(0), word(1)
_LONGEST_PRODUCT = 4

_BINARY: tuple[integers.Operator, ...] = (
    *integers.WRAPPING,
    *integers.BITWISE,
    *integers.PREDICATES,
    operator.truediv,
    operator.floordiv,
    operator.mod,
    operator.pow,
    operator.lshift,
    operator.rshift,
)
_UNARY: tuple[integers.Operator, ...] = operator.neg, operator.pos, operator.invert, operator.abs
_NUMPY_NUMBERS = (
    *(np.bool_, np.float32, np.float64),
    *(np.int8, np.int16, np.int32, np.int64, np.uint8, np.uint16, np.uint32, np.uint64),
)


def _operator(operation: integers.Operator, code: Builder, *operands: Value) -> Value:
    """Compile a function of `operator`, which is widened with the user's call that led to it."""
    level = code.frame.widening.overflows
    match operands:
        case [operand] if operation in _UNARY:
            return operators.unary(code, operation, operand, level)
        case [left, right] if operation not in _UNARY:
            return operators.binary(code, operation, left, right, level)
    raise UnsupportedError(f"{operation.__name__} takes another number of arguments.")


def _numpy_number(cls: type, code: Builder, number: Value) -> Value:
    return numeric.converted(code, number, np.dtype(cls), wraps=isinstance(number.type, Scalar))


INTRINSICS.update({each: functools.partial(_operator, each) for each in (*_BINARY, *_UNARY)})
INTRINSICS.update({each: functools.partial(_numpy_number, each) for each in _NUMPY_NUMBERS})
compiles(abs)(INTRINSICS[operator.abs])
compiles(len)(operators.length)
compiles(operator.not_)(operators.negation)
compiles(operator.index)(numeric.as_index)
compiles(operator.getitem, dict.__getitem__)(operators.read_item)


@compiles(frozenset)
def _frozenset(code: Builder, *items: Value) -> Value:
    if items and is_a(items[0].type, frozenset):
        return code.call(sets.frozen, *items)
    return code.call(sets.FrozenSet, *items)


@compiles(str)
def _str(code: Builder, value: Value) -> Value:
    return code.call(text.as_text, value)


@compiles(bool)
def _bool(code: Builder, value: Value = NONE) -> Value:
    return operators.truth(code, value)


@compiles(int)
def _int(code: Builder, value: Value = _ZERO) -> Value:
    if is_a(value.type, str):
        return code.call(text.as_whole_number, value)
    if not numeric.is_number(value.type):
        return code.refuse("make an int of", value)
    return operators.folded(code, int, value) or numeric.cut_off(code, value)


@compiles(float)
def _float(code: Builder, value: Value = _ZERO) -> Value:
    if result := operators.folded(code, float, value):
        return result
    if not numeric.is_number(value.type):
        return code.refuse("make a float of", value)
    return numeric.as_float(code, value)


@compiles(isinstance)
def _isinstance(code: Builder, value: Value, wanted: Value) -> Value:
    cls = require_known(wanted, "the class for `isinstance`")
    has_class = all(isinstance(each.python, type) for each in value.type.members)
    if code.frame.is_users and not has_class and not has_no_value(value):
        return code.refuse("tell the type of", value)
    try:
        return code.truth_of_tags(value, lambda each: is_a(each, cls))
    except TypeError:
        return code.refuse("test for", wanted)


@compiles(type)
def _type(code: Builder, value: Value) -> Value:
    cls = value.type.python
    is_plain = isinstance(cls, type) and not isinstance(value.type, RecordType)
    return static(cls) if is_plain else code.refuse("tell the type of", value)


@compiles(tuple)
def _tuple(code: Builder, items: Value | None = None) -> Value:
    if items is None:
        return struct_of(tuple, ())
    if is_tuple(items.type) and classes.iterates_as_usual(items.type):
        return struct_of(tuple, items.items)
    return items if items.type.python is tuple else code.call(sequences.Tuple, items)


@compiles(range)
def _range(code: Builder, first: Value, stop: Value | None = None, step: Value = _ONE) -> Value:
    given = (first, stop, step) if stop else (_ZERO, first, step)
    limits = [numeric.as_index(code, each) for each in given]
    if has_no_value(*limits):
        return NO_VALUE
    if not step.known or step.known is UNKNOWN:
        code.require_that(f"ne i64 {limits[2].part}, 0", Cause.VALUE_ERROR)
    return struct_of(Range, limits)


@compiles(slice)
def _slice(code: Builder, first: Value, stop: Value | None = None, step: Value = NONE) -> Value:
    return struct_of(Slice, (first, stop, step) if stop else (NONE, first, step))


@compiles(next)
def _next(code: Builder, items: Value, *default: Value) -> Value:
    if not is_generator(items.type):
        return code.refuse("take the next item of", items)
    if items.items[0].type is not types.NONE:
        raise UnsupportedError("Compiled code takes `next` only of a new generator. Use a loop.")
    return code.call(functions.first_of, items, *default)


@compiles(itertools.product)
def _product(code: Builder, *factors: Value, repeat: Value = _ONE) -> Value:
    """With a constant `repeat` the tuples have a fixed length, and need no memory."""
    rows = [code.call(tuple, each) for each in factors]
    if type(repeat.known) is int and 0 < repeat.known * len(rows) <= _LONGEST_PRODUCT:
        return code.call(standard_modules.fixed_product, *rows * repeat.known)
    return code.call(standard_modules.product, repeat, *rows)


TAKING_UNIONS.add(itertools.product)


@compiles(attributes.replace_fields)
def _replace(code: Builder, owner: Value, /, **changes: Value) -> Value:
    assert isinstance(owner.type, Struct)
    fields = dict(zip(classes.field_names(owner.type), owner.items, strict=True))
    if not changes.keys() <= fields.keys():
        return code.refuse("replace an unknown field of", owner)
    return struct_of(owner.type.form, (fields | changes).values())


@functools.cache  # Types tell such objects apart by their identity.
def _getter_of(cls: Any, *keys: Any) -> Any:
    return cls(*keys)


def _new_getter(cls: Any, code: Builder, first: Value, *more: Value) -> Value:
    keys = [each.known for each in (first, *more)]
    if not all(type(each) is str or (type(each) is int and cls is itemgetter) for each in keys):
        raise UnsupportedError(f"Compiled code needs constants for {cls.__name__}. Use a lambda.")
    return static(_getter_of(cls, *keys))


INTRINSICS.update({each: functools.partial(_new_getter, each) for each in (attrgetter, itemgetter)})


def apply_getter(code: Builder, getter: Any, arguments: list[Value]) -> Value:
    """Compile the call of an `attrgetter` or an `itemgetter`."""
    if len(arguments) != 1:
        raise UnsupportedError("This takes one argument.")

    def get(key: Any) -> Value:
        if isinstance(getter, itemgetter):
            return operators.read_item(code, arguments[0], code.constant(key))
        read = functools.partial(attributes.read_as_a_user, code)
        return functools.reduce(read, key.split("."), arguments[0])

    found = list(map(get, getter.__reduce__()[1]))
    if len(found) == 1:
        return found[0]
    return NO_VALUE if has_no_value(*found) else struct_of(tuple, found)
