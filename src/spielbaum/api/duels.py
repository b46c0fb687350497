"""Analysing, solving and playing two-player games."""

import contextlib
import os
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from spielbaum import catalog
from spielbaum.api.positions import GameName, as_position
from spielbaum.arena import codingame
from spielbaum.arena.match import Fixture, Match, MatchResult
from spielbaum.arena.outside import CodinGameBot, any_player
from spielbaum.arena.rating import Sprt
from spielbaum.arena.table import Terms
from spielbaum.games.position import RESULTS, Position
from spielbaum.native import StopFlag
from spielbaum.networks.choice import NetworkKind, network_for
from spielbaum.networks.files import shipped
from spielbaum.parallel.crew import ClusterName, assemble
from spielbaum.parallel.threads import ignore, off_the_main_thread
from spielbaum.records.openings import read_openings
from spielbaum.searches.player import Analysis, Limits
from spielbaum.searches.solver import can_be_guided, new_solver
from spielbaum.support.errors import InputError
from spielbaum.support.files import FileName, require_writable
from spielbaum.support.folders import make_folder, new_data_file
from spielbaum.support.machine import require_memory, thread_count
from spielbaum.support.options import Duration, Number, Size, require
from spielbaum.support.seeds import choose_seed
from spielbaum.support.units import parse_size

MOST_GAMES = 1_000_000
SOLVE_SECONDS = 30.0


def analyse(
    game: GameName | Position,
    player: str = "best",
    *,
    time: float | str | None = None,
    seed: int | None = None,
    threads: int | None = None,
    progress: Callable[[Analysis], None] | None = None,
) -> Analysis:
    """Every move's value, and the expected line. Ctrl-C raises `Interrupted`, which holds them."""
    root = as_position(game)
    chosen = any_player(player, root.game)
    limits = chosen.limits(require("time", time, Duration()))
    root.require_running()
    thinker = chosen.thinker(root.game, choose_seed(seed), thread_count(threads))
    with contextlib.closing(thinker):
        return off_the_main_thread(
            lambda stop: thinker.think(root, limits, stop, thorough=True, report=progress)
        )


@dataclass(frozen=True)
class Solution:
    result: str
    """`win`, `draw` or `loss` for the side to move, or `unknown`."""
    best: str | None
    """A move that achieves the result. None if that is unknown, or the game is over."""
    depth: int = 0
    nodes: int = 0
    seconds: float = 0.0


def solve(
    game: GameName | Position,
    *,
    time: float | str = SOLVE_SECONDS,
    memory: str = "256MB",
    net: FileName | None = None,
    seed: int | None = None,
    threads: int | None = None,
    progress: Callable[[Analysis], None] | None = None,
) -> Solution:
    """The result with perfect play, or `unknown` if the time does not suffice to prove it.

    In a game of bounded length, its shipped network or the one in the file `net` orders the moves.
    """
    root, limits = as_position(game), Limits(require("time", time, Duration()))
    catalog.require_two_players(root.game)
    size, seed, threads = (
        require("memory", memory, Size()),
        choose_seed(seed),
        thread_count(threads),
    )
    if root.over:
        return Solution(RESULTS[round(2 * root.points(root.to_move)) - 1], None)
    if net and not can_be_guided(root.game):
        raise InputError(f"A network cannot help to solve {root.game}: it has no short max_length.")
    network = (
        network_for(root.game, NetworkKind().parse_typed(str(net))) if net else shipped(root.game)
    )
    solver = new_solver(root.game, network, size, seed, threads)

    def work(stop: StopFlag) -> Solution:
        found = solver.think(root, limits, stop, report=progress)
        best = None if solver.verdict == "unknown" else found.best
        return Solution(solver.verdict, best, found.depth, found.nodes, found.seconds)

    return off_the_main_thread(work)


def match(
    game: GameName | Position,
    a: str,
    b: str,
    *,
    games: int = 100,
    time: float | str | None = None,
    opening_moves: int | None = None,
    openings: FileName | Iterable[str] = (),
    max_moves: int = 1000,
    sprt: Sequence[float | str] | None = None,
    learn: bool = False,
    out: FileName | None = None,
    seed: int | None = None,
    threads: int | None = None,
    cluster: ClusterName = None,
    progress: Callable[[MatchResult], None] | None = None,
) -> MatchResult:
    """Play A against B. Each opening, of random moves or from `openings`, is played both ways.

    `openings` is a file, or a list of positions' texts. `sprt` ends the match once A's lead is
    known to be nearer one of its two Elo figures. Games are saved in the folder `out`, or in the
    data folder. Ctrl-C raises `Interrupted` with the result.
    """
    root = as_position(game)
    players = any_player(a, root.game), any_player(b, root.game)
    if learn:
        players = players[0].learning(), players[1].learning()
    if isinstance(openings, str | os.PathLike):
        starts = read_openings(Path(openings), root.game)
    else:
        starts = [root.game.begin(text) for text in openings] or [root]
    for start in starts:
        start.require_running()
    is_set_up = any(start.origin or start.history for start in starts)
    opening_moves = require("opening-moves", opening_moves, Number(0, 1000))
    if any(isinstance(player, CodinGameBot) for player in players):
        if opening_moves or is_set_up:
            raise InputError(codingame.NO_SET_UP)
        opening_moves = 0
    elif opening_moves is None:
        opening_moves = 0 if is_set_up else root.game.opening_moves
    for player in players:
        if cluster is not None and not player.travels:
            raise InputError(f"{player} cannot play on a cluster, since its store is here.")
    seconds = require("time", time, Duration())
    max_moves = require("max-moves", max_moves, Number(1, 100_000))
    fixture = Fixture(
        starts,
        Terms(root.game, players, seconds, max_moves, choose_seed(seed)),
        games=require("games", games, Number(1, MOST_GAMES)),
        opening_moves=opening_moves,
        sprt=_sprt(sprt) if sprt else None,
        folder=_empty_folder(Path(out) if out else new_data_file("matches", root.game.label, "")),
    )
    with assemble(threads, cluster) as crew:
        if crew.is_local:  # A default is seldom used up, but what was asked for is meant to be.
            sizes = [each.spelt_settings().get("memory") for each in players]
            tables = min(crew.size(), (fixture.games + 1) // 2)
            require_memory(sum(map(parse_size, filter(None, sizes))), tables)
        return Match(fixture, crew).run(progress or ignore)


def _sprt(bounds: Sequence[float | str]) -> Sprt:
    elos = [require("sprt", elo, Number(-1000.0, 1000.0)) for elo in bounds]
    if len(elos) != 2 or elos[0] >= elos[1]:
        raise InputError("sprt needs two Elo figures, the lower first, such as 0,20.")
    return Sprt(*elos)


def _empty_folder(path: Path) -> Path:
    if any(make_folder(path).glob("*.spiel")):
        raise InputError(f"{path} already holds games. Choose another folder.")
    require_writable(path / "1.spiel")
    return path
