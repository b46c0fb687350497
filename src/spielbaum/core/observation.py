"""A position's observation: a row of numbers of a fixed length, for networks and their like.

It is made of the game's `features` if it has them, and else of its state's layout.
"""

import enum
import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from spielbaum.core.protocol import Rules, State
from spielbaum.native import Array, kernel, scratch, shift_right, word_at, wrapping_multiply

_LARGEST = 1e30  # An infinite float is observed as this, so that sums of inputs stay finite.


class Reading(enum.IntEnum):
    """The ways in which a part of a state gives numbers."""

    SIGNED = 0
    UNSIGNED = 1
    FLOAT = 2
    """With these three, each of `count` items side by side gives its value."""
    BITS = 3
    """Each of the `count` bits of an integer gives 0 or 1."""
    CHOICE = 4
    """A byte names one of `count` choices. That one gives 1, and each other 0."""


class Part(NamedTuple):
    """Some bytes of a state, and what they add to its observation."""

    offset: int
    size: int
    """The bytes of one item."""
    reading: Reading
    count: int  # type: ignore[assignment]


_SIGNED, _UNSIGNED, _FLOAT, _BITS, _CHOICE = map(int, Reading)


def parts_of_integer(size: int) -> tuple[Part]:
    """Return how one integer is observed. One of a word or more is likely to be a set of bits."""
    return (
        Part(0, size, Reading.BITS, 8 * size) if size >= 8 else Part(0, size, Reading.SIGNED, 1),
    )


def moved(parts: tuple[Part, ...], distance: int) -> tuple[Part, ...]:
    """Return the same parts, so many bytes further into the state."""
    return tuple(each._replace(offset=each.offset + distance) for each in parts)


class FromTheLayout(NamedTuple):
    """An observer that reads a state's bytes."""

    length: int
    parts: Array
    """It has a row for each `Part`."""

    @kernel
    def write(self, game: Rules, state: State, out: Array) -> None:
        place = 0
        for row in range(len(self.parts)):
            offset, size = int(self.parts[row, 0]), int(self.parts[row, 1])
            for index in range(self.parts[row, 3]):
                out[place] = _number(state, offset, size, int(self.parts[row, 2]), index)
                place += 1


@kernel
def _number(state: State, offset: int, size: int, reading: int, index: int) -> float:
    """Return the number at this index among those of one part."""
    if reading == _CHOICE:
        return 1.0 if word_at(state, offset) & 255 == index else 0.0
    if reading == _BITS:
        return float(word_at(state, offset + index // 8) >> index % 8 & 1)
    word = word_at(state, offset + index * size)
    if reading == _FLOAT:
        value = float(np.int64(word).view(np.float64))
        if size == 4:
            value = float(np.uint32(word & 2**32 - 1).view(np.float32))
        return 0.0 if math.isnan(value) else max(-_LARGEST, min(value, _LARGEST))
    unused = 64 - 8 * size
    raised = wrapping_multiply(word, 1 << unused)
    if reading == _SIGNED:
        return float(raised >> unused)
    number = shift_right(raised, unused)
    return float(number) + (2.0**64 if number < 0 else 0.0)


class FromTheFeatures(NamedTuple):
    """An observer that gives each bit of the game's `features`, and then a 1 among its heads."""

    length: int

    @kernel
    def write(self, game: Rules, state: State, out: Array) -> None:
        planes = scratch(game.feature_planes, np.int64)
        head = game.features(state, planes)
        bits = game.feature_planes * game.feature_bits
        for place in range(bits):
            out[place] = int(planes[place // game.feature_bits]) >> place % game.feature_bits & 1
        for place in range(bits, self.length):
            out[place] = place - bits == head


Observer = FromTheLayout | FromTheFeatures


def observer_of(rules: Any) -> Observer:
    """Return what writes this game's observations. Their `length` is 0 if it has none.

    A state that is only pickled has no layout, and that of a game with a `view` would tell secrets.
    """
    if rules.defines("features"):
        heads = rules.feature_heads if rules.feature_heads > 1 else 0
        return FromTheFeatures(rules.feature_planes * rules.feature_bits + heads)
    parts = rules.packed_parts
    if parts is None:
        parts = tuple(_parts_of_record(rules.start().dtype))
    parts = () if rules.defines("view") else parts
    return FromTheLayout(
        sum(each.count for each in parts), np.array(parts, np.int64).reshape(-1, 4)
    )


def _parts_of_record(layout: np.dtype[Any]) -> Iterator[Part]:
    for field, offset, *_ in (layout.fields or {}).values():
        item = field.base
        if item.names:
            for index in range(math.prod(field.shape)):
                yield from moved(tuple(_parts_of_record(item)), offset + index * item.itemsize)
        elif item.kind in "iuS" and item.itemsize >= 8 and not field.shape:
            yield from moved(parts_of_integer(item.itemsize), offset)
        else:
            reading = {"i": Reading.SIGNED, "f": Reading.FLOAT}.get(item.kind, Reading.UNSIGNED)
            yield Part(offset, item.itemsize, reading, math.prod(field.shape))
