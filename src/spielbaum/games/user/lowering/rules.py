"""A game of the plain form, seen as one of the fast form."""

import functools
from collections.abc import Callable, Collection, Mapping
from types import MethodType
from typing import Any

import numpy as np

from spielbaum.core.protocol import MEMBERS, MOVE, State
from spielbaum.games.user.class_options import is_plain_form
from spielbaum.games.user.loading import explained
from spielbaum.games.user.lowering import watching
from spielbaum.games.user.lowering.adapters import Method, adapters
from spielbaum.games.user.lowering.misfits import store_misfits, stored_misfits
from spielbaum.games.user.lowering.numbering import Numbering, numbering_for, text_of
from spielbaum.games.user.lowering.states import MisfitError, PackedStates
from spielbaum.games.user.observing import Observation, observation_of_states
from spielbaum.games.user.plain_rules import UnguardedRules
from spielbaum.games.user.watchdog import watched
from spielbaum.native import mistake_at
from spielbaum.native.mistakes import BeginAgainError
from spielbaum.native.packing import fields_of_object
from spielbaum.support.errors import GameError

_MOST_NUMBERS = 2**30
_MOST_NUMBERS_OF_A_PUZZLE = 2**18  # Its policy has a row for each.
_MOST_MOVES = 2**14
_ALWAYS_MADE = "move_text", "write_observation"


class LayoutOutgrownError(BeginAgainError):
    """Its argument is the count of the misfits that the next layout is made for."""

    def __str__(self) -> str:
        return "The state holds a value that the first games have not shown. Begin again."


def rules_of(definition: Any, options: Mapping[str, Any], files: Collection[str]) -> UnguardedRules:
    """Return a user's rules in the fast form, whichever form they are written in."""
    cls = LoweredRules if is_plain_form(definition) else UnguardedRules
    return cls(definition, options, files)


class LoweredRules(UnguardedRules):
    """Its states are packed into records, and its moves are numbers."""

    def __init__(self, definition: Any, options: Mapping[str, Any], files: Collection[str]) -> None:
        super().__init__(definition, options, files)
        self._options = options
        self._adapted: dict[str, Method] = {}

    def defines(self, name: str) -> bool:
        if name in ("play_at_random", "play_by_averages"):
            return super().defines("to_move") and not super().defines("random_move")
        return name != "copy" and (name in _ALWAYS_MADE or super().defines(name))

    def member(self, name: str) -> Any:
        if name == "max_moves" and not self.defines(name):
            return min(max(MEMBERS[name].default, 4 * self._sightings.most_moves), _MOST_MOVES)
        if name == "move_range":
            return self._numbering.count + self.max_moves
        if name == "copy":
            return MEMBERS[name].default
        arguments = MEMBERS[name].arguments or () if name in MEMBERS else ()
        if "state" not in arguments or not self.defines(name):
            return super().member(name)
        if name not in self._adapted:
            keys = name, ", ".join(arguments), "state"
            adapt = next(self._adapters[key] for key in keys if key in self._adapters)
            own = self._made_of_others(name) or getattr(self.definition, name, _default_move_text)
            self._adapted[name] = adapt(own)
        return self._adapted[name]

    @property
    def is_outdated(self) -> bool:
        return super().is_outdated or self._states.misfit_count < len(self._sightings.misfits)

    def describe(self, state: State) -> dict[str, Any]:
        loaded = self._states.load(state)
        if hasattr(loaded, "_asdict"):
            return dict(loaded._asdict())
        if isinstance(loaded, dict):
            return dict(loaded)
        return fields_of_object(loaded) or {"state": loaded}

    def move_as_given(self, state: State, move: int) -> object:
        return self._adapters["state, move"](_the_move)(self.original, state, move)

    def require_same_game(self) -> None:
        """Replay a watched game, in which no state was ever copied, and compare its moves."""
        state = self.start()
        out = np.zeros(self.max_moves, MOVE)
        for ply, (texts, played) in enumerate(self._sightings.first_game):
            legal = out[: self.moves(state, out)].tolist()
            numbers = {text_of(self.move_as_given(state, number)): number for number in legal}
            if numbers.keys() != set(texts):
                raise self._mistake_in(
                    "start",
                    f"After {ply} moves a copy of the state has other moves than the state itself. "
                    "Keep all that changes in the state, change it only in `play`, and compare "
                    "objects with == and not with `is`.",
                )
            if played is not None:
                self.play(state, numbers[played])

    # Calls in plain Python

    def _method(self, name: str) -> Method:
        method: Method
        if name in ("start", "read_position"):
            method = functools.partial(self._new_record, getattr(self.original, name))
        else:
            method = self._on_states(name, watched(MethodType(self.member(name), self.original)))
        return functools.partial(self._noting_misfits, method)

    def _new_record(self, make_state: Method, *arguments: Any) -> State:
        return self._states.new_record(watching.as_object(make_state(*arguments)))

    def _noting_misfits(self, function: Method, *arguments: Any) -> Any:
        try:
            return function(*arguments)
        except MisfitError as error:
            state = watching.as_object(error.state)
        seen = self._sightings
        if not watching.is_like(state, seen.states[0]):
            problem = f"`play` must change the state or return the next one, and not {state!r:.40}."
            raise self._mistake_in("play", problem)
        seen.misfits.append(state)  # All rules that are made from now on have room for it.
        store_misfits(self.definition, self._options, seen.misfits)
        raise LayoutOutgrownError(len(seen.misfits))

    def _mistake_in(self, name: str, problem: str) -> GameError:
        code = getattr(self.definition, name).__code__
        return mistake_at(code.co_filename, code.co_firstlineno, problem)

    # What the watched games show

    @property
    def _sightings(self) -> watching.Sightings:
        if self._lessons.sightings is None:
            with explained(self.files):
                seen = watching.watch(self.original)
            seen.misfits = stored_misfits(self.definition, self._options)
            self._lessons.sightings = seen
        sightings: watching.Sightings = self._lessons.sightings
        return sightings

    @property
    def sorts_its_moves(self) -> bool:  # type: ignore[override]
        return self._sightings.may_have_any_order

    @functools.cached_property
    def _states(self) -> PackedStates:
        must_compare = bool(self.repetitions) and not self.defines("key")
        seen = self._sightings
        return PackedStates(self.definition, seen.states, seen.misfits, must_compare)

    @functools.cached_property
    def _observation(self) -> Observation:
        if super().defines("write_observation"):
            return super()._observation
        states = [] if self._states.are_pickled else self._sightings.states
        return observation_of_states(self.definition, states)

    @functools.cached_property
    def _numbering(self) -> Numbering:
        most = _MOST_NUMBERS if self.defines("to_move") else _MOST_NUMBERS_OF_A_PUZZLE
        return numbering_for(self._sightings.moves, most)

    @functools.cached_property
    def _adapters(self) -> dict[str, Callable[[Method], Method]]:
        return adapters(self.definition, self._states, self._numbering, self.sorts_its_moves)


def _default_move_text(game: object, state: object, move: object) -> str:
    return text_of(move)


def _the_move(game: object, state: object, move: object) -> object:
    return move
