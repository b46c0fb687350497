"""Many games at once, in compiled code, on NumPy arrays."""

import functools
import time

import numpy as np
from numpy.typing import ArrayLike

from spielbaum.core.actions import actions_of
from spielbaum.core.game import Game
from spielbaum.core.observation import compact_writer_of, names_of
from spielbaum.core.protocol import MOVE, NO_MOVE
from spielbaum.native import Array, bind, blanks, copies
from spielbaum.parallel.threads import LastingThreads
from spielbaum.rl import stepping
from spielbaum.rl.encoding import reader_of
from spielbaum.rl.stepping import ALL_LEGAL, PROGRESS, Games, Step
from spielbaum.support.errors import IllegalMoveError, InputError
from spielbaum.support.machine import require_memory
from spielbaum.support.seeds import choose_seed

_PLIES_A_MOVE = 8  # With chance and `repetitions`, a game has room for so many positions a move.
_WORTH_A_THREAD = 0.0004  # Seconds of work in a step. With less, two threads are slower than one.
_BEGIN = np.zeros(0, np.int64)


class Batch:
    """Games that all make one move at each `step`. Each step gives new arrays, a row a game."""

    observations: Array
    """What the side to move observes, as `np.int8` if all numbers are 0 or 1."""
    legal: Array
    """Whether each action may be taken."""
    to_move: Array
    rewards: Array
    """What the last step has brought each side."""
    terminated: Array
    """Whether the last step has ended a game by its rules. The next one has then begun."""
    truncated: Array
    """Whether the last step has broken a game off at the limit of moves."""

    def __init__(
        self, game: Game, size: int, max_moves: int, seed: int | None, threads: int
    ) -> None:
        self.game = game
        self.size = size
        self._games = _new_games(game, size, max_moves)
        self._writers = [compact_writer_of(game.rules)[0] for _ in range(threads)]
        self._observed_type = compact_writer_of(game.rules)[1]
        self._seconds = 0.0  # How long the last step would have taken on one thread.
        self._threads = LastingThreads()
        out = self._new_step()
        self._moves = out.moves
        like = self._games, self._writers[0], out.moves, _BEGIN, out, 0, 0
        self._step = bind(stepping.step, game.rules).compiled(*like)
        self.reset(choose_seed(seed))

    @property
    def observation_names(self) -> list[str]:
        """Return what each column of `observations` tells, such as `board[3][4]='X'`."""
        return names_of(self.game.rules)

    def reset(self, seed: int | None = None) -> None:
        """Begin all games again. Without a seed, the dice go on as they were."""
        if seed is not None:
            counters = np.random.default_rng(choose_seed(seed)).integers(2**63, size=self.size)
            self._games.progress["rng"]["counter"] = counters
        self._play(_BEGIN)

    def step(self, actions: ArrayLike) -> tuple[Array, Array, Array]:
        """Take an action in each game, and return `rewards`, `terminated` and `truncated`."""
        chosen = np.asarray(actions)
        if chosen.shape != (self.size,) or chosen.dtype.kind not in "iu":
            raise InputError(
                f"step needs {self.size:,} whole numbers, one for each game, and not an array of "
                f"{chosen.dtype} with the shape {chosen.shape}."
            )
        self._play(np.array(chosen, np.int64))
        return self.rewards, self.terminated, self.truncated

    def _play(self, chosen: Array) -> None:
        """Make a step, on as many threads as the last one would have kept busy."""
        out = self._new_step()
        threads = min(max(int(self._seconds / _WORTH_A_THREAD), 1), len(self._writers))

        def play_a_share(thread: int) -> int:
            writer = self._writers[thread]
            first = self.size * thread // threads
            end = self.size * (thread + 1) // threads
            self.game.rules.forget_moves()  # Or a mistake would name a mixture of the games' moves.
            began = time.perf_counter()
            index = self._step(self._games, writer, self._moves, chosen, out, first, end)
            self._seconds = threads * (time.perf_counter() - began)
            return index

        shares = [functools.partial(play_a_share, thread) for thread in range(threads)]
        index = self._threads.side_by_side(shares)[0]
        if index != ALL_LEGAL:
            raise IllegalMoveError(
                f"The action {chosen[index]} is illegal in game {index}, so no game has moved."
            )
        self._moves = out.moves
        self.legal = out.moves != NO_MOVE
        self.observations = out.observations
        self.to_move = out.to_move
        self.rewards = out.rewards
        self.terminated = out.terminated
        self.truncated = out.truncated

    def _new_step(self) -> Step:
        return Step(
            moves=np.empty((self.size, self._games.actions.size), MOVE),
            observations=np.empty((self.size, self._writers[0].length), self._observed_type),
            to_move=np.empty(self.size, np.int64),
            rewards=np.zeros((self.size, self.game.traits.side_count), np.float32),
            terminated=np.zeros(self.size, np.bool_),
            truncated=np.zeros(self.size, np.bool_),
        )

    def __len__(self) -> int:
        return self.size

    def __repr__(self) -> str:
        return f"<Batch of {self.size:,} games of {self.game}>"


def _new_games(game: Game, size: int, max_moves: int) -> Games:
    rules = game.rules
    traits = game.traits
    reader = reader_of(game)
    actions = actions_of(rules)
    start = rules.start()
    key_count = 0
    if traits.side_count > 1 and rules.repetitions:
        key_count = (max_moves + 2) * (_PLIES_A_MOVE if traits.has_chance else 1)
    row_bytes = start.dtype.itemsize + 8 * reader.length + 10 * actions.size + 8 * key_count
    require_memory(size * row_bytes)
    return Games(
        kind=_kind_of(game),
        actions=actions,
        start=start,
        max_moves=max_moves,
        states=copies(start, size),
        progress=blanks(PROGRESS, size),
        keys=np.zeros((size, key_count + 1), np.int64) if key_count else None,
    )


def _kind_of(game: Game) -> stepping.Kind:
    if game.traits.side_count > 1:
        return stepping.Rivals(game.traits.side_count)
    kind = stepping.PuzzleWithChance if game.traits.has_chance else stepping.Puzzle
    return kind(game.rules.merit_scale)
