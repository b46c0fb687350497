"""The opening books of Meta tic-tac-toe, which `recipes/book.py` makes.

A book gives the best moves after each of its lines, with their values. Of the lines that are turns
or mirror images of each other, it holds only the first in the alphabet.
"""

import functools
import json
from collections.abc import Sequence
from importlib import resources

from spielbaum.core.game import Position
from spielbaum.games.nested import tables
from spielbaum.games.nested.other_notations import OURS

Book = dict[str, dict[str, float]]
"""A line is written as its moves with spaces between them."""


@functools.cache
def shipped_book(name: str) -> Book:
    book: Book = json.loads(resources.files(__package__).joinpath("books", name).read_bytes())
    return book


def moves_in(book: Book, position: Position) -> dict[str, float]:
    """Return the book's moves in this position, if any, with their values for the mover."""
    if position.origin is not None:
        return {}
    values = book.get(line_of(position))
    if values is None:
        return {}
    image = _first_image(position)
    images = {text: image[move] for move, text in position.numbered_moves().items()}
    return {text: values[each] for text, each in images.items() if each in values}


def line_of(position: Position) -> str:
    """Return the line under which a book holds this position."""
    image = _first_image(position)
    return " ".join(image[move] for move in position.numbers)


def _first_image(position: Position) -> Sequence[str]:
    """Return the name of each move's image, under the symmetry that a book is written in."""
    return min(_images(), key=lambda image: [image[move] for move in position.numbers])


@functools.cache
def _images() -> list[list[str]]:
    return [
        [OURS.plain(9 * board + cell, 2) for board in symmetry for cell in symmetry]
        for symmetry in tables.symmetries(2).tolist()
    ]
