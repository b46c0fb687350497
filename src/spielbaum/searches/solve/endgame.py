"""Depth-first search for small proofs, by the game's `proof_moves` and with no network."""

import numpy as np

from spielbaum.core.protocol import DECISIVE, MOVE, TOO_LONG, Rules
from spielbaum.native import Array, kernel, prefetch, scratch, unsigned
from spielbaum.searches.minimax.stack import Stack, count_node, make_move
from spielbaum.searches.solve.proof_table import (
    UNKNOWN,
    YES,
    final_answer,
    proof_key,
    wanted_answer,
)
from spielbaum.support.errors import GameError

_ENTRIES = 2**15  # Most transpositions are near each other, so a table in the cache finds them.


def new_endgame_table() -> Array:
    """Return a table for one thread. An entry is a key, with the answer in its lowest bit."""
    return np.zeros(_ENTRIES, np.int64)


@kernel
def solve_endgame(
    game: Rules, stack: Stack, table: Array, ply: int, attacker: int, nodes: int
) -> int:
    """Return whether the attacker wins at this ply, or UNKNOWN if so many nodes do not tell."""
    info = stack.info
    budget = int(info.budget)
    info.budget = min(budget, info.nodes + nodes)
    answer = _search(game, stack, table, ply, attacker)
    info.budget = budget
    return answer


@kernel
def _search(game: Rules, stack: Stack, table: Array, ply: int, attacker: int) -> int:
    state = stack.states[unsigned(ply)]
    if game.is_over(state):
        return final_answer(game, state, attacker)
    if ply >= game.max_length:
        raise GameError(TOO_LONG)
    if not count_node(stack):
        return UNKNOWN
    key = proof_key(game, state, attacker) & ~1
    slot = key >> 1 & _ENTRIES - 1
    prefetch(table, slot)

    moves = scratch(game.max_moves, MOVE)
    priorities = scratch(game.max_moves, np.float32)
    count = game.proof_moves(state, attacker, moves, priorities)
    wanted = wanted_answer(game, state, attacker)
    if count <= 0:
        return wanted if count == DECISIVE else YES - wanted
    # The table is probed only now, when its entry has had time to reach the cache.
    if table[unsigned(slot)] & ~1 == key:
        return int(table[unsigned(slot)] & 1)
    answer = UNKNOWN
    for left in range(count, 0, -1):
        make_move(game, stack, ply, _take_best(moves, priorities, left))
        answer = _search(game, stack, table, ply + 1, attacker)
        if answer == UNKNOWN:
            return UNKNOWN
        if answer == wanted:
            break
    table[unsigned(slot)] = key | answer
    return answer


@kernel
def _take_best(moves: Array, priorities: Array, count: int) -> int:
    """Take out the move with the highest priority, and return it."""
    best = 0
    highest = priorities[0]
    for index in range(1, count):
        priority = priorities[unsigned(index)]
        best = index if priority > highest else best
        highest = max(highest, priority)
    move = int(moves[unsigned(best)])
    moves[unsigned(best)] = moves[unsigned(count - 1)]
    priorities[unsigned(best)] = priorities[unsigned(count - 1)]
    return move
