"""Train a network for Fox and Hens on the values of a table.

A position that the table proves to be won gets a high target. That grows with the hens' advance and
their safety, so that they press on. Any other gets the judgement of a teacher, a network from
self-play, and at most a little more than a draw. The positions lie along games between the
student's first choices. Where its choice gives the win away, the game follows that line for a
while, and then goes back and keeps to the table.

    python -m spielbaum.training.table_values TABLE TEACHER FILE ROUNDS
"""

import math
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from spielbaum import catalog
from spielbaum.core.game import Position
from spielbaum.core.protocol import MOVE, NO_MOVE, State
from spielbaum.games.foxhens.board import BOARD
from spielbaum.games.foxhens.rules import HENS, QUIET_MOVES, FoxHensRules
from spielbaum.native import (
    Record,
    bind,
    kernel,
    new_rng,
    nth_bit,
    popcount,
    random_below,
    random_fraction,
    scratch,
)
from spielbaum.nnue import files
from spielbaum.nnue.feature_inference import feature_lead, new_feature_accumulator, read_features
from spielbaum.nnue.feature_weights import FeatureWeights
from spielbaum.nnue.network import Network
from spielbaum.searches.foxhens.packed import Packed, hens_succeed
from spielbaum.searches.foxhens.progress import Search, is_promised, new_search
from spielbaum.searches.foxhens.table import SliceFolder, SliceTable
from spielbaum.training.fitting import Fitter
from spielbaum.training.samples import Samples, gumbel, new_samples

_WIDTH = 384
_POSITIONS_PER_ROUND = 1_000_000
_STEPS_PER_ROUND = 120
_LEARNING_RATE = 0.003
_LONGEST_GAME = 320
_SHORTEST_DETOUR = 5  # Half of the lines after a mistake have twice as many moves, and so on.
_MOST_NOISE = 0.25  # These two are leads. Each game gets some share of them.
_MOST_PROGRESS_BONUS = 0.25
_TESTED_SHARE = 0.5  # Of the positions after each move.
_LEAST_CHANCE = 0.15  # That one which is tested is kept.
_PLACEMENTS = 8
# The parts of a won position's reward for the hens.
_WON = 0.74
_FOR_ADVANCE = 0.15
_FOR_SAFETY = 0.1
_FOR_QUIET_MOVES = -0.1
_GAP = 0.14  # Between a won position and the best of the others.
_UNPROVEN_SHARE = 0.2  # Elsewhere they keep this much of what the teacher gives beyond a draw.
_TRUSTED_QUIET = 80  # The table's bits say too little of a position with more quiet moves.


class _Labeller(NamedTuple):
    search: Search
    teacher: Record
    student: Record
    rng: Record
    before_mistake: State


def train(
    root: Position, wins: Packed, teacher: Network, rounds: int, seed: int = 0
) -> Iterator[Network]:
    """Yield the network after each round of games from this position."""
    game = root.game
    rules = game.rules
    chance = np.random.default_rng(seed)
    weights = FeatureWeights.fresh(rules, _WIDTH, seed)
    fitter = Fitter(game, weights, 1, seed)
    search = new_search(rules, HENS, wins)
    assert isinstance(teacher.weights, FeatureWeights)
    teachers = new_feature_accumulator(rules, teacher.weights)
    samples = new_samples(_POSITIONS_PER_ROUND, rules.feature_planes)
    fill = bind(_fill, rules)
    for done in range(rounds):
        students = new_feature_accumulator(rules, weights.quantised())
        labeller = _Labeller(search, teachers, students, new_rng(seed, done), rules.start())
        fill(labeller, root.state(), samples)
        picks = chance.permutation(2 * len(samples.heads))  # Each, and its mirror image.
        with threadpool_limits(1):
            for batch in np.array_split(picks, _STEPS_PER_ROUND):
                fitter.step(samples, batch, _LEARNING_RATE * (1 - done / rounds))
        # With the teacher's rounds, `train` does not take it for a network that knows nothing.
        yield Network("table values", game.identity, weights.quantised(), teacher.notes)


class _Style(NamedTuple):
    """How one game is played."""

    noises: tuple[float, float]
    progress_bonus: float


@kernel
def _fill(game: FoxHensRules, labeller: _Labeller, start: State, out: Samples) -> None:
    state, rng = labeller.search.states[0], labeller.rng
    filled = 0
    while filled < len(out.heads):
        game.copy(state, start)
        noises = _MOST_NOISE * random_fraction(rng) ** 2, _MOST_NOISE * random_fraction(rng) ** 2
        style = _Style(noises, _MOST_PROGRESS_BONUS * random_fraction(rng))
        for _ in range(_LONGEST_GAME):
            liked, sound, filled = _try_moves(game, labeller, style, out, filled)
            if liked != sound:
                game.copy(labeller.before_mistake, state)
                filled = _follow_mistake(game, labeller, style, liked, out, filled)
                game.copy(state, labeller.before_mistake)
            game.play(state, sound)
            if game.is_over(state):
                break


@kernel
def _follow_mistake(
    game: FoxHensRules, labeller: _Labeller, style: _Style, move: int, out: Samples, filled: int
) -> int:
    """Sample the line after a move that gives the win away, since a search would evaluate it."""
    state = labeller.search.states[0]
    length = _SHORTEST_DETOUR / max(random_fraction(labeller.rng), _SHORTEST_DETOUR / _LONGEST_GAME)
    for _ in range(int(length)):
        game.play(state, move)
        if game.is_over(state):
            break
        liked, sound, filled = _try_moves(game, labeller, style, out, filled)
        move = liked if state.side == HENS else sound
    return filled


@kernel
def _try_moves(
    game: FoxHensRules, labeller: _Labeller, style: _Style, out: Samples, filled: int
) -> tuple[int, int, int]:
    """Make samples of some moves' positions.

    Return the student's choice, its choice among the moves that are best by the table, and the
    count of samples.
    """
    search, rng = labeller.search, labeller.rng
    state, child = search.states[0], search.states[1]
    moves = scratch(game.max_moves, MOVE)
    liked = sound = NO_MOVE
    liked_rank = sound_rank = -np.inf
    for index in range(game.moves(state, moves)):
        game.copy(child, state)
        game.play(child, int(moves[index]))
        hens_lead = feature_lead(game, labeller.student, child) * (1 - 2 * child.side)
        rank = hens_lead * (1 - 2 * state.side) + style.noises[int(state.side)] * gumbel(rng)
        rank += style.progress_bonus * (child.quiet == 0 and state.side == HENS)
        if rank > liked_rank:
            liked = int(moves[index])
            liked_rank = rank
        if rank > sound_rank and is_promised(game, search, 1) == (state.side == HENS):
            sound = int(moves[index])
            sound_rank = rank
        if filled < len(out.heads) and random_fraction(rng) < _TESTED_SHARE:
            filled += _add_sample(game, labeller, _reward_of(hens_lead), out, filled)
    return liked, liked if sound == NO_MOVE else sound, filled


@kernel
def _reward_of(lead: float) -> float:
    return 0.5 + 0.5 * math.tanh(lead)


@kernel
def _add_sample(
    game: FoxHensRules, labeller: _Labeller, guess: float, out: Samples, at: int
) -> bool:
    """Keep a position by lot, and the likelier the more the student's guess has misjudged it."""
    search, rng = labeller.search, labeller.rng
    child = search.states[1]
    if game.is_over(child):
        return False
    is_won = is_promised(game, search, 1)
    miss = max(_WON - guess if is_won else guess - _WON + _GAP, 0.0)
    if random_fraction(rng) > _LEAST_CHANCE + miss / _GAP:
        return False

    if child.quiet and random_below(rng, 12) == 0:  # These games have few long pauses.
        child.quiet = random_below(rng, QUIET_MOVES)
    side = int(child.side)
    taught = abs(side - _reward_of(feature_lead(game, labeller.teacher, child)))
    reward = min(taught, 0.5 + _UNPROVEN_SHARE * (taught - 0.5))
    if is_won and child.quiet < _TRUSTED_QUIET:
        reward = _WON + _FOR_ADVANCE * _advance(int(child.hens))
        reward += _FOR_SAFETY * _safety(game, labeller, int(child.hens))
        reward += _FOR_QUIET_MOVES * child.quiet / QUIET_MOVES
    out.heads[at] = read_features(game, child, out.inputs[at])
    out.targets[at] = abs(side - reward)
    return True


@kernel
def _safety(game: FoxHensRules, labeller: _Labeller, hens: int) -> float:
    """Estimate the share of the foxes' placements against which these hens win."""
    empty = BOARD & ~hens
    won = 0
    for _ in range(_PLACEMENTS):
        one = 1 << nth_bit(empty, random_below(labeller.rng, popcount(empty)))
        other = 1 << nth_bit(empty ^ one, random_below(labeller.rng, popcount(empty) - 1))
        won += hens_succeed(game, labeller.search.bits, hens, one | other)
    return won / _PLACEMENTS


@kernel
def _advance(hens: int) -> float:
    """Return about 0 for the start, and about 1 for a full stall."""
    ranks = 0
    for rank in range(7):
        ranks += (rank - 2) * popcount(hens >> 8 * rank & 127)
    return min((ranks + 2) / 40, 1.0)


if __name__ == "__main__":
    folder, teachers_file, file, count = sys.argv[1:]
    foxhens = catalog.game("foxhens")
    table, _ = SliceFolder(Path(folder), foxhens).read()
    assert isinstance(table, SliceTable)
    for each in train(
        foxhens.begin(), table.bits[HENS], files.read(Path(teachers_file)), int(count)
    ):
        files.write(Path(file), each)
