"""The `copy` module."""

import copy
import enum
from collections import Counter, defaultdict, deque
from typing import Any

import numpy as np

from spielbaum.native.exact.library.primitives import (
    NUMBERS,
    guard,
    has_fixed_length,
    replaces,
    with_fields_mapped,
)
from spielbaum.native.packing import are_distinct, identity

_ATOMS = (*NUMBERS, type(None), str, bytes, range, enum.Enum)


@replaces(copy.copy)
def _copy(value: Any, /) -> Any:
    if isinstance(value, _ATOMS) or type(value) is tuple:
        return value
    if type(value) is list or type(value) is dict or type(value) is set:
        return value.copy()
    if type(value) is deque or type(value) is Counter or type(value) is defaultdict:
        return value.copy()
    if isinstance(value, np.ndarray):
        return np.array(value)
    return with_fields_mapped(_itself, value)


def _itself(value: Any) -> Any:
    return value


@replaces(copy.deepcopy)
def _deepcopy(value: Any, /) -> Any:
    seen: list[int] = []
    copied = _deep(value, seen)
    guard(are_distinct(seen))  # Python would copy an object that occurs twice only once.
    return copied


def _deep(value: Any, seen: list[int]) -> Any:
    """Copy a value, and note the identity of each mutable object in it."""
    if isinstance(value, _ATOMS):
        return value
    if has_fixed_length(value):
        return with_fields_mapped(_deep, value, seen)
    if type(value) is tuple:
        return tuple(_deep(item, seen) for item in value)
    seen.append(identity(value))
    if type(value) is list:
        return [_deep(item, seen) for item in value]
    if type(value) is dict:
        return {_deep(key, seen): _deep(item, seen) for key, item in value.items()}
    if type(value) is Counter:
        return Counter({_deep(key, seen): _deep(item, seen) for key, item in value.items()})
    if type(value) is defaultdict:
        pairs = [(_deep(key, seen), _deep(item, seen)) for key, item in value.items()]
        return defaultdict(value.default_factory, pairs)
    if type(value) is deque:
        return deque([_deep(item, seen) for item in value], value.maxlen)
    if type(value) is set or type(value) is frozenset:
        return type(value)([_deep(item, seen) for item in value])
    if isinstance(value, np.ndarray):
        return np.array(value)
    return with_fields_mapped(_deep, value, seen)
