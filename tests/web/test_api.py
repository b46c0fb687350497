import json
import re
import shutil
import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import spielbaum as sb
from spielbaum import catalog
from spielbaum.web import rulebook
from tests.helpers import ROOT, client_for, own_api, run, serving

STATIC = ROOT / "src" / "spielbaum" / "web" / "static"


@pytest.fixture
def api():
    with own_api() as client:
        yield client


def new_game(api, game, *seats, **more):
    return api.post("/games", json={"game": game, "seats": seats or ["human"] * 2, **more}).json()


def change(api, view, what, **fields):
    return api.post(f"/games/{view['id']}/{what}", json={"revision": view["revision"], **fields})


def test_a_move_sent_twice_or_from_a_stale_tab_is_refused_harmlessly(api):
    view = new_game(api, "explode")
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda _: change(api, view, "moves", move="1"), range(4)))
    assert sorted(answer.status_code for answer in answers) == [200, 409, 409, 409]
    assert change(api, view, "moves", move="25").status_code == 409
    assert api.get(f"/games/{view['id']}").json()["length"] == 1


def test_games_survive_a_killed_server():
    with serving() as (url, server), client_for(url) as api:
        view = change(api, new_game(api, "foxhens"), "moves", move="d4-d5").json()
        server.kill()
    with own_api() as api:
        assert api.get(f"/games/{view['id']}").json() | {"frames": []} == view


def test_a_stored_collection_of_version_1_opens():
    Path("data").mkdir()
    shutil.copy(Path(__file__).with_name("games-v1.sqlite"), "data/games.sqlite")
    with own_api() as api:
        (listed,) = api.get("/games").json()
        view = api.get(f"/games/{listed['id']}").json()
    assert [step["shown"] for step in view["line"]] == ["β2;B2", "β2;C3"]
    assert view["line"][1]["others"][0]["move"] == "B2A1"
    assert (view["seats"], view["options"]) == (["human", "level2"], {"tiebreak": "boards"})


def test_twenty_games_at_once_finish(api):
    def play(game):
        view = new_game(api, game, "level3", "mcts:nodes=200")
        while not view["over"]:
            view = change(api, view, "reply").raise_for_status().json()
        return view["length"]

    with ThreadPoolExecutor(20) as pool:
        assert min(pool.map(play, ["meta"] * 10 + ["tictactoe"] * 10)) >= 5


def test_fh2002_learns_once_from_a_game_against_a_person(api):
    view = new_game(api, "foxhens", "human", "fh2002", position="HHH/HHH/2HH3/4H2/7/3/FF1 h")
    for move in ("e4-e5", "e4-e5"):
        view = change(api, view, "moves", move=move).json()
        back = {"revision": view["revision"], "node": 0}
        view = api.put(f"/games/{view['id']}/cursor", json=back).json()
    found = json.loads(change(api, view, "analysis", player="fh2002").text.splitlines()[-1])
    assert (found["best"], found["moves"][0]["details"]["learned"]) == ("e4-e5", 2)


def test_no_request_names_a_file_a_python_game_or_a_command(api):
    Path("pattern.txt").write_text("XXXX")
    shutil.copy(ROOT / "examples" / "connect4.py", "mine.py")
    for refused in (
        new_game(api, "mine.py"),
        new_game(api, "morpion", options={"start": "pattern.txt"}),
        new_game(api, "meta", "human", "ugi:touch planted"),
        new_game(api, "foxhens", "human", "fh2002:store=planted"),
        change(api, new_game(api, "tictactoe"), "analysis", player="matchbox:store=planted").json(),
        api.post("/uploads", content='{"version":1,"game":"mine.py","options":{}}').json(),
    ):
        assert list(refused) == ["error"]
    assert not Path("planted").exists()


def test_each_limit_is_named_when_it_refuses(api):
    assert "at most 10s" in new_game(api, "meta", "human", "mcts:time=1h")["error"]
    assert "at most 256MB" in new_game(api, "meta", "human", "mcts:memory=2GB")["error"]
    assert "at most 1MB" in api.post("/uploads", content=b" " * (2**20 + 1)).json()["error"]
    assert api.get("/nothing").json() == {"error": "Not Found."}
    assert "body.game" in api.post("/games", json={}).json()["error"]
    search = {"start": {"game": "morpion"}, "time": "10m"}
    assert "at most 1h" in api.post("/searches", json=search | {"time": 1e5}).json()["error"]
    with api.stream("POST", "/searches", json=search):
        second = api.post("/searches", json=search)
    assert (second.status_code, "searches at once is 1" in second.text) == (429, True)


def test_an_upload_keeps_its_verdict_and_can_be_exported_whatever_it_says(api):
    file = r'{"version":1,"game":"explode","options":{},"author":"\ud800","moves":["1","\ud800"]}'
    saved = f"/games/{api.post('/uploads', content=file).json()['id']}"
    assert "Move 2" in api.get(saved).json()["verdict"]["reason"]
    assert json.loads(api.get(f"{saved}/file.spiel").content)["moves"] == ["1"]


def test_other_sites_are_refused(api):
    assert api.get("/games", headers={"Host": "elsewhere.example"}).status_code == 421
    for headers in ({"Origin": "http://elsewhere.example"}, {"Sec-Fetch-Site": "cross-site"}):
        assert api.post("/games", json={"game": "meta"}, headers=headers).status_code == 403
    assert api.get("/games").json() == []


def test_the_api_describes_itself_and_every_game_has_pictured_rules(api):
    assert "/api/v1/games/{game_id}/moves" in api.get("/openapi.json").json()["paths"]
    for game in catalog.GAMES:
        assert api.get(f"/rules/{game}").json()[0]["svg"].startswith("<svg")


def test_a_port_in_use_gets_a_clear_message():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "is in use" in run("serve", "--port", taken.getsockname()[1], code=2).stderr


def test_everything_that_the_page_says_has_a_german_text():
    german = json.loads((STATIC / "de.json").read_text())
    scripts = "".join(path.read_text() for path in STATIC.glob("*.js"))
    texts = set(re.findall(r'\bt\(\s*"([^"]*)"', scripts))
    for spec in (*catalog.GAMES, "foxhens:diagonals=yes,capture=penalty", "meta:tiebreak=boards"):
        texts |= {step.text for step in rulebook.steps_of(catalog.game(spec))}
    for game in sb.list_games()["games"]:
        texts |= {game["about"], *(option["about"] for option in game["options"])}
    assert texts - german.keys() == set()
    assert all(key.count("{}") == text.count("{}") for key, text in german.items())


def test_the_rules_follow_the_options(api):
    usual, varied = (api.get(f"/rules/foxhens{query}").text for query in ("", "?capture=penalty"))
    assert ("decline" in usual, "decline" in varied) == (False, True)
    assert api.get("/rules/morpion?variant=4D&start=XXX").json() == api.get("/rules/morpion").json()


def test_a_game_is_spelt_as_on_the_command_line_too(api):
    view = api.post("/games", json={"game": "foxhens:stall=13"}).json()
    assert view["remark"] == "Hens: 20, of which 13 must reach the stall. Foxes: 2."
