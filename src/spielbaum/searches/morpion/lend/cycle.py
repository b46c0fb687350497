"""A cycle: load a game, walk through a few legs, and make a game of the best set without debt."""

from typing import Any, NamedTuple

import numpy as np

from spielbaum.core.protocol import MOVE, State
from spielbaum.games.morpion.rules import LONGEST_GAME, Morpion
from spielbaum.games.morpion.tracks import CROSSINGS, LINES, SIDE, USABLE
from spielbaum.native import Array, Record, blank, blanks, copies, kernel, lowest_bit
from spielbaum.searches.morpion.lend.line_set import POINTS, load, new_line_set, points_of
from spielbaum.searches.morpion.lend.walk import MOST_DOTS, new_walk, remember, take_steps
from spielbaum.searches.puzzle.context import Context, extend, is_time_to_pause
from spielbaum.searches.puzzle.playouts import uniform_playout

MOST_LEGS = 128
FAILED = -1  # As the length of a cycle's result: the lent dots were never paid back.
_STEPS_AT_ONCE = 4096
# With a free start, a loose piece of the grid can crawl as far as it may. Only a game that then
# runs on by itself for this many points has outgrown the board.
_ROOM_TO_FINISH = 6
WIDEST = USABLE - 2 * _ROOM_TO_FINISH
_MOST_SAVED = 10.0  # Dots below the budget earn interest, up to so many.


class Leg(NamedTuple):
    """x starting dots over the budget cost `interest * x + stiffness * x * x`."""

    steps: int
    budget: float
    interest: float
    stiffness: float
    temperature: float
    counts: bool = True  # Whether its sets may be the cycle's result.
    only_in_debt: bool = False
    floor: int = 0  # The leg is skipped if the set has fewer lines, as all hope is gone.
    # Within `radius` of the point `centre`, the temperature is `heat`.
    centre: int = 0
    radius: int = 0
    heat: float = 0.0


class Work(NamedTuple):
    lines: Record
    walk: Record
    legs: Array
    cycle: Record
    state: State


def new_work(root: State, length: int, allowed: int) -> Work:
    leg = blank(**{name: np.dtype(kind) for name, kind in Leg.__annotations__.items()})
    cycle = blank(
        allowed=np.int64,
        legs=np.int64,
        next_leg=np.int64,
        steps_left=np.int64,  # Of the leg before that.
        length=np.int64,  # Of the game to start from, and in the end of the result.
        game=(MOVE, LONGEST_GAME),
    )
    cycle.allowed = allowed
    lines = new_line_set(root, length, _ROOM_TO_FINISH if allowed else 0)
    return Work(lines, new_walk(), blanks(leg, MOST_LEGS), cycle, copies(root, 1)[0])


def begin_cycle(work: Work, game: Array, legs: list[Leg]) -> None:
    """With no legs, the cycle only plays the game to its end."""
    cycle = work.cycle
    work.legs[: len(legs)] = legs
    cycle.legs, cycle.next_leg, cycle.steps_left = len(legs), -1, 0
    cycle.length, cycle.game[: len(game)] = len(game), game
    work.walk.failures[:] = work.walk.rest[:] = 0


@kernel
def run_cycle(game: Morpion, context: Context, work: Work) -> bool:
    """True once `cycle` holds its result."""
    lines, walk, cycle, counters = work.lines, work.walk, work.cycle, context.counters
    if cycle.next_leg < 0:
        load(game, lines, context.root, cycle.game, cycle.length)
        remember(lines, walk)
        cycle.next_leg, walk.length = 0, FAILED if cycle.legs else walk.length
    while cycle.steps_left or cycle.next_leg < cycle.legs:
        if cycle.steps_left == 0:
            _begin_leg(work, work.legs[cycle.next_leg])
            cycle.next_leg += 1
        steps = min(cycle.steps_left, counters.budget - counters.playouts, _STEPS_AT_ONCE)
        take_steps(game, lines, walk, context.rng, steps)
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
def _begin_leg(work: Work, leg: Record) -> None:
    walk, cycle = work.walk, work.cycle
    if work.lines.count < leg.floor or (leg.only_in_debt and work.lines.dots <= cycle.allowed):
        return
    cycle.steps_left, walk.budget = leg.steps, leg.budget
    walk.allowed = cycle.allowed if leg.counts else -1
    for dots in range(len(walk.prices)):
        over = max(dots - leg.budget, -_MOST_SAVED)
        price = (leg.interest + max(over, 0.0) * leg.stiffness) * over
        walk.prices[dots] = price if dots < MOST_DOTS else np.inf
    for point in range(POINTS):
        across, down = point % SIDE - leg.centre % SIDE, point // SIDE - leg.centre // SIDE
        is_near = across * across + down * down <= leg.radius * leg.radius
        walk.temperatures[point] = leg.heat if is_near else leg.temperature


@kernel
def _play_out(game: Any, context: Context, work: Work) -> int:
    """Play the best set by the game's own rules, and on to the end. They know the board's edge."""
    best, state = work.walk.best, work.state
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
    """By insertion, since Numba's own sort would allocate."""
    for end in range(1, count):
        value, place = values[end], end
        while place and values[place - 1] > value:
            values[place] = values[place - 1]
            place -= 1
        values[place] = value
