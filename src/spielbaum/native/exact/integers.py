"""Python's integers. An operation that outgrows its bits is a fault, and is then given more."""

import operator
from collections.abc import Callable
from typing import Any

from spielbaum.native.exact.builder import Builder
from spielbaum.native.exact.library import arithmetic
from spielbaum.native.exact.types import FLOAT, INT, WORD_BITS, Int
from spielbaum.native.exact.values import UNKNOWN, Value, word
from spielbaum.native.faults import Cause

Operator = Callable[..., Any]
WRAPPING = {operator.add: "add", operator.sub: "sub", operator.mul: "mul"}
BITWISE = {operator.and_: "and", operator.or_: "or", operator.xor: "xor"}
PREDICATES: dict[Operator, str] = {
    operator.eq: "eq",
    operator.ne: "ne",
    operator.lt: "slt",
    operator.le: "sle",
    operator.gt: "sgt",
    operator.ge: "sge",
}
_EXACT_IN_A_FLOAT = 2**53


def bits_of(number: Value) -> int:
    assert isinstance(number.type, Int)
    return number.type.bits


def truncated(code: Builder, number: Value, kind: Int = INT) -> Value:
    """Return the number with so many bits, whether or not it fits them."""
    if kind.bits >= bits_of(number):
        return code.cast(number, kind)
    return Value(kind, (code.emit(f"trunc {number.typed_parts[0]} to {kind.parts[0]}"),))


def narrowed(code: Builder, number: Value, kind: Int = INT) -> Value:
    """Return the same number with so many bits, behind a guard that it fits them."""
    result = truncated(code, number, kind)
    if kind.bits < bits_of(number):
        code.require(compare(code, operator.eq, result, number))
    return result


def require_between(code: Builder, number: Value, low: int, high: int) -> None:
    code.require(compare(code, operator.ge, number, code.constant(low)))
    code.require(compare(code, operator.le, number, code.constant(high)))


def compare(code: Builder, relation: Operator, left: Value, right: Value) -> str:
    """Return the bit that tells whether the relation holds."""
    left, right = _alike(code, left, right)
    return code.emit(f"icmp {PREDICATES[relation]} {left.typed_parts[0]}, {right.part}")


def to_float(code: Builder, number: Value) -> Value:
    if bits_of(number) > WORD_BITS:
        return code.call(arithmetic.wide_to_float, number)
    return Value(FLOAT, (code.emit(f"sitofp i64 {number.part} to double"),))


def to_exact_float(code: Builder, number: Value) -> Value:
    """Return the number as a float, behind a guard that it needs no rounding."""
    require_between(code, number, -_EXACT_IN_A_FLOAT, _EXACT_IN_A_FLOAT)
    return to_float(code, truncated(code, number))


def binary(code: Builder, operation: Operator, left: Value, right: Value, level: int) -> Value:
    """Compile arithmetic on two ints. `level` tells how often it has overflowed before."""
    if operation in BITWISE:
        return _bitwise(code, operation, left, right)
    if operation is operator.rshift:
        return _shift_right(code, left, right)
    if operation is operator.truediv:
        code.require(compare(code, operator.ne, right, word(0)), Cause.ZERO_DIVISION)
        left, right = to_exact_float(code, left), to_exact_float(code, right)
        return Value(FLOAT, (code.emit(f"fdiv double {left.part}, {right.part}"),))
    if operation is operator.pow:
        is_negative = right.known is not UNKNOWN and right.known < 0
        if is_negative or code.frame.widening.negative_powers:
            return code.call(arithmetic.any_power, left, right)
        return code.call(arithmetic.power, left, right)
    left = code.cast(left, Int(max(bits_of(left), WORD_BITS << level)))
    if operation is operator.lshift:
        return _shift_left(code, left, right)
    if operation in WRAPPING:
        return _checked(code, WRAPPING[operation], *_alike(code, left, right))
    quotient, remainder = _divide(code, left, right)
    return quotient if operation is operator.floordiv else remainder


def wrapping(code: Builder, operation: Operator, left: Value, right: Value) -> Value:
    """Return the lowest 64 bits of the result."""
    left = truncated(code, left)
    if operation is operator.lshift:
        count = _count(code, right)
        shifted = code.emit(f"shl i64 {left.part}, {count}")
        is_inside = code.emit(f"icmp ult i64 {count}, 64")
        return word(code.select(is_inside, "i64", shifted, "0"))
    instruction = (WRAPPING | BITWISE)[operation]
    return word(code.emit(f"{instruction} i64 {left.part}, {truncated(code, right).part}"))


def _alike(code: Builder, left: Value, right: Value) -> tuple[Value, Value]:
    """Return both numbers in the wider of their types."""
    kind = max(left, right, key=bits_of).type
    return code.cast(left, kind), code.cast(right, kind)


def _checked(code: Builder, instruction: str, left: Value, right: Value) -> Value:
    """Compile an addition, a subtraction or a product, with a fault if it overflows."""
    kind = left.type.parts[0]
    pair = f"{{{kind}, i1}}"
    name = f"llvm.s{instruction}.with.overflow.{kind}"
    result = code.intrinsic(name, pair, *left.typed_parts, *right.typed_parts)
    has_overflowed = code.emit(f"extractvalue {pair} {result}, 1")
    code.require_that(f"eq i1 {has_overflowed}, 0", Cause.OVERFLOW)
    return Value(left.type, (code.emit(f"extractvalue {pair} {result}, 0"),))


def _bitwise(code: Builder, operation: Operator, left: Value, right: Value) -> Value:
    masks = [each for each in (left, right) if each.known is not UNKNOWN and each.known >= 0]
    left, right = _alike(code, left, right)
    part = code.emit(f"{BITWISE[operation]} {left.typed_parts[0]}, {right.part}")
    result = Value(left.type, (part,))
    if operation is operator.and_ and masks:
        return truncated(code, result, Int.holding(masks[0].known))
    return result


def _count(code: Builder, count: Value) -> str:
    """Return the count of a shift as a word. Python raises an error for a negative one."""
    code.require(compare(code, operator.ge, count, word(0)), Cause.VALUE_ERROR)
    return narrowed(code, count).part


def _shift_by(code: Builder, number: Value, count: str) -> str:
    """Return the count in the number's type, and below its bits."""
    most = code.intrinsic("llvm.umin.i64", "i64", f"i64 {count}", f"i64 {bits_of(number) - 1}")
    return code.cast(word(most), number.type).part


def _shift_right(code: Builder, number: Value, count: Value) -> Value:
    places = _shift_by(code, number, _count(code, count))
    return Value(number.type, (code.emit(f"ashr {number.typed_parts[0]}, {places}"),))


def _shift_left(code: Builder, number: Value, count: Value) -> Value:
    kind = number.type.parts[0]
    places = _count(code, count)
    code.require_that(f"ult i64 {places}, {bits_of(number)}", Cause.OVERFLOW)
    places = code.cast(word(places), number.type).part
    shifted = code.emit(f"shl {kind} {number.part}, {places}")
    back = code.emit(f"ashr {kind} {shifted}, {places}")
    code.require_that(f"eq {kind} {back}, {number.part}", Cause.OVERFLOW)
    return Value(number.type, (shifted,))


def _divide(code: Builder, left: Value, right: Value) -> tuple[Value, Value]:
    """Return what `divmod` gives. LLVM removes the half that is not used."""
    divisor = right.known
    if divisor is not UNKNOWN and divisor > 0 and divisor.bit_count() == 1:
        quotient = _shift_right(code, left, word(divisor.bit_length() - 1))
        return quotient, _bitwise(code, operator.and_, left, code.constant(divisor - 1))
    code.require(compare(code, operator.ne, right, word(0)), Cause.ZERO_DIVISION)
    if max(bits_of(left), bits_of(right)) > WORD_BITS:
        quotient, remainder = code.call(arithmetic.divide_wide, *_alike(code, left, right)).items
        return quotient, truncated(code, remainder, Int(bits_of(right)))
    code.require_that(f"ne i64 {left.part}, {-(2**63)}", Cause.OVERFLOW)
    toward_zero = code.emit(f"sdiv i64 {left.part}, {right.part}")
    rest = code.emit(f"srem i64 {left.part}, {right.part}")
    # The processor rounds toward zero. Python rounds down, so its remainder has the divisor's sign.
    signs = code.emit(f"xor i64 {rest}, {right.part}")
    signs_differ = code.emit(f"icmp slt i64 {signs}, 0")
    has_rest = code.emit(f"icmp ne i64 {rest}, 0")
    is_off = code.emit(f"and i1 {signs_differ}, {has_rest}")
    quotient = word(code.emit(f"sub i64 {toward_zero}, {code.word_of(is_off)}"))
    corrected = code.emit(f"add i64 {rest}, {right.part}")
    return quotient, word(code.select(is_off, "i64", corrected, rest))
