"""What the compiler knows of classes: where their members are, and which of them it can build."""

import ast
import collections
import dataclasses
import enum
import functools
import inspect
from types import SimpleNamespace
from typing import Any

from spielbaum.native.exact.library import arithmetic, functions, sequences, text
from spielbaum.native.exact.library.primitives import REPLACEMENTS
from spielbaum.native.exact.scopes import definition_of
from spielbaum.native.exact.types import Member, Object, Struct, Type, UnsupportedError
from spielbaum.native.exact.values import is_a, is_tuple
from spielbaum.native.marks import (
    MISSING,
    is_compilable,
    is_from_a_library,
    is_generated,
    is_named_tuple,
)

_LIBRARY = sequences.__name__.rpartition(".")[0]
_HOOKS = "__getattr__", "__getattribute__", "__setattr__", "__delattr__", "__new__", "__del__"
_OF_A_TUPLE = {"__eq__", "__ne__", "__hash__", "__len__", "__iter__", "__getitem__"}
_FOR_PEOPLE = {"__repr__", "__str__", "__format__"}
_ALLOWED_BASES = {"object", "tuple", "Generic", "ABC", "int", "Enum", "IntEnum", "ReprEnum"}


def is_in_library(value: object) -> bool:
    """Tell whether it is defined in `library`, which stands in for Python's own."""
    return (getattr(value, "__module__", None) or "").startswith(_LIBRARY)


def is_users_class(cls: object) -> bool:
    """Tell whether its objects consist of a user's fields and methods."""
    is_written = isinstance(cls, type) and not is_in_library(cls) and not is_from_a_library(cls)
    return is_written or cls is SimpleNamespace


def classes_of(kind: Type) -> list[type]:
    """Return the classes in which to look for a member, in their order."""
    if isinstance(kind, Object):
        own = kind.cls
    elif isinstance(kind, Struct):
        own = kind.form if isinstance(kind.form, type) else object
    elif is_a(kind, enum.Enum):
        own = kind.python
    elif kind.parts == ("double",):
        own = arithmetic.FloatMethods
    else:
        is_whole = len(kind.parts) == 1 and kind.parts[0].startswith("i")
        own = arithmetic.IntMethods if is_whole else REPLACEMENTS.get(kind.python, object)
    inherited: tuple[type, ...] = sequences.Tuple.__mro__ if is_tuple(kind) else ()
    if isinstance(kind, Member) and is_a(kind, str):
        inherited = (text.TextMember,)
    return [each for each in (*own.__mro__, *inherited) if not is_from_a_library(each)]


def find_member(kind: Type, name: str, after: type | None = None) -> Any:
    """Return a member as its class holds it, or MISSING. `after` is the class of a `super()`."""
    classes = classes_of(kind)
    for cls in classes[classes.index(after) + 1 :] if after in classes else classes:
        member = vars(cls).get(name, MISSING)
        if is_generated(member):
            return vars(functions.DataclassMethods).get(name, member)
        if member is not MISSING:
            return member
    return MISSING


def has_own(kind: Type, name: str) -> bool:
    """Tell whether a user's class defines this method."""
    method = find_member(kind, name)
    return method is not MISSING and not is_in_library(method)


def iterates_as_usual(kind: Type) -> bool:
    """Tell whether the library says how to run over it, and not a user's `__iter__`."""
    return is_in_library(find_member(kind, "__iter__"))


def is_sequence(kind: Type) -> bool:
    """Tell whether a sequence pattern of `match` looks into it."""
    return is_a(kind, list | tuple | collections.deque)


def field_names(kind: Struct) -> tuple[str, ...]:
    """Return the names of a struct's items, if its class gives them any."""
    if dataclasses.is_dataclass(kind.form):
        return tuple(each.name for each in dataclasses.fields(kind.form))
    return tuple(kind.form._fields) if is_named_tuple(kind.form) else ()


def require_plain_class(cls: type) -> None:
    """Refuse a class whose objects behave in ways that cannot be seen in its methods' calls."""
    for base in () if cls is SimpleNamespace else cls.__mro__:
        is_of_words = base.__name__ in ("str", "StrEnum") and issubclass(cls, enum.Enum)
        if is_from_a_library(base) and base.__name__ not in _ALLOWED_BASES and not is_of_words:
            raise UnsupportedError(
                f"Compiled code has no class that is derived from {base.__name__}. "
                f"Let {cls.__name__} keep one in a field."
            )
        if not is_from_a_library(base):
            _require_no_hooks(base)
    is_tuple_or_enum = is_named_tuple(cls) or issubclass(cls, enum.Enum)
    has_other_base = issubclass(cls, tuple | int) and not is_tuple_or_enum
    if has_other_base or inspect.isabstract(cls) or is_users_class(type(cls)):
        raise UnsupportedError(f"Compiled code cannot make a {cls.__name__}.")
    if is_named_tuple(cls):
        _require_plain_tuple(cls)
    elif issubclass(cls, int):
        _require_plain_int(cls)
    elif issubclass(cls, str):
        _require_plain_words(cls)
    elif dataclasses.is_dataclass(cls):
        _require_same_fields(cls)


def written_members(cls: type) -> set[str]:
    """Return the names of the methods and properties that a user has written for the class."""
    members = (each for base in filter(is_users_class, cls.__mro__) for each in vars(base).items())
    return {
        name
        for name, each in members
        if isinstance(each, property) or (inspect.isfunction(each) and is_compilable(each))
    }


def _require_plain_tuple(cls: Any) -> None:
    """The library takes a NamedTuple for the tuple of its fields."""
    if changed := written_members(cls) & {*_OF_A_TUPLE, *cls._fields}:
        raise UnsupportedError(
            f"Compiled code has no NamedTuple with its own {min(changed)}. Use a dataclass."
        )


def _require_plain_int(cls: type) -> None:
    """The library takes a member of an IntEnum for its number."""
    special = {name for name in written_members(cls) if name.startswith("__")} - _FOR_PEOPLE
    if special or not issubclass(cls, enum.IntEnum) or not Member(cls).holds_value:
        raise UnsupportedError(
            f"Compiled code takes {cls.__name__} only as an IntEnum of small numbers that has no "
            "operators of its own."
        )


def _require_plain_words(cls: Any) -> None:
    """The library compares and hashes a member of a StrEnum as its value."""
    special = {name for name in written_members(cls) if name.startswith("__")} - _FOR_PEOPLE
    hides_ours = not {*written_members(cls), *cls.__members__}.isdisjoint(vars(text.TextMember))
    if special or hides_ours or not all(type(each.value) is str for each in cls):
        raise UnsupportedError(f"Let {cls.__name__} be derived from Enum alone, and not from str.")


def _require_same_fields(cls: Any) -> None:
    """Refuse a dataclass that inherits a method which was written for fewer fields."""
    for name in ("__init__", "__eq__", "__lt__", "__hash__"):
        owner = next(base for base in cls.__mro__ if name in vars(base))
        is_inherited = owner is not cls and is_generated(vars(owner)[name])
        if is_inherited and dataclasses.fields(owner) != dataclasses.fields(cls):
            raise UnsupportedError(f"Give {cls.__name__} the @dataclass(...) of {owner.__name__}.")


def _require_no_hooks(cls: type) -> None:
    if "_fields" in vars(cls) or issubclass(cls, enum.Enum):
        return  # Python has written those that it has.
    for hook in _HOOKS:
        if hook in vars(cls) and not is_generated(vars(cls)[hook]):
            raise UnsupportedError(f"Compiled code has no classes with {hook}.")


@functools.cache
def fields_always_set(cls: type) -> frozenset[str]:
    """Return the fields that `__init__` sets before anything else can see the object."""
    initializer = inspect.getattr_static(cls, "__init__")
    if is_generated(initializer):
        return frozenset(each.name for each in dataclasses.fields(cls) if each.init)
    if not is_compilable(initializer):
        return frozenset()
    definition = definition_of(initializer)
    found: set[str] = set()
    this = next(iter(definition.signature.parameters), None)
    if any(this in each.definition.used for each in definition.closures):
        return frozenset()
    for statement in definition.body:
        nodes = list(ast.walk(statement))
        uses = [each for each in nodes if isinstance(each, ast.Name) and each.id == this]
        fields = [each for each in nodes if isinstance(each, ast.Attribute) and each.value in uses]
        reads = {each.attr for each in fields if isinstance(each.ctx, ast.Load)}
        is_simple = isinstance(statement, ast.Assign | ast.Expr | ast.Assert | ast.Pass)
        calls_super = any(isinstance(each, ast.Name) and each.id == "super" for each in nodes)
        if not is_simple or calls_super or len(fields) < len(uses) or not reads <= found:
            break
        members = (inspect.getattr_static(cls, each.attr, None) for each in fields)
        if any(isinstance(member, property) for member in members):
            break
        found |= {each.attr for each in fields}
    return frozenset(found)
