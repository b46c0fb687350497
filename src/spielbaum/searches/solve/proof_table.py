"""The answers that the proof searches have found, in a transposition table.

They ask only yes or no: can one side, the attacker, force a win? Two such questions settle a
position. A move is *decisive* if it gives its mover the answer that it wants. A proven entry has
the answer as its score, and the size of the proof as its depth. Sizes count in bits, which are
doublings of the nodes. An entry of a position that is still *open* has its proof numbers as its
move.
"""

import numpy as np

from spielbaum.core.protocol import NO_MOVE, Rules, State
from spielbaum.native import Array, kernel, mix
from spielbaum.searches.minimax import transposition_table as table

UNKNOWN, NO, YES = -1, 0, 1  # The answers.
_MIRRORED_PLIES = 5  # Up to here, a proof also serves the position's mirror images.


@kernel
def proof_key(game: Rules, state: State, attacker: int) -> int:
    """Return a key that includes the attacker, since both questions share one table."""
    return mix(mix(game.search_key(state)) + 1 + attacker)


@kernel
def mirror_key(game: Rules, state: State, attacker: int, ply: int) -> int:
    """Return a key for all mirror images, or 0 at a ply at which they are rare."""
    if ply > _MIRRORED_PLIES:
        return 0
    # It includes the mover, which a canonical key need not.
    return mix(mix(game.canonical_key(state)) + 3 + attacker + 2 * game.to_move(state))


@kernel
def wanted_answer(game: Rules, state: State, attacker: int) -> int:
    """Return the answer that the side to move wants."""
    return YES if game.to_move(state) == attacker else NO


@kernel
def final_answer(game: Rules, finished: State, attacker: int) -> int:
    return YES if game.result(finished) == 1 - 2 * attacker else NO


@kernel
def size_in_bits(nodes: int) -> int:
    return int(np.log2(np.float32(nodes + 1)))


@kernel
def store_proof(proofs: Array, key: int, answer: int, size: int) -> None:
    entry = table.pack(NO_MOVE, answer, ply=0, depth=size, bound=table.AT_LEAST, proven=True, age=0)
    table.store(proofs, key, entry)


@kernel
def store_open(proofs: Array, key: int, numbers: int, trial: int, size: int) -> int:
    """Store an open position, unless it has been proven meanwhile, and return its entry."""
    entry = table.pack(numbers, trial, ply=0, depth=size, bound=table.AT_LEAST, proven=False, age=0)
    if stored_answer(proofs, key) == UNKNOWN:
        table.store(proofs, key, entry)
    return entry


@kernel
def stored_answer(proofs: Array, key: int) -> int:
    return answer_in(table.probe(proofs, key))


@kernel
def answer_in(entry: int) -> int:
    return table.score_of(entry, 0) if table.is_proven(entry) else UNKNOWN
