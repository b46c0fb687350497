"""Run the solver that suits a position, with its progress, its checkpoint and Ctrl-C."""

import dataclasses
import logging
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from time import perf_counter

from spielbaum.core.game import RESULTS, Game, Position
from spielbaum.games.state_game import DisagreementError
from spielbaum.native import Array, StopFlag
from spielbaum.nnue.network import Network
from spielbaum.parallel.threads import Interrupted, ignore, off_the_main_thread
from spielbaum.searches.player import DEEPEST, Analysis, Limits, MoveValue
from spielbaum.searches.puzzle.context import NO_SCORE
from spielbaum.searches.solve import checkpoint as proof_file
from spielbaum.searches.solve.margin import final_margin, has_margin, proven_margin
from spielbaum.searches.solve.optimum import OptimumSearch
from spielbaum.searches.solve.solver import DeepeningSolver, NetworkSolver, new_solver
from spielbaum.support.clock import Every
from spielbaum.support.errors import InputError

_REPORT_INTERVAL = 0.5
_SAVE_INTERVAL = 300.0
_REPLAY_SECONDS = 0.5  # A replay may take this long, and a tenth of its proof's time.
log = logging.getLogger("spielbaum")


@dataclass(frozen=True)
class Solution:
    """What `solve` has proven."""

    result: str
    """It is `win`, `draw` or `loss` for the mover, `optimal` for a puzzle, or `unknown`."""
    best: str | None
    """This move achieves the result. It is None if that is unknown, or the game is over."""
    depth: int = 0
    nodes: int = 0
    seconds: float = 0.0
    margin: int | None = None
    """The side to move wins by this much, if the game has a `margin` and it is proven."""
    score: float | None = None
    """This is a puzzle's best score. Unless the result is `optimal`, a better one may exist."""
    position: Position | None = field(default=None, repr=False)
    """This finished game has that score."""
    failure: str | None = None
    """This says why the checkpoint could not be written in the end."""


@dataclass(frozen=True)
class Settings:
    """How to solve."""

    seconds: float | None
    memory: int
    seed: int
    threads: int
    network: Network | None = None
    checkpoint: Path | None = None
    progress: Callable[[Analysis], None] = ignore


def solution_of(root: Position, settings: Settings) -> Solution:
    """Solve a position. Raise a `DisagreementError` if the plain rules refute the solver's line."""
    if root.over:
        return _finished(root)
    if root.game.traits.side_count == 1:
        return _optimum(root, settings)
    return _Proofs(settings).solve(root)


def value_of(position: Position, result: str) -> int:
    """Return 1, 0 or -1 for side 0, given the result for the side to move."""
    value = next(value for value, name in RESULTS.items() if name == result)
    return -value if position.to_move else value


def _finished(root: Position) -> Solution:
    if root.game.traits.side_count == 1:
        return Solution("optimal", None, score=root.score, position=root)
    margin = final_margin(root) if has_margin(root) else None
    return Solution(RESULTS[int(root.payoffs[root.to_move])], None, margin=margin)


def _optimum(root: Position, settings: Settings) -> Solution:
    search = OptimumSearch(root, settings.memory)
    path = search.path
    reports = Every(_REPORT_INTERVAL)
    began = perf_counter()

    def effort() -> tuple[int, int, float]:
        return int(path.deepest), int(path.nodes), perf_counter() - began

    def work(cancel: StopFlag) -> Solution:
        stop = cancel.child()
        if settings.seconds:
            stop.set_after(settings.seconds)
        is_proven = search.run(stop)
        found = search.best()
        if found is None:
            return Solution("unknown", None, *effort())
        rounding = abs(root.game.rules.merit_scale) > 1
        if not found.over or abs(found.merit - int(path.best_score)) > rounding:
            raise _refuted(found)
        result = "optimal" if is_proven else "unknown"
        best = found.history[len(root.history)] if is_proven else None
        return Solution(result, best, *effort(), score=found.score, position=found)

    def tick() -> None:
        if reports.is_due() and path.best_score != NO_SCORE:
            details = {"score": root.game.score_of(int(path.best_score))}
            first = MoveValue(root.numbered_moves()[int(path.best[0])], None, None, details)
            settings.progress(Analysis(root, (first,), *effort()))

    return off_the_main_thread(work, tick)


@dataclass
class _Proofs:
    """One proof for the result, and then more for the margin. They share the time."""

    settings: Settings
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
        """Return the result for the side to move, and a move that achieves it."""
        settings = self.settings
        game = position.game
        solver = new_solver(
            game, settings.network, settings.memory, settings.seed, settings.threads
        )
        if settings.checkpoint and settings.checkpoint.exists():
            proof_file.load(settings.checkpoint, game, solver.table)
        limits = Limits(settings.seconds and max(settings.seconds - self.seconds, 0.001))
        latest: list[Analysis] = []
        reports = Every(_REPORT_INTERVAL)
        saves = Every(_SAVE_INTERVAL)
        began = perf_counter()

        def report(found: Analysis) -> None:
            latest[:] = [found]
            nodes = self.nodes + solver.node_count()
            seconds = self.seconds + perf_counter() - began
            settings.progress(dataclasses.replace(found, nodes=nodes, seconds=seconds))

        def tick() -> None:
            if (found := latest[:]) and reports.is_due():  # One more move of depth may take hours.
                report(found[0])
            if saves.is_due():
                self._save(game, solver.table)

        def work(stop: StopFlag) -> tuple[str, str | None]:
            found = solver.think(position, limits, stop, report=report)
            result = solver.verdict
            latest.clear()
            self.depth = max(self.depth, found.depth)
            self.nodes += found.nodes
            self.seconds += found.seconds
            if result == "unknown":
                return result, None
            if not game.is_built_in:
                _replay(solver, found, stop)
            return result, found.best

        try:
            return off_the_main_thread(work, tick)
        finally:
            self._save(game, solver.table)

    def _save(self, game: Game, table: Array) -> None:
        """Write the checkpoint. A full disk must neither end the proof nor hide its verdict."""
        if self.settings.checkpoint is None:
            return
        try:
            proof_file.save(self.settings.checkpoint, game, table)
        except InputError as error:
            if self.failure is None:
                log.warning("%s", error)
            self.failure = str(error)
        else:
            self.failure = None

    def _solution(self, result: str, best: str | None, margin: int | None = None) -> Solution:
        effort = self.depth, self.nodes, self.seconds
        return Solution(result, best, *effort, margin, failure=self.failure)


def _replay(solver: DeepeningSolver | NetworkSolver, proof: Analysis, stop: StopFlag) -> None:
    """Play the best line out by the plain rules. Each position on it must keep the proven value.

    The solver's table holds the proof, so it names each further move quickly.
    """
    value = value_of(proof.position, solver.verdict)
    end = perf_counter() + _REPLAY_SECONDS + proof.seconds / 10
    position = proof.position.play_legal(proof.best)
    for _ in range(DEEPEST):  # With cycles, the line need not end.
        if position.over:
            if position.payoffs[0] != value:
                raise _refuted(position)
            return
        if (left := end - perf_counter()) <= 0:
            return
        best = solver.think(position, Limits(left), stop).best
        if solver.verdict == "unknown":
            return
        if value_of(position, solver.verdict) != value:
            raise _refuted(position)
        position = position.play_legal(best)


def _refuted(position: Position) -> DisagreementError:
    moves = " ".join(position.history)
    return DisagreementError(
        f"{position.game}: the moves {moves} do not lead to what the search has found. "
        "The rules must depend on nothing but the state.",
        position.numbers,
    )
