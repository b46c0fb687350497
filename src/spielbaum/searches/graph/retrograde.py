"""Retrograde analysis, which serves games with cycles and lines of any length.

It explores the graph, and then works back from the ends of the game, the nearest positions first. A
position is won once one move wins, and lost once all lose. Whatever is left over is a draw.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from spielbaum.native import (
    Array,
    StopFlag,
    bind,
    kernel,
    stopped,
    unsigned,
)
from spielbaum.searches.budget import UNLIMITED
from spielbaum.searches.graph.analysis import NO_GAME, GraphAnalysis, Limit
from spielbaum.searches.graph.exploration import Exploration, zeros
from spielbaum.searches.graph.table import ROW, WON, FingerprintTable, earlier_score, packed_with


class Backward(NamedTuple):
    """The buffers for working back from the ends of the game."""

    parents: Array  # Those of node i lie from `starts[i]` to `starts[i + 1]`.
    starts: Array
    open_moves: Array  # For each node, how many of its moves are not known to lose.
    queue: Array  # The won and lost nodes, from the nearest to the end.
    scores: Array


def _new_backward(nodes: int, edges: int) -> Backward:
    return Backward(*map(zeros, (edges, nodes + 1, nodes, nodes, nodes)))


@kernel
def _reverse_edges(nodes: Array, edges: Array, back: Backward) -> None:
    for index in range(len(edges)):
        back.starts[unsigned(int(edges[unsigned(index)]))] += 1
    for index in range(len(nodes)):
        back.starts[unsigned(index + 1)] += back.starts[unsigned(index)]
    first = 0
    for parent in range(len(nodes)):
        degree = int(nodes[unsigned(parent)].degree)
        for index in range(first, first + degree):
            child = unsigned(int(edges[unsigned(index)]))
            back.starts[child] -= 1
            back.parents[unsigned(int(back.starts[child]))] = parent
        first += degree


@kernel
def _work_back(_game: Any, nodes: Array, edges: Array, back: Backward, stop: Array) -> bool:
    """Score every node. Return False if it was stopped, or if a win is too long for a score."""
    _reverse_edges(nodes, edges, back)
    queued = 0
    for index in range(len(nodes)):
        node = nodes[unsigned(index)]
        back.open_moves[unsigned(index)] = node.degree
        if node.result:
            back.scores[unsigned(index)] = WON * int(node.result)
            back.queue[unsigned(queued)] = index
            queued += 1
    taken = 0
    while taken < queued and not stopped(stop):
        child = int(back.queue[unsigned(taken)])
        taken += 1
        score = earlier_score(int(back.scores[unsigned(child)]))
        winner = int(score < 0)
        for index in range(back.starts[unsigned(child)], back.starts[unsigned(child + 1)]):
            parent = unsigned(int(back.parents[unsigned(index)]))
            if back.scores[parent]:
                continue
            if score == 0:
                return False
            back.open_moves[parent] -= 1
            if nodes[parent].side == winner or back.open_moves[parent] == 0:
                back.scores[parent] = score
                back.queue[unsigned(queued)] = parent
                queued += 1
    return taken == queued


class RetrogradeAnalysis(Exploration, GraphAnalysis):
    """An analysis that keeps the whole graph."""

    name = "retrograde"

    def _compile(self) -> None:
        super()._compile()
        graph = self._graph
        self._work_back = bind(_work_back, NO_GAME).compiled(
            graph.nodes, graph.edges, _new_backward(1, 1), StopFlag().cell
        )

    def run(self, stop: StopFlag, most_positions: int = UNLIMITED) -> FingerprintTable | Limit:
        """Run it. Past `most_positions` it ends with `memory` too, but can then go on."""
        if limit := self.explore(stop, most_positions):
            return limit
        scores = self._scores(stop)
        if scores is None:
            return "time" if stop else "length"
        return self._table(scores)

    def _scores(self, stop: StopFlag) -> Array | None:
        back = _new_backward(self.positions, len(self.edges))
        is_done = self._work_back(self._graph.nodes[: self.positions], self.edges, back, stop.cell)
        return back.scores if is_done else None

    def _table(self, scores: Array) -> FingerprintTable:
        first = 1 if len(self._drawn) else 0
        nodes = self._graph.nodes[first : self.positions]
        order = np.argsort(nodes["hash"].view(np.uint64)).astype(np.int32)
        packed: Any = packed_with(nodes["check"].astype(np.int32), scores[first:])  # type: ignore[arg-type]
        rows = np.empty(len(nodes), ROW)
        rows["hash"] = nodes["hash"].view(np.uint64)[order]
        rows["packed"] = packed[order]
        return FingerprintTable(self._rules, rows, self.basis)

    def saved(self) -> tuple[dict[str, Any], Iterator[Array]]:
        sizes = self._graph.sizes
        facts = {name: int(getattr(sizes, name)) for name in ("nodes", "edges", "expanded")}
        return facts, iter(self._parts_in_use())

    def restore(self, facts: dict[str, Any], content: Array) -> bool:
        if not self._has_room(facts["nodes"], facts["edges"], facts["expanded"]):
            return False
        for name in ("nodes", "edges", "expanded"):
            setattr(self._graph.sizes, name, facts[name])
        parts = [part.view(np.uint8).reshape(-1) for part in self._parts_in_use()]
        stored = np.split(content, np.cumsum([len(part) for part in parts[:-1]]))
        for part, piece in zip(parts, stored, strict=True):
            part[:] = piece
        return True

    def _parts_in_use(self) -> list[Array]:
        """Return the nodes, the edges, and the waiting states before and after the ring's seam."""
        graph = self._graph
        first = int(graph.sizes.expanded) % len(graph.waiting)
        end = first + self.positions - int(graph.sizes.expanded)
        wrapped = graph.waiting[: max(end - len(graph.waiting), 0)]
        return [graph.nodes[: self.positions], self.edges, graph.waiting[first:end], wrapped]
