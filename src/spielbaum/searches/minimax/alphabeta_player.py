"""`alphabeta`: the kernel on one thread, or on several that share only the table (Lazy SMP)."""

import dataclasses
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

from spielbaum.core.game import Game
from spielbaum.core.protocol import NO_MOVE
from spielbaum.native import Array, bind
from spielbaum.nnue.network import Network
from spielbaum.nnue.option import NetworkKind, NetworkName, network_for
from spielbaum.parallel.threads import side_by_side
from spielbaum.searches.minimax.alphabeta import alphabeta
from spielbaum.searches.minimax.heuristics import Search, new_heuristics
from spielbaum.searches.minimax.iterative_deepening import (
    DeepeningPlayer,
    Iteration,
    IterativeDeepening,
)
from spielbaum.searches.minimax.stack import INFINITY, LARGEST_EVALUATION, NETWORK_LEAD
from spielbaum.searches.minimax.transposition_table import AGES, new_table
from spielbaum.searches.player import Analysis, Engine, SearchRequest
from spielbaum.support.machine import default_memory
from spielbaum.support.options import Size, Switch, option

# How far a window reaches from the last score, and then beyond each score that fails.
_MARGINS = tuple(3**tries * NETWORK_LEAD // 20 for tries in range(3))


@dataclass(frozen=True)
class AlphaBeta(DeepeningPlayer):
    """Alpha-beta with iterative deepening, a transposition table and move ordering."""

    name = "alphabeta"
    memory: int = option(default_memory(32 * 2**20), Size(), "size of the table")
    prune: bool = option(True, Switch(), "vary the depth by line, which changes values")
    net: NetworkName = option(None, NetworkKind(), "a value network, in place of the evaluation")

    def require_fit(self, game: Game) -> None:
        network_for(game, self.net)

    @property
    def is_selective(self) -> bool:
        return self.prune

    def engine(self, game: Game, seed: int, threads: int = 1) -> Engine:
        setup = Setup(game, self.evaluation, network_for(game, self.net), self.prune)
        return AlphaBetaEngine(setup, new_table(self.memory), seed, threads)


class Setup(NamedTuple):
    game: Game
    evaluation: int
    network: Network | None
    prune: bool


class AlphaBetaEngine(IterativeDeepening):
    window = INFINITY

    def __init__(self, setup: Setup, table: Array, seed: int, threads: int = 1) -> None:
        super().__init__(setup.game, setup.evaluation, seed, setup.network)
        self.table, self._heuristics, self._prune = table, new_heuristics(), setup.prune
        search = Search(self.stack, table, self._heuristics)
        self._alphabeta = bind(alphabeta, self.rules).compiled(search, 0, 0, 0, 0)
        # Helpers search the same root in another order, and fill the table ahead of us.
        self._helpers = [type(self)(setup, table, seed + index) for index in range(1, threads)]

    def new_game(self, seed: int) -> None:
        super().new_game(seed)
        self.table[:] = self._heuristics.history[:] = self._heuristics.age = 0

    def answer(self, request: SearchRequest) -> Analysis:
        if not self._helpers:
            return super().answer(request)
        share = request.limits.nodes and request.limits.nodes // (len(self._helpers) + 1) + 1
        request = dataclasses.replace(request, limits=request.limits._replace(nodes=share))
        for helper in self._helpers:
            helper._heuristics.age = self._heuristics.age
        helpers = [partial(helper._fill_table, request) for helper in self._helpers]
        side_by_side([partial(self._lead, request), *helpers], request.stop.set)
        return self._analysis(request)

    def _lead(self, request: SearchRequest) -> None:
        super().answer(request)
        request.stop.set()

    def _fill_table(self, request: SearchRequest) -> None:
        for _ in self.deepen(request):
            pass

    def deepen(self, request: SearchRequest) -> Iterator[Iteration]:
        heuristics = self._heuristics
        heuristics.thorough, heuristics.age = request.thorough, (heuristics.age + 1) % AGES
        heuristics.killers[:], heuristics.history[:] = NO_MOVE, heuristics.history >> 2
        return super().deepen(request)

    def search(self, request: SearchRequest, depth: int) -> bool:
        # Depth 1 cannot be stopped, so it is kept short.
        self._heuristics.prune = self._prune and depth > 1
        is_guided = self._prune and self.stack.accumulator is not None and not request.thorough
        last = self._iteration if is_guided and depth > 2 else None
        if not (last and self._aspire(depth, last)):
            self._search_between(depth, -self.window, self.window)
        return not self.stack.info.aborted

    def _aspire(self, depth: int, last: Iteration) -> bool:
        """Try narrow windows round the last score (aspiration). False if it lies outside all."""
        if abs(last.score) >= LARGEST_EVALUATION // 2:
            return False
        info = self.stack.info
        low = high = score = last.score
        for margin in _MARGINS:
            low = max(score - margin, -INFINITY) if score <= low else low
            high = min(score + margin, INFINITY) if score >= high else high
            score = self._search_between(depth, low, high)
            # Outside the window a score is only a bound.
            info.root_exact &= (low < info.root_scores) & (info.root_scores < high)
            if info.aborted or low < score < high:
                return True
            if score >= high:  # Its move is the answer, should the time run out.
                self._iteration = self.iteration_at(last.depth)
            self.clear_root()
        return False

    def _search_between(self, depth: int, low: int, high: int) -> int:
        info = self.stack.info
        if depth > 1:  # The kernel begins with the root's first move: make it the best so far.
            moves, best = info.moves[0], info.lines[0, 0]
            moves[moves.tolist().index(best)], moves[0] = moves[0], best
        search = Search(self.stack, self.table, self._heuristics)
        return int(self._alphabeta(search, 0, depth, low, high))

    def partial_iteration(
        self, request: SearchRequest, complete: Iteration | None
    ) -> Iteration | None:
        """The best move so far came first, so one that has overtaken it is better still."""
        if complete and self.stack.info.lengths[0] and not request.thorough:
            return self.iteration_at(complete.depth)
        return complete

    def node_count(self) -> int:
        return super().node_count() + sum(helper.node_count() for helper in self._helpers)
