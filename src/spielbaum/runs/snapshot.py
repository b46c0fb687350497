"""A searcher's buffers in a file.

The file is a line of JSON, then each buffer as a byte for each of its blocks, 1 if that holds
anything but zeros, and those blocks. It ends with the SHA-256 of all that.
"""

import hashlib
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np

from spielbaum.native import Array
from spielbaum.support.files import replacing

_BLOCK, _CHECKSUM = 2**14, 32


def _blocks(buffer: Array) -> list[Array]:
    flat = buffer.reshape(-1).view(np.uint8)
    return [flat[at : at + _BLOCK] for at in range(0, len(flat), _BLOCK)]


def _pieces(header: dict[str, Any], buffers: list[Array]) -> Iterator[bytes]:
    yield json.dumps(header).encode() + b"\n"
    for blocks in map(_blocks, buffers):
        used = bytes(bool(block.any()) for block in blocks)
        yield used
        yield from (block.tobytes() for block, is_used in zip(blocks, used, strict=True) if is_used)


def write(path: Path, header: dict[str, Any], buffers: list[Array]) -> None:
    checksum = hashlib.sha256()
    with replacing(path) as file:
        for piece in _pieces(header, buffers):
            checksum.update(piece)
            file.write(piece)
        file.write(checksum.digest())


def read_header(path: Path) -> dict[str, Any] | None:
    """None if the file is missing or damaged."""
    try:
        with path.open("rb") as file:
            checksum, left = hashlib.sha256(), path.stat().st_size - _CHECKSUM
            while left > 0 and (piece := file.read(min(left, 2**20))):
                checksum.update(piece)
                left -= len(piece)
            if file.read() != checksum.digest():
                return None
            file.seek(0)
            return dict(json.loads(file.readline()))
    except OSError:
        return None


def read_into(path: Path, buffers: list[Array]) -> None:
    with path.open("rb") as file:
        file.readline()
        for blocks in map(_blocks, buffers):
            for block, is_used in zip(blocks, file.read(len(blocks)), strict=True):
                if is_used:
                    block[:] = np.frombuffer(file.read(len(block)), np.uint8)
                elif block.any():  # Writing to a block that is zero already would take memory.
                    block[:] = 0
