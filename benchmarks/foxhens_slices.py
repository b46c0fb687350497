"""Solve the same slices of Fox and Hens as the C++ baseline, and compare the answers and the speed.

Both run on one thread. A set counts whether it is solved itself, or as the mirror image of another.
"""

import argparse
import os
import random
import subprocess
import tempfile
import time
from pathlib import Path

from harness import print_rates

from spielbaum import catalog
from spielbaum.games.foxhens.board import BOARD, NAMES, members
from spielbaum.games.foxhens.rules import FOXES, HENS, mirror
from spielbaum.native import StopFlag, bind
from spielbaum.searches.foxhens.attempt import Attempt
from spielbaum.searches.foxhens.bits_file import BitsFile
from spielbaum.searches.foxhens.packed import hens_succeed
from spielbaum.searches.foxhens.slices import Slice, reachable, sets_in
from spielbaum.searches.foxhens.table import SliceTable

RULES = catalog.game("foxhens").rules
NUMBERS = {point: number for number, point in enumerate(NAMES)}
Query = tuple[int, list[int]]


def random_queries(slices: list[Slice], count: int) -> list[Query]:
    """Return hens and foxes. Each slice comes as often as it has sets."""
    queries = []
    for part in slices:
        share = count * part.size // sets_in(slices) + 1
        for each in map(int, random.choices(part.sets(), k=share)):
            hens = random.choice([each, mirror(each)])
            queries.append((hens, random.sample(members(BOARD & ~hens), 2)))
    return queries


def ours(slices: list[Slice], queries: list[Query]) -> tuple[list[bool], float]:
    """Return the answers, and the seconds that it took to solve the slices and to write them."""
    Attempt(RULES, [], draws_succeed=False).run(StopFlag(), 1, print)  # This compiles.
    file = BitsFile(None)
    began = time.perf_counter()
    attempt = Attempt(RULES, slices, draws_succeed=False)
    attempt.run(StopFlag(), 1, lambda part, packed: file.append(HENS, part, packed))
    seconds = time.perf_counter() - began
    bits = SliceTable(RULES, file, is_exact=False).bits[HENS]
    look_up = bind(hens_succeed, RULES).compiled(bits, 0, 0)
    return [look_up(bits, hens, 1 << one | 1 << other) for hens, (one, other) in queries], seconds


def baselines(program: str, slices: list[Slice], queries: list[Query]) -> tuple[list[bool], float]:
    lines = (
        f"{sum(1 << NUMBERS[at] for at in members(hens))} {NUMBERS[one]} {NUMBERS[other]} {FOXES}\n"
        for hens, (one, other) in queries
    )
    given = "".join(lines).encode()
    with tempfile.TemporaryDirectory() as folder:
        listing = Path(folder, "slices.txt")
        listing.write_text(" ".join(map(str, slices)))
        began = time.perf_counter()
        one_thread = os.environ | {"OMP_NUM_THREADS": "1"}
        done = subprocess.run(
            [program, listing], input=given, env=one_thread, capture_output=True, check=True
        )
    return [each == b"1" for each in done.stdout.split()], time.perf_counter() - began


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("baseline", help="the compiled program")
    parser.add_argument("--after", default="0123333", help="solve all that can follow this slice")
    parser.add_argument("--queries", type=int, default=100_000)
    options = parser.parse_args()
    listed = sorted(reachable(Slice.named(options.after), lambda each: each.hens >= 9))
    asked = random_queries(listed, options.queries)
    our_answers, our_seconds = ours(listed, asked)
    their_answers, their_seconds = baselines(options.baseline, listed, asked)
    sets = sets_in(listed)
    rates = {"Spielbaum": sets / our_seconds, "baseline": sets / their_seconds}
    print_rates(f"{sets:,} sets in {len(listed):,} slices", rates)
    differences = sum(a != b for a, b in zip(our_answers, their_answers, strict=True))
    print(f"{differences} of {len(asked):,} answers differ. {sum(our_answers):,} of ours are wins.")
