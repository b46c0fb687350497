"""The best distinct games of a search. A mirror image or a rotation is the same game."""

import threading
from collections.abc import Mapping

from spielbaum.games.position import Position
from spielbaum.runs.seat import Find
from spielbaum.support.errors import GameError

SIZE = 10
_CANDIDATES = 4 * SIZE


def replayed(root: Position, find: Find, *, finished: bool = True) -> Position:
    """A game that compiled code has found, checked by the plain rules."""
    position = root.after(find.line)
    if position.score != find.score or (finished and not position.over):
        raise GameError(
            f"Compiled and plain rules disagree on how a game of {position.game} ends. "
            "`spielbaum check` can tell where."
        )
    return position


class Gallery:
    """Any thread may add to it. Games are replayed only when somebody looks."""

    def __init__(self, root: Position) -> None:
        self._root, self._lock = root, threading.Lock()
        self._finds: dict[int, Find] = {}

    def add(self, by_family: Mapping[int, Find]) -> None:
        with self._lock:
            for family, find in by_family.items():
                if family not in self._finds or find.score > self._finds[family].score:
                    self._finds[family] = find
            ranked = sorted(self._finds.items(), key=lambda item: -item[1].score)
            self._finds = dict(ranked[:_CANDIDATES])

    def games(self, *known: Position) -> tuple[Position, ...]:
        """The best first. `known` games compete with those that were added, and win ties."""
        with self._lock:
            finds = list(self._finds.values())
        distinct: dict[object, Position] = {}
        candidates: list[Position | Find] = [*known, *finds]
        for each in sorted(candidates, key=lambda each: -each.score):
            game = replayed(self._root, each) if isinstance(each, Find) else each
            distinct.setdefault(game.game.likeness(game), game)
            if len(distinct) == SIZE:
                break
        return tuple(distinct.values())
