"""Compare schedules by replaying a log from `log_grids.py`, which takes no new search.

    replay.py cross.jsonl --seconds 20 --patience 2 4 12 --bar 0 0.5
    replay.py any.jsonl --seconds 10 --resumable --patience 0.5 1 2 --penalty 4 8

A replayed search draws its new grids from the log. It cannot beat the log's best game, so keep
`--seconds` far below the log's own time. An interval comes from drawing the log anew, with
replacement, and is that of the difference from the first schedule.
"""

import argparse
import bisect
import heapq
import itertools
import json
import math
import random
import statistics
from pathlib import Path
from typing import NamedTuple


class Schedule(NamedTuple):
    patience: float  # Millions of steps without a gain that end scouting.
    bar: float  # A grid is poor if it is below this share of the earlier grids' results.
    haste: float  # A poor grid gets only this share of the patience.
    focus: float  # Seconds of polishing for each second of scouting.
    penalty: float  # A family loses so many lines of priority as its idle turns double.


class Growth(NamedTuple):
    """A grid's gains on one clock of seconds, through scouting and polishing."""

    times: list[float]
    lengths: list[int]
    scouting_gains: int

    def follow(self, now: float, gains: int, patience: float) -> tuple[float, int]:
        """Return the time and the number of gains at which a turn from here stalls."""
        while gains < len(self.times) and self.times[gains] - now <= patience:
            now = self.times[gains]
            gains += 1
        return now + patience, gains


class Log(NamedTuple):
    grids: list[Growth]
    million_steps: float  # The seconds for so many steps of scouting.
    idle_turn: float  # The seconds for a turn of polishing that gains nothing.
    is_resumable: bool  # Whether polishing would find the gains that scouting has left.


def read(path: Path, is_resumable: bool) -> Log:
    rows = [json.loads(row)["stages"] for row in path.read_text().splitlines()]
    scouting = [stages[0] for stages in rows]
    polishing = [stage for stages in rows for stage in stages[1:]]
    rates = [
        sum(stage["seconds"] for stage in kind) / sum(stage["steps"] for stage in kind)
        for kind in (scouting, polishing)
    ]
    grids = []
    for stages in rows:
        gains = [(steps * rates[0], len(lines)) for steps, lines in stages[0]["gains"]]
        now = gains[-1][0]
        for stage in stages[1:]:
            gains += [(now + steps * rates[1], len(lines)) for steps, lines in stage["gains"]]
            now += stage["steps"] * rates[1]
        grids.append(Growth(*map(list, zip(*gains, strict=True)), len(stages[0]["gains"])))
    idle_steps = statistics.fmean(stage["steps"] for stage in polishing if not stage["gains"])
    return Log(grids, 1e6 * rates[0], idle_steps * rates[1], is_resumable)


def scout(grid: Growth, patience: float, bar: int, haste: float) -> tuple[float, int]:
    """Return the time and the number of gains at which scouting gives a grid up."""
    for gains in range(1, grid.scouting_gains + 1):
        end = grid.times[gains - 1] + patience * (haste if grid.lengths[gains - 1] < bar else 1)
        if gains == grid.scouting_gains or grid.times[gains] > end:
            break
    return end, gains


def search(log: Log, schedule: Schedule, seconds: float, rng: random.Random) -> int:
    """Return the best length that one replayed search reaches."""
    pool: list[tuple[float, int, float, int, Growth]] = []
    results: list[int] = []
    best = 0
    credit = 0.0
    while seconds > 0:
        if credit <= 0:
            grid = rng.choice(log.grids)
            bar = results[int(schedule.bar * len(results))] if results and schedule.bar else 0
            end, gains = scout(grid, schedule.patience * log.million_steps, bar, schedule.haste)
            bisect.insort(results, grid.lengths[gains - 1])
            began, idle = 0.0, 0
            credit += schedule.focus * end
            now = grid.times[gains - 1]
            if gains < grid.scouting_gains and not log.is_resumable:
                grid = Growth(grid.times[:gains], grid.lengths[:gains], gains)
        else:
            _, idle, began, before, grid = heapq.heappop(pool)
            end, gains = grid.follow(began, before, log.idle_turn)
            idle = 0 if gains > before else idle + 1
            credit -= end - began
            now = end
        in_time = min(gains, bisect.bisect(grid.times, began + seconds))
        best = max(best, grid.lengths[in_time - 1] if in_time else 0)
        seconds -= end - began
        priority = grid.lengths[gains - 1] - schedule.penalty * math.log2(1 + idle)
        heapq.heappush(pool, (-priority, idle, now, gains, grid))
    return best


def mean_scores(log: Log, schedule: Schedule, given: argparse.Namespace) -> list[float]:
    """Return a mean score for each log that is drawn. All schedules meet the same grids."""
    means = []
    for seed in range(given.logs):
        drawn = log._replace(grids=random.Random(seed).choices(log.grids, k=len(log.grids)))
        rngs = (random.Random(f"{seed} {index}") for index in range(given.searches))
        means.append(statistics.fmean(search(drawn, schedule, given.seconds, rng) for rng in rngs))
    return means


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("log", type=Path)
    parser.add_argument("--seconds", type=float, required=True, help="of one search")
    parser.add_argument("--resumable", action="store_true", help="if lend did the scouting")
    parser.add_argument("--logs", type=int, default=20, help="how often to draw the log anew")
    parser.add_argument("--searches", type=int, default=20, help="on each of those logs")
    for name, usual in Schedule(4, 0, 0.25, 1, 4)._asdict().items():
        parser.add_argument(f"--{name}", type=float, nargs="+", default=[usual])
    given = parser.parse_args()
    log = read(given.log, given.resumable)
    first = None
    for values in itertools.product(*(getattr(given, name) for name in Schedule._fields)):
        means = mean_scores(log, Schedule(*values), given)
        first = first or means
        leads = [ours - theirs for ours, theirs in zip(means, first, strict=True)]
        lead = f"{statistics.fmean(leads):+.2f} ± {2 * statistics.stdev(leads):.2f}"
        print(f"{Schedule(*values)!s:<80}{statistics.fmean(means):.2f}  {lead}")


if __name__ == "__main__":
    main()
