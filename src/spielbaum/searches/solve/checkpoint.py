"""The solver's table in a file, so that a later run can carry on.

It holds for the whole game, whichever position was being solved. The file has the keys, and then a
byte for each: twice the size of the search, plus its answer. The first positions are still open,
and their proof numbers come last. Version 1 has no open positions.
"""

from pathlib import Path

import numpy as np

from spielbaum.core.game import Game
from spielbaum.core.protocol import NO_MOVE, Rules
from spielbaum.native import Array, bind, kernel
from spielbaum.searches.minimax.transposition_table import contents
from spielbaum.searches.solve.proof_table import store_open, store_proof
from spielbaum.support.binary_files import pack, unpacked
from spielbaum.support.errors import InputError
from spielbaum.support.files import read_bytes, write_atomically
from spielbaum.support.machine import require_memory

VERSION = 2
_KIND = "proofs"


def save(path: Path, game: Game, table: Array) -> None:
    """Write the table's entries. The solver's threads may go on meanwhile."""
    keys, numbers, answers, sizes = contents(table)
    is_proven = numbers == NO_MOVE
    still_open = np.flatnonzero(~is_proven & (sizes > 0))  # First numbers are cheap to work out.
    order = np.concatenate([still_open, np.flatnonzero(is_proven)])
    facts = (2 * sizes + answers * is_proven).astype(np.uint8)
    parts = keys[order].astype("<i8"), facts[order], numbers[still_open].astype("<u4")
    header = {"game": game.identity, "open": len(still_open)}
    write_atomically(path, pack(_KIND, VERSION, header, (part.tobytes() for part in parts)))


def load(path: Path, game: Game, table: Array) -> None:
    """Add a file's entries to the table. If it is too small, it keeps those that took most work."""
    size = path.stat().st_size
    require_memory(3 * size)
    with unpacked(_KIND, VERSION, str(path), read_bytes(path, size)) as (header, content):
        if header["game"] != game.identity:
            raise InputError(f"{path} holds proofs for {header['game']}, not {game.identity}.")
        still_open = header.get("open", 0)
        count, rest = divmod(len(content) - 4 * still_open, 9)
        if rest or not 0 <= still_open <= count:
            raise ValueError
        keys = np.frombuffer(content, "<i8", count).astype(np.int64)
        facts = np.frombuffer(content, np.uint8, count, 8 * count)
        numbers = np.frombuffer(content, "<u4", still_open, 9 * count).astype(np.int64)
    bind(_store_all, game.rules)(table, keys, facts, numbers)


@kernel
def _store_all(game: Rules, table: Array, keys: Array, facts: Array, numbers: Array) -> None:
    for index in range(len(keys)):
        size = int(facts[index]) >> 1
        if index < len(numbers):
            store_open(table, int(keys[index]), int(numbers[index]), 0, size)
        else:
            store_proof(table, int(keys[index]), int(facts[index]) & 1, size)
