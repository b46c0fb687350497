"""The kinds of option that only users' classes have: texts, paths and arrays."""

import hashlib
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from spielbaum.games.user.array_text import rows_in
from spielbaum.native import Array
from spielbaum.support.errors import InputError, quote
from spielbaum.support.files import decode, read_bytes, typed_path
from spielbaum.support.options import File, Kind, Number, Switch

LARGEST_ARRAY = 256 * 2**20  # Bytes of its file.
_MOST_SPELT = 10_000  # A saved game holds this many of an array's numbers, or else a checksum.
_LONGEST_SHOWN = 60


class Text(Kind):
    """Any text."""

    def parse(self, text: str) -> str:
        return text

    def __str__(self) -> str:
        return "a text"


@dataclass(frozen=True)
class FilePath(File):
    """The path of a file that the user's class reads itself."""

    default: Path | None

    def parse_typed(self, text: str) -> Any:
        return typed_path(text)

    def show(self, value: Path) -> str:
        """Show the default by its name alone, which is the same wherever its folder lies."""
        return value.name if value == self.default else str(value)


@dataclass(frozen=True)
class Table:
    """An array as the value of an option, which must compare and hash by its content."""

    array: Array = field(compare=False)
    text: str
    file: str | None = field(default=None, compare=False)

    def __str__(self) -> str:
        """Return the file's name, the numbers if they are few, or else the shape."""
        if self.file or len(self.text) <= _LONGEST_SHOWN:
            return self.file or self.text
        return f"({'×'.join(map(str, self.array.shape))} numbers)"


@dataclass(frozen=True)
class Numbers(Kind):
    """An array, written `1 2 3/4 5 6`, or as the name of a text or `.npy` file."""

    dtype: np.dtype[Any] | None = None
    dimensions: int | None = None
    columns: int | None = None
    """The usual length of a row, if the default shows one. A square's may vary with its height."""
    allows_nan: bool = False
    """NaN stands for a missing number, and is refused unless the option's default has one too."""

    def parse(self, text: str) -> Table:
        rows = rows_in(re.sub("[/;]", "\n", text))
        return self._table(as_array(list(rows.values())), None)

    def parse_typed(self, text: str) -> Table:
        if re.fullmatch(r"[-+\d\s.,;/eE]*", text) and not typed_path(text).is_file():
            return self.parse(text)
        content = read_bytes(typed_path(text), LARGEST_ARRAY)
        if not text.lower().endswith(".npy"):
            rows = rows_in(decode(content), self.columns)
            return self.table(list(rows.values()), text, list(rows))
        try:
            array = np.load(io.BytesIO(content), allow_pickle=False)
        except (ValueError, EOFError, MemoryError) as error:
            raise InputError(f"Cannot read {text}: {error}") from None
        return self.table(array, text)

    def table(self, numbers: Any, file: str | None = None, lines: Sequence[int] = ()) -> Table:
        """Return the option's value for these rows, which stand in these `lines` of a file."""
        array = as_array(numbers)
        missing = np.argwhere(np.isnan(array))
        if len(missing) and not self.allows_nan:
            row = missing[0, 0]
            place = f"line {lines[row]}" if lines else f"row {row + 1}"
            raise InputError(f"{place} has NaN in the place of a number.")
        return self._table(array, file)

    def _table(self, given: Array, file: str | None) -> Table:
        array = self._fitted(given)
        if array.ndim > 2 or array.size > _MOST_SPELT:
            checksum = hashlib.sha256(array.data).hexdigest()[:16]
            return Table(array, f"{array.shape} {checksum}", file)
        rows = np.atleast_2d(array.view(np.uint8) if array.dtype == bool else array).tolist()
        return Table(array, "/".join(" ".join(map(str, row)) for row in rows), file)

    def _fitted(self, given: Array) -> Array:
        """Return a read-only copy with the default's type and number of dimensions."""
        if given.ndim == 2 and 1 in given.shape and self.dimensions in (1, None):
            given = given.ravel()
        if self.dimensions not in (given.ndim, None):
            raise InputError(f"it needs {self.dimensions} dimensions, and this has {given.ndim}.")
        with np.errstate(invalid="ignore"):
            array = given.astype(given.dtype if self.dtype is None else self.dtype, order="C")
        if array.dtype.kind != "f" and (array != given).any():
            misfit = given[array != given][0]
            raise InputError(f"its default holds numbers of type {array.dtype}, unlike {misfit}.")
        array.flags.writeable = False
        return array

    def show(self, value: Table) -> str:
        return value.text

    def __str__(self) -> str:
        return "numbers such as 1 2 3/4 5 6, or a file of them"


def as_array(numbers: Any) -> Array:
    """Return nested sequences of numbers as an array, and refuse anything else."""
    try:
        array = np.asarray(numbers)
    except ValueError:
        raise InputError("its rows differ in length.") from None
    if array.dtype.kind not in "biuf" or not array.ndim:
        raise InputError(f"{quote(repr(numbers))} is not an array of numbers.")
    return array


_SIMPLE: dict[type, Kind] = {
    bool: Switch(),
    int: Number(-(10**18), 10**18),
    float: Number(-1e18, 1e18),
    str: Text(),
}
_BY_ANNOTATION: dict[str, Kind] = {
    "ndarray": Numbers(),
    "Path": FilePath(None),
    **{simple.__name__: kind for simple, kind in _SIMPLE.items()},
}


def kind_of(default: Any, annotation: object) -> Kind | None:
    """Return an option's kind by its default. The annotation decides for paths and for None."""
    if isinstance(default, Path) or ("Path" in str(annotation) and type(default) is str):
        return FilePath(Path(default))
    if isinstance(default, np.ndarray | list | tuple):
        array = as_array(default)
        rows, *more = array.shape
        columns = 1 if not more else more[0] if more[0] != rows else None
        return Numbers(array.dtype, array.ndim, columns, bool(np.isnan(array).any()))
    if default is None:
        words = set(re.findall(r"\w+", str(annotation)))
        return next((kind for name, kind in _BY_ANNOTATION.items() if name in words), None)
    return _SIMPLE.get(type(default.item() if isinstance(default, np.generic) else default))
