"""Load one of a site's kernels into Pyodide's memory. This runs only in a browser."""

import functools
import logging
from collections import Counter
from pathlib import Path
from typing import Any

import numpy as np
import pyodide_js
from pyodide.code import run_js
from pyodide.ffi import run_sync, to_js

from spielbaum.native.entry import Entry, ObjectCode, Pair
from spielbaum.native.memory import address_of, large_table
from spielbaum.native.wasm.linking import data_size, linked
from spielbaum.native.wasm.names import name_of

_FOLDER = Path(__file__).parent
log = logging.getLogger("spielbaum")


def load(pair: Pair, _levels: Counter[int]) -> Entry | None:
    """Return a pair's machine code, or None if the site has none. Nothing can be widened here."""
    path = _FOLDER / "kernels" / name_of(pair)
    if not path.exists():
        log.warning("This site has no machine code for this game, so the computer is far weaker.")
        return None
    return _entry_in(path)


@functools.cache
def _entry_in(path: Path) -> Entry:
    """Load a file only once. A browser optimises a kernel in the background as it first runs."""
    code = ObjectCode.from_file(path.name, path.read_bytes())
    room = large_table((data_size(code.content),), np.uint8)
    module, data = linked(code.content, address_of(room))
    room[:] = np.frombuffer(data, np.uint8)
    run = _loader()(to_js(module))

    def function(row: int) -> int:
        return int(run_sync(run(row)))

    vars(function)["room"] = room
    return Entry(code, function)


@functools.cache
def _loader() -> Any:
    return run_js((_FOLDER / "running.js").read_text())(pyodide_js._module)
