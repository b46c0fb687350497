"""Machine code on disk: one file for each kernel, game, argument layout and machine."""

import contextlib
import functools
import hashlib
import pickle
import sys
from collections import Counter
from collections.abc import Callable
from pathlib import Path
from typing import Any, cast

import numba
import numpy as np
from numba.core.compiler import CompileResult

from spielbaum.native.compiler.target import TARGET
from spielbaum.native.fingerprint import Fingerprint, layout_of
from spielbaum.native.notice import compiling
from spielbaum.native.plain import PlainGame
from spielbaum.support.errors import InputError
from spielbaum.support.files import write_atomically
from spielbaum.support.folders import cache_folder
from spielbaum.support.machine import rare_collections

MOST_FILES = 500


def machine_code(
    search: Callable[..., Any],
    game: PlainGame,
    fingerprint: Fingerprint,
    example: tuple[Any, ...],
    levels: Counter[int],
) -> Callable[..., Any] | None:
    """Return a kernel from the cache or newly compiled, or None if compiling is turned off.

    It takes what the `example` holds: a tuple of the game's data, and one of the arguments.
    With `levels`, a user's integers are widened there, and the result replaces what was cached.
    """
    if numba.config.DISABLE_JIT:
        return None
    identity = repr((fingerprint.digest, layout_of(example), _toolchain()))
    key = hashlib.sha256(identity.encode()).hexdigest()[:32]
    path = cache_folder() / "kernels" / f"{search.__name__}-{key}.bin"
    compiled = None if levels else _load(path)
    if compiled is None:
        with compiling(game.original), rare_collections():
            from spielbaum.native.compiler.pair import compile_pair

            compiled = compile_pair(search, fingerprint, example, levels, key)
        if fingerprint.is_whole:
            _store(path, compiled)
    return cast(Callable[..., Any], compiled.entry_point)


@functools.cache
def _toolchain() -> tuple[object, ...]:
    """Return all that shapes machine code and cannot be reached from the kernel."""
    core = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.rglob("*.py")))
    processor = TARGET.target_context.codegen().magic_tuple()
    versions = sys.version, numba.__version__, np.__version__
    return hashlib.sha256(core).hexdigest(), processor, versions, numba.config.BOUNDSCHECK


def _load(path: Path) -> Any:
    try:
        content = path.read_bytes()
        checksum, payload = content[:32], content[32:]
        if hashlib.sha256(payload).digest() != checksum:
            return None
        # Numba's own loader first imports its whole compiler, which doubles the time to start.
        return CompileResult._rebuild(TARGET.target_context, *pickle.loads(payload))
    except (OSError, ImportError, AttributeError, pickle.UnpicklingError):
        return None


def _store(path: Path, compiled: Any) -> None:
    if compiled.library.has_dynamic_globals:
        return  # It holds addresses of this process.
    payload = numba.core.serialize.dumps(compiled._reduce())
    with contextlib.suppress(OSError, InputError):  # With nowhere to write, compile every time.
        path.parent.mkdir(parents=True, exist_ok=True)
        write_atomically(path, hashlib.sha256(payload).digest() + payload)
        by_age = sorted(path.parent.glob("*.bin"), key=lambda each: each.stat().st_mtime)
        for old in by_age[:-MOST_FILES]:
            old.unlink()
