"""What each round of a network's training does, where the options leave that open."""

from collections.abc import Sequence
from dataclasses import dataclass

from spielbaum.core.game import Game
from spielbaum.nnue.network import Network
from spielbaum.training.recipe import NetRecipe
from spielbaum.training.rounds import Round
from spielbaum.training.selfplay import SelfPlaySettings

_RANDOM_GAMES = 10_000  # A new network first learns the results of so many.
_FIRST_ROUND_GAMES = 500  # A young network learns quickly, so rounds start small.
_IMITATION_ROUNDS = 2  # So many rounds learn the game's own evaluation, if it has one.
_PARTS_OF_A_GAME = 8  # A target looks ahead for about one such part.
# A long training has these defaults. A short one has no gate, and begins with far fewer nodes.
_LONG_NODES = 100
_LONG_GATE = 400
_LONG_RATE = 0.002
_SHORT_RATE = 0.0007
_GAMES_PER_NODE = 4000  # A short one gains a node with each so many games.
_MOST_POSITIONS = 500_000  # Its rounds have about so many at most, however long its games are.
# A searched position is dear, so it is kept for several rounds and fitted several times. Greedy
# self-play makes a new one for less than a fit costs, so it is soon dropped.
_SEARCHED_WINDOW, _SEARCHED_PASSES = 8, 4.0
_GREEDY_WINDOW, _GREEDY_PASSES = 2, 1.0
# Its play improves by only one move's foresight in a round, so it needs many small ones.
_GREEDY_RANDOM_GAMES = 1000
_GREEDY_FIRST_ROUND_GAMES = 100
_LEAST_GREEDY_POSITIONS = 30_000
_GREEDY_GROWTH = 0.03  # A round has this share of all positions so far, if that is more.
_GREEDY_RATE = 0.002
_MOST_GREEDY_HINDSIGHT = 0.95  # With more, a long game's luck drowns the targets.


@dataclass(frozen=True)
class Schedule:
    """The settings of the round that follows `rounds`, a list to which the trainer adds."""

    game: Game
    recipe: NetRecipe
    rounds: Sequence[Round]
    is_long: bool
    """Whether the network is of a kind that is made for hours of training."""

    @property
    def random_games(self) -> int:
        """How many games of random moves are learnt before this round."""
        if self.rounds or self.is_long or self._can_imitate:
            return 0
        return _GREEDY_RANDOM_GAMES if self._is_greedy else _RANDOM_GAMES

    @property
    def games(self) -> int:
        if not self._is_greedy:
            usual = max(_FIRST_ROUND_GAMES, self._games_so_far // 4)
        elif self.rounds:
            grown = _GREEDY_GROWTH * sum(each.positions for each in self.rounds)
            usual = int(max(_LEAST_GREEDY_POSITIONS, grown) / self._length)
        else:
            usual = _GREEDY_FIRST_ROUND_GAMES
        if self.rounds and not self.is_long:
            usual = min(usual, int(_MOST_POSITIONS / self._length))
        return min(usual, self.recipe.round)

    @property
    def window(self) -> int:
        return self.recipe.window or (_GREEDY_WINDOW if self._is_greedy else _SEARCHED_WINDOW)

    @property
    def passes(self) -> float:
        return self.recipe.passes or (_GREEDY_PASSES if self._is_greedy else _SEARCHED_PASSES)

    @property
    def rate(self) -> float:
        searched = _LONG_RATE if self.is_long else _SHORT_RATE
        return self.recipe.rate or (_GREEDY_RATE if self._is_greedy else searched)

    @property
    def gate_pairs(self) -> int:
        return (self.recipe.gate or _LONG_GATE * self.is_long) // 2

    def settings(self, *networks: Network) -> SelfPlaySettings:
        recipe = self.recipe
        usual = _LONG_NODES if self.is_long else 2 + self._games_so_far // _GAMES_PER_NODE
        nodes = recipe.nodes or min(usual, _LONG_NODES)
        imitate = len(self.rounds) < _IMITATION_ROUNDS and self._can_imitate
        return SelfPlaySettings(
            self.game, networks, nodes, self._hindsight, imitate, recipe.exploration, recipe.solve
        )

    @property
    def _games_so_far(self) -> int:
        return sum(each.games for each in self.rounds)

    @property
    def _is_greedy(self) -> bool:
        return not self.game.traits.is_combinatorial

    @property
    def _can_imitate(self) -> bool:
        return not self._is_greedy and bool(self.game.rules.defines("evaluate"))

    @property
    def _hindsight(self) -> float:
        """A target must reach further ahead in a long game, or news of its end never gets back."""
        if self.recipe.hindsight is not None:
            return self.recipe.hindsight
        usual = max(1 - _PARTS_OF_A_GAME / self._length, 0.5) if self.rounds else 0.5
        return min(usual, _MOST_GREEDY_HINDSIGHT) if self._is_greedy else usual

    @property
    def _length(self) -> float:
        return self.rounds[-1].positions / self.rounds[-1].games
