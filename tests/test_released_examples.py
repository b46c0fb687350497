"""The examples and tutorials of a release go on working as they were written, and still compile."""

import tarfile
from pathlib import Path

import pytest

import spielbaum as sb
from tests.helpers import check_briefly


@pytest.fixture(autouse=True)
def _examples(_private_folders, caplog):
    with tarfile.open(Path(__file__).parent / "samples" / "examples-0.2.0.tar.xz") as archive:
        archive.extractall(filter="data")
    yield
    assert [
        each for each in caplog.get_records("call") if "plain Python" in each.getMessage()
    ] == []


@pytest.mark.parametrize("file", ["nim.py", "connect4.py", "pegs.py", "mastermind.py"])
def test_a_game_passes_its_check(file):
    report = check_briefly(file)
    assert (report.reason, report.compiles) == (None, True)


def test_the_tutorials_game_is_solved():
    assert (sb.solve("nim.py").best, sb.solve("nim.py:stones=40").result) == ("1", "loss")


@pytest.mark.parametrize("file", ["sampler.py", "flat_monte_carlo.py"])
def test_a_player_finds_a_win_in_one(file):
    position = sb.start("tictactoe", moves="A1 B1 A2 B2")
    assert sb.analyse(position, file, time=0.2, threads=1, seed=1).best == "A3"


@pytest.mark.parametrize("file", ["mobility.py", "beam.py"])
def test_a_method_finishes_a_game(file):
    assert sb.search("morpion", file, target=60, threads=1, seed=1).best >= 60
