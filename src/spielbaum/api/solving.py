"""Proving a position's result, or a puzzle's best score."""

import contextlib
import dataclasses
import logging
import math
from collections.abc import Callable
from pathlib import Path

from spielbaum import catalog
from spielbaum.api.positions import GameName, as_position
from spielbaum.core.game import Game, Position
from spielbaum.native import working_on
from spielbaum.nnue.files import shipped
from spielbaum.nnue.network import Network
from spielbaum.nnue.option import NetworkKind, network_for
from spielbaum.parallel.threads import ignore
from spielbaum.searches.graph.files import PROGRESS, TableFolder
from spielbaum.searches.graph.value_solver import EXPLOITABILITY
from spielbaum.searches.player import Analysis, Player
from spielbaum.searches.solve.solver import can_use_a_network
from spielbaum.support.errors import InputError
from spielbaum.support.files import FileName, require_writable
from spielbaum.support.folders import make_folder
from spielbaum.support.locks import locked
from spielbaum.support.machine import default_memory, thread_count
from spielbaum.support.options import Duration, Number, Size, require
from spielbaum.support.seeds import choose_seed
from spielbaum.tools.confirmation import confirmed_solution
from spielbaum.tools.player_proof import proof_by
from spielbaum.tools.solution import Settings, Solution
from spielbaum.tools.solving import solution_of
from spielbaum.tools.value_proof import values_of

SOLVE_SECONDS = 30.0
SOLVE_MEMORY = "256MB"
log = logging.getLogger("spielbaum")


def solve(
    game: GameName | Position,
    *,
    time: float | str = SOLVE_SECONDS,
    memory: int | str = SOLVE_MEMORY,
    net: FileName | None = None,
    checkpoint: FileName | None = None,
    table: FileName | None = None,
    seed: int | None = None,
    threads: int | None = None,
    progress: Callable[[Analysis], None] | None = None,
    exploitability: float | None = None,
    player: catalog.Spec | None = None,
) -> Solution:
    """Return the result with perfect play, or `unknown` with the `reason` that has stopped it.

    In a game of bounded length, its shipped network or the one in the file `net` orders the moves.
    In `meta`, the file `checkpoint` keeps the proofs from one run to the next. The folder `table`
    gets the result of every position that can follow, and until then the work so far.
    A `player`, such as one of your own, may do the proving in the place of our solver.

    A game with chance, payoffs or hidden information gets `values`. Where anything is hidden, a
    strategy is improved until it has this `exploitability`.
    """
    root = as_position(game)
    if table is not None and (net or checkpoint):
        raise InputError("A table is made without a network and without a checkpoint.")
    if player is not None and (net or checkpoint or table):
        raise InputError("A player proves by itself, without a network, a checkpoint or a table.")
    prover = None if player is None else _prover(player, root.game)
    traits = root.game.traits
    if exploitability is not None and not traits.has_hidden_information:
        raise InputError(f"{root.game} hides nothing, so it has no exploitability.")
    target = require("exploitability", exploitability, Number(0.0, 1e15))
    size = require("memory", memory, Size())
    settings = Settings(
        seconds=require("time", time, Duration()) or math.inf,
        memory=default_memory(size) if memory == SOLVE_MEMORY else size,
        seed=choose_seed(seed),
        threads=thread_count(threads),
        network=None if root.over else _network(root.game, net),
        checkpoint=None if root.over or checkpoint is None else _checkpoint(root.game, checkpoint),
        table=None if root.over or table is None else _table_folder(root.game, table),
        progress=progress or ignore,
    )
    file = settings.checkpoint or settings.table
    with working_on(root.game), locked(file, "a solver") if file else contextlib.nullcontext():
        if traits.has_players and not traits.is_combinatorial:
            return values_of(root, settings, EXPLOITABILITY if target is None else target)
        solver = solution_of if root.game.is_built_in else confirmed_solution
        if prover and not root.over:
            return proof_by(prover, root, settings, solver)
        return _stored(solver(root, settings), root, settings.table)


def _prover(spec: catalog.Spec, game: Game) -> Player:
    if not game.traits.is_combinatorial:
        raise InputError(f"A player proves wins in a game of pure skill for two, unlike {game}.")
    return catalog.player(spec, game)


def _stored(solution: Solution, root: Position, folder: Path | None) -> Solution:
    """Write a solution's new table. A full disk must not hide the verdict."""
    if folder and solution._table:
        try:
            TableFolder(folder, root.game).write(solution._table, root)
        except InputError as error:
            log.warning("%s", error)
            solution = dataclasses.replace(solution, failure=str(error))
    return dataclasses.replace(solution, _table=None)


def _table_folder(game: Game, name: FileName) -> Path:
    if not game.traits.has_players:
        raise InputError(f"A table is for a game of two players or with chance, unlike {game}.")
    folder = make_folder(Path(name))
    require_writable(folder / PROGRESS)
    return folder


def _network(game: Game, file: FileName | None) -> Network | None:
    if game.traits.is_combinatorial and can_use_a_network(game):
        named = network_for(game, NetworkKind().parse_typed(str(file))) if file else None
        return named or shipped(game)
    if file:
        raise InputError(
            f"A network cannot help to solve {game}. That takes two sides, no chance, nothing "
            "hidden and a short max_length."
        )
    return None


def _checkpoint(game: Game, file: FileName) -> Path:
    if not (shipped(game) and can_use_a_network(game)):
        raise InputError(f"A checkpoint can keep only proofs for meta, not for {game}.")
    require_writable(Path(file))
    return Path(file)
