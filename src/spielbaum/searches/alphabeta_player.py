"""`alphabeta`: the kernel on one thread or several, which share only the table."""

import dataclasses
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import NamedTuple

from spielbaum.games.game import Game
from spielbaum.games.protocols import NO_MOVE
from spielbaum.native import Array, bind
from spielbaum.networks.choice import NetworkKind, NetworkName, network_for
from spielbaum.networks.network import Network
from spielbaum.searches.alphabeta import Search, alphabeta, new_guide
from spielbaum.searches.deepening import Deepener, DeepeningPlayer, Finding
from spielbaum.searches.player import Analysis, Question, Thinker
from spielbaum.searches.stack import INFINITY
from spielbaum.searches.table import AGES, new_table
from spielbaum.support.options import Size, Switch, option


@dataclass(frozen=True)
class AlphaBeta(DeepeningPlayer):
    """Alpha-beta with iterative deepening, a transposition table and move ordering."""

    name = "alphabeta"
    memory: int = option(32 * 2**20, Size(), "size of the table")
    prune: bool = option(True, Switch(), "vary the depth by line, which changes values")
    net: NetworkName = option(None, NetworkKind(), "a value network, in place of the evaluation")

    def require_fit(self, game: Game) -> None:
        network_for(game, self.net)

    def thinker(self, game: Game, seed: int, threads: int = 1) -> Thinker:
        setup = Setup(game, self.evaluation, network_for(game, self.net), self.prune)
        return AlphaBetaThinker(setup, new_table(self.memory), seed, threads)


class Setup(NamedTuple):
    game: Game
    evaluation: int
    network: Network | None
    prune: bool


class AlphaBetaThinker(Deepener):
    window = INFINITY

    def __init__(self, setup: Setup, table: Array, seed: int, threads: int = 1) -> None:
        super().__init__(setup.game, setup.evaluation, seed, setup.network)
        self._table, self._guide, self._prune = table, new_guide(), setup.prune
        search = Search(self.stack, table, self._guide)
        self._alphabeta = bind(alphabeta, self.rules).compiled(search, 0, 0, 0, 0)
        # Helpers search the same root in another order, and fill the table ahead of us.
        self._helpers = [type(self)(setup, table, seed + index) for index in range(1, threads)]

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
