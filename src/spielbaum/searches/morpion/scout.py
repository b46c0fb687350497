"""The scout of `best` is `rebuild`, but some of its walks begin with a short cycle of `lend`.

The two walks take different ways from one game, and the archive keeps what either of them finds.
Together they reach a rich family of grids sooner than `rebuild` does alone.
"""

from typing import Any

from spielbaum.games.morpion.rules import Morpion
from spielbaum.native import kernel, random_fraction
from spielbaum.searches.morpion.lend.cycle import run_cycle
from spielbaum.searches.morpion.lend.turn import TurnWork, next_cycle
from spielbaum.searches.morpion.rebuild.method import Rebuild, RebuildSearcher
from spielbaum.searches.morpion.rebuild.stage import (
    StageSettings,
    StageWork,
    has_stalled,
    take_step,
    walk_on_from,
)
from spielbaum.searches.morpion.rebuild.trial_board import write_out
from spielbaum.searches.puzzle.context import Context, is_time_to_pause
from spielbaum.searches.puzzle.method import Searcher

_LENDING_SHARE = 0.3  # So many of the walks begin with a cycle.


class Scout(RebuildSearcher):
    for_touching = StageSettings(
        cold=0.9, hot=1.8, penalty=18.0, burst=3500, patience=2_000_000, prerequisites_only=False
    )
    for_disjoint = RebuildSearcher.for_disjoint._replace(burst=3500, patience=4_000_000)

    def __init__(self, method: Rebuild, game: Any, context: Context, turn: TurnWork) -> None:
        """The cycles take their settings and buffers from `turn`, which its owner saves."""
        self._turn = turn
        super().__init__(method, game, context)

    def _compile(self) -> None:
        Searcher.__init__(self, scout, self._game, self.context, self._stage_work, self._turn)


@kernel
def scout(game: Morpion, context: Context, work: StageWork, turn: TurnWork) -> bool:
    """Carry the stage on until a pause or a new best game. Return True once it has stalled."""
    stage = work.stage
    while not has_stalled(stage):
        if turn.cycle_work.cycle.phases:
            is_new_best = _continue_cycle(game, context, work, turn)
        else:
            is_new_best = take_step(game, context, work)
            if stage.steps_left == stage.burst and not stage.confined:
                _perhaps_begin_cycle(game, context, work, turn)
        if is_new_best or is_time_to_pause(context):
            return False
    return True


@kernel
def _perhaps_begin_cycle(game: Morpion, context: Context, work: StageWork, turn: TurnWork) -> None:
    if random_fraction(context.rng) < _LENDING_SHARE:
        write_out(work.board, turn.current.moves)
        turn.current.length = work.board.length
        turn.turn.is_new = False
        next_cycle(game, turn, context.rng)


@kernel
def _continue_cycle(game: Morpion, context: Context, work: StageWork, turn: TurnWork) -> bool:
    """Carry the cycle on, and return whether its result is a new best game."""
    cycle = turn.cycle_work.cycle
    if not run_cycle(game, context, turn.cycle_work):
        return False
    cycle.phases = 0
    if cycle.length < max(work.stage.fewest_lines, 1):
        return False
    return walk_on_from(game, context, work, cycle.game[: cycle.length])
