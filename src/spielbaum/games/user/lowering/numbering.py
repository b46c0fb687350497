"""Moves as numbers, and as text.

A move that is made like those that have been seen has the same number in every position, which
learners need. Any other is known by its place in the list of legal moves.
"""

import collections
import dataclasses
import enum
import itertools
import math
import operator
from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple

import numpy as np

from spielbaum.native import exact_kernel, is_named_tuple
from spielbaum.native.packing import leave_to_python, place_among, unrolled

NO_NUMBER = -1
_MOST_ATOMS = 4096


class Numbering(NamedTuple):
    """The numbers from 0 to `count` - 1, each of which stands for one value."""

    count: int  # type: ignore[assignment]
    number_of: Callable[[Any], int]
    value_of: Callable[[int], Any]


def numbering_for(moves: Collection[Any], most: int) -> Numbering:
    """Return a numbering of at most so many moves. It leaves out the kinds that would not fit."""
    by_form: dict[tuple[type, int], list[Any]] = collections.defaultdict(list)
    for move in moves:
        by_form[type(move), len(move) if isinstance(move, tuple) else 0].append(move)
    # Python's ints come first, so that a move such as 3 is its own number.
    forms = sorted(by_form, key=lambda form: (form[0] is not int, form[1], form[0].__name__))
    parts: list[Numbering] = []
    for cls, length in forms:
        part = _of_one_form(cls, by_form[cls, length], most)
        if part and sum(each.count for each in parts) + part.count <= most:
            parts.append(part)
    return _one_after_another(parts)


def _of_one_form(cls: Any, values: list[Any], most: int) -> Numbering | None:
    if cls is int or issubclass(cls, np.integer):
        low, high = min(int(min(values)), 0), max(int(max(values)), 0)
        return _integers(cls, low, 1 << (high - low).bit_length()) if high - low < most else None
    if cls is tuple or is_named_tuple(cls):
        columns = [numbering_for(column, most) for column in zip(*values, strict=True)]
        count = math.prod(each.count for each in columns)
        return _tuples(cls, columns) if 0 < count <= most else None
    if issubclass(cls, enum.Enum):
        return _atoms(tuple(cls))
    if cls in (str, bool, type(None)) and len(set(values)) <= _MOST_ATOMS:
        return _atoms(tuple(sorted(set(values), key=str)))
    return None


def _integers(cls: Any, low: int, count: int) -> Numbering:
    @exact_kernel
    def number_of(value: Any) -> int:
        if type(value) is not cls or not low <= int(value) < low + count:
            return NO_NUMBER
        return operator.index(value) - low

    @exact_kernel
    def value_of(number: int) -> Any:
        return cls(low + number)

    return Numbering(count, number_of, value_of)


def _atoms(atoms: tuple[Any, ...]) -> Numbering:
    @exact_kernel
    def value_of(number: int) -> Any:
        return atoms[number]

    return Numbering(len(atoms), place_among(atoms), value_of)


def _tuples(cls: Any, columns: Sequence[Numbering]) -> Numbering:
    """Number tuples as a number's digits are, with the last item counting least."""
    counts = tuple(each.count for each in columns)
    numberers = tuple(each.number_of for each in columns)

    @exact_kernel
    def number_of(value: Any) -> int:
        if type(value) is not cls or len(value) != len(counts):
            return NO_NUMBER
        number = 0
        for index in unrolled(len(counts)):
            digit = numberers[index](value[index])
            if digit == NO_NUMBER:
                return NO_NUMBER
            number = number * counts[index] + digit
        return number

    items_of: Callable[[int], Any] = _no_items
    for column in columns:
        items_of = _with_last(items_of, column)

    @exact_kernel
    def value_of(number: int) -> Any:
        return items_of(number) if cls is tuple else cls(*items_of(number))

    return Numbering(math.prod(counts), number_of, value_of)


@exact_kernel
def _no_items(number: int) -> tuple[Any, ...]:
    return ()


def _with_last(earlier: Callable[[int], Any], last: Numbering) -> Callable[[int], Any]:
    count, _, value_of = last

    @exact_kernel
    def items_of(number: int) -> tuple[Any, ...]:
        return *earlier(number // count), value_of(number % count)

    return items_of


def _one_after_another(parts: Sequence[Numbering]) -> Numbering:
    if len(parts) == 1:
        return parts[0]
    firsts = tuple(itertools.accumulate((each.count for each in parts), initial=0))
    numberers = tuple(each.number_of for each in parts)
    valuers = tuple(each.value_of for each in parts)

    @exact_kernel
    def number_of(value: Any) -> int:
        for index in unrolled(len(numberers)):
            if (number := numberers[index](value)) != NO_NUMBER:
                return firsts[index] + number
        return NO_NUMBER

    @exact_kernel
    def value_of(number: int) -> Any:
        for index in unrolled(len(valuers)):
            if number < firsts[index + 1]:
                return valuers[index](number - firsts[index])
        raise IndexError

    return Numbering(firsts[-1], number_of, value_of)


@exact_kernel
def text_of(move: Any) -> str:
    """Return a move's parts joined by commas, such as `roll` or `3,4`."""
    if type(move) is int or isinstance(move, np.integer):
        return str(move)
    if type(move) is str:
        return "_".join(move.split()) or "pass"
    if isinstance(move, tuple | list):
        return ",".join([text_of(part) for part in move]) or "pass"
    leave_to_python()
    if isinstance(move, enum.Enum):
        return move.name
    if dataclasses.is_dataclass(move):
        return text_of([getattr(move, each.name) for each in dataclasses.fields(move)])
    return text_of(sorted(map(text_of, move)) if isinstance(move, set | frozenset) else str(move))
