"""Measure what ten times the size costs each reader, picture and view, in CPU time and memory."""

import contextlib
import functools
import os
import random
import tempfile
import time
import tracemalloc
from collections import deque
from collections.abc import Callable, Iterator
from pathlib import Path

from fastapi.testclient import TestClient

import spielbaum as sb
from spielbaum import catalog
from spielbaum.formats.openings import read_openings
from spielbaum.games.morpion.board import STEPS, Line
from spielbaum.web.server import create_app

OUR_175 = Path(__file__).resolve().parents[1] / "docs/games/5T-175.spiel"
USUAL = 500  # Moves, rows or points across.
Jobs = Iterator[tuple[str, Callable[[], object]]]


def long_morpion(count: int) -> sb.Position:
    """Return a game of this many moves, with lines of three, which never run out."""
    start = sb.start("morpion:variant=3T")
    board = start.game.begin().board
    moves = []
    waiting = deque(move.line for move in board.legal_moves())
    while len(moves) < count:
        move = board.move_along(waiting.popleft())
        if move and not board.fault(move):
            board.play(move)
            moves.append(str(move))
            waiting.extend(Line(way, *move.dot).shifted(-k) for way in STEPS for k in range(3))
    return start.play(moves)


def long_nested(count: int) -> sb.Position:
    position = sb.start("nested:levels=4")
    rng = random.Random(1)
    while len(position.history) < count and not position.over:
        position = position.play_legal(rng.choice(position.moves))
    return position


def files(size: int) -> Jobs:
    long = long_morpion(size)
    short = sb.load(OUR_175).rewound(size // 30)
    for ending in ("spiel", "psol", "msr", "json", "lines", "svg", "png"):
        path = f"{size}.{ending}"
        # Other programs' formats hold no lines of three.
        game = short if ending in ("psol", "msr", "json") else long
        yield f"Writing .{ending}", functools.partial(sb.save, game, path)
        yield f"Reading .{ending}", functools.partial(sb.load, path, game.game)
    width = size // 5 - 4
    far_apart = sb.start(f"morpion:start=XXXX{'/' * width}{'.' * width}XXXX")
    yield "A PNG of dots far apart", functools.partial(sb.save, far_apart, "far.png")
    book = Path(f"{size}.epd")
    book.write_text("startpos moves B2B2 B2A1\n9/9/9/9/4X4/9/9/9/9 o B2 hmvc 0;\n" * (size // 2))
    yield "Reading a book", functools.partial(read_openings, book, catalog.game("meta"))


def views(size: int, api: TestClient) -> Jobs:
    for game in (long_morpion(size), long_nested(size // 2)):
        request = {"game": str(game.game), "moves": " ".join(game.history)}
        path = "/api/v1/games/" + api.post("/api/v1/games", json=request).json()["id"]
        yield f"The view of {game.game.name}", lambda path=path: api.get(path).raise_for_status()


def cost_of(job: Callable[[], object]) -> tuple[float, int]:
    """Return the least of a few times, and the most that Python and NumPy have held at once."""
    times: list[float] = []
    while len(times) < 5 and sum(times) < 1:
        began = time.process_time()
        job()
        times.append(time.process_time() - began)
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return min(times), peak


def main() -> None:
    with TestClient(create_app("127.0.0.1"), base_url="http://127.0.0.1") as api:
        usual, large = ([*files(size), *views(size, api)] for size in (USUAL, 10 * USUAL))
        for (name, small_job), (_, large_job) in zip(usual, large, strict=True):
            small_time, small_peak = cost_of(small_job)
            large_time, large_peak = cost_of(large_job)
            times = f"{large_time:5.2f} s, {large_time / small_time:4.1f}×"
            memory = f"{large_peak / 2**20:5.1f} MB, {large_peak / small_peak:4.1f}×"
            print(f"{name:<26}{times}   {memory}", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        os.environ["SPIELBAUM_DATA"] = folder
        main()
