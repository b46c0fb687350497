"""Users' players and methods, and the files that `new` writes."""

import ast
import re
import shutil
from pathlib import Path
from typing import NamedTuple

import pytest

import spielbaum as sb
from spielbaum import catalog
from spielbaum.searches.player import Limits
from tests.helpers import ROOT, call, client_for, serving

EXAMPLES = ROOT / "examples"


@pytest.fixture(autouse=True)
def _examples(_private_folders):
    shutil.copy(EXAMPLES / "flat_monte_carlo.py", "flat.py")
    shutil.copy(EXAMPLES / "beam.py", "beam.py")


@pytest.mark.parametrize(("file", "most"), [("flat.py", 45), ("beam.py", 70)])
def test_an_example_is_short_and_imports_only_spielbaum(file, most):
    source = Path(file).read_text()
    imports = [ast.unparse(each) for each in ast.parse(source).body if "Import" in repr(each)]
    assert imports == ["from typing import NamedTuple", "import spielbaum as sb"]
    assert len(source.splitlines()) <= most


def test_the_example_player_is_compiled_beats_chance_and_follows_its_seed(caplog):
    match = sb.match("meta", "flat.py:nodes=20000", "random", games=20, seed=1)
    assert (match.score >= 0.9, "plain Python" in caplog.text) == (True, False)
    twice = [sb.analyse("meta", "flat.py:nodes=9000", seed=2, threads=1).moves for _ in range(2)]
    assert twice[0] == twice[1]
    assert None not in [move.value for move in twice[0]]


def test_a_players_threads_vote_and_it_serves_as_an_engine():
    assert sb.analyse("meta", "flat.py:nodes=9000", threads=2).nodes >= 9000
    answers = call("engine", "meta", "--player", "flat.py", typed="ugi\ngo nodes 100\nquit\n")
    assert answers.split("bestmove ")[1].strip() in sb.start("meta").moves


def test_the_browser_offers_a_users_player():
    with serving("flat.py") as (url, _), client_for(url) as api:
        game = api.post("/games", json={"game": "meta", "seats": ["flat.py:nodes=99", "human"]})
        reply = api.post(f"/games/{game.json()['id']}/reply", json={"revision": 1})
        assert reply.json()["length"] == 1


def test_the_example_method_gets_a_target_threads_files_and_a_checkpoint():
    found = sb.search("morpion", "beam.py", target=75, threads=2, out="a.svg", checkpoint="hunt")
    assert sb.verify("a.svg").score == found.best >= 75
    assert sb.search("morpion", "beam.py", time="1ms", checkpoint="hunt").best >= found.best


class Faulty(NamedTuple):
    fault: int = 0

    def choose(self, game, state, run):
        if self.fault == 1:
            game.play(state, 99)
        while self.fault == 2:
            run.rate(game.moves(state)[1], 0.5)
            game.after(state, game.moves(state)[0])
        return game.moves(state)[9] if self.fault == 3 else 99


@pytest.mark.parametrize(
    ("fault", "message"),
    [(0, "returned 99, which is no legal"), (1, "not legal"), (3, r"line \d+: IndexError")],
)
def test_a_players_mistake_ends_in_a_message(fault, message):
    with pytest.raises(sb.SpielbaumError, match=message):
        sb.analyse("tictactoe", Faulty(fault), threads=1)


def test_a_player_that_ignores_its_time_is_cut_off(caplog, monkeypatch):
    monkeypatch.setattr("spielbaum.searches.user.compiled.GRACE", 0.01)
    analysis = sb.analyse("tictactoe", Faulty(2), time="1ms", threads=1)
    assert (analysis.value, "was cut off" in caplog.text) == (0.5, True)


OVERFLOWS_AT_THE_END = """
from typing import NamedTuple
import spielbaum as sb

class Overflowing(NamedTuple):
    base: int = 1

    def choose(self, game, state, run):
        moves = game.moves(state)
        count = 0
        while run.running():
            game.after(state, moves[0])
            count += 1
        run.rate(moves[0], sb.random_below(run.rng, 1000) / 1000 * (count == 50))
        return moves[self.base**3 % 1]
"""


def test_a_player_that_begins_again_has_its_whole_budget_and_the_same_random_numbers():
    Path("late.py").write_text(OVERFLOWS_AT_THE_END)
    players = [f"late.py:nodes=50,base={base}" for base in (1, 2**40)]
    once, twice = (sb.analyse("tictactoe", each, seed=1, threads=1) for each in players)
    assert (twice.value, twice.nodes) == (once.value, 50)
    assert once.value > 0


class Trying(NamedTuple):
    def choose(self, game, state, run):
        try:
            game.play(state, 99)
        except ValueError:
            run.rate(game.moves(state)[0], 0.25)
        return game.moves(state)[0]


def test_a_player_may_catch_the_error_of_an_illegal_move():
    assert sb.analyse("tictactoe", Trying(), threads=1).value == 0.25


class Remembering:
    """It rates its first move by what it has kept, and by what it observes."""

    def __init__(self):
        self.heard = []

    def choose(self, game, state, run):
        self.heard.append(run.played())
        for _ in range(300):  # This garbage lies between what is kept.
            game.copy(state)
        moves = game.moves(state)
        run.rate(moves[0], (10 * len(self.heard) + sum(map(len, self.heard))) / 100)
        run.rate(moves[1], float(game.observation(state).sum()) / 1000)
        return moves[0]


@pytest.mark.parametrize("is_compiled", [True, False])
def test_a_players_object_lasts_for_as_long_as_the_game_goes_on(is_compiled, caplog):
    start = sb.start("tictactoe")
    player = catalog.player(Remembering, start.game)
    engine = (player.engine if is_compiled else player.plain_engine)(start.game, 1)

    def rating_after(moves):
        position = start.play(moves)
        return engine.think(position, Limits(nodes=9)).moves[0].value

    lines = "", "a1 b2", "a1 b2 c3", "b2", "b2 a1"
    assert [rating_after(each) for each in lines] == [0.1, 0.22, 0.33, 0.1, 0.21]
    assert "plain Python" not in caplog.text


def test_a_tree_of_nodes_proves_results_that_check_and_solve_accept(caplog):
    report = sb.check(str(EXAMPLES / "tree_search.py"))
    assert (report.kind, report.compiles) == ("player", True)
    assert re.search(r"[1-9][\d,]* were confirmed", report.remarks[1])
    solved = sb.solve(sb.start("tictactoe", moves="a1 b1"), player=str(EXAMPLES / "tree_search.py"))
    assert (solved.result, solved.reason, "plain Python" in caplog.text) == ("win", None, False)


class Boasting:
    def choose(self, game, state, run):
        run.prove(game.moves(state)[0], 1)
        return game.moves(state)[0]


def test_a_wrong_proof_is_refuted():
    assert re.search("is a win .* yet it is a", sb.check("tictactoe", player=Boasting).reason)
    with pytest.raises(sb.SpielbaumError, match=r"has proven a win by the move .* which is wrong"):
        sb.solve("tictactoe", player=Boasting, threads=1)


def test_a_file_of_the_wrong_kind_is_named_as_such():
    with pytest.raises(sb.InputError, match="defines a method, but a player goes here"):
        sb.analyse("meta", "beam.py")


def test_the_files_of_new_work_with_each_other(caplog):
    for kind in ("game", "puzzle", "player", "method"):
        call("new", kind, f"{kind}.py")
    threat = sb.start("game.py", moves="a1 a5 b1 b5 c1")
    assert sb.analyse(threat, "player.py:depth=2,nodes=100000", threads=1).best == "d1"
    assert sb.search("puzzle.py", "method.py", target=40, seed=1).best <= 40
    assert ("plain Python" in caplog.text, threat.svg().count("data-move")) == (False, 20)
    with pytest.raises(sb.InputError, match="exists already"):
        sb.new("game", "player.py")


@pytest.mark.parametrize(
    "wrong",
    [
        lambda: sb.start(5),
        lambda: sb.start("meta", moves=[1]),
        lambda: sb.analyse("meta", 3),
        lambda: sb.search("morpion", time=[1]),
        lambda: sb.save("meta", "a.spiel"),
        lambda: sb.verify(None),
    ],
)
def test_an_argument_of_the_wrong_type_is_an_input_error(wrong):
    with pytest.raises(sb.InputError):
        wrong()
