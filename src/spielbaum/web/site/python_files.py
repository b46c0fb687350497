"""The Python of a site: Pyodide, a snapshot of its memory, and the files that it may yet need.

A site is rehearsed under Node.js, which gives the snapshot. Compiling source would litter that
memory, so the modules are imported from bytecode. Only Pyodide can write its own, and it is cached.
"""

import gzip
import io
import json
import re
import tempfile
import zipfile
from pathlib import Path
from typing import Any

from spielbaum.support.digests import digest_of
from spielbaum.support.errors import InputError
from spielbaum.support.files import write_atomically
from spielbaum.support.folders import cache_folder, make_folder
from spielbaum.web.site import downloads
from spielbaum.web.site.downloads import Files

PACKAGES = "/lib/python3.14/site-packages"
_STANDARD_LIBRARY = "/lib/python314.zip"
_NETWORKS = f"{PACKAGES}/spielbaum/nnue/shipped/"
_HERE = Path(__file__).parent
_REHEARSAL = (_HERE / "rehearsal.py").read_bytes()
_INTERPRETER = "pyodide.asm.wasm", "pyodide-lock.json"
_SNAPSHOT = "snapshot.json", "memory"
_SCRIPTS = "pyodide", "pyodide.asm"
_NEEDED = re.compile(r".*\.(py|so|net)|spielbaum/(native/wasm/running\.js|games/.*\.json)")
_NEEDLESS = re.compile(
    r"numpy/(.*/tests/|.*_tests\.|tests/|f2py/|testing/)|pydantic/v1/"
    r"|spielbaum/(cli|reporting|rl|training|native/compiler|native/exact)/"
)
_READ_THEIR_SOURCE = re.compile(rf"/games/.*|{PACKAGES}/anyio/(abc/)?__init__\.py")
_DIFFERENCES = "A site has no library but NumPy, and no files but those that options name."
_LICENCES = """This site holds Pyodide (Mozilla Public License 2.0, source at pyodide.org)
with CPython (Python Software Foundation License), Spielbaum (MIT License), and these packages.
"""


class PythonFiles:
    """All that Pyodide is to find in its file system, by the paths there."""

    def __init__(self) -> None:
        pyodide = downloads.pyodide_files()
        self._interpreter = {f"pyodide/{name}": pyodide[name] for name in _INTERPRETER}
        # Not every host knows the ending .mjs.
        self._scripts = {f"pyodide/{name}.js": pyodide[f"{name}.mjs"] for name in _SCRIPTS}
        self._packages = downloads.package_files()
        package = _HERE.parents[1]
        sources = self._packages | files_in(package, "spielbaum/")
        self.files = {
            f"{PACKAGES}/{name}": content
            for name, content in sources.items()
            if _NEEDED.fullmatch(name) and not _NEEDLESS.match(name)
        }
        with zipfile.ZipFile(io.BytesIO(pyodide["python_stdlib.zip"])) as library:
            names = (name for name in library.namelist() if not name.endswith("/"))
            self.files |= {f"{_STANDARD_LIBRARY}/{name}": library.read(name) for name in names}
        self._snapshot: Files = {}

    def rehearse(self, specs: list[str]) -> dict[str, str]:
        """Start the site for these games, and return the behaviour of each that is a user's.

        Its memory is kept, and takes the place of the modules and networks that it has read.
        """
        findings = self._started(specs)
        if any(map(_can_be_bytecode, findings["imported"])):  # Now the cache has it.
            findings = self._started(specs)
        in_memory = {
            path.removesuffix("c") for path in findings["imported"] if path.endswith(".pyc")
        }
        in_memory |= {path for path in self.files if path.startswith(_NETWORKS)}
        self.files = {path: each for path, each in self.files.items() if path not in in_memory}
        return dict(findings["behaviours"])

    def _started(self, specs: list[str]) -> Any:
        """Return the findings of one start. Keep its memory, and cache the bytecode it lacked."""
        scripts = self._scripts | {"python.js": (_HERE / "static" / "python.js").read_bytes()}
        scripts["package.json"] = b'{"type": "module"}'
        with tempfile.TemporaryDirectory() as draft:
            folder = Path(draft)
            for name, content in (self._large_files() | scripts).items():
                (make_folder((folder / name).parent) / Path(name).name).write_bytes(content)
            script = downloads.program("node"), str(_HERE / "rehearsal.mjs")
            downloads.run([*script, *specs], folder, "The site does not start")
            findings = json.loads((folder / "findings.json").read_bytes())
            if "error" in findings:
                raise InputError(f"{_DIFFERENCES} There this fails:\n{findings['error']}")
            self._snapshot = {name: (folder / name).read_bytes() for name in _SNAPSHOT}
            for path in filter(_can_be_bytecode, findings["imported"]):
                bytecode = folder / "bytecode" / path.replace("/", "+")
                write_atomically(self._bytecode_of(path), bytecode.read_bytes())
        return findings

    def packed(self) -> Files:
        """Return the files from which `python.js` resumes. A host might unzip those named .gz."""
        large = self._large_files() | self._snapshot
        zipped = {f"{name}.bin": gzip.compress(each, 6, mtime=0) for name, each in large.items()}
        return self._scripts | zipped

    def _large_files(self) -> Files:
        library = io.BytesIO()
        others = {}
        with zipfile.ZipFile(library, "w") as archive:
            for path, content in sorted(map(self._as_shipped, self.files)):
                if path.startswith(_STANDARD_LIBRARY):
                    entry = zipfile.ZipInfo(path.removeprefix(f"{_STANDARD_LIBRARY}/"))  # Undated.
                    archive.writestr(entry, content)
                else:
                    others[path] = content
        sizes = json.dumps({path: len(content) for path, content in others.items()})
        return {
            "files": b"".join([sizes.encode(), b"\n", *others.values()]),
            "pyodide/python_stdlib.zip": library.getvalue(),
            **self._interpreter,
        }

    def licences(self) -> bytes:
        texts = (
            f"\n\n==== {name} ====\n\n".encode() + content
            for name, content in self._packages.items()
            if re.search(r"\.dist-info/(licenses/|LICENSE)", name) and content
        )
        return b"".join([_LICENCES.encode(), *texts])

    def _as_shipped(self, path: str) -> tuple[str, bytes]:
        if _can_be_bytecode(path):
            bytecode = self._bytecode_of(path)
            if bytecode.exists():
                return f"{path}c", bytecode.read_bytes()
        return path, self.files[path]

    def _bytecode_of(self, path: str) -> Path:
        """Return where the cache keeps a module's bytecode, if that has ever been needed."""
        key = digest_of([downloads.PYODIDE.encode(), _REHEARSAL, path.encode(), self.files[path]])
        return make_folder(cache_folder() / "bytecode") / key


def _can_be_bytecode(path: str) -> bool:
    return path.endswith(".py") and not _READ_THEIR_SOURCE.fullmatch(path)


def files_in(folder: Path, prefix: str = "") -> Files:
    """Return the files in a folder and below it, with a prefix before their paths."""
    paths = (path for path in sorted(folder.rglob("*")) if path.is_file() and path.suffix != ".pyc")
    return {prefix + path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
