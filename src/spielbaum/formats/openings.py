"""Opening books: in each row a position, a list of moves, UGI's `startpos moves …`, or EPD."""

import gzip
import io
import logging
import re
import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path

from spielbaum.core.game import Game, Position
from spielbaum.formats import notations
from spielbaum.formats.notations import Reading
from spielbaum.formats.record import LONGEST_POSITION
from spielbaum.support.errors import InputError, quote
from spielbaum.support.files import LARGEST_FILE, decode, read_bytes, write_output
from spielbaum.support.units import show_size

MOST_ROWS = 100_000
_GZIP_SIGNATURE = b"\x1f\x8b"
_PADDING = ' \t,;"`\ufeff\x1a'
_OPERATIONS = re.compile(
    r"""
    [\s,;"](?:hmvc|fmvn|id|bm|ce|c0)[\s,].*  # EPD's usual opcodes, even with no semicolon
    | \s(?!moves|startpos|position|fen)[a-z]{2}\w*+(?:\s[^;\s]++){0,20}+\s?;.*  # any other
    | ;\s?D\d\s\d.*  # perft's counts
    """,
    re.VERBOSE,
)
_RESULT = re.compile(r"\s(?:1-0|0-1|1/2-1/2|\*)$")
log = logging.getLogger("spielbaum")


def read_openings(path: Path, game: Game, notation: str | None = None) -> list[Position]:
    rows = decode(_unzipped(path)).splitlines()
    if len(rows) > MOST_ROWS:
        raise InputError(f"{path} has more than the limit of {MOST_ROWS:,} rows.")
    if positions := read_rows(rows, game, notation, path):
        return positions
    raise InputError(f"{path} holds no position.")


def read_rows(
    rows: Iterable[str], game: Game, notation: str | None, file: Path | None = None
) -> list[Position]:
    """Return the rows' positions. `notation` is only for the rows that have its form."""
    name = file or "openings"
    positions: list[Position] = []
    notices: list[str] = []
    for number, row in enumerate(rows, start=1):
        try:
            if len(row) > LONGEST_POSITION:
                raise InputError(f"it has more than {LONGEST_POSITION:,} characters.")
            may_be_a_title = bool(file) and not positions
            if reading := _read_row(row, game, notation, may_be_a_title):
                reading.position.require_running()
                positions.append(reading.position)
                if reading.notice:
                    notices.append(f"{name}, row {number}: {reading.notice}")
        except InputError as error:
            raise InputError(f"{name}, row {number}: {error}") from None
    if notices:
        log.warning("%s", notices[0])
    return positions


def split_ugi_position(words: Sequence[str]) -> tuple[str | None, list[str]]:
    """Return the position's text, if any, and the moves, from what follows UGI's `position`.

    cutegames sends a book's row after `fen` whatever it holds, and adds its own `moves`.
    """
    cut = words.index("moves") if "moves" in words else len(words)
    moves = [word for word in words[cut:] if word != "moves"]
    match words[:cut]:
        case ["startpos"] | ["fen", "startpos"]:
            return None, moves
        case ["fen", *fields]:
            return " ".join(fields), moves
    raise InputError("Expected `position startpos` or `position fen TEXT`.")


def write_openings(path: Path, positions: Iterable[Position]) -> None:
    """Write positions to an `.epd` or `.fen`, and otherwise moves. A last `.gz` compresses it."""
    endings = [ending.lower() for ending in path.suffixes]
    as_positions = not {".epd", ".fen"}.isdisjoint(endings)
    text = "".join(f"{each.text if as_positions else _as_ugi(each)}\n" for each in positions)
    write_output(path, gzip.compress(text.encode(), mtime=0) if endings[-1:] == [".gz"] else text)


def _as_ugi(position: Position) -> str:
    start = f"fen {position.origin}" if position.origin else "startpos"
    return " ".join([start, "moves", *position.history])


def _unzipped(path: Path) -> bytes:
    content = read_bytes(path)
    if not content.startswith(_GZIP_SIGNATURE):
        return content
    try:
        content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(LARGEST_FILE + 1)
    except (OSError, EOFError, zlib.error):
        raise InputError(f"{path} is a gzip file that is damaged or cut short.") from None
    if len(content) > LARGEST_FILE:
        raise InputError(f"{path} inflates to more than the limit of {show_size(LARGEST_FILE)}.")
    return content


def _read_row(row: str, game: Game, notation: str | None, may_be_a_title: bool) -> Reading | None:
    """Try the row with ever more of its trimmings removed. Return None if it holds no opening."""
    uncommented = row.partition("#")[0]
    bare = uncommented.strip(_PADDING)
    if not bare:
        return None
    text = _OPERATIONS.sub("", uncommented) if "/" in bare else bare
    text = _RESULT.sub("", text.strip(_PADDING))
    cells = re.sub('[,;"]', " ", text)  # As a spreadsheet saves a word in each cell.
    errors = {}
    whole = row if len(row) == 81 else bare  # In motors' plain form, spaces are cells.
    for attempt in dict.fromkeys([whole, bare, text, cells]):
        try:
            return _read(attempt, game, notation)
        except InputError as error:
            errors[attempt] = error
    if may_be_a_title and not re.search(r"\d|/|startpos", bare):
        return None
    raise errors[text]


def _read(text: str, game: Game, notation: str | None) -> Reading:
    words = text.split()
    words = words[1:] if words[:1] == ["position"] else words
    if words[:1] in (["startpos"], ["fen"]):
        position, moves = split_ugi_position(words)
    elif "moves" in words:
        position, moves = split_ugi_position(["fen" if words[0] != "moves" else "startpos", *words])
    else:
        position = text
        moves = []
    if not notations.fits(position or " ".join(moves), notation):
        notation = None
    try:
        return notations.read_setup(game, position, " ".join(moves), notation)
    except InputError:
        if moves or position is None:
            raise
        if shorter := _without_a_counter(position, game):
            return _read(shorter, game, notation)
        if "/" in text or notations.has_other_notations(game):  # It reads moves as a position.
            raise
    if not (reading := notations.read_moves(game.begin(), text)).position.history:
        raise InputError(f"{quote(text)} is neither a position nor a list of moves.")
    return reading


def _without_a_counter(position: str, game: Game) -> str | None:
    """Drop the last of the two counters of moves that FEN may add to a game's own fields."""
    *fields, last = position.split() or [""]
    extra = len(fields) + 1 - len(game.begin().text.split())
    return " ".join(fields) if "/" in position and last.isdecimal() and 0 < extra <= 2 else None
