"""`bind`: one search, compiled for one game."""

import threading
from collections.abc import Callable, Hashable
from typing import Any, Concatenate, Generic, ParamSpec, TypeVar

import numpy as np

from spielbaum.native.fingerprint import Fingerprint
from spielbaum.native.plain import PlainGame

P = ParamSpec("P")
R = TypeVar("R")

_loading = threading.Lock()
_loaded: dict[Hashable, Callable[..., Any]] = {}


def layout_of(value: object) -> object:
    """All about an argument that its machine code depends on."""
    if isinstance(value, np.ndarray):
        return value.dtype, value.ndim, value.flags.c_contiguous, value.flags.writeable
    if isinstance(value, np.generic):
        return value.dtype
    if isinstance(value, tuple):
        return type(value), getattr(value, "_fields", None), *map(layout_of, value)
    return type(value)


class Bound(Generic[P, R]):
    """A kernel with its game filled in. Calling it runs machine code, without the GIL."""

    def __init__(self, search: Callable[..., R], game: object) -> None:
        self._search = search
        self._game = game
        self._fingerprint = Fingerprint(search, game)

    def prepare(self, *arguments: object) -> Callable[..., R]:
        """Compile or load for arguments like these, so that no clock pays for it."""
        key = self._fingerprint.digest, layout_of(arguments)
        if key not in _loaded:
            from spielbaum.native import cache

            with _loading:
                if key not in _loaded:
                    _loaded[key] = cache.machine_code(
                        self._search, self._game, self._fingerprint, arguments
                    )
        return _loaded[key]

    def __call__(self, *arguments: P.args, **_: P.kwargs) -> R:
        return self.prepare(*arguments)(arguments)


def bind(search: Callable[Concatenate[Any, P], R], game: object) -> Bound[P, R]:
    """Return `search(game, ...)` as machine code.

    The game's options, properties and tables become constants in it, and its methods are inlined.
    """
    return Bound(search, game.original if isinstance(game, PlainGame) else game)
