"""PUCT, for an evaluator that is good enough to rate moves, such as a value network.

A simulation ends by evaluating all children of a leaf. Their rewards give them their priors, and
the best of them, blended with the leaf's own, is backed up: into the means, and by minimax
(implicit minimax backups, Lanctot et al., 2014). Being evaluated counts as a node's first visit.

Threads share the tree. If two expand one leaf at once, the earlier one's children stay.
"""

import math
from collections.abc import Callable

import numpy as np

from spielbaum.core.protocol import Rules
from spielbaum.evaluate.evaluator import BatchEvaluator
from spielbaum.native import Array, Record, blank, fence, kernel, random_bits, unsigned
from spielbaum.searches.mcts.loop import Simulate, descent_with, mcts_with
from spielbaum.searches.mcts.tree import (
    DRAW,
    NO_NODE,
    NODE_FIELDS,
    OPEN,
    WIN,
    Tree,
    add_reward,
    add_visits,
    attach_children,
    final_proof,
    is_full,
    new_children,
    opposite_proof,
    proven_reward,
)

NODE = blank(**NODE_FIELDS, minimax_reward=np.float32, prior=np.float32)
UNCERTAINTY = 0.05  # The move to play has the highest `reward - UNCERTAINTY / sqrt(visits)`.
_GROUP_SIZE = 4  # So many simulations walk down together,
_GROUP_VISITS = 48  # through the nodes that have at least so many visits.
# A leaf's own evaluation has this weight beside that of its best child, since a blend of two
# evaluations that are a move apart errs less than either.
_LEAF_WEIGHT = np.float32(0.45)
# Near a win or a loss the tanh brings rewards closer together. This sharpens the priors there.
_SATURATION = np.float32(0.85)
_FROM_CHILDREN = -1.0  # Given in place of a reward, it makes `back_up` take the best child's.
_BOUND_SCALE = 2**20  # A bound times this is compared as a whole number.

# A table of the reward for each lead spares the tanh.
_STEPS_PER_LEAD = 512
_LARGEST_LEAD = 4
_DITHER = 7  # Up to this many steps are added by chance, so that games and threads differ.
_STEPS = _LARGEST_LEAD * _STEPS_PER_LEAD
_REWARDS = 0.5 + 0.5 * np.tanh(
    np.arange(-_STEPS - _DITHER / 2, _STEPS + _DITHER, dtype=np.float32) / _STEPS_PER_LEAD
)


def simulation_with(expand: Callable[..., bool]) -> Simulate[BatchEvaluator]:
    """Return the kernel `simulate`, into which this way to expand a leaf is compiled."""

    @kernel
    def simulate(
        game: Rules, tree: Tree, evaluator: BatchEvaluator, path: Array, allowed: int
    ) -> int:
        """Make a group of simulations, at most `allowed`, and return their number."""
        # One more visit seldom changes the choice at a much visited node. So a group of simulations
        # walks through such nodes together, down to the depth `branch`, at which they part.
        group = min(_GROUP_SIZE, allowed)
        branch = descend(game, tree, path, depth=0, least_visits=_GROUP_VISITS, visits=group)[0]
        game.copy(tree.branch_state, tree.state)
        done = 0
        total_reward = 0.0
        while True:
            # Step 1. Select a leaf.
            depth = descend(game, tree, path, depth=branch, least_visits=0, visits=1)[0]
            leaf = tree.nodes[path[depth]]

            # Steps 2 and 3. Expand it, and evaluate its children. If its expansion is delayed, add
            # its first evaluation to it once more, and back that up from its parent.
            reward = _FROM_CHILDREN
            if not expand(game, tree, evaluator, leaf, depth == 0):
                reward = float(leaf.minimax_reward)
                add_reward(tree, leaf, reward)
                depth -= 1

            # Step 4. Back up as far as the branch.
            total_reward += back_up(
                tree, path, bottom=depth, top=branch, from_below=reward, visits=1
            )
            tree.info.deepest = max(tree.info.deepest, depth + 1)  # The evaluated children count.
            done += 1
            if done == group or tree.nodes[path[branch]].proof != OPEN or is_full(game, tree):
                break
            game.copy(tree.state, tree.branch_state)

        # The mean reward goes up the common part of the path, once for each visit that was counted
        # on the way down, even if the group has ended early.
        back_up(tree, path, bottom=branch - 1, top=0, from_below=total_reward / done, visits=group)
        return done

    return simulate


@kernel
def select(tree: Tree, parent: int) -> tuple[int, bool]:
    """Return the open child with the highest bound, which is reward + c * prior * sqrt(N) / n.

    The second answer is always False, since `back_up` allows for proven draws.
    """
    node = tree.nodes[unsigned(parent)]
    first = int(node.first_child)
    exploration = tree.info.exploration * np.float32(math.sqrt(np.float32(node.visits)))
    highest = -1
    for offset in range(node.child_count):
        child = tree.nodes[unsigned(first + offset)]
        bound = expected_reward(tree, child) + exploration * child.prior / np.float32(child.visits)
        # The bound and the offset share one integer, which is -1 for a proven child. So the loop
        # has no branch to mispredict.
        packed = int(bound * np.float32(_BOUND_SCALE)) << 16 | offset
        highest = max(highest, packed | -int(child.proof != OPEN))
    return first + (highest & 0xFFFF) if highest >= 0 else NO_NODE, False


@kernel
def expected_reward(tree: Tree, node: Record) -> float:
    """Return a blend of a node's mean, which is steady, and its minimax, which sees traps."""
    mean = np.float32(node.total_reward) / np.float32(node.visits)
    blend: float = mean + tree.info.minimax_weight * (node.minimax_reward - mean)
    return blend


@kernel
def expand(game: Rules, tree: Tree, evaluator: BatchEvaluator, leaf: Record, is_root: bool) -> bool:
    """Count a visit to the leaf, and return whether it now has evaluated children.

    A leaf with very many moves costs as much as many others. So it may have to wait for more visits
    (delayed expansion).
    """
    earlier_visits = int(leaf.visits)
    add_visits(tree, leaf, 1)
    if leaf.child_count == 0:
        first = int(tree.info.first_free)
        count = new_children(game, tree)
        if count > earlier_visits * tree.info.moves_per_visit and not is_root:
            return False
        children = tree.nodes[first : first + count]
        _evaluate_children(game, tree, evaluator, children)
        best = _set_rewards(tree, children, evaluator.leads)
        _set_priors(tree, children, best)
        attach_children(tree, leaf, count)
    fence()  # The children may be another thread's.
    return True


@kernel
def _evaluate_children(game: Rules, tree: Tree, evaluator: BatchEvaluator, children: Array) -> None:
    """Prove the children that end the game, and have the evaluator judge the others."""
    child_state = tree.child_state
    mover = int(game.to_move(tree.state))
    submitted = 0
    for index in range(len(children)):
        game.copy(child_state, tree.state)
        game.play(child_state, int(children[index].move))
        if game.is_over(child_state):
            children[index].proof = final_proof(game, child_state, mover)
        else:
            evaluator.submit(game, submitted, child_state, mover)
            submitted += 1
    evaluator.finish(game, submitted)


@kernel
def _set_rewards(tree: Tree, children: Array, leads: Array) -> np.float32:
    """Give each child its first visit, and return the best reward. The open ones have `leads`."""
    noise = random_bits(tree.rng)
    best = np.float32(0)
    leads_read = 0
    for index in range(len(children)):
        child = children[index]
        if child.proof == OPEN:
            lead = max(-_LARGEST_LEAD, min(_LARGEST_LEAD, leads[unsigned(leads_read)]))
            leads_read += 1
            step = int((lead + _LARGEST_LEAD) * _STEPS_PER_LEAD + 0.5)
            # Each child takes its dither from other bits of the one random number.
            child.minimax_reward = _REWARDS[unsigned(step + (noise >> index % 32 & _DITHER))]
        else:
            child.minimax_reward = proven_reward(int(child.proof))
        child.total_reward = child.minimax_reward
        child.visits = 1
        best = max(best, child.minimax_reward)
    return best


@kernel
def _set_priors(tree: Tree, children: Array, best: np.float32) -> None:
    """Give each child a prior that falls with the square of its distance from the best reward.

    That is cheaper than a softmax, and leaves more for a move that the evaluator has misjudged.
    """
    best_value = best + best - np.float32(1)
    sharpness = tree.info.sharpness / (np.float32(1) - _SATURATION * best_value * best_value)
    total = np.float32(0)
    for index in range(len(children)):
        distance = np.float32(1) + sharpness * (best - children[index].minimax_reward)
        children[index].prior = np.float32(1) / (distance * distance)
        total += children[index].prior
    for index in range(len(children)):
        children[index].prior *= np.float32(1) / total


@kernel
def back_up(
    tree: Tree, path: Array, bottom: int, top: int, from_below: float, visits: int
) -> float:
    """Update the path from the depth `bottom` up to `top`, and return the reward of the node there.

    `from_below` is the reward of the node under `bottom`, or `_FROM_CHILDREN` if the node at
    `bottom` has just been expanded. The reward is added `visits` times.
    """
    reward = np.float32(from_below)
    for depth in range(bottom, top - 1, -1):
        node = tree.nodes[path[depth]]
        is_just_expanded = reward == _FROM_CHILDREN
        best, proof, is_proven = _best_of_children(tree, node)
        changes_side = node.mover != tree.nodes[node.first_child].mover

        # Blend the children's evaluation with the one that the leaf has had itself.
        if is_just_expanded and depth > 0 and not is_proven:
            own = np.float32(1) - node.minimax_reward if changes_side else node.minimax_reward
            best += _LEAF_WEIGHT * (own - best)

        # The best child's reward goes up if none came from below, or if a proof has outdated that.
        # Otherwise it is at least a draw's where the mover has a proven draw to fall back on.
        if is_just_expanded or is_proven or tree.nodes[path[depth + 1]].proof != OPEN:
            reward = best
        elif proof == DRAW:
            reward = max(reward, np.float32(0.5))

        # So far all is for the children's mover. Turn it round if the other side chose this node.
        if changes_side:
            reward = np.float32(1) - reward
            best = np.float32(1) - best
            proof = opposite_proof(proof)
        node.minimax_reward = best
        if is_proven:
            node.proof = proof
        add_reward(tree, node, float(reward) * visits)
    return float(reward)


@kernel
def _best_of_children(tree: Tree, node: Record) -> tuple[np.float32, int, bool]:
    """Return the children's best minimax reward and best proof, and whether that proof is final."""
    best = np.float32(0)
    best_proof = OPEN
    has_open_child = False
    for offset in range(node.child_count):
        child = tree.nodes[unsigned(node.first_child + offset)]
        proof = int(child.proof)
        best = max(best, child.minimax_reward)
        best_proof = max(best_proof, proof)
        has_open_child |= proof == OPEN
    if best_proof != OPEN and tree.info.is_shared:
        # A slower thread may have written its estimate over a proven child's reward, and no later
        # visit would mend that. So only the proofs are believed of such children.
        best = np.float32(proven_reward(best_proof))
        for offset in range(node.child_count):
            child = tree.nodes[unsigned(node.first_child + offset)]
            if child.proof == OPEN:
                best = max(best, child.minimax_reward)
    return best, best_proof, best_proof == WIN or not has_open_child


descend = descent_with(select)
simulate = simulation_with(expand)
mcts = mcts_with(simulate)
