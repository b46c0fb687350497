"""What a search may ask of a game's rules.

Rules are a NamedTuple of options with methods. A state is a record that `play` changes in place,
and a move is a whole number from 0. `Rules` lists the optional members too, since `bind` fills
them in from the defaults below, so that a search can always call them.
"""

from typing import Protocol

import numpy as np

from spielbaum.native import (
    Array,
    Record,
    copy_record,
    default_member,
    kernel,
    random_below,
    scratch,
)

State = Record
MOVE = np.int32
NO_MOVE = -1  # Never 0: a zero-filled table would favour move 0.
TOO_LONG = "The game is longer than its max_length."


class Rules(Protocol):
    """What puzzles and two-player games share. Only `start`, `moves` and `play` are required."""

    max_moves: int
    """No position has more legal moves than this."""

    def start(self) -> State:
        """The first position. This is plain Python, and never compiled."""

    def moves(self, state: State, out: Array) -> int:
        """Write the legal moves to `out` and return their number, which is 0 once it is over."""

    def play(self, state: State, move: int) -> None:
        """Make a legal move."""

    def key(self, state: State) -> int:
        """A 64-bit number that tells positions apart. A user's game may leave it out."""

    def canonical_key(self, state: State) -> int:
        """As `key`, but equal for positions that are mirror images or rotations of each other."""

    def random_move(self, state: State, rng: Record) -> int:
        """A uniformly random legal move, or NO_MOVE if there is none."""

    def copy(self, target: State, source: State) -> None:
        """Make `target` equal to `source`. Worth writing where most of a state is unused."""


class Puzzle(Rules, Protocol):
    """A game for one player. `score` is required."""

    max_length: int
    """No game has more moves than this."""

    move_range: int
    """Every move is below this number. It is the size of a policy."""

    def score(self, state: State) -> int:
        """What the game is worth so far, as a whole number of which more is better."""

    merit_scale: int
    """What a user's own score is multiplied by for that: negative for costs, more for fractions."""

    def bound(self, state: State) -> int:
        """A score that no continuation can beat. It shortens `solve`."""

    def dominant(self, state: State, move: int) -> int:
        """A legal move that is at least as good in every continuation: `move` itself by default."""

    def family(self, state: State) -> int:
        """A key that is equal for finished games that differ in nothing that matters, or 0."""

    def weight(self, state: State, move: int) -> float:
        """How strongly tuned playouts favour this move. Above 0."""


class TwoPlayerRules(Rules, Protocol):
    """A game for two sides, 0 and 1. `to_move`, `result` and `key` are required.

    Results and evaluations are always from side 0's point of view.
    """

    decisive_lead: int
    """An evaluation this high stands for a value of tanh(1), about 0.76."""

    playout_length: int
    """A playout that is this long is cut off and evaluated."""

    max_length: int
    """No game has more moves than this. Where it is given, `solve` searches lines to their end."""

    feature_planes: int
    """How many numbers `features` writes, up to 63."""

    feature_bits: int
    """How many bits of each it uses, up to 63."""

    feature_heads: int
    """How many kinds of position it tells apart. Each has its own last layer in the network."""

    feature_symmetries: Array
    """A row for each symmetry: the image of each input, plane after plane, then of each head."""

    pattern_places: int
    """How many numbers `local_patterns` writes for each region."""

    pattern_regions: int
    """How many like parts the board has. The same layers of the network read each of them."""

    pattern_traits: Array
    """A row for each pattern, with numbers from about -1 to 1 that describe it."""

    pattern_symmetries: Array
    """A row for each symmetry: the image of each place, then of each pattern, then of each head."""

    def to_move(self, state: State) -> int:
        """0 or 1. A side may move twice in a row."""

    def result(self, state: State) -> int:
        """1, 0 or -1: a win, draw or loss for side 0. Asked only when there are no moves."""

    def is_over(self, state: State) -> bool:
        """Whether there are no moves. Worth writing where that is quicker than listing them."""

    def evaluate(self, state: State) -> int:
        """A guess at who leads, in points, up to 20,000 either way."""

    def material(self, state: State) -> int:
        """An evaluation that only counts what each side holds."""

    def is_unsettled(self, state: State) -> bool:
        """Whether the next move will upset the evaluation, as a forced capture does."""

    def playout_move(self, state: State, rng: Record) -> int:
        """As `random_move`, with a preference for good moves."""

    def features(self, state: State, out: Array) -> int:
        """Write a network's inputs as sets of bits, as the mover sees them. Return the head."""

    def local_patterns(self, state: State, out: Array) -> int:
        """Write the number of each place's pattern, as the mover sees it. Return the head."""

    def hope(self, state: State, side: int) -> float:
        """Roughly a side's chance to win. It is 0 only if no play whatever could still do so."""

    def search_key(self, state: State) -> int:
        """As `key`, but it may leave out what has no bearing on the rest of the game."""


@kernel
def _random_move(game: Rules, state: State, rng: Record) -> int:
    moves = scratch(game.max_moves, MOVE)
    count = game.moves(state, moves)
    return int(moves[random_below(rng, count)]) if count else NO_MOVE


@kernel
def _copy(game: Rules, target: State, source: State) -> None:
    copy_record(target, source)


@kernel
def _canonical_key(game: Rules, state: State) -> int:
    return game.key(state)


@kernel
def _dominant(game: Puzzle, state: State, move: int) -> int:
    return move


@kernel
def _family(game: Puzzle, state: State) -> int:
    return 0


@kernel
def _bound(game: Puzzle, state: State) -> int:
    return 2**62


@kernel
def _weight(game: Puzzle, state: State, move: int) -> float:
    return 1.0


@kernel
def _is_over(game: TwoPlayerRules, state: State) -> bool:
    return game.moves(state, scratch(game.max_moves, MOVE)) == 0


@kernel
def _evaluate(game: TwoPlayerRules, state: State) -> int:
    return 0


@kernel
def _material(game: TwoPlayerRules, state: State) -> int:
    return game.evaluate(state)


@kernel
def _is_unsettled(game: TwoPlayerRules, state: State) -> bool:
    return False


@kernel
def _playout_move(game: TwoPlayerRules, state: State, rng: Record) -> int:
    return game.random_move(state, rng)


@kernel
def _hope(game: TwoPlayerRules, state: State, side: int) -> float:
    return 1.0


@kernel
def _search_key(game: TwoPlayerRules, state: State) -> int:
    return game.key(state)


default_member("max_moves", 1024)
default_member("max_length", 1024)
default_member("move_range", 4096)
default_member("random_move", _random_move)
default_member("canonical_key", _canonical_key)
default_member("copy", _copy)
default_member("dominant", _dominant)
default_member("family", _family)
default_member("is_users", False)
default_member("merit_scale", 1)
default_member("bound", _bound)
default_member("weight", _weight)
default_member("decisive_lead", 100)
default_member("playout_length", 1000)
default_member("is_over", _is_over)
default_member("evaluate", _evaluate)
default_member("material", _material)
default_member("is_unsettled", _is_unsettled)
default_member("playout_move", _playout_move)
default_member("feature_heads", 1)
default_member("pattern_regions", 1)
default_member("hope", _hope)
default_member("search_key", _search_key)
