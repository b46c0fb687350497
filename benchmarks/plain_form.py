"""Compare `mcts` on games in the plain form with the random playouts that Python makes of them.

usage: python benchmarks/plain_form.py [PYTHON ...]

Each further interpreter, such as PyPy, gets a column of its own. The last line compares the plain
Hex with one in the fast form. All figures are medians in CPU time, on one thread.
"""

import functools
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path

from harness import median_in_turns

import spielbaum as sb
from spielbaum import catalog
from spielbaum.searches.player import Limits

ATTEMPTS = Path(__file__).parents[1] / "tests" / "games" / "first_attempts"
FAST_HEX = Path(__file__).with_name("hex_on_arrays.py")
GAMES = "breakthrough checkers connect_four dots_and_boxes gomoku hex kalah morris othello"
SECONDS = 0.5
ROUNDS = 3
# The file is run by itself, but for its annotations, which an older PyPy would refuse. PyPy's
# first playouts are not timed, so that it can warm up.
PLAYOUTS = f"""
import __future__, random, sys, time
scope = {{"__name__": "__main__"}}
exec(compile(open(sys.argv[1]).read(), "game", "exec", __future__.annotations.compiler_flag), scope)
game = next(each for each in scope.values() if isinstance(each, type) and hasattr(each, "moves"))()
for seconds in (2 * (sys.implementation.name == "pypy"), {SECONDS}):
    count, began = 0, time.process_time()
    while time.process_time() - began < seconds:
        state = game.start()
        for _ in range(1000):
            if not (moves := list(game.moves(state))):
                break
            returned = game.play(state, random.choice(moves))
            state = state if returned is None else returned
        count += 1
print(count / (time.process_time() - began))
"""


def searcher(file: Path) -> Callable[[], float]:
    """Return what searches the start from an empty tree, and gives its simulations a second."""
    start = sb.start(str(file))
    engine = catalog.player("mcts", start.game).engine(start.game, seed=1)

    def rate(simulations: int) -> float:
        engine.new_game(1)
        began = time.process_time()
        nodes = engine.think(start, Limits(nodes=simulations)).nodes
        return nodes / (time.process_time() - began)

    rate(10)
    return functools.partial(rate, int(SECONDS * rate(500)))


def playouts_a_second(python: str, file: Path) -> float:
    """Return 0 if this interpreter cannot run the file."""
    done = subprocess.run([python, "-c", PLAYOUTS, file], capture_output=True)
    return 0 if done.returncode else float(done.stdout)


def main(others: list[str]) -> None:
    ratios = []
    for name in GAMES.split():
        file = ATTEMPTS / f"{name}.py"
        python = functools.partial(playouts_a_second, sys.executable, file)
        ours, theirs = median_in_turns({"ours": searcher(file), "python": python}, ROUNDS).values()
        ratios.append(ours / theirs)
        rates = [theirs, *(playouts_a_second(each, file) for each in others)]
        columns = [f"{each:>9,.0f} {ours / each:5.1f}×" if each else "" for each in rates]
        print(f"{name:<16}{ours:>9,.0f}", *columns, flush=True)
    print(f"The median is {statistics.median(ratios):.0f} times this Python's playouts.")
    rivals = {"plain": searcher(ATTEMPTS / "hex.py"), "fast": searcher(FAST_HEX)}
    plain, fast = median_in_turns(rivals, ROUNDS).values()
    print(
        f"Hex on arrays makes {fast:,.0f} simulations a second, {fast / plain:.1f} times as many."
    )


if __name__ == "__main__":
    main(sys.argv[1:])
