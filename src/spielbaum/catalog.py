"""Turn `name:key=value` into games, methods and players, and refuse those that do not fit."""

import dataclasses
import os
import re
from collections.abc import Iterable, Mapping
from typing import Any, TypeVar, cast

from spielbaum.core.game import Game
from spielbaum.core.traits import ANY_PLAYERS, ONE_SIDE, Needs
from spielbaum.games.explode.game import ExplodeGame
from spielbaum.games.foxhens.game import FoxHensGame
from spielbaum.games.morpion.game import MorpionGame
from spielbaum.games.nested.game import AnyNested, Meta, TicTacToe, Titan
from spielbaum.games.user.definition import UserDefined
from spielbaum.games.user.game import UserGame
from spielbaum.games.user.loading import split_file_name
from spielbaum.nnue.files import learnt, shipped
from spielbaum.nnue.network import Network
from spielbaum.players.fh2002.player import Fh2002
from spielbaum.players.matchbox import Matchbox
from spielbaum.players.random import RandomPlayer
from spielbaum.players.thumb import Thumb
from spielbaum.players.trial import TriedMcts
from spielbaum.searches.best_search import best_search as best_search
from spielbaum.searches.mcts.player import PLAYOUT_OPTIONS, Mcts
from spielbaum.searches.minimax.alphabeta_player import AlphaBeta
from spielbaum.searches.minimax.breadth import Breadth
from spielbaum.searches.minimax.plain import Minimax
from spielbaum.searches.morpion.best import Best
from spielbaum.searches.morpion.lend.method import Lend
from spielbaum.searches.morpion.rebuild.method import Rebuild
from spielbaum.searches.perfect import Perfect, small_table
from spielbaum.searches.player import Player
from spielbaum.searches.puzzle.best_first import AStar
from spielbaum.searches.puzzle.cycles import goes_in_circles
from spielbaum.searches.puzzle.evolve import Evolve
from spielbaum.searches.puzzle.method import Method
from spielbaum.searches.puzzle.nmcs import Nmcs
from spielbaum.searches.puzzle.nrpa_method import EndlessNrpa, Nrpa
from spielbaum.searches.puzzle.sampling import Sampling
from spielbaum.searches.strategy import Strategy
from spielbaum.searches.user.method import UserMethod
from spielbaum.searches.user.player import UserPlayer
from spielbaum.support.errors import InputError, quote, unknown
from spielbaum.support.options import Configurable, parse_settings

C = TypeVar("C", bound=Configurable)
Spec = str | type | tuple[Any, ...] | Player
"""A spec is `name:key=value`, `file.py:key=value`, a user's class, an object of it, or a player."""


def _by_name(*entries: C) -> dict[str, C]:
    return {entry.name: entry for entry in entries}


GAMES: dict[str, Game] = _by_name(
    MorpionGame(), TicTacToe(), Meta(), Titan(), AnyNested(), FoxHensGame(), ExplodeGame()
)
METHODS: dict[str, Method] = _by_name(
    Sampling(), Nmcs(), Nrpa(), Evolve(), AStar(), Rebuild(), Lend()
)
PLAYERS: dict[str, Player] = _by_name(
    RandomPlayer(),
    Minimax(),
    AlphaBeta(),
    Breadth(),
    Mcts(),
    Perfect(),
    Fh2002(),
    Matchbox(),
    Thumb(),
)
_USERS: dict[str, type[UserDefined]] = {
    "game": UserGame,
    "player": UserPlayer,
    "method": UserMethod,
}


def _configured(kind: str, spec: Spec, known: Mapping[str, C], typed: bool = True) -> C:
    """Return what a spec names. Only one that the user has `typed` may name files and run them."""
    if isinstance(spec, Player) and kind == "player":
        return cast(C, spec)
    users = _USERS[kind]
    if not isinstance(spec, str):
        if (found := users.from_class(spec)) is None:
            raise InputError(f"Expected a {kind}'s name or class here, not {quote(repr(spec))}.")
        return cast(C, found)
    name, _, settings = spec.partition(":")
    name = name.strip()
    if typed and (file_and_settings := split_file_name(spec)):
        file, settings = file_and_settings
        if (kinds := _kinds_in(file)) and kind not in kinds:
            raise InputError(f"{file} defines a {kinds[0]}, but a {kind} goes here.")
        return cast(C, users.from_file(file).configured(parse_settings(settings)))
    if entry := known.get(name) or known.get(name.lower()):
        return entry.configured(parse_settings(settings), typed=typed)
    if typed and any(map(os.path.isfile, (name, f"{name}.py"))):
        saved = " A saved game goes after --from or --resume." if kind == "game" else ""
        raise InputError(
            f"Unknown {kind} {quote(name)}. One of your own is named with its ending, .py.{saved}"
        )
    raise unknown(kind, name.lower(), known)


def _kinds_in(file: str) -> list[str]:
    return [kind for kind, users in _USERS.items() if users.is_defined_in(file)]


def game(spec: Spec | Game) -> Game:
    """Return the game that a spec names."""
    return spec if isinstance(spec, Game) else _configured("game", spec, GAMES)


def defined_in(spec: str) -> list[Game | Player | Method]:
    """Return the game, player and method in a user's file. Any settings are for the first."""
    file, _ = split_file_name(spec) or ("", "")
    kinds = _kinds_in(file) if file else []
    if not kinds:
        return [game(spec)]
    return [_configured(kind, file if index else spec, {}) for index, kind in enumerate(kinds)]


def is_only_a_player(spec: object) -> bool:
    """Tell whether a spec names a user's file that defines a player and no game."""
    file, _ = (isinstance(spec, str) and split_file_name(spec)) or ("", "")
    return bool(file) and _kinds_in(file)[:1] == ["player"]


def stored_game(name: str, settings: Mapping[str, str]) -> Game:
    """Return the game that a file names. This never runs code and never reads another file."""
    if name.endswith(".py"):
        raise InputError(
            f"it is a game of {quote(name)}. Opening a file never runs code, so name that "
            "Python file yourself, with --game."
        )
    if name not in GAMES:
        raise unknown("game", name, GAMES)
    return GAMES[name].configured(settings, typed=False)


def method(spec: Spec, game: Game, *, typed: bool = True, own: Iterable[Method] = ()) -> Method:
    """Return the method that a spec names, which may be one of the user's `own`."""
    require(ONE_SIDE, game)
    best: Method = Best() if game.name == Best.only_for else EndlessNrpa()
    if is_best(spec, AStar) and goes_in_circles(game):
        best = AStar()
    chosen = _configured("method", spec, {**METHODS, **_by_name(*own), "best": best}, typed)
    require_fit(chosen, game)
    return chosen


def stored_player(spec: str) -> str:
    """Return a player that an earlier release has stored, as it is spelt today."""
    is_ours = spec.partition(":")[0].strip().lower() in (*PLAYERS, "best")
    return re.sub(r"(?i)\beval=(boards|cells)\b", "eval=material", spec) if is_ours else spec


def player(spec: Spec, game: Game, *, typed: bool = True, own: Iterable[Player] = ()) -> Player:
    """Return the player that a spec names, which may be one of the user's `own`."""
    require_players(game)
    if isinstance(spec, str) and not typed:
        spec = stored_player(spec)
    known = {**PLAYERS, **_by_name(*own), "best": _best(spec, game)}
    chosen = _configured("player", spec, known, typed)
    require_fit(chosen, game)
    return chosen


def _best(spec: Spec, game: Game) -> Player:
    """Return the strongest player that has the options in this spec."""
    if is_best(spec, Perfect) and small_table(game):
        return Perfect()
    if _names_best(spec) and (network := learnt(game)):
        trained = with_network(game, network)
        if is_best(spec, type(trained)) and not _sets_playouts(spec):
            return trained
    search = best_search(game)
    is_tuned = _names_best(spec) and not _settings(spec).keys() <= {"time", "memory"}
    has_a_trial = search == Mcts() and game.traits.is_combinatorial and not is_tuned
    return TriedMcts() if has_a_trial else search


def with_network(game: Game, network: Network) -> Player:
    """Return the search that suits a game's networks, with this one."""
    search: Any = best_search(game) if shipped(game) else Mcts()
    return cast(Player, dataclasses.replace(search, net=network))


def is_best(spec: Spec, candidate: type[Strategy]) -> bool:
    """Return whether a spec names `best`, with no option that this candidate for it lacks."""
    return _names_best(spec) and _settings(spec).keys() <= candidate.declared().keys()


def _names_best(spec: Spec) -> bool:
    return isinstance(spec, str) and spec.partition(":")[0].strip().lower() == "best"


def _sets_playouts(spec: Spec) -> bool:
    return not _settings(spec).keys().isdisjoint(PLAYOUT_OPTIONS)


def _settings(spec: Spec) -> dict[str, str]:
    return parse_settings(str(spec).partition(":")[2])


def require(needs: Needs, game: Game) -> None:
    """Refuse a game that lacks these traits, and name the searches that would serve it."""
    if misfit := needs.unmet_by(game.traits):
        raise InputError(f"{game} {misfit}. {_what_would_do(game)}")


def require_players(game: Game) -> None:
    """Refuse a puzzle with no chance, which only methods search."""
    require(ANY_PLAYERS, game)


def require_fit(strategy: Strategy, game: Game) -> None:
    """Refuse a game that this method or player cannot serve."""
    require(strategy.needs, game)
    if strategy.only_for not in (None, game.name):
        only = f"{strategy.name} plays only {strategy.only_for}, not {game}."
        raise InputError(f"{only} {_what_would_do(game)}")
    strategy.require_fit(game)


def _what_would_do(game: Game) -> str:
    if methods := _fitting(METHODS.values(), game):
        return f"Try `search` or `compare`, with one of the methods {methods}."
    if players := _fitting(PLAYERS.values(), game):
        return f"Try `analyse`, `solve` or `match`, with one of the players {players}."
    return "No built-in search serves such a game."


def _fitting(strategies: Iterable[Strategy], game: Game) -> str:
    return ", ".join(
        each.name
        for each in strategies
        if each.only_for in (None, game.name) and not each.needs.unmet_by(game.traits)
    )
