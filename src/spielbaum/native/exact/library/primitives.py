"""What the library is built on. The compiler knows each of these itself, in `intrinsics`.

Those with a body also run in plain Python, where the compiler lays out constant containers.
"""

import dataclasses
import enum
import inspect
import struct
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from spielbaum.native.exact.types import Member, UnsupportedError

T = TypeVar("T")
UNSET = object()
"""What a buffer holds in plain Python where nothing has been put."""
NUMBERS = int, float, np.number, np.bool_
REPLACEMENTS: dict[Any, Any] = {}
"""For each function or class of Python's and NumPy's that compiles, ours that stands for it."""


def replaces(*originals: object) -> Callable[[T], T]:
    """Return a decorator that lets a function or a class stand for these in compiled code."""

    def register(replacement: T) -> T:
        REPLACEMENTS.update(dict.fromkeys(originals, replacement))
        if isinstance(replacement, type):
            cls: Any = replacement
            cls.stands_for = originals[0]
        return replacement

    return register


def mutator(method: T) -> T:
    """Mark a method that changes its object, which therefore must not be a constant."""
    method.__dict__["is_mutator"] = True
    return method


def seldom_called(function: T) -> T:
    """Mark a function that is not worth inlining."""
    function.__dict__["is_seldom_called"] = True
    return function


def with_small_integers(owner: T) -> T:
    """Mark a function or a class whose `+`, `-` and `*` only count items, and so need no check."""
    for each in vars(owner).values() if isinstance(owner, type) else [owner]:
        if inspect.isfunction(each):
            each.__dict__["has_small_integers"] = True
    return owner


def while_compiling(function: T) -> T:
    """Mark a function that the compiler calls itself, as its arguments are known by then."""
    function.__dict__["runs_while_compiling"] = True
    return function


class Immutable:
    """The base of dataclasses whose objects are passed by value, and never lie on the heap."""


class NotGiven:
    """This class stands for an argument that was not given."""


class Buffer(list[Any]):
    """Room for so many items, which hold anything at first. Its indexes are not checked."""

    def __init__(self, count: int) -> None:
        super().__init__([UNSET] * count)


def copy_items(target: Buffer, source: Buffer, count: int) -> None:
    """Copy the first items of one buffer to another."""
    copy_one_by_one(target, source, count)


def copy_one_by_one(target: Buffer, source: Buffer, count: int) -> None:
    for index in range(count):
        target[index] = source[index]


def has_fixed_hashes(buffer: Buffer) -> bool:
    """Tell whether every run hashes its items alike. Plain Python fills only sets where not."""
    return False


def guard(condition: Any) -> None:
    """Leave the work to plain Python unless the condition holds."""
    if not condition:
        raise UnsupportedError("Compiled code cannot hold this constant.")


def unsupported(advice: str) -> Any:
    """Make an obstacle of the user's line that leads here."""
    raise UnsupportedError(advice)


def fields_of(owner: Any) -> tuple[Any, ...]:
    """Return the fields by which a dataclass compares."""
    return tuple(getattr(owner, each.name) for each in dataclasses.fields(owner) if each.compare)


def identity_of(owner: Any) -> int:
    """Return a word that tells this object or member of an enumeration from all others."""
    guard(isinstance(owner, enum.Enum))
    kind = Member(type(owner))
    return int(owner.value) if kind.holds_value else list(kind.python).index(owner)


def bits_of_float(number: float) -> int:
    return int(struct.unpack("q", struct.pack("d", number))[0])


def low_word(number: Any) -> int:
    """Return the lowest 64 bits of a whole number, with the highest of them as the sign."""
    return (int(number) + 2**63) % 2**64 - 2**63


def _compiled_only(name: str, meaning: str) -> Callable[..., Any]:
    """Return a primitive that has no plain form. `meaning` gives its parameters and result."""

    def primitive(*arguments: Any) -> Any:
        raise NotImplementedError(name)

    primitive.__name__ = name
    primitive.__doc__ = meaning
    return primitive


position = _compiled_only("position", "(index, length): the place from 0, or else an IndexError")
items_from = _compiled_only("items_from", "(buffer, index): the buffer without its first items")
require_an_order = _compiled_only("require_an_order", "(keys): refuse a set whose order is unknown")
has_fixed_length = _compiled_only(
    "has_fixed_length", "(value): whether it is a tuple whose length is known while compiling"
)
with_fields_mapped = _compiled_only(
    "with_fields_mapped", "(function, owner, *more): its like, of the function's result for each"
)
negative_power = _compiled_only("negative_power", "(): ask for a power that may be a fraction")
as_wide_as = _compiled_only("as_wide_as", "(number, other): the number, with the other's bits")
count_ones = _compiled_only("count_ones", "(number): its set bits, as the machine holds it")
highest_one = _compiled_only("highest_one", "(number): the bit length of one that is not negative")
lowest_one = _compiled_only("lowest_one", "(number): the index of the lowest set bit")
c_function = _compiled_only("c_function", "(name, *floats): a function of C's or LLVM's on doubles")
hash_of_bytes = _compiled_only("hash_of_bytes", "(array): Python's hash of the bytes, with no gaps")
address = _compiled_only("address", "(array): the address of its first item")
pointer_to = _compiled_only("pointer_to", "(array or None): a pointer that keeps its items alive")
codes_at = _compiled_only("codes_at", "(pointer, count): the read-only array of np.uint32 there")
restrided = _compiled_only("restrided", "(array, shape, strides, is_in_order): another view of it")
read_only = _compiled_only("read_only", "(array): a view that cannot be written to")
is_in_order = _compiled_only("is_in_order", "(array): whether NumPy lays it out row by row")
new_array = _compiled_only("new_array", "(shape, dtype, *models): it is in order if the models are")
as_bytes = _compiled_only("as_bytes", "(array): the bytes of an array that has no gaps")
dtype_of = _compiled_only("dtype_of", "(function, *operands): the type of NumPy's result for such")
common_dtype = _compiled_only("common_dtype", "(items): the type that holds all their numbers")
nesting_of = _compiled_only("nesting_of", "(items): a tuple with a 0 for each level of lists in it")
wrapped = _compiled_only("wrapped", "(number, dtype): the number as `astype` converts it")
item_result = _compiled_only("item_result", "(operation, dtype, *items): as an array works it out")
peek = _compiled_only("peek", "(address): the word there")
poke = _compiled_only("poke", "(address, word): put the word there")
this_context = _compiled_only("this_context", "(): the record of `context_fields`")
stack_top = _compiled_only("stack_top", "(): the end of the stack, with all registers saved on it")
