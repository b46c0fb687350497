"""Mistakes in a user's code, each cut down to a file, a line and a cause."""

import linecache
import traceback
from collections.abc import Collection
from types import FunctionType
from typing import NamedTuple

from spielbaum.support.errors import GameError, SpielbaumError


class Obstacle(NamedTuple):
    """Something that cannot be compiled."""

    file: str
    line: int
    advice: str

    def __str__(self) -> str:
        return str(mistake_at(*self))


class BeginAgainError(SpielbaumError):
    """Machine code cannot go on. The cause has been noted, so a new try will get further."""


class CannotCompileError(Exception):
    """A user's code has obstacles, so its kernel must run as plain Python."""

    def __init__(self, obstacles: list[Obstacle]) -> None:
        self.obstacles = obstacles


def source_line(file: str, line: int) -> str:
    linecache.checkcache(file)  # In a notebook, the file may have been edited since.
    return linecache.getline(file, line).strip()


def mistake_at(file: str, line: int, cause: str) -> GameError:
    """Return the error that names a line of a user's file, and quotes it."""
    source = source_line(file, line)
    return GameError(f"{file}, line {line}: {cause}" + (f"\n    {source}" if source else ""))


def miscompiled(method: FunctionType) -> Obstacle:
    """Return the obstacle for a method whose machine code has been seen to differ from Python."""
    code = method.__code__
    advice = (
        f"Compiled, `{code.co_name}` differs from Python. If it depends on nothing but the state, "
        "that is Spielbaum's fault; please report it."
    )
    return Obstacle(code.co_filename, code.co_firstlineno, advice)


def mistake_in(error: Exception, files: Collection[str]) -> GameError:
    """Return an exception as a mistake, at the last line that it has passed in the files."""
    text = str(error).strip()[:300]
    cause = text if isinstance(error, GameError) else f"{type(error).__name__}: {text}".rstrip(": ")
    is_numpys = isinstance(error, FloatingPointError) or "Python int" in text
    if is_numpys and "overflow" in cause.lower():
        cause += ". Put int(...) round a value that comes from an array."
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        if frame.filename in files:
            return mistake_at(frame.filename, frame.lineno or 1, cause)
    return GameError(f"{', '.join(sorted(files))}: {cause}")
