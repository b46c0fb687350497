"""Work whose whole state lies in arrays, so that it can be saved and taken over."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Iterator
from typing import Any, cast

import numpy as np

from spielbaum.native import Array


class Buffered(ABC):
    state_version = 1  # Raise it when the buffers keep their shape but change their meaning.

    @abstractmethod
    def state(self) -> tuple[Any, ...]:
        """Return the buffers: arrays, records, and tuples of them. All else counts as constant."""

    def buffers(self) -> list[Array]:
        return list(_buffers_in(self.state()))

    def layout(self) -> str:
        """Return a hash of the buffers' types and shapes, but not of their fields' names.

        Only work with the same layout can take the buffers over.
        """
        shapes = [(_without_names(buffer.dtype), buffer.shape) for buffer in self.buffers()]
        return f"{self.state_version}-{hashlib.sha256(repr(shapes).encode()).hexdigest()[:16]}"


def size_of(state: tuple[Any, ...]) -> int:
    return sum(buffer.nbytes for buffer in _buffers_in(state))


def _buffers_in(value: Any) -> Iterator[Array]:
    if isinstance(value, tuple):
        for item in value:
            yield from _buffers_in(item)
    elif isinstance(value, np.ndarray):
        yield value
    elif isinstance(value, np.void):
        yield cast(Array, value.base)  # The array of one that holds the record.


def _without_names(dtype: np.dtype[Any]) -> object:
    if dtype.fields is None:
        return dtype.base.str, dtype.shape
    return [(_without_names(field[0]), field[1]) for field in dtype.fields.values()]
