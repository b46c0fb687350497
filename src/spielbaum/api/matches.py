"""Matches between two players, and books of openings for them."""

import dataclasses
import logging
import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from spielbaum import catalog
from spielbaum.api.positions import GameName, as_position
from spielbaum.api.saving import run_and_save
from spielbaum.arena import codingame
from spielbaum.arena.book import Book, BookSettings, balanced_book
from spielbaum.arena.external_players import CodinGameBot, ExternalPlayer, any_player
from spielbaum.arena.match import Match, MatchResult, MatchSettings, WorkDone
from spielbaum.arena.node_limits import require_comparable
from spielbaum.arena.sprt import Sprt
from spielbaum.core.game import Game, Position
from spielbaum.core.traits import TWO_SIDES
from spielbaum.formats.notations import require_notation
from spielbaum.formats.openings import MOST_ROWS, read_openings, read_rows
from spielbaum.native import working_on
from spielbaum.parallel import ClusterName, open_executor
from spielbaum.parallel.executor import Executor
from spielbaum.parallel.threads import ignore
from spielbaum.play.match_worker import GameSettings
from spielbaum.play.openings import Openings
from spielbaum.play.time_control import TimeControl, read_time
from spielbaum.searches.player import Player
from spielbaum.support.errors import InputError
from spielbaum.support.extras import require_extra
from spielbaum.support.files import FileName, require_writable
from spielbaum.support.folders import make_folder, new_data_file
from spielbaum.support.locks import locked
from spielbaum.support.machine import require_memory
from spielbaum.support.options import Duration, Number, require
from spielbaum.support.seeds import choose_seed
from spielbaum.support.units import counted, parse_size

GAMES = Number(1, 1_000_000)
_MAX_MOVES = 1000
_MOST_MOVES = 100_000
log = logging.getLogger("spielbaum")


def match(
    game: GameName | Position,
    a: catalog.Spec,
    b: catalog.Spec,
    *,
    games: int = 100,
    time: float | str | None = None,
    opening_moves: int | None = None,
    openings: FileName | Iterable[str] = (),
    max_moves: int | None = None,
    sprt: Sequence[float | str] | None = None,
    learn: bool = False,
    out: FileName | None = None,
    seed: int | None = None,
    threads: int | None = None,
    cluster: ClusterName = None,
    progress: Callable[[MatchResult], None] | None = None,
    notation: str | None = None,
) -> MatchResult:
    """Play A against B. Each opening, of random moves or from `openings`, is played both ways.

    `time` is for a move, or a clock such as `10s+0.1s`. `openings` is a book's file, or its rows.
    `sprt` ends the match once A's lead is known to be nearer one of its two Elo figures. Games are
    saved in the folder `out`, or in the data folder. Ctrl-C raises `Interrupted` with the result.
    """
    root = as_position(game)
    players = [any_player(each, root.game, notation) for each in (a, b)]
    require_comparable([(players[0], players[1])])
    if learn:
        players = [each.learning() for each in players]
    book = openings_for(root, players, openings, opening_moves, notation)
    each_game = game_settings(root, players, time, max_moves, seed)
    test = _sprt(sprt) if sprt else None
    settings = MatchSettings(book, each_game, require("games", games, GAMES), test)
    with (
        executor_for(root.game, players, settings.pairs, threads, cluster) as executor,
        folder_for_games(out, root.game) as folder,
    ):
        return Match(dataclasses.replace(settings, folder=folder)).run(executor, progress or ignore)


def book(
    game: GameName | Position,
    out: FileName | None = None,
    *,
    size: int = 500,
    opening_moves: int = 4,
    player: catalog.Spec = "best",
    time: float | str = 0.05,
    seed: int | None = None,
    threads: int | None = None,
    cluster: ClusterName = None,
    progress: Callable[[WorkDone], None] | None = None,
) -> Book:
    """Draw three times `size` random openings, and keep those that `player` finds most even.

    Ctrl-C saves the most even of those judged so far, and raises `Interrupted` with them.
    """
    root = as_position(game)
    judge = catalog.player(player, root.game)
    if misfit := TWO_SIDES.unmet_by(root.game.traits):
        raise InputError(
            f"{root.game} {misfit}, so it has no book. Use --opening-moves in a match."
        )
    size = require("size", size, Number(1, MOST_ROWS))
    root.require_running()
    source = Openings([root], require("opening-moves", opening_moves, Number(1, 1000)))
    limits = judge.limits(require("time", time, Duration()))
    settings = BookSettings(root.game, judge, limits, choose_seed(seed))
    if out:
        require_writable(Path(out))
    with executor_for(root.game, [judge], size, threads, cluster) as executor:
        made = run_and_save(
            lambda: balanced_book(settings, source, size, executor, progress or ignore), out or None
        )
    if made.candidates <= size:
        few = counted(made.candidates, "different opening")
        log.warning("Only %s came up, so none was left out. Raise --opening-moves.", few)
    return made


def openings_for(
    root: Position,
    players: Sequence[Player],
    openings: FileName | Iterable[str],
    random_moves: int | None,
    notation: str | None,
) -> Openings:
    """Return the openings that a match's arguments ask for, as far as its players can use them."""
    notation = require_notation(root.game, notation)
    if isinstance(openings, str | os.PathLike):
        book = read_openings(Path(openings), root.game, notation)
    else:
        book = read_rows(openings, root.game, notation)
    starts = book or [root]
    starts[0].require_running()
    is_set_up = any(start.origin or start.history for start in starts)
    random_moves = require("opening-moves", random_moves, Number(0, 1000))
    if any(isinstance(player, CodinGameBot) for player in players):
        if random_moves or is_set_up:
            raise InputError(codingame.NO_SET_UP)
        random_moves = 0
    elif random_moves is None:
        random_moves = 0 if is_set_up else root.game.opening_moves
    return Openings(starts, random_moves, is_a_book=bool(book))


def game_settings(
    root: Position,
    players: Sequence[Player],
    time: float | str | None,
    max_moves: int | None,
    seed: int | None,
) -> GameSettings:
    control = read_time(time)
    if isinstance(control, TimeControl) and any(isinstance(p, CodinGameBot) for p in players):
        raise InputError("CodinGame's protocol has no clock: its bots keep their own time.")
    usual = _MAX_MOVES if root.game.traits.side_count > 1 else _MOST_MOVES
    limit = require("max-moves", max_moves, Number(1, _MOST_MOVES)) or usual
    return GameSettings(root.game, tuple(players), control, limit, choose_seed(seed))


@contextmanager
def executor_for(
    game: Game, players: Sequence[Player], tasks: int, threads: int | None, cluster: ClusterName
) -> Iterator[Executor]:
    """Open an executor on which any two of the players can play."""
    for player in players:
        if cluster is not None and not player.travels:
            raise InputError(f"{player} cannot play on a cluster, since its store is here.")
    ours = [player for player in players if not isinstance(player, ExternalPlayer)]
    with working_on(game, *ours), open_executor(threads, cluster) as executor:
        if executor.is_local:  # A default is seldom used up, but what was asked for is meant to be.
            asked = [each.spelt_settings().get("memory") for each in players]
            sizes = sorted(map(parse_size, filter(None, asked)))
            require_memory(sum(sizes[-2:]), min(executor.size(), tasks))
        yield executor


@contextmanager
def folder_for_games(out: FileName | None, game: Game) -> Iterator[Path]:
    """Hold a folder that has no games yet: `out`, or a new one in the data folder."""
    path = Path(out) if out else new_data_file("matches", game.label, "")
    with locked(make_folder(path), "a match"):
        if any(path.glob("*.spiel")):
            raise InputError(f"{path} already holds games. Choose another folder.")
        require_writable(path / "1.spiel")
        yield path


def _sprt(bounds: Sequence[float | str]) -> Sprt:
    require_extra("statistics", "An SPRT")
    elos = [require("sprt", elo, Number(-1000.0, 1000.0)) for elo in bounds]
    if len(elos) != 2 or elos[0] >= elos[1]:
        raise InputError("sprt needs two Elo figures, the lower first, such as 0,20.")
    return Sprt(*elos)
