"""Make the code that observes a plain state or a view, from the values that have been seen.

As with the codecs, the compiler turns this tree of closures into straight code. A part of a value
that is unlike all that were seen leaves its entries 0.
"""

import collections
import enum
import itertools
import math
from collections.abc import Callable, Collection, Sequence
from typing import Any, NamedTuple

import numpy as np

from spielbaum.core.observation import LARGEST, MOVER, Entry, bits_for
from spielbaum.native import Array, exact_kernel, is_named_tuple
from spielbaum.native.packing import (
    converter,
    fields_named,
    fields_of_object,
    in_any_order,
    place_among,
    unrolled,
)

_DEEPEST = 8
_MOST_WORDS = 100  # More are observed letter by letter,
_FEW_WORDS = 12  # and so are more than these if one is so rare that others may have been missed.
_LONGEST_TUPLE = 8  # A longer one is observed like a list.
_MOST_KEYS = 4096


class Observing(NamedTuple):
    """How one value is observed."""

    entries: tuple[Entry, ...]
    write: Callable[[Any, Array, int], None]
    """It takes the value, a row of zeros, and the place of its first entry there."""


class Observation(NamedTuple):
    """A game's members `observed_entries` and `write_observation`."""

    entries: tuple[Entry, ...]
    write: Callable[[Any, Any, int, Array], None]


class _Sighting(NamedTuple):
    side: int
    to_move: int
    view: Any


def observation_of_states(definition: Any, states: Collection[Any]) -> Observation:
    entries, write = _observing(list(states), 0)

    # Naming `start` makes this a part of the user's code, and gives an obstacle a line to blame.
    @exact_kernel
    def write_observation(
        game: Any, state: Any, side: int, out: Array, _start: Any = definition.start
    ) -> None:
        write(state, out, 0)

    return Observation(_named(entries), write_observation)


def observation_of_views(definition: Any, views: Collection[Any]) -> Observation:
    """A side observes which side it is, whose turn it is, and its view."""
    own_view, to_move = definition.view, definition.to_move
    entries, write = _observing([_Sighting(0, 0, view) for view in views], 0)

    @exact_kernel
    def write_observation(game: Any, state: Any, side: int, out: Array) -> None:
        mover = int(to_move(game, state))
        observer = max(mover, 0) if side == MOVER else side
        write(_Sighting(observer, mover, own_view(game, state, observer)), out, 0)

    return Observation(_named(entries), write_observation)


def _named(entries: tuple[Entry, ...]) -> tuple[Entry, ...]:
    """Call a state that has no fields `state`, and name the fields of any other by themselves."""
    fields = (each.field[1:] if each.field[:1] == "." else f"state{each.field}" for each in entries)
    return tuple(each._replace(field=field) for each, field in zip(entries, fields, strict=True))


def _observing(values: list[Any], depth: int) -> Observing:
    """Words, enumerations and None are each a 1 among their choices. Other classes follow them."""
    by_class: dict[type, list[Any]] = collections.defaultdict(list)
    for value in values if depth <= _DEEPEST else ():
        by_class[type(value)].append(value)
    if by_class.keys() == {type(None)}:  # It is likely to be a winner or the like.
        by_class[int].append(0)
    atoms: list[Any] = []
    others: list[Observing] = []
    for cls, alike in sorted(by_class.items(), key=lambda pair: pair[0].__qualname__):
        if cls is type(None):
            atoms.append(None)
        elif issubclass(cls, enum.Enum):
            atoms += dict.fromkeys([*cls, *alike])
        elif cls is str and _are_choices(alike):
            atoms += sorted(set(alike))
        else:
            parts = _of_one_class(cls, alike, depth + 1)
            is_one_of_several = len(by_class.keys() - {type(None)}) > 1
            others += [_labelled(f"({cls.__name__})" * is_one_of_several, each) for each in parts]
    return _side_by_side([_choice(tuple(atoms)), *others] if atoms else others)


def _are_choices(words: list[str]) -> bool:
    counts = collections.Counter(words)
    if len(counts) <= _FEW_WORDS or max(map(len, counts)) == 1:
        return True
    return len(counts) <= _MOST_WORDS and min(counts.values()) > 1


def _of_one_class(cls: Any, values: list[Any], depth: int) -> list[Observing]:
    if issubclass(cls, int | np.integer | np.bool_):
        bits = bits_for(max(abs(int(each)) for each in values))
        return [_bits(cls, bits) if bits else _number(cls)]
    if issubclass(cls, float | np.floating):
        return [_number(cls)]
    if is_named_tuple(cls):
        labels = [f".{name}" for name in cls._fields]
        return [_columns(cls, _itself, labels, values, depth)]
    if cls is np.ndarray:
        arrays = [each for each in values if each.shape == values[0].shape]
        is_a_list = len(arrays) < len(values) and values[0].ndim == 1
        return [_row(cls, values, depth) if is_a_list else _array(arrays, depth)]
    if cls is tuple and len({*map(len, values)}) == 1 and len(values[0]) <= _LONGEST_TUPLE:
        return [_tuple(values, depth)]
    if issubclass(cls, list | tuple | str | collections.deque):
        return [_row(cls, values, depth)]
    if issubclass(cls, set | frozenset):
        return [_members(cls, values)]
    if issubclass(cls, dict):
        return [_dictionary(cls, values, depth)]
    by_names = collections.defaultdict(list)
    for fields in map(fields_of_object, values):
        by_names[tuple(fields)].append(tuple(fields.values()))
    return [_instance(cls, names, rows, depth) for names, rows in by_names.items() if names]


def _side_by_side(parts: Sequence[Observing]) -> Observing:
    """Let each part observe the same value."""
    if len(parts) == 1:
        return parts[0]
    writes = tuple(each.write for each in parts)
    firsts = _firsts(parts)

    @exact_kernel
    def write(value: Any, out: Array, at: int) -> None:
        for index in unrolled(len(writes)):
            writes[index](value, out, at + firsts[index])

    return Observing(tuple(entry for each in parts for entry in each.entries), write)


def _labelled(label: str, part: Observing) -> Observing:
    entries = (each._replace(field=label + each.field) for each in part.entries)
    return Observing(tuple(entries), part.write)


def _firsts(parts: Sequence[Observing]) -> tuple[int, ...]:
    return tuple(itertools.accumulate((len(each.entries) for each in parts), initial=0))


def _within(entries: Sequence[Entry], place: object) -> list[Entry]:
    """Return an item's entries as those of its container. Whole numbers in `place` are indices."""
    parts = place if isinstance(place, tuple) else (place,)
    indices = tuple(int(part) for part in parts if _is_an_index(part))
    prefix = "".join("[]" if _is_an_index(part) else f"[{_text(part)}]" for part in parts)
    return [Entry(prefix + each.field, indices + each.indices, each.is_binary) for each in entries]


def _is_an_index(part: object) -> bool:
    return type(part) is int or isinstance(part, np.integer)


def _text(value: object) -> str:
    if isinstance(value, frozenset):
        return str(sorted(map(_text, value)))
    return value.name if isinstance(value, enum.Enum) else repr(value)


def _choice(atoms: tuple[Any, ...]) -> Observing:
    place_of = place_among(atoms)

    @exact_kernel
    def write(value: Any, out: Array, at: int) -> None:
        if (place := place_of(value)) >= 0:
            out[at + place] = 1.0

    return Observing(tuple(Entry(f"={_text(each)}", (), True) for each in atoms), write)


def _number(cls: Any) -> Observing:
    is_a_float = issubclass(cls, float | np.floating)

    @exact_kernel
    def write(value: Any, out: Array, at: int) -> None:
        if type(value) is cls:
            number = float(value)
            if is_a_float:
                number = 0.0 if math.isnan(number) else max(-LARGEST, min(number, LARGEST))
            out[at] = number

    return Observing((Entry("", (), cls in (bool, np.bool_)),), write)


def _bits(cls: Any, count: int) -> Observing:
    @exact_kernel
    def write(value: Any, out: Array, at: int) -> None:
        if type(value) is cls:
            for bit in range(count):
                out[at + bit] = float(int(value) >> bit & 1)

    return Observing(tuple(Entry(".bit[]", (bit,), True) for bit in range(count)), write)


@exact_kernel
def _itself(value: Any) -> Any:
    return value


def _of_parts(
    cls: Any, parts_of: Callable[[Any], Any], parts: Sequence[Observing]
) -> Callable[[Any, Array, int], None]:
    """Return what writes a value of a few parts, which `parts_of` gives as a tuple, or None."""
    writes = tuple(each.write for each in parts)
    firsts = _firsts(parts)

    @exact_kernel
    def write(value: Any, out: Array, at: int) -> None:
        if type(value) is not cls or (items := parts_of(value)) is None:
            return
        if len(items) == len(writes):
            for index in unrolled(len(writes)):
                writes[index](items[index], out, at + firsts[index])

    return write


def _columns(
    cls: Any, parts_of: Callable[[Any], Any], labels: list[str], rows: list[Any], depth: int
) -> Observing:
    """Observe each of a value's few parts in a way of its own."""
    parts = [_observing(list(column), depth) for column in zip(*rows, strict=True)]
    entries = (entry for part in map(_labelled, labels, parts) for entry in part.entries)
    return Observing(tuple(entries), _of_parts(cls, parts_of, parts))


def _instance(cls: Any, names: tuple[str, ...], rows: list[Any], depth: int) -> Observing:
    @exact_kernel
    def parts_of(value: Any) -> Any:
        return fields_named(value, names)

    return _columns(cls, parts_of, [f".{name}" for name in names], rows, depth)


def _tuple(rows: list[Any], depth: int) -> Observing:
    """Items that are alike, such as the rows of a board, share one way of being observed."""
    length = len(rows[0])
    forms = {frozenset(map(_form, column)) for column in zip(*rows, strict=True)}
    if len(forms) != 1:
        return _columns(tuple, _itself, [f"[{index}]" for index in range(length)], rows, depth)
    item = _observing(list(itertools.chain(*rows)), depth)
    entries = (entry for index in range(length) for entry in _within(item.entries, index))
    return Observing(tuple(entries), _of_parts(tuple, _itself, [item] * length))


def _form(value: Any) -> object:
    return type(value), len(value) if isinstance(value, tuple | list) else 0


def _row(cls: Any, rows: list[Any], depth: int) -> Observing:
    """A row whose length varies tells that first, and has room to grow."""
    lengths = set(map(len, rows))
    varies = len(lengths) > 1
    room = max(lengths) + varies * (max(lengths) // 2 + 1)
    item_entries, write_item = _observing(list(itertools.chain(*rows)), depth)
    step = len(item_entries)
    head = int(varies)

    @exact_kernel
    def write(value: Any, out: Array, at: int) -> None:
        if type(value) is cls:
            if varies:
                out[at] = float(len(value))
            for index in range(min(len(value), room)):
                write_item(value[index], out, at + head + index * step)

    entries = (entry for index in range(room) for entry in _within(item_entries, index))
    return Observing((*[Entry(".length")] * varies, *entries), write)


def _array(arrays: list[Array], depth: int) -> Observing:
    shape = arrays[0].shape
    items = [item for array in arrays for item in np.unique(array)]
    item_entries, write_item = _observing(items, depth)
    step = len(item_entries)
    dtype = arrays[0].dtype
    is_as_it_is = step == 1 and dtype.kind in "biu" and all(each.dtype == dtype for each in arrays)
    convert = converter(math.prod(shape))

    @exact_kernel
    def write(value: Any, out: Array, at: int) -> None:
        if type(value) is not np.ndarray or value.shape != shape:
            return
        flat = value.ravel()
        if is_as_it_is and value.dtype == dtype:
            convert(out[at : at + len(flat)], flat)
        else:
            for index in range(len(flat)):
                write_item(flat[index], out, at + index * step)

    entries = (entry for place in np.ndindex(shape) for entry in _within(item_entries, place))
    return Observing(tuple(entries), write)


def _places(containers: list[Any]) -> dict[Any, int]:
    """Number the keys or members that have been seen, and those of the gaps in a grid of them."""
    seen = set(itertools.chain(*containers))
    rows = [each if isinstance(each, tuple) else (each,) for each in seen]
    if len({*map(len, rows)}) == 1 and all(type(part) is int for row in rows for part in row):
        ranges = [range(min(column), max(column) + 1) for column in zip(*rows, strict=True)]
        if math.prod(map(len, ranges)) <= min(4 * len(seen), _MOST_KEYS):
            is_a_tuple = isinstance(next(iter(seen)), tuple)
            seen.update(itertools.product(*ranges) if is_a_tuple else ranges[0])
        keys = sorted(seen, key=lambda key: key if isinstance(key, tuple) else (key,))
    else:
        keys = sorted(seen, key=_text)
    return {key: place for place, key in enumerate(keys[:_MOST_KEYS])}


def _members(cls: Any, sets: list[Any]) -> Observing:
    places = _places(sets)

    @exact_kernel
    def write(value: Any, out: Array, at: int) -> None:
        if type(value) is cls:
            for member in in_any_order(value):
                if (place := places.get(member, -1)) >= 0:
                    out[at + place] = 1.0

    entries = (entry for key in places for entry in _within([Entry("", (), True)], key))
    return Observing(tuple(entries), write) if places else _side_by_side([])


def _dictionary(cls: Any, dictionaries: list[Any], depth: int) -> Observing:
    """One with a few fixed words as its keys is like an object. Any other is like a board."""
    places = _places(dictionaries)
    is_always_full = all(len(each) == len(places) for each in dictionaries)
    if not places:
        return _side_by_side([])
    if is_always_full and len(places) <= _LONGEST_TUPLE and all(type(key) is str for key in places):
        return _side_by_side([_item_at(cls, key, dictionaries, depth) for key in places])
    item_entries, write_item = _observing(
        [x for each in dictionaries for x in each.values()], depth
    )
    head = int(not is_always_full)
    own_entries = (*[Entry(".present", (), True)] * head, *item_entries)
    step = len(own_entries)

    @exact_kernel
    def write(value: Any, out: Array, at: int) -> None:
        if type(value) is cls:
            for key, item in value.items():
                if (place := places.get(key, -1)) >= 0:
                    if head:
                        out[at + place * step] = 1.0
                    write_item(item, out, at + place * step + head)

    return Observing(tuple(entry for key in places for entry in _within(own_entries, key)), write)


def _item_at(cls: Any, key: str, dictionaries: list[Any], depth: int) -> Observing:
    entries, write_item = _observing([each[key] for each in dictionaries], depth)

    @exact_kernel
    def write(value: Any, out: Array, at: int) -> None:
        if type(value) is cls and key in value:
            write_item(value[key], out, at)

    return _labelled(f".{key}", Observing(entries, write))
