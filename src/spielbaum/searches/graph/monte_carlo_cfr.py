"""Monte Carlo CFR with outcome sampling (Lanctot et al., 2009), for a tree that is too large.

Each iteration plays one game, in which one side learns. That side tries every move now and then,
and its regrets are divided by the probability of its choices, so that they are right on average.
"""

from typing import NamedTuple

import numpy as np

from spielbaum.core.game import Position
from spielbaum.core.protocol import CHANCE, MOVE, NO_MOVE, Rules, State
from spielbaum.core.view import observation, remembering
from spielbaum.native import (
    Array,
    Record,
    StopFlag,
    bind,
    blank,
    kernel,
    new_rng,
    random_fraction,
    scratch,
    stopped,
)
from spielbaum.searches.graph.information_sets import (
    NO_SET,
    InformationSets,
    find_set,
    new_information_sets,
    sequence_of,
    set_policy,
)

NOBODY = -2  # In the place of the learning side, it lets all play the average strategy.
_EXPLORATION = 0.6
_LONGEST_GAME = 1000
_GAMES_A_STEP = 20_000
_RATED_GAMES = 200_000
_RATING_SECONDS = 2.0


class Sampling(NamedTuple):
    root: State
    state: State
    rng: Record
    info: Record
    """`MonteCarloCfr` lists its fields."""


@kernel
def sample(
    game: Rules, table: InformationSets, run: Sampling, learns: bool, games: int, stop: Array
) -> None:
    """Play so many games, and at least one. Unless it `learns`, it sums their payoffs up."""
    info = run.info
    payoffs = scratch(game.side_count, np.float64)
    for _ in range(games):
        info.games += 1
        learner = info.games % game.side_count if learns else NOBODY
        steps, weight = _play(game, table, run, learner)
        if game.is_over(run.state):
            game.write_payoffs(run.state, payoffs)
        else:
            game.estimate_payoffs(run.state, payoffs)
        if learns:
            _add_regrets(table, info, steps, learner, weight * payoffs[learner])
        else:
            for side in range(game.side_count):
                info.totals[side] += payoffs[side]
            for step in range(steps):
                table.utilities[info.sequences[step]] += payoffs[table.sets[info.sets[step]].side]
                table.reach[info.sequences[step]] += 1
        if stopped(stop):
            return


@kernel
def _play(game: Rules, table: InformationSets, run: Sampling, learner: int) -> tuple[int, float]:
    """Play one game. Return the number of its decisions that are in the table, and its weight."""
    state = run.state
    moves = scratch(game.max_moves, MOVE)
    keys = scratch(game.side_count, np.int64)
    game.copy(state, run.root)
    for side in range(game.side_count):
        keys[side] = side
    mover = CHANCE
    move = NO_MOVE
    steps = 0
    weight = float(run.info.games)  # Later games count more (linear CFR).
    for _ in range(_LONGEST_GAME):
        for side in range(game.side_count):
            own_move = move if side == mover else NO_MOVE
            keys[side] = remembering(keys[side], own_move, observation(game, state, side))
        mover = int(game.to_move(state))
        count = game.moves(state, moves)
        if count == 0:
            break
        index = NO_SET if mover == CHANCE else find_set(table, keys[mover], moves[:count], mover, 0)
        if index == NO_SET:
            move = int(game.random_move(state, run.rng))
        else:
            set_policy(table, index, table.totals if learner == NOBODY else table.regrets)
            exploration = _EXPLORATION if mover == learner else 0.0
            left = random_fraction(run.rng)
            is_drawn = False
            drawn_share = 1.0
            for offset in range(count):
                sequence = sequence_of(table, index, moves[offset], offset)
                share = exploration / count + (1 - exploration) * table.policy[sequence]
                if share > 0 and not is_drawn:
                    run.info.sequences[steps] = sequence
                    drawn_share = share
                    left -= share
                    is_drawn = left < 0
                if learner != NOBODY and (mover != learner or game.side_count == 1):
                    table.totals[sequence] += weight * table.policy[sequence]
            weight /= drawn_share if mover == learner else 1.0
            move = int(table.moves[run.info.sequences[steps]])
            run.info.sets[steps] = index
            steps += 1
        game.play(state, move)
    return steps, weight


@kernel
def _add_regrets(
    table: InformationSets, info: Record, steps: int, learner: int, utility: float
) -> None:
    for step in range(steps - 1, -1, -1):
        entry = table.sets[info.sets[step]]
        if entry.side == learner:
            chosen = int(info.sequences[step])
            table.regrets[chosen] += utility
            utility *= table.policy[chosen]
            for sequence in range(entry.first, entry.first + entry.count):
                table.regrets[sequence] -= utility


class MonteCarloCfr:
    """It improves a strategy for all sides. Once its memory is full, new sets get no strategy."""

    def __init__(self, root: Position, memory: int, seed: int) -> None:
        rules = root.game.rules
        self.table = new_information_sets(rules.side_count, memory)
        info = blank(
            games=np.int64,
            totals=(np.float64, rules.side_count),
            sets=(np.int64, _LONGEST_GAME),  # For each decision of the last game,
            sequences=(np.int64, _LONGEST_GAME),  # with the move that was made.
        )
        self._run = Sampling(root.state(), root.state(), new_rng(seed), info)
        self.iterations = 0
        self._sample = bind(sample, rules).compiled(self.table, self._run, True, 0, StopFlag().cell)

    def improve(self, stop: StopFlag) -> None:
        self._sample(self.table, self._run, True, _GAMES_A_STEP, stop.cell)
        self.iterations = int(self._run.info.games)

    def exploitability(self) -> None:
        """Return None, since only the whole tree could tell."""

    def values(self) -> list[float]:
        """Return each side's mean payoff in games by the average strategy. Call it only once."""
        with StopFlag().child_for(_RATING_SECONDS) as stop:
            self._sample(self.table, self._run, False, _RATED_GAMES, stop.cell)
        info = self._run.info
        return list((info.totals / (info.games - self.iterations)).tolist())

    def move_values(self) -> Array:
        """Return the mover's mean payoff for each sequence in those games, or else NaN."""
        used = int(self.table.sizes.sequences)
        totals, counts = self.table.utilities[:used], self.table.reach[:used]
        return np.asarray(np.divide(totals, counts, np.full(used, np.nan), where=counts > 0))
