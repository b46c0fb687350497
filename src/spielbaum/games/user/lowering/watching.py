"""Play a few games of the plain form, the same in every run, and keep what they show."""

import copy
import random
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from spielbaum.games.user.lowering import set_order
from spielbaum.games.user.lowering.numbering import text_of
from spielbaum.games.user.watchdog import watched
from spielbaum.native import exact_kernel
from spielbaum.native.state_view import StateView, loosened

_POSITIONS = 1200
_KEPT_POSITIONS = 300  # Each of the first is kept, and later only one in a few.
_LONGEST_GAME = 400
_MOST_GAMES = 40


@dataclass
class Sightings:
    states: list[Any] = field(default_factory=list)
    misfits: list[Any] = field(default_factory=list)
    """The states of later games for which the layout has had to be widened."""
    moves: list[Any] = field(default_factory=list)
    most_moves: int = 0
    uses_sets: bool = False
    may_have_any_order: bool = False
    """Whether the order of the moves may differ from run to run."""
    first_game: list[tuple[list[str], str | None]] = field(default_factory=list)
    """For each position of one game, the texts of its moves and of the one that was played."""


def is_like(state: object, first: object) -> bool:
    """Tell whether it can be a state of the game that begins with `first`."""
    is_changed_in_place = hasattr(first, "__dict__") or isinstance(first, list | dict)
    return type(state) is type(first) or not is_changed_in_place


def as_object(state: Any) -> Any:
    """In the plain form, an `sb.record` is an object like any other."""
    return loosened(state) if isinstance(state, StateView) else state


@exact_kernel
def next_state(state: Any, returned: Any) -> Any:
    """Return the next state, whether `play` changes the state or returns a new one."""
    return state if returned is None else returned


def watch(game: Any) -> Sightings:
    """Play the games. A mistake ends its game, and an inspection will then say what is wrong."""
    seen = Sightings([as_object(game.start())], uses_sets=set_order.uses_sets(game))
    positions = 0
    for number in range(_MOST_GAMES):
        chance = random.Random(number)
        policy = {1: min, 2: max}.get(number, chance.choice)
        try:
            positions += _watch_game(game, policy, seen, is_first=number == 0)
        except Exception:
            continue
        if positions >= _POSITIONS and number >= 2:
            break
    if seen.uses_sets:
        seen.may_have_any_order = set_order.may_have_any_order(game, seen.states[::10], seen.moves)
    return seen


def _watch_game(game: Any, policy: Callable[[range], int], seen: Sightings, is_first: bool) -> int:
    """Play one game, and return the number of its positions."""
    state = copy.deepcopy(seen.states[0])
    for ply in range(_LONGEST_GAME):
        legal = watched(_legal_moves)(game, state)
        if seen.uses_sets:  # The games must be the same in every run.
            legal.sort(key=text_of)
        seen.moves += legal
        seen.most_moves = max(seen.most_moves, len(legal))
        move = legal[policy(range(len(legal)))] if legal else None
        if is_first:
            seen.first_game.append((sorted(map(text_of, legal)), text_of(move) if legal else None))
        if len(seen.states) < _KEPT_POSITIONS or ply % 8 == 7 or not legal:
            seen.states.append(copy.deepcopy(state))
        if not legal:
            break
        state = as_object(next_state(state, watched(game.play)(state, move)))
        if not is_like(state, seen.states[0]):
            break
    return ply + 1


def _legal_moves(game: Any, state: Any) -> list[Any]:
    given = game.moves(state)
    return [] if given is None else list(given)
