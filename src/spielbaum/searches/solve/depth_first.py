"""Depth-first proof search for a game with no proof cost network, by its value network's order.

Threads share the table, and search a position's first move together. Of the other moves, each
puts off those that another is busy with (ABDADA, Weill 1996).
"""

from typing import NamedTuple

import numpy as np

from spielbaum.core.protocol import MOVE, NO_MOVE, TOO_LONG, Rules
from spielbaum.evaluate.evaluator import BatchEvaluator
from spielbaum.evaluate.game_evaluation import BLIND, game_evaluation
from spielbaum.evaluate.networks import network_batch_evaluator
from spielbaum.native import Array, blank, blanks, copy_record, kernel, scratch, unsigned
from spielbaum.nnue.network import Network
from spielbaum.searches.minimax import transposition_table as table
from spielbaum.searches.minimax.stack import Stack, count_node, list_moves, make_move, new_stack
from spielbaum.searches.solve.proof_table import (
    UNKNOWN,
    YES,
    final_answer,
    mirror_key,
    proof_key,
    size_in_bits,
    store_proof,
    stored_answer,
    wanted_answer,
)
from spielbaum.support.errors import GameError

_LEAD_PER_REPLY = 0.2  # A move gains this lead for each halving of the replies,
_LEAD_PER_HOPE = 0.45  # and this for each doubling of the attacker's hope.
_SHARED_PLIES = 16  # Further down, a proof is too small to share out.
_BUSY_PENALTY = 1000.0
_BUSY_SLOTS = 4096
_CANDIDATE = blank(move=MOVE, hope=np.float32, priority=np.float32, key=np.int64)


class Prover(NamedTuple):
    """What one thread works with."""

    stack: Stack
    values: BatchEvaluator
    candidates: Array  # At each ply, the moves whose answer is unknown.
    table: Array
    busy: Array  # The keys of positions that some thread is in.


def new_provers(game: Rules, values: Network, proofs: Array, threads: int) -> list[Prover]:
    busy = np.zeros(_BUSY_SLOTS, np.int64)
    return [
        Prover(
            new_stack(game, game_evaluation(game, BLIND)),
            network_batch_evaluator(game, values),
            blanks(_CANDIDATE, game.max_length * game.max_moves).reshape(-1, game.max_moves),
            proofs,
            busy,
        )
        for _ in range(threads)
    ]


@kernel
def prove_depth_first(game: Rules, prover: Prover, attacker: int) -> int:
    """Return YES or NO, or UNKNOWN if it was stopped. A decisive move is left in `info.lines`."""
    return _search(game, prover, 0, attacker)


@kernel
def _search(game: Rules, prover: Prover, ply: int, attacker: int) -> int:
    if ply >= game.max_length:
        raise GameError(TOO_LONG)
    stack = prover.stack
    info = stack.info
    state = stack.states[unsigned(ply)]
    nodes_on_entry = int(info.nodes)
    wanted = wanted_answer(game, state, attacker)
    key = proof_key(game, state, attacker)

    # Step 1. Look for a proof of a mirror image. The caller has looked for the position itself.
    mirror = mirror_key(game, state, attacker, ply)
    if ply and mirror and stored_answer(prover.table, mirror) != UNKNOWN:
        return stored_answer(prover.table, mirror)

    # Step 2. List the moves whose answer is unknown, and give them their priorities.
    count, decisive = list_candidates(game, prover, ply, attacker, wanted)
    if decisive == NO_MOVE and count > 1:
        _rate(game, prover, ply, count, attacker)

    # Step 3. Search them until one is decisive. Each may have been proven since it was listed.
    for left in range(count, 0, -1):
        move, child_key = _take_best(prover, ply, left, left < count and ply < _SHARED_PLIES)
        answer = stored_answer(prover.table, child_key)
        if answer == UNKNOWN and count_node(stack):
            make_move(game, stack, ply, move)
            _note_busy(prover, ply, child_key, is_busy=True)
            answer = _search(game, prover, ply + 1, attacker)
            _note_busy(prover, ply, child_key, is_busy=False)
        if answer == UNKNOWN:
            return UNKNOWN
        if answer == wanted:
            decisive = move
            break

    # Step 4. Store the proof with its size, so that the table keeps the costly ones.
    answer = wanted if decisive != NO_MOVE else YES - wanted
    info.lines[ply, 0] = decisive
    size = size_in_bits(info.nodes - nodes_on_entry)
    store_proof(prover.table, key, answer, size)
    if mirror:
        store_proof(prover.table, mirror, answer, size)
    return answer


@kernel
def list_candidates(
    game: Rules, prover: Prover, ply: int, attacker: int, wanted: int
) -> tuple[int, int]:
    """Return the number of candidates and NO_MOVE, or else 0 and a move known to be decisive."""
    stack = prover.stack
    candidates = prover.candidates[unsigned(ply)]
    moves = stack.info.moves[unsigned(ply)]
    after = stack.states[unsigned(ply + 1)]
    count = 0
    for index in range(list_moves(game, stack, ply)):
        make_move(game, stack, ply, int(moves[index]))
        has_won = game.is_over(after) and final_answer(game, after, attacker) == YES
        hope = 0.0 if game.is_over(after) else game.hope(after, attacker)
        if hope > 0:
            candidate = candidates[unsigned(count)]
            candidate.move = moves[index]
            candidate.hope = hope
            candidate.key = proof_key(game, after, attacker)
            table.expect_probe(prover.table, int(candidate.key))
            count += 1
        elif has_won == wanted:
            return 0, int(moves[index])
    # The table is probed only now, when its entries have had time to reach the cache.
    kept = 0
    for index in range(count):
        answer = stored_answer(prover.table, int(candidates[index].key))
        if answer == wanted:
            return 0, int(candidates[index].move)
        copy_record(candidates[unsigned(kept)], candidates[index])
        kept += answer == UNKNOWN
    return kept, NO_MOVE


@kernel
def _rate(game: Rules, prover: Prover, ply: int, count: int, attacker: int) -> None:
    """Prefer good moves, and those after which the attacker soon has a win or no hope left."""
    stack = prover.stack
    mover = game.to_move(stack.states[unsigned(ply)])
    after = stack.states[unsigned(ply + 1)]
    replies = scratch(game.max_moves, MOVE)
    candidates = prover.candidates[unsigned(ply), :count]
    for index, candidate in enumerate(candidates):
        make_move(game, stack, ply, int(candidate.move))
        prover.values.submit(game, index, after, mover)
        freedom = _LEAD_PER_REPLY * np.log2(np.float32(game.moves(after, replies)))
        hope = _LEAD_PER_HOPE * np.log2(candidate.hope)
        candidate.priority = freedom if game.to_move(after) == mover else -freedom
        candidate.priority += hope if mover == attacker else -hope
    prover.values.finish(game, count)
    for index, candidate in enumerate(candidates):
        candidate.priority += prover.values.leads[index]


@kernel
def _take_best(prover: Prover, ply: int, count: int, avoids_busy: bool) -> tuple[int, int]:
    """Take out the candidate with the highest priority, and return its move and key."""
    candidates = prover.candidates[unsigned(ply)]
    best = 0
    highest = -np.inf
    for index in range(count):
        candidate = candidates[index]
        is_busy = avoids_busy and prover.busy[candidate.key & _BUSY_SLOTS - 1] == candidate.key
        priority = candidate.priority - _BUSY_PENALTY * is_busy
        if priority > highest:
            best = index
            highest = priority
    move = int(candidates[best].move)
    key = int(candidates[best].key)
    copy_record(candidates[best], candidates[count - 1])
    return move, key


@kernel
def _note_busy(prover: Prover, ply: int, key: int, is_busy: bool) -> None:
    if ply < _SHARED_PLIES:
        prover.busy[key & _BUSY_SLOTS - 1] = key if is_busy else 0
