"""`nrpa` as a method: on one thread, or with its top level's iterations spread over many."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

from spielbaum.games.protocols import Puzzle, State
from spielbaum.native import Array, Record, bind, copies, kernel, record
from spielbaum.searches.ledger import NO_SCORE, Ledger
from spielbaum.searches.nrpa import DOMINATED, Nest, adapt, digest, keep, new_nest, nrpa
from spielbaum.searches.team import Assignment, Helper, Leader, NestedMethod
from spielbaum.support.options import Choice, Number, option


@dataclass(frozen=True)
class Nrpa(NestedMethod):
    """Nested rollout policy adaptation."""

    name = "nrpa"
    level: int = option(3, Number(1, 8), "depth of nesting")
    iterations: int = option(100, Number(1, 10**9), "calls of the level below")
    alpha: float = option(1.0, Number(0.0, 10.0), "how far each call shifts the policy")
    dominated: str = option("replace", Choice(*DOMINATED), "what becomes of dominated moves")

    def searcher(self, game: Puzzle, ledger: Ledger) -> Helper:
        return _NrpaSearcher(game, ledger, self._nest(game, ledger.root, self.level))

    def leader(self, game: Puzzle, root: State) -> Leader:
        return _NrpaLeader(game, root, self._nest(game, root, 1))

    def _nest(self, game: Puzzle, root: State, level: int) -> Nest:
        dominated = DOMINATED.index(self.dominated)
        return new_nest(game, root, level, self.iterations, self.alpha, dominated)


@dataclass(frozen=True)
class EndlessNrpa(Nrpa):
    """NRPA for as long as there is time."""

    name = "best"
    level: int = option(4, Number(1, 8), "depth of nesting")

    @property
    def ends(self) -> bool:
        return False


class _Trace(NamedTuple):
    """The part of a trace that is in use."""

    score: int
    chosen: Array
    ends: Array
    choices: Array


class _NrpaSearcher(Helper):
    def __init__(self, game: Puzzle, ledger: Ledger, nest: Nest) -> None:
        self._game, self._nest = game, nest
        super().__init__(nrpa, game, ledger, nest)

    def restart(self, guide: Sequence[int] = (), score: int = NO_SCORE) -> None:
        _restart(self._game, self.ledger.root, self._nest, guide, score)

    def take_on(self, content: Array) -> None:
        self.restart()
        self._nest.policies[:] = content

    def answer(self) -> _Trace:
        top = self._nest.traces[-1]
        parts = top.chosen[: top.length], top.ends[: top.length + 1]
        choices = top.choices[: top.ends[top.length]]
        return _Trace(int(top.score), parts[0].copy(), parts[1].copy(), choices.copy())


@kernel
def _digest_answer(game: Puzzle, nest: Nest) -> bool:
    return digest(nest, 1)


class _NrpaLeader(Leader):
    """An assignment is the policy of the moment. It moves on while the helpers are at work."""

    def __init__(self, game: Puzzle, root: State, nest: Nest) -> None:
        self._game, self._root, self._nest = game, root, nest
        self._round = record(ticket=0)
        self._digest = bind(_digest_answer, game).compiled(nest)

    def state(self) -> tuple[Any, ...]:
        return self._nest, self._round

    def restart(self, guide: Sequence[int] = (), score: int = NO_SCORE) -> None:
        self._round.ticket += 1
        _restart(self._game, self._root, self._nest, guide, score)

    def assignment(self) -> Assignment:
        return Assignment(int(self._round.ticket), self._nest.policies[1].copy())

    def wants(self, ticket: int) -> bool:
        return bool(ticket == self._round.ticket)

    def hand_in(self, ticket: int, answer: _Trace) -> bool:
        newest = self._nest.traces[0]
        newest.score, newest.length = answer.score, len(answer.chosen)
        for name, values in zip(_Trace._fields[1:], answer[1:], strict=True):
            newest[name][: len(values)] = values
        return self._digest(self._nest)


def _restart(game: Puzzle, root: State, nest: Nest, guide: Sequence[int], score: int) -> None:
    nest.policies[:] = 1
    nest.traces["done"], nest.traces["score"] = 0, NO_SCORE
    if guide:
        _retrace(game, copies(root, 1)[0], guide, score, nest.traces[0])
        keep(nest.traces[-1], nest.traces[0], nest.shifts)
        adapt(nest.policies[-1], nest.traces[-1], nest.shifts, nest.alpha)
        nest.policies[:] = nest.policies[-1]


def _retrace(game: Puzzle, state: State, guide: Sequence[int], score: int, trace: Record) -> None:
    """Write the trace that a playout of this game would have left."""
    for step, move in enumerate(guide):
        begin = int(trace.ends[step])
        trace.ends[step + 1] = begin + game.moves(state, trace.choices[begin:])
        trace.chosen[step] = move
        game.play(state, move)
    trace.length, trace.score = len(guide), score
