"""A first file for a game or a search of one's own."""

import os
from importlib import resources
from pathlib import Path

from spielbaum.support.errors import InputError, unknown
from spielbaum.support.files import FileName, write_atomically

KINDS = "game", "puzzle", "player", "method"


def new(kind: str, file: FileName) -> Path:
    """Write a working `game`, `puzzle`, `player` or `method` to a new Python file, to be edited."""
    if kind.lower() not in KINDS:
        raise unknown("kind", kind, KINDS)
    path = Path(file)
    if path.suffix != ".py":
        raise InputError(f"The file's name must end in .py, unlike {path}.")
    if os.path.lexists(path):
        raise InputError(f"{path} exists already. Remove it or choose another name.")
    template = resources.files("spielbaum.tools") / "templates" / f"{kind.lower()}.py.txt"
    write_atomically(path, template.read_text("utf-8").replace("FILE", _as_in_source(path.name)))
    return path


def _as_in_source(name: str) -> str:
    """Return a name that stays text within a docstring or a comment."""
    return "".join(each if each.isalnum() or each in "._-" else "_" for each in name)
