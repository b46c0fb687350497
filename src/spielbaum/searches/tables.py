"""Which kind of table a game has."""

from pathlib import Path

from spielbaum.core.game import Game
from spielbaum.games.foxhens.game import FoxHensGame
from spielbaum.searches.graph.files import TableFolder


def table_folder(path: Path, game: Game) -> TableFolder:
    """Return the folder that reads this game's tables."""
    if not isinstance(game, FoxHensGame):
        return TableFolder(path, game)
    from spielbaum.searches.foxhens.table import SliceFolder  # Few commands need its tables.

    return SliceFolder(path, game)
