"""Python's objects as constants in machine code."""

import collections
import ctypes
import enum
import inspect
import itertools
import operator
import random
from collections.abc import Sequence
from types import MethodType, ModuleType, UnionType
from typing import Any, NamedTuple

import numpy as np

from spielbaum.native.exact import classes, types
from spielbaum.native.exact.assembly import Assembly
from spielbaum.native.exact.hash_kinds import has_fixed_hash
from spielbaum.native.exact.library import dictionaries, sequences, sets
from spielbaum.native.exact.library.byte_strings import Bytes
from spielbaum.native.exact.library.hashing import table_hash
from spielbaum.native.exact.library.primitives import UNSET, Buffer, identity_of, low_word
from spielbaum.native.exact.library.ranges import Range, Slice
from spielbaum.native.exact.library.text import Text
from spielbaum.native.exact.types import (
    ArrayType,
    Inference,
    Int,
    Member,
    Object,
    Scalar,
    Type,
    UnsupportedError,
)
from spielbaum.native.exact.values import (
    NO_VALUE,
    NONE,
    Value,
    bound_method,
    flag,
    float_text,
    static,
    struct_of,
    word,
)
from spielbaum.native.marks import is_named_tuple
from spielbaum.native.packing import fields_of_object
from spielbaum.native.words import head_of

MOST_BITS = 2048
_MOST_PARTS = 32  # A larger tuple lies in memory, like a list.
_POINTER_WORD = "{ptr, [0 x i64]}"  # It takes eight bytes in WebAssembly too.
_CONTAINERS: dict[type, Any] = {
    list: sequences.List,
    tuple: sequences.Tuple,
    dict: lambda thing: dictionaries.Dict(list(thing.items())),
    collections.Counter: dictionaries.Counter,
}


class _Key(NamedTuple):
    identity: int
    is_ragged: bool


class Constants:
    """The constants of one program, each laid out once."""

    def __init__(self, inference: Inference) -> None:
        self._inference = inference
        self._numbers = itertools.count()
        self._by_identity: dict[_Key, tuple[object, Value]] = {}
        self._refused: dict[_Key, tuple[object, str]] = {}
        self._byte_rows: dict[bytes, str] = {}
        self._objects: dict[str, tuple[Object, dict[str, Value] | list[Value]]] = {}
        self._tables: dict[str, str] = {}
        self._class_types: dict[type, Object] = {}

    def type_of_class(self, cls: type) -> Object:
        """Return the one type of all the objects of a user's class."""
        if cls not in self._class_types:
            classes.require_plain_class(cls)
            self._class_types[cls] = Object(cls, self._inference)
        return self._class_types[cls]

    def value_of(self, thing: Any, is_ragged: bool = False) -> Value:
        """Return an object as a value. A ragged tuple stands among some of other lengths."""
        key = _Key(id(thing), is_ragged and type(thing) is tuple)
        if key in self._refused:  # Each new try would make new types, which would never settle.
            raise UnsupportedError(self._refused[key][1])
        if key not in self._by_identity:
            try:
                value = _simple_value(thing) or self._converted(thing, key)
            except UnsupportedError as error:
                self._by_identity.pop(key, None)
                self._refused[key] = thing, str(error)
                raise
            self._by_identity[key] = thing, value._replace(constant=thing)
        return self._by_identity[key][1]

    def _converted(self, thing: Any, key: _Key) -> Value:
        cls = type(thing)
        if cls is np.ndarray and thing.ndim and not thing.dtype.names:
            return self._array(thing)
        if cls is str:
            head = head_of(thing)
            codes = np.array(list(map(ord, thing)), np.uint32).tobytes()
            address = self.bytes_at(codes) if head < 0 else "null"
            return struct_of(Text, [word(head), Value(types.POINTER, (address,))])
        if cls is bytes:
            return struct_of(Bytes, [self._array(np.frombuffer(thing, np.uint8))])
        if cls is slice or (cls is range and max(map(abs, _limits(thing))) < 2**62):
            return struct_of(Range if cls is range else Slice, map(self.value_of, _limits(thing)))
        if cls is MethodType:
            return bound_method(thing.__func__, self.value_of(thing.__self__))
        if is_named_tuple(cls):
            classes.require_plain_class(cls)
            return struct_of(cls, map(self.value_of, thing))
        if cls is tuple and not key.is_ragged and len(thing) <= _MOST_PARTS:
            fixed = struct_of(tuple, self._siblings(thing))
            if len(fixed.parts) <= _MOST_PARTS:
                return fixed
        return self._object(thing, key)

    def _siblings(self, things: Sequence[Any]) -> list[Value]:
        is_ragged = len({len(each) for each in things if type(each) is tuple}) > 1
        return [NO_VALUE if each is UNSET else self.value_of(each, is_ragged) for each in things]

    def _array(self, array: np.ndarray[Any, Any]) -> Value:
        kind = ArrayType(array.dtype, array.ndim, False, array.flags.c_contiguous)
        in_order = np.ascontiguousarray(array)
        address = self.bytes_at(in_order.tobytes())
        return Value(kind, (address, *map(str, array.shape + in_order.strides)))

    def _object(self, thing: Any, key: _Key) -> Value:
        """Lay out a constant that compiled code takes for an object on the heap."""
        is_users = classes.is_users_class(type(thing))
        laid_out = thing if is_users else self._in_library(thing)
        cls = type(laid_out)
        kind = (
            self.type_of_class(cls)
            if is_users
            else Object(cls, self._inference, _sizes_of(laid_out))
        )
        kind.allow_constants()
        name = f"@object{next(self._numbers)}"
        value = Value(kind, (f"getelementptr (i8, ptr {name}, i64 8)",), thing)
        self._by_identity[key] = thing, value  # It may hold itself.
        self._objects[name] = kind, self._contents(laid_out, kind)
        return value

    def _contents(self, owner: Any, kind: Object) -> dict[str, Value] | list[Value]:
        """Return an object's fields or a buffer's items, and let its type hold them."""
        if isinstance(owner, Buffer):
            items = self._siblings(owner)
            for item in items:
                kind.widen("item", item.type)
            return items
        fields = {name: self.value_of(each) for name, each in fields_of_object(owner).items()}
        is_users = classes.is_users_class(kind.cls)
        always_set = classes.fields_always_set(kind.cls) if is_users else frozenset(fields)
        if not always_set <= fields.keys():
            raise UnsupportedError(f"This {kind} lacks one of its fields.")
        for name, value in fields.items():
            unset = types.NEVER if name in always_set else types.UNBOUND
            kind.widen(name, types.join(value.type, unset))
        return fields

    def _in_library(self, thing: Any) -> Any:
        """Return one of Python's containers as the library's class that stands for it."""
        cls = type(thing)
        if cls in (set, frozenset):
            if all(has_fixed_hash(self.value_of(each).type) for each in thing):
                return _set_like(thing)
            return _library_set(thing)(_in_a_lasting_order(thing))
        if cls is collections.defaultdict and thing.default_factory is not None:
            return dictionaries.DefaultDict(thing.default_factory, list(thing.items()))
        if cls is collections.deque:
            return sequences.Deque(thing, thing.maxlen)
        if cls in _CONTAINERS:
            return _CONTAINERS[cls](thing)
        if cls is Buffer:
            return thing
        raise UnsupportedError(
            f"Compiled code has no {cls.__name__}. Use numbers, words, tuples, lists or arrays."
        )

    def bytes_at(self, content: bytes) -> str:
        """Return the address of these bytes, which are followed by a 0."""
        return self._byte_rows.setdefault(content, f"@bytes{len(self._byte_rows)}")

    def table(self, items: Sequence[Value], kind: Type) -> str:
        """Return the address of these constants, laid side by side in this type."""
        text = _packed(items, [kind] * len(items))
        return self._tables.setdefault(text, f"@table{len(self._tables)}")

    def definitions(self) -> list[str]:
        """Return the lines that define all constants in LLVM's assembly language."""
        lines = [
            f"{name} = private unnamed_addr constant {text}, align 8"
            for text, name in self._tables.items()
        ]
        lines += [c_string_named(name, content) for content, name in self._byte_rows.items()]
        for name, (kind, contents) in self._objects.items():
            if isinstance(contents, list):
                values = contents
                kinds = [kind.fields.get("item", types.NEVER)] * len(contents)
            else:
                values = [contents.get(each, NO_VALUE) for each in kind.fields]
                kinds = list(kind.fields.values())
            text = _packed([NO_VALUE, *values], [types.INT, *kinds])  # Its header is 0.
            lines.append(f"{name} = private constant {text}, align 8")
        return lines


def c_string_named(name: str, content: bytes) -> str:
    """Return the line that defines these bytes, and a 0 after them."""
    escaped = "\\" + (content + b"\0").hex("\\")
    return (
        f'{name} = private unnamed_addr constant [{len(content) + 1} x i8] c"{escaped}", align 16'
    )


def _packed(values: Sequence[Value], kinds: Sequence[Type]) -> str:
    """Return the type and the content of a struct without padding that holds the values."""
    cast_values = map(Assembly().cast, values, kinds)  # Casting a constant takes no instruction.
    parts = [part.split(" ", 1) for value in cast_values for part in value.typed_parts]
    layout = ", ".join(_POINTER_WORD if kind == "ptr" else kind for kind, _ in parts)
    content = ", ".join(
        f"{_POINTER_WORD} {{ptr {text}, [0 x i64] []}}" if kind == "ptr" else f"{kind} {text}"
        for kind, text in parts
    )
    return f"<{{{layout}}}> <{{{content}}}>"


def _simple_value(thing: Any) -> Value | None:
    """Return the value of an object that needs no memory, or None for any other."""
    cls = type(thing)
    if thing is None:
        return NONE
    if cls is bool:
        return flag(thing)
    if cls is int:
        if thing.bit_length() >= MOST_BITS:
            raise UnsupportedError(
                f"Compiled integers have at most {MOST_BITS:,} bits. Use an array."
            )
        return Value(Int.holding(thing), (str(thing),))
    if cls is float:
        return Value(types.FLOAT, (float_text(thing),), thing)
    if isinstance(thing, np.number | np.bool_):
        kind = Scalar(thing.dtype)
        part = float_text(float(thing)) if thing.dtype.kind == "f" else str(low_word(thing))
        return Value(kind, (part,), thing)
    if isinstance(thing, enum.Enum):
        classes.require_plain_class(cls)
        return Value(Member(cls), (str(identity_of(thing)),), thing)
    return static(thing) if _is_static(thing) else None


def _is_static(thing: object) -> bool:
    """Tell whether it is a function, a class or their like, which only the compiler looks at."""
    if isinstance(thing, type | ModuleType | UnionType | np.dtype | np.ufunc | type(np.sum)):
        return True
    if isinstance(thing, operator.attrgetter | operator.itemgetter):
        return True
    is_function = inspect.isroutine(thing) and type(thing) is not MethodType
    is_random = isinstance(getattr(thing, "__self__", None), random.Random)
    return is_function or is_random or hasattr(thing, "cache_info")


def _limits(thing: range | slice) -> tuple[Any, ...]:
    return thing.start, thing.stop, thing.step


def _library_set(members: set[Any] | frozenset[Any]) -> Any:
    return sets.Set if isinstance(members, set) else sets.FrozenSet


def _in_a_lasting_order(members: set[Any] | frozenset[Any]) -> list[Any]:
    """Sort the members if they have an order, which spares the work in `sorted(ALL - taken)`."""
    by_hash = sorted(members, key=table_hash)
    try:
        return sorted(by_hash)
    except TypeError:
        return by_hash


class _SetHead(ctypes.Structure):
    """What follows the header of CPython's `PySetObject`."""

    _fields_ = (
        ("filled", ctypes.c_ssize_t),
        ("count", ctypes.c_ssize_t),
        ("mask", ctypes.c_ssize_t),
        ("slots", ctypes.POINTER(ctypes.c_ssize_t * 2)),  # A member's address, and its hash.
    )


def _set_like(members: set[Any] | frozenset[Any]) -> Any:
    """Return our set with each member in the same slot, since the order of a copy depends on it."""
    head = _SetHead.from_address(id(members) + object.__basicsize__)
    by_address = {id(each): each for each in members}
    twin = _library_set(members)()
    twin._reset(head.mask + 1)
    for slot in range(head.mask + 1):
        address, hashed = head.slots[slot]
        if address in by_address:
            twin._put(twin._new_entry(slot), by_address[address], hashed)
        elif address:
            twin._hashes[twin._new_entry(slot)] = sets.REMOVED
    return twin


def _sizes_of(container: object) -> types.Sizes:
    """Return those fields of one of the library's objects that are numbers, such as a length."""
    fields = fields_of_object(container).items()
    return frozenset(
        (name, each) for name, each in fields if type(each) is int and abs(each) < 2**62
    )
