"""Sorting. Every stable sort gives Python's order, as long as the keys have a total one."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from spielbaum.native.exact.library.primitives import (
    NUMBERS,
    Buffer,
    Immutable,
    copy_items,
    fields_of,
    guard,
    seldom_called,
    unsupported,
    while_compiling,
    with_small_integers,
)
from spielbaum.native.marks import is_generated
from spielbaum.native.packing import unrolled

_FIRST_RUN = 32  # So many items are sorted by insertion, before runs are merged.


@dataclass(frozen=True, eq=False)
class _Keyed(Immutable):
    key: Any
    item: Any


def with_keys(items: Buffer, length: int, key: Any) -> Buffer:
    """Return each item with its key. An exception would leave the list empty, so it is guarded."""
    pairs = Buffer(length)
    try:
        for index in range(length):
            pairs[index] = _Keyed(key(items[index]), items[index])
    except Exception:
        guard(False)
    return pairs


@with_small_integers
def sort(items: Buffer, length: int, falling: bool) -> None:
    """Sort the first items in place."""
    for unsorted in range(length):
        item = items[unsorted]
        _require_total_order(_key_of(item))
        place = unsorted
        while place % _FIRST_RUN and _comes_before(item, items[place - 1], falling):
            items[place] = items[place - 1]
            place -= 1
        items[place] = item
    if length > _FIRST_RUN:
        _merge_runs(items, length, falling)


@seldom_called
@with_small_integers
def _merge_runs(items: Buffer, length: int, falling: bool) -> None:
    runs = Buffer(length)
    width = _FIRST_RUN
    while width < length:
        copy_items(runs, items, length)
        for begin in range(0, length - width, 2 * width):
            middle, end = begin + width, min(begin + 2 * width, length)
            left, right = begin, middle
            for place in range(begin, end):
                is_right_due = right < end and (
                    left == middle or _comes_before(runs[right], runs[left], falling)
                )
                items[place] = runs[right if is_right_due else left]
                right += is_right_due
                left += not is_right_due
        width *= 2


def _key_of(item: Any) -> Any:
    return item.key if isinstance(item, _Keyed) else item


def _comes_before(one: Any, other: Any, falling: bool) -> bool:
    return bool(_key_of(other) < _key_of(one) if falling else _key_of(one) < _key_of(other))


def _require_total_order(key: Any) -> None:
    if isinstance(key, tuple | list):
        for index in unrolled(len(key)):
            _require_total_order(key[index])
    elif isinstance(key, float | np.floating):
        guard(abs(float(key)) < 2.0**24 or (isinstance(key, float) and key == key))
    elif _is_ordered_by_fields(type(key)):
        _require_total_order(fields_of(key))
    elif not isinstance(key, (*NUMBERS, str)):
        unsupported("Compiled code sorts by numbers, words, and tuples of them. Give a `key`.")


@while_compiling
def _is_ordered_by_fields(cls: Any) -> bool:
    """Tell whether its order is the one that `dataclass` makes."""
    return is_generated(cls.__lt__) and is_generated(cls.__eq__)
