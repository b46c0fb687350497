"""Tell the user why they are waiting, in the words that they typed."""

import contextlib
import logging
import threading
import time
from collections.abc import Iterator, Sequence

COMPILING = threading.Event()
log = logging.getLogger("spielbaum")

_subjects: list[tuple[int, str]] = []  # By thread, the newest last.
_announced: set[object] = set()


class _WorkClock:
    """A clock that stands still while anything is compiled, on any thread."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._paused_at: float | None = None
        self._seconds_paused = 0.0

    def now(self) -> float:
        with self._lock:
            return (self._paused_at or time.perf_counter()) - self._seconds_paused

    @contextlib.contextmanager
    def paused(self) -> Iterator[None]:
        """Pauses must not overlap, and do not, since one kernel is compiled at a time."""
        with self._lock:
            self._paused_at = began = time.perf_counter()
        try:
            yield
        finally:
            with self._lock:
                self._seconds_paused += time.perf_counter() - began
                self._paused_at = None


WORK_CLOCK = _WorkClock()


@contextlib.contextmanager
def working_on(game: object, *searches: object) -> Iterator[None]:
    """Name what is compiled within this block, on any thread: a game, and methods or players."""
    names = " and ".join(dict.fromkeys(map(str, searches)))
    subject = threading.get_ident(), f"{names} for {game}" if names else str(game)
    _subjects.append(subject)
    try:
        yield
    finally:
        _subjects.remove(subject)


@contextlib.contextmanager
def compiling(rules: object) -> Iterator[None]:
    """Give the notice, once however many kernels its subject takes."""
    subjects = list(_subjects)
    own = [each for each in subjects if each[0] == threading.get_ident()]
    subject = (own or subjects)[-1][1] if subjects else type(rules).__name__
    if subject not in _announced:
        _announced.add(subject)
        log.warning("Compiling %s. This happens once.", subject)
    COMPILING.set()
    try:
        with WORK_CLOCK.paused():
            yield
    finally:
        COMPILING.clear()


def running_plain(obstacles: Sequence[object]) -> None:
    """Say what keeps a user's code from being compiled, as far as that has not been said."""
    if new := [each for each in obstacles if each not in _announced]:
        _announced.update(new)
        heading = "This runs as plain Python, which is far slower, because these do not compile:"
        log.warning("%s", "\n".join(map(str, [heading, *new])))


def running_partly_plain(obstacle: object) -> None:
    """Say, once, where a guard has handed a call to plain Python."""
    if obstacle not in _announced:
        _announced.add(obstacle)
        log.warning("Some calls are left to plain Python, which is far slower:\n%s", obstacle)
