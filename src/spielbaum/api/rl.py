"""Games for reinforcement learning with other people's tools."""

import dataclasses
from collections.abc import Callable
from pathlib import Path
from typing import Any

from spielbaum import catalog
from spielbaum.api.matches import GAMES, executor_for
from spielbaum.api.positions import GameName, as_position
from spielbaum.api.saving import run_and_save
from spielbaum.arena.match import WorkDone
from spielbaum.core.actions import actions_of
from spielbaum.core.game import Position
from spielbaum.native import Array, working_on
from spielbaum.parallel.threads import ignore
from spielbaum.play.referee import move_limit
from spielbaum.rl.batch import Batch
from spielbaum.rl.encoding import reader_of
from spielbaum.rl.function_evaluator import FunctionPlayer
from spielbaum.rl.selfplay import SelfPlay, SelfPlaySettings, play_itself
from spielbaum.searches.mcts.player import Mcts
from spielbaum.searches.player import Player
from spielbaum.support.errors import InputError
from spielbaum.support.extras import require_extra
from spielbaum.support.files import FileName, require_writable
from spielbaum.support.machine import require_memory, thread_count
from spielbaum.support.options import COUNT, Duration, Number, require
from spielbaum.support.seeds import choose_seed

MOST_GAMES_AT_ONCE = 2**24
_SECONDS_A_MOVE = 0.01
_USUAL_LENGTH = 20  # Self-play is refused if games this short would not fit the memory.


def env(game: GameName, *, render_mode: str | None = None, max_moves: int | None = None) -> Any:
    """Return a PettingZoo `AECEnv`, or for a puzzle a Gymnasium `Env`.

    A game is truncated after `max_moves`. `render_mode` is `ansi`, `human` or `rgb_array`.
    """
    require_extra("rl", "An environment")
    from spielbaum.rl.puzzle_env import PuzzleEnv
    from spielbaum.rl.turns_env import TurnsEnv

    chosen = catalog.game(game)
    chosen.begin().require_running()
    kind = PuzzleEnv if chosen.traits.side_count == 1 else TurnsEnv
    with working_on(chosen):
        return kind(chosen, move_limit(chosen, max_moves), render_mode)


def batch(
    game: GameName,
    size: int,
    *,
    seed: int | None = None,
    max_moves: int | None = None,
    threads: int | None = None,
) -> Batch:
    """Return so many games at once, with `observations`, `legal`, `to_move` and `step(actions)`.

    Chance moves by itself, and a game that ends, or reaches `max_moves`, begins again at once.
    """
    chosen = catalog.game(game)
    chosen.begin().require_running()
    size = require("size", str(size), Number(1, MOST_GAMES_AT_ONCE))
    with working_on(chosen):
        return Batch(chosen, size, move_limit(chosen, max_moves), seed, thread_count(threads))


def puct(
    function: Callable[[Array], Any],
    *,
    nodes: int | None = None,
    time: float | str | None = None,
    exploration: float | None = None,
    name: str = "puct",
) -> Player:
    """Return a player that searches by PUCT in compiled code, and asks a function of yours.

    That is given an array of observations. It returns their values from -1 to 1, each for the
    side to move, or a pair: each one's priors for the actions, and the values.
    """
    return FunctionPlayer(
        nodes=require("nodes", nodes, COUNT),
        time=require("time", time, Duration()),
        exploration=require("exploration", exploration, Number(0.0, 10.0)),
        function=function,
        label=name,
    )


def selfplay(
    game: GameName | Position,
    player: catalog.Spec = "mcts",
    *,
    games: int = 100,
    time: float | str | None = None,
    out: FileName | None = None,
    sampled_moves: int = 8,
    max_moves: int | None = None,
    seed: int | None = None,
    threads: int | None = None,
    progress: Callable[[WorkDone], None] | None = None,
) -> SelfPlay:
    """Let a player play itself, and return each decision's observation, policy and final payoff.

    `time` is for a move, by default 10 ms. The first `sampled_moves` of a game are drawn from the
    policy. `out` is an `.npz` file. Ctrl-C saves the games so far, and raises `Interrupted`.
    """
    root = as_position(game)
    chosen = catalog.player(player, root.game)
    if isinstance(chosen, Mcts):  # A move from the book has no visits to make a policy of.
        chosen = dataclasses.replace(chosen, book=False)
    root.require_running()
    if root.has_secrets and root.history:
        raise InputError("A game with hidden information is played from its start.")
    games = require("games", games, GAMES)
    settings = SelfPlaySettings(
        root,
        chosen,
        chosen.limits(require("time", time, Duration()) or _SECONDS_A_MOVE),
        require("sampled-moves", sampled_moves, Number(0, 10**6)),
        move_limit(root.game, max_moves),
        choose_seed(seed),
    )
    if out is not None:
        require_writable(Path(out), ".npz")
    with executor_for(root.game, [chosen], games, threads, None) as executor:
        row_bytes = 4 * reader_of(root.game).length + 5 * actions_of(root.game.rules).size
        require_memory(2 * games * _USUAL_LENGTH * row_bytes)
        return run_and_save(lambda: play_itself(settings, games, executor, progress or ignore), out)
