"""Python's values as the rows of 64-bit words in which machine code takes them."""

import ctypes
import functools
import struct
from collections.abc import Iterator
from typing import Any

import numpy as np

from spielbaum.native.memory import Array, address_of

_RESULT_KINDS: tuple[Any, ...] = bool, float, int, type(None)  # In the order of their tags.
SHORT_TEXT = 8
"""A text of up to so many ASCII characters is short, and fits one word."""
FIRST_SHIFT = 53
"""A short text's first character stands so many bits up, and each further one 7 bits lower."""
CODE_BITS = 21
# In WebAssembly an address fills only half of its word, and the other half holds anything.
_ADDRESSES = 2 ** (8 * ctypes.sizeof(ctypes.c_void_p))


def leaves_of(values: tuple[Any, ...]) -> list[Any]:
    """Return the numbers and texts in nested tuples.

    A record stands as its address, and an array as its address, its shape and its strides.
    """
    leaves: list[Any] = []
    for value in values:
        if isinstance(value, np.ndarray):
            leaves += (address_of(value), *value.shape, *value.strides)
        elif isinstance(value, np.void):
            leaves.append(address_of(value))
        elif isinstance(value, tuple):
            leaves += leaves_of(value)
        elif value is not None:
            leaves.append(value)
    return leaves


class Words:
    """A row of words for a user's code, which keeps alive all that they point to."""

    def __init__(self, value: object) -> None:
        self._kept = value
        words = (word for leaf in leaves_of((value,)) for word in self._words_of(leaf))
        self.row: Array = np.array([*words, 0], np.int64)
        self.address = address_of(self.row)

    def _words_of(self, leaf: Any) -> Iterator[int]:
        if isinstance(leaf, float | np.floating):
            yield float_word(leaf)
        elif isinstance(leaf, int | np.integer | np.bool_):
            count = word_count(leaf) if isinstance(leaf, int) else 1
            content = (int(leaf) % 2 ** (64 * count)).to_bytes(8 * count, "little")
            yield from struct.unpack(f"<{count}q", content)
        elif isinstance(leaf, str):
            yield from (head_of(leaf), address_of(_codes_of(leaf)))


@functools.cache  # A search may keep one of its options beyond the call.
def _codes_of(text: str) -> Array:
    return np.array(list(map(ord, text)), np.uint32)


def head_of(text: str) -> int:
    """Return the word that stands for a short text, or that tells most long ones apart.

    A short text's word has its length in the lowest 4 bits, and such words are ordered as their
    texts are. A long text's word is negative, and holds its length and its first character.
    """
    if len(text) > SHORT_TEXT or not text.isascii():
        return ~(len(text) << CODE_BITS | ord(text[0]))
    return len(text) + sum(ord(each) << FIRST_SHIFT - 7 * at for at, each in enumerate(text))


def result_row() -> Array:
    """Return room for a result of any kind: a tag, an integer and a float."""
    return np.zeros(3, np.int64)


def result_in(row: Array) -> Any:
    """Return the result that a routine has left in a `result_row`."""
    kind = _RESULT_KINDS[row[0]]
    if kind is float:
        return float(row.view(np.float64)[2])
    return None if kind is type(None) else kind(row[1])


def put_number(address: int, number: float | None) -> None:
    """Write a method's result where machine code expects it."""
    if number is not None:
        kind = ctypes.c_double if isinstance(number, float) else ctypes.c_int64
        kind.from_address(address).value = number


def word_count(number: int) -> int:
    """Return how many words the number takes with its sign."""
    return (~number if number < 0 else number).bit_length() // 64 + 1


def float_word(number: Any) -> int:
    return int(struct.unpack("q", struct.pack("d", number))[0])


def values_at(address: int, examples: tuple[Any, ...]) -> Iterator[Any]:
    """Read ints, records and flat arrays like the examples. They share the caller's memory."""
    most = 3 * len(examples)  # An array takes three words. None is read before it is needed.
    row = (ctypes.c_int64 * most).from_address(address)
    words = (row[at] for at in range(most))
    for example in examples:
        if isinstance(example, np.void):
            yield _array_at(next(words), 1, example.dtype)[0]
        elif isinstance(example, np.ndarray):
            begin, length, _ = next(words), next(words), next(words)
            yield _array_at(begin, length, example.dtype)
        else:
            yield next(words)


def _array_at(address: int, length: int, dtype: np.dtype[Any]) -> Array:
    memory = (ctypes.c_char * (length * dtype.itemsize)).from_address(address % _ADDRESSES)
    return np.frombuffer(memoryview(memory), dtype)
