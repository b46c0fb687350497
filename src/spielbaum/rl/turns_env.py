"""A game of several sides as a PettingZoo environment, in which agents take turns."""

from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.utils import seeding
from pettingzoo import AECEnv

from spielbaum.core.game import Game, Position
from spielbaum.native import Array
from spielbaum.rl.episode import FRAMES_A_SECOND, RENDER_MODES, Episode
from spielbaum.support.errors import IllegalMoveError, unknown


class TurnsEnv(AECEnv):  # type: ignore[misc]
    """The agent `player_0` has the first side. The rewards are the payoffs, and come at the end."""

    def __init__(self, game: Game, max_moves: int, render_mode: str | None = None) -> None:
        super().__init__()
        self._episode = Episode(game, max_moves, render_mode)
        self._rng, _ = seeding.np_random()
        self.render_mode = render_mode
        self.metadata = {
            "name": game.label,
            "render_modes": RENDER_MODES,
            "render_fps": FRAMES_A_SECOND,
            "is_parallelizable": False,
        }
        self.possible_agents = [f"player_{side}" for side in range(game.traits.side_count)]
        self.agent_selection = self.possible_agents[0]
        self.action_spaces = {agent: self._episode.action_space() for agent in self.possible_agents}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=self._episode.observation_space(),
                action_mask=spaces.Box(0, 1, (int(actions.n),), np.int8),
            )
            for agent, actions in self.action_spaces.items()
        }

    @property
    def position(self) -> Position:
        """Return the whole position, with all that is hidden from the agents."""
        return self._episode.position

    @property
    def moves(self) -> dict[int, str]:
        """Return the legal actions, each with its move's text."""
        return self._episode.moves()

    def action_space(self, agent: str) -> "spaces.Space[Any]":
        return self.action_spaces[agent]

    def observation_space(self, agent: str) -> "spaces.Space[Any]":
        return self.observation_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if seed is not None:
            self._rng, _ = seeding.np_random(seed)
        self._episode.begin(self._rng)
        self.agents = list(self.possible_agents)
        self.infos: dict[str, dict[str, Any]] = {agent: {} for agent in self.agents}
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self._skip_agent_selection = None
        self._read_the_position()

    def observe(self, agent: str) -> dict[str, Array]:
        if agent not in self.possible_agents:
            raise unknown("agent", str(agent), self.possible_agents)
        observation, mask = self._episode.observe(self.possible_agents.index(agent))
        return {"observation": observation, "action_mask": mask}

    def step(self, action: Any) -> None:
        has_ended = self.position.over or self._episode.is_truncated
        if has_ended and self.agents:
            self._was_dead_step(action)
            return
        if not self._episode.take(action):
            raise IllegalMoveError(
                f"The action {action} is illegal for {self.agent_selection} here. "
                "The observation's action_mask has the legal ones."
            )
        self._episode.count_a_move()
        self._read_the_position()
        self._accumulate_rewards()

    def render(self) -> str | Array | None:
        return self._episode.render()

    def close(self) -> None:
        """Do nothing, since it opens no window."""

    def _read_the_position(self) -> None:
        position = self.position
        payoffs = position.payoffs if position.over else [0] * len(self.agents)
        self.rewards = dict(zip(self.agents, map(float, payoffs), strict=True))
        self.terminations = dict.fromkeys(self.agents, position.over)
        self.truncations = dict.fromkeys(self.agents, self._episode.is_truncated)
        self.agent_selection = self.agents[0 if position.over else position.to_move]
        if self.render_mode == "human":
            self.render()
