"""Wrong keys, bounds and other shortcuts, as users write them, in `check`."""

import re
from pathlib import Path

import pytest

import spielbaum as sb
from spielbaum import catalog
from spielbaum.games.user.audit import Audit
from spielbaum.games.user.examiner import Examiner
from spielbaum.games.user.game import UserGame
from spielbaum.games.user.inspection import Inspection
from spielbaum.tools.remarks import remarks_on
from tests.games.test_ordinary_python import heap
from tests.helpers import ROOT

REPORTED = Path(__file__).with_name("reported")
KALAH = (REPORTED / "viewpoint.py").read_text()
CONNECT4 = (ROOT / "examples" / "connect4.py").read_text()
TRIP = (ROOT / "src/spielbaum/tools/templates/puzzle.py.txt").read_text()
KNAPSACK = """
from typing import NamedTuple
import numpy as np
import spielbaum as sb
WORTH, WEIGHT = np.array([60, 100, 120, 30, 45, 14]), np.array([10, 20, 30, 9, 15, 7])

class Knapsack(NamedTuple):
    def start(self): return sb.record(at=0, room=50, worth=0)
    def moves(self, state, out):
        out[0], out[1] = 0, 1
        return 0 if state.at == 6 else 1 + int(WEIGHT[state.at] <= state.room)
    def play(self, state, move):
        state.room -= move * WEIGHT[state.at]
        state.worth += move * WORTH[state.at]
        state.at += 1
    def score(self, state): return state.worth
"""
GREEDY = """def bound(self, state):
        worth, room = state.worth, state.room
        for item in range(state.at, 6):
            if WEIGHT[item] <= room:
                worth, room = worth + WORTH[item], room - WEIGHT[item]
        return worth"""
PITS = "sum(sb.mix(20 * int(state.b[at]) + at) % 10**9 for at in range(13) if at != 6)"
ROWS_FLIPPED = """def canonical_key(self, state):
        def flipped(discs):
            cells = [(x, y) for x in range(7) for y in range(6) if discs & self.bit(x, y)]
            return sum(self.bit(6 - x if y else x, y) for x, y in cells)
        first, second = state.discs
        return min(self.key(state), sb.mix(flipped(first)) ^ flipped(second))"""
MIRRORED = ROWS_FLIPPED.replace("6 - x if y else x", "6 - x")


def extended(source, member):
    Path("mine.py").write_text(f"{source}\n    {member}\n")
    return "mine.py"


def audit(game):
    rules = catalog.game(game).rules
    examiner = Examiner(getattr(rules, "unguarded", rules), game)
    Audit(examiner, 1500, 1).run([rules.start()])


def test_a_canonical_key_that_forgets_the_steps_is_refused():
    game = str(REPORTED / "canonical_key.py")
    assert re.search(
        r"line 12: `canonical_key` is the same .* differ in n\.", sb.check(game).reason
    )
    with pytest.raises(sb.SpielbaumError, match="`canonical_key`"):
        sb.solve(game)


@pytest.mark.parametrize(
    ("source", "member"),
    [
        (KNAPSACK, GREEDY),
        (KNAPSACK, "def bound(self, state): return state.worth"),
        (KNAPSACK, "def bound(self, state): return 219"),
        (KNAPSACK, "def key(self, state): return 2 * state.at + (state.room >= 30)"),
        (KNAPSACK, "def dominant(self, state, move): return int(WEIGHT[state.at] <= state.room)"),
        (KNAPSACK, "def random_move(self, state, rng): return -int(state.at == 6)"),
        (KNAPSACK, "def copy(self, target, source): target.at = source.at"),
        (TRIP, "def bound(self, state): return state.travelled + 4 * len(state.unvisited)"),
        (TRIP, "def canonical_key(self, state): return len(state.unvisited)"),
        (KALAH, f"def search_key(self, state): return 2 * {PITS} + state.side"),
        (KALAH, f"def canonical_key(self, state): return {PITS}"),
        (
            KALAH,
            "def hope(self, state, side): return state.b[6 + 7 * side] >= state.b[13 - 7 * side]",
        ),
        (CONNECT4, "def search_key(self, state): return state.discs[0] | state.discs[1]"),
        (CONNECT4, "def canonical_key(self, state): return state.discs[0] ^ state.discs[1]"),
        (CONNECT4, ROWS_FLIPPED),
    ],
    ids=lambda text: text[4:44] if text.startswith("def") else "",
)
def test_check_names_a_wrong_shortcut_and_its_line(source, member):
    name = re.match(r"def (\w+)", member)[1]
    line = source.count("\n") + 2
    assert sb.check(extended(source, member)).reason.startswith(f"mine.py, line {line}: `{name}`")


def test_a_search_key_must_tell_who_moves():
    with pytest.raises(sb.SpielbaumError, match=r"`search_key` is the same .* differ in side"):
        sb.start(heap(tail="def search_key(self, state): return state.left"))


@pytest.mark.parametrize(
    ("source", "member"),
    [
        (CONNECT4, MIRRORED),
        (CONNECT4, MIRRORED.replace("canonical_key", "search_key")),
        (KNAPSACK, "def key(self, state): return 100 * state.at + state.room"),
        (KNAPSACK, "def bound(self, state): return state.worth + 6 * state.room"),
        (KALAH, "def hope(self, state, side): return state.b[13 - 7 * side] < 24"),
        (TRIP, ""),
    ],
    ids=lambda text: text[4:44] if text.startswith("def") else "",
)
def test_a_right_shortcut_passes(source, member):
    audit(extended(source, member))


@pytest.mark.parametrize("game", ["tictactoe", "meta", "foxhens", "explode", "morpion:variant=4D"])
def test_our_own_shortcuts_pass(game):
    audit(game)


@pytest.mark.parametrize(
    ("factor", "whose"),
    [("(1-2*state.side)", "the mover's"), ("-1", "side 1's"), ("1", None)],
)
def test_check_notices_whose_lead_an_evaluation_is(factor, whose):
    game = catalog.game(extended(KALAH.replace("(1-2*state.side)", factor), ""))
    games = Inspection(game.rules.examiner).play_games(1500)
    remarks = " ".join(remarks_on(game.rules.examiner, games, ()))
    found = re.search("Warning: `evaluate` seems to be (.*) lead", remarks)
    assert (found and found[1]) == whose


@pytest.mark.parametrize(("factor", "is_wrong"), [("1", True), ("(1 - 2 * state.side)", False)])
def test_a_lead_that_rightly_swings_at_every_move_gets_no_warning(factor, is_wrong):
    evaluate = f"def evaluate(self, state): return (9 if state.left % 4 else -9) * {factor}"
    examiner = catalog.game(heap(tail=evaluate)).rules.examiner
    remarks = " ".join(remarks_on(examiner, Inspection(examiner).play_games(300), ()))
    assert ("the mover's lead" in remarks) == is_wrong


@pytest.mark.parametrize(
    ("member", "player"),
    [
        (
            "def random_move(self, state, rng): return 1 + state.age // 9 if state.left else -1",
            "mcts",
        ),
        ("def is_over(self, state): return state.left == 0 or state.age == 9", "minimax"),
    ],
)
def test_a_search_tests_a_sample_against_the_moves(member, player, monkeypatch, caplog):
    """Each is wrong only after nine moves of 1."""
    monkeypatch.setattr(UserGame, "_test", lambda *_: None)
    root = sb.start(heap(more="state.age += 1", tail=member), moves="1 " * 8)
    name = re.match(r"def (\w+)", member)[1]
    with pytest.raises(sb.SpielbaumError, match=rf"line \d+: `{name}` .* the moves( 1){{9}}"):
        sb.analyse(root, f"{player}:nodes=50", threads=1)
    assert "plain Python" not in caplog.text


def test_right_shortcuts_pass_their_guards(caplog):
    members = """def is_over(self, state): return state.at == 6
    def random_move(self, state, rng):
        if self.is_over(state):
            return -1
        return sb.random_below(rng, 1 + int(WEIGHT[state.at] <= state.room))
    def dominant(self, state, move): return move
    def copy(self, target, source):
        target.at, target.room, target.worth = source.at, source.room, source.worth"""
    game = extended(KNAPSACK, members)
    assert sb.search(game, "nrpa:nodes=5000", seed=1, threads=1).best == 220
    assert "plain Python" not in caplog.text
