import shutil
from pathlib import Path

import pytest

import spielbaum as sb
from spielbaum import catalog
from spielbaum.searches.minimax.transposition_table import new_table
from spielbaum.searches.solve import checkpoint
from spielbaum.searches.solve.proof_table import NO, YES, store_open, store_proof
from tests.helpers import run_json

SAMPLES = Path(__file__).parent / "samples"
SAMPLE = SAMPLES / "meta-v1.proofs"
MOVES = (
    "A1B2 B2A1 A1A2 A2B2 B2B3 B3C3 C3B1 B1A1 A1B3 B3C2 C2A1 A1B1 B1C3 C3C2 C2C1 C1A3 A3B2 B2B1 "
    "B1A2 A2C2 C2C3 C3A3 A3B3 B3A3 A3B1 B1B2 B2B2 B2C3 C3A1 A1C3 C3B2 B2C1 C1C1 C1C2 C2B3 B3B3 "
    "C3A2 A2A1"
)


def solved(game="meta", **options):
    return sb.solve(sb.start(game, moves=MOVES), memory="4MB", threads=1, **options)


def test_a_second_run_finds_its_proofs_in_the_checkpoint():
    first = run_json("solve", "meta", "--moves", MOVES, "--memory", "1MB", "--checkpoint", "a")
    again = solved(checkpoint="a")
    assert again.result == first["result"] == solved().result != "unknown"
    assert again.nodes < 10 < 200 < first["nodes"]


def test_a_run_that_is_cut_short_keeps_what_it_has_found():
    for _ in range(2):
        before = Path("a").stat().st_size if Path("a").exists() else 200
        assert sb.solve("meta", time="200ms", memory="64MB", checkpoint="a").result == "unknown"
        assert Path("a").stat().st_size > before


def test_a_checkpoint_keeps_open_positions_apart_from_proofs():
    game = catalog.game("meta")
    table, loaded = new_table(2**20), new_table(2**20)
    store_proof(table, 1 << 60, YES, 7)
    store_open(table, 2 << 60, numbers=0xFFFE_0001, trial=0, size=9)
    store_proof(table, 3 << 60, NO, 0)
    checkpoint.save(Path("a"), game, table)
    checkpoint.load(Path("a"), game, loaded)
    assert (loaded == table).all()


@pytest.mark.parametrize("version", [1, 2])
def test_a_checkpoint_of_each_version_opens(version):
    sample = SAMPLES / f"meta-v{version}.proofs"
    fresh, helped = solved(), solved(checkpoint=shutil.copy(sample, "a"))
    assert helped.result == fresh.result
    assert helped.nodes < 10 < fresh.nodes


@pytest.mark.parametrize(
    ("game", "content", "cause"),
    [
        ("meta", b"my notes", "a is not a proofs file"),
        ("meta", SAMPLE.read_bytes()[:-1], "a is damaged"),
        ("meta:tiebreak=boards", SAMPLE.read_bytes(), "a holds proofs for meta"),
    ],
    ids=["other", "damaged", "other rule"],
)
def test_a_file_that_does_not_fit_is_refused_and_left_alone(game, content, cause):
    Path("a").write_bytes(content)
    with pytest.raises(sb.InputError, match=cause):
        solved(game, checkpoint="a")
    assert Path("a").read_bytes() == content


@pytest.mark.parametrize("game", ["tictactoe", "explode", "morpion"])
def test_other_games_keep_no_checkpoint(game):
    with pytest.raises(sb.InputError, match="only proofs for meta"):
        sb.solve(game, checkpoint="a")
