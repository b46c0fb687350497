"""Compare MCTS simulations a second on one thread with our C++ baseline and OpenSpiel."""

import argparse
from pathlib import Path

import numpy as np
import openspiel_connect4
import pyspiel
from harness import median_in_turns, print_rates, rate_of, seconds_of
from open_spiel.python.algorithms import mcts

import spielbaum as sb

CONNECT4 = str(Path(__file__).parents[1] / "examples" / "connect4.py")


def ours(game: str, simulations: int) -> float:
    found = sb.analyse(game, f"mcts:nodes={simulations}", threads=1, seed=1)
    return found.nodes / found.seconds


def openspiel_cpp(game: pyspiel.Game, simulations: int) -> float:
    evaluator = pyspiel.RandomRolloutEvaluator(1, 1)
    bot = pyspiel.MCTSBot(game, evaluator, 2.0, simulations, 1000, True, 1, False)
    return simulations / seconds_of(lambda: bot.step(game.new_initial_state()))


def openspiel_python(game: pyspiel.Game, simulations: int) -> float:
    rng = np.random.RandomState(1)
    bot = mcts.MCTSBot(game, 2.0, simulations, mcts.RandomRolloutEvaluator(1, rng))
    return simulations / seconds_of(lambda: bot.step(game.new_initial_state()))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--baseline", required=True, help="the command that starts the baseline")
    baseline = parser.parse_args().baseline
    theirs = pyspiel.load_game("ultimate_tic_tac_toe")
    meta = {
        "spielbaum": lambda: ours("meta", 500_000),
        "baseline": lambda: rate_of(f"{baseline} mcts 500000"),
        "OpenSpiel, C++": lambda: openspiel_cpp(theirs, 50_000),
    }
    connect4 = {
        "spielbaum": lambda: ours(CONNECT4, 500_000),
        # Its C++ search crashes on a game that is written in Python.
        "OpenSpiel, Python": lambda: openspiel_python(openspiel_connect4.ConnectFourGame(), 3000),
    }
    print_rates("Meta tic-tac-toe", median_in_turns(meta))
    print_rates("Connect Four, written in Python", median_in_turns(connect4))


if __name__ == "__main__":
    main()
