"""The seeds of random numbers."""

import random
import secrets

from spielbaum.support.options import Number, require


def choose_seed(wanted: int | None) -> int:
    seed: int | None = require("seed", wanted, Number(0, 2**63 - 1))
    return secrets.randbelow(10**9) if seed is None else seed


def seed_for_seat(seed: int, game: int, seat: int) -> int:
    """Return the seed for one player in one game of a series, whichever thread plays it."""
    return random.Random(f"{seed}/{game}/{seat}").getrandbits(62)
