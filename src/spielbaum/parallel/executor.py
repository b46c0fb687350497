"""Where work runs.

An actor is an object that stays on one thread, here or on a cluster, and whose methods are called
in short slices. It is made by `make(order, stop)`. On a cluster it may be lost at any time.
"""

import functools
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import Any, TypeVar

from spielbaum.native import StopFlag
from spielbaum.parallel.threads import supervise

A = TypeVar("A")
T = TypeVar("T")
Maker = Callable[[Any, StopFlag], A]


class ActorLostError(Exception):
    """An actor has gone with its machine, or the work was stopped before it answered."""


class Executor(ABC):
    slice: float
    """Seconds that an actor should work for in one call."""
    is_local: bool

    @abstractmethod
    def size(self) -> int:
        """Return how many actors can work at once just now."""

    @abstractmethod
    def actor(
        self, make: Maker[A], order: object, stop: StopFlag, grace: float
    ) -> AbstractContextManager[A]:
        """Make an actor. A remote one cannot see `stop`, and gets `grace` seconds to answer."""

    @abstractmethod
    def warm_up(self, make: Maker[object], order: object) -> None:
        """Compile now, and meet any error, so that no clock runs meanwhile."""

    def run(
        self,
        make: Maker[A],
        order: object,
        work: Callable[[A], None],
        stop: StopFlag,
        grace: float = 0.0,
    ) -> None:
        """Call `work` with a new actor, and again with another whenever that one is lost."""
        while True:
            with suppress(ActorLostError), self.actor(make, order, stop, grace) as actor:
                return work(actor)
            if stop:
                return None

    def for_each(
        self,
        make: Maker[A],
        order: object,
        work: Callable[[A, T], None],
        tasks: Iterable[T],
        stop: StopFlag,
        tick: Callable[[], None],
    ) -> bool:
        """Share the tasks among actors. Return whether Ctrl-C cut that short.

        A task whose actor is lost is begun again. `stop` is set in the end.
        """
        waiting = iter(tasks)
        lock = threading.Lock()

        def next_task() -> T | None:
            with lock:
                return None if stop else next(waiting, None)

        def serve(task: T | None) -> None:
            def work_through(actor: A) -> None:
                nonlocal task
                while task is not None:
                    work(actor, task)
                    task = next_task()

            self.run(make, order, work_through, stop)

        jobs = (functools.partial(serve, first) for first in iter(next_task, None))
        return supervise(jobs, self.size, stop.set, tick)


class ThreadExecutor(Executor):
    slice = 0.1
    is_local = True

    def __init__(self, threads: int = 1) -> None:
        self._threads = threads

    def size(self) -> int:
        return self._threads

    @contextmanager
    def actor(self, make: Maker[A], order: object, stop: StopFlag, grace: float) -> Iterator[A]:
        actor = make(order, stop)
        try:
            yield actor
        finally:
            close_actor(actor)

    def warm_up(self, make: Maker[object], order: object) -> None:
        close_actor(make(order, StopFlag()))


def close_actor(actor: object) -> None:
    if close := getattr(actor, "close", None):
        close()
