"""A flag by which a wait deep inside a job sees that nobody wants the job's result any more."""

import contextvars
import threading

CANCELLED: contextvars.ContextVar[threading.Event] = contextvars.ContextVar("cancelled")


def is_cancelled() -> bool:
    event = CANCELLED.get(None)
    return event is not None and event.is_set()
