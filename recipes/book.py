"""Make an opening book for Meta tic-tac-toe by long searches of `best`.

Each step searches the position that is most likely to be met and not yet in the book. The book's
side is taken to play the book's moves, and the other side any move, but mostly the good ones.
"""

import argparse
import heapq
import itertools
import json
import math
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from spielbaum import catalog
from spielbaum.core.game import Game
from spielbaum.games.nested.book import Book, line_of
from spielbaum.searches.player import Analysis, Limits
from spielbaum.support.files import write_atomically

NODES = 1_500_000
# PUCT searches each move until their values are alike, so the visits must be alike too.
VALUE_MARGIN = 0.005
VISITS_MARGIN = 0.7
RANDOM_PLIES = 2  # A match opens with so many random moves.
RANDOM_SHARE = 0.2  # This share of the first moves is taken to be random.


def good_moves(found: Analysis, lines: dict[str, str]) -> dict[str, float]:
    """Return the values of the moves that are as good as the best, and of their mirror images."""
    least_visits = VISITS_MARGIN * found.moves[0].details["visits"]
    values = {
        lines[each.move]: round(each.value or 0, 3)
        for each in found.moves
        if (each.value or 0) >= found.value - VALUE_MARGIN
        and each.details["visits"] >= least_visits
    }
    return {move: values[line] for move, line in sorted(lines.items()) if line in values}


def shares_of(found: Analysis, good: dict[str, float]) -> Iterator[tuple[str, list[float]]]:
    """Yield each move with how often it is played, if the book has the first side or the second."""
    position = found.position
    weights = {each.move: math.sqrt(each.details["visits"]) for each in found.moves}
    at_random = RANDOM_SHARE if len(position.history) < RANDOM_PLIES else 0.0
    for move, weight in weights.items():
        shares = [weight / sum(weights.values())] * 2
        shares[position.to_move] = (move in good) / len(good)
        yield move, [at_random / len(weights) + (1 - at_random) * each for each in shares]


def entries(game: Game) -> Iterator[tuple[str, dict[str, float]]]:
    """Yield one line after another with its good moves, the likeliest line first."""
    engine = catalog.player("best:book=no,memory=1GB", game).engine(game, seed=1)
    waiting = [(0.0, "", np.ones(2))]  # A line has a chance for each side that the book may have.
    while waiting:
        _, line, chances = heapq.heappop(waiting)
        position = game.begin().play(line.split())
        engine.new_game(len(waiting))
        found = engine.think(position, Limits(nodes=NODES))
        lines = {move: line_of(position.play(move)) for move in position.moves}
        good = good_moves(found, lines)
        yield line, good
        following = defaultdict(lambda: np.zeros(2))
        for move, shares in shares_of(found, good):
            following[lines[move]] += chances * shares
        for each, each_chances in following.items():
            heapq.heappush(waiting, (-each_chances.sum(), each, each_chances))


def save(book: Book, path: Path) -> None:
    rows = (f"{json.dumps(line)}: {json.dumps(book[line])}" for line in sorted(book))
    write_atomically(path, ("{\n" + ",\n".join(rows) + "\n}\n").encode())


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game", choices=["meta", "meta:tiebreak=boards"])
    parser.add_argument("book", type=Path, help="the file to write")
    parser.add_argument("lines", type=int, help="how many the book is to have")
    given = parser.parse_args()
    book: Book = {}
    for line, good in itertools.islice(entries(catalog.game(given.game)), given.lines):
        book[line] = good
        save(book, given.book)
