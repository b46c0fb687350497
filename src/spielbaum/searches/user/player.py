"""A user's player. On several threads it searches several times at once, and they vote."""

import functools
import logging
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from spielbaum.core.game import Game
from spielbaum.core.traits import ANY_PLAYERS
from spielbaum.games.user.definition import UserDefined
from spielbaum.native import (
    Array,
    Record,
    bind,
    clone,
    copies,
    copy_record,
    exact_kernel,
    kernel,
    new_rng,
)
from spielbaum.parallel.threads import supervise
from spielbaum.searches.budget import UNLIMITED, share_of
from spielbaum.searches.determinization import Determinizer, determinize_all
from spielbaum.searches.player import (
    DEFAULT_SECONDS,
    Analysis,
    Engine,
    Limits,
    MoveValue,
    Player,
    SearchRequest,
)
from spielbaum.searches.user.compiled import (
    AbandonedError,
    Control,
    PlayerRun,
    SearchGame,
    SearchState,
    as_arguments,
    forget_progress,
    new_root,
)
from spielbaum.support.clock import Every
from spielbaum.support.digests import Digests
from spielbaum.support.errors import GameError
from spielbaum.support.machine import MOST_THREADS
from spielbaum.support.options import COUNT, option

_REPORT_INTERVAL = 0.2
_SAMPLES = 200  # Where anything is hidden, so many states are drawn for each move.
log = logging.getLogger("spielbaum")


@dataclass(frozen=True)
class UserPlayer(UserDefined, Player):
    """A user's class with a `choose` method."""

    _marks = ("choose",)
    needs = ANY_PLAYERS
    node_unit = "positions"  # Each move that it plays leads to one.
    nodes: int | None = option(None, COUNT, "stop after it has played this many moves")

    def own_limits(self) -> Limits:
        return Limits(self.time, self.nodes)

    def require_fit(self, game: Game) -> None:
        self._require_method("choose", "game, state, run")

    def digests(self, game: Game) -> Digests:
        return self._digests_of(self._marks)

    def engine(self, game: Game, seed: int, threads: int = 1) -> Engine:
        options = as_arguments(self._arguments().values())
        return _UserEngine(str(self), _kernel_of(self._definition), options, game, seed, threads)


@kernel
def _begin(control: Record, rng: Record, first_rng: Record) -> None:
    """Undo a search that has failed a guard, so that it goes as it would have gone in Python."""
    forget_progress(control)
    copy_record(rng, first_rng)


def _kernel_of(definition: Any) -> Callable[..., int]:
    @exact_kernel
    def choose(
        rules: Any, control: Record, rng: Record, first_rng: Record, root: Array, options: Any
    ) -> int:
        _begin(control, rng, first_rng)
        game = SearchGame(rules, control)
        state = game.copy(SearchState(root[:1]))
        return int(definition(*options).choose(game, state, PlayerRun(rng, control, game, root)))

    return choose


class _Sampler:
    """It draws the states that a user's player gets in the place of the true one."""

    def __init__(self, game: Game) -> None:
        self._rng = new_rng(0)
        self._determinizer = Determinizer(game.rules, self._rng)
        self._states = copies(game.rules.start(), _SAMPLES)
        like = self._determinizer.replays, self._states, self._rng
        self._draw = bind(determinize_all, game.rules).compiled(*like)

    def new_game(self, seed: int) -> None:
        self._rng.counter = new_rng(seed, MOST_THREADS).counter
        self._determinizer.forget()

    def states(self, request: SearchRequest) -> Array | None:
        if not self._determinizer.begin(request.position, request.stop):
            return None
        self._draw(self._determinizer.replays, self._states, self._rng)
        return self._states


class _UserEngine(Engine):
    def __init__(
        self,
        name: str,
        choose: Callable[..., int],
        options: Any,
        game: Game,
        seed: int,
        threads: int,
    ) -> None:
        self._name = name
        self._options = options
        self._rules = game.rules
        self._controls = [Control(game.rules) for _ in range(threads)]
        self._has_warned = False
        self._sampler = _Sampler(game) if game.traits.has_hidden_information else None
        self.new_game(seed)
        root = new_root(game.rules, game.rules.start(), keeps_line=False)
        like = self._controls[0].record, self._rngs[0], self._rngs[0], root, options
        self._choose = bind(choose, game.rules).compiled(*like)

    def new_game(self, seed: int) -> None:
        self._rngs = [new_rng(seed, index) for index in range(len(self._controls))]
        if self._sampler:
            self._sampler.new_game(seed)

    def answer(self, request: SearchRequest) -> Analysis:
        limits = request.limits
        if limits.depth and not (limits.seconds or limits.nodes):  # It knows no depth of ours.
            limits = Limits(DEFAULT_SECONDS)
            return self.think(request.position, limits, request.cancel, report=request.report)
        states = self._sampler.states(request) if self._sampler else request.position.state()
        if states is None:
            return self.fallback(request)
        root = new_root(self._rules, states, keeps_line=False)
        moves = list(request.position.numbered_moves())
        threads = len(self._controls)
        stop = request.stop.child()
        flags = [stop.child(control.record.attention) for control in self._controls]
        for index, control in enumerate(self._controls):
            budget = share_of(limits.nodes, index, threads) if limits.nodes else UNLIMITED
            control.begin_move(moves, budget)
        votes = Counter[int]()
        reports = Every(_REPORT_INTERVAL)

        def vote(index: int) -> None:
            votes.update(self._vote(index, root, moves))

        def tick() -> None:
            if request.report and reports.is_due():
                request.report(self._analysis(request, Counter()))

        if threads == 1 and not request.report:
            vote(0)
        else:
            jobs = [functools.partial(vote, index) for index in range(threads)]
            supervise(jobs, threads, stop.set, tick)
        del flags  # A flag holds its children only weakly, so they had to live until here.
        return self._analysis(request, votes)

    def _vote(self, index: int, root: Array, moves: list[int]) -> list[int]:
        """Return the move that one thread chooses, or none if it had to be cut off."""
        control, rng = self._controls[index].record, self._rngs[index]
        try:
            move = self._choose(control, rng, clone(rng), root, self._options)
        except AbandonedError:
            if not self._has_warned:
                log.warning(
                    "%s was cut off. It must return once run.running() is false.", self._name
                )
            self._has_warned = True
            return []
        if move not in moves:
            raise GameError(f"{self._name}: `choose` has returned {move}, which is no legal move.")
        return [move]

    def _analysis(self, request: SearchRequest, votes: Counter[int]) -> Analysis:
        texts = request.position.numbered_moves()
        records = [control.record for control in self._controls]
        rated = np.array([record.values[: len(texts)] for record in records])
        rated = np.clip(rated, -1, 1) if request.position.game.traits.is_zero_sum else rated
        values = {
            move: float(known.mean())
            for move, column in zip(texts, rated.T, strict=True)
            if len(known := column[~np.isnan(column)])
        }
        order = sorted(texts, key=lambda move: (-votes[move], -values.get(move, -np.inf)))
        moves = tuple(MoveValue(texts[move], values.get(move)) for move in order)
        nodes = sum(int(record.nodes) for record in records)
        return Analysis(request.position, moves, 0, nodes, request.seconds)
