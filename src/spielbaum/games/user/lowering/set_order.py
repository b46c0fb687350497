"""Guess whether the order of a game's moves may come from a set of words.

Python gives such a set another order in each run. The moves of such a game are therefore sorted,
and only then may its compiled code run over the set in an order of its own.
"""

import collections
import dis
import enum
import inspect
from collections.abc import Iterable, Iterator
from types import CodeType, SimpleNamespace
from typing import Any

from spielbaum.native.fingerprint import names_in
from spielbaum.native.marks import is_compilable, is_from_a_library, is_ours
from spielbaum.native.packing import fields_of_object

_MOST_VALUES = 20_000
_SETS = set, frozenset


def uses_sets(game: object) -> bool:
    """Tell whether the game holds a set, or has code that makes one."""
    return any(isinstance(each, _SETS) or _makes_a_set(each) for each in _reached_from([game]))


def may_have_any_order(game: object, states: Iterable[object], moves: Iterable[object]) -> bool:
    """Tell it of a game that uses sets: one of them has words, or else its moves have."""
    sets = (each for each in _reached_from([*states, game]) if isinstance(each, _SETS))
    return _has_words([*moves, *sets])


def _has_words(values: Iterable[object]) -> bool:
    words = (each for each in _reached_from(values, False) if isinstance(each, str | enum.Enum))
    return any(not isinstance(each, int) for each in words)


def _makes_a_set(code: object) -> bool:
    if not isinstance(code, CodeType):
        return False
    names_one = not {"set", "frozenset"}.isdisjoint(code.co_names)
    return names_one or dis.opmap["BUILD_SET"] in code.co_code[::2]


def _reached_from(roots: Iterable[object], with_code: bool = True) -> Iterator[object]:
    seen: dict[int, object] = {}
    waiting = list(roots)
    while waiting and len(seen) < _MOST_VALUES:
        value = waiting.pop()
        if type(value) is not int and id(value) not in seen:
            seen[id(value)] = value
            yield value
            waiting += _parts_of(value)
            waiting += _code_of(value) if with_code else ()


def _parts_of(value: Any) -> Iterable[object]:
    if isinstance(value, dict):
        return value.values()
    if isinstance(value, (*_SETS, list, tuple, collections.deque)):
        return value
    is_foreign = is_from_a_library(type(value)) and type(value) is not SimpleNamespace
    is_plain = not (is_foreign or isinstance(value, enum.Enum | type))
    return fields_of_object(value).values() if is_plain else ()


def _code_of(value: Any) -> Iterable[object]:
    """Return the code that belongs to a value, and what that names."""
    if isinstance(value, CodeType):
        return [each for each in value.co_consts if isinstance(each, CodeType)]
    if is_compilable(value) and not is_ours(value):
        return [value.__code__, *map(value.__globals__.get, names_in(value.__code__))]
    if isinstance(value, type):
        own = (each for each in value.__mro__ if not (is_from_a_library(each) or is_ours(each)))
        members = (member for each in own for member in vars(each).items())
        return [each for name, each in members if name[:2] != "__" or inspect.isfunction(each)]
    wrapped = (getattr(value, name, None) for name in ("fget", "func", "__wrapped__"))
    return [type(value), *filter(inspect.isfunction, wrapped)]
