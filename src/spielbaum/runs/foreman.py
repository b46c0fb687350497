"""The top level of a search that several seats share. Any thread may call it."""

import threading
import time

from spielbaum.runs import checkpoint as checkpoints
from spielbaum.runs import snapshot
from spielbaum.runs.seat import Report
from spielbaum.runs.task import Task
from spielbaum.searches.team import Assignment, NestedMethod


class Foreman:
    def __init__(self, task: Task, method: NestedMethod, seed: int) -> None:
        self._task, self._name = task, f"{seed}-top"
        self._leader = leader = method.leader(task.root.game.rules, task.root.state())
        self._lock, self._saved_at = threading.Lock(), time.monotonic()
        found = task.checkpoint and task.checkpoint.restore(self._name, lambda s: s.restore(leader))
        self.ended = bool(found and found[0]["ended"] and not task.restarts)
        if not found or (found[0]["ended"] and task.restarts):
            guide = max(task.guide, task.earlier)
            leader.restart(guide.line, guide.score)

    def assignment(self, report: Report) -> Assignment | None:
        """None if the seat is to go on with the one that it has."""
        with self._lock:
            if self.ended or (self._leader.wants(report.ticket) and not report.ended):
                return None
            return self._leader.assignment()

    def hand_in(self, report: Report) -> None:
        with self._lock:
            if report.answer is None or self.ended or not self._leader.wants(report.ticket):
                return
            self.ended = self._leader.hand_in(report.ticket, report.answer)
            if self.ended and self._task.restarts:
                self.ended = False
                self._leader.restart(self._task.guide.line, self._task.guide.score)

    def save(self, *, final: bool = False) -> None:
        with self._lock:
            is_due = final or time.monotonic() > self._saved_at + checkpoints.INTERVAL
            if self._task.checkpoint and is_due:
                pieces = snapshot.pieces(self._leader, {"ended": self.ended})
                self._task.checkpoint.save(self._name, pieces)
                self._saved_at = time.monotonic()
