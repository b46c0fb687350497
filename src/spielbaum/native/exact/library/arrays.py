"""Making NumPy's arrays, assigning to them, and working on them item by item."""

import operator
from collections.abc import Iterator
from typing import Any

import numpy as np

from spielbaum.native.exact.library.primitives import (
    NUMBERS,
    address,
    common_dtype,
    dtype_of,
    guard,
    item_result,
    nesting_of,
    new_array,
    replaces,
    restrided,
    unsupported,
    wrapped,
)
from spielbaum.native.packing import unrolled

_NESTED = list, tuple, range, np.ndarray


def flat(array: Any) -> Iterator[Any]:
    """Yield the items row by row."""
    for index in range(len(array)):
        if array.ndim == 1:
            yield array[index]
        else:
            yield from flat(array[index])


def has_no_gaps(array: Any) -> bool:
    """Tell whether the items lie side by side, row by row."""
    size = array.itemsize
    for axis in unrolled(array.ndim):
        length = array.shape[array.ndim - 1 - axis]
        if length != 1 and array.strides[array.ndim - 1 - axis] != size:
            return bool(array.size == 0)
        size *= length
    return True


@replaces(np.zeros, np.empty)
def _zeros(shape: Any, dtype: Any = float) -> Any:
    array = new_array(shape, dtype)
    assign(array, 0)
    return array


@replaces(np.ones)
def _ones(shape: Any, dtype: Any = float) -> Any:
    return np.full(shape, 1, dtype)


@replaces(np.full)
def _full(shape: Any, fill_value: Any, dtype: Any = None) -> Any:
    if not isinstance(fill_value, NUMBERS):
        unsupported("Compiled code fills an array only with a number.")
    array = new_array(shape, common_dtype(fill_value) if dtype is None else dtype)
    assign(array, fill_value)
    return array


@replaces(np.empty_like)
def _empty_like(model: Any, dtype: Any = None) -> Any:
    if dtype is not None or np.asarray(model).dtype.names is None:
        return np.zeros_like(model, dtype)
    return new_array(model.shape, model.dtype, model)


@replaces(np.zeros_like)
def _zeros_like(model: Any, dtype: Any = None) -> Any:
    return np.full_like(model, 0, dtype)


@replaces(np.ones_like)
def _ones_like(model: Any, dtype: Any = None) -> Any:
    return np.full_like(model, 1, dtype)


@replaces(np.full_like)
def _full_like(model: Any, fill_value: Any, dtype: Any = None) -> Any:
    model = np.asarray(model)
    array = new_array(model.shape, model.dtype if dtype is None else dtype, model)
    array.fill(fill_value)
    return array


@replaces(np.arange)
def _arange(*limits: Any, dtype: Any = int) -> Any:
    for index in unrolled(len(limits)):
        if not isinstance(limits[index], int | np.int64):
            unsupported("Compiled code has `arange` only for ints. Put int(...) round its limits.")
    numbers = range(*limits)
    if dtype is not int:  # NumPy counts on in that type, from the first two numbers.
        guard(not isinstance(wrapped(0, dtype), np.bool_))
        guard(abs(numbers.start) + abs(numbers.stop) < 2**24)
    return np.array(numbers, dtype)


@replaces(np.asarray)
def _asarray(items: Any, dtype: Any = None) -> Any:
    if not isinstance(items, np.ndarray):
        return np.array(items, dtype)
    if dtype is not None:
        unsupported("Compiled code converts an array only with `astype`.")
    return items


@replaces(np.array, np.copy)
def _array(items: Any, dtype: Any = None) -> Any:
    if isinstance(items, np.ndarray):
        return items.astype(items.dtype if dtype is None else dtype)
    if not isinstance(items, _NESTED):
        unsupported("Compiled code makes an array only of a list, a tuple or a range.")
    shape = _nested_shape(items, nesting_of(items))
    array = new_array(shape, common_dtype(items) if dtype is None else dtype)
    _copy_nested(array, items)
    guard(dtype is not None or _has_item_of(items, array.dtype))  # Or NumPy takes another type.
    return array


def _nested_shape(items: Any, levels: Any) -> tuple[int, ...]:
    if len(levels) == 1:
        return (len(items),)
    guard(len(items) > 0)
    return len(items), *_nested_shape(items[0], levels[1:])


def _copy_nested(array: Any, items: Any) -> None:
    guard(len(items) == len(array))
    for index in range(len(array)):
        if array.ndim == 1:
            _set_item(array, index, items[index])
        else:
            _copy_nested(array[index], items[index])


def _set_item(array: Any, index: int, item: Any) -> None:
    if not isinstance(item, NUMBERS):
        unsupported("The rows of an array must be equally deep, and hold numbers.")
    array[index] = item


def _has_item_of(items: Any, dtype: Any) -> bool:
    if isinstance(items, _NESTED):
        return any(_has_item_of(item, dtype) for item in items)
    return bool(common_dtype(items) == dtype)


def assign(target: Any, source: Any) -> None:
    """Do `target[...] = source`."""
    if isinstance(source, NUMBERS):
        item = new_item(source, target.dtype)
        _copy_items(target, item)
    elif isinstance(source, np.ndarray):
        if _may_overlap(target, source):
            # For a single axis NumPy only chooses a direction, which is not always as a copy.
            step, source_step = target.strides[0], source.strides[-1]
            guard(target.ndim > 1 or step == source_step or step * source_step < 0)
            source = source.copy()
        _copy_items(target, stretched(source, target.shape))
    elif target.ndim == 1 and isinstance(source, list | tuple | range):
        guard(len(source) == len(target) or len(source) == 1)
        for index in range(len(target)):
            _set_item(target, index, source[min(index, len(source) - 1)])
    else:
        assign(target, np.array(source, target.dtype))


def new_item(number: Any, dtype: Any) -> Any:
    """Return the number as an array of this type would hold it, if it fits."""
    return item_result(None, dtype, number)


def assign_unchanged(target: Any, source: Any) -> None:
    """Do `state.field = source`, which must not change any value."""
    given = source if isinstance(source, NUMBERS) else np.array(source)
    assign(target, given)
    if target.dtype != np.float32:
        guard((target == given).all())


def is_same_number(stored: Any, given: Any) -> bool:
    return bool(_plain(stored) == _plain(given))


def _plain(number: Any) -> Any:
    return number.item() if isinstance(number, np.generic) else number


def _may_overlap(one: Any, other: Any) -> bool:
    low, high = _extent(one)
    other_low, other_high = _extent(other)
    return low < other_high and other_low < high


def _extent(array: Any) -> tuple[int, int]:
    """Return the address of the array's lowest byte, and the one past its highest."""
    low = high = address(array)
    for axis in unrolled(array.ndim):
        reach = (array.shape[axis] - 1) * array.strides[axis]
        low += min(reach, 0)
        high += max(reach, 0)
    return low, high + array.itemsize


def _copy_items(target: Any, source: Any) -> None:
    for index in range(len(target)):
        if target.ndim == 1:
            target[index] = wrapped(_part(source, index), target.dtype)
        else:
            _copy_items(target[index], _part(source, index))


def copy_of(array: Any, dtype: Any, *models: Any) -> Any:
    """Return a copy of this type, which NumPy lays out row by row if it does so with the models."""
    copy = new_array(array.shape, dtype, *models)
    _copy_items(copy, array)
    return copy


def _part(operand: Any, index: int) -> Any:
    return operand[index] if isinstance(operand, np.ndarray) else operand


def stretched(operand: Any, shape: Any) -> Any:
    """Return a view that repeats an array along the axes on which NumPy broadcasts it."""
    if not isinstance(operand, np.ndarray):
        return operand
    if operand.ndim < len(shape):
        return stretched(operand[None], shape)
    if operand.ndim > len(shape):
        unsupported("This array has more dimensions than the one that it is assigned to.")
    strides = _stretched_strides(operand.shape, operand.strides, shape)
    return restrided(operand, shape, strides, False)


def _stretched_strides(lengths: Any, strides: Any, shape: Any) -> tuple[int, ...]:
    if len(shape) == 0:
        return ()
    guard(lengths[0] == shape[0] or lengths[0] == 1)
    first = strides[0] if lengths[0] == shape[0] else 0
    return first, *_stretched_strides(lengths[1:], strides[1:], shape[1:])


def common_shape(one: Any, other: Any) -> Any:
    """Return the shape to which NumPy broadcasts two others."""
    if len(one) < len(other):
        return common_shape(other, one)
    if len(other) == 0:
        return one
    if len(one) > len(other):
        return one[0], *common_shape(one[1:], other)
    return other[0] if one[0] == 1 else one[0], *common_shape(one[1:], other[1:])


def shape_of(operand: Any) -> Any:
    return operand.shape if isinstance(operand, np.ndarray) else ()


def as_operand(value: Any) -> Any:
    return value if isinstance(value, NUMBERS) else np.asarray(value)


def elementwise(operation: Any, left: Any, right: Any) -> Any:
    """Return what one of Python's operators gives if at least one operand is an array."""
    left, right = as_operand(left), as_operand(right)
    shape = common_shape(shape_of(left), shape_of(right))
    result = new_array(shape, dtype_of(operation, left, right), left, right)
    if result.size == 0 and result.dtype != np.bool_:  # NumPy refuses a number that does not fit.
        guard(all(isinstance(each, np.ndarray) or 0 <= each < 128 for each in (left, right)))
    operands = stretched(left, shape), stretched(right, shape)
    fill_with(result, lambda a, b: item_result(operation, result.dtype, a, b), *operands)
    return result


def fill_with(result: Any, function: Any, *operands: Any) -> None:
    """Set each item to what the function gives for the operands' items in the same place."""
    for index in range(len(result)):
        if result.ndim == 1:
            result[index] = function(*_parts(operands, index))
        else:
            fill_with(result[index], function, *_parts(operands, index))


def _parts(operands: Any, index: int) -> tuple[Any, ...]:
    return (_part(operands[0], index), *_parts(operands[1:], index)) if len(operands) > 0 else ()


def in_place(operation: Any, changing: Any, target: Any, operand: Any) -> Any:
    """Do `target += operand` and its like. `changing` is `iadd` where `operation` is `add`."""
    operand = as_operand(operand)
    dtype_of(changing, target, operand)  # It is an obstacle if NumPy would not cast the result.
    result = elementwise(operation, target, operand)
    guard(result.shape == target.shape)
    _copy_items(target, result)
    return target


def unary(operation: Any, array: Any) -> Any:
    result = new_array(array.shape, dtype_of(operation, array), array)
    fill_with(result, lambda item: item_result(operation, result.dtype, item), array)
    return result


def picked(array: Any, index: Any) -> Any:
    """Return what an index gives that is a mask, or a list of places on the first axis."""
    index = _as_index(index)
    if index.dtype == np.bool_:
        guard(index.shape == array.shape)
        mask = list(flat(index))
        items = [item for item, is_picked in zip(flat(array), mask, strict=True) if is_picked]
        return np.array(items, array.dtype)
    result = new_array((len(index), *array.shape[1:]), array.dtype, array)
    for place in range(len(index)):
        result[place] = array[operator.index(index[place])]
    return result


def assign_picked(array: Any, index: Any, value: Any) -> None:
    """Do `array[index] = value` for an index that is a mask, or a list of places."""
    index = _as_index(index).copy()
    if not isinstance(value, NUMBERS):
        if array.ndim != 1 or index.ndim != 1:
            unsupported("Compiled code assigns only a number to such an index. Write a loop.")
        places = np.flatnonzero(index) if index.dtype == np.bool_ else index
        guard(index.dtype != np.bool_ or len(index) == len(array))
        values = new_array(len(places), array.dtype)
        guard(not isinstance(value, np.ndarray) or not _may_overlap(array, value))
        assign(values, value)
        _require_inside(places, len(array))
        for place, item in zip(places, values, strict=True):
            array[place] = item
        return
    item = new_item(value, array.dtype)
    if index.dtype == np.bool_:
        guard(index.shape == array.shape)
        fill_with(array, lambda old, is_picked: item if is_picked else old, array, index)
    else:
        _require_inside(index, len(array))
        for place in index:
            array[place] = item


def _require_inside(places: Any, length: int) -> None:
    """Guard all indexes at once, since NumPy checks them before it changes an item."""
    for place in places:
        guard(-length <= place < length)


def _as_index(index: Any) -> Any:
    if not isinstance(index, list | np.ndarray):
        unsupported("Compiled code takes as an index numbers and slices, a mask, or one list.")
    places = np.asarray(index)
    if places.dtype != np.bool_ and (places.ndim > 1 or places.dtype.kind == "f"):
        unsupported("Compiled code takes as an index only a flat list of whole numbers.")
    return places
