import doctest
import json
import re
import shlex
import shutil
import sys
from pathlib import Path
from types import ModuleType

import pytest

import spielbaum as sb
from spielbaum import catalog
from tests.helpers import COMMAND, ROOT, call, own_api, serving

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def listing(page, language="python", number=0):
    text = (ROOT / "docs" / page).read_text()
    return re.findall(f"```{language}\n(.*?)```", text, re.DOTALL)[number]


@pytest.mark.parametrize(
    "page", ["README.md", *(f"docs/{name}.md" for name in ("library", "analysis", "reports", "rl"))]
)
def test_the_transcripts_are_true(page):
    failed, tried = doctest.testfile(str(ROOT / page), module_relative=False, encoding="utf-8")
    assert (failed, tried > 3) == (0, True)


@pytest.mark.parametrize("form", [0, 1], ids=["plain", "fast"])
def test_the_tutorials_game_works(form):
    Path("nim.py").write_text(listing("own-game.md", number=form))
    assert sb.check("nim.py").reason is None
    assert sb.perft("nim.py", 5, distinct=True) == [3, 5, 7, 9, 11]
    assert sb.start("nim.py", "3 1") == sb.start("nim.py", moves="3 1")
    assert (sb.solve("nim.py").best, sb.solve("nim.py:stones=40").result) == ("1", "loss")


def test_the_games_with_dice_and_secrets_work():
    for number, name in enumerate(("race.py", "roshambo.py")):
        Path(name).write_text(listing("kinds.md", number=number))
    assert sb.start("race.py", moves="leap").odds == {"heads": 0.6, "tails": 0.4}
    assert sb.start("race.py", moves="leap heads walk walk leap heads").payoffs == (1, -1, -1)
    assert sb.start("roshambo.py", moves="rock").seen_by(1).history == ("?",)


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
    def leads_somewhere(link):
        name, _, anchor = link.partition("#")
        target = page.parent / (name or page.name)
        return target.exists() and (not anchor or anchor in anchors(target))

    links = re.findall(r"\]\((?!https:)([^)]+)", page.read_text())
    assert [link for link in links if not leads_somewhere(link)] == []


def anchors(page):
    headings = re.findall("^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def commands(program, page):
    blocks = re.findall("```sh\n(.*?)```", page.read_text("utf-8"), re.DOTALL)
    lines = "".join(blocks).replace("\\\n", "").splitlines()
    return [
        shlex.split(line, comments=True)[1:] for line in lines if line.startswith(f"{program} ")
    ]


def shortened(words):
    """The same command, with little time and few games. A cluster has tests of its own."""
    less = {"--time": "20ms", "--games": "2", "--runs": "2"}
    pairs = zip(["", *words], words, strict=False)
    kept = [less.get(flag, word) for flag, word in pairs if "--cluster" not in (flag, word)]
    timed = dict.fromkeys(("search", "analyse", "play"), ("--time",))
    for flag in (timed | {"train": ("--games",), "match": ("--time", "--games")}).get(words[0], ()):
        kept += [] if flag in kept else [flag, less[flag]]
    return [re.sub("^net:", "net:gate=2,", re.sub(r"depth=\d+", "depth=2", word)) for word in kept]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if commands("spielbaum", page)], ids=lambda page: page.name
)
def test_the_commands_work(page, caplog):
    """In their order, since one may read what another has written."""
    sb.search("morpion", "nrpa:level=1", seed=1, out="mine.psol")
    sb.save(sb.start("meta", moves="B2B2 B2A1"), "saved.spiel")
    Path("nim.py").write_text(listing("own-game.md"))
    Path("race.py").write_text(listing("kinds.md"))
    Path("sampler.py").write_text(listing("own-search.md"))
    Path("mobility.py").write_text(listing("own-search.md", number=1))
    Path("openings.txt").write_text("9/9/9/9/9/9/2X6/9/9 o C3")
    Path("engine").write_text(f"#!/bin/sh\nexec {shlex.join(COMMAND)} engine meta --player random")
    Path("engine").chmod(0o755)
    shutil.copytree(ROOT / "examples", "examples")
    for words in commands("spielbaum", page):
        if words[0] == "serve":
            with serving(*words[1:]) as (url, _):
                assert url.startswith("http://127.0.0.1:")
        else:
            call(*shortened(words))
    assert "plain Python" not in caplog.text


def test_the_requests_to_the_api_work():
    view = {"id": ""}
    with own_api() as api:
        for url, _, body in commands("curl", ROOT / "docs" / "browser.md"):
            path = url.partition("/api/v1")[2].replace("ID", view["id"])
            view = api.post(path, json=json.loads(body)).raise_for_status().json()
    assert view["length"] == 2


def test_every_page_is_in_the_readmes_table():
    assert [page for page in PAGES[1:] if f"(docs/{page.name}) |" not in PAGES[0].read_text()] == []


def test_our_best_games_are_what_their_names_say():
    games = list((ROOT / "docs" / "games").rglob("*.spiel"))
    assert games
    for path in games:
        game = sb.load(path)
        assert path.stem == f"{game.game.variant}-{game.score}"
