"""What kind of game a game is, and what kinds a search can serve."""

from dataclasses import dataclass

from spielbaum.native import PlainGame
from spielbaum.support.units import counted


@dataclass(frozen=True)
class Traits:
    """The facts about a game that decide which searches can serve it."""

    side_count: int
    """A puzzle has one side."""
    has_chance: bool = False
    has_hidden_information: bool = False
    has_cycles: bool = False
    """Whether a position may recur. Only a `max_length` rules that out."""
    is_zero_sum: bool = True
    """Whether the sides' payoffs always add up to 0."""

    @classmethod
    def of(cls, rules: PlainGame) -> "Traits":
        """Work the traits out from the members that the rules define."""
        side_count = len(rules.sides) if rules.defines("to_move") else 1
        has_cycles = not rules.defines("max_length")
        return cls(side_count, has_cycles=has_cycles, is_zero_sum=side_count > 1)


@dataclass(frozen=True)
class Needs:
    """The traits that a search needs a game to have. None means that any value will do."""

    side_count: int | None = None
    has_chance: bool | None = False
    has_hidden_information: bool | None = False
    has_cycles: bool | None = None
    is_zero_sum: bool | None = None

    def unmet_by(self, traits: Traits) -> str | None:
        """Return the first trait that does not fit, in words that follow a game's name."""
        if self.side_count not in (None, traits.side_count):
            return f"is for {_players(traits.side_count)}"
        for trait, (if_false, if_true) in _WORDS.items():
            value = getattr(traits, trait)
            if getattr(self, trait) not in (None, value):
                return if_true if value else if_false
        return None


ONE_SIDE = Needs(side_count=1)
TWO_SIDES = Needs(side_count=2, is_zero_sum=True)
_WORDS = {
    "has_chance": ("has no chance", "has chance"),
    "has_hidden_information": ("hides nothing", "has hidden information"),
    "has_cycles": ("has a max_length", "has no max_length"),
    "is_zero_sum": ("is not a zero-sum game", "is a zero-sum game"),
}


def _players(count: int) -> str:
    return {1: "one player", 2: "two players"}.get(count) or counted(count, "player")
