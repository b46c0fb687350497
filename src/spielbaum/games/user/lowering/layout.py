"""Choose the codec for a game's states, from the states that have been seen."""

import collections
import dataclasses
import enum
import itertools
from collections.abc import Collection, Sequence
from types import SimpleNamespace
from typing import Any

import numpy as np

from spielbaum.games.user.lowering import codecs
from spielbaum.games.user.lowering.codecs import Codec, RowKind
from spielbaum.native import Array, exact_kernel, is_named_tuple
from spielbaum.native.marks import is_from_a_library
from spielbaum.native.packing import fields_of_object, in_any_order

_SPARE_WORDS = 8
_MOST_WORDS = 100  # With more, words are packed letter by letter.
_LONGEST_TUPLE = 8  # A longer one is packed like a list.
_DEEPEST = 8
_LARGEST_SORTED = 64  # Bytes of an item of a set.
_ADVICE = "Keep numbers and words in it, and containers and objects of them."
_FACTORIES = int, float, bool, list, set, dict


class NoLayoutError(Exception):
    """These values can only be pickled, so their game runs as plain Python."""

    def __init__(self, reason: str, advice: str = _ADVICE) -> None:
        super().__init__(reason)
        self.advice = advice


class Layouts:
    """It makes codecs with room to spare, so that the values of later games are likely to fit."""

    def __init__(self, words: Sequence[str], sorts_dictionaries: bool) -> None:
        """`words` are those in the game's source, which may turn up wherever others have."""
        self._words = words
        self._sorts_dictionaries = sorts_dictionaries
        self.choices: list[object] = []
        """What it has decided so far. Two layouts with the same choices read the same bytes."""

    def codec_for(self, values: Collection[Any], depth: int = 0, is_item: bool = False) -> Codec:
        if depth > _DEEPEST:
            raise NoLayoutError("its objects refer to one another")
        by_class: dict[type, list[Any]] = collections.defaultdict(list)
        for value in values:
            by_class[type(value)].append(value)
        if by_class.keys() == {type(None)}:  # It is likely to be a winner or the like.
            by_class[int].append(0)
        atoms: list[Any] = []
        others: list[Codec] = []
        by_class = dict(sorted(by_class.items(), key=lambda pair: pair[0].__qualname__))
        for cls, alike in by_class.items():
            if (own := self._atoms_of(cls, alike)) is not None:
                atoms += own
            else:
                others += self._codecs_of(cls, alike, depth + 1, is_item)
        if len(atoms) + len(others) > codecs.MOST_CHOICES:
            raise NoLayoutError("one place in it holds too many kinds of value")
        self.choices += atoms, [cls.__name__ for cls in by_class], [each.size for each in others]
        return codecs.choice(tuple(atoms), others)

    def _atoms_of(self, cls: Any, values: list[Any]) -> list[Any] | None:
        """Return all that these values may be, if that is a short list."""
        if cls is type(None):
            return [None]
        if cls in (bool, np.bool_):
            return [cls(False), cls(True)]
        if issubclass(cls, enum.Enum):
            return list(dict.fromkeys([*cls, *values]))
        if cls is not str or len(seen := dict.fromkeys(values)) > _MOST_WORDS:
            return None
        is_a_board = len(seen) > 12 and len(set(map(len, seen))) == 1 and len(values[0]) > 4
        spare = self._words[:_SPARE_WORDS]
        return None if is_a_board else list(dict.fromkeys([*sorted(seen), *spare]))

    def _codecs_of(self, cls: Any, values: list[Any], depth: int, is_item: bool) -> list[Codec]:
        if cls is int or issubclass(cls, np.integer):
            largest = max(abs(int(each)) for each in values)
            room = 4 * largest if is_item else max(4 * largest, 2**30)  # A counter may grow far.
            is_a_word = largest < 2**63 <= room and cls is not np.uint64
            return [codecs.integer(cls, 8 if is_a_word else codecs.size_for(room))]
        if cls in (float, np.float64, np.float32):
            return [codecs.floating(cls)]
        if is_named_tuple(cls) or (cls is tuple and _have_few_shapes(values)):
            return [
                codecs.fixed_tuple(cls, self._columns(group, depth, is_item))
                for group in _grouped(values, len)
            ]
        if cls is np.ndarray:
            groups = _grouped(values, lambda array: (array.dtype, array.shape))
            return [self._array(group) for group in groups]
        if kind := self._row_kind(cls, values):
            return [self._row(kind, values, depth)]
        return [
            self._instance(cls, group, depth, is_item)
            for group in _grouped(values, lambda each: frozenset(_fields(each)))
        ]

    def _columns(self, rows: Sequence[Sequence[Any]], depth: int, is_item: bool) -> list[Codec]:
        return [self.codec_for(column, depth, is_item) for column in zip(*rows, strict=True)]

    def _instance(self, cls: type, objects: list[Any], depth: int, is_item: bool) -> Codec:
        names = tuple(_fields(objects[0]))
        rows = [[fields[name] for name in names] for fields in map(_fields, objects)]
        is_frozen = dataclasses.is_dataclass(cls) and cls.__setattr__ is not object.__setattr__
        self.choices += names
        return codecs.instance(cls, names, self._columns(rows, depth, is_item), not is_frozen)

    def _array(self, arrays: list[Array]) -> Codec:
        """Whole numbers are stored in as few bytes as they are likely to need."""
        dtype = stored = arrays[0].dtype
        shape = arrays[0].shape
        holds_numbers = dtype.isnative and (dtype.kind in "biu" or dtype.char in "fd")
        if not (holds_numbers and shape and arrays[0].size):
            what = {"U": "words", "S": "words", "O": "objects"}.get(dtype.kind, "this kind")
            advice = "Use lists, or an array of numbers."
            raise NoLayoutError(f"it holds an array of {what}", advice)
        if dtype.kind in "iu":
            largest = max(int(np.max(arrays)), -int(np.min(arrays)))
            if (size := codecs.size_for(4 * largest)) < dtype.itemsize:
                stored = np.dtype(f"{dtype.kind}{size}")
        self.choices += dtype.str, shape, stored.str
        return codecs.array(dtype, shape, stored)

    def _row(self, kind: RowKind, containers: list[Any], depth: int) -> Codec:
        rows = [kind.items_of(each) for each in containers]
        if any(each is None for each in rows):
            raise NoLayoutError(f"it holds a {kind.cls.__name__} of an unusual kind")
        lengths = set(map(len, rows))
        is_always_full = len(lengths) == 1 and lengths != {0}
        item = self.codec_for(list(itertools.chain(*rows)) or [0], depth, is_item=True)
        room = max(lengths) if is_always_full else 2 * max(lengths) + 4
        if kind.is_sorted and not 0 < item.size <= _LARGEST_SORTED:
            raise NoLayoutError("it holds a set of large items", "Keep them in a list.")
        self.choices += room, is_always_full, kind.is_sorted
        return codecs.row(kind, item, room, is_always_full)

    def _row_kind(self, cls: type, values: list[Any]) -> RowKind | None:
        kind = _ROW_KINDS.get(cls)
        if cls is collections.defaultdict and values[0].default_factory in _FACTORIES:
            kind = _default_dictionary_kind(values[0].default_factory)
        if cls is collections.deque:
            kind = _deque_kind(values[0].maxlen)
            self.choices.append(values[0].maxlen)
        has_many_orders = issubclass(cls, dict) and len(set(map(tuple, values))) > 1
        if kind and has_many_orders and self._sorts_dictionaries:
            return kind._replace(is_sorted=True)
        return kind


def _have_few_shapes(tuples: list[tuple[Any, ...]]) -> bool:
    lengths = set(map(len, tuples))
    return len(lengths) == 1 and 0 < max(lengths) <= _LONGEST_TUPLE


def _grouped(values: list[Any], key: Any) -> list[list[Any]]:
    groups = collections.defaultdict(list)
    for value in values:
        groups[key(value)].append(value)
    return list(groups.values())


def _fields(owner: object) -> dict[str, Any]:
    """Return the fields of an object that consists of nothing else."""
    if type(owner) is SimpleNamespace:
        return fields_of_object(owner)
    bases = type(owner).__mro__[:-1]
    hooks = "__getstate__", "__reduce__", "__reduce_ex__", "__deepcopy__", "__new__"
    is_special = any(hook in vars(base) for base in bases for hook in hooks)
    is_foreign = any(
        is_from_a_library(base) and base.__name__ not in ("ABC", "Generic") for base in bases
    )
    if not bases or is_foreign or (is_special and not dataclasses.is_dataclass(owner)):
        name = type(owner).__name__
        if len(bases) > 1 and bases[-1] in _ROW_KINDS:
            advice = f"Let {name} keep its items in a field."
            raise NoLayoutError(f"{name} is derived from {bases[-1].__name__}", advice)
        raise NoLayoutError(f"it holds a {name}")
    return fields_of_object(owner)


@exact_kernel
def _itself(items: Any) -> Any:
    return items


@exact_kernel
def _pairs(dictionary: Any) -> list[Any]:
    return list(dictionary.items())


@exact_kernel
def _joined(letters: list[str]) -> str:
    return "".join(letters)


@exact_kernel
def _counter(pairs: list[Any]) -> Any:
    return collections.Counter(dict(pairs))


_ROW_KINDS = {
    each.cls: each
    for each in (
        RowKind(list, _itself, _itself),
        RowKind(tuple, _itself, tuple, is_mutable=False),
        RowKind(str, _itself, _joined, is_mutable=False),
        RowKind(set, in_any_order, set, is_sorted=True),
        RowKind(frozenset, in_any_order, frozenset, is_mutable=False, is_sorted=True),
        RowKind(dict, _pairs, dict),
        RowKind(collections.Counter, _pairs, _counter),
    )
}


def _default_dictionary_kind(factory: type) -> RowKind:
    @exact_kernel
    def pairs(dictionary: Any) -> list[Any] | None:
        return _pairs(dictionary) if dictionary.default_factory is factory else None

    @exact_kernel
    def make(pairs: list[Any]) -> Any:
        return collections.defaultdict(factory, pairs)

    return RowKind(collections.defaultdict, pairs, make)


def _deque_kind(maxlen: int | None) -> RowKind:
    @exact_kernel
    def items(queue: Any) -> Any:
        return queue if queue.maxlen == maxlen else None

    @exact_kernel
    def make(items: list[Any]) -> Any:
        return collections.deque(items, maxlen)

    return RowKind(collections.deque, items, make)
