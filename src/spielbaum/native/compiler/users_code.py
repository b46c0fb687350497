"""Make kernels of the user's code that a search reaches: a game's methods, or the search itself."""

import functools
from collections import Counter
from collections.abc import Iterable
from typing import Any

from spielbaum.native.compiler import bridge
from spielbaum.native.compiler.copying import Copier
from spielbaum.native.compiler.game_type import GameType
from spielbaum.native.compiler.methods import routines_of, survey_of
from spielbaum.native.exact.builder import Manner
from spielbaum.native.exact.games import BoundGame
from spielbaum.native.exact.routine import Routine, type_of
from spielbaum.native.exact.types import UnsupportedError
from spielbaum.native.fingerprint import Fingerprint
from spielbaum.native.marks import is_exact
from spielbaum.native.mistakes import CannotCompileError, Obstacle
from spielbaum.native.results import as_it_is
from spielbaum.support.errors import SpielbaumError


def kernel_for(
    search: Any,
    fingerprint: Fingerprint,
    game: GameType,
    arguments: tuple[Any, ...],
    levels: Counter[int],
) -> Any:
    """Return what stands for the search, or raise with all that keeps it from being compiled."""
    try:
        return _kernel_for(search, fingerprint, game, arguments, levels)
    except (CannotCompileError, SpielbaumError, MemoryError):
        raise
    except Exception as error:  # Plain Python can still give the user an answer.
        advice = f"The compiler has failed with {error!r:.80}. Please report that."
        raise CannotCompileError([_at_first_function(fingerprint, advice)]) from error


def _kernel_for(
    search: Any,
    fingerprint: Fingerprint,
    game: GameType,
    arguments: tuple[Any, ...],
    levels: Counter[int],
) -> Any:
    methods = routines_of(fingerprint, levels)
    if obstacles := [each for routine in methods.values() for each in routine.obstacles]:
        raise _refusal(obstacles, survey_of(fingerprint), fingerprint)
    callers = {name: bridge.method_calling(each) for name, each in methods.items()}
    copier = Copier(fingerprint, callers)
    if not is_exact(search):
        return copier.translate(search)
    try:
        parameters = [BoundGame(fingerprint).type, *map(type_of, arguments)]
    except UnsupportedError as error:
        raise CannotCompileError([_at_first_function(fingerprint, str(error))]) from None
    calls = bridge.KernelCalls(game, copier.translate)
    compiled = functools.partial(Routine, search, parameters, as_it_is, levels, call_kernel=calls)
    routine = compiled()
    if routine.obstacles:
        survey = compiled(manner=Manner(is_a_survey=True))
        raise _refusal(routine.obstacles, survey.obstacles, fingerprint)
    return bridge.search_calling(routine)


def _refusal(
    met: Iterable[Obstacle], surveyed: Iterable[Obstacle], fingerprint: Fingerprint
) -> CannotCompileError:
    """Return the error that names each obstacle once, at a line of the user's."""
    files = fingerprint.users_files
    placed = {
        each if each.file in files else _at_first_function(fingerprint, each.advice) for each in met
    }
    return CannotCompileError(sorted(placed.union(each for each in surveyed if each.file in files)))


def _at_first_function(fingerprint: Fingerprint, advice: str) -> Obstacle:
    """Blame `start` if it is the user's, since our own code can only have failed on the state."""
    start: Any = getattr(type(fingerprint.game.original), "start", None)
    is_users = is_exact(start) and start.__code__.co_filename in fingerprint.users_files
    code = (start if is_users else fingerprint.users_functions[0]).__code__
    return Obstacle(code.co_filename, code.co_firstlineno, advice)
