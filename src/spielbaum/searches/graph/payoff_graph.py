"""The graph of a game with chance, payoffs or hidden information, and what its solvers need."""

from typing import NamedTuple

import numpy as np

from spielbaum.core.game import Position
from spielbaum.core.protocol import CHANCE, MOVE, Rules
from spielbaum.core.view import observation
from spielbaum.native import Array, bind, kernel, scratch, unsigned
from spielbaum.searches.graph.exploration import Exploration, zeros
from spielbaum.searches.graph.fingerprints import KEY, WHOLE_STATE


class Labels(NamedTuple):
    """What is noted of the nodes and edges. An array that the game does not need is empty."""

    payoffs: Array  # A row for each node. It is 0 unless the game is over there.
    observations: Array  # A row for each node, if anything is hidden.
    moves: Array  # For each edge, if anything is hidden.
    odds: Array  # For each edge of chance, if the game has `odds`. They add up to 1.


class PayoffGraph(NamedTuple):
    """A finished graph. Node 0 is the root."""

    nodes: Array
    edges: Array
    first_edges: Array  # Those of node i lie from `first_edges[i]` to `first_edges[i + 1]`.
    labels: Labels


@kernel
def label(
    game: Rules, states: Array, nodes: Array, labels: Labels, first_node: int, first_edge: int
) -> None:
    """Note the labels of the nodes from `first_node` on, which have these states."""
    moves = scratch(game.max_moves, MOVE)
    edge = first_edge
    for index in range(len(states)):
        state = states[unsigned(index)]
        number = first_node + index
        degree = int(nodes[unsigned(number)].degree)
        has_odds = len(labels.odds) > 0 and nodes[unsigned(number)].side == CHANCE
        if degree == 0:
            game.write_payoffs(state, labels.payoffs[number])
        elif has_odds or len(labels.moves):
            game.moves(state, moves)
        if len(labels.moves):
            for side in range(game.side_count):
                labels.observations[number, side] = observation(game, state, side)
            for offset in range(degree):
                labels.moves[edge + offset] = moves[offset]
        if has_odds:
            total = 0.0
            for offset in range(degree):
                labels.odds[edge + offset] = game.odds(state, int(moves[offset]))
                total += labels.odds[edge + offset]
            for offset in range(degree):
                labels.odds[edge + offset] /= total
        edge += degree


def basis_for(root: Position) -> int:
    """Return what tells positions apart. A user's keys are not relied on."""
    return KEY if root.game.is_built_in else WHOLE_STATE


class PayoffExploration(Exploration):
    """An exploration that also notes the `Labels`."""

    def __init__(self, root: Position, memory: int, threads: int) -> None:
        traits = root.game.traits
        sides = traits.side_count
        is_hidden = traits.has_hidden_information
        has_odds = root.game.rules.defines("odds")
        # A node has its record, its place in the work on it, and two or four rows of numbers.
        self.node_bytes = 40 + 8 * sides * (2 if traits.is_zero_sum else 4)
        self.edge_bytes = 4 + 4 * is_hidden + 8 * has_odds
        super().__init__(root, basis_for(root), memory, threads)
        nodes, edges = len(self._graph.nodes), len(self._graph.edges)
        self._labels = Labels(
            zeros(nodes * sides, np.float64).reshape(-1, sides),
            zeros(nodes * sides * is_hidden, np.int64).reshape(-1, sides),
            zeros(edges * is_hidden, MOVE),
            zeros(edges * has_odds, np.float64),
        )
        like = self._states, self._graph.nodes, self._labels
        self._label = bind(label, self._rules).compiled(*like, 0, 0)

    def _describe(self, count: int) -> None:
        sizes = self._graph.sizes
        first = int(sizes.expanded)
        states = self._states[first % len(self._states) :][:count]
        self._label(states, self._graph.nodes, self._labels, first, int(sizes.edges))

    def graph(self) -> PayoffGraph:
        """Return the graph as far as it has been found."""
        nodes = self._graph.nodes[: self.positions]
        first_edges = np.zeros(len(nodes) + 1, np.int32)
        np.cumsum(nodes["degree"], dtype=np.int32, out=first_edges[1:])
        labels = self._labels._replace(payoffs=self._labels.payoffs[: len(nodes)])
        return PayoffGraph(nodes, self.edges, first_edges, labels)
