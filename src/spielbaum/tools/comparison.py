"""Run a game's plain and compiled rules side by side, and find where they differ."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from spielbaum.core.game import Game
from spielbaum.core.protocol import CHANCE, MOVE, NO_MOVE, Rules, State
from spielbaum.core.view import chained
from spielbaum.native import Array, Record, bind, blank, blanks, copies, kernel, new_rng, scratch

_SHARED = "moves", "random_move", "key", "canonical_key", "is_over"
_PUZZLE = *_SHARED, "score", "bound", "dominant", "weight"
_TWO_PLAYERS = (
    *_SHARED,
    *("playout_move", "to_move", "search_key", "result"),
    *("evaluate", "material", "quiet_moves", "is_unsettled", "hope"),
)


_ANY_PLAYERS = *_SHARED, "playout_move", "to_move", "payoffs", "odds", "views"


class Difference(NamedTuple):
    """The member whose answers differ, after this many moves."""

    member: str
    moves: int


@kernel
def _observe_any(game: Rules, state: State, moves: Array, rng: Record, answers: Record) -> None:
    answers.moves = game.moves(state, moves)
    answers.random_move = game.random_move(state, rng)
    answers.key = _low_bits(game.key(state))
    answers.canonical_key = _low_bits(game.canonical_key(state))
    answers.is_over = game.is_over(state)


@kernel
def observe_puzzle(game: Rules, state: State, moves: Array, rng: Record, answers: Record) -> None:
    """Write down what each method of a puzzle says of a state."""
    _observe_any(game, state, moves, rng, answers)
    answers.score = game.score(state)
    answers.bound = game.bound(state)
    if answers.moves:
        answers.dominant = game.dominant(state, int(moves[0]))
        answers.weight = 1000 * game.weight(state, int(moves[0]))


@kernel
def observe_two_players(
    game: Rules, state: State, moves: Array, rng: Record, answers: Record
) -> None:
    """Write down what each method of a two-player game says of a state."""
    _observe_any(game, state, moves, rng, answers)
    answers.playout_move = game.playout_move(state, rng)
    answers.to_move = game.to_move(state)
    answers.search_key = _low_bits(game.search_key(state))
    if answers.moves == 0:
        answers.result = game.result(state)
        return
    answers.evaluate = game.evaluate(state)
    answers.material = game.material(state)
    answers.quiet_moves = game.quiet_moves(state)
    answers.is_unsettled = game.is_unsettled(state)
    answers.hope = (game.hope(state, 0) > 0) + 2 * (game.hope(state, 1) > 0)


@kernel
def observe_any_players(
    game: Rules, state: State, moves: Array, rng: Record, answers: Record
) -> None:
    """Write down what each method says in a game with chance, payoffs or hidden information."""
    _observe_any(game, state, moves, rng, answers)
    answers.playout_move = game.playout_move(state, rng)
    answers.to_move = game.to_move(state)
    payoffs = scratch(game.side_count, np.float64)
    if answers.moves == 0:
        game.write_payoffs(state, payoffs)
    else:
        game.estimate_payoffs(state, payoffs)
    for side in range(game.side_count):
        answers.payoffs = chained(answers.payoffs, int(1000 * payoffs[side]))
        answers.views = chained(answers.views, game.view_key(state, side))
    if answers.moves and answers.to_move == CHANCE:
        answers.odds = 1000 * min(game.odds(state, int(moves[0])), 1e15)


@kernel
def advance(game: Rules, state: State, spare: State, move: int) -> None:
    """Play a move on a copy, as searches do."""
    game.copy(spare, state)
    game.play(spare, move)
    game.copy(state, spare)


@kernel
def _low_bits(key: int) -> int:
    return int(key) & 2**62 - 1


class Comparison:
    """It follows lines of moves with both the plain and the compiled rules."""

    def __init__(self, game: Game) -> None:
        self._rules = game.rules
        self._observe_plain: Any = observe_any_players
        self._members: tuple[str, ...] = _ANY_PLAYERS
        if game.traits.is_combinatorial:
            self._observe_plain = observe_two_players
            self._members = _TWO_PLAYERS
        elif not game.traits.has_players:
            self._observe_plain = observe_puzzle
            self._members = _PUZZLE
        self._answers = blank(**dict.fromkeys(self._members, np.int64))
        self._observe = bind(self._observe_plain, game.rules)
        self._advance = bind(advance, game.rules)
        self._partners: dict[tuple[str, str, int], int] = {}

    def obstacles(self) -> list[str]:
        """Return what has kept the rules from being compiled."""
        return list(map(str, sorted({*self._observe.obstacles, *self._advance.obstacles})))

    def first_difference(self, origin: State, line: Sequence[int]) -> Difference | None:
        """Compare the positions along a legal line."""
        plain, compiled, spare = copies(origin, 3)
        for done, move in enumerate([*line, NO_MOVE]):
            if member := self._differing_member(plain, compiled, done):
                # If the member agrees on equal states, it is `play` that has made them unequal.
                is_to_blame = self._differing_member(plain, copies(plain, 1)[0], done)
                return Difference(member if is_to_blame else "play", done)
            if move != NO_MOVE:
                self._rules.play(plain, move)
                self._advance(compiled, spare, move)
        return None

    def _differing_member(self, plain: State, compiled: State, seed: int) -> str | None:
        answers = blanks(self._answers, 2)
        moves = np.zeros((2, self._rules.max_moves), MOVE)
        self._observe_plain(self._rules, plain, moves[0], new_rng(seed), answers[0])
        self._observe(compiled, moves[1], new_rng(seed), answers[1])
        if (moves[0] != moves[1])[: answers[0].moves].any():
            return "moves"
        for member in self._members:
            if not self._agree(member, *answers[member].tolist()):
                return member
        return None

    def _agree(self, member: str, plain: int, compiled: int) -> bool:
        if member.endswith("key"):  # `hash` gives other numbers, but must tell the same ones apart.
            there = self._partners.setdefault((member, "plain", plain), compiled)
            back = self._partners.setdefault((member, "compiled", compiled), plain)
            return (back, there) == (plain, compiled)
        is_rounded = member == "bound" or (member == "score" and abs(self._rules.merit_scale) > 1)
        return abs(plain - compiled) <= is_rounded
