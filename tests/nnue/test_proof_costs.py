import statistics
from pathlib import Path

import numpy as np
import pytest

import spielbaum as sb
from spielbaum import catalog
from spielbaum.nnue import files
from spielbaum.searches.player import Limits
from spielbaum.searches.solve import solver
from spielbaum.searches.solve.proof_numbers import BITS_PER_LEAD
from spielbaum.training import proof_costs
from tests.helpers import random_game
from tests.nnue.test_inference import compiled_leads

META = catalog.game("meta")


@pytest.fixture(scope="module")
def games():
    engine, games = catalog.player("best", META).engine(META, 1), []
    for seed in range(16):
        position = random_game("meta", seed).rewound(2)
        while not position.over:
            position = position.play(engine.think(position, Limits(nodes=200)).best)
        games.append(position)
    return [game for game in games if game.winner is None]


def foreseen_bits(network, positions):
    return BITS_PER_LEAD * (np.array(compiled_leads(network, positions)) + 1)


def test_proof_costs_make_proofs_smaller_and_change_no_result(games, monkeypatch):
    def solve_all():
        return [sb.solve(game.rewound(40), memory="4MB", threads=1) for game in games]

    guided = solve_all()
    monkeypatch.setattr(solver, "shipped_proof_costs", lambda game: None)
    plain = solve_all()
    assert [each.result for each in guided] == [each.result for each in plain]
    assert "unknown" not in [each.result for each in guided]
    pairs = zip(guided, plain, strict=True)
    ratios = [(one.nodes + 1) / (other.nodes + 1) for one, other in pairs]  # A proof may need none.
    assert statistics.geometric_mean(ratios) < 0.8


def test_a_little_training_learns_that_later_positions_have_smaller_proofs(games):
    *_, network = proof_costs.train(META, rounds=3, size=6000)
    early = foreseen_bits(network, [game.rewound(26) for game in games])
    late = foreseen_bits(network, [game.rewound(len(game.history) - 6) for game in games])
    assert np.median(early - late) > 3


def test_a_proof_cost_network_is_not_taken_for_a_value_network():
    files.write(Path("costs.net"), files.shipped_proof_costs(META))
    with pytest.raises(sb.InputError, match=r"is a network for proofs of meta .*, not meta"):
        sb.analyse("meta", "mcts:net=costs.net")
