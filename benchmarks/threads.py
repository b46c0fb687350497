"""Measure what a second thread is worth to a player, beside twice the time.

One thread gets `2 ** share` times the time. Elo grows with the logarithm of the time, so a level
result means that two threads gain that share of what twice the time gains.
"""

import argparse
import random
from collections import Counter

from spielbaum import catalog
from spielbaum.arena.elo import rate
from spielbaum.play.agents import Agent, seed_agents
from spielbaum.play.referee import Referee
from spielbaum.searches.player import Limits
from spielbaum.support.seeds import choose_seed


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("game")
    parser.add_argument("--player", default="best")
    parser.add_argument("--seconds", type=float, default=0.005)
    parser.add_argument("--share", type=float, default=0.7)
    parser.add_argument("--games", type=int, default=400)
    parser.add_argument("--seed", type=int, default=choose_seed(None))
    given = parser.parse_args()
    game = catalog.game(given.game)
    rng = random.Random(given.seed)
    player = catalog.player(given.player, game)
    two = Agent(player.engine(game, 0, 2), Limits(given.seconds))
    one = Agent(player.engine(game, 0, 1), Limits(given.seconds * 2**given.share))
    pairs = Counter()
    for index in range(given.games // 2):
        opening = game.begin()
        for _ in range(4):
            opening = opening.play(rng.choice(opening.moves))
        points = []
        for side in (0, 1):
            seed_agents((two, one), given.seed, index)
            outcome = Referee(opening, {side: two, 1 - side: one}).play()
            points.append(outcome.points(side))
        pairs[tuple(points)] += 1
    rating = rate(pairs)
    print("Two threads: {:+.0f} Elo ({:+.0f} to {:+.0f})".format(*rating[1:]))


if __name__ == "__main__":
    main()
