"""`bind`: one search, compiled for one game."""

import functools
import threading
from collections.abc import Callable, Hashable
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar

from spielbaum.native.fingerprint import Fingerprint, classes_among, fingerprint_of, layout_of
from spielbaum.native.mistakes import CannotCompileError, Obstacle, mistake_in
from spielbaum.native.notice import running_plain
from spielbaum.native.plain import PlainGame
from spielbaum.support.errors import GameError, SpielbaumError

P = ParamSpec("P")
R = TypeVar("R")

_loading = threading.Lock()
_loaded: dict[Hashable, Callable[..., Any] | None] = {}  # None runs as plain Python.
_obstacles: dict[Hashable, list[Obstacle]] = {}


class Bound(Generic[P, R]):
    """A kernel with its game filled in. Calling it runs machine code, without the GIL."""

    def __init__(self, search: Callable[..., R], game: object) -> None:
        self._search = search
        self._game = game if isinstance(game, PlainGame) else PlainGame(game)
        self._fingerprint_with = functools.cache(
            functools.partial(fingerprint_of, search, self._game)
        )
        self.obstacles: list[Obstacle] = []
        """What in a user's code has kept it from being compiled, once it is prepared."""

    def prepare(self, *arguments: object) -> Callable[[tuple[Any, ...]], R]:
        """Compile or load for arguments like these, so that no clock pays for it."""
        fingerprint = self._fingerprint_with(classes_among(arguments))
        key = fingerprint.digest, fingerprint.users_files, layout_of(arguments)
        if key not in _loaded:
            with _loading:
                if key not in _loaded:
                    _loaded[key] = self._load(key, fingerprint, arguments)
        self.obstacles = _obstacles.get(key, [])
        code = _loaded[key] or self._run_plain
        if fingerprint.users_files or fingerprint.data:
            return functools.partial(self._run_users, fingerprint, code)
        return functools.partial(code, ())

    def compiled(self, *like: P.args, **_: P.kwargs) -> Callable[P, R]:
        """As `prepare`, for many quick calls: later arguments must have the layout of these."""
        code = self.prepare(*like)
        return lambda *arguments, **_: code(arguments)

    def __call__(self, *arguments: P.args, **_: P.kwargs) -> R:
        return self.prepare(*arguments)(arguments)

    def _load(
        self, key: Hashable, fingerprint: Fingerprint, arguments: tuple[Any, ...]
    ) -> Callable[..., Any] | None:
        from spielbaum.native import cache

        example = self._current_data(fingerprint), arguments
        try:
            return cache.machine_code(self._search, self._game, fingerprint, example)
        except CannotCompileError as error:
            _obstacles[key] = error.obstacles
            running_plain(error.obstacles)
            return None

    def _current_data(self, fingerprint: Fingerprint) -> tuple[Any, ...]:
        return tuple([self._game.member(name) for name in sorted(fingerprint.data)])

    def _run_plain(self, data: object, arguments: tuple[Any, ...]) -> R:
        return self._search(self._game, *arguments)

    def _run_users(
        self, fingerprint: Fingerprint, code: Callable[..., R], arguments: tuple[Any, ...]
    ) -> R:
        try:
            return code(self._current_data(fingerprint), arguments)
        except GameError as error:
            raise self._game.explain(error) from None
        except (SpielbaumError, MemoryError):
            raise
        except Exception as error:
            mistake = mistake_in(error, fingerprint.users_files, fingerprint.users_functions)
            raise self._game.explain(mistake) from error


def bind(search: Callable[Concatenate[Any, P], R], game: object) -> Bound[P, R]:
    """Return `search(game, ...)` as machine code, or as plain Python if a user's code needs that.

    The game's options, properties and tables become constants in it, and its methods are inlined.
    """
    return Bound(search, game)
