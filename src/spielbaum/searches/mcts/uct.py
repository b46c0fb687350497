"""UCT (Kocsis and Szepesvári, 2006), which selects by upper confidence bounds."""

import math
from collections.abc import Callable

import numpy as np

from spielbaum.core.protocol import Rules
from spielbaum.evaluate.evaluator import Evaluator, value_of
from spielbaum.native import Array, Record, blank, kernel, random_below, unsigned
from spielbaum.searches.mcts.loop import LONGEST_PATH, Simulate, mcts_with
from spielbaum.searches.mcts.tree import (
    DRAW,
    NODE_FIELDS,
    OPEN,
    WIN,
    Tree,
    attach_children,
    final_proof,
    least_visited,
    new_children,
    opposite_proof,
)

NODE = blank(**NODE_FIELDS)
_BOUND_SCALE = 2**24  # A bound times this is compared as a whole number.

Select = Callable[[Tree, int], tuple[int, bool]]
"""It returns the child of a node to visit, and whether a proven draw beside that looks better."""


def simulate_with(
    select: Select, expand: Callable[[Rules, Tree, Record], None], learn: Callable[..., None]
) -> Simulate[Evaluator]:
    """Return the kernel of one simulation, with a variant's steps compiled into it."""

    @kernel
    def descend(game: Rules, tree: Tree, path: Array) -> tuple[int, int]:
        """Walk from the root to a leaf, play the moves on `tree.state`, and count the visits.

        Return the leaf's depth, and the `draw_depth`: the nodes nearer to the root than that are to
        be given a draw, whatever the leaf's reward is.
        """
        index = int(path[0])
        depth = draw_depth = 0
        # An analysis spreads every third simulation evenly, so that each move gets searched.
        spreads_evenly = tree.info.thorough and tree.info.simulations % 3 == 1
        while True:
            path[depth] = index
            node = tree.nodes[unsigned(index)]
            if node.child_count == 0 or depth == LONGEST_PATH - 2:
                return depth, draw_depth
            if spreads_evenly and depth == 0:
                index = least_visited(tree, index)
                draw_is_better = False
            else:
                index, draw_is_better = select(tree, index)
            node.visits += 1
            depth += 1
            if draw_is_better:
                # There is nothing to learn from a proven draw. So the walk goes on through an open
                # move, which may yet be proven, while the nodes above it see only the draw.
                draw_depth = depth
            game.play(tree.state, int(tree.nodes[unsigned(index)].move))

    @kernel
    def simulate(
        game: Rules, tree: Tree, evaluator: Evaluator, path: Array, _allowed: int, _stop: Array
    ) -> int:
        """Make one simulation, and return 1, which is their number."""
        # Step 1. Select a leaf.
        depth, draw_depth = descend(game, tree, path)
        leaf = tree.nodes[path[depth]]
        leaf.visits += 1

        # Step 2. Expand it and go on to one of its children, but only on its second visit, since
        # most leaves never get one. The root is expanded at once.
        if (leaf.visits > 1 or depth == 0) and leaf.child_count == 0:
            expand(game, tree, leaf)
            if leaf.child_count:
                child = select(tree, int(path[depth]))[0]
                depth += 1
                path[depth] = child
                leaf = tree.nodes[unsigned(child)]
                leaf.visits = 1
                game.play(tree.state, int(leaf.move))

        # Step 3. Evaluate the position, for side 0. The end of the game proves its node.
        if game.is_over(tree.state):
            leaf.proof = final_proof(game, tree.state, int(leaf.mover))
            reward = 0.5 + 0.5 * game.result(tree.state)
        else:
            reward = 0.5 + 0.5 * value_of(game, evaluator, tree.state)

        # Step 4. Back up the reward, and then the proof. The `abs` gives `1 - reward` for side 1.
        for above in range(depth + 1):
            node = tree.nodes[path[above]]
            node.total_reward += 0.5 if above < draw_depth else abs(node.mover - reward)
        learn(tree, evaluator, path, depth, reward)
        if leaf.proof != OPEN:
            _back_up_proof(tree, path, depth)
        tree.info.deepest = max(tree.info.deepest, depth)
        return 1

    return simulate


@kernel
def _expand(game: Rules, tree: Tree, leaf: Record) -> None:
    attach_children(tree, leaf, new_children(game, tree))


@kernel
def _learn_nothing(
    tree: Tree, evaluator: Evaluator, path: Array, depth: int, reward: float
) -> None:
    pass


@kernel
def select(tree: Tree, parent: int) -> tuple[int, bool]:
    """Return an untried child, or else the open one with the highest upper confidence bound.

    Also return whether a proven draw beside it is better than that bound.
    """
    nodes = tree.nodes
    node = nodes[unsigned(parent)]
    first = int(node.first_child)
    end = first + int(node.child_count)
    if nodes[unsigned(end - 1)].visits == 0:  # The untried children come last.
        return untried_child(tree, first, end), False
    # The bound is UCB1, mean + c * sqrt(ln N / n), with c moved under the square root.
    exploration = tree.info.exploration**2 * np.float32(math.log(np.float32(node.visits)))
    highest = -1
    can_draw = False
    for offset in range(end - first):
        child = nodes[unsigned(first + offset)]
        per_visit = np.float32(1) / np.float32(child.visits)
        mean = np.float32(child.total_reward) * per_visit
        bound = mean + np.float32(math.sqrt(exploration * per_visit))
        # The bound and the offset share one integer, which is -1 for a proven child. So the loop
        # has no branch to mispredict.
        packed = int(bound * np.float32(_BOUND_SCALE)) << 16 | offset
        highest = max(highest, packed | -int(child.proof != OPEN))
        can_draw |= child.proof == DRAW
    # Half of `_BOUND_SCALE` is a bound of 0.5, which is a draw's reward.
    return first + (highest & 0xFFFF), can_draw and highest >> 16 < _BOUND_SCALE // 2


@kernel
def untried_child(tree: Tree, first: int, end: int) -> int:
    """Return the first child with no visit, after giving it one of the untried moves at random."""
    while tree.nodes[unsigned(first)].visits:
        first += 1
    child = tree.nodes[first]
    other = tree.nodes[unsigned(first + random_below(tree.rng, end - first))]
    child.move, other.move = other.move, child.move
    return first


@kernel
def _back_up_proof(tree: Tree, path: Array, depth: int) -> None:
    """Prove the nodes above a proven one, as long as a move wins or all moves are proven."""
    for above in range(depth - 1, -1, -1):
        node = tree.nodes[path[above]]
        best = OPEN
        has_open_child = False
        for child in tree.nodes[node.first_child : node.first_child + node.child_count]:
            best = max(best, int(child.proof))
            has_open_child |= child.proof == OPEN
        if has_open_child and best != WIN:
            return
        moves_again = node.mover == tree.nodes[node.first_child].mover
        node.proof = best if moves_again else opposite_proof(best)


mcts = mcts_with(simulate_with(select, _expand, _learn_nothing))
