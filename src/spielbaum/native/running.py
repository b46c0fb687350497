"""Run a kernel that holds a user's code, and take over from it when a guard fails.

A game's method that ends with a fault is called again in plain Python, and the kernel goes on. A
user's search cannot be resumed, so it begins again. If integers were too narrow, both are compiled
anew with wider ones.
"""

import contextlib
import functools
import importlib
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from spielbaum.native import words
from spielbaum.native.context import Context, PlainPythonRaisedError, borrowed_context
from spielbaum.native.entry import Entry, Pair
from spielbaum.native.faults import ADVICE, EXCEPTIONS, Cause, cause_of, locate, widen
from spielbaum.native.fingerprint import CONTEXT, Fingerprint
from spielbaum.native.keeping import KEEPER
from spielbaum.native.marks import is_exact
from spielbaum.native.mistakes import (
    BeginAgainError,
    CannotCompileError,
    Obstacle,
    mistake_at,
    mistake_in,
)
from spielbaum.native.notice import running_partly_plain, running_plain
from spielbaum.native.plain import PlainGame
from spielbaum.support.errors import GameError, SpielbaumError
from spielbaum.support.machine import IN_A_BROWSER

_LOADER = "spielbaum.native.wasm.loading" if IN_A_BROWSER else "spielbaum.native.loading"
_WORTH_COMPILING = 1000  # Calls in plain Python.
_MISTAKES = {
    Cause.ENDLESS_LOOP: "RuntimeError: this loop does not end",
    Cause.RAISED: "an exception",
    **{cause: exception.__name__ for cause, exception in EXCEPTIONS.items()},
}
_reloading = threading.Lock()


@dataclass
class MachineCode:
    """What a process has loaded for one kernel, game and layout of arguments."""

    entry: Entry | None = None
    """With None, the kernel runs as plain Python."""
    obstacles: list[Obstacle] = field(default_factory=list)
    levels: Counter[int] = field(default_factory=Counter)
    """How often each fault has widened it since it was loaded."""
    faults: Counter[int] = field(default_factory=Counter)
    """Those that plain Python has had to make up for."""

    def give_up(self, obstacles: list[Obstacle]) -> None:
        self.entry = None
        self.obstacles = obstacles
        running_plain(obstacles)


class Runner:
    """It loads and runs one kernel for one game, and hands it the game's data."""

    def __init__(
        self, search: Callable[..., Any], game: PlainGame, fingerprint: Fingerprint
    ) -> None:
        self._search = search
        self._game = game
        self.fingerprint = fingerprint
        self._own_data = {
            name: words.Words(game.member(name)) for name in fingerprint.own_data_names
        }

    def load(self, arguments: tuple[Any, ...]) -> MachineCode:
        """Return the machine code for arguments like these, or the obstacles to it."""
        code = MachineCode()
        if self._game.obstacle:
            code.give_up([self._game.obstacle])
        else:
            self._load_into(code, arguments)
        return code

    def pair(self, arguments: tuple[Any, ...]) -> Pair:
        return Pair(self._search, self.fingerprint, self._data(context=0), arguments)

    def _load_into(self, code: MachineCode, arguments: tuple[Any, ...]) -> None:
        try:
            code.entry = importlib.import_module(_LOADER).load(self.pair(arguments), code.levels)
        except CannotCompileError as error:
            code.give_up(error.obstacles)

    def _data(self, context: int) -> tuple[Any, ...]:
        """Return what the kernel is handed of the game, with the address of a context."""
        addresses = {name: each.address for name, each in self._own_data.items()}
        addresses[CONTEXT] = context
        names = self.fingerprint.data_names
        data = [addresses[name] if name in addresses else self._game.member(name) for name in names]
        return tuple(data)

    def run(self, code: MachineCode, arguments: tuple[Any, ...]) -> Any:
        """Run the kernel, and turn an exception in a user's code into a message with its line."""
        try:
            return self._run(code, arguments)
        except GameError as error:
            raise self._game.explain(error) from None
        except (SpielbaumError, MemoryError):
            raise
        except Exception as error:
            if not self.fingerprint.users_files:
                raise
            raise self._game.explain(mistake_in(error, self.fingerprint.users_files)) from error

    def _run(self, code: MachineCode, arguments: tuple[Any, ...]) -> Any:
        if code.faults.total() >= _WORTH_COMPILING:
            self._widen(code, arguments)
        if is_exact(self._search):
            return self._run_search(code, arguments)
        if (entry := code.entry) is None:
            return self._search(self._game, *arguments)
        if not self.fingerprint.needs_context:
            return entry(self._data(context=0), arguments)
        with self._context_for(code) as context:
            return entry(self._data(context.address), arguments)

    def _run_search(self, code: MachineCode, arguments: tuple[Any, ...]) -> Any:
        """Run a user's search until it ends without a fault."""
        while entry := code.entry:
            addresses = tuple(each.address for each in self._own_data.values())
            given = words.Words((addresses, arguments))
            room = words.result_row()
            with self._context_for(code) as context:
                fault = entry(self._data(context.address), (given.row, room))
                message = context.message
            if not fault:
                return words.result_in(room)
            self._require_no_mistake(fault, message)
            code.faults[fault] += 1
            self._widen(code, arguments)
            if code.entry is entry:
                code.give_up([self._located(fault)])
        with np.errstate(over="raise", divide="raise", invalid="raise"):
            return self._search(self._game, *arguments)

    @contextlib.contextmanager
    def _context_for(self, code: MachineCode) -> Iterator[Context]:
        keeper = KEEPER.get()
        lend = keeper.context_for(code.entry).serving if keeper else borrowed_context
        with lend(functools.partial(self._run_method, code)) as context:
            try:
                yield context
            except PlainPythonRaisedError:
                raise context.error from context.error.__cause__

    def _run_method(self, code: MachineCode, name: str, fault: int, row: int) -> None:
        """Do a call of a game's method. `row` has room for its result, and then its arguments."""
        if cause_of(fault) is Cause.CHANGED_CONSTANT:  # Machine code would keep the old value.
            obstacle = self._located(fault)
            self._game.fall_back(obstacle)
            raise BeginAgainError(f"{obstacle}\nThe game needs plain Python. Begin again.")
        signature = self._game.signature(name)
        assert signature is not None
        arguments = words.values_at(row + 8, signature.arguments)
        result = getattr(self._game, name)(*arguments)
        words.put_number(row, result)
        if fault not in code.faults:
            running_partly_plain(self._located(fault))
        code.faults[fault] += 1

    def _require_no_mistake(self, fault: int, message: str) -> None:
        """Raise the error of a search that Python too would have ended with an exception."""
        cause = cause_of(fault)
        if cause is Cause.NO_MEMORY:
            raise MemoryError
        if cause in _MISTAKES:
            raise mistake_at(*self._located(fault, message or _MISTAKES[cause]))

    def _widen(self, code: MachineCode, arguments: tuple[Any, ...]) -> None:
        """Compile the kernel again, if wider types would avoid some of its faults."""
        with _reloading:
            if code.entry and widen(code.levels, set(code.faults)):
                self._load_into(code, arguments)
            code.faults = Counter()

    def _located(self, fault: int, advice: str = "") -> Obstacle:
        advice = advice or ADVICE.get(cause_of(fault), ADVICE[Cause.GUARD])
        return locate(fault, self.fingerprint.users_functions, advice)
