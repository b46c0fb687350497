"""Match the players in each game, and print a Markdown table of the first one's score."""

import argparse
import itertools

from harness import match, show_score

GAMES = {
    "tictactoe": 100,
    "meta": 100,
    "titan": 24,
    "nested:dims=3": 16,
    "foxhens": 30,
    "explode": 30,
    "morpion:players=2": 60,
}
PLAYERS = "alphabeta", "mcts", "breadth", "minimax"

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--time", default="5ms")
    seconds = parser.parse_args().time
    pairs = list(itertools.combinations(PLAYERS, 2))
    print("| Game | Games |", " | ".join(f"{a} – {b}" for a, b in pairs), "|")
    print("|---" * (2 + len(pairs)) + "|")
    for game, count in GAMES.items():
        cells = [show_score(match(game, a, b, count, time=seconds)) for a, b in pairs]
        print(f"| `{game}` | {count} |", " | ".join(cells), "|", flush=True)
