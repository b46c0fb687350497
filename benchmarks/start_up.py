"""Compare how long commands take to start, with a warm cache, with an empty Python."""

import functools
import subprocess
import sys

from harness import median_in_turns, seconds_of

COMMANDS = (
    "-c pass",
    "-m spielbaum --help",
    "-m spielbaum search morpion --method nrpa:nodes=1",
)


def seconds(command: str) -> float:
    words = [sys.executable, *command.split()]
    return seconds_of(lambda: subprocess.run(words, capture_output=True, check=True))


if __name__ == "__main__":
    times = median_in_turns({command: functools.partial(seconds, command) for command in COMMANDS})
    for command, taken in times.items():
        print(f"{taken:5.2f} s  {taken / times[COMMANDS[0]]:5.1f}×  python {command}")
