"""The kernel that solves a game by searching every line to its end, the network's favourites first.

It asks only yes or no: can one side, the attacker, force a win? Two such questions settle a
position. An entry in the transposition table has 1 or 0 as its score, and the size of the proof as
its depth.

Most of a proof shows that the attacker does not win. If a second network foresees the size of such
a proof (a proof cost network, Wu et al. 2022), the defender tries its cheapest safe move first.

Threads share the table, and search a position's first move together. Of the other moves, each
puts off those that another is busy with (ABDADA, Weill 1996).
"""

from typing import NamedTuple

import numpy as np

from spielbaum.core.protocol import MOVE, NO_MOVE, TOO_LONG, State, TwoPlayerRules
from spielbaum.native import (
    Array,
    StopFlag,
    blank,
    blanks,
    copy_record,
    kernel,
    mix,
    scratch,
    unsigned,
)
from spielbaum.nnue.accumulator import Accumulator, add_to_batch, finish_batch, new_accumulator
from spielbaum.nnue.network import Network
from spielbaum.searches.minimax import transposition_table as table
from spielbaum.searches.minimax.stack import Stack, count_node, list_moves, new_stack, step
from spielbaum.support.errors import GameError

UNKNOWN = -1
# What a move is worth, as a lead, for each halving of the replies and each doubling of the hope.
_PER_REPLY, _PER_HOPE = 0.2, 0.45
_RISK = 2.5  # What the attacker's lead of 1 is worth, in doublings of a proof.
BITS_A_LEAD = 16  # A proof cost network's lead is 0 for so many doublings, and 1 for twice as many.
_MIRRORED_PLIES = 5  # Up to here, a proof also serves the position's mirror images.
_SHARED_PLIES = 16  # Further down, a proof is too small to share out.
_PUT_OFF = 1000.0
CANDIDATE = blank(move=MOVE, hope=np.float32, priority=np.float32, key=np.int64)
_BUSY_SLOTS = 4096


class Prover(NamedTuple):
    stack: Stack
    accumulator: Accumulator
    costs: Accumulator | None  # Of a proof cost network. It needs sides that take turns.
    candidates: Array  # At each ply, the moves whose answer is unknown.
    table: Array
    busy: Array  # The keys of positions that some thread is in.


def new_provers(
    game: TwoPlayerRules, network: Network, costs: Network | None, proofs: Array, threads: int
) -> list[Prover]:
    provers, busy = [], np.zeros(_BUSY_SLOTS, np.int64)
    for _ in range(threads):
        stack, values = new_stack(game, StopFlag().cell, None), new_accumulator(game, network)
        of_costs = new_accumulator(game, costs) if costs else None
        candidates = blanks(CANDIDATE, game.max_length * game.max_moves).reshape(-1, game.max_moves)
        provers.append(Prover(stack, values, of_costs, candidates, proofs, busy))
    return provers


@kernel
def attacker_wins(game: TwoPlayerRules, prover: Prover, ply: int, attacker: int) -> int:
    """1 or 0, or UNKNOWN if it was stopped. The move that decides it is left in `lines`."""
    if ply >= game.max_length:
        raise GameError(TOO_LONG)
    stack, info = prover.stack, prover.stack.info
    state, began = stack.states[unsigned(ply)], int(info.nodes)
    wanted, key = int(game.to_move(state) == attacker), _key(game, state, attacker)
    mirrored = _mirror_key(game, state, attacker) if ply <= _MIRRORED_PLIES else 0
    if ply and mirrored and _looked_up(prover.table, mirrored) != UNKNOWN:
        return _looked_up(prover.table, mirrored)
    count, decisive = list_candidates(game, prover, ply, attacker, wanted)
    if decisive == NO_MOVE and count > 1:
        _rate(game, prover, prover.costs, ply, count, attacker)
    for left in range(count, 0, -1):
        move, next_key = _take_best(prover, ply, left, left < count and ply < _SHARED_PLIES)
        answer = _looked_up(prover.table, next_key)
        if answer == UNKNOWN and count_node(stack):
            step(game, stack, ply, move)
            _note_busy(prover, ply, next_key, is_busy=True)
            answer = attacker_wins(game, prover, ply + 1, attacker)
            _note_busy(prover, ply, next_key, is_busy=False)
        if answer == UNKNOWN:
            return UNKNOWN
        if answer == wanted:
            decisive = move
            break
    answer, info.lines[ply, 0] = wanted if decisive != NO_MOVE else 1 - wanted, decisive
    size = int(np.log2(np.float32(info.nodes - began + 1)))
    store_proof(prover.table, key, answer, size)
    if mirrored:
        store_proof(prover.table, mirrored, answer, size)
    return answer


@kernel
def _take_best(prover: Prover, ply: int, count: int, avoid_others: bool) -> tuple[int, int]:
    """Take it out of the candidates, and return its move and key."""
    candidates, best, highest = prover.candidates[unsigned(ply)], 0, -np.inf
    for index in range(count):
        each = candidates[index]
        is_busy = avoid_others and prover.busy[each.key & _BUSY_SLOTS - 1] == each.key
        priority = each.priority - _PUT_OFF * is_busy
        best, highest = (index, priority) if priority > highest else (best, highest)
    move, key = int(candidates[best].move), int(candidates[best].key)
    copy_record(candidates[best], candidates[count - 1])
    return move, key


@kernel
def _note_busy(prover: Prover, ply: int, key: int, is_busy: bool) -> None:
    if ply < _SHARED_PLIES:
        prover.busy[key & _BUSY_SLOTS - 1] = key if is_busy else 0


@kernel
def store_proof(proofs: Array, key: int, answer: int, size: int) -> None:
    table.store(proofs, key, table.pack(NO_MOVE, answer, 0, size, table.AT_LEAST, True, 0))


@kernel
def list_candidates(
    game: TwoPlayerRules, prover: Prover, ply: int, attacker: int, wanted: int
) -> tuple[int, int]:
    """Return their number, and a move that is known to be decisive."""
    stack, candidates, count = prover.stack, prover.candidates[unsigned(ply)], 0
    moves, after = stack.info.moves[unsigned(ply)], stack.states[unsigned(ply + 1)]
    for index in range(list_moves(game, stack, ply)):
        step(game, stack, ply, int(moves[index]))
        has_won = game.is_over(after) and game.result(after) == 1 - 2 * attacker
        hope = 0.0 if game.is_over(after) else game.hope(after, attacker)
        if hope > 0:
            new, count = candidates[unsigned(count)], count + 1
            new.move, new.hope, new.key = moves[index], hope, _key(game, after, attacker)
            table.expect_probe(prover.table, int(new.key))
        elif has_won == wanted:
            return 0, int(moves[index])
    kept = 0
    for index in range(count):
        answer = _looked_up(prover.table, int(candidates[index].key))
        if answer == wanted:
            return 0, int(candidates[index].move)
        copy_record(candidates[unsigned(kept)], candidates[index])
        kept += answer == UNKNOWN
    return kept, NO_MOVE


@kernel
def _rate(
    game: TwoPlayerRules,
    prover: Prover,
    costs: Accumulator | None,
    ply: int,
    count: int,
    attacker: int,
) -> None:
    if costs is not None and game.to_move(prover.stack.states[unsigned(ply)]) != attacker:
        rate_defences(game, prover, costs, ply, count)
    else:
        _rate_by_hope(game, prover, ply, count, attacker)


@kernel
def rate_defences(
    game: TwoPlayerRules, prover: Prover, costs: Accumulator, ply: int, count: int
) -> None:
    """Both accumulators are left with the attacker's lead after each candidate."""
    after, values = prover.stack.states[unsigned(ply + 1)], prover.accumulator
    candidates = prover.candidates[unsigned(ply), :count]
    for index, candidate in enumerate(candidates):
        step(game, prover.stack, ply, int(candidate.move))
        add_to_batch(game, values, index, after, game.to_move(after))
        add_to_batch(game, costs, index, after, game.to_move(after))
    finish_batch(game, values, count)
    finish_batch(game, costs, count)
    for index, candidate in enumerate(candidates):
        risk = _RISK * max(values.leads[index], 0.0)
        candidate.priority = -BITS_A_LEAD * costs.leads[index] - risk


@kernel
def _rate_by_hope(
    game: TwoPlayerRules, prover: Prover, ply: int, count: int, attacker: int
) -> None:
    """A proof is smallest if the attacker soon has either a win or no hope left."""
    stack, replies = prover.stack, scratch(game.max_moves, np.int32)
    mover, after = game.to_move(stack.states[unsigned(ply)]), stack.states[unsigned(ply + 1)]
    candidates = prover.candidates[unsigned(ply), :count]
    for index, candidate in enumerate(candidates):
        step(game, stack, ply, int(candidate.move))
        add_to_batch(game, prover.accumulator, index, after, mover)
        freedom = _PER_REPLY * np.log2(np.float32(game.moves(after, replies)))
        hope = _PER_HOPE * np.log2(candidate.hope)
        candidate.priority = freedom if game.to_move(after) == mover else -freedom
        candidate.priority += hope if mover == attacker else -hope
    finish_batch(game, prover.accumulator, count)
    for index, candidate in enumerate(candidates):
        candidate.priority += prover.accumulator.leads[index]


@kernel
def _looked_up(proofs: Array, key: int) -> int:
    entry = table.probe(proofs, key)
    return table.score_of(entry, 0) if entry else UNKNOWN


@kernel
def _key(game: TwoPlayerRules, state: State, attacker: int) -> int:
    """The questions about both sides share one table."""
    return mix(mix(game.search_key(state)) + 1 + attacker)


@kernel
def _mirror_key(game: TwoPlayerRules, state: State, attacker: int) -> int:
    """Apart from those of `_key`. A game's canonical key need not tell who is to move."""
    return mix(mix(game.canonical_key(state)) + 3 + attacker + 2 * game.to_move(state))
