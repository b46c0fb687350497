"""The settings of a game to compare, as in `hex.py:size=4..7`."""

import itertools
import math
import re

from spielbaum import catalog
from spielbaum.core.game import Game
from spielbaum.games.user.loading import split_file_name
from spielbaum.support.errors import InputError, quote
from spielbaum.support.options import parse_settings

MOST_SETTINGS = 16
_MOST_VALUES = 8  # A range with more whole numbers than this,
_SPREAD_VALUES = 5  # or with fractions, gets so many evenly spaced values.
_NUMBER = r"\s*(-?\d{1,15}(?:\.\d{1,15})?)\s*"
_RANGE = re.compile(rf"{_NUMBER}\.\.{_NUMBER}")


def games_in(spec: str) -> dict[str, Game]:
    """Return the game for each setting in a spec's ranges, by a name such as `size=4`.

    A spec without a range has none.
    """
    name, options = split_file_name(spec) or spec.partition(":")[::2]
    settings = parse_settings(options)
    ranges = {key: _values(key, text) for key, text in settings.items() if _RANGE.fullmatch(text)}
    if not ranges:
        return {}
    if (count := math.prod(map(len, ranges.values()))) > MOST_SETTINGS:
        raise InputError(f"These ranges make {count} settings, and the limit is {MOST_SETTINGS}.")
    games = {}
    for values in itertools.product(*ranges.values()):
        chosen = dict(zip(ranges, values, strict=True))
        spelt = ",".join(f'{key}="{text}"' for key, text in (settings | chosen).items())
        label = ", ".join(f"{key}={text}" for key, text in chosen.items())
        games[label] = catalog.game(f"{name}:{spelt}")
    return games


def _values(key: str, text: str) -> list[str]:
    ends = text.split("..")
    low, high = map(float, ends)
    if low >= high:
        raise InputError(f"{key}: the range {quote(text)} must name its lower end first.")
    has_fractions = any("." in end for end in ends)
    count = _SPREAD_VALUES if has_fractions or high - low >= _MOST_VALUES else int(high - low) + 1
    values = (low + (high - low) * step / (count - 1) for step in range(count))
    return [f"{value:.12g}" if has_fractions else str(round(value)) for value in values]
