"""Compare the CPU time of a first use, on an empty kernel cache, with that of another release.

usage: python benchmarks/first_use.py RELEASED [ROUNDS]

RELEASED is a checkout of that release, or the command that runs it.
"""

import functools
import os
import resource
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import median_in_turns

ROOT = Path(__file__).resolve().parents[1]
USES = (
    "search morpion --time 10ms",
    "analyse meta --time 10ms",
    "analyse examples/connect4.py --player alphabeta --time 10ms",
)


def launcher(release: str) -> list[str]:
    if not Path(release, "src").is_dir():
        return shlex.split(release)
    source = Path(release, "src").resolve()
    return ["env", f"PYTHONPATH={source}", sys.executable, "-m", "spielbaum"]


def cpu_seconds(release: str, use: str) -> float:
    arguments = [str(ROOT / word) if word.endswith(".py") else word for word in use.split()]
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    with tempfile.TemporaryDirectory() as folder:
        empty = {**os.environ, "SPIELBAUM_CACHE": folder, "SPIELBAUM_DATA": folder}
        command = [*launcher(release), *arguments]
        subprocess.run(command, cwd=folder, env=empty, capture_output=True, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def compare(released: str, rounds: str = "3") -> None:
    for use in USES:
        rivals = {each: functools.partial(cpu_seconds, each, use) for each in (str(ROOT), released)}
        ours, theirs = median_in_turns(rivals, int(rounds)).values()
        print(f"{ours:5.1f} s against {theirs:5.1f} s  {ours / theirs:.2f}×  {use}", flush=True)


if __name__ == "__main__":
    if len(sys.argv) == 1:
        sys.exit(__doc__)
    compare(*sys.argv[1:])
