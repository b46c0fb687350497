"""Which parts of a Dask cluster can do our work, and what would cure the others."""

import logging
import time
from typing import TYPE_CHECKING

from spielbaum.support.errors import InputError
from spielbaum.support.version import VERSION

if TYPE_CHECKING:
    from distributed import Client

PATIENCE = 6.0  # Seconds that we wait for a usable worker while all that are there have a fault.
_ANSWER_SECONDS = 5.0
# For `eval`, since a function of ours could not be sent to a machine that lacks the package.
_RELEASE = "getattr(__import__('spielbaum'), '__version__', 'unknown')"
_INSTALL = f'Install Spielbaum {VERSION} there, with its "cluster" extra, and start it again.'
_PAUSED = "is paused for lack of memory. Start it with a higher --memory-limit, or fewer threads."
log = logging.getLogger("spielbaum")


class ClusterHealth:
    def __init__(self, client: "Client") -> None:
        self._client = client
        self._releases: dict[str, object] = {}
        self._faulty_since: float | None = None
        self.faults: dict[str, str] = {}
        """What is wrong with each worker that is passed over."""
        try:
            release = client.run_on_scheduler(eval, _RELEASE, {})
        except ImportError as error:
            release = error
        if fault := _fault_of(release):
            raise InputError(f"The scheduler {client.scheduler.address} {fault}")

    def usable_workers(self) -> dict[str, int]:
        """Count each usable worker's threads. Give up if all workers are faulty for a while."""
        workers = self._client.sync(self._client.scheduler.identity)["workers"]
        self._ask_for_releases([name for name in workers if name not in self._releases])
        faults = {}
        for name, worker in workers.items():
            paused = _PAUSED if worker["status"] == "paused" else None
            if fault := _fault_of(self._releases.get(name, VERSION)) or paused:
                faults[name] = f"The worker {name} {fault}"
        for name in faults.keys() - self.faults.keys():
            log.warning("%s", faults[name])
        self.faults = faults
        usable = (workers.keys() & self._releases.keys()) - faults.keys()
        if usable or not faults:
            self._faulty_since = None
        elif self._faulty_since is None:
            self._faulty_since = time.monotonic()
        elif time.monotonic() > self._faulty_since + PATIENCE:
            raise InputError(f"The cluster has no usable worker. {next(iter(faults.values()))}")
        return {name: workers[name]["nthreads"] for name in workers if name in usable}

    def _ask_for_releases(self, workers: list[str]) -> None:
        """Ask which release the workers have. One that is silent is asked again next time."""
        if not workers:
            return
        try:
            answers = self._client.sync(
                self._client.run,
                eval,
                _RELEASE,
                {},
                workers=workers,
                on_error="return",
                callback_timeout=_ANSWER_SECONDS,
            )
        except TimeoutError:
            return
        self._releases |= {k: v for k, v in answers.items() if isinstance(v, str | ImportError)}


def _fault_of(release: object) -> str | None:
    if isinstance(release, ImportError):
        return f"cannot import Spielbaum ({release}). {_INSTALL}"
    return None if release == VERSION else f"has Spielbaum {release}, not {VERSION}. {_INSTALL}"
