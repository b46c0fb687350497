"""The JSON of gillioz/MorpionSolitaire: the start's dots, then a line and a dot for each move."""

from typing import Any

from spielbaum.core.game import Game
from spielbaum.formats.morpion.frames import Frame
from spielbaum.formats.record import GameRecord, as_morpion, field_of, require_few_moves
from spielbaum.games.morpion.board import STEPS, Line, Move, Point, show_point
from spielbaum.games.morpion.game import MorpionGame
from spielbaum.games.morpion.patterns import LARGEST_SIDE, MOST_DOTS, cross
from spielbaum.support.errors import InputError, quote


def recognises(document: dict[str, Any]) -> bool:
    return "Grid" in document and "variant" not in document


def read(document: dict[str, Any], game: Game | None) -> GameRecord:
    length = field_of(document, "SegmentLength", int) + 1
    if not 3 <= length <= 6:
        raise InputError(f'"SegmentLength" must be 2 to 5, not {length - 1}.')
    if not isinstance(disjoint := document.get("NoTouchingRule", False), bool):
        raise InputError('"NoTouchingRule" must be true or false.')
    start, *entries = field_of(document, "Grid", list) or [None]
    require_few_moves(len(entries))
    frame = _frame(f"{length}{'D' if disjoint else 'T'}", start)
    if game:
        frame = frame._replace(game=as_morpion(game, "gillioz's JSON"))
    moves = [_move(entry, length, f"move {number}") for number, entry in enumerate(entries, 1)]
    return frame.record(((move, f"at {show_point(move.dot)}") for move in moves), {})


def _frame(variant: str, entry: Any) -> Frame:
    dots = {point for points in _elements(entry, "dot", "the start") for point in points}
    if not 0 < len(dots) <= MOST_DOTS:
        raise InputError(f'the first entry of "Grid" must hold 1 to {MOST_DOTS:,} dots.')
    left, top = map(min, zip(*dots, strict=True))
    pattern = frozenset((x - left, y - top) for x, y in dots)
    if max(map(max, pattern)) >= LARGEST_SIDE:
        raise InputError(f"a start pattern is at most {LARGEST_SIDE:,} points wide and high.")
    is_the_cross = pattern == cross(int(variant[0]))
    return Frame(MorpionGame(variant, None if is_the_cross else pattern), left, top)


def _move(entry: Any, length: int, where: str) -> Move:
    match _elements(entry, "dot", where), _elements(entry, "line", where):
        case [[dot]], [[one_end, other_end]]:
            first, last = sorted([one_end, other_end])
        case _:
            raise InputError(f"{where} must have one dot, and one line with two ends.")
    for direction in STEPS:
        points = Line(direction, *first).points(length)
        if points[-1] == last and dot in points:
            return Move(direction, *dot, points.index(dot))
    raise InputError(f"the line of {where} is not a straight one of {length} dots through its dot.")


def _elements(entry: Any, kind: str, where: str) -> list[list[Point]]:
    """Return the points of each of an entry's dots, or of each of its lines."""
    found = []
    for element in field_of(entry, "Elements", list, where):
        if (named := field_of(element, "Type", str, where)) not in ("dot", "line"):
            raise InputError(f'a "Type" in {where} is {quote(named)}, not "dot" or "line".')
        if named == kind:
            points = field_of(element, "Coordinates", list, where)
            found.append([_point(each, where) for each in points])
    return found


def _point(entry: Any, where: str) -> Point:
    return field_of(entry, "X", int, where), field_of(entry, "Y", int, where)
