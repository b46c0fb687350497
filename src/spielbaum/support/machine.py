"""The cores and memory that this process may use, and the pauses of its garbage collector."""

import contextlib
import gc
import math
import os
import sys
from collections.abc import Iterator

from spielbaum.support import container
from spielbaum.support.errors import InputError
from spielbaum.support.options import Number, require
from spielbaum.support.units import show_size

MOST_THREADS = 4096
RARELY = 500_000
"""The number of new objects after which garbage is collected, where it is done rarely."""
IN_A_BROWSER = sys.platform == "emscripten"
_MEMORY_IN_A_BROWSER = 2**29  # There all that is reserved is also taken.


def thread_count(wanted: int | None) -> int:
    """Return the number asked for, or else the cores that this process may use."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    usable = 1 if IN_A_BROWSER else math.ceil(min(cores or 1, container.core_limit()))
    return int(require("threads", wanted, Number(1, most_threads())) or usable)


def most_threads() -> int:
    """Return the limit on threads. Each has its own buffers, so more would only fill memory."""
    return min(max(4 * (os.cpu_count() or 1), 16), MOST_THREADS)


def default_memory(usual: int) -> int:
    """Return the usual size, or less in a small container, so that a few players fit in it."""
    limit = _MEMORY_IN_A_BROWSER if IN_A_BROWSER else container.memory_limit()
    return int(max(min(usual, limit / 8) // 2**20, 1)) * 2**20


def require_memory(size: int, threads: int = 1) -> None:
    """Refuse more than is free. The system would grant it, and kill the process later."""
    free = _MEMORY_IN_A_BROWSER if IN_A_BROWSER else _free_memory()
    if size * threads > free:
        wanted = show_size(size) + (f" on each of {threads} threads" if threads > 1 else "")
        raise InputError(f"A memory of {wanted} is more than the {free >> 20:,}MB that are free.")


def _free_memory() -> int:
    import psutil

    allowed = container.memory_limit() - psutil.Process().memory_info().rss
    return int(max(min(psutil.virtual_memory().available, allowed), 0))


@contextlib.contextmanager
def short_pauses() -> Iterator[None]:
    """Hide what exists now from the collector, whose pass over it takes 15 to 85 ms."""
    gc.freeze()
    try:
        yield
    finally:
        gc.unfreeze()


@contextlib.contextmanager
def rare_collections() -> Iterator[None]:
    """Collect garbage rarely. Among Numba's many objects it would take a fifth of the time."""
    usual = gc.get_threshold()
    gc.set_threshold(RARELY)
    try:
        yield
    finally:
        gc.set_threshold(*usual)


def usable_memory() -> float:
    """Return the bytes of the machine's memory, or of the container's if that is less."""
    import psutil

    return float(min(psutil.virtual_memory().total, container.memory_limit()))
