"""What it takes to pack Python's values into bytes. The exact compiler knows each of these."""

import inspect
import struct
from collections.abc import Callable, Iterable
from types import SimpleNamespace
from typing import Any

import numpy as np

from spielbaum.native.marks import F, exact_kernel

_MOST_COMPARED = 24  # For more numbers, a set is quicker than comparing each pair.
_MOST_COMPARED_ATOMS = 12  # More words than this are looked up in a dictionary.
_BLOCK = 16  # So many items are converted as one vector.


def leave_to_python() -> None:
    """Do nothing. In compiled code it fails a guard, so what follows need not compile."""


def does_not_compile(advice: str) -> None:
    """Do nothing. For the compiler it is an obstacle, with this advice."""


def only_reads_records(function: F) -> F:
    """Mark a method that changes no record, so that none is saved in case a guard fails."""
    function.__dict__["only_reads_records"] = True
    return function


def unrolled(count: int) -> Iterable[int]:
    """Give a loop its body once for each index if the count is a constant, as a tuple's is."""
    return range(count)


def bytes_of(array: Any) -> Any:
    """Return an array of bytes in the form in which the functions below are quickest."""
    return memoryview(array)


def read_integer(cells: Any, at: int, size: int) -> int:
    """Return the signed integer in so many bytes. `size` is a constant."""
    return int.from_bytes(cells[at : at + size], "little", signed=True)


def write_integer(cells: Any, at: int, size: int, number: int) -> None:
    cells[at : at + size] = number.to_bytes(size, "little", signed=True)


def read_float(cells: Any, at: int) -> float:
    return float(struct.unpack_from("<d", cells, at)[0])


def write_float(cells: Any, at: int, number: float) -> None:
    struct.pack_into("<d", cells, at, number)


def array_at(cells: Any, at: int, count: int, dtype: np.dtype[Any]) -> Any:
    """Return so many items as an array that shares their bytes. `dtype` is a constant."""
    return np.frombuffer(cells, dtype, count, at)


def unfilled_array(count: int, dtype: np.dtype[Any]) -> Any:
    """Return a row whose items hold anything. A user's `np.empty` is compiled to give zeros."""
    return np.empty(count, dtype)


def convert_block(target: Any, source: Any, count: int) -> bool:
    """Do `target[:] = source`, and tell whether every whole number has kept its value.

    Both are rows of `count` items with no gaps, and `count` is a constant. A whole number may
    become a float, or a whole number of another size. Anything else must keep its type.
    """
    target[:] = source
    return target.dtype.kind == "f" or bool(np.array_equal(target, source))


def converter(count: int) -> Callable[[Any, Any], bool]:
    """Return `convert_block` for rows of this length, which may be too long for one block."""
    whole = count - count % _BLOCK
    # LLVM makes poor code of a vector whose length is no power of two.
    rests = tuple(size for size in (8, 4, 2, 1) if count & size)

    @exact_kernel
    def convert(target: Any, source: Any) -> bool:
        fits = True
        for first in range(0, whole, _BLOCK):
            end = first + _BLOCK
            fits &= convert_block(target[first:end], source[first:end], _BLOCK)
        end = whole
        for index in unrolled(len(rests)):
            first, end = end, end + rests[index]
            fits &= convert_block(target[first:end], source[first:end], rests[index])
        return fits

    return convert


def identity(mutable: object) -> int:
    """Return a number that two objects share if a change to one would show in the other."""
    return int(mutable.ctypes.data) if isinstance(mutable, np.ndarray) else id(mutable)


@exact_kernel
def are_distinct(identities: list[int]) -> bool:
    if len(identities) > _MOST_COMPARED:
        return len(set(identities)) == len(identities)
    is_repeated = False
    for later in range(len(identities)):
        for earlier in range(later):
            is_repeated |= identities[earlier] == identities[later]
    return not is_repeated


def place_among(atoms: tuple[Any, ...]) -> Callable[[Any], int]:
    """Return a function that finds a value among words and their like, or gives -1."""

    is_long = len(atoms) > _MOST_COMPARED_ATOMS
    words = {each: at for at, each in enumerate(atoms) if is_long and type(each) is str}

    @exact_kernel
    def place_of(value: Any) -> int:
        if is_long and type(value) is str:
            return words.get(value, -1)
        for index in unrolled(len(atoms)):
            if type(value) is type(atoms[index]) and value == atoms[index]:
                return index
        return -1

    return place_of


def fields_of_object(owner: object) -> dict[str, Any]:
    """Return what an object holds in its slots and in its dictionary."""
    members = (each for cls in type(owner).__mro__ for each in vars(cls).items())
    slots = (name for name, member in members if inspect.ismemberdescriptor(member))
    in_slots = {name: getattr(owner, name) for name in slots if hasattr(owner, name)}
    in_slots.pop("__dict__", None)  # A SimpleNamespace keeps it in one.
    return in_slots | getattr(owner, "__dict__", {})


def fields_named(owner: object, names: tuple[str, ...]) -> tuple[Any, ...] | None:
    """Return these fields of an object, or None unless they are just the ones that it has."""
    fields = fields_of_object(owner)
    return tuple(fields[name] for name in names) if fields.keys() == set(names) else None


def object_with(cls: type, names: tuple[str, ...], values: tuple[Any, ...]) -> Any:
    """Make an object with these fields, as `copy` does, without calling `__init__`."""
    made: object = SimpleNamespace() if cls is SimpleNamespace else object.__new__(cls)
    for name, value in zip(names, values, strict=True):
        object.__setattr__(made, name, value)
    return made


def in_any_order(items: Any) -> list[Any]:
    """Return a list of the items, for a purpose to which their order makes no difference."""
    return list(items)
