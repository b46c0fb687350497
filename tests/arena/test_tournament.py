import csv
import itertools
import json
import shutil
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import spielbaum as sb
from spielbaum.arena.elo import elo_of, rate
from spielbaum.arena.tournament.bradley_terry import fit
from tests.arena.simulation import KnownStrength
from tests.helpers import call, launch, wait_until

SAMPLE = Path(__file__).parent / "samples" / "tournament-v1"
PLAYERS = ["random", "random:nodes=1", "random:nodes=2"]


def moves_in(folder):
    files = sorted(Path(folder).glob("*/*.spiel"))
    return [json.loads(file.read_text())["moves"] for file in files]


def test_the_joint_intervals_hold_the_truth():
    truths, first_move, chance, held = [-150, 0, 150], 200, np.random.default_rng(1), []
    for _ in range(40):
        pairings = itertools.combinations(range(3), 2)
        results = {
            (a, b): KnownStrength(truths[a] - truths[b], 0, first_move).pairs(50, chance)
            for a, b in pairings
        }
        ratings, found = fit(results)
        held += [low < truths[player] < high for player, (_, low, high) in ratings.items()]
        held.append(found.elo_low < first_move < found.elo_high)
    assert 0.9 < np.mean(held) < 0.99


def test_without_a_first_move_two_players_are_rated_as_in_a_match():
    pairs = KnownStrength(100, 200, 100).pairs(500, np.random.default_rng(1))
    ratings = fit({(0, 1): pairs}, anchor=1, has_first_move=False).ratings
    assert (ratings[0], ratings[1]) == (pytest.approx(rate(pairs)[1:], abs=1), (0, 0, 0))


def test_games_from_one_side_only_are_not_taken_for_strength():
    even = Counter({(1, 0): 640, (1, 1): 160, (0, 0): 160, (0, 1): 40})  # The first side gets 80%.
    ratings, first_move = fit({(0, 1): even, (2, 1): Counter({(1, None): 800, (0, None): 200})}, 1)
    found = ratings[0].elo, ratings[2].elo, first_move.elo
    assert found == pytest.approx((0, 0, elo_of(0.8)), abs=1)


def test_a_clean_sweep_is_ahead_and_an_unlinked_pair_has_no_rating():
    sweep, even = Counter({(1, 1): 10}), Counter({(1, 0): 10})
    results = {(0, 1): sweep, (1, 2): even, (3, 4): even}
    ratings = fit(results).ratings
    assert set(fit(results, anchor=4).ratings) == {3, 4}
    assert (set(ratings), 0 < ratings[0].elo_low < ratings[0].elo_high < 3000) == ({0, 1, 2}, True)


def test_a_round_robin_with_its_table():
    arguments = "tournament", "tictactoe", "random", "alphabeta", "random:nodes=1", "--games", 12
    result = json.loads(call(*arguments, "--seed", 1, "--out", "t.csv", "--json"))
    best, *_ = standings = result["standings"]
    assert (best["player"], best["games"], best["losses"]) == ("alphabeta", 24, 0)
    assert 0 < best["elo_low"] < best["elo"] < best["elo_high"]
    assert sum(each["elo"] for each in standings) == pytest.approx(0, abs=1e-6)
    table = result["cross_table"]
    assert (table[0][0], table[0][1] + table[1][0], table[0][1] > 0.7) == (None, 1, True)
    rows = list(csv.DictReader(Path("t.csv").read_text().splitlines()))
    assert [row["player"] for row in rows] == [each["player"] for each in standings]
    assert float(rows[1]["against alphabeta"]) == pytest.approx(table[1][0], abs=1e-3)


def test_an_anchor_keeps_its_rating_and_the_first_side_is_worth_something():
    arguments = "tournament", "tictactoe", *PLAYERS[:2], "--games", 200, "--opening-moves", 0
    arguments += "--checkpoint", "kept", "--seed", 1, "--json"
    free = json.loads(call(*arguments))
    anchored = json.loads(call(*arguments, "--anchor", "RANDOM", "--anchor-elo", 1500))
    before, after = ({s["player"]: s for s in each["standings"]} for each in (free, anchored))
    assert [after["random"][key] for key in ("elo", "elo_low", "elo_high")] == [1500] * 3
    lead = before[PLAYERS[1]]["elo"] - before["random"]["elo"]
    assert (anchored["anchor"], after[PLAYERS[1]]["elo"]) == ("random", pytest.approx(1500 + lead))
    # Between random players, the first side scores 64.8%.
    assert 0 < free["first_move"]["elo_low"] < elo_of(0.648) < free["first_move"]["elo_high"]


def test_a_gauntlet_leaves_out_an_engine_that_only_forfeits():
    broken = f"ugi:{sys.executable} -Sc pass"
    result = sb.tournament("tictactoe", [*PLAYERS, broken], games=8, gauntlet=True, threads=1)
    assert [a for a, _ in result.matches] == ["random"] * 3
    assert (result.standings[-1].elo, result.standings[-1].games) == (None, 0)
    assert "exited" in result.matches["random", broken].failure


def test_a_killed_tournament_goes_on_to_the_same_end():
    arguments = "tournament", "tictactoe", *PLAYERS, "--games", 30, "--checkpoint", "killed"
    with launch(*arguments, "--seed", 5, "--threads", 1) as process:
        wait_until(lambda: len(list(Path("killed").glob("*/*.spiel"))) > 2)
        process.kill()
    first = Path("killed/1-2/01.spiel").stat().st_mtime_ns
    Path("killed/1-2/02.spiel").write_text("")  # As after a power cut.
    Path("killed/1-2/03.spiel").write_text("{ damaged")
    resumed = sb.tournament("tictactoe", PLAYERS, games=30, checkpoint="killed")
    whole = sb.tournament("tictactoe", PLAYERS, games=30, checkpoint="whole", seed=5)
    kept = Path("killed/1-2/03.damaged.spiel")
    assert kept.read_text() == "{ damaged"
    kept.unlink()
    assert (resumed.standings, moves_in("killed")) == (whole.standings, moves_in("whole"))
    assert Path("killed/1-2/01.spiel").stat().st_mtime_ns == first


def test_a_stored_tournament_goes_on_only_as_itself(caplog):
    shutil.copytree(SAMPLE, "old")
    for wrong, why in [({"max_moves": 5}, "'1000' as its max moves"), ({"games": 1}, "its games")]:
        with pytest.raises(sb.InputError, match=why):
            sb.tournament("tictactoe", PLAYERS[:2], checkpoint="old", **wrong)
    result = sb.tournament("tictactoe", PLAYERS[:2], games=10, checkpoint="old")
    assert (result.standings[0].games, len(moves_in("old"))) == (10, 10)
    assert "Resuming after 2 games" in caplog.text


def test_a_tournament_with_an_earlier_name_for_material_resumes(caplog):
    settings = Path(shutil.copytree(SAMPLE, "old"), "tournament.json")
    settings.write_text(settings.read_text().replace("random:nodes=1", "minimax:eval=boards"))
    sb.tournament("tictactoe", ["random", "minimax:eval=material"], games=2, checkpoint="old")
    assert "Resuming after 2 games" in caplog.text


@pytest.mark.parametrize(
    ("players", "options", "why"),
    [
        (["random"], {}, "2 to 64 players"),
        (["random", "RANDOM"], {}, "more than once"),
        (PLAYERS, {"anchor": "mcts"}, "none of the players"),
        (PLAYERS, {"anchor_elo": 1500}, "name that player"),
        (PLAYERS, {"out": "t.txt"}, "must end in .csv"),
        (PLAYERS, {"checkpoint": "."}, "holds other files"),
    ],
)
def test_a_refusal_names_the_cause(players, options, why):
    Path("notes.txt").touch()
    with pytest.raises(sb.InputError, match=why):
        sb.tournament("tictactoe", players, **options)
