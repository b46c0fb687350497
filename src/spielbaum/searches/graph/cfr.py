"""Discounted counterfactual regret minimisation (Brown and Sandholm, 2019), on the whole tree.

The graph is unfolded once into the *leaves* of the tree. Each has its payoffs, its probability by
chance, and each side's last sequence on the way to it. That is all that an iteration needs: a
sequence's utility is a sum over its leaves, and each set then passes its utility on to its parent.
"""

from typing import Any, NamedTuple

import numpy as np

from spielbaum.core.protocol import CHANCE, NO_MOVE
from spielbaum.core.view import remembering
from spielbaum.native import Array, Record, StopFlag, bind, blank, kernel, stopped, unsigned
from spielbaum.searches.graph.analysis import NO_GAME
from spielbaum.searches.graph.exploration import zeros
from spielbaum.searches.graph.information_sets import (
    NO_SET,
    InformationSets,
    find_set,
    new_information_sets,
    sequence_of,
    set_policy,
)
from spielbaum.searches.graph.payoff_graph import PayoffGraph

_DEEPEST = 1000


class Leaves(NamedTuple):
    sequences: Array  # A row for each leaf.
    weights: Array  # A row for each side, of payoffs times probabilities. The last has only those.
    size: Record


class _Path(NamedTuple):
    """For each depth and side, the key of its information state, and its last sequence."""

    keys: Array
    sequences: Array
    stop: Array


@kernel
def unfold(
    _game: Any,
    graph: PayoffGraph,
    table: InformationSets,
    leaves: Leaves,
    path: _Path,
    node: int,
    depth: int,
    chance: float,
) -> bool:
    """Add the leaves below a node. Return False if they do not fit, or if it is stopped."""
    sides = path.keys.shape[1]
    first, end = int(graph.first_edges[node]), int(graph.first_edges[node + 1])
    leaf = int(leaves.size.count)
    if leaf == len(leaves.sequences) or depth == _DEEPEST or stopped(path.stop):
        return False
    if first == end:
        for side in range(sides):
            leaves.sequences[leaf, side] = path.sequences[depth, side]
            leaves.weights[side, leaf] = chance * graph.labels.payoffs[node, side]
        leaves.weights[sides, leaf] = chance
        leaves.size.count += 1
        return True
    mover = int(graph.nodes[node].side)
    moves = graph.labels.moves[first:end]
    index = NO_SET
    if mover != CHANCE:
        index = find_set(table, path.keys[depth, mover], moves, mover, path.sequences[depth, mover])
        if index == NO_SET:
            return False
    for offset in range(end - first):
        child = int(graph.edges[first + offset])
        for side in range(sides):
            own_move = int(moves[offset]) if side == mover else NO_MOVE
            observed = graph.labels.observations[child, side]
            path.keys[depth + 1, side] = remembering(path.keys[depth, side], own_move, observed)
            path.sequences[depth + 1, side] = path.sequences[depth, side]
        share = 1.0
        if mover == CHANCE:
            odds = graph.labels.odds
            share = odds[first + offset] if len(odds) else 1 / len(moves)
        else:
            path.sequences[depth + 1, mover] = sequence_of(table, index, moves[offset], offset)
        if not unfold(_game, graph, table, leaves, path, child, depth + 1, chance * share):
            return False
    return True


@kernel
def iterate(
    _game: Any, table: InformationSets, leaves: Leaves, done: int, last: int, stop: Array
) -> int:
    """Make the iterations up to `last`, one side after another, and return how many are done."""
    _follow(table, table.regrets, CHANCE)
    while done < last:
        done += 1
        growth = done**1.5
        for side in range(leaves.sequences.shape[1]):
            _work_out_utilities(table, leaves, side, side, False)
            for index in range(table.sizes.sets):
                if table.sets[unsigned(index)].side == side:
                    _learn(table, index, float(done), growth / (growth + 1))
            _follow(table, table.regrets, side)
        if stopped(stop):
            break
    return done


@kernel
def _learn(table: InformationSets, index: int, iteration: float, discount: float) -> None:
    """Add an iteration to a set's regrets and to its average strategy. Earlier ones count less."""
    entry = table.sets[unsigned(index)]
    expected = _expected_utility(table, entry)
    for at in range(entry.first, entry.first + entry.count):
        sequence = unsigned(at)
        regret = table.regrets[sequence] + table.utilities[sequence] - expected
        table.regrets[sequence] = regret * (discount if regret > 0 else 0.5)
        table.totals[sequence] += iteration * iteration * table.reach[sequence]


@kernel
def _follow(table: InformationSets, weights: Array, side: int) -> None:
    """Set the policy and the reach from these weights, for one side, or with `CHANCE` for all."""
    for index in range(table.sizes.sets):
        entry = table.sets[unsigned(index)]
        if (side == CHANCE) | (side == entry.side):
            set_policy(table, index, weights)
            reach = table.reach[unsigned(int(entry.parent))]
            for sequence in range(entry.first, entry.first + entry.count):
                table.reach[unsigned(sequence)] = reach * table.policy[unsigned(sequence)]


@kernel
def _work_out_utilities(
    table: InformationSets, leaves: Leaves, side: int, row: int, responds: bool
) -> None:
    """Sum a row of weights up for each of a side's sequences, as likely as the others make them.

    After a sequence the side follows its policy, or if it `responds` makes the best moves.
    """
    utilities = table.utilities
    for sequence in range(table.sizes.sequences):
        utilities[unsigned(sequence)] = 0
    weights = leaves.weights[row]
    for leaf in range(leaves.size.count):
        sequences = leaves.sequences[unsigned(leaf)]
        weight = weights[unsigned(leaf)]
        for other in range(len(sequences)):
            if other != side:
                weight *= table.reach[unsigned(int(sequences[unsigned(other)]))]
        utilities[unsigned(int(sequences[unsigned(side)]))] += weight
    for index in range(table.sizes.sets - 1, -1, -1):
        entry = table.sets[unsigned(index)]
        if entry.side == side:
            utility = _expected_utility(table, entry)
            for sequence in range(entry.first, entry.first + entry.count * responds):
                utility = max(utility, utilities[unsigned(sequence)])
            utilities[unsigned(int(entry.parent))] += utility


@kernel
def _expected_utility(table: InformationSets, entry: Record) -> float:
    expected = 0.0
    for sequence in range(entry.first, entry.first + entry.count):
        expected += table.policy[unsigned(sequence)] * table.utilities[unsigned(sequence)]
    return expected


@kernel
def assess(
    _game: Any, table: InformationSets, leaves: Leaves, side: int, row: int, responds: bool
) -> float:
    """Work out a side's utilities under the average strategy, and return that of the start."""
    _follow(table, table.totals, CHANCE)
    _work_out_utilities(table, leaves, side, row, responds)
    return float(table.utilities[side])


class Cfr:
    """It improves a strategy for all sides, once it has unfolded a graph."""

    def __init__(self, like: PayoffGraph, memory: int) -> None:
        self._sides = sides = int(like.labels.payoffs.shape[1])
        self.table = new_information_sets(sides, memory // 3)
        self.table.reach[:sides] = 1
        room = 2 * memory // 3 // (12 * sides + 8)
        sequences = zeros(room * sides).reshape(room, sides)
        weights = zeros(room * (sides + 1), np.float64).reshape(sides + 1, room)
        self._leaves = Leaves(sequences, weights, blank(count=np.int64))
        rows = (np.zeros((_DEEPEST + 1, sides), np.int64) for _ in range(2))
        self._path = _Path(next(rows), next(rows), StopFlag().cell)
        self.iterations = 0
        both = self.table, self._leaves
        self._unfold = bind(unfold, NO_GAME).compiled(like, *both, self._path, 0, 0, 1.0)
        self._iterate = bind(iterate, NO_GAME).compiled(*both, 0, 0, self._path.stop)
        self._assess = bind(assess, NO_GAME).compiled(*both, 0, 0, False)

    def unfold(self, graph: PayoffGraph, stop: StopFlag) -> bool:
        """Return whether the graph's tree fits the memory."""
        path = self._path._replace(stop=stop.cell)
        for side, observed in enumerate(graph.labels.observations[0].tolist()):
            path.keys[0, side] = remembering(side, NO_MOVE, observed)
            path.sequences[0, side] = side
        return self._unfold(graph, self.table, self._leaves, path, 0, 0, 1.0)

    def improve(self, stop: StopFlag) -> None:
        """Make a tenth more iterations than there have been."""
        last = self.iterations + self.iterations // 10 + 10
        self.iterations = self._iterate(self.table, self._leaves, self.iterations, last, stop.cell)

    def values(self, responds: bool = False) -> list[float]:
        """Return each side's expected payoff, or what it could get by a best response."""
        both = self.table, self._leaves
        return [self._assess(*both, side, side, responds) for side in range(self._sides)]

    def exploitability(self) -> float:
        """Return what a side gains by a best response to the others, on average."""
        gain = sum(self.values(responds=True)) - sum(self.values())
        return max(gain, 0.0) / self._sides

    def move_values(self) -> Array:
        """Return the mover's expected payoff for each sequence, or NaN where nobody gets there."""
        used = self.table.utilities[: self.table.sizes.sequences]
        payoffs, chances = np.zeros((2, len(used)))
        for side in range(self._sides):
            for sums, row in ((payoffs, side), (chances, self._sides)):
                self._assess(self.table, self._leaves, side, row, False)
                sums += used
        return np.asarray(
            np.divide(payoffs, chances, np.full(len(used), np.nan), where=chances > 0)
        )
