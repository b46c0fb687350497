"""One saved game, and the JSON document that holds it."""

import json
import secrets
from dataclasses import dataclass, field
from typing import Annotated, Any

from pydantic import Field, TypeAdapter

from spielbaum.formats.record import HUMAN, clean_notes
from spielbaum.support.files import as_bytes
from spielbaum.support.sealing import seal, unseal
from spielbaum.web.limits import RefusalError
from spielbaum.web.saved.move_tree import START, MoveTree, Node

VERSION = 4
_ABOUT_THE_PLAYERS = ("players",)  # The other notes are about one line of moves.


@dataclass
class Standing:
    """How a game stands in one position."""

    over: bool = False
    winner: int | None = None
    length: int = 0
    score: int | float | None = None
    payoffs: list[float] | None = None
    """These are given at the end of a game that has no mere result."""
    has_secrets: bool = False


@dataclass
class SavedGame:
    """The game is the main line of its `moves`. All other lines are analysis."""

    game: str
    options: dict[str, str]
    start: str | None
    seats: Annotated[list[str], Field(min_length=1)]
    name: str = ""
    moves: MoveTree = field(default_factory=MoveTree)
    cursor: int = START
    """Where on the main line the game goes on. It is short of the end after a takeback."""
    paused: bool = False
    """Whether the computer waits, so that a person may move for both sides."""
    taught: str | None = None
    """The learner that has learnt from this game."""
    taught_at: int | None = None
    """The one ending that a learner may learn from. Once it is set, no other ending counts."""
    standing: Standing = field(default_factory=Standing)
    """How the main line ends."""
    notes: dict[str, Any] = field(default_factory=dict)
    verdict: dict[str, Any] | None = None
    """The verdict on the file that it came from."""
    source: int | None = None
    """The end of the line that `notes` and `verdict` are about."""
    id: str = field(default_factory=lambda: secrets.token_hex(6))
    revision: int = 0
    """The count of changes to moves, cursor and seats, which a request must have seen."""
    edits: int = 0
    """The count of all changes."""
    tree: str = field(default_factory=lambda: secrets.token_hex(6))
    """A number that changes when the game is replaced, and its nodes stand for other positions."""

    def __post_init__(self) -> None:
        if self.cursor not in self.moves.nodes:
            raise ValueError("the cursor is on no move")

    @property
    def has_a_computer(self) -> bool:
        return set(self.seats) != {HUMAN}

    @property
    def has_secrets(self) -> bool:
        """Whether it is a running game with hidden information. It is then stored sealed."""
        return self.standing.has_secrets

    def require_no_secrets(self) -> None:
        if self.has_secrets:
            raise RefusalError(403, "That could show what is hidden. Finish the game first.")

    def play_on_from(self, node: int) -> None:
        """Make the line through a node the game, and put the cursor on that node."""
        self.moves.promote(node, to_main=True)
        self.cursor = node

    def follow_the_main_line(self) -> None:
        """Bring back a cursor that an edit has taken off the main line. No computer moves there."""
        if self.cursor not in self.moves.nodes or not self.moves.is_main(self.cursor):
            self.cursor = self.moves.main_end
            self.paused = self.has_a_computer

    def is_original(self, end: int) -> bool:
        """Return whether all of a line is from the file or search that the game came from."""
        if self.source is None or self.source not in self.moves.nodes:
            return False
        return end in (START, *self.moves.path_to(self.source))

    def notes_for(self, end: int) -> dict[str, Any]:
        """Return a line's notes, which credit nobody with moves that they did not make."""
        if self.is_original(end):
            return dict(self.notes)
        return {key: self.notes[key] for key in _ABOUT_THE_PLAYERS if key in self.notes}


_DOCUMENT = TypeAdapter(SavedGame)


def encode(saved: SavedGame) -> str:
    document = {"version": VERSION, **_DOCUMENT.dump_python(saved, exclude_defaults=True)}
    text = as_bytes(json.dumps(document, ensure_ascii=False)).decode()
    return json.dumps({"version": VERSION, "sealed": seal(text)}) if saved.has_secrets else text


def decode(text: bytes) -> SavedGame | None:
    """Return the game in a document of any version, or None if that is damaged."""
    try:
        document = json.loads(text)
        if "sealed" in document:
            text = as_bytes(unseal(document["sealed"]))
        if "version" not in document:
            document = _from_version_1(document)
            text = as_bytes(json.dumps(document, ensure_ascii=False))
        saved = _DOCUMENT.validate_json(text)
        if document["version"] == 2:
            _upgrade_version_2(saved, document)
    except (ValueError, TypeError, LookupError, AttributeError, RecursionError):
        return None
    saved.notes = clean_notes(saved.notes)
    return saved


def _upgrade_version_2(saved: SavedGame, old: dict[str, Any]) -> None:
    """Put the cursor on the main line, which in version 2 it could leave.

    There a puzzle was listed by the line that ends at its `tip`, so that becomes the main line.
    """
    tip = old.get("tip", START)
    if tip not in saved.moves.nodes:
        raise ValueError("the tip is on no move")
    if saved.standing.score is not None:
        saved.moves.promote(tip, to_main=True)
    saved.follow_the_main_line()
    if old.get("learnt"):
        saved.taught_at = saved.moves.main_end


def _from_version_1(old: dict[str, Any]) -> dict[str, Any]:
    """Return the document in version 2. The line that was shown last becomes the main line."""
    nodes = MoveTree().nodes
    rows = zip(old["parents"], old["moves"], old["sides"], strict=True)
    for number, (parent, move, side) in enumerate(rows, start=1):
        nodes[parent].children.append(number)
        nodes[number] = Node(parent, move, side)
    moves = MoveTree(nodes, len(nodes) - 1)
    source = moves.main_end
    if (verdict := old.get("verdict")) and verdict["moves_left"]:  # Someone may have played on.
        source = [START, *moves.path_to(source)][: max(verdict["score"], 0) + 1][-1]
    if old["tip"] not in nodes:
        raise ValueError("the tip is on no move")
    moves.promote(old["tip"], to_main=True)
    tree = {"nodes": {key: vars(node) for key, node in nodes.items()}, "newest": moves.newest}
    paused = old["cursor"] != old["tip"] and old["seats"] != [HUMAN, HUMAN]
    added = {"version": 2, "source": source, "edits": old["revision"], "paused": paused}
    return old | added | {"moves": tree}
