"""Best-first proof search: df-pn (Nagai 2002), with first numbers from two networks.

A position has a *number* for each answer, which estimates the work that is left to prove it. The
mover needs one move for the answer that it wants, so that number is the least of its children's.
The other is their sum. The search follows the least numbers, and stays below a position until one
of them reaches its *limit*, which says that another line has become the better one.

Most of the work is to show that the attacker does not win. A proof cost network (Wu et al. 2022)
foresees the size of such a proof where the attacker is to move. It gives the first numbers there,
together with the value network. Where it foresees a small proof, depth-first search takes over.

Threads share the table, and a position's number counts more while other threads are in it.
"""

from typing import NamedTuple

import numpy as np

from spielbaum.core.protocol import DECISIVE, MOVE, NO_MOVE, TOO_LONG, Rules
from spielbaum.evaluate.evaluator import BatchEvaluator
from spielbaum.evaluate.game_evaluation import BLIND, game_evaluation
from spielbaum.evaluate.networks import network_batch_evaluator
from spielbaum.native import (
    Array,
    Record,
    atomic_add,
    blank,
    blanks,
    copy_record,
    kernel,
    scratch,
    unsigned,
)
from spielbaum.nnue.network import Network
from spielbaum.searches.minimax import transposition_table as table
from spielbaum.searches.minimax.stack import Stack, count_node, make_move, new_stack
from spielbaum.searches.solve.endgame import new_endgame_table, solve_endgame
from spielbaum.searches.solve.proof_table import (
    NO,
    UNKNOWN,
    YES,
    answer_in,
    final_answer,
    mirror_key,
    proof_key,
    size_in_bits,
    store_open,
    store_proof,
    stored_answer,
    wanted_answer,
)
from spielbaum.support.errors import GameError

BITS_PER_LEAD = 16  # A proof cost network's lead is 0 for so many bits, and 1 for twice as many.

# The bits of the first numbers follow from the foreseen size and from the attacker's lead.
_LARGEST_LEAD = 2.0
_YES_PER_BIT, _YES_PER_LEAD = 0.3, -4.0
_NO_PER_BIT, _NO_PER_LEAD, _NO_PER_DEFICIT = 0.8, 4.0, -0.7
_CLEAR_LEAD = 0.5  # Beyond this lead the attacker will probably win,
_BITS_SAVED_PER_LEAD = 5.0  # and that takes a smaller proof than the network foresees.

_ENDGAME_BITS = 10.0  # Depth-first search tries the proofs up to this size,
_LEAST_BITS = 5.0  # with nodes for at least this size,
_SPARE_BITS = 2.0  # and for so many bits more.
_PATIENCE = 1.2  # A line is left only at this many times the next one's number (1 + ε).
_ROUNDING = 1e-9  # A child that reaches its limit must surely bring the sum to its own.
_FACTOR_PER_THREAD = 2.0  # A number counts this much more for each thread in the position.
_VISITOR_SLOTS = 4096

# An entry that is not proven has the logarithms of both numbers in the place of a move.
_STEPS_PER_BIT = 256
_LOWEST_BITS = -32

_NODE = blank(
    move=MOVE,
    key=np.int64,
    entry=np.int64,  # What the table held when it was last read.
    answer=np.int64,
    numbers=(np.float64, 2),  # By answer. They are 0 until there is an estimate.
    limits=(np.float64, 2),
    trial=np.int64,  # So many nodes of depth-first search are to be tried before it is expanded.
    size=np.int64,  # The bits of the longest visit so far.
)


class BestFirstProver(NamedTuple):
    """What one thread works with."""

    stack: Stack
    values: BatchEvaluator
    costs: BatchEvaluator
    nodes: Array  # Row 0 has the root, and each other row the open children of the ply before.
    path: Array  # The key at each ply.
    endgames: Array
    table: Array
    visitors: Array  # How many threads are in the positions with such keys.


def new_best_first_provers(
    game: Rules, values: Network, costs: Network, proofs: Array, threads: int
) -> list[BestFirstProver]:
    visitors = blanks(blank(threads=np.int64), _VISITOR_SLOTS)
    return [
        BestFirstProver(
            new_stack(game, game_evaluation(game, BLIND)),
            network_batch_evaluator(game, values),
            network_batch_evaluator(game, costs),
            blanks(_NODE, (game.max_length + 1) * game.max_moves).reshape(-1, game.max_moves),
            np.zeros(game.max_length, np.int64),
            new_endgame_table(),
            proofs,
            visitors,
        )
        for _ in range(threads)
    ]


@kernel
def prove_best_first(game: Rules, prover: BestFirstProver, attacker: int) -> int:
    """Return YES or NO, or UNKNOWN if it was stopped. A decisive move is left in `info.lines`."""
    root = prover.nodes[0, 0]
    _reset(root, NO_MOVE, proof_key(game, prover.stack.states[0], attacker))
    root.limits[NO] = root.limits[YES] = np.inf
    _visit(game, prover, root, 0, attacker)
    return int(root.answer)


@kernel
def _visit(game: Rules, prover: BestFirstProver, node: Record, ply: int, attacker: int) -> None:
    """Search until the node has an answer, or a number reaches its limit."""
    if ply >= game.max_length:
        raise GameError(TOO_LONG)
    stack = prover.stack
    state = stack.states[unsigned(ply)]
    children = prover.nodes[unsigned(ply + 1)]
    wanted = wanted_answer(game, state, attacker)
    nodes_on_entry = int(stack.info.nodes)
    prover.path[ply] = node.key

    # Step 1. Look for a proof of a mirror image, and try depth-first search if it is due.
    mirror = mirror_key(game, state, attacker, ply)
    if ply and mirror:
        node.answer = stored_answer(prover.table, mirror)
    if node.answer == UNKNOWN and node.trial:
        node.answer = solve_endgame(game, stack, prover.endgames, ply, attacker, node.trial)
        node.trial = 0

    # Step 2. Visit the most promising child, again and again.
    count = _expand(game, prover, ply, attacker) if node.answer == UNKNOWN else 0
    while node.answer == UNKNOWN:
        count = _drop_answered(prover, ply, count, wanted)
        if count <= 0:
            node.answer = wanted if count == DECISIVE else YES - wanted
            break
        _estimate(game, prover, ply, count, attacker)
        if not _back_up(node, children[:count], wanted):
            break
        if _is_overtaken(prover, ply) or not count_node(stack):
            return
        child = children[_choose(prover, node, children[:count], wanted)]
        visitors = prover.visitors[child.key & _VISITOR_SLOTS - 1]
        make_move(game, stack, ply, int(child.move))
        atomic_add(visitors, "threads", 1)
        _visit(game, prover, child, ply + 1, attacker)
        atomic_add(visitors, "threads", -1)

    # Step 3. Store what was found with its size, so that the table keeps what was costly.
    node.size = max(node.size, size_in_bits(stack.info.nodes - nodes_on_entry))
    if node.answer == UNKNOWN:
        _store_numbers(prover.table, node)
        return
    store_proof(prover.table, int(node.key), int(node.answer), int(node.size))
    if mirror:
        store_proof(prover.table, mirror, int(node.answer), int(node.size))


@kernel
def _expand(game: Rules, prover: BestFirstProver, ply: int, attacker: int) -> int:
    """Make a child for each move that must be searched, and return their count."""
    stack = prover.stack
    state, after = stack.states[unsigned(ply)], stack.states[unsigned(ply + 1)]
    children = prover.nodes[unsigned(ply + 1)]
    moves = scratch(game.max_moves, MOVE)
    count = game.proof_moves(state, attacker, moves, scratch(game.max_moves, np.float32))
    if count == DECISIVE:
        children[0].move = moves[0]
        children[0].answer = wanted_answer(game, state, attacker)
        return 1
    for index in range(count):
        child = children[index]
        make_move(game, stack, ply, int(moves[index]))
        _reset(child, int(moves[index]), proof_key(game, after, attacker))
        table.expect_probe(prover.table, int(child.key))
        if game.is_over(after):
            child.answer = final_answer(game, after, attacker)
    return count


@kernel
def _reset(node: Record, move: int, key: int) -> None:
    node.move = move
    node.key = key
    node.answer = UNKNOWN
    node.numbers[NO] = node.numbers[YES] = 0
    node.entry = node.trial = node.size = 0


@kernel
def _drop_answered(prover: BestFirstProver, ply: int, count: int, wanted: int) -> int:
    """Bring the children up to date. Return how many are still open, or DECISIVE."""
    children = prover.nodes[unsigned(ply + 1)]
    prover.stack.info.lines[ply, 0] = NO_MOVE
    for index in range(count - 1, -1, -1):
        child = children[unsigned(index)]
        if child.answer == UNKNOWN:
            _read_entry(prover.table, child)
        if child.answer == wanted:
            prover.stack.info.lines[ply, 0] = child.move
            return DECISIVE
        if child.answer != UNKNOWN:
            count -= 1
            copy_record(child, children[unsigned(count)])
    return count


@kernel
def _estimate(game: Rules, prover: BestFirstProver, ply: int, count: int, attacker: int) -> None:
    """Give first numbers to the new children in which the attacker moves.

    The others keep 0, so that each is visited next and takes its numbers from its own children.
    """
    values, costs = prover.values, prover.costs
    children = prover.nodes[unsigned(ply + 1)]
    after = prover.stack.states[unsigned(ply + 1)]
    indices = scratch(game.max_moves, np.int64)
    new = 0
    for index in range(count):
        if children[index].numbers[NO] == 0:
            make_move(game, prover.stack, ply, int(children[index].move))
            if game.to_move(after) == attacker:
                values.submit(game, new, after, attacker)
                costs.submit(game, new, after, attacker)
                indices[new] = index
                new += 1
    if new:
        values.finish(game, new)
        costs.finish(game, new)
    for index in range(new):
        child = children[indices[index]]
        _set_first_numbers(child, BITS_PER_LEAD * (costs.leads[index] + 1), values.leads[index])
        _store_numbers(prover.table, child)


@kernel
def _set_first_numbers(node: Record, bits: float, lead: float) -> None:
    bits = max(0.0, bits)
    lead = max(-_LARGEST_LEAD, min(lead, _LARGEST_LEAD))
    risk = _NO_PER_LEAD * lead if lead > 0 else _NO_PER_DEFICIT * -lead
    node.numbers[NO] = np.exp2(_NO_PER_BIT * bits + risk)
    node.numbers[YES] = np.exp2(_YES_PER_BIT * bits + _YES_PER_LEAD * lead)
    bits -= _BITS_SAVED_PER_LEAD * max(lead - _CLEAR_LEAD, 0.0)
    if bits < _ENDGAME_BITS:
        node.trial = int(np.exp2(max(bits, _LEAST_BITS) + _SPARE_BITS))


@kernel
def _back_up(node: Record, children: Array, wanted: int) -> bool:
    """Work out a node's numbers from its children's, and return whether its search is to go on."""
    least = np.inf
    total = 0.0
    for child in children:
        least = min(least, child.numbers[wanted])
        total += child.numbers[YES - wanted]
    node.numbers[wanted] = least
    node.numbers[YES - wanted] = total
    return bool(least == 0 or (least < node.limits[wanted] and total < node.limits[YES - wanted]))


@kernel
def _choose(prover: BestFirstProver, node: Record, children: Array, wanted: int) -> int:
    """Return the index of the child to visit, and set its limits."""
    best = 0
    least = second = np.inf
    for index in range(len(children)):
        number = children[index].numbers[wanted]
        if number == 0:
            children[index].limits[NO] = children[index].limits[YES] = 0
            return index
        if number < node.limits[wanted]:
            threads = prover.visitors[children[index].key & _VISITOR_SLOTS - 1].threads
            number *= 1 + _FACTOR_PER_THREAD * threads
            best = index if number < least else best
            second = min(second, max(least, number))
            least = min(least, number)
    child = children[best]
    other = YES - wanted
    siblings = node.numbers[other] - child.numbers[other]
    child.limits[wanted] = min(node.limits[wanted], _PATIENCE * second)
    child.limits[other] = node.limits[other] * (1 + _ROUNDING) - siblings
    return best


@kernel
def _is_overtaken(prover: BestFirstProver, ply: int) -> bool:
    """Return whether another thread has answered a position on the path, other than the root."""
    is_answered = False
    for key in prover.path[1 : ply + 1]:
        is_answered |= stored_answer(prover.table, int(key)) != UNKNOWN
    return is_answered


@kernel
def _store_numbers(proofs: Array, node: Record) -> None:
    """Store the numbers, rounded up so that one that has reached its limit stays there."""
    steps = 0
    for answer in range(2):
        bits = np.log2(max(node.numbers[answer], 2.0**_LOWEST_BITS)) - _LOWEST_BITS
        steps |= min(int(_STEPS_PER_BIT * bits) + 1, 0xFFFE) << 16 * answer
    node.entry = store_open(proofs, int(node.key), steps, int(node.trial), int(node.size))


@kernel
def _read_entry(proofs: Array, node: Record) -> None:
    entry = table.probe(proofs, int(node.key))
    if entry == 0 or entry == node.entry:
        return
    node.entry = entry
    node.answer = answer_in(entry)
    if node.answer == UNKNOWN:
        node.trial = table.score_of(entry, 0)
        node.size = table.depth_of(entry)
        for answer in range(2):
            steps = table.move_of(entry) >> 16 * answer & 0xFFFF
            node.numbers[answer] = np.exp2(steps / _STEPS_PER_BIT + _LOWEST_BITS)
