"""Measure what compiling gains a user's ordinary game, and how the example searches play."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import match, median_in_turns, print_rates, show_score

import spielbaum as sb

ROOT = Path(__file__).parents[1]
EXAMPLES = ROOT / "examples"
RATE = """
import sys, time, spielbaum as sb
sb.analyse(sys.argv[1], sys.argv[2], time=0.01, threads=1)
began = time.process_time()
print(sb.analyse(sys.argv[1], sys.argv[2], time=3, threads=1).nodes / (time.process_time() - began))
"""


def nodes_a_second(game: Path, player: str, **environment: str) -> float:
    command = [sys.executable, "-c", RATE, game, player]
    return float(subprocess.check_output(command, env=os.environ | environment))


def compare_othello(player: str) -> None:
    """Time an Othello that is written with lists and comprehensions, without its `key`."""
    source = (ROOT / "tests" / "games" / "reported" / "othello.py").read_text()
    with tempfile.TemporaryDirectory() as folder:
        game = Path(folder, "othello.py")
        game.write_text(source.partition("    def key")[0])
        rivals = {
            "compiled": lambda: nodes_a_second(game, player),
            "plain Python": lambda: nodes_a_second(game, player, NUMBA_DISABLE_JIT="1"),
        }
        print_rates(f"Othello, {player}", median_in_turns(rivals, rounds=3))


def main() -> None:
    compare_othello("minimax")
    for game in ("meta", str(EXAMPLES / "connect4.py")):
        result = match(game, str(EXAMPLES / "flat_monte_carlo.py"), "random", 200, time="5ms")
        print(f"Flat Monte Carlo against random, {Path(game).name}: {show_score(result)}")
    runs = sb.search("morpion", str(EXAMPLES / "beam.py"), time=3, runs=8).runs
    print("The beam on Morpion, in 3 s:", *sorted(run.score for run in runs))


if __name__ == "__main__":
    main()
