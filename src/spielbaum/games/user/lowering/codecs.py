"""The ways to pack one value into a fixed number of bytes, and to get it back.

Each codec is a pair of closures. The compiler takes what they close over as constants, so it turns
a tree of codecs into straight code for just that layout.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np

from spielbaum.native import exact_kernel
from spielbaum.native.packing import (
    array_at,
    converter,
    fields_named,
    identity,
    object_with,
    place_among,
    read_float,
    read_integer,
    unfilled_array,
    unrolled,
    write_float,
    write_integer,
)

Pack = Callable[[Any, Any, int, list[int]], bool]
"""It takes a value, bytes of zeros and a place in them, and tells whether the value fits.

It adds the identity of each mutable object to the list, since one that occurs twice does not fit.
"""
Unpack = Callable[[Any, int], Any]
MOST_CHOICES = 127


class Codec(NamedTuple):
    size: int
    pack: Pack
    unpack: Unpack


class RowKind(NamedTuple):
    """A class of containers, with the ways from one to its items and back."""

    cls: type
    items_of: Callable[[Any], Any]
    """It gives a list, a tuple or another sequence, or None for a container that does not fit."""
    make: Callable[[list[Any]], Any]
    is_mutable: bool = True
    is_sorted: bool = False
    """Whether the items' order is no part of the value, so that equal values must pack alike."""


def size_for(largest: int) -> int:
    """Return the bytes that an integer of this magnitude takes with its sign."""
    needed = largest.bit_length() // 8 + 1
    return 1 << (needed - 1).bit_length() if needed <= 8 else -(-needed // 8) * 8


def integer(cls: Any, size: int) -> Codec:
    """Return a codec for Python's ints, or for one type of NumPy's."""
    limit = 2 ** (8 * size - 1)
    low, high = -limit, limit - 1

    @exact_kernel
    def pack(value: Any, cells: Any, at: int, seen: list[int]) -> bool:
        if type(value) is not cls or not low <= int(value) <= high:
            return False
        write_integer(cells, at, size, int(value))
        return True

    @exact_kernel
    def unpack(cells: Any, at: int) -> Any:
        return cls(read_integer(cells, at, size))

    return Codec(size, pack, unpack)


def floating(cls: Any) -> Codec:
    @exact_kernel
    def pack(value: Any, cells: Any, at: int, seen: list[int]) -> bool:
        if type(value) is not cls:
            return False
        write_float(cells, at, float(value))
        return True

    @exact_kernel
    def unpack(cells: Any, at: int) -> Any:
        return cls(read_float(cells, at))

    return Codec(8, pack, unpack)


def choice(atoms: tuple[Any, ...], others: Sequence[Codec]) -> Codec:
    """Return a codec whose first byte names one of the atoms, or else one of the other codecs."""
    if not atoms and len(others) == 1:
        return others[0]
    place_of = place_among(atoms)
    packs = tuple(each.pack for each in others)
    unpacks = tuple(each.unpack for each in others)
    size = max((each.size for each in others), default=0)

    @exact_kernel
    def pack(value: Any, cells: Any, at: int, seen: list[int]) -> bool:
        if (place := place_of(value)) >= 0:
            write_integer(cells, at, 1, place)
            return True
        for index in unrolled(len(packs)):
            count = len(seen)
            if packs[index](value, cells, at + 1, seen):
                write_integer(cells, at, 1, len(atoms) + index)
                return True
            _undo(cells, at + 1, size, seen, count)
        return False

    @exact_kernel
    def unpack(cells: Any, at: int) -> Any:
        place = read_integer(cells, at, 1)
        for index in unrolled(len(unpacks)):
            if place == len(atoms) + index:
                return unpacks[index](cells, at + 1)
        return atoms[place]

    return Codec(1 + size, pack, unpack)


@exact_kernel
def _undo(cells: Any, at: int, size: int, seen: list[int], count: int) -> None:
    """Take back what a codec has written before it found that the value does not fit."""
    for place in range(at, at + size):
        write_integer(cells, place, 1, 0)
    while len(seen) > count:
        seen.pop()


def _side_by_side(items: Sequence[Codec]) -> Codec:
    """Return a codec for a sequence of a fixed length, which it unpacks as a tuple."""
    packs = tuple(each.pack for each in items)
    offsets = tuple(sum(each.size for each in items[:index]) for index in range(len(items)))

    @exact_kernel
    def pack(values: Any, cells: Any, at: int, seen: list[int]) -> bool:
        for index in unrolled(len(packs)):
            if not packs[index](values[index], cells, at + offsets[index], seen):
                return False
        return True

    unpack: Unpack = _unpack_nothing
    for item, offset in zip(items, offsets, strict=True):
        unpack = _and_then(unpack, item.unpack, offset)
    return Codec(sum(each.size for each in items), pack, unpack)


@exact_kernel
def _unpack_nothing(cells: Any, at: int) -> tuple[Any, ...]:
    return ()


def _and_then(earlier: Unpack, last: Unpack, offset: int) -> Unpack:
    @exact_kernel
    def unpack(cells: Any, at: int) -> tuple[Any, ...]:
        return *earlier(cells, at), last(cells, at + offset)

    return unpack


def fixed_tuple(cls: Any, items: Sequence[Codec]) -> Codec:
    """Return a codec for the tuples of one length, or for a NamedTuple."""
    size, pack_items, unpack_items = _side_by_side(items)
    length = len(items)

    @exact_kernel
    def pack(value: Any, cells: Any, at: int, seen: list[int]) -> bool:
        if type(value) is not cls or len(value) != length:
            return False
        return pack_items(value, cells, at, seen)

    @exact_kernel
    def unpack(cells: Any, at: int) -> Any:
        return unpack_items(cells, at) if cls is tuple else cls(*unpack_items(cells, at))

    return Codec(size, pack, unpack)


def instance(cls: type, names: tuple[str, ...], fields: Sequence[Codec], is_mutable: bool) -> Codec:
    """Return a codec for the objects of a class that have just these fields."""
    size, pack_fields, unpack_fields = _side_by_side(fields)

    @exact_kernel
    def pack(value: Any, cells: Any, at: int, seen: list[int]) -> bool:
        if type(value) is not cls or (values := fields_named(value, names)) is None:
            return False
        if is_mutable:
            seen.append(identity(value))
        return pack_fields(values, cells, at, seen)

    @exact_kernel
    def unpack(cells: Any, at: int) -> Any:
        return object_with(cls, names, unpack_fields(cells, at))

    return Codec(size, pack, unpack)


def row(kind: RowKind, item: Codec, room: int, is_always_full: bool) -> Codec:
    """Return a codec for containers of up to so many items. It holds their count if that varies."""
    cls, items_of, make, is_mutable, is_sorted = kind
    step, pack_item, unpack_item = item
    head = 0 if is_always_full else size_for(room)

    @exact_kernel
    def pack(value: Any, cells: Any, at: int, seen: list[int]) -> bool:
        if type(value) is not cls or (items := items_of(value)) is None:
            return False
        if len(items) > room or (is_always_full and len(items) < room):
            return False
        if is_mutable:
            seen.append(identity(value))
        for index in range(len(items)):
            if not pack_item(items[index], cells, at + head + index * step, seen):
                return False
        if is_sorted:
            places = range(at + head, at + head + len(items) * step, step)
            codes = sorted([read_integer(cells, place, step) for place in places])
            for index in range(len(codes)):
                write_integer(cells, places[index], step, codes[index])
        if head:
            write_integer(cells, at, head, len(items))
        return True

    @exact_kernel
    def unpack(cells: Any, at: int) -> Any:
        count = read_integer(cells, at, head) if head else room
        return make([unpack_item(cells, at + head + index * step) for index in range(count)])

    return Codec(head + room * step, pack, unpack)


def array(dtype: np.dtype[Any], shape: tuple[int, ...], stored: np.dtype[Any]) -> Codec:
    """Return a codec for the arrays of one type and shape. `stored` may be a narrower type."""
    count = math.prod(shape)
    convert = converter(count)

    @exact_kernel
    def pack(value: Any, cells: Any, at: int, seen: list[int]) -> bool:
        if type(value) is not np.ndarray or value.dtype != dtype or value.shape != shape:
            return False
        seen.append(identity(value))
        return convert(array_at(cells, at, count, stored), value.ravel())

    @exact_kernel
    def unpack(cells: Any, at: int) -> Any:
        items = unfilled_array(count, dtype)
        convert(items, array_at(cells, at, count, stored))
        return items.reshape(shape)

    return Codec(count * stored.itemsize, pack, unpack)
