"""What `nrpa:dominated=` does, seen in its playouts' traces and in the games that it draws."""

from typing import NamedTuple

import numpy as np
import pytest

import spielbaum as sb
from spielbaum.core.protocol import MOVE
from spielbaum.native import StopFlag, new_rng
from spielbaum.searches.puzzle.context import best_game, new_context
from spielbaum.searches.puzzle.nrpa_method import Nrpa


class Seen(NamedTuple):
    offered: bool
    """Dominated moves among those that the policy chose from,"""
    chosen: bool
    """among those that it chose,"""
    drawn: bool
    """and among the lines of the game."""


def dominated_moves_in_a_playout(setting, seed):
    rules = sb.start("morpion").game.rules
    context = new_context(rules, rules.start(), new_rng(seed))
    searcher = Nrpa(level=1, iterations=1, dominated=setting).searcher(rules, context)
    searcher.restart()
    assert searcher.advance(StopFlag())
    trace, state, counts = searcher.answer(), rules.start(), np.zeros(3, int)
    for step, drawn in enumerate(best_game(context).line):
        legal = np.zeros(rules.max_moves, MOVE)
        legal = legal[: rules.moves(state, legal)].tolist()
        dominated = {move for move in legal if rules.dominant(state, move) != move}
        offered = set(trace.choices[trace.ends[step] : trace.ends[step + 1]].tolist())
        chosen = int(trace.chosen[step])
        assert set(legal) - dominated <= offered <= set(legal)
        assert drawn in (chosen, rules.dominant(state, chosen))
        counts += len(offered & dominated), chosen in dominated, drawn in dominated
        rules.play(state, drawn)
    return counts


@pytest.mark.parametrize(
    ("setting", "expected"),
    [
        ("keep", Seen(offered=True, chosen=True, drawn=True)),
        ("remove", Seen(offered=False, chosen=False, drawn=False)),
        ("replace", Seen(offered=True, chosen=True, drawn=False)),
    ],
)
def test_each_setting_treats_dominated_moves_in_its_own_way(setting, expected):
    counts = sum(dominated_moves_in_a_playout(setting, seed) for seed in range(5))
    assert Seen(*(counts > 0)) == expected
