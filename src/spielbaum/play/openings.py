"""Where each pair of a match starts."""

import functools
import logging
import random
from collections.abc import Sequence
from dataclasses import dataclass, field

from spielbaum.core.game import Position
from spielbaum.support.units import counted

_MOST_TRIES = 100
log = logging.getLogger("spielbaum")


@dataclass
class Openings:
    """The positions from which a match's games start, and the random moves that follow them."""

    starts: Sequence[Position]
    """The pairs of a match take these positions in turn."""
    random_moves: int
    is_a_book: bool = False
    skipped: int = 0
    """How many pairs' openings have been used already."""
    _has_warned: bool = field(default=False, init=False)

    def for_pair(self, pair: int, seed: int) -> Position:
        """Return a pair's opening. It is the bare start if the random moves always end the game."""
        pair += self.skipped
        start = self.starts[pair % len(self.starts)]
        rng = random.Random(f"{seed}/{pair}")
        self._warn_if_used_up(pair)
        for _ in range(_MOST_TRIES):
            position = start
            while len(position.history) < len(start.history) + self.random_moves and position.moves:
                position = position.play_legal(position.random_move(rng))
            if not position.over:
                return position
        return start

    @functools.cached_property
    def _different(self) -> int:
        return len(set(self.starts))

    def _warn_if_used_up(self, pair: int) -> None:
        if not self.is_a_book or self.random_moves or self._has_warned or pair < self._different:
            return
        self._has_warned = True
        log.warning(
            "The book has run out: it holds %s, enough for %s, so openings are used again. "
            "`spielbaum book` makes a larger one, and --opening-moves adds random moves.",
            counted(self._different, "different opening"),
            counted(2 * self._different, "game"),
        )
