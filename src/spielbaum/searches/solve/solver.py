"""Solving a position: by deepening, or in a game of bounded length by a network's guidance."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from spielbaum.core.game import RESULTS, Game, Position
from spielbaum.native import Array, StopFlag, bind
from spielbaum.nnue.files import shipped_proof_costs
from spielbaum.nnue.network import Network
from spielbaum.parallel.threads import supervise
from spielbaum.searches.budget import UNLIMITED
from spielbaum.searches.minimax.alphabeta_player import AlphaBetaEngine, Setup
from spielbaum.searches.minimax.iterative_deepening import Iteration
from spielbaum.searches.minimax.stack import BLIND
from spielbaum.searches.minimax.transposition_table import new_table
from spielbaum.searches.player import DEEPEST, Analysis, Engine, MoveValue, SearchRequest
from spielbaum.searches.solve.proof import UNKNOWN, Prover, attacker_wins, new_provers
from spielbaum.support.clock import Every

_REPORT_INTERVAL = 0.5


def can_use_a_network(game: Game) -> bool:
    return bool(game.rules.defines("max_length") and game.rules.max_length < DEEPEST)


def new_solver(
    game: Game, network: Network | None, memory: int, seed: int, threads: int
) -> "DeepeningSolver | NetworkSolver":
    if network and can_use_a_network(game):
        return NetworkSolver(game, network, new_table(memory), threads)
    return DeepeningSolver(Setup(game, BLIND, None, True), new_table(memory), seed, threads)


class DeepeningSolver(AlphaBetaEngine):
    """Asks only who wins, and counts a position at the horizon as unknown."""

    window = 1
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


class _Answer(NamedTuple):
    attacker_wins: int
    move: int


class NetworkSolver(Engine):
    """Its threads work on each answer together, until one of them has it."""

    verdict = "unknown"

    def __init__(self, game: Game, network: Network, table: Array, threads: int) -> None:
        rules, self.table = game.rules, table
        self._provers = new_provers(rules, network, shipped_proof_costs(game), table, threads)
        self._attacker_wins = bind(attacker_wins, rules).compiled(self._provers[0], 0, 0)

    def new_game(self, seed: int) -> None:
        """What is proven stays true."""

    def answer(self, request: SearchRequest) -> Analysis:
        mover, self.verdict = request.position.to_move, "unknown"
        for prover in self._provers:
            prover.stack.info.nodes, prover.stack.info.budget = 0, UNLIMITED
        wins, move = self._ask(request, mover)
        if wins == 1:
            self.verdict = "win"
        elif wins == 0:
            loses, move = self._ask(request, 1 - mover)
            self.verdict = {0: "draw", 1: "loss", UNKNOWN: "unknown"}[loses]
        return self._analysis(request, move)

    def _ask(self, request: SearchRequest, attacker: int) -> _Answer:
        stop, answers = request.stop.child(), list[_Answer]()
        reports = Every(_REPORT_INTERVAL)

        def race(prover: Prover) -> None:
            answers.append(self._prove(prover, request.position, attacker, stop))
            stop.set()

        def tick() -> None:
            if request.report and reports.is_due():
                request.report(self._analysis(request, UNKNOWN))

        jobs = [partial(race, prover) for prover in self._provers]
        supervise(jobs, len(jobs), stop.set, tick)
        return max(answers)

    def _prove(self, prover: Prover, position: Position, attacker: int, stop: StopFlag) -> _Answer:
        stack, moves = prover.stack._replace(stop=stop.cell), list(position.numbered_moves())
        stack.states[0] = position.state()
        stack.info.moves[0, : len(moves)], stack.info.root_count = moves, len(moves)
        answer = self._attacker_wins(prover._replace(stack=stack), 0, attacker)
        return _Answer(answer, int(stack.info.lines[0, 0]))

    def _analysis(self, request: SearchRequest, best: int) -> Analysis:
        texts, info = request.position.numbered_moves(), [p.stack.info for p in self._provers]
        moves = tuple(MoveValue(texts[move], None) for move in sorted(texts, key=best.__ne__))
        depth = max(int(each.longest) for each in info)
        return Analysis(request.position, moves, depth, self.node_count(), request.seconds)

    def node_count(self) -> int:
        return sum(int(prover.stack.info.nodes) for prover in self._provers)
