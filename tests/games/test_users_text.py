"""A user's text stays text in pictures, and a long game replays with linear work."""

import tracemalloc
from pathlib import Path
from xml.etree import ElementTree

import pytest

import spielbaum as sb

SOURCE = (Path(__file__).with_name("reported") / "move_text.py").read_text()
TEXTS = ["<", '"/><script>alert(1)</script>', "&amp;", "'", "\x1b[31m", "]]>"]


def drawn(source):
    Path("mine.py").write_text(source)
    position = sb.start("mine.py")
    for file in ("start.svg", "start.png"):
        sb.save(position, file)
        assert sb.load(file, "mine.py") == position
    return list(ElementTree.parse("start.svg").iter())


@pytest.mark.parametrize("text", TEXTS)
def test_a_moves_text_stays_text(text):
    elements = drawn(SOURCE.replace('"<>"', repr([text, ">"])))
    moves = [each.get("data-move") for each in elements if each.get("data-move")]
    assert moves == [text.replace("\x1b", "\N{REPLACEMENT CHARACTER}"), ">"]
    assert not any(each.tag.endswith("script") for each in elements)


@pytest.mark.parametrize("text", TEXTS)
@pytest.mark.parametrize("method", ["picture", "diagram"])
def test_a_board_stays_text(method, text):
    board = [[text, "."]] if method == "picture" else text
    old = 'picture(self, state): return [".."]'
    elements = drawn(SOURCE.replace(old, f"{method}(self, state): return {board!r}"))
    assert text.replace("\x1b", "\N{REPLACEMENT CHARACTER}") in [each.text for each in elements]


def test_replaying_a_long_game_makes_no_history_for_each_move():
    """Each such history would be a passing peak in memory, just before the next move is read."""
    Path("mine.py").write_text(
        SOURCE.replace("state.n < 3", "state.n < 3000") + "    max_length = 3000"
    )
    start, peaks = sb.start("mine.py"), []

    def moves():
        for _ in range(3000):
            now, peak = tracemalloc.get_traced_memory()
            tracemalloc.reset_peak()
            peaks.append(peak - now)
            yield "<"

    tracemalloc.start()
    try:
        end, error = start.follow(moves())
    finally:
        tracemalloc.stop()
    assert (error, len(end.history), end.score) == (None, 3000, 3000)
    early, late = (sorted(part)[50] for part in (peaks[100:200], peaks[-100:]))
    assert late < early + 3000
