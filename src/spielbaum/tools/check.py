"""`check`: test a game against the protocol, first in plain Python and then compiled."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from spielbaum.core.game import Game
from spielbaum.core.protocol import MOVE, NO_MOVE, Puzzle, State, TwoPlayerRules
from spielbaum.games.user.inspection import Inspection
from spielbaum.native import Array, Record, bind, copies, kernel, new_rng, working_on
from spielbaum.support.errors import GameError

POSITIONS = 1500
_SECONDS = 5.0  # After which a slow game has had enough of them.
_TWO_PLAYER_FACTS = [
    *("moves", "random_move", "playout_move", "to_move", "key", "canonical_key", "is_over"),
    *("result or evaluate", "material", "is_unsettled"),
]
_PUZZLE_FACTS = ["moves", "random_move", "score", "key", "dominant", "weight"]


@dataclass(frozen=True)
class Report:
    valid: bool
    reason: str | None = None
    kind: str | None = None
    """`puzzle` or `two-player game`."""
    games: int = 0
    positions: int = 0
    remarks: tuple[str, ...] = ()
    compiles: bool = False
    """If not, it runs as plain Python, and the remarks say why."""


@kernel
def observe_two_player(
    game: TwoPlayerRules, state: State, moves: Array, rng: Record, facts: Array
) -> None:
    facts[0] = game.moves(state, moves)
    facts[1], facts[2] = game.random_move(state, rng), game.playout_move(state, rng)
    facts[3], facts[4] = game.to_move(state), _low_bits(game.key(state))
    facts[5], facts[6] = _low_bits(game.canonical_key(state)), game.is_over(state)
    if facts[0] == 0:
        facts[7] = game.result(state)
    else:
        facts[7], facts[8] = game.evaluate(state), game.material(state)
        facts[9] = game.is_unsettled(state)


@kernel
def observe_puzzle(game: Puzzle, state: State, moves: Array, rng: Record, facts: Array) -> None:
    facts[0] = game.moves(state, moves)
    facts[1], facts[2] = game.random_move(state, rng), game.score(state)
    facts[3] = _low_bits(game.key(state))
    if facts[0]:
        facts[4] = game.dominant(state, int(moves[0]))
        facts[5] = 1000 * game.weight(state, int(moves[0]))


@kernel
def advance(game: TwoPlayerRules, state: State, spare: State, move: int) -> None:
    game.copy(spare, state)
    game.play(spare, move)
    game.copy(state, spare)


@kernel
def _low_bits(key: int) -> int:
    return int(key) & 2**62 - 1


def check(game: Game) -> Report:
    """Raises GameError at the first mistake."""
    inspection = Inspection(getattr(game.rules, "unguarded", game.rules), str(game))
    games = inspection.play_games(POSITIONS, _SECONDS) + inspection.play_extremes(POSITIONS // 10)
    comparison = _Comparison(game)
    with working_on(game):
        for line in games:
            comparison.follow(line)
    remarks = inspection.remarks()
    if obstacles := comparison.obstacles():
        remarks += ["It runs as plain Python, because these do not compile:", *obstacles]
    kind = "puzzle" if game.traits.side_count == 1 else "two-player game"
    positions = sum(len(line) + 1 for line in games)
    return Report(True, None, kind, len(games), positions, tuple(remarks), not obstacles)


class _Comparison:
    """Plain and compiled rules, side by side."""

    def __init__(self, game: Game) -> None:
        self._game, self._rules = game, game.rules
        self._observe: Any = observe_puzzle if game.traits.side_count == 1 else observe_two_player
        self._names = _PUZZLE_FACTS if game.traits.side_count == 1 else _TWO_PLAYER_FACTS
        self._kernels = bind(self._observe, game.rules), bind(advance, game.rules)
        self._partners: dict[tuple[str, int, int], int] = {}

    def obstacles(self) -> list[str]:
        return list(map(str, sorted({each for bound in self._kernels for each in bound.obstacles})))

    def follow(self, line: list[int]) -> None:
        plain, compiled, spare = copies(self._rules.start(), 3)
        for done, move in enumerate([*line, NO_MOVE]):
            if name := self._difference(plain, compiled, done):
                raise GameError(
                    f"{self._game}: compiled and plain Python disagree on `{name}` after {done} "
                    "moves. Compiled integers wrap round at 64 bits, and global values are fixed "
                    "when they are compiled. Chance must come from `rng`."
                )
            if move != NO_MOVE:
                self._rules.play(plain, move)
                self._kernels[1](compiled, spare, move)

    def _difference(self, plain: State, compiled: State, seed: int) -> str | None:
        facts = np.zeros((2, len(self._names)), np.int64)
        moves = np.zeros((2, self._rules.max_moves), MOVE)
        self._observe(self._rules, plain, moves[0], new_rng(seed), facts[0])
        self._kernels[0](compiled, moves[1], new_rng(seed), facts[1])
        for name, (first, second) in zip(self._names, facts.T.tolist(), strict=True):
            if not self._agree(name, first, second):
                return name
        return "moves" if (moves[0] != moves[1])[: facts[0, 0]].any() else None

    def _agree(self, name: str, plain: int, compiled: int) -> bool:
        if name.endswith("key"):  # `hash` gives other numbers, but must tell the same ones apart.
            there = self._partners.setdefault((name, 0, plain), compiled)
            back = self._partners.setdefault((name, 1, compiled), plain)
            return (back, there) == (plain, compiled)
        rounding = name == "score" and abs(self._rules.merit_scale) > 1
        return abs(plain - compiled) <= rounding
