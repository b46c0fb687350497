"""Substitutes for the characters that a terminal's encoding lacks."""

import codecs
import re
import sys

_HANDLER = "spielbaum.plain"
# The rows of nested tic-tac-toe's upper levels, and a move that has them, such as β2;B2.
_PLAIN_ROWS = str.maketrans("αβγℵℶℷ", "ABCABC")
_SHOWN_MOVE = re.compile(r"[αβγℵℶℷ][1-3][xyz]?(;[αβγABC][1-3][xyz]?)*")


def write_plainly_where_needed() -> None:
    codecs.register_error(_HANDLER, _plain_text)
    for stream, errors in ((sys.stdin, "replace"), (sys.stdout, _HANDLER), (sys.stderr, _HANDLER)):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(errors=errors)


def _plain_text(error: UnicodeError) -> tuple[str, int]:
    """Spell a move as files do, so that it can be typed again, or else use the nearest ASCII."""
    from anyascii import anyascii

    assert isinstance(error, UnicodeEncodeError)
    if move := _SHOWN_MOVE.match(error.object, error.start):
        return move[0].translate(_PLAIN_ROWS).replace(";", ""), move.end()
    return anyascii(error.object[error.start].translate(_PLAIN_ROWS)) or "?", error.start + 1
