"""The workbench, files and the list of saved games, in a real browser."""

import re
from pathlib import Path

from playwright.sync_api import expect

import spielbaum as sb
from tests.helpers import ROOT, random_game
from tests.web.helpers import (
    at_move,
    button,
    fits_the_width,
    forgive,
    press,
    saved_games,
    set_up,
    status,
)


def test_a_file_is_uploaded_downloaded_listed_and_deleted(page):
    game = random_game("morpion", 1)
    sb.save(game, "game.psol")
    page.goto("#/saved")
    page.set_input_files("input[type=file]", "game.psol")
    expect(page.locator(".verdict")).to_contain_text("Verified")
    for name in ("MSR", "PNG", ".spiel"):
        with page.expect_download() as download:
            page.get_by_role("link", name=name, exact=True).click()
        assert sb.load(download.value.path()) == game
    page.get_by_role("link", name="Saved").click()
    expect(page.locator(".library li")).to_contain_text(f"Score {game.score}")
    press(page, "Delete")
    expect(page.locator("main")).to_contain_text("No games yet.")


def test_what_a_file_says_stays_text(page):
    moves = '["<img/src=x/onerror=alert(1)>"]'
    Path("a.spiel").write_text(f'{{"version":1,"game":"explode","options":{{}},"moves":{moves}}}')
    page.goto("#/saved")
    page.set_input_files("input[type=file]", "a.spiel")
    expect(page.locator(".verdict")).to_contain_text("<img/src=x")


def test_a_file_of_either_variant_can_be_opened_as_the_other_and_names_its_author(page):
    Path("a.psol").write_text("# author: Someone\n(28,28)\n(29,28) - -2\n")
    page.goto("#/saved")
    page.set_input_files("input[type=file]", "a.psol")
    press(page, "Open as 5D")
    expect(page.locator(".options")).to_contain_text("Variant: 5D")
    expect(page.locator(".origin")).to_contain_text("By Someone")
    page.locator(".spot").first.click()
    at_move(page, 2)
    expect(page.locator(".origin")).to_be_hidden()


def test_a_search_from_any_dots_outlasts_its_page_and_is_stopped_and_replayed(page):
    page.goto("#/workbench")
    page.select_option("[name=start]", label="any 36 dots")
    page.select_option("[name=seconds]", "600")
    button(page, "Search").dblclick(delay=100)
    expect(status(page)).to_contain_text(re.compile(r"Best score 1\d\d"))
    expect(page.locator(".board circle.fill-ink")).to_have_count(36)
    page.goto("about:blank")
    page.goto("#/workbench")
    expect(page.locator(".chart .curve")).to_be_attached()
    press(page, "Stop")
    page.get_by_role("link", name="Replay").click()
    expect(status(page)).to_contain_text(re.compile(r"Finished with a score of 1\d\d"))
    assert page.request.get("api/v1/status").json()["searches"] == 0
    assert len(saved_games(page)) == 1
    forgive(page, "404")  # The workbench looks for the game of an earlier test's search.


def test_a_search_starts_from_the_position_that_was_shown(page):
    game = random_game("morpion", 1, most=12)
    game_id = set_up(page, "morpion", moves=game.text)
    press(page, "One move back")
    at_move(page, 11)
    page.get_by_role("link", name="Search from here").click()
    expect(status(page)).to_contain_text("This search starts after move 11")
    page.request.put(f"api/v1/games/{game_id}/cursor", data={"revision": 1, "node": 2})
    press(page, "Search")
    expect(status(page)).to_contain_text("Best score")
    press(page, "Stop")
    expect(status(page)).to_contain_text("Verified and saved")
    found = page.request.get(f"api/v1/games/{saved_games(page)[0]['id']}").json()
    assert tuple(step["move"] for step in found["line"][:11]) == game.history[:11]
    page.get_by_role("link", name="Replay").click()
    expect(page.locator(".origin")).to_contain_text("Given moves: 11")


def test_a_drawn_pattern_is_kept_searched_and_named_in_the_list(page):
    held = []
    page.route("**/preview", lambda route: held.append(route), times=1)
    with page.expect_request("**/preview"):
        page.goto("#/workbench")
    page.select_option("[name=start]", "pattern")
    with page.expect_request_finished():
        held[0].continue_()  # The picture of the cross comes late.
    for x in range(3, 7):
        press(page, f"{x},5")
    page.reload()
    expect(page.locator(".pattern [aria-pressed=true]")).to_have_count(4)
    press(page, "Search")
    expect(status(page)).to_contain_text("Best score 1")
    page.request.delete("api/v1/searches/background")
    expect(button(page, "Edit the pattern")).to_be_visible()
    page.get_by_role("link", name="Saved").click()
    expect(page.locator(".library li")).to_contain_text("a pattern of 4 dots")
    forgive(page, "404")  # The workbench looks for the game of an earlier test's search.


def test_the_list_is_named_searched_and_filtered_on_a_phone(spent_page):
    page = spent_page
    page.set_viewport_size({"width": 340, "height": 640})
    for game, moves in (("tictactoe", "B2 A2 A1 B1 C3"), ("foxhens:capture=penalty", "")):
        page.request.post("api/v1/games", data={"game": game, "moves": moves})
    page.goto("#/saved")
    rows = page.locator(".library li")
    button(page, "Rename").last.click()
    page.fill("dialog input", "Überraschung " + "x" * 90)
    page.keyboard.press("Enter")
    expect(rows.last).to_contain_text("Überraschung")
    assert fits_the_width(page)
    page.get_by_label("State").select_option("running")
    expect(rows).to_contain_text(["may be declined"])
    expect(rows).to_have_count(1)
    page.get_by_role("searchbox").fill("überr")
    expect(page.locator("main")).to_contain_text("No game matches.")
    page.get_by_label("State").select_option("")
    expect(rows).to_contain_text(["Tic-tac-toe"])


def test_the_browser_saves_a_download_under_the_games_name(page, api):
    game_id = set_up(page, "tictactoe", moves="B2")
    api.patch(f"/games/{game_id}", json={"name": "Jörg"})
    with page.expect_download() as download:
        page.get_by_role("link", name=".spiel").click()
    assert download.value.suggested_filename == "Jörg.spiel"


def test_the_page_says_how_to_serve_the_file_of_an_uploaded_game(page):
    sb.save(sb.start(f"{ROOT / 'examples' / 'hex.py'}:size=2", moves="a1"), "hex.spiel")
    page.goto("#/saved")
    page.set_input_files("input[type=file]", "hex.spiel")
    expect(page.locator("body")).to_contain_text(re.compile(r"hex\.py.*spielbaum serve"))
    page.errors.clear()  # Chromium logs every refusal.
