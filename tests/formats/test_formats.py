import json
import random
import re
from pathlib import Path

import pytest
from hypothesis import given, settings, strategies as st

import spielbaum as sb
from spielbaum.formats import game_files
from spielbaum.formats.record import GameRecord
from spielbaum.games.morpion.game import MorpionGame
from spielbaum.support.files import as_bytes
from tests.helpers import ROOT, random_game

SAMPLES = Path(__file__).parent / "samples"
ENDINGS = [".spiel", ".psol", ".msr", ".json", ".lines", ".svg"]
OPENING = ("H,4,3,4", "V,3,4,4", "H,2,0,0")
PENTASOL = "(28,28)\n(29,28) - -2\n(28,29) | -2\n(27,25) - +2\n"
DRAWING = "0 3 4 3\n3 0 3 4\n2 0 6 0\n"


def verify(content, game=None):
    Path("game").write_bytes(content if isinstance(content, bytes) else content.encode())
    return sb.verify("game", game)


@pytest.mark.parametrize(
    "name",
    [
        *("4D_hyyroporanen35.json", "4T_hyyroporanen62.json", "5D_rosin82.json", "5D_rosin82.psol"),
        *("5T_akiyama146.json", "5T_bruneau170.lines", "5T_bruneau170.psol"),
        *("5T_rosin178.json", "5T_rosin178.msr", "5T_rosin178.psol"),
    ],
)
def test_published_games_verify_and_survive_conversion(name, published):
    verify_and_convert(published / "morpion" / name)


@pytest.mark.parametrize("name", ["5D-82.spiel", "5T-178.spiel"])
def test_our_own_records_verify_and_survive_conversion(name):
    verify_and_convert(ROOT / "docs" / "games" / name)


def verify_and_convert(file):
    """The file's name gives its variant and its score."""
    variant, score = re.fullmatch(r"(..)\D+(\d+)", file.stem).groups()
    game = f"morpion:variant={variant}"
    verdict = sb.verify(file, game)
    assert (verdict.valid, verdict.score, verdict.moves_left) == (True, int(score), 0)
    for ending in set(ENDINGS) - ({".psol"} if variant[0] == "4" else set()):
        sb.convert(file, f"copy{ending}", game)
        assert sb.load(f"copy{ending}", game).board.lines.keys() == set(
            verdict.position.board.lines
        )


def test_the_178_is_refused_as_5d(published):
    file = published / "morpion" / "5T_rosin178.psol"
    assert sb.verify(file).legal_as_disjoint is False
    assert "touches" in sb.verify(file, "morpion:variant=5D").reason


@pytest.mark.parametrize("file", sorted(SAMPLES.glob("*.spiel")), ids=lambda file: file.name)
def test_stored_samples_open_whole(file):
    sb.convert(file, "copy.spiel")
    stored, copy = (json.loads(each.read_text()) for each in (file, Path("copy.spiel")))
    assert stored.pop("options").items() <= copy.pop("options").items()
    assert stored | {"version": 2} == copy


@pytest.fixture(scope="module")
def position():
    return random_game("morpion", 3, most=12)


@pytest.mark.parametrize("ending", [*ENDINGS, ".png"])
def test_a_game_and_its_notes_survive_every_format(ending, position):
    author = 'Zoë <b>"&</metadata>'
    sb.save(position, "a.spiel")
    Path("a.spiel").write_text(
        json.dumps(json.loads(Path("a.spiel").read_text()) | {"author": author})
    )
    sb.convert("a.spiel", f"b{ending}")
    sb.convert(f"b{ending}", "c.spiel")
    assert sb.load("c.spiel").board.lines.keys() == position.board.lines.keys()
    assert json.loads(Path("c.spiel").read_text())["author"] == author


def test_a_saved_game_holds_its_pattern_and_never_reads_another_file():
    Path("start.txt").write_text("XXXX")
    sb.save(random_game("morpion:start=start.txt", 1), "a.spiel")
    Path("start.txt").rename("other.txt")
    assert sb.load("a.spiel").score == 1
    with pytest.raises(sb.InputError, match="start pattern"):
        verify(Path("a.spiel").read_text().replace("XXXX", "other.txt"))


@pytest.mark.parametrize(
    "content",
    [
        PENTASOL,
        "\ufeff# mine\r\n\r\n( 3 , 3 )\r\n(4,3)\t-\t−2\r\n(3,4) | -2 # good\r\n(2,0) - 2",
        PENTASOL.encode("utf-16"),
        DRAWING,
        f"```text\n{PENTASOL}```",
        "x1;y1;x2;y2\n\n4;3;0;3\n3;0;3;4\n;;;\n2.0;0;6;0\n",
        "y1,x1,y2,x2\n3,0,3,4\n0,3,4,3\n0,2,0,6",
        '"No.";"X1";"X2";"Y1";"Y2";"Note"\n1;0;4;3;3;my first\n2;3;3;0;4;\n3;2;6;0;0;',
        "# x1 x2 y1 y2\n0 4 3 3\n3 3 0 4\n2 6 0 0",
        f"# Here x1 x2 are columns and y1 y2 rows\n{DRAWING}",
        'My game\n(0,3) - (4,3)\n[3, 0], [3, 4]\n"2"\t"0"\t"6"\t"0"',
    ],
)
def test_files_as_people_save_them_read_like_clean_ones(content):
    assert verify(content).position.history == OPENING


@pytest.mark.parametrize(
    ("content", "why"),
    [
        ("", "holds no game"),
        ("(29,28) - 2\n(28,29) | 2", "row 1.*reference row"),
        (PENTASOL + "(1,1) + 0", "row 5.*expected a move"),
        (PENTASOL + "(1,1) - 3", "row 5.*-2 to 2"),
        (DRAWING + "1 2 3", "row 4.*four whole numbers"),
        ("O 3 4 3\n" + DRAWING, "row 1.*four whole numbers"),
        (DRAWING + "#REF!,0,4,0", "row 4.*four whole numbers"),
        (DRAWING + "0 0 4 1", "row 4.*not horizontal"),
        (DRAWING + "0 0 3 0", "row 4.*has 4 dots"),
        ('{\n"variant": "5T",\n}', "row 3.*JSON"),
        ('{"variant": "5T", "moves": [{"x": 1, "y": 1, "dir": "H"}]}', 'move 1 has no "pos"'),
        ('{"version": "2.0", "variant": "5T", "moves": []}', "version '2.0'"),
        ('{"format": "spiel", "version": 99}', "version 99"),
        ('{"format": "spiel", "version": 1, "game": "evil.py", "options": {}}', "evil.py"),
        ('// mine\n{"variant": "5T"}', "row 1.*JSON"),
        ("MS1:AAAA", "damaged|cut short"),
        (b"\x00\x01\x02", "not a text file"),
    ],
)
def test_an_unreadable_file_names_the_row_and_the_cause(content, why):
    with pytest.raises(sb.InputError, match=why):
        verify(content)


def test_the_score_comes_from_the_moves():
    assert verify('{"version": "0.1", "variant": "5T", "score": 179, "moves": []}').score == 0


def test_an_illegal_game_names_its_first_bad_move():
    verdict = verify(PENTASOL + "(32,25) - -2\n(0,0) - 0")
    assert (verdict.valid, verdict.score) == (False, 3)
    assert re.match("Move 4.*overlaps that of move 3", verdict.reason)


@pytest.mark.parametrize(
    ("row", "why"),
    [
        ("3 0 7 0", r"\(3,0\)–\(7,0\) in row 4 overlaps the line \(2,0\)–\(6,0\) in row 3"),
        ("20 0 24 0", r"cannot be drawn: \(20,0\)–\(24,0\) in row 4 lacks"),
        ("4 3 0 3", "Rows 1 and 4 both hold"),
    ],
)
def test_a_bad_drawing_names_its_lines(row, why):
    assert re.search(why, verify(DRAWING + row).reason)


def test_two_lines_cannot_share_their_new_dot():
    assert (
        "both need (2,0)"
        in verify("2 0 6 0\n2 0 2 4", "morpion:start=...XXXX/..X/..X/..X/..X").reason
    )


@pytest.mark.parametrize("variant", ["3T", "4D", "5T", "5D"])
def test_a_shuffled_drawing_gets_a_playable_order(variant):
    position = random_game(f"morpion:variant={variant}", 1, most=30)
    sb.save(position, "a.lines")
    rows = Path("a.lines").read_text().splitlines()
    for seed in range(5):
        random.Random(seed).shuffle(rows)
        found = verify("\n".join(rows), position.game).position
        assert found.board.lines.keys() == position.board.lines.keys()


@pytest.mark.parametrize("file", sorted(SAMPLES.glob("exported.*")), ids=lambda file: file.name)
def test_a_stored_sample_of_each_other_format_opens_whole(file):
    sb.convert(file, "copy.spiel")
    assert (
        sb.load("copy.spiel").board.lines.keys()
        == sb.load(SAMPLES / "exported.spiel").board.lines.keys()
    )
    assert json.loads(Path("copy.spiel").read_text())["author"] == "Spielbaum"


def test_only_valid_msr_is_written_whatever_was_read():
    solver = (
        '{"seed": -5, "method": 1, "x": 1, "tool": "t", "elapsed_secs": NaN, "nodes_explored": 7}'
    )
    verify(f'{{"variant": "t5", "moves": [], "unknown": [], "tags": [1], "solver": {solver}}}')
    sb.convert("game", "copy.json")
    copy = json.loads(Path("copy.json").read_text())
    assert (copy["variant"], copy["solver"]) == ("5T", {"tool": "t", "nodes_explored": 7})
    assert "tags" not in copy


@pytest.mark.parametrize("grid", ["X X X X\n. X . .\n", " X X X X\n . X . .\n", "X X X X\n"])
def test_a_pattern_with_spaces_between_its_points_is_not_taken_for_a_wider_one(grid):
    Path("start.txt").write_text(grid)
    with pytest.raises(sb.InputError, match="Remove the spaces"):
        sb.start("morpion:start=start.txt")


@settings(max_examples=40)
@given(
    st.text(min_size=1) | st.text("\\u{0}\0\r\n\x85\u2028# ", min_size=1),
    st.sampled_from([(), OPENING]),
)
def test_whatever_is_written_is_read_back(text, moves):
    record = GameRecord(MorpionGame(), moves, notes={"author": text, "description": text})
    for ending in (".spiel", ".psol", ".msr", ".lines"):  # `.msr` holds the text of `.json`.
        read = game_files.parse(as_bytes(game_files.encode(Path(f"a{ending}"), record)))
        assert (read.moves, read.notes) == (moves, record.notes)


def test_convert_keeps_the_file_that_it_replaces(caplog):
    verify(PENTASOL)
    Path("a.psol").write_text("mine")
    sb.convert("game", "a.psol")
    sb.convert("game", "a.psol")
    assert [file.read_text() for file in Path().glob("a.old*")] == ["mine"]
    assert (sb.load("a.psol").history, caplog.text.count("a.old.psol")) == (OPENING, 1)


def test_an_illegal_variation_makes_a_file_invalid():
    variation = {"parent": 0, "after": 1, "moves": ["B2"]}
    game = {"version": 2, "game": "tictactoe", "options": {}, "moves": ["B2", "A1"]}
    assert "Variation 1" in verify(json.dumps(game | {"variations": [variation]})).reason
