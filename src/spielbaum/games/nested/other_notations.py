"""How other programs spell the moves and positions of Meta (ultimate) tic-tac-toe.

A cell's number is 9 × board + place, both counted row by row from the top left.
"""

import re
from abc import ABC, abstractmethod
from typing import ClassVar, NamedTuple

from spielbaum.games import fen
from spielbaum.games.nested.notation import Notation
from spielbaum.support.errors import InputError, quote

OURS = Notation(levels=2, dims=2)
_GRID = OURS.grid
_ROWS = r"[{0}1-9]{{1,9}}(?:/[{0}1-9]{{1,9}}){{8}}"


class Marks(NamedTuple):
    """A position as plain marks, which any notation can read or write."""

    cells: str
    """X, O or a dot for each cell, by its number."""
    side: str
    """X or O."""
    forced: int | None
    boards: str = ""
    """X, O, = or a dot for each board, and then for the whole game. Only writers need it."""

    @property
    def rows(self) -> str:
        return fen.write_rows("".join(self.cells[cell] for cell in row) for row in _GRID)

    @property
    def text(self) -> str:
        """The position in our notation."""
        forced = "-" if self.forced is None else OURS.plain(self.forced, 1)
        return f"{self.rows} {self.side.lower()} {forced}"


def _groups(text: str) -> str:
    return "".join(fen.read_rows(text, [9] * 9, "XO"))


def _cells_of_rows(text: str) -> str:
    numbers = (cell for row in _GRID for cell in row)
    return "".join(mark for _, mark in sorted(zip(numbers, _groups(text), strict=True)))


def _row_and_column(cell: int) -> tuple[int, int]:
    board, place = divmod(cell, 9)
    return board // 3 * 3 + place // 3, board % 3 * 3 + place % 3


def _upside_down(place: int) -> int:
    return 6 - place // 3 * 3 + place % 3


class OtherNotation(ABC):
    name: ClassVar[str]
    move_form: ClassVar[str]
    """A pattern for one move."""
    position_form: ClassVar[str | None] = None
    """A pattern for a position, as the program itself writes it."""
    example_moves: ClassVar[str]
    example_position: ClassVar[str] = ""

    def fits_moves(self, text: str) -> bool:
        return bool(re.fullmatch(rf"(?:{self.move_form})(?: (?:{self.move_form}))*+", text))

    def fits_position(self, text: str) -> bool:
        return bool(self.position_form and re.fullmatch(self.position_form, text))

    def read_moves(self, text: str) -> list[int]:
        if text and not self.fits_moves(text):
            raise self._refusal(text, "a list of moves", self.example_moves)
        return [self.read_move(move) for move in re.findall(self.move_form, text)]

    def read_position(self, text: str) -> str:
        """Return the same position in our notation."""
        if not self.fits_position(text):
            raise self._refusal(text, "a position", self.example_position)
        return self.translate(text)

    def side_named(self, moves: str) -> str | None:
        """Return who makes the first of these moves, if the notation says so."""
        return None

    @abstractmethod
    def read_move(self, text: str) -> int: ...

    @abstractmethod
    def write_move(self, cell: int, side: str) -> str: ...

    def translate(self, position: str) -> str:
        raise NotImplementedError

    def write_position(self, marks: Marks) -> str:
        raise InputError(f"The notation {self.name} has no text for a position.")

    def _refusal(self, text: str, what: str, example: str) -> InputError:
        return InputError(
            f"{quote(text)} is not {what} in the notation {self.name}, such as {example!r}."
        )


class Bttt(OtherNotation):
    """In bttt a letter is a column and a digit a row. Each group of a position is a small board."""

    name = "bttt"
    example_moves = "A3b3 B3c3"
    example_position = "1x7/2o6/x8/9/9/9/9/9/9 o 0"
    move_form = "[ABC][123][abc][123]"
    position_form = _ROWS.format("xo") + " [xo] [-0-8]"
    _PLACES = tuple(column + row for row in "321" for column in "abc")

    def read_move(self, text: str) -> int:
        return 9 * self._PLACES.index(text[:2].lower()) + self._PLACES.index(text[2:])

    def write_move(self, cell: int, side: str) -> str:
        return self._PLACES[cell // 9].upper() + self._PLACES[cell % 9]

    def translate(self, position: str) -> str:
        boards, side, forced = position.split()
        return Marks(_groups(boards), side.upper(), None if forced == "-" else int(forced)).text

    def write_position(self, marks: Marks) -> str:
        boards = fen.write_rows(marks.cells[first : first + 9] for first in range(0, 81, 9))
        forced = "-" if marks.forced is None else marks.forced
        return f"{boards} {marks.side} {forced}".lower()


class UtttAi(OtherNotation):
    """uttt.ai has a link for a position and one for moves. What stands in them is read too."""

    name = "utttai"
    example_moves = "x40o38x20"
    example_position = "https://uttt.ai/init?state=0000…"
    move_form = r"[xoXO]\d\d?"
    position_form = r"(?:\S*\bstate=)?(\d+)(?:[&#]\S*)?"
    _ACTIONS = re.compile(rf"(?:\S*\bactions=|(?=[xoXO]))((?:{move_form} ?)*+)(?:[&#]\S*)?")

    def fits_moves(self, text: str) -> bool:
        return bool(self._ACTIONS.fullmatch(text))

    def read_moves(self, text: str) -> list[int]:
        if link := self._ACTIONS.fullmatch(text):
            text = link[1]
        if re.search(r"x\d+ ?x|o\d+ ?o", text.lower()):
            raise InputError(f"In uttt.ai's moves x and o take turns, but not in {quote(text)}.")
        return super().read_moves(text)

    def side_named(self, moves: str) -> str | None:
        link = self._ACTIONS.fullmatch(moves)
        return link[1][0].upper() if link and link[1] else None

    def read_move(self, text: str) -> int:
        if int(text[1:]) > 80:
            raise InputError(f"uttt.ai's cells are 0 to 80, so {quote(text)} is no move.")
        return int(text[1:])

    def write_move(self, cell: int, side: str) -> str:
        return f"{side.lower()}{cell}"

    def translate(self, position: str) -> str:
        """Return the 93 digits, which our own reader takes."""
        return re.sub(self.position_form, r"\1", position)

    def write_position(self, marks: Marks) -> str:
        forced = 9 if marks.forced is None else marks.forced
        digits = f"{marks.cells}{marks.boards[:9]}{marks.side}{forced}{marks.boards[9]}"
        return digits.translate(str.maketrans(".XO=", "0123"))


class Squares(OtherNotation):
    """Cells are named as in chess: files a to i from the left, and ranks 1 to 9 from the bottom."""

    name = "squares"
    example_moves = "e5 d4"
    move_form = "[a-iA-I][1-9]"

    def read_move(self, text: str) -> int:
        return _GRID[9 - int(text[1])]["abcdefghi".index(text[0].lower())]

    def write_move(self, cell: int, side: str) -> str:
        row, column = _row_and_column(cell)
        return f"{'abcdefghi'[column]}{9 - row}"


class Motors(Squares):
    """The FEN of motors ends in the full-move number and the last move, which forces a board.

    Its second form has 81 characters, from the bottom left, with the last move in upper case.
    """

    name = "motors"
    example_position = "9/9/9/9/4x4/9/9/9/9 o 1 e5"
    PLAIN_FORM = r"(?=.{81}\Z)(?:[xo ]*[XO][xo ]*| +)"
    position_form = _ROWS.format("xo") + rf" [xo] \d{{1,9}} (?:[a-i][1-9]|0000)|{PLAIN_FORM}"

    def translate(self, position: str) -> str:
        if "/" in position:
            rows, side, _, last = position.split()
            forced = None if last == "0000" else self.read_move(last) % 9
            return Marks(_cells_of_rows(rows), side.upper(), forced).text
        order = (9 * _upside_down(cell // 9) + _upside_down(cell % 9) for cell in range(81))
        cells = "".join(position[index] for index in order).replace(" ", fen.EMPTY)
        latest = next((cell for cell, mark in enumerate(cells) if mark.isupper()), None)
        if latest is None:
            return Marks(cells, "X", None).text
        return Marks(cells.upper(), "O" if cells[latest] == "X" else "X", latest % 9).text

    def write_position(self, marks: Marks) -> str:
        """Write the FEN, whose last move is any enemy mark that forces the right board."""
        closed = [board for board in range(9) if marks.boards[board] != fen.EMPTY]
        targets = closed if marks.forced is None else [marks.forced]
        marked = [cell for cell, mark in enumerate(marks.cells) if mark != fen.EMPTY]
        senders = [c for c in marked if c % 9 in targets and marks.cells[c] != marks.side]
        if not senders and marks.forced is not None:
            raise InputError(f"motors' FEN cannot hold {marks.text}: no move leads to its board.")
        last = self.write_move(senders[0], "") if senders else "0000"
        # It refuses a number that implies more moves than there are marks.
        number = max(len(marked) - (marks.side == "O"), 0) // 2 + 1
        return f"{marks.rows} {marks.side} {number} {last}".lower()


class Ufen(Squares):
    """UFEN numbers the forced board 1 to 9 from the bottom left, or 0. Its moves are UPGN's."""

    name = "ufen"
    example_moves = "E5 D4"
    example_position = "9/9/9/9/9/9/9/9/1X7 O 2"
    position_form = _ROWS.format("XO") + r" [XO] \d"

    def write_move(self, cell: int, side: str) -> str:
        return super().write_move(cell, side).upper()

    def translate(self, position: str) -> str:
        rows, side, board = position.split()
        forced = None if board == "0" else _upside_down(int(board) - 1)
        return Marks(_cells_of_rows(rows), side, forced).text

    def write_position(self, marks: Marks) -> str:
        forced = 0 if marks.forced is None else _upside_down(marks.forced) + 1
        return f"{marks.rows} {marks.side} {forced}"


class CodinGame(OtherNotation):
    """CodinGame spells a move `row col`, both 0 to 8 from the top left."""

    name = "codingame"
    example_moves = "4 4 3 3"
    move_form = "[0-8] [0-8]"
    NO_MOVE = "-1 -1"

    def fits_moves(self, text: str) -> bool:
        return text == self.NO_MOVE or super().fits_moves(text.removeprefix(f"{self.NO_MOVE} "))

    def read_move(self, text: str) -> int:
        return _GRID[int(text[0])][int(text[2])]

    def write_move(self, cell: int, side: str = "") -> str:
        return "{} {}".format(*_row_and_column(cell))


OTHERS: dict[str, OtherNotation] = {
    each.name: each for each in (Bttt(), UtttAi(), Squares(), Motors(), Ufen(), CodinGame())
}
