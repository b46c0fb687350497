"""Find the graph of all positions that can follow a root, breadth first.

Threads expand the waiting positions side by side, and then one of them numbers the new ones. Only
the waiting positions keep their states.
"""

from collections.abc import Collection
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from spielbaum.core.game import Position
from spielbaum.core.protocol import MOVE, Rules
from spielbaum.native import (
    Array,
    Record,
    StopFlag,
    bind,
    blank,
    blanks,
    copy_items,
    kernel,
    mix,
    prefetch,
    scratch,
    size_of,
    unsigned,
)
from spielbaum.parallel.threads import side_by_side
from spielbaum.searches.budget import UNLIMITED
from spielbaum.searches.graph.analysis import NO_GAME, Limit
from spielbaum.searches.graph.fingerprints import (
    NO_NODE,
    copy_whole,
    find_slot,
    fingerprint,
    home_slot,
)
from spielbaum.support.errors import GameError

_NODE = blank(
    hash=np.int64,
    check=np.int16,
    degree=np.int16,  # The number of its moves. Their edges follow those of the node before it.
    side=np.int16,
    result=np.int16,  # For side 0, if it has no moves.
)
_FINGERPRINT = blank(hash=np.int64, check=np.int64)
# These sizes hold for the step that needs most. A node has its record, and slots in `lookup` or
# else its place in the work on the scores or in their sorting. An edge is kept in both directions.
_NODE_BYTES = 48
_EDGE_BYTES = 8
_MOST_EDGES = 2**31 - 1
_LARGEST_BATCH = 2**20  # The bytes of the children that a thread makes at a time.
_LEAST_SHARE = 256  # Fewer positions are not worth another thread.
_AHEAD = 8  # So many fingerprints ahead, a slot is fetched.


class Batch(NamedTuple):
    """The children of the positions that one thread has expanded, in their order."""

    children: Array
    fingerprints: Array
    done: Record  # How many `parents` and `children` it holds.


class Graph(NamedTuple):
    """The nodes in the order of their discovery. Node 0 is the root."""

    nodes: Array
    edges: Array  # The node that each move leads to.
    waiting: Array  # A ring with the bytes of the states that are not yet expanded.
    sizes: Record  # The numbers of `nodes` and `edges`, and of the nodes that are `expanded`.


@kernel
def expand(
    game: Rules, states: Array, nodes: Array, batch: Batch, basis: int, drawn: Array
) -> None:
    """Expand as many of these nodes as the batch has room for. The `drawn` keys end the game."""
    done = batch.done
    moves = scratch(game.max_moves, MOVE)
    done.parents = done.children = 0
    for index in range(len(states)):
        state = states[unsigned(index)]
        node = nodes[unsigned(index)]
        is_drawn = len(drawn) > 0 and _is_among(drawn, mix(game.key(state)))
        count = 0 if is_drawn else game.moves(state, moves)
        if done.children + count > len(batch.children):
            return
        node.degree = count
        node.side = game.to_move(state) if count else 0
        node.result = 0 if count or is_drawn else game.result(state)
        for offset in range(count):
            child = batch.children[unsigned(done.children + offset)]
            copy_whole(game, child, state)
            game.play(child, int(moves[unsigned(offset)]))
            found = batch.fingerprints[unsigned(done.children + offset)]
            found.hash, found.check = fingerprint(game, child, basis)
        done.children += count
        done.parents += 1


@kernel
def _is_among(keys: Array, wanted: int) -> bool:
    is_found = False
    for index in range(len(keys)):
        is_found |= keys[unsigned(index)] == wanted
    return is_found


@kernel
def _add_children(_game: Any, graph: Graph, lookup: Array, found: Array, states: Array) -> None:
    """Add an edge to each of these fingerprints, and a node for each one that is new."""
    sizes = graph.sizes
    for index in range(len(found)):
        coming = found[unsigned(min(index + _AHEAD, len(found) - 1))]
        prefetch(lookup, home_slot(len(lookup), int(coming.hash)))
        child = found[unsigned(index)]
        slot = unsigned(find_slot(lookup, graph.nodes, int(child.hash), int(child.check)))
        if lookup[slot] == NO_NODE:
            lookup[slot] = sizes.nodes
            node = graph.nodes[unsigned(sizes.nodes)]
            node.hash, node.check = child.hash, child.check
            place = graph.waiting[unsigned(sizes.nodes % len(graph.waiting))]
            copy_items(place, states[unsigned(index)], len(place))
            sizes.nodes += 1
        graph.edges[unsigned(sizes.edges)] = lookup[slot]
        sizes.edges += 1


@kernel
def _fill_lookup(_game: Any, lookup: Array, nodes: Array) -> None:
    for index in range(len(nodes)):
        node = nodes[unsigned(index)]
        lookup[unsigned(find_slot(lookup, nodes, int(node.hash), int(node.check)))] = index


class Exploration:
    """It numbers the positions in the same way on any number of threads."""

    node_bytes = _NODE_BYTES
    edge_bytes = _EDGE_BYTES

    def __init__(
        self, root: Position, basis: int, memory: int, threads: int, drawn: Collection[int] = ()
    ) -> None:
        """Set it up. A move to a position with one of the `drawn` keys ends the game in a draw."""
        self.basis = basis
        self._root = root
        self._rules = root.game.rules
        self._drawn = np.array([mix(key) for key in drawn], np.int64)
        state = root.state()
        state_size = size_of(state)
        child_size = state_size + size_of(_FINGERPRINT)
        children = min(_LARGEST_BATCH, memory // 16 // threads) // child_size + 1
        self._batches = [self._new_batch(children) for _ in range(threads)]
        self._memory = memory - threads * children * child_size
        ring = memory // 3 // state_size + 1
        self._states = blanks(state, ring)
        self._states[0] = state
        self._graph = Graph(
            nodes=blanks(_NODE, memory // self.node_bytes + 1),
            edges=zeros(min(memory // self.edge_bytes + 1, _MOST_EDGES)),
            waiting=_bytes_of(self._states),
            sizes=blank(nodes=np.int64, edges=np.int64, expanded=np.int64),
        )
        self._graph.sizes.nodes = 1
        # With a history, the root is a node apart, since a return to it may be a draw.
        first = self._graph.nodes[0]
        first.hash, first.check = (0, -1) if drawn else fingerprint(self._rules, state, basis)
        self._lookup = np.zeros(0, np.int32)
        self._compile()

    def _compile(self) -> None:
        graph = self._graph
        batch = self._batches[0]
        self._expand = bind(expand, self._rules).compiled(
            self._states, graph.nodes, batch, self.basis, self._drawn
        )
        self._add_children = bind(_add_children, NO_GAME).compiled(
            graph, self._lookup, batch.fingerprints, graph.waiting
        )
        self._fill_lookup = bind(_fill_lookup, NO_GAME).compiled(self._lookup, graph.nodes)

    def _new_batch(self, children: int) -> Batch:
        done = blank(parents=np.int64, children=np.int64)
        return Batch(blanks(self._root.state(), children), blanks(_FINGERPRINT, children), done)

    @property
    def positions(self) -> int:
        return int(self._graph.sizes.nodes)

    @property
    def edges(self) -> Array:
        """The node that each move leads to, as far as it has got."""
        return self._graph.edges[: self._graph.sizes.edges]

    def explore(self, stop: StopFlag, most_positions: int = UNLIMITED) -> Limit | None:
        """Return what has stopped it short. Past `most_positions` that is `memory` too.

        It can then go on, as it can after `time`.
        """
        while self._graph.sizes.expanded < self.positions:
            if stop:
                return "time"
            if self.positions > most_positions or not self._expand_some():
                return "memory"
        self._lookup = np.zeros(0, np.int32)
        return None

    def _expand_some(self) -> bool:
        """Give each thread a share of the waiting nodes. Return False if the memory is full."""
        sizes = self._graph.sizes
        first = int(sizes.expanded)
        end = min(self.positions, first - first % len(self._states) + len(self._states))
        # A share's children should fill half a batch, so that they seldom overflow it.
        fitting = len(self._batches[0].children) * (first + 1) // (2 * int(sizes.edges) + 16) + 1
        share = min(fitting, max((end - first) // len(self._batches) + 1, _LEAST_SHARE))
        batch_starts = zip(self._batches, range(first, end, share), strict=False)
        shares = [(batch, range(at, min(at + share, end))) for batch, at in batch_starts]
        side_by_side([partial(self._expand_share, *each) for each in shares])
        for batch, nodes in shares:
            if not self._add_batch(batch):
                return False
            if batch.done.parents < len(nodes):  # The later shares must wait for the rest of it.
                break
        if sizes.expanded == first:  # One node has more children than a batch holds.
            self._batches[0] = self._new_batch(self._rules.max_moves)
        return True

    def _expand_share(self, batch: Batch, share: range) -> None:
        at = share.start % len(self._states)
        nodes = self._graph.nodes[share.start : share.stop]
        drawn = self._drawn if share.start else self._drawn[:0]  # The root is expanded alone.
        try:
            self._expand(self._states[at : at + len(share)], nodes, batch, self.basis, drawn)
        except GameError:
            self._meet_the_mistake_again(share[batch.done.parents])
            raise

    def _meet_the_mistake_again(self, node: int) -> None:
        """Reach and expand a node by the plain rules, whose message names the moves to it."""
        ends = np.cumsum(self._graph.nodes["degree"][:node], dtype=np.int64)
        choices = []
        while node:
            edge = int(np.argmax(self.edges == node))
            node = int(np.searchsorted(ends, edge, side="right"))
            choices.append(edge - (int(ends[node - 1]) if node else 0))
        position = self._root
        for choice in reversed(choices):
            position = position.play_legal(position.moves[choice])
        for each in (position, *map(position.play_legal, position.moves)):
            getattr(each, "payoffs" if each.over else "to_move")

    def _add_batch(self, batch: Batch) -> bool:
        """Take the batch's children into the graph, or return False if they may not fit."""
        sizes = self._graph.sizes
        count = int(batch.done.children)
        expanded = int(sizes.expanded + batch.done.parents)
        most_nodes = self.positions + count
        if not self._has_room(most_nodes, int(sizes.edges) + count, expanded):
            return False
        self._describe(int(batch.done.parents))
        if 3 * most_nodes > 2 * len(self._lookup):
            self._lookup = np.full(3 * most_nodes, NO_NODE, np.int32)
            self._fill_lookup(self._lookup, self._graph.nodes[: self.positions])
        found = batch.fingerprints[:count]
        self._add_children(self._graph, self._lookup, found, _bytes_of(batch.children))
        sizes.expanded = expanded
        return True

    def _describe(self, count: int) -> None:
        """Let a subclass see the states of the next nodes, just before they count as expanded."""

    def _has_room(self, nodes: int, edges: int, expanded: int) -> bool:
        ring = len(self._states)
        size = nodes * self.node_bytes + edges * self.edge_bytes
        size += min(nodes, ring) * self._states.itemsize
        return size <= self._memory and nodes - expanded <= ring and edges <= _MOST_EDGES


def zeros(count: int, dtype: type = np.int32) -> Array:
    """Return zeros that take no memory until they are used."""
    return blanks(blank(number=dtype), count).view(dtype)


def _bytes_of(states: Array) -> Array:
    return states.view(np.uint8).reshape(len(states), -1)
