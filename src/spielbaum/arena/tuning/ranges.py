"""The options to tune, as in `mcts:nodes=1000,exploration=0.05..5`."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from spielbaum import catalog
from spielbaum.core.game import Game
from spielbaum.games.user.loading import split_file_name
from spielbaum.searches.player import Player
from spielbaum.support.errors import InputError, quote, unknown
from spielbaum.support.options import Number, parse_settings, require

MOST_RANGES = 8
_DIGITS = 3  # Values keep so many digits, since no number of games tells finer ones apart.


class Range(NamedTuple):
    """The values that one option may take."""

    key: str
    low: float
    high: float

    def value_at(self, place: float) -> float:
        """Return the value at a place from 0 to 1. A wide range gives small values more room."""
        if self.low > 0 and self.high >= 10 * self.low:
            value = self.low * math.pow(self.high / self.low, place)
            scale = value
        else:
            scale = self.high - self.low
            value = self.low + scale * (place**2 if self.low == 0 else place)
        if isinstance(self.low, int):
            return round(value)
        exponent = int(f"{scale:e}".partition("e")[2])
        return min(max(round(value, _DIGITS - 1 - exponent), self.low), self.high)


class SearchSpace(NamedTuple):
    """The settings of a player to choose from. Each is a point of the unit cube."""

    untuned: Player
    """The player with the defaults of the options that have a range."""
    ranges: tuple[Range, ...]

    def values_at(self, point: Sequence[float]) -> dict[str, float]:
        places = zip(self.ranges, map(float, point), strict=True)
        return {each.key: each.value_at(place) for each, place in places}

    def player_at(self, point: Sequence[float]) -> Player:
        return self.untuned.configured({k: str(v) for k, v in self.values_at(point).items()})


def read_space(spec: str, game: Game) -> SearchSpace:
    """Read a player of which some options are written `LOW..HIGH`."""
    if not isinstance(spec, str):
        raise InputError("`tune` needs a player's name with its ranges, as text.")
    name, options = split_file_name(spec) or spec.partition(":")[::2]
    if name.strip().lower().partition("/")[0] in ("ugi", "codingame"):
        raise InputError("An outside engine has no options that `tune` could set.")
    catalog.require_players(game)
    is_best = catalog.is_best(name, Player)  # A table has nothing to tune.
    player = catalog.best_search(game) if is_best else catalog.player(name, game)
    settings = parse_settings(options)
    spans = {key: text for key, text in settings.items() if ".." in text and "/" not in text}
    if not 1 <= len(spans) <= MOST_RANGES:
        raise InputError(
            f"Give 1 to {MOST_RANGES} options a range, as in mcts:nodes=1000,exploration=0.05..5."
        )
    player = player.configured({key: text for key, text in settings.items() if key not in spans})
    player.require_fit(game)
    return SearchSpace(player, tuple(_read_range(player, *span) for span in spans.items()))


def _read_range(player: Player, key: str, text: str) -> Range:
    declared = player.declared()
    if key not in declared:
        raise unknown(f"{player.name} option", key, declared)
    if not isinstance(kind := declared[key].kind, Number):
        raise InputError(f"The option {key} is no plain number ({kind}), so it cannot be tuned.")
    low, high = (require(key, end, kind) for end in text.split("..", 1))
    if low >= high:
        raise InputError(f"{key}: the range {quote(text)} must name its lower end first.")
    return Range(key, low, high)
