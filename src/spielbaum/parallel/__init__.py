"""One way to run work side by side: on this machine's threads, or on a Dask cluster."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, TypeAlias

from spielbaum.parallel.executor import Executor, ThreadExecutor
from spielbaum.support.extras import require_extra
from spielbaum.support.machine import MOST_THREADS, thread_count
from spielbaum.support.options import Number, require

if TYPE_CHECKING:
    from distributed import Client
else:
    Client = object  # Dask is optional and slow to load, so `cluster.py` checks the type.

ClusterName: TypeAlias = str | Client | None


@contextmanager
def open_executor(threads: int | None, cluster: ClusterName) -> Iterator[Executor]:
    """Work on this machine's threads, or on a cluster, where `threads` is the most to use."""
    if cluster is None:
        yield ThreadExecutor(thread_count(threads))
        return
    require_extra("cluster", "A cluster")
    from spielbaum.parallel.cluster import DaskExecutor, connected

    most = require("threads", threads, Number(1, MOST_THREADS))
    with connected(cluster) as client:
        yield DaskExecutor(client, most)
