"""A user's own members in plain Python, with no guards between them and their caller."""

import functools
import inspect
import random
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from types import MethodType
from typing import Any

import numpy as np

from spielbaum.core.observation import random_states
from spielbaum.core.protocol import MEMBERS, MOVE, NO_MOVE, State
from spielbaum.games.user import chance
from spielbaum.games.user.derived import DERIVED
from spielbaum.games.user.loading import explained
from spielbaum.games.user.observing import Observation, observation_of_views
from spielbaum.games.user.watchdog import watched
from spielbaum.native import PlainGame, StateView, clone, new_rng
from spielbaum.native.mistakes import Obstacle
from spielbaum.native.state_view import FieldOutgrownError, field_words, fields_of, record_of
from spielbaum.support.errors import GameError, OutgrownError

STATES = "state", "target", "source"  # The names of the protocol's arguments that are states.
_PROBED_MOVES = 150
_VIEWED_STATES = 1500


@dataclass
class _Lessons:
    """What running a game has shown. It holds for all rules of that game that are made later."""

    field_words: dict[str, int] | None = None
    """The words of each field of the state that needs more than one."""
    sightings: Any = None
    """What the lowering of a plain game has seen of its states and moves."""
    obstacle: Obstacle | None = None


_lessons = defaultdict[object, _Lessons](_Lessons)


@functools.cache
def _with_lasting_properties(definition: Any) -> Any:
    """Derive a class that caches its properties, since one may read a file or work out a table."""
    properties = inspect.getmembers(definition, lambda each: isinstance(each, property))
    lasting = {
        name: functools.cached_property(each.fget) for name, each in properties if not each.fset
    }
    return type(definition.__name__, (definition,), lasting)


def has_rivals(rules: PlainGame) -> bool:
    """Tell whether a game is meant for two sides or more. Any other is a puzzle."""
    has_an_outcome = rules.defines("result") or rules.defines("payoffs")
    if rules.defines("to_move"):
        return has_an_outcome or not rules.defines("score")
    return rules.defines("result") or (has_an_outcome and not rules.defines("score"))


class UnguardedRules(PlainGame):
    """A user's rules, whose exceptions and NumPy warnings become short messages."""

    def __init__(self, definition: Any, options: Mapping[str, Any], files: Collection[str]) -> None:
        with explained(files):
            super().__init__(_with_lasting_properties(definition)(**options))
        self.definition = definition
        self.files = files
        values = [
            each.tobytes() if isinstance(each, np.ndarray) else repr(each)
            for each in options.values()
        ]
        self._lessons = _lessons[definition, *values]
        self.obstacle = self._lessons.obstacle

    def fall_back(self, obstacle: Obstacle) -> None:
        self.obstacle = self._lessons.obstacle = obstacle

    @property
    def is_outdated(self) -> bool:
        """Whether rules that are made now have more room, or have had to give up machine code."""
        has_less_room = (
            vars(self).get("_words", self._lessons.field_words) != self._lessons.field_words
        )
        return has_less_room or self.obstacle != self._lessons.obstacle

    def defines(self, name: str) -> bool:
        if name == "write_observation":
            return self.defines("view") and self.defines("to_move")
        return hasattr(self.definition, DERIVED[name][0] if name in DERIVED else name)

    @functools.cached_property
    def side_count(self) -> int:
        sides = self.member("sides") if has_rivals(self) else ()
        return max(len(sides), 1) if isinstance(sides, tuple | list) else 2

    @functools.cached_property
    def has_chance(self) -> bool:
        """Return whether chance moves in it. In a puzzle, `to_move` has no other use."""
        return self.defines("to_move") and (not has_rivals(self) or chance.has_chance(self))

    @functools.cached_property
    def _derived(self) -> dict[str, Callable[..., Any]]:
        return {
            name: derive(getattr(self.definition, source))
            for name, (source, derive) in DERIVED.items()
            if self.defines(source)
        }

    @functools.cached_property
    def _observation(self) -> Observation:
        states = random_states(self, _VIEWED_STATES)
        views = [self.view(state, side) for state in states for side in range(self.side_count)]
        return observation_of_views(self.definition, views)

    def _made_of_others(self, name: str) -> Callable[..., Any] | None:
        """Return the method of this name that Spielbaum makes of the user's, if there is one."""
        if name == "write_observation" and self.defines(name):
            return self._observation.write
        return self._derived.get(name)

    def member(self, name: str) -> Any:
        if name == "observed_entries":
            return self._observation.entries
        if made := self._made_of_others(name):
            return made
        with explained(self.files):
            if isinstance(getattr(self.definition, name, None), property):
                return getattr(self.original, name)  # So that an AttributeError in it shows.
            return super().member(name)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        is_a_method = name in MEMBERS and MEMBERS[name].arguments is not None
        if not (is_a_method and self.defines(name)):
            return super().__getattr__(name)
        setattr(self, name, explained(self.files)(self._method(name)))
        return getattr(self, name)

    def _method(self, name: str) -> Callable[..., Any]:
        """Return one of the protocol's methods as it is called with records."""
        derived = self._made_of_others(name)
        method = MethodType(derived, self.original) if derived else getattr(self.original, name)
        if name in ("start", "read_position"):
            return self._making_a_state(method)
        return self._on_states(name, watched(method))

    def describe(self, state: State) -> dict[str, Any]:
        """Return a state's fields, to show to a person."""
        return fields_of(StateView(state))

    def move_as_given(self, state: State, move: int) -> object:
        """Return a move as the user's `moves` has given it."""
        return move

    def require_same_game(self) -> None:
        """Raise a `GameError` if these rules play another game than the user's class by itself."""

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

    def _making_a_state(self, method: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any) -> Any:
            made = method(*arguments)
            if not isinstance(made, StateView):
                return made  # Its caller says what is wrong.
            for name, words in field_words(made).items():
                if words > self._words.get(name, 1):
                    raise self._noted(FieldOutgrownError(name, words))
            return record_of(made, self._words)

        return call

    def _on_states(self, name: str, method: Callable[..., Any]) -> Callable[..., Any]:
        forms = [_FORMS.get(each, _as_given) for each in MEMBERS[name].arguments or ()]

        def call(*arguments: Any) -> Any:
            try:
                with np.errstate(over="raise", divide="raise", invalid="raise"):
                    return method(
                        *[form(each) for form, each in zip(forms, arguments, strict=True)]
                    )
            except FieldOutgrownError as error:
                raise self._noted(error) from None

        return call

    def _noted(self, error: FieldOutgrownError) -> FieldOutgrownError:
        """Give the field more room in all rules that are made from now on."""
        known = self._lessons.field_words = self._lessons.field_words or {}
        known[error.name] = max(known.get(error.name, 1), error.words)
        return error

    @functools.cached_property
    def _words(self) -> dict[str, int]:
        """The words of each field that needs more than one. For these rules they never change."""
        if self._lessons.field_words is None:
            self._lessons.field_words = self._probed_words()
        return dict(self._lessons.field_words)

    def _probed_words(self) -> dict[str, int]:
        """Play a few games, the same in every run, on states that widen themselves."""
        words: dict[str, int] = {}
        for policy in (random.Random(0).choice, min, max):
            state = self.original.start()
            try:
                with np.errstate(all="raise"):
                    self._play_out(state, policy)
            except Exception:  # An inspection will say what is wrong.
                pass
            for name, count in field_words(state).items():
                words[name] = max(words.get(name, 1), count)
        return words

    def _play_out(self, state: StateView, policy: Callable[[list[int]], int]) -> None:
        out = np.zeros(self.max_moves, MOVE)
        for _ in range(_PROBED_MOVES):
            if not (legal := out[: watched(self.original.moves)(state, out)].tolist()):
                return
            watched(self.original.play)(state, policy(legal))


def _as_given(argument: Any) -> Any:
    return argument


_FORMS: dict[str, Callable[[Any], Any]] = dict.fromkeys(STATES, StateView) | {
    "move": int,
    "side": int,
}
