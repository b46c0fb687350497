"""What counts as a change to a user's code, and what does not."""

import linecache
import pickle
import runpy
import shutil
import sys
from pathlib import Path
from types import ModuleType

import pytest

import spielbaum as sb
from spielbaum import catalog
from spielbaum.games.user.digests import digests_of

SOURCE = '''
import enum
import functools
import random
import re
from collections import defaultdict, deque
from dataclasses import dataclass, field
from fractions import Fraction
from math import floor
from pathlib import Path
from typing import NamedTuple

import numpy as np

HERE = Path(__file__).parent
PART = slice(0, 5)
WORDS = {frozenset("ab"), frozenset("cd"), "word"}
TABLE = np.arange(4)
STEPS = [lambda x: x + 1, lambda x: x - 1 if x else 2]
OTHERS = re.compile("a+"), Fraction(1, 3), deque([7]), defaultdict(int), functools.partial(max, 8)
CHANCE = random.Random(5)
LEVEL = HERE / "level.txt"
MEMO = {0: 1}
FILLED = []
FILLED.append(11)
result = "a variable of the script"


class Colour(enum.IntEnum):
    RED = 1
    BLUE = 2


@dataclass
class Cell:
    height: int = 3
    marks: list = field(default_factory=list)

    def __len__(self):
        return 12


def times(factor):
    return lambda x: factor * x


TRIPLE = times(3)


@functools.cache
def cached(n, base=10):
    return n + base


def remember(n):
    MEMO[n] = CHANCE.random()


class Options(NamedTuple):
    size: int = 1

    def inherited(self):
        return 13


class Player(Options):
    """A docstring."""

    LIMIT = 20

    @property
    def level(self):
        return LEVEL.read_text()

    def choose(self, game, state, run):
        """Another."""
        import lazy
        known = MEMO, FILLED, WORDS, OTHERS, TABLE[PART], STEPS, Colour(1), Cell(), self.level
        remember(floor(TRIPLE(cached(self.LIMIT))) + self.inherited() + lazy.DEPTH)
        return game.result(state), f"{known!r:>{self.size}} is known"

    def unused(self):
        return 14
'''


@pytest.fixture
def digests(monkeypatch):
    def of(source=SOURCE, level="1", depth=1):
        Path("level.txt").write_text(level)
        Path("player.py").write_text(source)
        linecache.clearcache()
        lazy = ModuleType("lazy")
        lazy.DEPTH = depth
        monkeypatch.setitem(sys.modules, "lazy", lazy)
        return digests_of(runpy.run_path("player.py")["Player"](), {}, ["choose"])

    return of


@pytest.mark.parametrize(
    ("old", "new", "name"),
    [
        ("slice(0, 5)", "slice(0, 2)", "PART"),
        ('"cd"', '"ce"', "WORDS"),
        ("arange(4)", "arange(4.0)", "TABLE"),
        ("x - 1 if", "x - 2 if", "STEPS"),
        ('"a+"', '"a*"', "OTHERS"),
        ("(1, 3)", "(1, 4)", "OTHERS"),
        ("[7]", "[6]", "OTHERS"),
        ("defaultdict(int)", "defaultdict(float)", "OTHERS"),
        ("max, 8", "min, 8", "OTHERS"),
        ("Random(5)", "Random(6)", "CHANCE"),
        ("{0: 1}", "{0: 2}", "MEMO"),
        ("append(11)", "append(10)", "FILLED"),
        ("BLUE = 2", "BLUE = 3", "Colour"),
        ("int = 3", "int = 4", "Cell"),
        ("return 12", "return 11", "__len__"),
        ("times(3)", "times(4)", "TRIPLE"),
        ("n + base", "n - base", "cached"),
        ("import floor", "import ceil as floor", "floor"),
        ("return 13", "return 13.0", "inherited"),
        ("LIMIT = 20", "LIMIT = 21", "LIMIT"),
        (" is known", " was known", "choose"),
    ],
)
def test_a_change_is_found_under_its_name(digests, old, new, name):
    assert SOURCE.count(old) == 1
    before, after = digests(), digests(SOURCE.replace(old, new))
    assert [key for key in before if before[key] != after[key]] == [name]


def test_a_file_that_is_read_and_a_late_import_count(digests):
    assert digests(level="2")["level"] != digests()["level"]
    assert digests(depth=2)["DEPTH"] != digests()["DEPTH"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("import enum", "# A comment.\n\n\nimport enum"),
        ('"""A docstring."""', ""),
        ("Another.", "Other words.\n"),
        ("return n + base", "return (\n        n  # Why?\n        + base\n    )"),
        ("x + 1, lambda", "x + 1,\n    lambda"),
        ('"level.txt"', "'level' '.txt'"),
        ("\n", "\r\n"),
        ("return 14", "return 15"),
        ("a variable", "another variable"),
    ],
)
def test_what_has_no_bearing_passes(digests, old, new):
    assert old in SOURCE
    assert digests(SOURCE.replace(old, new)) == digests()


def test_the_digests_are_the_same_in_every_python_and_release(digests):
    assert " ".join(digest[:3] for digest in digests().values()) == (
        "628 f9e f9a 0b3 0a7 315 c88 2c6 16b 123 bae 1e8 c5b 54c 54c a63 568 8e9 792 447 d9a"
    )


def test_running_the_code_changes_nothing(digests):
    before = digests()
    names = runpy.run_path("player.py")
    player = names["Player"]()
    player.choose.__globals__["remember"](5)
    assert digests_of(player, {}, ["choose"]) == before


def test_a_class_whose_file_was_edited_after_its_import_does_not_pass_for_the_new_one(digests):
    digests()
    old = runpy.run_path("player.py")["Player"]()
    new = digests(SOURCE.replace("return 13", "return 31"))
    assert digests_of(old, {}, ["choose"])["inherited"] != new["inherited"]


def test_a_class_without_a_source_counts_by_its_bytecode():
    def of(body):
        names = {"__name__": "typed"}
        exec(f"class Player:\n  def choose(self):\n    {body}", names)
        return digests_of(names["Player"](), {}, ["choose"])

    assert of("return 1") == of("'Why.'\n\n    return 1  # So.") != of("return 2")


def test_a_class_from_the_library_is_tied_to_the_globals_that_it_has_now():
    shutil.copytree(Path(__file__).with_name("samples"), ".", dirs_exist_ok=True)
    Path("walk.py").write_text(Path("walk.py").read_text().replace("< 6", "< STEPS"))
    walk = runpy.run_path("walk.py", {"STEPS": 6})["Walk"]
    start = sb.start(walk)
    for _ in range(2):
        sb.search(start, "random:nodes=1", checkpoint="saved", threads=1)
    walk.moves.__globals__["STEPS"] = 7
    with pytest.raises(sb.InputError, match=r"Walk has changed .* in `STEPS`"):
        sb.search(start, "random:nodes=1", checkpoint="saved", threads=1)


def test_digests_travel_to_a_machine_that_lacks_the_files():
    shutil.copytree(Path(__file__).with_name("samples"), ".", dirs_exist_ok=True)
    game = catalog.game("nim.py")
    here = game.digests()
    sent = pickle.dumps(game)
    Path("heap.txt").unlink()
    assert pickle.loads(sent).digests() == here
