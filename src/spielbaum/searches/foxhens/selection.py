"""Choose the slices for a proof, by self-play that seeks out where the last attempt has failed.

Both sides take the moves that a network likes, with noise. The foxes keep to positions that are not
proven yet, so a game goes where the proof has a hole. The hens avoid a new slice the more, the
larger it is and the fewer games have used it, so the games come to share a few cheap ones.
"""

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from spielbaum.core.protocol import MOVE, NO_MOVE, State
from spielbaum.games.foxhens.game import FoxHensGame
from spielbaum.games.foxhens.rules import HENS, FoxHensRules
from spielbaum.native import (
    Array,
    Record,
    StopFlag,
    bind,
    kernel,
    new_rng,
    random_fraction,
    scratch,
    stopped,
)
from spielbaum.nnue.feature_inference import feature_lead, new_feature_accumulator
from spielbaum.nnue.feature_weights import FeatureWeights
from spielbaum.nnue.option import SHIPPED, network_named
from spielbaum.searches.foxhens.packed import Packed, holds
from spielbaum.searches.foxhens.progress import Search, is_promised, new_search
from spielbaum.searches.foxhens.slices import CODES, RANKS, SHAPE, SIZES, Slice, code_of, reachable

_LONGEST_GAME = 300
# These are leads, in the network's unit.
_FOXES_NOISE = 1.0  # Each game has its own share of these two.
_HENS_NOISE = 0.06
_SAFE_LEAD = 0.6  # Beyond this, the hens care less for more.
_SHARE_BEYOND_SAFE = 0.25
_HOPELESS_LEAD = 0.15
_PROGRESS_BONUS = 0.025
_COST_OF_DOUBLING = 0.016  # Of the sets that a new slice takes for each game that uses it.
_FREE_SETS = 1000  # A slice's overhead is worth so many sets.
_SPREAD = 0.04  # A slice gets this share of the visits of each of its neighbours,
_SPREAD_STEPS = 4  # up to so many steps away.
_LEAST_VISITS = 1e-6


class _Scout(NamedTuple):
    search: Search
    network: Record
    rng: Record
    sizes: Array
    visits: Array


class SelfPlay:
    """Games beside what is `proven`. The usual set-up's network guides them in every set-up."""

    def __init__(self, game: FoxHensRules, proven: Packed, seed: int) -> None:
        weights = network_named(FoxHensGame(), SHIPPED).weights
        assert isinstance(weights, FeatureWeights)
        network = new_feature_accumulator(game, weights)
        search = new_search(game, HENS, proven)
        self._scout = _Scout(search, network, new_rng(seed), SIZES, np.zeros(CODES, np.int64))
        self._play_games = bind(_play_games, game)

    def visits(self, root: State, moves: int, stop: StopFlag) -> Array:
        """Play about so many moves in all, and return by its code how often a slice was entered."""
        self._play_games(self._scout, root, moves, stop.cell)
        return self._scout.visits


@kernel
def _play_games(game: FoxHensRules, scout: _Scout, root: State, moves: int, stop: Array) -> None:
    state = scout.search.states[0]
    while moves > 0 and not stopped(stop):
        game.copy(state, root)
        noises = _HENS_NOISE * random_fraction(scout.rng), _FOXES_NOISE * random_fraction(scout.rng)
        for _ in range(_LONGEST_GAME):
            moves -= 1
            move = _choose(game, scout, noises[int(state.side)])
            if move == NO_MOVE:
                break
            game.play(state, move)
            scout.visits[code_of(int(state.hens))] += state.quiet == 0


@kernel
def _choose(game: FoxHensRules, scout: _Scout, noise: float) -> int:
    """Return the move to play, or none if the game is over, proven, or hopeless for the hens."""
    state, child = scout.search.states[0], scout.search.states[1]
    best = NO_MOVE
    highest = -np.inf
    moves = scratch(game.max_moves, MOVE)
    for index in range(game.moves(state, moves)):
        game.copy(child, state)
        game.play(child, int(moves[index]))
        lead = feature_lead(game, scout.network, child) * (1 if child.side == state.side else -1)
        rank = noise * random_fraction(scout.rng)
        if state.side != HENS:
            rank += lead
            is_open = rank > highest and not is_promised(game, scout.search, 1)
        elif is_promised(game, scout.search, 1):
            return NO_MOVE
        else:
            rank += _appeal(scout, child, lead)
            is_open = rank > highest and lead > _HOPELESS_LEAD
        if is_open:
            best = int(moves[index])
            highest = rank
    return best


@kernel
def _appeal(scout: _Scout, child: State, lead: float) -> float:
    appeal = min(lead, _SAFE_LEAD) + _SHARE_BEYOND_SAFE * max(lead - _SAFE_LEAD, 0)
    appeal += _PROGRESS_BONUS * (child.quiet == 0)
    if not holds(scout.search.bits, int(child.hens)):
        code = code_of(int(child.hens))
        sets_a_game = scout.sizes[code] / (scout.visits[code] + 1)
        appeal -= _COST_OF_DOUBLING * np.log2(1 + sets_a_game / _FREE_SETS)
    return float(appeal)


def ranked(visits: Array, listed: Collection[Slice], possible: Collection[Slice]) -> list[Slice]:
    """Return the possible slices: first the listed ones, then by the visits near them for a set."""
    new_visits = visits.astype(float)
    new_visits[[each.code for each in listed]] = 0
    worth = (_spread(new_visits) + _LEAST_VISITS) / (SIZES + _FREE_SETS)
    worth[[each.code for each in listed]] = np.inf
    return sorted(possible, key=lambda each: -worth[each.code])


def _spread(visits: Array) -> Array:
    """Pass visits on to the slices one capture later, or one forward step earlier or later."""
    wave = visits.reshape(SHAPE)
    total = wave.copy()
    for _ in range(_SPREAD_STEPS):
        passed = np.zeros(SHAPE)
        for rank in range(RANKS):
            into, out_of = np.moveaxis(passed, rank, 0), np.moveaxis(wave, rank, 0)
            into[:-1] += out_of[1:]
        for rank in range(RANKS - 1):
            into, out_of = (np.moveaxis(each, (rank, rank + 1), (0, 1)) for each in (passed, wave))
            into[:-1, 1:] += out_of[1:, :-1]
            into[1:, :-1] += out_of[:-1, 1:]
        wave = _SPREAD * passed
        total += wave
    return total.reshape(-1)


def first_within(ranking: list[Slice], sets: float, root: Slice) -> set[Slice]:
    """Return the first slices, with so many sets in all, less those that play cannot get to."""
    totals = np.cumsum(SIZES[[each.code for each in ranking]])
    chosen = set(ranking[: np.searchsorted(totals, sets, "right")])
    return reachable(root, chosen.__contains__)
