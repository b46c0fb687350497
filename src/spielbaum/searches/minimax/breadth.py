"""The player `breadth`, which searches a level at a time, and stores each position of it once.

A stored position is only its key, its score, and the move from the parent that first reached it.
States are played again from the root when they are needed, and so are the edges between levels.
Children are stored in their parents' order, so a walk along a level mostly changes the last move.
The deepest level is scored but not stored.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from spielbaum.core.game import Game
from spielbaum.core.protocol import MOVE, Rules
from spielbaum.evaluate.evaluator import sign_of
from spielbaum.native import Array, bind, blank, blanks, kernel, mix, shift_right, unsigned
from spielbaum.searches.minimax.iterative_deepening import DeepeningPlayer, IterativeDeepening
from spielbaum.searches.minimax.stack import (
    INFINITY,
    Stack,
    count_node,
    horizon_score,
    list_moves,
    make_move,
    set_root_score,
)
from spielbaum.searches.player import DEEPEST, Engine, SearchRequest
from spielbaum.support.machine import default_memory, require_memory
from spielbaum.support.options import Size, Switch, option

_NODE = blank(key=np.int64, parent=np.int32, move=MOVE, next=np.int32, score=np.int32)
_OUT_OF_MEMORY = -1
_NONE = 0  # Ends a bucket's chain. Node 0 is the root, which is in none.


class Levels(NamedTuple):
    """Level i has the nodes from `starts[i]` on, and hash buckets from `bucket_starts[i]` on."""

    nodes: Array
    starts: Array
    buckets: Array
    bucket_starts: Array
    path: Array  # The node whose state is on the stack, at each ply.
    merge: bool


@kernel
def store_level(game: Rules, stack: Stack, levels: Levels, ply: int) -> int:
    """Store the children of a level, and return where they end, or _OUT_OF_MEMORY."""
    end = int(levels.starts[ply + 1])
    for parent in range(levels.starts[ply], levels.starts[ply + 1]):
        put_on_stack(game, stack, levels, ply, parent)
        for index in range(list_moves(game, stack, ply)):
            move = int(stack.info.moves[ply, index])
            if not count_node(stack) or end == len(levels.nodes):
                return _OUT_OF_MEMORY
            make_move(game, stack, ply, move)
            key = mix(game.key(stack.states[ply + 1]))
            is_new = find(levels, ply + 1, key) == _NONE
            if is_new or not levels.merge:
                node = levels.nodes[end]
                node.key = key
                node.parent = parent
                node.move = move
                if is_new:
                    bucket = bucket_of(levels, ply + 1, key)
                    node.next = levels.buckets[bucket]
                    levels.buckets[bucket] = end
                end += 1
    return end


@kernel
def back_up(game: Rules, stack: Stack, levels: Levels, horizon: int) -> int:
    """Score the stored levels from the deepest to the root, and count the deepest's children."""
    children = 0
    for ply in range(horizon - 1, -1, -1):
        nodes_before = stack.info.nodes
        for node in range(levels.starts[ply], levels.starts[ply + 1]):
            put_on_stack(game, stack, levels, ply, node)
            levels.nodes[node].score = score_of_moves(game, stack, levels, ply, horizon)
            if stack.info.aborted:
                return 0
        children = children or stack.info.nodes - nodes_before
    return children


@kernel
def trace_best_line(game: Rules, stack: Stack, levels: Levels, horizon: int) -> None:
    """Follow the best moves from the root, and leave them as its line."""
    info = stack.info
    for ply in range(horizon):
        if list_moves(game, stack, ply) == 0:
            break
        score_of_moves(game, stack, levels, ply, horizon)
        info.lines[0, ply] = info.lines[1, ply]
        info.line_lengths[0] = ply + 1
        make_move(game, stack, ply, int(info.lines[0, ply]))


@kernel
def score_of_moves(game: Rules, stack: Stack, levels: Levels, ply: int, horizon: int) -> int:
    """Return side 0's score at this ply, and leave the best move in `info.lines[1, ply]`."""
    count = list_moves(game, stack, ply)
    if count == 0:
        return horizon_score(game, stack, ply)
    sign = sign_of(game, stack.states[ply])
    best = -INFINITY
    for index in range(count):
        move = int(stack.info.moves[ply, index])
        count_node(stack)
        make_move(game, stack, ply, move)
        if ply + 1 == horizon:
            score = sign * horizon_score(game, stack, horizon)
        else:
            child = find(levels, ply + 1, mix(game.key(stack.states[ply + 1])))
            score = sign * int(levels.nodes[child].score)
        if ply == 0:
            set_root_score(stack, index, score, 0)
        if score > best:
            best = score
            stack.info.lines[1, ply] = move
    return sign * best


@kernel
def put_on_stack(game: Rules, stack: Stack, levels: Levels, ply: int, node: int) -> None:
    """Put a node's state on the stack, playing only the moves that differ from the last one's."""
    shared = ply
    while levels.path[shared] != node:
        levels.path[shared] = node
        node = int(levels.nodes[unsigned(node)].parent)
        shared -= 1
    for at in range(shared, ply):
        make_move(game, stack, at, int(levels.nodes[levels.path[at + 1]].move))
    levels.path[ply + 1] = -1  # The caller is about to play there.


@kernel
def bucket_of(levels: Levels, ply: int, key: int) -> int:
    first, end = levels.bucket_starts[ply], levels.bucket_starts[ply + 1]
    return unsigned(first + (shift_right(key, 33) * (end - first) >> 31))


@kernel
def find(levels: Levels, ply: int, key: int) -> int:
    """Return the first node of a level that has this key, or _NONE."""
    node = int(levels.buckets[bucket_of(levels, ply, key)])
    while node != _NONE and levels.nodes[unsigned(node)].key != key:
        node = int(levels.nodes[unsigned(node)].next)
    return node


@dataclass(frozen=True)
class Breadth(DeepeningPlayer):
    """Breadth-first search, which answers from the last complete level."""

    name = "breadth"
    memory: int = option(default_memory(64 * 2**20), Size(), "room for the stored levels")
    merge: bool = option(True, Switch(), "store each distinct position of a level only once")

    def engine(self, game: Game, seed: int, threads: int = 1) -> Engine:
        require_memory(self.memory)
        return _BreadthEngine(self, game, seed)


class _BreadthEngine(IterativeDeepening):
    def __init__(self, player: Breadth, game: Game, seed: int) -> None:
        super().__init__(game, player.evaluator(game), seed)
        capacity = player.memory // (_NODE.dtype.itemsize + 4)  # A node and a bucket.
        starts, bucket_starts, path = np.zeros((3, DEEPEST + 2), np.int64)
        nodes = blanks(_NODE, capacity)
        buckets = np.full(capacity, _NONE, np.int32)
        self._levels = Levels(nodes, starts, buckets, bucket_starts, path, player.merge)
        self._children = 0  # The number of children of the deepest stored level.
        self._store, self._back_up, self._trace = (
            bind(each, self.rules).compiled(self.stack, self._levels, 0)
            for each in (store_level, back_up, trace_best_line)
        )

    def search(self, request: SearchRequest, depth: int) -> bool:
        levels = self._levels
        levels.starts[1] = 1
        levels.path[1:] = -1
        if depth > 1 and not self._store_level(depth - 1):
            return False
        self._children = self._back_up(self.stack, levels, depth) or 0
        if self.stack.info.aborted:
            return False
        self._trace(self.stack, levels, depth)
        return True

    def _store_level(self, level: int) -> bool:
        """Return False if the level does not fit, or the search was aborted."""
        levels = self._levels
        first = int(levels.bucket_starts[level])
        size = min(self._children // 4, (len(levels.buckets) - first) // 2) + 1
        if first + size > len(levels.buckets):
            return False
        levels.bucket_starts[level + 1] = first + size
        levels.buckets[first : first + size] = _NONE
        levels.starts[level + 1] = self._store(self.stack, levels, level - 1)
        return bool(levels.starts[level + 1] != _OUT_OF_MEMORY)
