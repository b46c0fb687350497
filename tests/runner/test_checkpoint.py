import os
import signal
import tarfile
from dataclasses import make_dataclass
from pathlib import Path

import pytest

import spielbaum as sb
from spielbaum import catalog
from spielbaum.native import record
from spielbaum.parallel import threads
from spielbaum.runner import checkpoint
from spielbaum.searches.puzzle.buffers import Buffered
from spielbaum.searches.puzzle.sampling import Sampling
from spielbaum.support.options import Switch, option
from tests.helpers import launch, random_game, wait_until

SAMPLES = Path(__file__).with_name("samples")


def search(method, nodes, folder="saved", **options):
    options = {"threads": 1, "checkpoint": folder, **options}
    return sb.search("morpion", f"{method}:nodes={nodes}", **options)


@pytest.mark.parametrize("method", ["random", "nmcs", "nrpa", "evolve", "rebuild"])
def test_carrying_on_gives_the_game_of_an_unbroken_search(method):
    work = 100_000 if method == "rebuild" else 1500
    search(method, work, seed=1)
    resumed, unbroken = search(method, 4 * work), search(method, 4 * work, None, seed=1)
    assert (resumed.position, resumed.runs[0].playouts) == (unbroken.position, 4 * work)


def test_it_saves_while_it_runs(monkeypatch):
    monkeypatch.setattr(checkpoint, "INTERVAL", 0)
    search("nrpa", 3000, seed=1)
    assert Path("saved/1-0.older.state").exists()


def test_a_method_that_has_ended_is_not_run_again():
    first, again = (sb.search("morpion", "nrpa:level=1", checkpoint="saved") for _ in range(2))
    assert (again.position, again.runs[0].playouts) == (first.position, 100)


@pytest.mark.parametrize(
    ("game", "method", "seed", "what"),
    [
        ("morpion:variant=5D", "nrpa", None, "game"),
        ("morpion", "nrpa:level=2", None, "method"),
        ("morpion", "nrpa", 2, "seed"),
    ],
)
def test_a_checkpoint_for_other_settings_is_refused(game, method, seed, what):
    search("nrpa", 10, seed=1)
    with pytest.raises(sb.InputError, match=f"another search: its {what} is"):
        sb.search(game, method, seed=seed, checkpoint="saved")


def test_a_damaged_state_falls_back_to_the_one_before(caplog):
    search("nrpa", 500, seed=1)
    best = search("nrpa", 3000).best
    Path("saved/1-0.state").write_bytes(Path("saved/1-0.state").read_bytes()[:-1])
    resumed = search("nrpa", 1)
    assert (resumed.runs[0].playouts, resumed.best, "is damaged" in caplog.text) == (
        500,
        best,
        True,
    )


@pytest.mark.parametrize("name", ["best.spiel", "settings.json", "1-0.state", "games/*.spiel"])
def test_a_damaged_file_is_kept_and_the_rest_carries_on(name, caplog):
    best = search("nrpa", 3000, seed=1).best
    file = max(Path("saved").glob(name))
    file.write_bytes(damaged := file.read_bytes()[:100])
    assert search("nrpa", 1).best == sb.load("saved/best.spiel").score == best
    kept = file.with_stem(f"{file.stem}.damaged")
    assert (kept.read_bytes(), f"is kept as {kept.name}" in caplog.text) == (damaged, True)


def test_no_state_is_ever_ahead_of_the_best_game(monkeypatch):
    monkeypatch.setattr(threads, "TICK", 60)  # The main thread saves nothing meanwhile.
    scores, save = [], checkpoint.Checkpoint.save

    def look_and_save(*arguments):
        scores.append(sb.load("saved/best.spiel").score)
        save(*arguments)

    monkeypatch.setattr(checkpoint.Checkpoint, "save", look_and_save)
    assert [search("nrpa", 3000, seed=1).best] == scores


def test_a_checkpoint_that_is_in_use_is_refused_at_once():
    refusals = []

    def meet(_):
        with pytest.raises(sb.InputError, match=f"in use by a search, process {os.getpid()}"):
            search("nrpa", 1)
        refusals.append(True)

    search("nrpa", 10, progress=meet)
    assert (any(refusals), search("nrpa", 20).runs[0].playouts) == (True, 20)


def test_a_release_with_other_buffers_goes_on_from_the_best_game(monkeypatch, caplog):
    best = search("nrpa", 3000, seed=1).best
    monkeypatch.setattr(Buffered, "state_version", 2)
    assert (search("nrpa", 1).best >= best, "another release" in caplog.text) == (True, True)


def unpack(version):
    """Unpack folders that a release wrote, each with seed 1 and states of this version."""
    with tarfile.open(SAMPLES / f"checkpoints-v{version}.tar.xz") as archive:
        archive.extractall(filter="data")


@pytest.fixture
def released(caplog):
    """No state may be found unfit."""
    unpack(version=1)
    yield
    assert not [each for each in caplog.get_records("call") if ".state" in each.getMessage()]


@pytest.mark.usefixtures("released")
@pytest.mark.parametrize(
    ("folder", "method", "done", "score_at_four_times_that"),
    [("best", "rebuild", 300_000, 140), ("nrpa", "nrpa", 2550, 109), ("nmcs", "nmcs", 3000, 94)],
)
def test_version_1_goes_on_exactly_where_it_was(folder, method, done, score_at_four_times_that):
    assert search(method, 1, folder).runs[0].playouts == done
    resumed, unbroken = search(method, 4 * done, folder), search(method, 4 * done, None, seed=1)
    assert (resumed.position, resumed.best) == (unbroken.position, score_at_four_times_that)


@pytest.mark.usefixtures("released")
def test_version_1_of_best_carries_on_as_best():
    assert search("best", 1, "best").runs[0].playouts == 300_000
    assert search("best", 1_200_000, "best").best > 122 + 10  # What it held, and far more.


@pytest.mark.usefixtures("released")
def test_version_1_keeps_its_games_and_a_shared_search():
    assert len(search("nrpa", 1, "nrpa").games) == 10
    assert search("random", 1, "random").runs[0].playouts == 1500
    shared = sb.search("morpion", "nrpa:level=2", threads=2, checkpoint="nrpa-shared")
    assert 100**2 <= shared.runs[0].playouts <= 100**2 + 400  # 2,500 more had it begun again.


@pytest.mark.parametrize(
    ("method", "done", "score_at_four_times_that"), [("best", 300_000, 140), ("nrpa", 2550, 109)]
)
def test_version_2_goes_on_exactly_where_it_was(method, done, score_at_four_times_that, caplog):
    unpack(version=2)
    assert search(method, 1, method).runs[0].playouts == done
    assert search(method, 4 * done, method).best == score_at_four_times_that
    assert ".state" not in caplog.text


def test_version_1_with_other_sizes_is_not_taken_over(caplog):
    unpack(version=1)
    alone = sb.search("morpion", "nrpa:level=2,nodes=1", threads=1, checkpoint="nrpa-shared")
    assert (alone.runs[0].playouts, "number of threads" in caplog.text) == (1, True)


def test_renaming_a_field_keeps_the_layout_and_retyping_it_does_not():
    def layout(**fields):
        return type("Work", (Buffered,), {"state": lambda _: (record(**fields),)})().layout()

    assert layout(old=0, rate=0.5) == layout(new=0, rate=0.5) != layout(old=0.5, rate=0)


@pytest.mark.parametrize("how", [signal.SIGTERM, signal.SIGKILL])
def test_no_signal_loses_a_reported_game(how):
    with launch("search", "morpion", "--time", "1h", "--checkpoint", "saved") as job:
        wait_until(
            lambda: Path("saved/best.spiel").exists() and sb.load("saved/best.spiel").score > 120
        )
        job.send_signal(how)
        job.communicate()
    assert any(Path("saved").glob("*.state")) == (how == signal.SIGTERM)
    assert search("best", 1).best > 120


def test_a_release_with_a_new_option_carries_on(monkeypatch):
    search("random", 100, seed=1)
    later = make_dataclass(
        "Later", [("new", bool, option(False, Switch(), ""))], bases=(Sampling,), frozen=True
    )
    monkeypatch.setitem(catalog.METHODS, "random", later())
    assert search("random", 1).runs[0].playouts == 100


def test_a_supplied_game_is_remembered_as_such():
    given = random_game("morpion", 1)
    search("random", 1, start_from=given)
    assert search("random", 2).started_from == given.score
