"""The Python of a site: Pyodide, and an archive of the packages and of Spielbaum itself.

Compiling source would take most of the time to start, and only Pyodide can write its own bytecode.
So a site is rehearsed under Node.js, and the modules that it needs to start are kept as bytecode.
"""

import gzip
import io
import json
import re
import tempfile
import zipfile
from pathlib import Path

from spielbaum.support.digests import digest_of
from spielbaum.support.errors import InputError
from spielbaum.support.files import write_atomically
from spielbaum.support.folders import cache_folder, make_folder
from spielbaum.web.site import downloads
from spielbaum.web.site.downloads import Files

PACKAGES = "/lib/python3.14/site-packages"
_STANDARD_LIBRARY = "/lib/python314.zip"
_HERE = Path(__file__).parent
_REHEARSAL = (_HERE / "rehearsal.py").read_bytes()
# Not every host knows the ending .mjs.
_PYODIDES_OWN = {
    "pyodide.mjs": "pyodide.js",
    "pyodide.asm.mjs": "pyodide.asm.js",
    "pyodide.asm.wasm": "pyodide.asm.wasm",
    "pyodide-lock.json": "pyodide-lock.json",
}
_NEEDED = re.compile(r".*\.(py|so|net)|spielbaum/native/wasm/running\.js")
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
        self._pyodide = downloads.pyodide_files()
        self._packages = downloads.package_files()
        package = _HERE.parents[1]
        sources = self._packages | files_in(package, "spielbaum/")
        self.files = {
            f"{PACKAGES}/{name}": content
            for name, content in sources.items()
            if _NEEDED.fullmatch(name) and not _NEEDLESS.match(name)
        }
        with zipfile.ZipFile(io.BytesIO(self._pyodide["python_stdlib.zip"])) as library:
            names = (name for name in library.namelist() if not name.endswith("/"))
            self.files |= {f"{_STANDARD_LIBRARY}/{name}": library.read(name) for name in names}

    def rehearse(self, specs: list[str]) -> dict[str, str]:
        """Start the site for these games, and return the behaviour of each that is a user's."""
        with tempfile.TemporaryDirectory() as draft:
            folder = Path(draft)
            scripts = {"python.js": (_HERE / "static" / "python.js").read_bytes()}
            scripts["package.json"] = b'{"type": "module"}'
            for name, content in (self.packed(compression=0) | scripts).items():
                (make_folder((folder / name).parent) / Path(name).name).write_bytes(content)
            out = make_folder(folder / "out")
            script = [downloads.program("node"), str(_HERE / "rehearsal.mjs")]
            downloads.run([*script, draft, str(out), *specs], folder, "The site does not start")
            for path in self.files:
                if (bytecode := out / path.replace("/", "+")).exists():
                    write_atomically(self._bytecode_of(path), bytecode.read_bytes())
            findings = json.loads((out / "findings.json").read_text())
        if "error" in findings:
            raise InputError(f"{_DIFFERENCES} There this fails:\n{findings['error']}")
        return dict(findings["behaviours"])

    def packed(self, compression: int = 6) -> Files:
        """Return the files from which `python.js` starts."""
        library = io.BytesIO()
        others = {}
        with zipfile.ZipFile(library, "w") as archive:
            for path, content in sorted(map(self._as_shipped, self.files)):
                if path.startswith(_STANDARD_LIBRARY):
                    entry = zipfile.ZipInfo(path.removeprefix(f"{_STANDARD_LIBRARY}/"))  # Undated.
                    archive.writestr(entry, content, zipfile.ZIP_DEFLATED, compression)
                else:
                    others[path] = content
        sizes = json.dumps({path: len(content) for path, content in others.items()})
        content = b"".join([sizes.encode(), b"\n", *others.values()])
        return {
            "python.bin": gzip.compress(content, compression, mtime=0),
            "pyodide/python_stdlib.zip": library.getvalue(),
            **{f"pyodide/{ours}": self._pyodide[name] for name, ours in _PYODIDES_OWN.items()},
        }

    def licences(self) -> bytes:
        texts = (
            f"\n\n==== {name} ====\n\n".encode() + content
            for name, content in self._packages.items()
            if re.search(r"\.dist-info/(licenses/|LICENSE)", name) and content
        )
        return b"".join([_LICENCES.encode(), *texts])

    def _as_shipped(self, path: str) -> tuple[str, bytes]:
        if path.endswith(".py") and not _READ_THEIR_SOURCE.fullmatch(path):
            bytecode = self._bytecode_of(path)
            if bytecode.exists():
                return f"{path}c", bytecode.read_bytes()
        return path, self.files[path]

    def _bytecode_of(self, path: str) -> Path:
        """Return where the cache keeps a module's bytecode, if that has ever been needed."""
        key = digest_of([downloads.PYODIDE.encode(), _REHEARSAL, path.encode(), self.files[path]])
        return make_folder(cache_folder() / "bytecode") / key


def files_in(folder: Path, prefix: str = "") -> Files:
    """Return the files in a folder and below it, with a prefix before their paths."""
    paths = (path for path in sorted(folder.rglob("*")) if path.is_file() and path.suffix != ".pyc")
    return {prefix + path.relative_to(folder).as_posix(): path.read_bytes() for path in paths}
