"""One thread's part in a run. It works in slices, here or on a cluster, and reports after each."""

import functools
import logging
import math
import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from spielbaum.core.game import Game, Position
from spielbaum.native import WORK_CLOCK, StopFlag, new_rng
from spielbaum.parallel.executor import close_actor
from spielbaum.runner import snapshot
from spielbaum.runner.snapshot import Snapshot
from spielbaum.searches.puzzle.buffers import size_of
from spielbaum.searches.puzzle.context import FoundGame, best_game, changed_top_games, new_context
from spielbaum.searches.puzzle.coordinator import Assignment, NestedSearcher
from spielbaum.searches.puzzle.method import Method
from spielbaum.support.errors import InputError, OutgrownError
from spielbaum.support.units import show_size

Gains = list[tuple[float, int]]  # The time and the merit of each improvement.
log = logging.getLogger("spielbaum")


class WorkOrder(NamedTuple):
    """What all the workers of a run are told."""

    root: Position
    method: Method
    target: int | None
    restart_from: FoundGame | None
    """The guide for each restart, or None if the worker stops at the method's natural end."""


@dataclass(frozen=True)
class WorkReport:
    """What a worker says after each slice."""

    playouts: int
    ended: bool
    """Whether the method has come to its end, or to that of its assignment."""
    best: FoundGame
    gains: Gains
    """Their times count from the beginning of the slice."""
    top_games: dict[int, FoundGame]
    """The best games by their family. It is empty unless they have changed."""
    ticket: int
    answer: Any
    outgrown: str | None
    seconds_compiling: float
    """How long its process has compiled since the worker was ready."""


class Worker:
    def __init__(self, order: WorkOrder, stop: StopFlag) -> None:
        rules = order.root.game.rules
        self._order = order
        self._stop = stop
        self._context = new_context(rules, order.root.state(), new_rng(0))
        self._searcher = order.method.searcher(rules, self._context)
        self._ended = False
        self._ticket = 0  # That of its assignment, if it works for a coordinator.
        self._compiling_before = _seconds_compiling()
        needed = size_of(self._searcher.state())
        if needed > (order.method.memory or needed):
            rounded_up = math.ceil(needed / 2**20) * 2**20
            raise InputError(
                f"{order.method.name} needs {show_size(rounded_up)} for each thread here. "
                "Give it more memory, or fewer threads."
            )

    def begin(self, seed: int, stream: int, guide: FoundGame, playouts: int) -> WorkReport:
        self._context.rng.counter = new_rng(seed, stream).counter
        self._context.counters.playouts = playouts
        self._searcher.restart(guide)
        return self._report([])

    def resume(self, saved: Snapshot) -> WorkReport | None:
        """Take over a saved state. Return None if it has another layout."""
        facts = saved.restore(self._searcher)
        if facts is None:
            return None
        self._ended = facts["ended"]
        self._ticket = facts["ticket"]
        self._context.top_games.changed = True
        return self._report([])

    def saved(self, facts: dict[str, Any]) -> Iterator[bytes]:
        own_facts = {"ended": self._ended, "ticket": self._ticket}
        return snapshot.pieces(self._searcher, facts | own_facts)

    def work(
        self, seconds: float, budget: int, assignment: Assignment | None, news: list[FoundGame]
    ) -> WorkReport:
        """Search for this long, or up to `budget` playouts in all, but for one at least."""
        self._searcher.take_in(news)
        nested = self._searcher if isinstance(self._searcher, NestedSearcher) else None
        if nested and assignment:
            nested.take_on(assignment.content)
            self._ended = False
            self._ticket = assignment.ticket
        self._context.counters.budget = budget
        gains = Gains()
        try:
            with self._stop.child_for(seconds) as stop:
                self._search(stop, gains)
        except OutgrownError as error:
            return self._report(gains, outgrown=str(error))
        answer = nested.answer() if nested and self._ticket and self._ended else None
        return self._report(gains, answer)

    def close(self) -> None:
        close_actor(self._searcher)

    def _search(self, stop: StopFlag, gains: Gains) -> None:
        order = self._order
        counters = self._context.counters
        began = WORK_CLOCK.now()
        while True:
            if self._ended and order.restart_from:
                self._searcher.restart(order.restart_from)
            before = counters.best_score
            self._ended = self._advance(stop)
            if counters.best_score > before:
                gains.append((WORK_CLOCK.now() - began, int(counters.best_score)))
            if stop or counters.playouts >= counters.budget:
                return
            if self._ended and not order.restart_from:
                return
            if order.target is not None and counters.best_score >= order.target:
                return

    def _advance(self, stop: StopFlag) -> bool:
        """Advance the method. If a user's game gets too long, drop it and begin again."""
        order = self._order
        try:
            return self._searcher.advance(stop)
        except OutgrownError:
            if order.root.game.is_built_in or order.restart_from is None:
                raise
        _say_that_games_are_dropped(order.root.game)
        self._context.counters.playouts += 1
        self._searcher.restart(max(order.restart_from, best_game(self._context)))
        return False

    def _report(self, gains: Gains, answer: Any = None, outgrown: str | None = None) -> WorkReport:
        context = self._context
        best = best_game(context)
        if outgrown and self._order.root.game.is_built_in:  # In Morpion each move is a gain.
            line = tuple(context.line[: context.counters.length].tolist())
            best = max(best, FoundGame(self._order.root.after(line).merit, line, finished=False))
        return WorkReport(
            playouts=int(context.counters.playouts),
            ended=self._ended,
            best=best,
            gains=gains,
            top_games=changed_top_games(context),
            ticket=self._ticket,
            answer=answer,
            outgrown=outgrown,
            seconds_compiling=_seconds_compiling() - self._compiling_before,
        )


def _seconds_compiling() -> float:
    """Return a clock that runs only while this process compiles."""
    return time.perf_counter() - WORK_CLOCK.now()


@functools.cache
def _say_that_games_are_dropped(game: Game) -> None:
    most = f"{game.rules.max_length:,}"
    log.warning("Some games go on beyond the max_length of %s moves, and are dropped.", most)
