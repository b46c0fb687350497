"""The loop of Monte Carlo tree search, and its walk down the tree.

Each simulation has four steps:

1. Select: walk from the root to a leaf, by the most promising child of each node.
2. Expand: give the leaf a child for each of its moves.
3. Evaluate: ask the evaluator for a reward.
4. Back up: add the reward to each node of the path.

`uct` and `puct` each have their own `simulate`, and their own rule for selecting a child. Both back
proofs up too (MCTS-Solver), and never select a proven node. A node's visit is counted on the way
down and its reward on the way up, so that it looks worse to other threads meanwhile (virtual loss).

`general_uct` is the `simulate` for games with chance, payoffs or hidden information.
"""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from spielbaum.core.protocol import Rules
from spielbaum.native import Array, fence, kernel, scratch, stopped, unsigned
from spielbaum.searches.mcts.tree import (
    NO_NODE,
    Tree,
    add_visits,
    is_full,
    is_solved,
    least_visited,
)

E = TypeVar("E")  # The kind of evaluator that a variant takes.
LONGEST_PATH = 1024  # A descent stops short of this, so that UCT can add one more node.

Select = Callable[[Tree, int], tuple[int, bool]]
"""It returns the child of a node to visit, and whether a proven draw beside that looks better."""
Simulate = Callable[[Rules, Tree, E, Array, int], int]
"""It makes one simulation or more from the root, up to a limit, and returns their number."""


def mcts_with(simulate: Simulate[E]) -> Callable[[Rules, Tree, E, Array, int, int], None]:
    """Return the loop's kernel for one variant, whose `simulate` is compiled into it."""

    @kernel
    def mcts(
        game: Rules,
        tree: Tree,
        evaluator: E,
        stop: Array,
        most_simulations: int,
        most_depth: int,
    ) -> None:
        """Simulate until a limit is reached, the root is solved, or the tree is full."""
        info = tree.info
        path = scratch(LONGEST_PATH, np.uint32)  # The node at each depth of a simulation.
        path[0] = info.root
        while info.simulations < most_simulations and info.deepest < most_depth:
            if is_solved(tree) or is_full(game, tree):
                return
            game.copy(tree.state, tree.root_state)
            # A simulation makes the tree one deeper at most, so this many keep to both limits.
            allowed = min(most_simulations - info.simulations, most_depth - info.deepest)
            done = simulate(game, tree, evaluator, path, allowed)
            info.simulations += done
            if stopped(stop):
                return

    return mcts


def descent_with(select: Select) -> Callable[..., tuple[int, int]]:
    """Return the kernel of step 1 for one variant, whose `select` is compiled into it."""

    @kernel
    def descend(
        game: Rules, tree: Tree, path: Array, depth: int, least_visits: int, visits: int
    ) -> tuple[int, int]:
        """Walk down from `path[depth]` to a leaf, or to a node with fewer than `least_visits`.

        The moves are played on `tree.state`. Each node on the way, but not the last, has `visits`
        added to its own. Return the depth of the last node, and the `draw_depth`: the nodes nearer
        to the root than that are to be given a draw, whatever the leaf's reward is.
        """
        index = int(path[depth])
        draw_depth = 0
        # An analysis spreads every third simulation evenly, so that each move gets searched.
        spreads_evenly = tree.info.thorough and tree.info.simulations % 3 == 1
        while True:
            path[depth] = index
            node = tree.nodes[unsigned(index)]
            if node.child_count == 0 or node.visits < least_visits or depth == LONGEST_PATH - 2:
                break
            fence()  # Another thread may have added the children just now.
            if spreads_evenly and depth == 0:
                index = least_visited(tree, index)
                draw_is_better = False
            else:
                index, draw_is_better = select(tree, index)
            if index == NO_NODE:  # Other threads have just proven all the children.
                break
            add_visits(tree, node, visits)
            depth += 1
            if draw_is_better:
                # There is nothing to learn from a proven draw. So the walk goes on through an open
                # move, which may yet be proven, while the nodes above it see only the draw.
                draw_depth = depth
            game.play(tree.state, int(tree.nodes[unsigned(index)].move))
        return depth, draw_depth

    return descend
