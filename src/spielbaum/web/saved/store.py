"""`games.sqlite`: a row for each saved game."""

import contextlib
import threading
import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from spielbaum.support.database import Database
from spielbaum.web.limits import RefusalError
from spielbaum.web.saved.game import VERSION, SavedGame, decode, encode

STALE = "This game has moved on, perhaps in another tab."


class Place(NamedTuple):
    """Where a game stands in the list. Unlike a count, this stays true as others come and go."""

    changed: float
    id: str


class GameStore(Database):
    """The saved games. An older file keeps its version until one of its games is changed."""

    kind = "collection of games"
    application = int.from_bytes(b"SpGm")
    version = VERSION
    schema = (
        "CREATE TABLE games (id TEXT PRIMARY KEY, revision INTEGER, changed REAL, document TEXT)",
    )

    def __init__(self, path: Path) -> None:
        super().__init__(path)
        self._lock = threading.RLock()

    def get(self, game_id: str, revision: int | None = None) -> SavedGame:
        """Return a game. With a `revision`, refuse unless the game still has it."""
        document = self._document(game_id)
        if document is None:
            raise RefusalError(404, "There is no such game. It may have been deleted.")
        saved = decode(document)
        if saved is None:
            raise RefusalError(422, "This saved game is damaged, and cannot be opened.")
        if revision not in (None, saved.revision):
            raise RefusalError(409, STALE)
        saved.id = game_id
        return saved

    def newest(self, before: Place | None) -> Iterator[tuple[Place, SavedGame | None]]:
        """Yield the games that are older than a place, the newest first. A damaged one is None."""
        with self._lock:
            rows = self.query("SELECT CAST(changed AS REAL), CAST(id AS TEXT) FROM games")
        places = (Place(changed or 0.0, game_id) for changed, game_id in rows if game_id)
        for place in sorted(places, reverse=True):
            if before is None or place < before:
                document = self._document(place.id)
                if document is not None:
                    yield place, decode(document)

    def add(self, saved: SavedGame) -> None:
        saved.revision = saved.edits = 1
        with self._writing():
            row = saved.id, saved.revision, time.time(), encode(saved)
            self.query("INSERT INTO games VALUES (?, ?, ?, ?)", *row)

    @contextlib.contextmanager
    def editing(
        self, game_id: str, revision: int | None = None, *, dated: bool = True
    ) -> Iterator[SavedGame]:
        """Yield a game to change, and store it unless that fails.

        A change that names a `revision` makes the next one. One that is `dated` sets the date.
        """
        with self._writing():
            saved = self.get(game_id, revision)
            yield saved
            saved.revision += revision is not None
            saved.edits += 1
            self.query(
                "UPDATE games SET revision = ?, changed = coalesce(?, changed), document = ?"
                " WHERE id = ?",
                *(saved.revision, time.time() if dated else None, encode(saved), game_id),
            )

    def delete(self, game_id: str) -> None:
        with self._lock:
            self.query("DELETE FROM games WHERE id = ?", game_id)

    def _document(self, game_id: str) -> bytes | None:
        statement = "SELECT CAST(document AS BLOB) FROM games WHERE id = ?"
        with self._lock:
            rows = self.query(statement, game_id)
        return (rows[0][0] or b"") if rows else None

    @contextlib.contextmanager
    def _writing(self) -> Iterator[None]:
        with self._lock, self.transaction():
            yield
            if self.value("PRAGMA user_version") < self.version:
                self.query(f"PRAGMA user_version = {self.version}")
