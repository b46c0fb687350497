"""UCT (Kocsis and Szepesvári, 2006): upper confidence bounds select, and playouts judge."""

import math

import numpy as np

from spielbaum.core.protocol import NO_MOVE, TwoPlayerRules
from spielbaum.native import (
    Array,
    blank,
    kernel,
    random_below,
    unsigned,
)
from spielbaum.searches.mcts.loop import descent_with, mcts_with
from spielbaum.searches.mcts.tree import (
    DRAW,
    LOSS,
    NODE_FIELDS,
    OPEN,
    WIN,
    Tree,
    adopt,
    new_children,
    proof_at_the_end,
)

NODE = blank(**NODE_FIELDS)
_ONE = 2**24


@kernel
def select(tree: Tree, at: int) -> tuple[int, bool]:
    """An untried child at random, or else the open one with the highest upper confidence bound."""
    nodes, node = tree.nodes, tree.nodes[unsigned(at)]
    first, end = int(node.first), int(node.first) + int(node.count)
    if nodes[unsigned(end - 1)].visits == 0:
        while nodes[unsigned(first)].visits:
            first += 1
        fresh, other = nodes[first], nodes[unsigned(first + random_below(tree.rng, end - first))]
        fresh.move, other.move = other.move, fresh.move
        return first, False
    exploration = tree.head.exploration**2 * np.float32(math.log(np.float32(node.visits)))
    # The bound and the index share one integer, so that the loop has no branch to mispredict.
    highest, can_draw = -1, False
    for index in range(end - first):
        child = nodes[unsigned(first + index)]
        share = np.float32(1) / np.float32(child.visits)
        bound = np.float32(child.total) * share + np.float32(math.sqrt(exploration * share))
        rank = int(bound * np.float32(_ONE)) << 16 | index
        highest = max(highest, rank | -int(child.proof != OPEN))
        can_draw |= child.proof == DRAW
    return first + (highest & 0xFFFF), can_draw and highest >> 16 < _ONE // 2


descend = descent_with(select)


@kernel
def simulate(game: TwoPlayerRules, tree: Tree, _accumulator: None, path: Array, _most: int) -> int:
    length, drawn = descend(game, tree, path, length=0, least_visits=0, visits=1)
    length, reward = expand(game, tree, path, length)
    back_up(tree, path, length, drawn, reward)
    tree.head.deepest = max(tree.head.deepest, length)
    return 1


@kernel
def expand(game: TwoPlayerRules, tree: Tree, path: Array, length: int) -> tuple[int, float]:
    """Return the path's new length, and the reward for side 0.

    A node gets its children on its second visit, and the playout then begins at one of them.
    """
    at = int(path[length])
    leaf = tree.nodes[unsigned(at)]
    leaf.visits += 1
    if (leaf.visits > 1 or length == 0) and leaf.count == 0:
        adopt(tree, leaf, new_children(game, tree))
        if leaf.count:
            length += 1
            at = path[length] = select(tree, at)[0]
            leaf = tree.nodes[unsigned(at)]
            leaf.visits = 1
            game.play(tree.state, int(leaf.move))
    if not game.is_over(tree.state):
        return length, playout(game, tree)
    leaf.proof = proof_at_the_end(game, tree.state, int(leaf.mover))
    return length, 0.5 + 0.5 * game.result(tree.state)


@kernel
def playout(game: TwoPlayerRules, tree: Tree) -> float:
    """The reward for side 0."""
    state, rng, tuned = tree.state, tree.rng, tree.head.tuned
    for _ in range(tree.head.cutoff):
        move = game.playout_move(state, rng) if tuned else game.random_move(state, rng)
        if move == NO_MOVE:
            break
        game.play(state, move)
    if game.is_over(state):
        return 0.5 + 0.5 * game.result(state)
    return 0.5 + 0.5 * math.tanh(game.evaluate(state) / game.decisive_lead)


@kernel
def back_up(tree: Tree, path: Array, length: int, drawn: int, reward: float) -> None:
    for index in range(length + 1):
        node = tree.nodes[path[index]]
        node.total += 0.5 if index < drawn else abs(node.mover - reward)
    if tree.nodes[path[length]].proof != OPEN:
        prove(tree, path, length)


@kernel
def prove(tree: Tree, path: Array, length: int) -> None:
    """A position is decided once one of its moves wins, or all of them are decided."""
    for index in range(length - 1, -1, -1):
        node, best, undecided = tree.nodes[path[index]], OPEN, False
        for child in tree.nodes[node.first : node.first + node.count]:
            best, undecided = max(best, int(child.proof)), undecided or child.proof == OPEN
        if undecided and best != WIN:
            return
        node.proof = best if node.mover == tree.nodes[node.first].mover else WIN + LOSS - best


mcts = mcts_with(simulate)
