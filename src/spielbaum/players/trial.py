"""`best` for a game with no evaluation: `mcts`, with what a short trial has shown to help there."""

import contextlib
import contextvars
import dataclasses
import functools
import itertools
import logging
import math
import os
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass

from spielbaum.core.game import RULE_MEMBERS, Game
from spielbaum.native import StopFlag
from spielbaum.play.match_worker import GameSettings, MatchWorker
from spielbaum.play.openings import Openings
from spielbaum.searches.mcts.player import Mcts
from spielbaum.searches.player import Engine, SearchRequest
from spielbaum.searches.switching import SwitchingEngine
from spielbaum.support.digests import digest_of
from spielbaum.support.errors import InputError
from spielbaum.support.files import write_atomically
from spielbaum.support.folders import cache_folder
from spielbaum.support.machine import IN_A_BROWSER, short_pauses
from spielbaum.support.options import Number, require

_IDEAS = {"rave": "300"}, {"policy": "mast"}  # Each is tried on top of those that have helped.
_USUAL_SECONDS = 8.0
_MOVE_SECONDS = 0.002
_LONGEST_GAME = 400
_MEMORY = 16 * 2**20
# In standard errors, an idea needs the first lead to be kept, and the second ends its match early.
_ENOUGH = 1.0
_CLEAR = 3.0
_may_be_held = contextvars.ContextVar("may_be_held", default=not IN_A_BROWSER)
_one_at_a_time = threading.Lock()
log = logging.getLogger("spielbaum")


@dataclass(frozen=True)
class TriedMcts(Mcts):
    """Monte Carlo tree search, with RAVE and move averages if a trial shows that they help."""

    name = "best"

    def engine(self, game: Game, seed: int, threads: int = 1) -> Engine:
        plain = Mcts(**{each.name: getattr(self, each.name) for each in dataclasses.fields(self)})
        settings = helpful_settings(game)
        if not settings:
            return plain.engine(game, seed, threads)
        # A tree takes its memory only as it grows, so the engine that is not asked costs none.
        engines = [each.engine(game, seed, threads) for each in (plain.configured(settings), plain)]
        return SwitchingEngine(engines, _is_fixed_work)


def _is_fixed_work(request: SearchRequest) -> bool:
    """A trial is timed, so it has no say in fixed work, which a seed must be able to repeat."""
    return bool(request.limits.nodes or request.limits.depth)


@contextlib.contextmanager
def without_trials() -> Iterator[None]:
    """Let `best` be plain `mcts` in this block, as it is in a browser."""
    before = _may_be_held.set(False)
    try:
        yield
    finally:
        _may_be_held.reset(before)


def helpful_settings(game: Game) -> dict[str, str]:
    """Return the options of `mcts` that a trial has chosen. It is held once for a game's rules."""
    given = os.environ.get("SPIELBAUM_TRIAL", _USUAL_SECONDS)
    seconds = require("SPIELBAUM_TRIAL", given, Number(0.0, 3600.0))
    if not seconds or not _may_be_held.get() or game.rules.obstacle:
        return {}
    key = digest_of([repr((game.identity, game.digests(RULE_MEMBERS), _IDEAS, seconds)).encode()])
    with _one_at_a_time:
        return _remembered(game, key, seconds)


@functools.lru_cache(maxsize=64)
def _remembered(game: Game, key: str, seconds: float) -> dict[str, str]:
    path = cache_folder() / "trials" / f"{key}.txt"
    choices = [{}, *_IDEAS, {key: text for idea in _IDEAS for key, text in idea.items()}]
    verdicts = {f"{Mcts().configured(each)}\n".encode(): each for each in choices}
    with contextlib.suppress(OSError, KeyError):  # It is missing or damaged.
        return verdicts[path.read_bytes()]
    log.warning(
        "Trying which `mcts` suits %s, in up to %g CPU seconds. This happens once.", game, seconds
    )
    chosen = Mcts()
    for idea in _IDEAS:
        challenger = chosen.configured(idea)
        if _lead(game, challenger, chosen, seconds / len(_IDEAS)) >= _ENOUGH:
            chosen = challenger
    log.warning("For %s, `best` is %s.", game, chosen)
    with contextlib.suppress(OSError, InputError):  # With nowhere to write, try every time.
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, f"{chosen}\n".encode())
    return chosen.spelt_settings()


def _lead(game: Game, one: Mcts, other: Mcts, seconds: float) -> float:
    """Play pairs of quick games, and return the first player's lead in standard errors."""
    players = tuple(dataclasses.replace(each, memory=_MEMORY) for each in (one, other))
    settings = GameSettings(game, players, _MOVE_SECONDS, _LONGEST_GAME, seed=0)
    total = 0.0
    squares = 1.0  # So that one lucky pair is not enough.
    with short_pauses():
        points = _points(settings, seconds)
        for pair in zip(points, points, strict=False):
            lead = sum(pair) - 1
            total += lead
            squares += lead * lead
            if abs(total) >= _CLEAR * math.sqrt(squares):
                break
    return total / math.sqrt(squares)


def _points(settings: GameSettings, seconds: float) -> Iterator[float]:
    """Yield the first player's points in the games of a match, for so many CPU seconds."""
    openings = Openings([settings.game.begin()], settings.game.opening_moves)
    worker = MatchWorker(settings, StopFlag())
    deadline = time.thread_time() + seconds  # A busy machine must not mean fewer games.
    for index in itertools.count():
        worker.begin(settings, index, openings.for_pair(index // 2, settings.seed))
        outcome = None
        while outcome is None:
            if time.thread_time() > deadline:
                return
            outcome = worker.play(_MOVE_SECONDS)
        yield outcome.points(index % 2)
