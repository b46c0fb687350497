"""Train a value network in the steps that made a shipped one. Run it again to carry on."""

import argparse
import sys
from pathlib import Path
from typing import NamedTuple

import spielbaum as sb
from spielbaum.nnue import files
from spielbaum.training.rounds import rounds_of


class Step(NamedTuple):
    games: int
    options: str
    """They are those of `spielbaum train GAME net:OPTIONS`."""


_META = "nodes=150,solve=3000,hindsight=0.7,gate=2000"
_EARLY_TITAN = "exploration=0.06,window=4"
_LATE_TITAN = "exploration=0.06,nodes=12,window=6,hindsight=0.92"
RECIPES = {
    # The first step of each `meta` stands in for long fits to the games of earlier networks.
    "meta": [
        Step(245_000, "nodes=100,hindsight=0.7,round=80000,passes=6,rate=0.0025"),
        Step(330_000, f"{_META},round=180000,passes=10,rate=0.001"),
        Step(3_000, f"{_META},encoder=128,round=3000,passes=900,rate=0.0025"),
    ],
    "meta:tiebreak=boards": [
        Step(325_000, "nodes=100,hindsight=0.7,round=80000,passes=12,rate=0.004"),
        Step(160_000, f"{_META},round=80000,passes=8,rate=0.001"),
        Step(500_000, f"{_META},round=200000,passes=9,rate=0.001"),
        Step(6_000, f"{_META},encoder=128,round=6000,passes=1000,rate=0.0025"),
    ],
    "titan": [
        Step(1_000, f"{_EARLY_TITAN},nodes=8,round=500,passes=3,rate=0.004,gate=10"),
        Step(
            18_000,
            f"{_EARLY_TITAN},nodes=6,round=1000,passes=1.5,rate=0.003,hindsight=0.97,gate=20",
        ),
        Step(9_000, f"{_LATE_TITAN},round=1500,passes=2,rate=0.0015,gate=60"),
        Step(12_000, f"{_LATE_TITAN},round=3000,passes=3,rate=0.001,gate=100"),
    ],
    "explode": [
        Step(6_100, "width=128,nodes=30,round=3000,window=4,hindsight=0.97,gate=100"),
        Step(23_800, "nodes=40,round=3000,rate=0.001,gate=100"),
        Step(27_000, "nodes=40,round=3000,passes=6,rate=0.001,gate=100"),
        Step(60_000, "nodes=60,round=12000,passes=6,window=6,rate=0.0007,gate=400"),
    ],
    "foxhens": [
        Step(11_900, "width=128,nodes=40,round=3000,window=4,gate=100"),
        Step(24_000, "nodes=40,round=3000,rate=0.001,gate=100"),
        Step(48_000, "nodes=40,round=3000,passes=6,rate=0.001,gate=100"),
        Step(100_000, "nodes=60,round=20000,passes=6,window=6,rate=0.0007,gate=600"),
    ],
}


def train(game: str, store: Path) -> None:
    """Play the games of each step that the store has not learnt from yet."""
    learnt = sum(each.games for each in rounds_of(files.read(store))) if store.exists() else 0
    for games, options in RECIPES[game]:
        if learnt < games:
            print(f"{games - learnt:,} games with net:{options}", flush=True)
            sb.train(game, f"net:{options}", games=games - learnt, store=store)
        learnt = max(learnt - games, 0)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("game", choices=RECIPES)
    parser.add_argument("store", type=Path, help="the network's file")
    given = parser.parse_args()
    try:
        train(given.game, given.store)
    except sb.InputError as error:
        sys.exit(str(error))
    except KeyboardInterrupt:
        sys.exit(130)
