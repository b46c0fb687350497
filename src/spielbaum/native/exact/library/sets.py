"""Sets whose members come in the same order as Python's.

That order is the one of their slots, so each operation fills and grows its table just as CPython
does. The differential tests show it for the Python that they run on.
"""

from collections.abc import Iterator
from typing import Any

from spielbaum.native.bits import shift_right
from spielbaum.native.exact.library.hashing import table_hash
from spielbaum.native.exact.library.primitives import (
    Buffer,
    guard,
    has_fixed_hashes,
    mutator,
    replaces,
    seldom_called,
    unsupported,
)
from spielbaum.native.exact.library.sequences import is_same

EMPTY, REMOVED = -1, -(2**63)  # In the place of a hash.
_SMALLEST = 8
_NEIGHBOURS = 9  # The slots that are tried in a row, before a jump.


def _require_set(other: Any) -> None:
    if not isinstance(other, set | frozenset):
        unsupported("This operator takes two sets.")


class _Table:
    """What a set and a frozenset have in common: a key and a hash in each slot."""

    def __init__(self, items: Any = (), /) -> None:
        self._finger = 0  # Where `pop` goes on.
        self._reset(_SMALLEST)
        self._update(items)

    def _reset(self, size: int) -> None:
        self._size = size
        self._count = self._filled = 0  # The latter counts the removed ones too.
        self._keys = Buffer(size)
        self._hashes = Buffer(size)
        for slot in range(size):
            self._hashes[slot] = EMPTY

    def _new(self) -> Any:
        return frozenset() if isinstance(self, frozenset) else set()

    def _slots_for(self, hashed: int) -> Iterator[int]:
        """Yield the slots in the order in which CPython tries them for this hash."""
        mask = self._size - 1
        perturbation = hashed
        slot = hashed & mask
        while True:
            more = _NEIGHBOURS if slot + _NEIGHBOURS <= mask else 0
            yield from range(slot, slot + more + 1)
            perturbation = shift_right(perturbation, 5)
            slot = 5 * slot + 1 + perturbation & mask

    def _used_slots(self) -> Iterator[int]:
        slot = 0
        while slot < self._size:
            if self._hashes[slot] != EMPTY and self._hashes[slot] != REMOVED:
                yield slot
            slot += 1

    def _find(self, key: Any, hashed: int) -> int:
        """Return the key's slot, or -1."""
        guard(hashed != REMOVED)
        for slot in self._slots_for(hashed):
            if self._hashes[slot] == EMPTY:
                break
            if self._hashes[slot] == hashed and is_same(self._keys[slot], key):
                return slot
        return -1

    def _add(self, key: Any, hashed: int) -> None:
        guard(hashed != REMOVED)
        free = -1
        for slot in self._slots_for(hashed):
            found = self._hashes[slot]
            if found == hashed and is_same(self._keys[slot], key):
                return
            if found == REMOVED:
                free = slot
            if found == EMPTY:
                self._put(slot if free < 0 else free, key, hashed)
                break
        if free < 0 and 5 * self._filled >= 3 * (self._size - 1):
            self._resize_for_more()

    def _put(self, slot: int, key: Any, hashed: int) -> None:
        self._filled += self._hashes[slot] == EMPTY
        self._count += 1
        self._keys[slot] = key
        self._hashes[slot] = hashed

    def _put_new(self, key: Any, hashed: int) -> None:
        """Add a key that is not there yet to a table from which none has been removed."""
        for slot in self._slots_for(hashed):
            if self._hashes[slot] == EMPTY:
                self._put(slot, key, hashed)
                break

    def _discard(self, key: Any, hashed: int) -> bool:
        slot = self._find(key, hashed)
        if slot >= 0:
            self._hashes[slot] = REMOVED
            self._count -= 1
        return slot >= 0

    def _resize_for_more(self) -> None:
        self._resize(self._count * (2 if self._count > 50_000 else 4))

    @seldom_called
    def _resize(self, more_than: int) -> None:
        keys, hashes = self._keys, self._hashes
        old_size = self._size
        size = max(1 << more_than.bit_length(), _SMALLEST)
        if size == old_size == _SMALLEST and self._filled == self._count:
            return
        self._reset(size)
        for slot in range(old_size):
            if hashes[slot] != EMPTY and hashes[slot] != REMOVED:
                self._put_new(keys[slot], hashes[slot])

    def _reserve(self, more: int) -> None:
        if 5 * (self._filled + more) >= 3 * (self._size - 1):
            self._resize(2 * (self._count + more))

    def _update(self, items: Any) -> None:
        if isinstance(items, set | frozenset):
            self._merge(items)
            return
        if isinstance(items, dict) and type(items) is dict:
            self._reserve(len(items))
        for item in items:
            self._add(item, table_hash(item))

    def _merge(self, other: Any) -> None:
        if other is self or not other:
            return
        self._reserve(len(other))
        is_new = self._filled == 0
        is_twin = is_new and self._size == other._size and other._filled == other._count
        for slot in other._used_slots():
            if is_twin:
                self._put(slot, other._keys[slot], other._hashes[slot])
            elif is_new:
                self._put_new(other._keys[slot], other._hashes[slot])
            else:
                self._add(other._keys[slot], other._hashes[slot])

    def _discard_all(self, items: Any) -> None:
        if items is self:
            self._reset(_SMALLEST)
            return
        for key, hashed in _with_hashes(items):
            self._discard(key, hashed)
        if self._filled - self._count > (self._size - 1) // 4:
            self._resize_for_more()

    def _toggle_all(self, other: Any) -> None:
        for key, hashed in _with_hashes(other):
            if not self._discard(key, hashed):
                self._add(key, hashed)

    def members(self) -> Iterator[Any]:
        """Yield the members slot by slot, whether or not that order is the same in every run."""
        count = self._count
        for slot in self._used_slots():
            yield self._keys[slot]
            guard(self._count == count)

    def __iter__(self) -> Iterator[Any]:
        self._require_fixed_order()
        yield from self.members()

    def _require_fixed_order(self) -> None:
        if not has_fixed_hashes(self._keys):
            unsupported(
                "The order of this set differs from run to run. Go through sorted(...) of it."
            )

    def __len__(self) -> int:
        return self._count

    def __contains__(self, key: Any) -> bool:
        return self._find(key, table_hash(key)) >= 0

    def _copy(self) -> Any:
        copy = self._new()
        copy._merge(self)
        return copy

    def union(self, *others: Any) -> Any:
        joined = self._copy()
        for other in others:
            if other is not self:
                joined._update(other)
        return joined

    def intersection(self, other: Any, /) -> Any:
        if other is self:
            return self._copy()
        common = self._new()
        if not isinstance(other, set | frozenset):
            other = _listed(other)
        elif len(other) > len(self):
            common._add_those(self, other, True)
            return common
        common._add_those(other, self, True)
        return common

    def _add_those(self, items: Any, table: Any, are_in_it: bool) -> None:
        """Add those of the items that are in the table, or those that are not."""
        for key, hashed in _with_hashes(items):
            if (table._find(key, hashed) >= 0) == are_in_it:
                self._add(key, hashed)

    def difference(self, other: Any, /) -> Any:
        if isinstance(other, set | frozenset) and len(self) >> 2 <= len(other):
            rest = self._new()
            rest._add_those(self, other, False)
        else:
            rest = self._copy()
            rest._discard_all(other if isinstance(other, set | frozenset) else _listed(other))
        return rest

    def symmetric_difference(self, other: Any, /) -> Any:
        result = self._new()
        result._update(other)
        result._toggle_all(self)
        return result

    def issubset(self, other: Any, /) -> bool:
        table = other if isinstance(other, set | frozenset) else set(_listed(other))
        return len(self) <= len(table) and all(key in table for key in self.members())

    def issuperset(self, other: Any, /) -> bool:
        return all(self._find(key, hashed) >= 0 for key, hashed in _with_hashes(other))

    def isdisjoint(self, other: Any, /) -> bool:
        return all(self._find(key, hashed) < 0 for key, hashed in _with_hashes(other))

    def __eq__(self, other: Any) -> bool:
        return isinstance(other, set | frozenset) and len(self) == len(other) and self <= other

    def __le__(self, other: Any) -> bool:
        _require_set(other)
        return self.issubset(other)

    def __lt__(self, other: Any) -> bool:
        return self <= other and len(self) < len(other)

    def __ge__(self, other: Any) -> bool:
        _require_set(other)
        return self.issuperset(other)

    def __gt__(self, other: Any) -> bool:
        return self >= other and len(self) > len(other)

    def __or__(self, other: Any) -> Any:
        _require_set(other)
        return self.union(other)

    def __and__(self, other: Any) -> Any:
        _require_set(other)
        return self.intersection(other)

    def __sub__(self, other: Any) -> Any:
        _require_set(other)
        return self.difference(other)

    def __xor__(self, other: Any) -> Any:
        _require_set(other)
        return self.symmetric_difference(other)


def _listed(items: Any) -> Any:
    """Return a list, a tuple or a range. Python treats other iterables in ways of their own."""
    if not isinstance(items, list | tuple | range):
        unsupported("Make a set of this argument first.")
    return items


def _with_hashes(items: Any) -> Iterator[tuple[Any, int]]:
    if isinstance(items, set | frozenset):
        table: Any = items
        for slot in table._used_slots():
            yield table._keys[slot], table._hashes[slot]
    else:
        for item in items:
            yield item, table_hash(item)


@replaces(frozenset)
class FrozenSet(_Table):
    pass


def frozen(items: Any = (), /) -> Any:
    """Return what `frozenset` gives, which copies no frozenset."""
    return items if isinstance(items, frozenset) else FrozenSet(items)


@replaces(set)
class Set(_Table):
    def copy(self) -> Any:
        return self._copy()

    @mutator
    def add(self, key: Any, /) -> None:
        self._add(key, table_hash(key))

    @mutator
    def discard(self, key: Any, /) -> None:
        self._discard(key, table_hash(key))

    @mutator
    def remove(self, key: Any, /) -> None:
        if not self._discard(key, table_hash(key)):
            raise KeyError

    @mutator
    def pop(self) -> Any:
        self._require_fixed_order()
        if not self._count:
            raise KeyError
        slot = self._finger & self._size - 1
        while self._hashes[slot] == EMPTY or self._hashes[slot] == REMOVED:
            slot = slot + 1 & self._size - 1
        self._hashes[slot] = REMOVED
        self._count -= 1
        self._finger = slot + 1
        return self._keys[slot]

    @mutator
    def clear(self) -> None:
        self._reset(_SMALLEST)

    @mutator
    def update(self, items: Any, /) -> None:
        self._update(items)

    @mutator
    def difference_update(self, items: Any, /) -> None:
        self._discard_all(items)

    @mutator
    def intersection_update(self, items: Any, /) -> None:
        common = self.intersection(items)
        self._keys, self._hashes = common._keys, common._hashes
        self._size = common._size
        self._count = common._count
        self._filled = common._filled

    @mutator
    def __ixor__(self, other: Any) -> Any:
        _require_set(other)
        if other is self:
            self.clear()
        else:
            self._toggle_all(other)
        return self

    def __ior__(self, other: Any) -> Any:
        _require_set(other)
        self.update(other)
        return self

    def __iand__(self, other: Any) -> Any:
        _require_set(other)
        self.intersection_update(other)
        return self

    def __isub__(self, other: Any) -> Any:
        _require_set(other)
        self.difference_update(other)
        return self
