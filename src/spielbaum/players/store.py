"""What a learner remembers: a score for each move of each position, in SQLite.

Each game is one transaction of increments. So a process may die at any moment, and several may
share a store.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from spielbaum.core.game import RULE_MEMBERS, Game
from spielbaum.support.database import Database
from spielbaum.support.digests import digest_of, require_unchanged
from spielbaum.support.errors import quote

_MEMBERS = *RULE_MEMBERS, "key", "canonical_key"  # Positions are stored by their keys.
_DIGESTS_TABLE = "CREATE TABLE digests (name TEXT PRIMARY KEY, digest TEXT NOT NULL)"


class Entry(NamedTuple):
    """What has been learnt about one move of one position."""

    score: int = 0
    uses: int = 0


class Store(Database):
    """One learner's memory of one game.

    A file of version 1 has no digests. It gets them with the next game that it learns from.
    """

    kind = "store"
    application = int.from_bytes(b"SpLr")
    version = 2
    schema = (
        "CREATE TABLE about (learner TEXT NOT NULL, game TEXT NOT NULL)",
        "CREATE TABLE games (number INTEGER PRIMARY KEY, points REAL NOT NULL)",
        """CREATE TABLE scores (
            position TEXT, move TEXT, score INTEGER NOT NULL, uses INTEGER NOT NULL,
            PRIMARY KEY (position, move)
        ) WITHOUT ROWID""",
    )

    def __init__(self, path: Path | None, learner: str, game: Game) -> None:
        """Open a store, or create one for `learner`. An old one's name may differ after a colon."""
        self.learner = learner
        self._game = game
        super().__init__(path)

    def create(self) -> None:
        super().create()
        self.query("INSERT INTO about VALUES (?, ?)", self.learner, self._game.identity)
        self._add_digests()

    def check(self) -> None:
        super().check()
        rows = self.query("SELECT * FROM about") or [("", "")]
        learner, game = map(str, rows[0])
        is_the_same_learner = learner.partition(":")[0] == self.learner.partition(":")[0]
        if not is_the_same_learner or game != self._game.identity:
            raise self.refusal(f"it holds what {quote(learner)} has learnt of {quote(game, 99)}")
        self.learner = learner
        require_unchanged(
            dict(self.query("SELECT * FROM digests")) if self._has_digests() else None,
            self._game.digests(_MEMBERS),
            whose=self._game,
            store=self.path,
            remedy="name another store, or move this one away",
        )

    def entries(self, position: str) -> dict[str, Entry]:
        """Return what is known about a position, by move."""
        rows = self.query("SELECT move, score, uses FROM scores WHERE position = ?", position)
        return {move: Entry(score, uses) for move, score, uses in rows}

    def games(self) -> int:
        """Return the number of games that it has learnt from."""
        return int(self.value("SELECT count(*) FROM games"))

    def digest(self) -> str:
        """Return the digest of all that it has learnt."""
        rows = self.query("SELECT * FROM scores ORDER BY position, move")
        return digest_of(repr(row).encode() for row in rows)

    @contextmanager
    def one_game(self, points: float) -> Iterator[None]:
        """Open the transaction for a game in which side 0 made these points."""
        self.sync_in_batches()
        with self.transaction():
            if not self._has_digests():
                self._add_digests()
            yield
            self.query("INSERT INTO games (points) VALUES (?)", points)

    def add(self, position: str, move: str, score: int) -> None:
        """Count one more use of a move, and add to its score."""
        statement = """INSERT INTO scores VALUES (?, ?, ?, 1) ON CONFLICT (position, move)
            DO UPDATE SET score = score + excluded.score, uses = uses + 1"""
        self.query(statement, position, move, score)

    def _has_digests(self) -> bool:
        return bool(self.value("PRAGMA user_version") >= 2)

    def _add_digests(self) -> None:
        self.query(_DIGESTS_TABLE)
        for name, digest in self._game.digests(_MEMBERS).items():
            self.query("INSERT INTO digests VALUES (?, ?)", name, digest)
        self.query(f"PRAGMA user_version = {self.version}")
