"""Analysis, reviews, variations and sharing, in a real browser."""

import re

from playwright.sync_api import expect

import spielbaum as sb
from tests.analysis.games import GAME_B
from tests.helpers import wait_until
from tests.web.helpers import (
    at_move,
    button,
    click_move,
    fits_the_width,
    forgive,
    main_line,
    press,
    set_up,
)


def test_analysis_and_hints_show_on_the_board(page):
    set_up(page, "tictactoe", "XX1/OO1/3 x")
    press(page, "Hint")
    expect(page.locator(".activity")).to_have_text("Hint: C3")
    page.get_by_role("switch").check()
    expect(page.locator(".badge")).to_have_count(5)
    expect(page.locator(".badge.top")).to_have_text("win 1")
    page.get_by_label("Analyse with").select_option("matchbox")
    expect(page.locator(".analysis table")).to_contain_text("beads")


def test_the_searchs_tree_is_drawn_in_a_dialog(page):
    set_up(page, "tictactoe", moves="B2 A1 C3 A3 A2")
    page.get_by_role("switch").check()
    page.get_by_label("Analyse with").select_option("alphabeta")
    press(page, "Tree")
    expect(page.locator("dialog svg")).to_contain_text("36 positions, 4 cut-offs")
    with page.expect_download() as download:
        page.get_by_text("Save as SVG").click()
    assert "4 cut-offs" in download.value.path().read_text("utf-8")


def test_a_closed_tab_stops_its_analysis(page):
    set_up(page, "meta", None)
    page.get_by_role("switch").check()
    expect(page.locator(".badge")).to_have_count(81)
    assert page.request.get("api/v1/status").json()["analyses"] >= 1
    page.goto("about:blank")
    wait_until(lambda: page.request.get("api/v1/status").json()["analyses"] == 0, patience=30)


def test_the_quickest_win_comes_first_and_the_last_move_stays_in_sight(page):
    set_up(page, "meta", moves=" ".join(GAME_B.split()[:39]))
    page.get_by_role("switch").check()
    expect(page.locator(".line [aria-current]")).to_be_in_viewport()
    expect(page.locator(".ranking tr").first).to_have_text("α2;B1wins in 1")
    expect(page.locator(".analysis strong")).to_have_text("Win for O in 1")
    expect(page.locator(".ranking tr").nth(1)).to_contain_text("wins in 9")


def test_a_game_is_reviewed_annotated_exported_and_opened_again(page):
    set_up(page, "tictactoe", moves="B2 A2 A1 B1 C3")
    press(page, "Review")
    expect(page.locator(".review table")).to_contain_text("X100%00")
    expect(page.locator(".review li")).to_contain_text("2. O: A2 ?? Better was")
    page.click(".review li button")
    expect(page.locator(".judgement")).to_contain_text("A2?? (loses in 6) Blunder.")
    page.click(".judgement button")
    expect(page.locator(".judgement")).to_have_text("This is the review of the main line.")
    expect(page.locator(".variation")).to_have_count(1)
    expect(page.locator(".review table")).to_contain_text("X100%00")
    for move in ("B1", "B3"):  # The second begins a variation within the variation.
        click_move(page, move)
        press(page, "One move back")
        at_move(page, 2)
    page.click(".variation .variation button")
    at_move(page, 3)
    press(page, "Comment")
    page.fill("dialog textarea", "<b>Better</b> & safer")
    press(page, "Save")
    expect(page.locator(".variation .variation .comment")).to_have_text("<b>Better</b> & safer")
    expect(main_line(page)).to_have_text(["1.B2", "2.A2??", "3.A1", "4.B1", "5.C3"])

    lines = page.inner_html(".line").replace(' aria-current="step"', "")
    with page.expect_download() as download:
        page.get_by_role("link", name=".spiel").click()
    page.goto("#/saved")
    page.set_input_files("input[type=file]", download.value.path())
    expect(page.locator(".review table")).to_contain_text("X100%00")
    assert without_nodes(page.inner_html(".line")) == without_nodes(lines)

    page.click(".variation .variation button")
    at_move(page, 3)
    press(page, "Promote")
    expect(page.locator(".variation .variation")).to_have_text("3.B1")
    expect(main_line(page)).to_have_count(5)
    press(page, "Main line")
    expect(main_line(page)).to_have_count(3)
    page.get_by_role("button", name="A2??").first.click()
    at_move(page, 2)
    press(page, "Delete")
    expect(page.locator(".variation")).to_have_text(["3.B1"])


def without_nodes(markup):
    return re.sub(r' (data-key|aria-current)="\w+"', "", markup)


def test_a_position_is_copied_pasted_and_linked(page):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    position = sb.start("meta:tiebreak=boards", moves="B2B2 B2A1")
    set_up(page, "meta:tiebreak=boards", moves="B2B2 B2A1")
    press(page, "Copy, paste or link")
    button(page, "Copy").first.click()
    assert page.evaluate("navigator.clipboard.readText()") == position.text
    link = page.get_by_label("Link", exact=True).input_value()
    page.get_by_label("Moves", exact=True).fill("B2B2 A1A1")
    press(page, "Add to this game")
    expect(page.locator("dialog")).to_contain_text("Move 2, 'A1A1', is illegal")
    page.get_by_label("Moves", exact=True).fill("1. β2;B2 2. β2;C3\n3. γ3;A1")
    press(page, "Add to this game")
    expect(page.locator(".variation button")).to_have_text(["2.β2;C3", "3.γ3;A1"])
    press(page, "Copy, paste or link")
    page.get_by_label("Position", exact=True).fill(position.text)
    press(page, "Open as a new game")
    at_move(page, 0)
    expect(page.locator(".activity")).to_contain_text("board α1")
    page.goto(link)
    expect(main_line(page)).to_have_text(["1.β2;B2", "2.β2;A1"])
    expect(page.locator(".options")).to_have_text("Tiebreak: most boards won")
    page.set_viewport_size({"width": 340, "height": 640})
    assert fits_the_width(page)
    forgive(page, "422")
