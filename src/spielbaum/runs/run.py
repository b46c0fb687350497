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
from spielbaum.searches.method import NO_SCORE, UNLIMITED, Ledger, Method, Searcher, new_ledger
from spielbaum.support.errors import GameError, OutgrownError

DEFAULT_SECONDS = 30.0


@dataclass(frozen=True)
class Task:
    """What to search, and when to stop."""

    root: Position
    method: Method
    time: float | None = None
    target: int | None = None
    guide: tuple[int, ...] = ()
    """A finished game from `root` that the search starts from."""
    guide_score: int = NO_SCORE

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
        self._working = self.threads
        self._lock = threading.Lock()
        self._timer = threading.Timer(task.seconds or 0, self.stop.set)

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
        return RunResult(self.seed, self.score, self.playouts, self.seconds, tuple(self._history))

    def _searcher(self, thread: int) -> Searcher:
        rules, nodes = self.task.root.game.rules, self.task.method.nodes
        budget = (nodes + thread) // self.threads if nodes else UNLIMITED
        rng = new_rng(self.seed, thread)
        ledger = new_ledger(rules, self.task.root.state(), rng, self.stop, budget)
        return self.task.method.searcher(rules, ledger)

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
            self._search(searcher)
        except OutgrownError as error:
            self._keep_outgrown(searcher.ledger, str(error))
        finally:
            with self._lock:
                self._working -= 1
                if not self._working:
                    self._ended, self.finished = time.perf_counter(), True
                    self._timer.cancel()

    def _search(self, searcher: Searcher) -> None:
        guide, guide_score = list(self.task.guide), self.task.guide_score
        ledger, tally = searcher.ledger, searcher.ledger.tally
        self._offer(guide, guide_score)
        searcher.restart(guide, guide_score)
        while True:
            ended = searcher.advance()
            self._offer(ledger.best[: tally.best_length].tolist(), int(tally.best_score))
            if self.stop or tally.playouts >= tally.budget or (ended and not self.task.restarts):
                return
            if ended:
                searcher.restart(guide, guide_score)

    def _offer(self, line: list[int], score: int) -> None:
        with self._lock:
            if score > self.score:
                self._line, self.score = line, score
                self._history.append((self.seconds, score))
        if self.task.target is not None and score >= self.task.target:
            self.stop.set()

    def _keep_outgrown(self, ledger: Ledger, reason: str) -> None:
        self.outgrown = reason
        self.stop.set()
        line = ledger.line[: ledger.tally.length].tolist()
        self._offer(line, self.task.root.after(line).score)
