import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

import spielbaum as sb
from tests.helpers import random_game, wait_until


def start(page, game, seats=("human", "human"), **options):
    page.goto("")
    page.click(f'[data-game="{game}"]')
    for name, value in [*options.items(), *((f"seat{i}", seat) for i, seat in enumerate(seats))]:
        page.select_option(f"dialog [name={name}]", value)
    press(page, "Start")
    at_move(page, 0, waiting=None)


def set_up(page, game, position, seats=("human", "human")):
    new = {"game": game, "position": position, "seats": seats}
    page.goto(f"#/game/{page.request.post('api/v1/games', data=new).json()['id']}")


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def at_move(page, count, waiting="false"):
    length = f'[data-length="{count}"]' if waiting else ""
    page.wait_for_selector(f".table{length}" + (f'[data-waiting="{waiting}"]' if waiting else ""))


def click_move(page, move):
    """As a person would: the piece first if there is one, then its goal, then the line."""
    before = page.get_attribute(".table", "data-length")
    for kind in (".source:not(.chosen)", ":not(.source)"):
        middle = page.evaluate(
            """selector => {
                const box = document.querySelector(selector)?.getBoundingClientRect();
                return box && [box.x + box.width / 2, box.y + box.height / 2];
            }""",
            f'.spot{kind}[data-moves~="{move}"]',
        )
        if middle:
            page.mouse.click(*middle)
    if page.locator(".choices [data-move]").count():
        page.click(f'.choices [data-move="{move}"]')
    page.wait_for_function("n => document.querySelector('.table').dataset.length != n", arg=before)


def status(page):
    return page.locator(".status")


def quick_game(game):
    """Strong against weak, so that there is less to click."""
    result = sb.match(game, "best:nodes=20000", "random", games=2, seed=1, max_moves=400)
    return sb.load(min(result.games, key=lambda each: each.length).file)


@pytest.mark.parametrize("game", ["tictactoe", "meta", "titan", "foxhens", "explode"])
def test_two_people_click_through_a_whole_game(page, game):
    end = quick_game(game)
    start(page, game)
    for move in end.history:
        click_move(page, move)
    expect(status(page)).to_have_text(f"Won by {end.game.sides[end.winner]}")
    assert page.locator(".spot").count() == 0


def test_a_solid_nested_game_is_played_to_its_end(page):
    start(page, "nested", levels="1", dims="3")
    for move in ("B2x", "A1x", "B2y", "A2x", "B2z"):
        click_move(page, move)
    expect(status(page)).to_have_text("Won by X")


def test_morpion_is_played_to_its_end_with_a_choice_of_lines(page):
    end = random_game("morpion:variant=4T", 1)
    start(page, "morpion", seats=(), variant="4T")
    had_a_choice = False
    for before, move in end.turns():
        dots = [each.split(",")[1:3] for each in before.moves]
        had_a_choice |= dots.count(move.split(",")[1:3]) > 1
        click_move(page, move)
    assert had_a_choice
    expect(status(page)).to_have_text(f"Finished with a score of {end.score}")
    whole = page.get_attribute(".board svg", "viewBox")
    press(page, "Zoom in")
    assert page.get_attribute(".board svg", "viewBox") != whole


def test_a_users_game_is_played_with_buttons(page):
    start(page, "connect4.py")
    for count, column in enumerate("1212121", start=1):
        page.click(f'.legal [data-key="{column}"]')
        at_move(page, count)
    expect(status(page)).to_have_text("Won by First")


def test_undo_redo_branch_and_reload_against_the_computer(page):
    start(page, "meta", seats=("human", "level2"))
    click_move(page, "B2B2")
    at_move(page, 2)
    for name, count in (("Undo", 0), ("Redo", 2), ("Undo", 0)):
        press(page, name)
        at_move(page, count)
    click_move(page, "A1C3")
    at_move(page, 2)
    page.reload()
    expect(page.locator(".line button").first).to_have_text("1.α1;C3")
    page.click(".line .branch")
    expect(page.locator(".line button").first).to_have_text("1.β2;B2")
    page.keyboard.press("End")
    at_move(page, 2)


def test_the_computer_answers_a_move_that_was_undone_and_played_again(page):
    start(page, "meta", seats=("human", "level2"))
    for _ in range(2):
        click_move(page, "B2B2")
        at_move(page, 2)
        for count in (1, 0):
            page.keyboard.press("ArrowLeft")
            at_move(page, count)


def test_a_paused_game_shows_what_the_server_holds(page):
    start(page, "meta", seats=("level1", "level1"))
    press(page, "Pause")
    expect(page.get_by_role("button", name="Play on")).to_be_visible()
    at_move(page, page.request.get("api/v1/games").json()[0]["length"])


def test_a_stale_tab_changes_nothing_and_catches_up(page):
    start(page, "tictactoe")
    click_move(page, "B2")
    (game,) = page.request.get("api/v1/games").json()
    elsewhere = {"revision": game["revision"], "move": "A1"}
    page.request.post(f"api/v1/games/{game['id']}/moves", data=elsewhere)
    press(page, "Undo")
    expect(page.locator("#notices")).to_contain_text("another tab")
    at_move(page, 2)
    assert ["409" in error for error in page.errors] == [True]
    page.errors.clear()


def test_two_computers_play_and_the_game_is_reviewed(page):
    start(page, "tictactoe", seats=("level1", "level1"))
    page.wait_for_selector('.table[data-over="true"]')
    set_up(page, "tictactoe", None)
    at_move(page, 0)
    for move in ("B2", "A2", "A1", "B1", "C3"):
        click_move(page, move)
    press(page, "Review")
    expect(page.locator(".review")).to_contain_text("Mistakes: 1")
    expect(page.locator(".review li")).to_contain_text("2. O: A2 ??")


def test_analysis_and_hints_show_on_the_board(page):
    set_up(page, "tictactoe", "XX1/OO1/3 x")
    press(page, "Hint")
    expect(page.locator(".activity")).to_have_text("Hint: C3")
    page.get_by_role("switch").check()
    expect(page.locator(".badge")).to_have_count(5)
    expect(page.locator(".badge.top")).to_have_text("win")
    page.get_by_label("Analyse with").select_option("matchbox")
    expect(page.locator(".analysis table")).to_contain_text("beads")


def test_a_closed_tab_stops_its_analysis(page):
    set_up(page, "meta", None)
    page.get_by_role("switch").check()
    expect(page.locator(".badge")).to_have_count(81)
    assert page.request.get("api/v1/status").json()["analyses"] == 1
    page.goto("about:blank")
    wait_until(lambda: page.request.get("api/v1/status").json()["analyses"] == 0, patience=30)


def test_explosions_are_shown_wave_by_wave_and_can_be_skipped(page):
    page.emulate_media(reduced_motion="no-preference")
    set_up(page, "explode", "5,-5,-5,-5,-5/" + "-5,-5,-5,-5,-5/" * 3 + "-5,-5,-5,-5,-5 r")
    page.click(".spot")
    page.wait_for_selector(".choices button")
    page.keyboard.press("Escape")
    expect(status(page)).to_have_text("Won by Red")


def test_a_game_is_played_by_keyboard_alone_in_german(page):
    set_up(page, "tictactoe", None)
    press(page, "Deutsch")
    expect(status(page)).to_have_text("X am Zug")
    while not page.evaluate("document.activeElement.matches('.spot')"):
        page.keyboard.press("Tab")
    for count, keys in enumerate(["ArrowRight ArrowDown Enter", "Space"], start=1):
        for key in keys.split():
            page.keyboard.press(key)
        at_move(page, count)
    expect(page.locator(".line button").first).to_have_text("1.B2")
    press(page, "Regeln")
    expect(page.locator("dialog figure:has(svg)")).to_contain_text("drei in einer Reihe")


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
    page.on("dialog", lambda dialog: dialog.accept())
    press(page, "Delete")
    expect(page.locator(".library li")).to_have_count(0)


def test_what_a_file_says_stays_text(page):
    moves = '["<img/src=x/onerror=alert(1)>"]'
    Path("a.spiel").write_text(f'{{"version":1,"game":"explode","options":{{}},"moves":{moves}}}')
    page.goto("#/saved")
    page.set_input_files("input[type=file]", "a.spiel")
    expect(page.locator(".verdict")).to_contain_text("<img/src=x")


def test_a_search_is_watched_stopped_and_replayed(page):
    page.goto("#/workbench")
    page.select_option("[name=seconds]", "600")
    press(page, "Search")
    expect(status(page)).to_contain_text(re.compile(r"Best score 1\d\d"))
    expect(page.locator(".chart .curve")).to_be_attached()
    press(page, "Stop")
    wait_until(lambda: page.request.get("api/v1/status").json()["searches"] == 0, patience=30)
    page.get_by_role("link", name="Replay").click()
    expect(status(page)).to_contain_text(re.compile(r"Finished with a score of 1\d\d"))
    press(page, "One move back")
    page.get_by_role("link", name="Search from here").click()
    expect(status(page)).to_contain_text("It starts after move 1")
    assert len(page.request.get("api/v1/games").json()) == 1


def test_a_search_starts_from_a_drawn_pattern(page):
    held = []
    page.route("**/preview", lambda route: held.append(route), times=1)
    with page.expect_request("**/preview"):
        page.goto("#/workbench")
    page.select_option("[name=start]", "pattern")
    with page.expect_request_finished():
        held[0].continue_()  # The picture of the cross comes late.
    for x in range(3, 7):
        press(page, f"{x},5")
    press(page, "Search")
    expect(status(page)).to_contain_text("Best score 1")
