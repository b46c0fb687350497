"""The designer's report on a game."""

import dataclasses
import functools
from collections.abc import Callable
from pathlib import Path

from spielbaum import catalog
from spielbaum.api.beginning_again import beginning_again
from spielbaum.api.positions import GameName, as_position
from spielbaum.api.saving import run_and_save
from spielbaum.api.solving import solve
from spielbaum.core.game import Position
from spielbaum.native import working_on
from spielbaum.parallel.threads import Interrupted, ignore
from spielbaum.play.referee import move_limit
from spielbaum.players.trial import helpful_settings
from spielbaum.reporting.budget import Budget
from spielbaum.reporting.playing import Setup, ends_quickly
from spielbaum.reporting.ranges import games_in
from spielbaum.reporting.report import ENDINGS, Comparison, Report
from spielbaum.reporting.survey import survey
from spielbaum.searches.mcts.player import Mcts
from spielbaum.searches.player import Player
from spielbaum.support.errors import InputError
from spielbaum.support.files import FileName, require_writable
from spielbaum.support.machine import thread_count
from spielbaum.support.options import Duration, require
from spielbaum.support.seeds import choose_seed
from spielbaum.tools.solution import Solution

REPORT_SECONDS = 100.0
_ROOM_FOR_A_TRIAL = 40.0  # Seconds.


@dataclasses.dataclass(frozen=True)
class ReportProgress:
    """How far a report has got."""

    doing: str
    share: float


def report(
    game: GameName | Position,
    *,
    time: float | str | None = None,
    out: FileName | None = None,
    player: catalog.Spec | None = None,
    max_moves: int | None = None,
    seed: int | None = None,
    threads: int | None = None,
    progress: Callable[[ReportProgress], None] | None = None,
) -> Report | Comparison:
    """Measure a game's balance, draws, length, branching and depth, in 100 s or in `time`.

    A range such as `hex.py:size=4..7` gives a comparison, with a report for each of its `settings`.
    `out` is an HTML file. Ctrl-C raises `Interrupted` with the result, once there are games.
    """
    budget = Budget(require("time", time, Duration()) or REPORT_SECONDS)
    if out is not None:
        require_writable(Path(out), *ENDINGS)
    settings = games_in(game) if isinstance(game, str) else {}
    roots = {name: each.begin() for name, each in settings.items()} or {"": as_position(game)}
    setup_for = functools.partial(
        _setup, player=player or "mcts", limit=max_moves, seed=choose_seed(seed)
    )
    for name, root in roots.items():  # So that no setting is refused after others have taken time.
        if name and root.over:
            raise InputError(f"With {name}, the game is over before its first move.")
        setup_for(root)
    cores = thread_count(threads)
    reports: dict[str, Report] = {}

    @beginning_again
    def measure(root: Position, name: str, share: Budget) -> None:
        def tell(doing: str) -> None:
            text = f"{name}: {doing}" if name else doing
            (progress or ignore)(ReportProgress(text, 1 - budget.left / budget.seconds))

        setup = setup_for(root)
        with working_on(root.game):
            if player is None and share.left >= _ROOM_FOR_A_TRIAL:
                setup = setup._replace(player=_tried_mcts(setup))
            figures = survey(setup, share, functools.partial(_solve, setup, cores), cores, tell)
        reports[name] = Report(**vars(figures))

    def result() -> Report | Comparison:
        return Comparison(reports) if settings else reports[""]

    def work() -> Report | Comparison:
        try:
            for name, root in roots.items():
                measure(root, name, budget.share(len(reports), len(roots)))
        except KeyboardInterrupt as interrupt:
            if isinstance(interrupt, Interrupted):
                reports[name] = Report(**vars(interrupt.result))
            raise Interrupted(result()) if reports else KeyboardInterrupt from None
        return result()

    return run_and_save(work, out)


def _setup(root: Position, player: catalog.Spec, limit: int | None, seed: int) -> Setup:
    game = root.game
    catalog.require_players(game)
    root.require_running()
    is_best = catalog.is_best(player, Player)  # A table has no levels of strength.
    chosen = catalog.best_search(game) if is_best else catalog.player(player, game)
    if chosen.node_unit is None or any(chosen.own_limits()):
        raise InputError(
            f"A report varies its player's `nodes`, so it needs one that searches and has no limit "
            f"of its own, unlike {chosen}."
        )
    return Setup(root, chosen, move_limit(game, limit), seed)


def _tried_mcts(setup: Setup) -> Player:
    """Return `mcts` with the options that the trial for `best` chooses, where that can tell."""
    game = setup.root.game
    has_a_trial = game.traits.is_combinatorial and catalog.best_search(game) == Mcts()
    return Mcts().configured(helpful_settings(game) if has_a_trial and ends_quickly(setup) else {})


def _solve(setup: Setup, threads: int, position: Position, seconds: float) -> Solution:
    return solve(position, time=seconds, seed=setup.seed, threads=threads)
