"""`solve` gives no verdict that rests on a wrong shortcut, or on wrong machine code."""

import re
from pathlib import Path

import pytest

import spielbaum as sb
from spielbaum.games.user import game as user_game
from spielbaum.games.user.audit import Audit
from spielbaum.nnue import files
from spielbaum.nnue.feature_weights import FeatureWeights
from spielbaum.nnue.network import Network
from spielbaum.tools import confirmation
from spielbaum.tools.graph_proof import GraphProof
from spielbaum.tools.solution import Solution
from tests.games.test_ordinary_python import heap

# Only the moves of CODE open the lock, and random games all but never play them.
LOCK = """
from typing import NamedTuple
import numpy as np
import spielbaum as sb
CODE = 0b1011001110110101

class Lock(NamedTuple):
    flaw: str = ""
    def start(self): return sb.record(typed=0, count=0)
    def moves(self, state, out):
        out[0], out[1] = 0, 1
        return 2 * int(state.count < 16)
    def play(self, state, move):
        state.typed, state.count = 2 * state.typed + move, state.count + 1
    def score(self, state): return 5 if state.typed == CODE else 1
    def is_flawed(self, state, length):
        return len(self.flaw) == length and state.count == 14 and state.typed == CODE >> 2
    def bound(self, state): return 1 if self.is_flawed(state, len("bound")) else 5
    def key(self, state):
        return 32 * (state.typed - int(self.is_flawed(state, len("key")))) + state.count
"""
# Side 0 leads by 9 at the start, so side 1 has no hope, but it can shrink the margin.
SPOILS = """
from typing import NamedTuple
import spielbaum as sb

class Spoils(NamedTuple):
    feature_planes, feature_bits, max_length = 1, 8, 4
    def start(self): return sb.record(lead=9, turn=0)
    def moves(self, state, out):
        out[0], out[1] = 1, 2
        return 2 * int(state.turn < 4)
    def play(self, state, move):
        state.lead += move if state.turn % 2 == 0 else -2 * move
        state.turn += 1
    def to_move(self, state): return state.turn % 2
    def margin(self, state): return state.lead
    def result(self, state): return 1
    def hope(self, state, side): return 1.0 - side
    def features(self, state, out):
        out[0] = 1 << state.turn
        return 0
"""


def written(source):
    Path("mine.py").write_text(source)
    return "mine.py"


@pytest.mark.parametrize("flaw", ["bound", "key"])
def test_a_shortcut_that_is_wrong_in_one_position_is_named(flaw, monkeypatch):
    monkeypatch.setattr(confirmation, "_LEAST_SECONDS", 60)
    monkeypatch.setattr(Audit, "run", lambda *_: None)
    claims = "finds the score 1 with it, and the score 5 without"
    with pytest.raises(sb.SpielbaumError, match=rf"line \d+: `{flaw}` is wrong: `solve` {claims}"):
        sb.solve(f"{written(LOCK)}:flaw={flaw}")


def test_right_shortcuts_give_a_solution_of_the_users_own_game():
    root = sb.start(written(LOCK), moves="1")
    solution = sb.solve(root)
    assert (solution.result, solution.score) == ("optimal", 5)
    assert solution.position == root.play(" ".join("011001110110101"))


def test_a_game_that_is_too_large_to_solve_twice_is_audited_on_the_searchs_sample(monkeypatch):
    """Half of the positions after 14 moves share a key with another that ends differently."""
    source = LOCK.replace("state.count == 14 and state.typed == CODE >> 2", "state.count == 14")
    source = source.replace("state.typed - int(", "state.typed | int(")
    source = source.replace(
        "5 if state.typed == CODE else 1", "state.typed % 5 * (state.count == 16)"
    )
    monkeypatch.setattr(user_game.UserGame, "_test", lambda *_: None)
    monkeypatch.setattr(Audit, "_explore_a_game", lambda *_: None)  # Only the sample can tell.
    unknown = Solution("unknown", None)
    monkeypatch.setattr(confirmation._Confirmation, "_solution_with", lambda *_: unknown)
    monkeypatch.setattr(confirmation, "_LEAST_SECONDS", 60)
    with pytest.raises(sb.SpielbaumError, match=r"`key` is the same .* at the state \(typed="):
        sb.solve(f"{written(source)}:flaw=key")


def test_hope_does_not_falsify_a_margin():
    root = sb.start(written(SPOILS))
    weights = FeatureWeights.fresh(root.game.rules, 128, 1).quantised()
    files.write(Path("mine.net"), Network("mine", root.game.identity, weights))
    for position, margin in ((root, 5), (root.play("1"), -4)):
        assert sb.solve(position, net="mine.net", threads=1, memory="1MB").margin == margin


def test_a_search_key_that_is_wrong_in_one_position_is_named(monkeypatch):
    """From 201 stones the first side wins, unless 101 stones are taken for 100."""
    for attempt in ("run_if_small", "run"):  # The graph would not use that key.
        monkeypatch.setattr(GraphProof, attempt, lambda *_: Solution("unknown", None, reason="."))
    tail = """def start(self): return sb.record(left=201, side=0, age=0)
    def search_key(self, state): return 2 * (state.left - int(state.left == 101)) + state.side"""
    monkeypatch.setattr(user_game.UserGame, "_test", lambda *_: None)
    monkeypatch.setattr(confirmation, "_LEAST_SECONDS", 60)
    with pytest.raises(sb.SpielbaumError, match=r"line \d+: `search_key`"):
        sb.solve(heap(tail=tail), seed=1, threads=1, memory="1MB")


@pytest.mark.parametrize("name", ["score", "result"])
def test_a_line_that_plain_python_refutes_is_solved_again_in_plain_python(name, caplog):
    """The compiler reads the class, so a method that is set on the object is miscompiled."""
    if name == "score":
        root = sb.start(written(LOCK.split("    def is_flawed")[0]), moves="1 0 1 1 0 0 1 1 1 0")
        root.game.rules.unguarded.score = lambda state: int(state.typed) % 64
    else:
        root = sb.start(heap(), moves="1")
        root.game.rules.unguarded.result = lambda state: 1 - 2 * state.side
    solution = sb.solve(root, threads=1, memory="1MB")
    expected = ("optimal", 63) if name == "score" else ("loss", None)
    assert (solution.result, solution.score) == expected
    assert re.search(rf"plain Python.*\n.*line \d+: Compiled, `{name}` differs", caplog.text)
