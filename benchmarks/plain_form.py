"""Compare `mcts` on games in the plain form with the random playouts that Python makes of them.

usage: python benchmarks/plain_form.py [PYTHON ...]

Each further interpreter, such as PyPy, gets a column of its own. The last line compares the plain
Hex with one in the fast form.
"""

import statistics
import subprocess
import sys
import time
from pathlib import Path

import spielbaum as sb

ATTEMPTS = Path(__file__).parents[1] / "tests" / "games" / "first_attempts"
FAST_HEX = Path(__file__).with_name("hex_on_arrays.py")
GAMES = "breakthrough checkers connect_four dots_and_boxes gomoku hex kalah morris othello"
SECONDS = 1.0
# The file is run by itself. Its first playouts are not timed, so that PyPy can warm up.
PLAYOUTS = f"""
import random, runpy, sys, time
defined = runpy.run_path(sys.argv[1]).values()
game = next(each for each in defined if isinstance(each, type) and hasattr(each, "moves"))()
for _ in range(2):
    count, began = 0, time.process_time()
    while time.process_time() - began < {SECONDS}:
        state = game.start()
        for _ in range(1000):
            if not (moves := list(game.moves(state))):
                break
            returned = game.play(state, random.choice(moves))
            state = state if returned is None else returned
        count += 1
print(count / (time.process_time() - began))
"""


def simulations_a_second(game: str) -> float:
    sb.analyse(game, "mcts", time=0.01, threads=1)
    began = time.process_time()
    nodes = sb.analyse(game, "mcts", time=SECONDS, threads=1).nodes
    return nodes / (time.process_time() - began)


def playouts_a_second(python: str, game: str) -> float | None:
    """Return None if this interpreter cannot run the file."""
    done = subprocess.run([python, "-c", PLAYOUTS, game], capture_output=True)
    return None if done.returncode else float(done.stdout)


def main(others: list[str]) -> None:
    ratios = []
    for name in GAMES.split():
        game = str(ATTEMPTS / f"{name}.py")
        ours = simulations_a_second(game)
        theirs = [playouts_a_second(python, game) for python in (sys.executable, *others)]
        ratios.append(ours / theirs[0])
        columns = [f"{each:>9,.0f} {ours / each:5.1f}×" if each else "" for each in theirs]
        print(f"{name:<16}{ours:>9,.0f}", *columns, flush=True)
    print(f"The median is {statistics.median(ratios):.0f} times this Python's playouts.")
    plain, fast = (simulations_a_second(str(each)) for each in (ATTEMPTS / "hex.py", FAST_HEX))
    print(
        f"Hex on arrays makes {fast:,.0f} simulations a second, {fast / plain:.1f} times as many."
    )


if __name__ == "__main__":
    main(sys.argv[1:])
