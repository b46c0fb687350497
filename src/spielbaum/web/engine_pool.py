"""The server's engines, which are kept between moves, and its limits on work at once."""

import asyncio
import contextlib
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from functools import partial
from typing import NamedTuple, TypeVar

from spielbaum.analysis.analyst import new_analyst
from spielbaum.core.game import Game
from spielbaum.native import StopFlag, working_on
from spielbaum.searches.player import Engine, Limits, Player
from spielbaum.support.machine import thread_count
from spielbaum.support.seeds import choose_seed
from spielbaum.web import limits
from spielbaum.web.limits import RefusalError

T = TypeVar("T")
_MOST_IDLE = 4


class _Kind(NamedTuple):
    """What an idle engine must have been made for, to be lent again."""

    game: Game
    player: Player
    analyses: bool
    layout: object
    """That of a user's states changes once one of them needs more room."""


def _kind_of(game: Game, player: Player, analyses: bool) -> _Kind:
    return _Kind(game, player, analyses, game.rules.start().dtype)


class Slots:
    """A limit on how much of one kind of work goes on at once."""

    def __init__(self, count: int, what: str) -> None:
        self._count = count
        self._what = what
        self._lock = threading.Lock()
        self.taken = 0

    def take(self) -> None:
        with self._lock:
            if self.taken == self._count:
                raise RefusalError(
                    429, f"The server is busy. Its limit for {self._what} is {self._count}."
                )
            self.taken += 1

    def release(self) -> None:
        with self._lock:
            self.taken -= 1


class EnginePool:
    def __init__(self) -> None:
        self.closing = StopFlag()
        self.analyses = Slots(limits.ANALYSES, "analyses at once")
        self.searches = Slots(limits.SEARCHES, "searches at once")
        self._waiting = Slots(limits.WAITING_MOVES, "moves to think about")
        self._threads = asyncio.Semaphore(min(max(thread_count(None), 2), 8))
        self._idle: dict[Engine, _Kind] = {}  # The oldest first.
        self._lock = threading.Lock()

    async def in_turn(self, job: Callable[[], T]) -> T:
        """Run a short job of thinking, when a thread is free."""
        self._waiting.take()
        try:
            async with self._threads:
                return await asyncio.to_thread(job)
        finally:
            self._waiting.release()

    def engine(self, game: Game, player: Player) -> AbstractContextManager[Engine]:
        """Lend an engine to play with."""
        return self._lent(_kind_of(game, player, False), partial(player.engine, game))

    def analyst(self, game: Game, player: Player) -> AbstractContextManager[Engine]:
        """Lend an engine for thorough searches, which here always have a clock."""
        make = partial(new_analyst, player, game, Limits(limits.ANALYSIS_SECONDS))
        return self._lent(_kind_of(game, player, True), make)

    @contextlib.contextmanager
    def _lent(self, kind: _Kind, make: Callable[[int], Engine]) -> Iterator[Engine]:
        with self._lock:
            engine = next((each for each, its in self._idle.items() if its == kind), None)
            if engine:
                del self._idle[engine]
        with working_on(kind.game, kind.player):  # An analyst compiles its prover at need.
            engine = engine or make(choose_seed(None))
            if kind.game.traits.has_hidden_information:  # It may have served another side.
                engine.new_game(choose_seed(None))
            yield engine
        with self._lock:
            self._idle[engine] = kind
            if len(self._idle) > _MOST_IDLE:
                self._close(next(iter(self._idle)))

    def forget(self, game: Game, name: str) -> None:
        with self._lock:
            for engine, kind in list(self._idle.items()):
                if (kind.game, kind.player.name) == (game, name):
                    self._close(engine)

    def _close(self, engine: Engine) -> None:
        del self._idle[engine]
        engine.close()

    def wait(self) -> None:
        """Wait until all work has ended and been saved, which it does once `closing` is set."""
        while self.analyses.taken or self.searches.taken:
            time.sleep(0.02)
