"""Training the players that learn."""

import contextlib
import dataclasses
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from spielbaum import catalog
from spielbaum.api.positions import GameName
from spielbaum.arena.external_players import any_player
from spielbaum.core.game import Game
from spielbaum.native import working_on
from spielbaum.nnue.network import require_learnable
from spielbaum.parallel import ClusterName, open_executor
from spielbaum.parallel.executor import Executor
from spielbaum.parallel.threads import ignore, off_the_main_thread
from spielbaum.play.agents import Agent
from spielbaum.players.fh2002.player import Fh2002
from spielbaum.players.learner import Learner
from spielbaum.searches.player import Limits
from spielbaum.support.errors import InputError
from spielbaum.support.extras import require_extra
from spielbaum.support.files import FileName
from spielbaum.support.folders import make_folder
from spielbaum.support.locks import locked
from spielbaum.support.options import COUNT, Duration, parse_settings, require
from spielbaum.support.seeds import choose_seed
from spielbaum.training.learner_trainer import LearnerTrainer, Training
from spielbaum.training.network_trainer import NetworkTrainer
from spielbaum.training.recipe import NetRecipe
from spielbaum.training.rounds import NetworkTraining
from spielbaum.training.sparring import SparringPartner

OPPONENT_SECONDS = 0.01


def train(
    game: GameName,
    learner: str,
    *,
    games: int | None = None,
    store: FileName | None = None,
    vs: catalog.Spec | None = None,
    side: str | None = None,
    time: float | str | None = None,
    seed: int | None = None,
    threads: int | None = None,
    cluster: ClusterName = None,
    progress: Callable[[Any], None] | None = None,
) -> Training | NetworkTraining:
    """Let `net`, `fh2002` or `matchbox` play and learn: `games` times, or until Ctrl-C.

    A network plays itself for `time`, on all `threads` or on a `cluster`. With no `store`, `best`
    gets it once it is shown stronger. For the others the opponent `vs` is a player or `self`, and
    `time` is for its move. By default Fh2002 plays itself, and matchboxes meet a perfect player who
    slips once in ten moves. Ctrl-C raises `Interrupted` with the result.
    """
    game = catalog.game(game)
    seed = choose_seed(seed)
    games = require("games", games, COUNT)
    name, _, settings = learner.partition(":")
    if name.strip().lower() == NetRecipe.name:
        if vs not in (None, "self") or side:
            raise InputError("A network plays itself, on all sides. Leave out `vs` and `side`.")
        recipe = NetRecipe().configured(parse_settings(settings))
        if seconds := require("time", time, Duration()):
            if recipe.time:
                raise InputError("The training's time is given twice.")
            recipe = dataclasses.replace(recipe, time=seconds)
        with working_on(game, learner), open_executor(threads, cluster) as executor:
            return _train_network(game, recipe, games, store, seed, executor, progress or ignore)
    if cluster is not None:
        raise InputError("Only `net` trains on a cluster.")
    return _train_player(game, learner, games, store, vs, side, time, seed, progress or ignore)


def _train_network(
    game: Game,
    recipe: NetRecipe,
    games: int | None,
    store: FileName | None,
    seed: int,
    executor: Executor,
    progress: Callable[[NetworkTraining], None],
) -> NetworkTraining:
    require_extra("training", "Training a network")
    require_learnable(game)  # It precedes the making of any file.
    path = Path(store) if store else game.knowledge_file(recipe.name, ".net")
    if not store:
        make_folder(path.parent)
    with locked(path, "a training"):
        trainer = NetworkTrainer(game, recipe, path, executor, seed, may_become_best=not store)
        return off_the_main_thread(
            lambda stop: trainer.run(games, stop), tick=lambda: progress(trainer.standing())
        )


def _train_player(
    game: Game,
    learner: str,
    games: int | None,
    store: FileName | None,
    vs: catalog.Spec | None,
    side: str | None,
    time: float | str | None,
    seed: int,
    progress: Callable[[Training], None],
) -> Training:
    player = catalog.player(learner, game)
    seconds = require("time", time, Duration())
    if not isinstance(player, Learner) or (isinstance(player, Fh2002) and player.level):
        raise InputError(f"{player} does not learn. Train net, matchbox, or fh2002 with no level.")
    if store:
        player = dataclasses.replace(player, store=os.fspath(store))
    is_self_play = vs == "self" or (vs is None and isinstance(player, Fh2002))
    if is_self_play and side:
        raise InputError("In self-play the learner takes both sides. Name an opponent with --vs.")
    own_side = game.read_side(side) if side else None
    rival = any_player(vs, game) if vs and not is_self_play else None
    with working_on(game, learner, *filter(None, [rival])), contextlib.ExitStack() as cleanup:
        trainee = cleanup.enter_context(contextlib.closing(player.learning().engine(game, seed)))
        opponent = None
        if not is_self_play:
            engine = rival.engine(game, seed) if rival else SparringPartner(game, seed)
            cleanup.callback(engine.close)
            limits = rival.limits(seconds or OPPONENT_SECONDS) if rival else Limits()
            opponent = Agent(engine, limits, str(rival or "the sparring partner"))
        trainer = LearnerTrainer(game, player.name, trainee, opponent, own_side, games, seed)
        return off_the_main_thread(lambda stop: trainer.run(stop, progress))
