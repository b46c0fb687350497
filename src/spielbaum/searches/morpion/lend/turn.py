"""A turn of `lend` runs cycles, each from the result of the last, until they stall."""

import math
from typing import NamedTuple

import numpy as np

from spielbaum.core.protocol import MOVE, State
from spielbaum.games.morpion.rules import LONGEST_GAME, Morpion
from spielbaum.games.morpion.tracks import CROSSINGS, LINES, SIDE, point_of
from spielbaum.native import Array, Record, blank, copy_items, kernel, random_below, random_fraction
from spielbaum.searches.morpion.lend.cycle import (
    FAILED,
    CycleWork,
    begin_cycle,
    new_cycle_work,
    run_cycle,
)
from spielbaum.searches.morpion.lend.line_set import point_on
from spielbaum.searches.morpion.lend.phases import TurnSettings, plan_growing, plan_perturbing
from spielbaum.searches.puzzle.context import Context, is_time_to_pause

PAUSED, ENDED, WANTS_RETILING = range(3)


class TurnWork(NamedTuple):
    cycle_work: CycleWork
    settings: Record
    turn: Record
    best: Record
    current: Record


def new_turn_work(game: Morpion, root: State) -> TurnWork:
    return TurnWork(
        cycle_work=new_cycle_work(root, game.length, game.free_dots),
        settings=blank(**TurnSettings.__annotations__),
        turn=blank(is_new=np.bool_, idle_cycles=np.int64, retilings=np.int64),
        best=blank(length=np.int64, moves=(MOVE, LONGEST_GAME)),
        current=blank(length=np.int64, moves=(MOVE, LONGEST_GAME)),
    )


@kernel
def run_turn(game: Morpion, context: Context, work: TurnWork) -> int:
    """Carry the turn on until a pause, a gain, its end, or a cycle that is to be retiled."""
    cycle = work.cycle_work.cycle
    settings = work.settings
    while run_cycle(game, context, work.cycle_work):
        work.turn.idle_cycles += 1
        if cycle.length != FAILED:
            _take(work, cycle.game, cycle.length, context.rng)
        if work.turn.idle_cycles >= settings.patience or work.current.length == 0:
            return ENDED
        next_cycle(game, work, context.rng)
        if settings.retile and random_fraction(context.rng) < settings.retile:
            return WANTS_RETILING
        if work.turn.idle_cycles == 0 or is_time_to_pause(context):
            break
    return PAUSED


@kernel
def store(game: Record, moves: Array, length: int) -> None:
    game.length = length
    copy_items(game.moves, moves, length)


@kernel
def _take(work: TurnWork, moves: Array, length: int, rng: Record) -> None:
    """Accept a cycle's result by the Metropolis rule, and keep it if it is the turn's best."""
    allowed_loss = -work.settings.tolerance * math.log(1 - random_fraction(rng))
    if length >= work.current.length - allowed_loss:
        store(work.current, moves, length)
    if length > work.best.length:
        work.turn.idle_cycles = 0
    if length >= work.best.length:
        store(work.best, moves, length)


@kernel
def next_cycle(game: Morpion, work: TurnWork, rng: Record) -> None:
    """Set up a cycle from the turn's current game."""
    current = work.current
    if game.free_dots:
        _centre(game, current.moves, current.length)
    begin_cycle(work.cycle_work, current.moves, current.length)
    if work.turn.is_new:
        work.turn.is_new = False
        plan_growing(work.cycle_work, work.settings)
    else:
        line = int(current.moves[random_below(rng, current.length)])
        plan_perturbing(work.cycle_work, work.settings, point_on(line, game.length >> 1), rng)


@kernel
def _centre(game: Morpion, lines: Array, count: int) -> None:
    """Move a grid back to the middle of the board, since one with no fixed dots drifts."""
    left, top, right, bottom = extent(game, lines, count)
    shift = (SIDE - 1 - top - bottom >> 1) * SIDE + (SIDE - 1 - left - right >> 1)
    for index in range(count):
        line = int(lines[index])
        crossing = int(CROSSINGS[int(point_on(line, 0)) + shift])
        lines[index] = crossing >> 16 * (line >> 12) & LINES - 1


@kernel
def extent(game: Morpion, lines: Array, count: int) -> tuple[int, int, int, int]:
    """Return the lowest x and y of the points that these lines cover, and then the highest."""
    left = top = SIDE
    right = bottom = 0
    for index in range(2 * count):
        x, y = point_of(int(lines[index >> 1]) + (index & 1) * (game.length - 1))
        left, top = min(left, x), min(top, y)
        right, bottom = max(right, x), max(bottom, y)
    return left, top, right, bottom
