"""The methods of NumPy's arrays, and its functions that compile."""

import itertools
import math
import operator
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from spielbaum.native.exact.library import arrays
from spielbaum.native.exact.library.arrays import as_operand, flat, has_no_gaps, shape_of, stretched
from spielbaum.native.exact.library.primitives import (
    NUMBERS,
    as_bytes,
    dtype_of,
    guard,
    is_in_order,
    item_result,
    new_array,
    read_only,
    replaces,
    restrided,
    unrolled,
    unsupported,
    wrapped,
)
from spielbaum.native.exact.library.text import Bytes

_LANES, _BLOCK = 8, 128  # Of NumPy's pairwise summation.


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

    def diagonal(self: Any) -> Any:
        if self.ndim != 2:
            unsupported("Compiled code has this only for arrays of two dimensions.")
        return read_only(restrided(self, (min(self.shape),), (sum(self.strides),), True))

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
            totals[index] = item_result(
                operator.add, totals.dtype, totals[index - 1], totals[index]
            )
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
        return np.bool_(any(flat(self)))

    def all(self: Any, axis: Any = None) -> Any:
        if axis is not None:
            return _along(axis, self, ArrayMethods.all, bool)
        return np.bool_(all(flat(self)))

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
        guard(kind == "stable" or all(self[a] != self[b] for a, b in itertools.pairwise(order)))
        return order


def _method_as_function(name: str) -> None:
    method = getattr(ArrayMethods, name)

    def function(array: Any, *arguments: Any) -> Any:
        return method(np.asarray(array), *arguments)

    def with_axis(array: Any, axis: Any = None) -> Any:
        return method(np.asarray(array), axis)

    replaces(getattr(np, name))(
        with_axis if "axis" in method.__code__.co_varnames[:2] else function
    )


for _name in ("sum", "mean", "cumsum", "dot", "any", "all", "max", "min", "argmax", "argmin"):
    _method_as_function(_name)
for _name in ("nonzero", "argsort", "ravel", "reshape", "transpose", "diagonal", "trace"):
    _method_as_function(_name)


def _lengths(shape: Any, open_length: int) -> tuple[int, ...]:
    if len(shape) == 0:
        return ()
    return open_length if shape[0] == -1 else operator.index(shape[0]), *_lengths(
        shape[1:], open_length
    )


def _strides(lengths: Any, itemsize: int) -> tuple[int, ...]:
    """Return the size of the whole, and then each axis's stride."""
    if len(lengths) == 0:
        return (itemsize,)
    inner = _strides(lengths[1:], itemsize)
    return lengths[0] * inner[0], *inner


def _along(axis: Any, array: Any, reduce: Callable[[Any], Any], dtype: Any) -> Any:
    if array.ndim != 2:
        unsupported("Compiled code takes an `axis` only for arrays of two dimensions.")
    guard(-2 <= operator.index(axis) < 2 and array.size > 0)
    rows = array.T if axis % 2 == 0 else array.T.T
    return np.array([reduce(row) for row in rows], dtype)


def _extreme(array: Any, beats: Callable[[Any, Any], Any]) -> tuple[int, Any]:
    guard(array.size > 0)
    best_index, best = 0, next(flat(array))
    for index, item in enumerate(flat(array)):
        _require_distinct(item, best)
        if beats(item, best):
            best_index, best = index, item
    return best_index, best


def _require_distinct(one: Any, other: Any) -> None:
    """NumPy's choice between 0.0 and -0.0 depends on the processor, and NaN follows other rules."""
    if isinstance(one, np.floating):
        guard(
            one < other
            or one > other
            or (one == other and math.copysign(1, one) == math.copysign(1, other))
        )


def _pairwise_sum(row: Any) -> float:
    """Add floats in the same order as NumPy, so that they round alike."""
    if len(row) > _BLOCK:
        half = len(row) // 2 // _LANES * _LANES
        return _pairwise_sum(row[:half]) + _pairwise_sum(row[half:])
    whole, total = len(row) // _LANES * _LANES, -0.0
    if whole:
        lanes = [float(row[lane]) for lane in range(_LANES)]
        for index in range(_LANES, whole):
            lanes[index % _LANES] += float(row[index])
        total = (lanes[0] + lanes[1] + (lanes[2] + lanes[3])) + (
            lanes[4] + lanes[5] + (lanes[6] + lanes[7])
        )
    for index in range(whole, len(row)):
        total += float(row[index])
    return total


def _mapped(function: Any, dtype: Any, *operands: Any) -> Any:
    """Apply a function to numbers, or to each item of arrays that are broadcast together."""
    shape = _shape_of_all(operands)
    if len(shape) == 0:
        return wrapped(function(*operands), dtype)
    result = new_array(shape, dtype, *operands)
    arrays.fill_with(result, function, *_all_stretched(operands, shape))
    return result


def _shape_of_all(operands: Any) -> Any:
    return (
        arrays.common_shape(shape_of(operands[0]), _shape_of_all(operands[1:]))
        if len(operands) > 0
        else ()
    )


def _all_stretched(operands: Any, shape: Any) -> tuple[Any, ...]:
    return (
        (stretched(operands[0], shape), *_all_stretched(operands[1:], shape))
        if len(operands) > 0
        else ()
    )


def _unary(original: Any, on_item: Callable[[Any], Any]) -> None:
    @replaces(original)
    def function(operand: Any, /) -> Any:
        operand = as_operand(operand)
        dtype = dtype_of(original, operand)
        return _mapped(lambda item: on_item(arrays.new_item(item, dtype)), dtype, operand)


def _binary(original: Any, on_items: Callable[[Any, Any], Any]) -> None:
    @replaces(original)
    def function(left: Any, right: Any, /) -> Any:
        left, right = as_operand(left), as_operand(right)
        dtype = dtype_of(original, left, right)
        return _mapped(
            lambda a, b: on_items(arrays.new_item(a, dtype), arrays.new_item(b, dtype)),
            dtype,
            left,
            right,
        )


def _sign(number: Any) -> int:
    guard(number == number)
    return int(number > 0) - int(number < 0)


def _larger(one: Any, other: Any) -> Any:
    _require_distinct(one, other)
    return max(one, other)


def _smaller(one: Any, other: Any) -> Any:
    _require_distinct(one, other)
    return min(one, other)


_unary(np.abs, abs)
_unary(np.sign, _sign)
_unary(np.sqrt, math.sqrt)
_unary(np.logical_not, operator.not_)
_binary(np.maximum, _larger)
_binary(np.minimum, _smaller)
_binary(np.logical_and, operator.and_)
_binary(np.logical_or, operator.or_)


@replaces(np.where)
def _where(condition: Any, *choices: Any) -> Any:
    condition = np.asarray(condition)
    if len(choices) == 0:
        return condition.nonzero()
    if_true, if_false = as_operand(choices[0]), as_operand(choices[1])
    dtype = dtype_of(np.where, condition, *(if_true, if_false, *choices[2:]))

    def choose(is_true: Any, one: Any, other: Any) -> Any:
        one, other = arrays.new_item(one, dtype), arrays.new_item(other, dtype)
        return one if is_true else other

    return _mapped(choose, dtype, condition, if_true, if_false)


@replaces(np.count_nonzero)
def _count_nonzero(array: Any, /) -> Any:
    count = sum(bool(item) for item in flat(np.asarray(array)))
    return count if _COUNT_IS_AN_INT else np.int64(count)


_COUNT_IS_AN_INT = not isinstance(np.count_nonzero([1]), np.generic)


@replaces(np.flatnonzero)
def _flatnonzero(array: Any, /) -> Any:
    return np.array([index for index, item in enumerate(flat(np.asarray(array))) if item], np.int64)


@replaces(np.argwhere)
def _argwhere(array: Any, /) -> Any:
    axes = np.asarray(array).nonzero()
    places = new_array((len(axes), len(axes[0])), np.int64).T
    for axis in unrolled(len(axes)):
        places[:, axis] = axes[axis]
    return places


@replaces(np.array_equal)
def _array_equal(one: Any, other: Any, /) -> bool:
    one, other = np.asarray(one), np.asarray(other)
    return bool(one.shape == other.shape and (one == other).all())


@replaces(np.sort)
def _sort(array: Any, /) -> Any:
    array = np.asarray(array)
    if array.ndim != 1:
        unsupported("Compiled code sorts only arrays of one dimension.")
    items = sorted(array)
    for index in range(1, len(items)):
        _require_distinct(items[index - 1], items[index])
    return np.array(items, array.dtype)


@replaces(np.unique)
def _unique(array: Any, /) -> Any:
    items = np.sort(np.ravel(array))
    return items[
        np.array([index == 0 or items[index - 1] != item for index, item in enumerate(items)], bool)
    ]


@replaces(np.concatenate)
def _concatenate(parts: Any, /) -> Any:
    if not isinstance(parts, tuple) or len(parts) != 2:
        unsupported("Compiled code joins only a tuple of two arrays.")
    first, second = np.asarray(parts[0]), np.asarray(parts[1])
    if first.ndim != 1 or second.ndim != 1:
        unsupported("Compiled code joins only arrays of one dimension.")
    joined = new_array(len(first) + len(second), dtype_of(np.maximum, first, second))
    joined[: len(first)] = first
    joined[len(first) :] = second
    return joined


@replaces(np.roll)
def _roll(array: Any, shift: Any, /) -> Any:
    items = np.asarray(array).flatten()
    guard(len(items) > 0)
    cut = -operator.index(shift) % len(items)
    return np.concatenate((items[cut:], items[:cut])).reshape(np.asarray(array).shape)


@replaces(np.flipud)
def _flipud(array: Any, /) -> Any:
    return np.asarray(array)[::-1]


@replaces(np.fliplr)
def _fliplr(array: Any, /) -> Any:
    return np.asarray(array)[:, ::-1]


@replaces(np.rot90)
def _rot90(array: Any, k: Any = 1) -> Any:
    turned = np.asarray(array).T.T
    if turned.ndim != 2:
        unsupported("Compiled code turns only arrays of two dimensions.")
    for _ in range(operator.index(k) % 4):
        turned = turned[:, ::-1].T
    return turned


@replaces(np.diag)
def _diag(array: Any, /) -> Any:
    if np.asarray(array).ndim != 2:
        unsupported("Compiled code has `diag` only for arrays of two dimensions.")
    return np.asarray(array).diagonal()
