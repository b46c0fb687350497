import json
import shutil
from pathlib import Path

import pytest

import spielbaum as sb

GREEDY = Path(__file__).parents[1] / "digests" / "samples" / "greedy.py"
MIXED = ["greedy.py:nodes=100", "mcts:nodes=100"]
QUICK = {"games": 2, "threads": 1}


@pytest.fixture(autouse=True)
def _player():
    shutil.copy(GREEDY, ".")


@pytest.mark.parametrize(
    "rate",
    [
        lambda: sb.match("tictactoe", *MIXED),
        lambda: sb.match("meta", "best:nodes=7", "greedy.py:nodes=100,time=1s"),
        lambda: sb.tournament("tictactoe", ["random", *MIXED]),
        lambda: sb.tune("tictactoe", "greedy.py:nodes=100,rank=-1..0", vs=MIXED[1]),
        lambda: sb.tune("tictactoe", "mcts:nodes=10..100", vs=MIXED[0]),
    ],
)
def test_a_users_nodes_are_not_rated_against_simulations(rate):
    with pytest.raises(sb.InputError, match=r"`nodes` counts .*simulations for mcts.*same --time"):
        rate()
    assert not Path("data").exists()


def test_like_limits_and_players_that_never_meet_pass(caplog):
    assert len(sb.match("tictactoe", MIXED[0], "alphabeta:nodes=100", **QUICK).games) == 2
    assert len(sb.match("tictactoe", MIXED[0], "mcts:time=1ms", **QUICK).games) == 2
    gauntlet = sb.tournament("tictactoe", ["random:nodes=1", *MIXED], gauntlet=True, **QUICK)
    assert len(gauntlet.matches) == 2
    assert "`nodes` counts" not in caplog.text


def test_two_of_our_own_play_with_a_warning(caplog):
    assert len(sb.match("tictactoe", "alphabeta:nodes=100", MIXED[1], **QUICK).games) == 2
    assert "positions for alphabeta:nodes=100, but simulations for mcts" in caplog.text


def test_a_tournament_that_a_release_has_begun_goes_on(caplog):
    shutil.copytree(Path(__file__).with_name("samples") / "tournament-v1", "old")
    settings = Path("old/tournament.json")
    settings.write_text(json.dumps(json.loads(settings.read_text()) | {"players": MIXED}))
    assert sb.tournament("tictactoe", MIXED, games=4, checkpoint="old").standings[0].games == 4
    assert "`nodes` counts" in caplog.text
