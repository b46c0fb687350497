"""The solver's proofs in a file, so that a later run need not find them again.

They hold for the whole game, whichever position was being solved. The file has their keys, and then
a byte for each: twice the size of the proof, plus its answer.
"""

from pathlib import Path

import numpy as np

from spielbaum.core.game import Game
from spielbaum.core.protocol import Rules
from spielbaum.native import Array, bind, kernel
from spielbaum.searches.minimax.transposition_table import contents
from spielbaum.searches.solve.proof import store_proof
from spielbaum.support.binary_files import pack, unpacked
from spielbaum.support.errors import InputError
from spielbaum.support.files import read_bytes, write_atomically
from spielbaum.support.machine import require_memory

VERSION = 1
_KIND = "proofs"


def save(path: Path, game: Game, table: Array) -> None:
    """Write the table's proofs. The solver's threads may go on meanwhile."""
    keys, answers, sizes = contents(table)
    parts = keys.astype("<i8").tobytes(), (2 * sizes + answers).astype(np.uint8).tobytes()
    write_atomically(path, pack(_KIND, VERSION, {"game": game.identity}, parts))


def load(path: Path, game: Game, table: Array) -> None:
    """Add a file's proofs to the table. If it is too small, it keeps those that took most work."""
    size = path.stat().st_size
    require_memory(3 * size)
    with unpacked(_KIND, VERSION, str(path), read_bytes(path, size)) as (header, numbers):
        if header["game"] != game.identity:
            raise InputError(f"{path} holds proofs for {header['game']}, not {game.identity}.")
        keys, facts = np.split(np.frombuffer(numbers, np.uint8), [len(numbers) // 9 * 8])
        if len(keys) != 8 * len(facts):
            raise ValueError
    bind(_store_all, game.rules)(table, keys.view("<i8").astype(np.int64), facts)


@kernel
def _store_all(game: Rules, table: Array, keys: Array, facts: Array) -> None:
    for index in range(len(keys)):
        store_proof(table, int(keys[index]), int(facts[index]) & 1, int(facts[index]) >> 1)
