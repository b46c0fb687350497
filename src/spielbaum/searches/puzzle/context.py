"""What a puzzle's kernel is given on each thread: the current game, and the best ones so far."""

from typing import NamedTuple

import numpy as np

from spielbaum.core.game import Position
from spielbaum.core.protocol import MOVE, TOO_LONG, Rules, State
from spielbaum.native import (
    Array,
    Record,
    StopFlag,
    blank,
    copies,
    copy_items,
    kernel,
    mix,
    record,
    stopped,
    unsigned,
    wrapping_add,
)
from spielbaum.searches.budget import UNLIMITED
from spielbaum.support.errors import OutgrownError

NO_SCORE = -(2**62)
_TOP_GAMES = 24  # More than a run keeps in the end, since some may be mirror images of others.


class FoundGame(NamedTuple):
    """A game as its merit and its moves from the search's root. Nobody has checked it yet."""

    merit: int
    line: tuple[int, ...]
    finished: bool = True  # False if it has outgrown its board.

    @classmethod
    def of(cls, game: Position, root: Position) -> "FoundGame":
        return cls(game.merit, game.numbers[len(root.history) :])


NO_GAME = FoundGame(NO_SCORE, ())


class Context(NamedTuple):
    root: State
    rng: Record
    stop: Array
    counters: Record
    line: Array  # The game being played, from the root: `counters.length` moves.
    best: Array  # The best game so far: `counters.best_length` moves.
    top_games: Record  # The best game of each family. A new one must beat its `threshold`.


def new_context(game: Rules, root: State, rng: Record, budget: int = UNLIMITED) -> Context:
    counters = record(playouts=0, budget=budget, length=0, best_length=0, best_score=NO_SCORE)
    line = np.zeros(game.max_length, MOVE)
    best = np.zeros(game.max_length, MOVE)
    top_games = blank(
        threshold=np.int64,
        changed=np.bool_,
        families=(np.int64, _TOP_GAMES),
        scores=(np.int64, _TOP_GAMES),
        lengths=(np.int64, _TOP_GAMES),
        lines=(MOVE, (_TOP_GAMES, game.max_length)),
    )
    top_games.threshold = top_games.scores[:] = NO_SCORE
    return Context(copies(root, 1)[0], rng, StopFlag().cell, counters, line, best, top_games)


def best_game(context: Context) -> FoundGame:
    line = context.best[: context.counters.best_length]
    return FoundGame(int(context.counters.best_score), tuple(line.tolist()))


def changed_top_games(context: Context) -> dict[int, FoundGame]:
    """Return the best games by family, or none if none has changed since the last call."""
    top = context.top_games
    if not top.changed:
        return {}
    top.changed = False
    rows = zip(top.families, top.scores, top.lines, top.lengths, strict=True)
    return {
        int(family): FoundGame(int(score), tuple(line[:length].tolist()))
        for family, score, line, length in rows
        if score != NO_SCORE
    }


@kernel
def extend(game: Rules, context: Context, state: State, length: int, move: int) -> None:
    """Play a move after `length` others. It is noted first, so that an outgrown game is kept."""
    if length >= game.max_length:
        raise OutgrownError(TOO_LONG)
    context.line[unsigned(length)] = move
    context.counters.length = length + 1
    game.play(state, move)


@kernel
def count_playout(game: Rules, context: Context, state: State, length: int) -> bool:
    """Count a finished playout, and keep it if it is good.

    Return True if the kernel should return once it has learnt from the playout.
    """
    score = game.score(state)
    context.counters.playouts += 1
    if score > context.top_games.threshold:
        key = family(game, context, state, length)
        if keep_game(context, length, score, key):
            return True
    return is_time_to_pause(context)


@kernel
def is_time_to_pause(context: Context) -> bool:
    return bool(context.counters.playouts >= context.counters.budget) or stopped(context.stop)


@kernel
def family(game: Rules, context: Context, state: State, length: int) -> int:
    """Return the game's own key for the family of a finished game, or else a hash of its moves."""
    key = game.family(state)
    if key == 0:
        for index in range(length):
            key = wrapping_add(key, mix(int(context.line[index]) + 1))
    return key


@kernel
def keep_game(context: Context, length: int, score: int, family: int) -> bool:
    """Keep the current game, which beats the threshold. Return whether it is the best so far."""
    top_games = context.top_games
    counters = context.counters
    place = index_of_least(top_games.scores)
    for index in range(_TOP_GAMES):
        place = index if top_games.families[index] == family else place
    if score > top_games.scores[place]:
        top_games.families[place] = family
        top_games.scores[place] = score
        top_games.lengths[place] = length
        copy_items(top_games.lines[place], context.line, length)
        top_games.threshold = top_games.scores[index_of_least(top_games.scores)]
        top_games.changed = True
    if score <= counters.best_score:
        return False
    counters.best_score = score
    counters.best_length = length
    copy_items(context.best, context.line, length)
    return True


@kernel
def index_of_least(values: Array) -> int:
    """Do as `np.argmin` does, which would make the compiler load all that it knows of NumPy."""
    least = 0
    for index in range(len(values)):
        least = index if values[index] < values[least] else least
    return least
