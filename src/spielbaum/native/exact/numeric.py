"""Numbers of every kind: Python's and NumPy's, alone and mixed.

NumPy itself is asked what type an operation gives. Wherever it would warn or raise, a guard leaves
the operation to plain Python.
"""

import enum
import operator
import re
from typing import Any

import numpy as np

from spielbaum.native.exact import integers
from spielbaum.native.exact.builder import Builder
from spielbaum.native.exact.integers import BITWISE, PREDICATES, WRAPPING, Operator
from spielbaum.native.exact.library import arithmetic
from spielbaum.native.exact.types import BOOL, FLOAT, Int, Member, Scalar, Type, UnsupportedError
from spielbaum.native.exact.values import Value, float_text, is_a, word
from spielbaum.native.faults import Cause

_FLOAT_INSTRUCTIONS = {
    operator.add: "fadd",
    operator.sub: "fsub",
    operator.mul: "fmul",
    operator.truediv: "fdiv",
}
_FLOAT_FUNCTIONS = {
    operator.floordiv: arithmetic.floor_divide_floats,
    operator.mod: arithmetic.float_remainder,
    operator.pow: arithmetic.float_power,
}
_FLOAT_PREDICATES = {
    operator.eq: "oeq",
    operator.ne: "une",  # It alone holds for NaN.
    operator.lt: "olt",
    operator.le: "ole",
    operator.gt: "ogt",
    operator.ge: "oge",
}
_ON_BOOLS = BITWISE | {operator.add: "or", operator.mul: "and"}
_UNSIGNED = Int(128)  # It holds a uint64 with its sign.
NUMPY_BOOL = Scalar(np.dtype(bool))


def is_number(kind: Type) -> bool:
    is_int_enum = isinstance(kind, Member) and is_a(kind, enum.IntEnum) and kind.holds_value
    return kind is BOOL or kind is FLOAT or isinstance(kind, Int | Scalar) or is_int_enum


def is_float(kind: Type) -> bool:
    return kind.parts == ("double",)


def as_int(code: Builder, number: Value) -> Value:
    """Return a whole number of any kind as Python's int."""
    if isinstance(number.type, Int):
        return number
    if is_a(number.type, np.uint64):
        return Value(_UNSIGNED, (code.emit(f"zext i64 {number.part} to i128"),))
    return word(number.part)


def as_float(code: Builder, number: Value) -> Value:
    if is_float(number.type):
        return Value(FLOAT, number.parts)
    return integers.to_float(code, as_int(code, number))


def as_index(code: Builder, number: Value) -> Value:
    """Return what `operator.index` gives, in one word."""
    if not is_number(number.type) or is_float(number.type) or is_a(number.type, np.bool_):
        return code.refuse("take as an index", number)
    return integers.narrowed(code, as_int(code, number))


def cut_off(code: Builder, number: Value) -> Value:
    """Return what `int` gives."""
    if not is_float(number.type):
        return as_int(code, number)
    code.require(code.emit(f"fcmp olt double {_magnitude(code, number)}, {float_text(2.0**63)}"))
    return word(code.emit(f"fptosi double {number.part} to i64"))


def is_nonzero(code: Builder, number: Value) -> Value:
    if number.type is BOOL or is_a(number.type, np.bool_):
        return Value(BOOL, number.parts)
    if is_float(number.type):
        return code.boolean(code.emit(f"fcmp une double {number.part}, 0.0"))
    return code.boolean(code.emit(f"icmp ne {number.typed_parts[0]}, 0"))


def converted(code: Builder, number: Value, dtype: np.dtype[Any], wraps: bool = False) -> Value:
    """Return the number as one of NumPy's. An integer that does not fit wraps, or fails a guard."""
    kind = Scalar(dtype)
    if not is_number(number.type):
        return code.refuse(f"make a {dtype} of", number)
    if number.type.key == kind.key:
        return number
    if dtype.kind == "b":
        return Value(kind, is_nonzero(code, number).parts)
    if dtype.kind == "f":
        if dtype.itemsize == 8:
            return Value(kind, as_float(code, number).parts)
        if not is_float(number.type):
            number = integers.to_exact_float(code, as_int(code, number))
        return _rounded(code, number, kind, [number])
    whole = cut_off(code, number)
    if is_float(number.type) or not wraps:
        integers.require_between(code, whole, int(np.iinfo(dtype).min), int(np.iinfo(dtype).max))
        return Value(kind, integers.truncated(code, whole).parts)
    part = integers.truncated(code, whole).part
    if dtype.itemsize < 8:
        narrow = f"i{8 * dtype.itemsize}"
        extend = "sext" if dtype.kind == "i" else "zext"
        low_bits = code.emit(f"trunc i64 {part} to {narrow}")
        part = code.emit(f"{extend} {narrow} {low_bits} to i64")
    return Value(kind, (part,))


def example_of(kind: Type) -> Any:
    """Return a number of this type, for NumPy to tell the type of a result."""
    return next(iter(kind.python)) if isinstance(kind, Member) else kind.python(1)


def result_of(operation: Operator, *examples: Any) -> Any:
    """Return what NumPy gives for the examples. If it refuses them, that is an obstacle."""
    try:
        with np.errstate(all="ignore"):
            return operation(*examples)
    except (TypeError, ValueError, ArithmeticError):
        kinds = " and ".join(str(getattr(each, "dtype", type(each).__name__)) for each in examples)
        advice = "Convert one of them, with int(...) or astype."
        raise UnsupportedError(f"NumPy has no {sign_of(operation)} for {kinds}. {advice}") from None


def sign_of(operation: Operator) -> str:
    """Return an operator as it is written, such as `+=`, or else the function's name."""
    usage = re.fullmatch(r"Same as (?:a )?(\W+?) ?[ab]\.?", operation.__doc__ or "")
    return f"`{usage[1] if usage else operation.__name__}`"


def binary(code: Builder, operation: Operator, left: Value, right: Value, level: int = 0) -> Value:
    """Compile arithmetic or a comparison on two numbers of any kinds."""
    if operation in PREDICATES:
        return compare(code, operation, left, right)
    if isinstance(left.type, Scalar) or isinstance(right.type, Scalar):
        example = result_of(operation, example_of(left.type), example_of(right.type))
        dtype = np.dtype(type(example))
        return in_numpy(code, operation, left, right, dtype, wraps=operation is operator.lshift)
    if left.type is FLOAT or right.type is FLOAT:
        return _on_floats(code, operation, as_float(code, left), as_float(code, right))
    result = integers.binary(code, operation, as_int(code, left), as_int(code, right), level)
    stays_bool = operation in BITWISE and left.type is right.type is BOOL
    return Value(BOOL, result.parts) if stays_bool else result


def unary(
    code: Builder, operation: Operator, number: Value, level: int = 0, wraps: bool = False
) -> Value:
    """Compile `-`, `+`, `~` or `abs`."""
    kind = number.type
    if isinstance(kind, Scalar):
        result_of(operation, example_of(kind))
    if is_float(kind):
        if operation is operator.invert:
            return code.refuse("invert", number)
        if operation is operator.neg:
            return Value(kind, (code.emit(f"fneg double {number.part}"),))
        return Value(kind, (_magnitude(code, number),)) if operation is operator.abs else number
    if is_a(kind, np.bool_):
        flip = int(operation is operator.invert)
        return Value(kind, (code.emit(f"xor i64 {number.part}, {flip}"),))
    if not isinstance(kind, Scalar):
        return _unary_on_int(code, operation, as_int(code, number), level)
    exact = _unary_on_int(code, operation, as_int(code, number), level=1)
    return converted(code, exact, kind.dtype, wraps or operation is operator.invert)


def _unary_on_int(code: Builder, operation: Operator, number: Value, level: int) -> Value:
    if operation is operator.pos:
        return number
    if operation is operator.invert:
        return integers.binary(code, operator.xor, number, word(-1), level)
    negated = integers.binary(code, operator.sub, word(0), number, level)
    if operation is operator.neg:
        return negated
    is_negative = integers.compare(code, operator.lt, number, word(0))
    same = code.cast(number, negated.type).part
    part = code.select(is_negative, negated.type.parts[0], negated.part, same)
    return Value(negated.type, (part,))


def compare(code: Builder, relation: Operator, left: Value, right: Value) -> Value:
    """Compare two numbers of any kinds. The result is NumPy's bool if one of them is NumPy's."""
    is_numpy = isinstance(left.type, Scalar) or isinstance(right.type, Scalar)
    wholes = [each for each in (left, right) if not is_float(each.type)]
    if len(wholes) == 2:
        if any(is_a(each.type, np.bool_) for each in wholes):  # NumPy takes the other as an int64.
            left, right = (integers.narrowed(code, as_int(code, each)) for each in wholes)
        bit = integers.compare(code, relation, as_int(code, left), as_int(code, right))
        return Value(NUMPY_BOOL if is_numpy else BOOL, (code.word_of(bit),))
    if is_numpy:
        dtype = result_of(operator.add, example_of(left.type), example_of(right.type)).dtype
        first, second = converted(code, left, dtype).part, converted(code, right, dtype).part
    else:
        first, second = as_float(code, left).part, as_float(code, right).part
    if wholes and not is_numpy:  # Rounding keeps the order, but may make two numbers equal.
        differ = code.emit(f"fcmp une double {first}, {second}")
        size = _magnitude(code, Value(FLOAT, (first,)))
        is_exact = code.emit(f"fcmp olt double {size}, {float_text(2.0**53)}")
        code.require(code.emit(f"or i1 {differ}, {is_exact}"))
    bit = code.emit(f"fcmp {_FLOAT_PREDICATES[relation]} double {first}, {second}")
    return Value(NUMPY_BOOL if is_numpy else BOOL, (code.word_of(bit),))


def in_numpy(
    code: Builder, operation: Operator, left: Value, right: Value, dtype: np.dtype[Any], wraps: bool
) -> Value:
    """Compile an operation in this type. Arrays wrap in silence, where scalars would warn."""
    kind = Scalar(dtype)
    left, right = converted(code, left, dtype), converted(code, right, dtype)
    with code.guards_only():
        if dtype.kind == "b":
            part = code.emit(f"{_ON_BOOLS[operation]} i64 {left.part}, {right.part}")
            return Value(kind, (part,))
        if dtype.kind != "f":
            return _on_numpys_integers(code, operation, left, right, kind, wraps)
        if dtype.itemsize < 8 and operation in _FLOAT_FUNCTIONS:
            return code.refuse(f"do {operation.__name__} with", left, right)
        return _rounded(code, _on_floats(code, operation, left, right), kind, [left, right])


def _on_numpys_integers(
    code: Builder, operation: Operator, left: Value, right: Value, kind: Scalar, wraps: bool
) -> Value:
    dtype = kind.dtype
    if operation in BITWISE:
        return Value(kind, (code.emit(f"{BITWISE[operation]} i64 {left.part}, {right.part}"),))
    if operation in (operator.lshift, operator.rshift):
        return _shifted(code, operation, left, right, dtype)
    if wraps and operation in WRAPPING:
        low_bits = integers.wrapping(code, operation, word(left.part), word(right.part))
        return converted(code, low_bits, dtype, wraps=True)
    if dtype == np.uint64 and operation in (operator.floordiv, operator.mod):
        code.require_that(f"ne i64 {right.part}, 0")
        instruction = "udiv" if operation is operator.floordiv else "urem"
        return Value(kind, (code.emit(f"{instruction} i64 {left.part}, {right.part}"),))
    left, right = as_int(code, left), as_int(code, right)
    if operation is operator.pow:
        return converted(code, code.call(arithmetic.power, left, right), dtype)
    return converted(code, integers.binary(code, operation, left, right, 0), dtype)


def _shifted(
    code: Builder, operation: Operator, number: Value, count: Value, dtype: np.dtype[Any]
) -> Value:
    """NumPy shifts every bit out if the count is negative, or as large as the type."""
    is_inside = code.emit(f"icmp ult i64 {count.part}, {8 * dtype.itemsize}")
    if operation is operator.rshift and dtype.kind == "i":
        places = code.select(is_inside, "i64", count.part, "63")
        return Value(number.type, (code.emit(f"ashr i64 {number.part}, {places}"),))
    instruction = "shl" if operation is operator.lshift else "lshr"
    shifted = code.emit(f"{instruction} i64 {number.part}, {count.part}")
    return converted(code, word(code.select(is_inside, "i64", shifted, "0")), dtype, wraps=True)


def _on_floats(code: Builder, operation: Operator, left: Value, right: Value) -> Value:
    if operation in _FLOAT_FUNCTIONS:
        operands = Value(FLOAT, left.parts), Value(FLOAT, right.parts)
        return code.call(_FLOAT_FUNCTIONS[operation], *operands)
    if operation not in _FLOAT_INSTRUCTIONS:
        return code.refuse(f"do {operation.__name__.rstrip('_')} with", left, right)
    if operation is operator.truediv:
        code.require(code.emit(f"fcmp une double {right.part}, 0.0"), Cause.ZERO_DIVISION)
    part = code.emit(f"{_FLOAT_INSTRUCTIONS[operation]} double {left.part}, {right.part}")
    return Value(FLOAT, (part,))


def _rounded(code: Builder, result: Value, kind: Scalar, operands: list[Value]) -> Value:
    """Round a float to its type. NumPy warns of a new infinity or NaN, so that fails a guard."""
    part = result.part
    if kind.dtype.itemsize < 8:
        narrow = code.emit(f"fptrunc double {part} to float")
        part = code.emit(f"fpext float {narrow} to double")
    infinity = float_text(np.inf)
    largest = _magnitude(code, Value(FLOAT, (part,)))
    is_fine = code.emit(f"fcmp one double {largest}, {infinity}")
    for each in operands:
        is_old = code.emit(f"fcmp oeq double {_magnitude(code, each)}, {largest}")
        is_fine = code.emit(f"or i1 {is_fine}, {is_old}")
    code.require(is_fine)
    return Value(kind, (part,))


def _magnitude(code: Builder, number: Value) -> str:
    return code.intrinsic("llvm.fabs.f64", "double", f"double {number.part}")
