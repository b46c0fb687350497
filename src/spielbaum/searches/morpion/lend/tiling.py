"""The search for a game that makes exactly a given set of dots, by answer set programming.

A long game fills its dots almost as tightly as lines can: they have room for only a line or two
more. That slack leaves so little choice that a few hundred conflicts settle most sets.
An answer set has no circular support, which here means that its lines have a playable order.

Lines are numbered as in `morpion.tracks`, and a point has its horizontal number.
"""

from collections.abc import Set
from typing import TYPE_CHECKING

from spielbaum.games.morpion.rules import Morpion
from spielbaum.searches.morpion.lend.line_set import points_on

if TYPE_CHECKING:
    import clingo

_MOST_SLACK = 3  # With more, the solver is slow and a walk has an easy job.
_MOST_CONFLICTS = 4000


def tile(
    game: Morpion, lines: list[int], wanted: set[int], optional: Set[int] = frozenset()
) -> list[int] | None:
    """Return a game of some of these lines that makes the wanted dots, given their other points.

    If there are `optional` dots, it also makes one of them, as far as the wanted ones have slack
    for that. Return None if there is no such game, or if the question is too hard.
    """
    makeable = wanted | optional
    lines = [line for line in lines if not makeable.isdisjoint(points_on(game, line))]
    inner = {line for line in lines if optional.isdisjoint(points_on(game, line))}
    runs = _runs(game, lines)
    rooms = [len(_packed(game, [line for line in run if line in inner])) for run in runs]
    slack = sum(rooms) - len(wanted) - bool(optional)
    if not 0 <= slack <= _MOST_SLACK:
        return None
    import clingo  # Only a stalled search needs it.

    solver = clingo.Control(["--configuration=trendy", f"--solve-limit={_MOST_CONFLICTS}"])
    with solver.backend() as backend:
        program = _Program(game, backend, lines, makeable)
        program.require_dots(wanted, optional)
        program.limit_waste(runs, rooms, slack)
    with solver.solve(yield_=True) as answers:
        return next(map(program.game_of, answers), None)


class _Program:
    """The solver's program: a line that is drawn makes any of its dots once it has the others."""

    def __init__(
        self, game: Morpion, backend: "clingo.Backend", lines: list[int], makeable: set[int]
    ) -> None:
        self._game = game
        self._backend = backend
        self._drawn = {line: backend.add_atom() for line in lines}
        self._made = made = {dot: backend.add_atom() for dot in sorted(makeable)}
        backend.add_rule(list(self._drawn.values()), choice=True)
        for line, drawn in self._drawn.items():
            dots = [made[point] for point in points_on(game, line) if point in made]
            for place, dot in enumerate(dots):
                backend.add_rule([dot], [drawn, *dots[:place], *dots[place + 1 :]])
            for overlapping in self._among(line + 1, line + game.reach):
                self._forbid(drawn, overlapping)

    def require_dots(self, wanted: set[int], optional: Set[int]) -> None:
        for dot in sorted(wanted):
            self._forbid(-self._made[dot])
        for line, drawn in self._drawn.items():
            for dot in optional & {*points_on(self._game, line)}:
                self._forbid(drawn, -self._made[dot])
        if choices := [self._made[dot] for dot in sorted(optional)]:
            self._forbid(*(-made for made in choices))
            self._backend.add_weight_rule([], 2, [(made, 1) for made in choices])

    def limit_waste(self, runs: list[list[int]], rooms: list[int], slack: int) -> None:
        """Let all runs together fall at most `slack` lines short of their rooms.

        This follows from the rules, but the solver cannot count well enough to see it.
        """
        wasted = []
        for run, room in zip(runs, rooms, strict=True):
            earliest = _packed(self._game, run)[:room]
            latest = _packed(self._game, run[::-1])[:room][::-1]
            undrawn = [(-self._drawn[line], 1) for line in run]
            short_by = [self._backend.add_atom() for _ in earliest[: slack + 1]]
            for count, atom in enumerate(short_by, 1):
                self._backend.add_weight_rule([atom], len(run) - room + count, undrawn)
            # In a full run, each line lies between its places in the two extreme packings.
            for first, last in zip(earliest, latest, strict=True):
                self._forbid(-short_by[0], *(-drawn for drawn in self._among(first, last)))
            wasted += short_by
        self._backend.add_weight_rule([], slack + 1, [(atom, 1) for atom in wasted])

    def game_of(self, answer: "clingo.Model") -> list[int]:
        """Play the answer's lines until all its dots are made. Some lines may be left over."""
        drawn = [line for line, atom in self._drawn.items() if answer.is_true(atom)]
        missing = {dot for dot, atom in self._made.items() if answer.is_true(atom)}
        moves = []
        while missing:
            for line in drawn:
                holes = missing.intersection(points_on(self._game, line))
                if len(holes) == 1:
                    missing -= holes
                    moves.append(line)
        return moves

    def _among(self, first: int, last: int) -> list[int]:
        return [self._drawn[line] for line in range(first, last + 1) if line in self._drawn]

    def _forbid(self, *together: int) -> None:
        self._backend.add_rule([], together)


def _runs(game: Morpion, lines: list[int]) -> list[list[int]]:
    """Return the lines in groups, so that no line overlaps one of another group."""
    runs: list[list[int]] = []
    for line in sorted(lines):
        if not runs or line - runs[-1][-1] > game.reach:
            runs.append([])
        runs[-1].append(line)
    return runs


def _packed(game: Morpion, run: list[int]) -> list[int]:
    """Return as many lines as a run can hold, pushed toward its first."""
    packed = run[:1]
    for line in run:
        if abs(line - packed[-1]) > game.reach:
            packed.append(line)
    return packed
