"""The content of a game file in any format, and the checks that the formats share."""

import json
import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from spielbaum.core.game import Game, Position
from spielbaum.formats.annotations import Annotations
from spielbaum.games.morpion.game import MorpionGame
from spielbaum.support.errors import InputError

# The notes that every format holds. All but those on a search's given game have MSR's names.
_TEXT_NOTES = ("author", "source", "transcribed_by", "description", "given_author")
SHARED_NOTES = (*_TEXT_NOTES, "given_moves")
_SOLVER_NOTES = {"tool": str, "method": str, "seed": int, "nodes_explored": int}
MOST_MOVES = 200_000
LONGEST_ROW = 1000  # Also of one entry in a list of moves.
LONGEST_POSITION = 20_000
HUMAN = "human"  # In the place of a player.
Notes = Mapping[str, Any]


@dataclass(frozen=True)
class GameRecord:
    """A game as a file tells it. Nothing has been checked against the rules yet."""

    game: Game
    moves: tuple[str, ...]
    start: str | None = None
    notes: Notes = field(default_factory=dict)
    fault: str | None = None
    """Why the rest of a drawing, after `moves`, cannot be played."""
    variant_is_guessed: bool = False
    annotations: Annotations = field(default_factory=Annotations)
    has_our_heading: bool = False
    """Whether a comment says which variant was played, though the format itself does not."""

    @property
    def has_secrets(self) -> bool:
        """Whether it is a game with hidden information that may yet be played on."""
        if "ending" in self.notes or not self.game.traits.has_hidden_information:
            return False
        return self.game.begin(self.start).follow(self.moves)[0].has_secrets

    @classmethod
    def of(cls, position: Position, notes: Notes | None = None) -> "GameRecord":
        return cls(position.game, position.history, position.origin, notes or {})


def as_morpion(game: Game, format_name: str) -> MorpionGame:
    if not isinstance(game, MorpionGame):
        raise InputError(f"{format_name} holds only Morpion Solitaire, not {game.name}.")
    return game


def from_the_cross(game: Game, format_name: str, lengths: range) -> MorpionGame:
    """Return the game if a format with no start pattern and only these line lengths holds it."""
    morpion = as_morpion(game, format_name)
    if morpion.start_dots != MorpionGame(morpion.variant).start_dots:
        raise InputError(f"{format_name} cannot hold a start pattern. Use .spiel.")
    if morpion.players != 1:
        raise InputError(f"{format_name} cannot hold a game for two or more. Use .spiel.")
    if morpion.length not in lengths:
        raise InputError(f"{format_name} cannot hold lines of {morpion.length}. Use .spiel.")
    return morpion


def parse_json(text: str) -> dict[str, Any]:
    try:
        document = json.loads(text)
    except json.JSONDecodeError as error:
        cause = error.msg.removesuffix(" at").removesuffix(" starting")
        raise InputError(f"row {error.lineno}: this is not valid JSON ({cause}).") from None
    except (RecursionError, ValueError):
        raise InputError("the JSON is nested too deeply or holds a huge number.") from None
    if not isinstance(document, dict):
        raise InputError("the JSON must be an object, in { }.")
    return document


def field_of(document: Any, key: str, kind: type, where: str = "the file") -> Any:
    """Return a required field of a JSON object, or say what is wrong with it."""
    names = {int: "a whole number", str: "text", list: "a list", dict: "an object"}
    if not isinstance(document, dict) or key not in document:
        raise InputError(f'{where} has no "{key}".')
    if kind is int and isinstance(document[key], float) and document[key].is_integer():
        return int(document[key])
    if type(document[key]) is not kind:
        raise InputError(f'"{key}" in {where} must be {names[kind]}.')
    return document[key]


def moves_of(document: Any) -> list[Any]:
    moves: list[Any] = field_of(document, "moves", list)
    require_few_moves(len(moves))
    return moves


def require_few_moves(count: int) -> None:
    if count > MOST_MOVES:
        raise InputError(f"it has more than the limit of {MOST_MOVES:,} moves.")


def clean_notes(notes: Notes) -> dict[str, Any]:
    """Keep the notes that we know and that have the right shape, so that we write valid MSR."""
    texts = *_TEXT_NOTES, "ending", "name"
    kept = {key: notes[key] for key in texts if isinstance(notes.get(key), str)}
    for key in ("tags", "players"):
        if isinstance(notes.get(key), list):
            kept[key] = [each for each in notes[key] if isinstance(each, str)]
    if re.fullmatch("[0-9]{1,9}", str(notes.get("given_moves"))):
        kept["given_moves"] = int(notes["given_moves"])
    if isinstance(notes.get("solver"), dict):
        kept["solver"] = dict(filter(_is_solver_note, notes["solver"].items()))
    return {key: value for key, value in kept.items() if value}


def _is_solver_note(note: tuple[str, Any]) -> bool:
    key, value = note
    if key == "elapsed_secs":
        return type(value) in (int, float) and 0 <= value < math.inf
    is_negative = isinstance(value, int) and value < 0
    return type(value) is _SOLVER_NOTES.get(key) and not is_negative
