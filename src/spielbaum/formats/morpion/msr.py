"""MSR 0.1, the Morpion Solitaire Record format: JSON, or its compact `MS1:` form."""

import base64
import json
import re
import zlib
from typing import Any

from spielbaum.core.game import Game
from spielbaum.formats.record import (
    SHARED_NOTES,
    GameRecord,
    as_morpion,
    clean_notes,
    field_of,
    from_the_cross,
    moves_of,
)
from spielbaum.games.morpion.board import STEPS, Move
from spielbaum.games.morpion.game import MorpionGame
from spielbaum.support.errors import InputError, quote
from spielbaum.support.files import LARGEST_FILE, as_bytes, decode
from spielbaum.support.units import show_size
from spielbaum.support.version import VERSION

COMPACT = re.compile(r"MS(\d{1,3}):", re.IGNORECASE)
_RAW_DEFLATE = -zlib.MAX_WBITS
_VARIANTS = ("4T", "4D", "5T", "5D")


def inflate(text: str) -> str:
    """Return the JSON in the compact form. Mail programs wrap it, so white space is ignored."""
    tag, _, payload = text.partition(":")
    if tag.upper() != "MS1":
        raise InputError(f"{tag}: is a newer form of MSR than this release reads (MS1:).")
    inflater = zlib.decompressobj(_RAW_DEFLATE)
    try:
        packed = base64.urlsafe_b64decode("".join(payload.split()) + "==")
        content = inflater.decompress(packed, LARGEST_FILE + 1)
    except (ValueError, zlib.error):
        raise InputError("the text after MS1: is damaged.") from None
    if len(content) > LARGEST_FILE:
        raise InputError(f"it inflates to more than the limit of {show_size(LARGEST_FILE)}.")
    if not inflater.eof:
        raise InputError("the text after MS1: is cut short.")
    return decode(content)


def in_picture(content: bytes | str) -> str | None:
    """Return the record that sjourdois/morpion-solitaire puts in a PNG or an SVG, if any."""
    if isinstance(content, str):
        element = re.search(r'id="morpion-solitaire-record"\s*>([^<]*)', content)
        return element[1].strip() if element else None
    before, key, after = content.partition(b"tEXtmsr\0")  # A chunk's length comes before its type.
    return decode(after[: int.from_bytes(before[-4:]) - len("msr\0")]) if key else None


def read(document: dict[str, Any], game: Game | None) -> GameRecord:
    version = str(document.get("version", "0.1"))
    # The specification lets a bare 1 stand for the files that came before 0.1.
    if version != "1" and not re.fullmatch(r"0(\.\d+)?", version):
        raise InputError(f"it is MSR version {quote(version)}, and this release reads 0.x.")
    variant = "".join(sorted(field_of(document, "variant", str).strip().upper()))
    if variant not in _VARIANTS:
        raise InputError(f"the variant {quote(document['variant'])} is not 5T, 5D, 4T or 4D.")
    entries = enumerate(moves_of(document), start=1)
    moves = tuple(str(_move(entry, f"move {number}")) for number, entry in entries)
    morpion = as_morpion(game, "MSR") if game else MorpionGame(variant)
    return GameRecord(morpion, moves, None, clean_notes(document))


def _move(entry: Any, where: str) -> Move:
    direction = field_of(entry, "dir", str, where).strip().upper()
    if direction not in STEPS:
        raise InputError(f"the direction of {where}, {quote(direction)}, is not H, V, DN or DP.")
    x, y, place = (field_of(entry, key, int, where) for key in ("x", "y", "pos"))
    if max(abs(x), abs(y), abs(place)) >= 10**9:
        raise InputError(f"{where} has a number of more than nine digits.")
    return Move(direction, x, y, place)


def _document(record: GameRecord) -> dict[str, Any]:
    game = from_the_cross(record.game, "MSR", range(4, 6))
    position = game.begin(" ".join(record.moves))
    xs, ys = zip(*position.board.dots, strict=True)
    shared = (*SHARED_NOTES, "tags", "solver")
    return {
        "version": "0.1",
        "variant": game.variant,
        "score": position.score,
        "producer": f"spielbaum/{VERSION}",
        "available_moves": len(position.moves),
        "terminal": position.over,
        "bbox": [min(xs), min(ys), max(xs), max(ys)],
        **{key: record.notes[key] for key in shared if key in record.notes},
        "moves": [
            {"x": move.x, "y": move.y, "dir": move.direction, "pos": move.place}
            for move in map(Move.parse, record.moves)
        ],
    }


def write_json(record: GameRecord) -> str:
    return json.dumps(_document(record), indent=2, ensure_ascii=False) + "\n"


def write_compact(record: GameRecord) -> str:
    content = as_bytes(json.dumps(_document(record), separators=(",", ":"), ensure_ascii=False))
    packed = zlib.compress(content, 9, _RAW_DEFLATE)
    return f"MS1:{base64.urlsafe_b64encode(packed).decode().rstrip('=')}\n"
