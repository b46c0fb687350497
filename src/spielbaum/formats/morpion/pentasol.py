"""Pentasol, the format of the published records: a reference point, then `(col,row) D k` rows."""

import re

from spielbaum.core.game import Game
from spielbaum.formats.morpion.frames import Frame
from spielbaum.formats.morpion.rows import Row, join_rows
from spielbaum.formats.record import GameRecord, Notes, as_morpion, from_the_cross
from spielbaum.games.morpion.board import COORDINATE, Move
from spielbaum.games.morpion.game import MorpionGame
from spielbaum.support.errors import InputError, quote

_DIRECTIONS = {"-": "H", "|": "V", "\\": "DN", "/": "DP"}
_POINT = rf"\(\s*({COORDINATE})\s*[,;\s]\s*({COORDINATE})\s*\)"
_REFERENCE = re.compile(rf"{_POINT}[\s,;]*")
_MOVE = re.compile(rf"{_POINT}[\s,;]*([-|\\/])[\s,;]*([+-]?\d{{1,9}})[\s,;]*")
_ANCHOR = 3  # The reference row says where the frame's point (3,3) lies.
_USUAL_REFERENCE = 28
_TELLING_MOVES = 4  # So many legal moves show where the cross lies.


def recognises(rows: list[Row]) -> bool:
    return any(_REFERENCE.fullmatch(row.text) or _MOVE.fullmatch(row.text) for row in rows[:2])


def read(rows: list[Row], notes: Notes, game: Game | None) -> GameRecord:
    morpion = as_morpion(game, "Pentasol") if game else MorpionGame()
    if morpion.length != 5:
        raise InputError(f"Pentasol holds only lines of five, so this is not {game}.")
    if reference := _REFERENCE.fullmatch(rows[0].text):
        frame = Frame(morpion, int(reference[1]) - _ANCHOR, int(reference[2]) - _ANCHOR)
        return frame.record([_move(row, -1) for row in rows[1:]], notes, not game)
    # sjourdois/morpion-solitaire writes no reference row, counts from 1, and flips the sign of k.
    frame = Frame(morpion, 1, 1)
    first_moves = (_move(row, 1) for row in rows[:_TELLING_MOVES])
    if Frame(MorpionGame(), 1, 1).record(first_moves, {}).fault:
        raise rows[0].error(
            "the reference row, such as (28,28), is missing before the first move, and the moves "
            "are not those of morpion-solitaire either, whose cross lies at 1 to 10."
        )
    return frame.record([_move(row, 1) for row in rows], notes, not game)


def _move(row: Row, sign: int) -> tuple[Move, str]:
    """Return a row's move, and the words that point to it. `sign` is that of its last number."""
    match = _MOVE.fullmatch(row.text)
    if not match:
        raise row.error("expected a move such as (32,34) - -2, with one of - | \\ / in it.")
    if abs(int(match[4])) > 2:
        raise row.error("the last number must be from -2 to 2.")
    move = Move(_DIRECTIONS[match[3]], int(match[1]), int(match[2]), 2 + sign * int(match[4]))
    return move, f"{quote(row.text)} in row {row.number}"


def write(record: GameRecord) -> str:
    game = from_the_cross(record.game, "Pentasol", range(5, 6))
    symbols = {direction: symbol for symbol, direction in _DIRECTIONS.items()}
    shift = _USUAL_REFERENCE - _ANCHOR
    rows = [f"({_USUAL_REFERENCE},{_USUAL_REFERENCE})"]
    for move in map(Move.parse, record.moves):
        centre = f"{2 - move.place:+}" if move.place != 2 else "0"
        rows.append(f"({move.x + shift},{move.y + shift}) {symbols[move.direction]} {centre}")
    return join_rows(record, game.variant, rows)
