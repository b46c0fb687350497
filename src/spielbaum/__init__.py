"""Spielbaum: write a game once, and search it at the speed of C++.

What `__all__` names is public, and the rest is not. Each name is loaded on its first use, so that a
command pays only for what it needs.
"""

import importlib
from typing import TYPE_CHECKING

from spielbaum.support.version import VERSION

__version__ = VERSION
_NAMES_BY_MODULE = {
    "api.analysis": "analyse review",
    "api.learning": "train",
    "api.listing": "list_games",
    "api.matches": "book match",
    "api.positions": "check convert load perft save start verify",
    "api.puzzle_families": "families",
    "api.puzzles": "bench compare search",
    "api.reports": "report",
    "api.rl": "batch env puct selfplay",
    "api.solving": "solve",
    "api.starting": "new",
    "api.tournaments": "tournament tune",
    "core.game": "Position",
    "core.protocol": "CHANCE State",
    "games.user.picture": "Graph Hexagons",
    "native": "lowest_bit mix popcount random_below random_fraction record",
    "parallel.threads": "Interrupted",
    "searches.user.interface": "Run SearchGame SearchState",
    "support.errors": "IllegalMoveError InputError SpielbaumError",
    "web.site.publishing": "publish",
}
_NAMES_INSIDE = {"mix": "mix_any", "record": "new_state"}
_MODULES = {name: module for module, names in _NAMES_BY_MODULE.items() for name in names.split()}

if TYPE_CHECKING:
    from spielbaum.api.analysis import analyse as analyse, review as review
    from spielbaum.api.learning import train as train
    from spielbaum.api.listing import list_games as list_games
    from spielbaum.api.matches import book as book, match as match
    from spielbaum.api.positions import (
        check as check,
        convert as convert,
        load as load,
        perft as perft,
        save as save,
        start as start,
        verify as verify,
    )
    from spielbaum.api.puzzle_families import families as families
    from spielbaum.api.puzzles import bench as bench, compare as compare, search as search
    from spielbaum.api.reports import report as report
    from spielbaum.api.rl import batch as batch, env as env, puct as puct, selfplay as selfplay
    from spielbaum.api.solving import solve as solve
    from spielbaum.api.starting import new as new
    from spielbaum.api.tournaments import tournament as tournament, tune as tune
    from spielbaum.core.game import Position as Position
    from spielbaum.core.protocol import CHANCE as CHANCE, State as State
    from spielbaum.games.user.picture import Graph as Graph, Hexagons as Hexagons
    from spielbaum.native import (
        lowest_bit as lowest_bit,
        mix_any,
        new_state,
        popcount as popcount,
        random_below as random_below,
        random_fraction as random_fraction,
    )
    from spielbaum.parallel.threads import Interrupted as Interrupted
    from spielbaum.searches.user.interface import (
        Run as Run,
        SearchGame as SearchGame,
        SearchState as SearchState,
    )
    from spielbaum.support.errors import (
        IllegalMoveError as IllegalMoveError,
        InputError as InputError,
        SpielbaumError as SpielbaumError,
    )
    from spielbaum.web.site.publishing import publish as publish

    mix = mix_any
    record = new_state
else:
    __all__ = sorted(_MODULES)

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'spielbaum' has no attribute {name!r}")
        module = importlib.import_module(f"spielbaum.{_MODULES[name]}")
        found = getattr(module, _NAMES_INSIDE.get(name, name))
        if _MODULES[name].startswith(("api.", "web.")):
            from spielbaum.api.argument_types import checked
            from spielbaum.api.beginning_again import beginning_again

            found = checked(beginning_again(found))
        return globals().setdefault(name, found)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
