"""Drive a depth-limited search one level deeper at a time, and keep the last complete answer."""

import math
import random
from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from spielbaum.games.game import Game
from spielbaum.games.position import RESULTS
from spielbaum.native import StopFlag
from spielbaum.networks.judge import new_judge
from spielbaum.networks.network import Network
from spielbaum.searches.ledger import UNLIMITED
from spielbaum.searches.player import (
    DEEPEST,
    Analysis,
    MoveValue,
    Question,
    SearchingPlayer,
    Thinker,
)
from spielbaum.searches.stack import (
    FULL,
    INFINITY,
    LARGEST_EVALUATION,
    MATERIAL,
    NETWORK_LEAD,
    WIN,
    new_stack,
)
from spielbaum.support.options import Choice, option

UNRATED = -INFINITY
_NEVER = StopFlag()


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


class Finding(NamedTuple):
    """A copy of what a search has left at the root."""

    depth: int
    line: list[int]
    moves: list[int]
    scores: list[int]
    exact: list[bool]

    @property
    def score(self) -> int:
        return self.scores[self.moves.index(self.line[0])]


class Deepener(Thinker):
    def __init__(
        self, game: Game, evaluation: int, seed: int, network: Network | None = None
    ) -> None:
        self.rules = game.rules
        judge = new_judge(self.rules, network) if network else None
        self.stack = new_stack(self.rules, _NEVER.cell, judge)
        self._decisive_lead = NETWORK_LEAD if network else self.rules.decisive_lead
        self.stack.notes.evaluation = evaluation
        self._chance = random.Random(seed)
        self._finding: Finding | None = None

    def new_game(self, seed: int) -> None:
        self._chance.seed(seed)

    @abstractmethod
    def search(self, question: Question, depth: int) -> bool:
        """Leave scores and a line at the root of the stack. False if that was not completed."""

    def answer(self, question: Question) -> Analysis:
        for _ in self.deepen(question):
            if question.report:
                question.report(self._analysis(question))
        return self._analysis(question)

    def fallback(self, question: Question) -> Analysis:
        return self._analysis(question) if self._finding else super().fallback(question)

    def deepen(self, question: Question) -> Iterator[Finding]:
        notes, moves = self.stack.notes, list(question.position.numbered_moves())
        self._chance.shuffle(moves)
        self.stack.states[0] = question.position.state()
        notes.moves[0, : len(moves)], notes.root_count = moves, len(moves)
        notes.nodes, notes.longest, self._finding = 0, 0, None
        for depth in range(1, min(question.limits.depth or DEEPEST, DEEPEST) + 1):
            # Depth 1 is never cut short, so that there is always an answer.
            self.stack = self.stack._replace(stop=(question.stop if depth > 1 else _NEVER).cell)
            notes.budget = (depth > 1 and question.limits.nodes) or UNLIMITED
            notes.aborted, notes.guesses, notes.lengths[0] = False, 0, 0
            notes.root_scores[: len(moves)] = UNRATED
            if not self.search(question, depth):
                self._finding = self.salvage(question, self._finding)
                return
            self._finding = finding = self.finding_at(depth)
            yield finding
            if self.is_final(question, finding):
                return

    def finding_at(self, depth: int) -> Finding:
        notes = self.stack.notes
        rows = notes.moves[0], notes.root_scores, notes.root_exact
        line = notes.lines[0, : notes.lengths[0]].tolist()
        return Finding(depth, line, *(row[: notes.root_count].tolist() for row in rows))

    def salvage(self, question: Question, complete: Finding | None) -> Finding | None:
        """The finding to answer with, after a deeper search was cut short."""
        return complete

    def is_final(self, question: Question, finding: Finding) -> bool:
        if self.stack.notes.guesses == 0:
            return True
        if question.thorough:
            pairs = zip(finding.scores, finding.exact, strict=True)
            return all(exact or _is_settled(score, finding.depth) for score, exact in pairs)
        return len(finding.moves) == 1 or _is_settled(finding.score, finding.depth)

    def node_count(self) -> int:
        return int(self.stack.notes.nodes)

    def _analysis(self, question: Question) -> Analysis:
        finding, texts = self._finding, question.position.numbered_moves()
        assert finding is not None
        rows = zip(finding.moves, finding.scores, finding.exact, strict=True)
        ordered = sorted(rows, key=lambda row: (row[0] != finding.line[0], -row[1]))
        moves = tuple(self._value(texts[move], score, exact) for move, score, exact in ordered)
        depth = min(finding.depth, int(self.stack.notes.longest))  # The game may be shorter.
        figures = depth, self.node_count(), question.seconds
        return Analysis(question.position, moves, *figures, _line=tuple(finding.line))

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
