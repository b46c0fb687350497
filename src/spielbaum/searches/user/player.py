"""A user's player. On several threads it searches several times at once, and they vote."""

import functools
import logging
from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from spielbaum.core.game import RESULTS, Game, Position
from spielbaum.core.observation import Reader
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
from spielbaum.native.keeping import Keeper, kept
from spielbaum.native.mistakes import Obstacle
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
    MOST_PLAYED,
    UNPROVEN,
    AbandonedError,
    Control,
    PlayerRun,
    SearchGame,
    SearchState,
    as_arguments,
    forget_progress,
    new_root,
    reader_for,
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

    def engine(self, game: Game, seed: int, threads: int = 1) -> "UserEngine":
        return UserEngine(self, game, seed, threads, is_compiled=True)

    def plain_engine(self, game: Game, seed: int) -> Engine:
        """Return an engine on one thread that runs as plain Python."""
        return UserEngine(self, game, seed, 1, is_compiled=False)


@kernel
def _begin(control: Record, rng: Record, first_rng: Record) -> None:
    """Undo a search that has failed a guard, so that it goes as it would have gone in Python."""
    forget_progress(control)
    copy_record(rng, first_rng)


def _kernel_of(definition: Any) -> Callable[..., int]:
    @exact_kernel
    def choose(
        rules: Any,
        control: Record,
        rng: Record,
        first_rng: Record,
        reader: Reader,
        root: Array,
        options: Any,
    ) -> int:
        def new_player() -> Any:
            control.played_count = 0
            return definition(*options)

        _begin(control, rng, first_rng)
        game = SearchGame(rules, control, reader)
        state = game.copy(SearchState(root[:1]))
        return int(kept(new_player).choose(game, state, PlayerRun(rng, control, game, root)))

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


class UserEngine(Engine):
    """On each thread, one object of the user's class lasts for as long as a game goes on."""

    def __init__(
        self, player: UserPlayer, game: Game, seed: int, threads: int, *, is_compiled: bool
    ) -> None:
        self._name = str(player)
        self._options = as_arguments(player._arguments().values())
        self._rules = game.rules
        self._reader = reader_for(player._definition, game.rules)
        self._controls = [Control(game.rules) for _ in range(threads)]
        self._keepers = [Keeper() for _ in range(threads)]
        self._last: Position | None = None
        self.was_cut_off = False
        self._traits = game.traits
        self._sampler = _Sampler(game) if game.traits.has_hidden_information else None
        like = copies(game.rules.start(), _SAMPLES if self._sampler else 1)
        # It lasts, since the player may keep a `run` that points to it.
        self._root = new_root(game.rules, like, keeps_line=False)
        self.new_game(seed)
        choose = _kernel_of(player._definition)
        self._choose: Callable[..., int] = functools.partial(choose, game.rules)
        self.obstacles: list[Obstacle] = []
        if is_compiled:
            bound = bind(choose, game.rules)
            self._choose = bound.compiled(*self._arguments(0))
            self.obstacles = bound.obstacles

    def _arguments(self, index: int) -> tuple[Any, ...]:
        rng = self._rngs[index]
        control = self._controls[index].record
        return control, rng, clone(rng), self._reader, self._root, self._options

    def new_game(self, seed: int) -> None:
        self._rngs = [new_rng(seed, index) for index in range(len(self._controls))]
        if self._sampler:
            self._sampler.new_game(seed)
        self._forget()

    def close(self) -> None:
        self._forget()

    def _forget(self) -> None:
        self._last = None
        for keeper in self._keepers:
            keeper.forget()

    def _moves_up_to(self, position: Position) -> tuple[int, ...]:
        """Return the moves since the last search, or begin anew if the game is another one."""
        last = None if self._sampler else self._last  # The moves may be secrets.
        played = position.numbers[len(last.numbers) :] if last and last.leads_to(position) else None
        if played is None or len(played) > MOST_PLAYED:
            self._forget()
            played = ()
        self._last = position
        return played

    def answer(self, request: SearchRequest) -> Analysis:
        limits = request.limits
        if limits.depth and not (limits.seconds or limits.nodes):  # It knows no depth of ours.
            limits = Limits(DEFAULT_SECONDS)
            return self.think(request.position, limits, request.cancel, report=request.report)
        states = self._sampler.states(request) if self._sampler else request.position.state()
        if states is None:
            return self.fallback(request)
        self._root[:] = new_root(self._rules, states, keeps_line=False)
        moves = list(request.position.numbered_moves())
        threads = len(self._controls)
        played = self._moves_up_to(request.position)
        stop = request.stop.child()
        flags = [stop.child(control.record.attention) for control in self._controls]
        for index, control in enumerate(self._controls):
            budget = share_of(limits.nodes, index, threads) if limits.nodes else UNLIMITED
            control.begin_move(moves, played, budget)
        votes = Counter[int]()
        reports = Every(_REPORT_INTERVAL)

        def vote(index: int) -> None:
            votes.update(self._vote(index, moves))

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

    def _vote(self, index: int, moves: list[int]) -> list[int]:
        """Return the move that one thread chooses, or none if it had to be cut off."""
        try:
            with self._keepers[index].in_use():
                move = self._choose(*self._arguments(index))
        except AbandonedError:
            if not self.was_cut_off:
                log.warning(
                    "%s was cut off. It must return once run.running() is false.", self._name
                )
            self.was_cut_off = True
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
        results = self._results(texts)
        values |= {move: float(result) for move, result in results.items()}

        def rank(move: int) -> tuple[bool, bool, int, float]:
            return (
                results.get(move) == 1,
                results.get(move) != -1,
                votes[move],
                values.get(move, -2),
            )

        moves = tuple(
            MoveValue(texts[move], values.get(move), RESULTS.get(results.get(move, UNPROVEN)))
            for move in sorted(texts, key=rank, reverse=True)
        )
        nodes = sum(int(record.nodes) for record in records)
        return Analysis(request.position, moves, 0, nodes, request.seconds)

    def _results(self, texts: dict[int, str]) -> dict[int, int]:
        """Return the results that the threads have proven, by their moves."""
        results: dict[int, int] = {}
        for control in self._controls:
            for move, result in zip(texts, control.record.results.tolist(), strict=False):
                if result != UNPROVEN and results.setdefault(move, result) != result:
                    raise GameError(f"{self._name} has proven two results for {texts[move]}.")
        if results and not self._traits.is_combinatorial:
            raise GameError(f"{self._name}: `prove` is for games of pure skill between two sides.")
        return results
