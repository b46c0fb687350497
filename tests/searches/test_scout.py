import numpy as np
import pytest

import spielbaum as sb
from spielbaum.native import StopFlag, new_rng
from spielbaum.searches.morpion import best
from spielbaum.searches.morpion.lend.pool import STALLED_TURNS, URGENT_TURNS, Family, Pool
from spielbaum.searches.morpion.rebuild import method
from spielbaum.searches.puzzle.context import FoundGame, new_context
from tests.helpers import ROOT, random_game


@pytest.fixture(autouse=True)
def no_search_is_brief(monkeypatch):
    monkeypatch.setattr(best, "_BRIEF_STEPS", 0)


def searcher_of(root, **options):
    context = new_context(root.game.rules, root.state(), new_rng(1))
    searcher = best.Best(**options).searcher(root.game.rules, context)
    searcher.restart()
    return searcher


@pytest.mark.parametrize("variant", ["5T", "5D"])
def test_cycles_alone_fill_the_archive_with_finished_games(variant):
    """Walks of one step each cannot get far from a random game."""
    root = sb.start(f"morpion:variant={variant}")
    searcher = searcher_of(root, burst=1)
    while searcher.context.counters.playouts < 5_000_000:
        searcher.advance(StopFlag())
    archive = searcher._scout._stage_work.archive
    lengths = archive.entries["length"][1 : archive.info.used + 1]
    games = {tuple(game[:n].tolist()) for game, n in zip(archive.games[1:], lengths, strict=False)}
    assert all(root.after(game).over for game in games)
    alone = sb.search(root, "rebuild:burst=1,nodes=1000", seed=1, threads=1)
    assert lengths.max() > alone.best + 3


def test_each_restart_offers_its_best_game_to_the_pool(monkeypatch):
    offered = []
    monkeypatch.setattr(Pool, "has_an_urgent_family", lambda _: False)
    searcher = searcher_of(sb.start("morpion"), patience=10_000, polish=0.0)
    admit = searcher._pool.admit
    searcher._pool.admit = lambda family: offered.append(len(family.best)) or admit(family)
    while searcher._scout.restarts < 5:
        searcher.advance(StopFlag())
    assert offered == searcher._scout._schedule.elite.lengths[:5].tolist()


def test_a_restart_after_polishing_does_not_begin_from_the_polished_game():
    """Restarts of a few steps end far below a polished game."""
    root = sb.start("morpion")
    searcher = searcher_of(root, burst=1, patience=1)
    searcher.take_in([FoundGame.of(sb.load(ROOT / "docs/games/5T-175.spiel"), root)])
    while searcher._scout.restarts < 2:
        searcher.advance(StopFlag())
    assert searcher.context.counters.playouts > 1_000_000  # Polishing came between the two.
    assert searcher._scout._schedule.elite.lengths.max() < 120


def test_it_keeps_given_moves_through_restarts_and_relining():
    given = random_game("morpion", 2)
    options = "best:patience=7000,focus=3,polish=0,nodes=5000000"
    result = sb.search("morpion", options, start_from=given, keep=20, seed=1, threads=1)
    assert all(game.history[:20] == given.history[:20] and game.over for game in result.games)
    assert result.best > given.score


def test_lines_of_four_are_scouted_by_rebuild_alone():
    one, other = (
        sb.search("morpion:variant=4T", f"{name}:nodes=200000", seed=1, threads=1).position
        for name in ("best", "rebuild")
    )
    assert one == other


def test_it_makes_room_for_a_longer_game(monkeypatch):
    monkeypatch.setattr(method, "_USUAL_WORDS", 1)
    assert sb.search("morpion", "best:nodes=5000000", seed=1, threads=1).best > 100


def test_a_family_is_urgent_only_above_the_better_of_the_middle_ones():
    pool = Pool(sb.start("morpion").game.rules, penalty=2.5)
    games = [
        sb.load(ROOT / "docs/games/5T-175.spiel"),
        *(random_game("morpion", n) for n in (1, 2)),
    ]
    urgent = []
    for game in games:
        pool.admit(Family.of(np.array(game.numbers)))
        urgent.append(pool.has_an_urgent_family())
    assert urgent == [False, False, True]


def test_a_stalled_family_leaves_time_for_scouting_however_far_ahead_it_is():
    pool = Pool(sb.start("morpion").game.rules, penalty=2.5)
    for seed in range(5):
        pool.admit(Family.of(np.array(random_game("morpion", seed).numbers)))
    leader = Family.of(np.array(sb.load(ROOT / "docs/games/5T-175.spiel").numbers))
    pool.admit(leader._replace(idle=URGENT_TURNS - 1))
    assert pool.has_an_urgent_family()
    pool.admit(leader._replace(idle=URGENT_TURNS))
    assert not pool.has_an_urgent_family()


@pytest.mark.parametrize(
    ("idle", "expected"), [(STALLED_TURNS - 1, (175, STALLED_TURNS - 1)), (STALLED_TURNS, (173, 0))]
)
def test_a_family_goes_on_from_a_shorter_twin_once_it_has_stalled(idle, expected):
    pool = Pool(sb.start("morpion").game.rules, penalty=2.5)
    game = np.array(sb.load(ROOT / "docs/games/5T-175.spiel").numbers)
    key = pool.admit(Family.of(game)._replace(idle=idle))
    assert pool.admit(Family.of(game[:-2])) == key
    family = pool.take_next()
    assert (len(family.best), len(family.current), family.idle) == (175, *expected)
    assert not pool
