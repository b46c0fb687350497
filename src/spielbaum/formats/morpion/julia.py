"""The move lists and the packs of koozdra/Morpion-Julia. Its games are 5T, often in comments."""

import re
import string
from collections import deque

from spielbaum.core.game import Game
from spielbaum.formats.morpion.frames import Frame
from spielbaum.formats.record import LONGEST_ROW, GameRecord, as_morpion, require_few_moves
from spielbaum.games.morpion.board import COORDINATE, Line, Move
from spielbaum.games.morpion.game import MorpionGame
from spielbaum.support.errors import InputError, quote

_DIRECTIONS = "DP", "H", "DN", "V"  # It numbers them from 1.
_GAP = r"""[\s,;"']"""
_MOVE = re.compile(
    rf"Move\({_GAP}*+{f'({COORDINATE}){_GAP}++' * 4}([1-4]){_GAP}*+\)|Move\(.{{,30}}"
)
_LIST_OUTSIDE_COMMENTS = re.compile(r"(?:^|\r)[^#\r\n]*?Move\(\s*[-\d]", re.MULTILINE)
_ALPHABET = string.ascii_uppercase + string.ascii_lowercase + string.digits + "+/"
_PACK = re.compile(
    rf"{_GAP}*+#?{_GAP}*+(?:(\d{{1,3}}){_GAP}++)?([A-Za-z0-9+/]{{5,{LONGEST_ROW}}}){_GAP}*+"
)
_MOST_PACKS = 20  # So many rows are tried before a file counts as something else.


def has_a_list(text: str, even_in_comments: bool = False) -> bool:
    return "Move(" in text and (even_in_comments or bool(_LIST_OUTSIDE_COMMENTS.search(text)))


def read_list(text: str, game: Game | None) -> GameRecord:
    """Read `Move[Move(x, y, sx, sy, d), …]`: a dot, its line's first point, and a direction."""
    _require_one(text.count("Move["))
    require_few_moves(text.count("Move("))
    moves = [(_move(entry), quote(entry[0])) for entry in _MOVE.finditer(text)]
    return _frame(game).record(moves, {})


def _move(entry: re.Match[str]) -> Move:
    if entry[1]:
        x, y, first_x, first_y, direction = map(int, entry.groups())
        line = Line(_DIRECTIONS[direction - 1], first_x, first_y)
        if (x, y) in line.points(5):
            return Move(line.direction, x, y, line.points(5).index((x, y)))
    raise InputError(
        f"{quote(entry[0])} is not a move of Morpion-Julia such as Move(10, 3, 6, 3, 2): "
        "a dot, the first point of a line through it, and a direction from 1 to 4."
    )


def could_be_a_pack(row: str) -> bool:
    return bool(_PACK.fullmatch(row))


def read_pack(text: str, game: Game | None) -> GameRecord | None:
    """Read a pack. Any word decodes, so it must be a finished game, or follow its own score."""
    rows = [row for row in map(_PACK.fullmatch, text.splitlines()) if row]
    records = []
    for score, pack in (row.groups() for row in rows[:_MOST_PACKS]):
        moves, is_finished = _unpack(pack)
        is_meant = len(moves) == int(score) > 0 if score else is_finished
        if is_meant:
            records.append(_frame(game).record(((move, str(move)) for move in moves), {}))
    _require_one(len(records))
    return records[0] if records else None


def _unpack(pack: str) -> tuple[list[Move], bool]:
    """Return a pack's moves, and whether they finish the game.

    Each legal move in turn takes a bit: 1 plays it, and 0 declines it for good.
    """
    bits = deque("".join(f"{_ALPHABET.index(letter):06b}" for letter in pack))
    board = _frame(None).start()
    played: list[Move] = []
    declined: set[Move] = set()
    while bits and (listed := sorted(set(board.legal_moves()) - declined, key=_order)):
        for move in listed:
            if not bits or bits.popleft() == "0":
                declined.add(move)
            elif board.fault(move):
                return [], False
            else:
                board.play(move)
                played.append(move)
    return ([], False) if "1" in bits else (played, not any(board.legal_moves()))


def _order(move: Move) -> tuple[int, ...]:
    return move.x, move.y, move.line.x, move.line.y, _DIRECTIONS.index(move.direction)


def _frame(game: Game | None) -> Frame:
    return Frame(as_morpion(game, "A file of Morpion-Julia") if game else MorpionGame())


def _require_one(games: int) -> None:
    if games > 1:
        raise InputError("it holds several games of Morpion-Julia. Give each a file of its own.")
