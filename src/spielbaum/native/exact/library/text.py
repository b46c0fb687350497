"""Strings and bytes, each a view of an array of codes."""

import operator
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from spielbaum.native.exact.library.primitives import (
    Immutable,
    guard,
    new_array,
    position,
    read_only,
    replaces,
    unsupported,
)


@dataclass(frozen=True, eq=False)
class _Codes(Immutable):
    """What strings and bytes have in common."""

    codes: Any

    def __len__(self) -> int:
        return len(self.codes)

    def __eq__(self, other: Any) -> bool:
        if type(other) is not type(self):
            return False
        return len(self) == len(other) and self._has_at(other, 0)

    def _has_at(self, part: Any, begin: int) -> bool:
        for index in range(len(part)):
            if self.codes[begin + index] != part.codes[index]:
                return False
        return True

    def _joined_codes(self, other: Any) -> Any:
        if type(other) is not type(self):
            unsupported("Python adds a text only to a text.")
        joined = new_array(len(self) + len(other), self.codes.dtype)
        for index in range(len(self)):
            joined[index] = self.codes[index]
        for index in range(len(other)):
            joined[len(self) + index] = other.codes[index]
        return read_only(joined)


@replaces(bytes)
class Bytes(_Codes):
    def __iter__(self) -> Iterator[int]:
        for code in self.codes:
            yield int(code)

    def __add__(self, other: Any) -> "Bytes":
        return Bytes(self._joined_codes(other))


@replaces(str)
class Text(_Codes):
    def __getitem__(self, index: Any) -> "Text":
        if isinstance(index, slice):
            return Text(self.codes[index])
        return Text(self.codes[position(index, len(self)) :][:1])

    def __iter__(self) -> Iterator["Text"]:
        for index in range(len(self)):
            yield self[index]

    def __contains__(self, part: Any) -> bool:
        return self.find(part) >= 0

    def __add__(self, other: Any) -> "Text":
        return Text(self._joined_codes(other))

    def __mul__(self, times: Any) -> "Text":
        empty: Any = ""
        return Text.join(empty, [self] * operator.index(times))

    __rmul__ = __mul__

    def __lt__(self, other: Any) -> bool:
        return self._order(other) < 0

    def __le__(self, other: Any) -> bool:
        return self._order(other) <= 0

    def __gt__(self, other: Any) -> bool:
        return self._order(other) > 0

    def __ge__(self, other: Any) -> bool:
        return self._order(other) >= 0

    def _order(self, other: Any) -> int:
        """Return a negative number if this text comes first, and 0 if the two are equal."""
        _require_text(other)
        for mine, theirs in zip(self.codes, other.codes, strict=False):
            if mine != theirs:
                return int(mine) - int(theirs)
        return len(self) - len(other)

    def find(self, part: Any, /) -> int:
        _require_text(part)
        for begin in range(len(self) - len(part) + 1):
            if self._has_at(part, begin):
                return begin
        return -1

    def index(self, part: Any, /) -> int:
        if (found := self.find(part)) < 0:
            raise ValueError
        return found

    def count(self, part: Any, /) -> int:
        _require_text(part)
        found = begin = 0
        while begin + len(part) <= len(self):
            is_there = self._has_at(part, begin)
            found += is_there
            begin += max(len(part), 1) if is_there else 1
        return found

    def startswith(self, part: Any, /) -> bool:
        _require_text(part)
        return len(part) <= len(self) and self._has_at(part, 0)

    def endswith(self, part: Any, /) -> bool:
        _require_text(part)
        return len(part) <= len(self) and self._has_at(part, len(self) - len(part))

    def join(self, parts: Any, /) -> "Text":
        codes = []
        for index, part in enumerate(list(parts)):
            _require_text(part)
            if index:
                codes.extend(self.codes)
            codes.extend(part.codes)
        return _text_of(codes)

    def split(self, separator: Any, /) -> list["Text"]:
        _require_text(separator)
        guard(len(separator) > 0)
        parts, rest = [], self
        while (found := rest.find(separator)) >= 0:
            parts.append(rest[:found])
            rest = rest[found + len(separator) :]
        parts.append(rest)
        return parts

    def replace(self, old: Any, new: Any, /) -> "Text":
        _require_text(new)
        return Text.join(new, self.split(old))

    def upper(self) -> "Text":
        return _text_of([code - 32 if 97 <= code <= 122 else code for code in self._ascii()])

    def lower(self) -> "Text":
        return _text_of([code + 32 if 65 <= code <= 90 else code for code in self._ascii()])

    def isupper(self) -> bool:
        return self == self.upper() and self != self.lower()

    def islower(self) -> bool:
        return self == self.lower() and self != self.upper()

    def isdigit(self) -> bool:
        return all(48 <= code <= 57 for code in self._ascii()) and len(self) > 0

    def _ascii(self) -> Iterator[int]:
        for code in self.codes:
            guard(code < 128)
            yield int(code)


def _require_text(value: Any) -> None:
    if not isinstance(value, str):
        unsupported("Compiled code can do this only with a text.")


def _text_of(codes: Any) -> Text:
    return Text(read_only(np.array(codes, np.uint32)))


@replaces(ord)
def _ord(character: Any, /) -> int:
    _require_text(character)
    guard(len(character) == 1)
    return int(character.codes[0])


@replaces(chr)
def _chr(code: Any, /) -> Text:
    guard(0 <= operator.index(code) <= 0x10FFFF)
    return _text_of((operator.index(code),))


def as_text(value: Any) -> Any:
    """Return what `str` gives."""
    if isinstance(value, str):
        return value
    if not (type(value) is int or isinstance(value, np.integer)):
        unsupported("Compiled code makes a text only of a whole number. Leave it to `move_text`.")
    rest = abs(int(value))
    codes: list[int] = []
    while rest or not codes:
        codes.append(48 + rest % 10)
        rest //= 10
    if value < 0:
        codes.append(45)
    return _text_of(codes[::-1])


def as_whole_number(text: Any) -> Any:
    """Return what `int` gives for a text of digits."""
    guard(text.isdigit())
    number = 0
    for code in text.codes:
        number = operator.add(operator.mul(number, 10), int(code) - 48)
    return number
