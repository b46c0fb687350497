"""Measure what a search of Morpion reaches, with one seed after another.

    records.py 5D --target 82 --time 1m --seeds 20
    records.py 5T --start any --time 5m --seeds 8

The clock is the processor time of one thread, so other work on the machine does not count.
"""

import argparse
import json
import statistics
import time
from pathlib import Path
from typing import NamedTuple

import spielbaum as sb
from spielbaum.support.options import Duration, require
from spielbaum.support.seeds import choose_seed
from spielbaum.support.statistics import mean_interval


class Reached(NamedTuple):
    score: int
    seconds: float


def run(game: str, given: argparse.Namespace, seed: int) -> Reached:
    began = time.process_time()
    limit = require("time", given.time, Duration())
    first_seen: dict[int, float] = {}

    def clock() -> float:
        return (time.process_time() - began) / given.threads

    def watch(progress) -> None:
        if progress.best is not None:
            first_seen.setdefault(progress.best, clock())
        if clock() > limit:
            raise KeyboardInterrupt

    options = {"target": given.target, "threads": given.threads, "start_from": given.source}
    try:
        result = sb.search(game, given.method, time="100h", seed=seed, progress=watch, **options)
    except sb.Interrupted as stopped:
        result = stopped.result
    if given.keep:
        result.save(given.keep / f"{given.variant}-{result.best}-{seed}.spiel")
    gains = ", ".join(f"{score} at {at:.1f} s" for score, at in sorted(first_seen.items())[-4:])
    steps = result.runs[0].playouts
    print(f"seed {seed}: {result.best} in {clock():.1f} s, {steps:,} steps; {gains}", flush=True)
    return Reached(result.best, clock())


def summary(runs: list[Reached], target: int | None) -> str:
    scores, seconds = zip(*runs, strict=True)
    if target is not None:
        reached = f"{sum(score >= target for score in scores)} of {len(runs)}"
        return f"{reached}, median {statistics.median(seconds):.2f} s, longest {max(seconds):.2f} s"
    middle = f"median {statistics.median(scores):g}, mean {statistics.fmean(scores):.1f}"
    if len(runs) == 1:
        return middle
    low, high = mean_interval(scores)
    return f"{middle} ({low:.1f} to {high:.1f})"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("variant")
    parser.add_argument("--start", help="any, or a pattern, in place of the cross")
    parser.add_argument("--from", dest="source", help="a game to improve")
    parser.add_argument("--keep", type=Path, help="a folder for each run's best game")
    parser.add_argument("--method", default="best")
    parser.add_argument("--target", type=int)
    parser.add_argument("--time", default="1m")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--first", type=int, default=choose_seed(None), help="the first seed")
    parser.add_argument("--json", action="store_true", help="end with the scores and times")
    given = parser.parse_args()
    if given.keep:
        given.keep.mkdir(parents=True, exist_ok=True)
    game = f"morpion:variant={given.variant}" + (f",start={given.start}" if given.start else "")
    sb.search(game, given.method, time=3, target=1)  # So that no run pays for compiling.
    runs = [run(game, given, seed) for seed in range(given.first, given.first + given.seeds)]
    print(json.dumps(runs) if given.json else summary(runs, given.target))


if __name__ == "__main__":
    main()
