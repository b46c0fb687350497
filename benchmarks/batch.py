"""Compare `sb.batch` with pgx at Connect Four: `python -m benchmarks.batch PYTHON_WITH_PGX`.

Both replay the same random actions, give observations and legal actions at each step, and begin a
game again when it ends. Each figure is the best of three passes.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

import spielbaum as sb
from benchmarks.harness import print_rates, seconds_of

ROOT = Path(__file__).parents[1]
GAMES = {
    "examples/connect4.py": ROOT / "examples" / "connect4.py",
    "in the plain form": ROOT / "tests" / "games" / "first_attempts" / "connect_four.py",
}
STEPS = 2**19  # In a pass.


def random_actions(size: int) -> tuple[np.ndarray, int]:
    """Return each step's actions, and how many games they end."""
    batch = sb.batch(str(GAMES["examples/connect4.py"]), size)
    rng = np.random.default_rng()
    actions = []
    ended = 0
    for _ in range(STEPS // size):
        actions.append((batch.legal * (1 + rng.random(batch.legal.shape))).argmax(axis=1))
        ended += int(batch.step(actions[-1])[1].sum())
    return np.array(actions), ended


def our_rate(game: Path, actions: np.ndarray) -> float:
    batch = sb.batch(str(game), actions.shape[1])

    def replay() -> None:
        batch.reset()
        for row in actions:
            batch.step(row)

    return actions.size / min(seconds_of(replay) for _ in range(3))


def pgx_rate(python: str, actions: np.ndarray, ended: int) -> float:
    with tempfile.TemporaryDirectory() as folder:
        np.save(file := Path(folder, "actions.npy"), actions)
        command = [python, str(Path(__file__).with_name("pgx_connect4.py")), str(file)]
        count, rate = subprocess.run(command, capture_output=True, check=True).stdout.split()
    assert int(count) == ended, "They have played different games."
    return float(rate)


if __name__ == "__main__":
    for size in (256, 1024, 8192):
        actions, ended = random_actions(size)
        rates = {name: our_rate(game, actions) for name, game in GAMES.items()}
        rates["pgx"] = pgx_rate(sys.argv[1], actions, ended)
        print_rates(f"Steps, with {size:,} games at once", rates)
