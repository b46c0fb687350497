"""Actors on Dask workers, which may join, leave or die at any time.

An actor stays on one worker, and each call of a method is one short task there, since Dask cannot
cancel a task that runs. When the worker goes, the actor is lost.
"""

import asyncio
import contextlib
import functools
import logging
import math
import pickle
import secrets
import threading
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, wait
from typing import Any, TypeVar, cast

import distributed

from spielbaum.native import StopFlag
from spielbaum.parallel import remote_actors
from spielbaum.parallel.cluster_health import ClusterHealth
from spielbaum.parallel.executor import ActorLostError, Executor, Maker
from spielbaum.support.errors import InputError, SpielbaumError, quote

T = TypeVar("T")
CONNECT_SECONDS = 10
_POLL = 0.25  # Seconds between looks at the list of workers.
log = logging.getLogger("spielbaum")


@contextlib.contextmanager
def connected(cluster: "str | distributed.Client") -> Iterator[distributed.Client]:
    """Connect to a scheduler for a while. A client that the caller has made stays open."""
    if isinstance(cluster, distributed.Client):
        yield cluster
        return
    if not isinstance(cluster, str) or not cluster.strip():
        raise InputError("cluster must be a scheduler's address, such as tcp://node1:8786.")
    address = cluster.strip()
    try:
        distributed.comm.resolve_address(address)
    except ValueError as error:
        raise InputError(f"{quote(address)} is no address like tcp://node1:8786: {error}") from None
    except OSError as error:
        raise InputError(f"Cannot find the machine {quote(address)}: {error.strerror}.") from None
    try:
        client = distributed.Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except OSError:
        raise InputError(f"Cannot reach a Dask scheduler at {quote(address)}.") from None
    with contextlib.closing(client):
        yield client


class DaskExecutor(Executor):
    slice = 2.0
    is_local = False

    def __init__(self, client: distributed.Client, most: int | None) -> None:
        self._client = client
        self._most = most or math.inf
        with self._scheduler():
            self._health = ClusterHealth(client)
        self._threads: dict[str, int] = {}  # How many threads each usable worker has.
        self._busy: Counter[str] = Counter()
        self._asked_at = -math.inf
        self._lock = threading.RLock()

    def size(self) -> int:
        """Count the usable threads. With none there is still one job, which waits for a worker."""
        return int(min(max(sum(self._workers().values()), 1), self._most))

    @contextlib.contextmanager
    def actor(self, make: Maker[T], order: object, stop: StopFlag, grace: float) -> Iterator[T]:
        worker = self._free_worker(stop)
        key = secrets.token_hex(16)

        def call(name: str, *arguments: object) -> Any:
            message = pickle.dumps((name, arguments))
            return self._run(worker, stop, grace, remote_actors.call, key, message)

        try:
            self._run(worker, stop, 0, remote_actors.create, key, pickle.dumps((make, order)))
            yield cast(T, _Proxy(call))
        finally:
            with self._lock:
                self._busy[worker] -= 1
            with contextlib.suppress(ActorLostError, SpielbaumError):
                self._run(worker, stop, 1, remote_actors.forget, key)

    def warm_up(self, make: Maker[object], order: object) -> None:
        """Do nothing, since each worker compiles for itself."""

    def _workers(self) -> dict[str, int]:
        with self._lock:
            if time.monotonic() > self._asked_at + _POLL:
                with self._scheduler():
                    threads = self._health.usable_workers()
                for gone in self._threads.keys() - threads.keys() - self._health.faults.keys():
                    log.warning("The worker %s has gone. Its work passes to another.", gone)
                is_news = self._threads or self._asked_at == -math.inf
                if is_news and not (threads or self._health.faults):
                    log.warning("The cluster has no worker. Waiting for one.")
                self._threads = threads
                self._asked_at = time.monotonic()
            return self._threads

    def _free_worker(self, stop: StopFlag) -> str:
        while not stop:
            with self._lock:
                free = {name: size - self._busy[name] for name, size in self._workers().items()}
                if max(free.values(), default=0) > 0:
                    worker = max(free, key=free.__getitem__)
                    self._busy[worker] += 1
                    return worker
            time.sleep(_POLL)
        raise ActorLostError

    def _run(self, worker: str, stop: StopFlag, grace: float, *task: Any) -> Any:
        """Run a task on a worker, and wait for it until `grace` seconds after `stop`."""
        with self._scheduler():
            future = self._client.submit(*task, workers=[worker], pure=False)
        # We watch the download too. If the worker dies before that, Dask waits for it for ever.
        download = self._client.gather(future, asynchronous=True)
        answer = asyncio.run_coroutine_threadsafe(download, self._client.loop.asyncio_loop)
        deadline = math.inf
        try:
            while not wait([answer], _POLL).done:
                if stop:
                    deadline = min(deadline, time.monotonic() + grace)
                if worker not in self._workers() or time.monotonic() >= deadline:
                    raise ActorLostError
            with self._scheduler():
                result = answer.result()
        finally:
            answer.cancel()
            future.release()
        if result is None:
            raise ActorLostError
        return pickle.loads(result)

    @contextlib.contextmanager
    def _scheduler(self) -> Iterator[None]:
        """Turn Dask's errors into ours."""
        try:
            yield
        except ImportError as error:
            raise InputError(f"Every machine of the cluster needs Spielbaum: {error}.") from None
        except (OSError, CancelledError, distributed.KilledWorker) as error:
            if self._client.status == "running" and not isinstance(error, OSError):
                raise ActorLostError from None
            raise SpielbaumError(f"The Dask scheduler no longer answers: {error}") from None


class _Proxy:
    """A stand-in for an actor on a worker, which passes each call of a method on to it."""

    def __init__(self, call: Callable[..., Any]) -> None:
        self._call = call

    def __getattr__(self, name: str) -> Callable[..., Any]:
        return functools.partial(self._call, name)
