"""Solve a user's game so that no verdict rests on a wrong shortcut or on wrong machine code.

A small game is solved a second time without its shortcuts. In a large one, they are audited on a
sample of the search's own positions. If the plain rules refute the solver's line and no shortcut is
to blame, the fault is the compiler's, and the game is solved again as plain Python.
"""

import dataclasses
from collections.abc import Collection
from typing import Any

from spielbaum.core.game import Position
from spielbaum.core.protocol import MEMBERS
from spielbaum.games.state_game import DisagreementError
from spielbaum.games.user.audit import Audit
from spielbaum.games.user.game import UserGame
from spielbaum.games.user.trail import samples_in
from spielbaum.native import Record
from spielbaum.native.mistakes import Obstacle, miscompiled
from spielbaum.parallel.threads import Interrupted, ignore
from spielbaum.support.errors import OutgrownError
from spielbaum.tools.comparison import Comparison
from spielbaum.tools.solution import Settings, Solution, value_of
from spielbaum.tools.solving import solution_of

_LEAST_SECONDS = 0.5
_MOST_SECONDS = 5.0
_MOST_MEMORY = 2**25
_AUDITED_POSITIONS = 10_000


def confirmed_solution(root: Position, settings: Settings) -> Solution:
    """Solve a position of a user's game, and raise a `GameError` for a wrong shortcut."""
    confirmation = _Confirmation(root, settings)
    try:
        return confirmation.solve()
    except DisagreementError as disagreement:
        obstacle = confirmation.obstacle_behind(disagreement)
    return _Confirmation(root, settings, obstacle=obstacle).solve()


def seconds_to_confirm(solution: Solution) -> float:
    """Return the time that a second solution may take, which is about a quarter of the first's."""
    return min(max(solution.seconds / 4, _LEAST_SECONDS), _MOST_SECONDS)


class _Confirmation:
    """One attempt to solve a position and to confirm the solution."""

    def __init__(self, root: Position, settings: Settings, **variation: Any) -> None:
        assert isinstance(root.game, UserGame)
        self._root = root
        self._settings = settings
        self._game = root.game.with_variation(**variation)
        self._examiner = root.game.rules.examiner
        self._shortcuts = [
            name
            for name, member in MEMBERS.items()
            if member.is_shortcut and name in self._examiner.defined
        ]
        if "key" in self._shortcuts and root.drawing_states:  # It then says what a repetition is.
            self._shortcuts.remove("key")
        self._trails: list[Record] = []
        self._seconds = _LEAST_SECONDS

    def solve(self) -> Solution:
        try:
            solution = solution_of(self._varied(trails=self._trails), self._settings)
        except Interrupted as interrupt:
            raise Interrupted(self._confirmed(interrupt.result)) from None
        self._seconds = seconds_to_confirm(solution)
        return self._confirmed(solution)

    def obstacle_behind(self, disagreement: DisagreementError) -> Obstacle:
        """Return the method that was compiled wrongly, or raise if a shortcut is to blame."""
        origin = self._game.begin(self._root.origin).state()
        difference = Comparison(self._game).first_difference(origin, disagreement.line)
        if difference is None and self._shortcuts:
            self._audit()
            for name in self._shortcuts if self._is_sound_with([]) else ():
                if not self._is_sound_with([name]):
                    raise self._examiner.mistake(name, "is wrong: it leads `solve` astray")
        is_known = difference is not None and difference.member in self._examiner.defined
        name = difference.member if difference and is_known else "play"
        return miscompiled(getattr(self._examiner.definition, name))

    def _confirmed(self, solution: Solution) -> Solution:
        """Return the solution as one of the user's own game, once its shortcuts have passed."""
        if solution.position:
            moves = solution.position.numbers[len(self._root.numbers) :]
            solution = dataclasses.replace(solution, position=self._root.after(moves))
        if self._shortcuts and solution.best is not None and solution._needs_confirmation:
            try:
                self._test_shortcuts(solution)
            except KeyboardInterrupt:
                raise Interrupted(solution) from None
        return solution

    def _test_shortcuts(self, solution: Solution) -> None:
        second = self._solution_with([])
        is_refuted = self._contradicts(second, solution)
        if not is_refuted and second.best and second.best != solution.best and not second.position:
            # Both have the same value, but the move that is reported must achieve it too.
            move = self._root.number_of(str(solution.best))
            is_refuted = self._contradicts(self._solution_with([], move), solution, move)
        if is_refuted or second.best is None or second.margin != solution.margin:
            self._audit()  # It names a counterexample, which is the more helpful message.
        if is_refuted:
            suspects = (each for each in self._shortcuts if self._misleads(each, second))
            name = next(suspects, None)
            claims = f"`solve` finds {_claim(solution)} with it, and {_claim(second)} without"
            others = "" if name else "".join(f"or `{each}` " for each in self._shortcuts[1:])
            raise self._examiner.mistake(name or self._shortcuts[0], f"{others}is wrong: {claims}")

    def _misleads(self, shortcut: str, truth: Solution) -> bool:
        """Return whether this shortcut alone makes the solver go wrong."""
        try:
            return self._contradicts(truth, self._solution_with([shortcut]))
        except DisagreementError:
            return True

    def _is_sound_with(self, shortcuts: Collection[str]) -> bool:
        """Return whether the solver's line replays if only these shortcuts are used."""
        try:
            self._solution_with(shortcuts)
        except DisagreementError:
            return False
        return True

    def _contradicts(self, truth: Solution, claim: Solution, *moves: int) -> bool:
        """Return whether a solution of the position after `moves` refutes one of the root."""
        if claim.result == "unknown":
            return False
        game = self._game
        if claim.score is not None:
            rounding = abs(game.rules.merit_scale) > 1
            best = claim.score if truth.score is None else truth.score
            return bool(game.merit_of(best) > game.merit_of(claim.score) + rounding)
        if truth.result == "unknown":
            return False
        if value_of(self._root.after(moves), truth.result) != value_of(self._root, claim.result):
            return True
        margins = {abs(each.margin) for each in (truth, claim) if each.margin is not None}
        return len(margins) > 1

    def _solution_with(self, shortcuts: Collection[str], *moves: int) -> Solution:
        """Solve the position after `moves` briefly, with only these shortcuts."""
        position = self._varied(distrusted=frozenset(self._shortcuts).difference(shortcuts))
        memory = min(self._settings.memory, _MOST_MEMORY)
        settings = dataclasses.replace(
            self._settings, seconds=self._seconds, memory=memory, table=None, progress=ignore
        )
        try:
            return solution_of(position.after(moves), settings)
        except OutgrownError:  # A key may be all that keeps the search from going in circles.
            return Solution("unknown", None)

    def _audit(self) -> None:
        samples = [state for trail in self._trails for state in samples_in(trail)]
        audit = Audit(self._examiner, _AUDITED_POSITIONS, self._seconds)
        audit.run([self._root.state(), *samples])

    def _varied(self, **changes: Any) -> Position:
        """Return the root as a position of a variation of the game."""
        game = self._game.with_variation(**changes)
        return game.begin(self._root.origin).after(self._root.numbers)


def _claim(solution: Solution) -> str:
    if solution.score is not None:
        return f"the score {solution.score}"
    margin = f" by {abs(solution.margin)}" if solution.margin else ""
    return f"a {solution.result}{margin} by the move {solution.best}"
