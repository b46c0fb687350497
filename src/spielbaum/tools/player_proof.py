"""Let a player prove a position's result, and test its word as far as our own solver can."""

import dataclasses
import math
from collections.abc import Callable

from spielbaum.core.game import Position
from spielbaum.native import StopFlag, working_on
from spielbaum.parallel.threads import ignore, off_the_main_thread
from spielbaum.searches.player import Engine, Limits, Player
from spielbaum.support.errors import GameError
from spielbaum.tools.confirmation import seconds_to_confirm
from spielbaum.tools.solution import INTERRUPTED, OUT_OF_TIME, Settings, Solution, value_of

Solver = Callable[[Position, Settings], Solution]


def proof_by(player: Player, root: Position, settings: Settings, solver: Solver) -> Solution:
    """Return what the player proves. Raise a `GameError` if the solver finds otherwise."""
    with working_on(root.game, player):
        engine = player.engine(root.game, settings.seed, settings.threads)
    seconds = None if math.isinf(settings.seconds) else settings.seconds
    limits = Limits(seconds).within(player.own_limits())
    try:
        claim = off_the_main_thread(lambda stop: _claim(engine, root, limits, settings, stop))
    finally:
        engine.close()
    if claim.best is None:
        return claim
    brief = dataclasses.replace(settings, seconds=seconds_to_confirm(claim), progress=ignore)
    for position in (root.play_legal(claim.best), root):
        truth = solver(position, brief)
        if truth.result == "unknown":
            reason = f"This rests on the word of {player}, since it takes too long to confirm."
            return dataclasses.replace(claim, reason=reason)
        if value_of(position, truth.result) != value_of(root, claim.result):
            raise GameError(
                f"{player} has proven a {claim.result} by the move {claim.best}, which is wrong. "
                "`spielbaum check` can find a small case."
            )
    return claim


def _claim(
    engine: Engine, root: Position, limits: Limits, settings: Settings, stop: StopFlag
) -> Solution:
    found = engine.think(root, limits, stop, report=settings.progress)
    effort = found.depth, found.nodes, found.seconds
    if found.result:
        return Solution(found.result, found.best, *effort)
    is_late = found.seconds >= settings.seconds
    reason = OUT_OF_TIME if is_late else "The player has ended its search without a proof."
    return Solution("unknown", None, *effort, reason=INTERRUPTED if stop else reason)
