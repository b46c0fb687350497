from pathlib import Path

import numpy as np
import pytest

import spielbaum as sb
from spielbaum.rl.encoding import Encoder
from spielbaum.support.errors import GameError
from tests.helpers import ROOT
from tests.kinds.helpers import KUHN, URN

PEGS = str(ROOT / "examples" / "pegs.py")
SHUFFLE = """
class Shuffle:
    repetitions = 3

    def start(self):
        return 0, 0

    def to_move(self, state):
        return state[1]

    def moves(self, state):
        return [] if state[0] == 4 else [-1, 1]

    def play(self, state, move):
        return max(state[0] + move, 0), 1 - state[1]

    def result(self, state):
        return 1 if state[1] else -1
"""


def random_actions(batch, rng):
    return (batch.legal * (1 + rng.random(batch.legal.shape))).argmax(axis=1)


@pytest.mark.parametrize("game", ["tictactoe", PEGS, "shuffle.py"])
def test_a_batch_plays_what_the_plain_rules_do(game):
    Path("shuffle.py").write_text(SHUFFLE)
    start = sb.start(game)
    encoder = Encoder(start.game)
    limit = 8
    batch = sb.batch(game, 6, max_moves=limit)
    positions = [start] * len(batch)
    rng = np.random.default_rng(1)
    endings = set()
    for _ in range(40):
        actions = random_actions(batch, rng)
        shown = batch.observations, batch.legal, batch.to_move
        rewards, terminated, truncated = batch.step(actions)
        for index, before in enumerate(positions):
            row, moves = encoder.encode(before, before.to_move)
            np.testing.assert_equal(
                [each[index] for each in shown], [row, moves >= 0, before.to_move]
            )
            after = before.after([moves[actions[index]]])
            is_long = len(after.history) == limit and not after.over
            gains = after.payoffs if after.over else (0, 0)
            gains = (after.score - before.score,) if game == PEGS else gains
            assert (tuple(rewards[index]), terminated[index], truncated[index]) == (
                gains,
                after.over,
                is_long,
            )
            positions[index] = start if after.over or is_long else after
            endings.add((after.over, after.is_drawn_by_repetition, is_long))
    assert (False, False, True) in endings
    assert game != "shuffle.py" or {(True, True, False), (True, False, False)} <= endings


def test_chance_keeps_its_odds_and_follows_the_seed_on_any_threads(monkeypatch):
    monkeypatch.setattr("spielbaum.rl.batch._WORTH_A_THREAD", 1e-9)
    always_white = np.zeros(4000, int)
    batches = [sb.batch(URN, 4000, seed=seed, threads=n) for seed, n in [(1, 1), (1, 3), (2, 1)]]
    same, threaded, other = (batch.step(always_white)[0] for batch in batches)
    assert same.mean() == pytest.approx(0.75, abs=0.03)
    assert (np.array_equal(same, threaded), np.array_equal(same, other)) == (True, False)
    batches[2].reset(seed=1)
    assert np.array_equal(batches[2].step(always_white)[0], same)


def test_a_batch_shows_only_the_movers_card():
    batch = sb.batch(KUHN, 200, seed=1)
    assert len(np.unique(batch.observations, axis=0)) == 3
    assert len(batch.observation_names) == batch.observations.shape[1]


@pytest.mark.parametrize(
    ("actions", "why"),
    [
        ([0, 4], "4 is illegal in game 1"),
        ([9, 0], "9 is illegal in game 0"),
        ([0, -1], "-1 is illegal in game 1"),
        ([0.0, 1.0], "whole numbers"),
        ([0], "needs 2 whole numbers"),
    ],
)
def test_a_refused_step_moves_no_game(actions, why):
    batch = sb.batch("tictactoe", 2)
    batch.step([4, 4])
    with pytest.raises(sb.InputError, match=why):
        batch.step(actions)
    batch.step([0, 0])
    assert batch.legal.sum(axis=1).tolist() == [7, 7]


def test_a_mistake_names_only_the_last_move_of_its_own_game():
    Path("shuffle.py").write_text(SHUFFLE)
    batch = sb.batch("shuffle.py", 2)
    for actions in ([1, 0], [0, 1]):
        batch.step(actions)
    explained = batch.game.rules.explain(GameError("`to_move` is wrong."))
    assert "after the moves 1, from a position other than the start" in str(explained)


def test_a_batch_that_is_too_large_is_refused():
    for size, why in [(0, "from 1 to"), (2**24, "that are free")]:
        with pytest.raises(sb.InputError, match=why):
            sb.batch("morpion", size)
