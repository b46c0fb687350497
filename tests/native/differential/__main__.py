"""The long profile: `python -m tests.native.differential --first 0 --minutes 120`."""

import argparse
import collections
import gc
import itertools
import time
import traceback

from tests.native.differential.fuzzing import fuzz
from tests.native.differential.programs import program

parser = argparse.ArgumentParser(description="Compare random programs in CPython and compiled.")
parser.add_argument("--first", type=int, default=0, help="the first program's seed")
parser.add_argument("--programs", type=int, help="how many to try")
parser.add_argument("--minutes", type=float, default=120, help="of CPU time")
given = parser.parse_args()

gc.set_threshold(100_000)
outcomes = collections.Counter()
for seed in itertools.islice(itertools.count(given.first), given.programs):
    try:
        outcomes[fuzz(seed)] += 1
    except Exception:
        outcomes["FAILED"] += 1
        print(f"Seed {seed} has failed:\n{program(seed)}{traceback.format_exc(-3)}", flush=True)
    is_over = time.process_time() > 60 * given.minutes
    if is_over or outcomes.total() % 100 == 0:
        print(f"Up to seed {seed}, {time.process_time():.0f} s: {dict(outcomes)}", flush=True)
    if is_over:
        break
raise SystemExit("FAILED" in outcomes)
