"""A real scheduler and real workers, as processes of our own on the loopback interface."""

import json
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

import spielbaum as sb
from spielbaum.native import StopFlag
from spielbaum.parallel import cluster, cluster_health
from spielbaum.parallel.executor import ActorLostError
from spielbaum.runner import checkpoint
from spielbaum.runner.run import SearchRun
from tests.forked import start_dask_worker
from tests.helpers import ROOT, run, run_json, wait_until

distributed = pytest.importorskip("distributed")


class Dask:
    def __init__(self, folder):
        self.folder, self.workers = folder, []
        note = folder / "scheduler.json"
        self.scheduler = self.start("scheduler", "--port", "0", "--scheduler-file", note)
        wait_until(lambda: note.exists() and note.read_text().endswith("}"))
        self.address = json.loads(note.read_text())["address"]
        self.client = distributed.Client(self.address, set_as_default=False)

    def start(self, *arguments, **environment):
        private = "--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"
        return subprocess.Popen(
            [sys.executable, "-m", "dask", *arguments, *private],
            cwd=self.folder,  # Not ours, so a relative path means nothing to a worker.
            env=os.environ | {"SPIELBAUM_DATA": str(self.folder)} | environment,
            stderr=subprocess.DEVNULL,
        )

    def add_worker(self):
        environment = os.environ | {"SPIELBAUM_DATA": str(self.folder)}
        self.workers.append(start_dask_worker(self.address, self.folder, environment))

    def kill_worker(self):
        end(self.workers.pop(0))

    def with_workers(self, count):
        while len(self.workers) != count:
            self.add_worker() if len(self.workers) < count else self.kill_worker()
        wait_until(lambda: len(self.client.nthreads()) == count)
        return self.client

    def close(self):
        self.client.close()
        for process in (*self.workers, self.scheduler):
            end(process)


def end(process):
    process.kill()
    process.wait() if isinstance(process, subprocess.Popen) else process.join()


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    started = Dask(tmp_path_factory.mktemp("dask"))
    yield started
    started.close()


def once(condition, action):
    """A progress callback."""
    done = []

    def report(progress):
        if not done and condition(progress):
            done.append(action())

    return report


def test_runs_give_the_same_games_as_on_threads(dask):
    dask.with_workers(2)
    arguments = "search", "morpion", "--method", "nrpa:level=2", "--runs", 3, "--seed", 5
    there, here = run_json(*arguments, "--cluster", dask.address), run_json(*arguments)
    assert [each["score"] for each in there["runs"]] == [each["score"] for each in here["runs"]]


def test_workers_are_told_of_each_others_families(dask, monkeypatch):
    told, news = [], SearchRun._news
    monkeypatch.setattr(SearchRun, "_news", lambda *given: told.append(news(*given)) or told[-1])
    monkeypatch.setattr(cluster.DaskExecutor, "slice", 0.02)

    def stop_after_some_news(_):
        if sum(map(bool, told)) > 3:
            raise KeyboardInterrupt

    options = {"cluster": dask.with_workers(2), "progress": stop_after_some_news}
    with pytest.raises(sb.Interrupted) as stopped:
        sb.search("morpion", "lend:burst=3000", time=200, **options)
    assert stopped.value.result.best >= max(game.merit for games in told for game in games)


def test_a_users_file_reaches_the_workers(dask):
    shutil.copy(ROOT / "examples/pegs.py", "mine.py")
    methods, client = ["random:nodes=5", "nrpa:nodes=3000"], dask.with_workers(2)
    weak, strong = sb.compare("mine.py", methods, time=60, runs=4, cluster=client).methods
    assert weak.mean < strong.mean


def test_a_deep_search_survives_the_death_of_a_worker(dask, caplog):
    kill = once(lambda progress: progress.playouts > 20_000, dask.kill_worker)
    method, client = "nrpa:level=3,iterations=60", dask.with_workers(2)
    result = sb.search("morpion", method, cluster=client, progress=kill, out="best.psol")
    assert "has gone" in caplog.text
    assert result.runs[0].playouts >= 60**3
    assert sb.verify("best.psol").score == result.best > 100


def test_a_run_moves_to_a_new_worker_with_its_checkpoint(dask, monkeypatch, caplog):
    monkeypatch.setattr(checkpoint, "INTERVAL", 0)
    monkeypatch.setattr(cluster.DaskExecutor, "slice", 0.05)
    # A slice is reported before it is saved, and a run with no state starts on another stream.
    swap = once(
        lambda now: now.playouts > 2_000 and any(Path("saved").glob("*.state")),
        lambda: (dask.kill_worker(), dask.add_worker()),
    )
    search = {"game": "morpion", "method": "nrpa:nodes=15000,together=no", "seed": 3}
    moved = sb.search(**search, cluster=dask.with_workers(1), checkpoint="saved", progress=swap)
    assert "has gone" in caplog.text
    assert moved.position == sb.search(**search, threads=1).position


def test_a_worker_that_dies_with_its_answer_ready_is_given_up(dask):
    executor = cluster.DaskExecutor(dask.with_workers(1), None)
    dies_when_sent = "type('Fatal', (), {'__reduce__': lambda _: __import__('os')._exit(1)})()"
    with pytest.raises(ActorLostError):
        executor._run(*dask.client.nthreads(), StopFlag(), 0, eval, dies_when_sent, {})
    dask.kill_worker()


def test_a_worker_that_joins_gets_work(dask, monkeypatch):
    monkeypatch.setattr(checkpoint, "INTERVAL", 0)
    join = once(lambda progress: progress.playouts, dask.add_worker)

    def report(progress):
        join(progress)
        if Path("saved/1-1.state").exists():
            raise KeyboardInterrupt

    options = {"time": 120, "seed": 1, "checkpoint": "saved", "progress": report}
    with pytest.raises(sb.Interrupted) as ended:
        sb.search("morpion", "random", cluster=dask.with_workers(1), **options)
    assert ended.value.result.position.over


def test_a_match_survives_the_death_of_a_worker(dask, caplog):
    match = "meta", "alphabeta:depth=3", "random"
    kill, client = once(lambda so_far: True, dask.kill_worker), dask.with_workers(2)
    there = sb.match(*match, games=12, seed=1, cluster=client, progress=kill)
    here = sb.match(*match, games=12, seed=1)
    assert "has gone" in caplog.text
    assert moves_of(there) == moves_of(here)


def moves_of(match):
    return [sb.load(game.file).history for game in match.games]


def test_workers_keep_nothing_afterwards(dask):
    client, held = (
        dask.with_workers(1),
        "len(__import__('spielbaum').parallel.remote_actors._actors)",
    )
    sb.search("morpion", "random:playouts=5", cluster=client)
    before = client.run(eval, held, {})
    sb.search("morpion", "random:playouts=5", cluster=client)
    assert client.run(eval, held, {}) == before


COMPILE_ONCE = """
import time
from spielbaum.native.notice import compiling
from spielbaum.runner.worker import Worker

def compile_first(worker, stop, gains, search=Worker._search):
    Worker._search = search
    with compiling("a larger board"):
        time.sleep(1.5)
    search(worker, stop, gains)

Worker._search = compile_first
"""


def test_compiling_on_a_worker_takes_none_of_the_searchs_time(dask):
    client = dask.with_workers(1)
    client.run(exec, COMPILE_ONCE, {})
    (found,) = sb.search("morpion", "random", time=1, cluster=client).runs
    assert found.playouts > 100  # A slice whose time has run out makes one.


def test_a_workers_error_reads_as_it_does_here(dask):
    with pytest.raises(sb.InputError, match="nrpa needs"):
        sb.search("morpion", "nrpa:memory=1MB", time=1, cluster=dask.with_workers(1))


def in_place_of_the_package(source):
    Path("other").mkdir()
    Path("other/spielbaum.py").write_text(source)
    return {"PYTHONPATH": str(Path("other").absolute())}


@pytest.mark.parametrize(
    ("package", "options", "fault"),
    [
        ("import absent", (), "cannot import Spielbaum .* Install Spielbaum"),
        ("__version__ = '0.1.0'", (), "has Spielbaum 0.1.0, not .* Install Spielbaum"),
        (None, ("--memory-limit", "10MB"), "is paused for lack of memory.*--memory-limit"),
    ],
)
def test_an_unusable_worker_is_named_with_its_cure(dask, monkeypatch, package, options, fault):
    monkeypatch.setattr(cluster_health, "PATIENCE", 0)
    client, environment = dask.with_workers(0), in_place_of_the_package(package) if package else {}
    arguments = "worker", dask.address, "--nthreads", "1", "--no-nanny", *options
    dask.workers.append(dask.start(*arguments, **environment))
    try:
        with pytest.raises(sb.InputError, match=f"worker tcp://127.0.0.1:.* {fault}"):
            sb.search("morpion", "random", time=60, cluster=client)
    finally:
        dask.with_workers(0)


def test_a_scheduler_of_another_release_is_named_with_its_cure(dask, monkeypatch):
    monkeypatch.setattr(cluster_health, "VERSION", "9.9")
    with pytest.raises(sb.InputError, match=f"scheduler {dask.address} has .* Install Spielbaum"):
        sb.search("morpion", cluster=dask.client)


def test_a_player_with_a_store_is_refused():
    with pytest.raises(sb.InputError, match="its store is here"):
        sb.match("tictactoe", "matchbox", "random", cluster="tcp://127.0.0.1:1")


def test_an_unreachable_scheduler_is_a_clear_error(monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 1)
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        with pytest.raises(sb.InputError, match="Cannot reach a Dask scheduler"):
            sb.search("morpion", cluster=f"tcp://127.0.0.1:{silent.getsockname()[1]}")


def test_a_misspelt_address_is_a_clear_error():
    assert "is no address" in run("search", "morpion", "--cluster", "tpc://a:1", code=2).stderr


def test_self_play_on_workers_gives_the_network_that_threads_give(dask):
    recipe, options = "net:width=128,nodes=8,gate=20", {"games": 40, "seed": 1}
    there = sb.train("meta", recipe, store="a.net", cluster=dask.with_workers(2), **options)
    here = sb.train("meta", recipe, store="b.net", **options)
    assert [(r.positions, r.elo) for r in there.rounds] == [
        (r.positions, r.elo) for r in here.rounds
    ]
