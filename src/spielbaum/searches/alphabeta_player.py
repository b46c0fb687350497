"""`alphabeta` and the solver: the kernel on one thread or several, which share only the table."""

import dataclasses
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from spielbaum.games.game import Game
from spielbaum.games.position import RESULTS
from spielbaum.games.protocols import NO_MOVE
from spielbaum.native import Array, bind
from spielbaum.searches.alphabeta import Search, alphabeta, new_guide
from spielbaum.searches.deepening import Deepener, DeepeningPlayer, Finding
from spielbaum.searches.player import Analysis, Question, Thinker
from spielbaum.searches.stack import BLIND, INFINITY
from spielbaum.searches.table import AGES, new_table
from spielbaum.support.options import Size, Switch, option


@dataclass(frozen=True)
class AlphaBeta(DeepeningPlayer):
    """Alpha-beta with iterative deepening, a transposition table and move ordering."""

    name = "alphabeta"
    memory: int = option(32 * 2**20, Size(), "size of the table")
    prune: bool = option(True, Switch(), "vary the depth by line, which changes values")

    def thinker(self, game: Game, seed: int, threads: int = 1) -> Thinker:
        table = new_table(self.memory)
        return _Searcher(game, self.evaluation, seed, table, self.prune).with_helpers(threads - 1)


class _Searcher(Deepener):
    window = INFINITY

    def __init__(self, game: Game, evaluation: int, seed: int, table: Array, prune: bool) -> None:
        super().__init__(game, evaluation, seed)
        self._game, self._seed, self._table, self._guide = game, seed, table, new_guide()
        self._prune = prune
        self._helpers: list[_Searcher] = []
        search = Search(self.stack, table, self._guide)
        self._alphabeta = bind(alphabeta, self.rules).compiled(search, 0, 0, 0, 0)

    def with_helpers(self, count: int) -> "_Searcher":
        """Helpers search the same root in another order, and fill the table ahead of us."""
        evaluation, prune = self.stack.notes.evaluation, self._prune
        self._helpers = [
            type(self)(self._game, evaluation, self._seed + 1 + index, self._table, prune)
            for index in range(count)
        ]
        return self

    def new_game(self, seed: int) -> None:
        super().new_game(seed)
        self._table[:] = self._guide.history[:] = self._guide.age = 0

    def answer(self, question: Question) -> Analysis:
        if not self._helpers:
            return super().answer(question)
        share = question.limits.nodes and question.limits.nodes // (len(self._helpers) + 1) + 1
        question = dataclasses.replace(question, limits=question.limits._replace(nodes=share))
        with ThreadPoolExecutor(len(self._helpers), "spielbaum") as pool:
            for helper in self._helpers:
                helper._guide.age = self._guide.age
                pool.submit(list, helper.deepen(question))
            try:
                return super().answer(question)
            finally:
                question.stop.set()

    def deepen(self, question: Question) -> Iterator[Finding]:
        guide = self._guide
        guide.thorough, guide.age = question.thorough, (guide.age + 1) % AGES
        guide.killers[:], guide.history[:] = NO_MOVE, guide.history >> 2
        return super().deepen(question)

    def search(self, question: Question, depth: int) -> bool:
        notes = self.stack.notes
        self._guide.prune = self._prune and depth > 1  # Depth 1 cannot be stopped: keep it short.
        if depth > 1:  # The kernel begins with the root's first move: make it the best so far.
            moves, best = notes.moves[0], notes.lines[0, 0]
            moves[moves.tolist().index(best)], moves[0] = moves[0], best
        search = Search(self.stack, self._table, self._guide)
        self._alphabeta(search, 0, depth, -self.window, self.window)
        return not notes.aborted

    def salvage(self, question: Question, complete: Finding | None) -> Finding | None:
        """The best move so far came first, so one that has overtaken it is better still."""
        if complete and self.stack.notes.lengths[0] and not question.thorough:
            return self.finding_at(complete.depth)
        return complete

    def node_count(self) -> int:
        return super().node_count() + sum(helper.node_count() for helper in self._helpers)


class Solver(_Searcher):
    """Asks only who wins, and counts a position at the horizon as unknown."""

    window = 1
    verdict = "unknown"  # The result of the last position that it has thought about.

    @classmethod
    def of(cls, game: Game, memory: int, seed: int, threads: int) -> "Solver":
        solver = cls(game, BLIND, seed, new_table(memory), prune=True)
        solver.with_helpers(threads - 1)
        return solver

    def deepen(self, question: Question) -> Iterator[Finding]:
        self.verdict = "unknown"
        for finding in super().deepen(question):
            # Beyond the window a score is a bound, but only a finished game can put it there.
            if finding.score or self.stack.notes.guesses == 0:
                self.verdict = RESULTS[max(-1, min(1, finding.score))]
            yield finding

    def is_final(self, question: Question, finding: Finding) -> bool:
        return self.verdict != "unknown"

    def salvage(self, question: Question, complete: Finding | None) -> Finding | None:
        return complete
