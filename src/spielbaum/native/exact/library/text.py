"""Strings. A short one is a single word, so that comparing, joining and hashing it are quick."""

import operator
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from spielbaum.native.bits import shift_right, wrapping_add, wrapping_multiply
from spielbaum.native.exact.library.primitives import (
    Immutable,
    codes_at,
    guard,
    new_array,
    pointer_to,
    position,
    replaces,
    seldom_called,
    unsupported,
)
from spielbaum.native.exact.library.ranges import positions
from spielbaum.native.words import CODE_BITS, FIRST_SHIFT, SHORT_TEXT, head_of

_LENGTH = 15  # The bits of a short text's head that hold its length.
_ASCII = 128
_LAST_CODE = 0x10FFFF


@replaces(str)
@dataclass(frozen=True, eq=False)
class Text(Immutable):
    head: int
    """It is what `words.head_of` gives."""
    pointer: Any
    """A long text has its codes there."""

    def __len__(self) -> int:
        return self.head & _LENGTH if self.head >= 0 else ~self.head >> CODE_BITS

    def code_at(self, index: int) -> int:
        if self.head >= 0:
            return self.head >> FIRST_SHIFT - 7 * (index & 7) & _ASCII - 1
        return int(codes_at(self.pointer, len(self))[index])

    def codes(self) -> Iterator[int]:
        for index in range(len(self)):
            yield self.code_at(index)

    def __eq__(self, other: Any) -> bool:
        if not isinstance(other, str):
            return False
        text: Any = other
        if self.head < 0 and text.head < 0:
            return self.head == text.head and _has_at(self, text, 0)
        return bool(self.head == text.head)

    def __getitem__(self, index: Any) -> "Text":
        if not isinstance(index, slice):
            return _character(self.code_at(position(index, len(self))))
        first, step, count = positions(index, len(self))
        return self._part(first, count) if step == 1 else _picked(self, first, step, count)

    def _part(self, first: int, count: int) -> "Text":
        if self.head < 0:
            return _of_array(codes_at(self.pointer, len(self))[first:][:count])
        moved = wrapping_multiply(self.head & ~_LENGTH, 1 << 7 * (first & 7))
        kept = 2 ** (FIRST_SHIFT + 7) - (1 << FIRST_SHIFT + 7 - 7 * count)
        return _short(moved & kept | count)

    def __iter__(self) -> Iterator["Text"]:
        for code in self.codes():
            yield _character(code)

    def __contains__(self, part: Any) -> bool:
        return self.find(part) >= 0

    def __add__(self, other: Any) -> "Text":
        _require_text(other)
        length, more = self.head & _LENGTH, other.head & _LENGTH
        if self.head | other.head < 0 or length + more > SHORT_TEXT:
            return _joined(self, other)
        moved = shift_right(other.head ^ more, 7 * length & 63)
        return _short(wrapping_add(self.head | moved, more))

    def __mul__(self, times: Any) -> "Text":
        count = operator.index(times)
        if count * len(self) > SHORT_TEXT:
            return _of_codes(list(self.codes()) * count)
        repeated = _short(0)
        for _ in range(count if self else 0):
            repeated += self
        return repeated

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
        if self.head | other.head < 0:
            return _long_order(self, other)
        return wrapping_add(self.head, -other.head)

    # Searching

    def find(self, part: Any, start: Any = 0, /) -> int:
        _require_text(part)
        guard(start >= 0)
        for begin in range(start, len(self) - len(part) + 1):
            if self._has(part, begin):
                return begin
        return -1

    def _has(self, part: Any, begin: int) -> bool:
        """Tell whether the part stands at this place, where there is room for it."""
        if len(part) == 1:
            return bool(self.code_at(begin) == part.code_at(0))
        return _has_at(self, part, begin)

    def rfind(self, part: Any, /) -> int:
        _require_text(part)
        places = range(len(self) - len(part), -1, -1)
        return next((begin for begin in places if self._has(part, begin)), -1)

    def index(self, part: Any, start: Any = 0, /) -> int:
        if (found := self.find(part, start)) < 0:
            raise ValueError
        return found

    def count(self, part: Any, /) -> int:
        _require_text(part)
        found = begin = 0
        while begin + len(part) <= len(self):
            is_there = self._has(part, begin)
            found += is_there
            begin += max(len(part), 1) if is_there else 1
        return found

    def startswith(self, part: Any, /) -> bool:
        if isinstance(part, tuple):
            return any(self.startswith(each) for each in part)
        _require_text(part)
        return len(part) <= len(self) and self._has(part, 0)

    def endswith(self, part: Any, /) -> bool:
        if isinstance(part, tuple):
            return any(self.endswith(each) for each in part)
        _require_text(part)
        return len(part) <= len(self) and self._has(part, len(self) - len(part))

    # Joining and splitting

    def join(self, parts: Any, /) -> "Text":
        codes: list[int] = []
        for index, part in enumerate(list(parts)):
            _require_text(part)
            if index:
                codes.extend(self.codes())
            codes.extend(part.codes())
        return _of_codes(codes)

    def split(self, separator: Any = None, /) -> list["Text"]:
        if separator is None:
            blanked = _of_codes([32 if _is_blank(code) else code for code in self._ascii()])
            return [part for part in blanked.split(" ") if part]
        _require_text(separator)
        guard(len(separator) > 0)
        parts = []
        begin = 0
        while (found := self.find(separator, begin)) >= 0:
            parts.append(self._part(begin, found - begin))
            begin = found + len(separator)
        parts.append(self._part(begin, len(self) - begin))
        return parts

    def partition(self, separator: Any, /) -> tuple[Any, Any, Any]:
        guard(len(separator) > 0)
        if (found := self.find(separator)) < 0:
            return self, "", ""
        return self[:found], separator, self[found + len(separator) :]

    def replace(self, old: Any, new: Any, count: Any = -1, /) -> "Text":
        _require_text(new)
        parts = self.split(old)
        if not 0 <= operator.index(count) < len(parts) - 1:
            return Text.join(new, parts)
        return Text.join(old, [Text.join(new, parts[: count + 1]), *parts[count + 1 :]])

    def translate(self, table: Any, /) -> "Text":
        guard(type(table) is dict)
        codes = [table.get(code, code) for code in self.codes()]
        guard(all(type(code) is int and 0 <= code <= _LAST_CODE for code in codes))
        return _of_codes(codes)

    def removeprefix(self, part: Any, /) -> "Text":
        _require_text(part)
        return self[len(part) :] if self.startswith(part) else self

    def lstrip(self, letters: Any = None, /) -> "Text":
        while self and _is_stripped(self[0], letters):
            self = self[1:]
        return self

    def rstrip(self, letters: Any = None, /) -> "Text":
        while self and _is_stripped(self[-1], letters):
            self = self[:-1]
        return self

    def strip(self, letters: Any = None, /) -> "Text":
        return self.lstrip(letters).rstrip(letters)

    def ljust(self, width: Any, fill: Any = " ", /) -> Any:
        guard(len(fill) == 1)
        return self + fill * (operator.index(width) - len(self))

    def rjust(self, width: Any, fill: Any = " ", /) -> Any:
        guard(len(fill) == 1)
        return fill * (operator.index(width) - len(self)) + self

    def zfill(self, width: Any, /) -> Any:
        signs = int(self.startswith(("+", "-")))
        return self[:signs] + self[signs:].rjust(operator.index(width) - signs, "0")

    # Kinds of character. Beyond ASCII only Python knows them.

    def upper(self) -> "Text":
        return self._with_cases(True, False)

    def lower(self) -> "Text":
        return self._with_cases(False, True)

    def swapcase(self) -> "Text":
        return self._with_cases(True, True)

    def capitalize(self) -> "Text":
        return self[:1].upper() + self[1:].lower()

    def _with_cases(self, raises: bool, lowers: bool) -> "Text":
        changed = _short(0)
        for code in self._ascii():
            flips = (raises and _is_lower(code)) or (lowers and _is_upper(code))
            changed += _character(code ^ 32 * flips)
        return changed

    def isupper(self) -> bool:
        return any(map(_is_upper, self._ascii())) and not any(map(_is_lower, self._ascii()))

    def islower(self) -> bool:
        return any(map(_is_lower, self._ascii())) and not any(map(_is_upper, self._ascii()))

    def isdigit(self) -> bool:
        return len(self) > 0 and all(map(_is_digit, self._ascii()))

    isdecimal = isnumeric = isdigit

    def isalpha(self) -> bool:
        return len(self) > 0 and all(_is_lower(code | 32) for code in self._ascii())

    def isalnum(self) -> bool:
        return len(self) > 0 and all(each.isalpha() or each.isdigit() for each in self)

    def isspace(self) -> bool:
        return len(self) > 0 and all(map(_is_blank, self._ascii()))

    def _ascii(self) -> Iterator[int]:
        for code in self.codes():
            guard(code < _ASCII)
            yield code


class TextMember:
    """What a member of an enumeration that is derived from `str` has of it."""

    @property
    def head(self: Any) -> Any:
        return self.value.head

    @property
    def pointer(self: Any) -> Any:
        return self.value.pointer

    def __eq__(self: Any, other: Any) -> bool:
        return self is other if type(self) is type(other) else bool(self.value == other)

    __len__ = Text.__len__
    __iter__ = Text.__iter__
    __add__ = Text.__add__
    code_at = Text.code_at
    codes = Text.codes


def _is_upper(code: int) -> bool:
    return 65 <= code <= 90


def _is_lower(code: int) -> bool:
    return 97 <= code <= 122


def _is_digit(code: int) -> bool:
    return 48 <= code <= 57


def _is_blank(code: int) -> bool:
    return 9 <= code <= 13 or 28 <= code <= 32


def _is_stripped(character: Text, letters: Any) -> bool:
    return character.isspace() if letters is None else character in letters


def _require_text(value: Any) -> None:
    if not isinstance(value, str):
        unsupported("Compiled code can do this only with a text.")


# Making texts


def _short(head: int) -> Text:
    return Text(head, pointer_to(None))


def _character(code: int) -> Text:
    return _short(code << FIRST_SHIFT | 1) if 0 <= code < _ASCII else _rare_character(code)


@seldom_called
def _rare_character(code: int) -> Text:
    return _of_array(np.full(1, code, np.uint32))


@seldom_called
def _of_array(codes: Any) -> Text:
    """Return the text of these codes, which must have no gaps and never change."""
    if len(codes) > SHORT_TEXT or any(code >= _ASCII for code in codes):
        return Text(~(len(codes) << CODE_BITS | int(codes[0])), pointer_to(codes))
    head = len(codes)
    for index in range(len(codes)):
        head |= int(codes[index]) << FIRST_SHIFT - 7 * index
    return _short(head)


def _of_codes(codes: list[int]) -> Text:
    return _of_array(np.array(codes, np.uint32))


@seldom_called
def _picked(text: Text, first: int, step: int, count: int) -> Text:
    codes = new_array(count, np.uint32)
    for index in range(count):
        codes[index] = text.code_at(first + index * step)
    return _of_array(codes)


@seldom_called
def _joined(one: Text, other: Text) -> Text:
    codes = new_array(len(one) + len(other), np.uint32)
    for index in range(len(one)):
        codes[index] = one.code_at(index)
    for index in range(len(other)):
        codes[len(one) + index] = other.code_at(index)
    return _of_array(codes)


# Comparing texts character by character


@seldom_called
def _has_at(text: Text, part: Text, begin: int) -> bool:
    return all(text.code_at(begin + index) == part.code_at(index) for index in range(len(part)))


@seldom_called
def _long_order(one: Text, other: Text) -> int:
    for index in range(min(len(one), len(other))):
        if difference := one.code_at(index) - other.code_at(index):
            return difference
    return len(one) - len(other)


# Between texts and numbers


@replaces(head_of)
def _head_of(text: Text) -> int:
    return text.head


@replaces(ord)
def _ord(character: Any, /) -> Any:
    _require_text(character)
    guard(len(character) == 1)
    return character.code_at(0)


@replaces(chr)
def _chr(code: Any, /) -> Text:
    guard(0 <= operator.index(code) <= _LAST_CODE)
    return _character(operator.index(code))


def as_text(value: Any) -> Any:
    """Return what `str` gives."""
    if type(value) is str:
        return value
    if value is None or type(value) is bool:
        return "None" if value is None else "True" if value else "False"
    if not (type(value) is int or isinstance(value, np.integer)):
        unsupported("Compiled code makes texts only of words and whole numbers.")
    number = int(value)
    return _character(48 + operator.index(number)) if 0 <= number <= 9 else _digits_of(number)


@seldom_called
def _digits_of(number: int) -> Any:
    text: Any = ""
    rest = abs(number)
    while rest:
        text = _character(48 + operator.index(rest % 10)) + text
        rest //= 10
    return "-" + text if number < 0 else text


def as_whole_number(text: Any) -> Any:
    """Return what `int` gives for a text of digits, which may follow a sign."""
    signs = int(len(text) > 1 and text.code_at(0) in (43, 45))
    guard(len(text) > 0)
    number = 0
    for index in range(signs, len(text)):
        guard(_is_digit(code := text.code_at(index)))
        number = operator.add(operator.mul(number, 10), code - 48)
    return -number if text.code_at(0) == 45 else number


def formatted(value: Any, width: int, fill: str, side: str, kind: str) -> Any:
    """Return what `format` gives. `side` is "=" for zeros, and `kind` is "d", "s" or nothing."""
    if type(value) is str:
        guard(kind != "d" and side != "=")
        return value.rjust(width, fill) if side == ">" else value.ljust(width, fill)
    guard(kind != "s" and value is not None and type(value) is not bool)
    text = as_text(value)
    if side == "=":
        return text.zfill(width)
    return text.ljust(width, fill) if side == "<" else text.rjust(width, fill)


@replaces(str.maketrans)
def _maketrans(old: Any, new: Any, /) -> dict[int, int]:
    _require_text(old)
    _require_text(new)
    return {ord(one): ord(other) for one, other in zip(old, new, strict=True)}


@replaces(bin)
def _bin(number: Any, /) -> Any:
    guard(isinstance(number, int | np.integer))
    size = operator.abs(int(number))
    places = range(max(size.bit_length(), 1))
    codes = [48 + (size >> place & 1) for place in reversed(places)]
    prefix: Any = "-0b" if number < 0 else "0b"
    return prefix + _of_codes(codes)
