"""The flag by which one thread ends another's kernel."""

import contextlib
import threading
import time
import weakref
from collections.abc import Iterator

import numpy as np

from spielbaum.native.memory import CACHE_LINE, Array
from spielbaum.support.machine import IN_A_BROWSER


class StopFlag:
    """A flag whose `cell` a kernel can poll with `stopped`."""

    def __init__(self, cell: Array | None = None) -> None:
        self.cell = np.zeros(2 * CACHE_LINE, np.uint8)[CACHE_LINE:] if cell is None else cell
        self._children: weakref.WeakSet[StopFlag] = weakref.WeakSet()
        self._lock = threading.RLock()  # A signal handler may set it too.

    def set(self) -> None:
        with self._lock:
            self.cell[0] = 1
            for child in self._children:
                child.set()

    def set_after(self, seconds: float) -> threading.Timer:
        timer = threading.Timer(min(seconds, threading.TIMEOUT_MAX), self.set)
        timer.daemon = True
        timer.start()
        return timer

    def child(self, cell: Array | None = None) -> "StopFlag":
        """Return a flag for a part of the work. It is set with this one, or can be set alone."""
        child = StopFlag(cell)
        with self._lock:
            child.cell[0] = self.cell[0]
            self._children.add(child)
        return child

    @contextlib.contextmanager
    def child_for(self, seconds: float | None) -> Iterator["StopFlag"]:
        """Yield a child that is also set after so many seconds, if they are given."""
        child = self.child()
        timer = None if seconds is None else child.set_after(seconds)
        try:
            yield child
        finally:
            if timer:
                timer.cancel()

    def __bool__(self) -> bool:
        return stopped(self.cell)


def stopped(cell: Array) -> bool:
    """Tell whether the flag is set. Compiled, the load is atomic, so a loop always repeats it."""
    if IN_A_BROWSER:
        time.sleep(0)  # There a thread runs until it lets the others have a turn.
    return bool(cell[0])
