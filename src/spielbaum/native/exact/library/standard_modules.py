"""Parts of `heapq`, `bisect` and `itertools`."""

import bisect
import enum
import heapq
import itertools
import operator
from collections.abc import Callable, Iterator
from typing import Any

from spielbaum.native.exact.library.primitives import guard, replaces, unsupported
from spielbaum.native.packing import unrolled

_PLAIN = int, str, enum.Enum, type(None)

# Equal items leave a heap in an order that depends on its layout, so this is `heapq`'s own method.


def _require_list(heap: Any) -> None:
    if not isinstance(heap, list):
        unsupported("A heap must be a list.")


def _rise(heap: Any, top: int, place: int) -> None:
    """Move the item at `place` up past all larger ones, but not above `top`."""
    while place > top and heap[place] < heap[parent := place - 1 >> 1]:
        heap[place], heap[parent] = heap[parent], heap[place]
        place = parent


def _sink(heap: Any, top: int) -> None:
    """Move an item down to a leaf, and from there up to its place."""
    place = top
    while (child := 2 * place + 1) < len(heap):
        if child + 1 < len(heap) and not heap[child] < heap[child + 1]:
            child += 1
        heap[place], heap[child] = heap[child], heap[place]
        place = child
    _rise(heap, top, place)


@replaces(heapq.heappush)
def _heappush(heap: Any, item: Any, /) -> None:
    _require_list(heap)
    heap.append(item)
    _rise(heap, 0, len(heap) - 1)


@replaces(heapq.heappop)
def _heappop(heap: Any, /) -> Any:
    _require_list(heap)
    last = heap.pop()
    return heapq.heapreplace(heap, last) if heap else last


@replaces(heapq.heapreplace)
def _heapreplace(heap: Any, item: Any, /) -> Any:
    _require_list(heap)
    least = heap[0]
    heap[0] = item
    _sink(heap, 0)
    return least


@replaces(heapq.heappushpop)
def _heappushpop(heap: Any, item: Any, /) -> Any:
    _require_list(heap)
    return heapq.heapreplace(heap, item) if heap and heap[0] < item else item


@replaces(heapq.heapify)
def _heapify(heap: Any, /) -> None:
    _require_list(heap)
    guard(len(heap) <= 2500)  # Python goes through a longer one in another order.
    for top in reversed(range(len(heap) // 2)):
        _sink(heap, top)


@replaces(heapq.nsmallest)
def _nsmallest(n: int, iterable: Any, key: Any = None) -> list[Any]:
    guard(n > 0)
    return sorted(list(iterable), key=key)[:n]  # noqa: C414


@replaces(heapq.nlargest)
def _nlargest(n: int, iterable: Any, key: Any = None) -> list[Any]:
    guard(n > 0)
    return sorted(list(iterable), key=key, reverse=True)[:n]  # noqa: C414


def _first_where(is_beyond: Callable[[Any], Any], items: Any) -> int:
    """Return the first index at which the test holds, given that it holds at all later ones."""
    low, high = 0, len(items)
    while low < high:
        middle = (low + high) // 2
        if is_beyond(items[middle]):
            high = middle
        else:
            low = middle + 1
    return low


@replaces(bisect.bisect_left)
def _bisect_left(items: Any, wanted: Any, /) -> int:
    return _first_where(lambda item: not item < wanted, items)


@replaces(bisect.bisect_right)
def _bisect_right(items: Any, wanted: Any, /) -> int:
    return _first_where(lambda item: wanted < item, items)


@replaces(bisect.insort_right)
def _insort(items: Any, item: Any, /) -> None:
    items.insert(bisect.bisect_right(items, item), item)


def fixed_product(*factors: Any) -> Iterator[tuple[Any, ...]]:
    if len(factors) == 0:
        yield ()
        return
    for first in factors[0]:
        for rest in fixed_product(*factors[1:]):
            yield first, *rest


def product(repeat: Any, *factors: Any) -> Iterator[tuple[Any, ...]]:
    guard(repeat > 0)
    return _tuples(list(factors) * repeat)


def product_of_rows(rows: Any) -> Iterator[tuple[Any, ...]]:
    """Return what `product(*rows)` gives, for any number of rows."""
    return _tuples([tuple(row) for row in rows])


def _tuples(factors: Any) -> Iterator[tuple[Any, ...]]:
    for indexes in _index_rows([len(each) for each in factors], _any_index):
        yield tuple(factor[index] for factor, index in zip(factors, indexes, strict=True))


@replaces(itertools.combinations)
def _combinations(iterable: Any, r: Any) -> Iterator[tuple[Any, ...]]:
    return _selections(tuple(iterable), _length(r), _is_rising)


@replaces(itertools.combinations_with_replacement)
def _combinations_with_replacement(iterable: Any, r: Any) -> Iterator[tuple[Any, ...]]:
    return _selections(tuple(iterable), _length(r), _is_not_falling)


@replaces(itertools.permutations)
def _permutations(iterable: Any, r: Any = None) -> Iterator[tuple[Any, ...]]:
    items = tuple(iterable)
    return _selections(items, len(items) if r is None else _length(r), _is_unused)


def _length(given: Any) -> int:
    guard(isinstance(given, int) and given >= 0)
    return operator.index(given)


def _selections(items: Any, length: int, may_follow: Any) -> Iterator[tuple[Any, ...]]:
    for indexes in _index_rows([len(items)] * length, may_follow):
        yield tuple(items[index] for index in indexes)


def _any_index(before: list[int], index: int) -> bool:
    return True


def _is_rising(before: list[int], index: int) -> bool:
    return not before or before[-1] < index


def _is_not_falling(before: list[int], index: int) -> bool:
    return not before or before[-1] <= index


def _is_unused(before: list[int], index: int) -> bool:
    return index not in before


def _index_rows(
    limits: list[int], may_follow: Callable[[list[int], int], bool]
) -> Iterator[list[int]]:
    """Yield, in their natural order, the rows of indexes in which each may follow those before."""
    row: list[int] = []
    index = 0
    while True:
        if len(row) == len(limits):
            yield row
        if len(row) == len(limits) or index == limits[len(row)]:
            if not row:
                return
            index = row.pop() + 1
        elif may_follow(row, index):
            row.append(index)
            index = 0
        else:
            index += 1


@replaces(itertools.chain)
def _chain(*iterables: Any) -> Iterator[Any]:
    for index in unrolled(len(iterables)):
        yield from iterables[index]


@replaces(itertools.chain.from_iterable)
def _from_iterable(iterables: Any, /) -> Iterator[Any]:
    for each in iterables:
        yield from each


@replaces(itertools.count)
def _count(start: int = 0, step: int = 1) -> Iterator[int]:
    guard(type(start) is int and type(step) is int and step != 0)
    yield from range(start, 2**62 if step > 0 else -(2**62), step)
    guard(False)


@replaces(itertools.pairwise)
def _pairwise(items: Any, /) -> Iterator[tuple[Any, Any]]:
    last: list[Any] = []
    for item in items:
        if last:
            yield last.pop(), item
        last.append(item)


@replaces(itertools.accumulate)
def _accumulate(iterable: Any) -> Iterator[Any]:
    last: list[Any] = []
    for item in iterable:
        last.append(operator.add(last.pop(), item) if last else item)
        yield last[0]


@replaces(itertools.takewhile)
def _takewhile(test: Any, items: Any, /) -> Iterator[Any]:
    for item in items:
        if not test(item):
            return
        yield item


@replaces(itertools.starmap)
def _starmap(function: Any, rows: Any, /) -> Iterator[Any]:
    for row in rows:
        yield function(*row)


@replaces(itertools.repeat)
def _repeat(item: Any, times: Any = 2**62) -> Iterator[Any]:
    for _ in range(times):
        yield item


@replaces(itertools.islice)
def _islice(items: Any, stop: Any, /) -> Iterator[Any]:
    return _first_few(items, _length(stop))


def _first_few(items: Any, count: int) -> Iterator[Any]:
    if count:
        for taken, item in enumerate(items, 1):
            yield item
            if taken == count:
                return


@replaces(itertools.groupby)
def _groupby(iterable: Any, /) -> Iterator[tuple[Any, Any]]:
    """Python reads on only as a group is used, which cannot show while nothing changes."""
    if not isinstance(iterable, list | tuple | str):
        unsupported("Compiled code groups only a list or a tuple. Put list(...) round it.")
    items = list(iterable)
    current = [0]
    while (begin := current[0]) < len(items):
        end = begin + 1
        while end < len(items) and _is_same_plain(items[begin], items[end]):
            end += 1
        yield items[begin], _group(iterable, items, current, begin, end)
        guard(len(iterable) == len(items) and all(map(_is_the_item, iterable, items)))
        current[0] = end


def _is_same_plain(one: Any, other: Any) -> bool:
    if not (isinstance(one, _PLAIN) and isinstance(other, _PLAIN)):
        unsupported("Compiled code groups only whole numbers, words and enumerations.")
    return bool(one == other)


def _group(source: Any, items: Any, current: list[int], begin: int, end: int) -> Iterator[Any]:
    for index in range(begin, end + 1):
        guard(current[0] == begin and len(source) == len(items))
        guard(index == len(items) or _is_the_item(source[index], items[index]))
        if index < end:
            yield items[index]


def _is_the_item(one: Any, other: Any) -> bool:
    return type(one) is type(other) and one == other
