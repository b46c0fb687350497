"""Find the lines of a user's game in which random games spend the most time."""

import sys
import time
from collections import Counter
from collections.abc import Collection, Iterator
from pathlib import Path
from types import FrameType
from typing import Any

from spielbaum.core.protocol import NO_MOVE, State
from spielbaum.native import clone, new_rng
from spielbaum.native.mistakes import source_line
from spielbaum.support.errors import OutgrownError

_SECONDS = 0.3
_LONGEST_GAME = 1000
_SHOWN = 3


class _LineTimer:
    """A trace function. Time in a library counts for the user's line that has called it."""

    def __init__(self, files: Collection[str]) -> None:
        self._files = files
        self._line: tuple[str, int] | None = None
        self._since = 0
        self.nanoseconds = Counter[tuple[str, int]]()

    def __call__(self, frame: FrameType, event: str, _: object) -> Any:
        if frame.f_code.co_filename not in self._files:
            return None
        if self._line:
            # A longer step is likely to be a wait for the processor.
            self.nanoseconds[self._line] += min(time.perf_counter_ns() - self._since, 10**6)
        current = frame.f_back if event == "return" else frame
        while current and current.f_code.co_filename not in self._files:
            current = current.f_back
        self._line = (current.f_code.co_filename, current.f_lineno) if current else None
        self._since = time.perf_counter_ns()
        return self


def slowest_lines(rules: Any, files: Collection[str]) -> Iterator[str]:
    """Yield a heading and the lines. They are timed in plain Python, which is a fair guide."""
    timer = _LineTimer(files)
    start = rules.start()
    before = sys.gettrace()
    sys.settrace(timer)
    try:
        _play_random_games(rules, start)
    except OutgrownError:
        pass
    finally:
        sys.settrace(before)
    if timer.nanoseconds:
        yield "In plain Python, these lines take most of the time of random games:"
    for (file, line), spent in timer.nanoseconds.most_common(_SHOWN):
        share = spent / timer.nanoseconds.total()
        yield f"{share:5.0%}  {Path(file).name}, line {line}: {source_line(file, line)}"


def _play_random_games(rules: Any, start: State) -> None:
    rng = new_rng(0)
    end = time.thread_time() + _SECONDS
    while time.thread_time() < end:
        state = clone(start)
        for _ in range(_LONGEST_GAME):
            move = rules.random_move(state, rng)
            if move == NO_MOVE or time.thread_time() > end:
                break
            rules.play(state, move)
