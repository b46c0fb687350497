"""Reading files as people save them, and writing atomically."""

import itertools
import logging
import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TextIO

from spielbaum.support.errors import InputError, quote
from spielbaum.support.units import show_size

LARGEST_FILE = 8 * 2**20
LONGEST_LINE = 2**20
FileName = str | os.PathLike[str]
log = logging.getLogger("spielbaum")
# Its one warning says that characters were lost, even of an empty file.
logging.getLogger("bs4.dammit").setLevel(logging.ERROR)


def typed_path(text: str) -> Path:
    """Read a name that no shell has seen. `~` is the home folder, and `~nobody` just a name."""
    _require_name(text)
    return Path(os.path.expanduser(text))  # noqa: PTH111 (Path's own method raises for the latter)


def paths_of(names: FileName | Iterable[FileName]) -> list[Path]:
    """Return the paths of an argument that names one file or several."""
    return [Path(names)] if isinstance(names, str | os.PathLike) else list(map(Path, names))


def _require_name(name: FileName) -> None:
    if "\0" in os.fspath(name):
        raise InputError(f"{quote(name)} is not a file's name.")


def read_bytes(path: Path, limit: int = LARGEST_FILE) -> bytes:
    _require_name(path)
    try:
        with path.open("rb") as file:
            content = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    if len(content) > limit:
        raise InputError(f"{path} is larger than the limit of {show_size(limit)}.")
    return content


def decode(content: bytes) -> str:
    """Decode UTF-8, UTF-16 with its byte order mark, or Windows' code page 1252."""
    from bs4 import UnicodeDammit  # It takes 0.1 s to load.

    return UnicodeDammit(content, user_encodings=["utf-8", "cp1252"]).unicode_markup or ""


def lines_of(stream: TextIO) -> Iterator[str]:
    """Yield a stream's lines, and refuse one so long that it might fill the memory."""
    while line := stream.readline(LONGEST_LINE + 1):
        if len(line) > LONGEST_LINE:
            raise InputError(f"A line of input is longer than {show_size(LONGEST_LINE)}.")
        yield line.removeprefix("\ufeff")


def as_bytes(content: str | bytes) -> bytes:
    """Encode text as UTF-8. Half of a surrogate pair, which JSON can spell, becomes `?`."""
    return content.encode(errors="replace") if isinstance(content, str) else content


def write_output(path: Path, content: str | bytes) -> None:
    """Write a file that the user has named. Whatever else it held is kept as `NAME.old.ENDING`."""
    content = as_bytes(content)
    require_writable(path)
    if path.is_file() and (path.stat().st_size != len(content) or path.read_bytes() != content):
        keep_old(path)
    write_atomically(path, content)


def keep_old(path: Path) -> None:
    """Copy a file that is about to be replaced, unless it is missing or empty, and say so."""
    if path.is_file() and path.stat().st_size:
        log.warning("The old %s is kept as %s.", path, _keep_copy(path, "old"))


def write_atomically(path: Path, content: str | bytes, *, sync: bool = True) -> None:
    """Write a file of our own. One that the user has named goes through `write_output`."""
    with replacing(path, sync=sync) as file:
        file.write(as_bytes(content))


@contextmanager
def replacing(path: Path, *, sync: bool = True) -> Iterator[BinaryIO]:
    """Replace `path` in one step, so that a crash leaves the old file or the new one.

    Without `sync` it does not wait for the disk, and a power cut may leave the file empty.
    """
    with _draft(path) as draft:
        with draft.open("wb") as file:
            yield file
            if sync:
                file.flush()
                os.fsync(file.fileno())
        with suppress(OSError):  # There may be no old file, and some disks know no modes.
            shutil.copymode(path, draft)
        draft.replace(os.path.realpath(path))


def _keep_copy(path: Path, label: str) -> Path:
    """Copy `best.spiel` to `best.LABEL.spiel`, or else to the first free `best.LABEL-2.spiel`."""
    for number in itertools.count(1):
        copy = path.with_stem(f"{path.stem}.{label}" + (f"-{number}" if number > 1 else ""))
        if not os.path.lexists(copy):
            break
    with replacing(copy) as file, path.open("rb") as original:
        shutil.copyfileobj(original, file)
    with suppress(OSError):
        shutil.copymode(path, copy)
    return copy


def set_aside(path: Path, damage: InputError) -> None:
    """Move a damaged file out of the way, and say so."""
    kept = _keep_copy(path, "damaged")
    path.unlink()
    cause = str(damage).removeprefix(f"{path}: ")
    log.warning("%s is damaged, and is kept as %s: %s", path, kept.name, cause)


def require_writable(path: Path, *endings: str) -> None:
    """Refuse now what `write_atomically` would refuse later, and a name with none of any `endings`.

    `path` is left as it is.
    """
    if endings and path.suffix.lower() not in endings:
        raise InputError(f"Cannot write {path}: its name must end in {' or '.join(endings)}.")
    with _draft(path) as draft:
        draft.write_bytes(bytes(4096))  # Not empty, so that a full disk shows.


@contextmanager
def _draft(path: Path) -> Iterator[Path]:
    """Yield a temporary name beside the file that `path` names or links to."""
    _require_name(path)
    try:
        if path.exists() and not (path.is_file() and os.access(path, os.W_OK)):
            raise InputError(f"Cannot write {path}: it is not a plain, writable file.")
        draft = Path(os.path.realpath(path)).with_name(f".spielbaum-{secrets.token_hex(6)}.part")
        try:
            yield draft
        finally:
            draft.unlink(missing_ok=True)
    except FileNotFoundError:
        raise InputError(f"Cannot write {path}: the folder {path.parent} does not exist.") from None
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
