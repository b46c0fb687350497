"""The types of values in compiled code. A type only ever widens, until it holds all its values.

A value consists of a few of LLVM's numbers and pointers, its parts, each of 8 bytes or a multiple.
"""

import functools
import itertools
from collections import Counter
from collections.abc import Iterable
from typing import Any

import numpy as np

from spielbaum.native.faults import ADVICE, Cause
from spielbaum.native.words import word_count

WORD_BITS = 64
_DEEPEST = 12  # Of tuples within tuples.
_DEEPEST_CHOICE = 2  # Of those that stand where a value of another type may stand too.


class UnsupportedError(Exception):
    """The code does something that is not known to be exact. The message names a way round."""

    cause = Cause.GUARD
    """The fault, if it concerns only some of a value's types, and is left until those occur."""


class ChangedConstantError(UnsupportedError):
    """The code would change an object that stands outside its functions."""

    cause = Cause.CHANGED_CONSTANT

    def __init__(self) -> None:
        super().__init__(ADVICE[self.cause])


def size_of_part(part: str) -> int:
    """Return the bytes that a value of one of LLVM's types takes."""
    return int(part[1:]) // 8 if part.startswith("i") else 8


class Type:
    """The values of one kind, and LLVM's types for the parts that hold such a value."""

    def __init__(self, family: str, python: Any, *parts: str) -> None:
        self.family = family
        """Types of one family widen into one another. Those of several make a union."""
        self.python = python
        """The class that Python gives such a value."""
        self.parts = parts

    @property
    def key(self) -> str:
        """A text that is equal for equal types."""
        return self.family

    @property
    def size(self) -> int:
        return sum(map(size_of_part, self.parts))

    @property
    def members(self) -> tuple["Type", ...]:
        """The types that a value may have. Only a union has more than one."""
        return (self,)

    def __str__(self) -> str:
        return str(getattr(self.python, "__name__", "a function"))


NEVER = Type("never", None)
"""No value has it. It is what an empty list holds, and what code gives that cannot be reached."""
UNBOUND = Type("", None)  # It sorts first in a union, so memory of zeros holds it.
NONE = Type("none", type(None))
BOOL = Type("bool", bool, "i64")
FLOAT = Type("float", float, "double")
POINTER = Type("pointer", None, "ptr")


class Int(Type):
    """Python's int, as long as it fits so many bits with its sign."""

    def __init__(self, bits: int) -> None:
        super().__init__("int", int, f"i{bits}")
        self.bits = bits

    @property
    def key(self) -> str:
        return self.parts[0]

    @classmethod
    def holding(cls, number: int) -> "Int":
        """Return the narrowest type that holds the number."""
        return cls(WORD_BITS * word_count(number))


INT = Int(WORD_BITS)


class Scalar(Type):
    """One of NumPy's numbers. A narrow one is held in a word, or in a double."""

    def __init__(self, dtype: np.dtype[Any]) -> None:
        if dtype.kind not in "biuf" or dtype.char in "eg" or not dtype.isnative:
            what = {"U": "words", "S": "bytes", "O": "objects"}.get(dtype.kind, dtype.name)
            raise UnsupportedError(f"Compiled code has no arrays of {what}. Use a list, or int.")
        super().__init__(f"np.{dtype}", dtype.type, "double" if dtype.kind == "f" else "i64")
        self.dtype = dtype


class Member(Type):
    """A member of an enumeration. It is held as its value if that is an int, or else by place."""

    def __init__(self, enumeration: Any) -> None:
        super().__init__(f"member {id(enumeration)}", enumeration, "i64")
        values = [each.value for each in enumeration]
        self.holds_value = all(type(each) is int and abs(each) < 2**63 for each in values)


class Static(Type):
    """A value that is known while compiling, such as a function, a class or a module."""

    def __init__(self, value: Any) -> None:
        identity = value if isinstance(value, np.dtype) else id(value)
        super().__init__(f"static {identity}", type(value))
        self.value = value


class RecordType(Type):
    """A record in memory that the code does not own, such as a game's state."""

    def __init__(self, dtype: np.dtype[Any]) -> None:
        super().__init__(f"record {dtype}", np.record, "ptr")
        self.dtype = dtype

    def __str__(self) -> str:
        return "a state"


class ArrayType(Type):
    """A NumPy array: the address of its first item, its shape, and its strides."""

    def __init__(
        self, dtype: np.dtype[Any], ndim: int, is_writable: bool = True, is_in_order: bool = True
    ) -> None:
        self.item = RecordType(dtype) if dtype.names else Scalar(dtype)
        self.dtype = dtype
        self.ndim = ndim
        self.is_writable = is_writable
        self.is_in_order = is_in_order or ndim == 1
        """Whether NumPy is sure to lay it out row by row, which it does not after `.T`."""
        family = f"array {dtype} {ndim} {is_writable} {self.is_in_order}"
        super().__init__(family, np.ndarray, "ptr", *["i64"] * (2 * ndim))


class Struct(Type):
    """A fixed number of values that never change: a tuple, a range, or a closure.

    Its `form` is its class, or else an object that tells how to use it.
    """

    def __init__(self, form: Any, items: Iterable[Type]) -> None:
        self.form = form
        self.items = tuple(items)
        self.depth: int = 1 + max(map(_depth_of, self.items), default=0)
        # Each such level multiplies the cases that an operation is compiled for.
        choices = (each for item in self.items if isinstance(item, Union) for each in item.members)
        alike = (each for each in choices if isinstance(each, Struct) and each.form is form)
        self.choice_depth: int = 1 + max((each.choice_depth for each in alike), default=0)
        if self.depth > _DEEPEST or self.choice_depth > _DEEPEST_CHOICE:
            raise UnsupportedError(
                "These tuples might nest without end. Keep each container to one kind of item."
            )
        parts = (part for item in self.items for part in item.parts)
        family = f"struct {id(form)} {len(self.items)}"
        super().__init__(family, getattr(form, "stands_for", form), *parts)

    @property
    def key(self) -> str:
        return f"{self.family}({','.join([item.key for item in self.items])})"


def _depth_of(kind: Type) -> int:
    return max(member.depth if isinstance(member, Struct) else 0 for member in kind.members)


class Union(Type):
    """One of several types: a tag that tells which, and parts that its members share."""

    def __init__(self, members: Iterable[Type]) -> None:
        self._members = tuple(sorted(members, key=lambda member: member.family))
        needed = Counter[str]()
        for member in self._members:
            needed |= Counter(member.parts)
        super().__init__("union", None, "i64", *needed.elements())

    @property
    def members(self) -> tuple[Type, ...]:
        return self._members

    @property
    def key(self) -> str:
        return f"<{'|'.join([member.key for member in self._members])}>"

    def tag_of(self, member: Type) -> int:
        return [each.family for each in self._members].index(member.family)

    def places_of(self, member: Type) -> list[int]:
        """Return where a member's parts are among the union's."""
        places: list[int] = []
        for part in member.parts:
            alike_before = member.parts[: len(places)].count(part)
            places.append(self.parts.index(part, 1) + alike_before)
        return places

    def __str__(self) -> str:
        return " or ".join(str(member) for member in self._members if member is not UNBOUND)


class Inference:
    """The state of one program's types, which is compiled again for as long as they widen."""

    def __init__(self) -> None:
        self.has_widened = False
        self.numbers = itertools.count()
        """It counts on whenever a type is made or changed, and so tells what came first."""
        self.consulted: set[Object] = set()
        """The types whose fields the function at hand depends on."""


Sizes = frozenset[tuple[str, int]]


class Object(Type):
    """An object on the heap, with the types of its fields.

    Each place that makes objects has a type of its own. Two types that meet in a variable or a
    field become one, as in a union-find structure.
    """

    def __init__(self, cls: type, inference: Inference, sizes: Sizes = frozenset()) -> None:
        super().__init__(f"object {id(cls)}", getattr(cls, "stands_for", cls), "ptr")
        self.cls = cls
        self._inference = inference
        self._number = next(inference.numbers)
        self._merged_into: Object | None = None
        self._fields: dict[str, Type] = {}
        self._may_be_constant = False
        self._sizes = sizes
        self.changed_at = self._number

    @property
    def root(self) -> "Object":
        """The type that stands for this one and all that it has been merged with."""
        root = self
        while root._merged_into is not None:
            root = root._merged_into
        if root is not self:
            self._merged_into = root
        return root

    @property
    def key(self) -> str:
        return f"#{self.root._number}"

    @property
    def fields(self) -> dict[str, Type]:
        self._inference.consulted.add(self.root)
        return self.root._fields

    @property
    def may_be_constant(self) -> bool:
        self._inference.consulted.add(self.root)
        return self.root._may_be_constant

    def size_in(self, name: str) -> int | None:
        """Return a field's value, if all these objects are constants that agree on it."""
        self._inference.consulted.add(self.root)
        return dict(self.root._sizes).get(name)

    def allow_writing(self, name: str) -> None:
        root = self.root
        root._keep_sizes(frozenset(each for each in root._sizes if each[0] != name))

    def _keep_sizes(self, sizes: Sizes) -> None:
        if not self._sizes <= sizes:
            self._sizes &= sizes
            self._note_change()

    def allow_constants(self) -> None:
        """Note that some objects of this type are constants, so that a change needs a guard."""
        if not self.root._may_be_constant:
            self.root._may_be_constant = True
            self.root._note_change()

    def _note_change(self) -> None:
        self.changed_at = next(self._inference.numbers)
        self._inference.has_widened = True

    def offset_of(self, name: str | None) -> int:
        """Return a field's place in bytes, or the object's size if there is no such field."""
        before = itertools.takewhile(lambda each: each != name, self.fields)
        return sum(self.fields[each].size for each in before)

    def widen(self, name: str, kind: Type) -> Type:
        """Let a field hold this type too, and return the field's type."""
        while True:
            known = self.fields.get(name, NEVER)
            joined = join(known, kind)
            if self.fields.get(name, NEVER) is known:  # Or joining has merged this very type.
                break
        if joined is not known and joined.key != known.key:
            self.fields[name] = joined
            self.root._note_change()
        return joined

    def merge(self, other: "Object") -> "Object":
        """Make one type of the two, and return it."""
        # The older one stays, so that the keys in which it stands do not change again.
        older, newer = sorted((self.root, other.root), key=lambda each: each._number)
        if older is not newer:
            newer._merged_into = older
            newer._note_change()
            if newer._may_be_constant:
                older.allow_constants()
            older._keep_sizes(newer._sizes)
            for name, kind in newer._fields.items():
                older.widen(name, kind)
        return older


def join(one: Type, other: Type) -> Type:
    """Return the narrowest type that holds the values of both."""
    if one is other or other is NEVER:
        return one
    if one is NEVER:
        return other
    if one.family != other.family or isinstance(one, Union):
        by_family = {member.family: member for member in one.members}
        for member in other.members:
            by_family[member.family] = join(by_family.get(member.family, NEVER), member)
        return Union(by_family.values())
    match one, other:
        case Int(), Int():
            return one if one.bits >= other.bits else other
        case Struct(), Struct():
            return Struct(one.form, map(join, one.items, other.items))
        case Object(), Object():
            return one.merge(other)
    return one


def join_all(kinds: Iterable[Type]) -> Type:
    return functools.reduce(join, kinds, NEVER)
