"""A stage of the search: short walks from the archive's games, until they bring nothing better."""

from typing import Any, NamedTuple

import numpy as np

from spielbaum.core.protocol import MOVE, State
from spielbaum.games.morpion.rules import Morpion
from spielbaum.native import Array, Record, blank, kernel, random_fraction
from spielbaum.searches.morpion.rebuild.archive import Archive, choose_entry, offer
from spielbaum.searches.morpion.rebuild.trial_board import begin_loading, finish_loading, write_out
from spielbaum.searches.morpion.rebuild.walk import forget_failures, step
from spielbaum.searches.puzzle.context import Context, is_time_to_pause, keep_game
from spielbaum.searches.puzzle.playouts import uniform_playout

_WINDOW = 20  # A game this far below the start of its walk is not archived.
# The archive's games are much alike, so a line that has failed rests for about so many steps, even
# if another walk has begun meanwhile.
_FAILURES_LAST = 20_000


class StageSettings(NamedTuple):
    cold: float
    hot: float
    penalty: float
    burst: int
    patience: int
    prerequisites_only: bool

    def shortened(self, burst_divisor: int, patience_divisor: int) -> "StageSettings":
        return self._replace(
            burst=-(-self.burst // burst_divisor), patience=-(-self.patience // patience_divisor)
        )


class StageWork(NamedTuple):
    board: Record
    archive: Archive
    walk: Record
    stage: Record
    state: State


def new_stage(longest: int) -> Record:
    return blank(
        **StageSettings.__annotations__,
        confined=np.bool_,  # Lines must stay on one grid, so a game may end before it is over.
        idle=np.int64,  # Steps since the best game.
        steps_left=np.int64,  # The current walk has so many steps to go.
        fewest_lines=np.int64,  # A shorter game is not archived.
        length=np.int64,
        best=(MOVE, longest),
    )


def begin_stage(work: StageWork, settings: StageSettings, *, confined: bool) -> None:
    """Set up a stage. If the archive is empty, it starts from the stage's `best`."""
    for name, value in settings._asdict().items():
        work.stage[name] = value
    work.stage.confined = confined
    work.stage.idle = work.stage.steps_left = 0


@kernel
def run_stage(game: Morpion, context: Context, work: StageWork) -> bool:
    """Carry the stage on until a pause or a new best game. Return True once it has stalled."""
    while not has_stalled(work.stage):
        if take_step(game, context, work) or is_time_to_pause(context):
            return False
    return True


@kernel
def has_stalled(stage: Record) -> bool:
    return bool(stage.steps_left == 0 and stage.idle >= stage.patience)


@kernel
def take_step(game: Morpion, context: Context, work: StageWork) -> bool:
    """Make a step of the walk, or begin the next walk. Return whether that gave a new best game."""
    board = work.board
    stage = work.stage
    before = board.key
    is_new_best = False
    if stage.steps_left:
        step(game, board, context.rng, work.walk)
        stage.steps_left -= 1
        if board.key != before and board.length >= stage.fewest_lines:
            is_new_best = _keep(game, context, work)
    else:
        is_new_best = _begin_next_walk(game, context, work)
    context.counters.playouts += 1
    return is_new_best


@kernel
def _begin_next_walk(game: Any, context: Context, work: StageWork) -> bool:
    """Load the game that the next walk begins from, and return whether it is a new best."""
    board = work.board
    stage = work.stage
    archive = work.archive
    rng = context.rng
    if archive.info.used:
        entry = choose_entry(archive, rng, stage.penalty)
        length = int(archive.entries[entry].length)
        begin_loading(board, context.root, archive.games[entry], length)
    elif stage.length > 0 or stage.confined:
        length = max(int(stage.length), 0)  # A checkpoint may hold -1 for no game.
        begin_loading(board, context.root, stage.best, length)
    else:  # A random game follows the game's own rules, in case it never ends.
        game.copy(work.state, context.root)
        length = uniform_playout(game, context, work.state, 0)
        begin_loading(board, context.root, context.line, length)
    finish_loading(game, board, rng, length)
    work.walk.temperature = stage.cold * (stage.hot / stage.cold) ** random_fraction(rng)
    if stage.idle % _FAILURES_LAST < stage.burst:
        forget_failures(work.walk)
    stage.steps_left = stage.burst if board.length else 0
    stage.fewest_lines = board.length - _WINDOW
    stage.idle += stage.burst
    return _keep(game, context, work)


@kernel
def walk_on_from(game: Morpion, context: Context, work: StageWork, lines: Array) -> bool:
    """Move the walk to another game, and return whether it is a new best."""
    begin_loading(work.board, context.root, lines, len(lines))
    finish_loading(game, work.board, context.rng, len(lines))
    return _keep(game, context, work)


@kernel
def _keep(game: Morpion, context: Context, work: StageWork) -> bool:
    """Offer the board's game to the archive, and return whether it is the search's best so far."""
    board = work.board
    stage = work.stage
    score = int(context.root.played + board.length)
    offer(game, work.archive, board, stage.prerequisites_only)
    if board.length > stage.length:
        stage.idle = 0
        stage.length = board.length
        write_out(board, stage.best)
    if stage.confined or score <= context.top_games.threshold:
        return False
    context.counters.length = board.length
    write_out(board, context.line)
    return keep_game(context, int(board.length), score, int(board.key))
