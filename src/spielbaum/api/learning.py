"""Training the players that learn."""

import contextlib
import dataclasses
import os
from collections.abc import Callable

from spielbaum import catalog
from spielbaum.api.positions import GameName
from spielbaum.arena.outside import any_player
from spielbaum.experts.fh2002.player import Fh2002
from spielbaum.experts.learner import Learner
from spielbaum.runs.threads import choose_seed, ignore, off_the_main_thread
from spielbaum.searches.player import Limits, Thinker
from spielbaum.support.errors import InputError
from spielbaum.support.files import FileName
from spielbaum.support.options import COUNT, Duration, require
from spielbaum.training.lessons import Course, Training
from spielbaum.training.sparring import SparringPartner

RIVAL_SECONDS = 0.01


def train(
    game: GameName,
    learner: str,
    *,
    games: int | None = None,
    store: FileName | None = None,
    vs: str | None = None,
    side: str | None = None,
    time: float | str | None = None,
    seed: int | None = None,
    progress: Callable[[Training], None] | None = None,
) -> Training:
    """Let `fh2002` or `matchbox` play and learn: `games` times, or until Ctrl-C.

    The opponent `vs` is a player or `self`. By default Fh2002 plays itself, and matchboxes meet a
    perfect player who slips once in ten moves. Ctrl-C raises `Interrupted` with the result.
    """
    rules, seed, games = catalog.game(game), choose_seed(seed), require("games", games, COUNT)
    player, seconds = catalog.player(learner, rules), require("time", time, Duration())
    if not isinstance(player, Learner) or (isinstance(player, Fh2002) and player.level):
        raise InputError(f"{player} does not learn. Train fh2002, with no level, or matchbox.")
    if store:
        player = dataclasses.replace(player, store=os.fspath(store))
    alone = vs == "self" or (vs is None and isinstance(player, Fh2002))
    if alone and side:
        raise InputError("In self-play the learner takes both sides. Name an opponent with --vs.")
    own = rules.read_side(side) if side else None
    other = any_player(vs, rules) if vs and not alone else None
    with contextlib.ExitStack() as cleanup:
        pupil = cleanup.enter_context(contextlib.closing(player.learning().thinker(rules, seed)))
        rival: Thinker | None = None
        if not alone:
            rival = other.thinker(rules, seed) if other else SparringPartner(rules, seed)
            cleanup.callback(rival.close)
        limits = other.limits(seconds or RIVAL_SECONDS) if other else Limits()
        course = Course(rules, player.name, pupil, rival, limits, own, games, seed)
        return off_the_main_thread(lambda stop: course.run(stop, progress or ignore))
