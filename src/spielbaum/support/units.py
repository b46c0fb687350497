"""Durations and sizes as people type and read them."""

import re

from spielbaum.support.errors import InputError, quote

SECONDS = {"ms": 0.001, "s": 1.0, "m": 60.0, "min": 60.0, "h": 3600.0, "d": 86400.0}
BYTES = {"b": 1, "kb": 2**10, "mb": 2**20, "gb": 2**30}
LONGEST = 365 * SECONDS["d"]
_QUANTITY = re.compile(r"\s*(\d{1,20}+\.?\d{0,20}+(?:e-?\d{1,2})?|\.\d+)\s*+([a-z]*)\s*")


def parse_duration(value: str | float) -> float:
    """Return the seconds in `20ms`, `30s`, `5m`, `1h30m` or a bare number of seconds."""
    seconds = 0.0
    parts = re.split(r"(?<=[dhmn]) ?(?=\d)", str(value).lower(), maxsplit=3)
    bare = "s" if len(parts) == 1 else ""  # 1h30 could mean minutes.
    for match in map(_QUANTITY.fullmatch, parts):
        if not match or (match[2] or bare) not in SECONDS:
            raise InputError(f"{quote(value)} is not a duration such as 20ms, 30s, 5m or 1h30m.")
        seconds += float(match[1]) * SECONDS[match[2] or bare]
    if not 0 < seconds <= LONGEST:
        raise InputError(f"A duration must be above zero and at most a year, not {quote(value)}.")
    return seconds


def parse_size(text: str) -> int:
    """Return the bytes in `512KB`, `64MB` or `2GB`. A kilobyte is 1,024 bytes."""
    match = _QUANTITY.fullmatch(text.lower().replace("ib", "b"))
    if not match or match[2] not in BYTES:
        raise InputError(f"{quote(text)} is not a size such as 64MB or 2GB.")
    return int(float(match[1]) * BYTES[match[2]])


def show_duration(seconds: float) -> str:
    """Return the shortest text that `parse_duration` reads back."""
    for unit in ("h", "m"):
        if seconds % SECONDS[unit] == 0:
            return f"{seconds / SECONDS[unit]:g}{unit}"
    return f"{seconds:g}s" if seconds >= 1 else f"{seconds * 1000:g}ms"


def show_size(size: int) -> str:
    """Return the shortest text that `parse_size` reads back."""
    unit = next(unit for unit in reversed(BYTES) if size % BYTES[unit] == 0)
    return f"{size // BYTES[unit]}{unit.upper()}"


def counted(count: int, noun: str) -> str:
    """Return a count with its noun, such as `1 move` or `2 moves`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
