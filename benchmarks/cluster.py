"""Compare two Dask workers of one thread each, on this machine, with two local threads."""

import sys

from distributed import Client, LocalCluster
from harness import median_in_turns, print_rates

import spielbaum as sb

METHODS = "rebuild", "nrpa:level=4,together=yes", "nrpa:level=3,together=yes"


def rate(method: str, **where: object) -> float:
    (run,) = sb.search("morpion", method, time=8, **where).runs
    return run.playouts / run.seconds


if __name__ == "__main__":
    local = {"host": "127.0.0.1", "dashboard_address": None}
    with LocalCluster(n_workers=2, threads_per_worker=1, **local) as pool, Client(pool) as client:
        for method in sys.argv[1:] or METHODS:
            rivals = {
                "two workers": lambda method=method: rate(method, cluster=client),
                "two threads": lambda method=method: rate(method, threads=2),
            }
            print_rates(method, median_in_turns(rivals, rounds=3))
