import math
from typing import NamedTuple

import pytest

import spielbaum as sb
from spielbaum import catalog
from spielbaum.evaluate.evaluator import OneByOne, new_leads, value_of
from spielbaum.evaluate.game_evaluation import BLIND, FULL, MATERIAL, game_evaluation
from spielbaum.evaluate.playouts import Playouts
from spielbaum.native import kernel, new_rng
from spielbaum.searches.mcts.player import Mcts, MctsEngine
from spielbaum.searches.mcts.tree_owner import PUCT, UCT, PuctTreeOwner, TreeOwner
from spielbaum.searches.minimax.alphabeta_player import AlphaBetaEngine
from spielbaum.searches.minimax.transposition_table import new_table
from spielbaum.searches.player import Limits
from tests.helpers import random_game


def test_a_games_evaluation_is_full_material_or_blind():
    position = sb.start("meta", "XXX6/9/9/9/9/9/9/9/OO7 o -")
    rules, state = position.game.rules, position.state()
    found = [
        game_evaluation(rules, each).evaluate(rules, state) for each in (FULL, MATERIAL, BLIND)
    ]
    assert found == [rules.evaluate(state), rules.material(state), 0]
    assert len(set(found)) == 3


def test_a_playout_is_worth_its_result_or_the_evaluation_where_it_is_cut_off():
    rules, values = catalog.game("tictactoe").rules, set()
    for seed in range(40):
        state = rules.start()
        values.add(value := value_of(rules, Playouts(new_rng(seed), 9, False, 100), state))
        assert rules.is_over(state)
        assert value == rules.result(state)
    assert values == {-1, 0, 1}
    position = random_game("meta", 1, 20)
    rules, state = position.game.rules, position.state()
    value = value_of(rules, Playouts(new_rng(0), 2, False, 700), state)
    assert state.tobytes() != position.state().tobytes()
    assert value == math.tanh(rules.evaluate(state) / 700) != 0


class Favourite(NamedTuple):
    """Calls one position good for side 1, and all others bad."""

    __module__ = "spielbaum"  # Only our own classes compile as arguments.
    favourite: int
    decisive_lead: int = 100

    @kernel
    def evaluate(self, game, state):
        return -300 if game.key(state) == self.favourite else 300


def mcts_engine(rules, variant, evaluator):
    owner = PuctTreeOwner if variant is PUCT else TreeOwner
    tree = owner(rules, variant, lambda _: evaluator, capacity=1000, threads=1)
    Mcts().set_puct_options(tree.infos[0])
    return MctsEngine([tree], 1)


@pytest.mark.parametrize("search", ["alphabeta", "uct", "puct"])
def test_each_search_takes_an_evaluator_that_it_has_never_heard_of(search):
    position = sb.start("tictactoe", moves="B2")
    game, rules = position.game, position.game.rules
    for move in position.moves[:3]:
        evaluator = Favourite(int(rules.key(position.play(move).state())))
        if search == "alphabeta":
            engine = AlphaBetaEngine(
                game, [evaluator], new_table(2**20), 1, prune=False, is_guided=False
            )
        elif search == "uct":
            engine = mcts_engine(rules, UCT, evaluator)
        else:
            engine = mcts_engine(rules, PUCT, OneByOne(evaluator, new_leads(rules)))
        found = engine.think(position, Limits(nodes=8 if search == "uct" else 1, depth=2))
        assert (found.best, found.value) == (move, pytest.approx(math.tanh(3), abs=0.01))
