"""Playing, in a real browser."""

import json

import pytest
from playwright.sync_api import expect

from tests.helpers import random_game
from tests.web.helpers import (
    at_move,
    button,
    click_move,
    forgive,
    main_line,
    press,
    saved_games,
    set_up,
    start,
    status,
)


def won_game(game):
    return next(end for seed in range(99) if (end := random_game(game, seed)).winner is not None)


@pytest.mark.parametrize("game", ["tictactoe", "meta", "titan", "foxhens", "explode"])
def test_two_people_click_through_to_the_end(page, game):
    end = won_game(game)
    set_up(page, game, moves=" ".join(end.history[:-3]))
    for move in end.history[-3:]:
        click_move(page, move)
    expect(status(page)).to_have_text(f"Won by {end.game.sides[end.winner]}")
    assert page.locator(".spot").count() == 0
    expect(page.locator(".remark")).to_have_text(end.game.remark(end))
    assert bool(page.locator(".board .winning").count()) == (game not in ("foxhens", "explode"))


def test_a_solid_nested_game_is_played_to_its_end(page):
    start(page, "nested", levels="1", dims="3")
    expect(page.locator(".options")).to_have_text("Levels: 1 · Boards: solid, 3×3×3")
    press(page, "Rules")
    expect(page.locator("dialog")).to_contain_text("a cube of three layers")
    expect(page.locator("dialog")).not_to_contain_text("reply")
    press(page, "Close")
    for move in ("B2x", "A1x", "B2y", "A2x", "B2z"):
        click_move(page, move)
    expect(status(page)).to_have_text("Won by X")


def test_morpion_is_played_to_its_end_with_a_choice_of_lines(page):
    end = random_game("morpion:variant=4T", 1)
    last_choice = max(
        len(before.history)
        for before, move in end.turns()
        if [each.split(",")[1:3] for each in before.moves].count(move.split(",")[1:3]) > 1
    )
    set_up(page, "morpion:variant=4T", moves=" ".join(end.history[:last_choice]))
    for move in end.history[last_choice:]:
        click_move(page, move)
    expect(status(page)).to_have_text(f"Finished with a score of {end.score}")
    places = set()
    for taken_back in (1, 2, 3):
        places.add(json.dumps(button(page, "Undo").bounding_box()))
        press(page, "Undo")
        at_move(page, end.score - taken_back)
    assert len(places) == 1
    whole = page.get_attribute(".board svg", "viewBox")
    press(page, "Zoom in")
    assert page.get_attribute(".board svg", "viewBox") != whole


def test_users_games_are_played_by_cells_pairs_of_cells_and_buttons(page):
    for game, earlier, move, standing in [
        ("connect4.py", "1 2 1 2 1 2", "1", "Won by First"),
        ("pegs.py", "", "d2-d4", "Score 1"),
        ("counter.py", "", "2", "Score 2"),
        ("mastermind.py", "", "RRGG", "Adversary to move"),
    ]:
        set_up(page, game, moves=earlier)
        click_move(page, move)
        expect(status(page)).to_have_text(standing)
    press(page, "4b0w")
    expect(status(page)).to_have_text("Won by Guesser")


def test_explode_is_played_at_the_size_that_is_chosen(page):
    start(page, "explode", size="9")
    expect(page.locator(".options")).to_have_text("Cells along a side: 9")
    for move in ("1", "81"):
        click_move(page, move)
    expect(main_line(page)).to_have_text(["1.1", "2.81"])


def test_explosions_are_shown_wave_by_wave_and_can_be_skipped(page):
    page.emulate_media(reduced_motion="no-preference")
    set_up(page, "explode", "5,-5,-5,-5,-5/" + "-5,-5,-5,-5,-5/" * 3 + "-5,-5,-5,-5,-5 r")
    page.click(".spot")
    page.wait_for_selector(".choices button")
    page.keyboard.press("Escape")
    expect(status(page)).to_have_text("Won by Red")


def test_a_game_is_played_by_keyboard_alone_in_german(spent_page):
    page = spent_page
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


def test_undo_redo_and_reload_against_the_computer(page):
    set_up(page, "meta", seats=("human", "level1"))
    for _ in range(2):  # The computer also answers a move that was undone and is played again.
        click_move(page, "B2B2")
        at_move(page, 2)
        for name, count in (("Undo", 0), ("Redo", 2), ("Undo", 0)):
            press(page, name)
            at_move(page, count)
    click_move(page, "A1C3")
    at_move(page, 2)
    page.reload()
    expect(main_line(page).first).to_have_text("1.α1;C3")
    expect(page.locator(".variation button").first).to_have_text("1.β2;B2")


def test_neither_an_arrow_key_nor_a_failed_request_derails_a_game(page):
    held = []
    set_up(page, "meta", seats=("human", "level1"))
    page.route("**/reply", lambda route: held.append(route), times=1)
    with page.expect_request("**/reply"):
        click_move(page, "B2B2")
    page.keyboard.press("ArrowLeft")
    at_move(page, 0, waiting="true")
    assert page.locator(".spot").count() == 0
    held[0].abort()
    expect(main_line(page)).to_have_count(2)
    at_move(page, 0)
    press(page, "Back to the game")
    at_move(page, 2)
    assert page.locator(".spot").count() > 0
    forgive(page, "ERR_FAILED")


def test_players_change_only_when_that_is_confirmed(page):
    set_up(page, "tictactoe")
    press(page, "Players")
    page.focus("[name=seat0]")
    for _ in range(2):
        page.keyboard.press("ArrowDown")
    expect(page.locator("[name=seat0]")).to_have_value("level2")
    assert [(each["seats"], each["length"]) for each in saved_games(page)] == [(["human"] * 2, 0)]
    press(page, "Apply")
    at_move(page, 1)
    expect(page.locator(".seats")).to_contain_text("X: Level 2")


def test_a_double_click_acts_once(page):
    page.goto("#/")
    page.dblclick('[data-game="morpion"]', delay=100)
    button(page, "Start").dblclick()
    at_move(page, 0)
    assert len(saved_games(page)) == 1
    set_up(page, "connect4.py")
    click_move(page, "1")
    page.hover('.spot[data-moves="1"]')
    page.mouse.down(click_count=2)  # The second click comes after the first has been answered.
    page.mouse.up(click_count=2)
    page.keyboard.press("Home")
    at_move(page, 0)
    expect(main_line(page)).to_have_count(1)


def test_a_pause_outlasts_a_reload(page):
    held = []
    page.route("**/reply", lambda route: held.append(route))  # Or the game could end first.
    set_up(page, "meta", seats=("level1", "level1"))
    press(page, "Pause")
    expect(button(page, "Play on")).to_be_visible()
    page.reload()
    expect(button(page, "Play on")).to_be_visible()
    expect(page.locator(".table")).to_have_attribute("data-waiting", "false")
    assert len(held) == 1
    page.unroute_all()
    press(page, "Play on")
    expect(main_line(page).nth(1)).to_be_attached()
    forgive(page, "409")  # The move that was held may have gone out after all.


def test_a_second_tab_keeps_up_and_a_stale_one_changes_nothing(page):
    game = f"api/v1/games/{set_up(page, 'tictactoe')}"
    page.request.post(f"{game}/moves", data={"revision": 1, "move": "B2"})
    at_move(page, 1)
    page.route("**/edits", lambda route: route.fulfill(json={"edits": 0}))
    page.request.post(f"{game}/moves", data={"revision": 2, "move": "A1"})
    press(page, "Undo")
    expect(page.locator("#notices")).to_contain_text("another tab")
    at_move(page, 2)
    forgive(page, "409")


def test_the_view_of_a_large_board_shows_the_last_move(page):
    for moves in ("B2A1A1", "A2A1C3"):
        set_up(page, "titan", moves=moves)
        expect(page.locator(".board.zoomed")).to_be_visible()
        frame, last = (page.locator(each).bounding_box() for each in (".board", ".board .last"))
        for at, size in (("x", "width"), ("y", "height")):
            assert frame[at] <= last[at] <= frame[at] + frame[size] - last[size]


def test_a_rematch_changes_sides(page):
    set_up(page, "tictactoe", "XX1/OO1/3 x", seats=("human", "matchbox"))
    click_move(page, "C3")
    press(page, "Rematch")
    expect(page.locator(".seats")).to_contain_text("O: Person")
    at_move(page, 1)
