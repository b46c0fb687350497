import itertools
import sys
from pathlib import Path

import pytest

import spielbaum as sb
from spielbaum import catalog
from spielbaum.play.time_control import TimeControl, TimeManager, read_time
from spielbaum.searches.player import Engine, Limits, SearchRequest
from tests.helpers import random_game

SLOW = """
import sys, time
for line in sys.stdin:
    if line.startswith("go"):
        print(line, end="", file=open("asked", "a"))
        time.sleep({seconds})
        print("bestmove", next(m for m in ["A1", "A2", "A3", "B1", "B2", "B3", "C1", "C2", "C3"]
                               if m not in played))
    played = line
    print({{"ugi": "ugiok", "isready": "readyok"}}.get(line.strip(), "info"), flush=True)
"""


def slow(seconds):
    Path("slow.py").write_text(SLOW.format(seconds=seconds))
    return f"ugi:{sys.executable} -S slow.py"


def test_a_clock_is_told_from_the_time_for_a_move():
    assert read_time("1m+100ms") == read_time("60 + 0.1") == TimeControl(60, 0.1)
    assert (read_time("10s+0"), read_time("10s"), read_time(None)) == ((10, 0), 10, None)
    with pytest.raises(sb.InputError, match=r"like 10s\+0.1s"):
        read_time("10s+")


@pytest.mark.parametrize(
    ("base", "increment", "lag", "moves"),
    [(10, 0.1, 0.09, 1000), (1, 0.01, 0.005, 1000), (10, 0, 0.05, 85), (2, 0.01, 0.04, 50)],
)
@pytest.mark.parametrize("overshoots", [False, True], ids=["on the way", "in the engine"])
def test_the_lag_of_every_move_is_allowed_for(base, increment, lag, moves, overshoots):
    manager, remaining, thought = TimeManager(), base, 0
    for _ in range(moves):
        seconds = manager.allot(sb.start("foxhens"), remaining, increment).seconds
        manager.spend(seconds + lag * overshoots, seconds)
        remaining, thought = remaining - seconds - lag, thought + seconds
        assert remaining > 0
        remaining += increment
    assert thought > (base + moves * (increment - lag)) / 4


def test_an_outside_engine_is_told_both_clocks():
    result = sb.match("tictactoe", slow(0.01), "random", games=1, time="1h+0", seed=1)
    asked = [row.split() for row in Path("asked").read_text().splitlines()]
    assert " ".join(asked[0]) == "go p1time 3600000 p2time 3600000 p1inc 0 p2inc 0"
    assert all(int(now[2]) <= int(then[2]) - 10 for then, now in itertools.pairwise(asked))
    assert result.games[0].ending is None


def test_whoever_oversteps_the_clock_loses():
    (game,) = sb.match("tictactoe", slow(0.1), "random", games=1, time="0.15s+0").games
    assert (game.points, game.forfeited, "ran out of time" in game.ending) == (0, True, True)


def test_our_players_share_out_their_clock(monkeypatch):
    asked, think = [], Engine.think
    monkeypatch.setattr(Engine, "think", lambda *a, **k: asked.append(a[2]) or think(*a, **k))
    sb.match("tictactoe", "random", "random:time=1m", games=1, time="25h+0", max_moves=2)
    assert [limits.seconds for limits in asked] == pytest.approx([3600, 60], abs=1)


def test_a_short_game_gets_larger_shares_and_no_move_takes_half_the_clock():
    usual, most = {}, {}
    for game in ("meta", "foxhens", "titan"):
        usual[game], _, _, most[game] = TimeManager().allot(sb.start(game), 100, 0)
    assert usual["meta"] > usual["foxhens"] > usual["titan"]
    assert most["meta"] == 3 * usual["meta"]
    assert TimeManager().allot(sb.start("meta"), 1, 10).most_seconds < 0.5


def test_a_run_of_hard_moves_leaves_enough_on_the_clock_for_a_stall():
    manager, position, clock = TimeManager(), random_game(catalog.game("meta"), 1, 30), 0.3
    for _ in range(30):
        most = manager.allot(position, clock, 0.015).most_seconds
        assert clock - most > 0.06
        manager.spend(most, most)
        clock += 0.015 - most


def test_a_players_own_time_bounds_a_hard_move():
    assert Limits(2).within(Limits(1, most_seconds=3)) == Limits(1, most_seconds=2)
    assert Limits(2).within(Limits(1)) == Limits(1)
    assert Limits(0.5).within(Limits(1, most_seconds=3)) == Limits(0.5)


@pytest.mark.parametrize("player", ["mcts:net=shipped", "alphabeta:net=shipped"])
def test_some_positions_ask_for_less_than_the_usual_time_and_some_for_more(player, monkeypatch):
    asked = []

    def has_used(_, share):
        asked.append(share)
        return False

    monkeypatch.setattr(SearchRequest, "has_used", has_used)
    game = catalog.game("meta")
    engine, limits = catalog.player(player, game).engine(game, 1), Limits(1000, 20_000, None, 3000)
    for position in filter(
        lambda each: not each.over, (random_game(game, s, 20) for s in range(12))
    ):
        engine.think(position, limits)
    assert min(asked) < 0.7 < 1.3 < max(asked)
