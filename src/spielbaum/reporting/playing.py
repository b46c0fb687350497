"""Play a report's games through the referee, and note what the players see on the way."""

import random
import time
from dataclasses import dataclass, field
from typing import NamedTuple

from spielbaum.core.game import Position
from spielbaum.native import StopFlag
from spielbaum.play.agents import Agent, seating, seed_agents
from spielbaum.play.referee import Outcome, Referee
from spielbaum.players.random import RandomPlayer
from spielbaum.searches.player import Analysis, Clocks, Engine, Limits, Player

_OUT_OF_TIME = "The time ran out."
_QUICK_GAME = 3.0  # Seconds.
RANDOM = 0
"""A level is a player's limit of nodes for a move. This one stands for random moves."""


class Setup(NamedTuple):
    """What all games of a report have in common."""

    root: Position
    player: Player
    max_moves: int
    seed: int


class Pairing(NamedTuple):
    """The levels of A and B. They are equal in self-play."""

    a: int
    b: int


@dataclass
class GameLog:
    """One game, with what was noted at its decisions. Moves of chance are no decisions."""

    index: int
    outcome: Outcome
    """Its position names moves by their numbers."""
    is_cut_short: bool = False
    """Whether the time ran out before the game had ended or had reached the limit of moves."""
    choices: list[int] = field(default_factory=list)
    """The number of legal moves at each decision."""
    estimates: dict[int, tuple[float, ...]] = field(default_factory=dict)
    """Each side's expected payoff as the mover has seen it, by the count of moves before."""
    most_nodes: int = 0
    cycle: tuple[int, int] | None = None
    """The position after the first count of moves has come back after the second."""
    seconds: float = 0.0


class _LoggingAgent(Agent):
    def __init__(self, engine: Engine, level: int, log: GameLog) -> None:
        super().__init__(engine, Limits(nodes=level))
        self._log = log

    def choose(
        self, position: Position, clocks: Clocks | None, cancel: StopFlag | None
    ) -> Analysis:
        log = self._log
        answer = super().choose(position, clocks, cancel)
        log.choices.append(len(position.moves))
        log.most_nodes = max(log.most_nodes, answer.nodes)
        if len(position.moves) > 1 and answer.payoffs:  # A forced move is not searched.
            log.estimates[len(position.numbers)] = answer.payoffs
        return answer


class GameWorker:
    """One thread's engines. Each side has its own, so that they share no secrets."""

    def __init__(self, setup: Setup, cancel: StopFlag) -> None:
        game = setup.root.game
        sides = range(game.traits.side_count)
        self._setup = setup
        self._cancel = cancel
        self._searching = [setup.player.engine(game, setup.seed) for _ in sides]
        self._random = [RandomPlayer().engine(game, setup.seed) for _ in sides]

    def play(self, pairing: Pairing, index: int, seconds: float | None) -> GameLog:
        """Play the pairing's game that has this index. It is broken off after any `seconds`."""
        began = time.monotonic()
        log = GameLog(index, Outcome(self._setup.root))
        referee = self._referee(pairing, log)
        game = referee.position.game
        can_cycle = game.traits.has_cycles and not (
            game.traits.has_chance or game.rules.repetitions
        )
        seen: dict[int, int] = {}
        with self._cancel.child_for(seconds) as cancel:
            while referee.can_move and not cancel:
                if can_cycle and not log.cycle:
                    count = len(referee.position.numbers)
                    first = seen.setdefault(hash(referee.position.state().tobytes()), count)
                    log.cycle = (first, count) if first < count else None
                referee.move(cancel)
        log.outcome = referee.outcome or Outcome(referee.position, _OUT_OF_TIME)
        log.is_cut_short = referee.outcome is None
        log.seconds = time.monotonic() - began
        return log

    def _referee(self, pairing: Pairing, log: GameLog) -> Referee:
        root, _, max_moves, seed = self._setup
        levels = [pairing[player] for player in seating(len(self._searching), log.index)]
        agents = [
            _LoggingAgent((self._random if level == RANDOM else self._searching)[side], level, log)
            for side, level in enumerate(levels)
        ]
        own_seed = random.Random(f"{seed}/{pairing.a}/{pairing.b}").getrandbits(62)
        seed_agents(agents, own_seed, log.index)
        # A pair of a match shares its dice, but games of self-play must be independent.
        dice = random.Random(f"{own_seed}/{log.index // (1 if pairing.a == pairing.b else 2)}")
        return Referee(root.with_moves_as_numbers(), dict(enumerate(agents)), None, max_moves, dice)

    def close(self) -> None:
        for engine in self._searching:
            engine.close()


def ends_quickly(setup: Setup) -> bool:
    """Return whether a random game is over within the limit of moves, and within a few seconds."""
    game = setup.root.game
    agent = Agent(RandomPlayer().engine(game, setup.seed))
    agents = dict.fromkeys(range(game.traits.side_count), agent)
    referee = Referee(setup.root.with_moves_as_numbers(), agents, max_moves=setup.max_moves)
    referee.play(seconds=_QUICK_GAME)
    return referee.position.over
