"""A game must be the same at every call of `start`, and in every process."""

import random
from pathlib import Path
from typing import NamedTuple

import pytest

import spielbaum as sb

REPORTED = Path(__file__).with_name("reported")
ROW = """import os, random, time
from typing import NamedTuple
import numpy as np
import spielbaum as sb
ZOBRIST = np.random.default_rng(7).integers(0, 2**62, 9)
{head}

class Row(NamedTuple):
    {member}
    def start(self):
        return sb.record(cards=np.array({cards}), at=0, total=0)
    def moves(self, state, out):
        out[0], out[1] = 0, 1
        return 2 * int(state.at < 3)
    def play(self, state, move):
        state.total += {gain} * move
        state.at += 1
    def score(self, state):
        return state.total
"""
DECK = "@property\n    def deck(self): return "


def row(head="", member="", cards="[1, 2, 3]", gain="state.cards[state.at]"):
    Path("row.py").write_text(ROW.format(head=head, member=member, cards=cards, gain=gain))
    return "row.py"


@pytest.fixture(autouse=True)
def _no_file_has_passed(monkeypatch, tmp_path):
    monkeypatch.setenv("SPIELBAUM_CACHE", str(tmp_path / "cache"))


def test_a_shuffle_in_start_is_refused_with_its_line():
    with pytest.raises(sb.SpielbaumError, match=r"(?s)line 8: `start`.*random.shuffle\(cards\)"):
        sb.search(str(REPORTED / "random_start.py"), time="1s", out="g.spiel")
    assert not Path("g.spiel").exists()


@pytest.mark.parametrize(
    ("parts", "line"),
    [
        ({"cards": "[1, 2, random.choice([3, 4])]"}, 11),
        ({"head": "import itertools; N = itertools.count()", "cards": "[1, 2, next(N)]"}, 10),
        ({"head": "DECK = random.sample(range(99), 3)", "cards": "DECK"}, 6),
        ({"head": "GAINS = np.random.rand(3)", "gain": "int(999 * GAINS[state.at])"}, 6),
        ({"head": "PID = os.getpid()", "cards": "[1, 2, PID]"}, 6),
        ({"head": "NOW = int(time.time())", "cards": "[1, 2, NOW]"}, 6),
        ({"head": "DECK = [ord(x) for x in set('abcdefghijkl')]", "cards": "DECK"}, 6),
        ({"member": DECK + "random.sample(range(99), 3)", "cards": "self.deck"}, 10),
        ({"member": "top: int = random.randrange(10**9)", "cards": "[1, 2, self.top]"}, 9),
    ],
)
def test_a_game_that_differs_between_calls_or_runs_is_refused_with_its_line(parts, line):
    with pytest.raises(sb.SpielbaumError, match=f"row.py, line {line}: `start`"):
        sb.start(row(**parts))


def test_seeded_chance_and_a_random_table_for_keys_pass():
    head = "SALT = random.getrandbits(60)"
    key = "def key(self, state): return SALT + 4 * int(state.total) + state.at"
    assert sb.start(row(head, key, "random.Random(1).sample(range(99), 3)")).moves == ("0", "1")


def test_a_class_from_a_notebook_with_a_random_property_is_refused():
    class Dice(NamedTuple):
        @property
        def roll(self):
            return random.randrange(10**9)

        def start(self):
            return sb.record(roll=self.roll, at=0)

        def moves(self, state, out):
            return 0

        def play(self, state, move):
            state.at += 1

        def score(self, state):
            return state.roll

    with pytest.raises(sb.SpielbaumError, match=r"(?s)`start`.*randrange"):
        sb.start(Dice)
