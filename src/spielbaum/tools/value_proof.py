"""Solve a game with chance, payoffs or hidden information, with progress, a folder and Ctrl-C."""

import dataclasses
import logging
import math

from spielbaum.core.game import Position
from spielbaum.native import WORK_CLOCK, StopFlag
from spielbaum.parallel.threads import off_the_main_thread
from spielbaum.searches.graph.fingerprints import collision_risk
from spielbaum.searches.graph.payoff_graph import basis_for
from spielbaum.searches.graph.value_solver import ValueSolver
from spielbaum.searches.graph.value_table import ValueFolder, ValueTable, best_moves
from spielbaum.searches.player import Analysis, MoveValue
from spielbaum.support.clock import Every
from spielbaum.support.errors import InputError
from spielbaum.tools.solution import (
    INTERRUPTED,
    OUT_OF_TIME,
    REPORT_INTERVAL,
    Settings,
    Solution,
    refuted,
)

_SAMPLED = (
    "The tree is too large for the memory or the time, so this is Monte Carlo CFR. The values are "
    "the means of sampled games, and the exploitability is unknown."
)

log = logging.getLogger("spielbaum")


def values_of(root: Position, settings: Settings, exploitability: float) -> Solution:
    """Return each side's expected payoff. A strategy is improved down to this `exploitability`."""
    game = root.game
    if root.over:
        return Solution("solved", None, values=tuple(map(float, root.payoffs)))
    if game.traits.side_count > 1 and game.rules.repetitions:
        raise InputError(f"`solve` cannot allow for the repetitions of {game}. Try `analyse`.")
    if root.has_secrets and root.history:
        raise InputError(
            "A game with hidden information is solved as a whole, from its start. For the strategy "
            "in one position, use `analyse` with the player perfect."
        )
    folder = ValueFolder(settings.table, game) if settings.table else None
    if folder and folder.is_finished:
        table = folder.read_values()
        if not root.has_secrets and table.values(root) is None:
            raise InputError(f"The table in {folder.path} lacks this position. Name a new folder.")
        return _solution_from(table, root, exploitability, "That is what the stored table holds.")
    return _ValueProof(root, settings, exploitability, folder).run()


class _ValueProof:
    def __init__(
        self, root: Position, settings: Settings, target: float, folder: ValueFolder | None
    ) -> None:
        self._root = root
        self._settings = settings
        self._target = target
        self._folder = folder
        self._solver = ValueSolver(root, settings.memory, settings.threads)
        self._reports = Every(REPORT_INTERVAL)
        self._began = WORK_CLOCK.now()

    @property
    def _seconds(self) -> float:
        return WORK_CLOCK.now() - self._began

    def run(self) -> Solution:
        return off_the_main_thread(self._work, self._tick)

    def _tick(self) -> None:
        if self._reports.is_due():
            known = self._solver.exploitability
            details = {} if known is None else {"exploitability": known}
            moves = tuple(MoveValue(move, None, None, details) for move in self._root.moves)
            effort = 0, self._solver.positions, self._seconds
            self._settings.progress(Analysis(self._root, moves, *effort))

    def _work(self, stop: StopFlag) -> Solution:
        solver = self._solver
        outcome = solver.solve(stop, self._settings.seconds, self._target)
        reason = INTERRUPTED if stop else OUT_OF_TIME
        if self._root.has_secrets and not (stop or isinstance(outcome, ValueTable)):
            solver.sample(self._settings.seed)
            outcome = solver.learn(stop, self._settings.seconds - self._seconds)
            reason = _SAMPLED
        if isinstance(outcome, ValueTable):
            solution = _solution_from(outcome, self._root, self._target, reason)
            solution = dataclasses.replace(solution, failure=self._store(outcome))
        else:
            reasons = {
                "memory": f"The graph outgrew the memory, at {solver.positions:,} positions.",
                "length": "The values on a cycle of positions do not settle.",
            }
            solution = Solution("unknown", None, reason=reasons.get(outcome, reason))
        return dataclasses.replace(solution, nodes=solver.positions, seconds=self._seconds)

    def _store(self, table: ValueTable) -> str | None:
        """Write the table, and return why that has failed. A full disk must not hide the values."""
        try:
            if self._folder:
                self._folder.write_values(table, self._root)
        except InputError as error:
            log.warning("%s", error)
            return str(error)
        return None


def _solution_from(table: ValueTable, root: Position, target: float, reason: str) -> Solution:
    """Return what a table says of the root. `reason` is why a strategy may fall short."""
    facts = table.facts
    values = facts.values if root.has_secrets else table.values(root) or ()
    solution = Solution(
        "solved",
        None,
        positions=facts.positions,
        values=tuple(root.game.oriented(each) + 0.0 for each in values),
    )
    if root.has_secrets:
        solution = dataclasses.replace(solution, exploitability=facts.exploitability)
        if (math.inf if facts.exploitability is None else facts.exploitability) > target:
            return dataclasses.replace(solution, result="approximate", reason=reason)
        return solution
    if not (after := table.after_each_move(root)):
        raise refuted(root)
    return dataclasses.replace(
        solution,
        best=None if root.awaits_chance else best_moves(root, after)[0],
        depends_on_ties=table.depends_on_ties(root),
        risk=collision_risk(facts.positions, basis_for(root)),
    )
