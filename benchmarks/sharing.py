"""Measure what more threads gain on Morpion 5T#, when they share their families and when they race.

Each thread makes the same number of steps, as it would in equal time on a core of its own. Threads
beyond this machine's cores take turns, and their slices grow to match, so that news travels no
faster than on a larger machine. Threads that race are independent, so their figure is the expected
best of so many of the runs on one thread.
"""

import argparse
import math
import statistics

import spielbaum as sb
from spielbaum.parallel.executor import ThreadExecutor
from spielbaum.parallel.threads import ignore
from spielbaum.runner.job import SearchJob
from spielbaum.runner.settings import SearchSettings
from spielbaum.searches.morpion.lend.method import Lend
from spielbaum.support.machine import thread_count
from spielbaum.support.seeds import choose_seed
from spielbaum.support.statistics import mean_interval


def score(threads: int, steps: int, seed: int) -> int:
    executor = ThreadExecutor(threads)
    executor.slice *= max(threads / thread_count(None), 1)
    settings = SearchSettings(sb.start("morpion:start=any"), Lend(nodes=threads * steps))
    return SearchJob(settings, range(seed, seed + 1), executor).run(ignore).best


def expected_best(scores: list[int], count: int) -> float:
    """Return the mean of the best, over all ways to choose so many of these scores."""
    total = sum(each * math.comb(below, count - 1) for below, each in enumerate(sorted(scores)))
    return total / math.comb(len(scores), count)


def shown(scores: list[int]) -> str:
    if len(scores) < 5:
        return " and ".join(map(str, scores))
    low, high = mean_interval(scores)
    return f"{statistics.fmean(scores):.1f} ({low:.1f} to {high:.1f}) in {len(scores)} runs"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--threads", type=int, nargs="+", default=[2, 64])
    parser.add_argument("--steps", type=int, default=200_000_000, help="of each thread")
    parser.add_argument("--work", type=int, default=640, help="threads times runs, for each row")
    parser.add_argument("--first", type=int, default=choose_seed(None), help="the first seed")
    given = parser.parse_args()
    if given.work < max(given.threads):
        parser.error("--work must be at least the largest number of threads")
    seeds = iter(range(given.first, given.first + given.work * (1 + len(given.threads))))
    alone = [score(1, given.steps, next(seeds)) for _ in range(given.work)]
    print(f"1 thread: {shown(alone)}", flush=True)
    for threads in given.threads:
        scores = [score(threads, given.steps, next(seeds)) for _ in range(given.work // threads)]
        racing = expected_best(alone, threads)
        print(f"{threads} threads: sharing {shown(scores)}, racing {racing:.1f}", flush=True)


if __name__ == "__main__":
    main()
