"""Measure how fast the graph of Connect Four is solved in 15 bytes for each of its positions."""

import argparse
import resource
import time
from pathlib import Path

import spielbaum as sb
from spielbaum.native import StopFlag
from spielbaum.searches.graph.reading import entry_of
from spielbaum.searches.graph.solver import GraphSolver
from spielbaum.searches.graph.table import Table
from spielbaum.support.machine import thread_count

GAME = Path(__file__).parents[1] / "examples" / "connect4.py"
# The known numbers of legal positions, by width and height.
POSITIONS = {"5x4": 3_945_711, "5x5": 69_763_700, "6x4": 94_910_577}
BYTES_A_POSITION = 15


def peak_memory() -> int:
    return 1024 * resource.getrusage(resource.RUSAGE_SELF).ru_maxrss  # Linux counts in KB.


def measure(board: str, threads: int, before: int) -> None:
    root = sb.start(game_for(board))
    solver = GraphSolver(root, BYTES_A_POSITION * POSITIONS[board], threads)
    began = time.perf_counter()
    table = solver.solve(StopFlag(), seconds=3600)
    seconds = time.perf_counter() - began
    assert isinstance(table, Table), f"It has run out of {table}."
    assert table.positions == POSITIONS[board], f"It has found {table.positions:,} positions."
    print(
        f"{board}: {entry_of(table, root)}, {table.positions:,} positions in {seconds:.1f} s, "
        f"{table.positions / seconds:,.0f} a second, "
        f"and the peak memory grew by {(peak_memory() - before) / table.positions:.1f} bytes each",
        flush=True,
    )


def game_for(board: str) -> str:
    width, height = board.split("x")
    return f"{GAME}:width={width},height={height}"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("boards", nargs="+", choices=POSITIONS, help="width x height")
    parser.add_argument("--threads", type=int)
    options = parser.parse_args()
    boards = sorted(options.boards, key=POSITIONS.__getitem__)  # So that each sets a new peak.
    for board in boards:  # This compiles, and soon runs out of memory.
        GraphSolver(sb.start(game_for(board)), 2**20, 1).solve(StopFlag(), seconds=60)
    before = peak_memory()
    for board in boards:
        measure(board, thread_count(options.threads), before)
