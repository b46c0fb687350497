"""Files of numbers: a line that names the kind, a line of JSON, raw arrays, and a SHA-256."""

import hashlib
import io
import itertools
import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, BinaryIO

from spielbaum.support.errors import InputError

CHECKSUM_SIZE = hashlib.sha256().digest_size
_PIECE_SIZE = 2**20


def with_checksum(pieces: Iterable[bytes]) -> Iterator[bytes]:
    """Yield the pieces of a file, and then the checksum of them all."""
    checksum = hashlib.sha256()
    for piece in pieces:
        checksum.update(piece)
        yield piece
    yield checksum.digest()


def is_whole(file: BinaryIO) -> bool:
    """Tell whether a file ends in its checksum. It is read piece by piece, to spare memory."""
    checksum = hashlib.sha256()
    left = file.seek(0, io.SEEK_END) - CHECKSUM_SIZE
    file.seek(0)
    while left > 0 and (piece := file.read(min(left, _PIECE_SIZE))):
        checksum.update(piece)
        left -= len(piece)
    return file.read() == checksum.digest()


def packed_pieces(
    kind: str, version: int, header: dict[str, Any], parts: Iterable[bytes]
) -> Iterator[bytes]:
    """Yield a file piece by piece, so that a large one need not be held twice."""
    text = f"spielbaum {kind}\n{json.dumps({'version': version, **header})}\n"
    return with_checksum(itertools.chain([text.encode()], parts))


def pack(kind: str, version: int, header: dict[str, Any], parts: Iterable[bytes]) -> bytes:
    return b"".join(packed_pieces(kind, version, header, parts))


@contextmanager
def unpacked(kind: str, version: int, name: str, content: bytes) -> Iterator[tuple[Any, bytes]]:
    """Yield the header and the numbers. If the block fails on them, the file is damaged."""
    file = io.BytesIO(content)
    with header_of(kind, version, name, file) as header:
        yield header, content[file.tell() : -CHECKSUM_SIZE]


@contextmanager
def header_of(kind: str, version: int, name: str, file: BinaryIO) -> Iterator[Any]:
    """Do as `unpacked` does, but leave the numbers in the file, which stands at the first."""
    if not file.readline(_PIECE_SIZE).startswith(f"spielbaum {kind}".encode()):
        raise InputError(f"{name} is not a {kind} file.")
    second_line = file.tell()
    if not is_whole(file):
        raise InputError(f"{name} is damaged: its checksum is wrong.")
    file.seek(second_line)
    try:
        header = json.loads(file.readline())
        if header["version"] > version:
            raise InputError(
                f"{name} has version {int(header['version'])}, and this release reads {version}."
            )
        yield header
    except InputError:
        raise
    except (ValueError, KeyError, TypeError, OverflowError, RecursionError):
        raise InputError(f"{name} is damaged: its header does not describe its content.") from None
