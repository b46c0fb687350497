"""Test rules against the protocol by playing games in plain Python."""

import difflib
import inspect
import math
import numbers
import random
import time
import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np

from spielbaum.core.protocol import MOVE, NO_MOVE, State
from spielbaum.games.user import network_inputs
from spielbaum.games.user.picture import Grid, cells_of
from spielbaum.native import copies, mistake_at, new_rng
from spielbaum.support.errors import GameError, OutgrownError

# Each method's arguments after `self`.
_SHARED = {"start": "", "moves": "state, out", "play": "state, move"}
_PUZZLE = {"score": "state"}
_TWO_PLAYER = dict.fromkeys(("to_move", "result"), "state")
_OPTIONAL = {
    **dict.fromkeys(("evaluate", "material", "is_over", "is_unsettled", "canonical_key"), "state"),
    **dict.fromkeys(("key", "family", "diagram", "position_text"), "state"),
    **dict.fromkeys(("move_text", "dominant", "weight"), "state, move"),
    **dict.fromkeys(("random_move", "playout_move"), "state, rng"),
    "copy": "target, source",
    "features": "state, out",
    "hope": "state, side",
    "search_key": "state",
    "read_position": "text",
}
NEW_METHODS = {
    **dict.fromkeys(("bound", "margin", "picture"), "state"),
    "click": "state, move",
    "local_patterns": "state, out",
}
ARGUMENTS = _SHARED | _PUZZLE | _TWO_PLAYER | _OPTIONAL | NEW_METHODS
_CONSTANTS = {
    "max_moves": range(1, 2**14 + 1),
    "max_length": range(1, 2**16 + 1),
    "move_range": range(1, 2**24 + 1),
    "decisive_lead": range(1, 20_001),
    "playout_length": range(10**6 + 1),
    "feature_heads": range(1, 257),
    "pattern_regions": range(1, 64),
}
SIZES = {*_CONSTANTS, *network_inputs.FEATURE_SIZES, *network_inputs.PATTERN_SIZES}
_OTHER_MEMBERS = {
    "feature_symmetries",
    "pattern_traits",
    "pattern_symmetries",
    "minimise",
    "minimize",
    "sides",
}
_MOST_SHOWN = 300  # Moves in a message.
Policy = Callable[[list[int]], int | None]


def minimises(rules: Any) -> bool:
    return any(getattr(rules, name, None) is True for name in ("minimise", "minimize"))


class _Watched:
    """A state that refuses a fraction where NumPy would silently cut it off."""

    def __init__(self, state: State) -> None:
        vars(self)["_state"] = state

    def __getattr__(self, name: str) -> Any:
        return getattr(self._state, name)

    def __setattr__(self, name: str, value: Any) -> None:
        is_whole = name in self._state.dtype.names and self._state.dtype[name].kind in "iu"
        if is_whole and isinstance(value, float) and not value.is_integer():
            raise TypeError(f"{name} holds whole numbers, not {value}. Start it as 0.0 instead.")
        setattr(self._state, name, value)

    __getitem__, __setitem__ = __getattr__, __setattr__


class Inspection:
    def __init__(self, rules: Any, file: str) -> None:
        self._rules, self._file = rules, file
        self._definition = getattr(rules, "definition", type(rules.original))
        self._is_two_player = rules.defines("to_move") or rules.defines("result")
        self._line: list[int] = []
        self._texts: list[str] = []
        self._from_start = True
        self._first_by_key: dict[int, Any] = {}
        self._unkeyed: set[str] = set()  # The fields in which states of one key have differed.
        self._bound = math.inf
        self._by_key: dict[int, tuple[object, ...]] = {}
        self._rng = new_rng(0)
        self._movers: set[int] = set()
        self._results: Counter[int] = Counter()
        self._hopeless: set[int] = set()  # The sides that `hope` has ruled out in this game.
        self._check_members()

    def play_games(self, moves: int, seconds: float = math.inf) -> list[list[int]]:
        """Check about this many positions of random games, and return those games."""
        games, end = list[list[int]](), time.thread_time() + seconds
        while moves > 0:
            policy = random.Random(len(games)).choice
            for _ in self._play(self._rules.start(), policy):
                moves = moves - 1 if time.thread_time() < end else 0
                if moves == 0:
                    break
            games.append(self._line)
        return games

    def play_extremes(self, moves: int) -> list[list[int]]:
        """Check the games of always the first and always the last move, which chance misses."""
        games, results = [], self._results.copy()
        for policy in (min, max):
            for _ in zip(range(moves), self._play(self._rules.start(), policy), strict=False):
                pass
            games.append(self._line)
        self._results = results
        return games

    def replay(self, origin: State, line: Sequence[int]) -> None:
        """Check the positions along a line, as far as it is legal."""
        waiting = iter(line)
        self._from_start = origin.tobytes() == self._rules.start().tobytes()
        for _ in self._play(origin, lambda legal: next(waiting, None)):
            pass

    def remarks(self) -> list[str]:
        """What is allowed, but may not be meant."""
        kind = self._definition
        required = _SHARED | (_TWO_PLAYER if self._is_two_player else _PUZZLE)
        optional = {*_OPTIONAL, *NEW_METHODS, *SIZES, *_OTHER_MEMBERS} - required.keys()
        found = set(filter(self._rules.defines, optional))
        remarks = [f"Optional members: {', '.join(sorted(found)) or 'none'}."]
        for name in sorted(vars(kind).keys() - {*optional, *required, *kind._fields}):
            for meant in difflib.get_close_matches(name, optional - found - {"minimize"}, 1, 0.76):
                remarks.append(f"Is `{name}` meant to be `{meant}`?")
            if type(vars(kind)[name]) in (int, float, bool) and not name.startswith("_"):
                remarks.append(f"`{name}` is no option, since it has no type: `{name}: int = …`.")
        if self._unkeyed:
            remarks.append(
                f"Warning: different positions share a key. They differ in "
                f"{', '.join(sorted(self._unkeyed))}. If that matters to the rest of the game, "
                "searches will go wrong. Without a `key`, one is made of the whole state."
            )
        return remarks + (list(self._remarks_on_results()) if self._is_two_player else [])

    def _remarks_on_results(self) -> Iterator[str]:
        won, drawn, lost = (self._results[result] for result in (1, 0, -1))
        yield f"In random games side 0 won {won}, side 1 won {lost}, and {drawn} were drawn."
        if len(self._movers) == 1:
            yield f"Only side {min(self._movers)} ever moves. Does `play` change the side?"
        elif self._results.total() >= 10 and not (won and lost):
            yield "A side never won. Is `result` 1 if side 0 has won, and -1 if side 1 has?"

    def _play(self, origin: State, policy: Policy) -> Iterator[None]:
        """Yield at each position that has passed."""
        state, self._line, self._texts = copies(origin, 1)[0], [], []
        self._hopeless, self._bound = set(), math.inf
        while True:
            with self._naming_the_moves():
                legal = self._check_position(state)
                if not legal and self._is_two_player:
                    self._results[int(self._rules.result(state))] += 1
            yield
            move = policy(legal) if legal else None
            if move is None or move not in legal:
                return
            try:
                with self._naming_the_moves():
                    self._check_move(state, move)
            except OutgrownError:
                return

    @contextmanager
    def _naming_the_moves(self) -> Iterator[None]:
        try:
            with warnings.catch_warnings(action="error", category=RuntimeWarning):
                yield
        except GameError as error:
            if not self._texts:
                raise
            first, *source = str(error).split("\n")
            moves = "… " * (len(self._texts) > _MOST_SHOWN) + " ".join(self._texts[-_MOST_SHOWN:])
            origin = "" if self._from_start else ", from a position other than the start"
            when = f"{first.rstrip('.')}. That is after the moves {moves}{origin}."
            raise GameError("\n".join([when, *source])) from error

    def _check_move(self, state: State, move: int) -> None:
        rules, before, twin = self._rules, state.tobytes(), copies(self._start, 1)[0]
        rules.copy(twin, state)
        self._texts.append(
            str(rules.move_text(state, move) if rules.defines("move_text") else move)
        )
        returned = rules.play(state, move)
        self._line.append(move)
        self._expect(returned is None, "play", "must change the state in place, and return None")
        self._expect(state.tobytes() != before, "play", "left the state as it was")
        rules.play(_Watched(twin), move)
        if twin.tobytes() != state.tobytes():
            same = self._legal(twin) == self._legal(state)
            self._expect(same, "play", "must depend only on the state")

    def _check_members(self) -> None:
        rules, required = self._rules, _SHARED | (_TWO_PLAYER if self._is_two_player else _PUZZLE)
        for name, arguments in (_OPTIONAL | required).items():
            wanted = f"{name}({', '.join(filter(None, ['self', arguments]))})"
            if rules.defines(name):
                method = getattr(self._definition, name)
                is_method = inspect.isfunction(method)
                count = len(inspect.signature(method).parameters) - 1 if is_method else -1
                self._expect(count == len(arguments.split()), name, f"must be a method {wanted}")
            elif name in required:
                kind = (
                    "A two-player game"
                    if self._is_two_player
                    else "A puzzle, which has no to_move,"
                )
                raise GameError(f"{self._file}: {kind} needs a method {wanted}.")
        self._start = rules.start()  # If it refuses the options, that explains most.
        is_record = isinstance(self._start, np.record)
        self._expect(is_record, "start", "must return spielbaum.record(...)")
        constants = _CONSTANTS | network_inputs.sizes_needed(rules)
        for name, allowed in constants.items():
            fine = type(getattr(rules, name, None)) is int and getattr(rules, name) in allowed
            self._expect(
                fine, name, f"must be a @property, an int from {allowed[0]} to {allowed[-1]:,}"
            )
        paired = rules.defines("position_text") == rules.defines("read_position")
        self._expect(paired, "position_text", "and read_position need each other")
        sides = getattr(rules.original, "sides", ("a", "b"))
        named = isinstance(sides, tuple) and [type(side) for side in sides] == [str, str]
        self._expect(named, "sides", "must be a tuple of two names")
        for name, fine, demand in network_inputs.table_checks(rules):
            self._expect(fine, name, demand)

    def _legal(self, state: State) -> list[int]:
        out = np.full(self._rules.max_moves, NO_MOVE, MOVE)
        count = self._whole("moves", range(len(out) + 1), state, out)
        return [int(move) for move in out[:count]]

    def _check_position(self, state: State) -> list[int]:
        rules, legal = self._rules, self._legal(state)
        self._expect(min(legal, default=0) >= 0, "moves", "must fill `out` with numbers from 0")
        self._expect(len(set(legal)) == len(legal), "moves", "lists a move twice")
        for name in filter(rules.defines, ("random_move", "playout_move")):
            move = getattr(rules, name)(state, self._rng)
            self._expect(move in (legal or [NO_MOVE]), name, f"returned {move}, which is not legal")
        if rules.defines("key"):
            self._check_key(state, legal)
        (self._check_two_player if self._is_two_player else self._check_puzzle)(state, legal)
        if rules.defines("move_text"):
            texts = {str(rules.move_text(state, move)) for move in legal}
            fine = len(texts) == len(legal) and all(text.split() == [text] for text in texts)
            self._expect(fine, "move_text", "must give each move a text of its own, with no space")
        if rules.defines("diagram"):
            self._expect(isinstance(rules.diagram(state), str), "diagram", "must return a string")
        if rules.defines("picture"):
            self._check_picture(state, legal)
        if rules.defines("position_text"):
            back = rules.read_position(rules.position_text(state))
            same = hasattr(back, "dtype") and set(self._legal(back)) == set(legal)
            self._expect(same, "read_position", "does not restore what position_text wrote")
        return legal

    def _check_picture(self, state: State, legal: list[int]) -> None:
        rules, rows = self._rules, self._rules.picture(state)
        fine = np.iterable(rows) and not isinstance(rows, str) and all(map(np.iterable, rows))
        self._expect(fine, "picture", "must return a list of rows, each a text or a list")
        grid = Grid(rows)
        for move in legal if rules.defines("click") else ():
            click = rules.click(state, move)
            try:
                cells = cells_of(click)
            except (TypeError, ValueError, LookupError):
                cells = [(-1, -1)]
            fine = all(0 <= row < grid.height and 0 <= column < grid.width for row, column in cells)
            wanted = f"must return a cell (row, column) of the picture, two or None, not {click}"
            self._expect(fine and len(cells) <= 2, "click", wanted)

    def _check_key(self, state: Any, legal: list[int]) -> None:
        rules = self._rules
        facts: tuple[object, ...] = (set(legal),)
        if self._is_two_player:
            facts += (rules.to_move(state) if legal else rules.result(state),)
        key = self._whole("key", range(-(2**63), 2**64), state)
        same = self._by_key.setdefault(key, facts) == facts
        self._expect(same, "key", "is the same for two positions that differ in moves or side")
        first = self._first_by_key.setdefault(key, copies(state, 1)[0])
        names = state.dtype.names or ()
        self._unkeyed |= {each for each in names if not np.array_equal(first[each], state[each])}

    def _check_two_player(self, state: State, legal: list[int]) -> None:
        side = self._whole("to_move", range(2), state)
        self._movers |= {side} if legal else set()
        self._hopeless |= {each for each in (0, 1) if self._rules.hope(state, each) <= 0}
        if self._rules.defines("max_length"):
            self._check_length()
        if legal and self._rules.defines("features"):
            self._check_features(state)
        if legal and self._rules.defines("local_patterns"):
            self._check_patterns(state)
        if not legal:
            winner = {1: 0, -1: 1}.get(self._whole("result", range(-1, 2), state))
            self._expect(winner not in self._hopeless, "hope", "has ruled out the winner")
            if self._rules.defines("margin"):
                margin = self._whole("margin", range(-(10**9), 10**9 + 1), state)
                agrees = np.sign(margin) == self._rules.result(state)
                self._expect(agrees, "margin", f"must have the sign of `result`, unlike {margin}")
        elif self._rules.defines("evaluate"):
            self._whole("evaluate", range(-(2**63), 2**63), state)
        if self._rules.defines("is_over"):
            agrees = bool(self._rules.is_over(state)) == (not legal)
            self._expect(agrees, "is_over", "must be true exactly when there are no moves")

    def _check_features(self, state: State) -> None:
        planes, bits = np.full(self._rules.feature_planes, -1), self._rules.feature_bits
        self._whole("features", range(self._rules.feature_heads), state, planes)
        fine = not (planes >> bits).any()
        self._expect(fine, "features", f"must fill each plane with no more than {bits} bits")

    def _check_patterns(self, state: State) -> None:
        places = self._rules.pattern_regions * self._rules.pattern_places
        found, count = np.full(places, -1), len(self._rules.pattern_traits)
        self._whole("local_patterns", range(self._rules.feature_heads), state, found)
        fine = 0 <= found.min() <= found.max() < count
        self._expect(fine, "local_patterns", f"must give each place a number below {count}")

    def _check_length(self) -> None:
        most = self._rules.max_length
        self._expect(len(self._line) <= most, "moves", f"goes on beyond max_length, {most}")

    def _check_puzzle(self, state: State, legal: list[int]) -> None:
        rules = self._rules
        score = self._asked("score", state)
        fine = isinstance(score, numbers.Real | np.bool_) and abs(float(score)) < 2**62
        self._expect(fine, "score", f"must return a number that fits 62 bits, not {score}")
        if rules.defines("bound"):
            self._check_bound(state, None if legal else score)
        in_range = max(legal, default=0) < rules.move_range
        self._expect(in_range, "moves", f"lists a move of move_range, {rules.move_range}, or more")
        self._check_length()
        for move in legal[:3]:
            self._expect(rules.dominant(state, move) in legal, "dominant", "must be a legal move")
            self._expect(rules.weight(state, move) > 0, "weight", "must be above 0")

    def _check_bound(self, state: State, final_score: float | None) -> None:
        sign, bound = -1 if minimises(self._rules) else 1, self._asked("bound", state)
        self._expect(isinstance(bound, numbers.Real), "bound", f"must return a number, not {bound}")
        self._bound = min(self._bound, sign * float(bound))
        holds = final_score is None or sign * float(final_score) <= self._bound + 1e-6
        self._expect(holds, "bound", f"gave {sign * self._bound:g}, yet the score is {final_score}")

    def _asked(self, name: str, state: State, *more: object) -> Any:
        before = state.tobytes()
        value = getattr(self._rules, name)(state, *more)
        self._expect(state.tobytes() == before, name, "must not change the state")
        return value

    def _whole(self, name: str, allowed: range, state: State, *more: object) -> int:
        value = self._asked(name, state, *more)
        fine = isinstance(value, numbers.Integral | np.bool_) and int(value) in allowed
        span = (
            "that fits 64 bits" if allowed.stop > 2**32 else f"from {allowed[0]} to {allowed[-1]}"
        )
        self._expect(fine, name, f"must return a whole number {span}, not {value}")
        return int(value)

    def _expect(self, fine: bool, name: str, problem: str) -> None:
        if fine:
            return
        code = getattr(getattr(self._definition, name, None), "__code__", None)
        if code is None:
            raise GameError(f"{self._file}: `{name}` {problem}.")
        raise mistake_at(code.co_filename, code.co_firstlineno, f"`{name}` {problem}.")
