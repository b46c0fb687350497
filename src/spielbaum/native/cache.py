"""Object code on disk: one file for each kernel, game, layout of arguments and machine."""

import contextlib
import functools
import hashlib
import os
import sys
from collections import Counter
from pathlib import Path

import numpy as np

from spielbaum.native.entry import ObjectCode, Pair
from spielbaum.native.fingerprint import layout_of
from spielbaum.native.notice import compiling
from spielbaum.support.cancelling import unless_interrupted
from spielbaum.support.errors import InputError
from spielbaum.support.files import write_atomically
from spielbaum.support.folders import cache_folder
from spielbaum.support.machine import rare_collections

MOST_FILES = 1000
_SHAPING_SOURCES = "*.py", "compiler/*.py", "exact/**/*.py"


def object_code(pair: Pair, machine: str, levels: Counter[int]) -> ObjectCode:
    """Return a pair's code for a machine, from the cache or newly compiled.

    The machine is WEBASSEMBLY, or else a text that tells this processor from others. With `levels`,
    a user's integers are widened there, and the result replaces what was cached.
    """
    layout = layout_of((pair.data, pair.arguments))
    identity = repr((pair.fingerprint.digest, layout, machine, _toolchain()))
    key = hashlib.sha256(identity.encode()).hexdigest()[:32]
    path = cache_folder() / "kernels" / f"{pair.search.__name__}-{key}.bin"
    if not levels:
        with contextlib.suppress(OSError, InputError):  # It is missing or damaged.
            return ObjectCode.from_file(path.name, path.read_bytes())

    def compile_and_store() -> ObjectCode:
        from spielbaum.native.compiler.pair import compile_pair

        code = compile_pair(pair, levels, machine)
        if pair.fingerprint.is_whole:
            _store(path, code)
        return code

    with compiling(pair.fingerprint.game.original), rare_collections():
        return unless_interrupted(compile_and_store)  # LLVM cannot be stopped halfway.


@functools.cache
def _toolchain() -> tuple[object, ...]:
    """Return all that shapes machine code and cannot be reached from the kernel."""
    paths = (path for each in _SHAPING_SOURCES for path in sorted(Path(__file__).parent.glob(each)))
    sources = hashlib.sha256(b"".join(map(Path.read_bytes, paths))).hexdigest()
    settings = sorted(each for each in os.environ.items() if each[0].startswith("NUMBA_"))
    return sources, sys.version, np.__version__, settings


def _store(path: Path, code: ObjectCode) -> None:
    with contextlib.suppress(OSError, InputError):  # With nowhere to write, compile every time.
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, code.as_file())
        by_age = sorted(path.parent.glob("*.bin"), key=lambda each: each.stat().st_mtime)
        for old in by_age[:-MOST_FILES]:
            old.unlink()
