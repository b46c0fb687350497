import json
from pathlib import Path

import pytest

import spielbaum as sb
from spielbaum import catalog
from spielbaum.nnue import files
from spielbaum.support.binary_files import pack
from spielbaum.training.rounds import rounds_of
from tests.helpers import ROOT

SHIPPED = sorted((ROOT / "src" / "spielbaum" / "nnue" / "shipped").glob("*.net"))
SAMPLES = Path(__file__).parent / "samples"
OLD, META = ((SAMPLES / f"meta-v{version}.net").read_bytes() for version in (1, 2))
WIDE = (SAMPLES / "meta-v4.net").read_bytes()
TITAN = (SAMPLES / "titan-v3.net").read_bytes()


def resealed(content=META, **changes):
    _, header, numbers = content[:-32].split(b"\n", 2)
    return pack("network", 1, json.loads(header) | changes, [numbers])


def test_small_networks_are_shipped_and_five_play_as_best():
    assert [path.stat().st_size < 1_000_000 for path in SHIPPED] == [True] * 7
    for name in ("meta", "meta:tiebreak=boards", "titan", "explode", "foxhens"):
        assert catalog.player("best", catalog.game(name)).net == "shipped"
    assert catalog.player("best", catalog.game("foxhens:stall=13")).net is None


def test_best_keeps_its_network_whatever_options_it_is_given():
    game = catalog.game("titan")
    assert catalog.player("best:memory=8MB", game).net == "shipped"
    with pytest.raises(sb.InputError, match="Unknown mcts option 'prune'"):
        catalog.player("best:prune=no,memory=8MB", game)


@pytest.mark.parametrize(
    "content", [OLD, META, TITAN, WIDE], ids=["features", "patterns", "regions", "encoder"]
)
def test_a_network_is_written_as_it_was_read(content):
    Path("a.net").write_bytes(content)
    files.write(Path("b.net"), files.read(Path("a.net")))
    _, header, numbers = Path("b.net").read_bytes()[:-32].split(b"\n", 2)
    _, old_header, old_numbers = content[:-32].split(b"\n", 2)
    assert numbers == old_numbers
    assert json.loads(header).items() >= (json.loads(old_header) | {"version": 6}).items()
    files.write(Path("c.net"), files.read(Path("b.net")))
    assert Path("c.net").read_bytes() == Path("b.net").read_bytes()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "is not a network file"),
        (b"\x80\x04cos\nsystem\n", "is not a network file"),
        (META[:-1000], "is damaged: its checksum"),
        (META[:90_000] + bytes([META[90_000] ^ 1]) + META[90_001:], "is damaged: its checksum"),
        (resealed(version=7), "has version 7, and this release reads 6"),
        (resealed(version=4), "is damaged: its header"),
        (resealed(WIDE, encoder=129), "is damaged: its header"),
        (resealed(WIDE, encoder=64), "is damaged: its header"),
        (resealed(version=3), "is damaged: its header"),
        (resealed(version=3, regions=2), "is damaged: its header"),
        (resealed(version=1), "is damaged: its header"),
        (resealed(OLD, version=2), "is damaged: its header"),
        (resealed(places=12), "is damaged: its header"),
        (resealed(width=256), "is damaged: its header"),
        (resealed(OLD, inputs=2**40), "is damaged: its header"),
        (resealed(heads="10"), "is damaged: its header"),
        (resealed(notes=[1]), "is damaged: its header"),
        (resealed(OLD, inputs=406, heads=10), "is damaged: its header"),
        (resealed(game="explode"), "is a network for explode, not meta"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_a_file_that_does_not_fit_is_refused_by_name(content, cause):
    Path("mine.net").write_bytes(content)
    with pytest.raises(sb.InputError, match=f"mine.net {cause}"):
        sb.analyse("meta", "mcts:net=mine.net")


def test_a_game_without_a_network_says_so():
    with pytest.raises(sb.InputError, match="No network is shipped for tictactoe"):
        sb.analyse("tictactoe", "mcts:net=shipped")
    with pytest.raises(sb.InputError, match=r"5T is a puzzle.*nrpa"):
        sb.train("morpion", "net", games=1)


@pytest.mark.parametrize("player", ["mcts:net=mine.net", "best:NET=mine.net", "matchbox:store=x"])
def test_only_the_users_own_hand_may_name_a_file(player):
    Path("mine.net").write_bytes(META)
    with pytest.raises(sb.InputError, match="here"):
        catalog.player(player, catalog.game("meta"), typed=False)


def test_solve_refuses_a_network_that_it_cannot_use():
    with pytest.raises(sb.InputError, match="cannot help to solve explode"):
        sb.solve("explode", net="shipped")


def test_a_stored_network_of_version_1_plays_and_keeps_its_rounds():
    network = files.read(SAMPLES / "meta-v1.net")
    assert [each.games for each in rounds_of(network)] == [500, 500, 500]
    player = f"mcts:net={network.name},nodes=1"
    assert sb.match("meta", player, "random", games=20, seed=1).score > 0.8


def test_a_stored_network_of_version_2_beats_that_of_version_1():
    new, old = (f"mcts:net={SAMPLES}/meta-v{version}.net,nodes=1" for version in (2, 1))
    assert sb.match("meta", new, old, games=40, seed=1).score > 0.7


def test_a_stored_network_of_version_3_plays():
    player = f"mcts:net={SAMPLES}/titan-v3.net,nodes=1"
    assert sb.match("titan", player, "random", games=10, seed=1).wins == 10
