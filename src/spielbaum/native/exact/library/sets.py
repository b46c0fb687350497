"""Sets whose members come in the same order as Python's.

That order is the one of their slots, so each operation fills and grows its table just as CPython
does. The differential tests show it for the Python that they run on. Where the order differs from
run to run, as with words, no program can see it, and operations take the quickest way.
"""

from collections.abc import Iterator
from typing import Any

from spielbaum.native.bits import shift_right
from spielbaum.native.exact.library.hashing import table_hash
from spielbaum.native.exact.library.primitives import (
    Buffer,
    copy_items,
    guard,
    has_fixed_hashes,
    mutator,
    replaces,
    require_an_order,
    seldom_called,
    unsupported,
    with_small_integers,
)
from spielbaum.native.exact.library.sequences import chosen, is_same
from spielbaum.native.packing import unrolled

EMPTY = -1  # For a slot that has no entry.
REMOVED = -1  # As the hash of an entry whose member is gone.
_SMALLEST = 8
_NEIGHBOURS = 9  # The slots that are tried in a row, before a jump.


def _table(members: Any) -> Any:
    """Return a set as what it is in compiled code."""
    return members


def _bit_for(hashed: int) -> int:
    return shift_right(-(2**63), hashed & 63)


def _require_set(other: Any) -> None:
    if not isinstance(other, set | frozenset):
        unsupported("This operator takes two sets.")


@with_small_integers
class _Table:
    """What a set and a frozenset have in common.

    Their entries, each a key and a hash, lie side by side, and a table of slots finds them.
    """

    def __init__(self, items: Any = (), /) -> None:
        self._finger = 0  # Where `pop` goes on.
        if isinstance(items, set | frozenset) and not has_fixed_hashes(_table(items)._keys):
            self._become(items)
            return
        self._reset(_SMALLEST)
        if isinstance(items, list) and not has_fixed_hashes(self._keys):
            self._reserve(len(items))
        self._update(items)

    def _make_room(self, size: int) -> None:
        self._size = size
        self._slots = Buffer(size)
        self._keys = Buffer(5 * size // 8)  # It grows before it is any fuller.
        self._hashes = Buffer(5 * size // 8)

    def _reset(self, size: int) -> None:
        self._make_room(size)
        self._count = self._filled = 0  # The latter counts the removed ones too.
        self._filter = 0  # Each hash sets one of its bits, so most misses need no slot.
        for slot in range(size):
            self._slots[slot] = EMPTY

    def _new(self) -> Any:
        return frozenset() if isinstance(self, frozenset) else set()

    def _slots_for(self, hashed: int) -> Iterator[int]:
        """Yield the slots in the order in which CPython tries them for this hash."""
        mask = self._size - 1
        perturbation = hashed
        first = slot = hashed & mask
        while True:
            yield slot
            if slot < first + _NEIGHBOURS <= mask:
                slot += 1
            else:
                perturbation = shift_right(perturbation, 5)
                first = slot = 5 * first + 1 + perturbation & mask

    def _entries(self) -> Iterator[int]:
        """Yield the members' entries slot by slot, or as they lie if their order cannot show."""
        place = 0
        while place < (self._size if has_fixed_hashes(self._keys) else self._filled):
            entry = self._slots[place] if has_fixed_hashes(self._keys) else place
            if entry != EMPTY and self._hashes[entry] != REMOVED:
                yield entry
            place += 1

    def _find(self, key: Any, hashed: int) -> int:
        """Return the key's entry, or EMPTY."""
        if not self._filter & _bit_for(hashed):
            return EMPTY
        for slot in self._slots_for(hashed):
            entry: int = self._slots[slot]
            if entry == EMPTY or (
                self._hashes[entry] == hashed and is_same(self._keys[entry], key)
            ):
                break
        return entry

    def _add(self, key: Any, hashed: int) -> None:
        free = EMPTY
        for slot in self._slots_for(hashed):
            entry = self._slots[slot]
            if entry == EMPTY:
                break
            if self._hashes[entry] == hashed and is_same(self._keys[entry], key):
                return
            if self._hashes[entry] == REMOVED:
                free = entry
        if free != EMPTY:
            self._put(free, key, hashed)
            return
        self._put(self._new_entry(slot), key, hashed)
        if 5 * self._filled >= 3 * (self._size - 1):
            self._resize_for_more()

    def _new_entry(self, slot: int) -> int:
        entry = self._slots[slot] = self._filled
        self._filled = entry + 1
        return entry

    def _put(self, entry: int, key: Any, hashed: int) -> None:
        self._keys[entry] = key
        self._hashes[entry] = hashed
        self._filter |= _bit_for(hashed)
        self._count += 1

    def _remove(self, entry: int) -> None:
        self._hashes[entry] = REMOVED
        self._count -= 1

    def _discard(self, key: Any, hashed: int) -> bool:
        entry = self._find(key, hashed)
        if entry != EMPTY:
            self._remove(entry)
        return entry != EMPTY

    def _resize_for_more(self) -> None:
        self._resize(self._count * (2 if self._count > 50_000 else 4))

    @seldom_called
    def _resize(self, more_than: int) -> None:
        size = max(1 << more_than.bit_length(), _SMALLEST)
        if size == self._size == _SMALLEST and self._filled == self._count:
            return
        keys, hashes = self._keys, self._hashes
        order = list(self._entries())
        self._reset(size)
        for entry in order:
            slots = self._slots_for(hashes[entry])
            slot = next(each for each in slots if self._slots[each] == EMPTY)
            self._put(self._new_entry(slot), keys[entry], hashes[entry])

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
        if self._filled == 0 and self._size == other._size and other._filled == other._count:
            self._become(other)
            return
        for entry in other._entries():
            self._add(other._keys[entry], other._hashes[entry])

    def _become(self, other: Any) -> None:
        """Take over the other's members, each in the same slot."""
        self._make_room(other._size)
        self._count = other._count
        self._filled = other._filled
        self._filter = other._filter
        copy_items(self._slots, other._slots, other._size)
        copy_items(self._keys, other._keys, other._filled)
        copy_items(self._hashes, other._hashes, other._filled)

    def _discard_all(self, items: Any) -> None:
        if items is self:
            self._reset(_SMALLEST)
            return
        for key, hashed in _with_hashes(items):
            self._discard(key, hashed)
        if has_fixed_hashes(self._keys) and self._filled - self._count > (self._size - 1) // 4:
            self._resize_for_more()

    def _toggle_all(self, other: Any) -> None:
        for key, hashed in _in_order_with_hashes(other):
            if not self._discard(key, hashed):
                self._add(key, hashed)

    def members(self) -> Any:
        """Return a list of the members, in any order."""
        entries = range(self._filled)
        candidates = ((self._hashes[each] != REMOVED, self._keys[each]) for each in entries)
        return chosen(candidates, self._filled + 1)

    def __iter__(self) -> Iterator[Any]:
        require_an_order(self._keys)
        count = self._count
        for entry in self._entries():
            yield self._keys[entry]
            guard(self._count == count)

    def __len__(self) -> int:
        return self._count

    def __contains__(self, key: Any) -> bool:
        return self._find(key, table_hash(key)) != EMPTY

    def _copy(self) -> Any:
        return FrozenSet(self) if isinstance(self, frozenset) else set(self)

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
        for key, hashed in _in_order_with_hashes(items):
            if (table._find(key, hashed) != EMPTY) == are_in_it:
                self._add(key, hashed)

    def difference(self, other: Any, /) -> Any:
        places = 2 if has_fixed_hashes(self._keys) else 0  # As CPython chooses, if that can show.
        if isinstance(other, set | frozenset) and len(self) >> places <= len(other):
            rest = self._new()
            rest._add_those(self, other, False)
        else:
            rest = self._copy()
            rest._discard_all(_without_a_dictionary(other))
        return rest

    def symmetric_difference(self, other: Any, /) -> Any:
        result = self._new()
        result._update(other)
        result._toggle_all(self)
        return result

    def issubset(self, other: Any, /) -> bool:
        table = other if isinstance(other, set | frozenset) else set(_listed(other))
        return len(self) <= len(table) and table.issuperset(self)

    def issuperset(self, other: Any, /) -> bool:
        return all(self._find(key, hashed) != EMPTY for key, hashed in _with_hashes(other))

    def isdisjoint(self, other: Any, /) -> bool:
        return all(self._find(key, hashed) == EMPTY for key, hashed in _with_hashes(other))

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
    """Return a sequence. Python may leave another iterable unfinished."""
    if not isinstance(items, list | tuple | range | str):
        unsupported("Make a set of this argument first.")
    return items


def _without_a_dictionary(items: Any) -> Any:
    return _listed(items) if isinstance(items, dict) else items


def _with_hashes(items: Any) -> Iterator[tuple[Any, int]]:
    """Yield each item with its hash, those of a set in any order."""
    if isinstance(items, set | frozenset):
        table: Any = items
        for entry in range(table._filled):
            if table._hashes[entry] != REMOVED:
                yield table._keys[entry], table._hashes[entry]
    else:
        for item in items:
            yield item, table_hash(item)


def _in_order_with_hashes(items: Any) -> Iterator[tuple[Any, int]]:
    if isinstance(items, set | frozenset):
        table: Any = items
        for entry in table._entries():
            yield table._keys[entry], table._hashes[entry]
    else:
        yield from _with_hashes(items)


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
        require_an_order(self._keys)
        if not self._count:
            raise KeyError
        slot = self._finger & self._size - 1
        while (entry := self._slots[slot]) == EMPTY or self._hashes[entry] == REMOVED:
            slot = slot + 1 & self._size - 1
        self._remove(entry)
        self._finger = slot + 1
        return self._keys[entry]

    @mutator
    def clear(self) -> None:
        self._reset(_SMALLEST)

    @mutator
    def update(self, *others: Any) -> None:
        for index in unrolled(len(others)):
            self._update(others[index])

    @mutator
    def difference_update(self, items: Any, /) -> None:
        self._discard_all(items)

    @mutator
    def intersection_update(self, items: Any, /) -> None:
        self._become(self.intersection(items))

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
