"""Solving and searching with hidden information."""

import collections
import itertools
import shutil

import pytest

import spielbaum as sb
from spielbaum import catalog
from spielbaum.native import StopFlag, bind, new_rng
from spielbaum.searches.determinization import Determinizer, determinize
from spielbaum.searches.player import Limits
from tests.helpers import ROOT
from tests.kinds.helpers import CARDS, GAMES, KUHN, LEDUC, URN


def exploitability_of(player):
    """Try every pure strategy of Kuhn poker against the player's mixed one."""
    game = catalog.game(KUHN)
    engine = catalog.player(player, game).engine(game, 0)
    paths = []  # For each end: the payoffs, and each move with its side, view and probability.

    def walk(position, steps):
        if position.over:
            paths.append((position.payoffs, steps))
            return
        view = str(position.seen_by(position.to_move))
        for each in engine.think(position, Limits(), thorough=True).moves:
            step = position.to_move, view, each.move, each.details["probability"]
            walk(position.play(each.move), [*steps, step])

    for deal in itertools.permutations(CARDS, 2):
        walk(game.begin().play(deal), [])

    def payoff(side, choices):
        total = 0
        for payoffs, steps in paths:
            share = 1 / 6
            for mover, view, move, probability in steps:
                share *= choices[view] == move if mover == side else probability
            total += share * payoffs[side]
        return total

    def best_response(side):
        views = {view for _, steps in paths for mover, view, _, _ in steps if mover == side}
        picks = itertools.product(["pass", "bet"], repeat=len(views))
        return max(payoff(side, dict(zip(views, pick, strict=True))) for pick in picks)

    return (best_response(0) + best_response(1)) / 2


def test_kuhn_poker_is_solved_and_its_exploitability_is_true():
    rough = sb.solve(KUHN, exploitability=0.05, table="rough")
    assert 0.001 < rough.exploitability == pytest.approx(exploitability_of("perfect:table=rough"))
    assert sb.solve(KUHN, table="rough").result == "approximate"
    found = sb.solve(KUHN)
    assert (found.result, found.positions) == ("solved", 12)
    assert found.values == pytest.approx((-1 / 18, 1 / 18), abs=1e-4)


def test_leduc_poker_has_its_known_value():
    found = sb.solve(LEDUC)
    assert (found.positions, round(found.values[0], 4)) == (936, -0.0856)


def test_a_stored_strategy_of_the_first_version_is_played():
    shutil.copytree(ROOT / "tests" / "kinds" / "samples" / "kuhn-v1", "kuhn")
    assert exploitability_of("perfect:table=kuhn") < 0.0001


def test_a_tree_that_is_too_large_is_sampled(monkeypatch):
    monkeypatch.setattr("spielbaum.searches.graph.cfr.Cfr.unfold", lambda *_: False)
    monkeypatch.setattr("spielbaum.searches.graph.monte_carlo_cfr._GAMES_A_STEP", 100_000)
    found = sb.solve(KUHN, table="sampled", time=1.5, seed=1)
    assert (found.result, found.exploitability) == ("approximate", None)
    assert found.values[0] == pytest.approx(-1 / 18, abs=0.04)
    assert exploitability_of("perfect:table=sampled") < 0.05


def test_replays_follow_bayes():
    """After a black ball the black urn has 0.25 × 0.9 against 0.75 × 0.1."""
    position = sb.start(URN, moves="0 1")
    rules, rng, state = position.game.rules, new_rng(1), position.state()
    determinizer = Determinizer(rules, rng)
    assert determinizer.begin(position.seen_by(0), StopFlag())
    draw = bind(determinize, rules).compiled(determinizer.replays, state, rng)
    seen = collections.Counter()
    for _ in range(20_000):
        draw(determinizer.replays, state, rng)
        seen[int(state.urn), int(state.ball)] += 1
    assert set(seen) == {(0, 1), (1, 1)}
    assert seen[1, 1] / 20_000 == pytest.approx(0.75, abs=0.02)


def test_mcts_plays_by_its_own_card():
    def best(moves):
        return sb.analyse(sb.start(KUHN, moves=moves), "mcts:nodes=500", threads=1).best

    assert (best("queen king bet"), best("queen jack bet")) == ("bet", "pass")


def test_check_finds_a_view_that_hides_the_legal_moves(tmp_path):
    source = (GAMES / "liars_dice.py").read_text()
    (tmp_path / "blind.py").write_text(source.replace("])), table.bid", "])), 0"))
    assert "`view` hides side" in sb.check("blind.py").reason
