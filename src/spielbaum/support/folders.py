"""Where our own files live."""

import os
import secrets
import time
from pathlib import Path

import platformdirs

from spielbaum.support.errors import InputError


def data_folder() -> Path:
    return Path(os.environ.get("SPIELBAUM_DATA") or platformdirs.user_data_dir("spielbaum"))


def cache_folder() -> Path:
    return Path(os.environ.get("SPIELBAUM_CACHE") or platformdirs.user_cache_dir("spielbaum"))


def make_folder(path: Path) -> Path:
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        hint = " SPIELBAUM_DATA can name another." if path.is_relative_to(data_folder()) else ""
        raise InputError(f"Cannot create the folder {path}: {error.strerror}.{hint}") from None
    return path


def new_data_file(folder: str, label: str, ending: str = ".spiel") -> Path:
    """Return a name in the user's data folder that no other file has."""
    name = f"{label}-{time.strftime('%Y%m%d-%H%M%S')}-{secrets.token_hex(2)}{ending}"
    return make_folder(data_folder() / folder) / name
