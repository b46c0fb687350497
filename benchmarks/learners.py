"""What the learners learn, each over several stores. Name `fh2002`, `adapting` or `matchbox`."""

import statistics
import sys
import tempfile
from pathlib import Path

from harness import match, show_score

import spielbaum as sb
from spielbaum import catalog
from spielbaum.arena.rating import rate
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
    for recall in RECALLS:
        elos: dict[int, list[float]] = {50: [], 300: [], 1500: []}
        for index in range(5):
            player, done = f"fh2002:recall={recall},store={folder / f'{recall}{index}'}", 0
            for total, found in elos.items():
                done += sb.train("foxhens", player, games=total - done).games
                found.append(match("foxhens", player, LEVEL_1, 300).elo)
        print(recall, {total: show_mean(found) for total, found in elos.items()}, flush=True)


def adapting(folder: Path) -> None:
    """Against one fixed opponent: the gain in Elo from the first 150 of 600 games to the last."""
    for recall in RECALLS:
        gains = []
        for index in range(6):
            player = f"fh2002:recall={recall},store={folder / f'{recall}{index}'}"
            points = sb.train("foxhens", player, games=600, vs=LEVEL_1).points
            first, last = (
                rate([[each] for each in part]) for part in (points[:150], points[-150:])
            )
            gains.append(last.elo - first.elo)
        print(recall, show_mean(gains), flush=True)


def losses_to_perfect_play(player: str, seed: int) -> int:
    """Of 1,000 games as first player."""
    game = catalog.game("tictactoe")
    seats = catalog.player(player, game).thinker(game, seed), SparringPartner(game, seed, slips=0)
    losses = 0
    for _ in range(1000):
        position = game.begin()
        while not position.over:
            position = position.play_legal(seats[position.to_move].think(position, Limits()).best)
        losses += position.winner == 1
    return losses


def matchbox(folder: Path) -> None:
    for scheme in ("menace", "punish"):
        losses: dict[int, list[int]] = {total: [] for total in (100, 300, 1000, 3000, 10_000)}
        for index in range(5):
            player, done = f"matchbox:scheme={scheme},store={folder / f'{scheme}{index}'}", 0
            for total, found in losses.items():
                done += sb.train("tictactoe", player, games=total - done, side="x").games
                found.append(losses_to_perfect_play(player, index))
        print(scheme, losses, flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        {each.__name__: each for each in (fh2002, adapting, matchbox)}[sys.argv[1]](Path(scratch))
