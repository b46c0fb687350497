"""`matchbox`: Michie's machine. A box of beads for each position, and a colour for each move.

Positions that are images of each other share a box, and moves that lead to such positions share a
colour. The store holds only how far each count of beads has moved from its start.
"""

import functools
from collections import Counter, deque
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from spielbaum.core.game import Game, Position
from spielbaum.core.protocol import MOVE, Rules, State
from spielbaum.native import Array, bind, blanks, clone, kernel
from spielbaum.players.learner import Learner, LearningEngine
from spielbaum.players.store import Entry
from spielbaum.searches.player import Analysis, SearchRequest
from spielbaum.support.errors import InputError
from spielbaum.support.options import Choice, option

MOST_POSITIONS = 50_000
_MOST_BYTES = 2**27
# The beads of each colour on a side's first turns. Later turns have one.
_FIRST_BEADS = {"menace": (4, 3, 2), "punish": ()}
# The beads that a game adds, by its points.
_REWARDS = {"menace": {0: -1, 0.5: 1, 1: 3}, "punish": {0: -1, 0.5: 0, 1: 0}}


@kernel
def list_children(game: Rules, state: State, children: Array, moves: Array, keys: Array) -> int:
    """Write a state's moves, children and their keys, with its own key last. Return the count."""
    count = game.moves(state, moves)
    for index in range(count):
        game.copy(children[index], state)
        game.play(children[index], int(moves[index]))
        keys[index] = game.canonical_key(children[index])
    keys[-1] = game.canonical_key(state)
    return count


class Box(NamedTuple):
    """Whose box a position is, and on which of that side's turns it first comes up."""

    side: int
    turn: int


class BoxIndex:
    """All the boxes that a game needs. A position with one move needs none."""

    def __init__(self, game: Game) -> None:
        self._game = game
        start = game.begin().state()
        size = game.rules.max_moves
        self._children = blanks(start, size)
        self._keys = np.zeros(size + 1, np.int64)
        self._buffers = self._children, np.zeros(size, MOVE), self._keys
        self._list_children = bind(list_children, game.rules).compiled(start, *self._buffers)

    def colours(self, state: State) -> tuple[str, list[str]]:
        """Return a position's box, and the colour of each of its moves."""
        count = self._list_children(state, *self._buffers)
        return str(self._keys[-1]), [str(key) for key in self._keys[:count].tolist()]

    def boxes(self) -> dict[str, Box]:
        """Find every box, by a breadth-first search of the whole game."""
        game = self._game
        start = game.begin().state()
        limit = min(MOST_POSITIONS, _MOST_BYTES // start.dtype.itemsize)
        boxes = {}
        seen: set[str] = set()
        waiting = deque(
            [(start, (0, 0))]
        )  # Each state comes with the turns that each side has had.
        while waiting:
            state, turns = waiting.popleft()
            box, colours = self.colours(state)
            side = int(game.rules.to_move(state))
            if len(colours) > 1:
                boxes[box] = Box(side, turns[side])
            for colour, child in zip(colours, self._children, strict=False):
                if colour not in seen:
                    seen.add(colour)
                    waiting.append((clone(child), (turns[0] + 1 - side, turns[1] + side)))
            if len(seen) > limit:
                raise InputError(f"{game} has over {limit:,} positions: too many for matchboxes.")
        return boxes


@functools.cache
def _boxes_of(game: Game) -> dict[str, Box]:
    return BoxIndex(game).boxes()


@dataclass(frozen=True)
class Matchbox(Learner):
    """Michie's matchboxes, which learn any small game by moving beads."""

    name = "matchbox"
    scheme: str | None = option(None, Choice(*_REWARDS), "default: the store's, or else menace")

    def engine(self, game: Game, seed: int, threads: int = 1) -> LearningEngine:
        return _MatchboxEngine(self, game, seed)


class _MatchboxEngine(LearningEngine):
    def __init__(self, player: Matchbox, game: Game, seed: int) -> None:
        self._index = BoxIndex(game)
        self._boxes = _boxes_of(game)
        store = player.open_store(game, f"matchbox:{player.scheme or 'menace'}")
        super().__init__(store, player.learns, seed)
        self._scheme = store.learner.partition(":")[2]
        if self._scheme not in ([player.scheme] if player.scheme else _REWARDS):
            store.close()
            raise InputError(f"The store {store.path} follows the scheme {self._scheme}.")

    def answer(self, request: SearchRequest) -> Analysis:
        position = request.position
        box, colours = self._index.colours(position.state())
        beads = self._beads(box, colours)
        sharing = Counter(colours)
        weights = [beads[colour] / sharing[colour] for colour in colours]
        details = [{"beads": beads[colour]} for colour in colours]
        heat = {move: beads[colour] for move, colour in zip(position.moves, colours, strict=True)}
        return self.draw(request, weights, details, heat)

    def learn(self, position: Position, sides: Sequence[int]) -> None:
        for before, move in position.turns():
            box, colours = self._index.colours(before.state())
            if before.to_move not in sides or len(colours) == 1:
                continue
            drawn = colours[before.moves.index(move)]
            beads = self._beads(box, colours)
            change = _REWARDS[self._scheme][position.points(before.to_move)]
            changes = {drawn: max(change, -beads[drawn])}
            if sum(beads.values()) + changes[drawn] == 0:  # An empty box is filled as at first.
                changes = {colour: self._first_beads(box) - beads[colour] for colour in beads}
            for colour, change in changes.items():
                self.store.add(box, colour, change)

    def facts(self) -> dict[str, int]:
        counts = Counter(box.side for box in self._boxes.values())
        boxes = {"boxes_as_first": counts[0], "boxes_as_second": counts[1]}
        return super().facts() | boxes

    def _first_beads(self, box: str) -> int:
        counts = _FIRST_BEADS[self._scheme]
        turn = self._boxes[box].turn if box in self._boxes else len(counts)
        return counts[turn] if turn < len(counts) else 1

    def _beads(self, box: str, colours: list[str]) -> dict[str, int]:
        changes = self.store.entries(box)
        first = self._first_beads(box)
        return {colour: first + changes.get(colour, Entry()).score for colour in colours}
