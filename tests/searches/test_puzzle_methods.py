import statistics

import numpy as np
import pytest

import spielbaum as sb
from spielbaum.searches.puzzle.nrpa import adapt, keep, new_levels
from tests.helpers import random_game


def mean_score(method, runs, game="morpion"):
    return statistics.fmean(run.score for run in sb.search(game, method, runs=runs, seed=1).runs)


@pytest.mark.parametrize(
    ("game", "method", "runs", "low", "high"),
    [
        ("morpion", "nmcs:level=1", 60, 82, 88),
        ("morpion", "nrpa:level=2,dominated=keep", 12, 97, 112),
        ("morpion", "nrpa:level=2,dominated=replace", 12, 97, 114),
        ("morpion:variant=5D", "nrpa:level=2", 12, 64, 70),
    ],
)
def test_mean_scores_are_the_known_ones(game, method, runs, low, high):
    assert low < mean_score(method, runs, game) < high


def test_remembering_tuning_and_nesting_each_help():
    plain = mean_score("nmcs:level=1", 50)
    assert mean_score("nmcs:level=1,remember=no", 50) < plain - 1
    assert mean_score("nmcs:level=1,policy=tuned", 20) > plain + 3
    assert mean_score("nmcs:level=2", 1) > plain + 5


def test_evolution_far_outdoes_as_many_random_playouts():
    assert mean_score("evolve:nodes=100000", 2) > mean_score("random:playouts=100000", 2) + 8


def test_nrpa_makes_iterations_to_the_power_of_level_playouts():
    assert sb.search("morpion", "nrpa:level=3,iterations=7", threads=1).runs[0].playouts == 7**3


@pytest.mark.parametrize("method", ["random", "nmcs", "nrpa", "evolve", "rebuild"])
def test_the_same_seed_and_work_give_the_same_game(method):
    def game(seed):
        result = sb.search("morpion", f"{method}:nodes=3000", seed=seed, threads=1)
        assert result.runs[0].playouts == 3000
        return result.position

    assert game(1) == game(1) != game(2)


@pytest.mark.parametrize(("alpha", "bias"), [(0.5, 0.0), (1.0, 1.0), (10.0, 0.0)])
def test_sparse_adapt_is_the_formula_of_rosin_and_cazenave(alpha, bias):
    steps = [([1, 2, 3], 2), ([1, 3, 4, 5], 5), ([3], 3)]
    rules = sb.start("morpion").game.rules
    levels = new_levels(
        rules, rules.start(), 1, iterations=100, alpha=alpha, dominated=0, bias=bias
    )
    played, biases = levels.traces[0], bias * np.array([0.5, 0, -1, 2, 1, 0, -2, 1])
    played.length, played.ends[:4], played.chosen[:3] = 3, [0, 3, 7, 8], [2, 5, 3]
    played.choices[:8] = [move for moves, _ in steps for move in moves]
    weights = np.linspace(-1, 1, 7)
    expected = weights.copy()
    for (moves, chosen), begin in zip(steps, played.ends, strict=False):
        odds = np.exp(weights[moves] + biases[begin : begin + len(moves)])
        expected[chosen] += alpha
        expected[moves] -= alpha * odds / odds.sum()
    levels.policies[1, :7] = np.exp(weights)
    if bias:
        levels.biases[0, :8] = np.exp(biases)
    keep(levels, 1, 0)
    adapt(levels, 1)
    assert np.log(levels.policies[1, :7]) == pytest.approx(expected, abs=1e-6 if bias else 1e-11)
    assert not levels.shifts.any()


def test_the_games_own_bias_helps_nrpa_alone_and_shared():
    method = "nrpa:level=1,iterations=2"
    assert mean_score(f"{method},bias=1", 50) > mean_score(method, 50) + 3
    given = random_game("morpion", 1)
    shared = sb.search("morpion", "nrpa:level=2,iterations=30,bias=1", start_from=given, threads=2)
    assert shared.best > given.score


@pytest.mark.parametrize(
    "method", ["random:playouts=5", "nmcs", "nrpa:level=1", "evolve:nodes=5", "rebuild", "best"]
)
def test_a_finished_position_is_its_own_best_game(method):
    finished = random_game("morpion", 1)
    assert sb.search(finished, method).position == finished


@pytest.mark.parametrize("method", ["random", "nmcs", "nrpa", "evolve", "rebuild"])
def test_an_endless_game_is_kept_and_not_called_finished(method):
    result = sb.search("morpion:variant=3T", method, seed=1, threads=1)
    assert "edge" in result.outgrown or "limit" in result.outgrown
    assert not result.position.over
    assert sb.verify(result.saved[-1]).score == result.best > 30


def test_a_method_refuses_less_memory_than_it_needs():
    with pytest.raises(sb.InputError, match=r"nrpa needs \d+MB for each thread"):
        sb.search("morpion", "nrpa:memory=2MB", threads=1)
