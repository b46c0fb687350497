"""A user's rules as the rest of Spielbaum uses them: guarded, and with their mistakes explained."""

import functools
import random
import re
import threading
from collections import OrderedDict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from types import FunctionType, MethodType
from typing import Any

import numpy as np

from spielbaum.core.members import Member, Topic
from spielbaum.core.move_notes import new_move_notes
from spielbaum.core.protocol import CHANCE, KEY, MEMBERS, MOVE, NO_MOVE, State
from spielbaum.games.user import guards
from spielbaum.games.user.class_options import is_plain_form
from spielbaum.games.user.conformance import require_conformance
from spielbaum.games.user.examiner import Examiner
from spielbaum.games.user.inspection import Inspection, after_the_moves
from spielbaum.games.user.plain_rules import UnguardedRules
from spielbaum.games.user.trail import key_of_bytes, new_trail
from spielbaum.native import (
    MISSING,
    OWN,
    Array,
    PlainGame,
    Record,
    Signature,
    clone,
    new_rng,
    results,
)
from spielbaum.native.mistakes import Obstacle
from spielbaum.support.errors import GameError

FRACTION_SCALE = 10**6  # Scores with fractions are compared to six decimal places.
_MOST_ROOTS = 64
_SAMPLED_POSITIONS = 200
_SAMPLED_SECONDS = 0.15
_MOST_INPUTS = 63 * 63  # Of a network.
_SELDOM_USED = "write_observation", "play_by_averages"  # They add nothing of the user's own.
_AT_THE_END = "result", "margin", "family", "write_payoffs"
_AT_ANY_TIME = "moves", "score", "key", "is_over", "random_move"
_CONVERTERS: dict[object, Callable[[Any], Any]] = {
    int: results.as_word,
    float: results.as_float,
    bool: results.as_truth,
    None: results.as_nothing,
}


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
        options = self.original if isinstance(self.original, tuple) else ()
        self._has_data = any(isinstance(each, str | Path | np.ndarray) for each in options)
        self._signatures: dict[str, Signature | None] = {}
        self._guarded = self._guards()
        self._members = self._guarded | self._constants()
        self.obstacle = variation.obstacle or unguarded.obstacle
        self.sorts_its_moves = unguarded.sorts_its_moves

    def fall_back(self, obstacle: Obstacle) -> None:
        super().fall_back(obstacle)
        self.unguarded.fall_back(obstacle)

    def defines(self, name: str) -> bool:
        is_a_free_name = name in MEMBERS and name not in self.examiner.members
        return name == "key" or (self.unguarded.defines(name) and not is_a_free_name)

    def member(self, name: str) -> Any:
        if name == "guard_trail":
            if not hasattr(self._threads, "trail"):
                self._threads.trail = self._new_trail()
            return self._threads.trail
        if name not in self._members:
            is_behind = name.startswith(OWN) and name.removeprefix(OWN) in self._members
            self._members[name] = self.unguarded.member(
                name.removeprefix(OWN) if is_behind else name
            )
        return self._members[name]

    def is_data(self, name: str) -> bool:
        return name in ("guard_trail", "guard_handicap") or self._is_data(name, self.member(name))

    def _is_data(self, name: str, value: object) -> bool:
        """Return whether machine code is handed this member at each call.

        That holds for texts and arrays among the options, and for the properties of such a game.
        """
        if name in getattr(self.original, "_fields", ()):
            return isinstance(value, str | np.ndarray)
        declared = getattr(type(self.original), name, None)
        is_property = isinstance(declared, functools.cached_property)
        can_be = isinstance(value, int | float | str | np.number | np.ndarray)
        return self._has_data and is_property and can_be and name not in self.examiner.members

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        value = self.member(name)
        if name == "guard_trail":
            return value  # Each thread has its own.
        if hasattr(value, "is_kernel"):
            value = MethodType(value, self)
        elif signature := self.signature(name):
            value = self._converted(name.removeprefix(OWN), signature.convert)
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
        if is_plain_form(self.unguarded.definition):
            found["moves"] = guards.counted_moves
        if "is_over" in defined:
            found["moves"] = guards.moves_until_over
        if self.variation.handicap is not None:
            found["result"] = guards.result_with_handicap
        if "odds" in defined:
            found["guard_random_move"] = found.get("random_move", MEMBERS["random_move"].default)
            found["random_move"] = guards.random_move_by_odds
        if "playout_move" in defined and self.unguarded.has_chance:
            found["playout_move"] = guards.playout_move_or_outcome
        if self.examiner.has_turns and not self.examiner.has_rivals:
            found["write_payoffs"] = found["estimate_payoffs"] = guards.score_as_payoff
        return found

    def _constants(self) -> dict[str, Any]:
        """Return the members that the guards and the searches read, and that no user writes."""
        shared = {
            "is_users": True,
            "side_count": self.unguarded.side_count,
            "has_chance": self.unguarded.has_chance,
            "guard_move_range": 2**31 if self.examiner.has_turns else self.unguarded.move_range,
        }
        if self.examiner.has_rivals:
            return shared | {"guard_handicap": self.variation.handicap or 0}
        has_fractions = self.unguarded.score_has_fractions
        scale = FRACTION_SCALE if has_fractions else 1
        return shared | {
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

    def signature(self, name: str) -> Signature | None:
        if name not in self._signatures:
            self._signatures[name] = self._signature(name)
        return self._signatures[name]

    def compiled_methods(self) -> list[str]:
        asked = (name for name in self.examiner.members if name not in _SELDOM_USED)
        names = (each for name in asked for each in (name, OWN + name))
        return [name for name in names if self.signature(name) and self.member(name) is not MISSING]

    def _signature(self, name: str) -> Signature | None:
        member = self.examiner.members.get(name.removeprefix(OWN))
        is_behind_a_guard = name in self._guarded
        if (
            member is None
            or member.arguments is None
            or not member.is_compiled
            or is_behind_a_guard
        ):
            return None
        if not self.unguarded.defines(member.name):
            return None
        return Signature(self._arguments(member, self._start, 0), self._converter(member))

    def _arguments(self, member: Member, state: State, move: int) -> tuple[Any, ...]:
        for_networks = member.topic is Topic.NETWORKS
        out: Array = (
            np.zeros(_MOST_INPUTS, np.int64) if for_networks else np.zeros(self.max_moves, MOVE)
        )
        if member.name == "write_payoffs":
            out = np.zeros(self.side_count)
        if member.name == "write_observation":
            out = np.zeros(len(self.observed_entries), np.float32)
        known = {
            "target": self._start,
            "out": out,
            "move": move,
            "count": 10,
            "notes": new_move_notes(),
            "side": move % self.side_count,
            "rng": new_rng(move),
        }
        return tuple(known.get(each, state) for each in member.arguments or ())

    def _converter(self, member: Member) -> Callable[[Any], Any]:
        span = member.span(self.unguarded)
        if span is KEY:
            return results.as_key
        if member.name == "score":
            return results.as_float if abs(self.merit_scale) > 1 else results.as_word
        return _CONVERTERS[span.kind if span else member.result]

    def sample_calls(self, name: str) -> Iterator[tuple[Any, ...]]:
        member = MEMBERS[name.removeprefix(OWN)]
        for state, move in self._sampled_turns:
            is_asked = move == NO_MOVE if member.name in _AT_THE_END else move != NO_MOVE
            if member.name == "odds":
                is_asked = is_asked and self.unguarded.to_move(state) == CHANCE
            if is_asked or member.name in _AT_ANY_TIME:
                yield self._arguments(member, state, max(move, 0))

    @functools.cached_property
    def _sampled_turns(self) -> list[tuple[State, int]]:
        """States from a few short games in a random order, each with the move that was played."""
        turns = []
        for game in Inspection(self.examiner).play_games(_SAMPLED_POSITIONS, _SAMPLED_SECONDS):
            state = clone(self._start)
            for move in game.moves:
                turns.append((clone(state), move))
                self.unguarded.play(state, move)
            turns += [] if self.examiner.legal_moves(state) else [(state, NO_MOVE)]
        random.Random(0).shuffle(turns)
        return turns

    def _converted(self, name: str, convert: Callable[[Any], Any]) -> Callable[..., Any]:
        """Return a user's method as kernels call it, in plain Python."""
        method = getattr(self.unguarded, name)
        span = MEMBERS[name].span(self.unguarded)

        def call(*arguments: Any) -> Any:
            value = method(*arguments)
            try:
                return convert(value)
            except (TypeError, ValueError, OverflowError):
                if name == "score" and isinstance(value, float | np.floating):
                    raise GameError(
                        "`score` has returned a fraction, so declare it with `-> float`."
                    ) from None
                raise GameError(
                    f"`{name}` must return {span.words if span else 'a whole number'}."
                ) from None

        return call

    def note_root(self, state: State, origin: State, line: Sequence[int]) -> None:
        """Note that a search may begin at this state, to which `line` leads from `origin`."""
        self._roots[state.tobytes()] = origin, line
        while len(self._roots) > _MOST_ROOTS:
            self._roots.popitem(last=False)

    def forget_moves(self) -> None:
        self.member("guard_trail")["depths"].fill(0)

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
