"""`mcts`: a tree on each thread, kept from move to move and thinned when memory is full."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from spielbaum.games.game import Game
from spielbaum.games.position import Position
from spielbaum.games.protocols import Duel
from spielbaum.native import Array, Record, StopFlag, bind, blanks, new_rng
from spielbaum.networks.choice import NetworkKind, NetworkName, network_for
from spielbaum.networks.judge import new_judge
from spielbaum.searches import guided
from spielbaum.searches.ledger import UNLIMITED, share_of
from spielbaum.searches.mcts import (
    LOSS,
    NODE,
    WIN,
    copy_tree,
    is_settled,
    mcts,
    new_tree,
)
from spielbaum.searches.player import (
    Analysis,
    Limits,
    Question,
    SearchingPlayer,
    Thinker,
)
from spielbaum.searches.tally import Tally, by_reward, by_visits
from spielbaum.support.errors import InputError
from spielbaum.support.machine import require_memory
from spielbaum.support.options import Choice, Number, Size, option

MOST_SIMULATIONS = 2_000_000_000  # For a tree, so that its counts of visits cannot overflow.
_FOR_A_DEPTH = 5_000_000  # Simulations, since a tree may never get that deep.
_REPORT_INTERVAL = 0.1
_SLICE = 2000


@dataclass(frozen=True)
class Mcts(SearchingPlayer):
    """Monte Carlo tree search with playouts or a network, proofs and tree reuse."""

    name = "mcts"
    memory: int = option(256 * 2**20, Size(), "room for the trees of all threads")
    net: NetworkName = option(None, NetworkKind(), "a value network, in place of playouts")
    exploration: float | None = option(
        None, Number(0.0, 10.0), "default: 0.6, 0.2 if playouts are short, or 0.42 with a network"
    )
    policy: str = option("uniform", Choice("uniform", "tuned"), "how playouts choose moves")
    cutoff: int | None = option(None, Number(0, 10**6), "evaluate after this many playout moves")
    minimax: float = option(
        0.3, Number(0.0, 1.0), "with a network, minimax's weight beside the mean"
    )
    sharpness: float = option(16.0, Number(0.0, 1000.0), "with a network, how much priors differ")

    def require_fit(self, game: Game) -> None:
        network_for(game, self.net)

    def tune_for_a_network(self, head: Record) -> None:
        head.exploration = 0.42 if self.exploration is None else self.exploration
        head.minimax, head.sharpness = self.minimax, self.sharpness

    def tune_for_playouts(self, head: Record, rules: Duel) -> None:
        head.tuned = self.policy == "tuned"
        head.cutoff = rules.playout_length if self.cutoff is None else self.cutoff
        # An evaluation is less noisy than the result of a playout.
        usual = 0.6 if head.cutoff >= min(rules.max_moves, 20) else 0.2
        head.exploration = usual if self.exploration is None else self.exploration

    def limits(self, seconds: float | None) -> Limits:
        limits = super().limits(seconds)
        return limits if limits.seconds or limits.nodes else limits._replace(nodes=_FOR_A_DEPTH)

    def thinker(self, game: Game, seed: int, threads: int = 1) -> Thinker:
        require_memory(self.memory)
        return _Forest([_Grower(self, game, threads) for _ in range(threads)], seed)


class _Grower:
    """One tree. Half its memory is spare, to copy into."""

    def __init__(self, player: Mcts, game: Game, threads: int) -> None:
        rules, network = game.rules, network_for(game, player.net)
        self._blank = guided.NODE if network else NODE
        capacity = player.memory // threads // 2 // self._blank.dtype.itemsize
        if capacity < 3 * rules.max_moves:
            raise InputError(f"{player} needs more memory for {game} on {threads} threads.")
        nodes, self._spare = blanks(self._blank, capacity), blanks(self._blank, capacity)
        self.tree = new_tree(rules, nodes)
        self.position: Position | None = None
        self.is_guided = network is not None
        self._room, self._judge = capacity - rules.max_moves, list[Record]()
        search: Callable[..., None] = guided.guided_mcts if network else mcts
        if network:
            player.tune_for_a_network(self.tree.head)
            self._judge.append(new_judge(rules, network))
        else:
            player.tune_for_playouts(self.tree.head, rules)
        self._mcts = bind(search, rules).compiled(self.tree, *self._judge, StopFlag().cell, 0, 0)
        self._copy = bind(copy_tree, rules).compiled(self.tree, self._spare, 0, StopFlag().cell)

    def children(self, node: Record | None = None) -> Array:
        """Of the root, unless another node is given."""
        node = self.tree.nodes[self.tree.head.root] if node is None else node
        return self.tree.nodes[node.first : int(node.first) + int(node.count)]

    def tallies(self) -> Iterator[tuple[int, Tally]]:
        """For each move at the root."""
        children = self.children()
        totals, visits = children["total"], children["visits"]
        if self.is_guided:
            totals = totals + self.tree.head.minimax * (children["minimax"] * visits - totals)
        rows = map(Tally, totals.tolist(), visits.tolist(), children["proof"].tolist())
        return zip(children["move"].tolist(), rows, strict=True)

    def move_to(self, position: Position) -> None:
        """Keep the part of the tree that is about this position."""
        head, nodes = self.tree.head, self.tree.nodes
        if not self._follow(position) or nodes[head.root].visits > MOST_SIMULATIONS:
            head.root, head.used, nodes[0] = 0, 1, self._blank
        head.simulations = head.deepest = 0
        self.tree, self.position = self.tree._replace(root_state=position.state()), position

    def _follow(self, position: Position) -> bool:
        if self.position is None or not self.position.leads_to(position):
            return False
        for move in position.numbers[len(self.position.numbers) :]:
            found = np.flatnonzero(self.children()["move"] == move)
            if len(found) == 0:
                return False
            self.tree.head.root = self.tree.nodes[self.tree.head.root].first + found[0]
        return len(self.children()) > 0

    def grow(self, question: Question, budget: int, between: Callable[[], None] | None) -> None:
        head, depth = self.tree.head, question.limits.depth or UNLIMITED
        head.thorough = question.thorough
        while head.simulations < budget and head.deepest < depth:
            if head.used > self._room:
                self._thin(question.stop)
            goal = min(budget, int(head.simulations) + _SLICE) if between else budget
            self._mcts(self.tree, *self._judge, question.stop.cell, goal, depth)
            if is_settled(self.tree):
                question.stop.set()
            if question.stop:
                return
            if between:
                between()

    def _thin(self, stop: StopFlag) -> None:
        """Free half of the tree, at the cost of its least visited parts."""
        least = 0
        while (used := self._copy(self.tree, self._spare, least, stop.cell)) > self._room // 2 + 1:
            least = 4 * least or 8
        self._spare, self.tree = self.tree.nodes, self.tree._replace(nodes=self._spare)
        self.tree.head.root, self.tree.head.used = 0, used

    def line(self, move: int) -> list[int]:
        """This move, and then the best replies as far as the tree has an opinion."""
        line, choices = [], self.children()[self.children()["move"] == move]
        while choices["visits"].any():
            proofs = choices["proof"]
            ranks = choices["total"], choices["visits"], proofs != LOSS, proofs == WIN
            node = choices[np.lexsort(ranks)[-1]]
            line.append(int(node.move))
            choices = self.children(node)
        return line


class _Forest(Thinker):
    def __init__(self, growers: list[_Grower], seed: int) -> None:
        self._growers = growers
        self.new_game(seed)

    def new_game(self, seed: int) -> None:
        for stream, grower in enumerate(self._growers):
            grower.tree.rng.counter, grower.position = new_rng(seed, stream).counter, None

    def answer(self, question: Question) -> Analysis:
        growers, reported = self._growers, 0.0

        def report() -> None:
            nonlocal reported
            if question.report and question.seconds > reported + _REPORT_INTERVAL:
                reported = question.seconds
                question.report(self._analysis(question, growers[:1]))

        for grower in growers:
            grower.move_to(question.position)
        forced = len(question.position.moves) == 1 and not question.thorough
        total = 1 if forced else question.limits.nodes or UNLIMITED
        budgets = [
            min(share_of(total, index, len(growers)), MOST_SIMULATIONS)
            for index in range(len(growers))
        ]
        with ThreadPoolExecutor(len(growers), "spielbaum") as pool:
            others = zip(growers[1:], budgets[1:], strict=True)
            helpers = [pool.submit(each.grow, question, budget, None) for each, budget in others]
            try:
                growers[0].grow(question, budgets[0], report if question.report else None)
                for helper in helpers:
                    helper.result()
            finally:
                question.stop.set()
        return self._analysis(question, growers)

    def _analysis(self, question: Question, readable: list[_Grower]) -> Analysis:
        """From the trees that no other thread is changing."""
        texts = question.position.numbered_moves()
        tallies = dict.fromkeys(texts, Tally())
        for grower in readable:
            for move, tally in grower.tallies():
                tallies[move] = tallies[move].joined(tally)
        ordered = (by_reward if readable[0].is_guided else by_visits)(tallies)
        moves = tuple(tallies[move].value(texts[move]) for move in ordered)
        heads = [grower.tree.head for grower in self._growers]
        figures = int(max(h.deepest for h in heads)), int(sum(h.simulations for h in heads))
        line = max((grower.line(ordered[0]) for grower in readable), key=len)
        return Analysis(question.position, moves, *figures, question.seconds, _line=tuple(line))
