"""Jobs on threads. Long ones leave the main thread free for Ctrl-C, progress and saving."""

import itertools
import os
import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import Generic, TypeVar

from spielbaum.native import StopFlag
from spielbaum.support.cancelling import CANCELLED
from spielbaum.support.machine import MOST_THREADS

T = TypeVar("T")
TICK = 0.05


class Interrupted(KeyboardInterrupt, Generic[T]):
    """Ctrl-C, with the `result` of the work that was done until then."""

    def __init__(self, result: T) -> None:
        super().__init__()
        self.result = result


def ignore(_: object) -> None:
    """Discard the progress that nobody has asked for."""


def off_the_main_thread(job: Callable[[StopFlag], T], tick: Callable[[], None] = lambda: None) -> T:
    """Return a job's result. Ctrl-C sets its flag, and raises `Interrupted` with its result."""
    stop = StopFlag()
    results: list[T] = []
    interrupted = supervise([lambda: results.append(job(stop))], 1, stop.set, tick)
    if interrupted:
        raise Interrupted(results[0]) if results else KeyboardInterrupt
    return results[0]


def supervise(
    jobs: Iterable[Callable[[], object]],
    threads: int | Callable[[], int],
    stop: Callable[[], None],
    tick: Callable[[], None] = lambda: None,
) -> bool:
    """Run the jobs, calling `tick` meanwhile. Return whether Ctrl-C cut them short.

    A job is drawn only when a thread is free for it, and their number may change. `stop` must make
    every running job return soon. It is called however this ends.
    """
    cancelled = threading.Event()
    pool = _new_pool(cancelled)
    waiting = iter(jobs)
    running: set[Future[object]] = set()
    try:
        while True:
            room = min(threads() if callable(threads) else threads, MOST_THREADS) - len(running)
            running |= set(map(pool.submit, itertools.islice(waiting, max(room, 0))))
            if not running:
                return False
            done, running = wait(running, TICK, FIRST_COMPLETED)
            for future in done:
                future.result()
            tick()
    except KeyboardInterrupt:
        return True
    finally:
        stop()
        cancelled.set()
        pool.shutdown(cancel_futures=True)


def side_by_side(
    jobs: Sequence[Callable[[], T]], stop: Callable[[], None] = lambda: None
) -> list[T]:
    """Return the jobs' results. The first runs on this thread. An error in any calls `stop`."""
    with _new_pool(threading.Event()) as pool:
        return _side_by_side_on(pool, jobs, stop)


class LastingThreads:
    """Threads that are kept between calls, for jobs that take no longer than a thread's start."""

    def __init__(self) -> None:
        self._pools: dict[int, ThreadPoolExecutor] = {}  # By process, since a fork loses threads.

    def side_by_side(self, jobs: Sequence[Callable[[], T]]) -> list[T]:
        """Return the jobs' results. The first runs on this thread."""
        if len(jobs) == 1:
            return [jobs[0]()]
        if (process := os.getpid()) not in self._pools:
            self._pools[process] = _new_pool(threading.Event())
        return _side_by_side_on(self._pools[process], jobs, lambda: None)


def _side_by_side_on(
    pool: ThreadPoolExecutor, jobs: Sequence[Callable[[], T]], stop: Callable[[], None]
) -> list[T]:
    def stopping_on_error(job: Callable[[], T]) -> T:
        try:
            return job()
        except BaseException:
            stop()
            raise

    others = [pool.submit(stopping_on_error, job) for job in jobs[1:]]
    try:
        first = stopping_on_error(jobs[0])
    finally:
        for other in others:
            other.exception()  # This waits for its end.
    return [first, *(each.result() for each in others)]


def _new_pool(cancelled: threading.Event) -> ThreadPoolExecutor:
    """Make a pool that starts threads on demand."""
    return ThreadPoolExecutor(MOST_THREADS, "spielbaum", CANCELLED.set, (cancelled,))
