"""What the user docs name is promised. These tests read the docs, and look for it in the product.

`test_docs.py` runs their examples.
"""

import inspect
import json
import re
import shlex
from unittest import mock

import pytest
import typer

import spielbaum as sb
from spielbaum.cli import app
from spielbaum.tools import bench
from tests.helpers import ROOT, call, own_api

USER_PAGES = [ROOT / "README.md", *sorted(set(ROOT.glob("docs/*.md")) - {ROOT / "docs/inside.md"})]
COMMANDS = typer.main.get_command(app).commands
# The least work that shows all of a command's keys, and of its library call's attributes.
WORK = {
    "games": [""],
    "search": ["morpion --method nrpa:level=1"],
    "compare": ["morpion nrpa:nodes=1 --runs 2"],
    "families": ["puzzle.spiel"],
    "verify": ["game.spiel"],
    "convert": ["game.spiel copy.spiel"],
    "analyse": ["tictactoe --player mcts:nodes=20"],
    "review": ["game.spiel --player mcts:nodes=20"],
    "solve": ["tictactoe"],
    "report": ["tictactoe --time 1s"],
    "selfplay": ["tictactoe a.npz --player random --games 1"],
    "match": ["tictactoe random random --games 2"],
    "tournament": ["tictactoe random mcts:nodes=5 --games 2"],
    "tune": ["tictactoe mcts:nodes=5,exploration=0.1..2 --games 2"],
    "book": ["tictactoe a.txt --size 1 --player mcts:nodes=20"],
    "train": ["tictactoe matchbox --games 1", "meta net:width=128,nodes=8,gate=2 --games 2"],
    "publish": ["meta --out site"],
    "new": ["game a.py"],
    "check": ["tictactoe"],
    "perft": ["tictactoe 1"],
    "bench": [""],
}


def text_of(page):
    return (ROOT / "docs" / page).read_text("utf-8")


def code_in(text):
    """Return what stands in backquotes, outside listings."""
    return re.findall("`([^`]+)`", re.sub("```.*?```", "", text, flags=re.DOTALL))


def rows_of(page, heading):
    """Return the cells of each row of the table whose first column has this heading."""
    table = re.search(rf"^\| {heading} \|.*\n.*\n((?:\|.*\n)+)", text_of(page), re.MULTILINE)
    return [re.split(r"(?<!\\)\|", row)[1:-1] for row in table[1].splitlines()]


def words_in(cell):
    return {word for code in code_in(cell) for word in re.findall(r"^\w+", code)}


KEYS = {
    code_in(row[0])[0].split()[0]: words_in(row[2]) for row in rows_of("commands.md", "Command")
}
ATTRIBUTES = {
    name: words_in(row[1]) for row in rows_of("library.md", "Call") for name in words_in(row[0])
}
MENTIONED = sorted({code for page in USER_PAGES for code in code_in(page.read_text("utf-8"))})


def keys_in(value):
    if isinstance(value, dict):
        return set(value) | keys_in(list(value.values()))
    return set().union(*map(keys_in, value)) if isinstance(value, list) else set()


def attributes_of(result):
    """Return a result's attributes, and those of the entries of its lists."""
    entries = [each[0] for each in vars(result).values() if isinstance(each, tuple) and each]
    return {name for each in (result, *entries) for name in dir(each)}


def test_the_docs_list_every_command_and_every_public_name():
    assert set(KEYS) == set(COMMANDS)
    assert set(sb.__all__) - words_in(text_of("library.md")) == set()
    assert set(ATTRIBUTES) <= set(sb.__all__)


def test_every_command_that_prints_json_is_tried_here():
    takes_json = {name for name, command in COMMANDS.items() if "--json" in flags_of(command)}
    assert takes_json == set(WORK) == {name for name, keys in KEYS.items() if keys}


@pytest.mark.parametrize("name", WORK)
def test_a_command_and_its_call_give_what_the_docs_say(name, monkeypatch):
    sb.save(sb.start("morpion"), "puzzle.spiel")
    sb.save(sb.start("tictactoe", moves="B2 A2"), "game.spiel")
    monkeypatch.setattr(bench, "_SEARCHES", [("morpion", "nrpa:level=1")])
    monkeypatch.setattr(bench, "_PLAYERS", [])
    if name == "publish":  # `tests/site` does the slow parts.
        python = mock.Mock(files={}, packed=dict, licences=bytes)
        monkeypatch.setattr("spielbaum.web.site.publishing.PythonFiles", lambda: python)
        monkeypatch.setattr("spielbaum.web.site.publishing.kernels_for", lambda _: {})
    function_name = "list_games" if name == "games" else name
    function, results = getattr(sb, function_name), []

    def call_and_remember(*arguments, **keywords):
        results.append(function(*arguments, **keywords))
        return results[-1]

    with mock.patch.object(sb, function_name, call_and_remember):
        printed = [json.loads(call(name, *shlex.split(each), "--json")) for each in WORK[name]]
    assert KEYS[name] - keys_in(printed) == set()
    if promised := ATTRIBUTES[function_name]:
        assert promised - set().union(*map(attributes_of, results)) == set()


def test_the_calls_take_the_arguments_that_the_docs_show():
    shown = [code for row in rows_of("library.md", "Call") for code in code_in(row[0])]
    calls = [re.fullmatch(r"(\w+)\((.*)\)", code).groups() for code in shown if "(" in code]
    assert len(calls) > 15
    for name, arguments in calls:
        parameters = list(inspect.signature(getattr(sb, name)).parameters)
        named = re.findall(r"(\w+)(=?)(?:None|\(\))?", arguments)
        positional = [word for word, is_keyword in named if not is_keyword]
        assert positional == parameters[: len(positional)], name
        assert {word for word, _ in named} <= set(parameters), name


def flags_of(command):
    return {flag for parameter in command.params for flag in parameter.opts} | {"--help"}


def test_every_flag_in_the_docs_exists():
    any_command = set().union(*map(flags_of, COMMANDS.values()))
    tried = 0
    for code in MENTIONED:
        first = code.removeprefix("spielbaum ").split()[0]
        if first in COMMANDS or first.startswith("--"):
            flags = set(re.findall(r"(?<!\S)--[a-z-]+", code))
            assert flags <= (flags_of(COMMANDS[first]) if first in COMMANDS else any_command), code
            tried += len(flags)
    assert tried > 50


def test_every_option_in_the_docs_exists():
    entries = [entry for entries in sb.list_games().values() for entry in entries]
    options = {entry["name"]: {each["name"] for each in entry["options"]} for entry in entries}
    specs = [spec for code in MENTIONED for spec in re.findall(r"\b(\w+):(\w+=\S*)", code)]
    known = [(name, settings) for name, settings in specs if name in options]
    assert len(known) > 20
    for name, settings in known:
        assert set(re.findall(r"(\w+)=", settings)) <= options[name], f"{name}:{settings}"


def test_every_route_in_the_docs_exists():
    with own_api() as api:
        paths = api.get("/openapi.json").json()["paths"]
    served = [
        (method.upper(), re.sub(r"\{\w+\}", r"\\w+", path))
        for path in paths
        for method in paths[path]
    ]
    shown = re.findall(r"`(GET|POST|PUT|PATCH|DELETE) (/[^?`]*)", text_of("browser.md"))
    assert len(shown) > 5
    for method, path in shown:
        assert any(
            method == each and re.fullmatch(form, f"/api/v1{path}") for each, form in served
        ), path
