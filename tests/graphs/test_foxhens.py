"""Solving Fox and Hens by slices.

With its count of quiet moves the game has no cycles. So a table is right if each entry follows from
those after its moves, which the plain rules can test anywhere.
"""

import itertools
import random
import re
import tarfile
from collections import Counter
from pathlib import Path

import numpy as np
import pytest

import spielbaum as sb
from spielbaum import catalog
from spielbaum.games.foxhens.board import BOARD, members
from spielbaum.games.foxhens.rules import FOXES, HENS, mirror
from spielbaum.native import bind, clone, kernel
from spielbaum.native.bit_matrices import has_bits, load_matrix, next_rows, store_matrix, transposed
from spielbaum.nnue import files
from spielbaum.searches.foxhens import analysis, solver
from spielbaum.searches.foxhens.attempt import Attempt
from spielbaum.searches.foxhens.bits_file import BITS
from spielbaum.searches.foxhens.slices import SIZES, Slice, code_of, index_in_slice, reachable
from spielbaum.searches.graph.files import PROGRESS, TABLE
from spielbaum.searches.player import Limits
from spielbaum.searches.tables import table_folder
from spielbaum.training import table_values

LATE = "HHH/H1H/1HF1H1F/1H1H1H1/3H3/3/3 h - 0"
WON = "HHH/1H1/1FHHH1F/1HHHHH1/7/HHH/3 h - 0"
TINY = "HHH/1HH/HH1HH2/F4F1/2H4/3/3 h - 0"
SAMPLES = Path(__file__).parent / "samples"


def stored(game, folder="t"):
    return table_folder(Path(folder), catalog.game(game)).read()[0]


def children_of(rules, state):
    moves = np.zeros(rules.max_moves, np.int64)
    for move in moves[: rules.moves(state, moves)]:
        child = clone(state)
        rules.play(child, int(move))
        yield child


def random_states(root, count):
    """Yield positions anywhere in the slices that can follow, each with a few that follow it."""
    rules = root.game.rules
    chance = random.Random(1)
    needed = rules.stall.bit_count()
    slices = sorted(reachable(Slice.of(root.state().hens), lambda each: each.hens >= needed))
    for part in chance.choices(slices, [each.size**0.5 for each in slices], k=count):
        state = rules.start()
        hens = int(chance.choice(part.sets()))
        state.hens = chance.choice([hens, mirror(hens)])
        foxes = chance.choice([1, 2, 2]) if rules.penalty else 2
        state.foxes = sum(1 << each for each in chance.sample(members(BOARD & ~state.hens), foxes))
        state.side = chance.choice([HENS, FOXES])
        state.quiet = chance.choice([0, chance.randrange(90, 100)])
        for _ in range(3):
            if not rules.is_over(state):
                yield state
                state = chance.choice(list(children_of(rules, state)))


@pytest.mark.parametrize(
    ("game", "position"),
    [
        ("foxhens", LATE),
        ("foxhens:capture=penalty,diagonals=yes", LATE),
        ("foxhens:stall=13", "HHH/H1H/HHF1HHF/HHH1HHH/3H3/3/3 h - 0"),
    ],
)
def test_each_entry_of_an_exact_table_follows_from_those_after_its_moves(game, position):
    root = sb.start(game, position)
    assert sb.solve(root, table="t").result != "unknown"
    table, rules = stored(game), root.game.rules
    results = Counter()
    for state in random_states(root, 400):
        later = [table.entry(each).result for each in children_of(rules, state)]
        result = table.entry(state).result
        assert result == (min if state.side == FOXES else max)(later), root.game.position_text(
            state
        )
        results[result] += 1
    assert min(results[each] for each in (-1, 0, 1)) > 20


def test_a_late_position_is_won_drawn_or_lost_with_and_without_a_table():
    root = sb.start("foxhens", LATE)
    sb.solve(root, table="t")
    table = stored("foxhens")
    fresh = (each for each in random_states(root, 1000) if each.side == HENS and not each.quiet)
    by_result = {table.entry(each).result: root.game.position_text(each) for each in fresh}
    assert sb.solve(sb.start("foxhens", by_result[0])).result == "draw"
    for result, word in ((1, "win"), (0, "draw"), (-1, "loss")):
        position = sb.start("foxhens", by_result[result])
        assert sb.solve(position, table="t").result == word
        assert sb.solve(position, table=f"own {word}").result == word
        assert sb.analyse(position, "perfect:table=t").result == word


def test_a_draw_is_not_claimed_where_the_sweeps_have_been_cut_short(monkeypatch):
    root = sb.start("foxhens", LATE)
    sb.solve(root, table="exact")
    exact = stored("foxhens", "exact")
    states = list(random_states(root, 300))
    drawn = next(each for each in states if exact.entry(each).result == 0 and each.quiet < 5)
    monkeypatch.setattr(solver, "_MOST_SWEEPS", 1)
    found = sb.solve(sb.start("foxhens", root.game.position_text(drawn)), table="short")
    assert (found.result, found.reason.endswith("100 quiet moves.")) == ("unknown", True)


@pytest.fixture
def small_attempts(monkeypatch):
    monkeypatch.setattr(analysis, "_ALWAYS_EXACT", 0)
    monkeypatch.setattr(analysis, "_FIRST_ATTEMPT", 3000)
    monkeypatch.setattr(analysis, "_FEWEST_MOVES", 10_000)


def test_a_proof_needs_only_some_slices_and_serves_to_play_and_to_train(
    small_attempts, monkeypatch
):
    root = sb.start("foxhens", WON)
    assert sb.solve(root, table="t", seed=1).result == "win"
    table = stored("foxhens")
    everything = reachable(Slice.of(root.state().hens), lambda each: each.hens >= 9)
    assert table.has_gaps
    assert table.positions < sum(each.positions for each in everything) / 2
    assert sb.check("foxhens", table="t", positions=300).valid

    for seed in range(5):
        chance = random.Random(seed)
        position = root
        while not position.over:
            if position.to_move == HENS:
                position = position.play(sb.analyse(position, "perfect:table=t", time=0.001).best)
            else:
                position = position.play(chance.choice(position.moves))
        assert position.winner == HENS
        assert len(position.history) < 120
    # What the table does not prove is searched, and is no draw or loss.
    assert {each.result for each in sb.analyse("foxhens", "perfect:table=t", time=0.01).moves} == {
        None
    }
    with pytest.raises(sb.InputError, match="lacks this position"):
        sb.solve("foxhens", table="t")

    monkeypatch.setattr(table_values, "_POSITIONS_PER_ROUND", 4000)
    monkeypatch.setattr(table_values, "_STEPS_PER_ROUND", 20)
    monkeypatch.setattr(table_values, "_WIDTH", 128)
    monkeypatch.setattr(table_values, "_LEARNING_RATE", 0.015)
    *_, student = table_values.train(root, table.bits[HENS], files.shipped_defence(root.game), 6)
    files.write(Path("student.net"), student)
    won, lost = (
        sb.analyse(sb.start("foxhens", each), "alphabeta:depth=1,net=student.net").value
        for each in (WON, "1H1/1H1/1FH1H1F/1HHHHH1/7/H2/3 h - 0")
    )
    assert won > 0.3
    assert lost < 0


def test_the_check_finds_a_false_win(small_attempts, monkeypatch):
    monkeypatch.setattr(solver, "_LOST", solver._LOST._replace(starts=np.array([24], np.int32)))
    sb.solve(sb.start("foxhens", WON), table="t", seed=1)
    found = sb.check("foxhens", table="t", positions=2000)
    assert not found.valid


def test_it_says_what_memory_it_needs_and_carries_on_with_that(small_attempts):
    root = sb.start("foxhens", WON)
    found = sb.solve(root, table="t", memory="1MB", seed=1)
    assert found.result == "unknown"
    assert re.match(r"The next attempt at a proof needs a memory of \d+MB", found.reason)
    assert sb.solve(root, table="t", seed=1).result == "win"


def test_a_table_that_is_stopped_after_every_few_slices_is_the_same(monkeypatch):
    root = sb.start("foxhens", LATE)
    sb.solve(root, table="whole", threads=1)
    give_up_after(60, monkeypatch)
    runs = 1
    while sb.solve(root, table="t", threads=1).result == "unknown":
        runs += 1
        with Path("t", BITS).open("ab") as file:
            file.write(b"what a killed run has written since")
    assert runs > 3
    assert Path("t", BITS).read_bytes() == Path("whole", BITS).read_bytes()
    assert sorted(each.name for each in Path("t").iterdir()) == [TABLE, BITS]


def give_up_after(count, monkeypatch):
    """Let `solve` pause after so many slices, and give up at its first pause."""
    run_attempt, run_analysis = Attempt.run, analysis.SliceAnalysis.run

    def run_briefly(attempt, stop, threads, keep):
        counter = itertools.count(1)

        def keep_and_count(part, packed):
            keep(part, packed)
            if next(counter) == count:
                stop.set()

        return run_attempt(attempt, stop, threads, keep_and_count)

    def run_once(*arguments):
        outcome = run_analysis(*arguments)
        return "memory" if outcome in ("time", "plan") else outcome

    monkeypatch.setattr(Attempt, "run", run_briefly)
    monkeypatch.setattr(analysis.SliceAnalysis, "run", run_once)


@pytest.mark.parametrize(
    "damage", [lambda b: b[:-8], lambda b: b[:99] + bytes([b[99] ^ 1]) + b[100:]]
)
def test_damaged_bits_are_refused(damage):
    sb.solve(sb.start("foxhens", TINY), table="t")
    bits = Path("t", BITS)
    bits.write_bytes(damage(bits.read_bytes()))
    with pytest.raises(sb.InputError, match=r"slices\.bits is damaged"):
        stored("foxhens")


def test_the_samples_of_version_1_open_and_carry_on():
    with tarfile.open(SAMPLES / "foxhens-v1.tar.xz") as archive:
        archive.extractall(filter="data")
    assert Path("unfinished", PROGRESS).exists()
    for folder in ("finished", "unfinished"):
        assert sb.solve(sb.start("foxhens", TINY), table=folder, threads=1).result == "win"
        assert sb.check("foxhens", table=folder, positions=200).valid
    assert Path("unfinished", BITS).read_bytes() == Path("finished", BITS).read_bytes()


def test_every_set_has_its_own_index_and_is_stored_itself_or_mirrored():
    assert SIZES.sum() == 2**33
    for part in map(Slice.named, ("3377000", "0113010", "1004101")):
        sets = part.sets().tolist()
        assert [index_in_slice(each) for each in sets] == [
            (at, len(sets)) for at in range(len(sets))
        ]
        assert len({*sets, *map(mirror, sets)}) == part.size
        assert {code_of(each) for each in sets} == {part.code}


def _shuffle(game, words):
    first, second = load_matrix(words, 0), load_matrix(words, 25)
    store_matrix(words, 50, transposed(first) & ~second | next_rows(second) >> 3 ^ first & 0xF0F0F)
    return has_bits(first ^ first), has_bits(first)


def test_compiled_matrices_agree_with_plain_ones(monkeypatch):
    monkeypatch.setattr(_shuffle, "__module__", "spielbaum.test")  # Only our own code has them.
    kernel(_shuffle)
    for seed in range(20):
        words = np.random.default_rng(seed).integers(2**32, size=80, dtype=np.uint32)
        words[:23] *= seed % 2
        plain = words.copy()
        assert bind(_shuffle, ())(words) == _shuffle((), plain) == (False, True)
        assert words.tolist() == plain.tolist()


def test_best_presses_on_with_the_hens_and_is_patient_with_the_foxes():
    game = catalog.game("foxhens")

    def points(player, side, thorough):
        position = sb.start(game, f"F1F/3/3H3/HHH1HHH/HHHHHHH/HHH/HHH {side} - 19")
        engine = catalog.player(player, game).engine(game, 1)
        found = engine.think(position, Limits(depth=1), thorough=thorough)
        return {each.move: each.details["points"] for each in found.moves if each.details}

    patient, impatient = (points(each, "h", True) for each in ("alphabeta:net=shipped", "best"))
    assert impatient["a4-a5"] == patient["a4-a5"]
    assert impatient["c4-d4"] == pytest.approx(patient["c4-d4"] / 4, abs=1) != 0
    assert points("best", "f", False) == points("alphabeta:net=shipped", "f", False)
    with pytest.raises(sb.InputError, match="needs the member quiet_moves"):
        catalog.player("alphabeta:impatience=0.1", catalog.game("meta"))


@pytest.mark.parametrize("search", ["alphabeta", "mcts"])
def test_the_foxes_are_played_by_the_network_from_self_play(search):
    game = catalog.game("foxhens")
    files.write(Path("defence.net"), files.shipped_defence(game))
    files.write(Path("usual.net"), files.shipped(game))

    def value(net, moves, thorough=False):
        player = catalog.player(f"{search}:net={net},nodes=300", game)
        position = sb.start(game, moves=moves)
        return player.engine(game, 1).think(position, player.own_limits(), thorough=thorough).value

    assert value("shipped", "d4-d5") == value("defence.net", "d4-d5") != value("usual.net", "d4-d5")
    assert value("shipped", "d4-d5", thorough=True) == value("usual.net", "d4-d5", thorough=True)
    assert value("shipped", "") == value("usual.net", "")
