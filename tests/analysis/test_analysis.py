import json
import random
from pathlib import Path

import pytest

import spielbaum as sb
from spielbaum import catalog
from spielbaum.analysis.analyst import Analyst, new_analyst
from spielbaum.analysis.move_proofs import MoveProofs
from spielbaum.analysis.review import review_backwards
from spielbaum.native import StopFlag
from spielbaum.searches.player import Limits
from tests.analysis.games import GAME_A, GAME_B
from tests.helpers import call, random_game

AMPLE = Limits(seconds=600)  # An analysis ends as soon as all is proven.
RESULTS = {1: "win", 0: "draw", -1: "loss"}
KNOWN = {}
ENDGAMES = 40  # Of each game.


def perfect_move(position, move):
    """By plain exhaustive search: the result for the mover, and the moves until a win or loss."""
    after = position.play_legal(move)
    if after.over:
        return round(2 * after.points(position.to_move)) - 1, 1
    value, plies = max(perfect_moves(after).values(), key=goodness)
    return value if after.to_move == position.to_move else -value, plies + 1


def perfect_moves(position):
    key = position.game, position.game.rules.key(position.state())  # A position's own hash is slow.
    if key not in KNOWN:
        KNOWN[key] = {move: perfect_move(position, move) for move in position.moves}
    return KNOWN[key]


def goodness(outcome):
    value, plies = outcome
    return value, -value * plies


def expected(outcome):
    value, plies = outcome
    return value, RESULTS[value], plies if value else None


def endgames(game, most_cells):
    """Seeded games, each from where it has so few cells left to play in."""
    seed, found = 0, 0
    while found < ENDGAMES:
        position, chance, seed = sb.start(game), random.Random(seed), seed + 1
        while not position.over and free_cells(position) > most_cells:
            position = position.play_legal(chance.choice(position.moves))
        if not position.over:
            position, found = sb.start(game, position.text), found + 1
            while not position.over:
                position = position.play_legal(chance.choice(position.moves))
            yield position


def free_cells(position):
    return sum(map(int.bit_count, position.state().free.tolist()))


@pytest.mark.parametrize(("game", "most_cells"), [("tictactoe", 5), ("meta", 5)])
def test_values_ranking_and_marks_agree_with_an_exhaustive_search(game, most_cells):
    rules = catalog.game(game)
    analyst = new_analyst(catalog.player("best", rules), rules, AMPLE, seed=1)
    marks = set()
    for end in endgames(game, most_cells):
        start = end.rewound(0)
        found, truth = analyst.think(start, AMPLE, thorough=True), perfect_moves(start)
        values = {each.move: (each.value, each.result, each.plies) for each in found.moves}
        assert values == {move: expected(outcome) for move, outcome in truth.items()}
        order = [goodness(truth[each.move]) for each in found.moves]
        assert order == sorted(order, reverse=True)
        if found.moves[0].plies:
            assert (len(found.line), start.play(found.line).over) == (found.moves[0].plies, True)
        truths = [perfect_moves(before) for before, _ in end.turns()]
        for each in review_backwards(end, analyst, AMPLE, StopFlag()):
            truth = truths[each.number - 1]
            best = max(truth.values(), key=goodness)
            assert (each.value, each.result, each.plies) == expected(truth[each.move])
            assert goodness(truth[each.best]) == goodness(best)
            assert each.mark == ("??" if truth[each.move][0] < best[0] else "")
            marks.add(each.mark)
    assert marks == {"", "??"}


def test_the_prover_is_spared_until_there_is_something_to_prove():
    game, made = catalog.game("meta"), []
    engine = catalog.player("mcts", game).engine(game, 1)
    analyst = Analyst(engine, lambda: made.append(1) or MoveProofs(game, 1, timed=False))
    for played, provers in ((0, 0), (4, 0), (46, 1)):
        position = sb.start("meta", moves=GAME_A.split()[:played])
        analyst.think(position, Limits(nodes=500), thorough=True)
        assert len(made) == provers


def test_lengths_are_exact_where_a_side_moves_twice():
    measured = 0
    for seed in range(6):
        end = random_game("foxhens", seed)
        position = end.rewound(len(end.history) - 4)
        plain = sb.analyse(position, "minimax:depth=6").moves
        found = sb.analyse(position, "alphabeta:depth=6", threads=1).moves
        lengths = {(each.move, each.result, each.plies) for each in plain if each.plies}
        assert lengths <= {(each.move, each.result, each.plies) for each in found}
        measured += len(lengths)
    assert measured > 6


@pytest.mark.parametrize("player", ["best", "mcts:nodes=20", "alphabeta:depth=4"])
def test_a_win_at_once_comes_first(player):
    found = sb.analyse(sb.start("meta", moves=GAME_B.split()[:39]), player, time=600, threads=1)
    assert (found.best, found.moves[0].plies, found.line) == ("A2B1", 1, ("A2B1",))


def test_a_forced_loss_is_shown_as_one():
    shown = call("analyse", "meta", "--moves", " ".join(GAME_A.split()[:46]), "--time", "10m")
    assert "β1;C2 loses in 8" in " ".join(shown.split())


@pytest.mark.parametrize("player", ["mcts", "mcts:net=shipped"])
def test_only_searched_moves_have_values_and_these_give_the_order(player):
    position = sb.start("meta")
    hasty = sb.analyse(position, f"{player},nodes=30".replace("mcts,", "mcts:"), threads=1, seed=1)
    assert all((each.value is None) == (each.details["visits"] < 2) for each in hasty.moves)
    found = sb.analyse(position, f"{player},nodes=9000".replace("mcts,", "mcts:"), threads=1)
    values = [each.value for each in found.moves]
    assert values == sorted(values, reverse=True)
    assert min(each.details["visits"] for each in found.moves) >= 9000 // 3 // 81
    assert found.line[0] == found.best


def test_a_review_is_printed_and_stored_with_the_game():
    moves = GAME_A.split()
    sb.save(sb.start("meta", sb.start("meta", moves=moves[:42]).text, moves[42:]), "a.spiel")
    found = json.loads(call("review", "a.spiel", "--time", "10m", "--out", "b.png", "--json"))
    assert [each["move"] for each in found["moves"]] == moves[42:]
    marked = {42 + each["number"]: each["mark"] for each in found["moves"] if each["mark"]}
    assert marked == {47: "??", 48: "??"}
    assert (found["moves"][4]["value"], found["moves"][4]["plies"]) == (-1, 8)
    assert 30 < found["accuracy"]["X"] == found["accuracy"]["O"] < 85
    sb.convert("b.png", "b.spiel")
    assert json.loads(Path("b.spiel").read_text())["review"]["5"]["mark"] == "??"
    assert "X: accuracy 100%, 0 mistakes" in call("review", won_game(), "--time", "10m")


def won_game():
    sb.save(sb.start("tictactoe", moves="B2 A2 A1 B1 C3"), "won.spiel")
    return "won.spiel"


def test_a_review_refuses_what_it_cannot_do_before_it_begins():
    with pytest.raises(sb.InputError, match="needs a player that searches"):
        sb.review(won_game(), "random")
    with pytest.raises(sb.InputError, match="can hold a review"):
        sb.review(won_game(), out="a.psol")
    with pytest.raises(sb.InputError, match="for one player"):
        sb.review(sb.start("morpion"))
    assert sb.review(sb.start("tictactoe"), time=600).accuracy == {"X": None, "O": None}
