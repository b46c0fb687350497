"""Iterative deepening: search one level deeper at a time, and keep the last complete answer."""

import math
import random
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from spielbaum.core.game import RESULTS, Game
from spielbaum.core.protocol import NO_MOVE
from spielbaum.evaluate.evaluator import Evaluator
from spielbaum.evaluate.game_evaluation import FULL, MATERIAL, game_evaluation
from spielbaum.native import StopFlag
from spielbaum.searches.budget import UNLIMITED
from spielbaum.searches.minimax.stack import (
    INFINITY,
    LARGEST_EVALUATION,
    WIN_SCORE,
    new_stack,
    set_root,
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

_UNSCORED = -INFINITY
_NEVER_SET = StopFlag()
# Under a clock, no iteration begins once this share of the usual time has gone.
_TIME_AFTER_A_CHANGE = 1.6
_TIME_KEPT = 0.75  # Each iteration that confirms the best move multiplies the share by this,
_LEAST_TIME = 0.6  # down to this.


@dataclass(frozen=True)
class DeepeningPlayer(SearchingPlayer, ABC):
    """A player whose engine deepens iteratively, and scores the horizon with an evaluator."""

    eval: str = option(
        "full", Choice("full", "material"), "the game's evaluation, or only its count of material"
    )

    def evaluator(self, game: Game) -> Evaluator:
        """Return a new evaluator, for one thread."""
        return game_evaluation(game.rules, FULL if self.eval == "full" else MATERIAL)


class Iteration(NamedTuple):
    """A copy of what a search has left at the root."""

    depth: int
    line: list[int]
    moves: list[int]
    scores: list[int]
    proven: list[bool]

    @property
    def score(self) -> int:
        return self.scores[self.moves.index(self.line[0])]


class IterativeDeepening(Engine):
    """It calls a subclass's `search` for the depths 1, 2, 3 and so on, and reads the root."""

    manages_time = True

    def __init__(self, game: Game, evaluator: Evaluator, seed: int) -> None:
        self.rules = game.rules
        self.stack = new_stack(self.rules, evaluator)
        self._chance = random.Random(seed)
        self._iteration: Iteration | None = None

    def new_game(self, seed: int) -> None:
        self._chance.seed(seed)

    @abstractmethod
    def search(self, request: SearchRequest, depth: int) -> bool:
        """Leave scores and a line at the root of the stack, and return False if cut short."""

    def answer(self, request: SearchRequest) -> Analysis:
        best = NO_MOVE
        time_needed = _TIME_AFTER_A_CHANGE
        for iteration in self.deepen(request):
            if request.report:
                request.report(self._analysis(request))
            if iteration.line[0] == best:
                time_needed = max(time_needed * _TIME_KEPT, _LEAST_TIME)
            else:
                time_needed = _TIME_AFTER_A_CHANGE
            best = iteration.line[0]
            if request.has_used(time_needed):
                break
        return self._analysis(request)

    def fallback(self, request: SearchRequest) -> Analysis:
        return self._analysis(request) if self._iteration else super().fallback(request)

    def deepen(self, request: SearchRequest) -> Iterator[Iteration]:
        """Yield each complete iteration, until a limit is reached or the answer is final."""
        info = self.stack.info
        moves = list(request.position.numbered_moves())
        self._chance.shuffle(moves)  # So ties fall by chance.
        set_root(self.stack, request.position.state(), moves)
        info.nodes = info.deepest = 0
        self._iteration = None
        for depth in range(1, min(request.limits.depth or DEEPEST, DEEPEST) + 1):
            # Depth 1 is never cut short, so that there is always an answer.
            self.stack = self.stack._replace(stop=(request.stop if depth > 1 else _NEVER_SET).cell)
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
        info.aborted = False
        info.estimates = info.line_lengths[0] = 0
        info.root_scores[: info.root_count] = _UNSCORED

    def iteration_at(self, depth: int) -> Iteration:
        info = self.stack.info
        rows = info.moves[0], info.root_scores, info.root_proven
        line = info.lines[0, : info.line_lengths[0]].tolist()
        return Iteration(depth, line, *(row[: info.root_count].tolist() for row in rows))

    def partial_iteration(
        self, request: SearchRequest, complete: Iteration | None
    ) -> Iteration | None:
        """Return the iteration to answer with, after a deeper search was cut short."""
        return complete

    def is_final(self, request: SearchRequest, iteration: Iteration) -> bool:
        """Return whether no deeper search could change the answer."""
        if self.stack.info.estimates == 0:
            return True
        if request.thorough:
            pairs = zip(iteration.scores, iteration.proven, strict=True)
            return all(proven or _ends_within(score, iteration.depth) for score, proven in pairs)
        return len(iteration.moves) == 1 or _ends_within(iteration.score, iteration.depth)

    def node_count(self) -> int:
        return int(self.stack.info.nodes)

    def _analysis(self, request: SearchRequest) -> Analysis:
        iteration = self._iteration
        assert iteration is not None
        texts = request.position.numbered_moves()
        rows = zip(iteration.moves, iteration.scores, iteration.proven, strict=True)
        ordered = sorted(rows, key=lambda row: (row[0] != iteration.line[0], -row[1]))
        moves = tuple(
            self.move_value(texts[move], score, proven) for move, score, proven in ordered
        )
        depth = min(iteration.depth, int(self.stack.info.deepest))  # The game may be shorter.
        figures = depth, self.node_count(), request.seconds
        return Analysis(request.position, moves, *figures, _line=tuple(iteration.line))

    def move_value(self, move: str, score: int, is_proven: bool) -> MoveValue:
        if score == _UNSCORED:
            return MoveValue(move, None)
        if abs(score) > LARGEST_EVALUATION:
            sign = 1 if score > 0 else -1
            return MoveValue(move, float(sign), RESULTS[sign], {"plies": WIN_SCORE - abs(score)})
        if is_proven:
            return MoveValue(move, 0.0, "draw")
        value = math.tanh(score / self.stack.evaluator.decisive_lead)
        return MoveValue(move, max(-0.999, min(0.999, value)), None, {"points": score})


def _ends_within(score: int, depth: int) -> bool:
    """Return whether it is a win or loss so near that a deeper search would find no quicker one."""
    return WIN_SCORE - abs(score) <= depth
