"""Matches and tournaments with dice, payoffs and more than two sides."""

import json
from pathlib import Path

import pytest

import spielbaum as sb
from tests.helpers import call
from tests.kinds.helpers import KUHN, PIG, RACE, URN


def rolls_in(file):
    return [move for move in sb.load(file, PIG).history if move.isdigit()]


def test_a_pair_shares_its_dice_and_a_seed_repeats_them():
    match = sb.match(PIG, "random", "random", games=20, seed=5)
    again = sb.match(PIG, "random", "random", games=20, seed=5, threads=1)
    rolls = [rolls_in(game.file) for game in match.games]
    assert rolls == [rolls_in(game.file) for game in again.games]
    for one, other in zip(rolls[::2], rolls[1::2], strict=True):
        assert one[: len(other)] == other[: len(one)]
    assert len({tuple(each[:2]) for each in rolls}) > 4


def test_equal_players_are_even_among_three_although_the_first_side_has_the_edge():
    match = sb.match(RACE, "random", "random", games=150, seed=1)
    assert match.elo_low < 0 < match.elo_high
    assert [sum(each.values()) for each in match.sides.values()] == [75] * 3
    assert match.sides["Ann"]["wins"] > match.sides["Cy"]["wins"]
    assert all(each.low < -1 / 3 < each.high for each in match.payoffs)


def test_poker_is_rated_by_what_it_pays():
    result = json.loads(
        call("match", KUHN, "perfect", "random", "--games", 300, "--seed", 1, "--json")
    )
    ours, theirs = result["payoffs"]
    assert 0 < ours["low"] < ours["mean"] == pytest.approx(-theirs["mean"])
    assert result["score"] == pytest.approx(0.5 + ours["mean"] / 4)


def test_a_puzzle_with_chance_is_rated_by_its_mean_score():
    result = sb.tournament(URN, ["random", "perfect"], games=200, seed=2, out="urn.csv")
    best, worst = result.standings
    assert best.player == "perfect"
    assert best.payoff.low < 0.9 < best.payoff.high
    assert worst.payoff.low < 0.5 < worst.payoff.high
    assert "payoff_mean" in Path("urn.csv").read_text()
    assert "Mean score of A" in call("match", URN, "perfect", "random", "--games", 4)
    with pytest.raises(sb.InputError, match=r"has chance\. Try .*`match`"):
        sb.search(URN)
