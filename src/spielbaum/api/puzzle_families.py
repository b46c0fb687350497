"""Grouping the saved games of a puzzle into families."""

import itertools
import logging
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

from spielbaum import catalog
from spielbaum.api.positions import GameName
from spielbaum.core.game import Game, Position
from spielbaum.formats.game_files import WRITERS
from spielbaum.formats.verdict import read_legal
from spielbaum.games.morpion.game import MorpionGame
from spielbaum.support.errors import InputError
from spielbaum.support.files import FileName, paths_of

MOST_FILES = 5_000
T = TypeVar("T")
log = logging.getLogger("spielbaum")


@dataclass(frozen=True)
class Family:
    """Games that differ only in details, once they are turned, mirrored and shifted."""

    score: float
    game: str
    files: tuple[Path, ...]
    """The family's files, from the best game down."""
    scores: tuple[float, ...]
    position: Position = field(repr=False)
    """The best game."""


@dataclass(frozen=True)
class Families:
    families: tuple[Family, ...]
    """The families, from the best score down."""


def families(*files: FileName | Iterable[FileName], game: GameName | None = None) -> Families:
    """Group the games in these files and folders. Each joins the best game that it resembles."""
    rules = catalog.game(game) if game else None

    def read(path: Path) -> Position:
        position = read_legal(path, rules)[0]
        if position.game.traits.has_players:
            raise InputError(f"{path} is a game for two players, and only puzzles have families.")
        return position

    games: dict[Path, Position] = {}
    for path in itertools.chain.from_iterable(map(paths_of, files)):
        games |= read_folder(path, read) if path.is_dir() else {path: read(path)}
    if not games:
        raise InputError("No game of a puzzle was found there.")
    return Families(group(games))


def group(games: dict[Path, Position]) -> tuple[Family, ...]:
    """Let each game join the best game that it resembles, or begin a family of its own."""
    members: dict[Path, list[Path]] = {}
    for path in sorted(games, key=lambda path: -games[path].merit):
        leader = next((each for each in members if _are_one_family(games[each], games[path])), path)
        members.setdefault(leader, []).append(path)
    return tuple(
        Family(
            score=games[leader].score,
            game=category_of(games[leader].game),
            files=tuple(paths),
            scores=tuple(games[path].score for path in paths),
            position=games[leader],
        )
        for leader, paths in members.items()
    )


def category_of(game: Game) -> str:
    """Return a name for the games whose scores compare, whatever their start patterns."""
    if isinstance(game, MorpionGame):
        return f"{game.name}:variant={game.category}"
    return str(game)


def _are_one_family(one: Position, other: Position) -> bool:
    return category_of(one.game) == category_of(other.game) and one.game.same_family(one, other)


def read_folder(folder: Path, read: Callable[[Path], T]) -> dict[Path, T]:
    """Read the game files in a folder and below it. Leave out those that `read` refuses."""
    paths = []
    for path in folder.rglob("*"):
        is_settings = path.match("settings*.json")  # Those of a checkpoint.
        if path.suffix.lower() in WRITERS and not is_settings and path.is_file():
            paths.append(path)
        if len(paths) > MOST_FILES:
            raise InputError(f"{folder} holds more than the limit of {MOST_FILES:,} game files.")
    found = {}
    for path in sorted(paths):
        try:
            found[path] = read(path)
        except InputError as error:
            log.warning("Left out: %s", error)
    return found
