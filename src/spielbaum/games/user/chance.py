"""Find out from a user's code whether a game has chance, and whether it rolls dice by itself."""

import inspect
import linecache
import random
from collections.abc import Iterator
from types import FunctionType
from typing import Any

import numpy as np

from spielbaum.core.protocol import CHANCE, NO_MOVE
from spielbaum.native import clone, new_rng
from spielbaum.native.fingerprint import names_in
from spielbaum.native.marks import is_compilable, is_ours
from spielbaum.support.errors import GameError, OutgrownError

ADVICE = (
    "For dice or cards, let `to_move` return sb.CHANCE, and list the outcomes in `moves`. "
    "Spielbaum then rolls them"
)
_PROBED_MOVES = 200


def has_chance(rules: Any) -> bool:
    """Tell whether `to_move` may give `CHANCE`.

    The game must name it, since a bare -1 is more often a mistaken number for the second side.
    """
    functions = list(_functions_behind(rules.definition, "start", "play", "to_move"))
    if rules.defines("odds") or any("CHANCE" in names_in(each.__code__) for each in functions):
        return True
    return any("CHANCE" in _source_of(each) for each in functions) and _meets_chance(rules)


def _meets_chance(rules: Any) -> bool:
    rng = new_rng(0)
    try:
        state = clone(rules.start())
        for _ in range(_PROBED_MOVES):
            if (move := rules.random_move(state, rng)) == NO_MOVE:
                break
            if rules.to_move(state) == CHANCE:
                return True
            rules.play(state, move)
    except (GameError, OutgrownError, AttributeError, IndexError, TypeError):
        pass  # An inspection will say what is wrong.
    return False


def function_that_rolls(definition: Any) -> FunctionType | None:
    """Return a function behind `moves` or `play` that draws from a generator with no seed."""
    for function in _functions_behind(definition, "moves", "play"):
        names = names_in(function.__code__)
        used = [function.__globals__.get(name) for name in names]
        is_seeded = not {"Random", "RandomState", "default_rng", "seed"}.isdisjoint(names)
        uses_numpy = "random" in names and any(each is np for each in used)
        if not is_seeded and (uses_numpy or any(map(_is_of_the_random_module, used))):
            return function
    return None


def _is_of_the_random_module(value: object) -> bool:
    return value is random or isinstance(getattr(value, "__self__", None), random.Random)


def _functions_behind(definition: Any, *members: str) -> Iterator[FunctionType]:
    """Yield these methods, and the user's methods and functions that they name."""
    waiting = [inspect.getattr_static(definition, name, None) for name in members]
    seen = set()
    while waiting:
        function = waiting.pop()
        if is_compilable(function) and not is_ours(function) and function not in seen:
            seen.add(function)
            yield function
            for name in names_in(function.__code__):
                waiting.append(inspect.getattr_static(definition, name, None))
                waiting.append(function.__globals__.get(name))


def _source_of(function: FunctionType) -> str:
    loaded = function.__globals__.get("__source__")
    return str(loaded or linecache.getlines(function.__code__.co_filename))
