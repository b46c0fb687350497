"""Who does the work: this machine's threads, or those of a cluster."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from spielbaum.native import StopFlag
from spielbaum.support.machine import MOST_THREADS, thread_count
from spielbaum.support.options import Number, require

if TYPE_CHECKING:
    from distributed import Client

T = TypeVar("T")
ClusterName: TypeAlias = "str | Client | None"


class HandLostError(Exception):
    """A hired object has gone with its worker, or the work was stopped before it answered."""


class Crew:
    """Threads of this process."""

    slice = 0.1  # Seconds that a hired object should work for in one call.
    is_local = True

    def __init__(self, threads: int = 1) -> None:
        self._threads = threads

    def size(self) -> int:
        """How many can work at once just now."""
        return self._threads

    @contextmanager
    def hire(
        self, make: Callable[[Any, StopFlag], T], brief: Any, stop: StopFlag, grace: float = 20.0
    ) -> Iterator[T]:
        """`make(brief, stop)`, on a thread of its own. It is closed in the end, if it can be.

        One that is too far away to see `stop` gets `grace` seconds more to answer a call.
        """
        hand = make(brief, stop)
        try:
            yield hand
        finally:
            dismiss(hand)

    def rehearse(self, make: Callable[[Any, StopFlag], object], brief: Any) -> None:
        """Compile now, and meet any error, so that no clock runs meanwhile."""
        dismiss(make(brief, StopFlag()))


def dismiss(hand: object) -> None:
    if close := getattr(hand, "close", None):
        close()


@contextmanager
def assemble(threads: int | None, cluster: ClusterName) -> Iterator[Crew]:
    """On a cluster, `threads` is the most that are used."""
    if cluster is None:
        yield Crew(thread_count(threads))
        return
    from spielbaum.parallel.cluster import Cluster, connected

    most = require("threads", threads, Number(1, MOST_THREADS))
    with connected(cluster) as client:
        yield Cluster(client, most)
