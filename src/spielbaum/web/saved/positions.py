"""The positions at the nodes of saved games."""

import threading

from cachetools import LRUCache

from spielbaum.api.beginning_again import beginning_again
from spielbaum.core.game import Position
from spielbaum.web.catalog import WebCatalog
from spielbaum.web.saved.game import SavedGame
from spielbaum.web.saved.move_tree import START, Turn

_KEPT = 400
_LEAST_STRIDE = 12
_MOST_STRIDES = 25


class Positions:
    """A cache of positions. A missing one is replayed from the nearest that is at hand."""

    def __init__(self, catalog: WebCatalog) -> None:
        self._catalog = catalog
        self._lock = threading.Lock()
        self._kept: LRUCache[tuple[str, int], Position] = LRUCache(_KEPT)

    @beginning_again
    def at(self, saved: SavedGame, node: int) -> Position:
        path = [START, *saved.moves.path_to(node)]
        done, position = self._nearest(saved, path)
        # Some positions on the way are kept too, so that stepping back is quick.
        stride = max(_LEAST_STRIDE, len(path) // _MOST_STRIDES)
        for first in range(done + 1, len(path), stride):
            nodes = path[first : first + stride]
            position, illegal = position.follow(saved.moves[each].move for each in nodes)
            if illegal:
                raise illegal
            self.keep(saved, nodes[-1], position)
        return position

    def keep(self, saved: SavedGame, node: int, position: Position) -> None:
        """Keep the position of a stored node. Any other node's number may yet be given away."""
        with self._lock:
            self._kept[saved.tree, node] = position

    def _nearest(self, saved: SavedGame, path: list[int]) -> tuple[int, Position]:
        with self._lock:
            for index in reversed(range(len(path))):
                position = self._kept.get((saved.tree, path[index]))
                if position is not None and not position.game.is_outdated:
                    return index, position
        start = self._catalog.game(saved.game, saved.options).begin(saved.start)
        self.keep(saved, START, start)
        return 0, start


def turns_between(position: Position, later: Position) -> list[Turn]:
    moves = later.history[len(position.history) :]
    turns = []
    for index, move in enumerate(moves):
        if index and position.game.traits.has_players:
            position = position.follow(moves[index - 1 : index])[0]
        turns.append((move, position.to_move))
    return turns
