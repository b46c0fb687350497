"""Draw states that a side cannot tell from the true one, out of nothing but its `View`.

A game's own `resample` does that if it has one. Otherwise the game is replayed from its start. The
side's own moves are known, and each other move must lead to what the side has observed after it.

Each ply has a seed, which puts its moves in a random order, and the first move that fits is played.
So the seeds decide the whole replay, and a new seed for one ply changes little else. New seeds are
kept if the replay gets at least as far as before. Once it fits to the end, they are kept by the
Metropolis rule, which makes each replay as frequent as chance makes it likely.
"""

import logging
import math
from typing import NamedTuple

import numpy as np

from spielbaum.core.game import Position
from spielbaum.core.protocol import CHANCE, MOVE, NO_MOVE, Rules, State
from spielbaum.core.view import View, chained, observation
from spielbaum.native import (
    Array,
    Record,
    StopFlag,
    bind,
    blank,
    copy_items,
    kernel,
    random_bits,
    random_fraction,
    scratch,
    shift_right,
    stopped,
)

# Work is counted in the moves that are tried.
_LEAST_WORK = 20_000  # The search for a first replay gets this much, however short the time is,
_MOST_WORK = 20_000_000  # and never more than this.
_WORK_PER_DRAW = 48  # A costlier replay serves for several draws.

log = logging.getLogger("spielbaum")


class Replays(NamedTuple):
    """A side's knowledge, and the last replay that was kept."""

    sample: State
    """The end of that replay, or in a game with `resample` any state that fits."""
    start: State
    trial: State
    child: State
    observations: Array  # After each ply.
    own_moves: Array  # For each ply, with `NO_MOVE` for the others' moves.
    seeds: Array
    trial_seeds: Array
    info: Record
    """`Determinizer` lists its fields."""


@kernel
def determinize(game: Rules, replays: Replays | None, state: State, rng: Record) -> None:
    """Make `state` one that fits the view. Without `replays` nothing is hidden, and it stays."""
    if replays is None:
        return
    info = replays.info
    if not info.can_resample:
        if info.work <= 0:
            _try_new_seeds(game, replays, rng)
        info.work -= _WORK_PER_DRAW
    game.copy(state, replays.sample)
    game.resample(state, int(info.side), rng)


@kernel
def determinize_all(game: Rules, replays: Replays, states: Array, rng: Record) -> None:
    for index in range(len(states)):
        determinize(game, replays, states[index], rng)


@kernel
def find_a_replay(game: Rules, replays: Replays, rng: Record, stop: Array) -> bool:
    """Try seeds until their replay fits to the end, and return whether one does."""
    info = replays.info
    info.work = 0
    while info.fitted < len(replays.seeds):
        if info.work > _MOST_WORK or (info.work > _LEAST_WORK and stopped(stop)):
            return False
        _try_new_seeds(game, replays, rng)
    info.work = 0
    return True


@kernel
def _try_new_seeds(game: Rules, replays: Replays, rng: Record) -> None:
    info = replays.info
    plies = len(replays.seeds)
    # Small changes suit a long game, and large ones a short game, so all sizes are tried.
    share = 2.0 ** (-math.log2(plies + 1) * random_fraction(rng)) if info.fitted >= 0 else 0.0
    for ply in range(plies):
        is_new = random_fraction(rng) < share
        replays.trial_seeds[ply] = random_bits(rng) if is_new else replays.seeds[ply]
    is_sampling = info.fitted == plies
    fitted, log_likelihood = _replay(game, replays, is_sampling)
    if is_sampling and math.log(1 - random_fraction(rng)) > log_likelihood - info.log_likelihood:
        return
    if fitted >= info.fitted:
        info.fitted = fitted
        info.log_likelihood = log_likelihood if is_sampling else -np.inf
        copy_items(replays.seeds, replays.trial_seeds, plies)
        game.copy(replays.sample, replays.trial)


@kernel
def _replay(game: Rules, replays: Replays, weighs: bool) -> tuple[int, float]:
    """Play by the trial seeds, and return how many plies fit.

    If it `weighs`, also return the log of the probability that chance moves in a way that fits.
    """
    state = replays.trial
    moves = scratch(game.max_moves, MOVE)
    log_likelihood = 0.0
    game.copy(state, replays.start)
    for ply in range(len(replays.seeds)):
        is_chance = game.to_move(state) == CHANCE
        own_move = int(replays.own_moves[ply])
        chosen = NO_MOVE
        earliest = np.inf
        all_odds = fitting_odds = 0.0
        replays.info.work += 1
        for index in range(game.moves(state, moves)):
            move = int(moves[index])
            odds = game.odds(state, move) if is_chance else 1.0
            all_odds += odds
            # Of times that are drawn so, each is the earliest in proportion to its odds.
            fraction = shift_right(chained(replays.trial_seeds[ply], move), 11) * 2.0**-53
            time = -math.log(1 - fraction) / odds
            is_wanted = time < earliest or (weighs and is_chance)
            is_allowed = (own_move == NO_MOVE) | (own_move == move)
            if is_wanted and is_allowed and _fits(game, replays, ply, move):
                fitting_odds += odds
                if time < earliest:
                    chosen = move
                    earliest = time
        if chosen == NO_MOVE:
            return ply, 0.0
        if is_chance:
            log_likelihood += math.log(fitting_odds / all_odds)
        game.play(state, chosen)
    return len(replays.seeds), log_likelihood


@kernel
def _fits(game: Rules, replays: Replays, ply: int, move: int) -> bool:
    replays.info.work += 1
    game.copy(replays.child, replays.trial)
    game.play(replays.child, move)
    observed = observation(game, replays.child, int(replays.info.side))
    return bool(observed == replays.observations[ply])


class Determinizer:
    """It keeps one thread's `replays` from one move to the next."""

    def __init__(self, rules: Rules, rng: Record) -> None:
        info = blank(
            side=np.int64,
            can_resample=np.bool_,
            fitted=np.int64,  # How many plies of the kept replay fit, or -1 if that is unknown.
            log_likelihood=np.float64,
            work=np.int64,  # That which no draw has paid for yet.
        )
        start = rules.start
        empty = np.zeros(0, np.int64)
        self.replays = Replays(start(), start(), start(), start(), empty, empty, empty, empty, info)
        self._rng = rng
        self._view: View | None = None
        self._has_warned = False
        self._find = bind(find_a_replay, rules).compiled(self.replays, rng, StopFlag().cell)

    def forget(self) -> None:
        self._view = None

    def begin(self, view: Position, stop: StopFlag) -> bool:
        """Turn to a view, and return whether a state has been found that fits it."""
        assert isinstance(view, View)
        info = self.replays.info
        info.side = view.side
        info.can_resample = view.game.rules.defines("resample")
        if info.can_resample:
            self.replays = self.replays._replace(sample=view.state())
            return True
        self._take_over(view)
        if self._find(self.replays, self._rng, stop.cell):
            return True
        if not self._has_warned:
            log.warning(
                "No game that fits a side's views was found in time, so it has moved without a "
                "search. Give %s a method resample(self, state, side, rng).",
                view.game,
            )
        self._has_warned = True
        return False

    def _take_over(self, view: View) -> None:
        """Keep the seeds only if they were fitted to what the same side knew earlier."""
        seeds = np.array([random_bits(self._rng) for _ in view.numbers], np.int64)
        last = self._view
        if last and last.side == view.side:
            known = len(last.observations)
            if last.observations == view.observations[:known]:
                seeds[: known - 1] = self.replays.seeds
        self._view = view
        self.replays.info.fitted = -1
        self.replays = self.replays._replace(
            observations=np.array(view.observations[1:], np.int64),
            own_moves=np.array(view.numbers, np.int64),
            seeds=seeds,
            trial_seeds=seeds.copy(),
        )
