"""Many independent calls of one method, spread over a crew."""

import contextlib
import functools
import threading
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from spielbaum.native import StopFlag
from spielbaum.parallel.crew import Crew, HandLostError
from spielbaum.parallel.threads import supervise

H = TypeVar("H")
T = TypeVar("T")


def share_out(
    crew: Crew,
    make: Callable[[Any, StopFlag], H],
    brief: Any,
    method: Callable[..., T],
    calls: Sequence[tuple[Any, ...]],
    stop: StopFlag,
    report: Callable[[float], None],
) -> list[T]:
    """The results in the order of the calls, as far as they were made before `stop` was set."""
    left, done = iter(range(len(calls))), dict[int, T]()
    stop, lock = stop.child(), threading.Lock()

    def take() -> int | None:
        with lock:
            return None if stop else next(left, None)

    def work(index: int | None) -> None:
        while index is not None and not stop:
            with contextlib.suppress(HandLostError), crew.hire(make, brief, stop, grace=0) as hand:
                while index is not None:
                    done[index] = getattr(hand, method.__name__)(*calls[index])
                    index = take()

    jobs = (functools.partial(work, index) for index in iter(take, None))
    supervise(jobs, crew.size, stop.set, lambda: report(len(done) / len(calls)))
    return [done[index] for index in sorted(done)]
