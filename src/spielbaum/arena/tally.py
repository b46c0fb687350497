"""Which of a match's games are evidence.

Players with no chance in them replay a game move for move, and that tells us nothing new. Between
players who do use chance, a repeat is a fresh draw, and leaving it out would bias the rating.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from spielbaum.arena.elo import OrderedPairs, Pairs, without_gaps

_FORFEITS_AT_THE_START = 6  # A match ends if it begins with so many forfeits,
_FORFEITS_IN_A_ROW = 20  # or has so many in a row later.
_NO_GAMES = None, None


@dataclass(frozen=True)
class PlayedGame:
    """One game of a match, as it went for A."""

    number: int
    side: int
    """The side that A played, or its first. In a puzzle it is 0 if A played, and 1 if B did."""
    points: float
    """A's points, from 0 to 1. Above 0.5 it has won."""
    length: int
    ending: str | None
    """Why it ended, unless by the rules: the move limit, or an engine's fault."""
    file: Path | None
    """It is None if the game could not be saved."""
    forfeited: bool = False
    _course: int = field(default=0, repr=False, compare=False)
    """A hash of the opening's position and the moves from there."""
    sides: tuple[int, ...] = ()
    """All the sides that A played."""
    payoffs: tuple[float | None, float | None] = (None, None)
    """What A and B each got for a side of theirs. In a puzzle only one of them has played."""

    @property
    def _seating(self) -> object:
        return self.side, self.sides


def _in_order(pair: Sequence[PlayedGame], kept: Sequence[PlayedGame]) -> tuple[float | None, ...]:
    points = {place: game.points for place, game in enumerate(pair) if game in kept}
    return points.get(0), points.get(1)


class Tally:
    """A match's games, and which of them count.

    A repeat counts only once the games from its opening have been seen to differ. Our own players
    use chance alike in every opening, so with one of them any opening will do.
    """

    def __init__(self, has_one_of_ours: bool) -> None:
        self.games: list[PlayedGame] = []
        self._has_one_of_ours = has_one_of_ours
        self._all: OrderedPairs = Counter()
        self._cautious: OrderedPairs = Counter()  # It leaves out the repeats that are held back.
        self._held_back: defaultdict[str, OrderedPairs] = defaultdict(Counter)  # By opening.
        self._seen: set[tuple[int, object]] = set()  # Each game's course, with A's sides.
        self._courses: Counter[tuple[str, object]] = Counter()  # By opening and A's sides.
        self._varied: set[str] = set()  # The openings whose games have differed.
        self._forfeits_in_a_row = 0

    def add(self, opening: str, pair: Sequence[PlayedGame]) -> None:
        fresh = [game for game in pair if (game._course, game._seating) not in self._seen]
        for game in pair:
            self.games.append(game)
            self._seen.add((game._course, game._seating))
            self._forfeits_in_a_row = self._forfeits_in_a_row + 1 if game.forfeited else 0
        for game in fresh:
            self._courses[opening, game._seating] += not game.forfeited  # A crash is not a choice.
            if self._courses[opening, game._seating] > 1:
                self._varied.add(opening)
        whole = _in_order(pair, pair)
        new = _in_order(pair, fresh)
        self._all[whole] += 1
        self._cautious[new] += 1
        if new != whole:
            self._held_back[opening].update({whole: 1, new: -1})
        if opening in self._varied:
            self._cautious.update(self._held_back.pop(opening, {}))

    def pairs(self) -> Pairs:
        return without_gaps(self.ordered_pairs())

    def ordered_pairs(self) -> OrderedPairs:
        """Return the pairs that count."""
        counts = self._all if self._has_one_of_ours and self._varied else self._cautious
        return Counter(
            {pair: count for pair, count in counts.items() if count and pair != _NO_GAMES}
        )

    def distinct(self) -> int:
        """Return how many of the games differ."""
        return len({course for course, _ in self._seen})

    @property
    def is_hopeless(self) -> bool:
        """Whether so many games were forfeited that it is no use going on."""
        return self.failure() is not None and self._forfeits_in_a_row >= _FORFEITS_AT_THE_START

    def failure(self) -> str | None:
        """Return why these games say nothing about strength, if that is so."""
        run = self._forfeits_in_a_row
        if not run or run < min(len(self.games), _FORFEITS_IN_A_ROW):
            return None
        which = "Every game was" if run == len(self.games) else f"The last {run} games were"
        return f"{which} forfeited. {self.games[-1].ending}"
