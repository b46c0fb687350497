"""Analysing a position, and reviewing a whole game."""

import contextlib
import dataclasses
import logging
import random
from collections.abc import Callable
from pathlib import Path

from spielbaum import catalog
from spielbaum.analysis.analyst import new_analyst
from spielbaum.analysis.review import (
    SECONDS_A_MOVE,
    Review,
    ReviewedMove,
    require_reviewable,
    require_room_for_a_review,
    review_backwards,
)
from spielbaum.analysis.trees.choosing import tree_of
from spielbaum.analysis.trees.picture import SearchTree
from spielbaum.api.positions import GameName, as_position
from spielbaum.api.saving import run_and_save
from spielbaum.arena.external_players import any_player
from spielbaum.core.game import Position
from spielbaum.formats.pictures import require_picture
from spielbaum.formats.record import GameRecord
from spielbaum.formats.verdict import read_legal
from spielbaum.native import StopFlag, working_on
from spielbaum.parallel.threads import off_the_main_thread
from spielbaum.players.learner import InstantPlayer
from spielbaum.players.random import RandomPlayer
from spielbaum.searches.player import Analysis
from spielbaum.support.errors import InputError
from spielbaum.support.files import FileName
from spielbaum.support.machine import thread_count
from spielbaum.support.options import Duration, require
from spielbaum.support.seeds import choose_seed

log = logging.getLogger("spielbaum")


@dataclasses.dataclass(frozen=True, repr=False)
class DrawnAnalysis(Analysis):
    """An analysis with a picture of its search."""

    tree: SearchTree = dataclasses.field(kw_only=True)

    def save(self, file: FileName) -> None:
        self.tree.save(file)

    def _repr_svg_(self) -> str:
        return self.tree.svg()


def analyse(
    game: GameName | Position,
    player: catalog.Spec = "best",
    *,
    time: float | str | None = None,
    tree: bool | FileName = False,
    seed: int | None = None,
    threads: int | None = None,
    progress: Callable[[Analysis], None] | None = None,
) -> Analysis:
    """Value every move, and find the expected line. Ctrl-C raises `Interrupted` with them.

    Where chance is to move, it moves first, by the `seed`. With `tree`, the result has a picture
    of the search as its `tree`. If that argument names a file, the picture is saved there too.
    """
    file = None if isinstance(tree, bool) else tree
    if file is not None:
        require_picture(Path(file))
    root = as_position(game)
    chosen = any_player(player, root.game)
    limits = chosen.limits(require("time", time, Duration()))
    seed = choose_seed(seed)
    if root.awaits_chance:
        log.warning("Chance moves first, by the seed %d. To choose, give its moves too.", seed)
        root = root.after_chance(random.Random(seed))
    root.require_running()
    with working_on(root.game, player):
        engine = new_analyst(chosen, root.game, limits, seed, thread_count(threads))

    def think(stop: StopFlag) -> Analysis:
        return engine.think(root, limits, stop, thorough=True, report=progress)

    def think_and_draw(stop: StopFlag) -> DrawnAnalysis:
        found = think(stop)
        parts = {each.name: getattr(found, each.name) for each in dataclasses.fields(found)}
        return DrawnAnalysis(**parts, tree=tree_of(chosen, engine, found))

    with contextlib.closing(engine), working_on(root.game, player):
        if tree:
            return run_and_save(lambda: off_the_main_thread(think_and_draw), file)
        return off_the_main_thread(think)


def review(
    file: FileName | Position,
    player: catalog.Spec = "best",
    *,
    time: float | str | None = None,
    game: GameName | None = None,
    out: FileName | None = None,
    seed: int | None = None,
    threads: int | None = None,
    progress: Callable[[ReviewedMove], None] | None = None,
) -> Review:
    """Judge each move of a file's main line, or of the game that has led to a position.

    `time` is for one move. `out` gets the game with its review. Ctrl-C saves the review of the
    last moves, and raises `Interrupted`, which holds it.
    """
    if isinstance(file, Position):
        end = file
        record = GameRecord.of(file)
    else:
        end, record = read_legal(Path(file), catalog.game(game) if game else None)
    catalog.require_players(end.game)
    require_reviewable(end)
    chosen = any_player(player, end.game)
    if isinstance(chosen, InstantPlayer | RandomPlayer):
        raise InputError(
            f"{chosen.name} gives moves no values. A review needs a player that searches."
        )
    limits = chosen.limits(require("time", time, Duration()) or SECONDS_A_MOVE)
    if out is not None:
        require_room_for_a_review(Path(out))
    with working_on(end.game, player):
        analyst = new_analyst(chosen, end.game, limits, choose_seed(seed), thread_count(threads))

    def work(stop: StopFlag) -> Review:
        moves = []
        for each in review_backwards(end, analyst, limits, stop):
            moves.append(each)
            if progress:
                progress(each)
        return Review(end, tuple(reversed(moves)), record)

    with contextlib.closing(analyst), working_on(end.game, player):
        return run_and_save(lambda: off_the_main_thread(work), out)
