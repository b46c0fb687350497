import gc
import os
from pathlib import Path

import pytest
from hypothesis import settings

# Set before Numba is imported, and inherited by every command that a test starts.
os.environ["NUMBA_BOUNDSCHECK"] = "1"
os.environ["SPIELBAUM_CACHE"] = str(Path(__file__).parents[1] / ".kernel_cache")
os.environ.setdefault("SPIELBAUM_DRAFT", "1")  # LLVM then takes a third of the time.
os.environ["SPIELBAUM_TRIAL"] = "0"  # `best` would hold a timed trial for each new game.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # Or each command would compile our source anew.
gc.set_threshold(100_000)  # Hundreds of compiled kernels make each full collection take seconds.

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.register_profile("fuzz", max_examples=3000, deadline=None, database=None)
settings.load_profile("seeded")

# The tests whose names begin like this get machine code that is optimised as a user's is.
_OPTIMISED = (
    # These compare machine code with plain Python, or with what earlier releases have found.
    "tests/native/",
    "tests/games/test_morpion.py",
    "tests/games/test_one_meaning.py",
    "tests/games/test_plain_form.py::test_a_first_attempt",
    "tests/games/test_two_player_rules.py",
    "tests/tools/test_bench.py",
    # These do so too, or spend far longer in their kernels than in compiling them.
    "tests/games/test_user_games.py::test_four_guesses",
    "tests/graphs/test_foxhens.py",
    "tests/nnue/",
    # The optimiser could move the loads and stores of these threads.
    "tests/searches/test_players.py::test_of_two_threads",
    "tests/searches/test_players.py::test_threads_that_share_a_tree",
)
_optimised_kernels = {}


@pytest.fixture(autouse=True)
def _private_folders(tmp_path, monkeypatch):
    monkeypatch.setenv("SPIELBAUM_DATA", str(tmp_path / "data"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def _optimised_where_it_matters(request, monkeypatch):
    if request.node.nodeid.startswith(_OPTIMISED):
        monkeypatch.delenv("SPIELBAUM_DRAFT")
        monkeypatch.setattr("spielbaum.native.binding._loaded", _optimised_kernels)


@pytest.fixture(autouse=True)
def _nothing_announced(monkeypatch):
    """A process gives each notice once, but a test must not depend on those before it."""
    monkeypatch.setattr("spielbaum.native.notice._announced", set())


_NO_PUBLISHED_GAMES = "the published games are absent"


@pytest.fixture(scope="session")
def published(pytestconfig):
    """Return the folder of other people's games, which are not ours to distribute."""
    if named := os.environ.get("SPIELBAUM_PUBLISHED"):
        return pytestconfig.invocation_params.dir / named  # If it is missing, the tests fail.
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip(_NO_PUBLISHED_GAMES)
    return folder


def pytest_terminal_summary(terminalreporter):
    skipped = terminalreporter.stats.get("skipped", [])
    if count := sum(_NO_PUBLISHED_GAMES in str(report.longrepr) for report in skipped):
        terminalreporter.write_sep(
            "!", f"{count} tests of published games did not run", yellow=True
        )
        terminalreporter.write_line("Put them in ../shared/data, or set SPIELBAUM_PUBLISHED.")
