"""Lists, deques, and tuples whose length is not known while compiling."""

import collections
import operator
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from spielbaum.native.exact.library import sorting
from spielbaum.native.exact.library.primitives import (
    NUMBERS,
    Buffer,
    NotGiven,
    copy_items,
    guard,
    has_fixed_length,
    items_from,
    mutator,
    position,
    replaces,
    unsupported,
    with_small_integers,
)
from spielbaum.native.exact.library.ranges import positions
from spielbaum.native.packing import unrolled

_LEAST_ROOM = 4
_FIRST_ROOM = 16  # For items whose number is not known beforehand.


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
    differs = False
    for index in unrolled(len(one)):
        if has_fixed_length(one) and type(one[index]) is int and type(other[index]) is int:
            differs |= one[index] != other[index]  # A branch here would often be mispredicted.
        elif differs or not is_same(one[index], other[index]):
            return False
    return not differs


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


@with_small_integers
class Row:
    """Items side by side. What only reads them also serves the tuples of a fixed length."""

    def __init__(self, items: Any = (), /) -> None:
        if not isinstance(items, list | tuple | range):
            self._room = _FIRST_ROOM
            self._items = Buffer(_FIRST_ROOM)
            self._length = 0
            for item in items:
                self._add(item)
            return
        self._length = len(items)
        self._room = max(len(items), _LEAST_ROOM)
        self._items = Buffer(self._room)
        for index in unrolled(len(items)):
            self._items[index] = items[index]

    def _add(self, item: Any) -> None:
        length = self._length
        if length == self._room:
            self._grow(2 * length + _FIRST_ROOM)
        self._items[length] = item
        self._length = length + 1

    def _grow(self, room: int) -> None:
        items = Buffer(room)
        copy_items(items, self._items, self._length)
        self._items = items
        self._room = room

    def _new(self, length: int) -> Any:
        """Return a list or a tuple of this length, whose items are still to be set."""
        made: Any = list() if isinstance(self, list) else Tuple()  # noqa: C408
        if length > made._room:
            made._items = Buffer(length)
            made._room = length
        made._length = length
        return made

    def __len__(self) -> int:
        return self._length

    def __getitem__(self, index: Any) -> Any:
        if not isinstance(index, slice):
            return self._items[position(index, self._length)]
        first, step, count = positions(index, len(self))
        part = self._new(count)
        for taken in range(count):
            part._items[taken] = self[first + taken * step]
        return part

    def __iter__(self) -> Iterator[Any]:
        index = 0
        while index < len(self):
            yield self[index] if has_fixed_length(self) else self._items[index]
            index += 1

    def __contains__(self, wanted: Any) -> bool:
        is_found = False
        for index in unrolled(len(self)):
            item = self[index]
            if isinstance(wanted, int | str) and isinstance(item, int | str | None):
                is_found |= item == wanted  # A branch here would often be mispredicted.
            elif is_found or is_same(item, wanted):
                return True
        return is_found

    def index(self, wanted: Any, start: Any = 0, /) -> int:
        guard(start >= 0)
        for index in range(start, len(self)):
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
        joined = self._new(len(self) + len(other))
        for index in range(len(self)):
            joined._items[index] = self[index]
        for index in range(len(other)):
            joined._items[len(self) + index] = other[index]
        return joined

    def __mul__(self, times: Any) -> Any:
        count = max(operator.index(times), 0) if len(self) else 0
        repeated = self._new(count * len(self))
        for turn in range(count):
            for index in range(len(self)):
                repeated._items[turn * len(self) + index] = self[index]
        return repeated

    __rmul__ = __mul__


@replaces(tuple)
class Tuple(_Sequence):
    def __eq__(self, other: object) -> bool:
        return isinstance(other, tuple) and are_equal(self, other)


@with_small_integers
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
        guard(isinstance(reverse, int))
        length = self._length
        if key is None:
            sorting.sort(self._items, length, bool(reverse))
            return
        self._length = 0  # As in Python, a key sees an empty list.
        pairs = sorting.with_keys(self._items, length, key)
        guard(self._length == 0)
        sorting.sort(pairs, length, bool(reverse))
        self._grow(length)  # The key may have used the old room.
        for index in range(length):
            self._items[index] = pairs[index].item
        self._length = length


def beyond(items: Any, count: int, may_be_more: bool) -> Any:
    """Return the arguments after the first few. Python knows what to say if they do not fit."""
    guard(len(items) == count or (may_be_more and len(items) > count))
    return items[count:]


@with_small_integers
def chosen(candidates: Iterator[tuple[bool, Any]], room: int = _FIRST_ROOM) -> Any:
    """Return a list of the items that are chosen. It takes each, and gives the others back."""
    items: Any = []
    items._items = Buffer(room)
    items._room = room
    for is_chosen, item in candidates:
        items._add(item)
        items._length -= not is_chosen
    return items


@replaces(collections.deque)
class Deque(_Changing):
    def __init__(self, iterable: Any = (), maxlen: Any = None) -> None:
        guard(maxlen is None or (type(maxlen) is int and maxlen > 0))
        self._changes = 0
        self.maxlen = maxlen
        super().__init__()
        for item in iterable:
            self._add(item)

    def _add(self, item: Any) -> None:
        if self._length == self.maxlen:
            self._take(0)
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
        self._length -= self._length == self.maxlen
        self.insert(0, item)

    @mutator
    def insert(self, index: Any, item: Any, /) -> None:
        guard(self._length != self.maxlen)
        super().insert(index, item)

    @mutator
    def rotate(self, steps: Any = 1, /) -> None:
        for _ in range(-operator.index(steps) % max(self._length, 1)):
            self._add(self._take(0))
        self._changes += 1

    @mutator
    def __setitem__(self, index: Any, item: Any) -> None:
        self._items[position(index, self._length)] = item

    def copy(self) -> Any:
        return collections.deque(self, self.maxlen)

    @mutator
    def pop(self) -> Any:
        return self._take(position(-1, self._length))

    @mutator
    def popleft(self) -> Any:
        return self._take(position(0, self._length))
