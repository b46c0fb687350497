"""Solving a position: by deepening, or in a game of bounded length by a network's guidance."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from spielbaum.core.game import RESULTS, Game, Position
from spielbaum.core.protocol import NO_MOVE
from spielbaum.evaluate.game_evaluation import BLIND, game_evaluation
from spielbaum.native import Array, StopFlag, bind
from spielbaum.nnue.files import shipped_proof_costs
from spielbaum.nnue.network import Network
from spielbaum.parallel.threads import supervise
from spielbaum.searches.budget import UNLIMITED
from spielbaum.searches.minimax.alphabeta_player import AlphaBetaEngine
from spielbaum.searches.minimax.iterative_deepening import Iteration
from spielbaum.searches.minimax.stack import set_root
from spielbaum.searches.minimax.transposition_table import new_table
from spielbaum.searches.player import DEEPEST, Analysis, Engine, MoveValue, SearchRequest
from spielbaum.searches.solve.depth_first import new_provers, prove_depth_first
from spielbaum.searches.solve.proof_numbers import new_best_first_provers, prove_best_first
from spielbaum.searches.solve.proof_table import NO, UNKNOWN, YES
from spielbaum.support.clock import Every

_REPORT_INTERVAL = 0.5


def can_use_a_network(game: Game) -> bool:
    """Return whether every line of the game is short enough to be followed to its end."""
    return bool(game.rules.defines("max_length") and game.rules.max_length < DEEPEST)


def new_solver(
    game: Game, network: Network | None, memory: int, seed: int, threads: int
) -> "DeepeningSolver | NetworkSolver":
    table = new_table(memory)
    if network and can_use_a_network(game):
        return NetworkSolver(game, network, table, threads)
    evaluators = [game_evaluation(game.rules, BLIND)] * threads
    return DeepeningSolver(game, evaluators, table, seed, prune=True, is_guided=False)


def new_exhaustive_solver(game: Game) -> "DeepeningSolver":
    """Return a solver that misses no win within its depth."""
    evaluators = [game_evaluation(game.rules, BLIND)]
    return DeepeningSolver(game, evaluators, new_table(2**24), 0, prune=False, is_guided=False)


class DeepeningSolver(AlphaBetaEngine):
    """A solver that asks only who wins, and counts a position at the horizon as unknown."""

    root_beta = 1
    heeds_repetitions = True  # Its caller does, and needs its answers as they are.
    verdict = "unknown"  # The result of the last position that it has thought about.

    def deepen(self, request: SearchRequest) -> Iterator[Iteration]:
        self.verdict = "unknown"
        for iteration in super().deepen(request):
            # Beyond the window a score is a bound, but only a finished game can put it there.
            if iteration.score or self.stack.info.estimates == 0:
                self.verdict = RESULTS[max(-1, min(1, iteration.score))]
            yield iteration

    def is_final(self, request: SearchRequest, iteration: Iteration) -> bool:
        return self.verdict != "unknown"

    def partial_iteration(
        self, request: SearchRequest, complete: Iteration | None
    ) -> Iteration | None:
        return complete


def _proof_search(
    game: Game, network: Network, table: Array, threads: int
) -> tuple[Callable[..., int], Sequence[Any]]:
    """Return the kernel that suits the game, and what it needs for each thread."""
    if costs := shipped_proof_costs(game):
        return prove_best_first, new_best_first_provers(game.rules, network, costs, table, threads)
    return prove_depth_first, new_provers(game.rules, network, table, threads)


class _Answer(NamedTuple):
    attacker_wins: int
    move: int


class NetworkSolver(Engine):
    """A solver whose threads work on each answer together, until one of them has it."""

    verdict = "unknown"

    def __init__(self, game: Game, network: Network, table: Array, threads: int) -> None:
        self.table = table
        search, self._provers = _proof_search(game, network, table, threads)
        self._attacker_wins = bind(search, game.rules).compiled(self._provers[0], 0)

    def new_game(self, seed: int) -> None:
        """Keep the table, since what is proven stays true in the next game."""

    def answer(self, request: SearchRequest) -> Analysis:
        mover = request.position.to_move
        self.verdict = "unknown"
        for prover in self._provers:
            prover.stack.info.nodes = 0
            prover.stack.info.budget = UNLIMITED
        wins, move = self._ask(request, mover)
        if wins == YES:
            self.verdict = "win"
        elif wins == NO:
            loses, move = self._ask(request, 1 - mover)
            self.verdict = {NO: "draw", YES: "loss", UNKNOWN: "unknown"}[loses]
        return self._analysis(request, move)

    def _ask(self, request: SearchRequest, attacker: int) -> _Answer:
        stop = request.stop.child()
        answers: list[_Answer] = []
        reports = Every(_REPORT_INTERVAL)

        def race(prover: Any) -> None:
            answers.append(self._prove(prover, request.position, attacker, stop))
            stop.set()

        def tick() -> None:
            if request.report and reports.is_due():
                request.report(self._analysis(request, NO_MOVE))

        jobs = [partial(race, prover) for prover in self._provers]
        supervise(jobs, len(jobs), stop.set, tick)
        return max(answers)  # The threads that were stopped have UNKNOWN, which is the lowest.

    def _prove(self, prover: Any, position: Position, attacker: int, stop: StopFlag) -> _Answer:
        stack = prover.stack._replace(stop=stop.cell)
        set_root(stack, position.state(), list(position.numbered_moves()))
        answer = self._attacker_wins(prover._replace(stack=stack), attacker)
        return _Answer(answer, int(stack.info.lines[0, 0]))

    def _analysis(self, request: SearchRequest, best: int) -> Analysis:
        texts = request.position.numbered_moves()
        moves = tuple(MoveValue(texts[move], None) for move in sorted(texts, key=best.__ne__))
        depth = max(int(prover.stack.info.deepest) for prover in self._provers)
        return Analysis(request.position, moves, depth, self.node_count(), request.seconds)

    def node_count(self) -> int:
        return sum(int(prover.stack.info.nodes) for prover in self._provers)
