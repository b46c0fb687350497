"""A tournament's folder: `tournament.json`, and a folder of games for each pairing.

Each game is written atomically as it ends, so a tournament that is killed loses only running ones.
"""

import contextlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from spielbaum import catalog
from spielbaum.arena.match import MatchSettings
from spielbaum.core.game import Game
from spielbaum.formats.record import field_of, parse_json
from spielbaum.formats.verdict import read_legal
from spielbaum.play.referee import Outcome
from spielbaum.support.digests import digest_of, require_unchanged
from spielbaum.support.errors import InputError, quote
from spielbaum.support.files import decode, read_bytes, set_aside, write_atomically
from spielbaum.support.folders import make_folder
from spielbaum.support.locks import locked

FORMAT = "spielbaum tournament"
VERSION = 2
_SETTINGS = "tournament.json"


def stored_seed(folder: Path) -> int | None:
    """Return the seed of the tournament in a folder, or None if there is none."""
    stored = _stored(folder)
    return field_of(stored, "seed", int, str(folder / _SETTINGS)) if stored else None


def stored_players(folder: Path) -> object:
    """Return the players of the tournament in a folder as they are stored, or None."""
    return (_stored(folder) or {}).get("players")


@contextlib.contextmanager
def opened(folder: Path, settings: MatchSettings, gauntlet: bool) -> Iterator[None]:
    """Start a tournament in the folder, or make sure that the one there is this one."""
    game = settings.each_game.game
    with locked(make_folder(folder), "a tournament"):
        wanted = _document(settings, gauntlet)
        digests = {
            "game_digests": game.digests(),
            "player_digests": [each.digests(game) for each in settings.each_game.players],
        }
        if stored := _stored(folder):
            _require_same_settings(folder, stored, wanted)
            if stored["version"] > 1:
                _require_same_digests(folder, stored, digests, settings)
        elif any(not each.name.startswith(".") for each in folder.iterdir()):
            raise InputError(f"{folder} holds other files, and no tournament. Choose another.")
        document = {"format": FORMAT, "version": VERSION} | wanted | digests
        write_atomically(folder / _SETTINGS, json.dumps(document, indent=2) + "\n")
        yield


def pairing_folder(folder: Path, a: int, b: int) -> Path:
    return folder / f"{a + 1}-{b + 1}"


def saved_games(folder: Path, game: Game, most: int) -> Iterator[tuple[int, Outcome, Path]]:
    """Yield a pairing's games with their indices. A damaged one is set aside."""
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
    each_game = settings.each_game
    starts = "\n".join(start.text for start in settings.openings.starts)
    return {
        "game": each_game.game.name,
        "options": each_game.game.settings(),
        "players": list(map(str, each_game.players)),
        "gauntlet": gauntlet,
        "time": list(each_game.time) if isinstance(each_game.time, tuple) else each_game.time,
        "max_moves": each_game.max_moves,
        "opening_moves": settings.openings.random_moves,
        "openings": digest_of([starts.encode()]),
        "seed": each_game.seed,
        "games": settings.games,
    }


def _stored(folder: Path) -> dict[str, Any] | None:
    path = folder / _SETTINGS
    if not path.exists():
        return None
    try:
        document = parse_json(decode(read_bytes(path)))
        version = field_of(document, "version", int)
        if version > VERSION:
            raise InputError(f"it is version {version}, and this release reads {VERSION}.")
        field_of(document, "games", int)
        if version > 1:
            field_of(document, "game_digests", dict)
            field_of(document, "player_digests", list)
        else:
            players = field_of(document, "players", list)
            document["players"] = [catalog.stored_player(str(each)) for each in players]
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    return document


def _require_same_settings(folder: Path, stored: dict[str, Any], wanted: dict[str, Any]) -> None:
    """Refuse any difference, except that the number of games may grow."""
    for key, value in wanted.items():
        differs = stored[key] > value if key == "games" else stored.get(key) != value
        if differs:
            raise InputError(
                f"The tournament in {folder} has {quote(stored.get(key), 200)} as its "
                f"{key.replace('_', ' ')}, not {quote(value, 200)}. Give the same again."
            )


def _require_same_digests(
    folder: Path, stored: dict[str, Any], digests: dict[str, Any], settings: MatchSettings
) -> None:
    """Refuse a change to the game or a player, once any games depend on it."""
    game = settings.each_game.game
    players = settings.each_game.players
    remedy = "choose another folder"
    if any(folder.glob("*/*.spiel")):
        before, now = stored["game_digests"], digests["game_digests"]
        require_unchanged(before, now, whose=game, store=folder, remedy=remedy)
    each_players = zip(stored["player_digests"], digests["player_digests"], strict=False)
    for index, (before, now) in enumerate(each_players):
        if before != now and _has_played(folder, index, settings):
            remedy = f"choose another folder, or move the pairings of player {index + 1} out of it"
            require_unchanged(before, now, whose=players[index], store=folder, remedy=remedy)


def _has_played(folder: Path, player: int, settings: MatchSettings) -> bool:
    """Return whether a player has saved games. Forfeits do not count, so that it can be mended."""
    for other in range(len(settings.each_game.players)):
        pairing = pairing_folder(folder, *sorted((player, other)))
        games = saved_games(pairing, settings.each_game.game, settings.games)
        if not all(outcome.is_a_forfeit for _, outcome, _ in games):
            return True
    return False
