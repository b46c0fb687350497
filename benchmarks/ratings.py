"""Measure how often intervals and SPRT verdicts are right, as `python -m benchmarks.ratings`."""

import itertools

import numpy as np

from spielbaum.arena.elo import rate
from spielbaum.arena.sprt import Sprt
from spielbaum.arena.tournament.bradley_terry import fit
from tests.arena.simulation import KnownStrength

MATCHES = 1000
DRAWS_AND_FIRST_MOVE = (0, 0), (80, 50), (300, 0), (100, 300)  # In BayesElo.


def intervals(rng: np.random.Generator) -> None:
    for lead, style in itertools.product((0, 50, 200), DRAWS_AND_FIRST_MOVE):
        truth = KnownStrength(lead, *style)
        ratings = [rate(truth.pairs(100, rng)) for _ in range(MATCHES)]
        held = np.mean([each.elo_low <= truth.elo <= each.elo_high for each in ratings])
        print(f"200 games at {truth.elo:+4.0f} Elo, {style}: the interval holds in {held:.1%}")


def verdicts(rng: np.random.Generator) -> None:
    equal, ahead = KnownStrength(0, 80, 50), KnownStrength(50, 80, 50)
    test = Sprt(0, ahead.elo)
    for truth, wrong in ((equal, "H1"), (ahead, "H0")):
        errors = np.mean([truth.verdict(test, rng) == wrong for _ in range(MATCHES)])
        print(f"SPRT for 0,{ahead.elo:.0f} at {truth.elo:+.0f} Elo: {wrong} in {errors:.1%}")


def tournaments(rng: np.random.Generator) -> None:
    truths = -200, -50, 50, 200
    first_move = 100
    held = []
    for _ in range(MATCHES // len(truths)):
        results = {
            (a, b): KnownStrength(truths[a] - truths[b], 0, first_move).pairs(50, rng)
            for a, b in itertools.combinations(range(len(truths)), 2)
        }
        ratings, found = fit(results)
        held += [low <= truths[player] <= high for player, (_, low, high) in ratings.items()]
        held.append(found.elo_low <= first_move <= found.elo_high)
    print(f"Round robins of four, 100 games a pairing: the intervals hold in {np.mean(held):.1%}")


if __name__ == "__main__":
    for simulate in (intervals, verdicts, tournaments):
        simulate(np.random.default_rng())
