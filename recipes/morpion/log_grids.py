"""Log how new grids of Morpion 5T grow, for `replay.py`. Each begins from nothing but its seed.

    log_grids.py cross.jsonl --first 1 --minutes 8
    log_grids.py any.jsonl --first 1 --minutes 3 --start any

A row of the log has a grid's seed and its stages: scouting, and for a good grid some turns of
polishing. A stage has its steps, its seconds of CPU time, and the steps and lines of each gain.
"""

import argparse
import itertools
import json
import time
from pathlib import Path
from typing import Any

import numpy as np

import spielbaum as sb
from spielbaum.native import StopFlag, new_rng
from spielbaum.searches.budget import UNLIMITED
from spielbaum.searches.morpion.lend.annealer import Annealer
from spielbaum.searches.morpion.lend.phases import TurnSettings, default_settings
from spielbaum.searches.morpion.lend.searcher import NO_MOVES
from spielbaum.searches.morpion.rebuild.method import Rebuild
from spielbaum.searches.puzzle.context import Context, best_game, new_context

# Scouting is more patient here than any schedule that is to be replayed.
REBUILD_PATIENCE = 12_000_000
LEND_PATIENCE = 40
WORTH_POLISHING = {"cross": 156, "any": 172}
IDLE_TURNS = 3
Stage = dict[str, Any]


def stage_of(context: Context, began: float, gains: list[tuple[int, list[int]]]) -> Stage:
    steps = int(context.counters.playouts)
    context.counters.playouts = 0
    return {"steps": steps, "seconds": time.process_time() - began, "gains": gains}


def restart_of_rebuild(game: Any, context: Context) -> Stage:
    searcher = Rebuild(patience=UNLIMITED).searcher(game, context)
    searcher.restart()
    counters = context.counters
    began = time.process_time()
    gains: list[tuple[int, list[int]]] = []
    while counters.playouts < counters.budget:
        before = counters.best_score
        searcher.advance(StopFlag())
        if counters.best_score > before:
            gains.append((int(counters.playouts), list(best_game(context).line)))
            counters.budget = counters.playouts + REBUILD_PATIENCE
    counters.budget = UNLIMITED
    return stage_of(context, began, gains)


def turn_of_lend(annealer: Annealer, context: Context, settings: TurnSettings, best: Any) -> Stage:
    annealer.begin(settings, best, best)
    began = time.process_time()
    gains: list[tuple[int, list[int]]] = []
    has_ended = False
    while not has_ended:
        before = len(annealer.best)
        has_ended = annealer.advance(StopFlag())
        if len(annealer.best) > before:
            gains.append((int(context.counters.playouts), annealer.best.tolist()))
    return stage_of(context, began, gains)


def grow(root: sb.Position, start: str, seed: int) -> list[Stage]:
    game: Any = root.game.rules
    context = new_context(game, root.state(), new_rng(seed))
    annealer = Annealer(game, context)
    annealer.compile()
    scouting, polishing = default_settings(start == "any")
    if start == "any":
        patient = scouting._replace(patience=LEND_PATIENCE)
        stages = [turn_of_lend(annealer, context, patient, NO_MOVES)]
    else:
        stages = [restart_of_rebuild(game, context)]
    best = np.array(stages[0]["gains"][-1][1])
    idle = 0
    while len(best) >= WORTH_POLISHING[start] and idle < IDLE_TURNS:
        stages.append(turn_of_lend(annealer, context, polishing._replace(retile=0), best))
        idle = 0 if stages[-1]["gains"] else idle + 1
        best = annealer.best.copy()
    if not root.after(best).over:
        raise AssertionError(f"The game of seed {seed} is not finished.")
    return stages


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("log", type=Path, help="the file to append to")
    parser.add_argument("--start", choices=list(WORTH_POLISHING), default="cross")
    parser.add_argument("--first", type=int, required=True, help="the first seed")
    parser.add_argument("--minutes", type=float, required=True, help="of CPU time")
    given = parser.parse_args()
    root = sb.start("morpion:start=any" if given.start == "any" else "morpion")
    with given.log.open("a") as log:
        for seed in itertools.count(given.first):
            row = {"seed": seed, "stages": grow(root, given.start, seed)}
            print(json.dumps(row), file=log, flush=True)
            if time.process_time() > 60 * given.minutes:
                break


if __name__ == "__main__":
    main()
