"""The `math` module. It calls the same C library as Python, and guards what Python refuses."""

import math
import operator
from collections.abc import Callable
from typing import Any

from spielbaum.native.exact.library.primitives import (
    NUMBERS,
    c_function,
    guard,
    replaces,
    unsupported,
)


def _real(number: Any) -> float:
    if not isinstance(number, NUMBERS):
        unsupported("The functions of `math` take numbers.")
    return float(number)


def _from_c(name: str) -> Callable[..., float]:
    """Return a function that calls this one of C's, behind a guard that the result is finite."""

    def function(number: Any, /) -> float:
        result: float = c_function(name, _real(number))
        guard(math.isfinite(result))
        return result

    return function


for _name in ("sin", "cos", "tan", "asin", "acos", "atan", "sinh", "cosh", "tanh"):
    replaces(getattr(math, _name))(_from_c(_name))
replaces(math.exp)(_from_c("exp"))
replaces(math.log2)(_from_c("log2"))
replaces(math.log10)(_from_c("log10"))
replaces(math.sqrt)(_from_c("llvm.sqrt.f64"))
_natural_log = _from_c("log")


@replaces(math.radians)
def _radians(angle: Any, /) -> float:
    return _real(angle) * (math.pi / 180)


@replaces(math.degrees)
def _degrees(angle: Any, /) -> float:
    return _real(angle) * (180 / math.pi)


@replaces(math.log)
def _log(number: Any, base: Any = None, /) -> float:
    return _natural_log(number) if base is None else _natural_log(number) / _natural_log(base)


@replaces(math.pow)
def _pow(base: Any, exponent: Any, /) -> Any:
    result = c_function("pow", _real(base), _real(exponent))
    guard(math.isfinite(result))
    return result


@replaces(math.atan2)
def _atan2(y: Any, x: Any, /) -> Any:
    return c_function("atan2", _real(y), _real(x))


@replaces(math.fabs)
def _fabs(number: Any, /) -> float:
    return abs(_real(number))


@replaces(math.copysign)
def _copysign(size: Any, sign: Any, /) -> Any:
    guard(not math.isnan(sign))
    return c_function("llvm.copysign.f64", _real(size), _real(sign))


@replaces(math.isnan)
def _isnan(number: Any, /) -> bool:
    return _real(number) != _real(number)


@replaces(math.isinf)
def _isinf(number: Any, /) -> bool:
    return abs(_real(number)) == math.inf


@replaces(math.isfinite)
def _isfinite(number: Any, /) -> bool:
    return abs(_real(number)) < math.inf


@replaces(math.floor)
def _floor(number: Any, /) -> int:
    return int(number if isinstance(number, int) else c_function("llvm.floor.f64", _small(number)))


@replaces(math.ceil)
def _ceil(number: Any, /) -> int:
    return int(number if isinstance(number, int) else c_function("llvm.ceil.f64", _small(number)))


def _small(number: Any) -> float:
    """Return a float, if it makes no difference whether Python takes the number by way of one."""
    guard(isinstance(number, float) or abs(_real(number)) < 2.0**53)
    return _real(number)


@replaces(math.trunc)
def _trunc(number: Any, /) -> int:
    return int(number) if isinstance(number, int | float) else unsupported("Use int(...).")


@replaces(math.isqrt)
def _isqrt(number: Any, /) -> int:
    guard(0 <= operator.index(number) < 2**52)
    return int(math.sqrt(number))


@replaces(math.gcd)
def _gcd(first: Any, second: Any, /) -> int:
    first, second = abs(operator.index(first)), abs(operator.index(second))
    while second:
        first, second = second, first % second
    return int(first)


@replaces(math.lcm)
def _lcm(first: Any, second: Any, /) -> Any:
    divisor = math.gcd(first, second)
    return abs(operator.mul(int(first) // divisor, int(second))) if divisor else 0


@replaces(math.isclose)
def _isclose(a: Any, b: Any, *, rel_tol: Any = 1e-9, abs_tol: Any = 0.0) -> bool:
    one, other = _real(a), _real(b)
    guard(math.isfinite(one) and math.isfinite(other) and rel_tol >= 0 and abs_tol >= 0)
    gap = abs(other - one)
    return gap <= _real(rel_tol) * max(abs(one), abs(other)) or gap <= _real(abs_tol)


@replaces(math.comb)
def _comb(count: Any, chosen: Any, /) -> Any:
    count, chosen = operator.index(count), operator.index(chosen)
    guard(count >= 0 and chosen >= 0)
    ways = int(chosen <= count)
    for taken in range(min(chosen, count - chosen)):
        ways = operator.mul(ways, count - taken) // (taken + 1)
    return ways


@replaces(math.factorial)
def _factorial(number: Any, /) -> Any:
    guard(number >= 0)
    return math.prod(range(1, operator.index(number) + 1))


@replaces(math.prod)
def _prod(items: Any, /, *, start: Any = 1) -> Any:
    for item in items:
        start = operator.mul(start, item)
    return start


@replaces(math.hypot)
def _hypot(*sides: Any) -> float:
    return _length(_real(side) for side in sides)


@replaces(math.dist)
def _dist(one: Any, other: Any, /) -> float:
    return _length(_real(a) - _real(b) for a, b in zip(one, other, strict=True))


def _length(sides: Any) -> float:
    """Return the length of a vector, correctly rounded like Python's. Near a tie, a guard fails.

    The sum of the squares is kept with twice the usual precision, as `high + low`.
    """
    high = low = 0.0
    for side in sides:
        guard(side == 0 or 1e-100 < abs(side) < 1e100)
        square = side * side
        total = high + square
        lost = (high - total) + square if high >= square else (square - total) + high
        low += lost + c_function("llvm.fma.f64", side, side, -square)
        high = total
    if high == 0:
        return 0.0
    root = math.sqrt(high)
    correction: float = (c_function("llvm.fma.f64", -root, root, high) + low) / (2 * root)
    guard(root + correction * (1 - 1e-6) == root + correction * (1 + 1e-6))
    return root + correction
