"""Compile a game's methods, and try each against plain Python before any search relies on it."""

import copy
import time
from collections import Counter
from collections.abc import Iterator
from types import FunctionType
from typing import Any, NamedTuple

import numpy as np

from spielbaum.native import words
from spielbaum.native.context import borrowed_context
from spielbaum.native.exact.builder import Manner
from spielbaum.native.exact.games import OwnGame
from spielbaum.native.exact.routine import Routine, type_of
from spielbaum.native.exact.standalone import executable_of
from spielbaum.native.faults import ADVICE, Cause, cause_of, locate, widen
from spielbaum.native.fingerprint import Fingerprint, layout_of
from spielbaum.native.marks import is_exact
from spielbaum.native.memory import clone
from spielbaum.native.mistakes import Obstacle, miscompiled
from spielbaum.support.errors import SpielbaumError

_SECONDS = 0.1  # For one method's calls in plain Python.
_RAISED = "raised"
_tried: dict[object, Routine] = {}
_surveyed: dict[object, list[Obstacle]] = {}


class _Call(NamedTuple):
    """A call of a method, and what plain Python has made of it."""

    arguments: tuple[Any, ...]
    outcome: object


def routines_of(fingerprint: Fingerprint, levels: Counter[int]) -> dict[str, Routine]:
    """Return the user's methods that a kernel may call, with these places widened once more."""
    return {
        name: _Trial(name, function, fingerprint).routine(levels)
        for name, function in fingerprint.members.items()
        if is_exact(function) and fingerprint.game.signature(name)
    }


def survey_of(fingerprint: Fingerprint) -> list[Obstacle]:
    """Return the obstacles in all the game's methods, also those that lie behind others."""
    game = fingerprint.game
    trials = (_Trial(name, game.member(name), fingerprint) for name in game.compiled_methods())
    return [obstacle for trial in trials for obstacle in trial.survey()]


class _Trial:
    """The compiling and trying of one method."""

    def __init__(self, name: str, function: FunctionType, whole: Fingerprint) -> None:
        signature = whole.game.signature(name)
        assert signature is not None
        self._name = name
        self._function = function
        self._signature = signature
        self._game = whole.game
        self._fingerprint = part = whole.of_users_method(function)
        self._manner = Manner(takes_any_order=whole.game.sorts_its_moves)
        layout = layout_of(signature.arguments)
        self._key = name, part.digest, part.users_files, layout, signature.convert, self._manner

    def routine(self, levels: Counter[int]) -> Routine:
        """Return the routine that has passed the trial, with these places widened once more."""
        if self._key not in _tried:
            _tried[self._key] = self._tried_routine()
        tried = _tried[self._key]
        return self._compiled(tried.levels + levels) if levels else tried

    def survey(self) -> list[Obstacle]:
        if self._key not in _surveyed:
            _surveyed[self._key] = self._compiled(Counter(), is_a_survey=True).obstacles
        return _surveyed[self._key]

    def _compiled(self, levels: Counter[int], is_a_survey: bool = False) -> Routine:
        arguments, convert = self._signature
        parameters = [OwnGame(self._fingerprint).type, *map(type_of, arguments)]
        manner = self._manner._replace(is_a_survey=is_a_survey)
        routine = Routine(self._function, parameters, convert, levels, self._name, manner=manner)
        routine.data_names = self._fingerprint.own_data_names
        return routine

    def _tried_routine(self) -> Routine:
        """Widen its integers until the calls of a few short games fit them."""
        levels = Counter[int]()
        routine = self._compiled(levels)
        calls = [] if routine.obstacles else list(self._plain_calls())
        while not routine.obstacles:
            faults = self._faults_in(routine, calls)
            if routine.obstacles or not widen(levels, faults):
                break
            routine = self._compiled(levels)
        return routine

    def _plain_calls(self) -> Iterator[_Call]:
        """Yield as many sample calls as plain Python does in a short time."""
        samples = list(self._game.sample_calls(self._name))
        end = time.thread_time() + _SECONDS
        for arguments in samples:
            copies = _copies(arguments)
            try:
                result = getattr(self._game, self._name)(*copies)
                yield _Call(arguments, _outcome(result, copies))
            except SpielbaumError:
                yield _Call(arguments, _RAISED)
            if time.thread_time() > end:
                return

    def _faults_in(self, routine: Routine, calls: list[_Call]) -> set[int]:
        """Return the faults of calls that plain Python can do. A difference is an obstacle."""
        data = [words.Words(self._game.member(name)) for name in routine.data_names]
        executable = executable_of(routine)
        # A playout draws from the moves as they come, so with a set's order it takes another way.
        may_differ = routine.has_any_order and self._name == "play_at_random"
        faults = set()
        for arguments, expected in calls:
            copies = _copies(arguments)
            room = words.result_row()
            given = words.Words((*(each.address for each in data), *copies))
            with borrowed_context() as context:
                fault = executable.call(context.address, given.address, room.ctypes.data)
            if not (fault or may_differ) and _outcome(words.result_in(room), copies) != expected:
                routine.obstacles = [miscompiled(self._function)]
            elif fault and cause_of(fault) is Cause.CHANGED_CONSTANT:
                routine.obstacles = [self._located(fault)]
            elif fault and expected is not _RAISED:
                faults.add(fault)
        executable.close()
        return faults

    def _located(self, fault: int) -> Obstacle:
        return locate(fault, self._fingerprint.users_functions, ADVICE[cause_of(fault)])


def _copies(arguments: tuple[Any, ...]) -> list[Any]:
    return list(map(_copy, arguments))


def _copy(argument: Any) -> Any:
    copier: Any = clone if isinstance(argument, np.void) else copy.copy
    return copier(argument)


def _outcome(result: object, arguments: list[Any]) -> object:
    """Return what two calls must agree on: the result, and the bytes of their arguments."""
    return repr(result), [each.tobytes() for each in arguments if not isinstance(each, int)]
