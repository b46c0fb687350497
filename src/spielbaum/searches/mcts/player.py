"""The player `mcts`.

With a network its threads share one tree (tree parallelisation). With playouts each has its own,
and their statistics at the root are added up (root parallelisation).
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from spielbaum.core.game import Game
from spielbaum.core.protocol import Rules
from spielbaum.core.traits import ANY_PLAYERS, TWO_SIDES
from spielbaum.evaluate.networks import network_batch_evaluator, payoff_evaluator
from spielbaum.evaluate.playouts import Playouts, noted
from spielbaum.native import Record
from spielbaum.nnue.network import Network
from spielbaum.nnue.option import NetworkKind, NetworkName, network_for
from spielbaum.parallel.threads import side_by_side
from spielbaum.searches.book import with_book
from spielbaum.searches.budget import UNLIMITED, share_of
from spielbaum.searches.defence import defending_engine
from spielbaum.searches.mcts.root_statistics import MoveStatistics, searched_only
from spielbaum.searches.mcts.tree_owner import (
    GENERAL_UCT,
    PUCT,
    RAVE,
    UCT,
    GeneralTreeOwner,
    PuctTreeOwner,
    RaveTreeOwner,
    TreeOwner,
    Variant,
)
from spielbaum.searches.player import (
    Analysis,
    Engine,
    Limits,
    MoveValue,
    SearchingPlayer,
    SearchRequest,
    best_first,
)
from spielbaum.support.clock import Every
from spielbaum.support.errors import InputError
from spielbaum.support.machine import default_memory, require_memory
from spielbaum.support.options import Choice, Number, Size, Switch, option

PLAYOUT_OPTIONS = "policy", "rave", "cutoff"
_SIMULATIONS_FOR_A_DEPTH = 5_000_000  # A tree may never get as deep as it is asked to.
_MOST_MOVES = 2**16  # No node has as many.
_MAST_DRAWS = 4  # A playout plays the best of so many random moves.
_REPORT_INTERVAL = 0.1
# Under a clock, a move takes this share of the usual time,
_LEAST_TIME = 0.5
_TIME_FOR_RIVALS = 2.0  # and this times the share of the visits that other moves have had.


@dataclass(frozen=True)
class Mcts(SearchingPlayer):
    """Monte Carlo tree search with playouts or a network, proofs and tree reuse."""

    name = "mcts"
    needs = ANY_PLAYERS
    node_unit = "simulations"
    memory: int = option(default_memory(256 * 2**20), Size(), "room for the trees of all threads")
    net: NetworkName = option(None, NetworkKind(), "a value network, in place of playouts")
    exploration: float | None = option(
        None,
        Number(0.0, 10.0),
        "default: 0.6, 0.2 with RAVE or short playouts, 0.3 with a network",
    )
    policy: str = option("uniform", Choice("uniform", "tuned", "mast"), "how playouts choose moves")
    rave: int = option(0, Number(0, 10**6), "the most visits that RAVE's estimate counts as")
    cutoff: int | None = option(None, Number(0, 10**6), "evaluate after this many playout moves")
    minimax: float = option(
        0.3, Number(0.0, 1.0), "with a network, minimax's weight beside the mean"
    )
    sharpness: float = option(11.0, Number(0.0, 1000.0), "with a network, how much priors differ")
    expansion: int | None = option(
        None, Number(1, _MOST_MOVES), "with a network, a leaf needs a visit for each so many moves"
    )
    book: bool = option(False, Switch(), "play the opening from the game's book")

    def require_fit(self, game: Game) -> None:
        if self.book and not game.book_moves(game.begin()):
            raise InputError(f"{game} has no opening book.")
        network_for(game, self.net)
        if self._notes_moves and self.net:
            raise InputError(f"{self} plays no playouts, which `rave` and `mast` are for.")
        if self._notes_moves and (misfit := TWO_SIDES.unmet_by(game.traits)):
            raise InputError(f"{game} {misfit}, so `mcts` plays it without `rave` and `mast`.")

    @property
    def _notes_moves(self) -> bool:
        return self.rave > 0 or self.policy == "mast"

    @property
    def is_selective(self) -> bool:
        return True

    def limits(self, seconds: float | None) -> Limits:
        limits = super().limits(seconds)
        if limits.seconds or limits.nodes:
            return limits
        return limits._replace(nodes=_SIMULATIONS_FOR_A_DEPTH)

    def engine(self, game: Game, seed: int, threads: int = 1) -> Engine:
        if self.book:
            return with_book(replace(self, book=False).engine(game, seed, threads), seed)
        if both := defending_engine(self, game, seed, threads):
            return both
        require_memory(self.memory)
        network = network_for(game, self.net)
        variant = self._variant(game)
        capacity = variant.capacity(self.memory // threads)
        if capacity < 3 * game.rules.max_moves:
            raise InputError(f"{self} needs more memory for {game} on {threads} threads.")
        if network and variant is PUCT:
            return MctsEngine([self._puct(game.rules, network, capacity * threads, threads)], seed)
        return MctsEngine([self._uct(game, network, capacity) for _ in range(threads)], seed)

    def _variant(self, game: Game) -> Variant:
        if not game.traits.is_combinatorial:
            return GENERAL_UCT
        return PUCT if self.net else RAVE if self._notes_moves else UCT

    def _uct(self, game: Game, network: Network | None, capacity: int) -> TreeOwner:
        rules = game.rules
        cutoff = rules.playout_length if self.cutoff is None else self.cutoff

        def playouts(rng: Record) -> Playouts:
            return Playouts(rng, cutoff, self.policy == "tuned", rules.decisive_lead)

        tree: TreeOwner
        if network:
            tree = GeneralTreeOwner(game, lambda _: payoff_evaluator(game, network), capacity)
        elif not game.traits.is_combinatorial:
            tree = GeneralTreeOwner(game, playouts, capacity)
        elif self._notes_moves:
            draws = _MAST_DRAWS if self.policy == "mast" else 1
            tree = RaveTreeOwner(rules, RAVE, lambda rng: noted(playouts(rng), draws), capacity, 1)
        else:
            tree = TreeOwner(rules, UCT, playouts, capacity, threads=1)
        # An evaluation is less noisy than the result of a playout, and so is RAVE's estimate.
        is_noisy = cutoff >= min(rules.max_moves, 20) and not (network or self.rave)
        usual = 0.6 if is_noisy else 0.2
        tree.infos[0].rave = self.rave
        tree.infos[0].exploration = usual if self.exploration is None else self.exploration
        return tree

    def _puct(self, rules: Rules, network: Network, capacity: int, threads: int) -> TreeOwner:
        tree = PuctTreeOwner(
            rules, PUCT, lambda _: network_batch_evaluator(rules, network), capacity, threads
        )
        for info in tree.infos:
            self.set_puct_options(info)
        return tree

    def set_puct_options(self, info: Record) -> None:
        info.exploration = 0.3 if self.exploration is None else self.exploration
        info.minimax_weight = self.minimax
        info.sharpness = self.sharpness
        info.moves_per_visit = self.expansion or _MOST_MOVES


class MctsEngine(Engine):
    """It grows its trees side by side, and joins their statistics at the root."""

    manages_time = True

    def __init__(self, trees: list[TreeOwner], seed: int) -> None:
        self._trees = trees
        self.new_game(seed)

    def new_game(self, seed: int) -> None:
        for stream, tree in enumerate(self._trees):
            tree.forget(seed, stream)

    def answer(self, request: SearchRequest) -> Analysis:
        trees = self._trees
        reports = Every(_REPORT_INTERVAL)

        def monitor() -> None:
            """Report progress, and stop once the move has had enough of the clock."""
            if request.report and reports.is_due():
                request.report(self._analysis(request, trees[:1]))
            if request.limits.most_seconds and request.has_used(_time_needed(trees[0])):
                request.stop.set()

        is_forced = len(request.position.moves) == 1 and not request.thorough
        budget = 1 if is_forced else request.limits.nodes or UNLIMITED
        is_watched = request.report or request.limits.most_seconds
        jobs = []
        for index, tree in enumerate(trees):
            tree.move_to(request.position)
            share = share_of(budget, index, len(trees))
            own_monitor = monitor if is_watched and index == 0 else None
            jobs.append(partial(tree.grow, request, share, own_monitor))
        side_by_side(jobs, request.stop.set)
        return self._analysis(request, trees)

    def moves_after(self, line: Sequence[int]) -> dict[int, MoveValue]:
        statistics = _joined(self._trees, line)
        ordered = self._trees[0].variant.rank_moves(statistics) if statistics else ()
        return {move: statistics[move].as_move_value(str(move), math.inf) for move in ordered}

    def _analysis(self, request: SearchRequest, readable: list[TreeOwner]) -> Analysis:
        """Sum up the `readable` trees, which are those that no other thread can be pruning."""
        texts = request.position.numbered_moves()
        found = _joined(readable, ())  # A faulty `view` may have let illegal moves in.
        statistics = {move: found.get(move, MoveStatistics()) for move in texts}
        ordered = readable[0].variant.rank_moves(statistics)
        largest = 0.999 if request.position.game.traits.is_zero_sum else math.inf
        moves = tuple(statistics[move].as_move_value(texts[move], largest) for move in ordered)
        if request.thorough:
            moves = best_first(map(searched_only, moves))
        infos = [info for tree in self._trees for info in tree.infos]
        depth = max(int(info.deepest) for info in infos)
        nodes = sum(int(info.simulations) for info in infos)
        best = request.position.number_of(moves[0].move) if request.thorough else ordered[0]
        line = max((tree.line(best) for tree in readable), key=len)
        effort = depth, nodes, request.seconds
        payoffs = readable[0].payoffs(best)
        return Analysis(request.position, moves, *effort, _line=tuple(line), _payoffs=payoffs)


def _joined(trees: Sequence[TreeOwner], line: Sequence[int]) -> dict[int, MoveStatistics]:
    """Return what all the trees together have found out about each move after a line."""
    statistics: dict[int, MoveStatistics] = {}
    for tree in trees:
        for move, figures in tree.statistics(line):
            statistics[move] = statistics.get(move, MoveStatistics()).joined(figures)
    return statistics


def _time_needed(tree: TreeOwner) -> float:
    """Return the share of the usual time to take, which grows while the best move is unclear."""
    visits = tree.children()["visits"]
    return _LEAST_TIME + _TIME_FOR_RIVALS * float(1 - visits.max(initial=0) / max(visits.sum(), 1))
