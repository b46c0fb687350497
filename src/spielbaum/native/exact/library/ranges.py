"""Ranges and slices."""

import operator
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from spielbaum.native.exact.library.primitives import (
    Immutable,
    position,
    replaces,
    with_small_integers,
)


@replaces(range)
@dataclass(frozen=True, eq=False)
class Range(Immutable):
    start: int
    stop: int
    step: int

    def __iter__(self) -> Iterator[int]:
        number = self.start
        while number < self.stop if self.step > 0 else number > self.stop:
            yield number
            number += self.step

    def __len__(self) -> int:
        if self.step > 0:
            return max((self.stop - self.start - 1) // self.step + 1, 0)
        return max((self.start - self.stop - 1) // -self.step + 1, 0)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            first, step, count = positions(index, len(self))
            start = self.start + first * self.step
            step *= self.step
            return range(start, start + count * step, step)
        return self.start + position(index, len(self)) * self.step

    def __contains__(self, item: Any) -> bool:
        if not isinstance(item, int | np.integer):
            return any(each == item for each in self)
        number = int(item)
        if self.step > 0:
            is_between = self.start <= number < self.stop
        else:
            is_between = self.stop < number <= self.start
        return is_between and (number - self.start) % self.step == 0


@replaces(slice)
@dataclass(frozen=True, eq=False)
class Slice(Immutable):
    start: Any
    stop: Any
    step: Any


@with_small_integers
def positions(part: Any, length: int) -> tuple[int, int, int]:
    """Return a slice's first position, its step, and how many positions it has."""
    step = 1 if part.step is None else operator.index(part.step)
    if step == 0:
        raise ValueError
    low, high = (0, length) if step > 0 else (-1, length - 1)
    first = _clamped(part.start, low if step > 0 else high, low, high, length)
    end = _clamped(part.stop, high if step > 0 else low, low, high, length)
    return first, step, max(end - first, 0) if step == 1 else len(Range(first, end, step))


@with_small_integers
def _clamped(given: Any, default: int, low: int, high: int, length: int) -> int:
    if given is None:
        return default
    index = operator.index(given)
    return max(index + length, low) if index < 0 else min(index, high)
