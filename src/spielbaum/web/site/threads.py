"""Threads for Pyodide, which has none. They take turns, and each runs until it waits or sleeps.

The browser sets a waiting thread's stack aside. All else in `threading`, `queue` and
`concurrent.futures` is built on the few things that are replaced here.
"""

import asyncio
import contextvars
import itertools
import math
import queue
import threading
import time
from collections.abc import Callable
from typing import Any, TypeVar

from pyodide.ffi import run_sync

T = TypeVar("T")
_TURN = 0.01  # A thread that sleeps for no time goes on at once, unless it has run for so long.
_identities = itertools.count(1)
_identity = contextvars.ContextVar[int]("identity")
_turn_began = 0.0


class _Lock:
    def __init__(self) -> None:
        self._is_held = False
        self._released: asyncio.Future[None] | None = None

    def acquire(self, blocking: bool = True, timeout: float = -1) -> bool:
        deadline = time.monotonic() + timeout if timeout >= 0 else math.inf
        while self._is_held:
            left = deadline - time.monotonic()
            if not blocking or left <= 0:
                return False
            self._released = self._released or asyncio.Future()
            # This must not raise: Pyodide mixes up the errors of threads that wake together.
            run_sync(asyncio.wait([self._released], timeout=left))
        self._is_held = True
        return True

    def release(self, *_: object) -> None:
        self._is_held = False
        if self._released:
            self._released.set_result(None)
            self._released = None

    def locked(self) -> bool:
        return self._is_held

    __enter__ = acquire
    __exit__ = _at_fork_reinit = release


def _start(thread: Any) -> None:
    def run() -> None:
        try:
            thread.run()
        finally:
            thread.ended.set()

    thread.ended = threading.Event()
    asyncio.get_event_loop().call_soon(run, context=contextvars.Context())


def _join(thread: Any, timeout: float | None = None) -> None:
    thread.ended.wait(timeout)


def _get_ident() -> int:
    if _identity.get(None) is None:
        _identity.set(next(_identities))
    return _identity.get()


def _sleep(seconds: float) -> None:
    global _turn_began
    if seconds or time.monotonic() > _turn_began + _TURN:
        run_sync(asyncio.sleep(seconds))
        _turn_began = time.monotonic()


async def _to_thread(function: Callable[..., T], *arguments: object, **_: object) -> T:
    """Call a function in the task at hand, which has a stack of its own."""
    return contextvars.Context().run(function, *arguments)


def install() -> None:
    """Put these threads in the place of Python's. Do so before anything makes a lock."""
    import anyio.to_thread

    replacements: dict[Any, dict[str, object]] = {
        threading: {
            "Lock": _Lock,
            "_allocate_lock": _Lock,
            "RLock": vars(threading)["_PyRLock"],
            "get_ident": _get_ident,
        },
        threading.Thread: {"start": _start, "join": _join},
        queue: {"SimpleQueue": vars(queue)["_PySimpleQueue"]},
        time: {"sleep": _sleep, "thread_time": time.perf_counter},
        asyncio: {"to_thread": _to_thread},
        anyio.to_thread: {"run_sync": _to_thread},
    }
    for owner, members in replacements.items():
        for name, replacement in members.items():
            setattr(owner, name, replacement)
