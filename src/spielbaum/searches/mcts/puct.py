"""PUCT on a graph, for an evaluator that is good enough to rate moves, such as a value network.

The ways to one position share its children, but each has a node of its own. So a node does not add
up the rewards that pass through it, but works its reward out from those of its children (Monte
Carlo graph search). It keeps both their mean and their minimax (implicit minimax backups, Lanctot
et al., 2014).

One more visit seldom changes the choice at a much visited node. So a child gets a whole group of
simulations, which it shares out in the same way before its parent chooses again. The group's visits
are counted beforehand, which makes other threads look elsewhere.
"""

import math
from collections.abc import Callable

import numpy as np

from spielbaum.core.protocol import Rules
from spielbaum.evaluate.evaluator import BatchEvaluator
from spielbaum.native import (
    Array,
    Record,
    atomic_add,
    blank,
    fence,
    kernel,
    scratch,
    stack_of,
    stopped,
    unsigned,
)
from spielbaum.searches.mcts.expansion import expansion_with, rate_children
from spielbaum.searches.mcts.loop import LONGEST_PATH, Simulate, mcts_with
from spielbaum.searches.mcts.tree import (
    DRAW,
    LINK_FIELDS,
    NO_NODE,
    OPEN,
    WIN,
    Tree,
    is_full,
    least_visited,
    new_tree,
    opposite_proof,
)

NODE = blank(
    **LINK_FIELDS,
    own_reward=np.float32,  # What the evaluator makes of the position itself.
    mean_reward=np.float32,  # This and the next have no meaning once the node is proven.
    minimax_reward=np.float32,
    prior=np.float32,
)
UNCERTAINTY = 0.06  # The move to play has the highest `reward - UNCERTAINTY / sqrt(visits)`.
_LARGEST_GROUP = 256
_VISITS_PER_GROUP = 4  # A group has one more simulation for so many earlier visits.
_EXTRA_SIMULATIONS = 2  # Unless the search is tiny, a child that is visited again gets these too.
_VISITS_OF_A_LEAF = 2  # Its evaluation and its expansion are visits that no child has had.
# In the mean, a node's own evaluation counts as so many visits, and its best child as one more. A
# blend of two evaluations that are a move apart errs less than either.
_OWN_WEIGHT = np.float32(0.8)
_GROWTH = np.float32(0.1)  # Exploration grows with log(N), and is the option's at N = 150.
_HALF = np.float32(0.5)
_ONE = np.float32(1)
_BOUND_SCALE = 2**20  # A bound times this is compared as a whole number.


def new_graph(game: Rules, nodes: Array, transpositions: Array, rng: Record) -> Tree:
    """Return one thread's view of the nodes, with the buffers that only PUCT needs."""
    states = stack_of(game.start(), LONGEST_PATH)
    return new_tree(game, nodes, rng)._replace(states=states, transpositions=transpositions)


def simulation_with(expand: Callable[..., None]) -> Simulate[BatchEvaluator]:
    """Return the kernel `simulate`, into which this way to expand a leaf is compiled."""

    @kernel
    def simulate(
        game: Rules, tree: Tree, evaluator: BatchEvaluator, path: Array, allowed: int, stop: Array
    ) -> int:
        """Make a group of simulations, at most `allowed`, and return their number."""
        # The group of the node at each depth runs from this count of simulations to that.
        begins = scratch(LONGEST_PATH, np.int32)
        ends = scratch(LONGEST_PATH, np.int32)
        begins[0] = done = depth = 0
        ends[0] = min(allowed, _LARGEST_GROUP)
        extra = _EXTRA_SIMULATIONS * int(ends[0]) // _LARGEST_GROUP
        _add_visits(tree, tree.nodes[path[0]], int(ends[0]))
        game.copy(tree.states[0], tree.root_state)
        must_return = False
        while depth >= 0:
            at = unsigned(depth)
            node = tree.nodes[path[at]]
            end = int(ends[at])

            # Steps 2 and 3. Expand a leaf, and evaluate its children.
            if node.child_count == 0:
                expand(game, tree, evaluator, node, depth, int(node.visits) - (end - done))
                done += 1
                tree.info.deepest = max(tree.info.deepest, depth + int(node.child_count > 0))
                must_return = stopped(stop) or is_full(game, tree)

            # Step 4. Back up what the children have found. The visits that they have had by other
            # ways count as simulations of this one, which then need not be made.
            child = NO_NODE
            if node.child_count > 0:
                fence()  # Another thread may have added the children just now.
                visits = _VISITS_OF_A_LEAF + back_up(tree, node)
                if depth > 0:
                    done = max(done, min(end, end + visits - int(node.visits)))
                if done < end and not must_return and depth < LONGEST_PATH - 1:
                    child = _choose(tree, int(path[at]), depth, visits)

            # Step 1. Hand a part of the group to the chosen child, or else return to the parent.
            if child == NO_NODE:
                done = max(done, int(begins[at]) + 1)  # Other threads may have left it no work.
                if done < end:
                    _add_visits(tree, node, done - end)
                depth -= 1
            else:
                chosen = tree.nodes[unsigned(child)]
                group = 1 + int(chosen.visits) // _VISITS_PER_GROUP + extra * int(chosen.visits > 1)
                group = min(group, end - done)
                _add_visits(tree, chosen, group)
                depth += 1
                below = unsigned(depth)
                path[below] = child
                begins[below] = done
                ends[below] = done + group
                game.copy(tree.states[below], tree.states[at])
                game.play(tree.states[below], int(chosen.move))
        return done

    return simulate


@kernel
def _add_visits(tree: Tree, node: Record, count: int) -> None:
    if tree.info.is_shared:
        atomic_add(node, "visits", count)
    else:
        node.visits = int(node.visits) + count


@kernel
def _choose(tree: Tree, parent: int, depth: int, visits: int) -> int:
    """Return the child to visit, or NO_NODE if there is nothing more to find out."""
    node = tree.nodes[unsigned(parent)]
    if depth == 0 and tree.info.thorough:
        # An analysis spreads a third of the visits evenly, so that each move gets searched.
        least = least_visited(tree, parent)
        if least == NO_NODE or 3 * int(node.child_count) * int(tree.nodes[least].visits) < visits:
            return least
    elif node.proof != OPEN:
        return NO_NODE
    return _select(tree, node, visits)


@kernel
def _select(tree: Tree, node: Record, visits: int) -> int:
    """Return the open child with the highest bound, which is reward + c * prior * sqrt(N) / n."""
    first = int(node.first_child)
    growth = _HALF + _GROWTH * np.float32(math.log(np.float32(visits)))
    exploration = tree.info.exploration * growth * np.float32(math.sqrt(np.float32(visits)))
    highest = -1
    for offset in range(node.child_count):
        child = tree.nodes[unsigned(first + offset)]
        bound = expected_reward(tree, child) + exploration * child.prior / np.float32(child.visits)
        # The bound and the offset share one integer, which is -1 for a proven child. So the loop
        # has no branch to mispredict.
        packed = int(bound * np.float32(_BOUND_SCALE)) << 16 | offset
        highest = max(highest, packed | -int(child.proof != OPEN))
    return first + (highest & 0xFFFF) if highest >= 0 else NO_NODE


@kernel
def expected_reward(tree: Tree, node: Record) -> float:
    """Return a blend of a node's mean, which is steady, and its minimax, which sees traps."""
    mean = node.mean_reward
    blend: float = mean + tree.info.minimax_weight * (node.minimax_reward - mean)
    return blend


@kernel
def back_up(tree: Tree, node: Record) -> int:
    """Work out a node's proof or rewards, and return its children's visits after their first."""
    first = int(node.first_child)
    best_mean = minimax = total = np.float32(0)
    best_proof = OPEN
    has_open_child = False
    visits = open_visits = 0
    for offset in range(node.child_count):
        child = tree.nodes[unsigned(first + offset)]
        weight = int(child.visits) - 1
        visits += weight
        if child.proof == OPEN:
            has_open_child = True
            open_visits += weight
            total += np.float32(weight) * child.mean_reward
            best_mean = max(best_mean, child.mean_reward)
            minimax = max(minimax, child.minimax_reward)
        else:
            best_proof = max(best_proof, int(child.proof))

    # All so far is for the children's mover, and is turned round if the other side chose the node.
    changes_side = node.mover != tree.nodes[unsigned(first)].mover
    if best_proof == WIN or not has_open_child:
        node.proof = opposite_proof(best_proof) if changes_side else best_proof
        return visits
    own = _ONE - node.own_reward if changes_side else node.own_reward
    total += _OWN_WEIGHT * own + best_mean
    mean = total / (_OWN_WEIGHT + _ONE + np.float32(open_visits))
    if visits == 0:  # The blend serves the minimax too, until a child has been searched.
        minimax = mean
    if best_proof == DRAW:  # The mover can fall back on it.
        mean = max(mean, _HALF)
        minimax = max(minimax, _HALF)
    node.mean_reward = _ONE - mean if changes_side else mean
    node.minimax_reward = _ONE - minimax if changes_side else minimax
    return visits


mcts = mcts_with(simulation_with(expansion_with(rate_children)))
