"""Train a network for each plain game, and let it play plain `mcts` at equal time.

With `--player`, that player is measured in the place of a network, and nothing is trained.
"""

import argparse
import tempfile
import time
from pathlib import Path

import spielbaum as sb
from spielbaum.arena.elo import score_of

ATTEMPTS = Path(__file__).parents[1] / "tests" / "games" / "first_attempts"
# The last two have played no part in choosing the training's settings.
GAMES = "hex", "connect_four", "othello", "breakthrough", "gomoku", "kalah"


def measure(name: str, given: argparse.Namespace, folder: Path) -> str:
    game = name if name.endswith(".py") else str(ATTEMPTS / f"{name}.py")
    common = {"seed": given.seed, "threads": given.threads}
    player = given.player
    effort = ""
    if player is None:
        store = folder / f"{Path(game).stem}.net"
        began = time.process_time()
        trained = sb.train(game, "net", time=given.train, store=store, **common)
        player = f"mcts:net={store}"
        effort = (
            f", after {trained.games:,} games and {trained.facts['cpu_seconds'] / 60:.1f} CPU "
            f"minutes ({(time.process_time() - began) / 60:.1f} with compiling and measuring)"
        )
    won = sb.match(game, player, given.rival, games=given.games, time=given.time, **common)
    assert won.elo_low is not None and won.elo_high is not None  # noqa: PT018
    interval = f"{score_of(won.elo_low):.0%} to {score_of(won.elo_high):.0%}"
    return f"{name}: {won.score:.1%} ({interval}) in {won.counted} games{effort}, seed {won.seed}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=GAMES, help="of these games, or files")
    parser.add_argument("--train", default="10m")
    parser.add_argument("--time", default="20ms", help="for a move")
    parser.add_argument("--games", type=int, default=400)
    parser.add_argument("--player")
    parser.add_argument("--rival", default="mcts")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--seed", type=int)
    parser.add_argument("--keep", type=Path, help="a folder for the networks, which train on")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for each in arguments.names:
            print(measure(each, arguments, arguments.keep or Path(scratch)), flush=True)
