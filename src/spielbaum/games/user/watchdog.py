"""End a call of a user's method in plain Python that would never return."""

import ctypes
import functools
import os
import sys
import threading
import time
from collections.abc import Callable
from typing import Any

GLANCES = 12  # A call is endless once it has been seen this often, with the process at work.
_INTERVAL = 0.25
_calls: dict[int, list[int]] = {}  # How often each thread's present call has been seen.


class EndlessError(Exception):
    """This is raised within a call that has run for too long."""

    def __str__(self) -> str:
        return "this does not end"


def watched(method: Callable[..., Any]) -> Callable[..., Any]:
    """Wrap a method so that it raises `EndlessError` if it runs for too long."""

    def call(*arguments: Any) -> Any:
        if sys.gettrace():  # A debugger.
            return method(*arguments)
        _start_watching(os.getpid())
        thread = threading.get_ident()
        _calls[thread] = [0]
        try:
            return method(*arguments)
        finally:
            del _calls[thread]

    return call


@functools.cache
def _start_watching(process: int) -> None:
    """Start the thread once in each process, since it does not survive a fork."""
    threading.Thread(target=_watch, name="spielbaum-watchdog", daemon=True).start()


def _watch() -> None:
    while True:
        worked = time.process_time()
        while time.process_time() - worked < _INTERVAL:
            time.sleep(_INTERVAL)
        calls = _calls.copy()
        for thread, seen in calls.items():
            seen[0] += 1
            if seen[0] > GLANCES * len(calls):  # The calls take turns with the GIL.
                seen[0] = 0
                interrupt = ctypes.pythonapi.PyThreadState_SetAsyncExc
                interrupt(ctypes.c_ulong(thread), ctypes.py_object(EndlessError))
