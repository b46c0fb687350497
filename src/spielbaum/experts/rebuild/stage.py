"""A stage of the search: short walks from the archive's games, until they bring nothing better."""

from typing import Any, NamedTuple

import numpy as np

from spielbaum.experts.rebuild.archive import Archive, offer, serve
from spielbaum.experts.rebuild.sheet import load, write_out
from spielbaum.experts.rebuild.walk import begin_walk, step
from spielbaum.games.morpion.rules import Morpion
from spielbaum.games.protocols import MOVE, State
from spielbaum.native import Record, blank, kernel, random_fraction
from spielbaum.searches.ledger import Ledger, is_time_to_pause, note
from spielbaum.searches.playouts import uniform_playout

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
    sheet: Record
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
    """If the archive is empty, the stage starts from the ledger's line."""
    for name, value in tuning._asdict().items():
        work.stage[name] = value
    work.stage.confined, work.stage.idle, work.stage.steps_left = confined, 0, 0


@kernel
def run_stage(game: Morpion, ledger: Ledger, work: Work) -> bool:
    """True once its patience is spent. Like any method, it also returns with a new best game."""
    sheet, stage = work.sheet, work.stage
    while True:
        before, is_news = sheet.key, False
        if stage.steps_left:
            step(game, sheet, ledger.rng, work.walk)
            stage.steps_left -= 1
            if sheet.key != before and sheet.length >= stage.floor:
                is_news = _keep(game, ledger, work)
        elif stage.idle < stage.patience:
            is_news = _begin_burst(game, ledger, work)
        else:
            return True
        ledger.tally.playouts += 1
        if is_news or is_time_to_pause(ledger):
            return False


@kernel
def _begin_burst(game: Any, ledger: Ledger, work: Work) -> bool:
    sheet, stage, archive, rng = work.sheet, work.stage, work.archive, ledger.rng
    if archive.head.used:
        entry = serve(archive, rng, stage.penalty)
        length = int(archive.entries[entry].length)
        load(game, sheet, ledger.root, rng, archive.games[entry], length)
    else:
        length = int(ledger.tally.length)
        if length == 0 and not stage.confined:  # By the game's own rules, in case it never ends.
            game.copy(work.state, ledger.root)
            length = uniform_playout(game, ledger, work.state, 0)
        load(game, sheet, ledger.root, rng, ledger.line, length)
    begin_walk(work.walk, stage.cold * (stage.hot / stage.cold) ** random_fraction(rng))
    stage.steps_left, stage.floor = stage.burst if sheet.length else 0, sheet.length - _WINDOW
    stage.idle += stage.burst
    return _keep(game, ledger, work)


@kernel
def _keep(game: Morpion, ledger: Ledger, work: Work) -> bool:
    """True if the game on the sheet is the best of the whole search."""
    sheet, stage, score = work.sheet, work.stage, int(ledger.root.played + work.sheet.length)
    offer(game, work.archive, sheet, stage.trunk_only)
    if sheet.length > stage.length:
        stage.idle, stage.length = 0, sheet.length
        write_out(sheet, stage.best)
    if stage.confined or score <= ledger.shelf.bar:
        return False
    ledger.tally.length = sheet.length
    write_out(sheet, ledger.line)
    return note(ledger, int(sheet.length), score, int(sheet.key))
