"""Match each of the browser's levels with the one below. Level 5 gets only 30 ms of its second."""

import itertools
import sys

from harness import match, show_score

from spielbaum import catalog
from spielbaum.web.catalog import levels

GAMES = {"tictactoe": 400, "meta": 40, "titan": 12, "foxhens": 16, "explode": 16}
GAMES |= {"foxhens:foxes=back": 20, "nested:dims=3": 12, "morpion:players=2": 40}

if __name__ == "__main__":
    print("| Game | Games | 2 – 1 | 3 – 2 | 4 – 3 | 5 – 4 |\n" + "|---" * 6 + "|")
    for game in sys.argv[1:] or GAMES:
        count = GAMES[game]
        pairs = itertools.pairwise(levels(catalog.game(game)))
        cells = [show_score(match(game, high, low, count, time=0.03)) for low, high in pairs]
        print(f"| `{game}` | {count} |", " | ".join(cells), "|", flush=True)
