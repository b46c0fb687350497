"""A user's rules as the rest of Spielbaum uses them: guarded, and with their mistakes explained."""

import functools
import inspect
import threading
from collections import OrderedDict
from collections.abc import Collection, Sequence
from pathlib import Path
from types import FunctionType, MethodType
from typing import Any

import numpy as np

from spielbaum.core.protocol import MOVE, NO_MOVE, State
from spielbaum.games.user import guards
from spielbaum.games.user.inspection import ARGUMENTS, NEW_METHODS, SIZES, Inspection, minimises
from spielbaum.games.user.loading import explained
from spielbaum.games.user.watchdog import watched
from spielbaum.native import MISSING, OWN, PlainGame, clone, new_rng
from spielbaum.support.errors import GameError, OutgrownError

FRACTION_SCALE = 10**6  # Scores with fractions are compared to six decimal places.
_GUARDED = (
    *("moves", "play", "to_move", "result", "score", "bound", "weight", "features"),
    *("random_move", "playout_move", "dominant"),
)
_MOST_ROOTS = 64


@functools.cache
def _with_lasting_properties(definition: Any) -> Any:
    """A property may read a file or work out a table, which must not happen at every move."""
    properties = inspect.getmembers(definition, lambda each: isinstance(each, property))
    lasting = {name: functools.cached_property(each.fget) for name, each in properties}
    return type(definition.__name__, (definition,), lasting)


class UnguardedRules(PlainGame):
    """The user's own members in plain Python. An exception in them becomes a short message."""

    def __init__(self, definition: Any, options: Sequence[Any], files: Collection[str]) -> None:
        super().__init__(_with_lasting_properties(definition)(*options))
        self.definition, self._files = definition, files

    def defines(self, name: str) -> bool:
        found = getattr(self.definition, name, MISSING)
        if name in NEW_METHODS:  # A game that is older than these may mean something else by them.
            is_method = isinstance(found, FunctionType)
            return is_method and found.__code__.co_argcount == 1 + len(NEW_METHODS[name].split())
        return found is not MISSING

    def member(self, name: str) -> Any:
        with explained(self._files):
            if isinstance(getattr(self.definition, name, None), property):
                return getattr(self.original, name)  # So that an AttributeError in it shows.
            return super().member(name)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        method = super().__getattr__(name)
        if isinstance(getattr(self.definition, name, None), FunctionType):
            is_quick = name not in ("start", "read_position")
            setattr(self, name, explained(self._files)(watched(method) if is_quick else method))
        return getattr(self, name)


class UserRules(PlainGame):
    def __init__(self, own: UnguardedRules, file: str, handicap: int | None = None) -> None:
        """With a `handicap`, side 0 wins only by a `margin` of more than that."""
        super().__init__(own.original)
        self.unguarded, self._file = own, file
        self._threads = threading.local()
        self._roots: OrderedDict[bytes, tuple[State, Sequence[int]]] = OrderedDict()
        self._has_data = any(isinstance(each, str | Path | np.ndarray) for each in own.original)
        Inspection(own, file)  # It checks that the members are there.
        self._start = own.start()
        self._members = self._guards(handicap)

    def defines(self, name: str) -> bool:
        return name == "key" or self.unguarded.defines(name)

    def member(self, name: str) -> Any:
        if name == "guard_trail":
            if not hasattr(self._threads, "trail"):
                self._threads.trail = guards.new_trail(self._start)
            return self._threads.trail
        if name not in self._members:
            is_behind = name.startswith(OWN) and name.removeprefix(OWN) in self._members
            value = self.unguarded.member(name.removeprefix(OWN) if is_behind else name)
            self._members[name] = _as_data(value) if self._is_data(name, value) else value
        return self._members[name]

    def is_data(self, name: str) -> bool:
        return name in ("guard_trail", "guard_handicap") or self._is_data(name, self.member(name))

    def _is_data(self, name: str, value: object) -> bool:
        """Texts and arrays among the options are, and so are the properties of such a game."""
        if name in self.original._fields:
            return isinstance(value, str | np.ndarray)
        is_property = isinstance(
            getattr(type(self.original), name, None), functools.cached_property
        )
        can_be = isinstance(value, int | float | str | np.number | np.ndarray)
        return self._has_data and is_property and can_be and name not in SIZES

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        value = self.member(name)
        if name == "guard_trail":
            return value  # Each thread has its own.
        if hasattr(value, "is_kernel"):
            value = MethodType(value, self)
        elif value is MISSING or isinstance(value, FunctionType):
            value = getattr(self.unguarded, name.removeprefix(OWN))
        setattr(self, name, value)
        return value

    def _guards(self, handicap: int | None) -> dict[str, Any]:
        own = self.unguarded
        found = {name: vars(guards)[name] for name in _GUARDED if own.defines(name)}
        found |= {"copy": guards.copy, "is_users": True}
        if own.defines("is_over"):
            found["moves"] = guards.moves_until_over
        if not own.defines("key"):
            found["key"] = guards.key_of_bytes
        if handicap is not None:
            found |= {"result": guards.result_with_handicap, "guard_handicap": handicap}
        if own.defines("to_move"):
            return found | {"guard_move_range": 2**31}
        has_fractions = self._has_fractions()
        return found | {
            "guard_move_range": own.move_range,
            "guard_merit": guards.fraction_merit if has_fractions else guards.whole_merit,
            "merit_scale": (FRACTION_SCALE if has_fractions else 1) * (-1 if minimises(own) else 1),
        }

    def _has_fractions(self) -> bool:
        """Whether `score` says so, or gives a float at either end of a random game."""
        own, state, rng = self.unguarded, clone(self._start), new_rng(0)
        if own.original.score.__annotations__.get("return") in (float, "float"):
            return True
        try:
            for _ in range(own.max_length):
                if (move := own.random_move(state, rng)) == NO_MOVE:
                    break
                own.play(state, move)
            return any(
                isinstance(own.score(each), float | np.floating) for each in (self._start, state)
            )
        except (GameError, OutgrownError, IndexError, TypeError):
            return False  # An inspection will say what is wrong.

    def example_arguments(self, name: str) -> tuple[Any, ...] | None:
        if name not in ARGUMENTS:
            return None
        out = np.zeros(1, np.int64 if name in ("features", "local_patterns") else MOVE)
        known = {"out": out, "move": 0, "side": 0, "rng": new_rng(0)}
        return tuple(known.get(each, self._start) for each in ARGUMENTS[name].split(", "))

    def note_root(self, state: State, origin: State, line: Sequence[int]) -> None:
        """A search may be about to begin at this state, to which `line` leads from `origin`."""
        self._roots[state.tobytes()] = origin, line
        while len(self._roots) > _MOST_ROOTS:
            self._roots.popitem(last=False)

    def explain(self, mistake: GameError) -> GameError:
        trail = self.member("guard_trail")
        root = clone(trail.root if trail.length else self._start)
        origin, before = self._roots.get(root.tobytes(), (root, ()))
        return self.explain_line(mistake, origin, [*before, *trail.line[: trail.length].tolist()])

    def explain_line(self, mistake: GameError, origin: State, line: Sequence[int]) -> GameError:
        """Replay the moves in plain Python, which shows the line at fault and the values there."""
        try:
            Inspection(self.unguarded, self._file).replay(origin, line)
        except GameError as found:
            return found
        is_from_a_guard = str(mistake).startswith(("`", "A `"))
        return GameError(f"{self._file}: {mistake}") if is_from_a_guard else mistake


def _as_data(value: Any) -> Any:
    if not isinstance(value, np.ndarray):
        return value
    constant = np.ascontiguousarray(value).view()
    constant.flags.writeable = False
    return constant
