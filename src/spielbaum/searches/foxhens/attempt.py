"""Solve a list of slices from the end of the game back, and keep only what is still to be read."""

import itertools
import threading
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

import numpy as np

from spielbaum.games.foxhens.rules import FoxHensRules
from spielbaum.native import Array, StopFlag
from spielbaum.parallel.threads import side_by_side
from spielbaum.searches.foxhens.retrograde import Values
from spielbaum.searches.foxhens.slices import RANKS, Slice
from spielbaum.searches.foxhens.solver import SliceSolver, buffer_bytes, values_bytes

_FOXES, _LANDED = range(2)


def _read_by(part: Slice) -> Iterator[tuple[int, Slice]]:
    """Yield which values of which slices it takes to solve this one."""
    for rank in range(RANKS):
        if ahead := part.after_advance(rank):
            yield _FOXES, ahead
        if below := part.after_capture(rank):
            yield _LANDED, below


def _turn_of(part: Slice) -> tuple[int, int, Slice]:
    """No slice reads one of its own level, so threads share a level out, the largest first."""
    return part.level, -part.stored_size, part


class Attempt:
    """It solves these slices, and can pause after any. All others count as lost for the hens."""

    def __init__(self, game: FoxHensRules, slices: Iterable[Slice], draws_succeed: bool) -> None:
        self._game = game
        self.draws_succeed = draws_succeed
        self.waiting = deque(sorted(slices, key=_turn_of))
        self._largest = max((each.stored_size for each in self.waiting), default=0)
        self._readers = Counter(read for each in self.waiting for read in _read_by(each))
        self._known: tuple[dict[Any, Values], ...] = {}, {}
        self._lock = threading.Lock()
        self.is_settled = True
        """Whether all slices so far have come to rest within the limit on quiet moves."""

    def memory_needed(self) -> tuple[int, int]:
        """Return the most bytes that solved slices can take at once, and those for each thread."""
        readers = self._readers.copy()
        sizes = {
            (kind, part): values_bytes(part)
            for kind in (_FOXES, _LANDED)
            for part in self._known[kind]
        }
        most = held = sum(sizes.values())
        for part in self.waiting:
            sizes[_FOXES, part] = sizes[_LANDED, part] = values_bytes(part)
            held += 2 * values_bytes(part)
            most = max(most, held)
            readers.subtract(_read_by(part))
            for each in ((_FOXES, part), (_LANDED, part), *_read_by(part)):
                held -= 0 if readers[each] else sizes.pop(each, 0)
        return most, buffer_bytes(self._largest, self.draws_succeed)

    def run(self, stop: StopFlag, threads: int, keep: Callable[[Slice, Array], None]) -> bool:
        """Hand each slice's packed bits to `keep`, one at a time. Tell whether all are solved."""
        solvers = [
            SliceSolver(self._game, self._largest, self.draws_succeed) for _ in range(threads)
        ]
        stop = stop.child()
        while self.waiting and not stop:
            level = self.waiting[0].level
            jobs = [partial(self._solve_level, each, level, stop, keep) for each in solvers]
            side_by_side(jobs, stop.set)
        return not self.waiting

    def _solve_level(
        self, solver: SliceSolver, level: int, stop: StopFlag, keep: Callable[[Slice, Array], None]
    ) -> None:
        while not stop and (part := self._next_of(level)):
            solved = solver.solve(part, *self._known)
            with self._lock:
                self.is_settled &= solved.is_settled
                self._known[_FOXES][part] = solved.foxes
                self._known[_LANDED][part] = solved.landed
                self._readers.subtract(_read_by(part))
                for kind, each in ((_FOXES, part), (_LANDED, part), *_read_by(part)):
                    if not self._readers[kind, each]:
                        self._known[kind].pop(each, None)
                keep(part, solved.packed)

    def _next_of(self, level: int) -> Slice | None:
        with self._lock:
            is_left = self.waiting and self.waiting[0].level == level
            return self.waiting.popleft() if is_left else None

    def saved(self) -> tuple[dict[str, Any], Iterator[Array]]:
        """Return its work so far, as facts for JSON and the pieces of a row of bytes."""
        held = [(kind, *each) for kind, known in enumerate(self._known) for each in known.items()]
        facts = {
            "waiting": list(map(str, self.waiting)),
            "draws_succeed": self.draws_succeed,
            "is_settled": self.is_settled,
            "held": [(kind, str(part), len(values.words)) for kind, part, values in held],
        }
        return facts, itertools.chain.from_iterable(values[1:] for _, _, values in held)

    @classmethod
    def restored(cls, game: FoxHensRules, facts: dict[str, Any], content: Array) -> "Attempt":
        """Return the attempt that `saved` has described. Its values stay on the disk until read."""
        attempt = cls(game, map(Slice.named, facts["waiting"]), bool(facts["draws_succeed"]))
        attempt.is_settled = bool(facts["is_settled"])
        rest = content.view(np.uint32)
        for kind, name, length in facts["held"]:
            part = Slice.named(name)
            starts, words, rest = np.split(rest, np.cumsum([part.stored_size, length]))
            attempt._known[kind][part] = Values(part.strides(), starts.view(np.int32), words)
        return attempt
