"""A cycle loads a game, anneals it in a few phases, and plays the longest set without debt."""

from typing import Any, NamedTuple

import numpy as np

from spielbaum.core.protocol import MOVE, State
from spielbaum.games.morpion.rules import LONGEST_GAME, Morpion
from spielbaum.games.morpion.tracks import CROSSINGS, LINES, SIDE, USABLE
from spielbaum.native import Array, Record, blank, blanks, copies, copy_items, kernel, lowest_bit
from spielbaum.searches.morpion.lend.line_set import POINTS, load, new_line_set, points_of
from spielbaum.searches.morpion.lend.walk import MOST_DOTS, new_walk, remember, take_steps
from spielbaum.searches.puzzle.context import Context, extend, is_time_to_pause
from spielbaum.searches.puzzle.playouts import uniform_playout

_MOST_PHASES = 128
FAILED = -1  # This is the length of a cycle's result if the lent dots were never paid back.
_STEPS_AT_ONCE = 2**14
# With a free start, a loose piece of the grid can crawl as far as it may. Only a game that then
# runs on by itself for this many points has outgrown the board.
_ROOM_TO_FINISH = 6
WIDEST = USABLE - 2 * _ROOM_TO_FINISH
_MOST_SAVED = 10.0  # Dots below the budget earn interest, up to so many.


class CycleWork(NamedTuple):
    lines: Record
    walk: Record
    phases: Array
    cycle: Record
    state: State


def new_cycle_work(root: State, length: int, allowed: int) -> CycleWork:
    # In a phase the budget, the prices and the temperatures stay the same. To have x starting dots
    # over the budget costs `interest * x + stiffness * x * x`.
    phase = blank(
        steps=np.int64,
        budget=np.float64,
        interest=np.float64,
        stiffness=np.float64,
        temperature=np.float64,
        may_be_result=np.bool_,  # Whether one of its sets may become the cycle's result.
        only_in_debt=np.bool_,  # If so, the phase is skipped once no dot is lent.
        fewest_lines=np.int64,  # The phase is skipped if the set has fewer lines.
        # Within `radius` of the point `centre`, the temperature is `spot_temperature`.
        centre=np.int64,
        radius=np.int64,
        spot_temperature=np.float64,
    )
    cycle = blank(
        allowed=np.int64,
        phases=np.int64,
        next_phase=np.int64,
        steps_left=np.int64,  # The current phase has so many steps to go.
        length=np.int64,  # `game` holds the game to start from, and in the end the result.
        game=(MOVE, LONGEST_GAME),
    )
    cycle.allowed = allowed
    lines = new_line_set(root, length, _ROOM_TO_FINISH if allowed else 0)
    return CycleWork(lines, new_walk(), blanks(phase, _MOST_PHASES), cycle, copies(root, 1)[0])


@kernel
def begin_cycle(work: CycleWork, game: Array, length: int) -> None:
    """Set up a cycle from this game. Without phases, it only plays the game to its end."""
    cycle = work.cycle
    cycle.phases = 0
    cycle.steps_left = 0
    cycle.next_phase = -1
    cycle.length = length
    copy_items(cycle.game, game, length)
    work.walk.failures[:] = work.walk.skips[:] = 0


@kernel
def run_cycle(game: Morpion, context: Context, work: CycleWork) -> bool:
    """Carry the cycle on, and return True once `work.cycle` holds its result."""
    lines = work.lines
    walk = work.walk
    cycle = work.cycle
    counters = context.counters
    if cycle.next_phase < 0:
        load(game, lines, context.root, cycle.game, cycle.length)
        remember(lines, walk)
        cycle.next_phase = 0
        if cycle.phases:
            walk.length = FAILED
    while cycle.steps_left or cycle.next_phase < cycle.phases:
        if cycle.steps_left == 0:
            _begin_phase(work, work.phases[cycle.next_phase])
            cycle.next_phase += 1
        steps = min(cycle.steps_left, counters.budget - counters.playouts, _STEPS_AT_ONCE)
        phase = work.phases[cycle.next_phase - 1]
        hottest = max(phase.temperature, phase.spot_temperature)
        take_steps(game, lines, walk, context.rng, cycle.steps_left, steps, hottest)
        cycle.steps_left -= steps
        counters.playouts += steps
        if is_time_to_pause(context):
            return False
    counters.playouts += 1
    cycle.length = FAILED if walk.length == FAILED else _play_out(game, context, work)
    for index in range(cycle.length):
        cycle.game[index] = context.line[index]
    return True


@kernel
def _begin_phase(work: CycleWork, phase: Record) -> None:
    walk = work.walk
    cycle = work.cycle
    if work.lines.count < phase.fewest_lines:
        return
    if phase.only_in_debt and work.lines.dots <= cycle.allowed:
        return
    cycle.steps_left = phase.steps
    walk.budget = phase.budget
    walk.allowed = cycle.allowed if phase.may_be_result else -1
    for dots in range(len(walk.prices)):
        over = max(dots - phase.budget, -_MOST_SAVED)
        price = (phase.interest + max(over, 0.0) * phase.stiffness) * over
        walk.prices[dots] = price if dots < MOST_DOTS else np.inf
    for point in range(POINTS):
        across, down = point % SIDE - phase.centre % SIDE, point // SIDE - phase.centre // SIDE
        is_near = across * across + down * down <= phase.radius * phase.radius
        walk.temperatures[point] = phase.spot_temperature if is_near else phase.temperature


@kernel
def _play_out(game: Any, context: Context, work: CycleWork) -> int:
    """Play the best set by the game's own rules, finish it at random, and return its length.

    Unlike the walk, those rules notice when a game reaches the board's edge.
    """
    best = work.walk.best
    state = work.state
    _sort(best, work.walk.length)
    game.copy(state, context.root)
    for index in range(work.walk.length):
        line = int(best[index]) & LINES - 1
        holes = points_of(game, line) & ~int(state.dots[line >> 6])
        while holes & holes - 1:  # All but one are starting dots.
            game.add_dot(state, int(CROSSINGS[(line & ~63) + lowest_bit(holes)]))
            holes &= holes - 1
        extend(game, context, state, index, line)
    return uniform_playout(game, context, state, int(work.walk.length))


@kernel
def _sort(values: Array, count: int) -> None:
    """Sort by insertion, since Numba's own sort would allocate."""
    for end in range(1, count):
        value = values[end]
        place = end
        while place and values[place - 1] > value:
            values[place] = values[place - 1]
            place -= 1
        values[place] = value
