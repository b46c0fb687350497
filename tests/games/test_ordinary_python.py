"""Games as a Python programmer first writes them, and the mistakes in them."""

import re
import shutil
from pathlib import Path
from typing import NamedTuple

import pytest

import spielbaum as sb
from tests.helpers import run

REPORTED = Path(__file__).with_name("reported")
HEAP = """
from typing import NamedTuple
import spielbaum as sb
{head}

class Heap(NamedTuple):
    def start(self):
        return sb.record(left=10, side=0, age=0)

    def moves(self, state, out):
        legal = {legal}
        out[: len(legal)] = legal
        return len(legal)

    def play(self, state, move):
        state.left, state.side = state.left - move, 1 - state.side
        {more}

    def to_move(self, state):
        return state.side

    def result(self, state):
        return 2 * state.side - 1
    {tail}
"""
UP_TO_THREE = "[take for take in (1, 2, 3) if take <= state.left]"


def heap(head="", legal=UP_TO_THREE, more="", tail=""):
    Path("heap.py").write_text(HEAP.format(head=head, legal=legal, more=more, tail=tail))
    return "heap.py"


def test_othello_compiles_as_it_is(caplog):
    assert sb.perft(str(REPORTED / "othello.py"), 5) == [4, 12, 56, 244, 1396]
    assert "plain Python" not in caplog.text


def test_comprehensions_and_builtins_mean_what_they_mean_in_python():
    head = """
COSTS = {1: 5, 2: 3, 3: 4}

def fits(take, left):
    return take == 0 or left > 0 and fits(take - 1, left - 1)
"""
    legal = """sorted(
            [take for take in COSTS.keys() if fits(take, state.left)
             and not any(take == each > 2 for each in range(state.left % 4))],
            key=lambda take: COSTS[take], reverse=int(state.left) > 5)"""
    report = sb.check(heap(head, legal))
    assert (report.reason, report.compiles) == (None, True)
    assert sb.start("heap.py").moves == ("1", "3", "2")


IDIOMS = """
import enum, itertools
from collections import defaultdict, deque
import numpy as np

class Take(enum.IntEnum):
    ONE = 1
    TWO = 2
    THREE = 3

def fitting(state):
    for take in Take:
        if take > state.left:
            return
        yield take

def mixed(left):
    weights, seen, queue = defaultdict(float), set(), deque([left])

    def depth(number):
        return 0 if number < 1 else weights[number % 2, 0] + depth(number // 2)

    while queue:
        if (number := queue.popleft()) > Take.ONE.value and number not in seen:
            seen |= {number, -number}
            queue.append(number - 1)
            queue.appendleft(number // 2)
            for pair in itertools.product(range(number % 3), repeat=2):
                weights[pair] += 0.5
    odd = [half for each in sorted(seen) if (half := each // 2) % 2]
    return int(max(odd, key=depth) + 2 * depth(left) + len(weights)) if odd else 0
"""


def test_common_idioms_compile_and_mean_what_they_mean_in_python():
    more = "state.row = state.row[::-1]\n        state.row += mixed(int(state.left))"
    tail = """def evaluate(self, state):
        return state.row[0] - 2 * state.row[1]

    def start(self):
        return sb.record(left=10, side=0, row=np.arange(2))"""
    report = sb.check(heap(IDIOMS, "list(fitting(state))", more, tail))
    assert (report.reason, report.compiles) == (None, True)


def test_lists_and_sets_outgrow_their_first_room_and_shrink_again():
    head = """
def churn(left):
    rows, seen = [[left]], {left}
    for number in range(9 * left):
        rows.append(rows[-1][: number % 40] + [number])
        seen.add(7 * number % 64)
    while len(rows) > 2 + left % 3:
        seen.discard(len(rows.pop(len(rows) // 2)))
    return sum([sum(row) for row in rows]) + sum(seen)
"""
    tail = "def evaluate(self, state):\n        return churn(int(state.left))"
    report = sb.check(heap(head, tail=tail))
    assert (report.reason, report.compiles) == (None, True)


def test_a_list_that_is_read_before_it_is_filled_keeps_its_kind_of_item():
    head = """
def halves(count):
    old = []
    for _ in range(count):
        new = old[:]
        new.append(0.5)
        old = new
    return sum(old)
"""
    assert sb.perft(heap(head, f"{UP_TO_THREE}[: int(halves(4))]"), 2) == [2, 4]


def test_a_file_imports_the_one_beside_it_and_an_edit_there_counts():
    shutil.copytree(REPORTED, "folder")
    assert sb.perft("folder/heap.py", 4) == [3, 9, 27, 76]
    Path("folder/limits.py").write_text("MOST = 2\n")
    assert sb.perft("folder/heap.py", 4) == [2, 4, 8, 16]


def test_a_class_with_no_file_works_as_in_a_notebook():
    cell = {}
    exec(HEAP.format(head="", legal=UP_TO_THREE, more="", tail=""), cell)
    assert sb.perft(cell["Heap"], 3, distinct=True) == [3, 5, 7]


def test_a_class_takes_its_options_as_arguments():
    class Count(NamedTuple):
        goal: int = 3

        def start(self):
            return sb.record(at=0)

        def moves(self, state, out):
            out[0] = 0
            return int(state.at < self.goal)

        def play(self, state, move):
            state.at += 1

        def score(self, state):
            return state.at

    assert sb.start(Count(goal=5)).play("0 0 0 0 0").over
    with pytest.raises(sb.InputError, match="goal"):
        sb.start(Count(goal="many"))


def test_what_cannot_compile_still_runs_and_every_obstacle_is_named_at_once(caplog):
    head = "import itertools\nimport fractions"
    legal = "list(itertools.filterfalse(lambda take: take > state.left, (1, 2, 3)))"
    more = "state.age = int(fractions.Fraction(state.age)) + len([1, 'a'][:1])"
    assert sb.perft(heap(head, legal, more), 3) == [3, 9, 27]
    assert re.search(r"line 12: .*itertools.filterfalse.*loop", caplog.text)
    assert re.search(r"line 18: .*fractions.Fraction", caplog.text)


def test_every_search_runs_as_plain_python(monkeypatch):
    monkeypatch.setattr("spielbaum.native.loading.load", lambda *_: None)
    monkeypatch.setattr("spielbaum.native.binding._loaded", {})
    for kind in ("puzzle", "player", "method"):
        sb.new(kind, f"{kind}.py")
    for method in ("random", "nmcs", "nrpa", "evolve", "method.py"):
        assert sb.search("puzzle.py", f"{method}:nodes=40", seed=1, threads=1).position.over
    assert sb.solve(sb.start("puzzle.py", moves="1 2 3 4 5")).result == "optimal"
    position = sb.start(heap(), moves="3 2")
    for player in ("minimax", "alphabeta", "breadth", "mcts", "player.py"):
        assert sb.analyse(position, f"{player}:nodes=500", threads=1).best == "1"
    assert (sb.solve(position).best, sb.perft(position, 2, distinct=True)) == ("1", [3, 4])


def test_a_file_is_run_once_for_a_command():
    Path("runs").touch()
    heap(head="with open('runs', 'a') as log: log.write('x')")
    run("match", "heap.py", "random", "random", "--games", 4, "--threads", 2)
    assert Path("runs").read_text() == "x"


@pytest.mark.parametrize(("mistake", "method"), [(1, "`moves` must"), (2, "`to_move` must")])
def test_a_search_that_meets_a_rare_mistake_names_the_method_and_the_moves(mistake, method):
    game = f"{REPORTED / 'mistakes.py'}:mistake={mistake}"
    with pytest.raises(sb.SpielbaumError, match=f"{method}.* after the moves.*( 1){{12}}"):
        sb.analyse(game, "minimax:depth=14")
    assert method in sb.check(game).reason


def test_an_endless_loop_ends_in_a_message(monkeypatch):
    monkeypatch.setattr("spielbaum.games.user.watchdog.GLANCES", 2)
    reason = sb.check(f"{REPORTED / 'mistakes.py'}:mistake=3").reason
    assert re.search(r"line 3\d: .*does not end", reason)


def test_an_endless_loop_in_machine_code_ends_in_a_message(monkeypatch):
    monkeypatch.setattr("spielbaum.games.user.watchdog.GLANCES", 1)
    more = "state.age += move == 1\n        while state.age == 9: state.side = 1 - state.side"
    with pytest.raises(sb.SpielbaumError, match=r"does not end.* after the moves (1 )+1"):
        sb.perft(heap(more=more), 10)


def test_check_warns_when_different_positions_share_a_key():
    tail = "def key(self, state):\n        return 2 * state.left + state.side"
    remarks = " ".join(sb.check(heap(more="state.age += 1", tail=tail)).remarks)
    assert "different positions share a key. They differ in age." in remarks


def test_solve_gives_the_margin():
    """The winner's margin is the last take. From 10 the loser can hold it to 1."""
    tail = "def margin(self, state):\n        return self.result(state) * state.age"
    game = heap(more="state.age = move", tail=tail)
    assert (sb.solve(game).result, sb.solve(game).margin) == ("win", 1)
    assert sb.solve(sb.start(game, moves="3 3 1")).margin == 3
