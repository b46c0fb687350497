"""Measure from which move on `solve` settles the games of `meta` that `best` plays with itself.

Given several numbers of moves, it also extends the growth of the cost back to the empty board.
"""

import argparse
import math
import statistics
import tempfile

import spielbaum as sb


def self_play(count: int, seed: int | None) -> list[sb.Position]:
    player = "best:nodes=3000"
    with tempfile.TemporaryDirectory() as folder:
        played = sb.match("meta", player, player, games=2 * count, out=folder, seed=seed)
        # The two games of a pair share an opening.
        return [sb.load(game.file) for game in played.games[::2]]


def measure(games: list[sb.Position], moves: int, threads: int | None) -> float:
    """Print a row, and return the geometric mean of the nodes, which is low if some timed out."""
    positions = [game.rewound(moves) for game in games if len(game.history) > moves]
    solutions = [sb.solve(each, time=10, threads=threads) for each in positions]
    settled = sum(each.result != "unknown" for each in solutions)
    median = statistics.median(each.seconds for each in solutions)
    nodes = statistics.geometric_mean(max(each.nodes, 1) for each in solutions)
    row = f"{settled} of {len(positions)}, median {median:.2f} s, {nodes:,.0f} nodes"
    print(f"after {moves} moves: {row}", flush=True)
    return nodes


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("moves", type=int, nargs="+", help="how many have been played")
    parser.add_argument("--games", type=int, default=40)
    parser.add_argument("--threads", type=int)
    parser.add_argument("--seed", type=int)
    options = parser.parse_args()
    games = self_play(options.games, options.seed)
    costs = {moves: measure(games, moves, options.threads) for moves in options.moves}
    if len(costs) > 1:
        line = statistics.linear_regression(list(costs), list(map(math.log10, costs.values())))
        print(f"each move back: {10**-line.slope:.2f} times the nodes")
        print(f"the whole game: {10**line.intercept:.0e} nodes")
