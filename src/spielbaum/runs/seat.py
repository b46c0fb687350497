"""One thread's part in a run. It works in slices, here or on a cluster, and reports after each."""

import time
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from spielbaum.games.position import Position
from spielbaum.native import StopFlag, new_rng
from spielbaum.runs import snapshot
from spielbaum.runs.snapshot import Snapshot
from spielbaum.searches.buffers import size_of
from spielbaum.searches.ledger import NO_SCORE, new_ledger
from spielbaum.searches.method import Method
from spielbaum.searches.team import Assignment, Helper
from spielbaum.support.errors import InputError, OutgrownError
from spielbaum.support.units import show_size


class Find(NamedTuple):
    """A game as its score and its moves from the search's root. Nobody has checked it yet."""

    score: int
    line: tuple[int, ...]

    @classmethod
    def of(cls, game: Position, root: Position) -> "Find":
        return cls(game.score, game.numbers[len(root.history) :])


NOTHING = Find(NO_SCORE, ())


class Brief(NamedTuple):
    """All that a seat needs to know."""

    root: Position
    method: Method
    seed: int
    stream: int
    budget: int
    target: int | None
    restarts: bool
    guide: Find


@dataclass(frozen=True)
class Report:
    playouts: int
    ended: bool
    """Whether the method has come to its end, or a helper to that of its assignment."""
    best: Find
    gains: list[tuple[float, int]]
    """Each better score, with its time since the slice began."""
    shelf: dict[int, Find]
    """The best games by family, if they have changed."""
    ticket: int
    answer: Any
    outgrown: str | None


class Seat:
    def __init__(self, brief: Brief, stop: StopFlag) -> None:
        rules, rng = brief.root.game.rules, new_rng(brief.seed, brief.stream)
        self._brief, self._stop = brief, stop
        self._ledger = new_ledger(rules, brief.root.state(), rng, brief.budget)
        self._searcher = brief.method.searcher(rules, self._ledger)
        self._ended, self._ticket = False, 0
        needed = size_of(self._searcher.state())
        if needed > (brief.method.memory or needed):
            raise InputError(
                f"{brief.method.name} needs {show_size(-(-needed // 2**20) * 2**20)} for each "
                "thread here. Give it more memory, or fewer threads."
            )

    def begin(self, guide: Find, playouts: int) -> Report:
        self._ledger.tally.playouts = playouts
        self._searcher.restart(guide.line, guide.score)
        return self._report([])

    def resume(self, saved: Snapshot) -> Report | None:
        """None if the state has another layout."""
        facts = saved.restore(self._searcher)
        if facts is None:
            return None
        self._ended, self._ticket = facts["ended"], facts["ticket"]
        self._ledger.tally.budget, self._ledger.shelf.changed = self._brief.budget, True
        return self._report([])

    def saved(self, facts: dict[str, Any]) -> Iterator[bytes]:
        return snapshot.pieces(
            self._searcher, facts | {"ended": self._ended, "ticket": self._ticket}
        )

    def work(self, seconds: float, assignment: Assignment | None = None) -> Report:
        """Search for this long at most, but for one playout at least."""
        helper = self._searcher if isinstance(self._searcher, Helper) else None
        if helper and assignment:
            helper.take_on(assignment.content)
            self._ended, self._ticket = False, assignment.ticket
        stop, gains = self._stop.child(), list[tuple[float, int]]()
        timer = stop.set_after(seconds)
        try:
            self._search(stop, gains)
        except OutgrownError as error:
            return self._report(gains, outgrown=str(error))
        finally:
            timer.cancel()
        return self._report(
            gains, helper.answer() if helper and self._ticket and self._ended else None
        )

    def _search(self, stop: StopFlag, gains: list[tuple[float, int]]) -> None:
        brief, tally, began = self._brief, self._ledger.tally, time.perf_counter()
        while True:
            if self._ended:
                self._searcher.restart(brief.guide.line, brief.guide.score)
            before, self._ended = tally.best_score, self._searcher.advance(stop)
            if tally.best_score > before:
                gains.append((time.perf_counter() - began, int(tally.best_score)))
            if stop or tally.playouts >= brief.budget or (self._ended and not brief.restarts):
                return
            if brief.target is not None and tally.best_score >= brief.target:
                return

    def _report(
        self, gains: list[tuple[float, int]], answer: Any = None, outgrown: str | None = None
    ) -> Report:
        ledger, tally = self._ledger, self._ledger.tally
        best = Find(int(tally.best_score), tuple(ledger.best[: tally.best_length].tolist()))
        if outgrown:
            line = tuple(ledger.line[: tally.length].tolist())
            best = max(best, Find(self._brief.root.after(line).score, line))
        shelf = self._shelf() if ledger.shelf.changed else {}
        return Report(
            int(tally.playouts), self._ended, best, gains, shelf, self._ticket, answer, outgrown
        )

    def _shelf(self) -> dict[int, Find]:
        shelf = self._ledger.shelf
        shelf.changed = False
        rows = zip(shelf.families, shelf.scores, shelf.lines, shelf.lengths, strict=True)
        return {
            int(family): Find(int(score), tuple(line[:length].tolist()))
            for family, score, line, length in rows
            if score != NO_SCORE
        }
