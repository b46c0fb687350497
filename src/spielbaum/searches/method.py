"""What every puzzle method shares: its options, its bookkeeping, and how it is driven.

A method keeps all its state in arrays and has no recursion. So its kernel can return at any
playout, to report a better game or because it was stopped, and carry on when it is called again.
"""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, cast

import numpy as np

from spielbaum.games.protocols import MOVE, Puzzle, State
from spielbaum.native import (
    Array,
    Record,
    StopFlag,
    bind,
    copies,
    copy_items,
    kernel,
    record,
    stopped,
    unsigned,
)
from spielbaum.searches.strategy import Strategy
from spielbaum.support.errors import OutgrownError
from spielbaum.support.options import COUNT, Duration, option

NO_SCORE = -(2**62)
UNLIMITED = 2**62
TOO_LONG = "The game is longer than its max_length."


class Ledger(NamedTuple):
    """One thread's account of its search."""

    root: State
    rng: Record
    stop: Array
    tally: Record
    line: Array  # The game being played, from the root: `tally.length` moves.
    best: Array  # The best game so far: `tally.best_length` moves.


def new_ledger(game: Puzzle, root: State, rng: Record, stop: StopFlag, budget: int) -> Ledger:
    tally = record(playouts=0, budget=budget, length=0, best_length=0, best_score=NO_SCORE)
    line, best = (np.zeros(game.max_length, MOVE) for _ in range(2))
    return Ledger(copies(root, 1)[0], rng, stop.cell, tally, line, best)


@kernel
def extend(game: Puzzle, ledger: Ledger, state: State, length: int, move: int) -> None:
    """Play a move after `length` others. It is noted first, so that an outgrown game is kept."""
    if length >= game.max_length:
        raise OutgrownError(TOO_LONG)
    ledger.line[unsigned(length)] = move
    ledger.tally.length = length + 1
    game.play(state, move)


@kernel
def book(ledger: Ledger, length: int, score: int) -> bool:
    """Count a finished playout. True if the kernel should return once it has digested it."""
    tally = ledger.tally
    tally.playouts += 1
    if score > tally.best_score:
        tally.best_score, tally.best_length = score, length
        copy_items(ledger.best, ledger.line, length)
        return True
    return bool(tally.playouts >= tally.budget) or stopped(ledger.stop)


def _buffers_in(value: Any) -> Iterator[Array]:
    if isinstance(value, tuple):
        for item in value:
            yield from _buffers_in(item)
    elif isinstance(value, np.ndarray):
        yield value
    elif isinstance(value, np.void):
        yield cast(Array, value.base)  # The array of one that holds the record.


class Searcher(ABC):
    """A method at work on one thread."""

    state_version = 1  # Raise it when the buffers keep their shape but change their meaning.

    def __init__(self, search: Callable[..., bool], game: Puzzle, ledger: Ledger, *work: Any):
        self.ledger = ledger
        self._arguments = ledger, *work
        self._kernel = bind(search, game)
        self._kernel.prepare(*self._arguments)

    def advance(self) -> bool:
        """Search until there is something to report. True at the method's natural end."""
        return self._kernel(*self._arguments)

    def buffers(self) -> list[Array]:
        """All of its state."""
        return list(_buffers_in((self.ledger._replace(stop=np.zeros(0)), *self._arguments[1:])))

    def layout(self) -> str:
        """Only a searcher with the same layout can take over the buffers."""
        shapes = [(buffer.dtype.descr, buffer.shape) for buffer in self.buffers()]
        return f"{self.state_version}-{hashlib.sha256(repr(shapes).encode()).hexdigest()[:16]}"

    @abstractmethod
    def restart(self, guide: Sequence[int] = (), score: int = NO_SCORE) -> None:
        """Begin afresh, knowing only this game from the root and its score, if one is given."""


@dataclass(frozen=True)
class Method(Strategy, ABC):
    """A way to search a puzzle."""

    time: float | None = option(None, Duration(), "stop after this long")
    nodes: int | None = option(None, COUNT, "stop after this many playouts")

    @property
    def ends(self) -> bool:
        """Whether it comes to an end by itself."""
        return True

    def shared_by(self, threads: int) -> "Method":
        """What each of these threads is to run."""
        return self

    @abstractmethod
    def searcher(self, game: Puzzle, ledger: Ledger) -> Searcher:
        """Allocate and compile what one thread needs."""
