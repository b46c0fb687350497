"""Which types Python hashes alike in every run, and which never. The order of a set follows."""

import dataclasses
from collections.abc import Iterable

import numpy as np

from spielbaum.native.exact import types
from spielbaum.native.exact.library.hashing import is_hashed_by_fields
from spielbaum.native.exact.library.primitives import Buffer
from spielbaum.native.exact.types import Member, Object, Struct, Type
from spielbaum.native.exact.values import is_a


def has_fixed_hash(kind: Type, seen: frozenset[str] = frozenset()) -> bool:
    """Tell whether Python hashes each value of this type alike in every run."""
    if kind.key in seen:
        return True
    if len(kind.members) > 1:
        return all(has_fixed_hash(each, seen) for each in kind.members)
    if isinstance(kind, Object):
        cls = kind.cls
        if not (is_hashed_by_fields(cls) or cls is Buffer or is_a(kind, tuple | frozenset)):
            return False
        return all(has_fixed_hash(each, seen | {kind.key}) for each in kind.fields.values())
    if isinstance(kind, Struct):
        return is_a(kind, tuple) and all(has_fixed_hash(each, seen) for each in kind.items)
    return kind is types.NEVER or is_a(kind, int | float | np.number | np.bool_)


def has_random_hash(kind: Type) -> bool:
    """Tell whether the hash of each value of this type, but for None, differs from run to run."""
    return all(each is types.NONE or _is_salted(each) for each in kind.members)


def _is_salted(kind: Type) -> bool:
    if isinstance(kind, Member):
        return not is_a(kind, int)
    if isinstance(kind, Object) and is_hashed_by_fields(kind.cls):
        names = (each.name for each in dataclasses.fields(kind.cls) if each.compare)
        fields = (kind.fields.get(name, types.NEVER) for name in names)
        return _has_salt(each for each in fields if "ptr" not in each.parts or each.python is str)
    if isinstance(kind, Struct) and is_a(kind, tuple):
        return _has_salt(kind.items)
    return kind.python is str


def _has_salt(parts: Iterable[Type]) -> bool:
    return any(all(map(_is_salted, each.members)) for each in parts)
