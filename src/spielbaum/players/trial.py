"""`best` for a game with no evaluation: `mcts`, with what a short trial has shown to help there."""

import contextlib
import dataclasses
import functools
import itertools
import logging
import math
import os
import random
import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass

from spielbaum.core.game import RULE_MEMBERS, Game
from spielbaum.play.agents import Agent, seed_agents
from spielbaum.play.referee import Referee
from spielbaum.searches.mcts.player import Mcts
from spielbaum.searches.player import Analysis, Engine, Limits, MoveValue, SearchRequest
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
        return _TriedEngine(plain, plain.configured(settings), game, seed, threads)


class _TriedEngine(Engine):
    """A trial is timed, so it has no say in fixed work, which a seed must be able to repeat.

    Only the engine that was last used is kept, so that the two do not take twice the memory.
    """

    manages_time = True

    def __init__(self, plain: Mcts, tried: Mcts, game: Game, seed: int, threads: int) -> None:
        self._plain = plain
        self._tried = self._player = tried
        self._game = game
        self._seed = seed
        self._threads = threads
        self._engine = tried.engine(game, seed, threads)

    def new_game(self, seed: int) -> None:
        self._seed = seed
        self._engine.new_game(seed)

    def answer(self, request: SearchRequest) -> Analysis:
        player = self._plain if request.limits.nodes or request.limits.depth else self._tried
        if player is not self._player:
            self._engine = player.engine(self._game, self._seed, self._threads)
            self._player = player
        return self._engine.answer(request)

    def moves_after(self, line: Sequence[int]) -> dict[int, MoveValue]:
        return self._engine.moves_after(line)


def helpful_settings(game: Game) -> dict[str, str]:
    """Return the options of `mcts` that a trial has chosen. It is held once for a game's rules."""
    given = os.environ.get("SPIELBAUM_TRIAL", _USUAL_SECONDS)
    seconds = require("SPIELBAUM_TRIAL", given, Number(0.0, 3600.0))
    if not seconds or IN_A_BROWSER or game.rules.obstacle:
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
    engines = (dataclasses.replace(each, memory=_MEMORY).engine(game, 0) for each in (one, other))
    agents = [Agent(engine, Limits(_MOVE_SECONDS)) for engine in engines]
    deadline = time.thread_time() + seconds  # A busy machine must not mean fewer games.
    total = 0.0
    squares = 1.0  # So that one lucky pair is not enough.
    with short_pauses():
        for pair in itertools.count():
            lead = _play_a_pair(game, agents, pair, deadline)
            if lead is None:
                break
            total += lead
            squares += lead * lead
            if abs(total) >= _CLEAR * math.sqrt(squares):
                break
    return total / math.sqrt(squares)


def _play_a_pair(game: Game, agents: list[Agent], pair: int, deadline: float) -> float | None:
    """Return the first agent's lead from -1 to 1, or None if the time has run out."""
    opening = game.begin()
    chance = random.Random(pair)
    for _ in range(game.opening_moves):
        opening = opening if opening.over else opening.play_legal(opening.random_move(chance))
    points = 0.0
    for side in range(2):
        seed_agents(agents, 0, 2 * pair + side)
        referee = Referee(opening, {side: agents[0], 1 - side: agents[1]}, max_moves=_LONGEST_GAME)
        while (outcome := referee.outcome) is None:
            if time.thread_time() > deadline:
                return None
            referee.move()
        points += outcome.points(side)
    return points - 1
