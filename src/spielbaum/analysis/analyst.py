"""A player's opinion of every move, corrected by proofs."""

import contextlib
import dataclasses
import functools
import time
from collections.abc import Callable, Sequence

from spielbaum.analysis.move_proofs import MoveProofs, is_near_the_end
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

_SHARE = 0.25  # Proofs get this share of the time,
_SHARE_IN_THE_ENDGAME = 0.75  # and this one once a move is proven.
_TURN = 0.2  # They get their share of so many seconds before the engine begins.
_LEAST_NODES = 1_000_000  # Where there is no clock, they get at least this many.
_VALUES = {"win": 1.0, "draw": 0.0, "loss": -1.0}


def new_analyst(player: Player, game: Game, limits: Limits, seed: int, threads: int = 1) -> Engine:
    """Return an engine for thorough searches within limits of this kind."""
    engine = player.engine(game, seed, threads)
    if not (player.is_selective and game.traits.is_combinatorial):
        return engine
    timed = limits.seconds is not None
    return Analyst(engine, functools.partial(MoveProofs, game, seed, timed=timed))


class Analyst(Engine):
    """An engine that pauses to prove moves whenever it reports, on the same thread.

    Until there is something to prove the engine works alone, and no search for proofs is compiled.
    """

    def __init__(self, engine: Engine, new_proofs: Callable[[], MoveProofs]) -> None:
        self._engine = engine
        self._new_proofs = new_proofs
        self._proving_seconds = 0.0

    @functools.cached_property
    def _proofs(self) -> MoveProofs:
        return self._new_proofs()

    def new_game(self, seed: int) -> None:
        self._engine.new_game(seed)

    def moves_after(self, line: Sequence[int]) -> dict[int, MoveValue]:
        return self._engine.moves_after(line)

    def close(self) -> None:
        self._engine.close()

    def answer(self, request: SearchRequest) -> Analysis:
        seconds = request.limits.seconds
        is_late = is_near_the_end(request.position)
        found = None if is_late and seconds else self._engine_alone(request)
        if found and (request.cancel or not (is_late or _has_a_proof(found))):
            return found
        request = self._begin_proving(request)
        if found:
            self._proofs.adopt(found)
        if found and not seconds:
            budget = max(found.nodes, _LEAST_NODES)
            self._prove(request, lambda: self._proofs.nodes < budget)
        else:
            assert seconds
            timer = request.stop.set_after(max(seconds - request.seconds, _SHARE * seconds))
            try:
                found = self._take_turns(request, seconds)
            finally:
                timer.cancel()
        return self._corrected(request, found)

    def _begin_proving(self, request: SearchRequest) -> SearchRequest:
        """Return the request with a new clock, which has stood still during compilation."""
        spent = request.seconds
        self._proofs.begin(request.position, request.limits.depth)
        self._proving_seconds = 0.0
        began = time.perf_counter() - spent
        return dataclasses.replace(request, began=began, stop=request.cancel.child())

    def _engine_alone(self, request: SearchRequest) -> Analysis:
        """Let the engine search. Under a clock it stops once it has proven a move."""
        stop = request.stop.child()

        def on_report(found: Analysis) -> None:
            if request.report:
                request.report(found)
            if request.limits.seconds and _has_a_proof(found):
                stop.set()

        return self._think(request, stop, on_report)

    def _take_turns(self, request: SearchRequest, seconds: float) -> Analysis:
        """Share the time between the engine and the proofs, until every move is proven."""
        enough = request.stop.child()

        def is_time_to_prove() -> bool:
            share = _SHARE_IN_THE_ENDGAME if any(self._proofs.results) else _SHARE
            return self._proving_seconds < share * max(request.seconds, min(seconds, _TURN))

        def prove_for_a_while() -> None:
            self._prove(request, is_time_to_prove)
            if all(self._proofs.results):
                enough.set()

        def on_report(found: Analysis) -> None:
            self._proofs.adopt(found)
            self._report(request, found)
            prove_for_a_while()

        prove_for_a_while()
        found = self._think(request, enough, on_report)
        self._proofs.adopt(found)
        if all(self._proofs.results):
            self._measure(request, found)
        else:  # The engine may have stopped at a limit of its own, long before the time is up.
            self._prove(request, is_time_to_prove)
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
            self._proving_seconds = before + time.perf_counter() - began
            return goes_on()

        before = self._proving_seconds
        began = time.perf_counter()
        with contextlib.suppress(OutgrownError):  # The engine will meet that edge too, and say so.
            self._proofs.work(is_wanted, request.stop)

    def _corrected(self, request: SearchRequest, found: Analysis) -> Analysis:
        """Return the engine's analysis, with proofs in the place of its estimates."""
        moves = best_first(map(self._with_proof, found.moves))
        best = self._proofs.attempts[moves[0].move]
        line = best.line or (found._line if moves[0].move == found.best else (best.move,))
        depth = found.depth
        nodes = found.nodes
        if all(self._proofs.results):  # The engine has had little to do.
            depth = max(depth, *(each.depth for each in self._proofs.attempts.values()))
            nodes += self._proofs.nodes
        return Analysis(request.position, moves, depth, nodes, request.seconds, found.heat, line)

    def _with_proof(self, move: MoveValue) -> MoveValue:
        attempt = self._proofs.attempts[move.move]
        if not attempt.result:
            return move
        details = {name: figure for name, figure in move.details.items() if name != "points"}
        if attempt.line and attempt.result != "draw":
            details["plies"] = len(attempt.line)
        return MoveValue(move.move, _VALUES[attempt.result], attempt.result, details)


def _has_a_proof(found: Analysis) -> bool:
    return any(each.result for each in found.moves)
