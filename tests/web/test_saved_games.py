"""Variations, files, the list and the store, through the API."""

import contextlib
import json
import random
import shutil
import sqlite3
from pathlib import Path

import pytest

import spielbaum as sb
from tests.helpers import random_game
from tests.web.helpers import change, new_api, new_game

SAMPLES = Path(__file__).parent


def shape(view, node=0):
    """The tree without its numbers."""
    own = next(each for each in view["tree"] if each["node"] == node)
    children = [shape(view, child) for child in own["children"]]
    return own["move"], own["comment"], own["review"], children


def main_line(api, view):
    return " ".join(json.loads(export(api, view, "spiel"))["moves"])


def export(api, view, ending):
    return api.get(f"/games/{view['id']}/file.{ending}").raise_for_status().content


def upload(api, content):
    return api.post("/uploads", content=content).raise_for_status().json()


def comment(api, view, node, text):
    return api.put(f"/games/{view['id']}/nodes/{node}/comment", json={"text": text})


def grown_at_random(api, view, seed):
    chance = random.Random(seed)
    for number in range(25):
        at = api.get(f"/games/{view['id']}?node={chance.choice(view['tree'])['node']}").json()
        if at["legal"]:
            move = chance.choice(list(at["legal"]))
            view = change(api, at, "moves", move=move, node=at["node"]).json()
        if number % 5 == 0:
            view = comment(api, view, at["node"], f"<{number}> & ü\n\0\uffff\x85.").json()
    return view


def test_an_annotated_game_survives_export_import_and_a_restart(api):
    view = new_game(api, "tictactoe", "human", "level1", moves="B2 A2 A1 B1 C3")
    api.patch(f"/games/{view['id']}", json={"name": "Club night"})
    assert '"mark": "??"' in change(api, view, "review").text
    view = grown_at_random(api, view, seed=1)
    view = api.get(f"/games/{view['id']}").json()
    file = json.loads(export(api, view, "spiel"))
    assert (file["version"], file["moves"]) == (2, ["B2", "A2", "A1", "B1", "C3"])
    assert any(each["parent"] for each in file["variations"])
    for ending in ("spiel", "svg", "png"):
        again = upload(api, export(api, view, ending))
        assert shape(again) == shape(view)
        for key in ("name", "seats", "accuracy"):
            assert again[key] == view[key] is not None
    shutil.copytree(api.data, "data")  # As a killed server would leave it.
    with new_api() as restarted:
        assert restarted.get(f"/games/{view['id']}").json() == view


@pytest.mark.parametrize("version", [1, 2, 3])
def test_a_stored_collection_opens_whole_and_despite_damaged_rows(version):
    Path("data").mkdir()
    shutil.copy(SAMPLES / f"games-v{version}.sqlite", "data/games.sqlite")
    with contextlib.closing(sqlite3.connect("data/games.sqlite")) as database, database:
        (document,) = database.execute("SELECT document FROM games").fetchone()
        damaged = [
            None,
            document[:40],
            "[]",
            "{}",
            b"\xff",
            document.replace('cursor": ', 'cursor": 9'),
        ]
        for number, text in enumerate(damaged):
            database.execute("INSERT INTO games VALUES (?, 1, 0, ?)", (f"bad{number}", text))
    with new_api() as api:
        listed, *others = api.get("/games").json()
        assert [each["damaged"] for each in others] == [True] * len(damaged)
        assert "damaged" in api.get("/games/bad1").json()["error"]
        assert api.delete("/games/bad1").status_code == 204
        view = api.get(f"/games/{listed['id']}").json()
        assert [step["shown"] for step in view["line"]] == ["β2;B2", "β2;C3"]
        assert view["tree"][2]["move"] == "B2A1"
        assert (view["seats"], view["options"]) == (["human", "level2"], {"tiebreak": "boards"})
        assert view["tree"][1]["comment"] == ("The centre" if version > 1 else "")
        assert main_line(api, view) == "B2B2 B2C3"
        changed = comment(api, view, 0, "New").json()
        assert shape(api.get(f"/games/{listed['id']}").json())[3] == shape(view)[3]
        assert changed["tree"][0]["comment"] == "New"


def test_games_of_version_2_that_stood_beside_their_main_lines_open_whole():
    """The release made them: by Undo and another ending, and from a picture of a variation."""
    Path("data").mkdir()
    shutil.copy(SAMPLES / "games-v2-variations.sqlite", "data/games.sqlite")
    with new_api() as api:
        found = {}
        for row in api.get("/games").json():
            view = api.get(f"/games/{row['id']}").json()
            found[row["name"]] = len(view["tree"]) - 1, row["length"], row["over"], view["paused"]
            assert len(main_line(api, view).split()) == row["length"] == len(view["line"])
    assert found == {
        "two people": (6, 2, False, False),
        "against the computer": (6, 5, True, True),
        "puzzle": (4, 2, False, False),
        "picture": (5, 5, True, False),
    }


def test_a_file_of_version_2_opens_and_its_faults_are_named(api):
    sample = (SAMPLES / "annotated-v2.spiel").read_text()
    view = upload(api, sample)
    assert (len(view["tree"]), view["accuracy"][0], view["names"]) == (9, 100, ["Ann", "level1"])
    assert json.loads(export(api, view, "spiel")) == json.loads(sample)
    for old, new, cause in [
        ('"parent": 1', '"parent": 2', "variation 2: its parent must be"),
        ('"after": 1', '"after": 9', "variation 1: its parent has no move 9"),
        ('"mark": "??"', '"mark": "!"', "'review.2.mark' is wrong"),
        ('"value": -1.0', '"value": -7', "values from -1 to 1"),
        ('"3": "Nested"', '"8": "Nested"', "about move 8"),
    ]:
        assert cause in api.post("/uploads", content=sample.replace(old, new)).json()["error"]
    illegal = upload(api, sample.replace('"B3"', '"B2"'))
    assert (illegal["verdict"]["reason"][:19], len(illegal["tree"])) == ("Variation 2: Move 3", 8)


def test_the_main_line_stays_until_it_is_promoted_deleted_or_taken_back(api):
    view = new_game(api, "tictactoe", moves="B2 A1 A2")
    view = change(api, view, "moves", move="C3 C2", node=1).json()
    assert (main_line(api, view), api.get("/games").json()[0]["length"]) == ("B2 A1 A2", 3)
    view = change(api, view, "nodes/5/promotion").json()
    assert main_line(api, view) == "B2 C3 C2"
    view = change(api, view, "nodes/4/deletion").json()
    assert (main_line(api, view), view["cursor"], len(view["tree"])) == ("B2 A1 A2", 3, 4)
    assert change(api, view, "moves", move="C3", node=4).status_code == 404
    assert change(api, view, "nodes/0/deletion").status_code == 422
    assert (
        "at most 50,000"
        in (comment(api, view, 1, "x" * 30_000) and comment(api, view, 2, "x" * 30_000)).text
    )

    view = new_game(api, "tictactoe", "human", "level1", moves="B2 A1")
    view = change(api, view, "moves", move="C3", node=0).json()
    assert (main_line(api, view), view["cursor"], view["node"]) == ("B2 A1", 2, 3)
    view = change(api, change(api, view, "cursor", node=0).json(), "moves", move="C1").json()
    assert main_line(api, view) == "C1"


def test_looking_keeps_the_date_and_pages_repeat_no_game(api):
    views = [new_game(api, "tictactoe", moves="B2") for _ in range(52)]
    first = api.get("/games").json()
    change(api, views[-3], "cursor", node=0)
    assert api.get("/games").json()[2]["changed"] == first[2]["changed"]
    new_game(api, "explode")
    rest = api.get("/games", params={"before": first[-1]["place"]}).json()
    assert [each["id"] for each in first + rest] == [view["id"] for view in reversed(views)]
    comment(api, views[0], 1, "Die GRÖSSTE Chance")
    for query, found in (("search=größte+tic", 1), ("game=explode", 1), ("status=finished", 0)):
        assert len(api.get(f"/games?{query}").json()) == found


def test_a_changed_game_loses_its_author(api):
    game = random_game("morpion", 1, most=5)
    file = {"version": 1, "game": "morpion", "options": {}, "author": "Ann", "moves": game.history}
    view = upload(api, json.dumps(file))
    assert b"Ann" in export(api, view, "psol")
    view = change(api, view, "moves", move=game.moves[0]).json()
    for ending in ("spiel", "psol", "json", "svg"):
        assert b"Ann" not in export(api, view, ending)


def test_a_disjoint_game_opens_as_one_and_a_fault_is_named_as_in_its_file(api):
    sb.save(random_game("morpion:variant=5D", 1), "a.psol")
    rows = Path("a.psol").read_text().splitlines()
    for kept in (rows, rows[1:]):  # With our heading, and as another program would write it.
        assert upload(api, "\n".join(kept))["options"]["variant"] == "5D"
    reason = upload(api, "(28,28)\n(29,28) - -2\n(29,28) - -2")["verdict"]["reason"]
    assert "already a dot at (29,28)" in reason


def test_a_large_picture_imports(api):
    game = "morpion:variant=3T"
    sb.save(sb.start(game, moves=long_game(game, 1600)), "long.svg")
    picture = Path("long.svg").read_bytes()
    assert len(picture) > 2**20
    assert upload(api, picture)["score"] == 1600


def long_game(game, length):
    """Straight on the board, since positions would list their moves a thousand times."""
    board, moves = sb.start(game).board.copy(), []
    while len(moves) < length:
        for move in list(board.legal_moves()):
            if len(moves) < length and not board.fault(move):
                board.play(move)
                moves.append(str(move))
    return " ".join(moves)
