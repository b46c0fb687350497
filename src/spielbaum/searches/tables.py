"""Which kind of table a game has, and what makes it.

Few commands need the slices of Fox and Hens, so those are imported only when they are.
"""

from collections.abc import Collection
from pathlib import Path

from spielbaum.core.game import Game, Position
from spielbaum.games.foxhens.game import FoxHensGame
from spielbaum.searches.graph.files import TableFolder
from spielbaum.searches.graph.solver import GraphSolver


def table_folder(path: Path, game: Game) -> TableFolder:
    """Return the folder that reads this game's tables."""
    if not isinstance(game, FoxHensGame):
        return TableFolder(path, game)
    from spielbaum.searches.foxhens.table import SliceFolder

    return SliceFolder(path, game)


def table_solver(
    root: Position,
    memory: int,
    threads: int,
    *,
    seed: int,
    folder: Path | None,
    drawn: Collection[int],
) -> GraphSolver:
    """Return the solver that gets furthest from this position."""
    if isinstance(root.game, FoxHensGame):
        from spielbaum.searches.foxhens.analysis import SliceGraphSolver
        from spielbaum.searches.foxhens.table import can_be_sliced

        if can_be_sliced(root.game.rules, root.state()):
            return SliceGraphSolver(root, memory, threads, seed, folder)
    return GraphSolver(root, memory, threads, drawn)
