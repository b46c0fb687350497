"""Make the `ValueTable` of a position, by the method that fits its game."""

import numpy as np

from spielbaum.core.game import Position
from spielbaum.native import StopFlag, bind
from spielbaum.searches.budget import UNLIMITED
from spielbaum.searches.graph.analysis import NO_GAME, Limit
from spielbaum.searches.graph.cfr import Cfr
from spielbaum.searches.graph.information_sets import write_strategy
from spielbaum.searches.graph.monte_carlo_cfr import MonteCarloCfr
from spielbaum.searches.graph.payoff_graph import PayoffExploration
from spielbaum.searches.graph.value_iteration import new_work, work_out_values
from spielbaum.searches.graph.value_table import Facts, ValueTable
from spielbaum.support.machine import require_memory

EXPLOITABILITY = 0.0001
"""By default a strategy is improved until it is no more exploitable than this."""


class ValueSolver:
    """It solves one position, once. Making it compiles what it needs, so that no clock pays."""

    def __init__(self, root: Position, memory: int, threads: int) -> None:
        require_memory(memory)
        self._root = root
        self._memory = memory
        is_hidden = root.game.traits.has_hidden_information
        share = memory // 3 if is_hidden else memory
        self._exploration: PayoffExploration | None = PayoffExploration(root, share, threads)
        self._positions = 0
        self._learner: Cfr | MonteCarloCfr | None = None
        self.exploitability: float | None = None
        """That of the strategy so far. Any thread may ask."""
        like = self._exploration.graph()
        if is_hidden:
            self._learner = Cfr(like, memory - share)
            keys = np.zeros(0, np.int64)
            self._write = bind(write_strategy, NO_GAME).compiled(self._learner.table, keys)
        else:
            work = new_work(like, has_bounds=False)
            self._work_out = bind(work_out_values, NO_GAME).compiled(like, work, StopFlag().cell)

    @property
    def positions(self) -> int:
        """How many it has found. Any thread may ask."""
        exploration = self._exploration
        return exploration.positions if exploration else self._positions

    def solve(
        self,
        cancel: StopFlag,
        seconds: float,
        exploitability: float = EXPLOITABILITY,
        most_positions: int = UNLIMITED,
    ) -> ValueTable | Limit:
        """Solve it on the whole graph. `length` means that the values on a cycle do not settle."""
        exploration = self._exploration
        assert exploration is not None
        with cancel.child_for(seconds) as stop:
            # Where there is a way round, half of the time is kept for that.
            with stop.child_for(seconds / 2 if self._learner else seconds) as early:
                limit = exploration.explore(early, most_positions)
                graph = exploration.graph()
                self._positions = exploration.positions
                self._exploration = None
                del exploration
                if limit:
                    return limit
                if isinstance(self._learner, Cfr) and not self._learner.unfold(graph, early):
                    return "time" if early else "memory"
            if self._learner:
                return self._learn(stop, exploitability)
            traits = self._root.game.traits
            work = new_work(graph, has_bounds=traits.side_count > 1 and not traits.is_zero_sum)
            if not self._work_out(graph, work, stop.cell):
                return "time" if stop else "length"
        columns = list(work.values.T)
        if len(work.bounds):
            columns.append((work.bounds[:, 1] - work.bounds[:, 0]).max(axis=1))
        del work
        facts = Facts(
            len(graph.nodes), tuple(float(each[0]) for each in columns[: traits.side_count])
        )
        return ValueTable.of(graph.nodes["hash"], columns, facts)

    def sample(self, seed: int) -> None:
        """Turn to Monte Carlo CFR, for a game with hidden information that has proved too large."""
        self._learner = None  # Its memory is needed.
        self._learner = MonteCarloCfr(self._root, self._memory, seed)

    def learn(self, cancel: StopFlag, seconds: float) -> ValueTable:
        """Improve the sampled strategy for so long."""
        with cancel.child_for(seconds) as stop:
            return self._learn(stop, 0)

    def _learn(self, stop: StopFlag, target: float) -> ValueTable:
        learner = self._learner
        assert learner is not None
        while True:
            learner.improve(stop)
            self.exploitability = learner.exploitability()
            if stop or (self.exploitability is not None and self.exploitability <= target):
                break
        table = learner.table
        sides = self._root.game.traits.side_count
        values = tuple(learner.values())
        facts = Facts(int(table.sizes.sets), values, self.exploitability, learner.iterations)
        move_values = learner.move_values()
        keys = np.zeros(len(move_values), np.int64)
        self._write(table, keys)
        columns = [table.policy[sides : len(keys)], move_values[sides:]]
        return ValueTable.of(keys[sides:], columns, facts)
