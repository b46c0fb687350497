"""Python's built-in functions on iterables, and the methods that `dataclass` makes."""

import functools
import operator
import sys
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from spielbaum.native.exact.library.primitives import (
    NotGiven,
    fields_of,
    guard,
    replaces,
    unsupported,
)
from spielbaum.native.packing import in_any_order, unrolled

_SUM_IS_COMPENSATED = sys.version_info >= (3, 12)
_SUM_COMPENSATES_INTS = sys.version_info >= (3, 14)
_INDEXED = list, tuple, range, str, np.ndarray


@replaces(any)
def _any(items: Any, /) -> bool:
    for item in items:
        if item:
            return True
    return False


@replaces(all)
def _all(items: Any, /) -> bool:
    for item in items:
        if not item:
            return False
    return True


@replaces(sum)
def _sum(items: Any, /, start: Any = 0) -> Any:
    guard(not isinstance(start, str | bytes | bool))
    total = start
    lost = 0.0
    for item in items:
        before = total
        total = operator.add(total, item)
        if _SUM_IS_COMPENSATED:
            lost = _lost_so_far(lost, before, item, total)
    return _corrected(total, lost) if _SUM_IS_COMPENSATED else total


def _lost_so_far(lost: float, before: Any, item: Any, total: Any) -> float:
    """Add what rounding has cut off a sum of floats, as Neumaier's summation does."""
    if type(total) is not float:
        guard(lost == 0)
        return lost
    # Python leaves its compensating loop for good at an integer that takes more than a word.
    guard(type(before) is float or abs(before) < 2**31)
    guard(type(item) is float or abs(item) < 2**31)
    if type(before) is not float or not (type(item) is float or _SUM_COMPENSATES_INTS):
        return lost
    term = float(item)
    if abs(before) >= abs(term):
        return lost + ((before - total) + term)
    return lost + ((term - total) + before)


def _corrected(total: Any, lost: float) -> Any:
    return total + lost if type(total) is float and lost and abs(lost) < np.inf else total


@replaces(min)
def _min(first: Any, /, *others: Any, key: Any = None, default: Any = NotGiven) -> Any:
    return _extreme(operator.lt, first, others, key, default)


@replaces(max)
def _max(first: Any, /, *others: Any, key: Any = None, default: Any = NotGiven) -> Any:
    return _extreme(operator.gt, first, others, key, default)


def _extreme(
    beats: Callable[[Any, Any], Any], first: Any, others: Any, key: Any, default: Any
) -> Any:
    """Return what `min` or `max` gives: the first item that no other beats."""
    guard(len(others) == 0 or default is NotGiven)
    if len(others) > 0 and key is None:
        for index in unrolled(len(others)):
            first = others[index] if beats(others[index], first) else first
        return first
    is_empty = True
    best_rank: Any  # It gets no first value, whose type would be joined with that of the ranks.
    for item in (first, *others) if len(others) > 0 else first:
        rank = item if key is None else key(item)
        if is_empty or beats(rank, best_rank):  # noqa: F821
            best, best_rank = item, rank
            is_empty = False
    if not is_empty:
        return best
    if default is NotGiven:
        raise ValueError
    return default


@replaces(functools.reduce)
def _reduce(function: Any, items: Any, initial: Any = NotGiven, /) -> Any:
    total = initial
    for item in items:
        total = item if total is NotGiven else function(total, item)
    if total is NotGiven:
        raise TypeError
    return total


@replaces(sorted)
def _sorted(items: Any, /, *, key: Any = None, reverse: Any = False) -> list[Any]:
    # A set has no two equal members, so without a key its order cannot show.
    listed = in_any_order(items) if key is None else list(items)
    listed.sort(key=key, reverse=reverse)
    return listed


@replaces(reversed)
def _reversed(items: Any, /) -> Iterator[Any]:
    _require_indexed(items)
    return _backwards(items, len(items) - 1)


def _backwards(items: Any, index: int) -> Iterator[Any]:
    while 0 <= index < len(items):
        yield items[index]
        index -= 1


def _require_indexed(items: Any) -> None:
    if not isinstance(items, _INDEXED):
        unsupported("Compiled code needs a list, a tuple or an array here. Put list(...) round it.")


@replaces(enumerate)
def _enumerate(iterable: Any, start: Any = 0) -> Iterator[tuple[int, Any]]:
    index = operator.index(start)
    for item in iterable:
        yield index, item
        index += 1


@replaces(zip)
def _zip(first: Any, /, *others: Any, strict: Any = False) -> Iterator[tuple[Any, ...]]:
    index = 0
    for item in first:
        for which in unrolled(len(others)):
            _require_indexed(others[which])
            if index >= len(others[which]):
                guard(not strict)
                return
        yield item, *_items_at(others, index)
        index += 1
    for which in unrolled(len(others)):
        guard(not strict or len(others[which]) == index)


def _items_at(rows: Any, index: int) -> tuple[Any, ...]:
    return (rows[0][index], *_items_at(rows[1:], index)) if len(rows) > 0 else ()


def zip_rows(rows: Any) -> Iterator[tuple[Any, ...]]:
    """Return what `zip(*rows)` gives, for any number of rows."""
    return _columns(tuple(rows))


def _columns(rows: Any) -> Iterator[tuple[Any, ...]]:
    for row in rows:
        _require_indexed(row)
    index = 0
    while rows and all(index < len(row) for row in rows):
        yield tuple(row[index] for row in rows)
        index += 1


@replaces(map)
def _map(function: Any, /, *iterables: Any) -> Iterator[Any]:
    for items in zip(*iterables):  # noqa: B905
        yield function(*items)


@replaces(filter)
def _filter(test: Any, items: Any, /) -> Iterator[Any]:
    for item in items:
        if item if test is None else test(item):
            yield item


@replaces(iter)
def _iter(items: Any, /) -> Iterator[Any]:
    yield from items


def first_of(items: Any, default: Any = NotGiven, /) -> Any:
    """Return what `next` gives for a generator that has not begun."""
    for item in items:
        return item
    if default is NotGiven:
        raise StopIteration
    return default


FINISHED = -1


class Coroutine:
    """A generator that has paused. The compiler adds a field for each of its variables."""

    point: int
    item: Any


def items_of_coroutine(resume: Any, coroutine: Coroutine) -> Iterator[Any]:
    while True:
        resume(coroutine)
        if coroutine.point == FINISHED:
            return
        yield coroutine.item


def has_item(items: Any, wanted: Any) -> bool:
    """Return what `in` gives for a generator."""
    return any(wanted in (item,) for item in items)


class DataclassMethods:
    """What compiled code runs in the place of the methods that `dataclass` writes."""

    def __eq__(self, other: object) -> bool:
        return type(self) is type(other) and fields_of(self) == fields_of(other)

    def __lt__(self, other: object) -> bool:
        return fields_of(self) < _fields_of_same(self, other)

    def __le__(self, other: object) -> bool:
        return fields_of(self) <= _fields_of_same(self, other)

    def __gt__(self, other: object) -> bool:
        return fields_of(self) > _fields_of_same(self, other)

    def __ge__(self, other: object) -> bool:
        return fields_of(self) >= _fields_of_same(self, other)


def _fields_of_same(one: object, other: object) -> tuple[Any, ...]:
    if type(one) is not type(other):
        unsupported("Python orders only dataclasses of one class.")
    return fields_of(other)


def member_with(members: Any, value: Any) -> Any:
    """Return what calling an enumeration gives."""
    for member in members:
        if member is value if type(value) is type(member) else member.value == value:
            return member
    raise ValueError
