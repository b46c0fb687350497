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
    """Whether the rules promise that the payoffs add up to 0, as they do by a `result`."""

    @classmethod
    def of(cls, rules: PlainGame) -> "Traits":
        """Work the traits out from the members that the rules define."""
        side_count = rules.side_count if rules.defines("to_move") else 1
        has_payoffs = rules.defines("write_payoffs")
        return cls(
            side_count,
            has_chance=rules.has_chance,
            has_hidden_information=rules.defines("view_key"),
            has_cycles=not rules.defines("max_length"),
            is_zero_sum=side_count == 2 and not has_payoffs,
        )

    @property
    def has_players(self) -> bool:
        """Whether players choose its moves one by one. Otherwise a method searches whole games."""
        return self.side_count > 1 or self.has_chance

    @property
    def is_combinatorial(self) -> bool:
        """Whether two sides play it for a win, with no chance and nothing hidden."""
        return not TWO_SIDES.unmet_by(self)


@dataclass(frozen=True)
class Needs:
    """The traits that a search needs a game to have. None means that any value will do."""

    side_count: int | None = None
    has_chance: bool | None = False
    has_hidden_information: bool | None = False
    has_cycles: bool | None = None
    is_zero_sum: bool | None = None
    has_players: bool | None = None

    def unmet_by(self, traits: Traits) -> str | None:
        """Return the first trait that does not fit, in words that follow a game's name."""
        has_other_count = self.side_count not in (None, traits.side_count)
        if has_other_count or self.has_players not in (None, traits.has_players):
            return f"is for {_players(traits.side_count)}"
        for trait, (if_false, if_true) in _WORDS.items():
            value = getattr(traits, trait)
            if getattr(self, trait) not in (None, value):
                return if_true if value else if_false
        return None


ONE_SIDE = Needs(side_count=1)
TWO_SIDES = Needs(side_count=2, is_zero_sum=True)
TWO_SIDES_AND_DICE = Needs(side_count=2, has_chance=None, is_zero_sum=True)
ANY_PLAYERS = Needs(has_chance=None, has_hidden_information=None, has_players=True)
_WORDS = {
    "has_chance": ("has no chance", "has chance"),
    "has_hidden_information": ("hides nothing", "has hidden information"),
    "has_cycles": ("has a max_length", "has no max_length"),
    "is_zero_sum": ("has payoffs, and no result", "has a result"),
}


def _players(count: int) -> str:
    return {1: "one player", 2: "two players"}.get(count) or counted(count, "player")
