"""From `name:key=value` to games and methods."""

from collections.abc import Mapping
from typing import TypeVar

from spielbaum.games.game import Game
from spielbaum.games.morpion.game import MorpionGame
from spielbaum.searches.method import Method
from spielbaum.searches.nmcs import Nmcs
from spielbaum.searches.nrpa import EndlessNrpa, Nrpa
from spielbaum.searches.sampling import Sampling
from spielbaum.support.errors import InputError, unknown
from spielbaum.support.options import Configurable, parse_settings

C = TypeVar("C", bound=Configurable)


def _by_name(*entries: C) -> dict[str, C]:
    return {entry.name: entry for entry in entries}


GAMES: dict[str, Game] = _by_name(MorpionGame())
METHODS: dict[str, Method] = _by_name(Sampling(), Nmcs(), Nrpa())


def _split(spec: str) -> tuple[str, dict[str, str]]:
    name, _, settings = spec.partition(":")
    return name.strip().lower(), parse_settings(settings)


def _look_up(kind: str, name: str, known: Mapping[str, C]) -> C:
    if name not in known:
        raise unknown(kind, name, known)
    return known[name]


def game(spec: str | Game) -> Game:
    """The game that the user has typed."""
    if isinstance(spec, Game):
        return spec
    name, settings = _split(spec)
    return _look_up("game", name, GAMES).configured(settings)


def stored_game(name: str, settings: Mapping[str, str]) -> Game:
    """The game that a file names. This never runs code and never reads another file."""
    return _look_up("game", name, GAMES).configured(settings, typed=False)


def method(spec: str, game: Game) -> Method:
    if not game.is_puzzle:
        raise InputError(f"{game} is for two players. Try `analyse`, `solve` or `match`.")
    name, settings = _split(spec)
    return _look_up("method", name, {**METHODS, "best": EndlessNrpa()}).configured(settings)
