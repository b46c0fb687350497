"""Train the solver's proof cost network, by fitted value iteration.

The network foresees how many nodes it takes to prove that the side to move does not win. A target
adds that up over the attacker's moves, each with its cheapest safe answer, four plies deep. So the
network first learns the small proofs, and from those the larger ones.

    python -m spielbaum.training.proof_costs GAME FILE ROUNDS
"""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from spielbaum import catalog
from spielbaum.core.game import Game
from spielbaum.core.protocol import NO_MOVE, Rules, State
from spielbaum.evaluate.evaluator import BatchEvaluator
from spielbaum.evaluate.networks import network_batch_evaluator
from spielbaum.native import (
    Array,
    Record,
    StopFlag,
    bind,
    kernel,
    new_rng,
    random_below,
    random_fraction,
)
from spielbaum.nnue import files
from spielbaum.nnue.network import Network
from spielbaum.nnue.option import SHIPPED, network_named
from spielbaum.nnue.pattern_inference import read_patterns
from spielbaum.searches.minimax.stack import make_move
from spielbaum.searches.minimax.transposition_table import new_table
from spielbaum.searches.solve.depth_first import Prover, list_candidates, new_provers
from spielbaum.searches.solve.proof_numbers import BITS_PER_LEAD
from spielbaum.searches.solve.proof_table import NO, YES
from spielbaum.training.fitting import Fitter
from spielbaum.training.samples import Samples, gumbel, new_samples
from spielbaum.training.selfplay import Games, SelfPlaySettings, SelfPlayWorker

_POSITIONS_PER_ROUND = 100_000
_PASSES = 4
_STEPS_PER_ROUND = 100
_LEARNING_RATE = 0.002
_POSITIONS_PER_GAME = 200  # The proofs start from games of self-play,
_SIMULATIONS = 30  # which have so many simulations a move.
_ATTACKER_WINS = -1.0  # This stands in place of a cost.
_WINNING_LEAD = 1.2
_BITS_PER_RISK = 2.5  # A defence that leaves the attacker a lead of 1 counts so many bits more.
# Moves are chosen with noise, in bits, since the network must also judge those that it dislikes.
_ATTACK_NOISE = 3.6
_DEFENCE_NOISE = 0.5
_RARE_DEFENCE_NOISE = 3.0
_RARE_CHANCE = 0.25
_FIRST_PLY = 1  # A target's position stands here, since `list_moves` does not list those of ply 0.


class _Labeller(NamedTuple):
    prover: Prover
    costs: BatchEvaluator  # The last round's network.
    rng: Record


def train(
    game: Game, rounds: int, size: int = _POSITIONS_PER_ROUND, seed: int = 0
) -> Iterator[Network]:
    """Yield the network after each round of `size` positions. It begins as the value network."""
    rules = game.rules
    values = network_named(game, SHIPPED)
    chance = np.random.default_rng(seed)
    rng = new_rng(seed)
    player = SelfPlayWorker(SelfPlaySettings(game, (values,), _SIMULATIONS, 0, False), StopFlag())
    fitter = Fitter(game, values.weights.as_floats(), 1, seed)
    fitter.weights[-1][:] = 0
    [prover] = new_provers(rules, values, new_table(1024), 1)
    fill = bind(_fill, rules)

    def network() -> Network:
        return Network("proof costs", files.proofs_of(game), fitter.weights.quantised())

    for done in range(rounds):
        games, _ = player.self_play(int(chance.integers(2**62)), size // _POSITIONS_PER_GAME)
        samples = new_samples(size, rules.pattern_places)
        labeller = _Labeller(prover, network_batch_evaluator(rules, network()), rng)
        fill(labeller, games, np.cumsum(games.lengths), rules.start(), samples)
        picks = chance.permutation(size * len(rules.pattern_symmetries))[: size * _PASSES]
        with threadpool_limits(1):
            for batch in np.array_split(picks, _STEPS_PER_ROUND):
                fitter.step(samples, batch, _LEARNING_RATE * (1 - done / rounds))
        yield network()


@kernel
def _fill(
    game: Rules, labeller: _Labeller, games: Games, ends: Array, start: State, out: Samples
) -> None:
    """Fill `out` from random ways down through proofs, which begin in a game's middle third."""
    state = labeller.prover.stack.states[_FIRST_PLY]
    rng = labeller.rng
    filled = 0
    while filled < len(out.heads):
        which = random_below(rng, len(ends))
        first = ends[which] - games.lengths[which]
        third = games.lengths[which] // 3
        game.copy(state, start)
        for move in games.moves[first : first + third + random_below(rng, third)]:
            game.play(state, int(move))
        while filled < len(out.heads):
            cost, attack = _proof_cost(game, labeller, _FIRST_PLY, 1)
            if cost == _ATTACKER_WINS:
                break
            out.heads[filled] = read_patterns(game, state, out.inputs[filled])
            out.targets[filled] = 0.5 + 0.5 * np.tanh(np.log2(cost) / BITS_PER_LEAD - 1)
            filled += 1
            if attack == NO_MOVE:
                break
            game.play(state, attack)
            noise = _RARE_DEFENCE_NOISE if random_fraction(rng) < _RARE_CHANCE else _DEFENCE_NOISE
            game.play(state, _defence(game, labeller, _FIRST_PLY, noise)[0])


@kernel
def _proof_cost(game: Rules, labeller: _Labeller, ply: int, depth: int) -> tuple[float, int]:
    """Return the cost of the proof, looking `depth` more pairs of moves ahead.

    Also return a random attack that is not answered at once. Those with larger proofs are likelier.
    """
    prover = labeller.prover
    attacker = game.to_move(prover.stack.states[ply])
    count, decisive = list_candidates(game, prover, ply, attacker, YES)
    if decisive != NO_MOVE:
        return _ATTACKER_WINS, NO_MOVE
    total = 1.0 + count
    attack = NO_MOVE
    highest = -np.inf
    for candidate in prover.candidates[ply, :count]:
        make_move(game, prover.stack, ply, int(candidate.move))
        defence, cost, lead = _defence(game, labeller, ply + 1, 0.0)
        if cost == _ATTACKER_WINS or (ply == _FIRST_PLY and lead > _WINNING_LEAD):
            return _ATTACKER_WINS, NO_MOVE
        if cost and depth:
            make_move(game, prover.stack, ply + 1, defence)
            deeper = _proof_cost(game, labeller, ply + 2, depth - 1)[0]
            cost = cost if deeper == _ATTACKER_WINS else deeper
            rank = np.log2(cost) + _ATTACK_NOISE * gumbel(labeller.rng)
            if rank > highest:
                attack = int(candidate.move)
                highest = rank
        total += cost
    return total, attack


@kernel
def _defence(game: Rules, labeller: _Labeller, ply: int, noise: float) -> tuple[int, float, float]:
    """Return a cheap and safe defence, the cost of the proof after it, and the attacker's lead."""
    prover, costs, rng = labeller
    attacker = 1 - game.to_move(prover.stack.states[ply])
    count, decisive = list_candidates(game, prover, ply, attacker, NO)
    if not count:
        return decisive, _ATTACKER_WINS if decisive == NO_MOVE else 0.0, 0.0
    values = prover.values
    after = prover.stack.states[ply + 1]
    for index, candidate in enumerate(prover.candidates[ply, :count]):
        make_move(game, prover.stack, ply, int(candidate.move))
        values.submit(game, index, after, attacker)
        costs.submit(game, index, after, attacker)
    values.finish(game, count)
    costs.finish(game, count)
    best = 0
    highest = -np.inf
    for index in range(count):
        bits = BITS_PER_LEAD * costs.leads[index] + _BITS_PER_RISK * max(values.leads[index], 0.0)
        rank = (noise * gumbel(rng) if noise else 0.0) - bits
        if rank > highest:
            best = index
            highest = rank
    cost = 2.0 ** (BITS_PER_LEAD * (costs.leads[best] + 1))
    return int(prover.candidates[ply, best].move), cost, values.leads[best]


if __name__ == "__main__":
    name, file, count = sys.argv[1:]
    for each in train(catalog.game(name), int(count)):
        files.write(Path(file), each)
