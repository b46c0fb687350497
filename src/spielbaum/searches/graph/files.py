"""A table's folder, which holds the finished table, or else the work on it so far.

Both files have the frame of `binary_files`. The header says which game and position they are for.
"""

import contextlib
import io
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np

from spielbaum.core.game import RULE_MEMBERS, Game, Position
from spielbaum.native import Array
from spielbaum.searches.graph.analysis import GraphAnalysis
from spielbaum.searches.graph.fingerprints import CANONICAL_KEY, WHOLE_STATE
from spielbaum.searches.graph.table import ROW, FingerprintTable, Table
from spielbaum.support.binary_files import CHECKSUM_SIZE, header_of, packed_pieces
from spielbaum.support.digests import Digests, require_unchanged
from spielbaum.support.errors import InputError
from spielbaum.support.files import replacing

VERSION = 1
TABLE = "positions.table"
PROGRESS = "unfinished.table"
_KIND = "table"
_PIECE = 2**22
_REMEDY = "solve it again into another folder"


class TableFolder:
    """The folder of one game's table."""

    def __init__(self, path: Path, game: Game) -> None:
        self.path = path
        self._game = game

    @property
    def is_finished(self) -> bool:
        return (self.path / TABLE).exists()

    @property
    def has_progress(self) -> bool:
        return (self.path / PROGRESS).exists()

    def read(self) -> tuple[Table, Position]:
        """Return the table, and the position that it was made from."""
        _require_finished(self.path)
        with self._opened(TABLE) as (header, content):
            return self._table_in(header, content), self._root_in(header)

    def _table_in(self, header: dict[str, Any], content: Array) -> Table:
        return FingerprintTable(self._game.rules, content.view(ROW), header["basis"])

    def write(self, table: Table, root: Position) -> None:
        """Store a finished table, in the place of the work on it."""
        facts, parts = table.stored()
        self._write(TABLE, self._header(root, facts["basis"]) | facts, parts)
        (self.path / PROGRESS).unlink(missing_ok=True)

    def save_progress(self, analysis: GraphAnalysis, root: Position) -> None:
        facts, parts = analysis.saved()
        header = self._header(root, analysis.basis) | {"analysis": analysis.name, "facts": facts}
        self._write(PROGRESS, header, parts)

    @contextlib.contextmanager
    def progress(self, root: Position) -> Iterator[tuple[dict[str, Any], Array]]:
        """Yield the header and the bytes of the work so far."""
        with self._opened(PROGRESS) as (header, content):
            if self._root_in(header).state().tobytes() != root.state().tobytes():
                raise InputError(
                    f"{self.path} holds the work on another position. Name another folder."
                )
            yield header, content

    def _header(self, root: Position, basis: int) -> dict[str, Any]:
        return {
            "game": self._game.identity,
            "digests": self._digests(basis),
            "layout": self._layout(),
            "basis": basis,
            "start": root.origin,
            "moves": root.numbers,
        }

    def _root_in(self, header: dict[str, Any]) -> Position:
        return self._game.begin(header["start"]).after(header["moves"])

    def _digests(self, basis: int) -> Digests:
        keys = () if basis == WHOLE_STATE else ("key", "canonical_key")
        return self._game.digests((*RULE_MEMBERS, *keys))

    def _layout(self) -> str:
        """Describe a state's bytes, of which the fingerprints are made."""
        layout = self._game.rules.start().dtype
        fields = (layout.fields or {}).values()
        return " ".join(f"{at}:{kind.base.str}*{np.prod(kind.shape):.0f}" for kind, at in fields)

    def _write(self, name: str, header: dict[str, Any], parts: Iterable[Array]) -> None:
        rows = (part.reshape(-1).view(np.uint8) for part in parts)
        pieces = (row[at : at + _PIECE].tobytes() for row in rows for at in _starts(row))
        with replacing(self.path / name) as file:
            file.writelines(packed_pieces(_KIND, VERSION, header, pieces))

    @contextlib.contextmanager
    def _opened(self, name: str) -> Iterator[tuple[dict[str, Any], Array]]:
        """Yield a file's header, once it fits the game, and its numbers, which stay on the disk."""
        with _header_of(self.path / name) as (header, file):
            self._require_fit(header)
            first = file.tell()
            yield header, np.asarray(np.memmap(file, np.uint8, "r"))[first:-CHECKSUM_SIZE]

    def _require_fit(self, header: dict[str, Any]) -> None:
        game = self._game
        if header["game"] != game.identity:
            raise InputError(f"{self.path} is for {header['game']}, not {game.identity}.")
        if header["basis"] not in range(CANONICAL_KEY + 1):
            raise ValueError
        current = self._digests(header["basis"])
        require_unchanged(header["digests"], current, whose=game, store=self.path, remedy=_REMEDY)
        if header["layout"] != self._layout():
            raise InputError(f"{self.path} is for states of another layout, so {_REMEDY}.")


def _starts(row: Array) -> range:
    return range(0, len(row), _PIECE)


def stored_game(folder: Path) -> str:
    """Return the identity of the game that a finished table is for."""
    _require_finished(folder)
    with _header_of(folder / TABLE) as (header, _):
        return str(header["game"])


def _require_finished(folder: Path) -> None:
    if not (folder / TABLE).exists():
        problem = "is not finished" if (folder / PROGRESS).exists() else "holds no table"
        raise InputError(f"{folder} {problem}. `spielbaum solve GAME --table` makes one.")


@contextlib.contextmanager
def _header_of(path: Path) -> Iterator[tuple[dict[str, Any], BinaryIO]]:
    try:
        with path.open("rb") as file, header_of(_KIND, VERSION, str(path), file) as header:
            yield header, file
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


def stored_checksum(folder: Path) -> bytes:
    """Return the checksum that a finished table ends in, or nothing if it cannot be read."""
    with contextlib.suppress(OSError), (folder / TABLE).open("rb") as file:
        file.seek(-CHECKSUM_SIZE, io.SEEK_END)
        return file.read()
    return b""
