import io
import json
from pathlib import Path

import pytest
from PIL import Image, PngImagePlugin

import spielbaum as sb
from tests.helpers import random_game

REPORTED = Path(__file__).parent / "reported"
SAVED_AGAIN = [
    str.encode,
    lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    lambda text: text.encode("utf-16"),
    lambda text: f"\n\n  {text}  \n".replace(", ", ",\n").encode(),
]


def verify(content, game=None):
    Path("game").write_bytes(content if isinstance(content, bytes) else content.encode())
    return sb.verify("game", game)


def reported(name):
    return (REPORTED / name).read_text()


def shifted(position, right, down):
    ends = [(*line.point(0), *line.point(4)) for line in position.board.lines]
    return [f"{a + right} {b + down} {c + right} {d + down}\n" for a, b, c, d in sorted(ends)]


@pytest.mark.parametrize(
    ("name", "score", "first"),
    [
        ("3-shifted-a.lines", 21, "H,-1,3,0"),
        ("5-gillioz-a.json", 20, "H,10,6,4"),
        ("5-julia-list-a.txt", 21, "V,3,10,4"),
        ("5-julia-pack-a.txt", 69, "H,-1,3,0"),
    ],
)
def test_other_programs_files(name, score, first):
    for save in SAVED_AGAIN:
        verdict = verify(save(reported(name)))
        assert (verdict.valid, verdict.game) == (True, "morpion:variant=5T")
        assert (verdict.score, verdict.moves_left, verdict.position.history[0]) == (score, 0, first)


@pytest.mark.parametrize(
    ("content", "score"),
    [
        ("# 2\n# Move[Move(10, 3, 6, 3, 2), Move(2, 0, 2, 0, 2)]", 2),
        ('"Move[Move(10";3;6;3;"2)]"', 1),
        ("#22 7mBHf7A", 22),
        ('My best\n"7mBHf7A";;', 22),
        ("1 gAAAA", 1),
    ],
)
def test_julias_games_in_comments_and_spreadsheets(content, score):
    assert verify(content).score == score


@pytest.mark.parametrize(
    ("content", "why"),
    [
        (reported("5-kjumpingcube-a.kjc"), "KJumpingCube, whose rules are not those of explode"),
        ("Morpion", "holds no game"),
        ("#23 7mBHf7A", "holds no game"),
        ("#22 7mBHf7A\n#22 7mBHf7A", "several games"),
        ("Move[Move(10, 3, 6, 3, 2)]\n" * 2, "several games"),
        ("Move[Move(10, 3, 6, 3, 2), Move(1, 2, 3)]", r"'Move\(1, 2, 3\)]' is not a move"),
        ("Move[Move(10, 3, 6, 3, 4)]", "is not a move"),
        ('{"SegmentLength": 4, "Grid": []}', 'the start has no "Elements"'),
        (reported("5-gillioz-a.json").replace('"line"', '"arc"'), "in move 1 is 'arc'"),
        (reported("5-gillioz-a.json").replace('"line"', '"dot"'), "move 1 must have one dot"),
        (reported("5-gillioz-a.json").replace('gth": 4', 'gth": 3'), "straight one of 4"),
    ],
)
def test_a_refusal_names_the_cause(content, why):
    with pytest.raises(sb.InputError, match=why):
        verify(content)


def test_gilliozs_start_need_not_be_the_cross():
    def element(kind, *xs):
        return {"Type": kind, "Coordinates": [{"X": x, "Y": -7} for x in xs]}

    start, move = [element("dot", x) for x in (5, 6, 7)], [element("line", 8, 5), element("dot", 8)]
    grid = [{"Elements": start}, {"Elements": move}]
    verdict = verify(json.dumps({"SegmentLength": 3, "NoTouchingRule": True, "Grid": grid}))
    assert (verdict.game, verdict.position.text) == ("morpion:variant=4D,start=XXX", "H,3,0,3")


def test_the_files_of_morpion_solitaire():
    position = random_game("morpion", 1)
    sb.save(position, "a.msr")
    record, notes, png = Path("a.msr").read_text().strip(), PngImagePlugin.PngInfo(), io.BytesIO()
    notes.add_text("msr", record)
    Image.new("L", (1, 1)).save(png, "PNG", pnginfo=notes)
    svg = f'<svg>\n<metadata id="morpion-solitaire-record">{record}</metadata></svg>'
    assert verify(png.getvalue()).position == verify(svg).position == position
    assert verify("(5,4)-+2\n(4,5)|+2\n(3,1)--2").position.text == "H,4,3,4 V,3,4,4 H,2,0,0"


def test_a_drawing_may_lie_anywhere():
    for seed, shift in enumerate([(1, 1), (-5, 0), (25, -1000)]):
        position = random_game("morpion", seed)
        found = verify("".join(shifted(position, *shift))).position
        assert found.board.lines.keys() == position.board.lines.keys()
    assert verify(reported("3-shifted-a.lines")).legal_as_disjoint
    assert not verify("20 0 24 0").valid  # It fits in many places, and so in none.


def test_a_records_cross_is_found(published):
    for name in ("5T_rosin178.psol", "5D_rosin82.psol", "5T_bruneau170.psol"):
        assert verify("".join(shifted(sb.load(published / "morpion" / name), 9, 3))).valid


def test_a_fault_is_named_in_the_files_own_terms():
    drawing = reported("3-shifted-a.lines") + "50 50 54 50"
    assert "1 of the lines cannot be drawn: (50,50)–(54,50) in row 22" in verify(drawing).reason
    assert verify("(28,28)\n\n(25,28) - 2").reason == (
        "Move 1, '(25,28) - 2' in row 3, is illegal: there is already a dot at (25,28)."
    )


@pytest.mark.parametrize("name", ["a.psol", "a.lines"])
def test_our_own_files_keep_their_variant(name):
    sb.save(random_game("morpion:variant=5D", 1), name)
    assert sb.verify(name).game == "morpion:variant=5D"
    assert sb.verify(name, "morpion").game == "morpion:variant=5T"
