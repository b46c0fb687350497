"""Measure one game within a budget: solve it, search its first moves, and play games."""

import time
from collections.abc import Callable

from spielbaum.core.game import Game
from spielbaum.native import StopFlag
from spielbaum.parallel.executor import ThreadExecutor
from spielbaum.parallel.threads import Interrupted
from spielbaum.reporting.budget import Budget
from spielbaum.reporting.figures import Figures
from spielbaum.reporting.levels import levels_of
from spielbaum.reporting.opening import (
    Exact,
    FirstMoves,
    Solve,
    exact_value,
    first_moves,
    with_proofs,
)
from spielbaum.reporting.playing import RANDOM, GameLog, GameWorker, Pairing, Setup
from spielbaum.reporting.schedule import Schedule, Task
from spielbaum.support.errors import InputError
from spielbaum.support.units import counted

# These shares of the time are the most that the start may take. The games get all that is left.
_SOLVING = 0.1
_FIRST_MOVES = 0.03
_SOLVING_FIRST_MOVES = 0.1
_SHORTEST = 0.01  # Seconds.
_DRAWING = 0.05  # This share is left over, for writing the page.
_SUSPICIOUS_LENGTH = 200
_LEAST_SECONDS = 5.0  # The first game may take this long, however short the time is.


def survey(
    setup: Setup, budget: Budget, solve: Solve, threads: int, tell: Callable[[str], None]
) -> Figures:
    """Return a game's figures. Once it has games, Ctrl-C raises `Interrupted` with the figures."""
    executor = ThreadExecutor(threads)
    executor.warm_up(GameWorker, setup)
    try:
        exact, opening = _study_the_start(setup, budget, solve, threads, tell)
    except Interrupted:
        raise KeyboardInterrupt from None
    game = setup.root.game
    schedule = Schedule(budget, threads, has_rivals=game.traits.side_count > 1)
    stop = StopFlag()
    began = time.monotonic()

    def play(worker: GameWorker, task: Task) -> None:
        schedule.note(task.pairing, worker.play(*task))

    def tick() -> None:
        tell(counted(schedule.count, "game"))
        is_awaited = not schedule.count and time.monotonic() - began < _LEAST_SECONDS
        if budget.left <= _DRAWING * budget.seconds and not is_awaited:
            stop.set()

    interrupted = executor.for_each(GameWorker, setup, play, schedule.tasks(), stop, tick)
    games = schedule.games
    if not schedule.count:
        if interrupted:
            raise KeyboardInterrupt
        longest = _endless_game(game, schedule.cut_short)
        games = {Pairing(RANDOM, RANDOM): [longest]}
        setup = setup._replace(max_moves=len(longest.choices))
    figures = Figures(setup, levels_of(game, games), exact, opening, budget.spent)
    if interrupted:
        raise Interrupted(figures)
    return figures


def _endless_game(game: Game, cut_short: list[GameLog]) -> GameLog:
    """Return the longest of the games, none of which has ended, if it is long enough to tell."""
    longest = max(cut_short, key=lambda log: len(log.choices))
    if len(longest.choices) < _SUSPICIOUS_LENGTH or not game.traits.has_cycles:
        raise InputError(
            f"No game of {game} has ended in the time, and the longest had "
            f"{counted(len(longest.choices), 'move')}. Give it more --time."
        )
    return longest


def _study_the_start(
    setup: Setup, budget: Budget, solve: Solve, threads: int, tell: Callable[[str], None]
) -> tuple[Exact | None, FirstMoves | None]:
    seconds = budget.left
    tell("solving")
    exact = exact_value(setup.root, solve, max(_SOLVING * seconds, _SHORTEST))
    tell("first moves")
    opening = first_moves(setup, max(_FIRST_MOVES * seconds, _SHORTEST), threads)
    if exact and opening and setup.root.game.traits.is_combinatorial:
        opening = with_proofs(opening, solve, _SOLVING_FIRST_MOVES * seconds)
    return exact, opening
