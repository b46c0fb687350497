"""A mate search: a move's result, with the exact distance to the end of the game.

It is alpha-beta with no evaluation and no reductions. So a win that it finds is the quickest one
against the longest defence, which a selective search cannot promise.
"""

from dataclasses import dataclass

from spielbaum.core.game import RESULTS, Game, Position, Result
from spielbaum.native import StopFlag, bind
from spielbaum.searches.minimax.alphabeta import alphabeta
from spielbaum.searches.minimax.heuristics import Search, new_heuristics
from spielbaum.searches.minimax.stack import BLIND, INFINITY, new_stack
from spielbaum.searches.minimax.transposition_table import AGES, new_table

_MEMORY = 16 * 2**20
_LEAST_NODES = 50_000  # That a step may take.


@dataclass
class Attempt:
    """How far the proof of one move has come."""

    move: int
    depth: int = 0
    """No side can force a win within this many moves, this one included."""
    nodes: int = 0
    result: Result | None = None
    """For the side that makes the move. Another search may have supplied it."""
    line: tuple[int, ...] = ()
    """Perfect play from the move to the end of the game."""

    @property
    def is_complete(self) -> bool:
        return self.result == "draw" or bool(self.line)


class MateSearch:
    """It works in short steps, so that it can share a thread with another search."""

    def __init__(self, game: Game) -> None:
        self._rules = game.rules
        self._stack = new_stack(game.rules, StopFlag().cell, None)
        self._stack.info.evaluation = BLIND
        self._table, self._heuristics = new_table(_MEMORY), new_heuristics()
        search = Search(self._stack, self._table, self._heuristics)
        self._alphabeta = bind(alphabeta, game.rules).compiled(search, 0, 0, 0, 0)

    def new_position(self) -> None:
        self._heuristics.age = (self._heuristics.age + 1) % AGES

    def step(self, position: Position, attempt: Attempt, deepest: int, stop: StopFlag) -> None:
        """Look further ahead. A step that is cut short goes on from the table next time."""
        stack, after = self._stack._replace(stop=stop.cell), position.state()
        info = stack.info
        self._rules.play(after, attempt.move)
        stack.states[1] = after
        info.nodes, info.budget = 0, max(attempt.nodes, _LEAST_NODES)
        info.aborted, info.estimates, info.lengths[1] = False, 0, 0
        flip = 1 if self._rules.to_move(after) == position.to_move else -1
        depth = min(_next_depth(attempt), deepest)
        # Once the winner is known, the other side's wins need no refuting.
        low = 0 if attempt.result == "win" else -INFINITY
        high = 0 if attempt.result == "loss" else INFINITY
        search = Search(stack, self._table, self._heuristics)
        score = flip * self._alphabeta(search, 1, depth - 1, *sorted((flip * low, flip * high)))
        attempt.nodes += int(info.nodes) + 1
        if info.aborted:
            return
        attempt.depth = depth
        if low < score < high and (score or info.estimates == 0):
            attempt.result = RESULTS[(score > 0) - (score < 0)]
            attempt.line = attempt.move, *info.lines[1, : info.lengths[1]].tolist()


def _next_depth(attempt: Attempt) -> int:
    """In most games the winner moves last, so every other depth can be left out."""
    parity = attempt.result == "win"
    return attempt.depth + (2 if attempt.depth % 2 == parity else 1)
