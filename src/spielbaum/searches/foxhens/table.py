"""Solved slices as a `Table`. It tells results, and not how far off the end is."""

import threading
from typing import Any

from spielbaum.core.protocol import State
from spielbaum.games.foxhens.rules import HENS, QUIET_MOVES, FoxHensRules
from spielbaum.native import Array, bind
from spielbaum.searches.foxhens.bits_file import BitsFile
from spielbaum.searches.foxhens.packed import ABSENT, Packed, no_offsets
from spielbaum.searches.foxhens.progress import NEVER, Search, moves_to_progress, new_search
from spielbaum.searches.foxhens.slices import Slice
from spielbaum.searches.graph.files import TableFolder
from spielbaum.searches.graph.fingerprints import WHOLE_STATE
from spielbaum.searches.graph.table import Entry, Table


def can_be_sliced(game: FoxHensRules, state: State) -> bool:
    """Tell whether slices hold this number of foxes. Only a penalty can leave one alone."""
    return game.penalty or int(state.foxes).bit_count() == 2


class SliceTable(Table):
    """If it `is_exact`, a position that neither side wins is a draw. Otherwise it is unknown."""

    def __init__(self, game: FoxHensRules, file: BitsFile, is_exact: bool) -> None:
        self._game = game
        self._file = file
        words = file.words()
        self.has_gaps = not is_exact
        self.bits = {HENS: Packed(no_offsets(), words)}
        """The slices that tell each side's wins."""
        self.positions = offset = 0
        for winner, part, size in file.directory:
            if winner not in self.bits:
                self.bits[winner] = Packed(no_offsets(), words)
            self.bits[winner].offsets[part.code] = offset
            self.positions += part.positions if winner == HENS else 0
            offset += size
        self._threads = threading.local()
        self._moves_to_progress = bind(moves_to_progress, game).compiled(
            self._searches()[0], game.start()
        )

    def _searches(self) -> list[Search]:
        """Return this thread's search for each side."""
        if not hasattr(self._threads, "searches"):
            self._threads.searches = [new_search(self._game, *each) for each in self.bits.items()]
        return list(self._threads.searches)

    def entry(self, state: State) -> Entry | None:
        game = self._game
        if game.is_over(state):
            return Entry.at_the_end(game.result(state))
        if not can_be_sliced(game, state):
            return None
        part = Slice.of(state.hens)
        is_held = self.bits[HENS].offsets[part.code] != ABSENT
        # A slice that is not held counts as lost for the hens, which proves nothing for the foxes.
        for search in self._searches()[: None if is_held else 1]:
            plies = self._moves_to_progress(search, state)
            if plies != NEVER:
                delay = (QUIET_MOVES + 1) * part.level + int(state.quiet) + plies
                return Entry(1 - 2 * search.winner, delay=delay)
        return Entry(0) if is_held and not self.has_gaps else None

    def stored(self) -> tuple[dict[str, Any], list[Array]]:
        return {"basis": WHOLE_STATE, "is_exact": not self.has_gaps, **self._file.facts()}, []


class SliceFolder(TableFolder):
    """The folder of a table of Fox and Hens."""

    def _table_in(self, header: dict[str, Any], content: Array) -> Table:
        if "slices" not in header:
            return super()._table_in(header, content)
        return SliceTable(self._game.rules, BitsFile(self.path, header), bool(header["is_exact"]))
