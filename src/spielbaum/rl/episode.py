"""One game at a time, as both kinds of environment play and show it."""

import dataclasses
import io
import operator
import random
from typing import Any

import numpy as np
from gymnasium import spaces

from spielbaum.core.game import MOST_ROLLS, Game, Position
from spielbaum.core.observation import LARGEST, entries_of
from spielbaum.core.protocol import NO_MOVE
from spielbaum.formats.pictures import rasterise
from spielbaum.native import Array
from spielbaum.native.mistakes import BeginAgainError
from spielbaum.rl.encoding import Encoder
from spielbaum.support.errors import GameError, InputError, quote, unknown

RENDER_MODES = ["ansi", "human", "rgb_array"]
FRAMES_A_SECOND = 2
_FRAME = 512  # Pixels along each edge.


class Episode:
    """A game that waits at a side's decision, or at its end. Chance moves by itself."""

    def __init__(self, game: Game, max_moves: int, render_mode: str | None) -> None:
        if render_mode not in (None, *RENDER_MODES):
            raise unknown("render_mode", str(render_mode), RENDER_MODES)
        self._game = game
        self._max_moves = max_moves
        self._render_mode = render_mode
        self._encoder = Encoder(game)
        self._position: Position | None = None
        self._dice = random.Random()
        self._length = 0

    @property
    def position(self) -> Position:
        if self._position is None:
            raise InputError("Call `reset` first, which begins a game.")
        return self._position

    @property
    def is_truncated(self) -> bool:
        return self._length >= self._max_moves and not self.position.over

    def action_space(self) -> "spaces.Discrete[np.int64]":
        return spaces.Discrete(self._encoder.action_count)

    def observation_space(self) -> spaces.Box:
        is_binary = np.array([entry.is_binary for entry in entries_of(self._game.rules)])
        high = np.where(is_binary, 1, LARGEST).astype(np.float32)
        return spaces.Box(np.where(is_binary, 0, -high), high, dtype=np.float32)

    def begin(self, rng: np.random.Generator) -> None:
        """Begin a game with dice that `rng` seeds, and another if chance ends that at once."""
        self._dice.seed(int(rng.integers(2**63)))
        self._length = 0
        for _ in range(MOST_ROLLS):
            self._position = self._game.begin()
            self._play([])
            if not self.position.over:
                return
        raise GameError(f"{self._game} is always over before a side has moved.")

    def observe(self, side: int) -> tuple[Array, Array]:
        """Return a side's observation, and the mask of its legal actions."""
        row, moves = self._encoder.encode(self.position, side)
        return row, (moves != NO_MOVE).astype(np.int8)

    def moves(self) -> dict[int, str]:
        """Return the legal actions, each with its move's text."""
        texts = self.position.numbered_moves()
        return {action: texts[move] for action, move in self._legal().items()}

    def take(self, action: Any) -> bool:
        """Play an action if it is legal, and return whether it is."""
        if self.position.over or self.is_truncated:
            raise InputError("The game has ended. Call `reset` to begin another.")
        try:
            move = self._legal().get(operator.index(action))
        except TypeError:
            raise InputError(f"An action is a whole number, not {quote(action)}.") from None
        if move is not None:
            self._play([move])
        return move is not None

    def count_a_move(self) -> None:
        self._length += 1

    def _legal(self) -> dict[int, int]:
        if self.position.over:
            return {}
        _, moves = self._encoder.encode(self.position, self.position.to_move)
        return {int(action): int(moves[action]) for action in np.flatnonzero(moves != NO_MOVE)}

    def _play(self, moves: list[int]) -> None:
        """Play these moves, and let chance follow. A state that needs more room is given it."""
        try:
            self._position = self.position.after(moves).after_chance(self._dice)
        except BeginAgainError:
            game = dataclasses.replace(self._game)  # Its rules are made anew.
            encoder = Encoder(game)
            spaces_before = self._encoder.length, self._encoder.action_count
            if (encoder.length, encoder.action_count) != spaces_before:
                raise
            self._game = game
            self._encoder = encoder
            self._position = game.begin().play(self.position.history)
            self._play(moves)

    def render(self) -> str | Array | None:
        """Show the game as the side to move sees it."""
        if self._render_mode is None:
            raise InputError("To render, give `env` a render_mode: ansi, human or rgb_array.")
        seen = self.position.seen_by(self.position.to_move)
        if self._render_mode == "rgb_array":
            return _pixels(seen)
        text = f"{seen}\n{seen.summary()}"
        if self._render_mode == "ansi":
            return text
        print(text, end="\n\n")
        return None


def _pixels(position: Position) -> Array:
    """Return the picture as a square of a fixed size, which a video needs."""
    from PIL import Image, ImageOps

    from spielbaum.core.canvas import PALETTE

    png = rasterise(position.svg(), _FRAME, PALETTE["paper"])
    picture = Image.open(io.BytesIO(png)).convert("RGB")
    return np.array(ImageOps.pad(picture, (_FRAME, _FRAME), color=PALETTE["paper"]))
