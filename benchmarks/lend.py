"""Compare the steps a second of `lend` and our C++ baseline, on 5T and one thread, in CPU time.

Retiling is off, since it takes time but no steps.
"""

import argparse
import tempfile
import time
from pathlib import Path

from harness import median_in_turns, print_rates, rate_of

import spielbaum as sb
from spielbaum.support.seeds import choose_seed

OUR_175 = Path(__file__).parents[1] / "docs/games/5T-175.spiel"
RATE = r"(\d+) steps a second"


def our_rate(game: str, start_from: Path | None = None, steps: int = 40_000_000) -> float:
    began = time.process_time()
    sb.search(game, f"lend:nodes={steps},retile=0", threads=1, start_from=start_from)
    return steps / (time.process_time() - began)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--baseline", required=True, help="the command that starts the baseline")
    baseline = f"{parser.parse_args().baseline} 5T 2"
    our_rate("morpion", steps=1)
    free = {
        "spielbaum": lambda: our_rate("morpion:start=any"),
        "baseline": lambda: rate_of(f"{baseline} {choose_seed(None)}", RATE),
    }
    print_rates("From any 36 dots", median_in_turns(free, rounds=3))
    with tempfile.TemporaryDirectory() as folder:
        drawing = Path(folder, "175.lines")
        sb.convert(OUR_175, drawing)
        polishing = {
            "spielbaum": lambda: our_rate("morpion", OUR_175),
            "baseline": lambda: rate_of(f"{baseline} {choose_seed(None)} {drawing}", RATE),
        }
        print_rates("Polishing our 175", median_in_turns(polishing, rounds=3))


if __name__ == "__main__":
    main()
