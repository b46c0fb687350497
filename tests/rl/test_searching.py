import json

import numpy as np
import pytest

import spielbaum as sb
from spielbaum.rl.selfplay import policy_of
from spielbaum.searches.player import Analysis, MoveValue
from tests.helpers import call
from tests.kinds.helpers import KUHN


def level(observations):
    return np.zeros(len(observations))


def observation_of(game, actions):
    batch = sb.batch(game, 1)
    for action in actions:
        batch.step([action])
    return batch.observations[0]


def test_the_function_gets_a_leaf_with_its_children_and_its_values_are_for_the_mover():
    batches = []
    bad_for_o = observation_of("meta", [7])

    def evaluate(observations):
        batches.append(observations)
        return -0.9 * (observations == bad_for_o).all(axis=1)

    found = sb.analyse("meta", sb.puct(evaluate, nodes=1))
    assert [len(each) for each in batches] == [82]
    assert np.array_equal(batches[0][0], observation_of("meta", []))
    env = sb.env("meta")
    env.reset()
    assert found.best == env.moves[7]


def test_priors_steer_the_search():
    def favouring(action):
        def evaluate(observations):
            priors = np.full((len(observations), 81), 1e-3)
            priors[:, action] = 1
            return priors, level(observations)

        return sb.puct(evaluate, nodes=30)

    for action in (3, 60):
        made = sb.selfplay("meta", favouring(action), games=1, max_moves=1, seed=1)
        assert made.policies[0].argmax() == action


def test_the_player_searches_in_a_match():
    player = sb.puct(level, nodes=3000, name="flat")
    result = sb.match("tictactoe", player, "random", games=20, opening_moves=0, seed=1)
    assert (str(player), result.losses, result.wins > 10) == ("flat:nodes=3000", 0, True)


@pytest.mark.parametrize(
    ("function", "error", "why"),
    [
        (lambda rows: 1 / 0, ZeroDivisionError, "division"),
        (lambda rows: [0], sb.InputError, r"shape \(1,\), where \(10,\)"),
        (lambda rows: {"value": 0}, sb.InputError, "a dict in the place of an array"),
        (lambda rows: level(rows) + np.nan, sb.InputError, "from -1 to 1"),
        (lambda rows: (np.ones((len(rows), 3)), level(rows)), sb.InputError, r"\(10, 9\)"),
        (lambda rows: (-np.ones((len(rows), 9)), level(rows)), sb.InputError, "softmax"),
    ],
)
def test_a_mistake_in_the_function_ends_the_search(function, error, why):
    with pytest.raises(error, match=why):
        sb.analyse("tictactoe", sb.puct(function), time="1h")


def test_the_player_refuses_a_game_with_secrets():
    with pytest.raises(sb.InputError, match="has chance"):
        sb.match(KUHN, sb.puct(level), "random")


def test_the_file_holds_games_that_a_batch_can_replay():
    arguments = "selfplay", "tictactoe", "a.npz", "--player", "mcts:nodes=30", "--games", 12
    printed = json.loads(call(*arguments, "--seed", 1, "--json"))
    saved = dict(np.load("a.npz"))
    assert (printed["positions"], len(saved["payoffs"])) == (len(saved["actions"]), 12)
    assert (str(saved["game"]), saved["version"]) == ("tictactoe", 1)
    batch = sb.batch("tictactoe", 1)
    number = 0
    for row, action in enumerate(saved["actions"]):
        for name in ("observations", "legal", "to_move"):
            assert np.array_equal(saved[name][row], getattr(batch, name)[0])
        assert saved["game_numbers"][row] == number
        assert saved["values"][row] == saved["payoffs"][number, batch.to_move[0]]
        assert saved["policies"][row] @ batch.legal[0] == pytest.approx(1)
        rewards, terminated, _ = batch.step([action])
        if terminated[0]:
            assert np.array_equal(rewards[0], saved["payoffs"][number])
            number += 1
    assert (number, len(set(saved["actions"][saved["legal"].all(axis=1)])) > 2) == (12, True)
    again = sb.selfplay("tictactoe", "mcts:nodes=30", games=12, seed=1, threads=1)
    assert np.array_equal(again.policies, saved["policies"])


def test_self_play_with_secrets_observes_only_the_movers_card():
    made = sb.selfplay(KUHN, "mcts:nodes=10", games=40, seed=1)
    firsts = np.unique(made.game_numbers, return_index=True)[1]
    assert len(np.unique(made.observations[firsts], axis=0)) == 3


@pytest.mark.parametrize(
    ("moves", "policy"),
    [
        ([(None, 6), (None, 2), ("loss", 9)], [0.75, 0.25, 0]),
        ([("win", 1), ("win", 5), (None, 9)], [0.5, 0.5, 0]),
        ([("draw", 1), (None, 4)], [0.5, 0.5]),
        ([("loss", 3), ("loss", 1)], [0.75, 0.25]),
        ([(None, 0), (None, 0)], [1, 0]),
    ],
)
def test_proofs_overrule_visits(moves, policy):
    values = [MoveValue(str(n), 0, result, {"visits": v}) for n, (result, v) in enumerate(moves)]
    assert list(policy_of(Analysis(None, tuple(values), 0, 0, 0)).values()) == policy
