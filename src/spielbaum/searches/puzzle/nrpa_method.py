"""`nrpa` as a method: on one thread, or with its top level's iterations spread over many."""

from dataclasses import dataclass
from typing import Any, NamedTuple

from spielbaum.core.protocol import Rules, State
from spielbaum.native import Array, bind, copies, kernel, record
from spielbaum.searches.puzzle.context import NO_GAME, NO_SCORE, Context, FoundGame
from spielbaum.searches.puzzle.coordinator import (
    Assignment,
    Coordinator,
    NestedMethod,
    NestedSearcher,
)
from spielbaum.searches.puzzle.nrpa import (
    DOMINATED,
    Levels,
    adapt,
    keep,
    new_levels,
    note_biases,
    nrpa,
    take_result,
)
from spielbaum.support.options import Choice, Number, option


@dataclass(frozen=True)
class Nrpa(NestedMethod):
    """Nested rollout policy adaptation."""

    name = "nrpa"
    level: int = option(3, Number(1, 8), "depth of nesting")
    iterations: int = option(100, Number(1, 10**9), "calls of the level below")
    alpha: float = option(1.0, Number(0.0, 10.0), "how far each call shifts the policy")
    dominated: str = option("replace", Choice(*DOMINATED), "what becomes of dominated moves")
    bias: float = option(0.0, Number(0.0, 2.0), "how much the game's own weights of moves count")

    def searcher(self, game: Rules, context: Context) -> NestedSearcher:
        return _NrpaSearcher(game, context, self._levels(game, context.root, self.level))

    def coordinator(self, game: Rules, root: State) -> Coordinator:
        return _NrpaCoordinator(game, root, self._levels(game, root, 1))

    def _levels(self, game: Rules, root: State, level: int) -> Levels:
        return new_levels(
            game,
            root,
            level,
            iterations=self.iterations,
            alpha=self.alpha,
            dominated=DOMINATED.index(self.dominated),
            bias=self.bias,
        )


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
    biases: Array | None


class _NrpaSearcher(NestedSearcher):
    def __init__(self, game: Rules, context: Context, levels: Levels) -> None:
        self._game = game
        self._levels = levels
        super().__init__(nrpa, game, context, levels)

    def restart(self, guide: FoundGame = NO_GAME) -> None:
        _restart(self._game, self.context.root, self._levels, guide)

    def take_on(self, content: Array) -> None:
        self.restart()
        self._levels.policies[:] = content

    def answer(self) -> _Trace:
        top = self._levels.traces[-1]
        choices = top.ends[top.length]
        biases = self._levels.biases
        return _Trace(
            score=int(top.score),
            chosen=top.chosen[: top.length].copy(),
            ends=top.ends[: top.length + 1].copy(),
            choices=top.choices[:choices].copy(),
            biases=None if biases is None else biases[-1, :choices].copy(),
        )


@kernel
def _take_answer(game: Rules, levels: Levels) -> bool:
    return take_result(levels, 1)


class _NrpaCoordinator(Coordinator):
    """An assignment is the current policy, which goes on changing while workers use it."""

    def __init__(self, game: Rules, root: State, levels: Levels) -> None:
        super().__init__()
        self._game = game
        self._root = root
        self._levels = levels
        self._round = record(ticket=0)
        self._take_result = bind(_take_answer, game).compiled(levels)

    def state(self) -> tuple[Any, ...]:
        return self._levels, self._round

    def restart(self, guide: FoundGame = NO_GAME) -> None:
        self._round.ticket += 1
        _restart(self._game, self._root, self._levels, guide)

    def assignment(self) -> Assignment:
        return Assignment(int(self._round.ticket), self._levels.policies[1].copy())

    def wants(self, ticket: int) -> bool:
        return bool(ticket == self._round.ticket)

    def take_answer(self, ticket: int, answer: _Trace) -> bool:
        newest = self._levels.traces[0]
        newest.score = answer.score
        newest.length = len(answer.chosen)
        for name in ("chosen", "ends", "choices"):
            values = getattr(answer, name)
            newest[name][: len(values)] = values
        if self._levels.biases is not None:
            self._levels.biases[0, : len(answer.choices)] = answer.biases
        return self._take_result(self._levels)


def _restart(game: Rules, root: State, levels: Levels, guide: FoundGame) -> None:
    levels.policies[:] = 1
    levels.traces["done"] = 0
    levels.traces["score"] = NO_SCORE
    if guide.line:
        _retrace(game, copies(root, 1)[0], guide, levels)
        keep(levels, -1, 0)
        adapt(levels, -1)
        levels.policies[:] = levels.policies[-1]


def _retrace(game: Rules, state: State, guide: FoundGame, levels: Levels) -> None:
    """Write the trace that a playout of this game would have left."""
    trace = levels.traces[0]
    for step, move in enumerate(guide.line):
        begin = int(trace.ends[step])
        trace.ends[step + 1] = begin + game.moves(state, trace.choices[begin:])
        moves = trace.choices[begin : trace.ends[step + 1]]
        note_biases(game, state, moves, levels.biases, begin, levels.bias)
        trace.chosen[step] = move
        game.play(state, move)
    trace.length = len(guide.line)
    trace.score = guide.merit
