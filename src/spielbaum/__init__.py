"""Spielbaum: write a game once, and search it at the speed of C++.

What `__all__` names is public, and the rest is not. It is loaded from `api` on first use, so that
`spielbaum --help` pays for none of it.
"""

import importlib
from typing import TYPE_CHECKING

from spielbaum.support.version import VERSION

__version__ = VERSION
__all__ = [
    "Graph",
    "Hexagons",
    "IllegalMoveError",
    "InputError",
    "Interrupted",
    "Position",
    "Run",
    "SearchGame",
    "SearchState",
    "SpielbaumError",
    "State",
    "analyse",
    "bench",
    "book",
    "check",
    "compare",
    "convert",
    "families",
    "list_games",
    "load",
    "lowest_bit",
    "match",
    "mix",
    "new",
    "perft",
    "popcount",
    "random_below",
    "random_fraction",
    "record",
    "review",
    "save",
    "search",
    "solve",
    "start",
    "tournament",
    "train",
    "tune",
    "verify",
]

if TYPE_CHECKING:
    from spielbaum.api import *
else:

    def __getattr__(name: str) -> object:
        if name not in __all__:
            raise AttributeError(f"module 'spielbaum' has no attribute {name!r}")
        return globals().setdefault(name, importlib.import_module("spielbaum.api").public(name))

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
