"""What `publish` refuses, what it leaves alone, and which kernels it chooses."""

import json
import os
from pathlib import Path

import pytest

import spielbaum as sb
from spielbaum import catalog
from spielbaum.native.binding import recording_pairs
from spielbaum.native.wasm.names import name_of
from spielbaum.web.site import downloads, folder
from tests.helpers import ROOT


def site_of(**files):
    listed = json.dumps({"files": [*files, folder.MANIFEST]})
    return {folder.MANIFEST: listed.encode()} | files


def contents(path):
    return {str(each.relative_to(path)) for each in Path(path).rglob("*") if each.is_file()}


def test_a_newer_site_replaces_only_the_files_of_the_last():
    out = Path("out")
    (out / ".git").mkdir(parents=True)
    folder.write(out, site_of(a=b"1", b=b"1", **{"../outside": b"mine"}))
    for name in ("CNAME", ".git/HEAD"):
        (out / name).write_text("mine")
    folder.write(out, site_of(a=b"2"))
    assert contents(out) == {"a", "CNAME", ".git/HEAD", folder.MANIFEST}
    assert ((out / "a").read_text(), Path("outside").read_text()) == ("2", "mine")
    with pytest.raises(sb.InputError, match=r"Will not overwrite .*CNAME"):
        folder.write(out, site_of(a=b"3", CNAME=b"ours"))
    assert (out / "a").read_text() == "2"


@pytest.mark.parametrize(
    ("npm", "message"),
    [
        (None, "needs npm"),
        ("echo no network >&2; exit 1", r"Cannot download pyodide.*:\n    no network"),
        (f"echo forged > {downloads.PYODIDE}", "does not have the expected checksum"),
    ],
)
def test_a_failed_download_leaves_the_folder_as_it_was(npm, message, monkeypatch, tmp_path):
    if npm:
        Path("npm").write_text(f"#!/bin/sh\n{npm}\n")
        Path("npm").chmod(0o755)
    monkeypatch.setenv("PATH", os.fspath(tmp_path))
    monkeypatch.setenv("SPIELBAUM_CACHE", "cache")
    folder.write(Path("out"), site_of(a=b"1"))
    with pytest.raises(sb.InputError, match=message):
        sb.publish("meta", out="out")
    assert (contents("out"), contents("cache")) == ({"a", folder.MANIFEST}, set())


def test_a_network_for_another_game_is_refused():
    with pytest.raises(sb.InputError, match=r"is a network for meta .* Name that game too"):
        sb.publish("explode", out="out", net=ROOT / "tests/nnue/samples/meta-v4.net")


def name_for(spec, player="alphabeta"):
    game = catalog.game(spec)
    with recording_pairs() as pairs:
        catalog.player(player, game).engine(game, 0)
    return name_of(pairs[0])


def test_a_kernel_is_not_taken_for_that_of_other_options_or_another_search():
    Path("nim.py").write_text("""class Nim:
        def __init__(self, most=3): self.most = most
        def start(self): return [9, 0]
        def to_move(self, state): return state[1]
        def moves(self, state): return [1, 2][: min(state[0], self.most)]
        def play(self, state, move): return [state[0] - move, 1 - state[1]]
        def result(self, state): return 1 if state[1] else -1
    """)
    games = "meta", "meta:tiebreak=boards", "foxhens", "foxhens:stall=13", "nim.py", "nim.py:most=4"
    names = [*map(name_for, games), name_for("meta", "mcts"), name_for("meta", "mcts:net=shipped")]
    assert len(set(names)) == len(names)
    assert name_for("meta", "alphabeta:depth=3") == names[0]


def test_a_kernel_keeps_its_name_when_a_copy_of_its_file_is_loaded():
    source = (ROOT / "examples" / "hex.py").read_bytes()

    def names_for(file):
        game = catalog.game(file)
        with recording_pairs() as pairs:
            catalog.player("alphabeta", game).engine(game, 0)
        return [name_of(pair) for pair in pairs]

    Path("one.py").write_bytes(source)
    Path("two.py").write_bytes(source)
    before = names_for("one.py")
    catalog.game("two.py")
    assert names_for("one.py") == before != []
