"""`nmcs`: nested Monte Carlo search (Cazenave, 2009).

A level tries each legal move with a search one level down, plays the next move of the best game
that it has seen, and repeats. Level 0 is a playout.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from spielbaum.core.protocol import MOVE, Rules, State
from spielbaum.native import Array, Record, copies, copy_items, kernel, record
from spielbaum.searches.puzzle.context import (
    NO_GAME,
    NO_SCORE,
    Context,
    FoundGame,
    count_playout,
    extend,
)
from spielbaum.searches.puzzle.coordinator import (
    Assignment,
    Coordinator,
    NestedMethod,
    NestedSearcher,
)
from spielbaum.searches.puzzle.playouts import playout
from spielbaum.support.options import Choice, Switch, option


class Levels(NamedTuple):
    """A state and a frame for each level, from 0 to the top."""

    states: Array
    frames: Array
    remember: bool
    tuned: bool


def new_frame(game: Rules) -> Record:
    return record(
        given=0,  # The top level begins with this many moves of its `line`.
        depth=0,  # The level's state is this many moves from the root.
        count=0,  # It has this many legal `moves`.
        tried=0,  # So many of them are done.
        moves=np.zeros(game.max_moves, MOVE),
        score=NO_SCORE,  # The rest is the best game that the level has seen, from the root.
        length=0,
        line=np.zeros(game.max_length, MOVE),
    )


@kernel
def nmcs(game: Rules, context: Context, levels: Levels) -> bool:
    top = len(levels.frames) - 1
    while True:
        level, length = descend(game, context, levels)
        state = levels.states[level]
        length = playout(game, context, state, length, levels.tuned)
        score = game.score(state)
        pause = count_playout(game, context, state, length)
        # Hand the game up through every level that it completes.
        level += 1
        while level <= top and take_result(game, context, levels, level, score, length):
            score = game.score(levels.states[level])
            length = levels.frames[level].depth
            level += 1
        if pause or level > top:
            return level > top


@kernel
def descend(game: Rules, context: Context, levels: Levels) -> tuple[int, int]:
    """Open searches down to level 0, or to a finished game. Return that level and its depth."""
    level = 1
    while level < len(levels.frames) - 1 and levels.frames[level].count == 0:
        level += 1
    frame = levels.frames[level]
    if frame.count == 0:  # Not even the top level has begun.
        game.copy(levels.states[level], context.root)
        for index in range(frame.given):
            extend(game, context, levels.states[level], index, int(frame.line[index]))
        frame.depth = frame.given
        list_moves(game, levels, level)
    while level > 0 and frame.count:
        depth = frame.depth
        move = int(frame.moves[frame.tried])
        level -= 1
        game.copy(levels.states[level], levels.states[level + 1])
        extend(game, context, levels.states[level], depth, move)
        frame = levels.frames[level]
        frame.depth = depth + 1
        frame.score = NO_SCORE
        if level > 0:
            list_moves(game, levels, level)
    return level, frame.depth


@kernel
def take_result(
    game: Rules, context: Context, levels: Levels, level: int, score: int, length: int
) -> bool:
    """Take `context.line` as the result of one trial, and return whether the level has ended."""
    frame = levels.frames[level]
    if score > frame.score:
        frame.score = score
        frame.length = length
        copy_items(frame.line, context.line, length)
    frame.tried += 1
    if frame.tried < frame.count:
        return False
    extend(game, context, levels.states[level], frame.depth, int(frame.line[frame.depth]))
    frame.depth += 1
    if not levels.remember:
        frame.score = NO_SCORE
    list_moves(game, levels, level)
    return bool(frame.count == 0)


@kernel
def list_moves(game: Rules, levels: Levels, level: int) -> None:
    frame = levels.frames[level]
    frame.count = game.moves(levels.states[level], frame.moves)
    frame.tried = 0


@dataclass(frozen=True)
class Nmcs(NestedMethod):
    """Nested Monte Carlo search."""

    name = "nmcs"
    remember: bool = option(True, Switch(), "follow the best game so far, not only the newest")
    policy: str = option("uniform", Choice("uniform", "tuned"), "how playouts choose moves")

    def searcher(self, game: Rules, context: Context) -> NestedSearcher:
        return _NmcsSearcher(self, game, context)

    def coordinator(self, game: Rules, root: State) -> Coordinator:
        return _NmcsCoordinator(game, root, self.remember)


class _NmcsSearcher(NestedSearcher):
    def __init__(self, method: Nmcs, game: Rules, context: Context) -> None:
        self._game = game
        self._frames = copies(new_frame(game), method.level + 1)
        self._states = copies(context.root, method.level + 1)
        levels = Levels(self._states, self._frames, method.remember, method.policy == "tuned")
        super().__init__(nmcs, game, context, levels)

    def restart(self, guide: FoundGame = NO_GAME) -> None:
        self._frames["count"] = self._frames["given"] = 0
        top = self._frames[-1]
        top.score = guide.merit
        top.length = len(guide.line)
        top.line[: top.length] = guide.line

    def take_on(self, content: Sequence[int]) -> None:
        self.restart(FoundGame(NO_SCORE, tuple(content)))
        self._frames[-1].given = len(content)

    def answer(self) -> tuple[int, list[int]]:
        line = self.context.line[: self.context.counters.length].tolist()
        return int(self._game.score(self._states[-1])), line


class _NmcsCoordinator(Coordinator):
    """An assignment is the moves so far, and one more to try."""

    def __init__(self, game: Rules, root: State, remember: bool) -> None:
        super().__init__()
        self._game = game
        self._root = root
        self._remember = remember
        self._state = copies(root, 1)[0]
        self._frame = new_frame(game)
        # The ticket of the first legal move, and for each move how often it has been given out.
        self._tickets = record(first=1, issued=np.zeros(game.max_moves))

    def state(self) -> tuple[Any, ...]:
        return self._state, self._frame, self._tickets

    def restart(self, guide: FoundGame = NO_GAME) -> None:
        frame = self._frame
        frame.depth = 0
        frame.score = guide.merit
        frame.line[: len(guide.line)] = guide.line
        self._game.copy(self._state, self._root)
        self._list_moves()

    def assignment(self) -> Assignment:
        index = int(np.argmin(self._tickets.issued[: self._frame.count]))
        self._tickets.issued[index] += 1
        return Assignment(int(self._tickets.first) + index, self._trial(index))

    def wants(self, ticket: int) -> bool:
        index = ticket - self._tickets.first
        return bool(0 <= index < self._frame.count and self._tickets.issued[index] != np.inf)

    def take_answer(self, ticket: int, answer: tuple[int, list[int]]) -> bool:
        frame = self._frame
        index = ticket - self._tickets.first
        score, line = answer
        if line[: frame.depth + 1] != self._trial(index):
            return False  # The worker's checkpoint was newer than ours.
        if score > frame.score:
            frame.score = score
            frame.line[: len(line)] = line
        self._tickets.issued[index] = np.inf
        frame.tried += 1
        if frame.tried == frame.count:
            self._game.play(self._state, int(frame.line[frame.depth]))
            frame.depth += 1
            if not self._remember:
                frame.score = NO_SCORE
            self._list_moves()
        return bool(frame.count == 0)

    def _trial(self, index: int) -> list[int]:
        frame = self._frame
        return [*frame.line[: frame.depth].tolist(), int(frame.moves[index])]

    def _list_moves(self) -> None:
        frame = self._frame
        self._tickets.first += frame.count
        self._tickets.issued[:] = 0
        frame.count = self._game.moves(self._state, frame.moves)
        frame.tried = 0
