"""A puzzle's search, whose best game is saved as it is found."""

import contextlib
import functools
import json
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field, ValidationError

from spielbaum.core.game import Position
from spielbaum.formats.notations import read_setup
from spielbaum.formats.record import HUMAN, Notes
from spielbaum.native import COMPILING, StopFlag
from spielbaum.parallel.executor import ThreadExecutor
from spielbaum.runner.given import Given
from spielbaum.runner.job import SearchJob
from spielbaum.runner.settings import SearchSettings
from spielbaum.support.clock import Every
from spielbaum.support.errors import InputError
from spielbaum.support.files import write_atomically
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


def search(
    service: GameService, settings: SearchSettings, threads: int, emit: Emit, cancel: StopFlag
) -> None:
    """Search, and keep the best game as one saved game, unless a person has changed that."""
    seed = choose_seed(None)
    job = SearchJob(settings, range(seed, seed + 1), ThreadExecutor(threads), stop=cancel)
    (run,) = job.runs.values()
    reports = Every(INTERVAL)
    saved: SavedGame | None = None

    def report() -> None:
        nonlocal saved
        best, notes = job.best() or (None, None)
        event: dict[str, Any] = {"seconds": run.seconds, "playouts": run.playouts}
        if best and (saved is None or best.score != saved.standing.score):
            saved = _store(service, service.new_game(best, [HUMAN, HUMAN], notes), saved)
            event |= {"id": saved.id, "best": best.score, "svg": best.svg()}
            event["gains"] = run.result().gains
        emit(event)

    result = job.run(lambda _: report() if reports.is_due() else None)
    report()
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


class SearchState(BaseModel):
    """What a page is told of the running or last search, and what is stored of it."""

    version: Literal[1] = 1
    request: dict[str, Any] | None = None
    began: float = 0.0
    """The time of its start, which tells one search from another."""
    running: bool = False
    cut_off: bool = False
    """Whether the server has ended before the search did."""
    error: str | None = None
    setup: dict[str, Any] = {}
    """The `game` and its `options`."""
    threads: int = 0
    allowed: float | None = None
    records: dict[str, int] = {}
    seconds: float = 0.0
    playouts: int = 0
    finds: int = 0
    """The count of better games in all searches. The remaining fields are about the latest."""
    id: str | None = None
    best: int | float | None = None
    gains: Sequence[tuple[float, int | float]] = ()
    svg: str | None = Field(default=None, exclude=True)


class BackgroundSearch:
    """The server's one search. It belongs to no request, so that pages may come and go."""

    def __init__(self, service: GameService, path: Path) -> None:
        self._service = service
        self._path = path
        self._cancel = StopFlag()
        self._state = SearchState()
        with contextlib.suppress(OSError, ValidationError):  # Its game is saved in any case.
            self._state = SearchState.model_validate_json(path.read_bytes())
        self._state.cut_off |= self._state.running
        self._state.running = False

    def start(self, new: NewSearch) -> None:
        settings = settings_for(self._service, new)
        game = settings.root.game
        engines = self._service.engines
        state = SearchState(
            request=new.model_dump(exclude_none=True),
            began=time.time(),
            running=True,
            setup={"game": game.name, "options": game.settings()},
            threads=thread_count(_usual_threads() if new.threads is None else new.threads),
            allowed=settings.seconds,
            records=game.published_scores(),
            finds=self._state.finds,
        )

        def work(emit: Emit, cancel: StopFlag) -> None:
            self._store(state)
            search(self._service, settings, state.threads, emit, cancel)

        cancel = engines.closing.child()
        start_work(work, functools.partial(self._take, state), engines.searches, cancel)
        self._state = state
        self._cancel = cancel

    def state(self) -> dict[str, Any]:
        return dict(self._state) | {"compiling": COMPILING.is_set()}

    def stop(self) -> None:
        self._cancel.set()

    def _take(self, state: SearchState, event: dict[str, Any] | None) -> None:
        """Note an event of a search. None is its last."""
        if event is None:
            state.cut_off = bool(self._service.engines.closing)
            self._store(state.model_copy(update={"running": False}))
            state.running = False
            return
        vars(state).update(event, finds=state.finds + ("id" in event))
        if "id" in event:
            self._store(state)

    def _store(self, state: SearchState) -> None:
        with contextlib.suppress(InputError, OSError):  # That is no reason to end the search.
            write_atomically(self._path, json.dumps(state.model_dump()))


def _usual_threads() -> int:
    """Return a thread for each core but one, which is left to the page."""
    return max(thread_count(None) - 1, 1)
