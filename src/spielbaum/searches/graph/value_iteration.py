"""Each side's expected payoff in every position of a graph in which nothing is hidden.

A mover takes the move that is best for itself (max^n), and the first of equal ones. Chance takes
the mean. Endless play is worth 0.

Tarjan's algorithm yields the graph's strongly connected components, each after all that it leads
to. A position on no cycle is a component by itself, and is settled at once. A larger one is swept
until its values stand still (value iteration).
"""

from typing import Any, NamedTuple

import numpy as np

from spielbaum.core.protocol import CHANCE
from spielbaum.native import Array, kernel, stopped, unsigned
from spielbaum.searches.graph.exploration import zeros
from spielbaum.searches.graph.payoff_graph import PayoffGraph

TIE = 1e-9  # Two values that differ by no more than this are equal.
_SETTLED = 1e-12  # No value changes by a larger share of itself in a component's last sweep.
_MOST_SWEEPS = 1_000_000
_MOST_RESTARTS = 200
_DONE = 2**31 - 1  # As a node's `low`, it says that its value is final.


class Work(NamedTuple):
    """The buffers of Tarjan's algorithm, and the values."""

    ranks: Array  # The order in which the nodes were reached, from 1.
    lows: Array  # The lowest rank of an open node that each is known to lead to.
    cursors: Array  # How many of each node's edges have been followed.
    path: Array
    opened: Array  # The nodes that the walk has left, while their component is not complete.
    values: Array
    bounds: Array
    """For each node, the lowest and the highest values that other choices among equal moves may
    give. It is empty where such a choice can make no difference."""


def new_work(graph: PayoffGraph, has_bounds: bool) -> Work:
    values = graph.labels.payoffs
    count, sides = values.shape
    bounds = zeros(2 * count * sides * has_bounds, np.float64).reshape(-1, 2, sides)
    return Work(*(zeros(count) for _ in range(5)), values, bounds)  # type: ignore[call-arg]


@kernel
def work_out_values(_game: Any, graph: PayoffGraph, work: Work, stop: Array) -> bool:
    """Fill `work.values`. Return False if it was stopped, or if a component does not settle."""
    ranks, lows = work.ranks, work.lows
    reached = depth = 1
    opened = 0
    ranks[0] = lows[0] = 1
    while depth > 0:
        node = unsigned(int(work.path[unsigned(depth - 1)]))
        if work.cursors[node] < graph.nodes[node].degree:
            child = unsigned(int(graph.edges[graph.first_edges[node] + work.cursors[node]]))
            if ranks[child]:
                lows[node] = min(lows[node], lows[child])
                work.cursors[node] += 1
            else:
                reached += 1
                ranks[child] = lows[child] = reached
                work.path[unsigned(depth)] = child
                depth += 1
            continue
        depth -= 1
        work.opened[unsigned(opened)] = node
        opened += 1
        if lows[node] == ranks[node]:
            end = opened
            while opened > 0 and ranks[work.opened[unsigned(opened - 1)]] >= ranks[node]:
                opened -= 1
            if not _settle(graph, work, work.opened[opened:end], stop):
                return False
    return True


@kernel
def _settle(graph: PayoffGraph, work: Work, members: Array, stop: Array) -> bool:
    """Work out the values of one component, and return whether that has succeeded."""
    for _ in range(_MOST_RESTARTS):
        sweeps = 0
        while _sweep(graph, work.values, members):
            sweeps += 1
            if sweeps > _MOST_SWEEPS or stopped(stop):
                return False
        if not _drop_empty_promises(graph, work, members):
            if len(work.bounds):
                _widen_bounds(graph, work, members, stop)
            return True
    return False


@kernel
def _sweep(graph: PayoffGraph, values: Array, members: Array) -> bool:
    """Update each member from its children, which mostly precede it. Return whether any changed."""
    has_changed = False
    for index in range(len(members)):
        node = unsigned(int(members[unsigned(index)]))
        first, end = int(graph.first_edges[node]), int(graph.first_edges[node + unsigned(1)])
        mover = int(graph.nodes[node].side)
        chosen = node if first == end or mover == CHANCE else _choice(graph, values, int(node))
        for side in range(values.shape[1]):
            value = values[unsigned(chosen), unsigned(side)]
            if mover == CHANCE:
                value = _mean(graph, values, first, end, side)
            has_changed |= abs(value - values[node, unsigned(side)]) > _SETTLED * (1 + abs(value))
            values[node, unsigned(side)] = value
    return has_changed


@kernel
def _mean(graph: PayoffGraph, values: Array, first: int, end: int, side: int) -> float:
    """Return a side's mean value over these edges of chance."""
    odds = graph.labels.odds
    total = 0.0
    for edge in range(first, end):
        value = values[unsigned(int(graph.edges[unsigned(edge)])), unsigned(side)]
        total += odds[unsigned(edge)] * value if len(odds) else value
    return total if len(odds) else total / (end - first)


@kernel
def _choice(graph: PayoffGraph, values: Array, node: int) -> int:
    """Return the first of the children that are best for the mover."""
    mover = unsigned(int(graph.nodes[unsigned(node)].side))
    chosen = node
    best = -np.inf
    for edge in range(graph.first_edges[unsigned(node)], graph.first_edges[unsigned(node + 1)]):
        child = int(graph.edges[unsigned(edge)])
        if values[unsigned(child), mover] > best + TIE:
            chosen = child
            best = values[unsigned(child), mover]
    return chosen


@kernel
def _drop_empty_promises(graph: PayoffGraph, work: Work, members: Array) -> bool:
    """Mark the values that are real as done. Set the others to 0, and return whether any were.

    A cycle can keep up a value that an early sweep has put there, by passing it round. A value is
    real only if the best moves lead on to an end of the game.
    """
    has_progressed = True
    while has_progressed:
        has_progressed = False
        for index in range(len(members)):
            node = int(members[index])
            if work.lows[node] != _DONE and _leads_to_an_end(graph, work, node):
                work.lows[node] = _DONE
                has_progressed = True
    has_dropped = False
    for node in members:
        if work.lows[node] != _DONE:
            has_dropped = True
            for side in range(work.values.shape[1]):
                work.values[node, side] = 0
    for node in members:
        work.lows[node] = 0 if has_dropped else _DONE
    return has_dropped


@kernel
def _leads_to_an_end(graph: PayoffGraph, work: Work, node: int) -> bool:
    """Return whether the node's value rests on those that are done, or is that of endless play."""
    values = work.values
    mover = int(graph.nodes[node].side)
    largest = 0.0
    for side in range(values.shape[1]):
        largest = max(largest, abs(values[node, side]))
    may_end = largest <= TIE or graph.nodes[node].degree == 0
    may_go_round = False
    for edge in range(graph.first_edges[node], graph.first_edges[node + 1]):
        child = int(graph.edges[edge])
        if mover == CHANCE or values[child, mover] >= values[node, mover] - TIE:
            may_end |= work.lows[child] == _DONE
            may_go_round |= work.lows[child] != _DONE
    would_go_round = mover != CHANCE and values[node, mover] < -TIE
    return may_end and not (may_go_round and would_go_round)


@kernel
def _widen_bounds(graph: PayoffGraph, work: Work, members: Array, stop: Array) -> None:
    bounds = work.bounds
    for node in members:
        for side in range(bounds.shape[2]):
            bounds[node, 0, side] = bounds[node, 1, side] = work.values[node, side]
    has_changed = True
    while has_changed and not stopped(stop):
        has_changed = False
        for node in members:
            for side in range(bounds.shape[2] if graph.nodes[node].degree else 0):
                low, high = _bounds_from_children(graph, bounds, int(node), side)
                has_changed |= (
                    low < bounds[node, 0, side] - TIE or high > bounds[node, 1, side] + TIE
                )
                bounds[node, 0, side] = min(low, bounds[node, 0, side])
                bounds[node, 1, side] = max(high, bounds[node, 1, side])


@kernel
def _bounds_from_children(
    graph: PayoffGraph, bounds: Array, node: int, side: int
) -> tuple[float, float]:
    """Return the least and the most that a side may get by any move that the mover may choose."""
    first, end = int(graph.first_edges[node]), int(graph.first_edges[node + 1])
    mover = int(graph.nodes[node].side)
    if mover == CHANCE:
        low = _mean(graph, bounds[:, 0], first, end, side)
        return low, _mean(graph, bounds[:, 1], first, end, side)
    assured = -np.inf
    for edge in range(first, end):
        assured = max(assured, bounds[graph.edges[edge], 0, mover])
    low, high = np.inf, -np.inf
    for edge in range(first, end):
        if bounds[graph.edges[edge], 1, mover] >= assured - TIE:
            low = min(low, bounds[graph.edges[edge], 0, side])
            high = max(high, bounds[graph.edges[edge], 1, side])
    return assured if side == mover else low, high
