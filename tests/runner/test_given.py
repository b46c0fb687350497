"""What a search was given never passes for its own work."""

import json
from pathlib import Path

import pytest

import spielbaum as sb
from spielbaum.formats import game_files
from spielbaum.formats.record import GameRecord
from tests.helpers import own_api, random_game, wait_until

QUICK = "random:playouts=5"


def write_game(name, author, seed=1):
    game = random_game("morpion", seed)
    game_files.write(Path(name), GameRecord.of(game, {"author": author}))
    return game


def credit_in(name):
    notes = game_files.read(Path(name)).notes
    assert "author" not in notes  # Nobody is named as the author of moves that they did not make.
    return notes.get("given_author"), notes.get("given_moves")


def test_every_format_keeps_the_given_games_author_and_length():
    given = write_game("given.psol", "Zoë")
    outputs = [f"best{ending}" for ending in game_files.WRITERS]
    result = sb.search("morpion", QUICK, start_from="given.psol", keep=9, out=outputs)
    result.save("later.psol")
    sb.convert("best.lines", "converted.msr")
    for name in [*result.saved, "later.psol", "converted.msr"]:
        assert credit_in(name) == ("Zoë", len(given.history)), name
    assert len(result.saved) == len(outputs) + 1


def test_the_moves_of_a_position_count_as_given():
    sb.search(random_game("morpion", 1, most=12), QUICK, out="best.json")
    assert credit_in("best.json") == (None, 12)
    assert json.loads(Path("best.json").read_text())["solver"]["method"].endswith(" warm-from=12")


def test_a_search_from_the_bare_start_credits_nobody():
    sb.search("morpion", QUICK, out="best.spiel")
    assert credit_in("best.spiel") == (None, None)


def test_the_credit_passes_through_a_checkpoint_and_to_the_next_search():
    Path("given").mkdir()
    games = [write_game(f"given/{name}.msr", name, seed) for seed, name in enumerate(["A", "B"])]
    longest = max(len(game.history) for game in games)
    sb.search("morpion", "random:nodes=1", start_from="given", checkpoint="hunt", threads=1)
    sb.search("morpion", "random:nodes=2", checkpoint="hunt", threads=1, out="resumed.psol")
    sb.search("morpion", QUICK, start_from="hunt/games", out="next.psol")
    for name in ("resumed.psol", "next.psol"):
        authors, moves = credit_in(name)
        assert (sorted(authors.split("; ")), moves >= longest) == (["A", "B"], True)


def test_the_credit_survives_a_web_pages_no_break_spaces():
    heading = "# Morpion Solitaire 5D, 1 moves\n# given_author: Zoë\n# given_moves: 1\n"
    text = f"{heading}(28,28)\n(29,28) - -2\n".replace(" ", "\N{NO-BREAK SPACE}")
    Path("a.psol").write_text(text, "utf-8")
    assert (credit_in("a.psol"), sb.load("a.psol").game.variant) == (("Zoë", 1), "5D")


@pytest.mark.parametrize("count", ["many", "-1", "1.5", "9" * 5000], ids=lambda text: text[:5])
def test_a_count_that_is_none_does_not_spoil_a_file(count):
    Path("a.psol").write_text(f"# given_moves: {count}\n(28,28)\n(29,28) - -2\n")
    assert credit_in("a.psol") == (None, None)


def test_the_browsers_search_from_someones_game_credits_them():
    given = write_game("given.psol", "Zoë")
    with own_api() as api:
        uploaded = api.post("/uploads", content=Path("given.psol").read_bytes()).json()
        search = {"start": uploaded["id"], "node": uploaded["line"][-2]["node"], "method": QUICK}
        api.post("/searches/background", json=search | {"time": 0.05}).raise_for_status()
        wait_until(lambda: not api.get("/searches/background").json()["running"])
        found = f"/games/{api.get('/searches/background').json()['id']}"
        view = api.get(found).json()
        Path("found.psol").write_bytes(api.get(f"{found}/file.psol").content)
    expected = "Zoë", len(given.history) - 1
    assert (view["given_author"], view["given_moves"]) == credit_in("found.psol") == expected
