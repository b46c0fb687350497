"""`nrpa`: nested rollout policy adaptation (Rosin, 2011).

A level calls the one below many times with a copy of its policy, keeps the best game, and after
each call shifts the policy toward that game. Level 0 is a playout that samples from the policy.

A policy stores exp(weight) for each move, so playouts need no exponentials. A playout records the
legal moves of each step in a trace, so adapting needs no replay and touches only those moves.

Generalised NRPA (Cazenave, 2020) adds a bias to each weight. Here it is the logarithm of the
game's own `weight` of the move in its position, times an option.
"""

import math
from typing import NamedTuple

import numpy as np

from spielbaum.core.protocol import MOVE, Rules, State
from spielbaum.native import (
    Array,
    blank,
    blanks,
    copies,
    copy_items,
    kernel,
    random_fraction,
    scratch,
    unsigned,
)
from spielbaum.searches.puzzle.context import NO_SCORE, Context, count_playout, extend
from spielbaum.support.errors import GameError

DOMINATED = ("keep", "remove", "replace")
KEEP, REMOVE, REPLACE = range(3)
OUT_OF_RANGE = "A move is negative or not below the game's move_range."
# Far beyond what sampling can tell apart, and far from where sums and quotients overflow.
_SMALLEST, _LARGEST = 1e-100, 1e100
_BATCH = 32
_NEAR_ZERO = 4.0  # `_exp_near_zero` serves for powers up to this, of either sign.


class Levels(NamedTuple):
    """A policy and a trace for each level. Level 0's trace is the newest playout."""

    state: State
    policies: Array
    traces: Array
    shifts: Array  # Room for a number for each move. It is zero between uses.
    # For each level, exp(bias) of its trace's choices. With None, the compiler drops their code.
    biases: Array | None
    iterations: int
    alpha: float
    dominated: int
    bias: float


def new_levels(
    game: Rules,
    root: State,
    level: int,
    *,
    iterations: int,
    alpha: float,
    dominated: int,
    bias: float,
) -> Levels:
    trace = blank(
        done=np.int64,  # How many of its iterations the level has made.
        score=np.int64,
        length=np.int64,
        distinct=np.int64,
        chosen=(np.uint32, game.max_length),
        # Step i had the legal moves `choices[ends[i]:ends[i + 1]]`.
        ends=(np.uint32, game.max_length + 2),
        choices=(MOVE, (game.max_length + 1) * game.max_moves),
        # The `distinct` moves among all the choices.
        touched=(np.uint32, game.move_range + 1),
    )
    return Levels(
        state=copies(root, 1)[0],
        policies=np.ones((level + 1, game.move_range)),
        traces=blanks(trace, level + 1),
        shifts=np.zeros(game.move_range),
        biases=np.zeros((level + 1, len(trace.choices)), np.float32) if bias else None,
        iterations=iterations,
        alpha=alpha,
        dominated=dominated,
        bias=bias,
    )


@kernel
def nrpa(game: Rules, context: Context, levels: Levels) -> bool:
    top = len(levels.traces) - 1
    while True:
        newest = levels.traces[0]
        policy_playout(game, context, levels, levels.policies[1], newest)
        pause = count_playout(game, context, levels.state, newest.length)
        # Hand the game up through every level that it completes, and start those afresh.
        level = 1
        while take_result(levels, level):
            if level == top:
                return True
            level += 1
        for lower in range(level - 1, 0, -1):
            copy_items(levels.policies[lower], levels.policies[level], game.move_range)
            levels.traces[lower].done = 0
            levels.traces[lower].score = NO_SCORE
        if pause:
            return False


@kernel
def policy_playout(
    game: Rules, context: Context, levels: Levels, policy: Array, trace: State
) -> None:
    state = levels.state
    sums = scratch(game.max_moves, np.float64)
    game.copy(state, context.root)
    length = 0
    while True:
        begin = trace.ends[length]
        moves = trace.choices[begin : begin + game.max_moves]
        count = game.moves(state, moves)
        if count == 0:
            break
        if levels.dominated == REMOVE:
            count = remove_dominated(game, state, moves, count)
        note_biases(game, state, moves[:count], levels.biases, begin, levels.bias)
        fraction = random_fraction(context.rng)
        total = 0.0
        for index in range(count):
            if not 0 <= moves[index] < game.move_range:
                raise GameError(OUT_OF_RANGE)
            total += policy[unsigned(moves[index])] * _bias(levels.biases, 0, begin + index)
            sums[index] = total
        chosen = 0
        for index in range(count - 1):  # Counting is quicker than a branch that nobody can predict.
            chosen += sums[index] <= fraction * total
        move = int(moves[unsigned(chosen)])
        # A replaced move keeps its own place in the policy, but the better move is played.
        played = game.dominant(state, move) if levels.dominated == REPLACE else move
        extend(game, context, state, length, played)
        trace.chosen[length] = move
        trace.ends[length + 1] = begin + count
        length += 1
    trace.length = length
    trace.score = game.score(state)


@kernel
def note_biases(
    game: Rules, state: State, moves: Array, biases: Array | None, begin: int, strength: float
) -> None:
    if biases is not None:
        for index in range(len(moves)):
            biases[0, begin + index] = game.weight(state, int(moves[index])) ** strength


@kernel
def _bias(biases: Array | None, level: int, choice: int) -> float:
    if biases is None:
        return 1.0
    return float(biases[level, unsigned(choice)])


@kernel
def _copy_biases(biases: Array | None, level: int, source: int, count: int) -> None:
    if biases is not None:
        copy_items(biases[level], biases[source], count)


@kernel
def remove_dominated(game: Rules, state: State, moves: Array, count: int) -> int:
    kept = 0
    for index in range(count):
        move = int(moves[index])
        moves[kept] = move
        kept += game.dominant(state, move) == move
    return kept or count


@kernel
def take_result(levels: Levels, level: int) -> bool:
    """Learn from the result of the level below, and return whether this level has ended."""
    best = levels.traces[level]
    result = levels.traces[level - 1]
    if result.score >= best.score:  # Ties replace, so that the search drifts across plateaus.
        keep(levels, level, level - 1)
    best.done += 1
    if best.done == levels.iterations:
        return True
    adapt(levels, level)
    return False


@kernel
def keep(levels: Levels, level: int, source: int) -> None:
    """Copy the trace of the level `source` to this level, and list its distinct moves."""
    best = levels.traces[level]
    result = levels.traces[source]
    seen = levels.shifts
    choices = int(result.ends[result.length])
    copy_items(best.choices, result.choices, choices)
    _copy_biases(levels.biases, level, source, choices)
    best.score = result.score
    best.length = result.length
    copy_items(best.chosen, result.chosen, result.length)
    copy_items(best.ends, result.ends, result.length + 1)
    distinct = 0
    for index in range(choices):
        move = result.choices[index]
        best.touched[unsigned(distinct)] = move
        distinct += seen[unsigned(move)] == 0
        seen[unsigned(move)] = 1
    best.distinct = distinct
    for index in range(distinct):
        seen[best.touched[index]] = 0


@kernel
def adapt(levels: Levels, level: int) -> None:
    """Make one step of gradient ascent on the log-likelihood of the game in the level's trace."""
    policy = levels.policies[level]
    trace = levels.traces[level]
    shifts = levels.shifts
    for step in range(trace.length):
        begin = trace.ends[step]
        total = 0.0
        moves = trace.choices[begin : trace.ends[step + 1]]
        for index in range(len(moves)):
            total += policy[unsigned(moves[index])] * _bias(levels.biases, level, begin + index)
        share = 1 / total
        for index in range(len(moves)):
            shifts[unsigned(moves[index])] += share * _bias(levels.biases, level, begin + index)
    for index in range(trace.distinct):
        shifts[trace.touched[index]] *= -policy[trace.touched[index]]
    for step in range(trace.length):
        shifts[trace.chosen[step]] += 1
    for first in range(0, trace.distinct, _BATCH):
        batch = trace.touched[first : min(first + _BATCH, trace.distinct)]
        _shift_weights(policy, batch, shifts, levels.alpha)


@kernel
def _shift_weights(policy: Array, moves: Array, shifts: Array, alpha: float) -> None:
    """Add `alpha` times its shift to each move's weight, and clear the shifts.

    This takes three loops, so that the one with the exponentials becomes vector code.
    """
    powers = scratch(_BATCH, np.float64)
    factors = scratch(_BATCH, np.float64)
    for index in range(len(moves)):
        powers[index] = alpha * shifts[moves[index]]
        shifts[moves[index]] = 0
    for index in range(len(moves)):
        factors[index] = _exp_near_zero(powers[index])
    for index in range(len(moves)):
        factor = factors[index] if abs(powers[index]) <= _NEAR_ZERO else math.exp(powers[index])
        policy[moves[index]] = min(max(policy[moves[index]] * factor, _SMALLEST), _LARGEST)


@kernel
def _exp_near_zero(power: float) -> float:
    """Return exp(power) to eleven digits, as a series for exp(power / 256) squared eight times."""
    x = power / 256
    value = 1 + x + x * x * (1 / 2 + x * (1 / 6) + x * x * (1 / 24 + x * (1 / 120)))
    for _ in range(8):
        value *= value
    return value
