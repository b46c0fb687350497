"""Nothing shows a hidden card while its game runs.

The person holds the queen. The other side has the king in one game and the jack in the other, so
all that the person gets must be the same in both, and name neither.
"""

import json
import re
import shutil
from pathlib import Path

import pytest

import spielbaum as sb
from spielbaum import catalog
from spielbaum.analysis.hints import Adviser
from spielbaum.core.view import View
from spielbaum.native import StopFlag
from spielbaum.play.agents import Agent
from spielbaum.play.referee import Referee
from spielbaum.players.random import RandomPlayer
from tests.helpers import ROOT, call, client_for, serving
from tests.kinds.helpers import KUHN, PIG, cards_in

DEALS = "queen king", "queen jack"
FLAT = str(ROOT / "examples" / "flat_monte_carlo.py")
SAMPLES = ROOT / "tests" / "kinds" / "samples"


@pytest.mark.parametrize("player", ["mcts:nodes=300", "perfect", "random", f"{FLAT}:nodes=300"])
def test_a_player_does_the_same_whatever_is_hidden(player):
    def answer(deal):
        found = sb.analyse(sb.start(KUHN, moves=f"{deal} pass bet"), player, seed=1, threads=1)
        return found.moves, found.line, str(found.position), found.position.history

    one, other = map(answer, DEALS)
    assert one == other
    assert cards_in(one) == {"queen"}


def test_an_agent_is_given_a_view_that_holds_no_state():
    game = catalog.game(KUHN)
    engine = RandomPlayer().engine(game, 0)
    given = []
    engine.think = lambda position, *more: (
        given.append(position) or type(engine).think(engine, position, *more)
    )
    Referee(game.begin("queen king"), {0: Agent(engine)}).move()
    (view,) = given
    assert isinstance(view, View)
    assert cards_in(vars(view)) == {"queen"}
    for peek in (view.state, lambda: view.play("bet"), lambda: sb.save(view, "view.spiel")):
        with pytest.raises(sb.InputError, match="only one side's view"):
            peek()


def test_with_resample_a_view_holds_only_what_that_has_dealt():
    resample = """
    def resample(self, state, side, rng):
        others = [card for card in ("jack", "queen", "king") if card != state.cards[side]]
        cards = state.cards[side], others[sb.random_below(rng, 2)]
        return State(cards[::-1] if side else cards, state.bets)
"""
    Path("dealt.py").write_text(Path(KUHN).read_text() + resample)
    one, other = (sb.start("dealt.py", moves=deal).seen_by(0).state() for deal in DEALS)
    assert one.tobytes() == other.tobytes()


def test_a_hint_is_the_same_whatever_is_hidden():
    game = catalog.game(KUHN)
    hints = [Adviser(game, 1, 1).advise(game.begin(deal), 0.05, StopFlag()) for deal in DEALS]
    assert hints[0] == hints[1]


def test_the_terminal_shows_and_saves_no_hidden_card():
    typed = "hint\nmoves\nundo\nking\npass pass\nsave mine.svg\nsave mine.png\nsave mine\nquit\n"
    shown = call("play", KUHN, "--moves", DEALS[0], "--vs", "random", typed=typed)
    assert cards_in(shown.replace("'king'", "")) == {"queen"}
    files = [each for each in Path().rglob("*") if each.suffix in (".spiel", ".svg", ".png")]
    assert len(files) == 4
    for file in files:
        assert not cards_in(re.sub(rb"[\w+/]{1000,}", b"", file.read_bytes()))
        assert cards_in([vars(sb.load(file, KUHN)), vars(sb.verify(file, KUHN).position)]) == {
            "queen"
        }
    with pytest.raises(sb.InputError, match="must be over"):
        sb.review("mine.spiel", game=KUHN)
    for peek in (("--side", "second"), ("--vs", "human"), ("--moves", "pass x")):
        with pytest.raises(sb.InputError, match=r"what is hidden"):
            call("play", KUHN, "--resume", "mine.spiel", *peek)
    assert "king" in call("play", KUHN, "--resume", "mine.png", typed="bet\n")


def test_people_hand_over_in_the_terminal():
    shown = call("play", KUHN, "--moves", DEALS[0], "--vs", "human", typed="\nbet\n\nquit\n")
    assert list(map(cards_in, shown.split("\x1b[2J"))) == [set(), {"queen"}, {"king"}]


def test_a_sealed_file_opens_only_with_its_key():
    with pytest.raises(sb.InputError, match="is sealed"):
        sb.load(SAMPLES / "running-v3.spiel", KUHN)
    shutil.copy(SAMPLES / "sealing.key", "data")
    assert sb.load(SAMPLES / "running-v3.spiel", KUHN).history == ("queen", "king", "pass")
    assert sb.load(SAMPLES / "reviewed-v3.spiel", KUHN).payoffs == (-2, 2)


@pytest.fixture(scope="module")
def api(tmp_path_factory):
    data = tmp_path_factory.mktemp("server")
    for name in ("sealing.key", "games-v4.sqlite"):
        shutil.copy(SAMPLES / name, data / name.replace("-v4", ""))
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPIELBAUM_DATA", str(data))
        with serving(KUHN, PIG.partition(":")[0]) as (url, _), client_for(url) as client:
            client.data = data
            yield client


def new_game(api, moves, seats):
    return api.post("/games", json={"game": "kuhn.py", "moves": moves, "seats": seats}).json()


def answers_of_all_routes(api, game):
    """Ask every route of a game, at every node. None of these requests is a legal move."""
    routes = api.get("/openapi.json").json()["paths"]
    bodies = {
        "moves": [{"move": "x"}, {"move": "pass x"}, {"move": "pass", "variation": True}],
        "seats": [{"seats": ["human", "human"]}, {"seats": ["random", "human"]}],
        "attempt": [{"move": "bet"}],
        "comment": [{"text": ""}],
        "analysis": [{"player": "perfect"}],
    }
    answers = []
    for route, methods in routes.items():
        if "{game_id}" not in route:
            continue
        for method in methods.keys() - {"delete", "patch"}:
            for node in range(game["length"] + 1):
                for ending in ("spiel", "svg", "png") if "{ending}" in route else [""]:
                    path = route.partition("/v1")[2] or route
                    path = path.format(game_id=game["id"], node=node, ending=ending)
                    last = route.rpartition("/")[2]
                    for body in bodies.get(last, [{}]):
                        body = body | (
                            {}
                            if "{node}" in route or last in ("seats", "reply")
                            else {"node": node}
                        )
                        body |= (
                            {} if last in ("attempt", "comment") else {"revision": game["revision"]}
                        )
                        query = {"node": node, "seat": 1}
                        answer = api.request(method, path, json=body, params=query)
                        answers.append((answer.status_code, answer.text))
    return answers


def test_no_route_shows_a_hidden_card(api):
    seen = []
    for deal in DEALS:
        game = new_game(api, f"{deal} pass bet", ["human", "random"])
        answers = [(201, json.dumps(game)), *answers_of_all_routes(api, game)]
        assert {status for status, _ in answers} == {200, 201, 403, 409, 422}
        text = "".join(text for _, text in answers if text[1:4] != "PNG").replace(game["id"], "")
        seen.append(re.sub(r'[\w+/]{1000,}|"seconds": ?[\d.e-]+', "", text))
    assert seen[0] == seen[1]
    assert cards_in(seen) == {"queen"}
    assert not cards_in(api.get("/games").text)
    assert api.get("/games", params={"search": "king"}).json() == []
    stored = b"".join(each.read_bytes() for each in api.data.glob("games.sqlite*"))
    assert not re.search(rb'"(king|jack)"', stored)


def test_an_export_comes_back_as_hidden_as_it_was(api):
    game = new_game(api, DEALS[0], ["human", "random"])
    again = api.post("/uploads", content=api.get(f"/games/{game['id']}/file.png").content).json()
    assert (again["seats"], cards_in(again)) == (["human", "random"], {"queen"})


def test_people_hand_over_in_the_browser(api):
    game = new_game(api, DEALS[0], None)
    path = f"/games/{game['id']}"
    assert (game["hand_over"], game["legal"], cards_in(game)) == (0, {}, set())
    assert [cards_in(api.get(path, params={"seat": at}).text) for at in (0, 1)] == [
        {"queen"},
        set(),
    ]
    game = api.post(f"{path}/moves", json={"move": "bet", "revision": game["revision"]}).json()
    assert (game["hand_over"], cards_in(game)) == (1, set())
    assert [cards_in(api.get(path, params={"seat": at}).text) for at in (0, 1)] == [set(), {"king"}]
    game = api.post(f"{path}/moves", json={"move": "bet", "revision": game["revision"]}).json()
    assert (game["payoffs"], cards_in(game)) == ([-2, 2], {"queen", "king"})
    api.delete(path)


def test_a_stored_collection_of_version_4_opens(api):
    oldest = {each["name"]: each["id"] for each in api.get("/games").json()}
    assert cards_in(api.get(f"/games/{oldest['running']}").text) == {"queen"}
    assert api.get(f"/games/{oldest['three']}").json()["sides"] == ["Red", "Blue", "Green"]


def test_the_server_rolls_the_dice(api):
    game = api.post("/games", json={"game": "pig.py", "seats": ["human", "random"]}).json()
    path = f"/games/{game['id']}"
    game = api.post(f"{path}/moves", json={"move": "roll", "revision": game["revision"]}).json()
    assert [each["side"] for each in game["line"]] == [0, sb.CHANCE]
    assert game["to_move"] == (game["line"][1]["move"] == "1")
