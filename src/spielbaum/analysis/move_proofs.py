"""Proofs of the results of a position's moves and of their lengths, found a step at a time."""

import time
from collections.abc import Callable

from spielbaum.core.game import Game, Position, Result
from spielbaum.core.protocol import NO_MOVE
from spielbaum.native import StopFlag, new_rng
from spielbaum.nnue.files import shipped
from spielbaum.searches.minimax.mate_search import Attempt, MateSearch
from spielbaum.searches.player import DEEPEST, Analysis, Limits
from spielbaum.searches.solve.solver import can_use_a_network, new_solver

_MEMORY = 32 * 2**20
_SHALLOW = 4  # Up to this depth the mate search is quicker than the solver.
_LEAST_SECONDS = 0.004  # The solver's first turn on a move is this long.
_SOLVERS_REACH = 40  # Random moves until the end. From further away it proves nothing in seconds.
_OPPOSITE: dict[str, Result] = {"win": "loss", "draw": "draw", "loss": "win"}


def is_near_the_end(position: Position) -> bool:
    """Return whether a network's solver may prove what an engine cannot see yet."""
    game = position.game
    if not (can_use_a_network(game) and shipped(game)):
        return False
    state = position.state()
    rng = new_rng(0)
    for _ in range(_SOLVERS_REACH):
        move = game.rules.random_move(state, rng)
        if move == NO_MOVE:
            return True
        game.rules.play(state, move)
    return False


class MoveProofs:
    """The attempts to prove each move of one position.

    A network's solver proves far more than the mate search, but tells no lengths. So where there is
    one it finds the results, and the mate search then measures them.
    """

    def __init__(self, game: Game, seed: int, *, timed: bool) -> None:
        """Set it up. The solver needs a clock to stop, and so takes part only if `timed`."""
        self._mate_search = MateSearch(game)
        network = shipped(game) if timed and can_use_a_network(game) else None
        self._solver = new_solver(game, network, _MEMORY, seed, 1) if network else None

    def begin(self, position: Position, depth: int | None) -> None:
        """Turn to a new position, and look no further than `depth`."""
        self._mate_search.new_position()
        self._position = position
        self._deepest = depth or DEEPEST
        moves = position.numbered_moves()
        self.attempts = {text: Attempt(number) for number, text in moves.items()}
        self._solver_seconds = dict.fromkeys(self.attempts, 0.0)

    @property
    def nodes(self) -> int:
        return sum(attempt.nodes for attempt in self.attempts.values())

    @property
    def results(self) -> list[Result | None]:
        return [attempt.result for attempt in self.attempts.values()]

    def adopt(self, found: Analysis) -> None:
        """Take over what another search has proven."""
        for each in found.moves:
            self.attempts[each.move].result = self.attempts[each.move].result or each.result

    def work(self, goes_on: Callable[[], bool], stop: StopFlag) -> None:
        """Give each move a like share of effort, until nothing is left to prove."""
        while unfinished := self._unfinished():
            most = 2 * self.attempts[unfinished[0]].nodes
            for move in unfinished:
                if stop or not goes_on():
                    return
                if self.attempts[move].nodes <= most:
                    self._step(move, stop)

    def _unfinished(self) -> list[str]:
        """Return the moves that need more work, from the one that has had the least."""
        moves = [
            move
            for move, attempt in self.attempts.items()
            if not attempt.is_complete and attempt.depth < self._deepest
        ]
        return sorted(moves, key=lambda move: self.attempts[move].nodes)

    def _step(self, move: str, stop: StopFlag) -> None:
        attempt = self.attempts[move]
        if not self._solver or attempt.result or attempt.depth < _SHALLOW:
            self._mate_search.step(self._position, attempt, self._deepest, stop)
            return
        after = self._position.play_legal(move)
        limits = Limits(max(self._solver_seconds[move], _LEAST_SECONDS))  # Each turn doubles it.
        began = time.perf_counter()
        attempt.nodes += self._solver.think(after, limits, stop).nodes + 1
        self._solver_seconds[move] += time.perf_counter() - began
        if result := _OPPOSITE.get(self._solver.verdict):
            moves_again = after.to_move == self._position.to_move
            attempt.result = _OPPOSITE[result] if moves_again else result
