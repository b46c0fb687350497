"""A game's state as its user's code sees it in plain Python.

A field that began as an int, a float or a bool reads as one of Python's, so arithmetic on it never
wraps. No field changes a value that it is given. Compiled code treats the same record alike.
"""

import numbers
from collections.abc import Mapping
from types import SimpleNamespace
from typing import Any

import numpy as np

from spielbaum.native.memory import Record, clone, record
from spielbaum.native.mistakes import BeginAgainError
from spielbaum.native.words import word_count

MOST_FIELD_WORDS = 16
_PYTHON_FIELDS = np.dtype(np.int64), np.dtype(np.float64), np.dtype(bool)
_read, _write = np.void.__getitem__, np.void.__setitem__


class FieldOutgrownError(BeginAgainError):
    """An integer needs more words than its field has."""

    def __init__(self, name: str, words: int) -> None:
        super().__init__(name, words)
        self.name = name
        self.words = words

    def __str__(self) -> str:
        return f"The state's field {self.name} needs {64 * self.words} bits. Begin again."


class StateView:
    """A view of a record's memory. If it owns the record, it widens a field when it must."""

    __slots__ = ("_is_owner", "_lists", "_record")
    _record: Any
    _is_owner: bool
    _lists: list[str]  # The fields that were given as lists.

    def __init__(self, shown: Record, is_owner: bool = False) -> None:
        object.__setattr__(self, "_record", shown)
        object.__setattr__(self, "_is_owner", is_owner)
        object.__setattr__(self, "_lists", [])

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__") or name not in self._record.dtype.fields:
            raise AttributeError(f"The state has no field {name}.")
        value = _read(self._record, name)
        if isinstance(value, np.ndarray):
            return value
        if isinstance(value, bytes):
            content = value.ljust(self.dtype[name].itemsize, b"\0")  # NumPy drops zeros at the end.
            return int.from_bytes(content, "little", signed=True)
        return value.item() if value.dtype in _PYTHON_FIELDS else value

    def __setattr__(self, name: str, value: Any) -> None:
        if name not in self._record.dtype.fields:
            raise AttributeError(f"The state has no field {name}. Give it one in `start`.")
        dtype = self.dtype[name]
        if dtype.subdtype:
            _set_array(name, _read(self._record, name), value)
        elif dtype.kind == "S" or dtype == np.int64:
            self._set_integer(name, dtype, _whole(name, value))
        else:
            _write(self._record, name, _unchanged(name, dtype, value))

    __getitem__ = __getattr__
    __setitem__ = __setattr__

    def _set_integer(self, name: str, dtype: np.dtype[Any], number: int) -> None:
        words = word_count(number)
        fits = 8 * words <= dtype.itemsize
        if fits and dtype.kind == "S":
            _write(self._record, name, number.to_bytes(dtype.itemsize, "little", signed=True))
        elif fits:
            _write(self._record, name, number)
        elif words > MOST_FIELD_WORDS:
            most_bits = 64 * MOST_FIELD_WORDS
            raise OverflowError(f"{name} holds at most {most_bits:,} bits. Use an array.")
        elif self._is_owner:
            object.__setattr__(self, "_record", record_of(self, {name: words}))
            setattr(self, name, number)
        else:
            raise FieldOutgrownError(name, words)

    @property
    def dtype(self) -> np.dtype[Any]:
        dtype: np.dtype[Any] = self._record.dtype
        return dtype

    def tobytes(self) -> bytes:
        return bytes(self._record.tobytes())

    def copy(self) -> "StateView":
        return StateView(clone(self._record), is_owner=True)

    def __reduce__(self) -> tuple[Any, ...]:
        return StateView, (clone(self._record), True)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, StateView) and _are_equal(fields_of(self), fields_of(other))

    def __repr__(self) -> str:
        fields = ", ".join(f"{name}={value!r}" for name, value in fields_of(self).items())
        return f"record({fields})"


def new_state(**fields: Any) -> Any:
    """Return a state with these fields. Each is a number or a NumPy array, and keeps its type."""
    ints = {name: value for name, value in fields.items() if type(value) is int}
    try:
        state = StateView(record(**fields | dict.fromkeys(ints, 0)), is_owner=True)
    except (TypeError, ValueError):
        return SimpleNamespace(**fields)  # Its fields hold anything, which serves the plain form.
    state._lists.extend(name for name, value in fields.items() if isinstance(value, list))
    for name, value in ints.items():
        setattr(state, name, value)
    return state


def loosened(state: StateView) -> SimpleNamespace:
    """Return the same state with fields that may hold anything, and with its lists as lists."""
    fields = fields_of(state.copy())
    return SimpleNamespace(**fields | {name: fields[name].tolist() for name in state._lists})


def fields_of(state: StateView) -> dict[str, Any]:
    return {name: getattr(state, name) for name in state.dtype.names or ()}


def field_words(state: StateView) -> dict[str, int]:
    """Return the words that each of its wide fields takes."""
    return {
        name: state.dtype[name].itemsize // 8
        for name in state.dtype.names or ()
        if state.dtype[name].kind == "S"
    }


def record_of(state: StateView, least_words: Mapping[str, int]) -> Record:
    """Return a new record of the state, in which these fields have at least so many words."""
    words = field_words(state)
    names = state.dtype.names or ()
    for name in least_words.keys() & names:
        words[name] = max(least_words[name], words.get(name, 1))
    if words == field_words(state):
        return clone(state._record)
    layout = [
        (name, f"S{8 * words[name]}" if name in words else state.dtype[name]) for name in names
    ]
    wider: Any = np.zeros(1, np.dtype((np.record, np.dtype(layout, align=True))))[0]
    for name, value in fields_of(state).items():
        setattr(StateView(wider), name, value)
    return clone(wider)


def _are_equal(one: dict[str, Any], other: dict[str, Any]) -> bool:
    if one.keys() != other.keys():
        return False
    return all(np.array_equal(one[name], other[name]) for name in one)


def _plain(name: str, value: Any) -> Any:
    """Return a number as one of Python's, or refuse what is no number."""
    if not isinstance(value, numbers.Real | np.bool_):
        raise TypeError(f"{name} holds a number, not {value!r}.")
    return value.item() if isinstance(value, np.generic) else value


def _whole(name: str, value: Any) -> int:
    if type(value) is int:
        return value
    number = _plain(name, value)
    if not (abs(number) < np.inf and number == int(number)):
        raise TypeError(f"{name} holds whole numbers, not {value}. Start it as 0.0 instead.")
    return int(number)


def _unchanged(name: str, dtype: np.dtype[Any], value: Any) -> Any:
    """Return the number to put in a field, or refuse one that the field would change."""
    number = _plain(name, value)
    if dtype.kind == "f":
        is_kept = isinstance(number, float) or float(dtype.type(number)) == number
    elif dtype.kind == "b":
        is_kept = number in (0, 1)
    else:
        number = _whole(name, value)
        is_kept = np.iinfo(dtype).min <= number <= np.iinfo(dtype).max
    if not is_kept:
        raise OverflowError(f"{name} is a {dtype}, which cannot hold {value}. Start it as an int.")
    return number


def _set_array(name: str, array: np.ndarray[Any, Any], value: Any) -> None:
    given = np.asarray(value)
    with np.errstate(invalid="ignore"):
        kept = given.astype(array.dtype)
    is_rounded = array.dtype.kind == "f" and given.dtype.kind == "f"
    if not is_rounded and not (kept == given).all():
        raise OverflowError(f"{name} is an array of {array.dtype}, which cannot hold these values.")
    array[...] = kept
