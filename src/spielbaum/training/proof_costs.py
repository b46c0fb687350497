"""Train the solver's proof cost network, by fitted value iteration.

The network foresees how many nodes it takes to prove that the side to move does not win. A target
adds that up over the attacker's moves, each answered as the solver would, four plies deep. So the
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
from spielbaum.core.protocol import NO_MOVE, State, TwoPlayerRules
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
from spielbaum.nnue.accumulator import Accumulator, new_accumulator
from spielbaum.nnue.network import Network
from spielbaum.nnue.option import SHIPPED, network_named
from spielbaum.nnue.pattern_inference import read_patterns
from spielbaum.searches.minimax.stack import step
from spielbaum.searches.minimax.transposition_table import new_table
from spielbaum.searches.solve.proof import (
    BITS_A_LEAD,
    Prover,
    list_candidates,
    new_provers,
    rate_defences,
)
from spielbaum.training.fitting import Fitter
from spielbaum.training.samples import Samples
from spielbaum.training.selfplay import Games, SelfPlaySettings, SelfPlayWorker

_ROUND, _PASSES, _STEPS, _RATE = 100_000, 4, 100, 0.002
_POSITIONS_A_GAME, _SIMULATIONS = 200, 30  # Of the games of self-play that the proofs start from.
_WINS = -1.0  # In place of a cost, if the attacker does win.
_WINNING_LEAD = 1.2
# Noise, in doublings. The network must also judge the defences that it would not choose.
_SLIGHT, _STRAY, _STRAYING, _OF_ATTACKS = 0.5, 3.0, 0.25, 3.6
_TOP = 1  # The ply at which a target's position stands, since ply 0 has its moves listed for it.


class _Sampler(NamedTuple):
    prover: Prover
    costs: Accumulator  # Of the last round's network.
    rng: Record


def train(game: Game, rounds: int, size: int = _ROUND, seed: int = 0) -> Iterator[Network]:
    """The network after each round of `size` positions. It begins as the value network's layers."""
    rules, values, chance = game.rules, network_named(game, SHIPPED), np.random.default_rng(seed)
    player = SelfPlayWorker(SelfPlaySettings(game, (values,), _SIMULATIONS, 0, False), StopFlag())
    fitter, rng = Fitter(game, values.weights.as_floats(), 1, seed), new_rng(seed)
    fitter.weights[-1][:] = 0
    [prover], fill = new_provers(rules, values, None, new_table(1024), 1), bind(_fill, rules)

    def network() -> Network:
        return Network("proof costs", files.proofs_of(game), fitter.weights.quantised())

    for done in range(rounds):
        games, _ = player.self_play(int(chance.integers(2**62)), size // _POSITIONS_A_GAME)
        inputs = np.empty((size, rules.pattern_places), np.int64)
        samples = Samples(inputs, np.empty(size, np.int64), np.empty(size, np.float32))
        sampler = _Sampler(prover, new_accumulator(rules, network()), rng)
        fill(sampler, games, np.cumsum(games.lengths), rules.start(), samples)
        picks = chance.permutation(size * len(rules.pattern_symmetries))[: size * _PASSES]
        with threadpool_limits(1):
            for batch in np.array_split(picks, _STEPS):
                fitter.step(samples, batch, _RATE * (1 - done / rounds))
        yield network()


@kernel
def _fill(
    game: TwoPlayerRules, sampler: _Sampler, games: Games, ends: Array, start: State, out: Samples
) -> None:
    """With the positions on random ways down through proofs, from the middle third of a game."""
    state, rng, filled = sampler.prover.stack.states[_TOP], sampler.rng, 0
    while filled < len(out.heads):
        which = random_below(rng, len(ends))
        first, third = ends[which] - games.lengths[which], games.lengths[which] // 3
        game.copy(state, start)
        for move in games.moves[first : first + third + random_below(rng, third)]:
            game.play(state, int(move))
        while filled < len(out.heads):
            cost, attack = _proof_cost(game, sampler, _TOP, 1)
            if cost == _WINS:
                break
            out.heads[filled] = read_patterns(game, state, out.inputs[filled])
            out.targets[filled] = 0.5 + 0.5 * np.tanh(np.log2(cost) / BITS_A_LEAD - 1)
            filled += 1
            if attack == NO_MOVE:
                break
            game.play(state, attack)
            noise = _STRAY if random_fraction(rng) < _STRAYING else _SLIGHT
            game.play(state, _defence(game, sampler, _TOP, noise)[0])


@kernel
def _proof_cost(game: TwoPlayerRules, sampler: _Sampler, ply: int, depth: int) -> tuple[float, int]:
    """Also a random attack that is not answered at once. Those with larger proofs are likelier."""
    prover, _, rng = sampler
    attacker = game.to_move(prover.stack.states[ply])
    count, decisive = list_candidates(game, prover, ply, attacker, 1)
    if decisive != NO_MOVE:
        return _WINS, NO_MOVE
    total, attack, highest = 1.0 + count, NO_MOVE, -np.inf
    for candidate in prover.candidates[ply, :count]:
        step(game, prover.stack, ply, int(candidate.move))
        move, cost, lead = _defence(game, sampler, ply + 1, 0.0)
        if cost == _WINS or (ply == _TOP and lead > _WINNING_LEAD):
            return _WINS, NO_MOVE
        if cost and depth:
            step(game, prover.stack, ply + 1, move)
            deeper = _proof_cost(game, sampler, ply + 2, depth - 1)[0]
            cost = cost if deeper == _WINS else deeper
            merit = np.log2(cost) + _OF_ATTACKS * _gumbel(rng)
            attack, highest = (int(candidate.move), merit) if merit > highest else (attack, highest)
        total += cost
    return total, attack


@kernel
def _defence(
    game: TwoPlayerRules, sampler: _Sampler, ply: int, noise: float
) -> tuple[int, float, float]:
    """The solver's first choice, the cost of the proof after it, and the attacker's lead there."""
    prover, costs, rng = sampler
    attacker = 1 - game.to_move(prover.stack.states[ply])
    count, decisive = list_candidates(game, prover, ply, attacker, 0)
    if not count:
        return decisive, _WINS if decisive == NO_MOVE else 0.0, 0.0
    rate_defences(game, prover, costs, ply, count)
    best, highest = 0, -np.inf
    for index, candidate in enumerate(prover.candidates[ply, :count]):
        merit = candidate.priority + (noise * _gumbel(rng) if noise else 0.0)
        best, highest = (index, merit) if merit > highest else (best, highest)
    cost = 2.0 ** (BITS_A_LEAD * (costs.leads[best] + 1))
    return int(prover.candidates[ply, best].move), cost, prover.accumulator.leads[best]


@kernel
def _gumbel(rng: Record) -> float:
    """The highest of several numbers with this noise added is a draw by their softmax."""
    return -float(np.log(-np.log(max(random_fraction(rng), 1e-12))))


if __name__ == "__main__":
    name, file, count = sys.argv[1:]
    for each in train(catalog.game(name), int(count)):
        files.write(Path(file), each)
