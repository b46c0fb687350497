"""The protocols, as their own sources speak them."""

import sys
import threading
import time
from pathlib import Path

import pytest

import spielbaum as sb
from spielbaum import catalog
from spielbaum.arena import codingame, external_players
from spielbaum.arena.ugi import UgiServer
from spielbaum.players.random import RandomPlayer
from spielbaum.searches.player import Engine, Limits

META = catalog.game("meta")
# It knows two moves, and ends on any text that is not its own, as motors does.
FOREIGN = """
import sys
first, second = sys.argv[1:]
answers = {"position startpos": first, f"position startpos moves {first}": second}
for line in map(str.strip, sys.stdin):
    if line.startswith("position"):
        move = answers[line]
    reply = f"bestmove {move}" if line.startswith("go") else "info"
    print({"ugi": "ugiok", "isready": "readyok"}.get(line, reply), flush=True)
"""
CENTRE_AND_REPLY = {
    "motors": "e5 f5",
    "ufen": "E5 F5",
    "bttt": "B2b2 B2c2",
    "utttai": "x40 o41",
    "codingame": "'4 4' '4 5'",
}


def converse(*lines, notation=None):
    said = []
    UgiServer(META, RandomPlayer(), 1, 1, said.append, notation).serve(lines, None)
    return said


def responses(position):
    said = converse(f"position {position}", "query p1turn", "query gameover", "query result")
    return [line.split()[1] for line in said if line.startswith("response")]


def test_a_refused_position_ends_the_game_for_cutegames():
    assert responses("startpos moves B2B2 A1A1") == ["true", "true", "p1win"]
    assert responses("startpos moves 0000") == ["true", "true", "p2win"]
    assert responses("fen 9/9 x") == ["true", "true", "none"]
    assert responses("fen startpos moves B2B2 moves B2A1 A1A1") == ["false", "false", "none"]


def test_clocks_may_have_ucis_names(monkeypatch):
    asked, think = [], Engine.think
    monkeypatch.setattr(Engine, "think", lambda *a, **k: asked.append(a[2]) or think(*a, **k))
    after_one = "position startpos moves B2B2"
    converse(after_one, "go wtime 1 btime 10000 winc 0 binc 400")
    converse(after_one, "go p2time 60000", "go p1time 1 p2time 10000 p1inc 0 p2inc 400")
    converse(after_one, "setoption name Move Overhead value 110", "go btime 10000 binc 400")
    assert [limits.seconds for limits in asked] == pytest.approx([1.12, 4.96, 1.12, 1.02], abs=0.01)


@pytest.mark.parametrize(
    ("position", "notation", "board"),
    [
        ("startpos moves e5 d4", None, ("a", "b", "c")),
        ("startpos moves 4 4 5 3", None, "A1"),  # A move in UGI cannot have two words.
        ("startpos moves B2b2 B2c2", "bttt", "C2"),
        ("startpos moves B2b2 B2c2", None, "C2"),
        ("fen 9/9/9/9/4x4/9/9/9/9 o 1 e5 moves d4", None, ("a", "b", "c")),
        ("fen " + "0" * 90 + "160", None, "A1"),
    ],
)
def test_our_engine_answers_in_the_notation_that_it_is_asked_in(position, notation, board):
    said = converse(f"position {position}", "go nodes 1", notation=notation)
    assert said[-1].removeprefix("bestmove ").startswith(board)


@pytest.mark.parametrize("notation", CENTRE_AND_REPLY)
@pytest.mark.parametrize("is_named", [True, False])
def test_an_outside_engine_may_speak_any_notation(notation, is_named):
    Path("foreign.py").write_text(FOREIGN)
    command = f"{sys.executable} -S foreign.py {CENTRE_AND_REPLY[notation]}"
    spec = f"ugi/{notation}:{command}" if is_named else f"ugi:{command}"
    engine = external_players.any_player(spec, META).engine(META, 1)
    try:
        assert engine.think(sb.start("meta", moves="B2B2"), Limits(0.01)).best == "B2B3"
    finally:
        engine.close()


def test_a_codingame_bot_answers_while_its_engine_loads():
    said, used, first_answer = [], [], threading.Barrier(2, timeout=120)
    engine = RandomPlayer().engine(META, 1)
    engine.answer = lambda request, answer=engine.answer: used.append(1) or answer(request)

    def load():
        first_answer.wait()
        return engine

    def referee():
        position, last = META.begin(), codingame.NO_MOVE
        while not used:
            legal = list(map(codingame.spell, position.numbered_moves()))
            yield from (last, str(len(legal)), *legal)
            if len(said) == 1:
                first_answer.wait()
            position = position.play(said[-1])
            position = position.play(position.moves[0])
            last = codingame.spell(position.numbers[-1])

    codingame.play_as_a_bot(META, load, Limits(0.085), referee(), said.append, time.monotonic() - 1)
    assert len(said) > len(used) == 1
