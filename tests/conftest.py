import gc
import os
from pathlib import Path

import pytest
from hypothesis import settings

# Set before Numba is imported, and inherited by every command that a test starts.
os.environ["NUMBA_BOUNDSCHECK"] = "1"
os.environ["SPIELBAUM_CACHE"] = str(Path(__file__).parents[1] / ".kernel_cache")
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # Or each command would compile our source anew.
gc.set_threshold(100_000)  # Hundreds of compiled kernels make each full collection take seconds.

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.register_profile("fuzz", max_examples=3000, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def _private_folders(tmp_path, monkeypatch):
    monkeypatch.setenv("SPIELBAUM_DATA", str(tmp_path / "data"))
    monkeypatch.chdir(tmp_path)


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
