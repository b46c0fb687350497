"""A position's observation: a row of numbers of a fixed length, for networks and their like.

It is made of a side's `view` if the game has one, or else of its `features`, or else of its state.
"""

import functools
import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from spielbaum.core.protocol import NO_MOVE, Rules, State
from spielbaum.native import (
    Array,
    clone,
    copy_items,
    kernel,
    new_rng,
    scratch,
    shift_right,
    unsigned,
    word_at,
    wrapping_multiply,
)

MOVER = -1
"""Given as the side that observes, it stands for the side to move."""
LARGEST = 1e30  # An infinite float is observed as this, so that sums of inputs stay finite.
_LEAST_SET_OF_BITS = 2**16  # An integer that random games make this large is a set of bits.
_LARGEST_FIELD = 2**14  # A record's field of more numbers is a working table, and is left out.
_SAMPLED_STATES = 400
_LONGEST_SAMPLED_GAME = 200
_SIGNED, _UNSIGNED, _FLOAT, _BITS = range(4)  # The ways to read an item of a record.
_BITS_OF_BYTES = (np.arange(256)[:, None] >> np.arange(8) & 1).astype(np.int8)


class Entry(NamedTuple):
    """What one number of an observation tells."""

    field: str
    """Its name, with `[]` for each of its `indices`. The cells of a board share it."""
    indices: tuple[int, ...] = ()
    is_binary: bool = False

    @property
    def name(self) -> str:
        """Return a name such as `board[3][4]='X'`."""
        name = self.field
        for index in self.indices:
            name = name.replace("[]", f"[{index}]", 1)
        return name


def bits_for(largest: int) -> int:
    """Return how many bits are observed of an integer that gets this large, or 0 for its value."""
    return -(-largest.bit_length() // 8) * 8 if largest >= _LEAST_SET_OF_BITS else 0


class _Values(NamedTuple):
    """It observes a view, or a state of the plain form, by the code that the game has for that."""

    length: int

    @kernel
    def fill(self, game: Rules, state: State, side: int, row: Array) -> None:
        for place in range(self.length):
            row[unsigned(place)] = 0
        game.write_observation(state, side, row)


class _Features(NamedTuple):
    """It gives each bit of the game's `features`, and then a 1 among its heads."""

    length: int
    bits_of_bytes: Array
    """It has the type of the rows that are filled, so that eight numbers are copied at once."""

    @kernel
    def fill(self, game: Rules, state: State, side: int, row: Array) -> None:
        planes = scratch(game.feature_planes, np.int64)
        head = game.features(state, planes)
        for plane in range(game.feature_planes):
            for low in range(0, game.feature_bits, 8):
                bits = self.bits_of_bytes[unsigned(int(planes[plane]) >> low & 255)]
                first = plane * game.feature_bits + low
                copy_items(row[first:], bits, min(8, game.feature_bits - low))
        first_head = game.feature_planes * game.feature_bits
        for place in range(first_head, self.length):
            row[place] = place - first_head == head


class _Record(NamedTuple):
    """It reads the items of a state of the fast form."""

    length: int
    items: Array
    """Each row has an item's offset, its size, the way to read it, and its count of entries."""

    @kernel
    def fill(self, game: Rules, state: State, side: int, row: Array) -> None:
        place = 0
        for item in range(len(self.items)):
            offset = int(self.items[item, 0])
            reading = int(self.items[item, 2])
            count = int(self.items[item, 3])
            word = word_at(state, offset)
            if reading == _BITS:
                for bit in range(count):
                    row[unsigned(place + bit)] = word >> bit & 1
            else:
                row[unsigned(place)] = _number(word, int(self.items[item, 1]), reading)
            place += count


@kernel
def _number(word: int, size: int, reading: int) -> float:
    """Return the number in the lowest `size` bytes of a word."""
    if reading == _FLOAT:
        value = float(np.int64(word).view(np.float64))
        if size == 4:
            value = float(np.uint32(word & 2**32 - 1).view(np.float32))
        return 0.0 if math.isnan(value) else max(-LARGEST, min(value, LARGEST))
    unused = 64 - 8 * size
    raised = wrapping_multiply(word, 1 << unused)
    if reading == _SIGNED:
        return float(raised >> unused)
    number = shift_right(raised, unused)
    return float(number) + (2.0**64 if number < 0 else 0.0)


Reader = _Values | _Features | _Record
"""Its `fill` writes an observation to a row of `np.float32`. Threads may share one."""
NO_READER = _Record(0, np.zeros((0, 4), np.int64))


class Observer(NamedTuple):
    """It writes observations. Each thread needs its own."""

    reader: Reader
    row: Array
    length: int
    is_binary: bool
    """Whether every number is 0 or 1."""

    @kernel
    def look(self, game: Rules, state: State, side: int) -> None:
        """Put what a side observes into `row`. The side matters only in a game with a `view`."""
        self.reader.fill(game, state, side, self.row)

    @kernel
    def fill(self, game: Rules, state: State, side: int, out: Array) -> None:
        """Put what a side observes into `out`, an array of any type."""
        self.look(game, state, side)
        for place in range(self.length):
            out[unsigned(place)] = self.row[unsigned(place)]


Writer = Observer | Reader


def compact_writer_of(rules: Any) -> tuple[Writer, type]:
    """Return one thread's quickest `fill`, and its rows' type, which is bytes if they do."""
    observer = observer_of(rules)
    if isinstance(observer.reader, _Features):
        return _Features(observer.length, _BITS_OF_BYTES), np.int8
    return (observer, np.int8) if observer.is_binary else (observer.reader, np.float32)


def observer_of(rules: Any) -> Observer:
    reader, entries = _observation(rules)
    row = np.zeros(len(entries), np.float32)
    return Observer(reader, row, len(entries), all(each.is_binary for each in entries))


def entries_of(rules: Any) -> tuple[Entry, ...]:
    return _observation(rules)[1]


def names_of(rules: Any) -> list[str]:
    return [each.name for each in entries_of(rules)]


@functools.lru_cache(maxsize=16)
def _observation(rules: Any) -> tuple[Reader, tuple[Entry, ...]]:
    if rules.defines("features") and not rules.defines("view_key"):
        places = np.ndindex(rules.feature_planes, rules.feature_bits)
        heads = range(rules.feature_heads if rules.feature_heads > 1 else 0)
        entries = (
            *(Entry(f"features[{plane}][]", (bit,), True) for plane, bit in places),
            *(Entry(f"head={head}", (), True) for head in heads),
        )
        return _Features(len(entries), _BITS_OF_BYTES.astype(np.float32)), entries
    if rules.defines("write_observation"):
        return _Values(len(rules.observed_entries)), rules.observed_entries
    states = b"".join(each.tobytes() for each in random_states(rules, _SAMPLED_STATES))
    items = list(_items_of(np.frombuffer(states, rules.start().dtype), "", (), 0))
    table = np.array([(*item, len(own)) for item, own in items], np.int64).reshape(-1, 4)
    entries = tuple(entry for _, own in items for entry in own)
    return _Record(len(entries), table), entries


def random_states(rules: Any, count: int) -> Iterator[State]:
    """Yield the states of random games, which are played in plain Python and never differ."""
    rng = new_rng(0)
    state = rules.start()
    ply = 0
    for _ in range(count):
        yield clone(state)
        move = rules.random_move(state, rng) if ply < _LONGEST_SAMPLED_GAME else NO_MOVE
        if move == NO_MOVE:
            state = rules.start()
            ply = 0
        else:
            rules.play(state, move)
            ply += 1


def _items_of(
    records: Array, owner: str, outer: tuple[int, ...], start: int
) -> Iterator[tuple[tuple[int, int, int], list[Entry]]]:
    """Yield the offset, size and reading of each item of these records, with its entries."""
    for name, (layout, offset, *_) in (records.dtype.fields or {}).items():
        item = layout.base
        values = records[name]
        field = owner + name + "[]" * len(layout.shape)
        bits = 0
        if item.kind in "iu" and values.size:
            largest = max(int(values.max()), -int(values.min()))
            is_signed = largest >= _LEAST_SET_OF_BITS and values.min() < 0
            bits = 8 * item.itemsize if is_signed else bits_for(largest)
        if math.prod(layout.shape) * max(bits, 1) > _LARGEST_FIELD:
            continue
        for place, inner in enumerate(np.ndindex(layout.shape)):
            at = start + offset + place * item.itemsize
            indices = *outer, *inner
            if item.names:
                yield from _items_of(values[:, *inner], f"{field}.", indices, at)
            elif item.kind == "S":  # It is an integer of several words.
                for word in range(0, item.itemsize, 8):
                    yield (at + word, 8, _BITS), _bits(field, indices, 8 * word, 64)
            elif bits:
                yield (at, item.itemsize, _BITS), _bits(field, indices, 0, bits)
            else:
                reading = {"i": _SIGNED, "f": _FLOAT}.get(item.kind, _UNSIGNED)
                yield (at, item.itemsize, reading), [Entry(field, indices, item.kind == "b")]


def _bits(field: str, indices: tuple[int, ...], first: int, count: int) -> list[Entry]:
    return [Entry(f"{field}.bit[]", (*indices, bit), True) for bit in range(first, first + count)]
