"""The kernel of `batch`, which makes a move in each of many games."""

from typing import NamedTuple

import numpy as np

from spielbaum.core.actions import Actions
from spielbaum.core.game import MOST_ROLLS
from spielbaum.core.observation import Writer
from spielbaum.core.protocol import CHANCE, NO_MOVE, Rules, State
from spielbaum.native import Array, Record, blank, kernel, new_rng, scratch, unsigned
from spielbaum.support.errors import GameError

ALL_LEGAL = -1
PROGRESS = blank(
    length=np.int64,  # The moves so far, without those of chance.
    merit=np.int64,  # A puzzle's merit when it was last rewarded.
    rng=new_rng(0).dtype,
)
_NO_SIDE_MOVES = "Chance moves again and again, and no side gets a turn."


class Rivals(NamedTuple):
    """The kind of game that has several sides, whose payoffs come at the end."""

    side_count: int

    @kernel
    def to_move(self, game: Rules, state: State) -> int:
        return int(game.to_move(state))

    @kernel
    def reward(self, game: Rules, state: State, is_over: bool, _: Record, out: Array) -> None:
        """Write what the last move has brought each side. `out` holds zeros."""
        if is_over:
            payoffs = scratch(game.side_count, np.float64)
            game.write_payoffs(state, payoffs)
            for side in range(game.side_count):
                out[side] = payoffs[side]


class Puzzle(NamedTuple):
    """The kind of game in which one side earns its score on the way."""

    merit_scale: int

    @kernel
    def to_move(self, game: Rules, state: State) -> int:
        return 0

    @kernel
    def reward(self, game: Rules, state: State, _: bool, progress: Record, out: Array) -> None:
        merit = game.score(state)
        out[0] = (merit - progress.merit) / abs(self.merit_scale)
        progress.merit = merit


class PuzzleWithChance(Puzzle):
    """The kind of puzzle that has a `to_move`."""

    @kernel
    def to_move(self, game: Rules, state: State) -> int:
        return int(game.to_move(state))


Kind = Rivals | Puzzle


class Games(NamedTuple):
    """The running games. Each array has a row for each of them."""

    kind: Kind
    actions: Actions
    start: State
    max_moves: int
    states: Array
    progress: Array
    """These are records like `PROGRESS`."""
    keys: Array | None
    """With `repetitions`, a row has the count of a game's positions, and then their keys."""


class Step(NamedTuple):
    """What a step has led to. Each array has a row for each game."""

    moves: Array
    """Each action's move, or `NO_MOVE`."""
    observations: Array
    to_move: Array
    rewards: Array
    terminated: Array
    truncated: Array


@kernel
def step(
    game: Rules,
    games: Games,
    writer: Writer,
    moves: Array,
    chosen: Array,
    out: Step,
    first: int,
    end: int,
) -> int:
    """Play the chosen actions in the games from `first` to `end`. One that ends begins again.

    `moves` comes from the last step. If no actions are chosen, the games begin. Return
    `ALL_LEGAL`, or else the index of the first illegal action. Each thread checks the actions of
    all games before it plays any, so that an illegal one changes nothing.
    """
    for index in range(len(chosen)):
        action = int(chosen[index])
        if not 0 <= action < games.actions.size or moves[index, unsigned(action)] == NO_MOVE:
            return index
    for number in range(first, end):
        index = unsigned(number)
        state = games.states[index]
        if len(chosen):
            game.play(state, int(moves[index, unsigned(chosen[index])]))
        if len(chosen) == 0 or _has_ended(game, games, index, out):
            _begin(game, games, index, out)
        side = games.kind.to_move(game, state)
        out.to_move[index] = side
        writer.fill(game, state, side, out.observations[index])
    return ALL_LEGAL


@kernel
def _has_ended(game: Rules, games: Games, index: int, out: Step) -> bool:
    """Let chance follow a side's move, give the rewards, and return whether the game has ended."""
    state = games.states[index]
    progress = games.progress[index]
    progress.length += 1
    is_drawn = _let_chance_move(game, games, index)
    is_over = not is_drawn and games.actions.legal(game, state, out.moves[index]) == 0
    games.kind.reward(game, state, is_over, progress, out.rewards[index])
    if is_over or is_drawn:
        out.terminated[index] = True
        return True
    if progress.length >= games.max_moves or _is_full(games.keys, index):
        out.truncated[index] = True
        return True
    return False


@kernel
def _begin(game: Rules, games: Games, index: int, out: Step) -> None:
    """Set a game up at its first decision. If chance ends it before that, it begins again."""
    state = games.states[index]
    games.progress[index].length = 0
    games.progress[index].merit = 0
    for _ in range(MOST_ROLLS):
        game.copy(state, games.start)
        _forget(games.keys, index)
        is_drawn = _let_chance_move(game, games, index)
        if not is_drawn and games.actions.legal(game, state, out.moves[index]) > 0:
            return
    raise GameError(_NO_SIDE_MOVES)


@kernel
def _let_chance_move(game: Rules, games: Games, index: int) -> bool:
    """Make the moves of chance that are due, and return whether a repetition draws the game."""
    state = games.states[index]
    for _ in range(MOST_ROLLS):
        if _draws_by_repetition(game, games.keys, index, state):
            return True
        if not game.has_chance or games.kind.to_move(game, state) != CHANCE:
            return False
        move = int(game.random_move(state, games.progress[index].rng))
        if move == NO_MOVE:
            return False
        game.play(state, move)
    raise GameError(_NO_SIDE_MOVES)


@kernel
def _draws_by_repetition(game: Rules, keys: Array | None, index: int, state: State) -> bool:
    """Note that this position has occurred, and return whether that draws the game."""
    if keys is None:
        return False
    if game.is_over(state):
        return False
    key = int(game.key(state))
    count = int(keys[index, 0])
    occurrences = 1
    for place in range(1, count + 1):
        occurrences += int(keys[index, place] == key)
    if not _is_full(keys, index):
        keys[index, 0] = count + 1
        keys[index, count + 1] = key
    return bool(occurrences == game.repetitions)


@kernel
def _is_full(keys: Array | None, index: int) -> bool:
    if keys is None:
        return False
    return bool(keys[index, 0] == keys.shape[1] - 1)


@kernel
def _forget(keys: Array | None, index: int) -> None:
    if keys is not None:
        keys[index, 0] = 0
