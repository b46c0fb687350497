"""What a kernel gets of the value that a user's method returns, compiled or not."""

from typing import Any

import numpy as np

from spielbaum.native.bits import mix_any, wrapping_add
from spielbaum.native.marks import exact_kernel


@exact_kernel
def as_nothing(value: Any) -> None:
    """Drop the value."""


@exact_kernel
def as_truth(value: Any) -> bool:
    return bool(value)


@exact_kernel
def as_float(value: Any) -> float:
    return float(value)


@exact_kernel
def as_word(value: Any) -> int:
    """Return a whole number that must fit a signed word."""
    number = int(value)
    if number != value or not -(2**63) <= number < 2**63:
        raise ValueError("it must be a whole number that fits 64 bits")
    return wrapping_add(number, 0)


@exact_kernel
def as_key(value: Any) -> int:
    """Keep a key of up to 64 bits as it is, and mix all the bits of a longer one."""
    number = int(value)
    if number != value:
        raise ValueError("it must be a whole number")
    return wrapping_add(number, 0) if -(2**63) <= number < 2**64 else mix_any(number)


@exact_kernel
def as_it_is(value: Any) -> Any:
    """Return None, a bool, a float or a word, which are what Python can get of a whole call."""
    if value is None:
        return None
    if isinstance(value, bool | np.bool_):
        return bool(value)
    return float(value) if isinstance(value, float | np.floating) else as_word(value)
