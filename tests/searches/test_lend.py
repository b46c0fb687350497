import random
from collections import Counter

import numpy as np
import pytest

import spielbaum as sb
from spielbaum.native import bind, new_rng
from spielbaum.parallel.executor import ThreadExecutor
from spielbaum.searches.morpion import best
from spielbaum.searches.morpion.lend import line_set, peeling, turn, walk
from spielbaum.searches.morpion.lend.cycle import begin_cycle, new_cycle_work, run_cycle
from spielbaum.searches.morpion.lend.method import Lend
from spielbaum.searches.morpion.lend.pool import Family
from spielbaum.searches.morpion.lend.searcher import LendSearcher
from spielbaum.searches.puzzle.context import changed_top_games, new_context
from tests.helpers import ROOT, random_game

ANY = "morpion:start=any"
QUICK = "lend:burst=3000,patience=5,nodes={}"


def can_be_peeled(lines, given):
    """The definition itself. `lines` are sets of points."""
    left = list(lines)
    while left:
        cover = Counter(point for line in left for point in line)
        stuck = [line for line in left if all(cover[point] > 1 for point in line - given)]
        if stuck == left:
            return False
        left = stuck
    return True


def points(line):
    return {line_set.point_on(int(line), index) for index in range(5)}


def walked(game, seed, steps=20_000):
    """A set in the middle of a walk, with a few starting dots to spare."""
    root = sb.start(game)
    context = new_context(root.game.rules, root.state(), new_rng(seed), budget=steps)
    work = new_cycle_work(context.root, 5, root.game.free_dots)
    start = np.array(random_game(game.replace(ANY, "morpion"), seed).numbers)
    begin_cycle(work, start, len(start))
    work.cycle.phases, phase = 1, work.phases[0]
    phase.steps, phase.budget = steps + 1, root.game.free_dots // 2 + 4
    phase.interest, phase.stiffness, phase.temperature = 2, 1, 0.8
    assert not bind(run_cycle, root.game.rules)(context, work)
    given = {at for at in range(4096) if int(context.root.dots[at >> 6]) >> (at & 63) & 1}
    return root.game.rules, work, given


@pytest.mark.parametrize("game", ["morpion", ANY, "morpion:variant=5D"])
@pytest.mark.parametrize("seed", range(4))
def test_the_ranks_of_a_walk_are_a_playable_order(game, seed):
    rules, (lines, *_), given = walked(game, seed)
    drawn = sorted(lines.lines[: lines.count].tolist(), key=lambda line: lines.ranks[line])
    covered = set(given)
    for line in drawn:
        assert lines.dot[line] in points(line) - covered
        covered |= points(line)
    assert lines.dots == len(covered - given) - len(drawn) > 0
    assert np.diff(sorted(drawn)).min() > rules.reach


@pytest.mark.parametrize("game", ["morpion", ANY])
def test_peeling_agrees_with_its_definition(game):
    rules, (lines, *_), given = walked(game, 1, 3_000_000)
    chance, verdicts = random.Random(1), []
    while len(verdicts) < 100:
        drawn = lines.lines[: lines.count].tolist()
        old = chance.choice(drawn)
        new = old + chance.choice((-1, 1))
        if any(abs(new - other) <= rules.reach for other in drawn if other != old):
            continue
        before = lines.base.copy()
        line_set.clear_rank(rules, lines, old)
        fits = peeling.fit_in(rules, lines, new)
        line_set.remove(rules, lines, old)
        line_set.add(rules, lines, new)
        expected = can_be_peeled([points(line) for line in {*drawn, new} - {old}], given)
        assert (fits or peeling.peel(rules, lines, new)) == expected
        verdicts.append((fits, expected))
        lines.base[:] = before
    assert set(verdicts) == {(True, True), (False, True), (False, False)}


@pytest.mark.parametrize("game", ["morpion", ANY, "morpion:variant=5D"])
def test_a_sweep_passes_over_no_step_that_the_metropolis_rule_accepts(game):
    rules, (lines, state, *_), given = walked(game, 2, 300_000)
    drawn, prices = set(lines.lines[: lines.count].tolist()), state.prices
    cover = Counter(point for line in drawn for point in points(line))
    near = {int(line) for line in np.flatnonzero(np.isin(line_set.HORIZONTAL, [*cover, *given]))}
    costs = {}
    for line in {each - back for each in near for back in range(5)}:
        gone = {other for other in drawn if abs(other - line) <= rules.reach}
        added = [] if line in drawn else [line]
        after = cover + Counter(point for each in added for point in points(each))
        after -= Counter(point for each in gone for point in points(each))
        dots = len(after.keys() - given) - (len(drawn) + len(added) - len(gone))
        is_barred = lines.barred[line >> 6] >> (line & 63) & 1
        if not is_barred and len(points(line) - cover.keys() - given) <= 2:
            costs[line] = len(gone) - len(added) + prices[max(dots, 0)] - prices[lines.dots]
    for rise in (0.1, 1.1, 3.1, 9.1):
        words = [walk.candidates(rules, lines, state, track, rise) for track in range(256)]
        kept = {line for line in costs if words[line >> 6] >> (line & 63) & 1}
        assert kept >= {line for line, cost in costs.items() if cost <= rise} != set()
        assert rise > 1 or len(kept) < len(costs) / 2


def test_centring_moves_a_grid_as_a_whole():
    game = random_game("morpion", 1)
    lines = np.array(game.numbers)
    turn._centre(game.game.rules, lines, len(lines))
    left, top, right, bottom = turn.extent(game.game.rules, lines, len(lines))
    assert {left + right, top + bottom} <= {62, 63}
    shifts = line_set.HORIZONTAL[lines].astype(int) - line_set.HORIZONTAL[list(game.numbers)]
    assert (len(set(shifts)), list(lines >> 12)) == (1, [line >> 12 for line in game.numbers])


def test_a_free_start_gives_an_ordinary_game_from_36_dots():
    result = sb.search(ANY, "best:nodes=8000000", seed=1, threads=1, out=["a.spiel", "a.svg"])
    assert result.best > 120
    assert sb.load("a.spiel") == sb.load("a.svg") == result.position
    assert (len(result.position.game.start_dots), result.position.over) == (36, True)
    assert list(result.position.game.published_scores().values()) == [190]


@pytest.mark.parametrize("dots", [5, 36, 100])
def test_spare_dots_are_placed_where_they_leave_no_move(dots):
    position = sb.search(f"{ANY},dots={dots}", "lend:nodes=1").position
    assert (len(position.game.start_dots), position.over) == (dots, True)


def test_a_free_start_improves_a_game_of_any_pattern_and_its_file():
    sb.save(random_game("morpion", 1), "mine.psol")
    first = sb.search(ANY, QUICK.format(50_000), start_from="mine.psol", seed=1, out="a.spiel")
    again = sb.search(ANY, QUICK.format(500_000), start_from="a.spiel", seed=1, out="a.spiel")
    assert first.started_from < first.best == again.started_from < again.best
    assert sb.load("a.spiel") == again.position


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: sb.search(ANY, "nrpa"), "Use lend or best"),
        (lambda: sb.search(ANY, out="a.psol"), "Use .spiel"),
        (lambda: sb.search(f"{ANY},dots=20", start_from="cross.spiel"), "36 dots, not 20"),
        (lambda: sb.start("morpion:dots=20"), "needs start=any"),
        (lambda: sb.start(f"{ANY},players=2"), "for one player"),
        (lambda: sb.start(ANY).moves, "until a search chooses"),
    ],
)
def test_what_cannot_serve_a_free_start_says_so(call, message):
    sb.save(random_game("morpion", 1), "cross.spiel")
    with pytest.raises(sb.InputError, match=message):
        call()


def test_an_endless_game_stops_the_search_at_the_edge():
    result = sb.search(f"{ANY},variant=4T", "lend:burst=30000,nodes=100000000", seed=1, threads=1)
    assert ("edge" in result.outgrown, result.position.over) == (True, False)


def test_a_grid_as_wide_as_the_walks_may_go_is_reported(caplog):
    given = sb.start(f"morpion:start=XXXX{'.' * 34}XXXX", moves="H,4,0,4 H,37,0,0")
    sb.search(ANY, "lend:nodes=1", start_from=given)
    assert "as wide as lend allows" in caplog.text


def test_it_keeps_the_moves_that_it_is_told_to():
    given = random_game("morpion", 2)
    result = sb.search("morpion", QUICK.format(300_000), start_from=given, keep=20, seed=1)
    assert (result.position.history[:20], result.best > given.score) == (given.history[:20], True)
    assert sb.search(given, "lend:nodes=10").position == given


@pytest.mark.parametrize(
    ("game", "method"), [(ANY, QUICK), ("morpion", "best:polish=9,nodes={}")], ids=["lend", "best"]
)
def test_carrying_on_gives_the_games_of_an_unbroken_search(game, method, monkeypatch):
    monkeypatch.setattr(best, "_LONGEST_TURN", 200_000)
    monkeypatch.setattr(best, "_BRIEF_STEPS", 0)

    def search(nodes, checkpoint):
        return sb.search(game, method.format(nodes), seed=1, threads=1, checkpoint=checkpoint)

    search(70_001, "saved")
    resumed, unbroken = search(2_000_000, "saved"), search(2_000_000, None)
    assert (resumed.position, resumed.runs[0].playouts) == (unbroken.position, 2_000_000)


def test_a_family_that_is_found_again_and_again_crowds_out_no_others():
    root = sb.start("morpion")
    context = new_context(root.game.rules, root.state(), new_rng(1))
    searcher = Lend().searcher(root.game.rules, context)
    frequent, rare = sb.load(ROOT / "docs/games/5T-175.spiel"), random_game("morpion", 1)
    for key, game in enumerate([frequent] * 30 + [rare], 1):
        searcher._admit(Family(key, np.array(game.numbers), np.array(game.numbers)))
    assert sorted(game.merit for game in changed_top_games(context).values()) == [rare.score, 175]


@pytest.mark.parametrize(
    ("together", "runs", "shares"), [("yes", 1, True), ("no", 1, False), ("yes", 2, False)]
)
def test_the_threads_of_one_run_take_in_each_others_games(together, runs, shares, monkeypatch):
    told, take_in = [], LendSearcher.take_in

    def watched(searcher, games):
        games = [game for game in games if game.line]
        told.extend((searcher, game) for game in games)
        take_in(searcher, games)
        assert searcher.context.counters.best_length >= max((g.merit for g in games), default=0)

    monkeypatch.setattr(LendSearcher, "take_in", watched)
    monkeypatch.setattr(ThreadExecutor, "slice", 0.002)
    method = f"{QUICK.format(4_000_000)},together={together}"
    assert sb.search(ANY, method, seed=1, threads=2, runs=runs).position.over
    assert (bool(told), len(set(told))) == (shares, len(told))


def test_a_brief_best_is_rebuild_and_leaves_lend_uncompiled(monkeypatch):
    monkeypatch.setattr(best.LendSearcher, "compile", None)
    games = [
        sb.search("morpion", f"{m}:nodes=30000", seed=1, threads=1) for m in ("best", "rebuild")
    ]
    assert games[0].position == games[1].position
    assert sb.search("morpion", time="10ms").position.over


def test_a_checkpoint_of_rebuild_carries_on_under_the_name_best():
    sb.search("morpion", "rebuild:focus=2,nodes=1000", checkpoint="saved", threads=1)
    result = sb.search("morpion", "best:focus=2,nodes=10", checkpoint="saved", threads=1)
    assert (result.method, result.runs[0].playouts) == ("rebuild:nodes=10,focus=2.0", 1000)
