"""Tables in folders, the player `perfect`, and the test of a table."""

import json
import shutil
import tarfile
from pathlib import Path

import numpy as np
import pytest

import spielbaum as sb
from spielbaum import catalog
from spielbaum.arena.tuning.ranges import read_space
from spielbaum.native import StopFlag
from spielbaum.players.trial import TriedMcts
from spielbaum.searches.graph import solver
from spielbaum.searches.graph.files import PROGRESS, TABLE, TableFolder
from spielbaum.searches.graph.fingerprints import WHOLE_STATE
from spielbaum.searches.graph.retrograde import RetrogradeAnalysis
from spielbaum.searches.graph.table import FingerprintTable
from spielbaum.searches.minimax.alphabeta_player import AlphaBeta
from spielbaum.searches.perfect import Perfect
from tests.graphs.games import CONNECT4, REPORTED, for_the_mover, plain_analysis
from tests.graphs.test_solving import Heap, Ring
from tests.helpers import call, client_for, launch, run, serving, wait_until
from tests.web.helpers import new_game

FOUR = f"{CONNECT4}:width=4,height=4"


def rows_in(folder, game):
    return TableFolder(Path(folder), catalog.game(game)).read()[0].rows.tobytes()


@pytest.fixture
def nothing_is_small(monkeypatch):
    monkeypatch.setattr(solver, "_TRIAL", 50)
    monkeypatch.setattr(solver, "SMALL", 100)


@pytest.fixture
def heap():
    shutil.copy(REPORTED / "heap.py", "heap.py")
    assert sb.solve("heap.py", table="t").plies == 251
    return "heap.py"


def test_a_table_answers_for_every_later_position_and_compiles_nothing(heap, monkeypatch):
    monkeypatch.setattr(solver.GraphSolver, "solve_if_small", None)
    later = sb.start(heap, moves="3 3")
    assert (sb.solve(later, table="t").best, sb.solve(later, table="t").nodes) == ("3", 0)
    moves = sb.analyse(later, "perfect:table=t").moves
    assert [(each.result, each.plies) for each in moves] == [("win", 247), *[("loss", 248)] * 2]
    review = sb.review(later, "perfect:table=t")
    assert [each.mark for each in review.moves] == ["??", "??"]
    assert sorted(each.name for each in Path("t").iterdir()) == [TABLE]


def test_best_is_perfect_at_a_small_game_and_a_search_at_a_large_one():
    game = str(REPORTED / "mu_torere.py")
    for small in (game, "tictactoe"):
        assert catalog.player("best", catalog.game(small)).name == "perfect"
    assert catalog.player("best:nodes=5", catalog.game(game)).name == "mcts"
    assert catalog.player("best", catalog.game(str(CONNECT4))) == TriedMcts()
    with pytest.raises(sb.InputError, match="solve GAME --table"):
        sb.analyse("meta", "perfect")
    assert read_space("best:exploration=0.1..2", catalog.game(game)).untuned.name == "mcts"
    played = sb.match(str(REPORTED / "heap.py"), "best", "random", games=4, opening_moves=0)
    assert played.score == 1
    truth = {state.tobytes(): entry for state, entry in plain_analysis(sb.start(game))}
    position = sb.start(game)
    for turn in range(40):
        found = sb.analyse(position, seed=turn)
        for each in found.moves:
            result, plies = truth[position.play(each.move).state().tobytes()]
            length = None if plies is None else plies + 1
            assert (each.result, each.plies) == (for_the_mover(position, result), length)
        going_on = [each.move for each in found.moves if each.result == "draw"]
        position = position.play(going_on[turn % len(going_on)])


def test_a_position_that_the_table_lacks_is_solved_on_the_spot_or_searched():
    sb.solve(Heap, table="t")
    assert sb.analyse(sb.start(Heap, "50"), "perfect:table=t").moves[0].plies == 25
    assert sb.analyse(sb.start(Heap, "900000"), "perfect:table=t", time=0.1).result is None
    with pytest.raises(sb.InputError, match="lacks this position"):
        sb.solve(sb.start(Heap, "50"), table="t")


@pytest.mark.parametrize("root", [lambda: sb.start(FOUR), lambda: sb.start(Heap, "15000")])
def test_work_that_outgrew_the_memory_carries_on_with_more(root, nothing_is_small, caplog):
    root = root()
    assert "outgrew the memory" in sb.solve(root, table="t", memory="1MB").reason
    with pytest.raises(sb.InputError, match="t is not finished"):
        sb.analyse(root, "perfect:table=t")
    with pytest.raises(sb.InputError, match="the work on another position"):
        sb.solve(root.play("1"), table="t")
    resumed = sb.solve(root, table="t", memory="8MB")
    assert "Carrying on from the" in caplog.text
    fresh = sb.solve(root, table="fresh", memory="8MB")
    assert (resumed.result, resumed.plies) == (fresh.result, fresh.plies)
    assert rows_in("t", root.game) == rows_in("fresh", root.game)
    assert not Path("t", PROGRESS).exists()


def test_it_carries_on_after_a_kill_and_the_server_reads_the_table():
    script = "from spielbaum.searches.graph import solver as s; s._SAVE_INTERVAL = 0.02\n"
    Path("four.py").write_text(script + CONNECT4.read_text())
    game = "four.py:width=5,height=4"
    with launch("solve", game, "--table", "t", "--memory", "64MB", "--threads", 1) as process:
        wait_until(Path("t", PROGRESS).exists)
        process.kill()
    assert not Path("t", TABLE).exists()
    with launch("solve", game, "--table", "t", "--memory", "64MB", "--json") as process:
        printed, notes = process.communicate()
    found = json.loads(printed)
    assert (found["result"], found["positions"]) == ("draw", 3_945_711)
    assert "Carrying on" in notes
    assert sb.check(game, table="t", positions=100).valid
    assert sorted(each.name for each in Path("t").iterdir()) == [TABLE]

    assert "Name that game's file" in run("serve", "--table", "t", "--port", 0, code=2).stderr
    with serving("four.py", "--table", "t") as (url, _), client_for(url) as api:
        saved = new_game(api, game)
        events = api.post(f"/games/{saved['id']}/analysis", json={}).text.splitlines()
    moves = json.loads(events[-1])["moves"]
    assert {each["move"]: each["result"] for each in moves} == {
        each.move: each.result for each in sb.analyse(game, "perfect:table=t").moves
    }
    assert (len(events), all(each["result"] for each in moves)) == (1, True)


def test_a_table_is_tied_to_the_rules_and_options_but_not_to_the_rest(heap):
    source = Path(heap).read_text()
    Path(heap).write_text(f"{source}\n    def evaluate(self, state):\n        return 0\n")
    assert sb.solve(heap, table="t").nodes == 0
    with pytest.raises(sb.InputError, match=r"is for heap\.py stones=501, not"):
        sb.solve(f"{heap}:stones=9", table="t")
    before = Path("t", TABLE).read_bytes()
    Path(heap).write_text(source.replace("min(3,", "min(4,"))
    for use in (lambda: sb.solve(heap, table="t"), lambda: sb.analyse(heap, "perfect:table=t")):
        with pytest.raises(sb.InputError, match="has changed since t was written, in `moves`"):
            use()
    assert Path("t", TABLE).read_bytes() == before


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda content: content[:-100], "checksum"),
        (lambda content: content[:900] + bytes([content[900] ^ 1]) + content[901:], "checksum"),
        (lambda content: b"", "not a table file"),
    ],
)
def test_a_damaged_table_is_refused_and_left_alone(heap, damage, message):
    content = damage(Path("t", TABLE).read_bytes())
    Path("t", TABLE).write_bytes(content)
    with pytest.raises(sb.InputError, match=message):
        sb.solve(heap, table="t")
    assert Path("t", TABLE).read_bytes() == content


def test_what_cannot_have_a_table_is_refused():
    with pytest.raises(sb.InputError, match="two players"):
        sb.solve(str(REPORTED / "tiles.py"), table="t")
    with pytest.raises(sb.InputError, match="holds no table"):
        sb.check("tictactoe", table="t")


def test_check_tests_all_of_a_table_or_a_sample(heap):
    assert "in all 1,002 positions" in call("check", heap, "--table", "t")
    assert "sample of 50 positions" in call("check", heap, "--table", "t", "--positions", 50)


@pytest.mark.parametrize("fault", ["distance", "winner", "missing"])
def test_check_finds_any_one_wrong_entry(fault):
    root = sb.start(Heap)
    right = RetrogradeAnalysis(root, WHOLE_STATE, 2**20, 1).run(StopFlag()).rows
    Path("t").mkdir()
    for row in range(len(right)):
        rows = np.delete(right, row) if fault == "missing" else right.copy()
        if fault != "missing":
            rows["packed"][row] ^= 2 if fault == "distance" else 2**20 - 1
        TableFolder(Path("t"), root.game).write(FingerprintTable(None, rows, WHOLE_STATE), root)
        report = sb.check(Heap, table="t")
        assert not report.valid
        assert report.reason.startswith("The table lacks" if fault == "missing" else "The table is")


def test_a_table_by_symmetry_passes_the_test_of_each_mirror_image():
    assert sb.solve(Ring, table="t").positions == 402
    assert sb.check(Ring, table="t", positions=100).valid


def test_tables_of_version_1_open():
    with tarfile.open(Path(__file__).with_name("samples") / "tables-v1.tar.xz") as archive:
        archive.extractall(filter="data")
    shutil.copy(REPORTED / "heap.py", "heap.py")
    for game, folder, positions in (("heap.py", "heap", 1002), ("tictactoe", "symmetric", 765)):
        assert sb.solve(game, table=folder).positions == positions
        assert sb.check(game, table=folder, positions=30).valid
    for folder in ("retrograde", "induction"):
        assert Path(folder, PROGRESS).exists()
        assert sb.solve("tictactoe", table=folder, memory="1MB").positions == 5478
        assert sb.check("tictactoe", table=folder, positions=100).valid


def test_a_tournament_in_which_best_was_a_search_carries_on():
    options = {"games": 2, "time": "2ms", "checkpoint": "event"}
    sb.tournament("tictactoe", ["alphabeta", "random"], **options)
    sb.tournament("tictactoe", ["best", "random"], **options | {"games": 4})
    assert len(list(Path("event/1-2").glob("*.spiel"))) == 4


def test_off_its_table_perfect_searches_as_best_does(monkeypatch):
    game = catalog.game("foxhens")
    monkeypatch.setattr(Perfect, "_table_for", lambda *_: None)
    monkeypatch.setattr(AlphaBeta, "engine", lambda player, *_: player)
    search = Perfect().engine(game, seed=1)._search
    assert (search, search.impatience > 0) == (catalog.player("best", game), True)
