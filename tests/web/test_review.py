"""The analysis, the review, pasting and the list of games. In Chromium and in Firefox."""

import json

import pytest

from tests.web.helpers import change, new_game


def test_the_analysis_never_shows_another_positions_values(tab):
    tab.set_up("tictactoe", moves="B2 A2")
    tab.until("all('[role=switch]').map(each => each.click())")
    tab.sees(".analysis strong", "Win for X")
    tab.hold("/analysis")
    tab.press("One move back")
    assert tab.texts(".findings") == ["Analysing…"]
    assert tab.texts(".badge") == []
    tab.release()
    tab.sees(".analysis strong", "Drawn with best play")


def test_the_analysis_outlasts_a_reload_and_a_rematch(tab):
    tab.set_up("tictactoe", moves="B2 A2 A1 B1 C3")
    tab.until("all('[role=switch]').map(each => each.click())")
    tab.enter(".analysis select", "matchbox")
    tab.reload()
    tab.press("Rematch")
    tab.sees(".table[data-length='0'] .ranking", "beads")


def test_a_review_marks_the_only_good_move_and_lets_one_try_a_mistake_again(tab):
    game = tab.set_up("tictactoe", seats=("level1", "human"), moves="B2 A1 C3 A2 A3 C2 B3")
    tab.press("Review")
    tab.sees(".review table")
    assert tab.texts(".line > button")[3:5] == ["4.A2??", "5.A3!"]
    tab.press("Try your mistakes again")
    tab.sees(".practice", "You played 4. O: A2??")
    assert "Better was" not in tab.evaluate("document.body.innerText")
    tab.play("B1")
    tab.sees(".feedback", "You can do better.")
    best = tab.api.get(f"/games/{game}").json()["tree"][4]["review"]["best"]
    (other,) = {"A3", "C1"} - {best}
    tab.play(other)
    tab.sees(".feedback", "Yes, that is a good move.")
    tab.press("Done")
    assert tab.texts(".variation") == [f"4.{other}"]
    assert tab.api.get("/games").json()[0]["winner"] == 0


def test_a_review_with_no_mistake_still_shows_the_costliest_moves(tab):
    moves = ["A2", "B2", "B1", "A1", "C2", "B3", "A3", "C1", "C3"]
    losses = {1: 0.02, 3: 0.2, 5: 0.1, 7: 0.05}
    review = {
        number: {"value": 0, "best": move, "best_value": 0} for number, move in enumerate(moves, 1)
    }
    review |= {n: {"value": -loss, "best": "C3", "best_value": 0} for n, loss in losses.items()}
    file = {"version": 2, "game": "tictactoe", "options": {}, "moves": moves, "review": review}
    tab.open(tab.api.post("/uploads", content=json.dumps(file)).json()["id"])
    assert tab.texts(".review li") == [
        "3. X: B1 −0.20 Better was C3.",
        "5. X: C2 −0.10 Better was C3.",
        "7. X: A3 −0.05 Better was C3.",
    ]
    tab.press("1.A2")
    tab.sees(".judgement button", "Better was C3 (+0.00).")
    tab.press("2.B2")
    tab.sees(".judgement", "The best move.")


@pytest.mark.parametrize(
    ("notation", "text", "shown"),
    [("squares", "a1 b2", "2.α1;B2"), ("codingame", "4 4", "1.β2;B2")],
)
def test_moves_are_pasted_in_a_notation_that_has_no_positions(tab, notation, text, shown):
    tab.set_up("meta")
    tab.press("Copy, paste or link")
    tab.enter("[aria-label=Moves]", text)
    tab.enter("dialog select", notation)
    tab.press("Add to this game")
    tab.sees(".line [aria-current]", shown)
    assert tab.texts(".notice") == []


def test_the_notice_of_an_ambiguous_text_outlasts_its_dialog_and_the_next_view(tab):
    tab.set_up("meta")
    tab.press("Copy, paste or link")
    tab.enter("[aria-label=Moves]", "a1 b2")
    tab.press("Add to this game")
    tab.until("!all('dialog').length")
    tab.press("One move back")
    tab.sees("#notices", "means something else in the notation squares")


def test_a_click_beside_a_dialog_discards_no_text(tab):
    tab.set_up("tictactoe")
    tab.press("Comment")
    tab.stroke((5, 5))
    tab.until("!document.querySelector('dialog')")
    tab.press("Comment")
    tab.type(*"Kept")
    tab.stroke((5, 300))
    tab.press("Save")
    tab.sees(".comment", "Kept")


def test_the_list_is_searched_by_the_words_that_it_shows(tab):
    new_game(tab.api, "foxhens")
    commented = new_game(tab.api, "tictactoe", "human", "matchbox")
    tab.api.put(f"/games/{commented['id']}/nodes/0/comment", json={"text": "GRÖSSTE Chance"})
    for _ in range(50):  # So that both are on the second page.
        new_game(tab.api, "explode")
    tab.go("#/saved")
    tab.enter("[type=search]", "matchboxes größte")
    tab.until("all('.library li').length === 1 && all('.library li', 'Tic-tac-toe').length")
    tab.evaluate("localStorage.setItem('language', 'de')")
    tab.reload()
    tab.enter("[type=search]", "Fuchs läuft")
    tab.until("all('.library li').length === 1 && all('.library li', 'Fuchs und Henne').length")


def test_a_download_has_the_games_name(api):
    view = new_game(api, "tictactoe", moves="B2")
    for name, file in [
        ("", "tictactoe-1.spiel"),
        ('Jörg: "1/2"\r\n', "J%C3%B6rg-%20-1-2.spiel"),
        ("../..", "tictactoe-1.spiel"),
    ]:
        api.patch(f"/games/{view['id']}", json={"name": name})
        headers = api.get(f"/games/{view['id']}/file.spiel").headers
        assert headers["content-disposition"] == f"attachment; filename*=UTF-8''{file}"


def test_an_attempt_needs_a_reviewed_move_and_a_legal_one(api):
    view = new_game(api, "tictactoe", moves="B2 A2")
    path = f"/games/{view['id']}/nodes/2/attempt"
    assert "not been reviewed" in api.post(path, json={"move": "A1"}).json()["error"]
    change(api, view, "review")
    assert "is illegal" in api.post(path, json={"move": "B2"}).json()["error"]
    answers = [api.post(path, json={"move": move}).json()["good"] for move in ("a1", "A2", "B1")]
    assert answers == [True, False, False]
