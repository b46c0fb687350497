"""What a user's search is given. This is public, and `compiled` implements it.

A player is a class with `choose(game, state, run)`, which returns a move. A puzzle method has
`search(game, state, run)`, which reports the games that it finds.
"""

from typing import Protocol

from spielbaum.native import Array, Record


class SearchState(Protocol):
    """A position in a search. It is read and changed only through the `SearchGame`."""


class SearchGame(Protocol):
    """Any game. Results and evaluations are from side 0's point of view."""

    def moves(self, state: SearchState) -> list[int]:
        """Return the legal moves, as numbers. There are none once the game is over."""

    def random_move(self, state: SearchState, rng: Record) -> int:
        """Return a legal move at random, or -1 if there is none. Chance moves by its odds."""

    def play(self, state: SearchState, move: int) -> None:
        """Change the state by a legal move."""

    def copy(self, state: SearchState) -> SearchState:
        """Return a new state that is equal to this one."""

    def after(self, state: SearchState, move: int) -> SearchState:
        """Return a new state, one move later."""

    def is_over(self, state: SearchState) -> bool:
        """Return whether there are no moves."""

    def key(self, state: SearchState) -> int:
        """Return a 64-bit number that tells positions apart."""

    def observation(self, state: SearchState) -> Array:
        """Return the position as a row of floats, which is equally long for all of a game's."""

    def evaluate(self, state: SearchState) -> int:
        """Return the game's own guess at the lead, in points, or 0 if it has none."""

    def to_move(self, state: SearchState) -> int:
        """Return the side's number, or `CHANCE`. A side may move twice in a row."""

    def result(self, state: SearchState) -> int:
        """Return 1, 0 or -1 once a game for two is over."""

    def payoffs(self, state: SearchState) -> list[float]:
        """Return what a finished game is worth to each side. More is always better."""

    def odds(self, state: SearchState, move: int) -> float:
        """Return the weight of an outcome of chance."""

    def view(self, state: SearchState, side: int) -> int:
        """Return a 64-bit number for what a side can see now, or 0 if nothing is hidden."""

    def score(self, state: SearchState) -> float:
        """Return a puzzle's score so far. More is always better, so a cost comes negated."""


class Run(Protocol):
    """One thread's random numbers, its budget, and its way to report."""

    rng: Record

    def running(self) -> bool:
        """Return false once the time or the nodes are spent, or after Ctrl-C."""

    def sample(self) -> SearchState:
        """Return a new state that the player cannot tell from the true one, as the first is."""

    def rate(self, move: int, value: float) -> None:
        """Show what a player takes one of the first state's moves to be worth, from -1 to 1."""

    def prove(self, move: int, result: int) -> None:
        """Claim that one of the first state's moves wins, draws or loses: 1, 0 or -1."""

    def played(self) -> list[int]:
        """Return the moves that have been played since this object's last `choose` began."""

    def report(self, state: SearchState) -> None:
        """Hand in a game that a method has finished. The best ones are verified and saved."""
