"""Count move sequences, or distinct positions, to test a game's rules."""

from typing import NamedTuple

import numpy as np

from spielbaum.core.game import Position
from spielbaum.core.protocol import MOVE, Rules
from spielbaum.native import Array, StopFlag, bind, kernel, mix, stack_of, stopped
from spielbaum.support.errors import OutgrownError

LARGEST_TABLE = 2**27  # So many keys take 1 GB, and serve up to 100 million positions.


class Walk(NamedTuple):
    """The buffers of a count. Row i is for the positions after i moves, and their children."""

    states: Array
    moves: Array
    counts: Array
    stop: Array
    earlier: Array  # With `repetitions`, the scrambled keys of the positions before the root.


@kernel
def perft(game: Rules, walk: Walk, ply: int) -> int:
    """Count the move sequences from the position at this ply."""
    if game.repetitions and occurrences(game, walk, ply) >= game.repetitions:
        return 0
    count = game.moves(walk.states[ply], walk.moves[ply])
    walk.counts[ply] += count
    if ply + 1 < len(walk.counts) and not stopped(walk.stop):
        for index in range(count):
            step(game, walk, ply, index)
            perft(game, walk, ply + 1)
    return 0


@kernel
def occurrences(game: Rules, walk: Walk, ply: int) -> int:
    """Return how often the position at this ply has occurred in its game."""
    key = mix(game.key(walk.states[ply]))
    count = 1
    for index in range(len(walk.earlier)):
        count += walk.earlier[index] == key
    for above in range(ply):
        count += mix(game.key(walk.states[above])) == key
    return count


@kernel
def distinct_perft(game: Rules, walk: Walk, seen: Array, symmetry: bool, ply: int) -> bool:
    """Count the positions that are new at their ply. Return false if `seen` grows too full."""
    if ply == len(walk.counts) or stopped(walk.stop):
        return True
    for index in range(game.moves(walk.states[ply], walk.moves[ply])):
        step(game, walk, ply, index)
        child = walk.states[ply + 1]
        key = game.canonical_key(child) if symmetry else game.key(child)
        if insert(seen, mix(mix(key) ^ ply)):
            walk.counts[ply] += 1
            if 4 * walk.counts.sum() > 3 * len(seen):
                return False
            if not distinct_perft(game, walk, seen, symmetry, ply + 1):
                return False
    return True


@kernel
def step(game: Rules, walk: Walk, ply: int, index: int) -> None:
    """Make the child that the move of this index leads to."""
    game.copy(walk.states[ply + 1], walk.states[ply])
    game.play(walk.states[ply + 1], int(walk.moves[ply, index]))


@kernel
def insert(table: Array, key: int) -> bool:
    """Add a key to an open-addressed set in which 0 means empty. Return whether it is new."""
    key = key or 1
    slot = key & len(table) - 1
    while table[slot] != 0:
        if table[slot] == key:
            return False
        slot = slot + 1 & len(table) - 1
    table[slot] = key
    return True


class Counter:
    """One count. It compiles on creation, so that `count` can run off the main thread."""

    def __init__(self, root: Position, depth: int, distinct: bool, symmetry: bool):
        game = root.game.rules
        past = root.turns() if game.repetitions else ()
        earlier = np.array([mix(position.ask("key")) for position, _ in past], np.int64)
        self.stop = StopFlag()
        moves = np.zeros((depth, game.max_moves), MOVE)
        counts = np.zeros(depth, np.int64)
        self._walk = Walk(stack_of(root.state(), depth + 1), moves, counts, self.stop.cell, earlier)
        self._game = game
        self._distinct = distinct
        self._symmetry = symmetry
        if distinct:
            bind(distinct_perft, game).prepare(self._walk, counts, symmetry, 0)
        else:
            bind(perft, game).prepare(self._walk, 0)

    def count(self) -> list[int]:
        """Return the count for each depth from 1."""
        if self._distinct:
            self._count_distinct()
        else:
            bind(perft, self._game)(self._walk, 0)
        return [int(count) for count in self._walk.counts]

    def _count_distinct(self) -> None:
        count = bind(distinct_perft, self._game)
        size = 2**18
        while not count(self._walk, np.zeros(size, np.int64), self._symmetry, 0):
            if size == LARGEST_TABLE:
                raise OutgrownError("There are more than 100 million distinct positions.")
            size *= 8
            self._walk.counts[:] = 0
