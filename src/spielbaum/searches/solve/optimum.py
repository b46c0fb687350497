"""A puzzle's proven optimum, by depth-first branch and bound.

A position is skipped if its `bound` cannot beat the best game, or if it has been met before with
the same score. The search keeps its path in arrays, so a game may be of any length.
"""

from typing import NamedTuple

import numpy as np

from spielbaum.core.game import Position
from spielbaum.core.protocol import MOVE, TOO_LONG, Rules
from spielbaum.native import (
    Array,
    Record,
    StopFlag,
    bind,
    blank,
    copy_items,
    kernel,
    mix,
    shift_right,
    stack_of,
    stopped,
    unsigned,
)
from spielbaum.searches.minimax.transposition_table import new_table
from spielbaum.searches.puzzle.context import NO_GAME, FoundGame
from spielbaum.support.errors import OutgrownError

_BUCKET = 4  # So many slots of `seen` may hold a key.


class Walk(NamedTuple):
    states: Array
    path: Record
    seen: Array  # The keys of the positions that were met. Forgetting one only costs time.


@kernel
def explore(game: Rules, walk: Walk, stop: Array) -> bool:
    """Search on until `stop` is set, and return whether every position is dealt with."""
    path = walk.path
    while path.depth >= 0 and not stopped(stop):
        depth = int(path.depth)
        if path.tried[depth] == path.counts[depth]:
            path.depth -= 1
            continue
        if depth == game.max_length:
            raise OutgrownError(TOO_LONG)
        move = path.line[depth] = path.moves[depth, path.tried[depth]]
        path.tried[depth] += 1
        path.nodes += 1
        child = walk.states[depth + 1]
        game.copy(child, walk.states[depth])
        game.play(child, int(move))
        if game.bound(child) > path.best_score and _is_new(game, walk, depth + 1):
            _enter(game, walk, depth + 1)
    return bool(path.depth < 0)


@kernel
def _enter(game: Rules, walk: Walk, depth: int) -> None:
    """List the moves of the position at this depth, and keep it if it ends the best game."""
    path = walk.path
    state = walk.states[depth]
    path.counts[depth] = game.moves(state, path.moves[depth])
    path.tried[depth] = 0
    path.depth = depth
    path.deepest = max(path.deepest, depth)
    if path.counts[depth] == 0 and game.score(state) > path.best_score:
        path.best_score = game.score(state)
        path.best_length = depth
        copy_items(path.best, path.line, depth)


@kernel
def _is_new(game: Rules, walk: Walk, depth: int) -> bool:
    """Note the position at this depth, and return whether it has not been met before."""
    state = walk.states[depth]
    seen = walk.seen
    key = mix(mix(game.canonical_key(state)) ^ game.score(state)) or 1
    first = (shift_right(key, 32) * (len(seen) // _BUCKET) >> 32) * _BUCKET
    for slot in range(first, first + _BUCKET):
        if seen[unsigned(slot)] == key:
            return False
        if seen[unsigned(slot)] == 0:
            seen[unsigned(slot)] = key
            return True
    seen[unsigned(first + (walk.path.nodes & _BUCKET - 1))] = key
    return True


class OptimumSearch:
    """The search and its buffers. Any thread may read its progress."""

    def __init__(self, root: Position, memory: int, best: FoundGame = NO_GAME) -> None:
        """Set up a search for games that beat `best`."""
        rules = root.game.rules
        moves = list(root.numbered_moves())
        plies = rules.max_length + 1
        self._path = blank(
            **dict.fromkeys(("depth", "deepest", "nodes", "best_score", "best_length"), np.int64),
            **dict.fromkeys(("counts", "tried", "line", "best"), (MOVE, plies)),
            moves=(MOVE, (plies, rules.max_moves)),
        )
        self._path.best_score = best.merit
        self._given = best
        self._path.counts[0] = len(moves)
        self._path.moves[0, : len(moves)] = moves
        self._walk = Walk(stack_of(root.state(), plies), self._path, new_table(memory))
        self._explore = bind(explore, rules).compiled(self._walk, StopFlag().cell)

    def run(self, stop: StopFlag) -> bool:
        return self._explore(self._walk, stop.cell)

    @property
    def best(self) -> FoundGame:
        if self._path.best_score == self._given.merit:
            return self._given
        line = self._path.best[: self._path.best_length]
        return FoundGame(int(self._path.best_score), tuple(line.tolist()))

    @property
    def nodes(self) -> int:
        return int(self._path.nodes)

    @property
    def depth(self) -> int:
        return int(self._path.deepest)
