"""Compare what Morpion's `best` reaches with what an earlier release does, seed by seed.

    records_against.py TREE 5T --time 10s --their-time 25s --seeds 40
    records_against.py TREE 5T --target 178 --time 30m --seeds 12
    records_against.py TREE 5T --start any --time 5m --seeds 8

TREE is a checkout of that release. All other arguments are those of `records.py`, which both run.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
from pathlib import Path

from records import Reached, summary

from spielbaum.support.seeds import choose_seed

HERE = Path(__file__).resolve().parent


def reached(tree: Path, arguments: list[str], seed: int) -> Reached:
    command = [sys.executable, HERE / "records.py", *arguments, "--json", "--seeds=1"]
    environment = os.environ | {"PYTHONPATH": str(tree / "src")}
    output = subprocess.check_output([*command, f"--first={seed}"], env=environment, text=True)
    *told, last = output.splitlines()
    print(f"{tree.name}: {' '.join(told)}", flush=True)
    return Reached(*json.loads(last)[0])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0], allow_abbrev=False)
    parser.add_argument("tree", type=Path)
    parser.add_argument("--their-time", help="the earlier release's, if it differs")
    parser.add_argument("--target", type=int)
    parser.add_argument("--seeds", type=int, default=20)
    parser.add_argument("--first", type=int, default=choose_seed(None), help="the first seed")
    given, arguments = parser.parse_known_args()
    earlier = given.tree.resolve()
    if not (earlier / "src" / "spielbaum").is_dir():  # Python would import today's code instead.
        parser.error(f"{earlier} is not a checkout of Spielbaum")
    arguments += [f"--target={given.target}"] if given.target else []
    theirs = [*arguments, f"--time={given.their_time}"] if given.their_time else arguments
    now, then = [], []
    for seed in range(given.first, given.first + given.seeds):
        now.append(reached(HERE.parent, arguments, seed))
        then.append(reached(earlier, theirs, seed))
    print(f"Now:  {summary(now, given.target)}\nThen: {summary(then, given.target)}")
    if given.target:
        ours, earliers = (statistics.median(run.seconds for run in runs) for runs in (now, then))
        print(f"The median time is {ours / earliers:.2f} of the earlier release's.")


if __name__ == "__main__":
    main()
