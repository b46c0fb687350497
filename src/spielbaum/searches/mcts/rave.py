"""UCT that also learns from a move wherever else it is played. Each of two ways can be turned off.

RAVE (Gelly and Silver, 2007) credits a node's child with every simulation through the node in which
its mover played that move at any later time (all moves as first, AMAF). That mean is quickly known
but biased, so it counts only as a limited number of visits.

MAST (Finnsson and Björnsson, 2008) keeps one average for each move, by which playouts choose.
"""

import math

import numpy as np

from spielbaum.core.move_notes import slot_of
from spielbaum.core.protocol import Rules
from spielbaum.evaluate.playouts import NotedPlayouts
from spielbaum.native import Array, Record, blank, kernel, random_below, unsigned
from spielbaum.searches.mcts import uct
from spielbaum.searches.mcts.loop import mcts_with
from spielbaum.searches.mcts.tree import (
    DRAW,
    NODE_FIELDS,
    OPEN,
    Tree,
    attach_children,
    new_children,
)

NODE = blank(**NODE_FIELDS, amaf_reward=np.float32, amaf_visits=np.float32)
_BOUND_SCALE = 2**24  # A bound times this is compared as a whole number.
_PRIOR_VISITS = 4  # The AMAF mean begins with so many draws.
_MOST_AMAF_VISITS = 2**22  # A float could not count much further.


@kernel
def _expand(game: Rules, tree: Tree, leaf: Record) -> None:
    """Give a leaf its children, in a random order, since at first they all look alike."""
    first = int(tree.info.first_free)
    count = new_children(game, tree)
    for offset in range(count):
        child = tree.nodes[unsigned(first + offset)]
        other = tree.nodes[unsigned(first + random_below(tree.rng, offset + 1))]
        child.move, other.move = other.move, child.move
        child.amaf_visits = _PRIOR_VISITS
        child.amaf_reward = _PRIOR_VISITS / 2
    attach_children(tree, leaf, count)


@kernel
def select(tree: Tree, parent: int) -> tuple[int, bool]:
    """Do as `uct.select`, but blend each mean with its AMAF mean, so that few moves need trying."""
    if tree.info.rave == 0:
        return uct.select(tree, parent)
    node = tree.nodes[unsigned(parent)]
    first = int(node.first_child)
    one = np.float32(1)
    exploration = tree.info.exploration**2 * np.float32(math.log(np.float32(node.visits) + one))
    highest = -1
    can_draw = False
    for offset in range(node.child_count):
        child = tree.nodes[unsigned(first + offset)]
        visits = np.float32(child.visits)
        weight = tree.info.rave / (tree.info.rave + child.amaf_visits)
        total = np.float32(child.total_reward) + weight * child.amaf_reward
        mean = total / (visits + weight * child.amaf_visits)
        bound = mean + np.float32(math.sqrt(exploration / (visits + one)))
        packed = int(bound * np.float32(_BOUND_SCALE)) << 16 | offset
        highest = max(highest, packed | -int(child.proof != OPEN))
        can_draw |= child.proof == DRAW
    return first + (highest & 0xFFFF), can_draw and highest >> 16 < _BOUND_SCALE // 2


@kernel
def _learn(tree: Tree, playouts: NotedPlayouts, path: Array, depth: int, reward: float) -> None:
    """Credit the moves of the playout, and then of the path from its end, with side 0's reward."""
    playouts.credit_its_moves(reward)
    for above in range(depth - 1, -1, -1):
        played = tree.nodes[path[above + 1]]
        mover = int(played.mover)
        playouts.credit(slot_of(played.move, mover), reward)
        if tree.info.rave == 0:
            continue
        node = tree.nodes[path[above]]
        own_reward = np.float32(abs(mover - reward))
        for offset in range(node.child_count):
            child = tree.nodes[unsigned(node.first_child + offset)]
            is_credited = playouts.was_credited(slot_of(child.move, mover))
            counts = np.float32(is_credited & (child.amaf_visits < _MOST_AMAF_VISITS))
            child.amaf_visits += counts
            child.amaf_reward += counts * own_reward


mcts = mcts_with(uct.simulate_with(select, _expand, _learn))
