"""The inputs of a network for a game that lists no features, which are made of its observation.

An input is 1 while one number of the observation lies in a range. It knows that number by name, so
a stored network does not depend on the observation's order.
"""

import collections
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from spielbaum.core.observation import LARGEST, Observer, entries_of, names_of, observer_of
from spielbaum.core.protocol import CHANCE, Rules, State
from spielbaum.core.symmetries import board_of, random_observations
from spielbaum.core.traits import Traits
from spielbaum.native import Array, kernel, unsigned
from spielbaum.support.errors import InputError

BITS = 63  # The inputs are packed into planes of so many bits.
MOST_PLANES = 63
MOST_INPUTS = BITS * MOST_PLANES
_SAMPLED_POSITIONS = 5000
_MOST_KINDS = 13  # A number with more values is a quantity, and not the kind of a piece.
_QUANTITY_INPUTS = 512  # The numbers of one field share about so many inputs,
_MOST_LEVELS = 48  # and each has at most these.
_LARGE = 32  # A quantity that gets this large may well get larger in good play,
_DOUBLINGS = 6  # so it has an input for each of so many doublings.
_ANY = 2 * LARGEST


class ObservedInput(NamedTuple):
    """It is 1 if the number of this name is at least `low`, and below `high`."""

    name: str
    low: float
    high: float


def outputs_for(traits: Traits) -> int:
    """Return how many payoffs a network tells.

    The second of a zero sum follows from the first, unless the two sides see different things.
    """
    return 1 if traits.is_zero_sum and not traits.has_hidden_information else traits.side_count


def heads_for(traits: Traits) -> int:
    """Return the number of heads. Each side to move has its own for each output, as has chance."""
    return (traits.side_count + traits.has_chance) * outputs_for(traits)


class InputReader(NamedTuple):
    observer: Observer
    places: Array
    """The place in the observation of each input's number."""
    lows: Array
    highs: Array
    outputs: int

    @kernel
    def read(self, game: Rules, state: State, side: int, planes: Array) -> int:
        """Write the inputs that a side observes to the planes, and return the first head."""
        self.observer.look(game, state, side)
        for plane in range((len(self.places) + BITS - 1) // BITS):
            bits = 0
            first = plane * BITS
            for bit in range(min(BITS, len(self.places) - first)):
                index = unsigned(first + bit)
                number = self.observer.row[self.places[index]]
                bits |= int((self.lows[index] <= number) & (number < self.highs[index])) << bit
            planes[plane] = bits
        mover = int(game.to_move(state))
        return (game.side_count if mover == CHANCE else mover) * self.outputs


def reader_of(rules: Any, inputs: Sequence[ObservedInput]) -> InputReader:
    _, lows, highs = zip(*inputs, strict=True)
    places = places_of(rules, inputs).astype(np.uint32)
    bounds = np.array(lows, np.float32), np.array(highs, np.float32)
    return InputReader(observer_of(rules), places, *bounds, outputs_for(Traits.of(rules)))


def places_of(rules: Any, inputs: Sequence[ObservedInput]) -> Array:
    places = {name: place for place, name in enumerate(names_of(rules))}
    return np.array([places[each.name] for each in inputs])


def symmetries_of_inputs(rules: Any, inputs: Sequence[ObservedInput]) -> Array:
    """Return each input's image under each symmetry that has one for them all."""
    names = names_of(rules)
    numbers = {each: number for number, each in enumerate(inputs)}
    placed = list(zip(inputs, places_of(rules, inputs), strict=True))
    rows = (
        [numbers.get(each._replace(name=names[image[place]]), -1) for each, place in placed]
        for image in board_of(rules).symmetries
    )
    return np.array([row for row in rows if -1 not in row], np.int64)


def choose_inputs(rules: Any) -> tuple[ObservedInput, ...]:
    """Return the inputs that tell apart what random games show. A board's cells all get alike."""
    entries = entries_of(rules)
    rows = random_observations(rules, _SAMPLED_POSITIONS)
    fields = collections.defaultdict(list)
    for place, entry in enumerate(entries):
        fields[entry.field].append(place)
    values = {field: rows[:, places] for field, places in fields.items()}
    for field in list(_implied_choices(values)):
        del fields[field]
    inputs = tuple(
        ObservedInput(entries[place].name, low, high)
        for field, places in fields.items()
        for low, high in _ranges(values[field])
        for place in places
    )
    if not 0 < len(inputs) <= MOST_INPUTS:
        raise InputError(
            f"This game's state makes {len(inputs):,} inputs, and a network takes from 1 to "
            f"{MOST_INPUTS:,}. Give the game `features`, or keep less in its state."
        )
    return inputs


def _implied_choices(values: dict[str, Array]) -> Iterator[str]:
    """Yield the commonest choice, such as an empty cell, wherever the others imply it."""
    rivals = collections.defaultdict(list)
    for field in values:
        if "=" in field:
            rivals[field.partition("=")[0], values[field].shape].append(field)
    for fields in rivals.values():
        if (np.sum([values[each] for each in fields], axis=0) == 1).all():
            yield max(fields, key=lambda each: values[each].sum())


def _ranges(values: Array) -> list[tuple[float, float]]:
    """Return the ranges for one field's values. None holds the commonest, so most inputs are 0."""
    levels, counts = np.unique(values.astype(np.float64), return_counts=True)
    usual = levels[counts.argmax()]
    is_a_kind = len(levels) <= _MOST_KINDS
    most = int(np.clip(_QUANTITY_INPUTS // values.shape[1], 4, _MOST_LEVELS))
    if not is_a_kind and len(levels) > most:
        levels = levels[np.linspace(0, len(levels) - 1, most).round().astype(int)]
    if _LARGE <= levels[-1] < LARGEST / 2**_DOUBLINGS:
        levels = np.append(levels, levels[-1] * 2.0 ** np.arange(1, _DOUBLINGS + 1))
    cuts = ((levels[1:] + levels[:-1]) / 2).tolist()
    if is_a_kind:
        ranges = zip([-_ANY, *cuts], [*cuts, _ANY], strict=True)
        return [(low, high) for low, high in ranges if not low <= usual < high]
    return [(cut, _ANY) if cut > usual else (-_ANY, cut) for cut in cuts]
