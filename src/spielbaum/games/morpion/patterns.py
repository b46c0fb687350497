"""Start patterns: the cross, and grids of `X` and `.` from a file or in one row of text."""

import os
import re

from spielbaum.games.morpion.board import Point
from spielbaum.support.errors import InputError, quote
from spielbaum.support.files import decode, read_bytes, typed_path
from spielbaum.support.options import Kind

Pattern = frozenset[Point]
ANY: Pattern = frozenset()  # The dots are left to the search.
LARGEST_SIDE = 1000
MOST_DOTS = 10_000
_DOTS = "XxOo*"
_BLANKS = ". \N{NO-BREAK SPACE}"
_INLINE = re.compile(r"[XxOo*./]+|(?i:any)")


def cross(length: int) -> Pattern:
    """Return the outline of a Greek cross whose sides have `length` - 1 dots."""
    side = length - 2
    arm = range(side, 2 * side + 1)
    beside = [at for at in range(3 * side + 1) if not side < at < 2 * side]
    flat = {(x, y) for x in arm for y in (0, 3 * side)}
    flat |= {(x, y) for x in beside for y in (side, 2 * side)}
    return frozenset(flat | {(y, x) for x, y in flat})


def read_rows(rows: list[str]) -> Pattern:
    if len(rows) > LARGEST_SIDE or any(len(row.rstrip()) > LARGEST_SIDE for row in rows):
        raise InputError(f"a start pattern is at most {LARGEST_SIDE:,} points wide and high.")
    rows = [row.rstrip() for row in rows]
    if _is_spaced_out(rows):
        raise InputError(
            "the start pattern has a space between its points, which would count as a point too. "
            "Remove the spaces, or write . for each point that has no dot."
        )
    dots = set()
    for y, row in enumerate(rows):
        for x, mark in enumerate(row):
            if mark in _DOTS:
                dots.add((x, y))
            elif mark not in _BLANKS:
                raise InputError(
                    f"row {y + 1}, column {x + 1} of the start pattern holds {quote(mark)}. "
                    "Write X for a dot, and . or a space for none."
                )
        if len(dots) > MOST_DOTS:
            raise InputError(f"a start pattern has at most {MOST_DOTS:,} dots.")
    if not dots:
        raise InputError("the start pattern has no dot.")
    return frozenset(dots)


def _is_spaced_out(rows: list[str]) -> bool:
    """Return whether every second column is blank, as in `X X . X`."""
    gaps = any(" " in row.lstrip() for row in rows)
    return gaps and any(not any(row[first::2].strip() for row in rows) for first in (0, 1))


class PatternKind(Kind):
    def parse(self, text: str) -> Pattern:
        return ANY if text.lower() == "any" else read_rows(text.split("/"))

    def parse_typed(self, text: str) -> Pattern:
        if _INLINE.fullmatch(text) and not os.path.isfile(text):  # noqa: PTH113 (long names)
            return self.parse(text)
        return read_rows(decode(read_bytes(typed_path(text))).splitlines())

    def show(self, value: Pattern) -> str:
        if value == ANY:
            return "any"
        rows: list[set[int]] = [set() for _ in range(max(y for _, y in value) + 1)]
        for x, y in value:
            rows[y].add(x)
        return "/".join(
            "".join("X" if x in row else "." for x in range(max(row, default=0) + 1))
            for row in rows
        )

    def __str__(self) -> str:
        return "a file, rows such as .XX./X..X, or any"
