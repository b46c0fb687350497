"""Positions and moves in a notation of the user's choice, with a notice where that is in doubt."""

import functools
import logging
from collections.abc import Callable, Iterable
from typing import NamedTuple

from spielbaum.core.game import Game, Position
from spielbaum.games.nested import positions, recognition
from spielbaum.games.nested.game import NestedFamily
from spielbaum.games.nested.other_notations import OTHERS, OtherNotation
from spielbaum.support.errors import InputError, quote, unknown

OUR_NAME = recognition.OUR_NAME
NAMES = OUR_NAME, *OTHERS
log = logging.getLogger("spielbaum")


class Reading(NamedTuple):
    position: Position
    notation: str | None = None
    """The name of the other program's notation, if the text was read in one."""
    notice: str | None = None
    """A warning that the text is also valid in another notation, with another meaning."""

    def with_notice_logged(self) -> Position:
        if self.notice:
            log.warning("%s", self.notice)
        return self.position


def has_other_notations(game: Game) -> bool:
    return isinstance(game, NestedFamily) and game.is_ultimate


def require_notation(game: Game, name: str | None) -> str | None:
    """Return a notation's name as it is spelt here, or refuse one that the game lacks."""
    if name is None:
        return None
    spelt = str(name).strip().lower().replace(".", "")
    if spelt not in NAMES:
        raise unknown("notation", str(name), NAMES)
    if spelt != OUR_NAME and not has_other_notations(game):
        raise InputError(f"The notation {spelt} is for meta, not for {game}.")
    return spelt


def read_setup(
    game: Game, position: str | None, moves: str | Iterable[str] = (), notation: str | None = None
) -> Reading:
    """Read a position, or take the game's start, and play the moves from there."""
    notation = require_notation(game, notation)
    if position is None:
        return read_moves(game.begin(), moves, notation)
    if not has_other_notations(game):
        return Reading(game.begin(position).play(moves))
    if recognition.holds_moves(position):
        start = read_moves(game.begin(), position, notation)
    else:
        start = _read_position(game, position, notation)
    text = _joined(moves)
    if start.notation and OTHERS[start.notation].fits_moves(recognition.tidy_moves(text)):
        notation = start.notation
    end = read_moves(start.position, text, notation)
    return Reading(end.position, end.notation or start.notation, start.notice or end.notice)


def _read_position(game: Game, text: str, notation: str | None) -> Reading:
    tidy = recognition.tidy_position(text)
    rivals = [each for each in OTHERS.values() if each.fits_position(tidy)]
    return _read(game.begin, recognition.notation_of_position, text, notation, rivals)


def read_moves(start: Position, moves: str | Iterable[str], notation: str | None = None) -> Reading:
    notation = require_notation(start.game, notation)
    if not has_other_notations(start.game):
        return Reading(start.play(moves))
    text = _joined(moves)
    tidy = recognition.tidy_moves(text)
    if not tidy:
        return Reading(start)
    rivals = [each for each in OTHERS.values() if each.fits_moves(tidy)]
    play = functools.partial(recognition.play, start)
    return _read(play, recognition.notation_of_moves, text, notation, rivals)


def fits(text: str, notation: str | None) -> bool:
    """Tell whether a position or a list of moves has that notation's form."""
    other = OTHERS.get(notation or "")
    return other is None or (
        other.fits_position(recognition.tidy_position(text))
        or other.fits_moves(recognition.tidy_moves(text))
    )


def notation_of_reply(words: list[str]) -> str | None:
    """Return the other notation whose form an engine's move has, if any."""
    first = "".join(words[:1])
    squares = "ufen" if first.isupper() else "motors"  # These two differ only in their case.
    for name in ("bttt", "utttai", squares):
        if OTHERS[name].fits_moves(first):
            return name
    return "codingame" if OTHERS["codingame"].fits_moves(" ".join(words[:2])) else None


def _joined(moves: str | Iterable[str]) -> str:
    return moves if isinstance(moves, str) else " ".join(moves)


def _read(
    read: Callable[[str], Position],
    recognise: Callable[[str], OtherNotation | None],
    text: str,
    notation: str | None,
    rivals: list[OtherNotation],
) -> Reading:
    """Read a text in the notation that it or its user names, or else in ours.

    `rivals` are the other notations whose form the text has too. They lead to a notice or a hint.
    """
    if notation and not recognition.split_name(text)[0]:
        text = f"{notation}:{text}"
    if other := recognise(text):
        return Reading(read(text), other.name)
    if notation or not rivals:
        return Reading(read(text))
    rival = rivals[0].name
    try:
        theirs = read(f"{rival}:{text}")
    except InputError:
        return Reading(read(text))
    choose = f"give --notation {rival}, or begin the text with `{rival}:`"
    try:
        ours = read(text)
    except InputError as error:
        raise type(error)(f"{error} It is valid in the notation {rival}: {choose}.") from None
    notice = (
        f"{quote(text.strip())} is read as Spielbaum's, but means something else in the notation "
        f"{rival}. For that, {choose}. --notation {OUR_NAME} confirms this reading."
    )
    return Reading(ours, None, None if ours == theirs else notice)


def write_moves(start: Position, moves: Iterable[str], notation: str | None) -> list[str]:
    """Spell moves that follow each other from `start`."""
    if notation not in OTHERS:
        return list(moves)
    sides = start.game.sides
    turns = enumerate(recognition.cells_of(" ".join(moves)), start.to_move)
    return [OTHERS[notation].write_move(cell, sides[turn % 2]) for turn, cell in turns]


def write_position(position: Position, notation: str | None) -> str:
    if notation not in OTHERS:
        return position.text
    return OTHERS[notation].write_position(
        positions.marks_of(position.game.rules, position.state())
    )
