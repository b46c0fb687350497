"""The player `alphabeta`, on one thread or on several that share only the table (Lazy SMP)."""

import dataclasses
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial

from spielbaum.core.game import RESULTS, Game
from spielbaum.core.protocol import NO_MOVE
from spielbaum.core.traits import TWO_SIDES_AND_DICE
from spielbaum.evaluate.evaluator import Evaluator
from spielbaum.evaluate.impatience import with_impatience
from spielbaum.evaluate.networks import NETWORK_LEAD, network_evaluator
from spielbaum.native import Array, bind
from spielbaum.nnue.option import NetworkKind, NetworkName, network_for
from spielbaum.parallel.threads import side_by_side
from spielbaum.searches.defence import defending_engine
from spielbaum.searches.minimax.alphabeta import alphabeta
from spielbaum.searches.minimax.expectiminimax import CERTAIN_SCORE, expectiminimax
from spielbaum.searches.minimax.heuristics import Search, new_heuristics, new_scouting
from spielbaum.searches.minimax.iterative_deepening import (
    DeepeningPlayer,
    Iteration,
    IterativeDeepening,
)
from spielbaum.searches.minimax.stack import INFINITY, LARGEST_EVALUATION
from spielbaum.searches.minimax.transposition_table import AGES, new_table
from spielbaum.searches.player import Analysis, Engine, MoveValue, SearchRequest
from spielbaum.support.errors import InputError
from spielbaum.support.machine import default_memory
from spielbaum.support.options import Number, Size, Switch, option

# How far a window reaches from the last score, and then beyond each score that fails.
_ASPIRATION_MARGINS = tuple(3**tries * NETWORK_LEAD // 20 for tries in range(3))


@dataclass(frozen=True)
class AlphaBeta(DeepeningPlayer):
    """Alpha-beta with iterative deepening, a transposition table and move ordering."""

    name = "alphabeta"
    needs = TWO_SIDES_AND_DICE
    memory: int = option(default_memory(32 * 2**20), Size(), "size of the table")
    prune: bool = option(True, Switch(), "vary the depth by line, which changes values")
    net: NetworkName = option(None, NetworkKind(), "a value network, in place of the evaluation")
    impatience: float = option(0.0, Number(0.0, 1.0), "how fast quiet moves shrink an evaluation")

    def require_fit(self, game: Game) -> None:
        network_for(game, self.net)
        if self.impatience and not game.rules.defines("quiet_moves"):
            raise InputError(f"impatience needs the member quiet_moves, which {game} lacks.")

    @property
    def is_selective(self) -> bool:
        return self.prune

    def evaluator(self, game: Game) -> Evaluator:
        network = network_for(game, self.net)
        judge = network_evaluator(game.rules, network) if network else super().evaluator(game)
        return with_impatience(judge, self.impatience)

    def engine(self, game: Game, seed: int, threads: int = 1) -> Engine:
        if both := defending_engine(self, game, seed, threads, impatience=0.0):
            return both
        table = new_table(self.memory)
        evaluators = [self.evaluator(game) for _ in range(threads)]
        is_guided = self.prune and self.net is not None
        engine = ExpectiminimaxEngine if game.traits.has_chance else AlphaBetaEngine
        return engine(game, evaluators, table, seed, prune=self.prune, is_guided=is_guided)


class AlphaBetaEngine(IterativeDeepening):
    """It runs the kernel `alphabeta` once for each iteration, or more often with aspiration."""

    kernel = staticmethod(alphabeta)
    root_beta = INFINITY
    """The root's widest window reaches from minus this to this."""

    def __init__(
        self,
        game: Game,
        evaluators: Sequence[Evaluator],
        table: Array,
        seed: int,
        *,
        prune: bool,
        is_guided: bool,
    ) -> None:
        """Set up a thread for each evaluator. If it `is_guided`, `scout` lets them rate moves."""
        super().__init__(game, evaluators[0], seed)
        self.table = table
        self._prune = prune
        self._heuristics = new_heuristics()
        self._scouting = new_scouting(self.rules) if is_guided else None
        self._alphabeta = bind(self.kernel, self.rules).compiled(self._buffers(), 0, 0, 0, 0)
        # Helpers search the same root in another order, and fill the table ahead of this thread.
        self._helpers = [
            type(self)(game, [evaluator], table, own_seed, prune=prune, is_guided=is_guided)
            for own_seed, evaluator in enumerate(evaluators[1:], seed + 1)
        ]

    def _buffers(self) -> Search:
        return Search(self.stack, self.table, self._heuristics, self._scouting)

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
        side_by_side([partial(self._answer_and_stop, request), *helpers], request.stop.set)
        return self._analysis(request)

    def _answer_and_stop(self, request: SearchRequest) -> None:
        super().answer(request)
        request.stop.set()

    def _fill_table(self, request: SearchRequest) -> None:
        for _ in self.deepen(request):
            pass

    def deepen(self, request: SearchRequest) -> Iterator[Iteration]:
        heuristics = self._heuristics
        heuristics.thorough = request.thorough
        heuristics.age = (heuristics.age + 1) % AGES
        heuristics.killers[:] = NO_MOVE
        heuristics.history[:] >>= 2  # What earlier moves have shown fades.
        return super().deepen(request)

    def search(self, request: SearchRequest, depth: int) -> bool:
        # Depth 1 cannot be stopped, so it is kept short.
        self._heuristics.prune = self._prune and depth > 1
        aspires = self._scouting is not None and depth > 2 and not request.thorough
        if not (aspires and self._iteration and self._search_near(depth, self._iteration)):
            self._search_between(depth, -self.root_beta, self.root_beta)
        return not self.stack.info.aborted

    def _search_near(self, depth: int, last: Iteration) -> bool:
        """Try narrow windows round the last score (aspiration), and return False if all fail."""
        if abs(last.score) >= LARGEST_EVALUATION // 2:
            return False
        info = self.stack.info
        low = high = score = last.score
        for margin in _ASPIRATION_MARGINS:
            if score <= low:
                low = max(score - margin, -INFINITY)
            if score >= high:
                high = min(score + margin, INFINITY)
            score = self._search_between(depth, low, high)
            # Outside the window a score is only a bound. A 0 there may hide a loss or a win.
            info.root_proven &= (low < info.root_scores) & (info.root_scores < high)
            if info.aborted or low < score < high:
                return True
            if score >= high:  # Its move is the answer, should the time run out.
                self._iteration = self.iteration_at(last.depth)
            self.clear_root()
        return False

    def _search_between(self, depth: int, low: int, high: int) -> int:
        info = self.stack.info
        if depth > 1:  # The kernel begins with the root's first move: make it the best so far.
            moves = info.moves[0]
            best = moves.tolist().index(info.lines[0, 0])
            moves[0], moves[best] = moves[best], moves[0]
        return int(self._alphabeta(self._buffers(), 0, depth, low, high))

    def partial_iteration(
        self, request: SearchRequest, complete: Iteration | None
    ) -> Iteration | None:
        """Return the unfinished iteration if it has a line, and only a move to play is wanted.

        The best move so far was searched first, so one that has overtaken it is better still.
        """
        if complete and self.stack.info.line_lengths[0] and not request.thorough:
            return self.iteration_at(complete.depth)
        return complete

    def node_count(self) -> int:
        return super().node_count() + sum(helper.node_count() for helper in self._helpers)


class ExpectiminimaxEngine(AlphaBetaEngine):
    """It runs the kernel `expectiminimax`, whose lines end where chance moves."""

    kernel = staticmethod(expectiminimax)  # type: ignore[assignment]

    def is_final(self, request: SearchRequest, iteration: Iteration) -> bool:
        is_won = iteration.score == CERTAIN_SCORE and not request.thorough
        return is_won or super().is_final(request, iteration)

    def move_value(self, move: str, score: int, is_proven: bool) -> MoveValue:
        if abs(score) > CERTAIN_SCORE:
            return MoveValue(move, None)
        is_certain = is_proven and abs(score) == CERTAIN_SCORE
        result = RESULTS[score // CERTAIN_SCORE] if is_certain else None
        return MoveValue(move, score / CERTAIN_SCORE, result)
