"""Whatever a parser is given, it gives a sound result or an `InputError`.

It may refuse only what has really been damaged, so one that refused everything would fail.

`pytest tests/test_fuzz.py --hypothesis-profile fuzz` tries many more inputs, on fresh seeds.
"""

import contextlib
import functools
import json
from pathlib import Path
from urllib.parse import quote

import pytest
from hypothesis import example, given, settings, strategies as st

import spielbaum as sb
from spielbaum import catalog
from spielbaum.arena import codingame
from spielbaum.arena.ugi import UgiServer
from spielbaum.formats import game_files
from spielbaum.formats.verdict import verify_record
from spielbaum.searches.player import Limits
from tests.helpers import own_api, random_game

GAMES = ["morpion", "tictactoe", "meta", "titan", "foxhens", "foxhens:capture=penalty", "explode"]
SAMPLES = sorted((Path(__file__).parent / "formats" / "samples").iterdir())
CONTENTS = [path.read_bytes() for path in SAMPLES]
ODDITIES = [
    *" \t\r\n\0/-−+.,;:=#@\"'{}[]()<&\\09xXoOHFß²٣İ\ufeff\ud800",
    "9" * 30,
    "1e99",
    "nan",
    "",
]
JUNK = st.sampled_from(ODDITIES) | st.text(max_size=3)
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | JUNK,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(JUNK, inner, max_size=3),
    max_leaves=4,
)


@st.composite
def damaged(draw, originals):
    """A few pieces are replaced by junk, or by other pieces of the same text."""
    text = draw(st.sampled_from(originals))
    places = st.integers(0, len(text))
    for _ in range(draw(st.integers(0, 3))):
        at, other, junk = draw(places), draw(places), draw(JUNK)
        junk = junk if isinstance(text, str) else junk.encode(errors="replace")
        piece = draw(st.sampled_from([junk, text[other : other + 1], text[other : other + 9]]))
        text = text[:at] + piece + text[at + draw(st.integers(0, 2)) :]
    return text


@st.composite
def altered(draw, document):
    """JSON with one value changed, at any depth."""
    if isinstance(document, dict | list) and document and draw(st.integers(0, 5)):
        key = draw(
            st.sampled_from(list(document if isinstance(document, dict) else range(len(document))))
        )
        changed = document.copy()
        changed[key] = draw(altered(document[key]))
        return changed
    return draw(damaged([document]) | VALUES if isinstance(document, str) else VALUES)


def unless_sound(is_sound):
    """Lets the block end in a refusal, but only if its input is not known to be sound."""
    return contextlib.nullcontext() if is_sound else contextlib.suppress(sb.InputError)


def read_and_write_again(content, is_sound):
    verdict = None
    with unless_sound(is_sound):
        record = game_files.parse(content)
        verdict = verify_record(record)
    if verdict:
        assert verdict.valid == (verdict.reason is None)
        assert verdict.valid or not is_sound
        copy = game_files.encode(Path("a.spiel"), record.of(verdict.position, record.notes))
        again = verify_record(game_files.parse(copy.encode(errors="replace")))
        assert again.position == verdict.position


@given(damaged(CONTENTS))
def test_damaged_files(content):
    read_and_write_again(content, content in CONTENTS)


@pytest.mark.parametrize("path", SAMPLES, ids=lambda path: path.name)
def test_undamaged_files(path):
    read_and_write_again(path.read_bytes(), is_sound=True)


DOCUMENTS = [
    json.loads(path.read_bytes()) for path in SAMPLES if path.suffix in (".spiel", ".json")
]


@given(st.sampled_from(DOCUMENTS).flatmap(altered))
def test_files_with_odd_values(document):
    read_and_write_again(json.dumps(document).encode(), document in DOCUMENTS)


@functools.cache
def positions_of(game):
    return [random_game(game, seed, most) for seed, most in enumerate((0, 3, 20, 45, 200))]


@functools.cache
def engine_for(game):
    return catalog.player("best", game).engine(game, 1)


@pytest.mark.parametrize("game", GAMES)
@given(data=st.data())
def test_positions(game, data):
    """What is accepted also goes to kernels, whose indexes are checked in the tests."""
    uttt_ai = ["0" * 40 + "1" + "0" * 49 + "240"] * (game == "meta")
    sound = [each.text for each in positions_of(game)] + uttt_ai
    text, position = data.draw(damaged(sound)), None
    with unless_sound(text in sound):
        position = sb.start(game, text)
    if position is None:
        return
    assert sb.start(game, position.text) == position
    assert str(position)
    assert sb.perft(position, 1) == [len(position.moves)]
    if position.moves and game in ("meta", "foxhens", "explode"):
        assert engine_for(position.game).think(position, Limits(nodes=99)).best in position.moves


@pytest.mark.parametrize("game", GAMES)
@given(data=st.data())
def test_moves(game, data):
    position = positions_of(game)[1]
    sound = {
        text: move for move in position.moves for text in (move, position.game.show_move(move))
    }
    typed = data.draw(damaged(list(sound)))
    with unless_sound(typed in sound):
        after = position.play(position.game.complete_move(position, typed))
        assert after.history[3:4] in [(), *((move,) for move in position.moves)]
        assert typed not in sound or after.history[3:] == (sound[typed],)


SPECS = {
    catalog.game: ['morpion:variant=4D,start="XX/.X",players=2', "nested:levels=1,dims=3"],
    lambda spec: catalog.method(spec, catalog.game("morpion")): [
        "nrpa:level=2,alpha=0.5,time=20ms,memory=64MB,together=no",
        "rebuild:cold=0.1,nodes=1000",
    ],
    lambda spec: catalog.player(spec, catalog.game("foxhens")): [
        "mcts:net=shipped,exploration=1,time=1.5h",
        "fh2002:store=a.sqlite,recall=patterns",
    ],
}


@pytest.mark.parametrize("read", SPECS, ids=["games", "methods", "players"])
@given(data=st.data())
def test_options(read, data):
    spec, chosen = data.draw(damaged(SPECS[read])), None
    with unless_sound(spec in SPECS[read]):
        chosen = read(spec)
    assert chosen is None or str(read(str(chosen))) == str(chosen)


UGI = ["position startpos moves B2B2 B2A1", "position fen 9/9/9/9/9/9/2X6/9/9 o C3 moves C3A1"]
UGI += ["go p1time 10 p2time 10 p1inc 0 movestogo 3", "go depth 2 nodes 9", "go infinite", "stop"]
UGI += ["setoption name Threads value 2", "query result", "uginewgame", "ugi"]


@given(st.lists(damaged(UGI), max_size=6))
def test_ugi(lines):
    game, said = catalog.game("meta"), []
    server = UgiServer(game, catalog.player("random", game), 1, 1, said.append)
    server.serve([*lines, "position startpos", "isready", "go nodes 1"], None)
    assert (said[-1].startswith("bestmove"), said[-1] != "bestmove none") == (True, True)
    goes = sum(line.split()[:1] == ["go"] for line in lines)
    assert sum(line.startswith("bestmove") for line in said) == goes + 1


TURN = "3 2\n9\n" + "".join(f"{r} {c}\n" for r in range(3) for c in range(6, 9))


@given(damaged([TURN]))
@example(TURN)
def test_codingame(text):
    game, said = catalog.game("meta"), []
    engine = catalog.player("random", game).engine(game, 1)
    with unless_sound(text == TURN):
        codingame.serve(game, engine, Limits(), text.split("\n"), said.append)
    assert set(said) <= {f"{row} {column}" for row in range(3) for column in range(6, 9)}
    assert text != TURN or len(said) == 1


SETUP = {"game": "foxhens", "options": {"stall": "13"}, "position": "HHH/HHH/2HH3/4H2/7/3/FF1 h"}
JSON = {"Content-Type": "application/json"}
REQUESTS = {
    "POST /preview": {"game": "morpion", "options": {"start": "XXXX/X"}, "position": "H,4,0,4"},
    "POST /games": SETUP | {"seats": ["human", "mcts:nodes=5"]},
    "POST /uploads": DOCUMENTS[0],
    "POST /games/{}/moves": {"revision": 1, "move": "B2"},
    "PUT /games/{}/cursor": {"revision": 1, "node": 0},
    "PUT /games/{}/seats": {"revision": 1, "seats": ["level1", "human"]},
    "POST /games/{}/reply": {"revision": 1},
    "POST /games/{}/analysis": {"revision": 1, "player": "random:depth=1"},
    "POST /searches/background": {
        "start": {"game": "morpion"},
        "method": "random:nodes=1",
        "time": "1s",
    },
    "GET /games/{}/file.spiel": None,
    "GET /games?before=1_a": None,
    "GET /rules/tictactoe": None,
}


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPIELBAUM_DATA", str(tmp_path_factory.mktemp("server")))
        with own_api() as client:
            yield client


def method_and_path(api, route):
    method, path = route.split()
    if "{}" in path:
        new = {"game": "tictactoe", "seats": ["random", "random"]}
        path = path.format(api.post("/games", json=new).json()["id"])
    return method, path


@pytest.mark.parametrize("route", REQUESTS)
def test_undamaged_requests(api, route):
    answer = api.request(*method_and_path(api, route), json=REQUESTS[route])
    assert (answer.is_success, b'{"error"' in answer.content) == (True, False), answer.text


@settings(max_examples=4 * settings.default.max_examples)
@given(st.sampled_from(list(REQUESTS)), st.data())
def test_the_api(api, route, data):
    method, path = method_and_path(api, route)
    if method == "GET":
        path = "/" + quote(data.draw(damaged([path[1:]])), "/?=", errors="replace").lstrip("/")
    body = json.dumps(data.draw(altered(REQUESTS[route]))).encode()
    body = data.draw(st.just(body) | damaged([body]))
    answer = api.request(method, path, content=body, headers=JSON)
    assert answer.status_code < 400 or (answer.status_code < 500 and [*answer.json()] == ["error"])
    assert b"The server has failed" not in answer.content  # In a stream, its status is 200.
