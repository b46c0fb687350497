"""Pyodide and its packages, which `npm` and `pip` get from the user's registries once."""

import hashlib
import importlib.util
import logging
import shutil
import subprocess
import sys
import tarfile
import tempfile
import zipfile
from pathlib import Path

from spielbaum.support.errors import InputError
from spielbaum.support.files import write_atomically
from spielbaum.support.folders import cache_folder, make_folder

Files = dict[str, bytes]
"""Contents by their paths."""
# The checksums and names of the files, as `sha256sum` prints them.
_ROWS = map(str.split, Path(__file__).with_name("pins.txt").read_text().splitlines())
_CHECKSUMS = {name: checksum for checksum, name in _ROWS}
(PYODIDE,) = (name for name in _CHECKSUMS if name.endswith(".tgz"))
_WHEELS = [name for name in _CHECKSUMS if name != PYODIDE]
_FOR_PYODIDE = "--python-version=3.14", "--platform=pyemscripten_2026_0_wasm32"
_PATIENCE = 900.0
log = logging.getLogger("spielbaum")


def pyodide_files() -> Files:
    if not _is_cached(PYODIDE):
        release = PYODIDE.removesuffix(".tgz").replace("-", "@")
        _download([PYODIDE], [program("npm"), "pack", "--ignore-scripts", release])
    with tarfile.open(_folder() / PYODIDE) as archive:
        opened = ((Path(each.name).name, archive.extractfile(each)) for each in archive)
        return {name: file.read() for name, file in opened if file}


def package_files() -> Files:
    """Return the contents of all the wheels."""
    if missing := [name for name in _WHEELS if not _is_cached(name)]:
        releases = ("==".join(name.split("-")[:2]) for name in missing)
        download = "download", "--no-deps", "--only-binary=:all:"
        _download(missing, [*_pip(), *download, *_FOR_PYODIDE, *releases])
    files: Files = {}
    for wheel in _WHEELS:
        with zipfile.ZipFile(_folder() / wheel) as archive:
            files |= {name: archive.read(name) for name in archive.namelist()}
    return files


def program(name: str) -> str:
    path = shutil.which(name)
    if path is None:
        raise InputError(f"`publish` needs {name}, which comes with Node.js. Install that first.")
    return path


def run(command: list[str], folder: Path, failure: str) -> None:
    """Run a program in a folder. If it fails, raise with the end of what it has said."""
    try:
        done = subprocess.run(command, cwd=folder, capture_output=True, timeout=_PATIENCE)
    except subprocess.TimeoutExpired:
        raise InputError(f"{failure}: {Path(command[0]).name} does not end.") from None
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().splitlines()[-8:]
        raise InputError("\n    ".join([f"{failure}:", *said]))


def _pip() -> list[str]:
    """Return our own pip, or else the one on the PATH, since uv's environments have none."""
    other = None if importlib.util.find_spec("pip") else shutil.which("pip")
    return [other] if other else [sys.executable, "-m", "pip"]


def _folder() -> Path:
    return cache_folder() / "downloads"


def _is_sound(path: Path) -> bool:
    return path.is_file() and hashlib.sha256(path.read_bytes()).hexdigest() == _CHECKSUMS[path.name]


def _is_cached(name: str) -> bool:
    return _is_sound(_folder() / name)


def _download(names: list[str], command: list[str]) -> None:
    """Let a command put these files into its folder, and move them to the cache."""
    what = names[0] if len(names) == 1 else f"{len(names)} packages for Pyodide"
    log.warning("Downloading %s. This happens once.", what)
    with tempfile.TemporaryDirectory() as folder:
        run(command, Path(folder), f"Cannot download {what}")
        for name in names:
            if not _is_sound(Path(folder, name)):
                raise InputError(f"The registry's {name} does not have the expected checksum.")
            write_atomically(make_folder(_folder()) / name, Path(folder, name).read_bytes())
