"""Share the games of self-play or of a gate among the workers of an executor."""

import math
import random
import threading
from collections import Counter
from collections.abc import Callable
from typing import Any

from spielbaum.arena.elo import Rating, rate
from spielbaum.native import WORK_CLOCK, StopFlag
from spielbaum.parallel.executor import Executor
from spielbaum.training.greedy_selfplay import GreedySelfPlayWorker
from spielbaum.training.selfplay import Games, SelfPlaySettings, SelfPlayWorker

_SLICE_NODES = 40_000  # A slice's games times their nodes a move. That takes a few seconds.
_SOLVABLE_LENGTH = 50  # A game whose end can be solved has about so many moves.


class Workers:
    """They play in slices. Each slice has its seed, so no thread's speed matters."""

    def __init__(
        self, executor: Executor, seeds: random.Random, report: Callable[[str], None]
    ) -> None:
        self.cpu_seconds = 0.0
        self._executor = executor
        self._seeds = seeds
        self._report = report

    def self_play(
        self, settings: SelfPlaySettings, count: int, stop: StopFlag, deadline: float
    ) -> Games | None:
        """Return so many games, or those that have ended by the deadline, if any have."""
        doing = "self-play" if settings.nodes else "playouts"
        batches = self._share_out(doing, "self_play", settings, count, stop, deadline)
        return Games.joined(batches) if batches else None

    def gate(self, settings: SelfPlaySettings, pairs: int, stop: StopFlag) -> Rating | None:
        """Return the first network's rating in a match with the second, if they have played."""
        batches = self._share_out("gate", "gating", settings, pairs, stop, math.inf)
        return rate(Counter(pair for batch in batches for pair in batch)) if batches else None

    def _share_out(
        self,
        doing: str,
        method: str,
        settings: SelfPlaySettings,
        count: int,
        stop: StopFlag,
        deadline: float,
    ) -> list[Any]:
        nodes_per_move = max(settings.nodes + settings.solve // _SOLVABLE_LENGTH, 1)
        size = max(1, min(_SLICE_NODES // nodes_per_move, count // 16))
        sizes = [min(size, count - at) for at in range(0, count, size)]
        seeds = [self._seeds.getrandbits(62) for _ in sizes]

        done: dict[int, tuple[Any, float]] = {}
        has_begun = threading.Event()
        halt = stop.child()

        def play(worker: object, index: int) -> None:
            has_begun.set()
            done[index] = getattr(worker, method)(seeds[index], sizes[index])  # It may be a proxy.

        def tick() -> None:
            self._report(f"{doing}, {len(done) / len(sizes):.0%}")
            if has_begun.is_set() and WORK_CLOCK.now() > deadline:
                halt.set()

        kind = SelfPlayWorker if settings.game.traits.is_combinatorial else GreedySelfPlayWorker
        if sizes:
            self._executor.for_each(kind, settings, play, range(len(sizes)), halt, tick)
        self.cpu_seconds += sum(seconds for _, seconds in done.values())
        return [done[index][0] for index in sorted(done)]
