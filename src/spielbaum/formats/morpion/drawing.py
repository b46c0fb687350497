"""`.lines`: the lines of a paper game by their end points, in no order."""

import itertools
import logging
import re
from collections import Counter

from spielbaum.core.game import Game
from spielbaum.formats.morpion.frames import Frame
from spielbaum.formats.morpion.rows import Row, join_rows
from spielbaum.formats.record import GameRecord, Notes, as_morpion, from_the_cross
from spielbaum.games.morpion.board import COORDINATE, STEPS, Line, Move
from spielbaum.games.morpion.game import MorpionGame
from spielbaum.games.morpion.ordering import playable_order
from spielbaum.games.morpion.patterns import cross

COLUMNS = ["x1", "y1", "x2", "y2"]
MOST_SHIFTED_LINES = 1000
_PLACES_TRIED = 60
_PUNCTUATION = re.compile(r"[\s,;:|()\[\]{}]+")
_NUMBER = rf"({COORDINATE})(?:\.0+)?"
# A dash may join the two points, as long as it cannot be a minus sign.
_ROW = re.compile(rf"{_NUMBER} {_NUMBER}(?: | ?(?:->|→|to) ?| - |- ?){_NUMBER} {_NUMBER}")
_DIRECTIONS = {step: direction for direction, step in STEPS.items()}
log = logging.getLogger("spielbaum")


def read(rows: list[Row], notes: Notes, game: Game | None) -> GameRecord:
    morpion = as_morpion(game, "A drawing") if game else MorpionGame(f"{_parse(rows[0])[1]}T")
    lines: dict[Line, int] = {}  # Each line, with the number of its row.
    twice = None
    for row in rows:
        line, length = _parse(row)
        if length != morpion.length:
            like = f"{morpion.variant} has" if game else f"row {rows[0].number} has"
            raise row.error(f"this line has {length} dots, but {like} {morpion.length}.")
        if lines.setdefault(line, row.number) != row.number and not twice:
            twice = f"Rows {lines[line]} and {row.number} both hold the line {line.show(length)}."
    frame = Frame(morpion)
    moves, fault = playable_order(frame.start(), lines)
    if fault and (shifted := _find_the_cross(morpion, lines, len(moves))):
        frame = shifted
        moves, fault = playable_order(frame.start(), lines)
        log.warning("The drawing is read with its (%d,%d) as our (0,0).", frame.left, frame.top)
    return GameRecord(morpion, frame.ours(moves), None, notes, twice or fault, not game)


def _find_the_cross(game: MorpionGame, lines: dict[Line, int], to_beat: int) -> Frame | None:
    """Return the one place from which most of the lines can be drawn, if there is one."""
    if game.start_dots != cross(game.length) or len(lines) > MOST_SHIFTED_LINES:
        return None
    first_lines = [move.line for move in Frame(game).start().legal_moves()]
    votes = Counter(
        Frame(game, line.x - first.x, line.y - first.y)
        for line, first in itertools.product(lines, first_lines)
        if line.direction == first.direction
    )
    drawn = Counter[Frame]()
    for frame, _ in votes.most_common(_PLACES_TRIED):
        drawn[frame] = len(playable_order(frame.start(), lines)[0])
    match drawn.most_common(2):
        case [(best, most), (_, next_most)] if most > max(next_most, to_beat):
            return best
    return None


def _parse(row: Row) -> tuple[Line, int]:
    """Return a row's line, and how many dots it has."""
    match = _ROW.fullmatch(_PUNCTUATION.sub(" ", row.text).strip())
    if not match:
        raise row.error("expected four whole numbers, x1 y1 x2 y2, of up to nine digits.")
    x1, y1, x2, y2 = map(int, match.groups())
    (x1, y1), (x2, y2) = sorted([(x1, y1), (x2, y2)])
    across, down = x2 - x1, y2 - y1
    steps = max(across, abs(down))
    if across not in (0, steps) or abs(down) not in (0, steps):
        raise row.error("this line is not horizontal, vertical or diagonal.")
    if not 3 <= steps + 1 <= 6:
        raise row.error(f"a line has 3 to 6 dots, not {steps + 1}.")
    return Line(_DIRECTIONS[across // steps, down // steps], x1, y1), steps + 1


def write(record: GameRecord) -> str:
    game = from_the_cross(record.game, "A drawing", range(3, 7))
    lines = [Move.parse(move).line for move in record.moves]
    ends = [(*line.point(0), *line.point(game.length - 1)) for line in lines]
    return join_rows(record, game.variant, [" ".join(map(str, each)) for each in ends])
