"""What the benchmarks share. Rivals take turns, so that a busy spell falls on all of them alike."""

import re
import shlex
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Mapping
from typing import Any

import spielbaum as sb
from spielbaum.arena.match import MatchResult


def median_in_turns(rivals: Mapping[str, Callable[[], float]], rounds: int = 5) -> dict[str, float]:
    turns = [[measure() for measure in rivals.values()] for _ in range(rounds)]
    return dict(zip(rivals, map(statistics.median, zip(*turns, strict=True)), strict=True))


def rate_of(command: str, pattern: str = r"(\d+) per_s") -> float:
    """Run another program, and return the last rate that it prints."""
    done = subprocess.run(shlex.split(command), capture_output=True, text=True, check=True)
    return float(re.findall(pattern, done.stdout + done.stderr)[-1])


def seconds_of(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def print_rates(title: str, rates: Mapping[str, float]) -> None:
    """Print each rate, and how the first one, which is ours, compares with it."""
    print(title)
    ours = next(iter(rates.values()))
    for name, rate in rates.items():
        print(f"  {name:<28}{rate:>12,.0f} a second   ours is {ours / rate:.2f}×")


def match(game: str, a: str, b: str, games: int, **options: Any) -> MatchResult:
    """Play a match on fresh seeds, and leave no files behind."""
    with tempfile.TemporaryDirectory() as folder:
        return sb.match(game, a, b, games=games, out=folder, **options)


def show_score(result: MatchResult) -> str:
    """Return the first player's score in percent, with its 95% interval."""
    low, high = (100 / (1 + 10 ** (-elo / 400)) for elo in (result.elo_low, result.elo_high))
    return f"{100 * result.score:.0f} ({low:.0f}–{high:.0f})"
