import re
from pathlib import Path

import pytest

import spielbaum as sb
from spielbaum.nnue import files
from tests.helpers import ROOT

# Each column is a place. Its pattern is its discs, the mover's as 1, under a leading 1.
COLUMNS = """
    def local_patterns(self, state, out):
        own, taken = state.discs[state.side], state.discs[0] | state.discs[1]
        for column in range(7):
            out[column] = (own >> 7 * column & 63) + (taken >> 7 * column & 63) + 1
        return 0

    @property
    def pattern_places(self):
        return 7

    @property
    def pattern_traits(self):
        patterns, rows = np.arange(128)[:, None], np.arange(6)
        return np.where(patterns >> rows > 1, 2 * (patterns >> rows & 1) - 1, 0)

    @property
    def pattern_symmetries(self):
        return np.array([[*order, *range(128), 0] for order in (range(7), range(6, -1, -1))])
"""


def four(right="", wrong=""):
    assert right in COLUMNS
    text = (ROOT / "examples" / "connect4.py").read_text() + COLUMNS.replace(right, wrong)
    Path("four.py").write_text(text)
    return "four.py"


def test_a_users_game_gets_a_network_on_its_patterns():
    sb.train(four(), "net:nodes=8,gate=20", games=2000, store="four.net", seed=1)
    assert files.read(Path("four.net")).weights.sizes == {
        "places": 7,
        "traits": 6,
        "heads": 1,
        "regions": 1,
    }
    assert (
        sb.match("four.py", "mcts:net=four.net,nodes=1", "random", games=200, seed=1).score > 0.85
    )


@pytest.mark.parametrize(
    ("right", "wrong", "cause"),
    [
        ("return 7", "return 64", "pattern_places.* from 1 to 63"),
        ("return 7", "return 7\n\n    pattern_regions = 0", "pattern_regions.* from 1 to 63"),
        ("def pattern_traits", "def traits", "pattern_traits.* must be an array"),
        ("2 * (patterns", "20 * (patterns", "pattern_traits.* from -8 to 8"),
        ("*range(128), 0", "*range(127), 0, 0", "pattern_symmetries.* must reorder"),
        ("63) + 1", "63) + 100", "local_patterns.* a number below 128"),
    ],
)
def test_a_mistake_in_the_patterns_is_named(right, wrong, cause):
    assert re.search(cause, sb.check(four(right, wrong)).reason)
