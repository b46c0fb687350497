"""`nmcs`: nested Monte Carlo search (Cazenave, 2009).

A level tries each legal move with a search one level down, plays the next move of the best game
that it has seen, and repeats. Level 0 is a playout.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from spielbaum.games.protocols import MOVE, Puzzle
from spielbaum.native import Array, Record, copies, copy_items, kernel, record
from spielbaum.searches.method import NO_SCORE, Ledger, Method, Searcher, book, extend
from spielbaum.searches.playouts import playout
from spielbaum.support.options import Choice, Number, Switch, option


class Nest(NamedTuple):
    """A state and a frame for each level, from 0 to the top."""

    states: Array
    frames: Array
    remember: bool
    tuned: bool


def new_frame(game: Puzzle) -> Record:
    return record(
        depth=0,  # The level's state is this many moves from the root.
        count=0,  # It has this many legal `moves`,
        tried=0,  # of which these are done.
        moves=np.zeros(game.max_moves, MOVE),
        score=NO_SCORE,  # The best game that the level has seen, from the root.
        length=0,
        line=np.zeros(game.max_length, MOVE),
    )


@kernel
def nmcs(game: Puzzle, ledger: Ledger, nest: Nest) -> bool:
    top = len(nest.frames) - 1
    while True:
        level, length = descend(game, ledger, nest)
        state = nest.states[level]
        length = playout(game, ledger, state, length, nest.tuned)
        score = game.score(state)
        pause = book(ledger, length, score)
        # Hand the game up through every level that it completes.
        level += 1
        while level <= top and digest(game, ledger, nest, level, score, length):
            score, length = game.score(nest.states[level]), nest.frames[level].depth
            level += 1
        if pause or level > top:
            return level > top


@kernel
def descend(game: Puzzle, ledger: Ledger, nest: Nest) -> tuple[int, int]:
    """Open searches down to level 0, or to a finished game. Return that level and its depth."""
    level = 1
    while level < len(nest.frames) - 1 and nest.frames[level].count == 0:
        level += 1
    frame = nest.frames[level]
    if frame.count == 0:  # Not even the top level has begun.
        game.copy(nest.states[level], ledger.root)
        frame.depth = 0
        list_moves(game, nest, level)
    while level > 0 and frame.count:
        depth, move = frame.depth, int(frame.moves[frame.tried])
        level -= 1
        game.copy(nest.states[level], nest.states[level + 1])
        extend(game, ledger, nest.states[level], depth, move)
        frame = nest.frames[level]
        frame.depth, frame.score = depth + 1, NO_SCORE
        if level > 0:
            list_moves(game, nest, level)
    return level, frame.depth


@kernel
def digest(game: Puzzle, ledger: Ledger, nest: Nest, level: int, score: int, length: int) -> bool:
    """Take the game in `ledger.line` as the result of one trial. True if the level has ended."""
    frame = nest.frames[level]
    if score > frame.score:
        frame.score, frame.length = score, length
        copy_items(frame.line, ledger.line, length)
    frame.tried += 1
    if frame.tried < frame.count:
        return False
    extend(game, ledger, nest.states[level], frame.depth, int(frame.line[frame.depth]))
    frame.depth += 1
    if not nest.remember:
        frame.score = NO_SCORE
    list_moves(game, nest, level)
    return bool(frame.count == 0)


@kernel
def list_moves(game: Puzzle, nest: Nest, level: int) -> None:
    frame = nest.frames[level]
    frame.count, frame.tried = game.moves(nest.states[level], frame.moves), 0


@dataclass(frozen=True)
class Nmcs(Method):
    """Nested Monte Carlo search."""

    name = "nmcs"
    level: int = option(2, Number(1, 8), "depth of nesting")
    remember: bool = option(True, Switch(), "follow the best game so far, not only the newest")
    policy: str = option("uniform", Choice("uniform", "tuned"), "how playouts choose moves")

    def searcher(self, game: Puzzle, ledger: Ledger) -> Searcher:
        return _NmcsSearcher(self, game, ledger)


class _NmcsSearcher(Searcher):
    def __init__(self, method: Nmcs, game: Puzzle, ledger: Ledger) -> None:
        self._frames = copies(new_frame(game), method.level + 1)
        states = copies(ledger.root, method.level + 1)
        nest = Nest(states, self._frames, method.remember, method.policy == "tuned")
        super().__init__(nmcs, game, ledger, nest)

    def restart(self, guide: Sequence[int] = (), score: int = NO_SCORE) -> None:
        self._frames["count"] = 0
        top = self._frames[-1]
        top.score, top.length, top.line[: len(guide)] = score, len(guide), guide
