"""The loop of Monte Carlo tree search.

Each simulation has four steps:

1. Select: walk from the root to a leaf, by the most promising child of each node.
2. Expand: give the leaf a child for each of its moves.
3. Evaluate: ask the evaluator for a reward.
4. Back up: add the reward to each node of the path.

`uct` and `puct` each have their own `simulate`, and their own rule for selecting a child. Both back
proofs up too (MCTS-Solver), and never select a proven node.

`general_uct` is the `simulate` for games with chance, payoffs or hidden information.
"""

from collections.abc import Callable
from typing import TypeVar

import numpy as np

from spielbaum.core.protocol import Rules
from spielbaum.native import Array, kernel, scratch, stopped
from spielbaum.searches.mcts.tree import Tree, is_full, is_solved

E = TypeVar("E")  # The kind of evaluator that a variant takes.
LONGEST_PATH = 1024  # A descent stops short of this, so that UCT can add one more node.

Simulate = Callable[[Rules, Tree, E, Array, int, Array], int]
"""It makes one simulation or more from the root, up to a limit or until the stop flag is set, and
returns their number."""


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
            done = simulate(game, tree, evaluator, path, allowed, stop)
            info.simulations += done
            if stopped(stop):
                return

    return mcts
