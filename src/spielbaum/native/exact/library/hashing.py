"""Python's hashes, on which the order of a set depends.

Those of numbers, and of tuples and frozensets of them, are the same in every run. For all else a
table uses a hash of our own, which does not change between runs either.
"""

import dataclasses
import enum
from collections.abc import Callable
from typing import Any

import numpy as np

from spielbaum.native.bits import shift_right, wrapping_add, wrapping_multiply
from spielbaum.native.exact.library.primitives import (
    bits_of_float,
    fields_of,
    guard,
    hash_of_bytes,
    identity_of,
    low_word,
    replaces,
    seldom_called,
    unsupported,
    while_compiling,
)
from spielbaum.native.marks import is_compilable, is_generated
from spielbaum.native.packing import in_any_order, unrolled
from spielbaum.native.words import head_of

_MODULUS = 2**61 - 1
# The primes of xxHash, by which Python hashes a tuple.
_PRIME_1, _PRIME_2 = low_word(11400714785074694791), low_word(14029467366897019727)
_PRIME_5 = 2870177450012600261

Hash = Callable[[Any], int]


def table_hash(value: Any) -> int:
    """Return the hash by which our sets and dictionaries place a value."""
    return _hash(value, _lasting_hash)


@replaces(hash)
def _pythons_hash(value: Any, /) -> int:
    return _hash(value, _hash_in_this_run)


def _hash(value: Any, of_others: Hash) -> int:
    """Return Python's hash if it is the same in every run, and else leave it to `of_others`."""
    if isinstance(value, int | np.integer | np.bool_):
        return _of_int(int(value))
    if isinstance(value, float | np.floating):
        return _of_float(float(value))
    if isinstance(value, tuple):
        return _of_tuple(value, of_others)
    if isinstance(value, frozenset):
        return _of_frozenset(value, of_others)
    if isinstance(value, list | set | dict | np.ndarray):
        return int(unsupported("Python cannot hash this. Make a tuple of it."))
    return of_others(value)


def _of_int(number: int) -> int:
    if -_MODULUS < number < _MODULUS:
        return -2 if number == -1 else low_word(number)
    size = low_word((-number if number < 0 else number) % _MODULUS)
    return _signed(size, number < 0)


def _signed(size: int, is_negative: bool) -> int:
    return (-2 if size == 1 else -size) if is_negative else size


def _of_float(number: float) -> int:
    """Reduce the fraction that a float is, where doubling is a rotation of 61 bits."""
    bits = bits_of_float(number)
    exponent, digits = bits >> 52 & 2047, bits & 2**52 - 1
    if exponent == 2047:
        guard(digits == 0)
        return _signed(314159, bits < 0)
    places = (max(exponent, 1) - 1075) % 61
    digits |= 2**52 if exponent else 0
    rotated = wrapping_multiply(digits, 1 << places) & _MODULUS | digits >> 61 - places
    return _signed(rotated, bits < 0)


def _of_tuple(items: Any, of_others: Hash) -> int:
    total = _PRIME_5
    for index in unrolled(len(items)):
        total = wrapping_add(total, wrapping_multiply(_hash(items[index], of_others), _PRIME_2))
        rotated = wrapping_multiply(total, 2**31) | shift_right(total, 33)
        total = wrapping_multiply(rotated, _PRIME_1)
    total = wrapping_add(total, len(items) ^ _PRIME_5 ^ 3527539)
    return 1546275796 if total == -1 else total


def _of_frozenset(members: Any, of_others: Hash) -> int:
    total = 0
    for member in in_any_order(members):
        own = _hash(member, of_others)
        total ^= wrapping_multiply(own ^ 89869747 ^ wrapping_multiply(own, 2**16), 3644798167)
    total ^= wrapping_multiply(len(members) + 1, 1927868237)
    total ^= shift_right(total, 11) ^ shift_right(total, 25)
    total = wrapping_add(wrapping_multiply(total, 69069), 907133923)
    return 590923713 if total == -1 else total


def _lasting_hash(value: Any) -> int:
    if isinstance(value, str):
        head = head_of(value)
        return _scrambled(head) if head >= 0 else _of_codes(value)
    if isinstance(value, bytes):
        return _of_codes(value)
    if value is None:
        return 7
    if isinstance(value, enum.Enum) or _is_hashed_by_identity(type(value)):
        return _scrambled(identity_of(value))
    return _of_object(value, _lasting_hash)


def _scrambled(word: int) -> int:
    """Return a hash whose lowest bits depend on all of the word's. It is never negative."""
    product = wrapping_multiply(word ^ shift_right(word, 32), _PRIME_1)
    return shift_right(product, 32)


@seldom_called
def _of_codes(text: Any) -> int:
    total = len(text)
    for item in text:
        total = wrapping_multiply(total, 1000003) ^ (ord(item) if isinstance(item, str) else item)
    return _scrambled(total)


def _hash_in_this_run(value: Any) -> int:
    text: Any = value  # Compiled, a string or bytes is one of our classes.
    if isinstance(value, str):
        guard(all(code < 256 for code in text.codes()))
        return int(hash_of_bytes(np.array(list(text.codes()), np.uint8)))
    if isinstance(value, bytes):
        return int(hash_of_bytes(text.codes))
    return _of_object(value, _hash_in_this_run)


def _of_object(value: Any, of_others: Hash) -> int:
    if is_hashed_by_fields(type(value)):
        return _of_tuple(fields_of(value), of_others)
    if not _has_own_hash(type(value)):
        unsupported("Compiled code hashes numbers, words, tuples and frozen dataclasses.")
    return int(own_hash(value))


def own_hash(value: Any) -> Any:
    """Refuse a constant with a user's `__hash__`, which may give another number in another run."""
    return unsupported(f"Make {type(value).__name__} a frozen dataclass, with no __hash__.")


@replaces(own_hash)
def _own_hash(value: Any) -> int:
    hashed = value.__hash__()
    guard(isinstance(hashed, int) and -(2**63) <= hashed < 2**63)
    return -2 if hashed == -1 else low_word(hashed)


@while_compiling
def _has_own_hash(cls: Any) -> bool:
    return is_compilable(cls.__hash__) and not is_generated(cls.__hash__)


@while_compiling
def is_hashed_by_fields(cls: Any) -> bool:
    """Tell whether its hash is the one that `dataclass` makes."""
    if not (dataclasses.is_dataclass(cls) and is_generated(cls.__hash__)):
        return False
    return all(each.hash is None for each in dataclasses.fields(cls))


@while_compiling
def _is_hashed_by_identity(cls: Any) -> bool:
    return bool(cls.__hash__ is object.__hash__)


@replaces(in_any_order)
def _in_any_order(items: Any) -> Any:
    is_a_set = isinstance(items, set | frozenset)
    return items.members() if is_a_set else list(items)
