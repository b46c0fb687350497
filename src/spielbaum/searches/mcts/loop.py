"""What all MCTS has in common: the walk from the root to a leaf, and the loop of simulations.

`uct` and `puct` each say how to select a child, expand a leaf, and back its reward up. Both back
proofs up too (MCTS-Solver), and never select a proven node. A node's visit is counted on the way
down and its reward on the way up, so that it looks worse to other threads meanwhile (virtual loss).
"""

from collections.abc import Callable

import numpy as np

from spielbaum.core.protocol import TwoPlayerRules
from spielbaum.native import Array, fence, kernel, scratch, stopped, unsigned
from spielbaum.nnue.accumulator import Accumulator
from spielbaum.searches.mcts.tree import (
    NO_NODE,
    Tree,
    add_visits,
    is_full,
    is_settled,
    least_visited,
)

LONGEST_PATH = 1024

Select = Callable[[Tree, int], tuple[int, bool]]
"""A node's child to visit, and whether a proven draw beside it looks better."""
Descend = Callable[..., tuple[int, int]]
Simulate = Callable[..., int]
"""From `tree.state` at the root: one simulation or more, up to a limit. Returns their number."""
Loop = Callable[[TwoPlayerRules, Tree, Accumulator | None, Array, int, int], None]


def descent_with(select: Select) -> Descend:
    @kernel
    def descend(
        game: TwoPlayerRules, tree: Tree, path: Array, length: int, least_visits: int, visits: int
    ) -> tuple[int, int]:
        """Extend the path to a leaf or a seldom visited node, adding `visits` to those above it.

        Return the path's length, and how many of its nodes are to count a draw. Where a proven draw
        is the best choice, there is nothing to learn from it. So the walk goes on through an open
        move, which may yet be proven, and the nodes above see only the draw.
        """
        at, drawn = int(path[length]), 0
        # An analysis spreads every third simulation evenly, so that each move gets searched.
        is_spread = tree.head.thorough and tree.head.simulations % 3 == 1
        while True:
            node, path[length] = tree.nodes[unsigned(at)], at
            if node.count == 0 or node.visits < least_visits or length == LONGEST_PATH - 2:
                break
            fence()
            if is_spread and length == 0:
                at, draw_is_better = least_visited(tree, at), False
            else:
                at, draw_is_better = select(tree, at)
            if at == NO_NODE:  # Other threads have just proven all the children.
                break
            add_visits(tree, node, visits)
            length += 1
            drawn = length if draw_is_better else drawn
            game.play(tree.state, int(tree.nodes[unsigned(at)].move))
        return length, drawn

    return descend


def mcts_with(simulate: Simulate) -> Loop:
    @kernel
    def mcts(
        game: TwoPlayerRules,
        tree: Tree,
        accumulator: Accumulator | None,
        stop: Array,
        simulations: int,
        depth: int,
    ) -> None:
        """Simulate until one of these limits, a proof, or a full tree."""
        head, path = tree.head, scratch(LONGEST_PATH, np.uint32)
        path[0] = head.root
        while head.simulations < simulations and head.deepest < depth:
            if is_settled(tree) or is_full(game, tree):
                return
            game.copy(tree.state, tree.root_state)
            # A simulation makes the tree one deeper at most.
            most = min(simulations - head.simulations, depth - head.deepest)
            done = simulate(game, tree, accumulator, path, most)
            head.simulations += done
            if stopped(stop):
                return

    return mcts
