"""Many matches in one call: tournaments, and tuning."""

import dataclasses
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from spielbaum import catalog
from spielbaum.api.matches import GAMES, executor_for, folder_for_games, game_settings, openings_for
from spielbaum.api.positions import GameName, as_position
from spielbaum.api.saving import run_and_save
from spielbaum.arena.external_players import any_player
from spielbaum.arena.match import MatchSettings, WorkDone
from spielbaum.arena.node_limits import require_comparable
from spielbaum.arena.tournament.checkpoint import stored_players, stored_seed
from spielbaum.arena.tournament.results import Anchor, TournamentResult
from spielbaum.arena.tournament.schedule import Tournament, pairings
from spielbaum.arena.tuning.ranges import read_space
from spielbaum.arena.tuning.tuner import Tuner, TuningProgress, TuningResult
from spielbaum.core.game import Game, Position
from spielbaum.parallel import ClusterName
from spielbaum.parallel.threads import ignore
from spielbaum.players.trial import TriedMcts
from spielbaum.searches.perfect import Perfect
from spielbaum.searches.player import Player
from spielbaum.support.errors import InputError, quote
from spielbaum.support.extras import require_extra
from spielbaum.support.files import FileName, require_writable
from spielbaum.support.folders import new_data_file
from spielbaum.support.locks import locked
from spielbaum.support.options import Number, require

MOST_PLAYERS = 64


def tournament(
    game: GameName | Position,
    players: Sequence[catalog.Spec],
    *,
    games: int = 100,
    gauntlet: bool = False,
    anchor: catalog.Spec | None = None,
    anchor_elo: float | None = None,
    time: float | str | None = None,
    opening_moves: int | None = None,
    openings: FileName | Iterable[str] = (),
    notation: str | None = None,
    max_moves: int | None = None,
    out: FileName | None = None,
    checkpoint: FileName | None = None,
    seed: int | None = None,
    threads: int | None = None,
    cluster: ClusterName = None,
    progress: Callable[[WorkDone], None] | None = None,
) -> TournamentResult:
    """Play `games` between every two players, or in a `gauntlet` the first and each other.

    The player `anchor` is rated `anchor_elo`, or 0. Without one, the mean of the ratings is 0.
    `out` is a CSV file. The games are saved in the folder `checkpoint`, or in the data folder, and
    a tournament that is there already goes on. Ctrl-C raises `Interrupted` with the result.
    """
    require_extra("statistics", "A tournament")
    root = as_position(game)
    if isinstance(players, str) or not 2 <= len(players) <= MOST_PLAYERS:
        raise InputError(f"A tournament needs a list of 2 to {MOST_PLAYERS} players.")
    chosen = [any_player(each, root.game, notation) for each in players]
    given = None if anchor is None else any_player(anchor, root.game, notation)
    anchored = _anchor(given, anchor_elo, chosen)
    if checkpoint:
        chosen = _as_begun(chosen, players, root.game, Path(checkpoint))
    name, count = Counter(map(str, chosen)).most_common(1)[0]
    if count > 1:
        raise InputError(f"{name} is named more than once.")
    begun_with = stored_seed(Path(checkpoint)) if checkpoint else None
    seed = begun_with if seed is None else seed
    meetings = [(chosen[a], chosen[b]) for a, b in pairings(len(chosen), bool(gauntlet))]
    require_comparable(meetings, is_begun=begun_with is not None)
    settings = MatchSettings(
        openings_for(root, chosen, openings, opening_moves, notation),
        game_settings(root, chosen, time, max_moves, seed),
        require("games", games, GAMES),
    )
    folder = Path(checkpoint) if checkpoint else new_data_file("tournaments", root.game.label, "")
    tasks = settings.pairs * len(chosen)
    with (
        executor_for(root.game, chosen, tasks, threads, cluster) as executor,
        table_file(out),
    ):
        event = Tournament(settings, bool(gauntlet), anchored, folder)
        return run_and_save(lambda: event.run(executor, progress or ignore), out)


def _anchor(player: Player | None, elo: float | None, players: list[Player]) -> Anchor | None:
    if player is None:
        if elo is not None:
            raise InputError("anchor-elo is the rating of the anchor, so name that player too.")
        return None
    names = list(map(str, players))
    if str(player) not in names:
        known = ", ".join(names)
        raise InputError(f"The anchor {quote(player, 200)} is none of the players: {known}.")
    return Anchor(names.index(str(player)), require("anchor-elo", elo, Number(-1e5, 1e5)) or 0.0)


def _as_begun(
    chosen: list[Player], specs: Sequence[catalog.Spec], game: Game, folder: Path
) -> list[Player]:
    """Keep `best` a search in a tournament of a release that had no tables and no trials."""
    searches = [
        catalog.best_search(game).configured(player.spelt_settings())
        if isinstance(player, Perfect | TriedMcts) and catalog.is_best(spec, type(player))
        else player
        for player, spec in zip(chosen, specs, strict=True)
    ]
    return searches if list(map(str, searches)) == stored_players(folder) else chosen


@contextmanager
def table_file(out: FileName | None) -> Iterator[Callable[[TournamentResult], None]]:
    """Hold a tournament's CSV file, if there is one. What is yielded writes it."""
    if out is None:
        yield ignore
        return
    require_writable(Path(out), ".csv")
    with locked(Path(out), "a tournament"):
        yield lambda result: result.save(out)


def tune(
    game: GameName | Position,
    player: str,
    *,
    games: int = 4000,
    confirm: int | None = None,
    vs: catalog.Spec | None = None,
    time: float | str | None = None,
    opening_moves: int | None = None,
    openings: FileName | Iterable[str] = (),
    notation: str | None = None,
    max_moves: int | None = None,
    out: FileName | None = None,
    seed: int | None = None,
    threads: int | None = None,
    cluster: ClusterName = None,
    progress: Callable[[TuningProgress], None] | None = None,
) -> TuningResult:
    """Find the strongest values of the options that read `key=LOW..HIGH`, in so many `games`.

    The result is then rated in `confirm` fresh ones, by default half as many, against `vs` or the
    player's defaults. Those are saved in `out`. Ctrl-C raises `Interrupted` with the result.
    """
    root = as_position(game)
    games = require("games", games, GAMES)
    space = read_space(player, root.game)
    players = space.untuned, any_player(vs, root.game, notation) if vs else space.untuned
    require_comparable([(space.player_at([0.5] * len(space.ranges)), players[1])])
    settings = MatchSettings(
        openings_for(root, players, openings, opening_moves, notation),
        game_settings(root, players, time, max_moves, seed),
        require("confirm", confirm, GAMES) or 2 * max(games // 4, 1),
    )
    with (
        executor_for(root.game, players, games, threads, cluster) as executor,
        folder_for_games(out, root.game) as folder,
    ):
        tuner = Tuner(space, games, dataclasses.replace(settings, folder=folder))
        return tuner.run(executor, progress or ignore)
