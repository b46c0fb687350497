"""The `interface` of a user's search, as kernels that are compiled into it.

A search may be wrong in any way, and our own games check nothing. So each state remembers its
legal moves, and `play` accepts no others.
"""

import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from spielbaum.core.observation import MOVER, NO_READER, Reader, observer_of
from spielbaum.core.protocol import CHANCE, MOVE, NO_MOVE, TOO_LONG, State
from spielbaum.core.traits import Traits
from spielbaum.native import (
    Array,
    Callback,
    Record,
    blank,
    blanks,
    call_back,
    copy_items,
    copy_record,
    exact_kernel,
    kernel,
    random_below,
    size_of,
    stopped,
    unsigned,
)
from spielbaum.native.fingerprint import Fingerprint, names_in
from spielbaum.searches.budget import UNLIMITED
from spielbaum.searches.puzzle.context import count_playout
from spielbaum.support.errors import OutgrownError, SpielbaumError

GRACE = 1.0  # Seconds that a search has to return, once `running` is false.
_GO_ON, _STOP, _ABANDON = range(3)
_UNLISTED = -1
UNPROVEN = 2  # In the place of a result.
MOST_PLAYED = 64  # After more moves than this, a player begins with a new object.
_LARGE_STATE = 2**15  # Bytes, from which a built-in game's own `copy` is worth using alone.


class AbandonedError(SpielbaumError):
    """This is raised to unwind a search that has not returned in time."""


class Control:
    """The Python side of a running search, which asks it what to do whenever `attention` is set."""

    def __init__(self, game: Any, may_go_on: Callable[[], bool] = lambda: False) -> None:
        self._may_go_on = may_go_on
        self._stopped_at = 0.0
        self._callback = Callback(self._answer)
        self.record = blank(
            attention=(np.uint8, 1),
            is_stopped=np.bool_,
            has_payoffs=np.bool_,
            callback=np.int64,
            late_calls=np.int64,
            nodes=np.int64,
            budget=np.int64,
            rated=np.int64,  # How many moves a player may rate.
            moves=(MOVE, game.max_moves),
            values=(np.float64, game.max_moves),
            results=(np.int8, game.max_moves),
            played_count=np.int64,
            played=(MOVE, MOST_PLAYED),  # The moves since a player's last search.
        )
        self.record.callback = self._callback.address
        self.record.budget = UNLIMITED
        self.record.has_payoffs = not Traits.of(game).is_zero_sum

    def begin_move(self, moves: list[int], played: Sequence[int], budget: int) -> None:
        """Let a player search a position with these legal moves, none of which is rated yet."""
        record = self.record
        record.budget = budget
        record.rated = len(moves)
        record.moves[: len(moves)] = moves
        record.played_count = len(played)
        record.played[: len(played)] = played
        forget_progress(record)

    def _answer(self) -> int:
        if self.record.is_stopped:
            return _STOP if time.monotonic() - self._stopped_at < GRACE else _ABANDON
        if self._may_go_on():
            return _GO_ON
        self._stopped_at = time.monotonic()
        return _STOP


@kernel
def forget_progress(control: Record) -> None:
    """Give a player's search its whole budget, and take back its ratings and proofs."""
    control.nodes = 0
    control.is_stopped = False
    for place in range(control.rated):
        control.values[place] = np.nan
        control.results[place] = UNPROVEN


def new_root(game: Any, state: State | Array, *, keeps_line: bool) -> Array:
    """Return the memory of a `SearchState` that holds this state, or a row for each of several."""
    layout = blank(
        count=np.int64,  # Of the legal moves, once they are listed.
        drawn=np.int64,  # A move that is legal, since `random_move` has just returned it.
        length=np.int64,  # Of the line from the root, which only a puzzle's states keep.
        position=state.dtype,
        moves=(MOVE, game.max_moves),
        line=(MOVE, game.max_length + 1 if keeps_line else 1),
    )
    memory = blanks(layout, len(state) if isinstance(state, np.ndarray) else 1)
    memory["count"] = _UNLISTED
    memory["drawn"] = NO_MOVE
    memory["position"] = state
    return memory


def as_arguments(options: Iterable[Any]) -> tuple[Any, ...]:
    """Return a search's options as arguments of its machine code, so that none is compiled in."""
    return tuple(str(each) if isinstance(each, Path) else each for each in options)


class SearchState(NamedTuple):
    """A position in a user's search."""

    memory: Array  # It has one record. As an array, it is freed when the search lets go of it.


@kernel
def _is_running(control: Record) -> bool:
    """Return whether the search may go on, and end it by force if it is long overdue."""
    if control.is_stopped:
        control.late_calls += 1
        if control.late_calls % 64 == 0 and call_back(control.callback) == _ABANDON:
            raise AbandonedError
    elif stopped(control.attention) or control.nodes >= control.budget:
        control.is_stopped = call_back(control.callback) != _GO_ON
    return not control.is_stopped


@kernel
def _list_moves(game: Any, slot: Record) -> int:
    if slot.count == _UNLISTED:
        slot.count = game.moves(slot.position, slot.moves)
    return int(slot.count)


@kernel
def _place_of(move: int, moves: Array, count: int) -> int:
    for index in range(count):
        if moves[unsigned(index)] == move:
            return index
    return -1


class SearchGame(NamedTuple):
    """A game's rules as a user's search sees them."""

    game: Any
    control: Record
    reader: Reader

    @exact_kernel
    def moves(self, state: SearchState) -> list[int]:
        slot = state.memory[0]
        moves = [0] * _list_moves(self.game, slot)
        for index in range(len(moves)):
            moves[index] = int(slot.moves[index])
        return moves

    @kernel
    def random_move(self, state: SearchState, rng: Record) -> int:
        slot = state.memory[0]
        slot.drawn = self.game.random_move(slot.position, rng)
        if slot.drawn == NO_MOVE:
            slot.count = 0
        return int(slot.drawn)

    @kernel
    def play(self, state: SearchState, move: int) -> None:
        slot = state.memory[0]
        is_drawn = move == slot.drawn and move != NO_MOVE
        if not is_drawn and _place_of(move, slot.moves, _list_moves(self.game, slot)) < 0:
            raise ValueError("the search has played a move that is not legal in that state")
        self.control.nodes += 1
        _is_running(self.control)
        if len(slot.line) > 1:
            if slot.length == len(slot.line) - 1:
                raise OutgrownError(TOO_LONG)
            slot.line[unsigned(slot.length)] = move
            slot.length += 1
        slot.count = _UNLISTED
        slot.drawn = NO_MOVE
        self.game.play(slot.position, int(move))

    @exact_kernel
    def copy(self, state: SearchState) -> SearchState:
        memory = np.empty_like(state.memory)
        _copy(self.game, memory[0], state.memory[0])
        return SearchState(memory)

    @exact_kernel
    def after(self, state: SearchState, move: int) -> SearchState:
        child = self.copy(state)
        self.play(child, move)
        return child

    @kernel
    def is_over(self, state: SearchState) -> bool:
        return _list_moves(self.game, state.memory[0]) == 0

    @kernel
    def key(self, state: SearchState) -> int:
        return int(self.game.key(state.memory[0].position))

    @exact_kernel
    def observation(self, state: SearchState) -> Array:
        out = np.zeros(self.reader.length, np.float32)
        _observe(self.game, self.reader, state.memory[0], out)
        return out.astype(np.float64)

    @kernel
    def evaluate(self, state: SearchState) -> int:
        return int(self.game.evaluate(state.memory[0].position))

    @kernel
    def to_move(self, state: SearchState) -> int:
        return int(self.game.to_move(state.memory[0].position))

    @kernel
    def result(self, state: SearchState) -> int:
        if not self.is_over(state):
            raise ValueError("the search has asked for the result of a game that is not over")
        if self.control.has_payoffs:
            raise ValueError("this game has no result. Ask for game.payoffs(state), or use mcts")
        return int(self.game.result(state.memory[0].position))

    @exact_kernel
    def payoffs(self, state: SearchState) -> list[float]:
        if not self.is_over(state):
            raise ValueError("the search has asked for the payoffs of a game that is not over")
        out = np.zeros(self.game.side_count)
        _write_payoffs(self.game, state.memory[0], out)
        return [float(each) for each in out]

    @kernel
    def odds(self, state: SearchState, move: int) -> float:
        slot = state.memory[0]
        is_legal = _place_of(move, slot.moves, _list_moves(self.game, slot)) >= 0
        if not is_legal or self.game.to_move(slot.position) != CHANCE:
            raise ValueError("`odds` takes an outcome of chance")
        return float(self.game.odds(slot.position, move))

    @kernel
    def view(self, state: SearchState, side: int) -> int:
        if not 0 <= side < self.game.side_count:
            raise ValueError("`view` takes a side's number")
        return int(self.game.view_key(state.memory[0].position, side))

    @kernel
    def score(self, state: SearchState) -> float:
        return float(self.game.score(state.memory[0].position) / abs(self.game.merit_scale))


@kernel
def _write_payoffs(game: Any, slot: Record, out: Array) -> None:
    game.write_payoffs(slot.position, out)


@kernel
def _observe(game: Any, reader: Reader, slot: Record, out: Array) -> None:
    reader.fill(game, slot.position, MOVER, out)


def reader_for(definition: type, rules: Any) -> Reader:
    """Return the reader of observations only for a search that uses it, since it is compiled."""
    functions = Fingerprint(definition, rules).users_functions
    observes = any("observation" in names_in(each.__code__) for each in functions)
    return observer_of(rules).reader if observes else NO_READER


@kernel
def _copy(game: Any, target: Record, source: Record) -> None:
    target.count = source.count
    target.drawn = source.drawn
    target.length = source.length
    copy_items(target.moves, source.moves, max(source.count, 0))
    copy_items(target.line, source.line, source.length)
    if game.is_users or size_of(source.position) < _LARGE_STATE:  # Leave no byte undefined.
        copy_record(target.position, source.position)
    game.copy(target.position, source.position)


class PlayerRun(NamedTuple):
    """The `run` that a player is given."""

    rng: Record
    control: Record
    game: SearchGame
    roots: Array  # Where anything is hidden, many states that fit the view.

    @kernel
    def running(self) -> bool:
        return _is_running(self.control)

    @exact_kernel
    def sample(self) -> SearchState:
        index = random_below(self.rng, len(self.roots)) if len(self.roots) > 1 else 0
        return self.game.copy(SearchState(self.roots[index : index + 1]))

    @kernel
    def rate(self, move: int, value: float) -> None:
        place = _place_of(move, self.control.moves, self.control.rated)
        if place < 0:
            raise ValueError("`rate` takes one of the legal moves of the first state")
        self.control.values[place] = value

    @kernel
    def prove(self, move: int, result: int) -> None:
        place = _place_of(move, self.control.moves, self.control.rated)
        if place < 0 or not (result == 1 or result == 0 or result == -1):
            raise ValueError(
                "`prove` takes one of the legal moves of the first state, and 1, 0 or -1"
            )
        self.control.results[place] = result

    @exact_kernel
    def played(self) -> list[int]:
        return [int(move) for move in self.control.played[: self.control.played_count]]


class MethodRun(NamedTuple):
    """The `run` that a puzzle method is given."""

    rng: Record
    game: SearchGame
    context: Any

    @kernel
    def running(self) -> bool:
        return _is_running(self.game.control)

    @kernel
    def report(self, state: SearchState) -> None:
        if not self.game.is_over(state):
            raise ValueError("`report` takes a finished game")
        slot = state.memory[0]
        control = self.game.control
        if not control.is_stopped:
            copy_items(self.context.line, slot.line, slot.length)
            if count_playout(self.game.game, self.context, slot.position, int(slot.length)):
                control.attention[0] = 1
        _is_running(control)
