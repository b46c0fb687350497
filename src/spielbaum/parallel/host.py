"""A Dask worker's side of `cluster`: it keeps hired objects between their slices.

Arguments and results travel as bytes, which Dask has no need to look into.
"""

import pickle
import time
from collections.abc import Generator
from typing import Any

from spielbaum.native import StopFlag
from spielbaum.parallel.crew import dismiss
from spielbaum.support.errors import InputError
from spielbaum.support.version import VERSION

_ABANDONED = 600.0  # Seconds without a call, after which its client is taken to have been killed.
_hands: dict[str, Any] = {}
_idle_since: dict[str, float] = {}


def create(key: str, version: str, order: bytes) -> bytes:
    if version != VERSION:
        raise InputError(f"A worker has Spielbaum {VERSION}, and this is {version}.")
    for other, since in list(_idle_since.items()):
        if time.monotonic() > since + _ABANDONED:
            forget(other)
    make, brief = pickle.loads(order)
    _hands[key], _idle_since[key] = make(brief, StopFlag()), time.monotonic()
    return pickle.dumps(None)


def call(key: str, order: bytes) -> bytes | None:
    """None if there is no such object here."""
    if _idle_since.pop(key, None) is None:
        return None
    name, arguments = pickle.loads(order)
    try:
        result = getattr(_hands[key], name)(*arguments)
        return pickle.dumps(list(result) if isinstance(result, Generator) else result)
    finally:
        _idle_since[key] = time.monotonic()


def forget(key: str) -> None:
    """One that is at work stays, and is found abandoned later."""
    if _idle_since.pop(key, None) is not None:
        dismiss(_hands.pop(key))
