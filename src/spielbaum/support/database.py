"""A versioned SQLite file. One that we cannot use is refused by name, and left as it is."""

import logging
import sqlite3
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, ClassVar

from spielbaum.support.cancelling import is_cancelled
from spielbaum.support.clock import Every
from spielbaum.support.errors import InputError

_PATIENCE = 60.0  # Seconds to wait for another process's transaction.
_POLL = 0.2  # SQLite's own wait ignores Ctrl-C, so we wait in steps of so many seconds.
_SYNC_INTERVAL = 1.0
log = logging.getLogger("spielbaum")


class Database:
    kind: ClassVar[str]
    """The name of such a file in messages."""
    application: ClassVar[int]
    version: ClassVar[int]
    schema: ClassVar[Sequence[str]]

    def __init__(self, path: Path | None) -> None:
        """Open or create a file, or with no path a database in memory."""
        self.path = path
        self._syncs: Every | None = None
        with self._explained():
            self._db = sqlite3.connect(
                path.absolute() if path else ":memory:",
                timeout=_POLL,
                isolation_level=None,
                check_same_thread=False,
            )
        try:
            self._create_if_empty()
            self.check()
        except BaseException:
            self._db.close()
            raise

    def create(self) -> None:
        for statement in self.schema:
            self.query(statement)
        self.query(f"PRAGMA application_id = {self.application}")
        self.query(f"PRAGMA user_version = {self.version}")

    def check(self) -> None:
        if self.value("PRAGMA application_id") != self.application:
            raise self.refusal(f"it is not a {self.kind} of Spielbaum's")
        if (version := self.value("PRAGMA user_version")) > self.version:
            raise self.refusal(f"it has version {version}, and this release reads {self.version}")
        if self.value("PRAGMA quick_check(1)") != "ok":
            raise self.refusal("it is damaged")

    def query(self, statement: str, *values: object) -> list[Any]:
        """Return a statement's rows. Wait while another process has the file locked."""
        deadline = time.monotonic() + _PATIENCE
        notices = Every(_PATIENCE / 20)
        with self._explained():
            while True:
                try:
                    return self._db.execute(statement, values).fetchall()
                except sqlite3.OperationalError as error:
                    if not _is_busy(error) or is_cancelled() or time.monotonic() > deadline:
                        raise
                if notices.is_due():
                    log.warning("Another program has locked %s. Waiting for it.", self.path)
                    notices = Every(_PATIENCE)
                time.sleep(0.001)  # In some states SQLite does not wait at all.

    def value(self, statement: str, *values: object) -> Any:
        return self.query(statement, *values)[0][0]

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self.query("BEGIN IMMEDIATE")
        try:
            yield
            self.query("COMMIT")
        finally:
            self._db.rollback()
        if self._syncs and self._syncs.is_due():
            self.query("PRAGMA wal_checkpoint(PASSIVE)")

    def sync_in_batches(self) -> None:
        """From now on, write transactions to a log beside the file, and do not wait for the disk.

        A kill loses nothing. A power cut loses the latest transactions, and damages nothing.
        """
        if self._syncs is None and self.value("PRAGMA journal_mode = WAL") == "wal":
            self.query("PRAGMA synchronous = NORMAL")
            self.query("PRAGMA wal_autocheckpoint = 0")
            self._syncs = Every(_SYNC_INTERVAL)

    def copy_to(self, other: "Database") -> None:
        self._db.backup(other._db)

    def close(self) -> None:
        with suppress(sqlite3.Error):  # The last one to close it makes it a single file again.
            self._db.execute("PRAGMA journal_mode = DELETE")
        self._db.close()

    def refusal(self, cause: str) -> InputError:
        return InputError(f"Cannot use the {self.kind} {self.path}: {cause}.")

    def _create_if_empty(self) -> None:
        def is_empty() -> bool:
            signs = (
                "SELECT count(*) FROM sqlite_master",
                "PRAGMA application_id",
                "PRAGMA user_version",
            )
            return not any(map(self.value, signs))

        # SQLite would take any file of one byte for an empty database.
        if is_empty() and not (self.path and self.path.stat().st_size == 1):
            with self.transaction():
                if is_empty():  # Another process may have been quicker.
                    self.create()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.OperationalError as error:
            raise self.refusal(str(error)) from None
        except sqlite3.DatabaseError as error:
            raise self.refusal(f"it is damaged, or something else ({error})") from None


def _is_busy(error: sqlite3.OperationalError) -> bool:
    return error.sqlite_errorcode & 0xFF == sqlite3.SQLITE_BUSY
