"""Why and where a user's machine code has ended early. It returns both as one number."""

import ast
import enum
import zlib
from collections import Counter
from collections.abc import Iterable
from types import FunctionType

from spielbaum.native.mistakes import Obstacle

CAUSE_BITS = 8
_COLUMN_BITS = 11
_LINE_BITS = 20
_NAME_BITS = 12


class Cause(enum.IntEnum):
    """Why machine code has ended early. It stands in the lowest bits of a fault."""

    GUARD = 1
    """Only plain Python can tell what happens next."""
    OVERFLOW = enum.auto()
    """An integer needs more bits."""
    NEGATIVE_POWER = enum.auto()
    """A power of integers has turned out to be a fraction."""
    CHANGED_CONSTANT = enum.auto()
    ENDLESS_LOOP = enum.auto()
    DEEP_RECURSION = enum.auto()
    NO_MEMORY = enum.auto()
    RAISED = enum.auto()
    """The code has raised an exception that is none of those below, or has formatted its text."""
    RAISED_IN_KERNEL = enum.auto()
    INDEX_ERROR = enum.auto()
    KEY_ERROR = enum.auto()
    VALUE_ERROR = enum.auto()
    ZERO_DIVISION = enum.auto()
    ASSERTION = enum.auto()


EXCEPTIONS: dict[Cause, type[Exception]] = {
    Cause.INDEX_ERROR: IndexError,
    Cause.KEY_ERROR: KeyError,
    Cause.VALUE_ERROR: ValueError,
    Cause.ZERO_DIVISION: ZeroDivisionError,
    Cause.ASSERTION: AssertionError,
}
"""With these causes Python is sure to raise that exception, so compiled code can catch them."""
WIDENING = Cause.OVERFLOW, Cause.NEGATIVE_POWER
"""With these causes, compiling again with a wider type at that place avoids the fault."""
MOST_LEVELS = 4  # Each doubles an integer's bits, which makes 1,024 at most.
IN_THE_STATE = "Keep what changes in the state, or in a local variable."
ADVICE = {
    Cause.GUARD: "For some values here, only Python itself is sure to be exact.",
    Cause.OVERFLOW: "An integer here has outgrown its bits. If it is a key, mask it to 64 bits.",
    Cause.NEGATIVE_POWER: "A power here has a negative exponent. Write its base as a float.",
    Cause.DEEP_RECURSION: "This recursion goes too deep for compiled code. Use a list as a stack.",
    Cause.CHANGED_CONSTANT: f"What stands outside the methods is a constant. {IN_THE_STATE}",
}


def widen(levels: Counter[int], faults: set[int]) -> bool:
    """Count the faults that a wider type would avoid, and tell whether there are any."""
    curable = [each for each in faults if cause_of(each) in WIDENING and levels[each] < MOST_LEVELS]
    levels.update(curable)
    return bool(curable)


def place_of(function: FunctionType, node: ast.expr | ast.stmt) -> int:
    """Return the bits of a fault that tell its place.

    They name no file, since the machine code serves every copy of it.
    """
    place: int = _name_bits(function) << _LINE_BITS | node.lineno % 2**_LINE_BITS
    for column in (node.col_offset, node.end_col_offset or 0):
        place = place << _COLUMN_BITS | column % 2**_COLUMN_BITS
    return place << CAUSE_BITS


def cause_of(fault: int) -> Cause:
    return Cause(fault % 2**CAUSE_BITS)


def locate(fault: int, functions: Iterable[FunctionType], advice: str) -> Obstacle:
    """Return the fault's file and line. It has arisen in one of the functions."""
    name_bits, line = divmod(fault >> CAUSE_BITS + 2 * _COLUMN_BITS, 2**_LINE_BITS)

    def likelihood(function: FunctionType) -> tuple[bool, bool, int]:
        first_line = function.__code__.co_firstlineno
        return _name_bits(function) == name_bits, first_line <= line, first_line

    code = max(functions, key=likelihood).__code__
    return Obstacle(code.co_filename, line or code.co_firstlineno, advice)


def _name_bits(function: FunctionType) -> int:
    return zlib.crc32(function.__code__.co_name.encode()) % (1 << _NAME_BITS)
