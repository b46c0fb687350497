import subprocess
from types import SimpleNamespace

import pytest

import spielbaum as sb
from spielbaum import catalog
from spielbaum.arena.ugi import UgiServer
from spielbaum.searches.mcts.player import Mcts
from tests.helpers import call, launch


@pytest.fixture
def ask():
    """Send commands to an engine, and return its lines up to one that starts with `until`."""
    with launch("engine", "meta", "--player", "mcts", stdin=subprocess.PIPE) as engine:

        def ask(*commands, until):
            print(*commands, sep="\n", file=engine.stdin, flush=True)
            lines = [engine.stdout.readline().strip()]
            while not lines[-1].startswith(until):
                assert lines[-1], engine.stderr.read()
                lines.append(engine.stdout.readline().strip())
            return lines

        yield ask
        print("go infinite\nquit", file=engine.stdin, flush=True)
        engine.communicate(timeout=60)
        assert engine.returncode == 0


def answers_to(*commands):
    return call("engine", "meta", "--player", "random", typed="\n".join(commands)).splitlines()


def test_a_move_over_ugi_is_always_one_word():
    with pytest.raises(sb.InputError, match="one word"):
        call("engine", "meta", "--notation", "codingame")
    best = answers_to("position startpos moves 4 4", "go nodes 1")[-1].removeprefix("bestmove ")
    assert best in sb.start("meta", moves="B2B2").moves


def test_a_ugi_conversation(ask):
    assert ask("ugi", until="ugiok")[0].startswith("id name Spielbaum")
    assert ask("setoption name Threads value 2", "isready", until="readyok") == ["readyok"]
    ask("uginewgame", "position startpos moves B2A1", "query p1turn", until="response false")
    *_, info, best = ask("go nodes 500", until="bestmove")
    assert (" nodes 500 " in info, best[:11]) == (True, "bestmove A1")
    for go in ("movetime 10", "depth 2", "p1time 0 p2time 300 p1inc 0 p2inc 10"):
        assert ask(f"go {go}", until="bestmove")[-1].startswith("bestmove A1")
    assert ask("query result", until="response") == ["response none"]

    ask("go infinite", until="info depth")
    assert not any(line.startswith("bestmove") for line in ask("isready", until="readyok"))
    assert ask("stop", until="bestmove")[-1].startswith("bestmove A1")


@pytest.mark.parametrize(("limit", "reports"), [("movetime 50", 1), ("movetime 500", 3), ("", 3)])
def test_an_engine_in_a_hurry_reports_only_its_last_depth(limit, reports):
    said = call("engine", "meta", "--player", "alphabeta", typed=f"go depth 2 {limit}")
    assert said.count("info depth") == reports


def test_a_finished_game_has_its_result():
    won = "position fen XXXXXXXXX/9/9/9/9/9/9/9/9 o -"
    assert answers_to(won, "query gameover", "query result") == ["response true", "response p1win"]


def test_a_refused_position_gets_no_move():
    lines = answers_to("nonsense", "position startpos moves B2B2 A1A1", "go nodes 1")
    assert ["Unknown command" in lines[0], "Move 2" in lines[1]] == [True, True]
    assert lines[-1] == "bestmove none"


def test_a_codingame_turn():
    arguments = "engine", "meta", "--protocol", "codingame", "--player", "random"
    cells = [f"{row} {column}" for row in range(3) for column in range(6, 9)]
    assert call(*arguments, typed="\n".join(["3 2", "9", *cells])).strip() in cells
    with pytest.raises(sb.InputError, match="'9 9' is not a legal"):
        call(*arguments, typed="9 9\n")


def test_every_query_gets_a_response():
    complaint, response = answers_to("query weather")
    assert ("Unknown query" in complaint, response) == (True, "response none")


def test_nothing_costly_happens_before_isready(monkeypatch):
    built, said = [], []
    monkeypatch.setattr(Mcts, "engine", lambda self, *_: built.append(self.memory) or self)
    server = UgiServer(catalog.game("meta"), Mcts(), 1, 1, said.append)
    server.serve(["ugi", "setoption name hash value 8", "setoption name Hash value 16"], None)
    assert (built, said[-1]) == ([], "ugiok")
    server.serve(["isready", "isready"], None)
    assert built == [16 * 2**20]


def test_a_refused_hash_leaves_the_other_options(monkeypatch):
    built = []
    monkeypatch.setattr(Mcts, "engine", lambda self, *given: built.append(given[2]) or self)
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=2**30))
    lines = ["setoption name Threads value 4", "setoption name Hash value 8192", "isready"]
    said = []
    UgiServer(catalog.game("meta"), Mcts(), 1, 1, said.append).serve(lines, None)
    assert (built, "8GB is more" in said[0]) == ([4], True)


def test_an_endless_line_is_refused():
    with pytest.raises(sb.InputError, match="longer than 1MB"):
        answers_to("x" * 2**21)
