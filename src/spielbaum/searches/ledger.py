"""One thread's account of its search: the game in hand, the best one, and the runners-up."""

from typing import NamedTuple

import numpy as np

from spielbaum.games.protocols import MOVE, Puzzle, State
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
)
from spielbaum.support.errors import OutgrownError

NO_SCORE = -(2**62)
UNLIMITED = 2**62
TOO_LONG = "The game is longer than its max_length."
_SHELF = 24  # More than a run keeps in the end, since some may be mirror images of others.


class Ledger(NamedTuple):
    root: State
    rng: Record
    stop: Array
    tally: Record
    line: Array  # The game being played, from the root: `tally.length` moves.
    best: Array  # The best game so far: `tally.best_length` moves.
    shelf: Record  # The best games, one of each family. A new one must score above its `bar`.


def new_ledger(game: Puzzle, root: State, rng: Record, budget: int = UNLIMITED) -> Ledger:
    tally = record(playouts=0, budget=budget, length=0, best_length=0, best_score=NO_SCORE)
    line, best = (np.zeros(game.max_length, MOVE) for _ in range(2))
    shelf = blank(
        bar=np.int64,
        changed=np.bool_,
        **dict.fromkeys(("families", "scores", "lengths"), (np.int64, _SHELF)),
        lines=(MOVE, (_SHELF, game.max_length)),
    )
    shelf.bar = shelf.scores[:] = NO_SCORE
    return Ledger(copies(root, 1)[0], rng, StopFlag().cell, tally, line, best, shelf)


def share_of(budget: int, thread: int, threads: int) -> int:
    """The shares add up to the budget, and the first threads get the remainder."""
    return (budget + threads - 1 - thread) // threads


@kernel
def extend(game: Puzzle, ledger: Ledger, state: State, length: int, move: int) -> None:
    """Play a move after `length` others. It is noted first, so that an outgrown game is kept."""
    if length >= game.max_length:
        raise OutgrownError(TOO_LONG)
    ledger.line[unsigned(length)] = move
    ledger.tally.length = length + 1
    game.play(state, move)


@kernel
def book(game: Puzzle, ledger: Ledger, state: State, length: int) -> bool:
    """Count a finished playout. True if the kernel should return once it has digested it."""
    score = game.score(state)
    ledger.tally.playouts += 1
    if score > ledger.shelf.bar and note(
        ledger, length, score, family(game, ledger, state, length)
    ):
        return True
    return is_time_to_pause(ledger)


@kernel
def is_time_to_pause(ledger: Ledger) -> bool:
    return bool(ledger.tally.playouts >= ledger.tally.budget) or stopped(ledger.stop)


@kernel
def family(game: Puzzle, ledger: Ledger, state: State, length: int) -> int:
    """The game's own key for the finished game in hand, or else one of its set of moves."""
    key = game.family(state)
    if key == 0:
        for index in range(length):
            key += mix(int(ledger.line[index]) + 1)
    return key


@kernel
def note(ledger: Ledger, length: int, score: int, family: int) -> bool:
    """Keep the game in hand, which scores above the bar. True if it is the best so far."""
    shelf, tally = ledger.shelf, ledger.tally
    place = int(np.argmin(shelf.scores))
    for index in range(_SHELF):
        place = index if shelf.families[index] == family else place
    if score > shelf.scores[place]:
        shelf.families[place], shelf.scores[place], shelf.lengths[place] = family, score, length
        copy_items(shelf.lines[place], ledger.line, length)
        shelf.bar, shelf.changed = shelf.scores[np.argmin(shelf.scores)], True
    if score <= tally.best_score:
        return False
    tally.best_score, tally.best_length = score, length
    copy_items(ledger.best, ledger.line, length)
    return True
