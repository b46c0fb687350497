"""A game's positions as the arrays that reinforcement learning works on."""

import numpy as np

from spielbaum.core.actions import Actions, actions_of
from spielbaum.core.game import Game, Position
from spielbaum.core.observation import Reader, observer_of
from spielbaum.core.protocol import MOVE, NO_MOVE, Rules, State
from spielbaum.native import Array, bind, kernel
from spielbaum.support.errors import InputError


def reader_of(game: Game) -> Reader:
    """Return what writes the game's observations. Refuse a game that has none."""
    observer = observer_of(game.rules)
    if not observer.length:
        raise InputError(
            f"{game} has no observation, since its state has no fixed layout. `spielbaum check` "
            "tells why. Simplify the state, or define `features`."
        )
    return observer.reader


@kernel
def _encode(
    game: Rules, reader: Reader, actions: Actions, state: State, side: int, row: Array, moves: Array
) -> None:
    reader.fill(game, state, side, row)
    actions.legal(game, state, moves)


class Encoder:
    """An encoder turns one position at a time into arrays. Threads may share it."""

    def __init__(self, game: Game) -> None:
        self._game = game
        self._reader = reader_of(game)
        self._actions = actions_of(game.rules)
        self.length = self._reader.length
        self.action_count = self._actions.size
        like = self._reader, self._actions, game.rules.start(), 0, *self._new_arrays()
        self._encode = bind(_encode, game.rules).compiled(*like)

    def encode(self, position: Position, side: int) -> tuple[Array, Array]:
        """Return a side's observation, and each action's move. Chance must not be to move.

        An action that this side cannot take just now has `NO_MOVE`.
        """
        row, moves = self._new_arrays()
        self._encode(self._reader, self._actions, position.state(), side, row, moves)
        if position.over or position.to_move != side:
            moves[:] = NO_MOVE
        return row, moves

    def __reduce__(self) -> tuple[type, tuple[Game]]:
        """Leave the machine code behind, since vector environments pickle an environment."""
        return Encoder, (self._game,)

    def __deepcopy__(self, memo: object) -> "Encoder":
        return self

    def _new_arrays(self) -> tuple[Array, Array]:
        return np.empty(self.length, np.float32), np.empty(self.action_count, MOVE)
