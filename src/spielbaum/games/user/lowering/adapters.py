"""Methods of the fast form that call those of the plain form. Each takes the user's game first."""

from collections.abc import Callable
from typing import Any

from spielbaum.core.move_notes import note_slot, slot_of
from spielbaum.core.protocol import CHANCE, NO_MOVE, State
from spielbaum.games.user.guards import TOO_MANY_MOVES
from spielbaum.games.user.lowering.numbering import NO_NUMBER, Numbering, text_of
from spielbaum.games.user.lowering.states import PackedStates
from spielbaum.games.user.lowering.watching import next_state
from spielbaum.native import Array, Record, exact_kernel, random_below, random_fraction
from spielbaum.native.packing import in_any_order, leave_to_python, only_reads_records
from spielbaum.support.errors import GameError

Method = Callable[..., Any]


def adapters(
    definition: Any, states: PackedStates, numbering: Numbering, sorts_moves: bool
) -> dict[str, Callable[[Method], Method]]:
    """Return what adapts a method, by its name or else by its arguments' names."""
    store, load = states.store, states.load
    numbered, number_of, value_of = numbering
    own_moves, own_play = definition.moves, definition.play
    to_move: Any = getattr(definition, "to_move", None)
    draw = _by_odds(definition) if hasattr(definition, "odds") else _evenly

    @exact_kernel
    def rank_of(move: Any) -> tuple[int, str]:
        number = number_of(move)
        return (numbered, text_of(move)) if number == NO_NUMBER else (number, "")

    @exact_kernel
    def in_a_fixed_order(moves: Any) -> Any:
        """A set's own order may differ from run to run."""
        return sorted(in_any_order(moves), key=rank_of)

    @exact_kernel
    def moves_as_given(game: Any, state: Any) -> Any:
        given = own_moves(game, state)
        if isinstance(given, set | frozenset):
            return in_a_fixed_order(given)
        if given is None:
            return ()
        return given if isinstance(given, list | tuple | range) else list(given)

    @exact_kernel
    def legal_moves(game: Any, state: Any) -> Any:
        given = moves_as_given(game, state)
        return in_a_fixed_order(given) if sorts_moves else given

    @exact_kernel
    def move_at(game: Any, state: Any, number: int) -> Any:
        if number < numbered:
            return value_of(number)
        return legal_moves(game, state)[number - numbered]

    @exact_kernel
    def number_at(legal: Any, index: int) -> int:
        number = number_of(legal[index])
        return numbered + index if number == NO_NUMBER else number

    @exact_kernel
    def number_among(game: Any, state: Any, move: Any) -> int:
        """Return the number of a move that a user's method has chosen."""
        legal = legal_moves(game, state)
        return number_at(legal, legal.index(move)) if len(legal) else NO_MOVE

    @only_reads_records
    @exact_kernel
    def moves(game: Any, record: State, out: Array) -> int:
        legal = legal_moves(game, load(record))
        if len(legal) > len(out):
            leave_to_python()
            raise GameError(TOO_MANY_MOVES)
        for index in range(len(legal)):
            out[index] = number_at(legal, index)
        return len(legal)

    @exact_kernel
    def play(game: Any, record: State, number: int) -> None:
        state = load(record)
        store(record, next_state(state, own_play(game, state, move_at(game, state, number))))

    @exact_kernel
    def play_at_random(game: Any, record: State, rng: Record, count: int) -> None:
        """Unpack and pack only once for a whole playout."""
        state = load(record)
        for _ in range(count):
            legal = moves_as_given(game, state)
            if not len(legal):
                break
            move = legal[draw(game, state, legal, rng)]
            state = next_state(state, own_play(game, state, move))
        store(record, state)

    @exact_kernel
    def play_by_averages(game: Any, record: State, rng: Record, count: int, notes: Record) -> None:
        state = load(record)
        for _ in range(count):
            legal = legal_moves(game, state)
            if not len(legal):
                break
            side = int(to_move(game, state)) & 1
            best = random_below(rng, len(legal))
            best_slot = slot_of(number_at(legal, best), side)
            for _ in range(min(int(notes.draws), len(legal)) - 1):
                index = random_below(rng, len(legal))
                slot = slot_of(number_at(legal, index), side)
                if notes.averages[slot] > notes.averages[best_slot]:
                    best = index
                    best_slot = slot
            note_slot(notes, best_slot)
            state = next_state(state, own_play(game, state, legal[best]))
        store(record, state)

    def on_a_state(method: Method) -> Method:
        @only_reads_records
        @exact_kernel
        def adapted(game: Any, record: State, *more: Any) -> Any:
            return method(game, load(record), *more)

        return adapted

    def on_a_move(method: Method) -> Method:
        @exact_kernel
        def adapted(game: Any, record: State, number: int) -> Any:
            state = load(record)
            return method(game, state, move_at(game, state, number))

        return adapted

    def changing_the_state(method: Method) -> Method:
        @exact_kernel
        def adapted(game: Any, record: State, side: int, rng: Record) -> None:
            state = load(record)
            store(record, next_state(state, method(game, state, side, rng)))

        return adapted

    def giving_a_move(method: Method) -> Method:
        @exact_kernel
        def adapted(game: Any, record: State, given: Any) -> int:
            return number_among(game, load(record), method(game, record, given))

        return adapted

    return {
        "moves": lambda _: moves,
        "play": lambda _: play,
        "play_at_random": lambda _: play_at_random,
        "play_by_averages": lambda _: play_by_averages,
        "resample": changing_the_state,
        "dominant": lambda method: giving_a_move(on_a_move(method)),
        "state, rng": lambda method: giving_a_move(on_a_state(method)),
        "state, move": on_a_move,
        "state": on_a_state,
    }


@exact_kernel
def _evenly(game: Any, state: Any, legal: Any, rng: Record) -> int:
    return random_below(rng, len(legal))


def _by_odds(definition: Any) -> Method:
    """Return what draws the index of a legal move in a game that has `odds`."""
    to_move: Any = getattr(definition, "to_move", None)
    odds = definition.odds

    @exact_kernel
    def draw(game: Any, state: Any, legal: Any, rng: Record) -> int:
        if to_move(game, state) != CHANCE:
            return random_below(rng, len(legal))
        weights = [float(odds(game, state, move)) for move in legal]
        left = random_fraction(rng) * sum(weights)
        for index in range(len(weights) - 1):
            left -= weights[index]
            if left < 0:
                return index
        return len(weights) - 1

    return draw
