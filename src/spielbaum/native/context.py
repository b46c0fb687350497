"""What a user's machine code needs while it runs: a heap, and a way back to Python."""

import contextlib
import ctypes
import sys
from collections.abc import Callable, Iterator

from spielbaum.native.context_fields import FIELDS, STARTS_PER_WORD
from spielbaum.native.memory import Array, address_of, blank, blanks
from spielbaum.support.machine import IN_A_BROWSER, usable_memory

# A game's method seldom needs more bytes, so its heap is seldom collected. In a browser it never
# is, since the collector cannot see WebAssembly's variables. There a full heap is a fault.
_FIRST_HOLE = 2**25 if IN_A_BROWSER else 2**20
_SMALLEST_HEAP = 2**24
_MOST_KEPT = 2**26  # A heap that has grown beyond this is given back after its search.
_RUN_PLAIN = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_char_p, ctypes.c_int64, ctypes.c_void_p)

PlainRunner = Callable[[str, int, int], None]
"""It takes a method's name, the fault, and the address of the words for result and arguments."""


class PlainPythonRaisedError(Exception):
    """A kernel ends with this if a call back to Python has raised. The context has the error."""


class _Fields(ctypes.Structure):
    """A context's record for each call of a kernel, since NumPy's attributes are far slower."""

    _fields_ = tuple((name, ctypes.c_int64) for name in FIELDS)


class Context:
    """A heap and a way back to Python, which serve one call of a kernel at a time."""

    def __init__(self) -> None:
        self.record = blank(**FIELDS)
        self.address = address_of(self.record)
        self._fields = _Fields.from_address(self.address)
        self.plain_runner: PlainRunner | None = None
        self.error: BaseException = MemoryError()
        """What plain Python has last raised in the place of machine code."""
        self._callback = _RUN_PLAIN(self._run_plain)
        self.record.run_plain = ctypes.cast(self._callback, ctypes.c_void_p).value
        self.memory = _reserved(_FIRST_HOLE if IN_A_BROWSER else int(usable_memory()) // 4)
        heap, starts, pending = self.memory
        self.record.heap = self.record.top = heap.ctypes.data
        self.record.limit = self.record.used_end = heap.ctypes.data + _FIRST_HOLE
        self.record.heap_end = heap.ctypes.data + heap.nbytes
        self.record.starts = starts.ctypes.data
        self.record.pending = pending.ctypes.data

    @contextlib.contextmanager
    def serving(self, plain_runner: PlainRunner | None) -> Iterator["Context"]:
        """Be ready for one call of a kernel."""
        self.plain_runner = plain_runner
        self._fields.message = 0
        self._fields.most_depth = sys.getrecursionlimit()
        try:
            yield self
        finally:
            self.plain_runner = None

    def _run_plain(self, name: bytes, fault: int, words: int) -> int:
        try:
            assert self.plain_runner is not None
            self.plain_runner(name.decode(), fault, words)
        except BaseException as error:  # It cannot pass through machine code.
            self.error = error
            return 1
        return 0

    @property
    def used_bytes(self) -> int:
        return int(self._fields.used_end - self._fields.heap)

    @property
    def message(self) -> str:
        """The class and the text of the exception that a `raise` statement has named, if any."""
        address = int(self.record.message)
        return ctypes.string_at(address).decode() if address else ""


_idle: list[Context] = []


@contextlib.contextmanager
def borrowed_context(plain_runner: PlainRunner | None = None) -> Iterator[Context]:
    """Lend an idle context, or a new one, for the time of one call."""
    try:
        context = _idle.pop()
    except IndexError:
        context = Context()
    try:
        with context.serving(plain_runner):
            yield context
    finally:
        if context.used_bytes <= _MOST_KEPT:
            _idle.append(context)
        else:
            context.memory.clear()  # Or it would stay until Python's own collector runs.


def _reserved(size: int) -> list[Array]:
    """Return a heap and the collector's two tables. They take no memory until they are used."""
    words = size // 8
    counts = words, words // STARTS_PER_WORD + 1, words // 2
    try:
        return [blanks(blank(word="i8"), count) for count in counts]
    except MemoryError:
        if size <= _SMALLEST_HEAP:
            raise
    return _reserved(size // 4)  # The system limits even the addresses that a process may reserve.
