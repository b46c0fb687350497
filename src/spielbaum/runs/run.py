"""One run of one method on a puzzle: on one thread, or on several that race or work together."""

import contextlib
import functools
import itertools
import threading
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from spielbaum.games.position import Position
from spielbaum.native import StopFlag
from spielbaum.parallel.crew import Crew, HandLostError
from spielbaum.runs import checkpoint as checkpoints
from spielbaum.runs.foreman import Foreman
from spielbaum.runs.gallery import Gallery, replayed
from spielbaum.runs.seat import NOTHING, Brief, Find, Report, Seat
from spielbaum.runs.task import Task
from spielbaum.searches.ledger import UNLIMITED, share_of

_STREAMS = 2**20  # A seat's successor draws other random numbers, so as not to repeat its work.


@dataclass(frozen=True)
class RunResult:
    seed: int
    score: int
    playouts: int
    seconds: float
    gains: tuple[tuple[float, int], ...] = field(repr=False)
    """The time and the score of each improvement."""


class Run:
    """Its `jobs` are for `supervise`. Any thread may read its progress meanwhile."""

    def __init__(
        self,
        task: Task,
        seed: int,
        crew: Crew,
        *,
        alone: bool = False,
        gallery: Gallery | None = None,
        stop: StopFlag | None = None,
    ) -> None:
        """It takes the whole crew, or one thread if it is to run `alone`."""
        self.task, self.seed, self._crew, self.gallery = task, seed, crew, gallery
        self.stop = StopFlag() if stop is None else stop
        self.outgrown: str | None = None
        self.finished = False
        alone = alone or task.root.over or (crew.is_local and crew.size() == 1)
        shared = None if alone else task.for_a_team
        alone = alone or not (shared or task.restarts)
        self._foreman = Foreman(task, shared, seed) if shared else None
        self._method = shared.one_level_down() if shared else task.method
        self._seats = 1 if alone else min(crew.size(), task.method.nodes or UNLIMITED)
        self._takes_newcomers = not (alone or crew.is_local or task.method.nodes)
        self._best, self._gains = NOTHING, list[tuple[float, int]]()
        self._playouts: dict[int, int] = {}
        self._began: float | None = None
        self._ended: float | None = None
        self._seconds_before = 0.0
        self._working = self._seats
        self._lock = threading.Lock()
        self._timer: threading.Timer | None = None

    def compile(self) -> None:
        self._crew.rehearse(Seat, self._brief(0, 0))

    def jobs(self) -> Iterator[Callable[[], None]]:
        yield from (functools.partial(self._work, seat) for seat in range(self._seats))
        for seat in itertools.count(self._seats):
            with self._lock:
                if not self._takes_newcomers or self.stop or self.finished:
                    return
                self._working += 1
            yield functools.partial(self._work, seat)

    @property
    def score(self) -> int:
        return self._best.score

    @property
    def playouts(self) -> int:
        return sum(self._playouts.copy().values())

    @property
    def seconds(self) -> float:
        return (self._ended or time.perf_counter()) - self._began if self._began else 0.0

    @property
    def all_seconds(self) -> float:
        """With those before the checkpoint."""
        return self._seconds_before + self.seconds

    def verified(self) -> Position:
        """The best game so far, replayed by the plain rules."""
        return replayed(self.task.root, self._best, finished=not self.outgrown)

    def result(self) -> RunResult:
        return RunResult(self.seed, self.score, self.playouts, self.all_seconds, tuple(self._gains))

    def _brief(self, seat: int, attempt: int) -> Brief:
        task, nodes = self.task, self.task.method.nodes
        return Brief(
            task.root,
            self._method.shared_by(self._seats if self._crew.is_local else 1),
            self.seed,
            stream=seat + attempt * _STREAMS,
            budget=share_of(nodes, seat, self._seats) if nodes else UNLIMITED,
            target=task.target,
            restarts=task.restarts and not (self._foreman or task.root.over),
            guide=task.guide,
        )

    def _work(self, index: int) -> None:
        try:
            for attempt in itertools.count():
                brief = self._brief(index, attempt)
                with (
                    contextlib.suppress(HandLostError),
                    self._crew.hire(Seat, brief, self.stop) as seat,
                ):
                    self._search(seat, brief, index, self._begin(seat, index, attempt))
                    return
                if self.stop:
                    return
        finally:
            self._leave()

    def _begin(self, seat: Seat, index: int, attempt: int) -> Report:
        """Start the seat from the checkpoint, or else from the best game that it may know."""
        task, checkpoint = self.task, self.task.checkpoint
        guide = max(task.guide, task.earlier, self._best if attempt else NOTHING)
        found = checkpoint and checkpoint.restore(f"{self.seed}-{index}", seat.resume)
        report = found[1] if found else seat.begin(guide, self._playouts.get(index, 0))
        with self._lock:
            if self._began is None:
                self._seconds_before = found[0]["seconds"] if found else 0.0
                self._began = time.perf_counter()
                if task.seconds:
                    self._timer = self.stop.set_after(task.seconds)
        self._take(report, index, self.all_seconds)
        self._offer(guide)
        return report

    def _search(self, seat: Seat, brief: Brief, index: int, report: Report) -> None:
        foreman, saved_at = self._foreman, time.monotonic()
        while report.playouts < brief.budget:
            assignment = foreman.assignment(report) if foreman else None
            if foreman.ended if foreman else report.ended and not brief.restarts:
                break
            began, left = self.all_seconds, (self.task.seconds or UNLIMITED) - self.seconds
            report = seat.work(max(min(self._crew.slice, left), 0), assignment)
            self._take(report, index, began)
            if self.stop or self.task.root.over:
                break
            if time.monotonic() > saved_at + checkpoints.INTERVAL:
                self._save(seat, index)
                saved_at = time.monotonic()
        self._save(seat, index)

    def _save(self, seat: Seat, index: int) -> None:
        if checkpoint := self.task.checkpoint:
            checkpoint.save(f"{self.seed}-{index}", seat.saved({"seconds": self.all_seconds}))
            if self._foreman:
                self._foreman.save()

    def _take(self, report: Report, index: int, began: float) -> None:
        self._playouts[index] = report.playouts
        self.outgrown = self.outgrown or report.outgrown
        self._offer(report.best, *((began + after, score) for after, score in report.gains))
        if self.gallery and report.shelf:
            self.gallery.add(report.shelf)
        if self._foreman:
            self._foreman.hand_in(report)
        if report.outgrown or (self._foreman and self._foreman.ended):
            self.stop.set()

    def _offer(self, find: Find, *gains: tuple[float, int]) -> None:
        with self._lock:
            if find.score > self.score:
                # Reports come a slice late, so another seat's may have overtaken these times.
                earliest, score = self._gains[-1] if self._gains else (0.0, self.score)
                for moment, gain in (*gains, (self.all_seconds, find.score)):
                    if gain > score:
                        self._gains.append((max(moment, earliest), score := gain))
                self._best = find
        if self.task.target is not None and find.score >= self.task.target:
            self.stop.set()

    def _leave(self) -> None:
        with self._lock:
            self._working -= 1
            if self._working:
                return
            self._ended, self.finished = time.perf_counter(), True
        if self._timer:
            self._timer.cancel()
        if self._foreman:
            self._foreman.save(final=True)
