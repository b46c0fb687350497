"""Random numbers (SplitMix64) that are the same in plain Python and in compiled code."""

import numpy as np

from spielbaum.native.bits import mix, shift_right, wrapping_add
from spielbaum.native.marks import kernel
from spielbaum.native.memory import Record, record

_GOLDEN_RATIO = 0x9E3779B97F4A7C15 - 2**64


def new_rng(seed: int, stream: int = 0) -> Record:
    """Return a generator. Each stream of one seed is independent of the others."""
    words = np.random.SeedSequence(seed, spawn_key=(stream,)).generate_state(1, np.uint64)
    return record(counter=words.view(np.int64)[0])


@kernel
def random_bits(rng: Record) -> int:
    rng.counter = wrapping_add(rng.counter, _GOLDEN_RATIO)
    return mix(rng.counter)


@kernel
def random_below(rng: Record, bound: int) -> int:
    """Return a whole number from 0 to `bound` - 1, for a bound below 2**31."""
    return shift_right(random_bits(rng), 32) * int(bound) >> 32


@kernel
def random_fraction(rng: Record) -> float:
    """Return a number from 0 up to, but never, 1."""
    return shift_right(random_bits(rng), 11) * 2.0**-53
