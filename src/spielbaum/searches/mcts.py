"""The kernels of `mcts`: UCT (Kocsis and Szepesvári, 2006), with proofs backed up.

A node's children lie side by side. Rewards run from 0 to 1, and a node's `total` and `proof` are
for its `mover`, the side that chose it.
"""

import math
from typing import NamedTuple

import numpy as np

from spielbaum.games.protocols import MOVE, NO_MOVE, Duel, State
from spielbaum.native import (
    Array,
    Record,
    blank,
    copy_record,
    kernel,
    new_rng,
    random_below,
    scratch,
    stopped,
    unsigned,
)

NODE = blank(
    total=np.float64,
    visits=np.uint32,
    first=np.uint32,
    move=MOVE,
    count=np.uint16,
    mover=np.int8,
    proof=np.int8,
)
OPEN, LOSS, DRAW, WIN = range(4)
LONGEST_PATH = 1024
_ONE = 2**24


class Tree(NamedTuple):
    nodes: Array
    head: Record
    root_state: State
    state: State
    spare_state: State
    rng: Record


def new_tree(game: Duel, nodes: Array) -> Tree:
    head = blank(
        root=np.int64,
        used=np.int64,
        simulations=np.int64,
        deepest=np.int64,
        exploration=np.float32,
        minimax=np.float32,  # This and the next are for `guided`.
        sharpness=np.float32,
        cutoff=np.int64,
        tuned=np.bool_,
        thorough=np.bool_,
    )
    return Tree(nodes, head, game.start(), game.start(), game.start(), new_rng(0))


@kernel
def mcts(game: Duel, tree: Tree, stop: Array, simulations: int, depth: int) -> None:
    """Simulate until one of these limits, a proof, or a full tree."""
    head, path = tree.head, scratch(LONGEST_PATH, np.uint32)
    while head.simulations < simulations and head.deepest < depth:
        if is_settled(tree) or head.used + game.max_moves > len(tree.nodes):
            return
        game.copy(tree.state, tree.root_state)
        length, drawn = descend(game, tree, path)
        leaf = tree.nodes[path[length]]
        if leaf.proof == OPEN and game.is_over(tree.state):
            leaf.proof = DRAW + int(game.result(tree.state)) * (1 - 2 * int(leaf.mover))
        if leaf.proof == OPEN:
            back_up(tree, path, length, drawn, playout(game, tree))
        else:
            back_up(tree, path, length, drawn, abs(leaf.mover - (leaf.proof - LOSS) / 2))
            prove(tree, path, length)
        head.simulations += 1
        head.deepest = max(head.deepest, length)
        if stopped(stop):
            return


@kernel
def is_settled(tree: Tree) -> bool:
    """Whether the root is proven, and for a thorough search each of its moves."""
    root = tree.nodes[unsigned(tree.head.root)]
    settled = bool(root.proof != OPEN)
    for index in range(root.count if settled and tree.head.thorough else 0):
        settled &= tree.nodes[root.first + index].proof != OPEN
    return settled


@kernel
def descend(game: Duel, tree: Tree, path: Array) -> tuple[int, int]:
    """Walk to a new or proven node. Return its depth, and how many nodes count this as a draw.

    Where a proven draw is the best choice, there is nothing to learn from it. So the walk goes on
    through an open move, which may yet be proven, and the nodes above see only the draw.
    """
    at = path[0] = tree.head.root
    drawn = 0
    for length in range(1, LONGEST_PATH):
        if tree.nodes[unsigned(at)].count == 0 and not expand(game, tree, at):
            return length - 1, drawn
        at, draw_is_better = select(tree, at)
        path[length], drawn = at, length if draw_is_better else drawn
        node = tree.nodes[unsigned(at)]
        game.play(tree.state, int(node.move))
        if node.visits == 0 or node.proof != OPEN:
            return length, drawn
    return LONGEST_PATH - 1, drawn


@kernel
def expand(game: Duel, tree: Tree, at: int) -> bool:
    moves, node, first = scratch(game.max_moves, MOVE), tree.nodes[unsigned(at)], tree.head.used
    count, mover = game.moves(tree.state, moves), game.to_move(tree.state)
    for index in range(count):
        child = tree.nodes[unsigned(first + index)]
        child.total, child.visits, child.count = 0.0, 0, 0
        child.move, child.mover, child.proof = moves[index], mover, OPEN
    node.first, node.count, tree.head.used = first, count, first + count
    return count > 0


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
    urge = tree.head.exploration**2 * np.float32(math.log(np.float32(node.visits)))
    # The bound and the index share one integer, so that the loop has no branch to mispredict.
    highest, can_draw = -1, False
    for index in range(end - first):
        child = nodes[unsigned(first + index)]
        share = np.float32(1) / np.float32(child.visits)
        bound = np.float32(child.total) * share + np.float32(math.sqrt(urge * share))
        rank = int(bound * np.float32(_ONE)) << 16 | index
        highest = max(highest, rank | -int(child.proof != OPEN))
        can_draw |= child.proof == DRAW
    return first + (highest & 0xFFFF), can_draw and highest >> 16 < _ONE // 2


@kernel
def playout(game: Duel, tree: Tree) -> float:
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
        node.visits += 1
        node.total += 0.5 if index < drawn else abs(node.mover - reward)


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


@kernel
def copy_tree(game: Duel, tree: Tree, target: Array, least_visits: int, stop: Array) -> int:
    """Copy what hangs from the root, less the children of seldom visited nodes. Return its size."""
    copy_record(target[0], tree.nodes[tree.head.root])
    done, used = 0, 1
    while done < used:
        node = target[done]
        if done and (node.visits < least_visits or stopped(stop)):
            node.count = 0
        for index in range(node.count):
            copy_record(target[used + index], tree.nodes[unsigned(node.first + index)])
        node.first = used
        done, used = done + 1, used + int(node.count)
    return used
