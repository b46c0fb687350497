import doctest
import re
import sys
from pathlib import Path
from types import ModuleType

import pytest

import spielbaum as sb
from spielbaum import catalog
from tests.helpers import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def listing(page, language="python"):
    return re.search(f"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)[1]


@pytest.mark.parametrize("page", ["README.md", "docs/library.md"])
def test_the_transcripts_are_true(page):
    failed, tried = doctest.testfile(str(ROOT / page), module_relative=False, encoding="utf-8")
    assert (failed, tried > 3) == (0, True)


def test_the_tutorials_game_works():
    Path("nim.py").write_text(listing("own-game.md"))
    assert sb.check("nim.py").reason is None
    assert sb.perft("nim.py", 5, distinct=True) == [3, 5, 7, 9, 11]  # Its keys are small numbers.
    assert sb.start("nim.py", "3 1") == sb.start("nim.py", moves="3 1")
    assert (sb.solve("nim.py").best, sb.solve("nim.py:stones=40").result) == ("1", "loss")


def test_the_example_of_a_search_works(monkeypatch):
    module = ModuleType("greedy")
    monkeypatch.setitem(sys.modules, "greedy", module)
    exec(listing("inside.md"), vars(module))
    monkeypatch.setitem(catalog.PLAYERS, "greedy", module.Greedy())
    assert sb.match("meta", "greedy", "random", games=20, seed=1).score > 0.7


def test_the_example_of_a_file_is_legal():
    Path("game.spiel").write_text(listing("files.md", "json"))
    assert sb.verify("game.spiel").valid


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https:)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_our_best_games_are_what_their_names_say():
    games = list((ROOT / "docs" / "games").glob("*.spiel"))
    assert games
    for path in games:
        game = sb.load(path)
        assert path.stem == f"{game.game.variant}-{game.score}"
