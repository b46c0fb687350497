"""This tells the notations of Meta tic-tac-toe apart. A text that ours can read is ours.

A text may also name its notation, as in `bttt:A3b3`.
"""

import re

from spielbaum.core.game import Position
from spielbaum.games.nested.other_notations import OTHERS, OURS, Motors, OtherNotation
from spielbaum.support.errors import InputError, quote

OUR_NAME = "spielbaum"
_PREFIX = re.compile(rf"\s*({'|'.join([OUR_NAME, *OTHERS])}):", re.IGNORECASE)
_WRAPPING = re.compile("[\"'“”‘’`\ufeff\x1a\u200b]")  # From editors, spreadsheets and chats.
# PGN's tags, comments, move numbers and results, and UPGN's mark for the winning move.
_ANNOTATION = re.compile(
    r"\[[^\[\]]*\]|\{[^{}]*\}|(?<!\S)\d+\.+|(?<!\S)(?:1-0|0-1|1/2-1/2|\*)(?!\S)|#(?!\S)"
)
_HALF_MOVES = re.compile(r"[a-c][1-3](?: [a-c][1-3])*+", re.IGNORECASE)


def split_name(text: str) -> tuple[str | None, str]:
    """Return the notation that a text names, and the rest of the text."""
    named = _PREFIX.match(text)
    return (named[1].lower(), text[named.end() :]) if named else (None, text)


def tidy_position(text: str) -> str:
    bare = _WRAPPING.sub("", text).strip("\r\n")
    return bare if re.fullmatch(Motors.PLAIN_FORM, bare) else _single_spaced(bare)


def tidy_moves(text: str) -> str:
    return _single_spaced(_ANNOTATION.sub(" ", _WRAPPING.sub("", text)))


def _single_spaced(text: str) -> str:
    return " ".join(re.sub("[,;]", " ", text).split())


def notation_of_position(text: str) -> OtherNotation | None:
    """Return the other notation that a position is read in, or None for ours."""
    name, text = split_name(text)
    if name:
        return OTHERS.get(name)
    text = tidy_position(text)
    if text.endswith(" -") or text.isdecimal():  # Forms of bttt and uttt.ai that are ours too.
        return None
    return next((each for each in OTHERS.values() if each.fits_position(text)), None)


def notation_of_moves(text: str) -> OtherNotation | None:
    """Return the other notation that moves are read in, or None for ours."""
    name, text = split_name(text)
    if name:
        return OTHERS.get(name)
    text = tidy_moves(text)
    if _HALF_MOVES.fullmatch(text) or OTHERS["bttt"].fits_moves(text):
        return None
    return next((each for each in OTHERS.values() if each.fits_moves(text)), None)


def holds_moves(text: str) -> bool:
    """Return whether a text that stands for a position gives the moves that lead to it."""
    name, bare = split_name(text)
    if name in OTHERS:
        return OTHERS[name].fits_moves(tidy_moves(bare))
    return bool(notation_of_moves(text) or re.match(r"[a-cαβγ][1-3]", tidy_moves(bare).lower()))


def our_position(text: str) -> str:
    other = notation_of_position(text)
    bare = tidy_position(split_name(text)[1])
    if other and not other.position_form:  # It spells only moves.
        return our_position(bare)
    if other:
        return other.read_position(bare)
    if re.fullmatch(r"(?:[xo.1-9]+/){8}[xo.1-9]+ [xo] \d", bare, re.IGNORECASE):
        raise InputError(
            f"{quote(bare)} ends in a board's number, as bttt's positions do (in lower case, 0 to "
            "8) and UFEN (in upper case, 0 to 9), but is neither. Ours end in a board such as B2."
        )
    return bare


def cells_of(moves: str) -> list[int]:
    try:
        return OURS.read(moves, OURS.levels)
    except InputError:
        other = notation_of_moves(moves)
        bare = tidy_moves(split_name(moves)[1])
    if other:
        return other.read_moves(bare)
    try:
        return OURS.read(bare, OURS.levels)
    except InputError as error:
        if _HALF_MOVES.fullmatch(bare):
            raise InputError(f"{error} For squares such as e5, give --notation squares.") from None
        raise


def play(start: Position, moves: str) -> Position:
    """Play moves as `Position.play` does, but refuse those that name the wrong side."""
    other = notation_of_moves(moves)
    to_move = start.game.sides[start.to_move]
    side = other.side_named(tidy_moves(split_name(moves)[1])) if other else None
    if side not in (None, to_move):
        raise InputError(f"{quote(moves.strip())} begins with {side}, but {to_move} is to move.")
    return start.play(moves)
