"""Playing from a game's opening book."""

import random

from spielbaum.searches.player import Analysis, Engine, MoveValue, SearchRequest
from spielbaum.searches.switching import SwitchingEngine

_MOST_SECONDS = 1.0  # A longer search would see as far as those that made the book.


def with_book(search: Engine, seed: int) -> Engine:
    """Return an engine that searches only where the book does not serve."""
    return SwitchingEngine([search, _BookEngine(seed)], _book_serves)


def _book_serves(request: SearchRequest) -> bool:
    """Return whether this is a move in a quick game. A count of nodes asks for a search."""
    limits = request.limits
    if request.thorough or limits.nodes or limits.depth:
        return False
    is_quick = limits.seconds is not None and limits.seconds <= _MOST_SECONDS
    return is_quick and bool(request.position.game.book_moves(request.position))


class _BookEngine(Engine):
    def __init__(self, seed: int) -> None:
        self.new_game(seed)

    def new_game(self, seed: int) -> None:
        self._rng = random.Random(seed)

    def answer(self, request: SearchRequest) -> Analysis:
        position = request.position
        values = position.game.book_moves(position)
        chosen = self._rng.choice(list(values))
        ordered = sorted(position.moves, key=lambda move: (move != chosen, move not in values))
        moves = tuple(MoveValue(move, values.get(move)) for move in ordered)
        return Analysis(position, moves, 0, 0, request.seconds)
