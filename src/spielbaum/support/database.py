"""A versioned SQLite file. One that we cannot use is refused by name, and left as it is."""

import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, ClassVar

from spielbaum.support.errors import InputError

_PATIENCE = 60.0  # Seconds to wait for another process's transaction.


class Database:
    kind: ClassVar[str]
    """What people call such a file."""
    application: ClassVar[int]
    version: ClassVar[int]
    schema: ClassVar[Sequence[str]]

    def __init__(self, path: Path | None) -> None:
        """Open or create a file, or with no path a database in memory."""
        self.path = path
        with self._explained():
            self._db = sqlite3.connect(
                path.absolute() if path else ":memory:",
                timeout=_PATIENCE,
                isolation_level=None,
                check_same_thread=False,
            )
        try:
            self._create_if_empty()
            self.check()
        except InputError:
            self.close()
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
        with self._explained():
            return self._db.execute(statement, values).fetchall()

    def value(self, statement: str, *values: object) -> Any:
        return self.query(statement, *values)[0][0]

    @contextmanager
    def transaction(self) -> Iterator[None]:
        self.query("BEGIN IMMEDIATE")
        with self._explained(), self._db:
            yield

    def copy_to(self, other: "Database") -> None:
        self._db.backup(other._db)

    def close(self) -> None:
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
