"""PUCT with a value network, which takes the place of playouts.

A simulation ends by evaluating all children of a leaf. Their values give them their priors, and the
best of them, blended with the leaf's own, is backed up: into the means, and by minimax (implicit
minimax backups, Lanctot et al., 2014). Being evaluated counts as a node's first visit.

One more visit seldom changes the choice at a much visited node. So simulations come in batches,
which share their way through such nodes, the trunk, and part ways at a fork below it.

A leaf with very many moves costs as much as many others. So it may have to wait for more visits,
and backs up its own value meanwhile (delayed expansion).

Threads share the tree. If two expand one leaf at once, the earlier one's children stay.
"""

import math

import numpy as np

from spielbaum.core.protocol import TwoPlayerRules
from spielbaum.native import Array, Record, blank, fence, kernel, random_bits, unsigned
from spielbaum.nnue.accumulator import Accumulator, add_to_batch, finish_batch
from spielbaum.searches.mcts.loop import descent_with, mcts_with
from spielbaum.searches.mcts.tree import (
    DRAW,
    LOSS,
    NO_NODE,
    NODE_FIELDS,
    OPEN,
    WIN,
    Tree,
    add_reward,
    add_visits,
    adopt,
    is_full,
    new_children,
    proof_at_the_end,
)

NODE = blank(**NODE_FIELDS, minimax=np.float32, prior=np.float32)
DOUBT = 0.05  # A move is chosen by its reward, less this over the square root of its visits.
_OWN_SHARE = np.float32(0.45)  # Two evaluations that are a move apart err less than either.
_SQUEEZE = np.float32(0.85)  # Near a win or a loss, the same leads lie closer in reward.
_BATCH, _TRUNK_VISITS = 4, 48
_NO_REWARD = -1.0
_ONE = 2**20
_STEPS = 512  # Of the table of rewards, for a lead of 1.
_SURE = 4  # The table ends at this lead.
_DITHER = 7  # Up to this many steps are added by chance, so that games and threads differ.
_REWARDS = 0.5 + 0.5 * np.tanh(
    np.arange(-_SURE * _STEPS - _DITHER / 2, _SURE * _STEPS + _DITHER, dtype=np.float32) / _STEPS
)


@kernel
def estimate(tree: Tree, node: Record) -> float:
    """A node's reward: between the mean, which is steady, and minimax, which sees traps."""
    mean = np.float32(node.total) / np.float32(node.visits)
    return mean + tree.head.minimax * (node.minimax - mean)  # type: ignore[no-any-return]


@kernel
def select(tree: Tree, at: int) -> tuple[int, bool]:
    """The open child with the highest bound. It shares an integer with its index, as in `uct`."""
    node = tree.nodes[unsigned(at)]
    first, highest = int(node.first), -1
    exploration = tree.head.exploration * np.float32(math.sqrt(np.float32(node.visits)))
    for index in range(node.count):
        child = tree.nodes[unsigned(first + index)]
        bound = estimate(tree, child) + exploration * child.prior / np.float32(child.visits)
        rank = int(bound * np.float32(_ONE)) << 16 | index
        highest = max(highest, rank | -int(child.proof != OPEN))
    return first + (highest & 0xFFFF) if highest >= 0 else NO_NODE, False


descend = descent_with(select)


@kernel
def simulate(
    game: TwoPlayerRules, tree: Tree, accumulator: Accumulator, path: Array, most: int
) -> int:
    batch, done, total = min(_BATCH, most), 0, 0.0
    fork = descend(game, tree, path, length=0, least_visits=_TRUNK_VISITS, visits=batch)[0]
    game.copy(tree.fork_state, tree.state)
    while True:
        length = descend(game, tree, path, length=fork, least_visits=0, visits=1)[0]
        leaf, below = tree.nodes[path[length]], _NO_REWARD
        if not expand(game, tree, accumulator, leaf, length == 0):
            below, length = float(leaf.minimax), length - 1
            add_reward(tree, leaf, below)
        total += back_up(tree, path, start=length, end=fork, below=below, visits=1)
        done, tree.head.deepest = done + 1, max(tree.head.deepest, length + 1)
        if done == batch or tree.nodes[path[fork]].proof != OPEN or is_full(game, tree):
            break
        game.copy(tree.state, tree.fork_state)
    back_up(tree, path, start=fork - 1, end=0, below=total / done, visits=batch)
    return done


@kernel
def expand(
    game: TwoPlayerRules, tree: Tree, accumulator: Accumulator, leaf: Record, is_root: bool
) -> bool:
    """Count a visit. False if the leaf has had too few of them for its number of moves."""
    earlier = int(leaf.visits)
    add_visits(tree, leaf, 1)
    if leaf.count == 0:
        first, count = int(tree.head.used), new_children(game, tree)
        if count > earlier * tree.head.expansion and not is_root:
            return False
        _evaluate(game, tree, accumulator, tree.nodes[first : first + count])
        adopt(tree, leaf, count)
    fence()
    return True


@kernel
def _evaluate(game: TwoPlayerRules, tree: Tree, accumulator: Accumulator, children: Array) -> None:
    after, mover = tree.spare_state, int(game.to_move(tree.state))
    count = 0
    for index in range(len(children)):
        game.copy(after, tree.state)
        game.play(after, int(children[index].move))
        if game.is_over(after):
            children[index].proof = proof_at_the_end(game, after, mover)
        else:
            add_to_batch(game, accumulator, count, after, mover)
            count += 1
    finish_batch(game, accumulator, count)
    best, noise, used = np.float32(0), random_bits(tree.rng), 0
    for index in range(len(children)):
        child = children[index]
        if child.proof == OPEN:
            lead, used = accumulator.leads[unsigned(used)], used + 1
            steps = int((max(-_SURE, min(_SURE, lead)) + _SURE) * _STEPS + 0.5)
            child.minimax = _REWARDS[unsigned(steps + (noise >> index % 32 & _DITHER))]
        else:
            child.minimax = (child.proof - LOSS) / 2
        child.total, child.visits = child.minimax, 1
        best = max(best, child.minimax)
    value = best + best - np.float32(1)
    spread = np.float32(1) - _SQUEEZE * value * value
    _share_out_priors(children, best, tree.head.sharpness / spread)


@kernel
def _share_out_priors(children: Array, best: np.float32, sharpness: np.float32) -> None:
    """Like a softmax, but cheaper, and with a long tail for moves that the network misjudges."""
    total = np.float32(0)
    for index in range(len(children)):
        worse = np.float32(1) + sharpness * (best - children[index].minimax)
        children[index].prior = np.float32(1) / (worse * worse)
        total += children[index].prior
    for index in range(len(children)):
        children[index].prior *= np.float32(1) / total


@kernel
def back_up(tree: Tree, path: Array, start: int, end: int, below: float, visits: int) -> float:
    """Update the path from `start` up to `end`, and return the reward for the mover there.

    `below` is that of the node under its start. A leaf has none, and takes one from its children.
    """
    reward = np.float32(below)
    for step in range(start, end - 1, -1):
        is_leaf = reward == _NO_REWARD
        node, best, proof, undecided = tree.nodes[path[step]], np.float32(0), OPEN, False
        for index in range(node.count):
            child = tree.nodes[unsigned(node.first + index)]
            best, proof = max(best, child.minimax), max(proof, int(child.proof))
            undecided |= child.proof == OPEN
        is_proven = proof == WIN or not undecided
        turns = node.mover != tree.nodes[node.first].mover
        if is_leaf and step and not is_proven:
            best += _OWN_SHARE * ((np.float32(1) - node.minimax if turns else node.minimax) - best)
        # Nobody would choose a line that is worse than a sure draw, or one that is proven lost.
        if is_leaf or is_proven or tree.nodes[path[step + 1]].proof != OPEN:
            reward = best
        elif proof == DRAW:
            reward = max(reward, np.float32(0.5))
        if turns:
            reward, best, proof = np.float32(1) - reward, np.float32(1) - best, WIN + LOSS - proof
        if is_proven:
            node.minimax, node.proof = best, proof
        elif node.proof == OPEN:
            node.minimax = best
        add_reward(tree, node, float(reward) * visits)
    return float(reward)


mcts = mcts_with(simulate)
