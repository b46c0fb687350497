"""Puzzles whose moves can be undone."""

import json
import random
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pytest

import spielbaum as sb
from spielbaum.analysis.hints import Adviser
from spielbaum.native import StopFlag
from tests.graphs.games import REPORTED
from tests.helpers import call

TILES = REPORTED / "tiles.py"
HARDEST = "867254301"  # One of the two boards of 3 x 3 that take 31 moves.


class Eight(NamedTuple):
    """Sliding tiles on 3 x 3, with the sum of the tiles' distances as the bound."""

    divisor: np.ndarray = np.array([1])  # An array is data, so another compiles nothing.
    minimise = True

    def start(self):
        return self.read_position(HARDEST)

    def moves(self, state, out):
        count = 0
        for at in range(9 if self.distances(state) else 0):
            if abs(at // 3 - state.gap // 3) + abs(at % 3 - state.gap % 3) == 1:
                out[count] = at
                count += 1
        return count

    def play(self, state, move):
        state.tiles[state.gap] = state.tiles[move]
        state.tiles[move] = 0
        state.gap = move
        state.steps += 1

    def distances(self, state):
        total = 0
        for at in range(9):
            home = int(state.tiles[at]) - 1
            if home >= 0:
                total += abs(at // 3 - home // 3) + abs(at % 3 - home % 3)
        return total

    def score(self, state):
        return state.steps

    def bound(self, state):
        return state.steps + self.distances(state) // self.divisor[0]

    def position_text(self, state):
        return "".join(map(str, state.tiles))

    def read_position(self, text):
        return sb.record(
            tiles=np.array(list(map(int, text)), np.int8), gap=text.index("0"), steps=0
        )


def boards_by_distance(most):
    levels, seen = [["123456780"]], {"123456780"}
    for _ in range(most):
        levels.append([])
        for board in levels[-2]:
            gap = board.index("0")
            for at in range(9):
                if abs(at // 3 - gap // 3) + abs(at % 3 - gap % 3) == 1:
                    after = board.translate(str.maketrans(f"0{board[at]}", f"{board[at]}0"))
                    levels[-1] += [] if after in seen else [after]
                    seen.add(after)
    return levels


def test_the_reported_tiles_take_four_moves():
    solved = json.loads(call("solve", TILES, "--json"))
    assert (solved["result"], solved["score"], len(solved["history"])) == ("optimal", 4, 4)
    found = json.loads(call("search", TILES, "--json"))
    assert (found["method"], found["best"], found["over"]) == ("astar", 4, True)
    assert sb.check(str(TILES)).valid


def test_solve_and_search_find_the_distances_of_a_plain_search():
    chance = random.Random(1)
    for distance, boards in list(enumerate(boards_by_distance(19)))[1::2]:
        root = sb.start(Eight, chance.choice(boards))
        solved = sb.solve(root, memory="4MB")
        assert (solved.result, solved.score) == ("optimal", distance)
        assert sb.search(root, "best:memory=4MB").best == distance
    assert sb.solve(Eight, memory="16MB").score == 31


def test_a_proof_that_outgrows_the_memory_goes_on_depth_first():
    root = sb.start(Eight(np.array([2])), "086247351")
    distance = sb.solve(sb.start(Eight, root.text), memory="4MB").score
    solved = sb.solve(root, memory="1MB", time="1m")
    assert (solved.result, solved.score) == ("optimal", distance)
    found = sb.search(root, "astar:memory=1MB")
    assert (found.position.over, "outgrew the memory of 1MB" in found.outgrown) == (True, True)


def test_without_a_bound_the_shortest_game_is_found_but_not_called_optimal():
    Path("tiles.py").write_text(TILES.read_text().replace("def bound", "def unused"))
    solved = sb.solve("tiles.py", memory="1MB")
    assert (solved.result, solved.score, solved.position.over) == ("unknown", 4, True)
    assert "needs a `bound`" in solved.reason


class Walk(NamedTuple):
    """Step to the left or the right, until 1,500 is reached."""

    minimise = True

    def start(self):
        return sb.record(at=0, steps=0)

    def moves(self, state, out):
        out[0], out[1] = 0, 1
        return 0 if state.at == 1500 else 2

    def play(self, state, move):
        state.at += 2 * move - 1
        state.steps += 1

    def score(self, state):
        return state.steps

    def bound(self, state):
        return state.steps + 1500 - state.at


def test_a_solution_may_be_longer_than_max_length_but_a_search_says_that_it_may_not():
    assert sb.solve(Walk, memory="1MB").score == 1500
    with pytest.raises(sb.InputError, match="max_length"):
        sb.search(Walk, "best:memory=1MB", threads=1)


@pytest.mark.parametrize("method", ["random", "nrpa", "nmcs", "evolve"])
def test_playouts_that_do_not_end_are_never_the_best(method):
    found = sb.search(str(TILES), f"{method}:nodes=300", time="1m", seed=1, threads=1)
    assert all(each.over for each in (found.position, *found.games))
    assert found.best < 100


def test_a_search_that_finishes_no_game_saves_none():
    for method, start in (
        ("random:playouts=5", None),
        ("nrpa:time=20ms", sb.start(Walk).play("0")),
    ):
        with pytest.raises(sb.InputError, match="game"):
            sb.search(Walk, method, start_from=start, out="a.spiel", threads=1)
    assert not Path("a.spiel").exists()


def test_there_is_no_hint_without_a_finished_game():
    root = sb.start(Walk)
    with pytest.raises(sb.InputError, match="No way to finish"):
        Adviser(root.game, 1, 1).advise(root, 0.01, StopFlag())
