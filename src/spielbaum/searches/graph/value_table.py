"""The table of a game with chance, payoffs or hidden information, and its file.

Where nothing is hidden, it has a row for each position: each side's value, and then how much a
choice among equal moves may change them. Otherwise it is a strategy, and has a row for each move of
each information set: its probability, and its value for the mover.
"""

import bisect
import math
import random
from typing import NamedTuple

import numpy as np

from spielbaum.core.game import Position
from spielbaum.core.view import View, chained
from spielbaum.native import Array
from spielbaum.searches.graph.files import TABLE, TableFolder, stored_game
from spielbaum.searches.graph.fingerprints import fingerprint
from spielbaum.searches.graph.payoff_graph import basis_for
from spielbaum.searches.graph.value_iteration import TIE
from spielbaum.support.digests import digest_of

_DESCRIBED_MOVES = 50


class Facts(NamedTuple):
    """What is known of a table as a whole."""

    positions: int
    """The number of positions, or of information sets."""
    values: tuple[float, ...]
    """These are for the position that it was made from."""
    exploitability: float | None = None
    iterations: int = 0


class ValueTable:
    """Rows of numbers, in the order of their hashes."""

    def __init__(self, rows: Array, facts: Facts) -> None:
        self.rows = rows
        self.facts = facts

    @classmethod
    def of(cls, hashes: Array, columns: list[Array], facts: Facts) -> "ValueTable":
        order = np.argsort(hashes.view(np.uint64))
        rows = np.empty(len(order), _row_with(len(columns)))
        rows["hash"] = hashes.view(np.uint64)[order]
        for index, column in enumerate(columns):
            rows["numbers"][:, index] = column[order]
        return cls(rows, facts)

    def _numbers(self, hashed: int) -> list[float] | None:
        hashed %= 2**64
        row = bisect.bisect_left(self.rows["hash"], hashed, key=int)
        is_there = row < len(self.rows) and int(self.rows["hash"][row]) == hashed
        return self.rows["numbers"][row].tolist() if is_there else None

    def _row_of(self, position: Position) -> list[float] | None:
        return self._numbers(
            fingerprint(position.game.rules, position.state(), basis_for(position))[0]
        )

    def values(self, position: Position) -> tuple[float, ...] | None:
        """Return each side's expected payoff, or None if the table lacks the position."""
        row = self._row_of(position)
        return None if row is None else tuple(row[: position.game.traits.side_count])

    def depends_on_ties(self, position: Position) -> bool:
        spread = (self._row_of(position) or [])[position.game.traits.side_count :]
        return any(each > 1000 * TIE for each in spread)

    def after_each_move(self, position: Position) -> dict[str, tuple[float, ...]]:
        """Return the values after each move, or nothing if the table lacks any of them."""
        found = {move: self.values(position.play_legal(move)) for move in position.moves}
        known = {move: values for move, values in found.items() if values is not None}
        return known if len(known) == len(found) else {}

    def strategy(self, view: Position) -> dict[str, tuple[float, float | None]]:
        """Return each move's probability and value, or nothing if the table lacks the view."""
        assert isinstance(view, View)
        strategy = {}
        for number, move in view.numbered_moves().items():
            if (row := self._numbers(chained(view.information_key, number))) is None:
                return {}
            strategy[move] = row[0], None if math.isnan(row[1]) else row[1]
        return strategy


def best_moves(position: Position, after: dict[str, tuple[float, ...]]) -> list[str]:
    """Return the first of the mover's best moves, and those that are as good for every side."""
    mover = position.to_move
    highest = max(values[mover] for values in after.values())
    first = next(values for values in after.values() if values[mover] >= highest - TIE)
    return [move for move, values in after.items() if np.allclose(values, first, 0, TIE)]


def _row_with(columns: int) -> np.dtype[np.void]:
    return np.dtype([("hash", "<u8"), ("numbers", "<f8", (columns,))])


class ValueFolder(TableFolder):
    """The folder of a `ValueTable`. Its file has the frame of any other table's."""

    def read_values(self) -> ValueTable:
        stored_game(self.path)  # It refuses a folder that holds no table.
        with self._opened(TABLE) as (header, content):
            facts = Facts(**header["facts"])
            facts = facts._replace(values=tuple(map(float, facts.values)))
            return ValueTable(content.view(_row_with(header["columns"])), facts)

    def _layout(self) -> str:
        """Describe what the hashes are made of. For a strategy, that is the moves' numbers."""
        if not self._game.traits.has_hidden_information:
            return super()._layout()
        position = self._game.begin()
        chance = random.Random(0)
        seen: list[bytes] = []
        while not position.over and len(seen) < _DESCRIBED_MOVES:
            seen.append(repr(position.numbered_moves()).encode())
            position = position.play_legal(position.random_move(chance))
        return digest_of(seen)

    def write_values(self, table: ValueTable, root: Position) -> None:
        more = {"columns": table.rows["numbers"].shape[1], "facts": table.facts._asdict()}
        self._write(TABLE, self._header(root, basis_for(root)) | more, [table.rows])
