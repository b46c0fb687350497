"""`mcts`. With a network its threads share one tree (tree parallelisation).

With playouts each has its own, and their root statistics are added up (root parallelisation).
"""

from dataclasses import dataclass
from functools import partial

from spielbaum.core.game import Game
from spielbaum.core.protocol import TwoPlayerRules
from spielbaum.native import Record
from spielbaum.nnue.option import NetworkKind, NetworkName, network_for
from spielbaum.parallel.threads import side_by_side
from spielbaum.searches.budget import UNLIMITED, share_of
from spielbaum.searches.mcts.root_statistics import (
    MoveStatistics,
    by_reward,
    by_visits,
    searched_only,
)
from spielbaum.searches.mcts.search_tree import MOST_SIMULATIONS, SearchTree
from spielbaum.searches.player import (
    Analysis,
    Engine,
    Limits,
    SearchingPlayer,
    SearchRequest,
    best_first,
)
from spielbaum.support.clock import Every
from spielbaum.support.errors import InputError
from spielbaum.support.machine import default_memory, require_memory
from spielbaum.support.options import Choice, Number, Size, option

_FOR_A_DEPTH = 5_000_000  # Simulations, since a tree may never get that deep.
_MOST_MOVES = 2**16  # No node has as many.
_REPORT_INTERVAL = 0.1
_LEAST_TIME, _TIME_FOR_RIVALS = 0.5, 2.0  # As shares of a move's usual time.


@dataclass(frozen=True)
class Mcts(SearchingPlayer):
    """Monte Carlo tree search with playouts or a network, proofs and tree reuse."""

    name = "mcts"
    node_unit = "simulations"
    memory: int = option(default_memory(256 * 2**20), Size(), "room for the trees of all threads")
    net: NetworkName = option(None, NetworkKind(), "a value network, in place of playouts")
    exploration: float | None = option(
        None, Number(0.0, 10.0), "default: 0.6, 0.2 if playouts are short, or 0.35 with a network"
    )
    policy: str = option("uniform", Choice("uniform", "tuned"), "how playouts choose moves")
    cutoff: int | None = option(None, Number(0, 10**6), "evaluate after this many playout moves")
    minimax: float = option(
        0.3, Number(0.0, 1.0), "with a network, minimax's weight beside the mean"
    )
    sharpness: float = option(16.0, Number(0.0, 1000.0), "with a network, how much priors differ")
    expansion: int | None = option(
        None, Number(1, _MOST_MOVES), "with a network, a leaf needs a visit for each so many moves"
    )

    def require_fit(self, game: Game) -> None:
        network_for(game, self.net)

    @property
    def is_selective(self) -> bool:
        return True

    def tune_for_a_network(self, head: Record) -> None:
        head.exploration = 0.35 if self.exploration is None else self.exploration
        head.minimax, head.sharpness = self.minimax, self.sharpness
        head.expansion = self.expansion or _MOST_MOVES

    def tune_for_playouts(self, head: Record, rules: TwoPlayerRules) -> None:
        head.tuned = self.policy == "tuned"
        head.cutoff = rules.playout_length if self.cutoff is None else self.cutoff
        # An evaluation is less noisy than the result of a playout.
        usual = 0.6 if head.cutoff >= min(rules.max_moves, 20) else 0.2
        head.exploration = usual if self.exploration is None else self.exploration

    def limits(self, seconds: float | None) -> Limits:
        limits = super().limits(seconds)
        return limits if limits.seconds or limits.nodes else limits._replace(nodes=_FOR_A_DEPTH)

    def engine(self, game: Game, seed: int, threads: int = 1) -> Engine:
        require_memory(self.memory)
        network = network_for(game, self.net)
        capacity = SearchTree.capacity(self.memory // threads, network)
        if capacity < 3 * game.rules.max_moves:
            raise InputError(f"{self} needs more memory for {game} on {threads} threads.")
        if network:
            trees = [SearchTree(game.rules, network, capacity * threads, threads)]
            for head in trees[0].heads:
                self.tune_for_a_network(head)
        else:
            trees = [SearchTree(game.rules, None, capacity, 1) for _ in range(threads)]
            for tree in trees:
                self.tune_for_playouts(tree.heads[0], game.rules)
        return MctsEngine(trees, seed)


class MctsEngine(Engine):
    manages_time = True

    def __init__(self, trees: list[SearchTree], seed: int) -> None:
        self._trees = trees
        self.new_game(seed)

    def new_game(self, seed: int) -> None:
        for stream, tree in enumerate(self._trees):
            tree.forget(seed, stream)

    def answer(self, request: SearchRequest) -> Analysis:
        trees, reports = self._trees, Every(_REPORT_INTERVAL)

        def look() -> None:
            if request.report and reports.is_due():
                request.report(self._analysis(request, trees[:1]))
            if request.limits.most_seconds and request.has_used(_time_needed(trees[0])):
                request.stop.set()

        for tree in trees:
            tree.move_to(request.position)
        forced = len(request.position.moves) == 1 and not request.thorough
        total = 1 if forced else request.limits.nodes or UNLIMITED
        is_watched, jobs = request.report or request.limits.most_seconds, []
        for index, tree in enumerate(trees):
            budget = min(share_of(total, index, len(trees)), MOST_SIMULATIONS)
            between = look if is_watched and index == 0 else None
            jobs.append(partial(tree.grow, request, budget, between))
        side_by_side(jobs, request.stop.set)
        return self._analysis(request, trees)

    def _analysis(self, request: SearchRequest, readable: list[SearchTree]) -> Analysis:
        """From the trees that no other thread can be pruning."""
        texts = request.position.numbered_moves()
        statistics = dict.fromkeys(texts, MoveStatistics())
        for tree in readable:
            for move, figures in tree.statistics():
                statistics[move] = statistics[move].joined(figures)
        ordered = (by_reward if readable[0].has_a_network else by_visits)(statistics)
        moves = tuple(statistics[move].value(texts[move]) for move in ordered)
        if request.thorough:
            moves = best_first(map(searched_only, moves))
        heads = [head for tree in self._trees for head in tree.heads]
        depth = max(int(head.deepest) for head in heads)
        nodes = sum(int(head.simulations) for head in heads)
        best = request.position.number_of(moves[0].move) if request.thorough else ordered[0]
        line = max((tree.line(best) for tree in readable), key=len)
        return Analysis(request.position, moves, depth, nodes, request.seconds, _line=tuple(line))


def _time_needed(tree: SearchTree) -> float:
    """As a share of the usual. The more visits go to other moves, the less clear is the best."""
    visits = tree.children()["visits"]
    return _LEAST_TIME + _TIME_FOR_RIVALS * float(1 - visits.max() / max(visits.sum(), 1))
