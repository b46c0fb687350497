"""Read the values of moves, and the line of perfect play, from a table."""

from collections.abc import Iterator

from spielbaum.core.game import RESULTS, Position
from spielbaum.searches.graph.table import Entry, Table
from spielbaum.searches.player import MoveValue


def entry_of(table: Table, position: Position) -> Entry | None:
    """Return a position's entry. A finished game needs no table."""
    if position.over:
        return Entry.at_the_end(int(position.payoffs[0]))
    return table.entry(position.state())


def entries_of_moves(table: Table, position: Position) -> dict[int, Entry]:
    """Return each move's entry, which counts the move itself.

    A table with gaps gives those that it has. Any other gives none if it lacks one.
    """
    after = {move: entry_of(table, position.after([move])) for move in position.numbered_moves()}
    entries = {move: entry.one_move_earlier() for move, entry in after.items() if entry}
    return entries if table.has_gaps or len(entries) == len(after) else {}


def can_win(entries: dict[int, Entry], side: int) -> bool:
    return any(entry.rank(side)[0] > 0 for entry in entries.values())


def best_move(entries: dict[int, Entry], side: int) -> int:
    """Return the first of the moves that are best for this side."""
    return max(entries, key=lambda move: entries[move].rank(side))


def move_value(position: Position, move: int, entry: Entry) -> MoveValue:
    result = -entry.result if position.to_move else entry.result
    details = {} if entry.plies is None else {"plies": entry.plies}
    return MoveValue(position.numbered_moves()[move], float(result), RESULTS[result], details)


def perfect_play(table: Table, position: Position) -> Iterator[Position]:
    """Yield the position after each of the best moves. In a draw this may go on for ever."""
    while entries := entries_of_moves(table, position):
        position = position.after([best_move(entries, position.to_move)])
        yield position


def moves_in_doubt(table: Table, position: Position, entries: dict[int, Entry]) -> set[int]:
    """Return the moves whose entries may be wrong, since the table knows of no repetitions.

    The shortest win leads only through positions that are won sooner. So it stands, unless one of
    those would now draw. Nothing turns a draw into a win.
    """
    earlier = filter(None, map(table.entry, position.drawing_states.values()))
    soonest = {1: float("inf"), -1: float("inf")}
    for entry in earlier:
        if entry.plies is not None:
            soonest[entry.result] = min(soonest[entry.result], entry.plies)
    return {
        move
        for move, entry in entries.items()
        if entry.plies is not None and soonest[entry.result] < entry.plies - 1
    }


def is_settled(table: Table, position: Position, entries: dict[int, Entry]) -> bool:
    """Return whether the best move and its entry stand, whatever becomes of the moves in doubt."""
    side = position.to_move
    best = best_move(entries, side)
    in_doubt = moves_in_doubt(table, position, entries)
    is_lost = entries[best].rank(side)[0] < 0
    return not in_doubt or not (is_lost or best in in_doubt)
