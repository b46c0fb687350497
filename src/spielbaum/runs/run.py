"""One run of one method on a puzzle, on one thread or several."""

import dataclasses
import functools
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from spielbaum.games.position import Position
from spielbaum.games.protocols import NO_MOVE
from spielbaum.native import StopFlag, new_rng
from spielbaum.records.verdict import read_legal
from spielbaum.runs import checkpoint as checkpoints
from spielbaum.runs.checkpoint import Checkpoint
from spielbaum.searches.method import NO_SCORE, UNLIMITED, Ledger, Method, Searcher, new_ledger
from spielbaum.support.errors import GameError, OutgrownError

DEFAULT_SECONDS = 30.0
_FIRST_STRIDE = 100  # Playouts between looks at the clock. It doubles until they take a second.


@dataclass(frozen=True)
class Task:
    """What to search, and when to stop."""

    root: Position
    method: Method
    time: float | None = None
    target: int | None = None
    checkpoint: Checkpoint | None = None
    guide: tuple[int, ...] = ()
    """A finished game from `root` that the search starts from."""
    guide_score: int = NO_SCORE
    earlier: Position | None = None
    """The best game in the checkpoint, which may be newer than its inner states."""

    def resumed(self) -> "Task":
        assert self.checkpoint is not None
        if not self.checkpoint.best_game.exists():
            return self
        earlier = read_legal(self.checkpoint.best_game, self.root.game)[0]
        return dataclasses.replace(
            self, earlier=earlier if earlier.over and self.root.leads_to(earlier) else None
        )

    def guided_by(self, game: Position, seed: int) -> "Task":
        """This task, starting from a game through its root. An open game is finished at random."""
        rules, state, rng = self.root.game.rules, game.state(), new_rng(seed)
        line = list(game.numbers[len(self.root.history) :])
        while len(line) < rules.max_length and (extra := rules.random_move(state, rng)) != NO_MOVE:
            line.append(extra)
            rules.play(state, extra)
        return dataclasses.replace(self, guide=tuple(line), guide_score=int(rules.score(state)))

    @property
    def seconds(self) -> float | None:
        bounded = self.method.ends or self.method.nodes or self.target is not None
        return self.method.time or self.time or (None if bounded else DEFAULT_SECONDS)

    @property
    def restarts(self) -> bool:
        return self.seconds is not None or not self.method.ends


@dataclass(frozen=True)
class RunResult:
    seed: int
    score: int
    playouts: int
    seconds: float
    history: tuple[tuple[float, int], ...] = field(repr=False)
    """The time and the score of each improvement."""


class Run:
    """Its `jobs` are for `supervise`. Any thread may read its progress meanwhile."""

    def __init__(self, task: Task, seed: int, threads: int = 1, stop: StopFlag | None = None):
        self.task, self.seed = task, seed
        self.threads = min(threads, task.method.nodes or threads) if task.restarts else 1
        self.stop = StopFlag() if stop is None else stop
        self.score = NO_SCORE
        self.outgrown: str | None = None
        self.finished = False
        self._line: list[int] = []
        self._history: list[tuple[float, int]] = []
        self._tallies: list[Callable[[], int]] = []
        self._began: float | None = None
        self._ended: float | None = None
        self._seconds_before = 0.0
        self._working = self.threads
        self._lock = threading.Lock()
        self._timer = threading.Timer(task.seconds or 0, self.stop.set)
        self._timer.daemon = True

    def compile(self) -> None:
        self._searcher(0)

    def jobs(self) -> list[Callable[[], None]]:
        return [functools.partial(self._work, thread) for thread in range(self.threads)]

    @property
    def playouts(self) -> int:
        return sum(count() for count in self._tallies)

    @property
    def seconds(self) -> float:
        return (self._ended or time.perf_counter()) - self._began if self._began else 0.0

    @property
    def all_seconds(self) -> float:
        """With those before the checkpoint."""
        return self._seconds_before + self.seconds

    def verified(self) -> Position:
        """The best game so far, replayed by the plain rules."""
        with self._lock:
            line, score = self._line, self.score
        position = self.task.root.after(line)
        if position.score != score or not (position.over or self.outgrown):
            raise GameError(
                f"Compiled and plain rules disagree on how a game of {position.game} ends. "
                "`spielbaum check` can tell where."
            )
        return position

    def result(self) -> RunResult:
        return RunResult(
            self.seed, self.score, self.playouts, self.all_seconds, tuple(self._history)
        )

    def _searcher(self, thread: int) -> Searcher:
        rules, nodes = self.task.root.game.rules, self.task.method.nodes
        budget = (nodes + thread) // self.threads if nodes else UNLIMITED
        rng = new_rng(self.seed, thread)
        ledger = new_ledger(rules, self.task.root.state(), rng, self.stop, budget)
        return self.task.method.shared_by(self.threads).searcher(rules, ledger)

    def _work(self, thread: int) -> None:
        searcher = self._searcher(thread)
        tally = searcher.ledger.tally
        with self._lock:
            self._tallies.append(lambda: int(tally.playouts))
            if self._began is None:
                self._began = time.perf_counter()
                if self.task.seconds:
                    self._timer.start()
        try:
            self._search(searcher, f"{self.seed}-{thread}")
        except OutgrownError as error:
            self._keep_outgrown(searcher.ledger, str(error))
        finally:
            with self._lock:
                self._working -= 1
                if not self._working:
                    self._ended, self.finished = time.perf_counter(), True
                    self._timer.cancel()

    def _search(self, searcher: Searcher, name: str) -> None:
        task, tally = self.task, searcher.ledger.tally
        budget, stride = int(tally.budget), _FIRST_STRIDE if task.checkpoint else UNLIMITED
        ended, saved_at = self._begin(searcher, name), time.monotonic()
        while tally.playouts < budget and (task.restarts or not ended):
            if ended:
                searcher.restart(task.guide, task.guide_score)
            tally.budget, began = min(budget, int(tally.playouts) + stride), time.monotonic()
            ended = searcher.advance()
            self._offer_best(searcher.ledger)
            if self.stop or task.root.over:
                break
            if task.checkpoint and tally.playouts >= tally.budget and time.monotonic() < began + 1:
                stride *= 2
            if task.checkpoint and time.monotonic() > saved_at + checkpoints.INTERVAL:
                task.checkpoint.save(name, searcher, {"ended": ended, "seconds": self.all_seconds})
                saved_at = time.monotonic()
        if task.checkpoint:
            task.checkpoint.save(name, searcher, {"ended": ended, "seconds": self.all_seconds})

    def _begin(self, searcher: Searcher, name: str) -> bool:
        """Start afresh or from the checkpoint. True if the method has come to its end there."""
        task = self.task
        facts = task.checkpoint.restore(name, searcher) if task.checkpoint else None
        if facts:
            self._seconds_before = facts["seconds"]
            self._offer_best(searcher.ledger)
        self._offer(list(task.guide), task.guide_score)
        if task.earlier:
            task = task.guided_by(task.earlier, self.seed)
            self._offer(list(task.guide), task.guide_score)
        if not facts:
            searcher.restart(task.guide, task.guide_score)
        return bool(facts and facts["ended"])

    def _offer_best(self, ledger: Ledger) -> None:
        self._offer(ledger.best[: ledger.tally.best_length].tolist(), int(ledger.tally.best_score))

    def _offer(self, line: list[int], score: int) -> None:
        with self._lock:
            if score > self.score:
                self._line, self.score = line, score
                self._history.append((self.all_seconds, score))
        if self.task.target is not None and score >= self.task.target:
            self.stop.set()

    def _keep_outgrown(self, ledger: Ledger, reason: str) -> None:
        self.outgrown = reason
        self.stop.set()
        line = ledger.line[: ledger.tally.length].tolist()
        self._offer(line, self.task.root.after(line).score)
