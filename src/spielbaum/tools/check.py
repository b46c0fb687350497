"""`check`: test a game against the protocol, first in plain Python and then compiled."""

from dataclasses import dataclass
from pathlib import Path

from spielbaum.core.game import Game
from spielbaum.core.traits import Traits
from spielbaum.games.user.audit import Audit, require_every_move_drawn
from spielbaum.games.user.examiner import Examiner
from spielbaum.games.user.information import require_visible_moves
from spielbaum.games.user.inspection import Inspection
from spielbaum.games.user.plain_rules import UnguardedRules
from spielbaum.native import working_on
from spielbaum.searches.tables import table_folder
from spielbaum.support.errors import GameError
from spielbaum.support.seeds import choose_seed
from spielbaum.tools.comparison import Comparison
from spielbaum.tools.remarks import remarks_on
from spielbaum.tools.slow_lines import slowest_lines
from spielbaum.tools.table_check import TableCheck

POSITIONS = 1500
TABLE_POSITIONS = 20_000
_AUDITED_POSITIONS = 10_000
_SECONDS = 5.0  # After this long, a slow game has had enough of either.


@dataclass(frozen=True)
class Report:
    """What `check` has found."""

    valid: bool
    reason: str | None = None
    kind: str | None = None
    """This is `table`, `player`, or a game's kind, such as `puzzle` or `two-player game`."""
    games: int = 0
    positions: int = 0
    remarks: tuple[str, ...] = ()
    compiles: bool = False
    """If it is false, the game runs as plain Python, and the remarks say why."""


def check(game: Game) -> Report:
    """Test a game, and raise a `GameError` at the first mistake."""
    examiner = Examiner(getattr(game.rules, "unguarded", game.rules), str(game))
    inspection = Inspection(examiner)
    random_games = inspection.play_games(POSITIONS, _SECONDS)
    lines = [each.moves for each in random_games + inspection.play_extremes(POSITIONS // 10)]
    audit = Audit(examiner, _AUDITED_POSITIONS, _SECONDS / 2)
    audit.run([game.rules.start()])
    if "random_move" in examiner.defined:
        require_every_move_drawn(examiner, lines[0])
    if "view" in examiner.defined:
        require_visible_moves(examiner, lines, _SECONDS / 5)
    comparison = Comparison(game)
    with working_on(game):
        for line in lines:
            if found := comparison.first_difference(game.rules.start(), line):
                raise GameError(
                    f"{game}: compiled and plain Python disagree on `{found.member}` after "
                    f"{found.moves} moves. Global values are fixed when they are compiled, and "
                    "chance must come from `rng`."
                )
    remarks = list(remarks_on(examiner, random_games, audit.unkeyed))
    if isinstance(examiner.rules, UnguardedRules):
        remarks += slowest_lines(examiner.rules, examiner.rules.files)
    if obstacles := comparison.obstacles():
        remarks += ["It runs as plain Python, because these do not compile:", *obstacles]
    kind = _kind_of(game.traits)
    positions = sum(len(line) + 1 for line in lines)
    return Report(True, None, kind, len(lines), positions, tuple(remarks), not obstacles)


def _kind_of(traits: Traits) -> str:
    kind = {1: "puzzle", 2: "two-player game"}.get(traits.side_count)
    extras = {"chance": traits.has_chance, "hidden information": traits.has_hidden_information}
    present = " and ".join(name for name, is_present in extras.items() if is_present)
    return (kind or f"{traits.side_count}-player game") + (present and f" with {present}")


def check_table(game: Game, folder: Path, most: int) -> Report:
    """Test a stored table in all its positions, or in `most` of them if it has more."""
    table, root = table_folder(folder, game).read()
    found = TableCheck(table, root).run(most, choose_seed(None))
    if found.fault:
        return Report(False, found.fault, "table", positions=found.positions)
    if found.is_complete:
        extent = f"in all {found.positions:,} positions that can be reached"
    else:
        extent = f"in a sample of {found.positions:,} positions. It holds {table.positions:,}"
    remark = f"The table agrees with the plain rules {extent}."
    return Report(True, None, "table", positions=found.positions, remarks=(remark,))
