"""`--checkpoint DIR`: what a search needs to carry on, even after `kill -9`.

settings.json       what is being searched, with a spare copy in settings.spare.json
best.spiel          the best game, written as soon as it is found
games/              the best distinct games
7-top.state         the top level of the run with seed 7, if its threads share one search
7-1.state           the inner state of the run with seed 7, on thread 1
7-1.older.state     the one before, in case that one is damaged

A damaged file is kept as `NAME.damaged.ENDING`, and the search goes on from the others.
"""

import contextlib
import hashlib
import json
import logging
import os
from collections.abc import Callable, Container, Iterable, Iterator
from pathlib import Path
from typing import Any, TypeVar

from spielbaum.core.game import Position
from spielbaum.formats import game_files
from spielbaum.formats.record import GameRecord, Notes, clean_notes, field_of, parse_json
from spielbaum.formats.verdict import read_legal
from spielbaum.runner.given import Given
from spielbaum.runner.snapshot import Snapshot
from spielbaum.searches.puzzle.method import Method
from spielbaum.support.digests import require_unchanged
from spielbaum.support.errors import InputError, quote
from spielbaum.support.files import (
    decode,
    keep_old,
    read_bytes,
    replacing,
    set_aside,
    write_atomically,
)
from spielbaum.support.folders import make_folder
from spielbaum.support.locks import locked
from spielbaum.support.options import Configurable

T = TypeVar("T")
VERSION = 2
INTERVAL = 30.0  # Seconds.
_SETTINGS = {"game": dict, "position": dict, "method": dict, "runs": int, "seed": int}
_LIMITS = "time", "nodes", "memory"
log = logging.getLogger("spielbaum")


class Checkpoint:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.best_game = folder / "best.spiel"
        self.games = folder / "games"
        self._settings_files = folder / "settings.json", folder / "settings.spare.json"

    def stored_seed(self) -> int | None:
        stored = self._stored()
        return None if stored is None else int(field_of(stored, "seed", int))

    def locked(self) -> contextlib.AbstractContextManager[None]:
        return locked(make_folder(self.folder), "a search")

    def stored_method(self) -> str | None:
        """Return the name of the method that it was begun with, without its options."""
        stored = self._stored()
        return None if stored is None else str(field_of(stored["method"], "name", str))

    def claim(self, root: Position, method: Method, runs: int, seed: int) -> None:
        """Note the settings, or refuse a folder that has others. The limits may differ."""
        wanted = {
            "game": _as_typed(root.game),
            "position": {"start": root.origin, "moves": " ".join(root.history)},
            "method": _as_typed(method, _LIMITS),
            "runs": runs,
            "seed": seed,
        }
        digests = {"game_digests": root.game.digests(), "method_digests": method.digests(root.game)}
        remedy = f"choose another folder, and perhaps --from {self.best_game}"
        with self.locked():
            stored = self._stored()
            if stored is None:
                keep_old(self.best_game)
                stored = wanted
            for key, value in wanted.items():
                if stored.get(key) != value:
                    raise InputError(
                        f"{self.folder} is the checkpoint of another search: its {key} is "
                        f"{quote(_spelt(stored.get(key)), 200)}. Repeat its command, or {remedy}."
                    )
            for whose, (key, current) in zip((root.game, method), digests.items(), strict=True):
                require_unchanged(
                    stored.get(key), current, whose=whose, store=self.folder, remedy=remedy
                )
            self._store_settings(stored | digests | {"version": VERSION})

    def given(self) -> Given:
        """Return all that the search has been given, in any of its sittings."""
        stored = self._stored() or {}
        score = stored.get("started_from")
        if not isinstance(score, float | None):
            score = field_of(stored, "started_from", int)
        notes = clean_notes(stored)
        return Given.of(notes.get("given_moves", 0), [notes], score)

    def store_given(self, given: Given) -> None:
        if given != self.given():
            score = {} if given.score is None else {"started_from": given.score}
            self._store_settings((self._stored() or {}) | given.notes() | score)

    def _stored(self) -> dict[str, Any] | None:
        """Return the settings from the first sound copy, or None for a new checkpoint."""
        errors = []
        for path in filter(os.path.exists, self._settings_files):
            try:
                stored = _read_settings(path)
            except InputError as error:
                errors.append(f"{path}: {error}")
                continue
            if stored["version"] > VERSION:
                newer = f"it has version {stored['version']}, and this release reads {VERSION}."
                raise InputError(f"{path}: {newer}")
            return stored
        if errors:
            raise InputError(f"{errors[0]} Choose another folder, and --from {self.best_game}.")
        return None

    def _store_settings(self, settings: dict[str, Any]) -> None:
        for path in self._settings_files:
            if not path.exists() or _read_or_set_aside(path, _read_settings) != settings:
                write_atomically(path, json.dumps(settings, indent=2))

    def save(self, name: str, pieces: Iterable[bytes]) -> None:
        newest, older = self._files(name)
        with _errors_as_warnings():
            if Snapshot(newest).facts():
                newest.replace(older)
            with replacing(newest) as file:
                file.writelines(pieces)

    def restore(
        self, name: str, take: Callable[[Snapshot], T | None]
    ) -> tuple[dict[str, Any], T] | None:
        """Return the facts of the newest whole state that `take` accepts, and its result."""
        for path in filter(Path.exists, self._files(name)):
            facts = _read_or_set_aside(path, _read_facts)
            if facts and (taken := take(Snapshot(path))):
                return facts, taken
            if facts:
                why = "is from another release, memory or number of threads"
                log.warning("%s %s. The search goes on from what came before.", path, why)
        return None

    def stored_games(self, root: Position) -> list[Position]:
        """Return the finished games through the root that the folder holds, the best first."""
        files = filter(Path.exists, [self.best_game, *self._game_files()])
        read = (
            _read_or_set_aside(file, lambda path: read_legal(path, root.game)[0]) for file in files
        )
        games = [game for game in read if game and game.over and root.leads_to(game)]
        return sorted(games, key=lambda game: -game.merit)

    def store_games(self, games: Iterable[Position], notes: Notes) -> None:
        """Replace the stored games. The old files go only when the new ones are there."""
        with _errors_as_warnings():
            make_folder(self.games)
            surplus = set(self._game_files())
            for game in games:
                digest = hashlib.sha256(" ".join(game.history).encode()).hexdigest()[:8]
                path = self.games / f"{game.score}-{digest}.spiel"
                if path not in surplus:
                    game_files.write(path, GameRecord.of(game, notes))
                surplus.discard(path)
            for path in surplus:
                path.unlink()

    def _game_files(self) -> list[Path]:
        return sorted(self.games.glob(f"*-{'[0-9a-f]' * 8}.spiel"))

    def _files(self, name: str) -> tuple[Path, Path]:
        return self.folder / f"{name}.state", self.folder / f"{name}.older.state"


def _read_or_set_aside(path: Path, read: Callable[[Path], T]) -> T | None:
    """Return a file's content. If it is damaged, move it out of the way and return None."""
    try:
        return read(path)
    except InputError as error:
        with _errors_as_warnings():
            set_aside(path, error)
        return None


def _read_settings(path: Path) -> dict[str, Any]:
    stored = parse_json(decode(read_bytes(path)))
    if field_of(stored, "version", int) <= VERSION:
        for key, kind in _SETTINGS.items():
            field_of(stored, key, kind)
    return stored


def _read_facts(path: Path) -> dict[str, Any]:
    facts = Snapshot(path).facts()
    if facts is None:
        raise InputError("its checksum is wrong.")
    return facts


@contextlib.contextmanager
def _errors_as_warnings() -> Iterator[None]:
    try:
        yield
    except (InputError, OSError) as error:
        log.warning("%s The search goes on.", error)


def _as_typed(chosen: Configurable, without: Container[str] = ()) -> dict[str, str]:
    """Return a name and options without the defaults, which a later release may change."""
    spelt = chosen.spelt_settings().items()
    return {"name": chosen.name} | {key: text for key, text in spelt if key not in without}


def _spelt(setting: object) -> str:
    if not isinstance(setting, dict):
        return str(setting)
    return " ".join(
        f"{value}" if key == "name" else f"{key}={value}" for key, value in setting.items()
    )
