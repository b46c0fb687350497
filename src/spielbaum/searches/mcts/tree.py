"""The search tree in memory.

A node's children lie side by side. Rewards run from 0 to 1, and a node's `total` and `proof` are
for its `mover`, the side that chose it.

Several threads may grow the same nodes. Each then has a `Tree` of its own, and adds nodes only
in its own part of the array.
"""

from typing import NamedTuple

import numpy as np

from spielbaum.core.protocol import MOVE, State, TwoPlayerRules
from spielbaum.native import (
    Array,
    Record,
    atomic_add,
    blank,
    claim,
    copy_record,
    fence,
    kernel,
    new_rng,
    scratch,
    stopped,
    unsigned,
)

NODE_FIELDS = {
    "total": np.float64,
    "visits": np.uint32,
    "first": np.uint32,  # It has `count` children, from this node on. Else it is 0.
    "move": MOVE,
    "count": np.uint16,
    "mover": np.int8,
    "proof": np.int8,
}
OPEN, LOSS, DRAW, WIN = range(4)
NO_NODE = -1


class Tree(NamedTuple):
    nodes: Array
    head: Record
    root_state: State
    fork_state: State
    """Where the simulations of a batch part ways."""
    state: State
    spare_state: State
    rng: Record


def new_tree(game: TwoPlayerRules, nodes: Array) -> Tree:
    head = blank(
        root=np.int64,
        used=np.int64,  # This thread's free nodes are those from here
        end=np.int64,  # to here.
        is_shared=np.bool_,
        simulations=np.int64,
        deepest=np.int64,
        exploration=np.float32,
        minimax=np.float32,  # This and the next two are for PUCT.
        sharpness=np.float32,
        expansion=np.int64,
        cutoff=np.int64,
        tuned=np.bool_,
        thorough=np.bool_,
    )
    head.end = len(nodes)
    return Tree(nodes, head, game.start(), game.start(), game.start(), game.start(), new_rng(0))


@kernel
def is_settled(tree: Tree) -> bool:
    """Whether the root is proven, and for a thorough search each of its moves."""
    root = tree.nodes[unsigned(tree.head.root)]
    settled = bool(root.proof != OPEN)
    for index in range(root.count if settled and tree.head.thorough else 0):
        settled &= tree.nodes[root.first + index].proof != OPEN
    return settled


@kernel
def least_visited(tree: Tree, at: int) -> int:
    """Of a node's children that are not proven."""
    node, chosen, fewest = tree.nodes[unsigned(at)], NO_NODE, 2**32
    for index in range(int(node.first), int(node.first) + int(node.count)):
        child = tree.nodes[unsigned(index)]
        if child.proof == OPEN and child.visits < fewest:
            chosen, fewest = index, int(child.visits)
    return chosen


@kernel
def is_full(game: TwoPlayerRules, tree: Tree) -> bool:
    return bool(tree.head.used + game.max_moves > tree.head.end)


@kernel
def new_children(game: TwoPlayerRules, tree: Tree) -> int:
    """One for each move of `tree.state`, from the first free node on. Return their number."""
    moves, first = scratch(game.max_moves, MOVE), tree.head.used
    count, mover = game.moves(tree.state, moves), game.to_move(tree.state)
    for index in range(count):
        child = tree.nodes[unsigned(first + index)]
        child.total = child.visits = child.first = child.count = 0
        child.move, child.mover, child.proof = moves[index], mover, OPEN
    return count


@kernel
def adopt(tree: Tree, node: Record, count: int) -> None:
    """Give a node the new children, unless another thread has been quicker with its own.

    Whoever sees the node's `count` finds them complete.
    """
    fence()
    if claim(node, "first", tree.head.used):
        tree.head.used += count
    fence()
    node.count = count


@kernel
def add_visits(tree: Tree, node: Record, count: int) -> None:
    if tree.head.is_shared:
        atomic_add(node, "visits", count)
    else:
        node.visits += count


@kernel
def add_reward(tree: Tree, node: Record, reward: float) -> None:
    if tree.head.is_shared:
        atomic_add(node, "total", reward)
    else:
        node.total += reward


@kernel
def proof_at_the_end(game: TwoPlayerRules, state: State, mover: int) -> int:
    return DRAW + int(game.result(state)) * (1 - 2 * mover)


@kernel
def copy_tree(
    game: TwoPlayerRules, tree: Tree, target: Array, least_visits: int, stop: Array
) -> int:
    """Copy what hangs from the root, less the children of seldom visited nodes. Return its size."""
    copy_record(target[0], tree.nodes[tree.head.root])
    done, used = 0, 1
    while done < used:
        node = target[done]
        if done and (node.visits < least_visits or stopped(stop)):
            node.count = 0
        for index in range(node.count):
            copy_record(target[used + index], tree.nodes[unsigned(node.first + index)])
        node.first = used if node.count else 0
        done, used = done + 1, used + int(node.count)
    return used
