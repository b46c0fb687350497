"""Games of a player against itself, as arrays for somebody else's training."""

import dataclasses
import io
import random
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from spielbaum.arena.match import WorkDone
from spielbaum.core.game import Position
from spielbaum.core.protocol import NO_MOVE
from spielbaum.native import Array, StopFlag
from spielbaum.parallel.executor import Executor
from spielbaum.parallel.threads import Interrupted
from spielbaum.play.agents import Agent, seed_agents
from spielbaum.play.referee import Referee
from spielbaum.rl.encoding import Encoder
from spielbaum.searches.player import Analysis, Clocks, Engine, Limits, MoveValue, Player
from spielbaum.support.errors import InputError
from spielbaum.support.files import FileName, require_writable, write_output

VERSION = 1


class SelfPlaySettings(NamedTuple):
    root: Position
    player: Player
    limits: Limits
    sampled_moves: int
    """So many of a game's first moves are drawn from the policy, so that games differ."""
    max_moves: int
    seed: int


@dataclass(frozen=True, repr=False)
class SelfPlay:
    """Arrays with a row for each decision. `payoffs` and `truncated` have one for each game."""

    game: str
    seed: int
    observations: Array
    legal: Array
    to_move: Array
    policies: Array
    """Each action's share of the search's visits."""
    actions: Array
    values: Array
    """The payoff that the side to move has got in the end."""
    game_numbers: Array
    payoffs: Array
    truncated: Array

    @property
    def games(self) -> int:
        return len(self.payoffs)

    @property
    def positions(self) -> int:
        return len(self.actions)

    def save(self, file: FileName) -> None:
        """Write the arrays as a file for `numpy.load`."""
        require_writable(Path(file), ".npz")
        out = io.BytesIO()
        np.savez_compressed(out, allow_pickle=False, version=VERSION, **vars(self))
        write_output(Path(file), out.getvalue())

    def __repr__(self) -> str:
        return f"<SelfPlay of {self.game}: {self.games:,} games, {self.positions:,} positions>"


class _Decision(NamedTuple):
    observation: Array
    legal: Array
    to_move: int
    policy: Array
    action: int


@dataclass
class _PlayedGame:
    decisions: list[_Decision] = field(default_factory=list)
    payoffs: tuple[float, ...] = ()
    is_truncated: bool = False


def policy_of(found: Analysis) -> dict[str, float]:
    """Return each move's share of the visits. A player that counts none gives all to its choice.

    A search stops visiting a move once it is proven, so proofs overrule the visits.
    """
    best = found.moves[0]
    weights = {each.move: _weight(each, best) for each in found.moves}
    if best.result == "draw" or not any(weights.values()):
        weights[best.move] = max(*weights.values(), 1)
    total = sum(weights.values())
    return {move: weight / total for move, weight in weights.items()}


def _weight(move: MoveValue, best: MoveValue) -> float:
    if best.result == "win":
        return float(move.result == "win")
    if move.result == "loss" and best.result != "loss":
        return 0
    return move.details.get("visits", 0)


class _SamplingAgent(Agent):
    """An agent that keeps its last policy, and draws its move from that while it has an `rng`."""

    def __init__(self, engine: Engine, limits: Limits) -> None:
        super().__init__(engine, limits)
        self.rng: random.Random | None = None
        self.policy: dict[str, float] = {}
        self.move = ""

    def choose(
        self, position: Position, clocks: Clocks | None, cancel: StopFlag | None
    ) -> Analysis:
        found = super().choose(position, clocks, cancel)
        self.policy = policy_of(found)
        self.move = found.best
        if self.rng:
            self.move = self.rng.choices(list(self.policy), list(self.policy.values()))[0]
        moves = sorted(found.moves, key=lambda each: each.move != self.move)
        return dataclasses.replace(found, moves=tuple(moves))


class _Worker:
    """One thread's agents. Each side has its own, so that they share no secrets."""

    def __init__(self, settings: SelfPlaySettings, cancel: StopFlag) -> None:
        game = settings.root.game
        self._settings = settings
        self._cancel = cancel
        self._encoder = Encoder(game)
        engines = (
            settings.player.engine(game, settings.seed) for _ in range(game.traits.side_count)
        )
        self._agents = [_SamplingAgent(engine, settings.limits) for engine in engines]

    def play(self, number: int) -> _PlayedGame | None:
        """Return the game with this number, or None if it was cancelled."""
        settings = self._settings
        seed_agents(self._agents, settings.seed, number)
        rng = random.Random(f"{settings.seed}/{number}")
        start = settings.root.with_moves_as_numbers()
        referee = Referee(start, dict(enumerate(self._agents)), None, settings.max_moves, rng)
        played = _PlayedGame()
        while (outcome := referee.outcome) is None:
            before = referee.position
            for agent in self._agents:
                agent.rng = rng if len(played.decisions) < settings.sampled_moves else None
            referee.move(self._cancel)
            if self._cancel:
                return None
            if not before.awaits_chance:
                played.decisions.append(self._decision(before))
        played.payoffs = tuple(map(start.game.oriented, outcome.payoffs))
        played.is_truncated = not outcome.position.over
        return played

    def _decision(self, position: Position) -> _Decision:
        agent = self._agents[position.to_move]
        observation, moves = self._encoder.encode(position, position.to_move)
        legal = moves != NO_MOVE
        texts = position.numbered_moves()
        policy = np.zeros(len(moves), np.float32)
        policy[legal] = [agent.policy[texts[move]] for move in moves[legal].tolist()]
        action = int(np.argmax(moves == position.number_of(agent.move)))
        return _Decision(observation, legal, position.to_move, policy, action)

    def close(self) -> None:
        for agent in self._agents:
            agent.engine.close()


def play_itself(
    settings: SelfPlaySettings, games: int, executor: Executor, report: Callable[[WorkDone], None]
) -> SelfPlay:
    """Play the games. Ctrl-C raises `Interrupted` with those that have ended."""
    finished: dict[int, _PlayedGame] = {}

    def play(worker: _Worker, number: int) -> None:
        if played := worker.play(number):
            finished[number] = played

    def tick() -> None:
        report(WorkDone(len(finished), games))

    executor.warm_up(_Worker, settings)
    interrupted = executor.for_each(_Worker, settings, play, range(games), StopFlag(), tick)
    in_order = [played for _, played in sorted(finished.items())]
    has_decisions = any(played.decisions for played in in_order)
    if interrupted:
        raise Interrupted(_as_arrays(settings, in_order)) if has_decisions else KeyboardInterrupt
    if not has_decisions:
        raise InputError(f"Chance has ended each game of {settings.root.game} before a side moved.")
    return _as_arrays(settings, in_order)


def _as_arrays(settings: SelfPlaySettings, games: list[_PlayedGame]) -> SelfPlay:
    decisions = (decision for played in games for decision in played.decisions)
    observations, legal, to_move, policies, actions = map(np.array, zip(*decisions, strict=True))
    numbers = np.repeat(np.arange(len(games)), [len(played.decisions) for played in games])
    payoffs = np.array([played.payoffs for played in games], np.float32)
    return SelfPlay(
        game=str(settings.root.game),
        seed=settings.seed,
        observations=observations,
        legal=legal,
        to_move=to_move,
        policies=policies,
        actions=actions,
        values=payoffs[numbers, to_move],
        game_numbers=numbers,
        payoffs=payoffs,
        truncated=np.array([played.is_truncated for played in games]),
    )
