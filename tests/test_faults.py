"""Input that is too large, disks that fill up, and commands that are killed."""

import errno
import os
from pathlib import Path
from types import SimpleNamespace

import pytest

import spielbaum as sb
from benchmarks import refusals, soak
from spielbaum.cli import app
from spielbaum.nnue import files
from tests.helpers import call, launch, random_game, run

QUICK_NET = "net:width=128,nodes=8,gate=2,round=10"


@pytest.mark.parametrize("name", refusals.CASES)
def test_what_is_too_large_is_refused_with_its_limit(name):
    case = refusals.CASES[name]
    refusals.prepare(case)
    with pytest.raises(sb.InputError, match=case.message):
        call(*case.command.split(" "))


@pytest.mark.parametrize("player", ["alphabeta", "breadth", "mcts"])
def test_more_memory_than_is_free_is_refused(player, monkeypatch):
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=2**30))
    with pytest.raises(sb.InputError, match="2GB is more than the 1,024MB"):
        sb.analyse("meta", f"{player}:memory=2GB")


@pytest.mark.parametrize(
    "command",
    [
        "search morpion --time 1h --out plain/a.psol",
        "search morpion --time 1h --checkpoint plain/hunt",
        f"search morpion --time 1h --checkpoint {'x' * 300}",
        "search morpion --time 1h --out loop/a.psol",
        "compare morpion nrpa --time 1h --out plain/a.png",
        "analyse meta --time 1h --out plain/a.png",
        "match meta mcts mcts --time 1h --out plain/games",
        "train meta net --store plain/a.net",
        "train tictactoe matchbox --store plain/a.sqlite",
    ],
    ids=lambda command: command[:45],
)
def test_an_unwritable_path_is_reported_before_the_work(command):
    Path("plain").touch()
    Path("loop").symlink_to("loop")
    assert command.split()[-1].split("/")[0] in run(*command.split(), code=2).stderr


def fill_the_disk(monkeypatch, folder="."):
    """So that the small trial before the work succeeds, and no real file does."""

    def replace(source, target):
        if Path(target).is_relative_to(Path(folder).absolute()):
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        os.replace(source, target)  # noqa: PTH105

    monkeypatch.setattr(Path, "replace", replace)


def test_a_full_disk_costs_no_search_its_result(monkeypatch):
    fill_the_disk(monkeypatch)
    result = sb.search("morpion", "nrpa:level=1", out="best.psol")
    assert (result.position.over, result.saved, "No space" in result.failures[0]) == (
        True,
        (),
        True,
    )
    printed = call("search", "morpion", "--method", "nrpa:level=1").partition("The moves are:")[2]
    assert sb.start("morpion", printed).over


def test_a_full_disk_costs_no_match_its_result(monkeypatch, caplog):
    fill_the_disk(monkeypatch)
    result = sb.match("tictactoe", "random", "random", games=4, threads=1)
    assert [each.file for each in result.games] == [None] * 4
    assert caplog.text.count("No space") == 1


@pytest.mark.parametrize("how", [[], ["--json"]])
def test_a_full_disk_costs_the_solver_no_verdict(how, monkeypatch, caplog):
    position = random_game("meta", 1)
    position = position.rewound(len(position.history) - 2)
    verdict = sb.solve(position, memory="1MB", threads=1).result
    fill_the_disk(monkeypatch)
    options = "--memory", "1MB", "--threads", 1, "--checkpoint", "a.proofs", *how
    printed = call("solve", "meta", "--position", position.text, *options, code=2)
    assert (verdict != "unknown", verdict in printed) == (True, True)
    assert caplog.text.count("No space") == 1


def test_a_full_disk_costs_no_review_its_result(monkeypatch, capsys):
    sb.save(sb.start("tictactoe", moves="B2 A2"), "game.spiel")
    fill_the_disk(monkeypatch)
    with pytest.raises(sb.InputError, match="No space"):
        app(["review", "game.spiel", "--out", "a.spiel"])
    assert "accuracy" in capsys.readouterr().out


def test_a_network_whose_disk_is_full_goes_to_the_data_folder(monkeypatch):
    Path("disk").mkdir()
    fill_the_disk(monkeypatch, "disk")
    result = sb.train("meta", QUICK_NET, games=20, store="disk/mine.net")
    assert result.store.is_relative_to(Path("data").absolute())
    assert len(files.read(result.store).notes["rounds"]) == 2


def test_a_replaced_file_stays_private():
    Path("a.spiel").touch(0o600)
    sb.save(sb.start("meta"), "a.spiel")
    assert Path("a.spiel").stat().st_mode & 0o777 == 0o600


def test_a_match_needs_its_players_memory_on_every_thread(monkeypatch):
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=2**30))
    with pytest.raises(sb.InputError, match="600MB on each of 2 threads is more"):
        sb.match("meta", "mcts:memory=300MB", "mcts:memory=300MB", threads=2)
    assert sb.match("meta", "mcts:memory=600MB,nodes=1", "random", games=2, threads=2).games


def test_a_full_disk_costs_no_game_in_the_terminal_its_moves(monkeypatch):
    fill_the_disk(monkeypatch)
    assert "Its moves are: B2 A1" in call("play", "tictactoe", "--vs", "human", typed="B2\nA1\n")


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="there is no device that is always full")
def test_a_result_that_cannot_be_printed_is_an_error(monkeypatch):
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    with Path("/dev/full").open("w") as full, launch("perft", "meta", 1, stdout=full) as command:
        assert ("No space" in command.stderr.read(), command.wait()) == (True, 2)


def test_a_refused_search_leaves_no_mark_on_its_checkpoint():
    given = sb.search("morpion", "nrpa:level=1").position
    with pytest.raises(sb.InputError, match="xyz"):
        sb.search("morpion", "nrpa:level=1", start_from=given, checkpoint="hunt", out="a.xyz")
    assert sb.search("morpion", "nrpa:level=1", checkpoint="hunt").started_from is None


@pytest.mark.parametrize("use", [sb.load, lambda name: sb.save(sb.start("meta"), name)])
def test_a_name_that_no_file_can_have_is_refused(use):
    with pytest.raises(sb.InputError, match="not a file's name"):
        use("a\0.spiel")


def test_a_short_soak_loses_no_game():
    assert soak.soak(rounds=len(soak.ACTIVITIES), seed=1).total() == len(soak.ACTIVITIES)
