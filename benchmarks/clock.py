"""Measure how far timed moves overrun, from asking for a move to having it."""

import time

import numpy as np

import spielbaum as sb
from spielbaum import catalog
from spielbaum.searches.player import Limits
from spielbaum.support.machine import short_pauses

SECONDS = 0.02
MOVES = 60


def overruns(game: str, player: str) -> list[float]:
    position = sb.start(game)
    taken = []
    engine = catalog.player(player, position.game).engine(position.game, seed=1)
    with short_pauses():  # As in a match.
        while len(taken) < MOVES and not position.over:
            began = time.perf_counter()
            move = engine.think(position, Limits(SECONDS)).best
            taken.append(1000 * (time.perf_counter() - began - SECONDS))
            position = position.play(move)
    return taken


if __name__ == "__main__":
    for player in ("minimax", "alphabeta", "breadth", "mcts"):
        for game in ("meta", "titan", "foxhens", "explode"):
            late = overruns(game, player)
            print(
                f"{player:<10}{game:<8} median {np.median(late):5.1f} ms, most {max(late):5.1f} ms"
            )
