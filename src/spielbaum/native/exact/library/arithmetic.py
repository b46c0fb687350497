"""The arithmetic that takes more than a few instructions."""

import math
import operator
from typing import Any

import numpy as np

from spielbaum.native import bits
from spielbaum.native.exact.library.primitives import (
    as_wide_as,
    c_function,
    count_ones,
    guard,
    highest_one,
    low_word,
    lowest_one,
    negative_power,
    replaces,
    seldom_called,
    unsupported,
)


def power(base: int, exponent: int) -> Any:
    """Return `base**exponent` for ints. A negative exponent asks for `any_power` instead."""
    if exponent < 0:
        negative_power()
    result = 1
    while exponent:
        if exponent & 1:
            result = operator.mul(result, base)
        exponent >>= 1
        if exponent:
            base = operator.mul(base, base)
    return result


def any_power(base: int, exponent: int) -> Any:
    return float_power(float(base), float(exponent)) if exponent < 0 else power(base, exponent)


def float_power(base: float, exponent: float) -> float:
    """Return C's `pow`, which is Python's wherever it is finite. Python raises for the rest."""
    result: float = c_function("pow", base, exponent)
    guard(math.isfinite(result))
    return result


@seldom_called
def divide_wide(dividend: int, divisor: int) -> tuple[int, int]:
    """Divide bit by bit, which is needed only if a number takes more than a word."""
    size = abs(divisor)
    quotient = as_wide_as(0, dividend)
    remainder = abs(dividend)
    for place in range(remainder.bit_length() - size.bit_length(), -1, -1):
        quotient += quotient
        if remainder >> place >= size:
            remainder -= size << place
            quotient += 1
    if (dividend < 0) != (divisor < 0):
        quotient = -quotient - (remainder != 0)
        remainder = size - remainder if remainder else remainder
    return quotient, -remainder if divisor < 0 else remainder


def wide_to_float(number: int) -> float:
    """Return the float that is nearest to an int of more than a word."""
    size = abs(number)
    dropped = max(size.bit_length() - 62, 0)
    kept = size >> dropped
    # The lowest bit tells whether any were dropped, so that a tie is told from more than one.
    rounded = float(low_word(kept) | (kept << dropped != size))
    return math.copysign(rounded * float_power(2.0, float(dropped)), -1.0 if number < 0 else 1.0)


def float_remainder(dividend: float, divisor: float) -> float:
    if divisor == 0:
        raise ZeroDivisionError
    guard(math.isfinite(dividend) and math.isfinite(divisor))
    remainder: float = c_function("fmod", dividend, divisor)
    if remainder == 0:
        return math.copysign(0.0, divisor)
    return remainder + divisor if (remainder < 0) != (divisor < 0) else remainder


def floor_divide_floats(dividend: float, divisor: float) -> float:
    remainder = float_remainder(dividend, divisor)
    toward_zero = c_function("fmod", dividend, divisor)
    quotient = (dividend - toward_zero) / divisor - (remainder != toward_zero)
    guard(abs(quotient) < 2.0**51)  # So far it is within a rounding error of a whole number.
    whole: float = c_function("llvm.rint.f64", quotient)
    return whole if whole else math.copysign(0.0, dividend / divisor)


@replaces(divmod)
def _divmod(dividend: Any, divisor: Any) -> tuple[Any, Any]:
    return operator.floordiv(dividend, divisor), operator.mod(dividend, divisor)


@replaces(pow)
def _pow(base: Any, exponent: Any, mod: Any = None) -> Any:
    if mod is None:
        return operator.pow(base, exponent)
    if not (isinstance(base, int) and isinstance(exponent, int) and isinstance(mod, int)):
        unsupported("`pow` with a modulus takes only Python's ints.")
    guard(exponent >= 0 and mod != 0)
    result = 1 % mod
    while exponent:
        if exponent & 1:
            result = operator.mul(result, base) % mod
        exponent >>= 1
        base = operator.mul(base, base) % mod
    return result


@replaces(round)
def _round(number: Any, ndigits: Any = None) -> Any:
    if ndigits is None and isinstance(number, float | np.floating):
        return int(c_function("llvm.rint.f64", float(number)))
    if ndigits is None and isinstance(number, int | np.integer):
        return int(number)
    digits = operator.index(ndigits)
    guard(0 <= digits <= 18)
    if isinstance(number, int):
        return int(number)
    if not isinstance(number, float):
        unsupported("Compiled code rounds to digits only an int or a float. Use float(...).")
    scale = float(10**digits)
    scaled = float(number) * scale
    guard(abs(scaled) < 2.0**51)
    nearest = c_function("llvm.rint.f64", scaled)
    if isinstance(number, np.floating):  # NumPy rounds the product, and Python the true number.
        return np.float64(nearest / scale)
    if abs(scaled - nearest) == 0.5:
        lost = c_function("llvm.fma.f64", number, scale, -scaled)
        nearest = scaled + math.copysign(0.5, lost) if lost else nearest
    return math.copysign(nearest / scale, number)


@replaces(int)
class IntMethods:
    def bit_count(self: Any) -> Any:
        return count_ones(operator.abs(int(self)))

    def bit_length(self: Any) -> Any:
        return highest_one(operator.abs(int(self)))

    def item(self: Any) -> Any:
        return bool(self) if isinstance(self, np.bool_) else int(self)


@replaces(float)
class FloatMethods:
    def is_integer(self: Any) -> bool:
        return math.isfinite(self) and c_function("llvm.rint.f64", float(self)) == float(self)

    def item(self: Any) -> float:
        return float(self)


@replaces(bits.popcount)
def _popcount(word: Any) -> Any:
    number = int(word)
    return count_ones(low_word(number)) if number < 0 else count_ones(number)


@replaces(bits.lowest_bit)
def _lowest_bit(word: Any) -> Any:
    return lowest_one(int(word)) if word else -1
