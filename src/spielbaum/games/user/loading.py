"""Run a user's Python file, with the files beside it that it imports."""

import builtins
import hashlib
import re
import sys
import threading
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

from spielbaum.native import mistake_at, mistake_in
from spielbaum.support.errors import GameError, SpielbaumError
from spielbaum.support.files import read_bytes, typed_path

MODULE_PREFIX = "spielbaum_game_"
_NEVER_BESIDE = {"spielbaum", "numpy", "numba", *sys.stdlib_module_names}
_loading = threading.RLock()  # Two threads must not make two classes of one file.
_programs: dict[object, "Program"] = {}


def split_file_name(spec: str) -> tuple[str, str] | None:
    """Return the file and the settings, if `spec` names a Python file."""
    match = re.fullmatch(r"((?:[A-Za-z]:)?[^:]*\.py)(?::(.*))?", spec.strip(), re.DOTALL)
    return (match[1], match[2] or "") if match else None


@contextmanager
def explained(files: Collection[str]) -> Iterator[None]:
    """Cut an exception in the code of these files down to its line and its cause."""
    try:
        yield
    except SpielbaumError:
        raise
    except Exception as error:
        raise mistake_in(error, files) from error


class Program:
    """A file that has been run. The files beside it that it imports are private to it."""

    def __init__(self, file: str, sent: Mapping[str, bytes] | None = None) -> None:
        """Read the files from disk, unless another process has `sent` their contents."""
        self.file = file
        self._sent = sent
        self.sources: dict[str, bytes] = {}
        self._modules: dict[str, ModuleType] = {}
        self._module = self._run(file)

    def __reduce__(self) -> tuple[Any, ...]:
        """Send the sources, since another machine does not have the files."""
        return _received, (self.file, self.sources)

    def classes_with(self, *members: str) -> list[Any]:
        """Return the file's classes that have any of these methods, except their base classes."""
        classes = dict.fromkeys(
            each for each in vars(self._module).values() if isinstance(each, type)
        )
        found = [
            each
            for each in classes
            if each.__module__ == self._module.__name__
            and any(callable(getattr(each, name, None)) for name in members)
        ]
        return [each for each in found if not any(each in other.__mro__[1:] for other in found)]

    def is_current(self) -> bool:
        """Return whether its files still hold what was run."""
        paths = {Path(file): source for file, source in self.sources.items()}
        return all(path.is_file() and read_bytes(path) == source for path, source in paths.items())

    def _run(self, file: str) -> ModuleType:
        source = self.sources[file] = self._sent[file] if self._sent else read_bytes(Path(file))
        # Its name is the same at every start, so that its machine code is found again.
        module = ModuleType(MODULE_PREFIX + hashlib.sha256(source).hexdigest()[:16])
        own_builtins = vars(builtins) | {"__import__": self._import}
        vars(module).update(__file__=file, __source__=source, __builtins__=own_builtins)
        self._modules[file] = sys.modules[module.__name__] = module
        with explained(self.sources):
            exec(_compiled(source, file), vars(module))
        return module

    def _import(self, name: str, *more: Any, **named: Any) -> Any:
        beside = Path(self.file).with_name(f"{name}.py")
        is_there = str(beside) in self._sent if self._sent else beside.is_file()
        if name in _NEVER_BESIDE or not is_there:
            return builtins.__import__(name, *more, **named)
        return self._modules.get(str(beside)) or self._run(str(beside))


def _compiled(source: bytes, file: str) -> Any:
    if b"\0" in source:
        raise GameError(f"{file} is not text that Python can read. Save it as UTF-8.")
    try:
        return compile(source, file, "exec", dont_inherit=True)
    except SyntaxError as error:
        raise mistake_at(file, error.lineno or 1, f"SyntaxError: {error.msg}.") from None


def program_in(file: str) -> Program:
    """Run a file, unless it has been run since it or a file that it imports was last edited."""
    path = typed_path(file)
    with _loading:
        known = _programs.get(path.absolute())
        if known is None or not known.is_current():
            _programs[path.absolute()] = Program(str(path))
        return _programs[path.absolute()]


def _received(file: str, sources: dict[str, bytes]) -> Program:
    with _loading:
        for program in _programs.values():
            if (program.file, program.sources) == (file, sources):
                return program
        return _programs.setdefault((file, *sources.values()), Program(file, sources))
