import pytest

import spielbaum as sb
from spielbaum import catalog
from spielbaum.games.nested.book import line_of, shipped_book
from spielbaum.searches.player import Limits

BOOKS = {"meta": "meta.json", "meta:tiebreak=boards": "meta-boards.json"}


def mirrored(move):
    return move.translate(str.maketrans("AC", "CA"))


def transposed(move):
    swapped = move.translate(str.maketrans("ABC123", "123ABC"))
    return swapped[1] + swapped[0] + swapped[3] + swapped[2]


@pytest.mark.parametrize("game", BOOKS)
def test_a_books_moves_are_legal_and_serve_each_image_of_their_line(game):
    for line, values in list(shipped_book(BOOKS[game]).items())[::7]:
        position = sb.start(game).play(line.split())
        assert (line_of(position), position.game.book_moves(position)) == (line, values)
        for image in (mirrored, transposed):
            other = sb.start(game).play(list(map(image, line.split())))
            assert other.game.book_moves(other) == {image(move): values[move] for move in values}


def test_the_book_knows_no_position_that_was_set_up():
    position = sb.start("meta", sb.start("meta").play("B2B2").text)
    assert position.game.book_moves(position) == {}


def test_only_a_quick_move_comes_from_the_book():
    position = sb.start("meta:tiebreak=boards").play("B2B2")
    engine = catalog.player("best", position.game).engine(position.game, 1)
    answers = [engine.think(position, Limits(0.01)) for _ in range(40)]
    assert {each.nodes for each in answers} == {0}
    assert {each.best for each in answers} == set(position.game.book_moves(position))
    assert engine.think(position, Limits(0.01), thorough=True).nodes > 0
    assert engine.think(position, Limits(1.0, nodes=50)).nodes == 50


def test_a_game_with_no_book_refuses_the_option():
    with pytest.raises(sb.InputError, match="titan has no opening book"):
        catalog.player("best:book=yes", catalog.game("titan"))
