"""A Dask worker's side of `cluster`: it keeps actors between their slices.

Arguments and results travel as bytes, which Dask has no need to look into.
"""

import pickle
import time
from collections.abc import Generator
from typing import Any

from spielbaum.native import StopFlag
from spielbaum.parallel.executor import close_actor

_ABANDONED = 600.0  # Seconds without a call, after which its client is taken to have been killed.
_actors: dict[str, Any] = {}
_idle_since: dict[str, float] = {}


def create(key: str, message: bytes) -> bytes:
    for other, since in list(_idle_since.items()):
        if time.monotonic() > since + _ABANDONED:
            forget(other)
    make, order = pickle.loads(message)
    _actors[key] = make(order, StopFlag())
    _idle_since[key] = time.monotonic()
    return pickle.dumps(None)


def call(key: str, message: bytes) -> bytes | None:
    """Call an actor's method. Return None if there is no such actor here."""
    if _idle_since.pop(key, None) is None:
        return None
    name, arguments = pickle.loads(message)
    try:
        result = getattr(_actors[key], name)(*arguments)
        return pickle.dumps(list(result) if isinstance(result, Generator) else result)
    finally:
        _idle_since[key] = time.monotonic()


def forget(key: str) -> None:
    """Close an actor. One that is at work stays, and is found abandoned later."""
    if _idle_since.pop(key, None) is not None:
        close_actor(_actors.pop(key))
