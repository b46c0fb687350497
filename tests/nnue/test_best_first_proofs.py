"""The proofs of Meta tic-tac-toe, against a search that knows only its moves and results."""

import dataclasses
import functools
from collections import Counter

import numpy as np
import pytest

from spielbaum import catalog
from spielbaum.core.protocol import DECISIVE, MOVE
from spielbaum.native import bind, kernel, scratch, stack_of
from spielbaum.nnue.files import shipped, shipped_proof_costs
from spielbaum.searches.player import Limits
from spielbaum.searches.solve import solver
from spielbaum.searches.solve.proof_numbers import BITS_PER_LEAD
from tests.helpers import random_game

VARIANTS = ["meta", "meta:tiebreak=boards"]
OPEN_CELLS = 16  # The plain search takes half as long again for each further one.


@kernel
def plain_value(game, states, ply, alpha, beta):
    if game.is_over(states[ply]):
        return game.result(states[ply]) * (1 - 2 * game.to_move(states[ply]))
    moves = scratch(game.max_moves, MOVE)
    for move in moves[: game.moves(states[ply], moves)]:
        game.copy(states[ply + 1], states[ply])
        game.play(states[ply + 1], int(move))
        alpha = max(alpha, -plain_value(game, states, ply + 1, -beta, -alpha))
        if alpha >= beta:
            break
    return alpha


@functools.cache
def plain_search(game):
    return bind(plain_value, game.rules).compiled(stack_of(game.rules.start(), 82), 0, -1, 1)


@functools.cache
def value_of(position):
    """Return the result for the side to move."""
    return plain_search(position.game)(stack_of(position.state(), 82), 0, -1, 1)


@functools.cache
def endings(name):
    """Return the positions of random games that have few open cells, by game."""
    games = [random_game(name, seed) for seed in range(40)]
    late = [[position for position, _ in game.turns()][35:] for game in games]
    few = [
        [p for p in each if np.bitwise_count(p.state().free).sum() <= OPEN_CELLS] for each in late
    ]
    return [each for each in few if each]


@pytest.mark.parametrize("name", VARIANTS)
def test_moves_that_are_left_out_fail_and_decisive_ones_succeed(name):
    game = catalog.game(name)
    moves, priorities = np.zeros(81, MOVE), np.zeros(81, np.float32)
    seen = Counter()
    for position in (each for ending in endings(name) for each in ending):
        texts = position.numbered_moves()
        values = {move: -value_of(position.play(text)) for move, text in texts.items()}
        for attacker in range(2):
            enough = 1 if attacker == position.to_move else 0
            count = game.rules.proof_moves(position.state(), attacker, moves, priorities)
            if count == DECISIVE:
                assert values[moves[0]] >= enough
                seen["decisive", enough] += 1
            else:
                assert set(moves[:count]) <= set(values)
                for move in set(values) - set(moves[:count]):
                    assert values[move] < enough
                    seen["left out", enough] += 1
    assert len(seen) == 4
    assert min(seen.values()) > 30


def misjudging(costs, bits):
    """Return a proof cost network that foresees so many bits more."""
    weights = costs.weights.as_floats()
    weights.last[:, -1] += bits / BITS_PER_LEAD
    return dataclasses.replace(costs, weights=weights.quantised())


@pytest.mark.parametrize("name", VARIANTS)
@pytest.mark.parametrize(
    ("threads", "memory", "error"),
    [(1, 2**20, -16), (1, 2**20, 16), (2, 2**20, 16), (1, 2**10, 4), (2, 2**10, 4)],
)
def test_best_first_search_agrees_with_plain_search(name, threads, memory, error, monkeypatch):
    """Too few bits cut the depth-first searches short, and too many leave all to best-first."""
    game = catalog.game(name)
    costs = misjudging(shipped_proof_costs(game), error)
    monkeypatch.setattr(solver, "shipped_proof_costs", lambda game: costs)
    engine = solver.new_solver(game, shipped(game), memory, 0, threads)
    verdicts = set()
    for position, *_ in endings(name):
        best = engine.think(position, Limits(60)).best
        assert engine.verdict == ("loss", "draw", "win")[value_of(position) + 1]
        assert value_of(position.play(best)) == -value_of(position)
        verdicts.add(engine.verdict)
    assert verdicts == {"win", "draw", "loss"}
