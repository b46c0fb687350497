"""How PUCT expands a leaf. It evaluates all the children, and their rewards give them their priors.

Being evaluated counts as a node's first visit. If two threads expand one leaf at once, the earlier
one's children stay.
"""

from collections.abc import Callable

import numpy as np

from spielbaum.core.protocol import MOVE, Rules, State
from spielbaum.evaluate.evaluator import BatchEvaluator
from spielbaum.native import Array, Record, fence, kernel, random_bits, scratch, unsigned
from spielbaum.searches.mcts import transpositions
from spielbaum.searches.mcts.tree import (
    OPEN,
    Tree,
    attach_children,
    final_proof,
    link_children,
    proven_reward,
    reset_links,
)

Rate = Callable[[Rules, Tree, BatchEvaluator, State, Array], None]
"""It gives the new children of a position their proofs, rewards and priors."""
# Near a win or a loss the tanh brings rewards closer together. This sharpens the priors there.
_SATURATION = np.float32(0.65)

# A table of the reward for each lead spares the tanh.
_STEPS_PER_LEAD = 512
_LARGEST_LEAD = 4
_DITHER = 7  # Up to this many steps are added by chance, so that games and threads differ.
_STEPS = _LARGEST_LEAD * _STEPS_PER_LEAD
_REWARDS = 0.5 + 0.5 * np.tanh(
    np.arange(-_STEPS - _DITHER / 2, _STEPS + _DITHER, dtype=np.float32) / _STEPS_PER_LEAD
)


def expansion_with(rate: Rate) -> Callable[..., None]:
    """Return the kernel `expand`, into which this way to rate the children is compiled."""

    @kernel
    def expand(
        game: Rules, tree: Tree, evaluator: BatchEvaluator, leaf: Record, depth: int, visits: int
    ) -> None:
        """Give a leaf that has had so many visits its children, unless it must wait for more."""
        state = tree.states[unsigned(depth)]
        key = transpositions.key_of(game, tree, state, depth)
        moves = scratch(game.max_moves, MOVE)
        count = game.moves(state, moves)

        # A leaf with very many moves costs as much as many others (delayed expansion).
        if depth > 0 and count > visits * tree.info.moves_per_visit:
            return

        # Another way to the position may have given it children already.
        known = transpositions.find(tree, key)
        fence()  # They may be another thread's.
        if known != transpositions.NOT_FOUND and _have_moves(tree, known, moves[:count]):
            link_children(leaf, known, count)
            return

        first = int(tree.info.first_free)
        children = tree.nodes[first : first + count]
        mover = int(game.to_move(state))
        for index in range(count):
            reset_links(children[index], moves[index], mover)
        rate(game, tree, evaluator, state, children)
        attach_children(tree, leaf, count)
        transpositions.remember(tree, key, int(leaf.first_child))

    return expand


@kernel
def _have_moves(tree: Tree, first: int, moves: Array) -> bool:
    """Return whether the nodes from `first` have these moves. Equal keys do not fix their order."""
    for index in range(len(moves)):
        if tree.nodes[unsigned(first + index)].move != moves[index]:
            return False
    return True


@kernel
def rate_children(
    game: Rules, tree: Tree, evaluator: BatchEvaluator, state: State, children: Array
) -> None:
    _evaluate_children(game, tree, evaluator, state, children)
    best = _set_rewards(tree, children, evaluator.leads)
    _set_priors(tree, children, best)


@kernel
def _evaluate_children(
    game: Rules, tree: Tree, evaluator: BatchEvaluator, state: State, children: Array
) -> None:
    """Prove the children that end the game, and have the evaluator judge the others."""
    after = tree.state
    mover = int(game.to_move(state))
    submitted = 0
    for index in range(len(children)):
        game.copy(after, state)
        game.play(after, int(children[index].move))
        if game.is_over(after):
            children[index].proof = final_proof(game, after, mover)
        else:
            evaluator.submit(game, submitted, after, mover)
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
            reward = _REWARDS[unsigned(step + (noise >> index % 32 & _DITHER))]
        else:
            reward = np.float32(proven_reward(int(child.proof)))
        child.own_reward = child.mean_reward = child.minimax_reward = reward
        child.visits = 1
        best = max(best, reward)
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
        distance = np.float32(1) + sharpness * (best - children[index].own_reward)
        children[index].prior = np.float32(1) / (distance * distance)
        total += children[index].prior
    for index in range(len(children)):
        children[index].prior *= np.float32(1) / total
