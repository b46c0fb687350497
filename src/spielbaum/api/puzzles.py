"""Searching puzzles."""

import dataclasses
import logging
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from spielbaum import catalog
from spielbaum.api.positions import GameName, as_position
from spielbaum.api.puzzle_families import category_of, group, read_folder
from spielbaum.core.game import Position
from spielbaum.formats.record import GameRecord, Notes
from spielbaum.formats.verdict import other_game_in, read_legal
from spielbaum.native import working_on
from spielbaum.parallel import ClusterName, open_executor
from spielbaum.parallel.threads import Interrupted, ignore
from spielbaum.runner import comparison
from spielbaum.runner.batch import Progress
from spielbaum.runner.checkpoint import Checkpoint
from spielbaum.runner.given import Given
from spielbaum.runner.job import SearchJob, SearchResult
from spielbaum.runner.settings import SearchSettings
from spielbaum.searches.morpion.best import Best
from spielbaum.searches.morpion.lend.method import FamilyMethod
from spielbaum.searches.morpion.lend.pool import POOL_SIZE
from spielbaum.searches.morpion.rebuild.method import Rebuild
from spielbaum.searches.puzzle.best_first import AStar
from spielbaum.searches.puzzle.method import Method
from spielbaum.searches.puzzle.nrpa_method import EndlessNrpa
from spielbaum.support.errors import InputError
from spielbaum.support.extras import require_extra
from spielbaum.support.files import FileName, paths_of
from spielbaum.support.options import Duration, Number, require
from spielbaum.support.seeds import choose_seed
from spielbaum.tools.bench import Measurement, measurements

MOST_RUNS = 10_000
log = logging.getLogger("spielbaum")


def search(
    game: GameName | Position,
    method: catalog.Spec = "best",
    *,
    time: float | str | None = None,
    target: float | None = None,
    runs: int = 1,
    seed: int | None = None,
    threads: int | None = None,
    cluster: ClusterName = None,
    start_from: FileName | Position | None = None,
    keep: int | None = None,
    out: FileName | Iterable[FileName] = (),
    checkpoint: FileName | None = None,
    progress: Callable[[Progress], None] | None = None,
) -> SearchResult:
    """Look for a puzzle's best game, from its start or onward from a position.

    `start_from` is a game to improve, of which the first `keep` moves stay, or a folder of games.
    Each improvement is saved in the data folder and to `out`. With a `checkpoint` folder, the same
    call carries on. `cluster` is a Dask client or a scheduler's address. Ctrl-C raises
    `Interrupted`, which holds the result.
    """
    root = as_position(game)
    saved = Checkpoint(Path(checkpoint)) if checkpoint else None
    chosen = _as_begun(catalog.method(method, root.game), saved)
    seed = choose_seed(saved.stored_seed() if saved and seed is None else seed)
    runs = require("runs", runs, Number(1, MOST_RUNS))
    games, notes = _given_games(root, start_from)
    if keep is not None:
        if not games:
            raise InputError("keep needs a game to start from: --from FILE.")
        root = games[0].rewound(require("keep", keep, Number(0, len(games[0].history))))
    target = require("target", target, Number(-1e18, 1e18))
    merit = None if target is None else root.game.merit_of(target)
    given = Given(len(root.history))
    if games:
        given = Given.of(len(games[0].history), notes, games[0].score)
    seconds = require("time", time, Duration())
    settings = SearchSettings(root, chosen, seconds, merit, saved, given=given)
    if games:
        settings = _guided(settings, [*filter(root.leads_to, games)], seed)
    with working_on(root.game, chosen), open_executor(threads, cluster) as executor:
        if saved:
            saved.claim(root, chosen, runs, seed)
        job = SearchJob(settings, range(seed, seed + runs), executor, paths_of(out))
        return job.run(progress or ignore)


def _as_begun(method: Method, checkpoint: Checkpoint | None) -> Method:
    """Return the method to carry on with. In earlier releases `best` stood for others."""
    if isinstance(method, AStar) and checkpoint and checkpoint.stored_method() == EndlessNrpa.name:
        return EndlessNrpa().configured(method.spelt_settings())
    if not (isinstance(method, Best) and checkpoint and checkpoint.stored_method() == Rebuild.name):
        return method
    log.warning(
        "This checkpoint carries on with rebuild. For today's best, begin a new one with --from %s",
        checkpoint.games.parent,
    )
    return Rebuild().configured(method.spelt_settings())


def _given_games(
    root: Position, source: FileName | Position | None
) -> tuple[list[Position], list[Notes]]:
    """Return the games to start from, the best first, and their files' notes."""
    if source is None:
        return [], []
    if isinstance(source, Position):
        game = source
        record = GameRecord.of(source)
    elif Path(source).is_dir():
        return _best_of_each_family(root, Path(source))
    else:
        # A pipe can be read only once.
        if Path(source).is_file() and (other := other_game_in(Path(source), root.game)):
            log.warning("%s is a game of %s, but the search is for %s.", source, other, root.game)
        game, record = read_legal(Path(source), root.game)
    if not root.leads_to(game):
        raise InputError("The game to start from does not pass through the position to search.")
    return [game], [record.notes]


def _best_of_each_family(root: Position, folder: Path) -> tuple[list[Position], list[Notes]]:
    notes: dict[Path, Notes] = {}

    def read(path: Path) -> Position:
        if other := other_game_in(path, root.game):
            raise InputError(f"{path} is a game of {category_of(other)}.")
        game, record = read_legal(path, root.game)
        if not root.leads_to(game):
            raise InputError(f"{path} does not pass through the position to search.")
        notes[path] = record.notes
        return game

    families = group(read_folder(folder, read))
    if not families:
        raise InputError(f"{folder} holds no game of {root.game} to start from.")
    return [each.position for each in families], [notes[each.files[0]] for each in families]


def _guided(settings: SearchSettings, games: list[Position], seed: int) -> SearchSettings:
    """Give the method the best game, and the others too if it keeps a pool of families."""
    if isinstance(settings.method, FamilyMethod):
        others = tuple(settings.guided_by(game, seed).guide for game in games[1:POOL_SIZE])
        method = dataclasses.replace(settings.method, given=others)
        settings = dataclasses.replace(settings, method=method)
    return settings.guided_by(games[0], seed)


def compare(
    game: GameName | Position,
    methods: catalog.Spec | Iterable[catalog.Spec],
    *,
    time: float | str = 1.0,
    runs: int = 20,
    seed: int | None = None,
    threads: int | None = None,
    cluster: ClusterName = None,
    progress: Callable[[Progress], None] | None = None,
) -> comparison.Comparison:
    """Give each method `time` on one thread, for each of `runs` consecutive seeds."""
    require_extra("statistics", "A comparison")
    root = as_position(game)
    seconds = require("time", time, Duration())
    is_one = isinstance(methods, str | type) or hasattr(methods, "_fields")
    specs: list[Any] = [methods] if is_one else list(methods)  # type: ignore[arg-type]
    if not specs:
        raise InputError("Name at least one method to compare.")
    settings_by_name = {}
    for spec in specs:
        chosen = catalog.method(spec, root.game)
        name = spec if isinstance(spec, str) else str(chosen)
        settings_by_name[name] = SearchSettings(root, chosen, seconds)
    first = choose_seed(seed)
    seeds = range(first, first + require("runs", runs, Number(2, MOST_RUNS)))
    with working_on(root.game, *settings_by_name), open_executor(threads, cluster) as executor:
        return comparison.compare(settings_by_name, seeds, executor, progress or ignore)


def bench() -> list[Measurement]:
    """Time a fixed piece of work for each kind of search, on one thread."""
    try:
        return list(measurements())
    except Interrupted:
        raise KeyboardInterrupt from None
