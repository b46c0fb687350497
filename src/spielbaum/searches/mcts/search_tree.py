"""A tree and its threads. It is kept from move to move, and pruned when its memory is full."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from spielbaum.core.game import Position
from spielbaum.core.protocol import TwoPlayerRules
from spielbaum.native import Array, Record, StopFlag, bind, blanks, new_rng
from spielbaum.nnue.accumulator import new_accumulator
from spielbaum.nnue.network import Network
from spielbaum.parallel.threads import side_by_side
from spielbaum.searches.budget import UNLIMITED, share_of
from spielbaum.searches.mcts import puct, uct
from spielbaum.searches.mcts.root_statistics import MoveStatistics
from spielbaum.searches.mcts.tree import LOSS, WIN, copy_tree, is_full, is_settled, new_tree
from spielbaum.searches.player import SearchRequest

MOST_SIMULATIONS = 2_000_000_000  # So that the counts of visits cannot overflow.
# Simulations between two looks at the root. A look costs as much as a hundred of them.
_SHORTEST_SLICE, _LONGEST_SLICE = 250, 4000


class SearchTree:
    @staticmethod
    def capacity(memory: int, network: Network | None) -> int:
        """In nodes. Half the memory is spare, to copy into."""
        return memory // 2 // (puct.NODE if network else uct.NODE).dtype.itemsize

    def __init__(
        self, rules: TwoPlayerRules, network: Network | None, capacity: int, threads: int
    ) -> None:
        """Only with a network can it have more threads than one."""
        self._blank, mcts = (puct.NODE, puct.mcts) if network else (uct.NODE, uct.mcts)
        self._nodes, self._spare = (blanks(self._blank, capacity) for _ in range(2))
        self._views = [new_tree(rules, self._nodes) for _ in range(threads)]  # One a thread.
        self._accumulators = [
            new_accumulator(rules, network) if network else None for _ in self._views
        ]
        self.heads, self.has_a_network = [view.head for view in self._views], network is not None
        for head in self.heads:
            head.is_shared = threads > 1
        self._rules, self._root = rules, 0
        self._position: Position | None = None
        view, never = self._views[0], StopFlag().cell
        self._mcts = bind(mcts, rules).compiled(view, self._accumulators[0], never, 0, 0)
        self._copy = bind(copy_tree, rules).compiled(view, self._spare, 0, never)

    def forget(self, seed: int, stream: int) -> None:
        self._position = None
        for index, view in enumerate(self._views):
            view.rng.counter = new_rng(seed, stream + index).counter

    def children(self, node: Record | None = None) -> Array:
        """Of the root, unless another node is given."""
        node = self._nodes[self._root] if node is None else node
        count, first = int(node.count), int(node.first)  # In this order, while threads are at work.
        return self._nodes[first : first + count]

    def statistics(self) -> Iterator[tuple[int, MoveStatistics]]:
        """For each move at the root."""
        children = self.children()
        totals, visits = children["total"], children["visits"]
        if self.has_a_network:
            totals = totals + self.heads[0].minimax * (children["minimax"] * visits - totals)
        rows = map(MoveStatistics, totals.tolist(), visits.tolist(), children["proof"].tolist())
        return zip(children["move"].tolist(), rows, strict=True)

    def move_to(self, position: Position) -> None:
        """Keep the part of the tree that is about this position."""
        if not self._follow(position) or self._nodes[self._root].visits > MOST_SIMULATIONS:
            self._nodes[0] = self._blank
            self._begin_with(1)
        self._position, state = position, position.state()
        self._views = [view._replace(root_state=state) for view in self._views]
        for head in self.heads:
            head.root, head.simulations, head.deepest = self._root, 0, 0

    def _begin_with(self, used: int) -> None:
        """The tree is now the first so many nodes. Each thread gets a share of the rest."""
        self._root, share = 0, (len(self._nodes) - used) // len(self.heads)
        for index, head in enumerate(self.heads):
            head.root, head.used = 0, used + index * share
            head.end = head.used + share

    def _follow(self, position: Position) -> bool:
        if self._position is None or not self._position.leads_to(position):
            return False
        for move in position.numbers[len(self._position.numbers) :]:
            found = np.flatnonzero(self.children()["move"] == move)
            if len(found) == 0:
                return False
            self._root = int(self._nodes[self._root].first + found[0])
        return len(self.children()) > 0

    def grow(self, request: SearchRequest, budget: int, between: Callable[[], None] | None) -> None:
        """`between` is called now and then, on this thread."""
        threads = range(len(self._views))
        budgets = [share_of(budget, thread, len(threads)) for thread in threads]
        while True:
            if any(is_full(self._rules, view) for view in self._views):
                self._prune(request.stop)
            pause = request.stop.child()  # A thread that is out of nodes halts all, to prune.
            jobs = [
                partial(self._simulate, at, request, pause, budgets[at], None if at else between)
                for at in threads
            ]
            side_by_side(jobs, request.stop.set)
            if request.stop or not pause:
                return

    def _simulate(
        self,
        thread: int,
        request: SearchRequest,
        pause: StopFlag,
        budget: int,
        between: Callable[[], None] | None,
    ) -> None:
        view, depth = self._views[thread], request.limits.depth or UNLIMITED
        view.head.thorough = request.thorough
        while (done := int(view.head.simulations)) < budget and view.head.deepest < depth:
            more = min(_SHORTEST_SLICE + done // 3, _LONGEST_SLICE) if between else budget
            self._mcts(
                view, self._accumulators[thread], pause.cell, min(budget, done + more), depth
            )
            if is_settled(view):
                request.stop.set()
            if is_full(self._rules, view):
                pause.set()
            if pause:
                return
            if between:
                between()

    def _prune(self, stop: StopFlag) -> None:
        """Free half of the tree, at the cost of its least visited parts."""
        least, half = 0, (len(self._nodes) - self._rules.max_moves) // 2 + 1
        while (used := self._copy(self._views[0], self._spare, least, stop.cell)) > half:
            least = 4 * least or 8
        self._nodes, self._spare = self._spare, self._nodes
        self._views = [view._replace(nodes=self._nodes) for view in self._views]
        self._begin_with(used)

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
