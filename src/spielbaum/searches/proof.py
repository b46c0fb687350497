"""The kernel that solves a game by searching every line to its end, the network's favourites first.

It asks only yes or no: can one side, the hero, force a win? Two such questions settle a position.
Entries in the table have the format of `table`, with 1 or 0 as their score and the size of the
proof as their depth.
"""

from typing import NamedTuple

import numpy as np

from spielbaum.games.protocols import NO_MOVE, Duel
from spielbaum.native import Array, Record, kernel, mix, random_fraction, scratch, unsigned
from spielbaum.networks.judge import lead_of
from spielbaum.searches import table
from spielbaum.searches.ledger import TOO_LONG
from spielbaum.searches.stack import Stack, count_node, list_moves, step
from spielbaum.support.errors import GameError

UNKNOWN = -1
# What a move is worth, as a lead, for each halving of the replies and each doubling of the hope.
_PER_REPLY, _PER_HOPE = 0.2, 0.45


class Prover(NamedTuple):
    stack: Stack
    table: Array
    judge: Record
    promises: Array  # Of the moves at each ply.
    rng: Record
    noise: float  # Makes other threads take other lines first.


@kernel
def hero_wins(game: Duel, prover: Prover, ply: int, hero: int) -> int:
    """1 or 0, or UNKNOWN if it was stopped. The move that decides it is left in `lines`."""
    if ply >= game.max_length:
        raise GameError(TOO_LONG)
    stack, notes = prover.stack, prover.stack.notes
    state, began = stack.states[unsigned(ply)], int(notes.nodes)
    wanted, key = int(game.to_move(state) == hero), _key(game, stack, ply, hero)
    moves, promises = notes.moves[unsigned(ply)], prover.promises[unsigned(ply)]
    count, decisive = _open_moves(game, prover, ply, hero, wanted)
    if decisive == NO_MOVE and count > 1:
        _rate_moves(game, prover, ply, count, hero)
    while count and decisive == NO_MOVE:
        best = int(np.argmax(promises[:count]))
        move, count = int(moves[best]), count - 1
        moves[best], promises[best] = moves[count], promises[count]
        if not count_node(stack):
            return UNKNOWN
        step(game, stack, ply, move)
        answer = _known(game, prover, ply + 1, hero)
        answer = hero_wins(game, prover, ply + 1, hero) if answer == UNKNOWN else answer
        if answer == UNKNOWN:
            return UNKNOWN
        decisive = move if answer == wanted else NO_MOVE
    answer, notes.lines[ply, 0] = wanted if decisive != NO_MOVE else 1 - wanted, decisive
    size = int(np.log2(notes.nodes - began + 1))
    table.store(prover.table, key, table.pack(NO_MOVE, answer, 0, size, table.AT_LEAST, True, 0))
    return answer


@kernel
def _open_moves(game: Duel, prover: Prover, ply: int, hero: int, wanted: int) -> tuple[int, int]:
    """Keep the moves whose answer is unknown. Return their number, and one known to be decisive."""
    moves, kept = prover.stack.notes.moves[unsigned(ply)], 0
    for index in range(list_moves(game, prover.stack, ply)):
        step(game, prover.stack, ply, int(moves[index]))
        answer = _known(game, prover, ply + 1, hero)
        if answer == wanted:
            return 0, int(moves[index])
        moves[unsigned(kept)] = moves[index]
        kept += answer == UNKNOWN
    return kept, NO_MOVE


@kernel
def _rate_moves(game: Duel, prover: Prover, ply: int, count: int, hero: int) -> None:
    """A proof is smallest if the hero soon has either a win or no hope left."""
    stack, replies = prover.stack, scratch(game.max_moves, np.int32)
    mover, after = game.to_move(stack.states[unsigned(ply)]), stack.states[unsigned(ply + 1)]
    for index in range(count):
        step(game, stack, ply, int(stack.notes.moves[unsigned(ply), index]))
        sign = 1 if game.to_move(after) == mover else -1
        lead = lead_of(game, prover.judge, after) + _PER_REPLY * np.log2(game.moves(after, replies))
        hope = _PER_HOPE * np.log2(game.hope(after, hero))
        promise = sign * lead + (hope if mover == hero else -hope)
        prover.promises[ply, index] = promise + prover.noise * random_fraction(prover.rng)


@kernel
def _known(game: Duel, prover: Prover, ply: int, hero: int) -> int:
    state = prover.stack.states[unsigned(ply)]
    if game.is_over(state):
        return int(game.result(state) == 1 - 2 * hero)
    if game.hope(state, hero) <= 0:
        return 0
    entry = table.probe(prover.table, _key(game, prover.stack, ply, hero))
    return table.score_of(entry, 0) if entry else UNKNOWN


@kernel
def _key(game: Duel, stack: Stack, ply: int, hero: int) -> int:
    """The questions about both sides share one table."""
    return mix(mix(game.search_key(stack.states[unsigned(ply)])) + 1 + hero)
