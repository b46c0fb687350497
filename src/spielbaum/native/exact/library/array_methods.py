"""The methods of NumPy's arrays."""

import itertools
import math
import operator
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from spielbaum.native.exact.library import arrays
from spielbaum.native.exact.library.arrays import flat, has_no_gaps
from spielbaum.native.exact.library.byte_strings import Bytes
from spielbaum.native.exact.library.primitives import (
    NUMBERS,
    as_bytes,
    dtype_of,
    guard,
    is_in_order,
    item_result,
    read_only,
    replaces,
    restrided,
    unsupported,
    wrapped,
)
from spielbaum.native.packing import unrolled

# NumPy adds floats in so many lanes, and halves a row that is longer than a block.
_LANES = 8
_BLOCK = 128


@replaces(np.ndarray)
class ArrayMethods:
    def __iter__(self: Any) -> Iterator[Any]:
        for index in range(len(self)):
            yield self[index]

    def __contains__(self: Any, wanted: Any) -> bool:
        if isinstance(wanted, NUMBERS):
            return any(item == wanted for item in flat(self))
        return bool((self == wanted).any())

    @property
    def size(self: Any) -> int:
        size = 1
        for axis in unrolled(self.ndim):
            size *= self.shape[axis]
        return size

    @property
    def T(self: Any) -> Any:  # noqa: N802
        return restrided(self, self.shape[::-1], self.strides[::-1], False)

    def transpose(self: Any) -> Any:
        return self.T

    def copy(self: Any) -> Any:
        return arrays.copy_of(self, self.dtype)

    def astype(self: Any, dtype: Any) -> Any:
        return arrays.copy_of(self, dtype, self)

    def fill(self: Any, value: Any) -> None:
        arrays.assign(self, arrays.new_item(value, self.dtype))

    def flatten(self: Any) -> Any:
        copy = self.copy()
        return restrided(copy, (copy.size,), (copy.itemsize,), True)

    def ravel(self: Any) -> Any:
        if not is_in_order(self):  # NumPy may give a view or a copy, so it must not change.
            return read_only(self.flatten())
        return self.reshape(-1) if has_no_gaps(self) else self.flatten()

    def reshape(self: Any, *shape: Any) -> Any:
        if len(shape) == 1 and isinstance(shape[0], tuple):
            return self.reshape(*shape[0])
        if not is_in_order(self):
            unsupported("Compiled code cannot reshape a transposed array. Copy it first.")
        known = abs(math.prod(operator.index(each) for each in shape))
        guard(known > 0 and has_no_gaps(self) and shape.count(-1) < 2 and min(shape) >= -1)
        lengths = _lengths(shape, self.size // known)
        guard(math.prod(lengths) == self.size)
        return restrided(self, lengths, _strides(lengths, self.itemsize)[1:], True)

    def diagonal(self: Any, offset: Any = 0) -> Any:
        if self.ndim != 2:
            unsupported("Compiled code has this only for arrays of two dimensions.")
        shift = operator.index(offset)
        part = self[max(-shift, 0) :, max(shift, 0) :]
        return read_only(restrided(part, (min(part.shape),), (sum(part.strides),), True))

    def trace(self: Any) -> Any:
        return self.diagonal().sum()

    def tobytes(self: Any) -> Bytes:
        return Bytes(read_only(as_bytes(self.flatten())))

    def tolist(self: Any) -> list[Any]:
        return [each.item() if self.ndim == 1 else each.tolist() for each in self]

    def sum(self: Any, axis: Any = None) -> Any:
        dtype = dtype_of(np.sum, self)
        if dtype.kind == "f":
            if axis is not None or dtype != np.float64 or not is_in_order(self):
                unsupported(
                    "Compiled code adds up only all of an array of np.float64. Write a loop."
                )
            guard(self.ndim == 1 or has_no_gaps(self))
            total = _pairwise_sum(self if self.ndim == 1 else self.ravel())
            guard(math.isfinite(total))
            return np.float64(0.0 + total)
        if axis is not None:
            return _along(axis, self, ArrayMethods.sum, dtype)
        total = wrapped(0, dtype)
        for item in flat(self):
            total = item_result(operator.add, dtype, total, item)
        return total

    def mean(self: Any) -> Any:
        guard(self.dtype.kind == "f" or all(-(2**31) < int(item) < 2**31 for item in flat(self)))
        return np.float64(self.sum()) / self.size

    def cumsum(self: Any) -> Any:
        totals = self.flatten().astype(dtype_of(np.sum, self))
        for index in range(1, len(totals)):
            before = totals[index - 1]
            totals[index] = item_result(operator.add, totals.dtype, before, totals[index])
        return totals

    def dot(self: Any, other: Any) -> Any:
        products = self * np.asarray(other)
        if products.dtype.kind not in "iu" or products.ndim != 1:
            unsupported("Compiled code has `dot` only for rows of whole numbers. Write a loop.")
        guard(len(self) == len(other))
        return wrapped(products.sum(), products.dtype)

    def any(self: Any, axis: Any = None) -> Any:
        if axis is not None:
            return _along(axis, self, ArrayMethods.any, bool)
        is_found = False
        for item in flat(self):
            is_found |= bool(item)  # A branch here would often be mispredicted.
        return np.bool_(is_found)

    def all(self: Any, axis: Any = None) -> Any:
        if axis is not None:
            return _along(axis, self, ArrayMethods.all, bool)
        holds = True
        for item in flat(self):
            holds &= bool(item)
        return np.bool_(holds)

    def max(self: Any, axis: Any = None) -> Any:
        if axis is not None:
            return _along(axis, self, ArrayMethods.max, self.dtype)
        return _extreme(self, operator.gt)[1]

    def min(self: Any, axis: Any = None) -> Any:
        if axis is not None:
            return _along(axis, self, ArrayMethods.min, self.dtype)
        return _extreme(self, operator.lt)[1]

    def argmax(self: Any) -> Any:
        return np.int64(_extreme(self, operator.gt)[0])

    def argmin(self: Any) -> Any:
        return np.int64(_extreme(self, operator.lt)[0])

    def nonzero(self: Any) -> Any:
        places = np.flatnonzero(self)
        if self.ndim == 1:
            return (places,)
        if self.ndim != 2:
            unsupported("Compiled code has this only for arrays of two dimensions.")
        return places // max(self.shape[1], 1), places % max(self.shape[1], 1)

    def sort(self: Any) -> None:
        self[:] = np.sort(self)

    def argsort(self: Any, kind: Any = None) -> Any:
        if self.ndim != 1:
            unsupported("Compiled code sorts only arrays of one dimension.")
        order = np.array(sorted(range(len(self)), key=lambda index: self[index]), np.int64)
        # The default sort leaves equal items in an order that depends on the processor.
        is_stable = kind in ("stable", "mergesort")
        guard(is_stable or all(self[a] != self[b] for a, b in itertools.pairwise(order)))
        return order


def _lengths(shape: Any, open_length: int) -> tuple[int, ...]:
    """Return the shape with this length in the place of -1."""
    if len(shape) == 0:
        return ()
    first = open_length if shape[0] == -1 else operator.index(shape[0])
    return first, *_lengths(shape[1:], open_length)


def _strides(lengths: Any, itemsize: int) -> tuple[int, ...]:
    """Return the size of the whole, and then each axis's stride."""
    if len(lengths) == 0:
        return (itemsize,)
    inner = _strides(lengths[1:], itemsize)
    return lengths[0] * inner[0], *inner


def _along(axis: Any, array: Any, reduce: Callable[[Any], Any], dtype: Any) -> Any:
    """Reduce each column of a matrix for axis 0, and each row for axis 1."""
    if array.ndim != 2:
        unsupported("Compiled code takes an `axis` only for arrays of two dimensions.")
    guard(-2 <= operator.index(axis) < 2 and array.size > 0)
    rows = array.T if axis % 2 == 0 else array.T.T
    return np.array([reduce(row) for row in rows], dtype)


def _extreme(array: Any, beats: Callable[[Any, Any], Any]) -> tuple[int, Any]:
    """Return the index and the value of the first item that no other beats."""
    guard(array.size > 0)
    best_index, best = 0, next(flat(array))
    for index, item in enumerate(flat(array)):
        require_distinct(item, best)
        if beats(item, best):
            best_index, best = index, item
    return best_index, best


def require_distinct(one: Any, other: Any) -> None:
    """Guard against NaN, and against 0.0 with -0.0, of which NumPy's choice is not fixed."""
    if isinstance(one, np.floating):
        guard(one < other or one > other or (one == other and _sign_of(one) == _sign_of(other)))


def _sign_of(number: Any) -> float:
    return math.copysign(1, number)


def _pairwise_sum(row: Any) -> float:
    """Add floats in the same order as NumPy, so that they round alike."""
    if len(row) > _BLOCK:
        half = len(row) // 2 // _LANES * _LANES
        return _pairwise_sum(row[:half]) + _pairwise_sum(row[half:])
    whole = len(row) // _LANES * _LANES
    total = -0.0
    if whole:
        lanes = [float(row[lane]) for lane in range(_LANES)]
        for index in range(_LANES, whole):
            lanes[index % _LANES] += float(row[index])
        first_half = lanes[0] + lanes[1] + (lanes[2] + lanes[3])
        second_half = lanes[4] + lanes[5] + (lanes[6] + lanes[7])
        total = first_half + second_half
    for index in range(whole, len(row)):
        total += float(row[index])
    return total
