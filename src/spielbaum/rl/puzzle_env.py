"""A puzzle as a Gymnasium environment."""

import functools
from typing import Any

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec

from spielbaum.core.game import Game, Position
from spielbaum.native import Array
from spielbaum.rl.episode import FRAMES_A_SECOND, RENDER_MODES, Episode

Info = dict[str, Any]


class PuzzleEnv(gymnasium.Env[Array, np.int64]):
    """A reward is the gain in score, or the fall in cost. An illegal action only uses a move up."""

    def __init__(self, game: Game, max_moves: int, render_mode: str | None = None) -> None:
        self._episode = Episode(game, max_moves, render_mode)
        self._total = 0.0
        self.metadata = {"render_modes": RENDER_MODES, "render_fps": FRAMES_A_SECOND}
        self.render_mode = render_mode
        self.action_space = self._episode.action_space()
        self.observation_space = self._episode.observation_space()
        make = functools.partial(PuzzleEnv, game, max_moves)
        self.spec = EnvSpec("spielbaum/Puzzle-v0", make, kwargs={"render_mode": render_mode})

    @property
    def position(self) -> Position:
        return self._episode.position

    @property
    def moves(self) -> dict[int, str]:
        """Return the legal actions, each with its move's text."""
        return self._episode.moves()

    def action_masks(self) -> Array:
        """Return which actions are legal, as the maskable agents of Stable-Baselines3 ask."""
        return self._episode.observe(0)[1].astype(np.bool_)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Array, Info]:
        super().reset(seed=seed)
        self._episode.begin(self.np_random)
        self._total = 0.0
        return self._observe()

    def step(self, action: np.int64) -> tuple[Array, float, bool, bool, Info]:
        is_legal = self._episode.take(action)
        self._episode.count_a_move()
        before = self._total
        if is_legal:
            self._total = self.position.game.oriented(self.position.score)
        observation, info = self._observe()
        ended = self.position.over, self._episode.is_truncated
        return observation, float(self._total - before), *ended, info | {"illegal": not is_legal}

    def render(self) -> Any:
        return self._episode.render()

    def _observe(self) -> tuple[Array, Info]:
        if self.render_mode == "human":
            self.render()
        observation, mask = self._episode.observe(0)
        return observation, {"action_mask": mask, "score": self.position.score}
