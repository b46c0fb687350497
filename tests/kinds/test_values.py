"""`solve`, `perfect` and the searches where nothing is hidden, against plain references."""

import itertools
import random

import numpy as np
import pytest

import spielbaum as sb
from spielbaum.native import StopFlag, bind, blank, blanks
from spielbaum.searches.graph.analysis import NO_GAME
from spielbaum.searches.graph.payoff_graph import Labels, PayoffGraph
from spielbaum.searches.graph.value_iteration import new_work, work_out_values
from tests.helpers import call, run_json
from tests.kinds.helpers import PIG, RACE, max_n, played_out


def pig_by_the_book(goal):
    """Return the first side's chance to win, by Neller and Presser's equations."""
    chances = dict.fromkeys(itertools.product(range(goal), repeat=3), 0.0)

    def chance(own, other, stake):
        return 1.0 if own + stake >= goal else chances[own, other, stake]

    for _ in range(150):
        for own, other, stake in chances:
            if own + stake < goal:
                rolls = sum(chance(own, other, stake + face) for face in range(2, 7))
                roll = (rolls + 1 - chance(other, own, 0)) / 6
                chances[own, other, stake] = max(roll, 1 - chance(other, own + stake, 0))
    return chances[0, 0, 0]


def test_pig_is_solved_stored_and_played():
    found = run_json("solve", PIG, "--table", "pig")
    lead = 2 * pig_by_the_book(10) - 1
    assert (found["result"], found["best"]) == ("solved", "roll")
    assert found["values"] == pytest.approx([lead, -lead], abs=1e-8)
    assert sb.analyse(PIG, "perfect:table=pig").value == pytest.approx(lead, abs=1e-8)
    assert sb.solve(sb.start(PIG, moves="roll"), table="pig").values[0] == pytest.approx(lead)
    assert "so First scores 70.94%" in call("solve", PIG)


def solved(sides, children, payoffs):
    """Return the values and their bounds for a graph that is given as lists."""
    nodes = blanks(blank(hash="i8", check="i2", degree="i2", side="i2", result="i2"), len(sides))
    nodes["side"] = sides
    nodes["degree"] = list(map(len, children))
    edges = np.array(sum(children, []), np.int32)  # noqa: RUF017
    first_edges = np.cumsum([0, *nodes["degree"]], dtype=np.int32)
    empty = np.zeros((0, len(payoffs[0])), np.int64), np.zeros(0, np.int32), np.zeros(0)
    graph = PayoffGraph(nodes, edges, first_edges, Labels(np.array(payoffs, float), *empty))
    work = new_work(graph, has_bounds=True)
    assert bind(work_out_values, NO_GAME)(graph, work, StopFlag().cell)
    return work.values[0].tolist(), work.bounds[0].tolist()


def by_all_strategies(sides, children, payoffs):
    """Return side 0's value, by trying every move at every node for both sides."""

    def value(choices):
        steps = np.eye(len(sides))
        for node, own in enumerate(children):
            if own:
                taken = [choices[node]] if node in choices else own
                steps[node] = np.bincount(taken, minlength=len(sides)) / len(taken)
        return np.linalg.matrix_power(steps, 2**16)[0] @ np.array(payoffs)[:, 0]

    def strategies(side):
        nodes = [node for node, own in enumerate(children) if own and sides[node] == side]
        picks = itertools.product(*(children[node] for node in nodes))
        return [dict(zip(nodes, pick, strict=True)) for pick in picks]

    return max(min(value(first | second) for second in strategies(1)) for first in strategies(0))


def test_values_on_cycles_are_those_of_the_best_strategies():
    for seed in range(400):
        chance = random.Random(seed)
        sides = [*chance.choices([sb.CHANCE, 0, 1], k=6), 0, 0, 0]
        children = [*(chance.sample(range(9), 2) for _ in range(6)), [], [], []]
        payoffs = [(0, 0)] * 6 + [(1, -1), (-1, 1), (-3, 3)]
        values, _ = solved(sides, children, payoffs)
        assert values[0] == pytest.approx(by_all_strategies(sides, children, payoffs), abs=1e-6), (
            seed
        )


def test_a_tie_counts_only_if_the_play_may_get_there():
    kingmaker = [[1, 4], [2, 3], [], [], []]
    ends = [(0, 0, 0), (0, 0, 0), (1, -1, -1), (-1, -1, 1)]
    assert solved([0, 1, 0, 0, 0], kingmaker, [*ends, (0, 0, 0)]) == (
        [1, -1, -1],
        [[0, -1, -1], [1, 0, 1]],
    )
    assert solved([0, 1, 0, 0, 0], kingmaker, [*ends, (2, 0, 0)])[1] == [[2, 0, 0], [2, 0, 0]]


def test_three_sides_with_odds():
    position = sb.start(RACE, moves="walk walk walk walk walk walk leap fall walk")
    assert position.play("leap").odds == {"far": 0.4, "fall": 0.6}
    assert not sb.solve(position).depends_on_ties
    exact = sb.analyse(position, "perfect")
    assert (exact.best, exact.payoffs) == ("leap", pytest.approx((-1, 0.2, -0.2)))
    searched = sb.analyse(position, "mcts:nodes=20000", seed=1, threads=1)
    assert (searched.best, searched.payoffs) == ("leap", pytest.approx(exact.payoffs, abs=0.05))


def test_morpion_for_three_is_solved_by_max_n():
    end = played_out("morpion:variant=4D,players=3", 1)
    loser = len(end.history) % 3
    assert end.payoffs == tuple(-1 if side == loser else 0.5 for side in range(3))
    for back in (3, 5):
        position = end.rewound(len(end.history) - back)
        assert sb.solve(position).values == max_n(position)


@pytest.mark.parametrize("moves", ["roll 6", "roll 4 hold roll 5", "roll 5 roll 3 hold roll 6"])
def test_star1_prunes_without_changing_a_value(moves):
    position = sb.start(PIG, moves=moves)
    side = position.to_move
    for depth in (3, 6):
        found = sb.analyse(position, f"alphabeta:depth={depth}", threads=1)
        exact = {move: max_n(position.play(move), depth - 1)[side] for move in position.moves}
        assert {each.move: each.value for each in found.moves} == pytest.approx(exact, abs=2e-4)


def test_a_review_sets_luck_apart_from_mistakes():
    end = sb.start(PIG, moves="roll 6 roll 1 hold roll 6 roll 6 hold")
    review = sb.review(end, "perfect", out="pig.spiel")
    assert [each.mark for each in review.moves if each.mark] == ["??"]
    assert review.moves[4].mark == "??"
    assert review.moves[3].luck[0] < 0 < review.moves[1].luck[0]
    # What the first side has won is its due, its luck, and what the second has given away.
    due = sb.solve(PIG).values[0]
    assert due + review.luck["First"] + review.moves[4].loss == pytest.approx(1, abs=0.01)
    assert sb.load("pig.spiel", PIG) == end


def test_what_cannot_serve_a_game_names_what_can():
    with pytest.raises(sb.InputError, match=r"has chance\..* random, alphabeta, mcts, perfect\.$"):
        sb.analyse(PIG, "minimax")
    with pytest.raises(sb.InputError, match=r"is for 3 players\..* random, mcts, perfect\.$"):
        sb.analyse("explode:players=3", "alphabeta")
