"""Measure what a learner learns, over several stores. Name `fh2002`, `matchbox` or `adapting P`."""

import statistics
import sys
import tempfile
from collections import defaultdict
from pathlib import Path

from harness import match, show_score

import spielbaum as sb
from spielbaum import catalog
from spielbaum.searches.player import Limits
from spielbaum.support.statistics import mean_interval
from spielbaum.training.sparring import SparringPartner

LEVEL_1 = "fh2002:level=1"
RECALLS = "positions", "patterns"


def show_mean(values: list[float]) -> str:
    low, high = mean_interval(values)
    return f"{statistics.fmean(values):+.0f} ({low:+.0f} to {high:+.0f})"


def fh2002(folder: Path) -> None:
    for level in (2, 3):
        print(
            f"level {level}:", show_score(match("foxhens", f"fh2002:level={level}", LEVEL_1, 1000))
        )
    for rival, games in ((LEVEL_1, 1000), ("random", 600)):
        print(f"level 1 against {rival}:", match("foxhens", LEVEL_1, rival, games).sides)
    elos: dict[tuple[int, str], list[float]] = defaultdict(list)
    for index in range(5):
        store = folder / str(index)
        done = 0
        for total in (50, 300, 1500):
            done += sb.train("foxhens", "fh2002", games=total - done, store=store).games
            for recall in RECALLS:
                player = f"fh2002:recall={recall},store={store}"
                elos[total, recall].append(match("foxhens", player, LEVEL_1, 300).elo)
    for (total, recall), found in elos.items():
        print(f"{total} games, by {recall}: {show_mean(found)} Elo")


def adapting(folder: Path) -> None:
    """Print Fh2002's Elo against one opponent, before and after 300 games against that one."""
    rival = sys.argv[2]
    before = match("foxhens", LEVEL_1, rival, 1000, opening_moves=0)
    print(f"before: {before.elo:+.0f} ({before.elo_low:+.0f} to {before.elo_high:+.0f})")
    for recall in RECALLS:
        after = []
        for index in range(5):
            player = f"fh2002:recall={recall},store={folder / f'{recall}{index}'}"
            sb.train("foxhens", player, games=300, vs=rival)
            after.append(match("foxhens", player, rival, 200, opening_moves=0).elo)
        print(f"after, by {recall}: {show_mean(after)}", flush=True)


def losses_to_perfect_play(player: str, seed: int) -> int:
    """Return how many of 1,000 games the player loses when it moves first."""
    game = catalog.game("tictactoe")
    seats = catalog.player(player, game).engine(game, seed), SparringPartner(game, seed, slips=0)
    losses = 0
    for _ in range(1000):
        position = game.begin()
        while not position.over:
            position = position.play_legal(seats[position.to_move].think(position, Limits()).best)
        losses += position.winner == 1
    return losses


def matchbox(folder: Path) -> None:
    for scheme in ("menace", "punish"):
        losses: dict[int, list[int]] = {total: [] for total in (100, 300, 1000, 3000)}
        for index in range(5):
            player = f"matchbox:scheme={scheme},store={folder / f'{scheme}{index}'}"
            done = 0
            for total, found in losses.items():
                done += sb.train("tictactoe", player, games=total - done, side="x").games
                found.append(losses_to_perfect_play(player, index))
        print(scheme, losses, flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        {each.__name__: each for each in (fh2002, adapting, matchbox)}[sys.argv[1]](Path(scratch))
