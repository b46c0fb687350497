import json
import re
import shutil
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.parse import urlsplit

import spielbaum as sb
from spielbaum import catalog
from spielbaum.web import rulebook
from tests.helpers import ROOT, client_for, run, serving, wait_until
from tests.web.helpers import change, new_api, new_game

SEARCH = "/searches/background"
STATIC = ROOT / "src" / "spielbaum" / "web" / "static"


def test_a_move_sent_twice_or_from_a_stale_tab_is_refused_harmlessly(api):
    view = new_game(api, "explode")
    with ThreadPoolExecutor(4) as pool:
        answers = list(pool.map(lambda _: change(api, view, "moves", move="1"), range(4)))
    assert sorted(answer.status_code for answer in answers) == [200, 409, 409, 409]
    assert change(api, view, "moves", move="25").status_code == 409
    assert api.get(f"/games/{view['id']}").json()["length"] == 1


def test_twenty_games_at_once_finish(api):
    def play(game):
        view = new_game(api, game, "level3", "mcts:nodes=200")
        while not view["over"]:
            view = change(api, view, "reply").raise_for_status().json()
        return view["length"]

    with ThreadPoolExecutor(20) as pool:
        assert min(pool.map(play, ["meta"] + ["tictactoe"] * 19)) >= 5


def test_fh2002_learns_once_from_a_game_against_a_person(api):
    view = new_game(api, "foxhens", "human", "fh2002", position="HHH/HHH/2HH3/4H2/7/3/FF1 f")
    view = change(api, view, "reply").json()
    for move in ("e4-e5", "e4-e5"):
        view = change(api, view, "moves", move=move).json()
        back = {"revision": view["revision"], "node": 1}
        view = api.put(f"/games/{view['id']}/cursor", json=back).json()
    found = json.loads(change(api, view, "analysis", player="fh2002").text.splitlines()[-1])
    assert (found["best"], found["moves"][0]["details"]["learned"]) == ("e4-e5", 2)


def test_a_learner_whose_store_is_damaged_does_not_claim_to_have_learnt():
    with new_api() as api:
        view = new_game(api, "tictactoe", "human", "matchbox", position="XX1/1XO/O2 o")
        view = change(api, view, "reply").json()
        store = catalog.game("tictactoe").knowledge_file("matchbox-menace", ".sqlite")
        store.parent.mkdir(exist_ok=True)
        store.write_text("This is no database.")
        winning = min({"A2", "A3", "C3"} & view["legal"].keys())
        view = change(api, view, "moves", move=winning).json()
    assert (view["over"], view["taught"], store.name in view["notice"]) == (True, None, True)


def test_no_request_names_a_file_a_python_game_or_a_command(api):
    pattern, mine, planted = (Path(name).absolute() for name in ("a.txt", "mine.py", "planted"))
    pattern.write_text("XXXX")
    shutil.copy(ROOT / "examples" / "connect4.py", mine)
    for refused in (
        new_game(api, str(mine)),
        new_game(api, "morpion", options={"start": str(pattern)}),
        new_game(api, "meta", "human", f"ugi:touch {planted}"),
        new_game(api, "foxhens", "human", f"fh2002:store={planted}"),
        change(
            api, new_game(api, "tictactoe"), "analysis", player=f"matchbox:store={planted}"
        ).json(),
        api.post("/uploads", json={"version": 1, "game": str(mine), "options": {}}).json(),
    ):
        assert list(refused) == ["error"]
    assert not planted.exists()


def test_each_limit_is_named_when_it_refuses(api):
    assert "at most 10s" in new_game(api, "meta", "human", "mcts:time=1h")["error"]
    assert "at most 256MB" in new_game(api, "meta", "human", "mcts:memory=2GB")["error"]
    assert "at most 1MB" in api.post("/games", content=b" " * (2**20 + 1)).json()["error"]
    assert "at most 32MB" in api.post("/uploads", content=b" " * (2**25 + 1)).json()["error"]
    assert "body.game" in api.post("/games", json={}).json()["error"]
    search = {"start": {"game": "morpion"}, "time": "10m"}
    assert "at most 1h" in api.post(SEARCH, json=search | {"time": 1e5}).json()["error"]
    api.post(SEARCH, json=search).raise_for_status()
    second = api.post(SEARCH, json=search)
    api.delete(SEARCH)
    assert (second.status_code, "searches at once is 1" in second.text) == (429, True)
    wait_until(lambda: api.get("/status").json()["searches"] == 0)


def test_an_unknown_path_or_method_is_refused_in_json(api):
    for method in ("GET", "POST", "PUT", "DELETE"):
        answer = api.request(method, "/nothing")
        assert (answer.status_code, answer.json()) == (404, {"error": "Not Found."})
    assert api.put("/games").status_code == 405


def test_an_aborted_upload_and_a_closed_terminal_print_no_traceback():
    with serving() as (url, server), client_for(url) as api:
        address = urlsplit(url)
        with socket.create_connection((address.hostname, address.port)) as upload:
            head = f"POST /api/v1/uploads HTTP/1.1\r\nHost: {address.netloc}\r\nContent-Length: 99"
            upload.sendall(f"{head}\r\n\r\nhalf".encode())
            assert api.get("/games").json() == []
        assert api.get("/games").json() == []
        if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:
            server.send_signal(signal.SIGHUP)
            assert server.wait(60) == 130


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
    scripts = "".join(path.read_text() for path in STATIC.rglob("*.js"))
    texts = set(re.findall(r'\bt\(\s*"([^"]*)"', scripts))
    variants = (
        "foxhens:diagonals=yes,capture=penalty meta:tiebreak=boards nested:dims=3 nested:levels=4"
    )
    for spec in (*catalog.GAMES, *variants.split(), "morpion:variant=4D,players=2"):
        steps = [step.text for step in rulebook.steps_of(catalog.game(spec))]
        texts |= {text if text in german else re.sub(r"\d", "{}", text) for text in steps}
    for game in sb.list_games()["games"]:
        texts.add(game["about"])
        assert all(f'"{game["name"]}.{each["name"]}"' in scripts for each in game["options"])
    assert texts - german.keys() == set()
    assert all(key.count("{}") == text.count("{}") for key, text in german.items())


def test_the_rules_follow_the_options(api):
    usual, varied = (api.get(f"/rules/foxhens{query}").text for query in ("", "?capture=penalty"))
    assert ("decline" in usual, "decline" in varied) == (False, True)
    for query, said, unsaid in [
        ("morpion?variant=4D&start=XXX", "line of 4 dots", "may touch"),
        ("nested?levels=1", "three in a row wins", "reply"),
        ("nested?levels=3", "top left large board", "cube"),
        ("nested?dims=3", "cube", "levels"),
        ("explode?size=7", "7 cells along", "5 cells"),
    ]:
        text = " ".join(step["text"] for step in api.get(f"/rules/{query}").json())
        assert (said in text, unsaid in text) == (True, False)


def test_a_game_is_spelt_as_on_the_command_line_too(api):
    view = api.post("/games", json={"game": "foxhens:stall=13"}).json()
    assert view["remark"] == "Hens: 20, of which 13 must reach the stall. Foxes: 2."


def test_a_search_may_choose_its_own_start(api):
    setup = {"game": "morpion", "options": {"start": "any"}}
    assert "only be searched" in api.post("/games", json=setup).json()["error"]
    preview = api.post("/preview", json=setup).json()
    assert (preview["svg"], max(preview["records"].values())) == (None, 190)
