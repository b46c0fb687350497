"""The temperatures and prices of a turn, and the phases of a cycle that follow from them."""

from typing import NamedTuple

import numpy as np

from spielbaum.native import Record, random_below, random_fraction
from spielbaum.searches.morpion.lend.cycle import Phase


class TurnSettings(NamedTuple):
    interest: float  # The first two give the price of lent dots, as `Phase` explains.
    stiffness: float
    cold: float  # A cycle's temperature lies between these two.
    hot: float
    spot_temperature: float  # Half of the cycles heat one spot of the game to this.
    budget_shift: float  # The other half move the budget by up to so many dots.
    tolerance: float  # The temperature at which a cycle's worse result is still accepted.
    burst: int  # One cycle takes about so many steps.
    patience: int  # So many cycles without a gain end a turn.
    retile: float = 0.0  # The share of cycles that try to begin from other dots and lines.

    def phase(self, share: float, budget: float, temperature: float) -> Phase:
        """Return a phase that takes this share of a cycle's steps."""
        steps = max(int(share * self.burst), 1)
        return Phase(steps, budget, self.interest, self.stiffness, temperature)


# Scouting does best with a cool walk and a low price, polishing with a hot walk and a steep one.
_SCOUTING_ANY = TurnSettings(
    interest=1.2,
    stiffness=0.5,
    cold=0.4,
    hot=0.72,
    spot_temperature=1.0,
    budget_shift=4.5,
    tolerance=2,
    burst=150_000,
    patience=15,
)
_POLISHING_ANY = TurnSettings(
    interest=2,
    stiffness=1,
    cold=0.6,
    hot=1.0,
    spot_temperature=1.6,
    budget_shift=3,
    tolerance=1.5,
    burst=300_000,
    patience=40,
)
_SCOUTING = _SCOUTING_ANY._replace(interest=2, stiffness=0.3, cold=0.6, hot=0.9)
_POLISHING = _POLISHING_ANY._replace(
    stiffness=2, cold=0.7, hot=1.1, budget_shift=2, tolerance=1, patience=60, retile=0.5
)
_GROWING_PHASES = 21
_GROWING_FACTOR = 1.15  # A game is grown at this multiple of `hot`.
_MOST_LINES_LOST = 8  # A cycle that loses more lines than this is given up.


def default_settings(start_is_free: bool) -> tuple[TurnSettings, TurnSettings]:
    """Return the settings for scouting and for polishing."""
    return (_SCOUTING_ANY, _POLISHING_ANY) if start_is_free else (_SCOUTING, _POLISHING)


def growing(settings: TurnSettings, allowed: int) -> list[Phase]:
    """Return the phases that grow a tiny game, with a budget that rises to the allowed dots."""
    budgets = np.linspace(allowed / 3, allowed, _GROWING_PHASES)
    temperature = _GROWING_FACTOR * settings.hot
    phases = [settings.phase(1 / 4, budget, temperature) for budget in budgets]
    return phases + settling(settings, allowed)


def perturbing(
    settings: TurnSettings, allowed: int, length: int, centre: int, rng: Record
) -> list[Phase]:
    """Return phases that disturb a game of this length and then pay the lent dots back.

    The first one either heats the spot round the point `centre`, or moves the budget.
    """
    temperature = settings.cold + (settings.hot - settings.cold) * random_fraction(rng)
    if random_below(rng, 2):
        phase = settings.phase(1 / 4, allowed, temperature)
        radius = 3 + random_below(rng, 4)
        phase = phase._replace(
            centre=centre, radius=radius, spot_temperature=settings.spot_temperature
        )
    else:
        shift = random_fraction(rng)
        shift = 2 * shift - 1 if allowed else shift
        phase = settings.phase(1 / 2, allowed + settings.budget_shift * shift, temperature)
    paying_back = _paying_back(settings, allowed, temperature, length - _MOST_LINES_LOST)
    return [phase._replace(may_be_result=False), *paying_back]


def settling(settings: TurnSettings, allowed: int) -> list[Phase]:
    """Return the phases that find the last moves of a grown or retiled game."""
    return _paying_back(settings, allowed, settings.cold, fewest_lines=0)


def _paying_back(
    settings: TurnSettings, allowed: int, temperature: float, fewest_lines: int
) -> list[Phase]:
    """Return phases that lower the budget until the lent dots are back."""
    lowering = [settings.phase(1 / 7, allowed - less, settings.cold) for less in range(2, 16)]
    return [
        settings.phase(1 / 2, allowed, temperature),
        settings.phase(1 / 4, allowed - 1, settings.cold),
        *(phase._replace(only_in_debt=True, fewest_lines=fewest_lines) for phase in lowering),
    ]
