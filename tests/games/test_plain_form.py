"""Games in the plain form.

A model wrote most of `first_attempts`, knowing only the tutorial. It wrote `other_styles` too, but
knew the compiler then, and chose styles that had not been tried.
"""

import copy
import random
import re
import runpy
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

import spielbaum as sb
from spielbaum.games.user.lowering.numbering import text_of
from spielbaum.native.compiler.methods import survey_of
from spielbaum.native.fingerprint import Fingerprint
from spielbaum.support.cancelling import has_work_left_behind
from tests.helpers import ROOT, call, client_for, serving, wait_until

ATTEMPTS = Path(__file__).with_name("first_attempts")
STYLES = Path(__file__).with_name("other_styles")
STAY_PLAIN = ["ataxx", "cards", "chomp", "queens", "sokoban", "sudoku", "ultimate"]
HEX, MORRIS = (str(ROOT / "examples" / name) for name in ("hex.py", "morris.py"))
COUNTER = """
from dataclasses import dataclass

@dataclass
class State:
    typed: list
    prize: object = 0

class Lock:
    def start(self):
        return State([])

    def moves(self, state):
        return [] if len(state.typed) == 4 else list("abcdefgh")

    def play(self, state, move):
        state.typed.append(move)
        if state.typed == list("cafe"):
            {rare}

    def score(self, state):
        return int(bool(state.prize))
"""


def by_itself(file):
    """Return the file's game as an object that Spielbaum has not touched."""
    defined = runpy.run_path(str(file)).values()
    return next(each for each in defined if isinstance(each, type) and hasattr(each, "moves"))()


def after(game, state, move):
    state = copy.deepcopy(state)
    returned = game.play(state, move)
    return state if returned is None else returned


def count_lines(game, state, depth):
    moves = list(game.moves(state))
    if depth == 1:
        return len(moves)
    return sum(count_lines(game, after(game, state, move), depth - 1) for move in moves)


def follow_python(file):
    """Play a random game both ways. Return the game, and Python's state and ours at each move."""
    game = by_itself(file)
    line = [(game.start(), sb.start(str(file)))]
    chance = random.Random(99)
    while (moves := list(game.moves(line[-1][0]))) and len(line) < 100:
        state, position = line[-1]
        order = sorted if position.game.rules.sorts_its_moves else list
        assert order(position.moves) == order(map(text_of, moves))
        move = chance.choice(sorted(moves, key=text_of))
        line.append((after(game, state, move), position.play([text_of(move)])))
    return game, line


@pytest.mark.parametrize("file", sorted(ATTEMPTS.glob("*.py")), ids=lambda file: file.stem)
def test_a_first_attempt_plays_the_game_that_python_plays(file, caplog):
    game, line = follow_python(file)
    state, position = line[len(line) // 3]
    assert sb.perft(position, 2) == [count_lines(game, state, each) for each in (1, 2)]
    assert "plain Python" not in caplog.text


@pytest.mark.parametrize("file", sorted(STYLES.glob("*.py")), ids=lambda file: file.stem)
def test_another_style_plays_that_game_too_and_meets_obstacles_only_where_we_know(file):
    rules = follow_python(file)[1][0][1].game.rules
    is_packed = not rules.unguarded._states.are_pickled
    compiles = is_packed and not survey_of(Fingerprint(rules.member("own_play"), rules))
    assert bool(compiles) == (file.stem not in STAY_PLAIN)


def test_a_game_is_solved_and_its_moves_are_read_from_a_file():
    game = str(ATTEMPTS / "tictactoe.py")
    assert sb.solve(game).result == "draw"
    sb.save(sb.start(game, moves="0314"), "two.spiel")
    assert sb.solve(sb.load("two.spiel", game=game)).best == "2"


@pytest.mark.parametrize(
    ("rare", "is_compiled"),
    [("state.prize = ('gold', 2**70, None)", True), ("state.prize = state.typed", False)],
)
def test_a_value_that_the_first_games_have_not_shown_is_kept_whole(rare, is_compiled, caplog):
    Path("lock.py").write_text(COUNTER.format(rare=rare))
    solved = sb.solve(sb.start("lock.py", moves="c a"), threads=1)
    assert (solved.score, "begins again" in caplog.text) == (1, True)
    assert ("runs as plain Python" not in caplog.text) == is_compiled


def test_a_wider_layout_is_remembered_by_the_next_process():
    Path("lock.py").write_text(COUNTER.format(rare="state.prize = 2**40"))
    command = [sys.executable, "-m", "spielbaum", "perft", "lock.py", "1", "--moves", "cafe"]
    runs = [subprocess.run(command, capture_output=True, text=True, check=True) for _ in range(2)]
    assert ["begins again" in each.stderr for each in runs] == [True, False]


OBSTACLES = """
import random, re

class Noisy:
    def start(self):
        return [0]

    def moves(self, state):
        print(state)
        return [1, 2] if re.match("[0-4]$", str(state[0])) else []

    def play(self, state, move):
        self.shout()
        state[0] += move
        self.shout()

    def shout(self):
        random.seed(1)

    def score(self, state):
        return int(complex(state[0]).real)
"""


def test_one_run_lists_the_obstacles_of_all_methods_once(caplog):
    Path("noisy.py").write_text(OBSTACLES)
    assert sb.solve("noisy.py", threads=1).score == 6
    assert re.findall(r"line (\d+)", caplog.text) == ["9", "10", "18", "21"]


def test_ctrl_c_does_not_wait_for_a_compile(monkeypatch):
    def endless(*_):
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
        released.wait(60)
        raise RuntimeError

    released = threading.Event()
    monkeypatch.setattr("spielbaum.native.compiler.methods._Trial.routine", endless)
    Path("lock.py").write_text(COUNTER.format(rare="state.prize = 77"))
    usual = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            sb.perft("lock.py", 1)
        assert has_work_left_behind()
    finally:
        released.set()
        signal.signal(signal.SIGINT, usual)
    wait_until(lambda: not has_work_left_behind())


def test_check_names_the_slowest_line():
    slow = "state.typed.append(move)\n        sum(range(20000))"
    Path("lock.py").write_text(
        COUNTER.format(rare="pass").replace("state.typed.append(move)", slow)
    )
    remarks = sb.check("lock.py").remarks
    first = next(each for each in remarks if "%" in each)
    assert first.endswith("lock.py, line 18: sum(range(20000))")


class Picking:
    def start(self):
        return {"pear", "fig", "apple", "quince"}

    def moves(self, state):
        return list(state)

    def play(self, state, move):
        state.remove(move)

    def score(self, state):
        return len(state)


def test_moves_from_a_set_of_words_are_sorted_and_compile(caplog):
    position = sb.start(Picking, moves="fig")
    assert position.moves == ("apple", "pear", "quince")
    assert (sb.perft(position, 3), "plain Python" in caplog.text) == ([3, 6, 6], False)


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("state.typed.append(move)", "return len(state.typed)", "line 16: `play` must change"),
        ("state.typed.append(move)", "state.typed.apend(move)", "line 17: AttributeError"),
        ('list("abcdefgh")', '["a", "a"]', "line 13: `moves` lists a move twice"),
        ("State([])", "State([], open(__file__).close)", "line 10: The state cannot be copied"),
        ("def play(", "def paly(", r"needs a method play\(self, state, move\)"),
    ],
)
def test_a_mistake_is_named_with_its_line(right, wrong, message):
    Path("lock.py").write_text(COUNTER.format(rare="pass").replace(right, wrong))
    assert re.search(message, sb.check("lock.py").reason)


def test_a_search_plays_hex_well_and_the_game_says_why_it_ended():
    assert sb.match(f"{HEX}:size=4", "mcts:nodes=300", "random", games=20, seed=1).score > 0.85
    won = sb.start(f"{HEX}:size=2", moves="a1 b1 a2")
    assert won.game.remark(won) == "Red has joined the top and the bottom."


def clicks_in(position):
    """Return, for each move that has a target in the picture, whether it also has a source."""
    targets = re.findall(r'<circle [^>]*data-move="([^"]*)"([^>]*)>', position.svg())
    return {move: "data-source" in rest for move, rest in targets}


def test_moves_that_name_places_are_clickable_on_every_kind_of_board():
    assert clicks_in(sb.start(f"{HEX}:size=2", moves="a1")) == dict.fromkeys(
        ["b1", "a2", "b2"], False
    )
    placed = sb.start(f"{MORRIS}:men=4", moves="a1 d2 a7 b4 g7 f4 g1 d6")
    assert clicks_in(placed) == dict.fromkeys(placed.moves, True)
    assert placed.moves[0] == "a7,d7"


def test_a_graphs_named_lines_are_places_too():
    graph = sb.Graph({"a": (0, 0), "b": (10, 0)}, {"top": ("a", "b")}, {"top": "X"})
    assert (graph.places["top"], graph.places["b"]) == ((1, 0), (2, 0))
    assert graph.clicks_for({"1": ("draw", "top"), "2": "pass"}) == {"1": "top", "2": None}
    with pytest.raises(ValueError, match="no point 'c'"):
        sb.Graph({"a": (0, 0)}, [("a", "c")])


def test_morris_compiles_and_is_drawn_by_repetition(caplog):
    placed = sb.start(f"{MORRIS}:men=4", moves="a1 d2 a7 b4 g7 f4 g1 d6")
    assert "by repetition" in placed.play("a1,a4 d2,d3 a4,a1 d3,d2 " * 2).summary()
    assert (sb.perft(placed, 1), "plain Python" in caplog.text) == ([8], False)


def test_the_terminal_and_the_browser_go_on_by_themselves_in_a_wider_layout():
    for name in ("typed", "clicked"):
        Path(f"{name}.py").write_text(COUNTER.format(rare=f"state.prize = ({name!r}, None)"))
    assert "score 1" in call("play", "typed.py", typed="c\na\nf\ne\nquit\n").lower()
    with serving("clicked.py") as (url, _), client_for(url) as api:
        game = api.post("/games", json={"game": "clicked.py"}).json()
        for move in "cafe":
            sent = {"move": move, "revision": game["revision"]}
            game = api.post(f"/games/{game['id']}/moves", json=sent).raise_for_status().json()
        assert game["length"] == 4


class Crowded:
    """Only a rare line has more moves than it promises."""

    max_moves = 8

    def start(self):
        return []

    def moves(self, typed):
        return list(range(9 if typed == [7, 1, 6, 2] else 8)) if len(typed) < 5 else []

    def play(self, typed, move):
        typed.append(move)

    def score(self, typed):
        return 0


def test_more_moves_than_promised_are_a_mistake():
    with pytest.raises(sb.SpielbaumError, match="max_moves"):
        sb.perft(Crowded, 5)
