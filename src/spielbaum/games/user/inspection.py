"""Test rules against the protocol by playing games in plain Python."""

import math
import random
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np

from spielbaum.core.protocol import CHANCE, NO_MOVE, State
from spielbaum.games.user.chance import ADVICE
from spielbaum.games.user.derived import is_a_view
from spielbaum.games.user.examiner import Examiner, spelt
from spielbaum.games.user.picture import Board, board_of
from spielbaum.native import copies, new_rng
from spielbaum.support.errors import GameError, OutgrownError

_MOST_ODDS = 50  # In one position.

Policy = Callable[[list[int]], int | None]
"""A policy chooses among the legal moves. It returns None to end the game early."""


@dataclass
class PlayedGame:
    """What an inspection has seen of one game."""

    moves: list[int] = field(default_factory=list)
    texts: list[str] = field(default_factory=list)
    movers: list[int] = field(default_factory=list)
    """If it has `to_move`, what that says of each unfinished position."""
    evaluations: list[int] = field(default_factory=list)
    """What `evaluate` has said of the same positions, if the game has it."""
    result: int | None = None
    payoffs: list[float] | None = None
    resamplings: list[bool] = field(default_factory=list)
    """For each call of `resample`, whether it has changed the state."""
    is_from_the_start: bool = True


class Inspection:
    """It plays games, and raises a `GameError` with the moves that lead to the first mistake."""

    def __init__(self, examiner: Examiner) -> None:
        self._examiner = examiner
        self._rules = examiner.rules
        self._defined = examiner.defined
        self._ask = examiner.ask
        self._expect = examiner.expect
        self._start = self._rules.start()
        self._rng = new_rng(0)
        self._game = PlayedGame()

    def play_games(self, positions: int, seconds: float = math.inf) -> list[PlayedGame]:
        """Check this many positions of random games, or as many as the time allows."""
        games: list[PlayedGame] = []
        end = time.thread_time() + seconds
        while positions > 0:
            for _ in self._play(self._start, random.Random(len(games)).choice):
                positions = positions - 1 if time.thread_time() < end else 0
                if positions == 0:
                    break
            games.append(self._game)
        return games

    def play_extremes(self, positions: int) -> list[PlayedGame]:
        """Check the games of always the lowest and always the highest move, which chance misses."""
        games = []
        for policy in (min, max):
            for _ in zip(range(positions), self._play(self._start, policy), strict=False):
                pass
            games.append(self._game)
        return games

    def replay(self, origin: State, line: Sequence[int]) -> PlayedGame:
        """Check the positions along a line, as far as it is legal."""
        waiting = iter(line)
        for _ in self._play(origin, lambda legal: next(waiting, None)):
            pass
        return self._game

    def _play(self, origin: State, policy: Policy) -> Iterator[None]:
        """Play one game, and yield at each position that has passed."""
        self._game = PlayedGame(is_from_the_start=origin.tobytes() == self._start.tobytes())
        state, copied = copies(origin, 2)
        while True:
            with self._naming_the_moves():
                legal = self._check_position(state)
            yield
            move = policy(legal) if legal else None
            if move is None or move not in legal:
                return
            try:
                with self._naming_the_moves():
                    self._check_move(state, move)
                    if "copy" in self._defined:
                        copied = self._check_copy(state, copied, move)
            except OutgrownError:
                return

    @contextmanager
    def _naming_the_moves(self) -> Iterator[None]:
        try:
            yield
        except GameError as error:
            raise after_the_moves(error, self._game) from error.__cause__

    def _check_move(self, state: State, move: int) -> None:
        before = state.tobytes()
        twin = copies(state, 1)[0]
        self._game.texts.append(self._examiner.move_text(state, move))
        returned = self._rules.play(state, move)
        self._game.moves.append(move)
        self._expect(returned is None, "play", "must change the state in place, and return None")
        self._expect(state.tobytes() != before, "play", "left the state as it was")
        self._rules.play(twin, move)
        problem = f"must depend only on the state. {ADVICE}"
        self._expect(self._are_alike(state, twin), "play", problem)

    def _check_copy(self, state: State, copied: State, move: int) -> State:
        """Carry a second state along that is copied at each move, as a search's states are."""
        target = copies(self._start, 1)[0]
        self._rules.copy(target, copied)
        self._rules.play(target, move)
        self._expect(self._are_alike(state, target), "copy", "leaves out a part that matters")
        return target  # type: ignore[no-any-return]

    def _are_alike(self, one: State, other: State) -> bool:
        if one.tobytes() == other.tobytes():
            return True
        examiner = self._examiner
        legal = examiner.legal_moves(one)
        if legal != examiner.legal_moves(other):
            return False
        if not legal:
            return examiner.outcome(one) == examiner.outcome(other)
        name = "to_move" if examiner.has_rivals else "score"
        return bool(self._ask(name, one) == self._ask(name, other))

    def _check_position(self, state: State) -> list[int]:
        legal = self._examiner.legal_moves(state)
        for name in sorted(self._defined & {"random_move", "playout_move"}):
            move = self._ask(name, state, self._rng)
            is_legal = move in (legal or [NO_MOVE])
            self._expect(is_legal, name, f"returned {move}, which is not legal")
        if self._examiner.has_turns:
            self._check_turn(state, legal)
        else:
            self._check_puzzle(state, legal)
        if "max_length" in self._defined:
            most = self._rules.max_length
            is_short = len(self._game.moves) <= most
            self._expect(is_short, "moves", f"goes on beyond max_length, {most}")
        self._check_texts(state, legal)
        if "picture" in self._defined:
            self._check_picture(state, legal)
        return legal

    def _check_puzzle(self, state: State, legal: list[int]) -> None:
        self._ask("score", state)
        move_range = self._rules.move_range
        is_in_range = max(legal, default=0) < move_range
        self._expect(is_in_range, "moves", f"lists a move of move_range, {move_range}, or more")
        for move in legal[:3]:
            is_legal = self._ask("dominant", state, move) in legal
            self._expect(is_legal, "dominant", "must be a legal move")
            self._ask("weight", state, move)
        if not legal and "family" in self._defined:
            self._ask("family", state)

    def _check_turn(self, state: State, legal: list[int]) -> None:
        side = self._ask("to_move", state)
        if legal:
            self._game.movers.append(side)
        for move in legal[:_MOST_ODDS] if side == CHANCE and "odds" in self._defined else ():
            self._ask("odds", state, move)
        for each in range(self._rules.side_count) if "view" in self._defined else ():
            self._check_view(state, each, legal if each == side else None)
        if not self._examiner.has_rivals:
            self._ask("score", state)
        elif legal:
            self._check_advice(state)
        elif "write_payoffs" in self._defined:
            self._game.payoffs = self._examiner.payoffs(state)
        else:
            self._game.result = self._ask("result", state)
            margin = self._examiner.outcome(state)
            agrees = np.sign(margin) == self._game.result
            self._expect(agrees, "margin", f"must have the sign of `result`, unlike {margin}")

    def _check_view(self, state: State, side: int, own_moves: list[int] | None) -> None:
        view = self._ask("view", state, side)
        problem = (
            f"must return text, or a tuple of numbers, words and such tuples, not {view!r:.60}"
        )
        self._expect(view is not None and is_a_view(view), "view", problem)
        if "resample" not in self._defined or not own_moves:
            return
        other = copies(state, 1)[0]
        returned = self._rules.resample(other, side, self._rng)
        is_in_place = returned is None or returned.tobytes() == other.tobytes()
        self._expect(is_in_place, "resample", "must change the state in place in the fast form")
        looks_alike = self._ask("view_key", other, side) == self._ask("view_key", state, side)
        goes_on_alike = self._ask("to_move", other) == side
        goes_on_alike &= set(self._examiner.legal_moves(other)) == set(own_moves)
        problem = f"must leave side {side} its view, its turn and its legal moves"
        self._expect(looks_alike and goes_on_alike, "resample", problem)
        self._game.resamplings.append(other.tobytes() != state.tobytes())

    def _check_advice(self, state: State) -> None:
        if "evaluate" in self._defined:
            self._game.evaluations.append(self._ask("evaluate", state))
        if "material" in self._defined:
            self._ask("material", state)
        if "features" in self._defined:
            self._check_features(state)
        if "local_patterns" in self._defined:
            self._check_patterns(state)

    def _check_features(self, state: State) -> None:
        planes = np.full(self._rules.feature_planes, -1, np.int64)
        self._ask("features", state, planes)
        bits = self._rules.feature_bits
        fits = not (planes >> bits).any()
        self._expect(fits, "features", f"must fill each plane with no more than {bits} bits")

    def _check_patterns(self, state: State) -> None:
        patterns = np.full(self._rules.pattern_regions * self._rules.pattern_places, -1, np.int64)
        self._ask("local_patterns", state, patterns)
        count = len(self._rules.pattern_traits)
        fits = 0 <= patterns.min() <= patterns.max() < count
        self._expect(fits, "local_patterns", f"must give each place a number below {count}")

    def _check_texts(self, state: State, legal: list[int]) -> None:
        if "move_text" in self._defined:
            texts = {self._examiner.move_text(state, move) for move in legal}
            are_words = len(texts) == len(legal) and all(text.split() == [text] for text in texts)
            problem = "must give each move a text of its own, with no space"
            self._expect(are_words, "move_text", problem)
        if "diagram" in self._defined:
            is_text = isinstance(self._ask("diagram", state), str)
            self._expect(is_text, "diagram", "must return a string")
        if "remark" in self._defined:
            is_text = isinstance(self._ask("remark", state), str | None)
            self._expect(is_text, "remark", "must return a string or None")
        if "position_text" in self._defined:
            read = self._rules.read_position(self._ask("position_text", state))
            is_same = hasattr(read, "dtype") and set(self._examiner.legal_moves(read)) == set(legal)
            self._expect(is_same, "read_position", "does not restore what position_text wrote")

    def _check_picture(self, state: State, legal: list[int]) -> None:
        rows = self._ask("picture", state)
        are_rows = np.iterable(rows) and not isinstance(rows, str) and all(map(np.iterable, rows))
        problem = "must return a list of rows, each a text or a list, or sb.Hexagons or sb.Graph"
        self._expect(are_rows or isinstance(rows, Board), "picture", problem)
        board = board_of(rows)
        for move in legal if "click" in self._defined else ():
            click = self._rules.click(state, move)
            problem = f"must return a cell (row, column) of the picture, two or None, not {click}"
            self._expect(board.clicked(click) is not None, "click", problem)


def after_the_moves(mistake: GameError, game: PlayedGame) -> GameError:
    """Return the mistake with the moves that have led to it."""
    if not game.texts:
        return mistake
    cause, *source = str(mistake).split("\n")
    origin = "" if game.is_from_the_start else ", from a position other than the start"
    when = f"{cause.rstrip('.')}. That is after the moves {spelt(game.texts)}{origin}."
    return GameError("\n".join([when, *source]))
