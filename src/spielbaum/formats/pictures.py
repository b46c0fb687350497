"""SVG and PNG files. Each carries its game as `.spiel` text, so that it can be read back."""

import html
import importlib.util
import io
import re
from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from spielbaum.core.game import Position
from spielbaum.formats import spiel
from spielbaum.formats.record import GameRecord
from spielbaum.games.heat import heat_picture
from spielbaum.support.errors import InputError
from spielbaum.support.files import as_bytes, require_writable, write_output

if TYPE_CHECKING:
    from spielbaum.core.canvas import Canvas

ENDINGS = ".svg", ".png"
PNG_SIGNATURE = b"\x89PNG"
LARGEST_SIDE = 3072
_MOST_ESCAPES = 100_000
_PNG_HEAD = 2**19  # The game comes before the pixels.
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
    return _png(record.game.draw(shown or _end_of(record)), record)


def _end_of(record: GameRecord) -> Position:
    return record.game.begin(record.start).play(record.moves)


def require_picture(path: Path) -> None:
    if path.suffix.lower() not in ENDINGS:
        raise InputError(f"Cannot write {path}: its name must end in {' or '.join(ENDINGS)}.")
    require_writable(path)


def write_heat_map(path: Path, position: Position, heat: Mapping[str, float]) -> None:
    canvas = heat_picture(position, heat)
    is_svg = path.suffix.lower() == ".svg"
    write_output(path, canvas.as_svg() if is_svg else _png(canvas, GameRecord.of(position)))


def _png(canvas: "Canvas", record: GameRecord) -> bytes:
    import resvg_py
    from PIL import PngImagePlugin

    from spielbaum.core.canvas import PALETTE

    zoom = min(2, LARGEST_SIDE / max(canvas.width, canvas.height))
    pixels = resvg_py.svg_to_bytes(
        canvas.as_svg(),
        width=max(1, round(canvas.width * zoom)),
        background=PALETTE["paper"],
        skip_system_fonts=True,
        font_files=_fonts(),
    )
    notes = PngImagePlugin.PngInfo()
    game = spiel.write(record, indent=None)  # Or a long review would pass Pillow's limit.
    notes.add_itxt("spiel", as_bytes(game).decode(), zip=True)
    chunk = io.BytesIO()
    PngImagePlugin.putchunk(chunk, *notes.chunks[0][:2])
    return bytes(pixels[:_FIRST_CHUNK_END]) + chunk.getvalue() + bytes(pixels[_FIRST_CHUNK_END:])


def _fonts() -> list[str]:
    """Return Matplotlib's fonts, so that a picture looks the same on a machine that has none."""
    package = importlib.util.find_spec("matplotlib")
    assert package is not None
    folder = Path(package.origin or "").parent / "mpl-data" / "fonts" / "ttf"
    return [str(folder / f"DejaVuSans{style}.ttf") for style in ("", "-Bold", "Mono")]


def game_in_svg(text: str) -> str:
    match = re.search(f"{_OPEN}([^<]*){_CLOSE}", text)
    if not match:
        raise InputError(_NO_GAME)
    if match[1].count("&") > _MOST_ESCAPES or re.search(r"&#\d{9}", match[1]):
        raise InputError(f"its game has over {_MOST_ESCAPES:,} escapes, or a huge one.")
    return html.unescape(match[1])


def game_in_png(content: bytes) -> str:
    from PIL.PngImagePlugin import PngImageFile

    try:  # Pillow unpacks at most 1 MB of text, and here no pixel.
        return str(PngImageFile(io.BytesIO(content[:_PNG_HEAD])).info["spiel"])
    except ValueError:
        raise InputError("this picture's text is damaged, or over the limit of 1MB.") from None
    except (KeyError, OSError, SyntaxError):
        raise InputError(_NO_GAME) from None
