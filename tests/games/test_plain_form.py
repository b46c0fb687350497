"""Games in the plain form. A model wrote most of `first_attempts`, knowing only the tutorial."""

import copy
import random
import re
import runpy
from pathlib import Path

import pytest

import spielbaum as sb
from spielbaum.games.user.lowering.numbering import text_of
from tests.helpers import ROOT

ATTEMPTS = Path(__file__).with_name("first_attempts")
NAMES = sorted(each.stem for each in ATTEMPTS.glob("*.py"))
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


def by_itself(name):
    """Return the file's game as an object that Spielbaum has not touched."""
    defined = runpy.run_path(str(ATTEMPTS / f"{name}.py")).values()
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


@pytest.mark.parametrize("name", NAMES)
def test_a_first_attempt_plays_the_game_that_python_plays(name, caplog):
    game = by_itself(name)
    line = [(game.start(), sb.start(str(ATTEMPTS / f"{name}.py")))]
    chance = random.Random(99)
    while (moves := list(game.moves(line[-1][0]))) and len(line) < 100:
        state, position = line[-1]
        assert position.moves == tuple(map(text_of, moves))
        move = chance.choice(moves)
        line.append((after(game, state, move), position.play([text_of(move)])))
    state, position = line[len(line) // 3]
    assert sb.perft(position, 2) == [count_lines(game, state, each) for each in (1, 2)]
    assert ("plain Python" in caplog.text) == (name == "checkers")  # Its generator calls itself.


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
