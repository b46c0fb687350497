"""Seal a text, so that only this user's Spielbaum reads it back.

It keeps the hidden cards of a running game out of sight. The key lies in the data folder, so it
does not stop its owner from writing a program that cheats.
"""

import base64
import contextlib
import hashlib
import hmac
import os
import secrets
from pathlib import Path

from spielbaum.support.errors import InputError
from spielbaum.support.files import as_bytes, read_bytes
from spielbaum.support.folders import data_folder, make_folder

KEY_FILE = "sealing.key"
_SIZE = 32  # The bytes of a key, a nonce and a tag.
_BLOCK = 1024  # A text is padded to whole blocks, since its length might give a card away.


def seal(text: str) -> str:
    """Encrypt a text in which spaces at the end have no meaning."""
    content = as_bytes(text)
    nonce = secrets.token_bytes(_SIZE)
    key = _key()
    body = nonce + _masked(content + b" " * (-len(content) % _BLOCK), key, nonce)
    return base64.b64encode(hmac.digest(key, body, "sha256") + body).decode()


def unseal(sealed: str) -> str:
    key = _key()
    with contextlib.suppress(ValueError):
        content = base64.b64decode(sealed)
        tag, body = content[:_SIZE], content[_SIZE:]
        if hmac.compare_digest(tag, hmac.digest(key, body, "sha256")):
            return _masked(body[_SIZE:], key, body[:_SIZE]).decode()
    raise InputError(
        "it is a running game with hidden information, and is sealed. It opens only if it is "
        f"unchanged, and with the {KEY_FILE} of the data folder that it was played with."
    )


def _masked(content: bytes, key: bytes, nonce: bytes) -> bytes:
    stream = hashlib.shake_256(key + nonce).digest(len(content))
    return (int.from_bytes(content) ^ int.from_bytes(stream)).to_bytes(len(content))


def _key() -> bytes:
    path = data_folder() / KEY_FILE
    if not path.exists():
        _make_key(path)
    return read_bytes(path)


def _make_key(path: Path) -> None:
    """Write a new key in one step. That of a quicker process stays."""
    draft = make_folder(path.parent) / f".{secrets.token_hex(6)}.part"
    try:
        with open(draft, "xb", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            file.write(secrets.token_bytes(_SIZE))
            file.flush()
            os.fsync(file.fileno())
        try:
            os.link(draft, path)
        except (OSError, AttributeError):  # Some disks know no links.
            if not path.exists():
                draft.rename(path)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None
    finally:
        draft.unlink(missing_ok=True)
