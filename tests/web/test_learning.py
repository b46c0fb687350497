"""Learning a game from the page, with any device and language. In Chromium and in Firefox."""

import re
import shutil

import pytest

from spielbaum import catalog
from spielbaum.web.reasons import reason_for
from tests.helpers import random_game
from tests.web.helpers import new_api, new_game
from tests.web.tabs import js

SIDES = ("left", "right"), ("top", "bottom")
BEFORE_A_CHAIN = "3/3/2F1F2/HHHHHHH/HH1H1HH/HHH/HHH f"
BAD_POSITIONS = {
    "tictactoe": ["X", "3/3 x", "Q2/3/3 x", "4/3/3 x", "3/3/3 q", "XXX/OOO/3 x"],
    "meta": [
        *("9/" * 8 + f"9 x {board}" for board in ("Q7", "A1A2", "77", "9")),
        *("0" * 50, "7" * 93, "0" * 81 + "1" + "0" * 8 + "190", "0" * 90 + "191", "0" * 90 + "290"),
        *("bttt:9/9 x", "x40x38", "x99", "o40", "e5 B2B2", "a1 a1 a1 a1", "B2B2 A1A1", "B2"),
    ],
    "foxhens": [
        "3/3/7/7/7/3/3 q",
        "FFF/3/7/7/7/3/3 h",
        *(f"F2/3/7/7/7/3/HHH {rest}" for rest in ("h @", "f c7", "h - 200")),
    ],
    "explode:size=4": ["1,2", "9,0,0,0" + "/0,0,0,0" * 3, "0,0,0,0" + "/0,0,0,0" * 3],
    "morpion": ["nonsense", "H,0,0,0"],
}


def is_within(box, frame):
    return all(frame[low] - 1 <= box[low] and box[high] <= frame[high] + 1 for low, high in SIDES)


def test_titan_explains_its_rule_by_place_and_keeps_the_next_board_in_view(tab):
    tab.set_up("titan", seats=("level1", "human"), moves="C1C1C2")
    tab.sees(".status", "You play O")
    assert tab.sees(".reason") == (
        "The last move took the top left small board's top centre cell, so the reply goes in "
        "the top left large board's top centre small board."
    )
    tab.sees(".board.zoomed")
    for move in ("C1C2C1", "C1C2A3"):
        tab.evaluate(
            js(
                "document.querySelector(%s).dispatchEvent(new Event('pointerenter'))",
                f'[data-moves="{move}"]',
            )
        )
        assert is_within(tab.box(".previews polyline"), tab.box(".board"))
    tab.press("Rules")
    tab.sees("figure:has(.sending)", "O must reply in the top left large board")
    tab.sees("dialog", "the game is a draw")


def test_an_explosion_is_shown_before_and_after_and_again(tab):
    tab.set_up("explode:size=4", "5,-5,0,0/0,0,0,0/0,0,0,0/0,0,0,-1 r", moves="1")
    count_pictures = """(place => {
        window.pictures = new Set();
        const note = () => pictures.add(place.querySelector("svg").textContent);
        new MutationObserver(note).observe(place, { childList: true });
    })(document.querySelector(%s))"""
    tab.evaluate(js(count_pictures, ".board"))
    tab.press("Show the move again")
    assert tab.evaluate("pictures.size") == 4  # Before, two waves, and after.
    tab.press("Rules")
    before, after = tab.until("all('.pair').length && all('.pair svg').map(p => p.textContent)")[:2]
    assert before != after
    tab.evaluate(js(count_pictures, ".pair > div:last-child"))
    tab.press("Show the move")
    tab.until("pictures.size === 3")


def test_a_chain_of_jumps_and_a_penalty_are_shown(tab):
    tab.set_up("foxhens", BEFORE_A_CHAIN, moves="c5xc3xe3xg5")
    tab.sees(".reason", "The fox from c5 has eaten 3 hens.")
    assert len(tab.texts(".board .eaten")) == 3
    assert tab.evaluate("document.querySelector('.route').getAttribute('d').split('L').length") == 4
    for move, penalised in (("c5-c6", "c6"), ("e7-e6", "c5")):
        tab.set_up("foxhens:capture=penalty", "2F/3/2F4/HHHHHHH/HH1HHHH/HHH/HHH f", moves=move)
        tab.sees(".reason", f"The fox on {penalised} has left the board")
        assert len(tab.texts(".board .penalised")) == 1


def test_a_piece_is_dragged_and_must_be_picked_first(tab):
    tab.set_up("foxhens")
    (x, y), (right, _) = (tab.middle(f'.source[data-moves~="{m}"]') for m in ("a4-a5", "b4-b5"))
    above = x, y - (right - x)
    tab.stroke(above)
    tab.sees(".notice", "Pick a piece first.")
    tab.stroke((x, y), (x, y - 20), (x, y + 300))  # Dropped where it cannot go.
    tab.sees(".table[data-length='0'] .chosen")
    tab.stroke((right, y), (right, y - 20), (right, above[1]))
    tab.sees(".line", "1.b4-b5")


def test_a_saved_game_says_how_to_serve_its_file(api):
    view = new_game(api, "counter.py")
    file = api.get(f"/games/{view['id']}/file.spiel").content
    shutil.copytree(api.data, "data")
    with new_api() as bare:
        for answer in (bare.get(f"/games/{view['id']}"), bare.post("/uploads", content=file)):
            assert re.search("'counter.py'.*`spielbaum serve`", answer.json()["error"])


def focused(tab):
    return tab.evaluate("document.activeElement.dataset.moves ?? document.activeElement.className")


def test_the_arrows_reach_every_piece_and_mark_it_with_a_square(tab):
    tab.set_up("foxhens", "2H/3/5HH/FF5/1HH1HHH/HHH/H1H h - 12")
    everyone = tab.until("all('.spot').map(spot => spot.dataset.moves)")
    tab.evaluate("document.querySelector('.spot').focus()")
    tab.type(*["ArrowLeft"] * len(everyone))
    reached = []
    for _ in everyone:
        reached.append(focused(tab))
        tab.type("ArrowRight")
    assert sorted(reached) == sorted(everyone)
    assert any("d2-d3" in moves for moves in reached)
    assert is_within(tab.box(".focusMark rect"), tab.box(".spot:focus"))
    assert tab.evaluate("getComputedStyle(document.activeElement).strokeDasharray") != "none"


def test_an_arrow_keeps_the_focus_on_the_board_while_the_computer_thinks(tab):
    tab.set_up("tictactoe", seats=("human", "level1"))
    tab.hold("/reply")
    tab.evaluate("document.querySelector('.spot').focus()")
    tab.type("Enter")
    tab.sees(".table[data-waiting=true]")
    tab.type("ArrowLeft")
    tab.release()
    tab.sees(".table[data-length='2'] .spot:focus")


@pytest.mark.parametrize(("width", "height"), [(844, 390), (667, 375), (390, 844)])
def test_a_phone_shows_the_whole_board_beside_its_review(tab, width, height):
    tab.resize(width, height)
    screen = {"left": 0, "right": width, "top": 0, "bottom": height}
    tab.set_up("tictactoe", moves="B2 A2 A1 B1 C3")
    tab.evaluate("scrollTo(0, 0)")
    assert is_within(tab.box(".board"), screen)
    tab.press("Review")
    tab.sees(".review table")
    tab.evaluate("document.querySelector('.review').scrollIntoView()")
    board, judgement = tab.box(".board"), tab.box(".judgement")
    assert (is_within(board, screen), is_within(judgement, screen)) == (True, True)
    assert judgement["top"] >= board["bottom"] or judgement["left"] >= board["right"]
    assert tab.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_errors_in_a_position_and_the_reasons_for_moves_are_in_german(tab):
    texts = {
        new_game(tab.api, game, position=position).get("error", f"{position} is accepted")
        for game, positions in BAD_POSITIONS.items()
        for position in positions
    }
    variants = "foxhens:diagonals=yes,capture=penalty", "nested:dims=3", "nested:levels=4"
    for game in (*catalog.GAMES, *variants):
        texts |= {reason_for(each) for each, _ in random_game(game, 1, most=40).turns()} - {None}
    tab.go("#/saved")
    tab.evaluate("localStorage.setItem('language', 'de')")
    tab.reload()
    script = "import('./words.js').then(({ fromServer }) => %s.map(fromServer))"
    english = re.compile(r"\b(the|is|not|of|has|and|or|must|left|right|centre)\b", re.IGNORECASE)
    assert list(filter(english.search, tab.evaluate(js(script, sorted(texts))))) == []


def test_an_error_in_the_set_up_goes_when_it_is_corrected(tab):
    tab.go("#/")
    tab.until("all('[data-game=tictactoe]').map(each => each.click()).length")
    tab.until("all('summary').map(each => each.click()).length")
    tab.enter("[name=position]", "3/3 x")
    tab.press("Start")
    tab.sees("dialog [role=alert]", "needs 3 rows")
    tab.enter("[name=position]", "3/3/3 x")
    assert "needs 3 rows" not in tab.sees("dialog")
