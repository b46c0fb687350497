"""The kernel that solves a game by searching every line to its end, the network's favourites first.

It asks only yes or no: can one side, the attacker, force a win? Two such questions settle a
position. A move is *decisive* if it gives its mover the answer that it wants. An entry in the
transposition table has the answer as its score, and the size of the proof as its depth. Sizes count
in bits, which are doublings of the nodes.

Most of a proof shows that the attacker does not win. If a second network foresees the size of such
a proof (a proof cost network, Wu et al. 2022), the defender tries its cheapest safe move first.

Threads share the table, and search a position's first move together. Of the other moves, each
puts off those that another is busy with (ABDADA, Weill 1996).
"""

from typing import NamedTuple

import numpy as np

from spielbaum.core.protocol import MOVE, NO_MOVE, TOO_LONG, Rules, State
from spielbaum.evaluate.evaluator import BatchEvaluator
from spielbaum.evaluate.game_evaluation import BLIND, game_evaluation
from spielbaum.evaluate.networks import network_batch_evaluator
from spielbaum.native import Array, blank, blanks, copy_record, kernel, mix, scratch, unsigned
from spielbaum.nnue.network import Network
from spielbaum.searches.minimax import transposition_table as table
from spielbaum.searches.minimax.stack import Stack, count_node, list_moves, make_move, new_stack
from spielbaum.support.errors import GameError

UNKNOWN, NO, YES = -1, 0, 1  # The answers.
BITS_PER_LEAD = 16  # A proof cost network's lead is 0 for so many bits, and 1 for twice as many.
_LEAD_PER_REPLY = 0.2  # A move gains this lead for each halving of the replies,
_LEAD_PER_HOPE = 0.45  # and this for each doubling of the attacker's hope.
_BITS_PER_RISK = 2.5  # A defence that leaves the attacker a lead of 1 counts so many bits more.
_MIRRORED_PLIES = 5  # Up to here, a proof also serves the position's mirror images.
_SHARED_PLIES = 16  # Further down, a proof is too small to share out.
_BUSY_PENALTY = 1000.0
_BUSY_SLOTS = 4096
_CANDIDATE = blank(move=MOVE, hope=np.float32, priority=np.float32, key=np.int64)


class Prover(NamedTuple):
    """What one thread works with."""

    stack: Stack
    values: BatchEvaluator
    costs: BatchEvaluator | None  # A proof cost network. It needs sides that take turns.
    candidates: Array  # At each ply, the moves whose answer is unknown.
    table: Array
    busy: Array  # The keys of positions that some thread is in.


def new_provers(
    game: Rules, values: Network, costs: Network | None, proofs: Array, threads: int
) -> list[Prover]:
    busy = np.zeros(_BUSY_SLOTS, np.int64)
    return [
        Prover(
            new_stack(game, game_evaluation(game, BLIND)),
            network_batch_evaluator(game, values),
            network_batch_evaluator(game, costs) if costs else None,
            blanks(_CANDIDATE, game.max_length * game.max_moves).reshape(-1, game.max_moves),
            proofs,
            busy,
        )
        for _ in range(threads)
    ]


@kernel
def attacker_wins(game: Rules, prover: Prover, ply: int, attacker: int) -> int:
    """Return YES or NO, or UNKNOWN if it was stopped. A decisive move is left in `info.lines`."""
    if ply >= game.max_length:
        raise GameError(TOO_LONG)
    stack = prover.stack
    info = stack.info
    state = stack.states[unsigned(ply)]
    nodes_on_entry = int(info.nodes)
    wanted = YES if game.to_move(state) == attacker else NO
    key = _key(game, state, attacker)

    # Step 1. Look for a proof of a mirror image. The caller has looked for the position itself.
    mirror_key = _mirror_key(game, state, attacker) if ply <= _MIRRORED_PLIES else 0
    if ply and mirror_key and _stored_answer(prover.table, mirror_key) != UNKNOWN:
        return _stored_answer(prover.table, mirror_key)

    # Step 2. List the moves whose answer is unknown, and give them their priorities.
    count, decisive = list_candidates(game, prover, ply, attacker, wanted)
    if decisive == NO_MOVE and count > 1:
        _rate(game, prover, prover.costs, ply, count, attacker)

    # Step 3. Search them until one is decisive. Each may have been proven since it was listed.
    for left in range(count, 0, -1):
        move, child_key = _take_best(prover, ply, left, left < count and ply < _SHARED_PLIES)
        answer = _stored_answer(prover.table, child_key)
        if answer == UNKNOWN and count_node(stack):
            make_move(game, stack, ply, move)
            _note_busy(prover, ply, child_key, is_busy=True)
            answer = attacker_wins(game, prover, ply + 1, attacker)
            _note_busy(prover, ply, child_key, is_busy=False)
        if answer == UNKNOWN:
            return UNKNOWN
        if answer == wanted:
            decisive = move
            break

    # Step 4. Store the proof with its size, so that the table keeps the costly ones.
    answer = wanted if decisive != NO_MOVE else YES - wanted
    info.lines[ply, 0] = decisive
    size = int(np.log2(np.float32(info.nodes - nodes_on_entry + 1)))
    store_proof(prover.table, key, answer, size)
    if mirror_key:
        store_proof(prover.table, mirror_key, answer, size)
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
        has_won = game.is_over(after) and game.result(after) == 1 - 2 * attacker
        hope = 0.0 if game.is_over(after) else game.hope(after, attacker)
        if hope > 0:
            candidate = candidates[unsigned(count)]
            candidate.move = moves[index]
            candidate.hope = hope
            candidate.key = _key(game, after, attacker)
            table.expect_probe(prover.table, int(candidate.key))
            count += 1
        elif has_won == wanted:
            return 0, int(moves[index])
    # The table is probed only now, when its entries have had time to reach the cache.
    kept = 0
    for index in range(count):
        answer = _stored_answer(prover.table, int(candidates[index].key))
        if answer == wanted:
            return 0, int(candidates[index].move)
        copy_record(candidates[unsigned(kept)], candidates[index])
        kept += answer == UNKNOWN
    return kept, NO_MOVE


@kernel
def _rate(
    game: Rules,
    prover: Prover,
    costs: BatchEvaluator | None,
    ply: int,
    count: int,
    attacker: int,
) -> None:
    """`costs` is an argument so that the compiler leaves its use out where it is None."""
    if costs is not None and game.to_move(prover.stack.states[unsigned(ply)]) != attacker:
        rate_defences(game, prover, costs, ply, count)
    else:
        _rate_by_hope(game, prover, ply, count, attacker)


@kernel
def rate_defences(game: Rules, prover: Prover, costs: BatchEvaluator, ply: int, count: int) -> None:
    """Prefer small proofs and safe positions. Both evaluators keep their leads for the attacker."""
    values = prover.values
    after = prover.stack.states[unsigned(ply + 1)]
    candidates = prover.candidates[unsigned(ply), :count]
    for index, candidate in enumerate(candidates):
        make_move(game, prover.stack, ply, int(candidate.move))
        values.submit(game, index, after, game.to_move(after))
        costs.submit(game, index, after, game.to_move(after))
    values.finish(game, count)
    costs.finish(game, count)
    for index, candidate in enumerate(candidates):
        risk = _BITS_PER_RISK * max(values.leads[index], 0.0)
        candidate.priority = -BITS_PER_LEAD * costs.leads[index] - risk


@kernel
def _rate_by_hope(game: Rules, prover: Prover, ply: int, count: int, attacker: int) -> None:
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


@kernel
def store_proof(proofs: Array, key: int, answer: int, size: int) -> None:
    entry = table.pack(NO_MOVE, answer, ply=0, depth=size, bound=table.AT_LEAST, proven=True, age=0)
    table.store(proofs, key, entry)


@kernel
def _stored_answer(proofs: Array, key: int) -> int:
    entry = table.probe(proofs, key)
    return table.score_of(entry, 0) if entry else UNKNOWN


@kernel
def _key(game: Rules, state: State, attacker: int) -> int:
    """Return a key that includes the attacker, since both questions share one table."""
    return mix(mix(game.search_key(state)) + 1 + attacker)


@kernel
def _mirror_key(game: Rules, state: State, attacker: int) -> int:
    """Return a key for all mirror images. It includes the mover, which a canonical key need not."""
    return mix(mix(game.canonical_key(state)) + 3 + attacker + 2 * game.to_move(state))
