"""`mcts`: a tree on each thread, kept from move to move and thinned when memory is full."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from spielbaum.games.game import Game
from spielbaum.games.position import RESULTS, Position
from spielbaum.native import Array, Record, StopFlag, bind, blanks, new_rng
from spielbaum.searches.ledger import UNLIMITED
from spielbaum.searches.mcts import (
    DRAW,
    LOSS,
    NODE,
    OPEN,
    WIN,
    Tree,
    copy_tree,
    is_settled,
    mcts,
    new_head,
)
from spielbaum.searches.player import (
    Analysis,
    Limits,
    MoveValue,
    Question,
    SearchingPlayer,
    Thinker,
)
from spielbaum.support.errors import InputError
from spielbaum.support.options import Choice, Number, Size, option

MOST_SIMULATIONS = 2_000_000_000  # For a tree, so that its counts of visits cannot overflow.
_FOR_A_DEPTH = 5_000_000  # Simulations, since a tree may never get that deep.
_REPORT_INTERVAL = 0.1
_SLICE = 2000


@dataclass(frozen=True)
class Mcts(SearchingPlayer):
    """Monte Carlo tree search with playouts, proofs and tree reuse."""

    name = "mcts"
    memory: int = option(256 * 2**20, Size(), "room for the trees of all threads")
    exploration: float | None = option(
        None, Number(0.0, 10.0), "default: 0.6, or 0.2 if playouts are short"
    )
    policy: str = option("uniform", Choice("uniform", "tuned"), "how playouts choose moves")
    cutoff: int | None = option(None, Number(0, 10**6), "evaluate after this many playout moves")

    def limits(self, seconds: float | None) -> Limits:
        limits = super().limits(seconds)
        return limits if limits.seconds or limits.nodes else limits._replace(nodes=_FOR_A_DEPTH)

    def thinker(self, game: Game, seed: int, threads: int = 1) -> Thinker:
        return _Forest([_Grower(self, game, threads) for _ in range(threads)], seed)


class _Grower:
    """One tree. Half its memory is spare, to copy into."""

    def __init__(self, player: Mcts, game: Game, threads: int) -> None:
        rules, head = game.rules, new_head()
        capacity = player.memory // threads // 2 // NODE.dtype.itemsize
        if capacity < 3 * rules.max_moves:
            raise InputError(f"{player} needs more memory for {game} on {threads} threads.")
        head.tuned = player.policy == "tuned"
        head.cutoff = rules.playout_length if player.cutoff is None else player.cutoff
        # An evaluation is less noisy than the result of a playout.
        usual = 0.6 if head.cutoff >= min(rules.max_moves, 20) else 0.2
        head.exploration = usual if player.exploration is None else player.exploration
        self.tree = Tree(blanks(NODE, capacity), head, rules.start(), rules.start(), new_rng(0))
        self.position: Position | None = None
        self._spare, self._room = blanks(NODE, capacity), capacity - rules.max_moves
        self._mcts = bind(mcts, rules).compiled(self.tree, StopFlag().cell, 0, 0)
        self._copy = bind(copy_tree, rules).compiled(self.tree, self._spare, 0, StopFlag().cell)

    def children(self, node: Record | None = None) -> Array:
        """Of the root, unless another node is given."""
        node = self.tree.nodes[self.tree.head.root] if node is None else node
        return self.tree.nodes[node.first : int(node.first) + int(node.count)]

    def move_to(self, position: Position) -> None:
        """Keep the part of the tree that is about this position."""
        head, nodes = self.tree.head, self.tree.nodes
        if not self._follow(position) or nodes[head.root].visits > MOST_SIMULATIONS:
            head.root, head.used, nodes[0] = 0, 1, NODE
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
            self._mcts(self.tree, question.stop.cell, goal, depth)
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
            node = choices[np.lexsort((choices["visits"], proofs != LOSS, proofs == WIN))[-1]]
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
        budgets = [(total + index) // len(growers) for index in reversed(range(len(growers)))]
        budgets = [min(budget, MOST_SIMULATIONS) for budget in budgets]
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
        tallies = dict.fromkeys(texts, (0.0, 0, OPEN))
        for grower in readable:
            for total, visits, _, move, _, _, proof in grower.children().tolist():
                before = tallies[move]
                tallies[move] = before[0] + total, before[1] + visits, max(before[2], proof)
        ordered = sorted(tallies, key=lambda move: _rank(*tallies[move]), reverse=True)
        ordered = _prefer_a_sure_draw(ordered, tallies)
        moves = tuple(_value(texts[move], *tallies[move]) for move in ordered)
        heads = [grower.tree.head for grower in self._growers]
        figures = int(max(h.deepest for h in heads)), int(sum(h.simulations for h in heads))
        line = max((grower.line(ordered[0]) for grower in readable), key=len)
        return Analysis(question.position, moves, *figures, question.seconds, _line=tuple(line))


def _rank(total: float, visits: int, proof: int) -> tuple[bool, bool, int, float]:
    return proof == WIN, proof != LOSS, visits, total


def _prefer_a_sure_draw(
    ordered: list[int], tallies: dict[int, tuple[float, int, int]]
) -> list[int]:
    """Visits favour a move that looked good for long, even if it now looks worse than a draw."""
    total, visits, proof = tallies[ordered[0]]
    if proof == OPEN and 2 * total < visits:
        ordered.sort(key=lambda move: tallies[move][2] != DRAW)
    return ordered


def _value(move: str, total: float, visits: int, proof: int) -> MoveValue:
    if proof != OPEN:
        return MoveValue(move, float(proof - DRAW), RESULTS[proof - DRAW], {"visits": visits})
    mean = max(-0.999, min(0.999, 2 * total / visits - 1)) if visits else None
    return MoveValue(move, mean, None, {"visits": visits})
