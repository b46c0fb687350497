from pathlib import Path

import pytest

import spielbaum as sb
from spielbaum.nnue import files
from spielbaum.nnue.feature_weights import FeatureWeights
from spielbaum.nnue.network import Network
from spielbaum.searches.solve import solver

NIM = """
from typing import NamedTuple
import numpy as np
import spielbaum as sb

class Nim(NamedTuple):
    feature_planes, feature_bits, max_length = 3, 8, 12

    def start(self):
        return sb.record(piles=np.array([3, 4, 5]), side=0)

    def moves(self, state, out):
        count = 0
        for pile in range(3):
            for take in range(1, state.piles[pile] + 1):
                out[count] = 8 * pile + take
                count += 1
        return count

    def play(self, state, move):
        state.piles[move // 8] -= move % 8
        state.side = 1 - state.side

    def to_move(self, state):
        return state.side

    def result(self, state):
        return 1 if state.side == 1 else -1

    def canonical_key(self, state):
        return (1 << 2 * state.piles[0]) + (1 << 2 * state.piles[1]) + (1 << 2 * state.piles[2])

    def features(self, state, out):
        for pile in range(3):
            out[pile] = 1 << state.piles[pile]
        return 0
"""


@pytest.mark.parametrize("is_best_first", [False, True])
def test_a_canonical_key_that_leaves_out_the_mover_changes_no_proof(is_best_first, monkeypatch):
    Path("nim.py").write_text(NIM)
    root = sb.start("nim.py")
    weights = FeatureWeights.fresh(root.game.rules, 128, 1).quantised()
    network = Network("nim", root.game.identity, weights)
    files.write(Path("nim.net"), network)
    if is_best_first:
        monkeypatch.setattr(solver, "shipped_proof_costs", lambda game: network)
    for position in map(root.play, root.moves):
        one, two, three = position.state().piles
        solved = sb.solve(position, net="nim.net", threads=1, memory="1MB")
        assert solved.result == ("win" if one ^ two ^ three else "loss")
