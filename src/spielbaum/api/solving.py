"""Proving a position's result, or a puzzle's best score."""

import contextlib
from collections.abc import Callable
from pathlib import Path

from spielbaum.api.positions import GameName, as_position
from spielbaum.core.game import Game, Position
from spielbaum.native import working_on
from spielbaum.nnue.files import shipped
from spielbaum.nnue.network import Network
from spielbaum.nnue.option import NetworkKind, network_for
from spielbaum.parallel.threads import ignore
from spielbaum.searches.player import Analysis
from spielbaum.searches.solve.solver import can_use_a_network
from spielbaum.support.errors import InputError
from spielbaum.support.files import FileName, require_writable
from spielbaum.support.locks import locked
from spielbaum.support.machine import default_memory, thread_count
from spielbaum.support.options import Duration, Size, require
from spielbaum.support.seeds import choose_seed
from spielbaum.tools.confirmation import confirmed_solution
from spielbaum.tools.solving import Settings, Solution, solution_of

SOLVE_SECONDS = 30.0
SOLVE_MEMORY = "256MB"


def solve(
    game: GameName | Position,
    *,
    time: float | str = SOLVE_SECONDS,
    memory: int | str = SOLVE_MEMORY,
    net: FileName | None = None,
    checkpoint: FileName | None = None,
    seed: int | None = None,
    threads: int | None = None,
    progress: Callable[[Analysis], None] | None = None,
) -> Solution:
    """Return the result with perfect play, or `unknown` if the time does not suffice to prove it.

    In a game of bounded length, its shipped network or the one in the file `net` orders the moves.
    In `meta`, the file `checkpoint` keeps the proofs from one run to the next.
    """
    root = as_position(game)
    size = require("memory", memory, Size())
    settings = Settings(
        seconds=require("time", time, Duration()),
        memory=default_memory(size) if memory == SOLVE_MEMORY else size,
        seed=choose_seed(seed),
        threads=thread_count(threads),
        network=None if root.over else _network(root.game, net),
        checkpoint=None if root.over or checkpoint is None else _checkpoint(root.game, checkpoint),
        progress=progress or ignore,
    )
    file = settings.checkpoint
    with working_on(root.game), locked(file, "a solver") if file else contextlib.nullcontext():
        return (solution_of if root.game.is_built_in else confirmed_solution)(root, settings)


def _network(game: Game, file: FileName | None) -> Network | None:
    if game.traits.side_count > 1 and can_use_a_network(game):
        named = network_for(game, NetworkKind().parse_typed(str(file))) if file else None
        return named or shipped(game)
    if file:
        raise InputError(f"A network cannot help to solve {game}: it has no short max_length.")
    return None


def _checkpoint(game: Game, file: FileName) -> Path:
    if not (shipped(game) and can_use_a_network(game)):
        raise InputError(f"A checkpoint can keep only proofs for meta, not for {game}.")
    require_writable(Path(file))
    return Path(file)
