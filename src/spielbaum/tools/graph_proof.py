"""Prove a position's result from the graph of its positions, with progress, a folder and Ctrl-C."""

import dataclasses
import itertools
from collections.abc import Callable
from time import perf_counter

from spielbaum.core.game import Position
from spielbaum.native import WORK_CLOCK, StopFlag
from spielbaum.parallel.threads import off_the_main_thread
from spielbaum.searches.graph.analysis import Limit
from spielbaum.searches.graph.reading import (
    best_move,
    entries_of_moves,
    entry_of,
    is_settled,
    move_value,
    perfect_play,
)
from spielbaum.searches.graph.solver import Outcome
from spielbaum.searches.graph.table import Table
from spielbaum.searches.player import DEEPEST, Analysis, MoveValue
from spielbaum.searches.tables import table_folder, table_solver
from spielbaum.support.clock import Every
from spielbaum.support.errors import InputError, OutgrownError
from spielbaum.tools.solution import (
    INTERRUPTED,
    OUT_OF_TIME,
    REPLAY_SECONDS,
    REPORT_INTERVAL,
    Settings,
    Solution,
    refuted,
)

_REPLAYED_IN_A_DRAW = 20


class GraphProof:
    """The attempts at one position. Only a table that is not to be stored allows for its past."""

    def __init__(self, root: Position, settings: Settings) -> None:
        self._root = root
        self._settings = settings
        self._folder = table_folder(settings.table, root.game) if settings.table else None
        drawn = root.drawing_states if root.history and not self._folder else ()
        means = settings.memory, settings.threads
        self._solver = table_solver(
            root, *means, seed=settings.seed, folder=settings.table, drawn=drawn
        )
        self.outdoes_the_tree = self._solver.outdoes_the_tree

    def run_if_small(self, seconds: float) -> Solution:
        return self._run(lambda stop: self._solver.solve_if_small(stop, seconds))

    def run(self, seconds: float) -> Solution:
        folder = self._folder
        if not (folder and folder.is_finished):
            return self._run(lambda stop: self._solver.solve(stop, seconds, folder))
        table, _ = folder.read()
        if table.entry(self._root.state()) is None:
            raise InputError(f"The table in {folder.path} lacks this position. Name a new folder.")
        return dataclasses.replace(self._solution_from(table), _needs_confirmation=False)

    def _run(self, solve: Callable[[StopFlag], Outcome]) -> Solution:
        self._solver.compile()
        reports = Every(REPORT_INTERVAL)
        began = WORK_CLOCK.now()
        before = self._solver.positions
        moves = tuple(MoveValue(move, None) for move in self._root.moves)

        def new_positions() -> int:
            return max(self._solver.positions - before, 0)

        def tick() -> None:
            if reports.is_due():
                effort = 0, new_positions(), WORK_CLOCK.now() - began
                self._settings.progress(Analysis(self._root, moves, *effort))

        def work(stop: StopFlag) -> Solution:
            outcome: Outcome | OutgrownError
            try:
                outcome = solve(stop)
            except OutgrownError as error:
                outcome = error.with_traceback(None)
                self._solver.release()
            seconds = WORK_CLOCK.now() - began
            if isinstance(outcome, Table):
                self._replay(outcome, seconds)
                to_store = outcome if self._folder else None
                solution = dataclasses.replace(self._solution_from(outcome), _table=to_store)
            else:
                reason = INTERRUPTED if stop else self._reason_for(outcome)
                solution = Solution("unknown", None, reason=reason, failure=self._solver.failure)
            return dataclasses.replace(solution, nodes=new_positions(), seconds=seconds)

        return off_the_main_thread(work, tick)

    def _reason_for(self, limit: Limit | OutgrownError) -> str:
        if isinstance(limit, OutgrownError):
            return str(limit)
        return OUT_OF_TIME if limit == "time" else self._solver.reason_for(limit)

    def _solution_from(self, table: Table) -> Solution:
        """Return what the table proves. That is nothing if a repetition might change it."""
        root = self._root
        entries = entries_of_moves(table, root)
        if not entries:
            raise refuted(_first_misfit(table, root))
        if self._folder and not is_settled(table, root, entries):
            return Solution("unknown", None, positions=table.positions)
        move = best_move(entries, root.to_move)
        best = move_value(root, move, entries[move])
        return Solution(
            str(best.result),
            best.move,
            depth=best.plies or 0,
            plies=best.plies,
            positions=table.positions,
            risk=table.risk,
            _needs_confirmation=table.uses_keys,
        )

    def _replay(self, table: Table, seconds: float) -> None:
        """Play the best line out by the plain rules, which must bear out each entry on it."""
        root = self._root
        if root.game.is_built_in or (self._folder and root.history and root.drawing_states):
            return
        end = perf_counter() + REPLAY_SECONDS + seconds / 10
        for position in itertools.islice(perfect_play(table, root), DEEPEST):
            if position.over:
                return
            entries = entries_of_moves(table, position)
            entry = table.entry(position.state())
            if not entries or entry != entries[best_move(entries, position.to_move)]:
                raise refuted(_first_misfit(table, position))
            played = len(position.history) - len(root.history)
            if perf_counter() > end or (entry.plies is None and played > _REPLAYED_IN_A_DRAW):
                return


def _first_misfit(table: Table, position: Position) -> Position:
    """Return the child that the table lacks or that ends otherwise, or else the position itself."""
    for child in map(position.play_legal, position.moves):
        stored = table.entry(child.state())
        if not child.is_drawn_by_repetition and (not stored or stored != entry_of(table, child)):
            return child
    return position
