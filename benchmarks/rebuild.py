"""Compare `rebuild` with our C++ baseline of a simpler design, on 5T and one thread."""

import argparse
import shlex
import statistics
import subprocess
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import median_in_turns, print_rates, rate_of

import spielbaum as sb
from spielbaum.support.seeds import choose_seed
from spielbaum.support.statistics import mean_interval

# The baseline's settings, and none of the shortcuts that make a step cheaper by doing less.
PORT = "rebuild:shortcuts=no,cold=0.6,hot=2.5,burst=40000,patience=1000000000"


def our_rate(method: str) -> float:
    (run,) = sb.search("morpion", method, time=3, threads=1).runs
    return run.playouts / run.seconds


def baseline_score(command: str, seconds: float, seed: int) -> int:
    arguments = [*shlex.split(command), "5T", str(seconds), str(seed)]
    with tempfile.TemporaryDirectory() as folder:
        game = Path(folder, "game.psol")
        game.write_bytes(subprocess.run(arguments, capture_output=True, check=True).stdout)
        return sb.load(game).score


def compare_rates(command: str) -> None:
    rates = median_in_turns(
        {
            "without shortcuts": lambda: our_rate(PORT),
            "C++ baseline": lambda: rate_of(f"{command} 5T 3 {choose_seed(None)}"),
            "rebuild": lambda: our_rate("rebuild"),
        }
    )
    print_rates("Steps", rates)


def compare_scores(command: str, seconds: float, seeds: range) -> None:
    ours, theirs = [], []
    racing = []
    with ThreadPoolExecutor(1) as pool:
        for seed in seeds:  # The two search at the same time, on a core each.
            baseline = pool.submit(baseline_score, command, seconds, seed)
            (run,) = sb.search("morpion", "rebuild", time=seconds, seed=seed, threads=1).runs
            ours.append(run.score)
            racing.append(max(score for moment, score in run.gains if moment <= seconds / 2))
            theirs.append(baseline.result())
    pairs = list(map(max, racing, racing[1:] + racing[:1]))
    for name, scores in (("rebuild", ours), ("C++ baseline", theirs), ("two halves racing", pairs)):
        mean = statistics.fmean(scores)
        low, high = mean_interval(scores)
        print(f"{name:<20}mean {mean:.1f} ({low:.1f} to {high:.1f}), best {max(scores)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--baseline", required=True, help="its command. It must print its rate, as `N per_s`."
    )
    parser.add_argument("--seeds", type=int, default=40)
    parser.add_argument("--seconds", type=float, default=20)
    options = parser.parse_args()
    first = choose_seed(None)
    compare_rates(options.baseline)
    if options.seeds:
        compare_scores(options.baseline, options.seconds, range(first, first + options.seeds))
