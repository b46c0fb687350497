"""A user's Python function as the evaluator of PUCT, whose tree stays in compiled code.

To expand a leaf, PUCT has all its children judged. The kernel writes their observations, after
that of the leaf itself, and calls back into Python once for them all.
"""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from spielbaum.core.actions import Actions, actions_of
from spielbaum.core.game import Game
from spielbaum.core.observation import Reader
from spielbaum.core.protocol import MOVE, NO_MOVE, Rules, State
from spielbaum.evaluate.evaluator import new_leads
from spielbaum.native import Array, Callback, Record, StopFlag, blank, call_back, kernel
from spielbaum.rl.encoding import reader_of
from spielbaum.searches.mcts import puct
from spielbaum.searches.mcts.expansion import expansion_with, rate_children
from spielbaum.searches.mcts.loop import mcts_with
from spielbaum.searches.mcts.player import Mcts, MctsEngine
from spielbaum.searches.mcts.tree import Tree
from spielbaum.searches.mcts.tree_owner import PUCT, PuctTreeOwner
from spielbaum.searches.player import Analysis, Engine, SearchingPlayer, SearchRequest
from spielbaum.support.errors import InputError
from spielbaum.support.machine import default_memory
from spielbaum.support.options import Number, option

Function = Callable[[Array], Any]
"""It is given observations, and returns their values, or their priors and their values."""
_MEMORY = default_memory(64 * 2**20)
_LARGEST_VALUE = 0.9999  # So that its lead is finite.
_ROUNDING = 1e-4


class _CallingBack(NamedTuple):
    """A `BatchEvaluator`. Row 0 of its `observations` is for the leaf."""

    reader: Reader
    actions: Actions
    observations: Array
    leads: Array
    moves: Array
    """The move of each action at the leaf."""
    priors: Array
    """The prior of each action there."""
    call: Record
    """The `address` of the callback, the `count` of children, and whether it `has_priors`."""

    @kernel
    def submit(self, game: Rules, index: int, state: State, side: int) -> None:
        mover = int(game.to_move(state))
        self.leads[index] = 1 if mover == side else -1  # The callback multiplies it by the lead.
        self.reader.fill(game, state, mover, self.observations[index + 1])

    @kernel
    def finish(self, game: Rules, count: int) -> None:
        self.call.count = count
        call_back(self.call.address)


@kernel
def _rate(game: Rules, tree: Tree, evaluator: Any, state: State, children: Array) -> None:
    """Rate the children as PUCT does, and then give them any priors of the function's."""
    evaluator.reader.fill(game, state, int(game.to_move(state)), evaluator.observations[0])
    evaluator.actions.legal(game, state, evaluator.moves)
    rate_children(game, tree, evaluator, state, children)
    if evaluator.call.has_priors:
        for index in range(len(children)):
            for action in range(len(evaluator.moves)):
                if evaluator.moves[action] == children[index].move:
                    children[index].prior = evaluator.priors[action]


_VARIANT = PUCT._replace(mcts=mcts_with(puct.simulation_with(expansion_with(_rate))))


@dataclass(frozen=True)
class FunctionPlayer(SearchingPlayer):
    """PUCT with a Python function as its evaluator."""

    name = "puct"
    node_unit = "simulations"
    exploration: float | None = option(None, Number(0.0, 10.0), "default: 0.3")
    function: Function = field(kw_only=True)
    label: str = field(kw_only=True)

    @property
    def is_selective(self) -> bool:
        return True

    def require_fit(self, game: Game) -> None:
        reader_of(game)

    def engine(self, game: Game, seed: int, threads: int = 1) -> Engine:
        return _FunctionEngine(self, game, seed)

    def __str__(self) -> str:
        return self.label + super().__str__().removeprefix(self.name)


class _FunctionEngine(MctsEngine):
    def __init__(self, player: FunctionPlayer, game: Game, seed: int) -> None:
        rules = game.rules
        reader = reader_of(game)
        actions = actions_of(rules)
        self._player = player
        self._error: BaseException | None = None
        self._stop = StopFlag()
        self._callback = Callback(self._evaluate)
        call = blank(address=np.int64, count=np.int64, has_priors=np.bool_)
        call.address = self._callback.address
        self._evaluator = _CallingBack(
            reader,
            actions,
            observations=np.zeros((actions.size + 1, reader.length), np.float32),
            leads=new_leads(rules),
            moves=np.zeros(actions.size, MOVE),
            priors=np.zeros(actions.size, np.float32),
            call=call,
        )
        tree = PuctTreeOwner(
            rules, _VARIANT, lambda _: self._evaluator, _VARIANT.capacity(_MEMORY), 1
        )
        Mcts(exploration=player.exploration).set_puct_options(tree.infos[0])
        super().__init__([tree], seed)

    def answer(self, request: SearchRequest) -> Analysis:
        self._error = None
        self._stop = request.stop
        found = super().answer(request)
        if self._error:
            raise self._error
        return found

    def _evaluate(self) -> int:
        """Answer the kernel. An exception cannot pass through it, so it stops the search."""
        try:
            if self._error is None:
                self._call_the_function()
        except BaseException as error:
            self._error = error
            self._stop.set()
        return 0

    def _call_the_function(self) -> None:
        evaluator = self._evaluator
        count = int(evaluator.call.count)
        answer = self._player.function(evaluator.observations[: count + 1].copy())
        is_a_pair = isinstance(answer, tuple) and len(answer) == 2
        priors, values = answer if is_a_pair else (None, answer)
        clipped = np.clip(self._checked_values(values, count + 1), -_LARGEST_VALUE, _LARGEST_VALUE)
        evaluator.leads[:count] *= np.arctanh(clipped[1:])
        evaluator.call.has_priors = False
        if priors is not None:
            weights = self._checked_priors(priors, count + 1)[0] * (evaluator.moves != NO_MOVE)
            if total := weights.sum():  # With none for a legal move, the values give the priors.
                evaluator.priors[:] = weights / total
                evaluator.call.has_priors = True

    def _checked_values(self, given: Any, rows: int) -> Array:
        values = self._as_array(given)
        if values.shape not in ((rows,), (rows, 1)):
            raise self._mistake(f"values of the shape {values.shape}, where ({rows},) is needed")
        if not (np.abs(values) <= 1 + _ROUNDING).all():
            raise self._mistake("a value that does not lie from -1 to 1")
        return values.reshape(rows)

    def _checked_priors(self, given: Any, rows: int) -> Array:
        priors = self._as_array(given)
        needed = rows, len(self._evaluator.moves)
        if priors.shape != needed:
            raise self._mistake(f"priors of the shape {priors.shape}, where {needed} is needed")
        if not (np.isfinite(priors[0]).all() and priors[0].min() >= 0):
            raise self._mistake("a prior that is negative or not finite. Logits need a softmax")
        return priors

    def _as_array(self, given: Any) -> Array:
        try:
            return np.asarray(given, np.float64)
        except (TypeError, ValueError):
            wanted = "an array of values, or a tuple of priors and values"
            raise self._mistake(f"a {type(given).__name__} in the place of {wanted}") from None

    def _mistake(self, what: str) -> InputError:
        return InputError(f"{self._player.label} has returned {what}.")
