"""One run of one method on a puzzle: on one thread, or on several that race or work together."""

import contextlib
import dataclasses
import functools
import itertools
import threading
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field

from spielbaum.core.game import Position
from spielbaum.native import WORK_CLOCK, StopFlag
from spielbaum.parallel.executor import Executor
from spielbaum.runner import checkpoint as checkpoints, snapshot
from spielbaum.runner.best_games import BestGames
from spielbaum.runner.settings import SearchSettings
from spielbaum.runner.worker import Gains, Worker, WorkOrder, WorkReport
from spielbaum.searches.budget import UNLIMITED, share_of
from spielbaum.searches.puzzle.context import NO_GAME, NO_SCORE, FoundGame
from spielbaum.searches.puzzle.coordinator import Assignment, Coordinator, NestedMethod
from spielbaum.support.clock import Every

_STREAMS = 2**20  # A worker's successor draws other random numbers, so as not to repeat its work.
_SHORTEST_WAIT = 0.005  # Seconds between two looks at a clock that stands still.
_GRACE = 20.0  # Seconds for a worker on a cluster to send its last slice and its state.


@dataclass(frozen=True)
class RunResult:
    seed: int
    score: int
    playouts: int
    seconds: float
    gains: tuple[tuple[float, int], ...] = field(repr=False)
    """The time and the score of each improvement."""


class SearchRun:
    """A search with one seed. While `supervise` runs its `jobs`, any thread may read its state."""

    def __init__(
        self,
        settings: SearchSettings,
        seed: int,
        executor: Executor,
        games: BestGames | None = None,
        *,
        alone: bool = False,
        stop: StopFlag | None = None,
        before_saving: Callable[[], None] = lambda: None,
    ) -> None:
        """Plan for all of the executor's threads, or one if it is to run `alone`."""
        self.settings = settings
        self.seed = seed
        self._executor = executor
        self.games = games or settings.new_best_games()
        self.stop = StopFlag() if stop is None else stop
        self._before_saving = before_saving
        self.outgrown: str | None = None
        self.finished = False
        # A checkpoint's best game may be newer than its inner states.
        self._first_guide = max(settings.guide, self.games.of_run(seed))
        alone = alone or settings.root.over or (executor.is_local and executor.size() == 1)
        shared = None if alone else settings.shared_method
        alone = alone or not (shared or settings.restarts)
        self._shares_games = settings.method.shares_games and not alone
        self._coordinator = self._new_coordinator(shared) if shared else None
        self._workers = 1 if alone else min(executor.size(), settings.method.nodes or UNLIMITED)
        self._takes_newcomers = not (alone or executor.is_local or settings.method.nodes)
        method = shared.one_level_down() if shared else settings.method
        method = dataclasses.replace(method, time=settings.seconds)  # A method may plan its time.
        self._order = WorkOrder(
            root=settings.root,
            method=method.shared_by(self._workers if executor.is_local else 1),
            target=settings.target,
            restart_from=None if shared or settings.root.over else settings.restart_from,
        )
        self._gains = Gains()
        self._playouts: dict[int, int] = {}
        self._began: float | None = None
        self._ended: float | None = None
        self._seconds_before = 0.0
        self._seconds_compiling = 0.0  # The longest that any worker on a cluster has compiled.
        self._awaited: set[int] = set()  # The workers on a cluster that are within a slice.
        self._working = self._workers
        self._lock = threading.Lock()
        self._timer: threading.Timer | None = None
        self._coordinator_saves = Every(checkpoints.INTERVAL)

    def compile(self) -> None:
        self._executor.warm_up(Worker, self._order)

    def jobs(self) -> Iterator[Callable[[], None]]:
        """Yield a job for each worker, and on a cluster more for those that join later."""
        yield from (functools.partial(self._work, index) for index in range(self._workers))
        for index in itertools.count(self._workers):
            with self._lock:
                if not self._takes_newcomers or self.stop or self.finished:
                    return
                self._working += 1
            yield functools.partial(self._work, index)

    @property
    def merit(self) -> int:
        return self._gains[-1][1] if self._gains else NO_SCORE

    @property
    def playouts(self) -> int:
        return sum(self._playouts.copy().values())

    @property
    def seconds(self) -> float:
        return (self._ended or WORK_CLOCK.now()) - self._began if self._began else 0.0

    @property
    def all_seconds(self) -> float:
        """Return the time used, with that of the sittings before the checkpoint."""
        return self._seconds_before + self.seconds

    @property
    def _seconds_left(self) -> float:
        return max((self.settings.seconds or UNLIMITED) - self.seconds, 0)

    def verified(self) -> Position:
        """Return the best game so far, replayed by the plain rules."""
        return self.games.verified(self.games.of_run(self.seed))

    def result(self) -> RunResult:
        score_of = self.settings.root.game.score_of
        gains = tuple((moment, score_of(merit)) for moment, merit in self._gains)
        return RunResult(self.seed, score_of(self.merit), self.playouts, self.all_seconds, gains)

    def _new_coordinator(self, method: NestedMethod) -> Coordinator:
        root = self.settings.root
        checkpoint = self.settings.checkpoint
        coordinator = method.coordinator(root.game.rules, root.state())
        found = checkpoint and checkpoint.restore(
            f"{self.seed}-top", lambda saved: saved.restore(coordinator)
        )
        if not found or (found[0]["ended"] and self.settings.restarts):
            coordinator.restart(self._first_guide)
        else:
            coordinator.ended = found[0]["ended"]
        return coordinator

    def _work(self, index: int) -> None:
        attempts = itertools.count()

        def search(worker: Worker) -> None:
            self._search(worker, index, self._begin(worker, index, next(attempts)))

        try:
            self._executor.run(Worker, self._order, search, self.stop, _GRACE)
        finally:
            self._leave()

    def _begin(self, worker: Worker, index: int, attempt: int) -> WorkReport:
        """Start the worker from the checkpoint, or else from the best game that it may know."""
        checkpoint = self.settings.checkpoint
        guide = max(self._first_guide, self.games.of_run(self.seed) if attempt else NO_GAME)
        found = checkpoint and checkpoint.restore(f"{self.seed}-{index}", worker.resume)
        if found:
            facts, report = found
        else:
            facts = {"seconds": 0.0}
            stream = index + attempt * _STREAMS
            report = worker.begin(self.seed, stream, guide, self._playouts.get(index, 0))
        with self._lock:
            if self._began is None:
                self._seconds_before = facts["seconds"]
                self._began = WORK_CLOCK.now()
                if self.settings.seconds:
                    self._stop_on_time(self.settings.seconds)
        self._take(report, index, self.all_seconds)
        self._add(guide, [])
        return report

    def _stop_on_time(self, allowed: float) -> None:
        """Look at the clock when the time should be up. Compiling may have held it back."""
        left = allowed - self.seconds
        # Only its report tells whether a worker on a cluster has had to compile.
        grace = _GRACE if self._awaited else 0
        if left + grace <= 0:
            self.stop.set()
        elif not self.finished:
            wait = min(max(left, _SHORTEST_WAIT), threading.TIMEOUT_MAX)
            self._timer = threading.Timer(wait, self._stop_on_time, [allowed])
            self._timer.daemon = True
            self._timer.start()

    def _search(self, worker: Worker, index: int, report: WorkReport) -> None:
        """Let a worker search slice by slice, until its budget, its method or the time ends."""
        saves = Every(checkpoints.INTERVAL)
        nodes = self.settings.method.nodes
        budget = share_of(nodes, index, self._workers) if nodes else UNLIMITED
        known: set[FoundGame] = set()
        while report.playouts < budget:
            assignment = self._next_assignment(report)
            if self._has_ended(report):
                break
            began = self.all_seconds
            news = self._news(known, report) if self._shares_games else []
            seconds = min(self._executor.slice, self._seconds_left)
            with self._awaiting(index):
                report = worker.work(seconds, budget, assignment, news)
                self._take(report, index, began)
            if not self._seconds_left:
                self.stop.set()
            if self.stop or self.settings.root.over:
                break
            if saves.is_due():
                self._save(worker, index)
        self._save(worker, index)

    @contextlib.contextmanager
    def _awaiting(self, index: int) -> Iterator[None]:
        """Note that a worker on a cluster is in a slice, whose report the clock must wait for."""
        if not self._executor.is_local:
            self._awaited.add(index)
        try:
            yield
        finally:
            self._awaited.discard(index)

    def _discount_compiling(self, report: WorkReport) -> None:
        """Take a remote worker's compiling off the clock, which stops only for that done here."""
        with self._lock:
            more = report.seconds_compiling - self._seconds_compiling
            if self._began and more > 0 and not self._executor.is_local:
                self._seconds_compiling += more
                self._began += more

    def _news(self, known: set[FoundGame], report: WorkReport) -> list[FoundGame]:
        """Return the run's best games that a worker has neither found nor been told of."""
        known.update(report.top_games.values())
        news = [game for game in self.games.families() if game not in known]
        known.update(news)
        return news

    def _next_assignment(self, report: WorkReport) -> Assignment | None:
        if self._coordinator is None:
            return None
        return self._coordinator.next_assignment(None if report.ended else report.ticket)

    def _has_ended(self, report: WorkReport) -> bool:
        if self._coordinator:
            return self._coordinator.ended
        return report.ended and not self._order.restart_from

    def _save(self, worker: Worker, index: int) -> None:
        if checkpoint := self.settings.checkpoint:
            self._before_saving()
            checkpoint.save(f"{self.seed}-{index}", worker.saved({"seconds": self.all_seconds}))
            if self._coordinator_saves.is_due():
                self._save_coordinator()

    def _save_coordinator(self) -> None:
        coordinator = self._coordinator
        checkpoint = self.settings.checkpoint
        if coordinator and checkpoint:
            with coordinator.lock:
                pieces = snapshot.pieces(coordinator, {"ended": coordinator.ended})
                checkpoint.save(f"{self.seed}-top", pieces)

    def _take(self, report: WorkReport, index: int, began: float) -> None:
        """Take in a worker's report on the slice that `began` at this time."""
        self._discount_compiling(report)
        self._playouts[index] = report.playouts
        self.outgrown = self.outgrown or report.outgrown
        self._add(report.best, [(began + after, merit) for after, merit in report.gains])
        if report.top_games:
            self.games.add_families(report.top_games)
        if self._coordinator and report.answer is not None:
            self._coordinator.hand_in(report.ticket, report.answer, self.settings.restart_from)
        if report.outgrown or (self._coordinator and self._coordinator.ended):
            self.stop.set()

    def _add(self, game: FoundGame, gains: Gains) -> None:
        with self._lock:
            self.games.add(self.seed, game)
            for moment, merit in (*gains, (self.all_seconds, game.merit)):
                if merit > self.merit:
                    # Reports come a slice late, so another worker's may have overtaken this one.
                    earliest = self._gains[-1][0] if self._gains else 0.0
                    self._gains.append((max(moment, earliest), merit))
        if self.settings.target is not None and game.merit >= self.settings.target:
            self.stop.set()

    def _leave(self) -> None:
        """Note that a worker is done. The last one ends the run."""
        with self._lock:
            self._working -= 1
            if self._working:
                return
            self._ended = WORK_CLOCK.now()
            self.finished = True
        if self._timer:
            self._timer.cancel()
        self._save_coordinator()
