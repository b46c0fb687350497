"""How a wait deep inside a job sees that nobody wants the job's result any more."""

import contextvars
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, wait
from typing import TypeVar

T = TypeVar("T")
_POLL = 0.05
_left_behind: list[threading.Event] = []
CANCELLED: contextvars.ContextVar[threading.Event] = contextvars.ContextVar("cancelled")


def is_cancelled() -> bool:
    event = CANCELLED.get(None)
    return event is not None and event.is_set()


def unless_interrupted(work: Callable[[], T]) -> T:
    """Return the result of work that cannot be stopped. After Ctrl-C it goes on unawaited."""
    if is_cancelled():
        raise KeyboardInterrupt
    pool = ThreadPoolExecutor(1, "spielbaum")
    finished = threading.Event()

    def work_and_say_so() -> T:
        try:
            return work()
        finally:
            finished.set()

    try:
        future = pool.submit(work_and_say_so)  # Ctrl-C may come before this has returned.
        pool.shutdown(wait=False)
        while not wait([future], _POLL).done:
            if is_cancelled():
                raise KeyboardInterrupt
    except KeyboardInterrupt:
        _left_behind.append(finished)
        raise
    return future.result()


def has_work_left_behind() -> bool:
    """Tell whether Python would have to wait for such work before it could exit."""
    return not all(finished.is_set() for finished in _left_behind)
