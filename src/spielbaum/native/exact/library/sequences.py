"""Lists, deques, and tuples whose length is not known while compiling."""

import collections
import operator
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from spielbaum.native.exact.library.primitives import (
    NUMBERS,
    Buffer,
    NotGiven,
    guard,
    items_from,
    mutator,
    position,
    replaces,
    seldom_called,
    unsupported,
)
from spielbaum.native.exact.library.ranges import positions
from spielbaum.native.packing import unrolled

_FIRST_ROOM = 8
_FIRST_RUN = 8  # Items that are sorted by insertion, before runs are merged.


def is_same(one: Any, other: Any) -> bool:
    """Compare two items as a container does, which takes an object as equal to itself."""
    if isinstance(one, float | np.floating):
        guard(one == one)
    elif not isinstance(one, (*NUMBERS, str, bytes, tuple, np.ndarray)) and one is other:
        return True
    return bool(one == other)


def are_equal(one: Any, other: Any) -> bool:
    if len(one) != len(other):
        return False
    for index in unrolled(len(one)):
        if not is_same(one[index], other[index]):
            return False
    return True


class Ordered:
    """The comparisons of a sequence, which its first item that differs decides."""

    def __lt__(self, other: Any) -> Any:
        return _compare(operator.lt, self, other)

    def __le__(self, other: Any) -> Any:
        return _compare(operator.le, self, other)

    def __gt__(self, other: Any) -> Any:
        return _compare(operator.gt, self, other)

    def __ge__(self, other: Any) -> Any:
        return _compare(operator.ge, self, other)


def _compare(relation: Callable[[Any, Any], Any], one: Any, other: Any) -> Any:
    _require_alike(one, other)
    for index in unrolled(len(one)):
        if index >= len(other):
            break
        if not is_same(one[index], other[index]):
            return relation(one[index], other[index])
    return relation(len(one), len(other))


def _require_alike(one: Any, other: Any) -> None:
    if not (isinstance(other, tuple) if isinstance(one, tuple) else type(one) is type(other)):
        unsupported("Python cannot do this with two sequences of different kinds.")


class Row:
    """Items side by side. What only reads them also serves the tuples of a fixed length."""

    def __init__(self, items: Any = (), /) -> None:
        is_sized = isinstance(items, list | tuple | range)
        self._room = max(len(items), 4) if is_sized else _FIRST_ROOM
        self._items = Buffer(self._room)
        self._length = 0
        for item in items:
            self._add(item)

    def _add(self, item: Any) -> None:
        if self._length == self._room:
            self._grow(2 * self._room + _FIRST_ROOM)
        self._items[self._length] = item
        self._length += 1

    @seldom_called
    def _grow(self, room: int) -> None:
        items = Buffer(room)
        for index in range(self._length):
            items[index] = self._items[index]
        self._items = items
        self._room = room

    def _new(self) -> Any:
        return list() if isinstance(self, list) else Tuple()  # noqa: C408

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, index: Any) -> Any:
        if not isinstance(index, slice):
            return self._items[position(index, self._length)]
        first, step, count = positions(index, len(self))
        part = self._new()
        for taken in range(count):
            part._add(self[first + taken * step])
        return part

    def __iter__(self) -> Iterator[Any]:
        index = 0
        while index < len(self):
            yield self[index]
            index += 1

    def __contains__(self, wanted: Any) -> bool:
        for index in unrolled(len(self)):
            if is_same(self[index], wanted):
                return True
        return False

    def index(self, wanted: Any, /) -> int:
        for index in range(len(self)):
            if is_same(self[index], wanted):
                return index
        raise ValueError

    def count(self, wanted: Any, /) -> int:
        found = 0
        for item in self:
            found += is_same(item, wanted)
        return found


class _Sequence(Row, Ordered):
    """What lists and tuples have in common, and a deque lacks."""

    def __add__(self, other: Any) -> Any:
        _require_alike(self, other)
        joined = self._new()
        for item in self:
            joined._add(item)
        for item in other:
            joined._add(item)
        return joined

    def __mul__(self, times: Any) -> Any:
        count = max(operator.index(times), 0)
        repeated = self._new()
        if count * len(self) > repeated._room:
            repeated._grow(count * len(self))
        for _ in range(count if len(self) else 0):
            for item in self:
                repeated._add(item)
        return repeated

    __rmul__ = __mul__


@replaces(tuple)
class Tuple(_Sequence):
    def __eq__(self, other: object) -> bool:
        return isinstance(other, tuple) and are_equal(self, other)


class _Changing(Row):
    """What lists and deques have in common, and a tuple lacks."""

    @mutator
    def append(self, item: Any, /) -> None:
        self._add(item)

    @mutator
    def extend(self, items: Any, /) -> None:
        if isinstance(items, list):  # It may be this very list.
            for index in range(len(items)):
                self._add(items[index])
        else:
            for item in items:
                self._add(item)

    @mutator
    def insert(self, index: Any, item: Any, /) -> None:
        index = operator.index(index)
        place = max(index + self._length, 0) if index < 0 else min(index, self._length)
        self._add(item)
        for later in range(self._length - 1, place, -1):
            self._items[later] = self._items[later - 1]
        self._items[place] = item

    @mutator
    def remove(self, item: Any, /) -> None:
        self._take(self.index(item))

    @mutator
    def clear(self) -> None:
        self._length = 0

    @mutator
    def reverse(self) -> None:
        items = self._items
        for low in range(self._length // 2):
            high = self._length - 1 - low
            items[low], items[high] = items[high], items[low]

    def _take(self, place: int) -> Any:
        """Remove the item at this position, and return it."""
        item = self._items[place]
        self._length -= 1
        if place == 0:  # A queue then costs no more than a stack.
            self._items = items_from(self._items, 1)
            self._room -= 1
        else:
            for later in range(place, self._length):
                self._items[later] = self._items[later + 1]
        return item


@replaces(list)
class List(_Changing, _Sequence):
    def __eq__(self, other: object) -> bool:
        return isinstance(other, list) and are_equal(self, other)

    def copy(self) -> list[Any]:
        return list(self)

    @mutator
    def pop(self, index: Any = NotGiven, /) -> Any:
        if index is not NotGiven:
            return self._take(position(index, self._length))
        self._length = position(-1, self._length)
        return self._items[self._length]

    @mutator
    def __setitem__(self, index: Any, value: Any) -> None:
        if not isinstance(index, slice):
            self._items[position(index, self._length)] = value
            return
        length = self._length
        new = list(value)
        guard(self._length == length)
        first, step, count = positions(index, length)
        if len(new) == count:
            for taken in range(count):
                self._items[first + taken * step] = new[taken]
            return
        guard(step == 1)
        rest = self[first + count :]
        self._length = first
        self.extend(new)
        self.extend(rest)

    @mutator
    def __delitem__(self, index: Any) -> None:
        if isinstance(index, slice):
            first, step, count = positions(index, self._length)
            taken = range(first, first + count * step, step)
            self[:] = [item for place, item in enumerate(self) if place not in taken]
        else:
            self._take(position(index, self._length))

    def __iadd__(self, items: Any) -> Any:
        if isinstance(items, np.ndarray):
            unsupported("Adding an array to a list makes an array. Use `extend`.")
        self.extend(items)
        return self

    def __imul__(self, times: Any) -> Any:
        if not isinstance(times, int):
            unsupported("Put int(...) round the factor.")
        self[:] = self * times
        return self

    @mutator
    def sort(self, *, key: Any = None, reverse: Any = False) -> None:
        """Sort by merging. Every stable sort gives Python's order if the keys have a total one."""
        guard(isinstance(reverse, int))
        length = self._length
        self._length = 0  # As in Python, a key sees an empty list.
        keys, order = Buffer(length), Buffer(length)
        for index in range(length):
            keys[index] = self._items[index] if key is None else _key_of(key, self._items[index])
            _require_total_order(keys[index])
            order[index] = index
        guard(self._length == 0)
        order = _sorted_order(order, length, keys, bool(reverse))
        items = Buffer(length)
        for index in range(length):
            items[index] = self._items[order[index]]
        self._items = items
        self._length = self._room = length


def _key_of(key: Any, item: Any) -> Any:
    """Return an item's key. An exception would leave the list empty, so it fails a guard."""
    try:
        return key(item)
    except Exception:
        guard(False)
        raise


def _require_total_order(key: Any) -> None:
    if isinstance(key, tuple | list):
        for index in unrolled(len(key)):
            _require_total_order(key[index])
    elif isinstance(key, float | np.floating):
        guard(abs(float(key)) < 2.0**24 or (isinstance(key, float) and key == key))
    elif not isinstance(key, (*NUMBERS, str)):
        unsupported("Compiled code sorts by numbers, words, and tuples of them. Give a `key`.")


def _sorted_order(order: Buffer, length: int, keys: Buffer, falling: bool) -> Buffer:
    """Return the indexes of the keys in their stable order. `order` is room to work in."""

    def comes_before(one: int, other: int) -> bool:
        return bool(keys[other] < keys[one] if falling else keys[one] < keys[other])

    for unsorted in range(length):
        place = unsorted
        while place % _FIRST_RUN and comes_before(unsorted, order[place - 1]):
            order[place] = order[place - 1]
            place -= 1
        order[place] = unsorted
    width = _FIRST_RUN
    while width < length:
        merged = Buffer(length)
        for begin in range(0, length, 2 * width):
            middle, end = min(begin + width, length), min(begin + 2 * width, length)
            left, right = begin, middle
            for place in range(begin, end):
                if left == middle or (right < end and comes_before(order[right], order[left])):
                    merged[place] = order[right]
                    right += 1
                else:
                    merged[place] = order[left]
                    left += 1
        order = merged
        width *= 2
    return order


@replaces(collections.deque)
class Deque(_Changing):
    maxlen = None

    def __init__(self, items: Any = (), /) -> None:
        self._changes = 0
        super().__init__(items)

    def _add(self, item: Any) -> None:
        super()._add(item)
        self._changes += 1

    def __getitem__(self, index: Any) -> Any:
        return self._items[position(index, self._length)]

    def __iter__(self) -> Iterator[Any]:
        length, changes = self._length, self._changes
        for index in range(length):
            yield self._items[index]
            guard(self._length == length and self._changes == changes)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, collections.deque) and are_equal(self, other)

    @mutator
    def appendleft(self, item: Any, /) -> None:
        self.insert(0, item)

    @mutator
    def pop(self) -> Any:
        return self._take(position(-1, self._length))

    @mutator
    def popleft(self) -> Any:
        return self._take(position(0, self._length))
