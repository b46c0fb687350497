"""A stage of the search: short walks from the archive's games, until they bring nothing better."""

from typing import Any, NamedTuple

import numpy as np

from spielbaum.core.protocol import MOVE, State
from spielbaum.games.morpion.rules import Morpion
from spielbaum.native import Record, blank, kernel, random_fraction
from spielbaum.searches.morpion.rebuild.archive import Archive, offer, serve
from spielbaum.searches.morpion.rebuild.trial_board import load, write_out
from spielbaum.searches.morpion.rebuild.walk import begin_walk, step
from spielbaum.searches.puzzle.context import Context, is_time_to_pause, keep_game
from spielbaum.searches.puzzle.playouts import uniform_playout

_WINDOW = 20  # A game this far below the start of its walk is not archived.


class Tuning(NamedTuple):
    cold: float
    hot: float
    penalty: float
    burst: int
    patience: int
    trunk_only: bool

    def briefer(self, walks: int, patience: int) -> "Tuning":
        return self._replace(burst=-(-self.burst // walks), patience=-(-self.patience // patience))


class Work(NamedTuple):
    board: Record
    archive: Archive
    walk: Record
    stage: Record
    state: State


def new_stage(longest: int) -> Record:
    return blank(
        **{name: np.dtype(kind) for name, kind in Tuning.__annotations__.items()},
        confined=np.bool_,  # Then games end before they are over.
        idle=np.int64,  # Steps since the best game.
        steps_left=np.int64,  # Of this walk.
        floor=np.int64,
        length=np.int64,
        best=(MOVE, longest),
    )


def begin_stage(work: Work, tuning: Tuning, *, confined: bool) -> None:
    """If the archive is empty, the stage starts from the context's line."""
    for name, value in tuning._asdict().items():
        work.stage[name] = value
    work.stage.confined, work.stage.idle, work.stage.steps_left = confined, 0, 0


@kernel
def run_stage(game: Morpion, context: Context, work: Work) -> bool:
    """True once its patience is spent. Like any method, it also returns with a new best game."""
    board, stage = work.board, work.stage
    while True:
        before, is_news = board.key, False
        if stage.steps_left:
            step(game, board, context.rng, work.walk)
            stage.steps_left -= 1
            if board.key != before and board.length >= stage.floor:
                is_news = _keep(game, context, work)
        elif stage.idle < stage.patience:
            is_news = _begin_burst(game, context, work)
        else:
            return True
        context.counters.playouts += 1
        if is_news or is_time_to_pause(context):
            return False


@kernel
def _begin_burst(game: Any, context: Context, work: Work) -> bool:
    board, stage, archive, rng = work.board, work.stage, work.archive, context.rng
    if archive.head.used:
        entry = serve(archive, rng, stage.penalty)
        length = int(archive.entries[entry].length)
        load(game, board, context.root, rng, archive.games[entry], length)
    else:
        length = int(context.counters.length)
        if length == 0 and not stage.confined:  # By the game's own rules, in case it never ends.
            game.copy(work.state, context.root)
            length = uniform_playout(game, context, work.state, 0)
        load(game, board, context.root, rng, context.line, length)
    begin_walk(work.walk, stage.cold * (stage.hot / stage.cold) ** random_fraction(rng))
    stage.steps_left, stage.floor = stage.burst if board.length else 0, board.length - _WINDOW
    stage.idle += stage.burst
    return _keep(game, context, work)


@kernel
def _keep(game: Morpion, context: Context, work: Work) -> bool:
    """True if the game on the trial board is the best of the whole search."""
    board, stage, score = work.board, work.stage, int(context.root.played + work.board.length)
    offer(game, work.archive, board, stage.trunk_only)
    if board.length > stage.length:
        stage.idle, stage.length = 0, board.length
        write_out(board, stage.best)
    if stage.confined or score <= context.top_games.bar:
        return False
    context.counters.length = board.length
    write_out(board, context.line)
    return keep_game(context, int(board.length), score, int(board.key))
