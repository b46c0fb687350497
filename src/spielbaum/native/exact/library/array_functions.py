"""NumPy's functions on arrays, other than those that make one from nothing."""

import math
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from spielbaum.native.exact.library import arrays
from spielbaum.native.exact.library.array_methods import ArrayMethods, require_distinct
from spielbaum.native.exact.library.arrays import as_operand, flat, shape_of, stretched
from spielbaum.native.exact.library.primitives import (
    dtype_of,
    guard,
    new_array,
    replaces,
    unsupported,
    with_small_integers,
    wrapped,
)
from spielbaum.native.exact.library.standard_modules import fixed_product
from spielbaum.native.packing import unrolled

_COUNT_IS_AN_INT = not isinstance(np.count_nonzero([1]), np.generic)


def _method_as_function(name: str) -> None:
    """Let NumPy's function of this name call the method of the same name."""
    method = getattr(ArrayMethods, name)

    def function(array: Any, *arguments: Any) -> Any:
        return method(np.asarray(array), *arguments)

    def with_axis(array: Any, axis: Any = None) -> Any:
        return method(np.asarray(array), axis)

    has_axis = "axis" in method.__code__.co_varnames[:2]
    replaces(getattr(np, name))(with_axis if has_axis else function)


for _name in ("sum", "mean", "cumsum", "dot", "any", "all", "max", "min", "argmax", "argmin"):
    _method_as_function(_name)
for _name in ("nonzero", "argsort", "ravel", "reshape", "transpose", "diagonal", "trace"):
    _method_as_function(_name)


def _mapped(function: Any, dtype: Any, *operands: Any) -> Any:
    """Apply a function to numbers, or to each item of arrays that are broadcast together."""
    shape = _shape_of_all(operands)
    if len(shape) == 0:
        return wrapped(function(*operands), dtype)
    result = new_array(shape, dtype, *operands)
    arrays.fill_with(result, function, *_all_stretched(operands, shape))
    return result


def _shape_of_all(operands: Any) -> Any:
    if len(operands) == 0:
        return ()
    return arrays.common_shape(shape_of(operands[0]), _shape_of_all(operands[1:]))


def _all_stretched(operands: Any, shape: Any) -> tuple[Any, ...]:
    if len(operands) == 0:
        return ()
    return stretched(operands[0], shape), *_all_stretched(operands[1:], shape)


def _unary(original: Any, on_item: Callable[[Any], Any]) -> None:
    """Replace one of NumPy's functions by one that does this with each item."""

    @replaces(original)
    def function(operand: Any, /) -> Any:
        operand = as_operand(operand)
        dtype = dtype_of(original, operand)
        return _mapped(lambda item: on_item(arrays.new_item(item, dtype)), dtype, operand)


def _binary(original: Any, on_items: Callable[[Any, Any], Any]) -> None:
    """Replace one of NumPy's functions by one that does this with each pair of items."""

    @replaces(original)
    def function(left: Any, right: Any, /) -> Any:
        left, right = as_operand(left), as_operand(right)
        dtype = dtype_of(original, left, right)

        def on_pair(one: Any, other: Any) -> Any:
            return on_items(arrays.new_item(one, dtype), arrays.new_item(other, dtype))

        return _mapped(on_pair, dtype, left, right)


def _sign(number: Any) -> int:
    guard(number == number)
    return int(number > 0) - int(number < 0)


def _larger(one: Any, other: Any) -> Any:
    require_distinct(one, other)
    return max(one, other)


def _smaller(one: Any, other: Any) -> Any:
    require_distinct(one, other)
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
    if len(choices) != 2:
        unsupported("`where` takes one argument or three.")
    if_true, if_false = as_operand(choices[0]), as_operand(choices[1])
    dtype = dtype_of(np.where, condition, if_true, if_false)

    def choose(is_true: Any, one: Any, other: Any) -> Any:
        one, other = arrays.new_item(one, dtype), arrays.new_item(other, dtype)
        return one if is_true else other

    return _mapped(choose, dtype, condition, if_true, if_false)


@replaces(np.count_nonzero)
def _count_nonzero(array: Any, /) -> Any:
    count = sum(bool(item) for item in flat(np.asarray(array)))
    return count if _COUNT_IS_AN_INT else np.int64(count)


@replaces(np.flatnonzero)
@with_small_integers
def _flatnonzero(array: Any, /) -> Any:
    array = np.asarray(array)
    places = new_array(array.size, np.int64)
    count = 0
    for index, item in enumerate(flat(array)):
        places[count] = index
        count += bool(item)  # A branch here would often be mispredicted.
    return places[:count]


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
        require_distinct(items[index - 1], items[index])
    return np.array(items, array.dtype)


@replaces(np.unique)
def _unique(array: Any, /) -> Any:
    items = np.sort(np.ravel(array))
    is_first = [index == 0 or items[index - 1] != item for index, item in enumerate(items)]
    return items[np.array(is_first, bool)]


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


@replaces(np.flip)
def _flip(array: Any, axis: Any = None) -> Any:
    array = np.asarray(array)
    if array.ndim > 2:
        unsupported("Compiled code flips only arrays of one or two dimensions.")
    guard(axis is None or -array.ndim <= axis < array.ndim)
    steps = [-1 if axis is None or axis % array.ndim == each else 1 for each in (0, 1)]
    return array[:: steps[0]] if array.ndim == 1 else array[:: steps[0], :: steps[1]]


@replaces(np.pad)
def _pad(array: Any, width: Any, /, *, constant_values: Any = 0) -> Any:
    array = np.asarray(array)
    if array.ndim != 2 or type(width) is not int or type(constant_values) is not int:
        unsupported("Compiled code pads only two dimensions, by one width with one whole number.")
    guard(width >= 0)
    rows, columns = array.shape
    padded = new_array((rows + 2 * width, columns + 2 * width), array.dtype, array)
    padded.fill(constant_values)
    padded[width : width + rows, width : width + columns] = array
    return padded


@replaces(np.ndindex)
def _ndindex(*shape: Any) -> Any:
    if len(shape) == 1 and isinstance(shape[0], tuple):
        return _ndindex(*shape[0])
    if len(shape) != 2:
        unsupported("Compiled code has this only for two dimensions.")
    guard(min(shape) >= 0)
    return fixed_product(range(shape[0]), range(shape[1]))


@replaces(np.ndenumerate)
def _ndenumerate(array: Any, /) -> Any:
    return _with_places(np.asarray(array))


def _with_places(array: Any) -> Any:
    for place in np.ndindex(array.shape):
        yield place, array[place]
