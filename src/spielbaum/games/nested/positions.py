"""Nested tic-tac-toe positions as text: our FEN, and the 93 digits of uttt.ai."""

from collections.abc import Mapping

from spielbaum.core.protocol import State
from spielbaum.games import fen
from spielbaum.games.nested.notation import Notation
from spielbaum.games.nested.other_notations import Marks
from spielbaum.games.nested.rules import Nested
from spielbaum.support.errors import InputError, quote

SIDES = "X", "O"
DRAWN = "="


def mark_at(rules: Nested, state: State, board: int, part: int) -> str:
    """Return X, O, DRAWN or fen.EMPTY for a part of a board, be it a cell or a smaller board."""
    for name, marks in zip(SIDES, state.marks[:, board].tolist(), strict=True):
        if marks >> part & 1:
            return name
    return DRAWN if board < rules.first_leaf and state.closed[board] >> part & 1 else fen.EMPTY


def cell_at(rules: Nested, state: State, path: int) -> str:
    return mark_at(rules, state, rules.first_leaf + path // rules.parts, path % rules.parts)


def forced_leaf(rules: Nested, state: State) -> int | None:
    return int(state.target) if rules.levels > 1 and state.free[state.target] else None


def write(rules: Nested, notation: Notation, state: State) -> str:
    rows = ("".join(cell_at(rules, state, path) for path in row) for row in notation.grid)
    text = f"{fen.write_rows(rows)} {SIDES[state.side].lower()}"
    if rules.levels == 1:
        return text
    leaf = forced_leaf(rules, state)
    return f"{text} {'-' if leaf is None else notation.plain(leaf, rules.levels - 1)}"


def marks_of(rules: Nested, state: State) -> Marks:
    """Return a position of Meta tic-tac-toe in the form that other notations write from."""
    cells = "".join(cell_at(rules, state, path) for path in range(81))
    boards = "".join(mark_at(rules, state, 0, board) for board in range(9))
    result = {1: SIDES[0], -1: SIDES[1], 0: DRAWN}[int(state.winner)] if state.over else fen.EMPTY
    return Marks(cells, SIDES[state.side], forced_leaf(rules, state), boards + result)


def read(rules: Nested, notation: Notation, text: str) -> State:
    if text.strip().isdecimal() and (rules.levels, rules.dims) == (2, 2):
        return _read_digits(rules, text.strip())
    board, side, *target = fen.split_fields(text, write(rules, notation, rules.start()))
    grid = notation.grid
    rows = fen.read_rows(board, list(map(len, grid)), "XO")
    cells = {path: rows[y][x] for y, row in enumerate(grid) for x, path in enumerate(row)}
    leaves = notation.read(target[0].strip("-"), rules.levels - 1) if target else []
    if len(leaves) > 1:
        raise InputError(f"{quote(target[0])} names more than one board to play in.")
    if side.upper() not in SIDES:
        raise InputError(f"The side to move is X or O, not {quote(side)}.")
    return _set_up(rules, cells, SIDES.index(side.upper()), leaves[0] if leaves else None)


def _set_up(rules: Nested, cells: Mapping[int, str], side: int, forced: int | None) -> State:
    state = rules.start()
    for path, mark in cells.items():
        if mark in SIDES:
            leaf, cell = divmod(path, rules.parts)
            state.marks[SIDES.index(mark), rules.first_leaf + leaf] |= 1 << cell
            state.free[leaf] ^= 1 << cell
    full = [not free for free in state.free]
    for index, board in enumerate(range(rules.first_leaf, rules.boards)):
        winners = [each for each in (0, 1) if rules.has_row(int(state.marks[each, board]))]
        if winners or full[index]:
            rules.close(state, board, max(winners, default=0), bool(winners))
    if any(all(rules.has_row(int(own)) for own in both) for both in state.marks.T):
        raise InputError("In this position both sides have three in a row on one board.")
    if state.over:  # A board that was closed after the winning one has not changed the result.
        first, second = (int(rules.has_row(int(own))) for own in state.marks[:, 0])
        state.winner = first - second
    state.side = side
    if forced is not None:
        state.target = forced
    return state


def _read_digits(rules: Nested, text: str) -> State:
    if len(text) != 93:
        raise InputError(f"A uttt.ai position has 93 digits, not {len(text)}.")
    digits = [int(digit) for digit in text]
    side, leaf, result = digits[90:]
    if max(digits[:81]) > 2 or side not in (1, 2):
        raise InputError("In a uttt.ai position, a cell is 0, 1 or 2, and the side to move 1 or 2.")
    state = _set_up(rules, dict(enumerate(".XO"[each] for each in digits[:81])), side - 1, leaf)
    *boards, whole = (f".XO{DRAWN}".index(mark) for mark in marks_of(rules, state).boards)
    for board, (digit, right) in enumerate(zip(digits[81:90], boards, strict=True)):
        if digit != right:
            raise InputError(
                f"Digit {82 + board} is {digit}, but its board's cells make it {right}."
            )
    if result != whole:
        raise InputError(f"The last digit is {result}, but the boards make it {whole}.")
    if leaf != 9 and not state.free[leaf] and not state.over:
        raise InputError(f"Digit 92 sends the player to board {leaf}, which is closed.")
    # Some programs do not keep the cells of a closed board, so then the counts prove nothing.
    if not any(digits[81:90]) and digits[:81].count(1) - digits[:81].count(2) != side - 1:
        raise InputError(f"Digit 91 has {SIDES[side - 1]} to move, which the cells rule out.")
    return state
