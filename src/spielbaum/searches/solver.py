"""Solving a position: by deepening, or in a game of bounded length by a network's guidance."""

from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, ThreadPoolExecutor, wait
from typing import NamedTuple

import numpy as np

from spielbaum.games.game import Game
from spielbaum.games.position import RESULTS, Position
from spielbaum.native import Array, StopFlag, bind, new_rng
from spielbaum.networks.judge import new_judge
from spielbaum.networks.network import Network
from spielbaum.searches.alphabeta_player import AlphaBetaThinker, Setup
from spielbaum.searches.deepening import Finding
from spielbaum.searches.ledger import UNLIMITED
from spielbaum.searches.player import DEEPEST, Analysis, MoveValue, Question, Thinker
from spielbaum.searches.proof import UNKNOWN, Prover, hero_wins
from spielbaum.searches.stack import BLIND, new_stack
from spielbaum.searches.table import new_table

_NOISE = 0.3
_REPORT_INTERVAL = 0.5


def can_be_guided(game: Game) -> bool:
    return bool(game.rules.defines("max_length") and game.rules.max_length < DEEPEST)


def new_solver(
    game: Game, network: Network | None, memory: int, seed: int, threads: int
) -> "DeepeningSolver | GuidedSolver":
    if network and can_be_guided(game):
        return GuidedSolver(game, network, new_table(memory), seed, threads)
    return DeepeningSolver(Setup(game, BLIND, None, True), new_table(memory), seed, threads)


class DeepeningSolver(AlphaBetaThinker):
    """Asks only who wins, and counts a position at the horizon as unknown."""

    window = 1
    verdict = "unknown"  # The result of the last position that it has thought about.

    def deepen(self, question: Question) -> Iterator[Finding]:
        self.verdict = "unknown"
        for finding in super().deepen(question):
            # Beyond the window a score is a bound, but only a finished game can put it there.
            if finding.score or self.stack.notes.guesses == 0:
                self.verdict = RESULTS[max(-1, min(1, finding.score))]
            yield finding

    def is_final(self, question: Question, finding: Finding) -> bool:
        return self.verdict != "unknown"

    def salvage(self, question: Question, complete: Finding | None) -> Finding | None:
        return complete


class _Answer(NamedTuple):
    hero_wins: int
    move: int


class GuidedSolver(Thinker):
    """Its threads race for each answer, and share what they have proven."""

    verdict = "unknown"

    def __init__(self, game: Game, network: Network, table: Array, seed: int, threads: int) -> None:
        rules = game.rules
        self._provers = [
            Prover(
                new_stack(rules, StopFlag().cell, None),
                table,
                new_judge(rules, network),
                np.zeros((DEEPEST + 1, rules.max_moves)),
                new_rng(seed, index),
                _NOISE if index else 0.0,
            )
            for index in range(threads)
        ]
        self._hero_wins = bind(hero_wins, rules).compiled(self._provers[0], 0, 0)

    def new_game(self, seed: int) -> None:
        """What is proven stays true."""

    def answer(self, question: Question) -> Analysis:
        mover, self.verdict = question.position.to_move, "unknown"
        for prover in self._provers:
            prover.stack.notes.nodes, prover.stack.notes.budget = 0, UNLIMITED
        wins, move = self._ask(question, mover)
        if wins == 1:
            self.verdict = "win"
        elif wins == 0:
            loses, move = self._ask(question, 1 - mover)
            self.verdict = {0: "draw", 1: "loss", UNKNOWN: "unknown"}[loses]
        return self._analysis(question, move)

    def _ask(self, question: Question, hero: int) -> _Answer:
        stop = question.stop.child()
        with ThreadPoolExecutor(len(self._provers), "spielbaum") as pool:
            race = [
                pool.submit(self._prove, prover, question.position, hero, stop)
                for prover in self._provers
            ]
            try:
                while not wait(race, _REPORT_INTERVAL, FIRST_COMPLETED).done:
                    if question.report:
                        question.report(self._analysis(question, UNKNOWN))
            finally:
                stop.set()
        return max(each.result() for each in race)

    def _prove(self, prover: Prover, position: Position, hero: int, stop: StopFlag) -> _Answer:
        stack, moves = prover.stack._replace(stop=stop.cell), list(position.numbered_moves())
        stack.states[0] = position.state()
        stack.notes.moves[0, : len(moves)], stack.notes.root_count = moves, len(moves)
        answer = self._hero_wins(prover._replace(stack=stack), 0, hero)
        return _Answer(answer, int(stack.notes.lines[0, 0]))

    def _analysis(self, question: Question, best: int) -> Analysis:
        texts, notes = question.position.numbered_moves(), [p.stack.notes for p in self._provers]
        moves = tuple(MoveValue(texts[move], None) for move in sorted(texts, key=best.__ne__))
        figures = max(int(n.longest) for n in notes), sum(int(n.nodes) for n in notes)
        return Analysis(question.position, moves, *figures, question.seconds)
