"""Digests tie what is stored to the code and data that it was made with.

A built-in game or player is told by its name and options. Whatever else it consists of, such as a
user's functions or a network's file, has a digest under its own name. A store keeps those digests,
and refuses to serve once they differ.
"""

import hashlib
from collections.abc import Iterable
from pathlib import Path

from spielbaum.support.errors import InputError

Digests = dict[str, str]
_MOST_NAMED = 4


def digest_of(pieces: Iterable[bytes]) -> str:
    checksum = hashlib.sha256()
    for piece in pieces:
        checksum.update(piece)
    return checksum.hexdigest()[:16]


def file_digest(path: Path) -> str:
    try:
        with path.open("rb") as file:
            return digest_of(iter(lambda: file.read(2**20), b""))
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


def require_unchanged(
    stored: object, current: Digests, *, whose: object, store: object, remedy: str
) -> None:
    """Refuse a store whose digests are not the current ones.

    `stored` is None for a store from before there were digests, which is taken on trust.
    """
    if stored is None or stored == current:
        return
    if not isinstance(stored, dict):
        raise InputError(f"{store} is damaged: its digests cannot be read.")
    changed = sorted(name for name in stored | current if stored.get(name) != current.get(name))
    names = ", ".join(f"`{name}`" for name in changed[:_MOST_NAMED])
    more = " and more" if len(changed) > _MOST_NAMED else ""
    raise InputError(
        f"{whose} has changed since {store} was written, in {names}{more}. "
        f"Undo the change, or {remedy}."
    )
