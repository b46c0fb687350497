"""`solve` on the graph of a game, against a plain retrograde analysis."""

import json
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import pytest

import spielbaum as sb
from spielbaum.native import StopFlag
from spielbaum.searches.graph import solver
from spielbaum.searches.graph.files import TableFolder
from spielbaum.searches.graph.fingerprints import CANONICAL_KEY, WHOLE_STATE
from spielbaum.searches.graph.induction import BackwardInduction
from spielbaum.searches.graph.retrograde import RetrogradeAnalysis
from spielbaum.searches.graph.table import Entry
from spielbaum.tools import graph_proof, solving
from spielbaum.tools.solution import INTERRUPTED
from tests.graphs.games import CONNECT4, REPORTED, for_the_mover, plain_analysis, random_graphs
from tests.helpers import call

MB = 2**20


def assert_is_right(table, root):
    expected = plain_analysis(root)
    assert table.positions == len(expected)
    assert [table.entry(state) for state, _ in expected] == [Entry(*each) for _, each in expected]
    return expected[0][1]


def test_500_random_graphs_agree_with_a_plain_analysis_in_every_position():
    game, firsts = random_graphs(500, 40)
    seen = Counter()
    for seed, first in enumerate(firsts):
        root = game.begin(str(first))
        table = RetrogradeAnalysis(root, WHOLE_STATE, MB, 1).run(StopFlag())
        result, plies = assert_is_right(table, root)
        seen[result, (plies or 0) > 5] += 1
        if seed % 4 == 0:  # These have no cycles.
            assert_is_right(BackwardInduction(root, WHOLE_STATE, MB, 2).run(StopFlag()), root)
        if seed % 5 == 0:
            found = sb.solve(root, memory="1MB")
            assert (found.result, found.plies) == (for_the_mover(root, result), plies)
            after = root.play(found.best)
            assert plain_analysis(after)[0][1] == (result, plies and plies - 1)
    assert len(seen) == 5
    assert min(seen.values()) >= 5


@pytest.mark.parametrize(
    ("name", "result", "best", "positions"),
    [
        ("mu_torere.py", "draw", None, 1180),
        ("heap.py", "win", "1", 1002),
        ("three_men.py", "draw", None, None),
        ("three_men.py:diagonals=yes", "win", "85", None),
    ],
)
def test_a_students_first_games_are_solved(name, result, best, positions):
    root = sb.start(str(REPORTED / name))
    expected = plain_analysis(root)
    found = json.loads(call("solve", REPORTED / name, "--json"))
    assert found["result"] == result == for_the_mover(root, expected[0][1][0])
    assert found["plies"] == expected[0][1][1]
    assert found["positions"] == len(expected) == (positions or len(expected))
    assert found["best"] == (best or found["best"])


class Heap(NamedTuple):
    """A position is its stones. With a + the state counts the moves, and with a ! one is taken."""

    def start(self):
        return sb.record(left=21, side=0, clock=0, tick=0, most=3)

    def moves(self, state, out):
        for take in range(min(state.most, state.left)):
            out[take] = take + 1
        return min(state.most, state.left)

    def play(self, state, move):
        state.left -= move
        state.side = 1 - state.side
        state.clock += state.tick

    def to_move(self, state):
        return state.side

    def result(self, state):
        return 1 if state.side == 1 else -1

    def key(self, state):
        return 2 * state.left + state.side if state.left else 0  # Both endings share a key.

    def position_text(self, state):
        return f"{state.left}{'+' * int(state.tick)}{'!' * int(state.most == 1)}"

    def read_position(self, text):
        left, most = int(text.rstrip("+!")), 1 if "!" in text else 3
        return sb.record(left=left, side=0, clock=0, tick=text.count("+"), most=most)


def test_a_win_may_take_more_moves_than_any_search_of_the_tree_sees(monkeypatch):
    monkeypatch.setattr(solver, "_TRIAL", 100)
    monkeypatch.setattr(solver, "SMALL", 200)
    found = sb.solve(sb.start(Heap, "6001"), memory="8MB")
    assert (found.result, found.best, found.plies, found.positions) == ("win", "1", 3001, 12002)


def test_a_key_is_used_where_it_leaves_a_counter_out():
    found = sb.solve(sb.start(Heap, "1002+"), memory="8MB")
    assert (found.result, found.best, found.plies, found.positions) == ("win", "2", 501, 2004)
    assert found.risk == pytest.approx(2004**2 / 2**65)


def test_it_says_what_has_stopped_it():
    found = sb.solve(sb.start(Heap, "1000000!"), memory="1MB", time="10m")
    assert (found.result, found.best) == ("unknown", None)
    assert found.reason.startswith("The graph outgrew the memory")
    assert found.reason.endswith("no further than 250 moves.")
    assert "The time ran out" in call("solve", "meta", "--time", "50ms", "--memory", "1MB")


class Ring(NamedTuple):
    """Each side's token steps round a ring, and the first side wins if they meet."""

    def start(self):
        return sb.record(first=0, second=100, side=0)

    def moves(self, state, out):
        out[0], out[1], out[2] = 0, 1, 2
        return 0 if state.first == state.second else 2 + int(state.side == 0)

    def play(self, state, move):
        if state.side:
            state.second = (state.second + 2 * move - 1) % 201
        else:
            state.first = (state.first + (-1, 1, 2)[move]) % 201
        state.side = 1 - state.side

    def to_move(self, state):
        return state.side

    def result(self, state):
        return 1

    def canonical_key(self, state):
        return (state.second - state.first) % 201

    def margin(self, state):
        return 2


def test_symmetry_shrinks_the_graph_and_cycles_do_not_falsify_a_margin():
    found = sb.solve(Ring)
    whole = RetrogradeAnalysis(sb.start(Ring), WHOLE_STATE, 64 * MB, 3).run(StopFlag())
    assert (whole.positions, found.positions) == (2 * 201**2, 2 * 201)
    assert (found.result, found.margin) == ("win", 2)
    assert whole.entry(sb.start(Ring).state()).result == 1


def test_tic_tac_toe_has_its_known_numbers_of_positions():
    root = sb.start("tictactoe")
    for analysis in (RetrogradeAnalysis, BackwardInduction):
        assert analysis(root, CANONICAL_KEY, MB, 2).run(StopFlag()).positions == 765
        assert_is_right(analysis(root, WHOLE_STATE, 2 * MB, 2).run(StopFlag()), root)


def test_both_analyses_give_the_same_table_on_any_number_of_threads():
    root = sb.start(f"{CONNECT4}:width=4,height=4")
    tables = [
        analysis(root, WHOLE_STATE, memory, threads).run(StopFlag())
        for analysis, memory in ((RetrogradeAnalysis, 24 * MB), (BackwardInduction, 16 * 161_029))
        for threads in (1, 3)
    ]
    assert {table.positions for table in tables} == {161_029}
    assert len({table.rows.tobytes() for table in tables}) == 1
    for analysis in (RetrogradeAnalysis, BackwardInduction):
        assert analysis(root, WHOLE_STATE, MB, 3).run(StopFlag()) == "memory"


class Faulty(NamedTuple):
    def start(self):
        return sb.record(typed=1, side=0)

    def moves(self, state, out):
        out[0], out[1] = 0, 1
        return -1 if state.typed == 0b1_1011_0011_1010 else 2 * int(state.typed < 2**13)

    def play(self, state, move):
        state.typed = 2 * state.typed + move
        state.side = 1 - state.side

    def to_move(self, state):
        return state.side

    def result(self, state):
        return 0


def test_a_mistake_in_the_rules_is_told_with_the_moves_that_lead_to_it():
    with pytest.raises(
        sb.SpielbaumError, match=r"`moves` .* after the moves 1 0 1 1 0 0 1 1 1 0 1 0"
    ):
        sb.solve(Faulty)


def test_the_tree_and_the_graph_take_turns_and_each_keeps_its_work(monkeypatch):
    monkeypatch.setattr(solving, "_FIRST_TURN", 0.002)
    monkeypatch.setattr(solver, "_TRIAL", 50)
    monkeypatch.setattr(solver, "SMALL", 100)
    begun = []
    begin = solver.GraphSolver._begin
    monkeypatch.setattr(solver.GraphSolver, "_begin", lambda *a: begun.append(a[1]) or begin(*a))
    found = sb.solve(sb.start(Heap, "15001"), memory="16MB", time="10m")
    assert (found.result, found.plies, found.positions) == ("win", 7501, 30002)
    assert begun == ["induction", "retrograde"]


def test_ctrl_c_keeps_the_work_on_a_table(monkeypatch):
    def interrupt(_):
        if Path("t", "unfinished.table").exists():
            raise KeyboardInterrupt

    monkeypatch.setattr(solver, "_SAVE_INTERVAL", 0.01)
    monkeypatch.setattr(graph_proof, "REPORT_INTERVAL", 0)
    with pytest.raises(sb.Interrupted) as caught:
        sb.solve(str(CONNECT4), table="t", time="10m", threads=1, progress=interrupt)
    assert (caught.value.result.result, caught.value.result.reason) == ("unknown", INTERRUPTED)
    with TableFolder(Path("t"), sb.start(str(CONNECT4)).game).progress(
        sb.start(str(CONNECT4))
    ) as saved:
        assert len(saved[1]) == 12 * caught.value.result.nodes
