"""UCT for any game: with chance, with a payoff for each side, or with hidden information.

A *decision* is a node at which a side chooses, and its children are the moves. It is found by its
key, so chance needs no nodes: its outcome is drawn, and leads to another key. Each side chooses by
its own payoffs, which are the rewards here.

Where nothing is hidden, the key is the position's, and the ways to a position share its decision.
Otherwise each simulation begins in a state that fits the searcher's view, and a key stands for all
that the mover has seen and done since then. That is information-set MCTS with a tree for each side
(Cowling, Powley and Whitehouse, 2012).
"""

import math
from typing import NamedTuple

import numpy as np

from spielbaum.core.protocol import CHANCE, MOVE, NO_MOVE, Rules
from spielbaum.core.view import chained, observation, remembering
from spielbaum.evaluate.evaluator import PayoffEvaluator
from spielbaum.native import Array, Record, blank, kernel, mix, scratch, unsigned
from spielbaum.searches.determinization import Replays, determinize
from spielbaum.searches.mcts.loop import LONGEST_PATH, mcts_with
from spielbaum.searches.mcts.tree import (
    NODE_FIELDS,
    Tree,
    attach_children,
    least_visited,
    new_children,
    reset_node,
)
from spielbaum.searches.mcts.uct import untried_child

NODE = blank(**NODE_FIELDS, key=np.int64, next_in_bucket=np.uint32)
NO_DECISION = 0  # Node 0 stands in for the loop's root, and is never proven.
_BUCKETS = 2**18


class Search(NamedTuple):
    """All that a simulation works with, beside its tree."""

    evaluator: PayoffEvaluator
    buckets: Array  # The first decision for each value of a key's low bits.
    info: Record
    """`new_search` lists its fields."""
    replays: Replays | None


def new_search(game: Rules, evaluator: PayoffEvaluator, replays: Replays | None) -> Search:
    info = blank(
        root=np.int64,  # The root's decision.
        lowest=np.float64,  # The range of the payoffs so far, which scales the exploration.
        highest=np.float64,
        root_counts=(np.int64, game.max_moves),  # For each of the root's children, in this search,
        root_totals=(np.float64, (game.max_moves, game.side_count)),  # with all sides' payoffs.
    )
    return Search(evaluator, np.zeros(_BUCKETS, np.uint32), info, replays)


@kernel
def simulate(
    game: Rules, tree: Tree, search: Search, path: Array, _allowed: int, _stop: Array
) -> int:
    """Make one simulation, and return 1, which is their number."""
    determinize(game, search.replays, tree.state, tree.rng)

    # Steps 1 and 2. Select a leaf, and expand it on its second visit.
    length = _descend(game, tree, search, path)

    # Step 3. Evaluate the position, for all sides.
    payoffs = scratch(game.side_count, np.float64)
    search.evaluator.evaluate_for_all(game, tree.state, payoffs)

    # Step 4. Back up to each move the payoff of the side that has made it.
    for index in range(1, length):
        node = tree.nodes[path[index]]
        node.total_reward += payoffs[unsigned(int(node.mover))]
    info = search.info
    if length > 1:
        offset = int(path[1]) - int(tree.nodes[info.root].first_child)
        info.root_counts[offset] += 1
        for side in range(game.side_count):
            info.root_totals[offset, side] += payoffs[side]
            info.lowest = min(info.lowest, payoffs[side])
            info.highest = max(info.highest, payoffs[side])
    return 1


@kernel
def _descend(game: Rules, tree: Tree, search: Search, path: Array) -> int:
    """Play on `tree.state` until it leaves the tree. List the moves' nodes from `path[1]` on."""
    state = tree.state
    memories = scratch(game.side_count, np.int64)  # The key of each side's information state.
    for side in range(game.side_count):
        memories[side] = side
    mover = CHANCE
    move = NO_MOVE
    length = 1
    for ply in range(LONGEST_PATH - 1):
        _observe(game, tree, search.replays, memories, mover, move)
        mover = int(game.to_move(state))
        if mover == CHANCE:
            move = int(game.random_move(state, tree.rng))
            if move == NO_MOVE:
                break
        else:
            index = _decision(game, tree, search, _key(game, tree, search.replays, memories, mover))
            if ply == 0:
                search.info.root = index
            if index == NO_DECISION or not _has_children(game, tree, index, ply == 0):
                break
            # An analysis spreads every third simulation evenly, so that each move gets searched.
            spreads_evenly = ply == 0 and tree.info.thorough and tree.info.simulations % 3 == 1
            child = _select(tree, search, index, spreads_evenly)
            tree.nodes[unsigned(child)].visits += 1
            path[length] = child
            length += 1
            move = int(tree.nodes[unsigned(child)].move)
        game.play(state, move)
        tree.info.deepest = max(tree.info.deepest, ply + 1)
    return length


@kernel
def _observe(
    game: Rules, tree: Tree, replays: Replays | None, memories: Array, mover: int, move: int
) -> None:
    """Let each side remember what it sees after a move, if anything is hidden."""
    if replays is None:
        return
    for side in range(game.side_count):
        own_move = move if side == mover else NO_MOVE
        memories[side] = remembering(memories[side], own_move, observation(game, tree.state, side))


@kernel
def _key(game: Rules, tree: Tree, replays: Replays | None, memories: Array, mover: int) -> int:
    if replays is None:
        return chained(game.key(tree.state), mover)
    # With the legal moves in the key, not even a faulty `view` leads to an illegal one.
    moves = scratch(game.max_moves, MOVE)
    key = int(memories[unsigned(mover)])
    for index in range(game.moves(tree.state, moves)):
        key ^= mix(int(moves[index]) + 1)
    return key


@kernel
def _decision(game: Rules, tree: Tree, search: Search, key: int) -> int:
    """Return the decision with this key. A new one is added while there is room."""
    bucket = unsigned(key & _BUCKETS - 1)
    index = int(search.buckets[bucket])
    while index != NO_DECISION and tree.nodes[unsigned(index)].key != key:
        index = int(tree.nodes[unsigned(index)].next_in_bucket)
    if index == NO_DECISION and _has_room(game, tree):
        index = int(tree.info.first_free)
        tree.info.first_free += 1
        node = tree.nodes[unsigned(index)]
        reset_node(node, NO_MOVE, 0)
        node.key = key
        node.next_in_bucket = search.buckets[bucket]
        search.buckets[bucket] = index
    return index


@kernel
def _has_room(game: Rules, tree: Tree) -> bool:
    """Return whether the tree may grow. It stops short of full, and the search then goes on."""
    return bool(tree.info.first_free + 2 * game.max_moves < tree.info.end_of_free)


@kernel
def _has_children(game: Rules, tree: Tree, index: int, is_root: bool) -> bool:
    """Count a visit to a decision, expand it if that is due, and return whether it has moves."""
    node = tree.nodes[unsigned(index)]
    node.visits += 1
    if node.child_count == 0 and (is_root or node.visits > 1) and _has_room(game, tree):
        node.first_child = 0
        attach_children(tree, node, new_children(game, tree))
    return bool(node.child_count > 0)


@kernel
def _select(tree: Tree, search: Search, parent: int, spreads_evenly: bool) -> int:
    """Return an untried child, or else the one with the highest upper confidence bound."""
    node = tree.nodes[unsigned(parent)]
    first = int(node.first_child)
    end = first + int(node.child_count)
    if tree.nodes[unsigned(end - 1)].visits == 0:
        return untried_child(tree, first, end)
    if spreads_evenly:
        return least_visited(tree, parent)
    spread = search.info.highest - search.info.lowest
    scale = tree.info.exploration * (spread if spread > 0 else 1.0)
    exploration = scale * scale * math.log(node.visits)
    chosen = first
    highest = -np.inf
    for index in range(first, end):
        child = tree.nodes[unsigned(index)]
        per_visit = 1.0 / child.visits
        bound = child.total_reward * per_visit + math.sqrt(exploration * per_visit)
        if bound > highest:
            chosen = index
            highest = bound
    return chosen


mcts = mcts_with(simulate)
