"""Dictionaries. Their entries lie in the order of insertion, and a table of slots finds them."""

import collections
import operator
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from spielbaum.native.bits import shift_right, wrapping_multiply
from spielbaum.native.exact.library.hashing import table_hash
from spielbaum.native.exact.library.primitives import (
    Buffer,
    Immutable,
    NotGiven,
    copy_items,
    guard,
    mutator,
    replaces,
    seldom_called,
    unsupported,
    with_small_integers,
)
from spielbaum.native.exact.library.sequences import is_same

_NONE = -1  # For a slot that has no entry, and as the hash of an entry that has been removed.
_FIRST_ROOM = 8
_SPREAD = 0x2545F4914F6CDD1D


@replaces(dict)
@with_small_integers
class Dict:
    def __init__(self, items: Any = (), /, **named: Any) -> None:
        self._count = self._entries = self._changes = 0
        if isinstance(items, dict):
            self._become(items)
        else:
            count = len(items) if isinstance(items, list | tuple) else 0
            self._make_room(1 << (max(count, _FIRST_ROOM) - 1).bit_length())
            self._update(items)
        self._update(named)

    def _become(self, other: Any) -> None:
        self._make_room(other._room)
        self._count = other._count
        self._entries = other._entries
        copy_items(self._slots, other._slots, 2 * other._room)
        copy_items(self._keys, other._keys, other._entries)
        copy_items(self._values, other._values, other._entries)
        copy_items(self._hashes, other._hashes, other._entries)

    def _make_room(self, room: int) -> None:
        self._room = room
        self._keys = Buffer(room)
        self._values = Buffer(room)
        self._hashes = Buffer(room)
        self._slots = Buffer(2 * room)
        for slot in range(2 * room):
            self._slots[slot] = _NONE

    def _first_slot(self, hashed: int) -> int:
        return shift_right(wrapping_multiply(hashed, _SPREAD), 32) & 2 * self._room - 1

    def _find(self, key: Any, hashed: int) -> int:
        """Return the key's entry, or _NONE."""
        slot = self._first_slot(hashed)
        while (entry := self._slots[slot]) != _NONE:
            if self._hashes[entry] == hashed and is_same(self._keys[entry], key):
                break
            slot = slot + 1 & 2 * self._room - 1
        return int(entry)

    def _append(self, key: Any, value: Any, hashed: int) -> None:
        entry = self._entries
        slot = self._first_slot(hashed)
        while self._slots[slot] != _NONE:
            slot = slot + 1 & 2 * self._room - 1
        self._slots[slot] = entry
        self._keys[entry] = key
        self._values[entry] = value
        self._hashes[entry] = hashed
        self._entries += 1

    @seldom_called
    def _grow(self) -> None:
        """Make room for more entries, and close the gaps that removed ones have left."""
        keys, values, hashes = self._keys, self._values, self._hashes
        entries = self._entries
        self._make_room(2 * self._room if 2 * self._count > self._room else self._room)
        self._entries = 0
        for entry in range(entries):
            if hashes[entry] != _NONE:
                self._append(keys[entry], values[entry], hashes[entry])

    def _set(self, key: Any, value: Any) -> None:
        hashed = table_hash(key)
        entry = self._find(key, hashed)
        if entry != _NONE:
            self._values[entry] = value
            return
        if self._entries == self._room:
            self._grow()
        self._append(key, value, hashed)
        self._count += 1
        self._changes += 1

    def _update(self, items: Any) -> None:
        if isinstance(items, tuple) and len(items) == 0:
            return
        for key, value in items.items() if isinstance(items, dict) else items:
            self._set(key, value)

    def _remove(self, entry: int) -> Any:
        self._hashes[entry] = _NONE
        self._count -= 1
        self._changes += 1
        return self._values[entry]

    def used_entries(self) -> Iterator[int]:
        """Yield the entries in their order. A guard fails if the keys change meanwhile."""
        changes = self._changes
        has_gaps = self._count < self._entries
        for entry in range(self._entries):
            if not has_gaps or self._hashes[entry] != _NONE:
                yield entry
                guard(self._changes == changes)

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[Any]:
        for entry in self.used_entries():
            yield self._keys[entry]

    def __contains__(self, key: Any) -> bool:
        return self._find(key, table_hash(key)) != _NONE

    def __getitem__(self, key: Any) -> Any:
        entry = self._find(key, table_hash(key))
        return self._missing(key) if entry == _NONE else self._values[entry]

    def _missing(self, key: Any) -> Any:
        raise KeyError

    def get(self, key: Any, default: Any = None, /) -> Any:
        entry = self._find(key, table_hash(key))
        return default if entry == _NONE else self._values[entry]

    def __eq__(self, other: Any) -> bool:
        if isinstance(self, collections.Counter) or isinstance(other, collections.Counter):
            unsupported("Compiled code cannot compare a Counter. Compare dict(...) of it.")
        if not isinstance(other, dict) or len(self) != len(other):
            return False
        return all(key in other and is_same(value, other[key]) for key, value in self.items())

    def keys(self) -> "_Keys":
        return _Keys(self)

    def values(self) -> "_Values":
        return _Values(self)

    def items(self) -> "_Items":
        return _Items(self)

    def copy(self) -> Any:
        return dict(self)

    @mutator
    def __setitem__(self, key: Any, value: Any) -> None:
        self._set(key, value)

    @mutator
    def __delitem__(self, key: Any) -> None:
        self.pop(key)

    @mutator
    def pop(self, key: Any, default: Any = NotGiven, /) -> Any:
        entry = self._find(key, table_hash(key))
        if entry != _NONE:
            return self._remove(entry)
        if default is NotGiven:
            raise KeyError
        return default

    @mutator
    def setdefault(self, key: Any, default: Any = None, /) -> Any:
        if key not in self:
            self[key] = default
        return self[key]

    @mutator
    def update(self, items: Any = (), /, **named: Any) -> None:
        self._update(items)
        self._update(named)

    def __or__(self: Any, other: Any) -> Any:
        if type(self) is not dict or type(other) is not dict:
            unsupported("Compiled code has | only for two plain dictionaries. Use `update`.")
        joined = dict(self)
        joined.update(other)
        return joined

    def __ior__(self, other: Any) -> Any:
        if isinstance(self, collections.Counter):
            unsupported("Compiled code has no |= for a Counter. Write a loop.")
        self.update(other)
        return self

    @mutator
    def popitem(self) -> tuple[Any, Any]:
        for entry in reversed(range(self._entries)):
            if self._hashes[entry] != _NONE:
                return self._keys[entry], self._remove(entry)
        raise KeyError

    @mutator
    def clear(self) -> None:
        self._count = self._entries = 0
        self._changes += 1
        self._make_room(_FIRST_ROOM)


def from_keys(keys: Any, value: Any = None, /) -> Any:
    return {key: value for key in keys}  # noqa: C420


def spread_into(target: Any, source: Any) -> None:
    """Do what `**source` does in the display of a dictionary."""
    guard(isinstance(source, dict))
    target.update(source)


@dataclass(frozen=True, eq=False)
class _View(Immutable):
    """What `keys`, `values` and `items` return."""

    owner: Any

    def __len__(self) -> int:
        return len(self.owner)


@replaces(type({}.keys()))
class _Keys(_View):
    def __iter__(self) -> Iterator[Any]:
        yield from self.owner

    def __contains__(self, key: Any) -> bool:
        return key in self.owner


@replaces(type({}.values()))
class _Values(_View):
    def __iter__(self) -> Iterator[Any]:
        for entry in self.owner.used_entries():
            yield self.owner._values[entry]

    def __contains__(self, wanted: Any) -> bool:
        return any(is_same(value, wanted) for value in self)


@replaces(type({}.items()))
class _Items(_View):
    def __iter__(self) -> Iterator[Any]:
        for entry in self.owner.used_entries():
            yield self.owner._keys[entry], self.owner._values[entry]


@replaces(collections.defaultdict)
class DefaultDict(Dict):
    def __init__(self, factory: Any, items: Any = (), /) -> None:
        super().__init__(items)
        self.default_factory = factory

    def _missing(self, key: Any) -> Any:
        value = self.default_factory()
        self[key] = value
        return value

    def copy(self) -> Any:
        return DefaultDict(self.default_factory, self)


@replaces(collections.Counter)
class Counter(Dict):
    def __init__(self, items: Any = (), /) -> None:
        super().__init__()
        self._count_in(items)

    def _count_in(self, items: Any) -> None:
        if not isinstance(items, dict):
            for item in items:
                self._set(item, operator.add(self.get(item, 0), 1))
        elif self:
            for key, count in items.items():
                self._set(key, operator.add(count, self.get(key, 0)))
        else:
            self._update(items)

    def _missing(self, key: Any) -> int:
        return 0

    @mutator
    def __delitem__(self, key: Any) -> None:
        self.pop(key, None)

    def copy(self) -> Any:
        return Counter(self)

    @mutator
    def update(self, items: Any, /) -> None:  # type: ignore[override]
        self._count_in(items)

    @mutator
    def subtract(self, items: Any, /) -> None:
        for key, count in items.items() if isinstance(items, dict) else _once_each(items):
            self._set(key, operator.sub(self.get(key, 0), count))

    def __pos__(self) -> Any:
        return Counter({key: count for key, count in self.items() if count > 0})

    def __add__(self, other: Any) -> Any:
        return self._combined(operator.add, other)

    def __sub__(self, other: Any) -> Any:
        return self._combined(operator.sub, other)

    def __iadd__(self, other: Any) -> Any:
        return self._replaced_by(self + other)

    def __isub__(self, other: Any) -> Any:
        return self._replaced_by(self - other)

    def _replaced_by(self, other: Any) -> Any:
        self.clear()
        self._update(other)
        return self

    def _combined(self, operation: Any, other: Any) -> Any:
        guard(isinstance(other, collections.Counter))
        guard(all(type(count) is int for count in other.values()))
        keys = [*self, *(key for key in other if key not in self)]
        return +Counter({key: operation(self[key], other[key]) for key in keys})

    def elements(self) -> Iterator[Any]:
        for key, count in self.items():
            for _ in range(count):
                yield key

    def total(self) -> Any:
        return sum(self.values())

    def most_common(self, n: Any = None) -> list[Any]:
        ranked = sorted(self.items(), key=lambda pair: pair[1], reverse=True)
        return ranked if n is None else ranked[: max(operator.index(n), 0)]


def _once_each(items: Any) -> Iterator[tuple[Any, int]]:
    for item in items:
        yield item, 1
