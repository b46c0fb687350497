"""A user's rules as the rest of Spielbaum uses them: guarded, and with their mistakes explained."""

import functools
import inspect
import re
import threading
from collections import OrderedDict
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import FunctionType, MethodType
from typing import Any

import numpy as np

from spielbaum.core.members import Topic
from spielbaum.core.protocol import MEMBERS, MOVE, NO_MOVE, State
from spielbaum.games.user import guards
from spielbaum.games.user.conformance import require_conformance
from spielbaum.games.user.examiner import Examiner
from spielbaum.games.user.inspection import Inspection, after_the_moves
from spielbaum.games.user.loading import explained
from spielbaum.games.user.trail import key_of_bytes, new_trail
from spielbaum.games.user.watchdog import watched
from spielbaum.native import MISSING, OWN, PlainGame, Record, clone, new_rng
from spielbaum.native.mistakes import Obstacle
from spielbaum.support.errors import GameError, OutgrownError

FRACTION_SCALE = 10**6  # Scores with fractions are compared to six decimal places.
_MOST_ROOTS = 64


@functools.cache
def _with_lasting_properties(definition: Any) -> Any:
    """Derive a class that caches its properties, since one may read a file or work out a table."""
    properties = inspect.getmembers(definition, lambda each: isinstance(each, property))
    lasting = {name: functools.cached_property(each.fget) for name, each in properties}
    return type(definition.__name__, (definition,), lasting)


class UnguardedRules(PlainGame):
    """The user's own members in plain Python. An exception in them becomes a short message."""

    def __init__(self, definition: Any, options: Sequence[Any], files: Collection[str]) -> None:
        super().__init__(_with_lasting_properties(definition)(*options))
        self.definition = definition
        self._files = files

    def defines(self, name: str) -> bool:
        return hasattr(self.definition, name)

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

    @functools.cached_property
    def score_has_fractions(self) -> bool:
        """Return whether `score` says so, or gives a float at either end of a random game."""
        if self.original.score.__annotations__.get("return") in (float, "float"):
            return True
        state = clone(self.start())
        rng = new_rng(0)
        try:
            first = self.score(state)
            for _ in range(self.max_length):
                if (move := self.random_move(state, rng)) == NO_MOVE:
                    break
                self.play(state, move)
            last = self.score(state)
        except (GameError, OutgrownError, IndexError, TypeError):
            return False  # An inspection will say what is wrong.
        return any(isinstance(score, float | np.floating) for score in (first, last))


@dataclass(frozen=True, eq=False)
class Variation:
    """A user's rules, and the ways in which `solve` varies them."""

    unguarded: UnguardedRules
    handicap: int | None = None
    """If it is set, side 0 wins only by a `margin` of more than this."""
    distrusted: frozenset[str] = frozenset()
    """The shortcuts that are replaced by their defaults. This compiles nothing anew."""
    trails: list[Record] | None = None
    """If it is a list, searches sample their states, and each thread's trail is added to it."""
    obstacle: Obstacle | None = None
    """If it is set, the rules run as plain Python for this reason."""


class UserRules(PlainGame):
    """A user's rules behind their guards. Kernels reach the user's `moves` as `own_moves`."""

    def __init__(self, variation: Variation, file: str) -> None:
        unguarded = variation.unguarded
        super().__init__(unguarded.original)
        self.unguarded = unguarded
        self.examiner = Examiner(unguarded, file)
        require_conformance(self.examiner)
        self.variation = variation
        self._start = unguarded.start()
        self._threads = threading.local()
        self._roots: OrderedDict[bytes, tuple[State, Sequence[int]]] = OrderedDict()
        self._has_data = any(isinstance(each, str | Path | np.ndarray) for each in self.original)
        self._members = self._guards() | self._constants()
        if variation.obstacle:
            self.fall_back(variation.obstacle)

    def defines(self, name: str) -> bool:
        return name == "key" or self.unguarded.defines(name)

    def member(self, name: str) -> Any:
        if name == "guard_trail":
            if not hasattr(self._threads, "trail"):
                self._threads.trail = self._new_trail()
            return self._threads.trail
        if name not in self._members:
            is_behind = name.startswith(OWN) and name.removeprefix(OWN) in self._members
            value = self.unguarded.member(name.removeprefix(OWN) if is_behind else name)
            self._members[name] = _as_data(value) if self._is_data(name, value) else value
        return self._members[name]

    def is_data(self, name: str) -> bool:
        return name in ("guard_trail", "guard_handicap") or self._is_data(name, self.member(name))

    def _is_data(self, name: str, value: object) -> bool:
        """Texts and arrays among the options are data, and so are the properties of such a game."""
        if name in self.original._fields:
            return isinstance(value, str | np.ndarray)
        declared = getattr(type(self.original), name, None)
        is_property = isinstance(declared, functools.cached_property)
        can_be = isinstance(value, int | float | str | np.number | np.ndarray)
        is_a_size = name in MEMBERS and MEMBERS[name].allowed is not None
        return self._has_data and is_property and can_be and not is_a_size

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

    def _guards(self) -> dict[str, Any]:
        defined = self.examiner.defined
        found: dict[str, Any] = {"copy": guards.whole_copy, "key": key_of_bytes}
        for name in defined:
            if guard := guards.guard_for(MEMBERS[name], self.unguarded):
                found[name] = guard
        if "is_over" in defined:
            found["moves"] = guards.moves_until_over
        if self.variation.handicap is not None:
            found["result"] = guards.result_with_handicap
        return found

    def _constants(self) -> dict[str, Any]:
        """Return the members that the guards and the searches read, and that no user writes."""
        if self.examiner.has_two_players:
            handicap = self.variation.handicap or 0
            return {"is_users": True, "guard_move_range": 2**31, "guard_handicap": handicap}
        has_fractions = self.unguarded.score_has_fractions
        scale = FRACTION_SCALE if has_fractions else 1
        return {
            "is_users": True,
            "guard_move_range": self.unguarded.move_range,
            "guard_merit": guards.fraction_merit if has_fractions else guards.whole_merit,
            "merit_scale": -scale if self.unguarded.minimise else scale,
        }

    def _new_trail(self) -> Record:
        variation = self.variation
        trail = new_trail(self._start)
        trail.distrusted = sum(guards.SHORTCUT_BITS[name] for name in variation.distrusted)
        if variation.handicap is not None:  # A side with no hope to win may yet beat a handicap.
            trail.distrusted |= guards.SHORTCUT_BITS["hope"]
        if variation.trails is not None:
            trail.is_sampling = True
            variation.trails.append(trail)
        return trail

    def example_arguments(self, name: str) -> tuple[Any, ...] | None:
        member = MEMBERS.get(name)
        if member is None or member.arguments is None or not member.is_compiled:
            return None
        out = np.zeros(1, np.int64 if member.topic is Topic.NETWORKS else MOVE)
        known = {"out": out, "move": 0, "side": 0, "rng": new_rng(0)}
        return tuple(known.get(each, self._start) for each in member.arguments)

    def note_root(self, state: State, origin: State, line: Sequence[int]) -> None:
        """Note that a search may begin at this state, to which `line` leads from `origin`."""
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
            replayed = Inspection(self.examiner).replay(origin, line)
        except GameError as found:
            return found
        if from_a_guard := re.fullmatch(r"`(\w+)` (.*)\.", str(mistake)):
            return after_the_moves(self.examiner.mistake(*from_a_guard.groups()), replayed)
        return mistake


def _as_data(value: Any) -> Any:
    if not isinstance(value, np.ndarray):
        return value
    constant = np.ascontiguousarray(value).view()
    constant.flags.writeable = False
    return constant
