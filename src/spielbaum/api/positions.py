"""Games, positions and their files."""

from collections.abc import Iterable
from pathlib import Path

from spielbaum import catalog
from spielbaum.core.game import Game, Position
from spielbaum.core.traits import TWO_SIDES
from spielbaum.core.view import View
from spielbaum.formats import game_files
from spielbaum.formats.notations import read_setup
from spielbaum.formats.record import HUMAN, GameRecord
from spielbaum.formats.verdict import Verdict, read_legal, verify_record
from spielbaum.native import working_on
from spielbaum.parallel.threads import supervise
from spielbaum.support.errors import GameError, InputError
from spielbaum.support.files import FileName
from spielbaum.support.options import COUNT, Number, require
from spielbaum.tools import check as checking
from spielbaum.tools.perft import Counter
from spielbaum.tools.player_check import check_player

GameName = catalog.Spec | Game


def start(
    game: GameName,
    position: str | None = None,
    moves: str | Iterable[str] = (),
    *,
    notation: str | None = None,
) -> Position:
    """Return a game's first position, or the one that a text describes, after any `moves`.

    Other programs' notations are told by their form, unless `notation` names one.
    """
    return read_setup(catalog.game(game), position, moves, notation).with_notice_logged()


def as_position(where: GameName | Position) -> Position:
    return where if isinstance(where, Position) else start(where)


def load(file: FileName, game: GameName | None = None) -> Position:
    """Return the last position of the game in a file of any format. It must be legal.

    Of a running game that a person is playing, it gives only what that person may know.
    """
    return _as_far_as_known(*read_legal(Path(file), catalog.game(game) if game else None))


def _as_far_as_known(position: Position, record: GameRecord) -> Position:
    people = [side for side, name in enumerate(record.notes.get("players", ())) if name == HUMAN]
    return position.seen_by(people[0] if len(people) == 1 else None) if people else position


def save(position: Position, file: FileName) -> None:
    """Write the game that led to a position, in the format that the file's ending names."""
    if isinstance(position, View):
        raise InputError("This is only one side's view of a game, so it cannot be saved.")
    game_files.save(Path(file), GameRecord.of(position))


def verify(file: FileName, game: GameName | None = None) -> Verdict:
    """Replay a file's game by the plain rules: its own, or those of `game`."""
    record = game_files.read(Path(file), catalog.game(game) if game else None)
    return verify_record(record).for_an_onlooker()


def convert(file: FileName, out: FileName, game: GameName | None = None) -> Position:
    """Write a file's legal game in another format, with all the notes that it can hold."""
    position, record = read_legal(Path(file), catalog.game(game) if game else None)
    game_files.save(Path(out), record)
    return _as_far_as_known(position, record)


def perft(
    game: GameName | Position, depth: int, *, distinct: bool = False, symmetry: bool = False
) -> list[int]:
    """Count the move sequences of each length up to `depth`, or the positions that they reach."""
    root = as_position(game)
    rules = root.game.rules
    needed = "canonical_key" if symmetry else "key" if distinct else "moves"
    if not rules.defines(needed):
        raise InputError(f"{root.game.name} has no {needed} method, which this count needs.")
    depth = require("depth", depth, Number(1, 100))
    counts: list[int] = []
    with working_on(root.game):
        counter = Counter(root, depth, distinct or symmetry, symmetry)
        if supervise([lambda: counts.extend(counter.count())], 1, counter.stop.set):
            raise KeyboardInterrupt
    return counts


def check(
    game: GameName,
    *,
    table: FileName | None = None,
    positions: int | None = None,
    player: catalog.Spec | None = None,
) -> checking.Report:
    """Test a game's code against the protocol, in plain Python and compiled.

    With the folder `table`, test so many `positions` of that table by the plain rules instead.
    With a `player` of your own, test that on the game. One that is named alone plays tic-tac-toe.
    """
    if table is None and positions is not None:
        raise InputError("positions is for the test of a table, so name its folder.")
    most = require("positions", positions, COUNT) or checking.TABLE_POSITIONS
    if table is not None and player is not None:
        raise InputError("Test either a table or a player.")
    try:
        if player is None and table is None and catalog.is_only_a_player(game):
            game, player = "tictactoe", game
        chosen = catalog.game(game)
        if player is not None:
            return check_player(catalog.player(player, chosen), chosen)
        if table is None:
            return checking.check(chosen)
        catalog.require(TWO_SIDES, chosen)
        return checking.check_table(chosen, Path(table), most)
    except GameError as error:
        return checking.Report(valid=False, reason=str(error))
