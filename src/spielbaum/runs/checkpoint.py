"""`--checkpoint DIR`: what a search needs to carry on, even after `kill -9`.

settings.json       what is being searched
best.spiel          the best game, written as soon as it is found
7-1.state           the inner state of the run with seed 7, on thread 1
7-1.older.state     the one before, in case that one is damaged
"""

import json
import logging
from pathlib import Path
from typing import Any

from spielbaum.games.position import Position
from spielbaum.records.record import field_of, parse_json
from spielbaum.runs import snapshot
from spielbaum.searches.method import Method, Searcher
from spielbaum.support.errors import InputError, quote
from spielbaum.support.files import decode, make_folder, read_bytes, write_atomically

VERSION = 1
INTERVAL = 30.0  # Seconds.
log = logging.getLogger("spielbaum")


class Checkpoint:
    def __init__(self, folder: Path) -> None:
        self._folder, self.best_game = folder, folder / "best.spiel"
        self._settings = folder / "settings.json"

    def stored_seed(self) -> int | None:
        return int(field_of(self._stored(), "seed", int)) if self._settings.exists() else None

    def claim(self, root: Position, method: Method, runs: int, seed: int) -> None:
        """Note the settings, or refuse a folder that has others. The limits may differ."""
        options = {k: v for k, v in method.settings().items() if k not in ("time", "nodes")}
        wanted = {
            "game": {"name": root.game.name, **root.game.settings()},
            "position": {"start": root.origin, "moves": " ".join(root.history)},
            "method": {"name": method.name, **options},
            "runs": runs,
            "seed": seed,
        }
        if not self._settings.exists():
            make_folder(self._folder)
            write_atomically(self._settings, json.dumps({"version": VERSION, **wanted}, indent=2))
        stored = self._stored()
        for key, value in wanted.items():
            if stored.get(key) != value:
                raise InputError(
                    f"{self._folder} is the checkpoint of another search: its {key} is "
                    f"{quote(_spelt(stored.get(key)), 200)}. Repeat its command, or choose "
                    "another folder."
                )

    def _stored(self) -> dict[str, Any]:
        try:
            stored = parse_json(decode(read_bytes(self._settings)))
            if (version := field_of(stored, "version", int)) > VERSION:
                raise InputError(f"it has version {version}, and this release reads {VERSION}.")
        except InputError as error:
            raise InputError(f"{self._settings}: {error}") from None
        return stored

    def save(self, name: str, searcher: Searcher, facts: dict[str, Any]) -> None:
        newest, older = self._files(name)
        try:
            if snapshot.read_header(newest):
                newest.replace(older)
            snapshot.write(newest, {"layout": searcher.layout(), **facts}, searcher.buffers())
        except (InputError, OSError) as error:
            log.warning("%s The search goes on.", error)

    def restore(self, name: str, searcher: Searcher) -> dict[str, Any] | None:
        """The facts that were saved with the state, or None if there is no state to use."""
        for path in filter(Path.exists, self._files(name)):
            header = snapshot.read_header(path)
            if header and header["layout"] == searcher.layout():
                snapshot.read_into(path, searcher.buffers())
                return header
            why = "is from another release or number of threads" if header else "is damaged"
            log.warning("%s %s. The search goes on from what came before.", path, why)
        return None

    def _files(self, name: str) -> tuple[Path, Path]:
        return self._folder / f"{name}.state", self._folder / f"{name}.older.state"


def _spelt(setting: object) -> str:
    if not isinstance(setting, dict):
        return str(setting)
    return " ".join(
        f"{value}" if key == "name" else f"{key}={value}" for key, value in setting.items()
    )
