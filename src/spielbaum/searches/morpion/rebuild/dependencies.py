"""The dependencies between a game's moves: a move needs the moves that made its line's dots."""

import numpy as np

from spielbaum.games.morpion.rules import Morpion
from spielbaum.games.morpion.tracks import HORIZONTAL
from spielbaum.native import Record, kernel, scratch, unsigned

_LONGEST_LINE = 6


@kernel
def number_at(board: Record, line: int, place: int) -> int:
    """Return the number of the move that made a line's dot at this place, or else 0."""
    return int(board.number[HORIZONTAL[unsigned(line + place)]])


@kernel
def maker_of(game: Morpion, board: Record, line: int) -> int:
    """Return the last move that put a dot on a line. For a line of the game, that is its own."""
    last = 0
    for place in range(game.length):
        last = max(last, number_at(board, line, place))
    return last


@kernel
def depends(board: Record, move: int, on: int) -> int:
    """Return 1 if `move` depends on the move `on`, or else 0. A move depends on itself."""
    return int(board.needs[unsigned(move), unsigned(on >> 6)]) >> (on & 63) & 1


@kernel
def refresh(game: Morpion, board: Record, last: int) -> None:
    """Work out what each move depends on, as far as move `last`."""
    needs = board.needs
    makers = scratch(_LONGEST_LINE, np.int64)
    for index in range(board.fresh, last + 1):
        line = int(board.moves[unsigned(index)]) & 0xFFFF
        for place in range(game.length):
            maker = number_at(board, line, place)
            makers[place] = 0 if maker == index else maker
        for word in range(needs.shape[1]):
            needed = int(word == index >> 6) << (index & 63)
            for place in range(game.length):
                needed |= needs[unsigned(makers[place]), word]
            needs[unsigned(index), word] = needed
    board.fresh = max(board.fresh, last + 1)


@kernel
def dots_lost(
    game: Morpion, board: Record, line: int, one: int, two: int, three: int
) -> tuple[int, int]:
    """Return how many dots a line loses if these moves go, and if just one, the move making it."""
    count = displaced = 0
    for place in range(game.length):
        maker = number_at(board, line, place)
        lost = (
            depends(board, maker, one) | depends(board, maker, two) | depends(board, maker, three)
        )
        count += lost
        displaced |= maker & -lost
    return count, displaced
