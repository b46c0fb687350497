"""SVG and PNG files. Each carries its game as `.spiel` text, so that it can be read back."""

import contextlib
import functools
import html
import importlib.util
import re
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spielbaum.core.game import Position
from spielbaum.formats import spiel
from spielbaum.formats.record import GameRecord
from spielbaum.games.heat import heat_picture
from spielbaum.support.errors import InputError
from spielbaum.support.extras import require_extra
from spielbaum.support.files import as_bytes, require_writable, write_output

if TYPE_CHECKING:
    from spielbaum.core.canvas import Canvas

ENDINGS = ".svg", ".png"
PNG_SIGNATURE = b"\x89PNG"
LARGEST_SIDE = 3072
_MOST_ESCAPES = 100_000
_PNG_HEAD = 2**19  # The game comes before the pixels.
_KEYWORD = b"spiel\0"
_LARGEST_TEXT = 2**20
_FIRST_CHUNK_END = 33  # The game is spliced in here, since encoding the pixels again is slow.
_OPEN = '<metadata id="spiel">'
_CLOSE = "</metadata>"
_NOT_XML = re.compile(r"[\x7f-\x9f\ufffe\uffff]")  # JSON has escaped the lower control codes.
_NO_GAME = "this picture holds no game. Only those that Spielbaum wrote can be read back."


def write_svg(record: GameRecord, shown: Position | None = None) -> str:
    """Return a picture of the `shown` position, or of the last, which holds the whole game."""
    picture = (shown or _end_of(record)).svg()
    # XML cannot hold every character, so inside JSON's strings those become JSON's escapes.
    text = _NOT_XML.sub(lambda found: f"\\u{ord(found[0]):04x}", spiel.write(record))
    game = _OPEN + html.escape(text, quote=False) + _CLOSE
    return picture.removesuffix("</svg>") + game + "\n</svg>\n"


def write_png(record: GameRecord, shown: Position | None = None) -> bytes:
    return _png((shown or _end_of(record)).canvas(), record)


def _end_of(record: GameRecord) -> Position:
    end = record.game.begin(record.start).play(record.moves)
    return end.seen_by(None) if record.has_secrets else end


def require_picture(path: Path) -> None:
    require_writable(path, *ENDINGS)


def write_heat_map(path: Path, position: Position, heat: Mapping[str, float]) -> None:
    write_picture(path, heat_picture(position, heat), GameRecord.of(position))


def write_picture(path: Path, canvas: "Canvas", record: GameRecord | None = None) -> None:
    """Write SVG or PNG, by the file's ending. Only a PNG holds the `record`."""
    write_output(path, canvas.as_svg() if path.suffix.lower() == ".svg" else _png(canvas, record))


def _png(canvas: "Canvas", record: GameRecord | None) -> bytes:
    from spielbaum.core.canvas import PALETTE

    zoom = min(2, LARGEST_SIDE / max(canvas.width, canvas.height))
    pixels = rasterise(canvas.as_svg(), max(1, round(canvas.width * zoom)), PALETTE["paper"])
    if record is None:
        return pixels
    game = zlib.compress(as_bytes(spiel.write(record, indent=None)))
    chunk = b"iTXt" + _KEYWORD + b"\1\0\0\0" + game  # It is compressed, and has no language.
    framed = (len(chunk) - 4).to_bytes(4) + chunk + zlib.crc32(chunk).to_bytes(4)
    return pixels[:_FIRST_CHUNK_END] + framed + pixels[_FIRST_CHUNK_END:]


def rasterise(svg: str, width: int, background: str) -> bytes:
    """Return a picture as PNG. On a site, the browser takes this function's place."""
    import resvg_py

    return bytes(resvg_py.svg_to_bytes(svg, width=width, background=background, **_fonts()))


@functools.cache
def _fonts() -> dict[str, Any]:
    """Choose Matplotlib's fonts, which are the same on every machine, or else the system's."""
    import resvg_py

    if package := importlib.util.find_spec("matplotlib"):
        folder = Path(package.origin or "").parent / "mpl-data" / "fonts" / "ttf"
        files = [str(folder / f"DejaVuSans{style}.ttf") for style in ("", "-Bold", "Mono")]
        return {"skip_system_fonts": True, "font_files": files}
    if len({bytes(resvg_py.svg_to_bytes(_probe(text))) for text in ("", "8")}) == 1:
        require_extra("plots", "A PNG on a machine with no suitable font")
    return {}


def _probe(text: str) -> str:
    from spielbaum.core.canvas import FONT

    heading = 'xmlns="http://www.w3.org/2000/svg" width="20" height="20"'
    return f'<svg {heading}><text y="15" font-family="{FONT}">{text}</text></svg>'


def game_in_svg(text: str) -> str:
    match = re.search(f"{_OPEN}([^<]*){_CLOSE}", text)
    if not match:
        raise InputError(_NO_GAME)
    if match[1].count("&") > _MOST_ESCAPES or re.search(r"&#\d{9}", match[1]):
        raise InputError(f"its game has over {_MOST_ESCAPES:,} escapes, or a huge one.")
    return html.unescape(match[1])


def game_in_png(content: bytes) -> str:
    """Return the text chunk that holds the game. No pixel is unpacked."""
    chunk = re.search(b"(?s)(.{4})iTXt%s(.)\0[^\0]*\0[^\0]*\0" % _KEYWORD, content[:_PNG_HEAD])
    if not chunk:
        raise InputError(_NO_GAME)
    text = content[chunk.end() : chunk.start() + 8 + int.from_bytes(chunk[1])]
    with contextlib.suppress(zlib.error, UnicodeDecodeError):
        if chunk[2] == b"\0":
            return text[:_LARGEST_TEXT].decode()
        unpacker = zlib.decompressobj()
        text = unpacker.decompress(text, _LARGEST_TEXT)
        if unpacker.eof:
            return text.decode()
    raise InputError("this picture's text is damaged, or over the limit of 1MB.")
