"""A published site in both browsers. To be quick, it has only the kernels that these tests use."""

import gzip
import json
import random
import shutil
import tempfile
from pathlib import Path
from unittest import mock
from urllib.parse import urlencode

import numpy as np
import pytest

import spielbaum as sb
from spielbaum import catalog
from spielbaum.tools import bench
from spielbaum.web.site import kernels
from tests.helpers import ROOT, random_game
from tests.site.hosting import BROWSERS, ask, hosting, in_pyodide, measure_in_pyodide, new_browser
from tests.web.tabs import installed, js

HEX = str(ROOT / "examples" / "hex.py")
AWKWARD = str(Path(__file__).with_name("awkward.py"))
FIXED_WORK = [
    ("morpion", "random:playouts=3000"),
    ("meta", "alphabeta:net=shipped,nodes=20000"),
    (HEX, "alphabeta:nodes=5000"),
    (AWKWARD, "alphabeta:nodes=2000"),
]
WEAKER = "no machine code"
SURVEY = """
import json, sys
import numpy as np
from spielbaum import catalog
from spielbaum.native.binding import recording_pairs
from spielbaum.native.wasm import names
from spielbaum.web.site import behaviour, kernels
survey = {}
for spec in (*catalog.GAMES, "morpion:start=any", "nested:dims=3", "explode:size=9"):
    game = catalog.game(spec)
    with recording_pairs() as pairs:
        if spec != "tictactoe":  # It would be solved on the way.
            kernels.prepare_searches(game)
    survey[spec] = sorted(set(map(names.name_of, pairs)))
    if not game.start_is_free:
        survey[spec].append(behaviour.behaviour_of(game))
for part in ("games.morpion", "games.nested", "games.foxhens", "games.explode", "searches.morpion"):
    for name, module in list(sys.modules.items()):
        for key, value in vars(module).items() if name.startswith(f"spielbaum.{part}.") else ():
            if isinstance(value, np.ndarray) and value.dtype.kind != "f":
                survey[f"{name}.{key}"] = names._digest(value, {})
"""
COMPILED_KERNELS = """
from spielbaum.native import binding
len({id(each.entry) for each in binding._loaded.values() if each.entry})
"""
DRAWS = """
import json, random, sys
import numpy as np
from spielbaum.web.site.worker import SITE
def draws():
    return [random.random(), np.random.random()]
in_the_snapshot = draws()
SITE.open("/visitor", [], print, None)
json.dumps([sys.flags.hash_randomization, in_the_snapshot, draws()])
"""


def prepare_few(game):
    for name, search in FIXED_WORK:
        if catalog.game(name) == game:
            measured(name, search)
    if game.name == "tictactoe":
        kernels.GraphSolver(game.begin(), 0, 1).compile()


def measured(game, search):
    return (bench.measure_search if game == "morpion" else bench.measure_player)(game, search)


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    installed("npm")
    folder = tmp_path_factory.mktemp("host") / "my games"
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("SPIELBAUM_DATA", str(folder.with_name("data")))
        with mock.patch.object(kernels, "prepare_searches", prepare_few):
            sb.publish(*catalog.GAMES, HEX, AWKWARD, out=folder)
    return folder


def type_moves(tab, moves):
    for move in moves:
        tab.enter("form input", move)
        tab.evaluate("document.querySelector('form input').form.requestSubmit()")
        tab.rests()


def play_to_the_end(tab, game):
    """Open a link to a random game, type its last moves, and return the game's id."""
    end = random_game(game, seed=1)
    name = catalog.game(game).name
    tab.go(f"#/new?{urlencode({'game': name, 'moves': ' '.join(end.history[:-3])})}")
    tab.sees(f'.table[data-length="{len(end.history) - 3}"]')
    type_moves(tab, end.history[-3:])
    tab.sees('.table[data-over="true"]')
    view = ask(tab, "GET", "/games")[0]
    assert (view["game"], view["length"], view["winner"]) == (name, len(end.history), end.winner)
    tab.go("#/saved")
    return view["id"]


def download(tab, label):
    """Press a link to a file, and return the name and the bytes that the browser is offered."""
    tab.evaluate("""(() => {
        const { click } = HTMLElement.prototype;
        HTMLAnchorElement.prototype.click = function () {
            if (this.href.startsWith("blob:")) self.offered = this.download;
            else click.call(this);
        };
        URL.createObjectURL = (blob) => ((self.blob = blob), "blob:");
        self.offered = null;
    })()""")
    tab.press(label, ".downloads a")
    name = tab.until("self.offered")
    return name, bytes(tab.evaluate("blob.arrayBuffer().then(it => [...new Uint8Array(it)])"))


def plays_against_the_computer(tab):
    tab.go("#/")
    tab.evaluate("localStorage.setItem('level', 'alphabeta:time=20ms')")
    tab.until("all('.card[data-game=\"hex.py\"]').some(card => (card.click(), true))")
    tab.press("Start")
    for length in (0, 2):
        tab.sees(f'.table[data-length="{length}"]')
        tab.until("all('.spot[data-moves]')[0]?.dispatchEvent(new PointerEvent('click'))")
    tab.sees('.table[data-length="4"]')


def plays_a_game_in_plain_python(tab):
    """The site has no machine code for `mcts` on this game."""
    view = ask(tab, "POST", "/games", {"game": "awkward.py", "seats": ["mcts:nodes=9", "human"]})
    tab.open(view["id"])
    tab.sees('.table[data-length="1"]')
    tab.sees("#notices", WEAKER)
    tab.go("#/saved")


def opens_from_the_book(tab):
    view = ask(tab, "POST", "/games", {"game": "meta", "seats": ["best:time=1s", "human"]})
    tab.open(view["id"])
    tab.sees('.table[data-length="1"]')
    tab.go("#/saved")


def takes_a_move_during_an_analysis(tab):
    game = ask(tab, "POST", "/games", {"game": "hex.py"})["id"]
    tab.evaluate(js("sessionStorage.setItem(%s, 'alphabeta')", f"analysis of {game}"))
    tab.open(game)
    tab.sees(".analysis .ranking button")
    type_moves(tab, ["d4"])
    tab.sees('.table[data-length="1"]')
    tab.go("#/saved")
    tab.until("await fetch('api/v1/status').then(it => it.json()).then(it => !it.analyses)")


def searches_morpion(tab):
    tab.go("#/workbench")
    tab.enter("select[name=method]", "random")
    tab.press("Search")
    tab.sees(".status", "Best score")
    tab.press("Stop")
    tab.sees(".status", "Verified and saved")
    score = ask(tab, "GET", "/searches/background")["best"]
    for label in (".spiel", "PNG"):
        name, content = download(tab, label)
        Path(name).write_bytes(content)
        verdict = sb.verify(name)
        assert (verdict.valid, verdict.score) == (True, score)
    assert score > 60
    upload = "fetch('api/v1/uploads', {method: 'POST', body: blob}).then(it => it.json())"
    assert tab.evaluate(upload)["score"] == score


@pytest.mark.parametrize("browser", BROWSERS)
def test_a_site_plays_searches_and_keeps_its_games(site, browser, tmp_path):
    own = shutil.copytree(site, tmp_path / "host" / site.name)
    with hosting(own) as (url, host), new_browser(browser, url) as tab:
        tab.load(tab.api.url)
        tab.sees(".card svg")
        assert len(tab.texts(".card")) == len(catalog.GAMES) + 2
        plays_against_the_computer(tab)
        takes_a_move_during_an_analysis(tab)
        searches_morpion(tab)
        assert WEAKER not in tab.evaluate("document.body.innerText")
        plays_a_game_in_plain_python(tab)
        opens_from_the_book(tab)
        games = [play_to_the_end(tab, game) for game in (*catalog.GAMES, HEX)]
        assert tab.errors == []

        page = own / "index.html"  # It becomes a newer site, and then its host goes away.
        page.write_text(page.read_text().replace("site.js?", "site.js?newer"))
        tab.reload()
        tab.sees(f'.library a[href$="{games[-1]}"]')
        tab.until("(await navigator.serviceWorker.ready).active.scriptURL.includes('newer')")
        host.terminate()
        host.wait()
        tab.reload()
        for game in games:
            tab.sees(f'.library a[href$="{game}"]')
        tab.open(games[2])
        tab.sees('.table[data-over="true"]')


@pytest.fixture(scope="module", params=BROWSERS)
def python_tab(request, site):
    """A tab for `in_pyodide`, which takes seconds to start."""
    with hosting(site) as (url, _), new_browser(request.param, url) as tab:
        yield tab


def test_webassembly_gives_the_native_signatures(python_tab):
    for game, search in (*FIXED_WORK, FIXED_WORK[-1]):  # A kernel is not loaded a second time.
        native = measured(game, search)
        found = measure_in_pyodide(python_tab, Path(game).name, search)
        assert (found["nodes"], found["signature"]) == (native.nodes, native.signature), game
    assert in_pyodide(python_tab, COMPILED_KERNELS) == len(FIXED_WORK)


def test_a_visit_draws_its_own_random_numbers_and_the_snapshot_has_none(python_tab):
    is_hash_random, in_the_snapshot, in_the_visit = json.loads(in_pyodide(python_tab, DRAWS))
    from_zero = random.Random(0), np.random.RandomState(0)
    assert not is_hash_random
    assert in_the_snapshot == [each.random() for each in from_zero]
    assert set(in_the_visit).isdisjoint(each.random() for each in from_zero)


def test_a_site_holds_no_path_of_the_machine_that_wrote_it(site):
    texts = [gzip.decompress(path.read_bytes()) for path in site.glob("site/*.bin")]
    assert len(texts) > 1
    texts += [path.read_bytes() for path in site.rglob("*.json")]
    for folder in (ROOT, Path(tempfile.gettempdir(), tempfile.gettempprefix())):
        assert not any(str(folder).encode() in text for text in texts)


@pytest.mark.parametrize("python_tab", ["chromium"], indirect=True)
def test_the_built_in_games_and_their_kernels_names_are_the_same_in_pyodide(python_tab):
    """There NumPy's default integers have 32 bits, which may spoil a table or a layout."""
    native = {}
    exec(SURVEY, native)
    found = json.loads(in_pyodide(python_tab, f"{SURVEY}json.dumps(survey)"))
    assert "spielbaum.games.morpion.tracks.CROSSINGS" in found
    assert found == {key: native["survey"][key] for key in found}
