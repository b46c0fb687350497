"""The games and players that a request may name. None of them reads a file or runs a command."""

import contextlib
from collections.abc import Callable, Container, Iterable, Mapping
from pathlib import Path
from typing import Any, Self

from spielbaum import catalog
from spielbaum.core.game import Game
from spielbaum.games.morpion.game import MorpionGame
from spielbaum.nnue.files import shipped
from spielbaum.searches.graph.files import stored_game
from spielbaum.searches.perfect import Perfect
from spielbaum.searches.player import Player
from spielbaum.searches.puzzle.best_first import AStar
from spielbaum.searches.puzzle.method import Method
from spielbaum.support.errors import InputError, quote, unknown
from spielbaum.support.machine import IN_A_BROWSER
from spielbaum.support.options import describe, parse_settings
from spielbaum.support.units import show_duration, show_size
from spielbaum.web import limits

_BY_PLAYOUTS = "mcts:nodes=30", "mcts:nodes=300", "mcts:nodes=3000"
_BY_NETWORK = "mcts:net=shipped,nodes=3", "mcts:net=shipped,nodes=100"
_ONE_BOARD = "mcts:nodes=10", "mcts:nodes=25", "mcts:nodes=80"


def levels(game: Game) -> list[str]:
    """Return five players, each stronger than the one before."""
    if game.name == "tictactoe":
        return ["random", *_ONE_BOARD, "best"]
    # Depth 1 does not follow a forced capture, and loses to random foxes.
    extra = int(game.rules.defines("is_unsettled"))
    by_depth = [f"alphabeta:depth={depth + extra}" for depth in (1, 3, 6)]
    if shipped(game):  # A network is too strong for a beginner, however little it searches.
        return ["random", by_depth[0], *_BY_NETWORK, "best"]
    return [
        "random",
        *(by_depth if game.best_player.startswith("alphabeta") else _BY_PLAYOUTS),
        "best",
    ]


class WebCatalog:
    def __init__(
        self, defined: Iterable[Game | Player | Method], tables: Iterable[Path] = ()
    ) -> None:
        """Offer these games, each with the options of its first mention, and users' searches."""
        defined = list(defined)
        self._games: dict[str, Game] = {}
        for game in (each for each in defined if isinstance(each, Game)):
            self._games.setdefault(game.name, game)
        self._own_players = [each for each in defined if isinstance(each, Player)]
        self._own_methods = [each for each in defined if isinstance(each, Method)]
        self._tables = {stored_game(folder): folder for folder in tables}
        for identity, folder in self._tables.items():
            if not any(f"{identity} ".startswith(f"{name} ") for name in self._games):
                raise InputError(f"{folder} is for {identity}. Name that game's file too.")
            for game in self._games.values():
                if game.identity == identity:
                    self.player("perfect", game)  # So does a table that no longer fits it.

    @classmethod
    def with_files(cls, files: Iterable[str], tables: Iterable[Path] = ()) -> Self:
        """Offer the built-in games, and all that is defined in users' files."""
        defined = [each for file in files for each in catalog.defined_in(file)]
        own = {each.name: each for each in defined if isinstance(each, Game)}
        for game in own.values():
            game.begin()  # A mistake in it shows now, in the terminal.
        return cls([*(catalog.GAMES | own).values(), *defined], tables)

    def game(self, spec: str, options: Mapping[str, str]) -> Game:
        name, _, settings = spec.partition(":")
        options = {**parse_settings(settings), **options}
        _require_served(name, self._games)
        if name not in self._games:
            raise unknown("game", name, self._games)
        return self.fitting(self._games[name].configured(options, typed=False))

    def fitting(self, game: Game) -> Game:
        dots = game.start_dots if isinstance(game, MorpionGame) else ()
        if max(map(max, dots), default=0) >= limits.LARGEST_PATTERN:
            raise InputError(
                f"Here a start pattern is at most {limits.LARGEST_PATTERN} points square."
            )
        return game

    def own_game(self, name: object) -> Game | None:
        _require_served(str(name), self._games)
        game = self._games.get(str(name))
        return None if game is None or game.is_built_in else type(game)()

    def player(self, spec: str, game: Game) -> Player:
        """Return `level1` to `level5`, a built-in player, or one that the server was given."""
        _require_served(spec, [each.name for each in self._own_players])
        by_level = {f"level{number}": each for number, each in enumerate(levels(game), start=1)}
        spec = by_level.get(spec, spec)
        player = self._with_a_table(spec, game) or catalog.player(
            spec, game, typed=False, own=self._own_players
        )
        if (player.time or 0) > limits.MOVE_SECONDS:
            raise InputError(f"Here a move may take at most {show_duration(limits.MOVE_SECONDS)}.")
        if getattr(player, "memory", 0) > limits.MEMORY:
            raise InputError(f"Here a player may use at most {show_size(limits.MEMORY)}.")
        return player

    def _with_a_table(self, spec: str, game: Game) -> Player | None:
        """Return `perfect` with the server's table for this game, if the spec can stand for it."""
        name, _, settings = spec.partition(":")
        folder = self._tables.get(game.identity)
        if not (folder and (name.strip().lower() == "perfect" or catalog.is_best(spec, Perfect))):
            return None
        player = Perfect(table=str(folder)).configured(parse_settings(settings), typed=False)
        catalog.require_fit(player, game)
        return player

    def listing(self) -> list[dict[str, Any]]:
        return [describe(game) for game in self._games.values()]

    def method(self, spec: str, game: Game) -> Method:
        method = catalog.method(spec, game, typed=False, own=self._own_methods)
        if isinstance(method, AStar) and (method.memory or 0) > limits.MEMORY:  # It would fill it.
            raise InputError(f"Here {method.name} may use at most {show_size(limits.MEMORY)}.")
        return method

    def method_listing(self) -> list[dict[str, Any]]:
        return [describe(method) for method in (*catalog.METHODS.values(), *self._own_methods)]

    def methods_for(self, game: Game) -> list[str]:
        names = [*catalog.METHODS, *(method.name for method in self._own_methods)]
        return _fitting(names, lambda name: self.method(name, game))

    def players_for(self, game: Game) -> list[str]:
        names = [*catalog.PLAYERS, *(player.name for player in self._own_players)]
        fit = _fitting(names, lambda name: self.player(name, game))
        # Whether matchboxes can hold a game shows only by counting, which takes seconds.
        is_small = game.may_be_small and Perfect.name in fit
        return [name for name in fit if is_small or name != "matchbox"]


def _require_served(spec: str, served: Container[str]) -> None:
    """Refuse a user's file that the server was not started with, and say how to do that."""
    name = spec.partition(":")[0].strip()
    if name.endswith(".py") and name not in served:
        if IN_A_BROWSER:
            raise InputError(f"This needs the file {quote(name)}, which this site does not have.")
        raise InputError(
            f"This needs the file {quote(name)}. Start the server again with that file's path "
            "after `spielbaum serve`."
        )


def _fitting(names: Iterable[str], choose: Callable[[str], object]) -> list[str]:
    fit = []
    for name in names:
        with contextlib.suppress(InputError):
            choose(name)
            fit.append(name)
    return fit
