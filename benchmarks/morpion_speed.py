"""Compare playouts a second on 5T with our C++ baseline and morpion-lpp."""

import argparse

from harness import median_in_turns, print_rates, rate_of

import spielbaum as sb

NRPA = "nrpa:level=2,dominated=keep,time=2s"  # Restarted again and again, as the baseline is.


def ours(method: str, runs: int, threads: int = 1) -> float:
    done = sb.search("morpion", method, runs=runs, threads=threads, seed=1).runs
    return threads * sum(run.playouts for run in done) / sum(run.seconds for run in done)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--baseline", required=True, help="the command that starts the baseline")
    parser.add_argument("--lpp", help="the command that starts morpion-lpp's nrpa")
    given = parser.parse_args()
    random = {
        "spielbaum": lambda: ours("random:playouts=500000", 1),
        "baseline": lambda: rate_of(f"{given.baseline} random 500000"),
    }
    nrpa = {
        "spielbaum": lambda: ours(NRPA, 1),
        "baseline": lambda: rate_of(f"{given.baseline} nrpa 2 20"),
    }
    if given.lpp:
        commands = [f"{given.lpp} -l 2 --standard 1 -s {seed}" for seed in range(1, 11)]
        pattern = r"\(([\d.]+) per second"
        nrpa["morpion-lpp"] = lambda: len(commands) / sum(1 / rate_of(c, pattern) for c in commands)
    threads = {
        "two threads": lambda: ours(NRPA, 2, threads=2),
        "one thread": lambda: ours(NRPA, 1),
    }
    print_rates("Random playouts", median_in_turns(random))
    print_rates("NRPA level 2", median_in_turns(nrpa))
    print_rates("NRPA level 2, a run on each thread", median_in_turns(threads))


if __name__ == "__main__":
    main()
