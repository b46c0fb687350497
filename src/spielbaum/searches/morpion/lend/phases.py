"""The temperatures and prices of a turn, and the phases of a cycle that follow from them."""

from typing import NamedTuple

from spielbaum.native import Record, kernel, random_below, random_fraction
from spielbaum.searches.morpion.lend.cycle import CycleWork


class TurnSettings(NamedTuple):
    interest: float  # The first two give the price of lent dots, as `new_cycle_work` explains.
    stiffness: float
    cold: float  # A cycle's temperature lies between these two.
    hot: float
    spot_temperature: float  # Half of the cycles heat one spot of the game to this.
    budget_shift: float  # The other half move the budget by up to so many dots.
    tolerance: float  # The temperature at which a cycle's worse result is still accepted.
    burst: int  # One cycle takes about so many steps.
    patience: int  # So many cycles without a gain end a turn.
    retile: float = 0.0  # The share of cycles that try to begin from other dots and lines.


# Scouting does best with a cool walk, and polishing with a hotter one.
_SCOUTING_ANY = TurnSettings(
    interest=2.5,
    stiffness=2,
    cold=0.42,
    hot=0.75,
    spot_temperature=1.3,
    budget_shift=3,
    tolerance=1.5,
    burst=100_000,
    patience=10,
)
_POLISHING_ANY = TurnSettings(
    interest=2.5,
    stiffness=2,
    cold=0.6,
    hot=1.0,
    spot_temperature=1.6,
    budget_shift=3,
    tolerance=4,  # The way to a longer game often leads through much shorter ones.
    burst=200_000,
    patience=40,
)
_POLISHING = _POLISHING_ANY._replace(
    interest=2,
    cold=0.7,
    hot=1.1,
    budget_shift=2,
    burst=300_000,
    patience=60,
    retile=0.25,
)
_SCOUTING = _POLISHING._replace(cold=0.6, hot=0.9, tolerance=2, patience=15, retile=0)
# The scout of `best` runs single short cycles, which a higher price brings back from debt in time.
BESIDE_REBUILD = _POLISHING._replace(interest=2.8, stiffness=2.5, burst=35_000, retile=0)
_GROWING_PHASES = 21
_GROWING_SHARE = 1 / 10  # Each of them takes this share of a usual cycle's steps.
_GROWING_FACTOR = 1.15  # A game is grown at this multiple of `hot`.
_MOST_LINES_LOST = 8  # A cycle that loses more lines than this is given up.


def default_settings(start_is_free: bool) -> tuple[TurnSettings, TurnSettings]:
    """Return the settings for scouting and for polishing."""
    return (_SCOUTING_ANY, _POLISHING_ANY) if start_is_free else (_SCOUTING, _POLISHING)


@kernel
def plan_growing(work: CycleWork, settings: Record) -> None:
    """Add the phases that grow a tiny game, with a budget that rises to the allowed dots."""
    for index in range(_GROWING_PHASES):
        budget = work.cycle.allowed * (1 + 2 * index / (_GROWING_PHASES - 1)) / 3
        _add_phase(work, settings, _GROWING_SHARE, budget, _GROWING_FACTOR * settings.hot)
    _plan_paying_back(work, settings, settings.cold, 0)


@kernel
def plan_perturbing(work: CycleWork, settings: Record, centre: int, rng: Record) -> None:
    """Add phases that disturb the game and then pay the lent dots back.

    The first one either heats the spot round the point `centre`, or moves the budget.
    """
    allowed = work.cycle.allowed
    temperature = settings.cold + (settings.hot - settings.cold) * random_fraction(rng)
    if random_below(rng, 2):
        phase = _add_phase(work, settings, 1 / 4, float(allowed), temperature)
        phase.centre = centre
        phase.radius = 3 + random_below(rng, 4)
        phase.spot_temperature = settings.spot_temperature
    else:
        shift = random_fraction(rng)
        budget = allowed + settings.budget_shift * (2 * shift - 1 if allowed else shift)
        phase = _add_phase(work, settings, 1 / 2, budget, temperature)
    phase.may_be_result = False
    _plan_paying_back(work, settings, temperature, work.cycle.length - _MOST_LINES_LOST)


@kernel
def _plan_paying_back(
    work: CycleWork, settings: Record, temperature: float, fewest_lines: int
) -> None:
    """Add phases that lower the budget until the lent dots are back."""
    allowed = float(work.cycle.allowed)
    _add_phase(work, settings, 1 / 2, allowed, temperature)
    _add_phase(work, settings, 1 / 4, allowed - 1, settings.cold)
    for less in range(2, 16):
        phase = _add_phase(work, settings, 1 / 7, allowed - less, settings.cold)
        phase.only_in_debt = True
        phase.fewest_lines = fewest_lines


@kernel
def _add_phase(
    work: CycleWork, settings: Record, share: float, budget: float, temperature: float
) -> Record:
    """Add a phase that takes this share of a cycle's steps, and return it."""
    phase: Record = work.phases[work.cycle.phases]
    work.cycle.phases += 1
    phase.steps = max(int(share * settings.burst), 1)
    phase.budget = budget
    phase.interest = settings.interest
    phase.stiffness = settings.stiffness
    phase.temperature = phase.spot_temperature = temperature
    phase.may_be_result = True
    phase.only_in_debt = False
    phase.fewest_lines = 0
    phase.centre = phase.radius = 0
    return phase
