"""The search tree in memory.

All nodes lie in one array, and a node's children lie side by side. In PUCT several nodes may have
the same children. A reward runs from 0 for a loss to 1 for a win. A node's rewards and its proof
are for its `mover`, the side that chose it.

Several threads may grow the same nodes. Each then has a `Tree` of its own, and adds nodes only
in its own part of the array.
"""

from typing import NamedTuple

import numpy as np

from spielbaum.core.protocol import MOVE, Rules, State
from spielbaum.native import (
    Array,
    Record,
    blank,
    claim,
    copy_record,
    fence,
    kernel,
    scratch,
    stack_of,
    stopped,
    unsigned,
)

LINK_FIELDS = {
    "visits": np.uint32,
    "first_child": np.uint32,  # It is 0 in a leaf.
    "move": MOVE,
    "child_count": np.uint16,
    "mover": np.int8,
    "proof": np.int8,
}
NODE_FIELDS = {"total_reward": np.float64, **LINK_FIELDS}  # These are UCT's.
# The proofs. An open node is one that is not proven. The code relies on this order: the highest of
# several proofs is the best one, and `proof - DRAW` is a result of -1, 0 or 1.
OPEN, LOSS, DRAW, WIN = range(4)
NO_NODE = -1


class Tree(NamedTuple):
    """One thread's view of the nodes, with the buffers that it works in."""

    nodes: Array
    info: Record
    """The thread's counters and options, which `new_tree` lists."""
    root_state: State
    state: State
    """The position at the end of the current simulation's path."""
    states: Array
    """In PUCT, the position at each depth of that path."""
    transpositions: Array
    """In PUCT, the table of the positions that have children."""
    rng: Record


def new_tree(game: Rules, nodes: Array, rng: Record) -> Tree:
    info = blank(
        root=np.int64,  # The root's index in `nodes`.
        root_ply=np.int64,  # The number of moves before the root.
        generation=np.int64,  # It changes whenever the tree is begun anew.
        first_free=np.int64,  # This thread may put new nodes from here on,
        end_of_free=np.int64,  # up to here.
        is_shared=np.bool_,  # Whether other threads work on the same nodes.
        simulations=np.int64,
        deepest=np.int64,  # The greatest depth that a simulation has reached.
        exploration=np.float32,
        rave=np.float32,  # The most visits that RAVE's estimate of a move counts as.
        minimax_weight=np.float32,  # This and the next two are options of PUCT.
        sharpness=np.float32,
        moves_per_visit=np.int64,  # Before it is expanded, a leaf needs a visit per so many moves.
        thorough=np.bool_,  # Whether every move's value is wanted, or only a move to play.
    )
    info.end_of_free = len(nodes)
    states = stack_of(game.start(), 1)
    return Tree(nodes, info, game.start(), game.start(), states, np.zeros(0), rng)


@kernel
def is_solved(tree: Tree) -> bool:
    """Return whether the root is proven, and in a thorough search each of its moves too."""
    root = tree.nodes[unsigned(tree.info.root)]
    solved = bool(root.proof != OPEN)
    if solved and tree.info.thorough:
        for offset in range(root.child_count):
            solved &= tree.nodes[root.first_child + offset].proof != OPEN
    return solved


@kernel
def is_full(game: Rules, tree: Tree) -> bool:
    """Return whether this thread may lack the room to expand one more leaf."""
    return bool(tree.info.first_free + game.max_moves > tree.info.end_of_free)


@kernel
def least_visited(tree: Tree, parent: int) -> int:
    """Return the open child with the fewest visits."""
    node = tree.nodes[unsigned(parent)]
    chosen = NO_NODE
    fewest = 2**32
    for index in range(int(node.first_child), int(node.first_child) + int(node.child_count)):
        child = tree.nodes[unsigned(index)]
        if child.proof == OPEN and child.visits < fewest:
            chosen = index
            fewest = int(child.visits)
    return chosen


@kernel
def new_children(game: Rules, tree: Tree) -> int:
    """Set up a free node for each move of `tree.state`, and return their number."""
    moves = scratch(game.max_moves, MOVE)
    first = tree.info.first_free
    count = game.moves(tree.state, moves)
    mover = game.to_move(tree.state)
    for offset in range(count):
        reset_node(tree.nodes[unsigned(first + offset)], moves[offset], mover)
    return count


@kernel
def reset_node(node: Record, move: int, mover: int) -> None:
    """Make the node an open leaf that has had no visit."""
    reset_links(node, move, mover)
    node.total_reward = 0


@kernel
def reset_links(node: Record, move: int, mover: int) -> None:
    """Do as `reset_node`, but only for the fields that every variant has."""
    node.visits = node.first_child = node.child_count = 0
    node.move = move
    node.mover = mover
    node.proof = OPEN


@kernel
def attach_children(tree: Tree, leaf: Record, count: int) -> None:
    """Give a leaf the next free nodes, which are set up, unless another thread has been quicker."""
    if link_children(leaf, int(tree.info.first_free), count):
        tree.info.first_free += count


@kernel
def link_children(leaf: Record, first: int, count: int) -> bool:
    """Give a leaf these children, and return whether no other thread has been quicker.

    The count is written last, so a thread that sees it finds the children complete.
    """
    fence()
    is_first = claim(leaf, "first_child", first)
    fence()
    leaf.child_count = count
    return is_first


@kernel
def final_proof(game: Rules, state: State, mover: int) -> int:
    """Return the result of a finished game as a proof for this side."""
    return DRAW + int(game.result(state)) * (1 - 2 * mover)


@kernel
def opposite_proof(proof: int) -> int:
    """Return a loss, a draw or a win as the other side sees it."""
    return WIN + LOSS - proof


@kernel
def proven_reward(proof: int) -> float:
    return (proof - LOSS) / 2


@kernel
def copy_tree(
    game: Rules, tree: Tree, target: Array, copied_to: Array, least_visits: int, stop: Array
) -> int:
    """Copy the root and all below it, breadth first, and return the number of nodes.

    `copied_to` begins as zeros, and gets the new index of each first child, so that shared children
    are copied once. A node with fewer than `least_visits` becomes a leaf, as all do once `stop` is
    set. The game is an argument only because `bind` passes it.
    """
    copy_record(target[0], tree.nodes[tree.info.root])
    index = 0
    size = 1
    while index < size:
        node = target[index]
        first = unsigned(int(node.first_child))
        if node.child_count == 0 or (index > 0 and (node.visits < least_visits or stopped(stop))):
            node.first_child = node.child_count = 0
        else:
            if copied_to[first] == 0:
                copied_to[first] = size
                for offset in range(node.child_count):
                    copy_record(target[size + offset], tree.nodes[unsigned(int(first) + offset)])
                size += int(node.child_count)
            node.first_child = copied_to[first]
        index += 1
    return size
