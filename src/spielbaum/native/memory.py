"""Records and buffers: the only data that kernels work on."""

import ctypes
import math
import mmap
import sys
from typing import Any, Protocol, cast

import numpy as np
from numpy.typing import DTypeLike, NDArray

from spielbaum.support.machine import IN_A_BROWSER

Array = NDArray[Any]
CACHE_LINE = 64
_ARRAYS_DATA = object.__basicsize__  # `PyArrayObject.data`
_RECORDS_DATA = _ARRAYS_DATA + ctypes.sizeof(ctypes.c_ssize_t)  # `PyVoidScalarObject.obval`


class Record(Protocol):
    """An aligned NumPy record. Its fields are read and written as attributes."""

    dtype: np.dtype[Any]

    def __getattr__(self, name: str) -> Any: ...
    def __setattr__(self, name: str, value: Any) -> None: ...
    def tobytes(self) -> bytes: ...


def record(**fields: Any) -> Record:
    """Return a record with these fields. Each is a number or a NumPy array, and keeps its type."""
    values = {name: _as_array(value) for name, value in fields.items()}
    for name, value in values.items():
        if value.dtype.kind not in "biuf":
            raise TypeError(f"The field {name} must be a 64-bit number or an array of numbers.")
        if hasattr(np.record, name):
            raise TypeError(f"NumPy uses the name {name} itself. Call that field something else.")
    layout = [(name, value.dtype, value.shape) for name, value in values.items()]
    holder = _aligned(1, np.dtype((np.record, np.dtype(layout, align=True))))
    for name, value in values.items():
        holder[name] = value
    return cast(Record, holder[0])


def _as_array(value: Any) -> Array:
    """Give Python's integers 64 bits. In a browser NumPy would give them 32."""
    array = np.asarray(value)
    is_pythons = array.dtype == np.intp and not isinstance(value, np.ndarray | np.generic)
    return array.astype(np.int64) if is_pythons else array


def blank(**fields: Any) -> Record:
    """Return a record of zeros that takes no memory until used. A field is given by its dtype."""
    kinds = [(name, np.int64 if field is int else field) for name, field in fields.items()]
    layout = np.dtype([(name, np.dtype(kind)) for name, kind in kinds], align=True)
    return cast(Record, _aligned(1, np.dtype((np.record, layout)))[0])


def blanks(like: Record, count: int) -> Array:
    """Return an array of `count` records of zeros, which takes no memory until used."""
    return _aligned(count, like.dtype)


def copies(original: Record, count: int) -> Array:
    """Return an array of `count` copies of a record."""
    array = _aligned(count, original.dtype)
    array.view(np.uint8).reshape(count, -1)[:] = np.frombuffer(original.tobytes(), np.uint8)
    return array


def clone(original: Record) -> Record:
    """Return a copy of a record, made quickly, for plain Python and brief use."""
    return cast(Record, np.frombuffer(bytearray(original.tobytes()), original.dtype)[0])


def stack_of(root: Record, count: int) -> Array:
    """Return `count` records: a copy of the root, then blanks that take no memory until used."""
    array = blanks(root, count)
    array[0] = root
    return array


def large_table(shape: tuple[int, ...], dtype: DTypeLike) -> Array:
    """Return aligned zeros for the caller to fill at once, on huge pages if NumPy gets them."""
    return _aligned(math.prod(shape), np.dtype(dtype), huge_pages=True).reshape(shape)


def _aligned(count: int, dtype: np.dtype[Any], huge_pages: bool = False) -> Array:
    """Return zeroed memory on cache lines of its own, so that two threads never share one."""
    size = count * dtype.itemsize
    raw = np.zeros(size + 3 * CACHE_LINE, np.uint8) if huge_pages else _zeros(size + 3 * CACHE_LINE)
    start = CACHE_LINE + -raw.ctypes.data % CACHE_LINE
    return raw[start : start + size].view(dtype)


def _zeros(size: int) -> Array:
    """Return zeroed bytes on small pages. The first touch of a huge one can take 15 ms."""
    if size < 2**22 or IN_A_BROWSER:
        return np.zeros(size, np.uint8)
    try:
        return np.frombuffer(mmap.mmap(-1, size, access=mmap.ACCESS_COPY), np.uint8)
    except OSError:
        raise MemoryError from None


def copy_record(target: Record, source: Record) -> None:
    for name in source.dtype.names or ():
        setattr(target, name, getattr(source, name))


def copy_items(target: Array, source: Array, count: int) -> None:
    """Do `target[:count] = source[:count]`, for which Numba would allocate."""
    target[:count] = source[:count]


def address_of(owner: Record | np.void | Array) -> int:
    """Return where a record's or an array's bytes begin.

    It is read from NumPy's C struct, since `ctypes.data` would take longer than many a kernel.
    """
    offset = _ARRAYS_DATA if isinstance(owner, np.ndarray) else _RECORDS_DATA
    return ctypes.c_size_t.from_address(id(owner) + offset).value


def size_of(record: Record) -> int:
    return record.dtype.itemsize


def word_at(record: Record, offset: int) -> int:
    """Return eight of a record's bytes, or those that are left, as a word."""
    content = record.tobytes()[offset : offset + 8]
    return int.from_bytes(content.ljust(8, b"\0"), sys.byteorder, signed=True)


def scratch(count: int, dtype: DTypeLike) -> Array:
    """Return uninitialised room on the stack, which must not be returned. `count` is a constant."""
    return np.empty(count, dtype)


def unsigned(index: int) -> int:
    """Mark an index as never negative, which spares a hot loop Python's counting from the end."""
    return int(index)


def prefetch(array: Array, index: int) -> None:
    """Begin to fetch this item into the cache, since it will soon be read."""
