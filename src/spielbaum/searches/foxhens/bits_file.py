"""The file `slices.bits` in a table's folder, which holds packed slices one after another.

The file beside it has its directory and its checksum. With no folder it is a temporary file.
"""

import contextlib
import os
import tempfile
import weakref
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from spielbaum.native import Array
from spielbaum.searches.foxhens.slices import Slice
from spielbaum.support.errors import InputError

BITS = "slices.bits"
_PIECE_SIZE = 2**20


class BitsFile:
    def __init__(self, folder: Path | None, facts: dict[str, Any] | None = None) -> None:
        """Begin a new file, or take up the one that these facts describe."""
        self._path = folder and folder / BITS
        self._temporary: BinaryIO | None = None
        listed = facts["slices"] if facts else []
        self.directory = [(int(side), Slice.named(name), int(size)) for side, name, size in listed]
        """For each slice in turn, the side whose wins it tells, and the count of its words."""
        self._checksum = int(facts["crc32"]) if facts else 0
        self._bytes = 8 * sum(size for _, _, size in self.directory)

    def append(self, winner: int, part: Slice, packed: Array) -> None:
        with self._opened("ab") as file:
            file.truncate(self._bytes)  # Whatever follows is from an earlier attempt or run.
            file.write(packed.data)
            file.flush()
        self.directory.append((winner, part, len(packed)))
        self._checksum = zlib.crc32(packed.data, self._checksum)
        self._bytes += packed.nbytes

    def facts(self) -> dict[str, Any]:
        """Return what describes the file, once the disk has all of it."""
        with self._opened("ab") as file:
            os.fsync(file.fileno())
        listed = [(winner, str(part), size) for winner, part, size in self.directory]
        return {"slices": listed, "crc32": self._checksum}

    def words(self) -> Array:
        """Return the words, which stay on the disk, after testing their checksum."""
        if not self._bytes:
            return np.frombuffer(b"", np.int64)
        with self._opened("rb") as file:
            file.seek(0)
            checksum = 0
            for at in range(0, self._bytes, _PIECE_SIZE):  # In pieces, to spare memory.
                checksum = zlib.crc32(file.read(min(_PIECE_SIZE, self._bytes - at)), checksum)
            if checksum != self._checksum or file.tell() < self._bytes:
                raise InputError(f"{self._path} is damaged: its checksum is wrong.")
            return np.asarray(np.memmap(file, np.int64, "r", shape=self._bytes // 8))

    @contextlib.contextmanager
    def _opened(self, mode: str) -> Iterator[Any]:
        try:
            with self._path.open(mode) if self._path else contextlib.nullcontext() as file:
                yield file or self._temporary_file()
        except OSError as error:
            action = "read" if mode == "rb" else "write"
            name = self._path or f"a temporary file in {tempfile.gettempdir()}"
            raise InputError(f"Cannot {action} {name}: {error.strerror}.") from None

    def _temporary_file(self) -> BinaryIO:
        if self._temporary is None:
            self._temporary = tempfile.TemporaryFile("a+b")  # noqa: SIM115
            weakref.finalize(self, self._temporary.close)
        return self._temporary
