"""The kernels of `mcts` with a network, which takes the place of playouts.

A simulation ends by judging all children of a leaf. Their values give them their priors, and the
best of them is backed up: into the means, as in `mcts`, and by minimax.
"""

import math

import numpy as np

from spielbaum.games.protocols import MOVE, Duel
from spielbaum.native import Array, Record, blank, kernel, random_bits, scratch, stopped, unsigned
from spielbaum.networks.judge import lead_of
from spielbaum.searches.mcts import DRAW, LONGEST_PATH, LOSS, OPEN, WIN, Tree, is_settled

NODE = blank(
    total=np.float64,
    visits=np.uint32,  # Being judged counts as the first.
    first=np.uint32,
    move=MOVE,
    count=np.uint16,
    mover=np.int8,
    proof=np.int8,
    minimax=np.float32,
    prior=np.float32,
)
DOUBT = 0.05  # A move is chosen by its reward, less this over the square root of its visits.
_ONE = 2**20
_STEPS = 512  # Of the table of rewards, for a lead of 1.
_SURE = 4  # The table ends at this lead.
_DITHER = 7  # Up to this many steps are added by chance, so that games and threads differ.
_REWARDS = 0.5 + 0.5 * np.tanh(
    np.arange(-_SURE * _STEPS - _DITHER / 2, _SURE * _STEPS + _DITHER, dtype=np.float32) / _STEPS
)


@kernel
def guided_mcts(
    game: Duel, tree: Tree, judge: Record, stop: Array, simulations: int, depth: int
) -> None:
    """Simulate until one of these limits, a proof, or a full tree."""
    head, path = tree.head, scratch(LONGEST_PATH, np.uint32)
    while head.simulations < simulations and head.deepest < depth:
        if is_settled(tree) or head.used + game.max_moves > len(tree.nodes):
            return
        game.copy(tree.state, tree.root_state)
        at = path[0] = head.root
        length = 0
        while tree.nodes[unsigned(at)].count and length < LONGEST_PATH - 1:
            length += 1
            at = path[length] = select(tree, at)
            game.play(tree.state, int(tree.nodes[unsigned(at)].move))
        if tree.nodes[unsigned(at)].count == 0:
            expand(game, tree, judge, at)
        back_up(tree, path, length)
        head.simulations += 1
        head.deepest = max(head.deepest, length + 1)
        if stopped(stop):
            return


@kernel
def estimate(tree: Tree, node: Record) -> float:
    """A node's reward: between the mean, which is steady, and minimax, which sees traps."""
    mean = np.float32(node.total) / np.float32(node.visits)
    return mean + tree.head.minimax * (node.minimax - mean)  # type: ignore[no-any-return]


@kernel
def select(tree: Tree, at: int) -> int:
    """The open child with the highest bound. It shares an integer with its index, as in `mcts`."""
    node, highest = tree.nodes[unsigned(at)], -1
    urge = tree.head.exploration * np.float32(math.sqrt(np.float32(node.visits)))
    for index in range(node.count):
        child = tree.nodes[unsigned(node.first + index)]
        bound = estimate(tree, child) + urge * child.prior / np.float32(child.visits)
        rank = int(bound * np.float32(_ONE)) << 16 | index
        highest = max(highest, rank | -int(child.proof != OPEN))
    return int(node.first) + (highest & 0xFFFF)


@kernel
def expand(game: Duel, tree: Tree, judge: Record, at: int) -> None:
    moves, node, first = scratch(game.max_moves, MOVE), tree.nodes[unsigned(at)], tree.head.used
    count, mover = game.moves(tree.state, moves), game.to_move(tree.state)
    best, dice = np.float32(0), random_bits(tree.rng)
    for index in range(count):
        child, after = tree.nodes[unsigned(first + index)], tree.spare_state
        game.copy(after, tree.state)
        game.play(after, int(moves[index]))
        child.move, child.mover, child.proof = moves[index], mover, OPEN
        if game.is_over(after):
            child.proof = DRAW + int(game.result(after)) * (1 - 2 * mover)
            child.minimax = (child.proof - LOSS) / 2
        else:
            lead = lead_of(game, judge, after) * (1 if game.to_move(after) == mover else -1)
            steps = int((max(-_SURE, min(_SURE, lead)) + _SURE) * _STEPS + 0.5)
            child.minimax = _REWARDS[unsigned(steps + (dice >> index % 32 & _DITHER))]
        child.total, child.visits, child.count = child.minimax, 1, 0
        best = max(best, child.minimax)
    node.first, node.count, tree.head.used = first, count, first + count
    _share_out_priors(tree.nodes[first : first + count], best, tree.head.sharpness)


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
def back_up(tree: Tree, path: Array, length: int) -> None:
    """From the leaf to the root. `reward` is for the side that has chosen the node below."""
    reward = np.float32(0)
    for step in range(length, -1, -1):
        node, best, proof, undecided = tree.nodes[path[step]], np.float32(0), OPEN, False
        for index in range(node.count):
            child = tree.nodes[unsigned(node.first + index)]
            best, proof = max(best, child.minimax), max(proof, int(child.proof))
            undecided |= child.proof == OPEN
        is_proven = proof == WIN or not undecided
        # Nobody would choose a line that is worse than a sure draw, or one that is proven lost.
        if step == length or is_proven or tree.nodes[path[step + 1]].proof != OPEN:
            reward = best
        elif proof == DRAW:
            reward = max(reward, np.float32(0.5))
        if node.mover != tree.nodes[node.first].mover:
            reward, best, proof = np.float32(1) - reward, np.float32(1) - best, WIN + LOSS - proof
        node.minimax, node.proof = best, proof if is_proven else OPEN
        node.total += reward
        node.visits += 1
