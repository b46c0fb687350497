"""Measure from which move on `solve` settles the games of `meta` that `best` plays with itself."""

import argparse
import statistics
import tempfile

import spielbaum as sb


def self_play(count: int, seed: int | None) -> list[sb.Position]:
    player = "best:nodes=3000"
    with tempfile.TemporaryDirectory() as folder:
        played = sb.match("meta", player, player, games=2 * count, out=folder, seed=seed)
        # The two games of a pair share an opening.
        return [sb.load(game.file) for game in played.games[::2]]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("moves", type=int, nargs="+", help="how many have been played")
    parser.add_argument("--games", type=int, default=40)
    parser.add_argument("--threads", type=int)
    parser.add_argument("--seed", type=int)
    options = parser.parse_args()
    games = self_play(options.games, options.seed)
    for moves in options.moves:
        positions = [game.rewound(moves) for game in games if len(game.history) > moves]
        solutions = [sb.solve(each, time=10, threads=options.threads) for each in positions]
        settled = sum(each.result != "unknown" for each in solutions)
        median = statistics.median(each.seconds for each in solutions)
        print(
            f"after {moves} moves: {settled} of {len(positions)}, median {median:.2f} s", flush=True
        )
