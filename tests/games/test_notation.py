import re
from xml.etree import ElementTree

import pytest

import spielbaum as sb
from tests.helpers import random_game

GAMES = ["tictactoe", "meta", "titan", "nested:levels=4", "nested:levels=2,dims=3", "explode"]
GAMES += ["nested:levels=1,dims=3", "foxhens", "foxhens:capture=penalty", "morpion:players=2"]


@pytest.mark.parametrize("game", GAMES)
def test_positions_and_moves_round_trip(game):
    whole = random_game(game, 2, most=300)
    for count in {*range(0, len(whole.history), len(whole.history) // 6 + 1), len(whole.history)}:
        position = whole.rewound(count)
        again = sb.start(game, position.text)
        assert (again, set(again.moves)) == (position, set(position.moves))
        assert (again.to_move, again.winner) == (position.to_move, position.winner)
        assert again.game.rules.key(again.state()) == again.game.rules.key(position.state())
    shown = " ".join(map(whole.game.show_move, whole.history))
    assert sb.start(game, moves=shown).history == whole.history


@pytest.mark.parametrize("game", GAMES)
def test_a_game_from_any_position_is_saved_drawn_and_verified(game):
    position = sb.start(game, random_game(game, 1, most=2).text)
    position = position.play(position.moves[0])
    for name in ("game.spiel", "game.svg"):
        sb.save(position, name)
        assert (sb.verify(name).valid, sb.load(name)) == (True, position)
    targets = [each.get("data-move") for each in ElementTree.fromstring(position.svg()).iter()]
    assert sorted(filter(None, targets)) == sorted(position.moves)
    assert len(str(position).splitlines()) > 3
    with pytest.raises(sb.InputError, match=r"only Morpion|for two"):
        sb.save(position, "game.psol")


def test_the_written_form_of_ti_tan_toe():
    written = (
        "1. |ℵ2; α1; B1| |ℵ1; β1; C3| 2. |ב1; γ3; C1| |ג3; γ1; A3| 3. |ג1; α3; B2| |ℵ3; β2; C3|"
    )
    position = sb.start("titan", moves=written)
    assert position.history == ("A2A1B1", "A1B1C3", "B1C3C1", "C3C1A3", "C1A3B2", "A3B2C3")
    assert position.game.show_move("B1C3C1") == "\u21361;γ3;C1"
    assert sb.start("titan", moves="a2a1b1") == sb.start("titan", moves="א2;Α1;b1")


def test_rows_count_from_the_bottom():
    assert sb.start("meta", moves="α1;C3").text == "9/9/9/9/9/9/2X6/9/9 o C3"
    assert "must be in board γ3" in sb.start("meta").game.prompt(sb.start("meta", moves="A1C3"))


@pytest.mark.parametrize(
    ("game", "position", "moves", "why"),
    [
        ("meta", None, "B2;β2", "not a move such as β2;B2 or B2B2"),
        ("meta", None, "B2", "not a move"),
        ("meta", None, "B2B2 A1A1", "Move 2.*must be in board β2"),
        ("meta", "9/9 x -", "", "needs 9 rows"),
        ("tictactoe", "XXX/OOO/3 x", "", "both sides"),
        ("tictactoe", "XXXX/3/3 x", "", "Row 1.*4 points"),
        ("tictactoe", "3/3/3 z", "", "X or O"),
        ("meta", "1" + "0" * 80 + "1" + "0" * 8 + "200", "", "Digit 82"),
        ("meta", "0" * 90 + "191", "", "last digit"),
        ("meta", "0" * 90 + "290", "", "Digit 91"),
        ("meta", "0" * 92, "", "93 digits"),
        ("explode", None, "25", "legal moves are 1 2 6 7"),
        ("explode", "6 0 0 0 0/" + "0 0 0 0 0/" * 3 + "0 0 0 0 -1", "", "not '6'"),
        ("foxhens", None, "a1-a2", "a1 is not a point"),
        ("foxhens", "2F/3/2F4/2H4/3H1HH/HHH/HHH f", "c5-c6", "a fox must jump"),
        ("foxhens", "FFF/3/7/7/7/3/3 h", "", "at most"),
        ("foxhens", "F1F/3/7/7/HHHHHHH/HHH/3 f c7 0", "", "go on jumping"),
        ("nested:levels=3,dims=3", None, "", "19,683 cells"),
    ],
)
def test_a_bad_position_or_move_says_why(game, position, moves, why):
    with pytest.raises(sb.InputError, match=why):
        sb.start(game, position, moves)


def test_the_published_openings_and_endgames(published):
    for text in (published / "meta" / "openings.txt").read_text().split():
        assert sb.start("meta", text).moves
    rows = re.findall(r"(\d{93})\t(\w+)", (published / "meta" / "endgames.tsv").read_text())
    assert rows
    for text, result in rows:
        assert sb.solve(sb.start("meta", text), threads=1).result == result


@pytest.mark.parametrize(
    ("text", "remark"),
    [
        ("HHH/HHH/2HHH2/7/7/3/FF1 f", "The stall is full."),
        ("3/3/7/HHHHHHH/H6/3/FF1 h", "Fewer than 9 hens are left."),
        ("3/3/7/HHHHHHH/HH5/3/FF1 h - 100", "A hundred moves"),
        ("FHH/HH1/2H1H2/HHHHHHH/7/3/3 f", "The foxes cannot move."),
    ],
)
def test_fox_and_hens_says_why_it_has_ended(text, remark):
    position = sb.start("foxhens", text)
    assert position.game.remark(position).startswith(remark)


def test_nested_games_say_why_they_have_ended():
    def remarks(game):
        ends = (random_game(game, seed) for seed in range(20))
        return {re.sub(r"\b[XO\d]\b", "?", end.game.remark(end)) for end in ends}

    assert remarks("tictactoe") == {
        "? has three in a row.",
        "The board is full, and nobody has three in a row.",
    }
    assert "No board is open, and nobody has three boards in a row." in remarks("meta")
    assert remarks("meta:tiebreak=boards") >= {
        "? has three boards in a row.",
        "Nobody has three boards in a row, and ? has won more boards, ? to ?.",
    }
    assert sb.start("meta").game.remark(sb.start("meta")) is None
