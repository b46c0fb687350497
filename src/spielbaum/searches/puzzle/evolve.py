"""`evolve`: a population of move priorities, mutated and selected (after Juillé, 1999).

An individual is a game, which ranks its own moves in the order in which it made them, and all
others below. A child plays by those priorities, but has lost a few and makes a few at random.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from spielbaum.core.protocol import MOVE, Rules, State
from spielbaum.native import (
    Array,
    Record,
    blank,
    blanks,
    copies,
    copy_items,
    kernel,
    mix,
    random_below,
    random_bits,
    record,
    scratch,
    unsigned,
)
from spielbaum.searches.puzzle.context import (
    NO_GAME,
    Context,
    FoundGame,
    count_playout,
    extend,
    family,
    index_of_least,
)
from spielbaum.searches.puzzle.method import Method, Searcher
from spielbaum.searches.puzzle.nrpa import OUT_OF_RANGE
from spielbaum.support.errors import GameError
from spielbaum.support.options import Number, option

_TOURNAMENT = 3
_INHERITED = 2**40  # A parent's moves rank above this, and random priorities below.


class Population(NamedTuple):
    games: Array
    fitness: Array  # A game's score, less `wear` for each child, so that none stays on top.
    families: Array
    priorities: Array  # Zero between children.
    state: State
    size: Record
    wear: float


@kernel
def evolve(game: Rules, context: Context, population: Population) -> bool:
    rng = context.rng
    size = population.size
    while True:
        chosen = random_below(rng, max(size.count, 1))
        for _ in range(_TOURNAMENT - 1):
            rival = random_below(rng, max(size.count, 1))
            chosen = rival if population.fitness[rival] > population.fitness[chosen] else chosen
        parent = population.games[unsigned(chosen)]
        population.fitness[chosen] -= population.wear
        length = breed(game, context, population, parent.line[: parent.length])
        score = game.score(population.state)
        admit(game, context, population, length, score)
        if count_playout(game, context, population.state, length):
            return False


@kernel
def breed(game: Rules, context: Context, population: Population, parent: Array) -> int:
    """Play a child into `context.line`, and return its length."""
    rng = context.rng
    state = population.state
    priorities = population.priorities
    for index in range(len(parent)):
        priorities[unsigned(parent[index])] = _INHERITED + len(parent) - index
    for _ in range(random_below(rng, 4) if len(parent) else 0):
        priorities[unsigned(parent[random_below(rng, len(parent))])] = 0
    moves = scratch(game.max_moves, MOVE)
    salt = random_bits(rng)
    length = 0
    game.copy(state, context.root)
    while True:
        count = game.moves(state, moves)
        if count == 0:
            break
        at_random = random_below(rng, len(parent) + 1) == 0
        best = 0
        highest = -1
        for index in range(count):
            move = int(moves[index])
            if not 0 <= move < game.move_range:
                raise GameError(OUT_OF_RANGE)
            priority = max(int(priorities[unsigned(move)]), mix(salt ^ move) & _INHERITED - 1)
            if priority > highest:
                best = index
                highest = priority
        if at_random:
            best = random_below(rng, count)
        extend(game, context, state, length, int(moves[best]))
        length += 1
    for index in range(len(parent)):
        priorities[unsigned(parent[index])] = 0
    return length


@kernel
def admit(game: Rules, context: Context, population: Population, length: int, score: int) -> None:
    """Put a child in the place of its own family's game, or else in that of the least fit."""
    count = int(population.size.count)
    key = family(game, context, population.state, length)
    place = count if count < len(population.games) else index_of_least(population.fitness)
    for index in range(count):
        place = index if population.families[index] == key else place
    stored = population.games[place]
    is_same_family = place < count and population.families[place] == key
    if place < count and score < (stored.score if is_same_family else population.fitness[place]):
        return
    if not is_same_family or score > stored.score:
        population.fitness[place] = score
    population.families[place] = key
    stored.score = score
    stored.length = length
    copy_items(stored.line, context.line, length)
    population.size.count = max(count, place + 1)


@dataclass(frozen=True)
class Evolve(Method):
    """A population of move priorities, mutated and selected."""

    name = "evolve"
    population: int = option(500, Number(1, 10_000), "games that are kept")
    wear: float = option(0.002, Number(0.0, 100.0), "the fitness that each child costs its parent")

    @property
    def ends(self) -> bool:
        return False

    def searcher(self, game: Rules, context: Context) -> Searcher:
        return _EvolveSearcher(self, game, context)


class _EvolveSearcher(Searcher):
    def __init__(self, method: Evolve, game: Rules, context: Context) -> None:
        individual = blank(score=np.int64, length=np.int64, line=(MOVE, game.max_length))
        self._population = Population(
            games=blanks(individual, method.population),
            fitness=np.zeros(method.population),
            families=np.zeros(method.population, np.int64),
            priorities=np.zeros(game.move_range, np.int64),
            state=copies(context.root, 1)[0],
            size=record(count=0),
            wear=method.wear,
        )
        super().__init__(evolve, game, context, self._population)

    def restart(self, guide: FoundGame = NO_GAME) -> None:
        population = self._population
        population.priorities[:] = 0  # A child that grew too long has left its parent's.
        first = population.games[0]
        first.score = guide.merit
        first.length = len(guide.line)
        first.line[: first.length] = guide.line
        population.size.count = bool(guide.line)
        population.fitness[0] = guide.merit
