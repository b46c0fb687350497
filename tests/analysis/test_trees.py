import math
from pathlib import Path
from xml.etree import ElementTree

import pytest

import spielbaum as sb
from spielbaum import catalog
from spielbaum.analysis.trees.textbook import TextbookSearch
from tests.helpers import ROOT, call, random_game
from tests.kinds.helpers import CARDS, KUHN, PIG, cards_in, max_n


def searched(position, depth, prunes):
    evaluator = catalog.player("alphabeta", position.game).evaluator(position.game)
    return TextbookSearch(position, evaluator, depth, prunes, math.inf)


def texts_in(svg):
    return [each.text for each in ElementTree.fromstring(svg).iter() if each.tag.endswith("text")]


@pytest.mark.parametrize("seed", range(4))
def test_the_textbooks_searches_agree_with_the_player_and_cut_off_soundly(seed):
    position = random_game("tictactoe", seed, most=2 + seed % 2)
    whole, pruned = (searched(position, 3, prunes) for prunes in (False, True))
    best = sb.analyse(position, "minimax:depth=3").moves[0]
    expected = 30_000 - best.plies if best.result == "win" else best.details["points"]
    assert whole.root.score == pruned.root.score == expected
    assert pruned.positions < whole.positions == sum(sb.perft(position, 3))

    def compare(cut, exact):
        is_a_bound = cut.has_cut_offs and not cut.alpha < cut.score < cut.beta
        if not is_a_bound:
            assert cut.score == exact.score
        assert cut.score <= exact.score if cut.score >= cut.beta else cut.score >= exact.score
        assert [c.move for c in cut.children] + cut.cut == [c.move for c in exact.children]
        for pair in zip(cut.children, exact.children, strict=False):
            compare(*pair)

    compare(pruned.root, whole.root)


def test_chance_is_averaged():
    position = sb.start(PIG, moves="roll 6")
    assert searched(position, 4, True).root.score == pytest.approx(max_n(position, 4)[0])
    assert "Chance to move" in texts_in(
        sb.analyse(position, "alphabeta:depth=2", tree=True).tree.svg()
    )


def test_a_small_tree_is_drawn_whole_with_its_cut_offs():
    moves = "B2 A1 C3 A3 A2"
    call("analyse", "tictactoe", "--moves", moves, "--player", "alphabeta", "--tree", "a.svg")
    texts = texts_in(Path("a.svg").read_text("utf-8"))
    assert texts[0] == "Alpha-beta to depth 4: 36 positions, 4 cut-offs"
    assert (texts.count("cut"), texts.count("≤ 0")) == (6, 2)
    plain = sb.analyse(sb.start("tictactoe", moves=moves), "minimax", tree="a.png").tree
    assert len(list(plain.root.walk())) == 1 + sum(sb.perft(plain.root.position, 4))
    assert Path("a.png").read_bytes().startswith(b"\x89PNG")


def test_a_depth_that_is_too_large_is_said_so(monkeypatch):
    monkeypatch.setattr("spielbaum.analysis.trees.textbook.MOST_POSITIONS", 100)
    tree = sb.analyse("tictactoe", "minimax:depth=5", tree=True).tree
    assert (tree.title, tree.root.width <= 26) == ("Minimax to depth 2: 81 positions", True)
    assert tree.remarks[-1].startswith("Depth 5 is too large")


def test_mcts_shows_the_visits_of_all_its_threads():
    found = sb.analyse("meta", "mcts:nodes=5000", tree=True, seed=1, threads=2)
    root = found.tree.root
    visits = {found.position.game.show_move(m.move): m.details["visits"] for m in found.moves}
    *drawn, rest = root.children
    assert (root.note, rest.value, drawn[0].is_best) == ("5,000", "+76", True)
    assert [int(child.note) for child in drawn] == [visits[child.move] for child in drawn]
    assert root.height > 2
    line = [node.move for node in root.walk() if node.is_best][1:]
    assert line[:3] == [found.position.game.show_move(move) for move in found.line[:3]]
    for node in drawn:
        assert 0 < sum(int(child.note or 0) for child in node.children) <= int(node.note)
    assert found._repr_svg_() == found.tree.svg()


def test_all_values_are_for_the_roots_side():
    tree = sb.analyse(sb.start("tictactoe", moves="B2 A2"), tree=True).tree
    line = [node for node in tree.root.walk() if node.is_best]
    assert ([node.value for node in line], line[-1].position.winner) == (["win"] * 6, 0)


def test_a_tree_tells_no_secret():
    position = sb.start(KUHN, moves=CARDS[:2])
    svg = sb.analyse(position, "mcts:nodes=50", tree=True).tree.svg()
    assert cards_in(svg) <= {CARDS[0]}
    assert set(position.moves) <= set(texts_in(svg))


def test_a_users_board_gets_a_heat_map():
    game = ROOT / "examples" / "connect4.py"
    call("analyse", game, "--player", "mcts:nodes=100", "--out", "a.svg")
    assert len(texts_in(Path("a.svg").read_text("utf-8"))) == 7


@pytest.mark.parametrize(
    ("more", "why"), [(["a.txt"], "must end in .svg"), (["a.svg", "--out", "a.svg"], "two files")]
)
def test_a_refusal_names_the_cause(more, why):
    with pytest.raises(sb.InputError, match=why):
        call("analyse", "tictactoe", "--tree", *more)
