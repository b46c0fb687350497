"""Compare the CPU time of short commands with another release's, with a warm cache and without.

usage: python benchmarks/start_up.py RELEASED [ROUNDS]

RELEASED is a checkout of that release.
"""

import functools
import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import median_in_turns

ROOT = Path(__file__).resolve().parents[1]
WARM = "--help", "search morpion --method random:nodes=1"
COLD = "search morpion --time 10ms", "analyse meta --time 10ms"


def cpu_seconds(tree: Path, use: str, cache: str | None) -> float:
    """Run a command of the release in `tree`, with this cache or else an empty one."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    with tempfile.TemporaryDirectory() as folder:
        places = {"SPIELBAUM_CACHE": cache or folder, "SPIELBAUM_DATA": folder}
        environment = os.environ | places | {"PYTHONPATH": str(tree / "src")}
        command = [sys.executable, "-m", "spielbaum", *use.split()]
        subprocess.run(command, cwd=folder, env=environment, capture_output=True, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def compare(released: Path, use: str, cache: str | None, rounds: int) -> None:
    trees = ROOT, released
    rivals = {str(tree): functools.partial(cpu_seconds, tree, use, cache) for tree in trees}
    if cache:
        median_in_turns(rivals, 1)
    ours, theirs = median_in_turns(rivals, rounds).values()
    state = "warm" if cache else "cold"
    print(
        f"{ours:5.2f} s against {theirs:5.2f} s  {ours / theirs:.2f}×  {state}: {use}", flush=True
    )


def main(released: str, rounds: str = "3") -> None:
    tree = Path(released).resolve()
    with tempfile.TemporaryDirectory() as cache:
        for use in WARM:
            compare(tree, use, cache, 3 * int(rounds))
    for use in COLD:
        compare(tree, use, None, int(rounds))


if __name__ == "__main__":
    if len(sys.argv) == 1:
        sys.exit(__doc__)
    main(*sys.argv[1:])
