"""Compare each kind of search with an earlier release, in CPU time for the same work on one thread.

The Connect Four example is the earlier release's own, which both can run.
"""

import argparse
import contextlib
import functools
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path
from subprocess import PIPE
from typing import NamedTuple

from harness import median_in_turns

ROOT = Path(__file__).resolve().parents[1]
CONNECT4 = "examples/connect4.py"


class Work(NamedTuple):
    call: str
    game: str
    search: str


WORK = [
    Work("search", "morpion", "random:playouts=200000"),
    Work("search", "morpion", "nmcs:nodes=250000"),
    Work("search", "morpion", "nrpa:nodes=70000"),
    Work("search", "morpion", "evolve:nodes=60000"),
    Work("search", "morpion", "rebuild:nodes=5000000"),
    Work("search", "morpion:start=any", "lend:nodes=15000000"),
    Work("analyse", "meta", "mcts:nodes=400000"),
    Work("analyse", "meta", "mcts:net=shipped,nodes=400000"),
    Work("analyse", "meta", "alphabeta:nodes=5000000"),
    Work("analyse", "meta", "alphabeta:net=shipped,nodes=4000000"),
    Work("analyse", "foxhens", "alphabeta:nodes=8000000"),
    Work("analyse", "foxhens", "minimax:nodes=8000000"),
    Work("analyse", "explode", "breadth:nodes=10000000"),
    Work("analyse", CONNECT4, "mcts:nodes=600000"),
    Work("analyse", CONNECT4, "alphabeta:nodes=8000000"),
]
# It runs under both releases, so it uses only the public library.
CHILD = """
import json, sys, time, spielbaum as sb
for call, game, search in map(json.loads, sys.stdin):
    began = time.process_time()
    try:
        result = getattr(sb, call)(game, search, seed=1, threads=1)
    except sb.InputError as error:
        print(json.dumps({"refusal": str(error)}), flush=True)
        continue
    nodes = result.runs[0].playouts if call == "search" else result.nodes
    print(json.dumps({"rate": nodes / (time.process_time() - began)}), flush=True)
"""


class RefusedError(Exception):
    """A release lacks a game, a search or an option."""


@contextlib.contextmanager
def release_in(tree: Path, folder: Path) -> Iterator[Callable[[Work], float]]:
    """Run the release in `tree` from `folder`, and yield a function that measures its rate."""
    with tempfile.TemporaryDirectory() as data:
        environment = os.environ | {"PYTHONPATH": str(tree / "src"), "SPIELBAUM_DATA": data}
        command = [sys.executable, "-c", CHILD]
        with subprocess.Popen(
            command, stdin=PIPE, stdout=PIPE, cwd=folder, env=environment, text=True
        ) as child:

            def rate(work: Work) -> float:
                print(json.dumps(work), file=child.stdin, flush=True)
                answer = json.loads(child.stdout.readline())
                if "refusal" in answer:
                    raise RefusedError(answer["refusal"])
                return answer["rate"]

            yield rate


def compare(ours: Callable[[], float], theirs: Callable[[], float], rounds: int) -> str:
    ours()  # The first call of each may have to compile.
    try:
        theirs()
    except RefusedError as error:
        return f"The earlier release refuses: {error}"
    now, then = median_in_turns({"now": ours, "then": theirs}, rounds).values()
    return f"{now / then:5.2f}×  {now:>12,.0f} a second"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tree", type=Path, help="a checkout of the earlier release")
    parser.add_argument("--only", default="", help="only the work that mentions this")
    parser.add_argument("--rounds", type=int, default=5)
    given = parser.parse_args()
    earlier = given.tree.resolve()
    if not (earlier / "src" / "spielbaum").is_dir():  # Python would import today's code instead.
        parser.error(f"{earlier} is not a checkout of Spielbaum")
    with release_in(ROOT, earlier) as ours, release_in(earlier, earlier) as theirs:
        for work in WORK:
            name = " ".join(work)
            if given.only in name:
                rivals = functools.partial(ours, work), functools.partial(theirs, work)
                print(f"{name:<56}{compare(*rivals, given.rounds)}", flush=True)


if __name__ == "__main__":
    main()
