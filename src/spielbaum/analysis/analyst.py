"""A player's opinion of every move, corrected by proofs."""

import contextlib
import dataclasses
import functools
import time
from collections.abc import Callable

from spielbaum.analysis.prover import Prover, is_near_the_end
from spielbaum.core.game import Game
from spielbaum.native import StopFlag
from spielbaum.searches.player import (
    Analysis,
    Engine,
    Limits,
    MoveValue,
    Player,
    SearchRequest,
    best_first,
)
from spielbaum.support.clock import Every
from spielbaum.support.errors import OutgrownError

# The prover's share of the time: at first, and once it has proven a move.
_SHARE, _SHARE_IN_THE_ENDGAME = 0.25, 0.75
_TURN = 0.2  # Seconds, of which the prover gets its share before the engine begins.
_LEAST_NODES = 1_000_000  # For the prover, where there is no clock.
_VALUES = {"win": 1.0, "draw": 0.0, "loss": -1.0}


def new_analyst(player: Player, game: Game, limits: Limits, seed: int, threads: int = 1) -> Engine:
    """An engine for thorough searches within such limits."""
    engine = player.engine(game, seed, threads)
    if not player.is_selective:
        return engine
    return Analyst(engine, functools.partial(Prover, game, seed, timed=limits.seconds is not None))


class Analyst(Engine):
    """An engine and a prover, which take turns on one thread whenever the engine reports.

    The engine works alone, and the prover is not even compiled, until there is something to prove.
    """

    def __init__(self, engine: Engine, new_prover: Callable[[], Prover]) -> None:
        self._engine, self._new_prover = engine, new_prover

    @functools.cached_property
    def _prover(self) -> Prover:
        return self._new_prover()

    def new_game(self, seed: int) -> None:
        self._engine.new_game(seed)

    def close(self) -> None:
        self._engine.close()

    def answer(self, request: SearchRequest) -> Analysis:
        seconds, is_late = request.limits.seconds, is_near_the_end(request.position)
        found = None if is_late and seconds else self._engine_alone(request)
        if found and (request.cancel or not (is_late or _has_a_proof(found))):
            return found
        request = self._begin_proving(request)
        if found:
            self._prover.adopt(found)
        if found and not seconds:
            budget = max(found.nodes, _LEAST_NODES)
            self._prove(request, lambda: self._prover.nodes < budget)
        else:
            assert seconds
            timer = request.stop.set_after(max(seconds - request.seconds, _SHARE * seconds))
            try:
                found = self._take_turns(request, seconds)
            finally:
                timer.cancel()
        return self._corrected(request, found)

    def _begin_proving(self, request: SearchRequest) -> SearchRequest:
        """The request with a new clock, which has stood still while the prover was compiled."""
        spent = request.seconds
        self._prover.begin(request.position, request.limits.depth)
        self._proving = 0.0  # Seconds.
        began, stop = time.perf_counter() - spent, request.cancel.child()
        return dataclasses.replace(request, began=began, stop=stop)

    def _engine_alone(self, request: SearchRequest) -> Analysis:
        """Under a clock, only until it has proven a move."""
        stop = request.stop.child()

        def on_report(found: Analysis) -> None:
            if request.report:
                request.report(found)
            if request.limits.seconds and _has_a_proof(found):
                stop.set()

        return self._think(request, stop, on_report)

    def _take_turns(self, request: SearchRequest, seconds: float) -> Analysis:
        enough = request.stop.child()

        def is_provers_turn() -> bool:
            share = _SHARE_IN_THE_ENDGAME if any(self._prover.results) else _SHARE
            return self._proving < share * max(request.seconds, min(seconds, _TURN))

        def provers_turn() -> None:
            self._prove(request, is_provers_turn)
            if all(self._prover.results):
                enough.set()

        def on_report(found: Analysis) -> None:
            self._prover.adopt(found)
            self._report(request, found)
            provers_turn()

        provers_turn()
        found = self._think(request, enough, on_report)
        self._prover.adopt(found)
        if all(self._prover.results):
            self._measure(request, found)
        else:  # The engine may have stopped at a limit of its own, long before the time is up.
            self._prove(request, is_provers_turn)
        return found

    def _measure(self, request: SearchRequest, found: Analysis) -> None:
        """Spend the rest of the time on the lengths of the wins and losses."""

        def goes_on() -> bool:
            if reports.is_due():
                self._report(request, found)
            return True

        reports = Every(_TURN)
        self._report(request, found)
        self._prove(request, goes_on)

    def _report(self, request: SearchRequest, found: Analysis) -> None:
        if request.report:
            request.report(self._corrected(request, found))

    def _think(
        self, request: SearchRequest, stop: StopFlag, report: Callable[[Analysis], None]
    ) -> Analysis:
        limits = request.limits._replace(seconds=None)  # The flag keeps the time.
        return self._engine.think(request.position, limits, stop, thorough=True, report=report)

    def _prove(self, request: SearchRequest, goes_on: Callable[[], bool]) -> None:
        def is_wanted() -> bool:
            self._proving = before + time.perf_counter() - began
            return goes_on()

        before, began = self._proving, time.perf_counter()
        with contextlib.suppress(OutgrownError):  # The engine will meet that edge too, and say so.
            self._prover.work(is_wanted, request.stop)

    def _corrected(self, request: SearchRequest, found: Analysis) -> Analysis:
        moves = best_first(map(self._with_proof, found.moves))
        best = self._prover.attempts[moves[0].move]
        line = best.line or (found._line if moves[0].move == found.best else (best.move,))
        depth, nodes = found.depth, found.nodes
        if all(self._prover.results):  # The engine has had little to do.
            depth = max(depth, *(each.depth for each in self._prover.attempts.values()))
            nodes += self._prover.nodes
        return Analysis(request.position, moves, depth, nodes, request.seconds, found.heat, line)

    def _with_proof(self, move: MoveValue) -> MoveValue:
        attempt = self._prover.attempts[move.move]
        if not attempt.result:
            return move
        details = {name: figure for name, figure in move.details.items() if name != "points"}
        if attempt.line and attempt.result != "draw":
            details["plies"] = len(attempt.line)
        return MoveValue(move.move, _VALUES[attempt.result], attempt.result, details)


def _has_a_proof(found: Analysis) -> bool:
    return any(each.result for each in found.moves)
