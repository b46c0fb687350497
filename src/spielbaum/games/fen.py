"""The parts that position texts share with chess's FEN."""

import re
from collections.abc import Iterable, Sequence

from spielbaum.support.errors import InputError, quote

EMPTY = "."


def write_rows(rows: Iterable[str]) -> str:
    """Join the rows with slashes, and write each run of empty points as its length."""
    return re.sub(r"\.+", lambda run: str(len(run[0])), "/".join(rows))


def split_fields(text: str, example: str) -> list[str]:
    """Split a position into as many fields as the example has. Missing ones are empty."""
    fields = "/".join(map(str.strip, text.split("/"))).split()
    count = len(example.split())
    if not 2 <= len(fields) <= count:
        raise InputError(f"{quote(text)} is not a position such as {example!r}.")
    return fields + [""] * (count - len(fields))


def read_rows(text: str, widths: Sequence[int], pieces: str) -> list[str]:
    """Return rows of `pieces` and dots. In the text, a number stands for so many empty points."""
    rows = text.upper().split("/")
    if len(rows) != len(widths):
        raise InputError(f"The position needs {len(widths)} rows, not {len(rows)}.")
    for index, width in enumerate(widths):
        where = f"Row {index + 1} of the position, {quote(rows[index])},"
        if not re.fullmatch(rf"[{pieces}.0-9]{{0,200}}", rows[index]):
            raise InputError(f"{where} must be {width} points of {', '.join(pieces)} and numbers.")
        rows[index] = re.sub(r"\d{1,3}", lambda run: EMPTY * int(run[0]), rows[index])
        if len(rows[index]) != width:
            raise InputError(f"{where} has {len(rows[index])} points, not {width}.")
    return rows
