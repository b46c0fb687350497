import pickle

import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, seed_test

import spielbaum as sb
from spielbaum import catalog
from tests.helpers import ROOT
from tests.kinds.helpers import CARDS, KUHN, LEDUC, URN, cards_in

EXAMPLES = [str(path) for path in sorted((ROOT / "examples").glob("*.py"))]
GAMES = [*catalog.GAMES, *(path for path in EXAMPLES if "game" in catalog._kinds_in(path))]
PEGS = str(ROOT / "examples" / "pegs.py")


@pytest.mark.filterwarnings("ignore:(Observation|Action mask) numpy array is all zeros")
@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("game", GAMES, ids=lambda game: game.rpartition("/")[2])
def test_the_libraries_own_checks_pass(game):
    env = sb.env(game, max_moves=60)
    if sb.start(game).game.traits.side_count == 1:
        check_env(env)
    else:
        api_test(env, num_cycles=40)


def test_a_seed_settles_the_cards():
    seed_test(lambda: sb.env(LEDUC), num_cycles=10)
    env = sb.env(LEDUC)
    deals = []
    for seed in [*range(8), 0]:
        env.reset(seed=seed)
        deals.append(env.position.history)
    assert (len(set(deals)) > 4, deals[0]) == (True, deals[-1])


def test_a_pickled_environment_carries_on_as_the_original_does():
    env = sb.env(LEDUC)
    env.reset(seed=1)
    twin = pickle.loads(pickle.dumps(env))
    for each in (env, twin):
        each.step(next(iter(each.moves)))
    np.testing.assert_equal(twin.last(), env.last())


def test_an_agent_observes_and_is_shown_only_its_own_card():
    env = sb.env(KUHN, render_mode="ansi")
    seen = {0: {}, 1: {}}
    for seed in range(30):
        env.reset(seed=seed)
        cards = env.position.history
        assert cards_in(env.render()) == {cards[0]}
        assert not env.observe("player_1")["action_mask"].any()
        for side, rows in seen.items():
            row = env.observe(f"player_{side}")["observation"].tobytes()
            assert rows.setdefault(cards[side], row) == row
    assert [len(set(rows.values())) for rows in seen.values()] == [len(CARDS)] * 2


def test_a_game_is_truncated_and_an_illegal_action_changes_nothing():
    env = sb.env("tictactoe", max_moves=2, render_mode="rgb_array")
    with pytest.raises(sb.InputError, match="Call `reset` first"):
        env.step(0)
    env.reset()
    env.step(4)
    for action in (4, 9, -1):
        with pytest.raises(sb.IllegalMoveError, match=f"action {action} is illegal for player_1"):
            env.step(action)
    with pytest.raises(sb.InputError, match="whole number"):
        env.step("B2")
    env.step(0)
    assert (env.position.history[0], env.last()[1:4]) == ("B2", (0, False, True))
    assert env.render().shape == (512, 512, 3)


@pytest.mark.parametrize("game", [PEGS, URN])
def test_a_puzzles_rewards_add_up_to_its_score(game):
    env = sb.env(game)
    for seed in range(4):
        _, info = env.reset(seed=seed)
        rewards = []
        while not env.position.over:
            assert list(env.moves.values()) == list(env.position.moves)
            assert np.array_equal(env.action_masks(), info["action_mask"])
            _, reward, terminated, _, info = env.step(env.action_space.sample(info["action_mask"]))
            rewards.append(reward)
        assert (sum(rewards), terminated) == (env.position.score, True)


def test_an_illegal_action_in_a_puzzle_only_uses_a_move_up():
    env = sb.env(PEGS, max_moves=2)
    first, info = env.reset()
    steps = [env.step(info["action_mask"].argmin()) for _ in range(2)]
    assert [(*step[1:4], step[4]["illegal"]) for step in steps] == [
        (0, False, False, True),
        (0, False, True, True),
    ]
    assert np.array_equal(steps[-1][0], first)
