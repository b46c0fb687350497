"""A tournament's folder: `tournament.json`, and a folder of games for each pairing.

Each game is written atomically as it ends, so a tournament that is killed loses only running ones.
"""

import contextlib
import hashlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from spielbaum.arena.match import MatchSettings
from spielbaum.arena.match_worker import Outcome
from spielbaum.core.game import Game
from spielbaum.formats.record import field_of, parse_json
from spielbaum.formats.verdict import read_legal
from spielbaum.support.errors import InputError, quote
from spielbaum.support.files import decode, read_bytes, set_aside, write_atomically
from spielbaum.support.folders import make_folder
from spielbaum.support.locks import locked

FORMAT, VERSION = "spielbaum tournament", 1
_SETTINGS = "tournament.json"


def stored_seed(folder: Path) -> int | None:
    stored = _stored(folder)
    return field_of(stored, "seed", int, str(folder / _SETTINGS)) if stored else None


@contextlib.contextmanager
def opened(folder: Path, settings: MatchSettings, gauntlet: bool) -> Iterator[None]:
    """Start a tournament in the folder, or make sure that the one there is this one."""
    with locked(make_folder(folder), "a tournament"):
        wanted = _document(settings, gauntlet)
        if stored := _stored(folder):
            _require_the_same(folder, stored, wanted)
        elif any(not each.name.startswith(".") for each in folder.iterdir()):
            raise InputError(f"{folder} holds other files, and no tournament. Choose another.")
        write_atomically(folder / _SETTINGS, json.dumps(wanted, indent=2) + "\n")
        yield


def saved_games(folder: Path, game: Game, most: int) -> Iterator[tuple[int, Outcome, Path]]:
    """Those of one pairing, by their indices. A damaged one is set aside, to be played again."""
    for file in sorted(folder.glob("*.spiel")):
        is_written = file.stat().st_size > 0  # A power cut may have left it empty.
        if is_written and file.stem.isdecimal() and 1 <= int(file.stem) <= most:
            try:
                position, record = read_legal(file, game)
            except InputError as error:
                set_aside(file, error)
                continue
            if not (position.over or "ending" in record.notes):
                raise InputError(f"{file} is no finished game. Delete it, and it is played again.")
            yield int(file.stem) - 1, Outcome(position, record.notes.get("ending")), file


def _document(settings: MatchSettings, gauntlet: bool) -> dict[str, Any]:
    each_game, openings = settings.each_game, settings.openings
    starts = "\n".join(start.text for start in openings.starts)
    return {
        "format": FORMAT,
        "version": VERSION,
        "game": each_game.game.name,
        "options": each_game.game.settings(),
        "players": list(map(str, each_game.players)),
        "gauntlet": gauntlet,
        "time": list(each_game.time) if isinstance(each_game.time, tuple) else each_game.time,
        "max_moves": each_game.max_moves,
        "opening_moves": openings.random_moves,
        "openings": hashlib.sha256(starts.encode()).hexdigest()[:16],
        "seed": each_game.seed,
        "games": settings.games,
    }


def _stored(folder: Path) -> dict[str, Any] | None:
    if not (path := folder / _SETTINGS).exists():
        return None
    try:
        document = parse_json(decode(read_bytes(path)))
        if (version := field_of(document, "version", int)) != VERSION:
            raise InputError(f"it is version {version}, and this release reads {VERSION}.")
        field_of(document, "games", int)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return document


def _require_the_same(folder: Path, stored: dict[str, Any], wanted: dict[str, Any]) -> None:
    """Only the number of games may grow."""
    for key, value in wanted.items():
        if stored["games"] > value if key == "games" else stored.get(key) != value:
            raise InputError(
                f"The tournament in {folder} has {quote(stored.get(key), 200)} as its "
                f"{key.replace('_', ' ')}, not {quote(value, 200)}. Give the same again."
            )
