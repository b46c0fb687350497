"""What a search was given to start from, which must not pass for its own work."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, Self

from spielbaum.core.game import Game
from spielbaum.formats.record import Notes, clean_notes

_BETWEEN_AUTHORS = "; "


@dataclass(frozen=True)
class Given:
    moves: int = 0
    author: str = ""
    score: float | None = None
    """The score of the game that the search was to improve, if there is one."""

    @classmethod
    def of(cls, moves: int, notes: Iterable[Notes], score: float | None = None) -> Self:
        """Credit the authors in these games' notes, and those whom the games credit in turn."""
        authors = (each.get(key, "") for each in notes for key in ("author", "given_author"))
        return cls(moves, _joined(authors), score)

    def merged(self, other: "Given", game: Game) -> "Given":
        """Return what a search owes to both."""
        scores = [score for score in (self.score, other.score) if score is not None]
        return Given(
            moves=max(self.moves, other.moves),
            author=_joined([self.author, other.author]),
            score=max(scores, key=game.merit_of, default=None),
        )

    def notes(self) -> dict[str, Any]:
        return clean_notes({"given_moves": self.moves, "given_author": self.author})

    def warm_start(self) -> str:
        """Return the mark that MSR asks for after a method's name, or "" if nothing was given."""
        if self.score is not None:
            return f" warm-from={self.score}"
        return f" warm-from={self.moves}" if self.moves else ""


def _joined(authors: Iterable[str]) -> str:
    names = (name for author in authors for name in author.split(_BETWEEN_AUTHORS) if name)
    return _BETWEEN_AUTHORS.join(dict.fromkeys(names))
