"""Train a network for each plain game, and let it play plain `mcts` at equal time.

With `--best`, it is `best` after the training that plays `best` from before it, by default at every
example that has players. With `--player`, that player is measured, and nothing is trained.
"""

import argparse
import os
import tempfile
import time
from pathlib import Path

import spielbaum as sb
from spielbaum import catalog
from spielbaum.arena.elo import score_of

ROOT = Path(__file__).parents[1]
ATTEMPTS = ROOT / "tests" / "games" / "first_attempts"
# The last two have played no part in choosing the training's settings.
GAMES = "hex", "connect_four", "othello", "breakthrough", "gomoku", "kalah"
EXAMPLES = "hex", "connect4", "morris", "mastermind", "pig", "einstein", "2048", "leduc"


def measure(name: str, given: argparse.Namespace) -> str:
    attempt = ATTEMPTS / f"{name}.py"
    game = catalog.game(str(attempt) if attempt.exists() else name)
    common = {"seed": given.seed, "threads": given.threads}
    player = given.player
    rival = catalog.player("best" if given.best else given.rival, game)
    effort = ""
    if player is None:
        began = time.process_time()
        trained = sb.train(game, "net", time=given.train, **common)
        player = "best" if given.best else f"mcts:net={trained.store}"
        effort = (
            f", after {trained.games:,} games and {trained.facts['cpu_seconds'] / 60:.1f} CPU "
            f"minutes ({(time.process_time() - began) / 60:.1f} with compiling and measuring)"
        )
        if given.best and catalog.player("best", game) == rival:
            return f"{name}: `best` is still {rival}{effort}"
    won = sb.match(game, player, rival, games=given.games, time=given.time, **common)
    assert won.elo_low is not None and won.elo_high is not None  # noqa: PT018
    score = f"{won.score:.1%} ({score_of(won.elo_low):.0%} to {score_of(won.elo_high):.0%})"
    if won.payoffs and all(won.payoffs):
        score += ", payoffs " + " to ".join(f"{each.mean:.2f}" for each in won.payoffs if each)
    return f"{name}: {score} against {rival} in {won.counted} games{effort}, seed {won.seed}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="of the plain games, or any games")
    parser.add_argument("--train", default="10m")
    parser.add_argument("--time", default="20ms", help="for a move")
    parser.add_argument("--games", type=int, default=400)
    parser.add_argument("--best", action="store_true")
    parser.add_argument("--player")
    parser.add_argument("--rival", default="mcts")
    parser.add_argument("--threads", type=int, default=2)
    parser.add_argument("--seed", type=int)
    parser.add_argument("--keep", type=Path, help="a data folder, in which the networks train on")
    arguments = parser.parse_args()
    examples = [os.path.relpath(ROOT / "examples" / f"{name}.py") for name in EXAMPLES]
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["SPIELBAUM_DATA"] = str(arguments.keep or scratch)
        for each in arguments.names or (examples if arguments.best else GAMES):
            print(measure(each, arguments), flush=True)
