"""How hot the walks are and what dots cost, and the legs of a cycle that follow from that."""

from typing import NamedTuple

import numpy as np

from spielbaum.native import Record, random_below, random_fraction
from spielbaum.searches.morpion.lend.cycle import Leg


class Climate(NamedTuple):
    interest: float
    stiffness: float
    cold: float  # A cycle's temperature lies between these two.
    hot: float
    heat: float  # That of the spot which every other cycle melts.
    breath: float  # How far the other cycles move the budget.
    tolerance: float  # The temperature at which a cycle's worse result is still accepted.
    burst: int  # About the steps of one cycle.
    patience: int  # Cycles without a gain that end a turn.
    retile: float = 0.0  # The share of cycles that try to begin from other dots and lines.

    def leg(self, share: float, budget: float, temperature: float) -> Leg:
        steps = max(int(share * self.burst), 1)
        return Leg(steps, budget, self.interest, self.stiffness, temperature)


_SCOUTING = Climate(1.2, 0.5, 0.4, 0.72, 1.0, 4.5, 2, burst=150_000, patience=15)
_POLISHING_ANY = Climate(2, 1, 0.6, 1.0, 1.6, 3, 1.5, burst=300_000, patience=40)
_POLISHING = Climate(2, 2, 0.7, 1.1, 1.6, 2, 1, burst=300_000, patience=60, retile=0.5)
_GROWING_STEPS, _GROWING_HEAT = 21, 1.15
_HOPELESS = 8  # Lines short of the game that the cycle began with.


def climates(start_is_free: bool) -> tuple[Climate, Climate]:
    """Scouting wants a cool walk and a soft price, and polishing a hot walk and a stiff one."""
    if start_is_free:
        return _SCOUTING, _POLISHING_ANY
    return _SCOUTING._replace(interest=2, stiffness=0.3, cold=0.6, hot=0.9), _POLISHING


def growing(climate: Climate, allowed: int) -> list[Leg]:
    """From a tiny game, with a budget that rises to the allowed dots."""
    budgets = np.linspace(allowed / 3, allowed, _GROWING_STEPS)
    legs = [climate.leg(1 / 4, budget, _GROWING_HEAT * climate.hot) for budget in budgets]
    return legs + settling(climate, allowed)


def shaking(climate: Climate, allowed: int, length: int, centre: int, rng: Record) -> list[Leg]:
    """For a game of this length: melt the spot round a point, or else move the budget."""
    temperature = climate.cold + (climate.hot - climate.cold) * random_fraction(rng)
    if random_below(rng, 2):
        leg = climate.leg(1 / 4, allowed, temperature)
        leg = leg._replace(centre=centre, radius=3 + random_below(rng, 4), heat=climate.heat)
    else:
        shift = random_fraction(rng)
        shift = 2 * shift - 1 if allowed else shift
        leg = climate.leg(1 / 2, allowed + climate.breath * shift, temperature)
    paying_back = _paying_back(climate, allowed, temperature, floor=length - _HOPELESS)
    return [leg._replace(counts=False), *paying_back]


def settling(climate: Climate, allowed: int) -> list[Leg]:
    """For a grown or retiled game, whose last moves are yet to be found."""
    return _paying_back(climate, allowed, climate.cold, floor=0)


def _paying_back(climate: Climate, allowed: int, temperature: float, floor: int) -> list[Leg]:
    """Lower the budget until the lent dots are back."""
    pressing = [climate.leg(1 / 7, allowed - less, climate.cold) for less in range(2, 16)]
    return [
        climate.leg(1 / 2, allowed, temperature),
        climate.leg(1 / 4, allowed - 1, climate.cold),
        *(leg._replace(only_in_debt=True, floor=floor) for leg in pressing),
    ]
