"""A search's buffers in a file.

The file is a line of JSON, then each buffer as a byte for each of its blocks, 1 if that holds
anything but zeros, and those blocks. It ends with the checksum of all that.
"""

import io
import itertools
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from spielbaum.native import Array
from spielbaum.searches.puzzle.buffers import Buffered
from spielbaum.support.binary_files import CHECKSUM_SIZE, is_whole, with_checksum

VERSION = 2
_BLOCK_SIZE = 2**14


def pieces(work: Buffered, facts: dict[str, Any]) -> Iterator[bytes]:
    """Yield the file's content piece by piece, so that saving takes no memory."""
    return with_checksum(_body(work, facts))


def _body(work: Buffered, facts: dict[str, Any]) -> Iterator[bytes]:
    yield json.dumps({"version": VERSION, "layout": work.layout(), **facts}).encode() + b"\n"
    for blocks in map(_blocks, work.buffers()):
        used = bytes(bool(block.any()) for block in blocks)
        yield used
        yield from (block.tobytes() for block, is_used in zip(blocks, used, strict=True) if is_used)


def _blocks(buffer: Array) -> list[Array]:
    flat = buffer.reshape(-1).view(np.uint8)
    return [flat[at : at + _BLOCK_SIZE] for at in range(0, len(flat), _BLOCK_SIZE)]


class Snapshot:
    """A saved state: a file here, or its content on another machine."""

    def __init__(self, source: Path | bytes) -> None:
        self._source = source

    def __reduce__(self) -> tuple[Any, ...]:
        """Send the content, since another machine cannot open our file."""
        with self._open() as file:
            return Snapshot, (file.read(),)

    def _open(self) -> BinaryIO:
        if isinstance(self._source, Path):
            return self._source.open("rb")
        return io.BytesIO(self._source)

    def facts(self) -> dict[str, Any] | None:
        """Return the facts in the file's first line, or None if it is missing or damaged."""
        try:
            with self._open() as file:
                if not is_whole(file):
                    return None
                file.seek(0)
                return dict(json.loads(file.readline()))
        except (OSError, ValueError):
            return None

    def restore(self, work: Buffered) -> dict[str, Any] | None:
        """Fill the buffers from a whole file, and return its facts, or None if they do not fit."""
        with self._open() as file:
            facts = dict(json.loads(file.readline()))
            if not _fits(work, facts, file):
                return None
            for blocks in map(_blocks, work.buffers()):
                for block, is_used in zip(blocks, file.read(len(blocks)), strict=True):
                    if is_used:
                        block[:] = np.frombuffer(file.read(len(block)), np.uint8)
                    elif block.any():  # Writing to a block that is zero already would take memory.
                        block[:] = 0
        return facts


def _fits(work: Buffered, facts: dict[str, Any], file: BinaryIO) -> bool:
    if "version" in facts:
        return bool((facts["version"], facts["layout"]) == (VERSION, work.layout()))
    # Version 1 hashed the names of fields, which have changed since. Their sizes have not.
    return facts["layout"].startswith(f"{work.state_version}-") and _has_sizes_of(work, file)


def _has_sizes_of(work: Buffered, file: BinaryIO) -> bool:
    """Tell whether the file has a list of blocks before each buffer, and ends after the last."""
    beginning = file.tell()
    try:
        for blocks in map(_blocks, work.buffers()):
            used = file.read(len(blocks))
            if len(used) < len(blocks) or not set(used) <= {0, 1}:
                return False
            file.seek(sum(map(len, itertools.compress(blocks, used))), io.SEEK_CUR)
        return len(file.read(CHECKSUM_SIZE + 1)) == CHECKSUM_SIZE
    finally:
        file.seek(beginning)
