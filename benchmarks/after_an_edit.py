"""Measure the CPU time from saving an edit of a game to the answer of `analyse --time 10ms`.

usage: python benchmarks/after_an_edit.py RELEASED [ROUNDS]

The plain Hex is compared with the Connect Four example of RELEASED, a checkout of that release.
"""

import functools
import itertools
import re
import sys
import tempfile
from pathlib import Path

from harness import median_in_turns
from start_up import ROOT, cpu_seconds

_edits = itertools.count(100)


def seconds_after_an_edit(tree: Path, example: str, folder: str) -> float:
    """Each edit gives `play` a test that never holds, so that it is compiled anew."""
    source = (tree / "examples" / example).read_text()
    edit = f"        if state.side == {next(_edits)}:\n            return\n"
    file = Path(folder, example)
    file.write_text(re.sub(r"    def play\(.*\n", lambda line: line[0] + edit, source))
    return cpu_seconds(tree, f"analyse {file} --time 10ms", folder)


def main(released: str, rounds: str = "3") -> None:
    examples = {"hex.py": ROOT, "connect4.py": Path(released).resolve()}
    with tempfile.TemporaryDirectory() as folder:
        rivals = {
            name: functools.partial(seconds_after_an_edit, tree, name, folder)
            for name, tree in examples.items()
        }
        median_in_turns(rivals, 1)  # What does not depend on the game is compiled now.
        ours, theirs = median_in_turns(rivals, int(rounds)).values()
    print(f"{ours:.1f} s against {theirs:.1f} s  {ours / theirs:.2f}×")


if __name__ == "__main__":
    if len(sys.argv) == 1:
        sys.exit(__doc__)
    main(*sys.argv[1:])
