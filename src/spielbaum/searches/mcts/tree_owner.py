"""The Python side of a tree, which runs its threads, keeps it between moves, and prunes it."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from spielbaum.core.game import Game, Position
from spielbaum.core.protocol import Rules
from spielbaum.evaluate.evaluator import PayoffEvaluator
from spielbaum.native import Array, Record, StopFlag, bind, blanks, new_rng
from spielbaum.parallel.threads import side_by_side
from spielbaum.searches.budget import UNLIMITED, share_of
from spielbaum.searches.determinization import Determinizer
from spielbaum.searches.mcts import general_uct, puct, rave, transpositions, uct
from spielbaum.searches.mcts.root_statistics import MoveStatistics, by_reward, by_visits
from spielbaum.searches.mcts.tree import LOSS, WIN, Tree, copy_tree, is_full, is_solved, new_tree
from spielbaum.searches.player import SearchRequest

_MOST_SIMULATIONS = 2_000_000_000  # So that the counts of visits cannot overflow.
# A slice is the simulations between two calls of `monitor`, which costs as much as a hundred.
_SHORTEST_SLICE, _LONGEST_SLICE = 250, 4000


class Variant(NamedTuple):
    """What the variants of the search differ in."""

    node: Record
    mcts: Callable[..., None]
    rank_moves: Callable[[dict[int, MoveStatistics]], list[int]]

    def capacity(self, memory: int) -> int:
        """Return how many nodes a tree can have. Half the memory is spare, to copy into."""
        return memory // 2 // self.node.dtype.itemsize


UCT = Variant(uct.NODE, uct.mcts, by_visits)
RAVE = Variant(rave.NODE, rave.mcts, by_visits)
PUCT = Variant(puct.NODE, puct.mcts, by_reward)
GENERAL_UCT = Variant(general_uct.NODE, general_uct.mcts, by_visits)


class TreeOwner:
    """It owns one array of nodes, and for each thread an evaluator and a view, a `Tree`."""

    def __init__(
        self,
        rules: Rules,
        variant: Variant,
        new_evaluator: Callable[[Record], Any],
        capacity: int,
        threads: int,
    ) -> None:
        """Allocate and compile. UCT allows only one thread.

        `new_evaluator` is called for each thread, with that thread's random numbers.
        """
        self.variant = variant
        self._rules = rules
        self._nodes = blanks(variant.node, capacity)
        self._spare = blanks(variant.node, capacity)
        self._views = self._new_views(threads)
        self._evaluators = [new_evaluator(view.rng) for view in self._views]
        self.infos: Sequence[Record] = [view.info for view in self._views]
        for info in self.infos:
            info.is_shared = threads > 1
        self._root = 0
        self._position: Position | None = None
        view = self._views[0]
        never = StopFlag().cell
        self._mcts = bind(variant.mcts, rules).compiled(view, self._evaluators[0], never, 0, 0)
        if variant is not GENERAL_UCT:  # That is never pruned.
            self._copy = bind(copy_tree, rules).compiled(
                view, self._spare, np.zeros(1, np.uint32), 0, never
            )

    def _new_views(self, threads: int) -> list[Tree]:
        return [new_tree(self._rules, self._nodes, new_rng(0)) for _ in range(threads)]

    def forget(self, seed: int, first_stream: int) -> None:
        """Drop the tree, and give each thread its own stream of random numbers from the seed."""
        self._position = None
        for stream, view in enumerate(self._views, first_stream):
            view.rng.counter = new_rng(seed, stream).counter

    def children(self, node: Record | None = None) -> Array:
        """Return the children of the root, or of the node that is given."""
        node = self._nodes[self._root] if node is None else node
        count = int(node.child_count)  # It is read first, since a thread at work writes it last.
        first = int(node.first_child)
        return self._nodes[first : first + count]

    def statistics(self, line: Sequence[int] = ()) -> Iterator[tuple[int, MoveStatistics]]:
        """Return each move at the root, or after a line from there, with its statistics."""
        children = self.children()
        for move in line:
            played = children[children["move"] == move]
            children = self.children(played[0]) if len(played) else played
        totals = self._total_rewards(children).tolist()
        rows = map(MoveStatistics, totals, children["visits"].tolist(), children["proof"].tolist())
        return zip(children["move"].tolist(), rows, strict=True)

    def _total_rewards(self, nodes: Array) -> Array:
        return nodes["total_reward"]

    def payoffs(self, move: int) -> tuple[float, ...] | None:
        """Return each side's mean payoff after a move, if the tree keeps them."""
        return None

    def line(self, move: int) -> list[int]:
        """Return this move, and then the best replies as far as the tree has an opinion."""
        line = []
        choices = self.children()[self.children()["move"] == move]
        while choices["visits"].any():
            proofs = choices["proof"]
            ranks = self._total_rewards(choices), choices["visits"], proofs != LOSS, proofs == WIN
            node = choices[np.lexsort(ranks)[-1]]
            line.append(int(node.move))
            choices = self.children(node)
        return line

    def move_to(self, position: Position) -> None:
        """Make this position the root, and keep the part of the tree that lies below it."""
        if not self._follow(position) or self._nodes[self._root].visits > _MOST_SIMULATIONS:
            self._nodes[0] = self.variant.node
            self._free_all_but(1)
            for info in self.infos:
                info.generation += 1
        self._position = position
        state = position.state()
        self._views = [view._replace(root_state=state) for view in self._views]
        for info in self.infos:
            info.root = self._root
            info.root_ply = len(position.numbers)
            info.simulations = info.deepest = 0

    def _follow(self, position: Position) -> bool:
        """Move the root down to the position, and return whether it has children there."""
        if self._position is None or not self._position.leads_to(position):
            return False
        for move in position.numbers[len(self._position.numbers) :]:
            found = np.flatnonzero(self.children()["move"] == move)
            if len(found) == 0:
                return False
            self._root = int(self._nodes[self._root].first_child + found[0])
        return len(self.children()) > 0

    def _free_all_but(self, size: int) -> None:
        """Take the first `size` nodes for the tree, and share the rest out among the threads."""
        self._root = 0
        share = (len(self._nodes) - size) // len(self.infos)
        for thread, info in enumerate(self.infos):
            info.root = 0
            info.first_free = size + thread * share
            info.end_of_free = info.first_free + share

    def grow(self, request: SearchRequest, budget: int, monitor: Callable[[], None] | None) -> None:
        """Make up to `budget` simulations. `monitor` is called now and then, on this thread."""
        threads = len(self._views)
        while True:
            if any(is_full(self._rules, view) for view in self._views):
                self._prune(request.stop)
            pause = request.stop.child()  # A thread that is out of nodes halts all, to prune.
            jobs = []
            for thread in range(threads):
                share = share_of(min(budget, _MOST_SIMULATIONS), thread, threads)
                own_monitor = monitor if thread == 0 else None
                jobs.append(partial(self._simulate, thread, request, pause, share, own_monitor))
            side_by_side(jobs, request.stop.set)
            if request.stop or not pause:
                return

    def _simulate(
        self,
        thread: int,
        request: SearchRequest,
        pause: StopFlag,
        budget: int,
        monitor: Callable[[], None] | None,
    ) -> None:
        """Run one thread's loop, slice by slice, until it reaches a limit or `pause` is set."""
        view = self._views[thread]
        view.info.thorough = request.thorough
        depth = request.limits.depth or UNLIMITED
        while (done := int(view.info.simulations)) < budget and view.info.deepest < depth:
            more = min(_SHORTEST_SLICE + done // 3, _LONGEST_SLICE) if monitor else budget
            self._mcts(view, self._evaluators[thread], pause.cell, min(budget, done + more), depth)
            if is_solved(view):
                request.stop.set()
            if is_full(self._rules, view):
                pause.set()
            if pause:
                return
            if monitor:
                monitor()

    def _prune(self, stop: StopFlag) -> None:
        """Free half of the tree, at the cost of its least visited parts."""
        half = (len(self._nodes) - self._rules.max_moves) // 2 + 1
        least_visits = 0
        while True:
            copied_to = np.zeros(len(self._nodes), np.uint32)
            size = self._copy(self._views[0], self._spare, copied_to, least_visits, stop.cell)
            if size <= half:
                break
            least_visits = 4 * least_visits or 8
        self._follow_copy(copied_to)
        self._nodes, self._spare = self._spare, self._nodes
        self._views = [view._replace(nodes=self._nodes) for view in self._views]
        self._free_all_but(size)

    def _follow_copy(self, copied_to: Array) -> None:
        """Mend whatever else refers to the nodes, which `copy_tree` has moved."""


class PuctTreeOwner(TreeOwner):
    """It owns the nodes of `puct`, and the table of transpositions that its threads share."""

    def _new_views(self, threads: int) -> list[Tree]:
        table = transpositions.new_table(len(self._nodes))
        return [puct.new_graph(self._rules, self._nodes, table, new_rng(0)) for _ in range(threads)]

    def _total_rewards(self, nodes: Array) -> Array:
        """Return what `puct.expected_reward` does, times the visits."""
        means = nodes["mean_reward"]
        blends = means + self.infos[0].minimax_weight * (nodes["minimax_reward"] - means)
        return np.asarray(blends * nodes["visits"])

    def _follow_copy(self, copied_to: Array) -> None:
        transpositions.follow_copy(self._views[0].transpositions, copied_to)


class RaveTreeOwner(TreeOwner):
    """It owns the nodes of `rave` for one thread, whose playouts remember the moves' averages."""

    def forget(self, seed: int, first_stream: int) -> None:
        super().forget(seed, first_stream)
        self._evaluators[0].forget()


class GeneralTreeOwner(TreeOwner):
    """It owns the nodes of `general_uct`, for one thread."""

    def __init__(
        self, game: Game, new_evaluator: Callable[[Record], PayoffEvaluator], capacity: int
    ) -> None:
        self._determinizer: Determinizer | None = None

        def new_search(rng: Record) -> general_uct.Search:
            if game.traits.has_hidden_information:
                self._determinizer = Determinizer(game.rules, rng)
            replays = self._determinizer.replays if self._determinizer else None
            return general_uct.new_search(game.rules, new_evaluator(rng), replays)

        super().__init__(game.rules, GENERAL_UCT, new_search, capacity, threads=1)
        self._info = self._evaluators[0].info

    def forget(self, seed: int, first_stream: int) -> None:
        super().forget(seed, first_stream)
        if self._determinizer:
            self._determinizer.forget()

    def children(self, node: Record | None = None) -> Array:
        return super().children(self._nodes[self._info.root])

    def statistics(self, line: Sequence[int] = ()) -> Iterator[tuple[int, MoveStatistics]]:
        """Return each move at the root. A reward of 0 stands for a payoff of -1, and 1 for 1."""
        if line:  # A move does not lead to one decision, since chance may follow it.
            return
        for move, (total, visits, _) in super().statistics():
            yield move, MoveStatistics((total + visits) / 2, visits)

    def payoffs(self, move: int) -> tuple[float, ...] | None:
        for offset in np.flatnonzero(self.children()["move"] == move):
            if count := self._info.root_counts[offset]:
                return tuple((self._info.root_totals[offset] / count).tolist())
        return None

    def line(self, move: int) -> list[int]:
        return []

    def move_to(self, position: Position) -> None:
        """Make this position the root. Decisions on open positions stay, while there is room."""
        info = self.infos[0]
        is_crowded = 2 * (info.first_free + 2 * self._rules.max_moves) > info.end_of_free
        is_worn = self._nodes[self._info.root].visits > _MOST_SIMULATIONS // 2
        if self._position is None or self._determinizer or is_crowded or is_worn:
            self._evaluators[0].buckets[:] = general_uct.NO_DECISION
            self._free_all_but(1)
        self._position = position
        if not self._determinizer:
            self._views = [self._views[0]._replace(root_state=position.state())]
        info.simulations = info.deepest = 0
        self._info.root = general_uct.NO_DECISION
        self._info.root_counts[:] = self._info.root_totals[:] = 0
        self._info.lowest, self._info.highest = np.inf, -np.inf

    def grow(self, request: SearchRequest, budget: int, monitor: Callable[[], None] | None) -> None:
        if self._determinizer:
            if not self._determinizer.begin(request.position, request.stop):
                return
            self._evaluators[0] = self._evaluators[0]._replace(replays=self._determinizer.replays)
        super().grow(request, min(budget, _MOST_SIMULATIONS // 2), monitor)
