"""Python's values as the rows of 64-bit words in which a user's machine code takes them."""

import ctypes
import struct
from collections.abc import Iterator
from typing import Any

import numpy as np

from spielbaum.native.memory import Array, address_of

_RESULT_KINDS: tuple[Any, ...] = bool, float, int, type(None)  # In the order of their tags.


class Words:
    """A row of words, which keeps alive all that they point to."""

    def __init__(self, value: object) -> None:
        self._kept: list[object] = [value]
        self.row: Array = np.array([*self._words_of(value), 0], np.int64)
        self.address = int(self.row.ctypes.data)

    def _words_of(self, value: Any) -> Iterator[int]:
        if isinstance(value, float | np.floating):
            yield float_word(value)
        elif isinstance(value, int | np.integer | np.bool_):
            count = word_count(value) if isinstance(value, int) else 1
            content = (int(value) % 2 ** (64 * count)).to_bytes(8 * count, "little")
            yield from struct.unpack(f"<{count}q", content)
        elif isinstance(value, np.void):
            record: Any = value
            yield address_of(record)
        elif isinstance(value, np.ndarray):
            yield from (value.ctypes.data, *value.shape, *value.strides)
        elif isinstance(value, str):
            codes = np.array(list(map(ord, value)), np.uint32)
            self._kept.append(codes)
            yield from self._words_of(codes)
        elif isinstance(value, tuple):
            for item in value:
                yield from self._words_of(item)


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
    memory = (ctypes.c_char * (length * dtype.itemsize)).from_address(address)
    return np.frombuffer(memoryview(memory), dtype)
