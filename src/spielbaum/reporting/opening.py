"""What the start of a game is worth: exactly if `solve` is quick, and move by move."""

import contextlib
import random
from collections.abc import Callable
from dataclasses import dataclass

from spielbaum.core.game import RESULTS, Position
from spielbaum.native import WORK_CLOCK
from spielbaum.parallel.threads import off_the_main_thread
from spielbaum.reporting.playing import Setup
from spielbaum.searches.player import Limits, MoveValue, best_first
from spielbaum.support.errors import InputError
from spielbaum.tools.solution import Solution, value_of

Solve = Callable[[Position, float], Solution]
"""It solves a position within so many seconds."""


@dataclass(frozen=True)
class Exact:
    """A game's value with perfect play."""

    values: tuple[float, ...]
    """Each side's expected payoff. A win counts 1, and a loss -1."""
    winner: str | None
    """The side that can force a win, in a game of pure skill for two."""
    best: str | None
    plies: int | None
    exploitability: float | None
    """Where anything is hidden, the values are for a strategy that is this far from perfect."""


@dataclass(frozen=True)
class FirstMoves:
    """The values of the moves at a game's first decision."""

    position: Position
    moves: tuple[MoveValue, ...]
    """The best comes first. Each value is the mover's expected payoff."""
    nodes: int


def exact_value(root: Position, solve: Solve, seconds: float) -> Exact | None:
    """Return what `solve` proves in this time, or None."""
    game = root.game
    try:
        found = solve(root, seconds)
    except InputError:  # It does not serve every kind of game.
        return None
    if found.values and (found.result == "solved" or found.exploitability is not None):
        return Exact(found.values, None, found.best, None, found.exploitability)
    if found.result not in RESULTS.values():
        return None
    value = value_of(root, found.result)
    winner = game.sides[value < 0] if value else None
    return Exact((value, -value), winner, found.best, found.plies, None)


def first_moves(setup: Setup, seconds: float, threads: int) -> FirstMoves | None:
    """Search the first decision. If chance moves before it, it does so once, by the seed."""
    position = setup.root.after_chance(random.Random(setup.seed))
    if position.over:
        return None
    engine = setup.player.engine(position.game, setup.seed, threads)
    with contextlib.closing(engine):
        found = off_the_main_thread(
            lambda stop: engine.think(position, Limits(seconds), stop, thorough=True)
        )
    return FirstMoves(found.position, found.moves, found.nodes)


def with_proofs(first: FirstMoves, solve: Solve, seconds: float) -> FirstMoves:
    """Solve the position after each move, the best first, for as long as the time lasts."""
    deadline = WORK_CLOCK.now() + seconds
    sign = -1 if first.position.to_move else 1

    def proven(move: MoveValue) -> MoveValue:
        left = deadline - WORK_CLOCK.now()
        if move.result or left < 0.001:
            return move
        child = first.position.play_legal(move.move)
        result = solve(child, left).result
        if result not in RESULTS.values():
            return move
        value = sign * value_of(child, result)
        return MoveValue(move.move, float(value), RESULTS[value])

    return FirstMoves(first.position, best_first(map(proven, first.moves)), first.nodes)
