"""Find the board in a game's observation, and test its turns and mirrors against the rules.

Two games are played side by side, one at random and the other as its image. A turn or a mirror is a
symmetry if the moves of the two always lead to images of one another, with the same side to move,
odds and payoffs. So it must also leave the start as it is, and the sides too.
"""

import collections
import functools
import itertools
import random
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from spielbaum.core.observation import MOVER, Entry, Observer, entries_of, observer_of
from spielbaum.core.protocol import CHANCE, MOVE, NO_MOVE, Rules, State
from spielbaum.native import Array, bind, kernel, scratch

OFF_THE_BOARD = -1
_TESTED_POSITIONS = 1000
_LONGEST_GAME = 300
_MOST_CELLS = 1024
_Shape = tuple[int, int]


class Board(NamedTuple):
    shape: _Shape
    cells: Array
    """The cell that each entry of the observation tells of, row by row, or `OFF_THE_BOARD`."""
    symmetries: Array
    """Each row has the image of each entry. The first is the identity."""


@functools.lru_cache(maxsize=16)
def board_of(rules: Any) -> Board:
    """Return the likeliest board of a game with players: the one with the most symmetries."""
    entries = entries_of(rules)
    walks = _Walk(rules), _Walk(rules)
    identity = np.arange(len(entries))
    boards = []
    for shape in _possible_shapes(entries):
        places = _places(entries, shape)
        turns = {image.tobytes(): image for image in _images(entries, places, shape)}
        turns.pop(identity.tobytes(), None)
        symmetries = [image for image in turns.values() if _is_a_symmetry(image, *walks)]
        cells = [
            place.row * shape[1] + place.column if place and place.is_a_cell else OFF_THE_BOARD
            for place in places
        ]
        boards.append(Board(shape, np.array(cells), np.array([identity, *symmetries])))
    no_board = Board((1, 1), np.full(len(entries), OFF_THE_BOARD), np.array([identity]))
    return max(boards, key=lambda board: len(board.symmetries), default=no_board)


def random_observations(rules: Any, count: int) -> Array:
    """Return the observations of all sides in random games, which are the same in every run."""
    walk = _Walk(rules)
    chance = random.Random(0)
    sides = random.Random(1)
    rows = np.zeros((count, walk.length), np.float32)
    for row in rows:
        walk.side = sides.randrange(rules.side_count)
        if walk.is_over:
            walk.begin()
        if not walk.is_over:
            index = chance.randrange(len(walk.children))
            row[:] = walk.children[index, : walk.length]
            walk.play(index)
    return rows


class _Place(NamedTuple):
    """Where an entry lies on a board."""

    plane: tuple[object, ...]
    """It is shared by the entries that tell the same of different cells."""
    row: int
    column: int
    is_a_cell: bool = True
    """If not, it tells of a whole column, as its height does."""


def _extents(entries: Sequence[Entry]) -> dict[str, tuple[Array, Array]]:
    """Return the lowest indices of each field that has any, and the sizes of its axes."""
    by_field = collections.defaultdict(list)
    for entry in entries:
        by_field[entry.field].append(entry.indices)
    return {
        field: (np.min(rows, axis=0), np.ptp(rows, axis=0) + 1)
        for field, rows in by_field.items()
        if len({*map(len, rows)}) == 1 and rows[0]
    }


def _possible_shapes(entries: Sequence[Entry]) -> list[_Shape]:
    """Return the shapes that the largest field may have, the squarest first."""
    extents = _extents(entries)
    if not extents:
        return []
    field = max(extents, key=lambda each: extents[each][1].prod())
    *outer, length = extents[field][1].tolist()
    if outer and outer[-1] > 2 and not _is_bits(field):
        return [(outer[-1], length)]
    counts = range(max(length - 7, 1) if _is_bits(field) else length, min(length, _MOST_CELLS) + 1)
    shapes = [(rows, n // rows) for n in counts for rows in range(1, n) if n % rows == 0]
    shapes.sort(key=lambda shape: abs(shape[0] - shape[1]))
    return [(outer[-1], length), *shapes] if outer and not _is_bits(field) else shapes


def _is_bits(field: str) -> bool:
    """Tell whether a field has an integer's bits, of which the highest may be unused."""
    return field.endswith(".bit[]")


def _places(entries: Sequence[Entry], shape: _Shape) -> list[_Place | None]:
    extents = _extents(entries)
    height, width = shape

    def place_of(entry: Entry) -> _Place | None:
        if entry.field not in extents:
            return None
        lowest, sizes = extents[entry.field]
        *outer, last = (entry.indices - lowest).tolist()
        if tuple(sizes[-2:]) == shape:
            return _Place((entry.field, *outer[:-1]), outer[-1], last)
        if sizes[-1] == height * width or _is_bits(entry.field):
            is_used = last < height * width
            return _Place((entry.field, *outer), *divmod(last, width)) if is_used else None
        return _Place((entry.field, *outer), 0, last, False) if sizes[-1] == width else None

    return list(map(place_of, entries))


def _images(
    entries: Sequence[Entry], places: Sequence[_Place | None], shape: _Shape
) -> Iterator[Array]:
    """Yield the entries' images under each turn and mirror that has a place for them all."""
    height, width = shape
    numbers = {place: number for number, place in enumerate(places) if place}
    for swaps, flips_rows, flips_columns in itertools.product((False, True), repeat=3):
        image = list(range(len(entries)))
        for place, number in numbers.items():
            row = height - 1 - place.row if flips_rows and place.is_a_cell else place.row
            column = width - 1 - place.column if flips_columns else place.column
            if swaps:
                row, column = column, row
            image[number] = numbers.get(place._replace(row=row, column=column), -1)
        if -1 not in image:
            yield np.array(image)


def _is_a_symmetry(image: Array, walk: "_Walk", mirrored: "_Walk") -> bool:
    chance = random.Random(0)
    columns = np.concatenate([image, np.arange(walk.length, walk.children.shape[1])])
    for step in range(_TESTED_POSITIONS):
        if step == 0 or walk.is_over:
            walk.begin()
            mirrored.begin()
        own = [row.tobytes() for row in walk.children]
        images = [row.tobytes() for row in mirrored.children[:, columns]]
        if not own or sorted(own) != sorted(images):
            return False
        index = chance.randrange(len(own))
        walk.play(index)
        mirrored.play(images.index(own[index]))
    return True


class _Walk:
    """A game under way, with what each move would lead to."""

    children: Array
    """Each move's row has the next observation, the odds, the side to move and the payoffs."""
    side = MOVER
    """The side that observes."""

    def __init__(self, rules: Any) -> None:
        observer = observer_of(rules)
        self.length = observer.length
        self._start = rules.start()
        self._state = rules.start()
        self._moves = np.zeros(rules.max_moves, MOVE)
        self._rows = np.zeros((rules.max_moves, self.length + 2 + rules.side_count), np.float32)
        self._buffers = observer, self._state, rules.start(), self._moves, self._rows
        self._step = bind(_step, rules).compiled(self._start, NO_MOVE, self.side, *self._buffers)
        self.begin()

    @property
    def is_over(self) -> bool:
        return len(self.children) == 0 or self._ply == _LONGEST_GAME

    def begin(self) -> None:
        self._ply = 0
        self.children = self._rows[: self._step(self._start, NO_MOVE, self.side, *self._buffers)]

    def play(self, index: int) -> None:
        self._ply += 1
        move = int(self._moves[index])
        self.children = self._rows[: self._step(self._start, move, self.side, *self._buffers)]


@kernel
def _step(
    game: Rules,
    start: State,
    move: int,
    observing_side: int,
    observer: Observer,
    state: State,
    child: State,
    moves: Array,
    rows: Array,
) -> int:
    """Play a move, or begin at `NO_MOVE`. Fill a row for each next move, and return their count."""
    if move == NO_MOVE:
        game.copy(state, start)
    else:
        game.play(state, move)
    payoffs = scratch(game.side_count, np.float64)
    count = game.moves(state, moves)
    for index in range(count):
        row = rows[index]
        game.copy(child, state)
        game.play(child, int(moves[index]))
        observer.fill(game, child, observing_side, row)
        is_chance = game.to_move(state) == CHANCE
        row[observer.length] = game.odds(state, int(moves[index])) if is_chance else 1.0
        is_over = game.is_over(child)
        row[observer.length + 1] = game.side_count if is_over else game.to_move(child)
        if is_over:
            game.write_payoffs(child, payoffs)
        for side in range(game.side_count):
            row[observer.length + 2 + side] = payoffs[side] + 0.0 if is_over else 0.0
    return int(count)
