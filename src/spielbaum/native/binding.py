"""`bind`: one search, compiled for one game."""

import contextlib
import functools
import threading
from collections.abc import Callable, Hashable, Iterator
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar

from spielbaum.native.entry import Pair
from spielbaum.native.fingerprint import classes_among, fingerprint_of, layout_of
from spielbaum.native.mistakes import Obstacle
from spielbaum.native.plain import PlainGame
from spielbaum.native.running import MachineCode, Runner

P = ParamSpec("P")
R = TypeVar("R")

_loading = threading.Lock()
_loaded: dict[Hashable, MachineCode] = {}
_recordings: list[list[Pair]] = []


class Bound(Generic[P, R]):
    """A kernel with its game filled in. Calling it runs machine code, without the GIL."""

    def __init__(self, search: Callable[..., R], game: object) -> None:
        self._search = search
        self._game = game if isinstance(game, PlainGame) else PlainGame(game)
        self._runner_with = functools.cache(self._runner)
        self.obstacles: list[Obstacle] = []
        """What in a user's code has kept it from being compiled, once it is prepared."""

    def _runner(self, passed: tuple[type, ...]) -> Runner:
        return Runner(self._search, self._game, fingerprint_of(self._search, self._game, passed))

    def prepare(self, *arguments: object) -> Callable[[tuple[Any, ...]], R]:
        """Compile or load for arguments like these, so that no clock pays for it."""
        runner = self._runner_with(classes_among(arguments))
        if _recordings:
            _recordings[-1].append(runner.pair(arguments))
            return lambda given: self._load(runner, arguments)(given)
        return self._load(runner, arguments)

    def _load(self, runner: Runner, arguments: tuple[Any, ...]) -> Callable[[tuple[Any, ...]], R]:
        fingerprint = runner.fingerprint
        key = fingerprint.digest, fingerprint.users_files, self._game.obstacle, layout_of(arguments)
        if key not in _loaded:
            with _loading:
                if key not in _loaded:
                    _loaded[key] = runner.load(arguments)
        code = _loaded[key]
        self.obstacles = code.obstacles
        if code.entry and not (fingerprint.users_files or fingerprint.data_names):
            return functools.partial(code.entry, ())
        return functools.partial(runner.run, code)

    def compiled(self, *like: P.args, **_: P.kwargs) -> Callable[P, R]:
        """Return a function for many quick calls, whose arguments must have the layout of these."""
        code = self.prepare(*like)
        return lambda *arguments, **_: code(arguments)

    def __call__(self, *arguments: P.args, **_: P.kwargs) -> R:
        return self.prepare(*arguments)(arguments)


def bind(search: Callable[Concatenate[Any, P], R], game: object) -> Bound[P, R]:
    """Return `search(game, ...)` as machine code, or as plain Python if a user's code needs that.

    The game's options, properties and tables become constants in it, and its methods are inlined.
    """
    return Bound(search, game)


@contextlib.contextmanager
def recording_pairs() -> Iterator[list[Pair]]:
    """Yield the list of all that is prepared in this block. None is compiled until it is called."""
    _recordings.append([])
    try:
        yield _recordings[-1]
    finally:
        _recordings.pop()
