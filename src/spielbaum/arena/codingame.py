"""CodinGame's protocol for Meta tic-tac-toe: a cell is `row col`, both 0 to 8 from the top left."""

import gc
import logging
import os
import time
from collections.abc import Callable, Iterable
from concurrent.futures import Future, wait

from spielbaum.core.game import Game, Position
from spielbaum.games.nested.other_notations import CodinGame
from spielbaum.native import COMPILING
from spielbaum.parallel.threads import side_by_side
from spielbaum.searches.player import Analysis, Engine, Limits, SearchRequest, choice_of
from spielbaum.support.errors import InputError, quote
from spielbaum.support.machine import rare_collections
from spielbaum.support.options import Duration, require

NO_MOVE = CodinGame.NO_MOVE
NO_SET_UP = "CodinGame's protocol cannot set up a position: its games start from the empty board."
SECONDS = 0.085  # The site allows 100 ms.
START_TIME = "SPIELBAUM_START_TIME"  # A variable by which a referee allows more than the site.
_FIRST_ANSWER = 0.8  # The site allows 1,000 ms, from the start of the process.
spell = CodinGame().write_move
log = logging.getLogger("spielbaum")


class LoadingEngine(Engine):
    """An engine that looks one move ahead for as long as the real one is still being loaded.

    Loading machine code takes about as long as the site allows, and compiling it much longer.
    """

    def __init__(self, engine: "Future[Engine]", deadline: float) -> None:
        self._engine = engine
        self._deadline = deadline
        self._has_warned = False

    def new_game(self, seed: int) -> None:
        """Do nothing, since a bot plays only one game."""

    def answer(self, request: SearchRequest) -> Analysis:
        seconds = request.limits.seconds or SECONDS
        due = max(self._deadline, time.monotonic() + seconds)
        self._deadline = 0.0  # Only the first answer has more time.
        if not self._engine.done():
            move = _greedy_move(request.position)
            if not wait([self._engine], due - seconds / 2 - time.monotonic()).done:
                self._warn_if_compiling()
                return choice_of(request, move)
        limits = request.limits._replace(seconds=max(min(seconds, due - time.monotonic()), 0.001))
        return self._engine.result().think(request.position, limits, request.cancel)

    def _warn_if_compiling(self) -> None:
        if COMPILING.is_set() and not self._has_warned:
            self._has_warned = True
            log.warning("Moves are weak until that is done. Run this once with no input first.")


def _greedy_move(position: Position) -> str:
    rules = position.game.rules

    def value(move: int) -> float:
        state = position.state()
        rules.play(state, move)
        lead = 1e9 * rules.result(state) if rules.is_over(state) else rules.evaluate(state)
        return float(-lead if position.to_move else lead)

    moves = position.numbered_moves()
    return moves[max(moves, key=value)]


def play_as_a_bot(
    game: Game,
    load: Callable[[], Engine],
    limits: Limits,
    lines: Iterable[str],
    say: Callable[[str], None],
    started: float,
) -> None:
    """Load an engine and play one game. The process `started` then, by the monotonic clock."""
    engine: Future[Engine] = Future()

    def load_it() -> None:
        try:
            with rare_collections():
                loaded = load()
            gc.freeze()  # As `short_pauses` does, for the rest of the process.
            engine.set_result(loaded)
        except BaseException as error:
            engine.set_exception(error)
            raise

    if not limits.seconds or limits.seconds > 0.1:  # It does not keep to the site's times anyway.
        load_it()
        serve(game, engine.result(), limits, lines, say)
        return
    allowed = require(START_TIME, os.environ.get(START_TIME), Duration()) or _FIRST_ANSWER
    bot = LoadingEngine(engine, started + allowed)
    side_by_side([lambda: serve(game, bot, limits, lines, say), load_it])


def serve(
    game: Game, engine: Engine, limits: Limits, lines: Iterable[str], say: Callable[[str], None]
) -> None:
    """Play one game, until the input ends."""
    position = game.begin()
    rows = filter(None, (" ".join(line.split()) for line in lines))
    for last in rows:
        if last != NO_MOVE or position.history:
            legal = {spell(move): move for move in position.numbered_moves()}
            if last not in legal:
                raise InputError(f"The opponent's move {quote(last)} is not a legal `row col`.")
            position = position.after([legal[last]])
        count = next(rows, "0")
        if not count.isdecimal() or len(count) > 2:
            raise InputError(f"Expected the number of legal moves, not {quote(count)}.")
        offered = {next(rows, "") for _ in range(int(count))}
        if not offered:
            return
        if offered != set(map(spell, position.numbered_moves())):
            raise InputError(f"The list of moves is not that of {game} after {position.text}.")
        position = position.play(engine.think(position, limits).best)
        say(spell(position.numbers[-1]))
