"""Actions: a game's moves as the numbers from 0 up to a fixed size, with no gaps.

Each move that a side has had in some random games keeps one action in every position. Any other
move borrows an action that is not legal just then.
"""

import functools
from typing import Any, NamedTuple

import numpy as np

from spielbaum.core.protocol import CHANCE, MOVE, NO_MOVE, Rules, State
from spielbaum.native import Array, Record, bind, kernel, new_rng, scratch, unsigned
from spielbaum.support.errors import GameError

_NO_ACTION = -1
_MOVE_RANGE = 2**22  # A move with a higher number has no action of its own.
_SAMPLED_POSITIONS = 20_000
_LONGEST_GAME = 500
_TOO_MANY = "A position has more legal moves than the game has actions."


class Actions(NamedTuple):
    size: int
    of_moves: Array
    """The action of each move. The last item stands for all higher moves, which have none."""

    @kernel
    def legal(self, game: Rules, state: State, out: Array) -> int:
        """Write each action's move to `out`, or `NO_MOVE`. Return the number of legal moves."""
        moves = scratch(game.max_moves, MOVE)
        count = game.moves(state, moves)
        if count > self.size:
            raise GameError(_TOO_MANY)
        for action in range(self.size):
            out[unsigned(action)] = NO_MOVE
        left_over = 0
        for index in range(count):
            move = int(moves[unsigned(index)])
            action = int(self.of_moves[unsigned(min(move, len(self.of_moves) - 1))])
            if action == _NO_ACTION:
                moves[unsigned(left_over)] = move
                left_over += 1
            else:
                out[unsigned(action)] = move
        free = 0
        for index in range(left_over):
            while out[free] != NO_MOVE:
                free += 1
            out[free] = moves[index]
        return int(count)


@functools.lru_cache(maxsize=16)
def actions_of(rules: Any) -> Actions:
    """Return a game's actions, which are in the order of their moves' numbers."""
    is_seen = np.zeros(_MOVE_RANGE + 1, np.bool_)
    note = _note_sides_moves if rules.defines("to_move") else _note_a_puzzles_moves
    most_moves = bind(note, rules)(rules.start(), rules.start(), new_rng(0), is_seen)
    moves = np.flatnonzero(is_seen[:-1])
    of_moves = np.full(moves.max(initial=0) + 2, _NO_ACTION, MOVE)
    of_moves[moves] = np.arange(len(moves))
    return Actions(max(len(moves), 2 * most_moves if is_seen[-1] else 1), of_moves)


def _noting_with(is_a_choice: Any) -> Any:
    @kernel
    def note(game: Rules, start: State, state: State, rng: Record, is_seen: Array) -> int:
        """Mark the moves in random games, and return the most that a position has had."""
        moves = scratch(game.max_moves, MOVE)
        most_moves = 0
        ply = 0
        for _ in range(_SAMPLED_POSITIONS):
            count = game.moves(state, moves)
            if count == 0 or ply == _LONGEST_GAME:
                game.copy(state, start)
                ply = 0
                continue
            if is_a_choice(game, state):
                most_moves = max(most_moves, count)
                for index in range(count):
                    is_seen[min(int(moves[index]), _MOVE_RANGE)] = True
            game.play(state, int(game.random_move(state, rng)))
            ply += 1
        return most_moves

    return note


@kernel
def _is_a_sides_turn(game: Rules, state: State) -> bool:
    return bool(game.to_move(state) != CHANCE)


@kernel
def _always(game: Rules, state: State) -> bool:
    return True


_note_sides_moves = _noting_with(_is_a_sides_turn)
_note_a_puzzles_moves = _noting_with(_always)
