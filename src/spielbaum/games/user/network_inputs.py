"""What the sizes and tables must be like by which a user's game describes itself to a network."""

from collections.abc import Iterator
from typing import Any

import numpy as np

FEATURE_SIZES = dict.fromkeys(("feature_planes", "feature_bits"), range(1, 64))
PATTERN_SIZES = {"pattern_places": range(1, 64)}
MOST_PATTERNS, MOST_TRAITS, LARGEST_TRAIT = 2**16, 512, 8


def sizes_needed(rules: Any) -> dict[str, range]:
    needed = FEATURE_SIZES if rules.defines("features") else {}
    return needed | (PATTERN_SIZES if rules.defines("local_patterns") else {})


def table_checks(rules: Any) -> Iterator[tuple[str, bool, str]]:
    """A member, whether it is sound, and what it must be. Each check counts on those before it."""
    if rules.defines("features") and rules.defines("feature_symmetries"):
        sizes = rules.feature_planes * rules.feature_bits, rules.feature_heads
        fine = _reorders(rules.feature_symmetries, sizes)
        yield "feature_symmetries", fine, "must reorder the inputs, and then the heads"
    if not rules.defines("local_patterns"):
        return
    yield (
        "pattern_traits",
        _are_traits(getattr(rules, "pattern_traits", None)),
        f"must be an array of up to {MOST_PATTERNS:,} rows, "
        f"each with up to {MOST_TRAITS} numbers from -{LARGEST_TRAIT} to {LARGEST_TRAIT}",
    )
    if rules.defines("pattern_symmetries"):
        places = rules.pattern_regions * rules.pattern_places
        lengths = places, len(rules.pattern_traits), rules.feature_heads
        fine = _reorders(rules.pattern_symmetries, lengths)
        yield "pattern_symmetries", fine, "must reorder the places, the patterns and then the heads"


def _are_traits(table: object) -> bool:
    if not isinstance(table, np.ndarray) or table.ndim != 2 or table.dtype.kind not in "biuf":
        return False
    fits = 0 < len(table) <= MOST_PATTERNS and 0 < table.shape[1] <= MOST_TRAITS
    return fits and bool((np.abs(table) <= LARGEST_TRAIT).all())


def _reorders(table: Any, sizes: tuple[int, ...]) -> bool:
    rows = np.asarray(table)
    if rows.ndim != 2 or len(rows) == 0 or rows.shape[1] != sum(sizes):
        return False
    parts = np.split(rows, np.cumsum(sizes[:-1]), axis=1)
    return all((np.sort(part) == np.arange(part.shape[1])).all() for part in parts)
