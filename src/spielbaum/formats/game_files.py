"""A reader tells the format from the content, and a writer from the file's ending."""

import dataclasses
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from spielbaum.core.game import Game
from spielbaum.formats import pictures, spiel
from spielbaum.formats.morpion import drawing, gillioz, julia, msr, pentasol
from spielbaum.formats.morpion.rows import columns_named, game_in_heading, split_rows
from spielbaum.formats.record import GameRecord, parse_json
from spielbaum.games.morpion.game import MorpionGame
from spielbaum.support.errors import InputError
from spielbaum.support.files import (
    decode,
    read_bytes,
    require_writable,
    write_atomically,
    write_output,
)

WRITERS: dict[str, Callable[[GameRecord], str | bytes]] = {
    ".spiel": spiel.write,
    ".psol": pentasol.write,
    ".txt": pentasol.write,
    ".msr": msr.write_compact,
    ".json": msr.write_json,
    ".lines": drawing.write,
    ".svg": pictures.write_svg,
    ".png": pictures.write_png,
}
_FENCE = re.compile(r"^```\w*(?=\r?$)", re.MULTILINE)  # From a chat or a Markdown page.
# An object, even with something before it. A drawing may have its numbers in braces.
_JSON = re.compile(r'\A\s*\{(?!\s*[-+{\d])|^[ \t]*\{\s*"\w+"\s*:', re.MULTILINE)
_KJUMPINGCUBE = re.compile(r'(?:^|\r)[ "]*+(?:\[KJumpingCube\]|CubeDim ?=)', re.MULTILINE)


def read(path: Path, game: Game | None = None) -> GameRecord:
    """Return the game in a file. A `game` that is given wins over the file's own options."""
    content = read_bytes(path)
    try:
        return parse(content, game)
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def parse(
    content: bytes,
    game: Game | None = None,
    own_games: Callable[[object], Game | None] = lambda _: None,
) -> GameRecord:
    """Return the game in a file's content, in whichever format that has.

    `own_games` finds, by its name, a user's game that has been loaded already.
    """

    def read_spiel(document: dict[str, Any]) -> GameRecord:
        return spiel.read(document, game or own_games(document.get("game")))

    if isinstance(game, MorpionGame) and game.start_is_free:
        game = game.starting_like(parse(content).game)
    if content.startswith(pictures.PNG_SIGNATURE):
        if record := msr.in_picture(content):
            return _read_msr(record, game)
        return read_spiel(parse_json(pictures.game_in_png(content)))
    text = _FENCE.sub("", decode(content))
    opening = text.lstrip()
    if "\0" in text:
        raise InputError("this is not a text file, or it is UTF-16 without its byte order mark.")
    if opening.startswith("<"):
        if record := msr.in_picture(text):
            return _read_msr(record, game)
        return read_spiel(parse_json(pictures.game_in_svg(text)))
    if msr.COMPACT.match(opening):
        return _read_msr(opening, game)
    if _JSON.search(text):
        document = parse_json(text)
        if spiel.recognises(document):
            return read_spiel(document)
        if gillioz.recognises(document):
            return gillioz.read(document, game)
        return msr.read(document, game)
    return _read_rows(text, game)


def _read_msr(text: str, game: Game | None) -> GameRecord:
    return msr.read(parse_json(msr.inflate(text) if msr.COMPACT.match(text) else text), game)


def _read_rows(text: str, game: Game | None) -> GameRecord:
    if _KJUMPINGCUBE.search(text):
        raise InputError(
            "this is a saved game of KJumpingCube, whose rules are not those of explode: a cube "
            "there overflows above its number of neighbours, and a cell here above 5."
        )
    if julia.has_a_list(text):
        return julia.read_list(text, game)
    rows, notes = split_rows(text)
    named = game_in_heading(text)
    if named and not rows and ", 0 moves" in text:
        return GameRecord(game or named, (), None, notes)
    if not rows and julia.has_a_list(text, even_in_comments=True):
        return julia.read_list(text, game)
    is_words = all(julia.could_be_a_pack(row.text) for row in rows)
    if is_words and (packed := julia.read_pack(text, game)):
        return packed
    if not rows:
        raise InputError(
            "it holds no game: expected Pentasol, MSR, .spiel, a drawing's lines, or a list or "
            "pack of Morpion-Julia. The pack of an unfinished game needs its score before it."
        )
    game = game or (named if named and named.disjoint else None)
    if pentasol.recognises(rows):
        record = pentasol.read(rows, notes, game)
    else:
        record = drawing.read(columns_named(drawing.COLUMNS, rows, text), notes, game)
    return dataclasses.replace(record, has_our_heading=named is not None)


def encode(path: Path, record: GameRecord) -> str | bytes:
    """Return the content of a file with this path's ending."""
    if path.suffix.lower() not in WRITERS:
        raise InputError(f"Cannot write {path}: its name must end in {', '.join(WRITERS)}.")
    try:
        return WRITERS[path.suffix.lower()](record)
    except InputError as error:
        raise InputError(f"Cannot write {path}: {error}") from None


def write(path: Path, record: GameRecord, *, sync: bool = True) -> None:
    """Write a game to a file of our own."""
    write_atomically(path, encode(path, record), sync=sync)


def save(path: Path, record: GameRecord) -> None:
    """Write a game to a file that the user has named, and keep what that held."""
    write_output(path, encode(path, record))


def require_fit(path: Path, game: Game) -> None:
    """Refuse a file that cannot be written, or cannot hold this game."""
    if path.suffix.lower() not in pictures.ENDINGS:
        encode(path, GameRecord(game, ()))
    require_writable(path)
