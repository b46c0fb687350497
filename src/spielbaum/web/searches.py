"""A puzzle's search, whose best game is saved as it is found."""

import functools
import time
from typing import Any

from spielbaum.core.game import Position
from spielbaum.formats.notations import read_setup
from spielbaum.formats.record import HUMAN, Notes
from spielbaum.native import COMPILING, StopFlag
from spielbaum.parallel.executor import ThreadExecutor
from spielbaum.runner.batch import Progress
from spielbaum.runner.given import Given
from spielbaum.runner.job import SearchJob
from spielbaum.runner.settings import SearchSettings
from spielbaum.support.errors import InputError
from spielbaum.support.machine import thread_count
from spielbaum.support.options import Duration, require
from spielbaum.support.seeds import choose_seed
from spielbaum.support.units import show_duration, show_size
from spielbaum.web import limits
from spielbaum.web.bodies import NewSearch
from spielbaum.web.limits import RefusalError
from spielbaum.web.saved.game import SavedGame
from spielbaum.web.saved.service import GameService
from spielbaum.web.streams import INTERVAL, Emit, start_work


def settings_for(service: GameService, new: NewSearch) -> SearchSettings:
    root, notes = _root(service, new)
    method = service.catalog.method(new.method, root.game)
    given = Given.of(len(root.history), [notes])
    settings = SearchSettings(root, method, require("time", new.time, Duration()), given=given)
    if (settings.seconds or 0) > limits.SEARCH_SECONDS:
        raise InputError(f"Here a search may take at most {show_duration(limits.SEARCH_SECONDS)}.")
    if (settings.method.memory or 0) > limits.MEMORY:
        raise InputError(f"Here a search may use at most {show_size(limits.MEMORY)}.")
    return settings


def _root(service: GameService, new: NewSearch) -> tuple[Position, Notes]:
    """Return the position to search, and the notes of the game that it is taken from."""
    if not isinstance(new.start, str):
        game = service.catalog.game(new.start.game, new.start.options)
        return read_setup(game, *new.start.texts).position, {}
    saved = service.store.get(new.start)
    node = saved.cursor if new.node is None else new.node
    root = service.position(saved, node)
    # A variation owes its first moves to the game's author too.
    is_owed = any(map(saved.is_original, saved.moves.path_to(node)[:1]))
    return root, saved.notes if is_owed else {}


def search(service: GameService, settings: SearchSettings, emit: Emit, cancel: StopFlag) -> None:
    """Each better game replaces the last in one saved game, unless a person has changed that."""
    seed, executor = choose_seed(None), ThreadExecutor(max(thread_count(None) - 1, 1))
    job, shown_at = SearchJob(settings, range(seed, seed + 1), executor, stop=cancel), 0.0
    (run,) = job.runs.values()
    saved: SavedGame | None = None

    def report(_: Progress | None) -> None:
        nonlocal saved, shown_at
        shown_at, (best, notes) = time.monotonic(), job.best() or (None, None)
        event: dict[str, Any] = {"seconds": run.seconds, "playouts": run.playouts}
        if best and (saved is None or best.score != saved.standing.score):
            saved = _store(service, service.new_game(best, [HUMAN, HUMAN], notes), saved)
            event |= {"id": saved.id, "best": best.score, "svg": best.svg()}
            event["gains"] = run.result().gains
        emit(event)

    result = job.run(lambda now: report(now) if time.monotonic() > shown_at + INTERVAL else None)
    report(None)
    if result.outgrown:
        raise RefusalError(422, f"The search stopped early. {result.outgrown}")


def _store(service: GameService, better: SavedGame, last: SavedGame | None) -> SavedGame:
    if last:
        try:
            return service.replace(last, better)
        except RefusalError:
            pass  # Someone has changed or deleted it, so the better game gets a row of its own.
    service.store.add(better)
    return better


class BackgroundSearch:
    """The one search that belongs to no request, so that pages may come and go."""

    def __init__(self, service: GameService) -> None:
        self._service, self._cancel = service, StopFlag()
        self._state: dict[str, Any] = {"running": False, "request": None, "finds": 0}

    def start(self, new: NewSearch) -> None:
        settings, engines = settings_for(self._service, new), self._service.engines
        state: dict[str, Any] = {
            "running": True,
            "request": new.model_dump(exclude_none=True),
            "finds": self._state["finds"],
            "allowed": settings.seconds,
            "records": settings.root.game.published_scores(),
        }

        def take(event: dict[str, Any] | None) -> None:
            if event is None:
                state["running"] = False
            else:
                state.update(event, finds=state["finds"] + ("svg" in event))

        cancel, work = engines.closing.child(), functools.partial(search, self._service, settings)
        start_work(work, take, engines.searches, cancel)
        self._state, self._cancel = state, cancel

    def state(self) -> dict[str, Any]:
        """The request, and the latest of each key that its events have had."""
        return self._state | {"compiling": COMPILING.is_set()}

    def stop(self) -> None:
        self._cancel.set()
