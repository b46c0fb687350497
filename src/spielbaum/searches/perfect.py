"""The player `perfect`, which looks its moves up in a table."""

import dataclasses
import functools
import itertools
from dataclasses import dataclass
from pathlib import Path

from spielbaum.core.game import RULE_MEMBERS, Game, Position
from spielbaum.core.traits import ANY_PLAYERS
from spielbaum.native import StopFlag, working_on
from spielbaum.searches.best_search import best_search
from spielbaum.searches.graph.files import stored_checksum
from spielbaum.searches.graph.reading import (
    can_win,
    entries_of_moves,
    is_settled,
    move_value,
    moves_in_doubt,
    perfect_play,
)
from spielbaum.searches.graph.solver import SMALL, SMALL_MEMORY, GraphSolver
from spielbaum.searches.graph.table import Entry, Table
from spielbaum.searches.graph.table_engine import TableEngine
from spielbaum.searches.graph.value_player import ValueEngine, small_value_table
from spielbaum.searches.graph.value_table import ValueFolder, ValueTable
from spielbaum.searches.mcts.player import Mcts
from spielbaum.searches.player import (
    DEFAULT_SECONDS,
    Analysis,
    Engine,
    MoveValue,
    Player,
    SearchRequest,
    best_first,
    unproven,
)
from spielbaum.searches.tables import table_folder
from spielbaum.support.errors import InputError
from spielbaum.support.files import typed_path
from spielbaum.support.options import File, option

_MOST_SECONDS = 5.0  # Rules that are too slow for this get no table by themselves.
_LONGEST_LINE = 60
_LINE_OF_A_DRAW = 12


class _TableKind(File):
    def parse_typed(self, text: str) -> str:
        return str(typed_path(text))

    def digest(self, value: str | None) -> str | None:
        return value and stored_checksum(Path(value)).hex()[:16]

    def __str__(self) -> str:
        return "a folder"


@dataclass(frozen=True)
class Perfect(Player):
    """Perfect play from a table: the quickest win, or else a draw, or else the longest defence."""

    name = "perfect"
    needs = ANY_PLAYERS
    table: str | None = option(None, _TableKind(), "from `solve --table`; a small game needs none")

    def require_fit(self, game: Game) -> None:
        self._table_for(game)

    @property
    def travels(self) -> bool:
        return self.table is None

    def engine(self, game: Game, seed: int, threads: int = 1) -> Engine:
        table = self._table_for(game)
        if isinstance(table, ValueTable):
            return ValueEngine(table, lambda: Mcts().engine(game, seed, threads), seed)
        return _PerfectEngine(table, lambda: best_search(game).engine(game, seed, threads), seed)

    def _table_for(self, game: Game) -> Table | ValueTable:
        if self.table is not None:
            folder = Path(self.table)
            return _stored_table(game, _rules_of(game), folder, stored_checksum(folder))
        if table := small_table(game):
            return table
        raise InputError(
            f"{game} is too large to be solved in passing, which allows {SMALL:,} positions. "
            "Make a table with `spielbaum solve GAME --table DIR`, and name it: perfect:table=DIR."
        )


def small_table(game: Game) -> Table | ValueTable | None:
    """Return the table of a small game, which is worked out once in each process."""
    return _small_table(game, _rules_of(game)) if game.may_be_small else None


def _rules_of(game: Game) -> str:
    """Return text that changes with the rules, which in a notebook may read changing globals."""
    return str(game.digests((*RULE_MEMBERS, "key", "canonical_key")))


@functools.lru_cache(maxsize=16)
def _small_table(game: Game, _rules: str) -> Table | ValueTable | None:
    with working_on(game):
        if not game.traits.is_combinatorial:
            return small_value_table(game, _MOST_SECONDS)
        solver = GraphSolver(game.begin(), 2 * SMALL_MEMORY, 1)
        outcome = solver.solve_if_small(StopFlag(), _MOST_SECONDS)
    return outcome if isinstance(outcome, Table) else None


@functools.lru_cache(maxsize=16)
def _stored_table(game: Game, _rules: str, folder: Path, _checksum: bytes) -> Table | ValueTable:
    if not game.traits.is_combinatorial:
        return ValueFolder(folder, game).read_values()
    return table_folder(folder, game).read()[0]


class _PerfectEngine(TableEngine[Table]):
    """It plays by a table. A position that this lacks is solved if that is quick, or searched."""

    heeds_repetitions = True

    def answer(self, request: SearchRequest) -> Analysis:
        position = request.position
        table = self._table
        entries = self._ranked(table, position)
        unknown = [text for move, text in position.numbered_moves().items() if move not in entries]
        is_won = can_win(entries, position.to_move)
        if table.has_gaps and (not is_won or (unknown and request.thorough)):
            return self._searched(request, entries)
        in_doubt = moves_in_doubt(table, position, entries)
        suffices = entries and (
            not in_doubt if request.thorough else is_settled(table, position, entries)
        )
        if not suffices and (own := self._solved_on_the_spot(request)):
            table = own
            entries = self._ranked(table, position)
            in_doubt = set()
            unknown = []
        if not entries:
            return self._searched(request, entries)
        values = {move: move_value(position, move, entry) for move, entry in entries.items()}
        moves = tuple(unproven(each) if move in in_doubt else each for move, each in values.items())
        moves += tuple(MoveValue(each, None) for each in unknown)
        best, entry = next(iter(entries.items()))
        line = _line(table, position, best, entry) if request.thorough else (best,)
        return Analysis(position, moves, entry.plies or 0, len(moves), request.seconds, _line=line)

    def _searched(self, request: SearchRequest, entries: dict[int, Entry]) -> Analysis:
        """Return a search's answer, with the table's entries in the place of its estimates."""
        position = request.position
        known = [move_value(position, move, entry) for move, entry in entries.items()]
        by_text = {each.move: each for each in known}

        def corrected(found: Analysis) -> Analysis:
            moves = best_first(by_text.get(each.move, each) for each in found.moves)
            if known and known[0].result == "win":  # Any other win might go round in circles.
                moves = known[0], *(each for each in moves if each is not known[0])
            line = found._line if moves[0].move == found.best else ()
            return dataclasses.replace(found, moves=moves, _line=line) if known else found

        report = request.report
        found = self._search.think(
            position,
            request.limits._replace(seconds=None),  # The flag keeps the time.
            request.stop,
            thorough=request.thorough or 0 < len(known) < len(position.moves),
            report=report and (lambda each: report(corrected(each))),
        )
        return corrected(found)

    def _ranked(self, table: Table, position: Position) -> dict[int, Entry]:
        """Return the moves' entries from the best to the worst. Ties fall by chance."""
        entries = list(entries_of_moves(table, position).items())
        self._chance.shuffle(entries)
        side = position.to_move
        return dict(sorted(entries, key=lambda item: item[1].rank(side), reverse=True))

    def _solved_on_the_spot(self, request: SearchRequest) -> Table | None:
        """Return a table that allows for the game so far, if half of the time suffices."""
        position = request.position
        solver = GraphSolver(position, 2 * SMALL_MEMORY, 1, position.drawing_states)
        seconds = (request.limits.seconds or DEFAULT_SECONDS) / 2
        outcome = solver.solve_if_small(request.cancel, seconds)
        return outcome if isinstance(outcome, Table) else None


def _line(table: Table, position: Position, move: int, entry: Entry) -> tuple[int, ...]:
    """Return a move and the beginning of the perfect play that follows it."""
    length = _LONGEST_LINE if entry.result else _LINE_OF_A_DRAW
    later = itertools.islice(perfect_play(table, position.after([move])), length - 1)
    return move, *(each.numbers[-1] for each in later)
