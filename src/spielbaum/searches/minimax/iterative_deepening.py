"""Iterative deepening: search one level deeper at a time, and keep the last complete answer."""

import math
import random
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from spielbaum.core.game import RESULTS, Game
from spielbaum.core.protocol import NO_MOVE
from spielbaum.native import StopFlag
from spielbaum.nnue.accumulator import new_accumulator
from spielbaum.nnue.network import Network
from spielbaum.searches.budget import UNLIMITED
from spielbaum.searches.minimax.stack import (
    FULL,
    INFINITY,
    LARGEST_EVALUATION,
    MATERIAL,
    NETWORK_LEAD,
    WIN,
    new_stack,
)
from spielbaum.searches.player import (
    DEEPEST,
    Analysis,
    Engine,
    MoveValue,
    SearchingPlayer,
    SearchRequest,
)
from spielbaum.support.options import Choice, option

UNRATED = -INFINITY
_NEVER = StopFlag()
# Under a clock no iteration begins after this share of the usual time. It shrinks with each one
# that confirms the best move.
_TIME_AFTER_A_CHANGE, _CALMING, _LEAST_TIME = 1.6, 0.75, 0.6


@dataclass(frozen=True)
class DeepeningPlayer(SearchingPlayer, ABC):
    eval: str = option(
        "full",
        Choice("full", "material", "boards", "cells"),
        "the game's evaluation, or under any other name only its count of material",
    )

    @property
    def evaluation(self) -> int:
        return FULL if self.eval == "full" else MATERIAL


class Iteration(NamedTuple):
    """A copy of what a search has left at the root."""

    depth: int
    line: list[int]
    moves: list[int]
    scores: list[int]
    exact: list[bool]

    @property
    def score(self) -> int:
        return self.scores[self.moves.index(self.line[0])]


class IterativeDeepening(Engine):
    manages_time = True

    def __init__(
        self, game: Game, evaluation: int, seed: int, network: Network | None = None
    ) -> None:
        self.rules = game.rules
        accumulator = new_accumulator(self.rules, network) if network else None
        self.stack = new_stack(self.rules, _NEVER.cell, accumulator)
        self._decisive_lead = NETWORK_LEAD if network else self.rules.decisive_lead
        self.stack.info.evaluation = evaluation
        self._chance = random.Random(seed)
        self._iteration: Iteration | None = None

    def new_game(self, seed: int) -> None:
        self._chance.seed(seed)

    @abstractmethod
    def search(self, request: SearchRequest, depth: int) -> bool:
        """Leave scores and a line at the root of the stack. False if that was not completed."""

    def answer(self, request: SearchRequest) -> Analysis:
        best, needed = NO_MOVE, _TIME_AFTER_A_CHANGE
        for iteration in self.deepen(request):
            if request.report:
                request.report(self._analysis(request))
            is_steady, best = iteration.line[0] == best, iteration.line[0]
            needed = max(needed * _CALMING, _LEAST_TIME) if is_steady else _TIME_AFTER_A_CHANGE
            if request.has_used(needed):
                break
        return self._analysis(request)

    def fallback(self, request: SearchRequest) -> Analysis:
        return self._analysis(request) if self._iteration else super().fallback(request)

    def deepen(self, request: SearchRequest) -> Iterator[Iteration]:
        info, moves = self.stack.info, list(request.position.numbered_moves())
        self._chance.shuffle(moves)
        self.stack.states[0] = request.position.state()
        info.moves[0, : len(moves)], info.root_count = moves, len(moves)
        info.nodes, info.longest, self._iteration = 0, 0, None
        for depth in range(1, min(request.limits.depth or DEEPEST, DEEPEST) + 1):
            # Depth 1 is never cut short, so that there is always an answer.
            self.stack = self.stack._replace(stop=(request.stop if depth > 1 else _NEVER).cell)
            info.budget = (depth > 1 and request.limits.nodes) or UNLIMITED
            self.clear_root()
            if not self.search(request, depth):
                self._iteration = self.partial_iteration(request, self._iteration)
                return
            self._iteration = iteration = self.iteration_at(depth)
            yield iteration
            if self.is_final(request, iteration):
                return

    def clear_root(self) -> None:
        info = self.stack.info
        info.aborted, info.estimates, info.lengths[0] = False, 0, 0
        info.root_scores[: info.root_count] = UNRATED

    def iteration_at(self, depth: int) -> Iteration:
        info = self.stack.info
        rows = info.moves[0], info.root_scores, info.root_exact
        line = info.lines[0, : info.lengths[0]].tolist()
        return Iteration(depth, line, *(row[: info.root_count].tolist() for row in rows))

    def partial_iteration(
        self, request: SearchRequest, complete: Iteration | None
    ) -> Iteration | None:
        """The iteration to answer with, after a deeper search was cut short."""
        return complete

    def is_final(self, request: SearchRequest, iteration: Iteration) -> bool:
        if self.stack.info.estimates == 0:
            return True
        if request.thorough:
            pairs = zip(iteration.scores, iteration.exact, strict=True)
            return all(exact or _is_settled(score, iteration.depth) for score, exact in pairs)
        return len(iteration.moves) == 1 or _is_settled(iteration.score, iteration.depth)

    def node_count(self) -> int:
        return int(self.stack.info.nodes)

    def _analysis(self, request: SearchRequest) -> Analysis:
        iteration, texts = self._iteration, request.position.numbered_moves()
        assert iteration is not None
        rows = zip(iteration.moves, iteration.scores, iteration.exact, strict=True)
        ordered = sorted(rows, key=lambda row: (row[0] != iteration.line[0], -row[1]))
        moves = tuple(self._value(texts[move], score, exact) for move, score, exact in ordered)
        depth = min(iteration.depth, int(self.stack.info.longest))  # The game may be shorter.
        figures = depth, self.node_count(), request.seconds
        return Analysis(request.position, moves, *figures, _line=tuple(iteration.line))

    def _value(self, move: str, score: int, exact: bool) -> MoveValue:
        if score == UNRATED:
            return MoveValue(move, None)
        if abs(score) > LARGEST_EVALUATION:
            sign = 1 if score > 0 else -1
            return MoveValue(move, float(sign), RESULTS[sign], {"plies": WIN - abs(score)})
        if exact:
            return MoveValue(move, 0.0, "draw")
        guess = math.tanh(score / self._decisive_lead)
        return MoveValue(move, max(-0.999, min(0.999, guess)), None, {"points": score})


def _is_settled(score: int, depth: int) -> bool:
    """Whether it is a win or loss so near that a deeper search would find no quicker one."""
    return WIN - abs(score) <= depth
