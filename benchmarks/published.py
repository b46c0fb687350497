"""Measure a published site in fresh browsers: its size, its first visit and its kernels' speed.

usage: python benchmarks/published.py [BROWSER…]
"""

import functools
import statistics
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

from harness import median_in_turns

import spielbaum as sb
from spielbaum.tools import bench

ROOT = Path(__file__).resolve().parents[1]
sys.path.append(str(ROOT))
from tests.site.hosting import BROWSERS, ask, hosting, measure_in_pyodide, new_browser  # noqa: E402

CONNECT4 = str(ROOT / "examples" / "connect4.py")
VISITS = 3
ROUNDS = 5
SETTLING_SECONDS = 3  # A browser that has just been started is busy with itself.
WORK = (
    ("morpion", "nrpa:nodes=50000"),
    ("morpion", "rebuild:nodes=3000000"),
    (CONNECT4, "mcts:nodes=300000"),
    (CONNECT4, "alphabeta:nodes=4000000"),
    ("meta", "mcts:net=shipped,nodes=150000"),
)


def first_visit(browser: str, url: str) -> tuple[float, ...]:
    """Return the seconds from following a link until the board, a move and the network's reply."""
    with new_browser(browser, url) as tab:
        time.sleep(SETTLING_SECONDS)
        tab.load(f"{url}#/new?game=meta")
        shown = tab.until("all('svg.picture')[0] && performance.now()")
        tab.play("B2B2")
        moved = tab.until("all('.table[data-length=\"1\"]')[0] && performance.now()")
        view = ask(tab, "GET", "/games/" + tab.evaluate("location.hash.split('/')[2]"))
        seats = {"revision": view["revision"], "seats": ["human", "level4"]}
        view = ask(tab, "PUT", f"/games/{view['id']}/seats", seats)
        view = ask(tab, "POST", f"/games/{view['id']}/reply", {"revision": view["revision"]})
        assert view["length"] == 2
        replied = tab.evaluate("performance.now()")
    return shown / 1000, moved / 1000, replied / 1000


def native_rate(game: str, search: str) -> float:
    measure = bench.measure_search if game == "morpion" else bench.measure_player
    return measure(game, search).per_second


def rate_in(tab: Any, game: str, search: str) -> float:
    found = measure_in_pyodide(tab, Path(game).name, search)
    return found["nodes"] / found["seconds"]


def compare_kernels(browser: str, url: str) -> None:
    with new_browser(browser, url) as tab:
        for game, search in WORK:
            rivals = {
                "site": functools.partial(rate_in, tab, game, search),
                "native": functools.partial(native_rate, game, search),
            }
            site, native = median_in_turns(rivals, ROUNDS).values()
            work = f"{Path(game).name} {search}"
            print(f"{browser}: {site:>12,.0f} a second, {site / native:.2f}× native  {work}")


def main(browsers: list[str]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        small = sb.publish("meta", CONNECT4, out=Path(folder, "small"))
        print(f"Meta and Connect Four take {small.bytes / 10**6:.1f} MB.")
        with hosting(small.saved) as (url, _):
            for browser in browsers:
                visits = [first_visit(browser, url) for _ in range(VISITS)]
                medians = map(statistics.median, zip(*visits, strict=True))
                for what, seconds in zip(("board", "move", "reply"), medians, strict=True):
                    print(f"{browser}: {seconds:.2f} s until the {what}")
        whole = sb.publish("meta", CONNECT4, "morpion:variant=5T", out=Path(folder, "whole"))
        with hosting(whole.saved) as (url, _):
            for browser in browsers:
                compare_kernels(browser, url)


if __name__ == "__main__":
    main(sys.argv[1:] or list(BROWSERS))
