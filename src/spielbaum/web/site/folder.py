"""The folder of a site. Its manifest lists the files that are ours, and no other is touched."""

import json
from pathlib import Path

from spielbaum.support.errors import InputError
from spielbaum.support.files import write_atomically
from spielbaum.support.folders import make_folder
from spielbaum.web.site.downloads import Files

MANIFEST = "site/site.json"


def require_ours(folder: Path) -> set[Path]:
    """Return the files of the site in a folder. Refuse one that holds something else instead."""
    try:
        listed = {folder / name for name in json.loads((folder / MANIFEST).read_bytes())["files"]}
    except (OSError, ValueError, LookupError, TypeError):
        pass
    else:
        return {path for path in listed if path.resolve().is_relative_to(folder.resolve())}
    if folder.exists() and not folder.is_dir():
        raise InputError(f"Cannot write a site to {folder}: it is not a folder.")
    if any(not path.name.startswith(".") for path in folder.glob("*")):  # It may have a `.git`.
        raise InputError(
            f"Will not write into {folder}, which holds files that `publish` has not written. "
            "Choose a new or empty folder."
        )
    return set()


def write(folder: Path, files: Files) -> int:
    """Put a site in the place of the folder's last one, and return its size."""
    old = require_ours(folder)
    new = {folder / name: content for name, content in files.items()}
    for path, content in new.items():
        if path not in old and path.exists() and path.read_bytes() != content:
            raise InputError(f"Will not overwrite {path}, which `publish` has not written.")
    for path in old - new.keys():
        path.unlink(missing_ok=True)
    for path, content in new.items():  # The manifest is first, so a folder is ours from then on.
        make_folder(path.parent)
        write_atomically(path, content, sync=False)
    return sum(map(len, files.values()))
