"""`publish`: put a site together, and write it to a folder."""

import asyncio
import dataclasses
import json
import logging
import tempfile
from collections.abc import Iterable
from pathlib import Path
from urllib.parse import quote

from starlette.types import ASGIApp

from spielbaum import catalog
from spielbaum.core.game import Game
from spielbaum.games.user.loading import program_in, split_file_name
from spielbaum.nnue import files as networks
from spielbaum.nnue.network import Network
from spielbaum.parallel.threads import off_the_main_thread
from spielbaum.searches.perfect import Perfect
from spielbaum.support.digests import digest_of
from spielbaum.support.errors import InputError
from spielbaum.support.files import FileName, paths_of, read_bytes
from spielbaum.support.folders import data_folder
from spielbaum.web.app import PAGE, create_api
from spielbaum.web.catalog import WebCatalog
from spielbaum.web.site import folder
from spielbaum.web.site.behaviour import behaviour_of
from spielbaum.web.site.downloads import Files
from spielbaum.web.site.kernels import kernels_for
from spielbaum.web.site.python_files import PACKAGES, PythonFiles, files_in
from spielbaum.web.site.requests import body_of

_FOR_THE_WORKBENCH = "morpion:variant=5D", "morpion:start=any"
_KERNELS = f"{PACKAGES}/spielbaum/native/wasm/kernels"
_HEAD = """<meta http-equiv="Content-Security-Policy" content="{policy}" />
    <link rel="stylesheet" href="site/site.css" />
    <link rel="preload" href="site/answers.json" as="fetch" crossorigin />
    <link rel="modulepreload" href="api.js" />
    <link rel="modulepreload" href="dom.js" />
    <link rel="modulepreload" href="words.js" />
    <script type="module" src="site/site.js?{version}"></script>"""
_POLICY = "default-src 'self'; img-src 'self' data:; base-uri 'none'"
log = logging.getLogger("spielbaum")


@dataclasses.dataclass(frozen=True)
class Publication:
    """A site that has been written."""

    saved: Path
    bytes: int


def publish(*games: str, out: FileName, net: FileName | Iterable[FileName] = ()) -> Publication:
    """Write a site on which these games are played with no server, or else all built-in ones.

    A game that is named several times gets machine code for each set of options, and the page
    offers the first. `net` names the networks of users' games.
    """
    folder.require_ours(Path(out))
    specs = list(games or catalog.GAMES)
    specs += _FOR_THE_WORKBENCH if "morpion" in specs else ()
    chosen = {catalog.game(spec): spec for spec in specs}
    adopted = {path: _network_for_one_of(chosen, path) for path in paths_of(net)}
    for game in chosen:
        game.begin()  # A mistake in it shows before anything is downloaded.
    python = PythonFiles()
    by_spec = {_carried(game, spec, python.files): game for game, spec in chosen.items()}
    python.files |= {f"/games/{at}.net": path.read_bytes() for at, path in enumerate(adopted)}
    behaviours = python.rehearse(list(by_spec))
    with networks.adopting(adopted.values()):
        for spec, game in by_spec.items():
            if game.is_built_in or _is_alike(game, behaviours[spec]):
                python.files |= _below(_KERNELS, kernels_for(game))
        answers = _early_answers(WebCatalog(chosen))
    return Publication(Path(out), folder.write(Path(out), _site(python, by_spec, answers)))


def _network_for_one_of(games: Iterable[Game], path: Path) -> Network:
    network = networks.read(path)
    game = next((each for each in games if each.identity == network.game), None)
    if game is None:
        raise InputError(f"{path} is a network for {network.game}. Name that game too.")
    network.require_fit(game)
    return network


def _carried(game: Game, spec: str, files: Files) -> str:
    """Add a game's source and the files that its options name. Return its spec beside those."""
    file, _ = split_file_name(spec) or ("", "")
    own = {Path(name): source for name, source in program_in(file).sources.items()} if file else {}
    settings = game.spelt_settings()
    for key in game.declared():
        value = getattr(game, key)
        if path := value if isinstance(value, Path) else getattr(value, "file", None):
            own[Path(path)] = read_bytes(Path(path))
            settings |= {key: Path(path).name} if key in settings else {}
    for path, content in own.items():
        if files.setdefault(f"/games/{path.name}", content) != content:
            raise InputError(f"Two of the games' files are called {path.name}. Rename one.")
    # States that have not fitted its first layout widen that, here and so on the site.
    layouts = f"layouts/{type(game).__name__}"
    files |= _below(f"/games/{layouts}", files_in(data_folder() / layouts))
    return f"{game.name}:" + ",".join(f'{key}="{text}"' for key, text in settings.items())


def _is_alike(game: Game, behaviour_in_pyodide: str) -> bool:
    is_alike = behaviour_of(game) == behaviour_in_pyodide
    if not is_alike:
        log.warning(
            "On the site %s runs as plain Python, which is far slower, since its states or keys "
            "differ there. In a browser `hash` and NumPy's `int` have 32 bits. Use `sb.mix` for a "
            "key, and give each array a type such as np.int64.",
            game,
        )
    return is_alike


def _early_answers(offers: WebCatalog) -> bytes:
    """Return the answers for the first screens, by their requests as `site.js` spells them."""

    async def answers_of(api: ASGIApp) -> dict[str, str]:
        listing = json.loads(await body_of(api, "GET", "/api/v1/catalog"))
        answers = {"GET api/v1/catalog ": json.dumps(listing | {"cores": 1})}
        for name in (each["name"] for each in listing["games"]):
            setup = json.dumps({"game": name, "options": {}}, separators=(",", ":"))
            for method, path, body in (
                ("GET", f"rules/{quote(name)}", ""),
                ("POST", "preview", setup),
            ):
                answer = await body_of(api, method, f"/api/v1/{path}", body)
                answers[f"{method} api/v1/{path} {body}"] = answer
        return answers

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as data:
        api = create_api(offers, Path(data))
        # A notebook's thread has a loop of its own.
        answers = off_the_main_thread(lambda _: asyncio.run(answers_of(api)))
    return json.dumps(answers).encode()


def _site(python: PythonFiles, games: dict[str, Game], answers: bytes) -> Files:
    """Return the page as the server has it, with what takes the server's place."""
    own = files_in(Path(__file__).with_name("static"))
    packed = python.packed()
    files = files_in(PAGE) | {"offline.js": own.pop("offline.js"), ".nojekyll": b""}
    files |= _below("site", own | packed | {"answers.json": answers})
    files["licences.txt"] = python.licences()
    page = files["index.html"].decode()
    head = _HEAD.format(policy=_POLICY, version=digest_of(files.values()))
    page = page.replace('<script type="module" src="app.js"></script>', head)
    if not any(game.name == "morpion" for game in games.values()):
        page = page.replace("<body>", '<body class="without-morpion">')
    files["index.html"] = page.encode()
    download = sum(len(content) for name, content in packed.items() if not name.endswith(".js"))
    own_games = [game for game in games.values() if not game.is_built_in]
    large = {game.name for game in own_games} - {each.name for each in own_games if _is_small(each)}
    manifest = {
        "large": sorted(large),
        "download": download,
        "files": [*files, folder.MANIFEST],
    }
    return {folder.MANIFEST: json.dumps(manifest).encode()} | files


def _is_small(game: Game) -> bool:
    return Perfect.name in WebCatalog([game]).players_for(game)


def _below(path: str, files: Files) -> Files:
    return {f"{path}/{name}": content for name, content in files.items()}
