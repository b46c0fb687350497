"""The game that was played is the game that is kept. In Chromium and in Firefox."""

import os
from pathlib import Path

import pytest

import spielbaum as sb
from tests.helpers import random_game
from tests.web.helpers import change
from tests.web.tabs import js

LOST = "A2 B2 B1 A1 C2 C3"  # By X.
WALKS = int(os.environ.get("SPIELBAUM_WALKS", 5))  # In each browser.
WALKS_AT_A_TIME = 10


def main_line(tab, game_id):
    return " ".join(tab.api.get(f"/games/{game_id}/file.spiel").json()["moves"])


def downloaded(tab, name):
    """Return the game in the file behind a link."""
    url = tab.until("all('.downloads a', %s)[0]?.href", name)
    Path("download").write_bytes(tab.api.get(url).content)
    return sb.load("download")


def lose_against_the_computer(tab):
    view = tab.api.post("/games", json={"game": "tictactoe"}).json()
    view = change(tab.api, view, "moves", move=LOST).json()
    change(tab.api, view, "seats", seats=["human", "level1"])
    return tab.open(view["id"])


def test_two_people_keep_the_game_that_they_finish_after_an_undo(tab):
    game = tab.set_up("tictactoe")
    tab.play("A1 C3")
    tab.press("Undo")
    tab.play("B1 A2 B2 A3")
    tab.sees(".status", "Won by X")
    assert main_line(tab, game) == "A1 B1 A2 B2 A3"
    assert tab.texts(".variation") == ["2.C3"]
    tab.press("Saved")
    tab.sees(".library li", "Moves: 5 · 1–0")


def test_analysis_of_a_lost_game_never_wakes_the_computer(tab):
    game = lose_against_the_computer(tab)
    tab.press("2.B2")
    tab.play("A1 A3 C1")
    tab.press("Undo")
    tab.play("C3")
    tab.sees(".remark", "This is a variation")
    assert main_line(tab, game) == LOST
    tab.press("Promote")
    tab.press("Main line")
    tab.play("B1 B3")
    tab.sees(".status", "You move for both sides")
    tab.sees(".table[data-waiting=false] .spot")
    assert main_line(tab, game) == "A2 B2 A1 A3 C3 B1 B3"
    tab.press("Play on")
    tab.sees(".line > button", "8.")


def test_a_picture_of_a_variation_holds_the_whole_game(tab):
    game = lose_against_the_computer(tab)
    tab.press("2.B2")
    tab.play("A1")
    assert " ".join(downloaded(tab, "PNG").history) == LOST
    picture = tab.api.get(f"/games/{game}/file.svg?node=7").text
    assert picture.startswith(sb.start("tictactoe", moves="A2 B2 A1").svg().removesuffix("</svg>"))
    tab.press("Saved")
    tab.sees(".library li")
    assert " ".join(downloaded(tab, "SVG").history) == LOST


def test_undo_only_steps_through_a_game_that_was_opened_finished(tab):
    end = random_game("morpion:variant=4T", 1)
    tab.set_up("morpion:variant=4T", moves=end.text)
    for _ in range(12):
        tab.press("Undo")
    before = end.rewound(end.score - 12)
    other = next(move for move in before.moves if move != end.history[before.score])
    tab.enter(".history input", other)
    tab.evaluate("document.querySelector('.history form').requestSubmit()")
    tab.sees(".remark", "This is a variation")
    assert downloaded(tab, "SVG") == end
    tab.press("Saved")
    tab.sees(".library li", f"Score {end.score} · finished")


def test_a_learner_learns_from_one_ending_of_a_game_in_which_it_moved(tab):
    tab.set_up("tictactoe", "XX1/OO1/3 x", seats=("human", "matchbox"))
    tab.play("C3")
    tab.sees(
        ".remark", "The matchbox player has not learnt, since it has not played this game itself."
    )
    # X threatens three cells, so two are left whatever O does.
    view = tab.api.post("/games", json={"game": "tictactoe", "position": "XX1/1XO/O2 o"}).json()
    change(tab.api, view, "seats", seats=["human", "matchbox"])
    tab.open(view["id"])
    tab.sees(".table[data-length='1'] .remark", "will learn from this game")
    first, second, *_ = (
        each for each in ("C3", "A2", "A3") if each not in main_line(tab, view["id"])
    )
    tab.play(first)
    tab.sees(".remark", "The matchbox player has learnt from this game.")
    tab.press("Undo")
    tab.play(second)
    tab.sees(".remark", "The matchbox player has learnt only from this game's first ending.")
    assert main_line(tab, view["id"]).endswith(second)


def test_a_change_of_players_keeps_a_pause(tab):
    view = tab.api.post("/games", json={"game": "tictactoe", "seats": ["level1"] * 2}).json()
    tab.api.patch(f"/games/{view['id']}", json={"paused": True})
    tab.open(view["id"])
    tab.press("Players")
    tab.enter("[name=seat1]", "human")
    tab.press("Apply")
    tab.sees(".seats", "O: Person")
    tab.sees(".table[data-waiting=false] .remark", "The game is paused.")
    tab.press("Play on")
    tab.sees(".table[data-length='1'] .status", "You play O")


@pytest.mark.parametrize("first", range(0, WALKS, WALKS_AT_A_TIME))
def test_random_walks_keep_the_invariants(tab, first, request):
    """walk.js states them. Each browser has seeds of its own."""
    walk = Path(__file__).with_name("walk.js").read_text().rstrip(";\n")
    tab.go("#/saved")
    tab.sees("header nav")
    for number in range(first, min(first + WALKS_AT_A_TIME, WALKS)):
        seed = 2 * number + ("firefox" in request.node.name)
        assert tab.evaluate(f"({walk}\n)" + js("(%s)", seed)) == 16
