"""`fh2002`: an evaluation gives each move a chance, and experience shifts it."""

import functools
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from spielbaum.core.game import Game, Position
from spielbaum.core.protocol import MOVE, State
from spielbaum.games.foxhens.board import NAMES, members
from spielbaum.games.foxhens.rules import HENS, FoxAndHens, sets_of
from spielbaum.native import Array, bind, copy_record, kernel, scratch
from spielbaum.play.agents import Agent
from spielbaum.play.referee import Referee
from spielbaum.players.fh2002 import experience
from spielbaum.players.fh2002.field import Field, potential, rate_fox_move
from spielbaum.players.fh2002.slope import Slope, flock_value, height
from spielbaum.players.learner import Learner, LearningEngine
from spielbaum.players.store import Entry, Store
from spielbaum.searches.player import Analysis, SearchRequest
from spielbaum.support.errors import InputError
from spielbaum.support.options import Choice, option

GAMES_FOR_LEVEL = {1: 0, 2: 25, 3: 50}
_LEVEL_SEED = 2002
_TEMPERATURE = 1.5  # A move that is rated this much higher is e times as likely.
_WINNING = 500.0
_MOST_SHIFT = 6.0  # Experience has a bound, so it never replaces the evaluation.
_HALF_SHIFT = 6  # A position's score of this much gives half of that.
_PATTERN_DOUBT = 10  # A pattern's mean includes so many imagined uses without a reward.


@kernel
def rate_moves(
    game: FoxAndHens, state: State, after: State, field: Field, slope: Slope, ratings: Array
) -> None:
    """Write what each move gains, judged by the position that it leaves and by nothing further."""
    moves = scratch(game.max_moves, MOVE)
    now = flock_value(game, slope, state)
    for index in range(game.moves(state, moves)):
        copy_record(after, state)
        game.play(after, int(moves[index]))
        if state.side == HENS:
            wins = game.is_over(after) and game.result(after) == 1
            ratings[index] = flock_value(game, slope, after) - now + _WINNING * wins
        else:
            ratings[index] = rate_fox_move(field, state, after, int(moves[index]))


@dataclass(frozen=True)
class Fh2002(Learner):
    """Fox and Hens by evaluation alone, corrected by experience."""

    name = "fh2002"
    only_for = "foxhens"
    level: int | None = option(
        None, Choice(*GAMES_FOR_LEVEL), "a fixed experience of 0, 25 or 50 games, with no store"
    )
    recall: str = option(
        "positions", Choice("positions", "patterns"), "what its experience is looked up by"
    )

    def __post_init__(self) -> None:
        if self.level and self.store:
            raise InputError("fh2002 takes either a level or a store.")

    @property
    def travels(self) -> bool:
        return self.level is not None

    def engine(self, game: Game, seed: int, threads: int = 1) -> LearningEngine:
        if self.level is None:
            return _Fh2002(game, self.open_store(game, self.name), self.recall, self.learns, seed)
        store = Store(None, self.name, game)
        _pretrained(game, self.recall, GAMES_FOR_LEVEL[self.level]).copy_to(store)
        return _Fh2002(game, store, self.recall, False, seed)


@functools.cache
def _pretrained(game: Game, recall: str, games: int) -> Store:
    """Return the experience of so many games of self-play, from a fixed seed."""
    trainee = _Fh2002(game, Store(None, Fh2002.name, game), recall, True, _LEVEL_SEED)
    both_sides = dict.fromkeys((0, 1), Agent(trainee))
    for _ in range(games):
        referee = Referee(game.begin(), both_sides)
        referee.play()
        referee.let_agents_learn()
    return trainee.store


class _Fh2002(LearningEngine):
    def __init__(self, game: Game, store: Store, recall: str, learns: bool, seed: int) -> None:
        super().__init__(store, learns, seed)
        self._rules = game.rules
        self._by_pattern = recall == "patterns"
        self._ratings = np.zeros(game.rules.max_moves)
        self._work = game.rules.start(), Field(), Slope(), self._ratings
        self._rate = bind(rate_moves, game.rules).compiled(game.rules.start(), *self._work)

    def answer(self, request: SearchRequest) -> Analysis:
        position = request.position
        state = position.state()
        self._rate(state, *self._work)
        ratings = self._ratings[: len(position.moves)].tolist()
        entries = self._recall(position, state)
        logits = [
            rating / _TEMPERATURE + self._shift(entry)
            for rating, entry in zip(ratings, entries, strict=True)
        ]
        top = max(logits)
        weights = [math.exp(max(logit - top, -500)) for logit in logits]
        details = [
            {"evaluation": rating, "learned": entry.score, "played": entry.uses}
            for rating, entry in zip(ratings, entries, strict=True)
        ]
        return self.draw(request, weights, details, self._heat(state) if request.thorough else {})

    def learn(self, position: Position, sides: Sequence[int]) -> None:
        """Count the moves of both sides, so that it also learns from an opponent."""
        turns = zip(position.turns(), position.numbers, experience.rewards(position), strict=True)
        for (before, move), number, reward in turns:
            state = before.state()
            pattern = experience.pattern_key(int(state.hens), int(state.foxes), number)
            self.store.add(experience.position_key(state), move, reward)
            self.store.add(pattern, "", reward)

    def _recall(self, position: Position, state: State) -> list[Entry]:
        if not self._by_pattern:
            known = self.store.entries(experience.position_key(state))
            return [known.get(move, Entry()) for move in position.moves]
        hens, foxes, _ = sets_of(state)
        patterns = (experience.pattern_key(hens, foxes, move) for move in position.numbered_moves())
        return [self.store.entries(pattern).get("", Entry()) for pattern in patterns]

    def _shift(self, entry: Entry) -> float:
        """Return what experience adds to the logarithm of a move's weight."""
        if self._by_pattern:  # A pattern recurs in good and bad positions, so its mean counts.
            return _MOST_SHIFT * entry.score / (entry.uses + _PATTERN_DOUBT)
        return _MOST_SHIFT * entry.score / (abs(entry.score) + _HALF_SHIFT)

    def _heat(self, state: State) -> dict[str, float]:
        """Return the hens' slope, or the foxes' potentials."""
        hens, _, empty = sets_of(state)
        if state.side == HENS:
            return {name: height(self._rules, Slope(), point) for point, name in NAMES.items()}
        return {NAMES[point]: potential(Field(), hens, empty, point) for point in members(empty)}
