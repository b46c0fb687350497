"""A slice is all the sets of hens that have the same number on each rank.

A sideways step stays in its slice, and a forward step or a capture leaves it for good. Of a set and
its mirror image only one is stored, as the middle rank decides. If that is symmetric, both are.
"""

import functools
import math
import operator
from collections.abc import Callable, Iterable, Iterator
from typing import NamedTuple, Self

import numpy as np

from spielbaum.games.foxhens.board import BOARD
from spielbaum.games.foxhens.rules import mirror
from spielbaum.native import Array, kernel, popcount, unsigned

RANKS = 7
MIDDLE_RANK = 3
WIDTHS = tuple((BOARD >> 8 * rank & 127).bit_count() for rank in range(RANKS))
SHAPE = tuple(width + 1 for width in WIDTHS)
CODES = math.prod(SHAPE)
"""A slice's code is its index in an array of this shape, which has an axis for each rank."""
_CODE_STRIDES = [math.prod(SHAPE[rank + 1 :]) for rank in range(RANKS)]
_WAYS = [np.array([math.comb(width, count) for count in range(width + 1)]) for width in WIDTHS]
SIZES = functools.reduce(np.kron, _WAYS)
"""By a slice's code, the number of its sets with their mirror images."""


def _is_stored(rank: int, pattern: int) -> bool:
    """Tell whether a rank's pattern is stored. Those that lean left lie close together."""

    def lean(each: int) -> tuple[int, int]:
        return sum(file for file in range(7) if each >> file & 1), each

    is_on_the_board = not pattern & ~(BOARD >> 8 * rank)
    return is_on_the_board and (rank != MIDDLE_RANK or lean(pattern) <= lean(mirror(pattern)))


# By a rank and its count of hens.
_PATTERNS = [
    [
        [each for each in range(128) if each.bit_count() == count and _is_stored(rank, each)]
        for count in range(WIDTHS[rank] + 1)
    ]
    for rank in range(RANKS)
]


def _places() -> Array:
    places = np.full((RANKS, 128), -1, np.int8)
    for rank, by_count in enumerate(_PATTERNS):
        for patterns in by_count:
            places[rank, patterns] = range(len(patterns))
    return places


PLACES = _places()
"""A pattern's place among the stored ones of its rank with as many hens, or else -1."""
_CHOICES = np.array([[*map(len, each), 0, 0, 0, 0][:8] for each in _PATTERNS], np.int8)


class Slice(NamedTuple):
    counts: tuple[int, ...]

    @classmethod
    def of(cls, hens: int) -> Self:
        return cls(tuple((int(hens) >> 8 * rank & 127).bit_count() for rank in range(RANKS)))

    @classmethod
    def named(cls, name: str) -> Self:
        """Read the counts from the first rank on, as in `3377000`."""
        np.ravel_multi_index(counts := tuple(map(int, name)), SHAPE)  # It refuses any other name.
        return cls(counts)

    def __str__(self) -> str:
        return "".join(map(str, self.counts))

    @property
    def code(self) -> int:
        return sum(map(operator.mul, self.counts, _CODE_STRIDES))

    @property
    def hens(self) -> int:
        return sum(self.counts)

    @property
    def empty_points(self) -> int:
        return BOARD.bit_count() - self.hens

    @property
    def size(self) -> int:
        """The number of its sets, with their mirror images."""
        return int(SIZES[self.code])

    @property
    def positions(self) -> int:
        """The number of its positions with two foxes and either side to move."""
        return 2 * self.size * math.comb(self.empty_points, 2)

    @property
    def stored_size(self) -> int:
        return math.prod(map(len, self._patterns()))

    @property
    def level(self) -> int:
        """A number that each forward step and each capture lowers."""
        return sum(count * (RANKS - rank) for rank, count in enumerate(self.counts))

    def strides(self) -> Array:
        """Return what a step to each rank's next pattern adds to a set's index."""
        return np.cumprod([1, *map(len, self._patterns()[:-1])])

    def sets(self) -> Array:
        """Return the stored sets, in the order of their indices."""
        sets = np.zeros(1, np.int64)
        for rank, patterns in enumerate(self._patterns()):
            sets = np.add.outer(np.array(patterns) << 8 * rank, sets).reshape(-1)
        return sets

    def _patterns(self) -> list[list[int]]:
        return [by_count[count] for by_count, count in zip(_PATTERNS, self.counts, strict=True)]

    def after_capture(self, rank: int) -> Self | None:
        return self._changed(rank, -1)

    def after_advance(self, rank: int) -> Self | None:
        without = self._changed(rank, -1) if rank + 1 < RANKS else None
        return without and without._changed(rank + 1, 1)

    def successors(self) -> Iterator[Self]:
        for rank in range(RANKS):
            yield from filter(None, (self.after_advance(rank), self.after_capture(rank)))

    def _changed(self, rank: int, change: int) -> Self | None:
        counts = list(self.counts)
        counts[rank] += change
        return type(self)(tuple(counts)) if 0 <= counts[rank] <= WIDTHS[rank] else None


def sets_in(slices: Iterable[Slice]) -> int:
    return sum(each.size for each in slices)


def reachable(root: Slice, is_allowed: Callable[[Slice], bool]) -> set[Slice]:
    """Return the allowed slices that play can get to, through allowed ones."""
    found: set[Slice] = set()
    latest = {root}
    while latest := set(filter(is_allowed, latest - found)):
        found |= latest
        latest = {later for each in latest for later in each.successors()}
    return found


@kernel
def place_of(hens: int, rank: int) -> int:
    return int(PLACES[unsigned(rank), unsigned(hens >> 8 * rank & 127)])


@kernel
def is_stored(hens: int) -> bool:
    return place_of(hens, MIDDLE_RANK) >= 0


@kernel
def index_of(strides: Array, hens: int) -> int:
    """Return the index of a stored set in its slice."""
    index = 0
    for rank in range(RANKS):
        index += strides[rank] * place_of(hens, rank)
    return int(index)


@kernel
def index_in_slice(hens: int) -> tuple[int, int]:
    """Return the index of a stored set with no strides at hand, and the count of all such sets."""
    index = 0
    stride = 1
    for rank in range(RANKS):
        index += stride * place_of(hens, rank)
        stride *= int(_CHOICES[rank, popcount(hens >> 8 * rank & 127)])
    return index, stride


@kernel
def code_of(hens: int) -> int:
    code = 0
    for rank in range(RANKS):
        code = code * SHAPE[rank] + popcount(hens >> 8 * rank & 127)
    return code
