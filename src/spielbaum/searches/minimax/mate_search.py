"""A mate search, which finds a move's result with the exact distance to the end of the game.

It is alpha-beta with no evaluation and no reductions. So a win that it finds is the quickest one
against the longest defence, which a selective search cannot promise.
"""

from dataclasses import dataclass

from spielbaum.core.game import RESULTS, Game, Position, Result
from spielbaum.evaluate.game_evaluation import BLIND, game_evaluation
from spielbaum.native import StopFlag, bind
from spielbaum.searches.minimax.alphabeta import alphabeta
from spielbaum.searches.minimax.heuristics import Search, new_heuristics
from spielbaum.searches.minimax.stack import INFINITY, new_stack
from spielbaum.searches.minimax.transposition_table import AGES, new_table

_MEMORY = 16 * 2**20
_LEAST_BUDGET = 50_000  # A step may always take so many nodes.


@dataclass
class Attempt:
    """How far the proof of one move has come."""

    move: int
    depth: int = 0
    """No side can force a win within this many moves, this one included."""
    nodes: int = 0
    result: Result | None = None
    """It is for the side that makes the move. Another search may have supplied it."""
    line: tuple[int, ...] = ()
    """Perfect play from the move to the end of the game."""

    @property
    def is_complete(self) -> bool:
        return self.result == "draw" or bool(self.line)


class MateSearch:
    """It works in short steps, so that it can share a thread with another search."""

    def __init__(self, game: Game) -> None:
        self._rules = game.rules
        stack = new_stack(game.rules, game_evaluation(game.rules, BLIND))
        self._search = Search(stack, new_table(_MEMORY), new_heuristics())
        self._alphabeta = bind(alphabeta, game.rules).compiled(self._search, 0, 0, 0, 0)

    def new_position(self) -> None:
        heuristics = self._search.heuristics
        heuristics.age = (heuristics.age + 1) % AGES

    def step(self, position: Position, attempt: Attempt, deepest: int, stop: StopFlag) -> None:
        """Look further ahead. A step that is cut short goes on from the table next time."""
        stack = self._search.stack._replace(stop=stop.cell)
        after = position.state()
        self._rules.play(after, attempt.move)
        stack.states[1] = after
        info = stack.info
        info.budget = max(attempt.nodes, _LEAST_BUDGET)
        info.aborted = False
        info.nodes = info.estimates = info.line_lengths[1] = 0
        depth = min(_next_depth(attempt), deepest)
        # Once the winner is known, the other side's wins need no refuting.
        low = 0 if attempt.result == "win" else -INFINITY
        high = 0 if attempt.result == "loss" else INFINITY
        sign = 1 if self._rules.to_move(after) == position.to_move else -1
        alpha, beta = sorted((sign * low, sign * high))
        search = self._search._replace(stack=stack)
        score = sign * self._alphabeta(search, 1, depth - 1, alpha, beta)
        attempt.nodes += int(info.nodes) + 1
        if info.aborted:
            return
        attempt.depth = depth
        if low < score < high and (score or info.estimates == 0):
            attempt.result = RESULTS[(score > 0) - (score < 0)]
            attempt.line = attempt.move, *info.lines[1, : info.line_lengths[1]].tolist()


def _next_depth(attempt: Attempt) -> int:
    """Return the next depth to try. In most games the winner moves last, so it skips the others."""
    winners_parity = attempt.result == "win"
    return attempt.depth + (2 if attempt.depth % 2 == winners_parity else 1)
