"""Proving a position's result, or a puzzle's best score."""

import dataclasses
import logging
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from time import perf_counter

from spielbaum.api.positions import GameName, as_position
from spielbaum.core.game import RESULTS, Game, Position
from spielbaum.native import Array, StopFlag, working_on
from spielbaum.nnue.files import shipped
from spielbaum.nnue.network import Network
from spielbaum.nnue.option import NetworkKind, network_for
from spielbaum.parallel.threads import Interrupted, ignore, off_the_main_thread
from spielbaum.searches.player import Analysis, Limits, MoveValue
from spielbaum.searches.puzzle.context import NO_SCORE
from spielbaum.searches.solve import checkpoint as proof_file
from spielbaum.searches.solve.margin import final_margin, has_margin, proven_margin
from spielbaum.searches.solve.optimum import OptimumSearch
from spielbaum.searches.solve.solver import can_use_a_network, new_solver
from spielbaum.support.clock import Every
from spielbaum.support.errors import InputError
from spielbaum.support.files import FileName, require_writable
from spielbaum.support.locks import locked
from spielbaum.support.machine import default_memory, thread_count
from spielbaum.support.options import Duration, Size, require
from spielbaum.support.seeds import choose_seed

SOLVE_SECONDS = 30.0
SOLVE_MEMORY = "256MB"
_REPORT_INTERVAL, _SAVE_INTERVAL = 0.5, 300.0
log = logging.getLogger("spielbaum")


@dataclass(frozen=True)
class Solution:
    result: str
    """`win`, `draw` or `loss` for the side to move, `optimal` for a puzzle, or `unknown`."""
    best: str | None
    """A move that achieves the result. None if that is unknown, or the game is over."""
    depth: int = 0
    nodes: int = 0
    seconds: float = 0.0
    margin: int | None = None
    """By how much the side to move wins, if the game has a `margin` and it is proven."""
    score: float | None = None
    """A puzzle's best score. Unless the result is `optimal`, it is only the best one found."""
    position: Position | None = field(default=None, repr=False)
    """The finished game that has this score."""
    failure: str | None = None
    """Why the checkpoint could not be written in the end."""


def solve(
    game: GameName | Position,
    *,
    time: float | str = SOLVE_SECONDS,
    memory: int | str = SOLVE_MEMORY,
    net: FileName | None = None,
    checkpoint: FileName | None = None,
    seed: int | None = None,
    threads: int | None = None,
    progress: Callable[[Analysis], None] | None = None,
) -> Solution:
    """The result with perfect play, or `unknown` if the time does not suffice to prove it.

    In a game of bounded length, its shipped network or the one in the file `net` orders the moves.
    In `meta`, the file `checkpoint` keeps the proofs from one run to the next.
    """
    root, seconds = as_position(game), require("time", time, Duration())
    size = require("memory", memory, Size())
    size = default_memory(size) if memory == SOLVE_MEMORY else size
    seed, threads = choose_seed(seed), thread_count(threads)
    if root.over:
        return _finished(root)
    if net and (root.game.traits.side_count == 1 or not can_use_a_network(root.game)):
        raise InputError(f"A network cannot help to solve {root.game}: it has no short max_length.")
    if checkpoint is not None and not (shipped(root.game) and can_use_a_network(root.game)):
        raise InputError(f"A checkpoint can keep only proofs for meta, not for {root.game}.")
    with working_on(root.game):
        if root.game.traits.side_count == 1:
            return _optimum(root, seconds, size, progress or ignore)
        named = network_for(root.game, NetworkKind().parse_typed(str(net))) if net else None
        proofs = _Proofs(named or shipped(root.game), size, seed, threads, seconds, progress)
        if checkpoint is None:
            return proofs.solve(root)
        proofs.checkpoint = Path(checkpoint)
        require_writable(proofs.checkpoint)
        with locked(proofs.checkpoint, "a solver"):
            return proofs.solve(root)


def _finished(root: Position) -> Solution:
    if root.game.traits.side_count == 1:
        return Solution("optimal", None, score=root.score, position=root)
    margin = final_margin(root) if has_margin(root) else None
    return Solution(RESULTS[round(2 * root.points(root.to_move)) - 1], None, margin=margin)


def _optimum(
    root: Position, seconds: float | None, memory: int, report: Callable[[Analysis], None]
) -> Solution:
    search, reports = OptimumSearch(root, memory), Every(_REPORT_INTERVAL)
    path, began = search.path, perf_counter()

    def effort() -> tuple[int, int, float]:
        return int(path.deepest), int(path.nodes), perf_counter() - began

    def work(cancel: StopFlag) -> Solution:
        stop = cancel.child()
        if seconds:
            stop.set_after(seconds)
        is_proven, found = search.run(stop), search.best()
        if found is None:
            return Solution("unknown", None, *effort())
        best = found.history[len(root.history)] if is_proven else None
        solution = Solution("optimal" if is_proven else "unknown", best, *effort())
        return dataclasses.replace(solution, score=found.score, position=found)

    def tick() -> None:
        if reports.is_due() and path.best_score != NO_SCORE:
            details = {"score": root.game.score_of(int(path.best_score))}
            first = MoveValue(root.numbered_moves()[int(path.best[0])], None, None, details)
            report(Analysis(root, (first,), *effort()))

    return off_the_main_thread(work, tick)


@dataclass
class _Proofs:
    """One proof for the result, and then more for the margin. They share the time."""

    network: Network | None
    memory: int
    seed: int
    threads: int
    time: float | None
    progress: Callable[[Analysis], None] | None
    checkpoint: Path | None = None
    depth: int = 0
    nodes: int = 0
    seconds: float = 0.0
    failure: str | None = None

    def solve(self, root: Position) -> Solution:
        try:
            result, best = self.prove(root)
        except Interrupted as interrupt:
            raise Interrupted(self._solution(*interrupt.result)) from None
        if result == "unknown" or not has_margin(root):
            return self._solution(result, best)
        if result == "draw":
            return self._solution(result, best, 0)
        try:
            margin, best = proven_margin(root, result, self.prove) or (None, best)
        except KeyboardInterrupt:
            raise Interrupted(self._solution(result, best)) from None
        return self._solution(result, best, margin)

    def prove(self, position: Position) -> tuple[str, str | None]:
        solver = new_solver(position.game, self.network, self.memory, self.seed, self.threads)
        file, saves = self.checkpoint, Every(_SAVE_INTERVAL)
        if file and file.exists():
            proof_file.load(file, position.game, solver.table)
        limits = Limits(self.time and max(self.time - self.seconds, 0.001))
        latest, reports, began = list[Analysis](), Every(_REPORT_INTERVAL), perf_counter()

        def report(found: Analysis) -> None:
            latest[:] = [found]
            if self.progress:
                nodes = self.nodes + solver.node_count()
                seconds = self.seconds + perf_counter() - began
                self.progress(dataclasses.replace(found, nodes=nodes, seconds=seconds))

        def tick() -> None:
            if latest and reports.is_due():  # One more move of depth may take hours.
                report(latest[0])
            if saves.is_due():
                self._save(position.game, solver.table)

        def work(stop: StopFlag) -> tuple[str, str | None]:
            found = solver.think(position, limits, stop, report=report)
            latest.clear()
            self.depth, self.nodes = max(self.depth, found.depth), self.nodes + found.nodes
            self.seconds += found.seconds
            return solver.verdict, None if solver.verdict == "unknown" else found.best

        try:
            return off_the_main_thread(work, tick)
        finally:
            self._save(position.game, solver.table)

    def _save(self, game: Game, table: Array) -> None:
        """Write the checkpoint. A full disk must neither end the proof nor hide its verdict."""
        if self.checkpoint is None:
            return
        try:
            proof_file.save(self.checkpoint, game, table)
        except InputError as error:
            if self.failure is None:
                log.warning("%s", error)
            self.failure = str(error)
        else:
            self.failure = None

    def _solution(self, result: str, best: str | None, margin: int | None = None) -> Solution:
        effort = self.depth, self.nodes, self.seconds
        return Solution(result, best, *effort, margin, failure=self.failure)
