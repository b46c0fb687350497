"""The table of members, and what derives from it."""

from pathlib import Path

import pytest

import spielbaum as sb
from spielbaum.core.members import Topic
from spielbaum.core.protocol import MEMBERS
from spielbaum.native import MISSING
from tests.games.test_ordinary_python import heap
from tests.helpers import ROOT

HIDDEN = Topic.INTERNAL, Topic.LOWERING


def table(heading, members, *columns):
    rows = [[f"`{each.signature()}`", *(of(each) for of in columns), each.doc] for each in members]
    lines = [f"| {' | '.join(row)} |" for row in [heading, *rows]]
    lines = [line.replace("`moves(state, out)`", "`moves(state)`") for line in lines]
    return "\n".join([lines[0], "|---" * len(heading) + "|", *lines[1:]])


def topic_of(member):
    return member.topic.value


def default_of(member):
    if isinstance(member.default, tuple):
        return ", ".join(member.default)
    if isinstance(member.default, bool):
        return f"`{member.default}`"
    return "" if member.default is MISSING else f"{member.default:,}"


def limit_of(member):
    return f"{member.allowed.high:,}" if member.allowed and member.arguments is None else ""


def tables():
    shown = [each for each in MEMBERS.values() if each.topic not in HIDDEN]
    networks = [each for each in shown if each.topic is Topic.NETWORKS]
    required = [each for each in shown if each.is_required]
    shortcuts = [each for each in shown if each.is_shortcut]
    rest = [each for each in shown if each not in networks + required + shortcuts]
    methods = [each for each in rest if each.arguments is not None]
    constants = [each for each in rest if each.arguments is None]
    figures = default_of, limit_of
    return [
        table(["Required", "For", "What it must do"], required, topic_of),
        table(["Optional", "For", "What it must do"], methods, topic_of),
        table(["Constant", "For", "Default", "Limit", "Meaning"], constants, topic_of, *figures),
        table(["Shortcut", "For", "What it must do"], shortcuts, topic_of),
        table(["Member", "Default", "Limit", "Meaning"], networks, *figures),
    ]


def test_the_docs_show_the_table_of_members():
    page = (ROOT / "docs" / "own-game.md").read_text("utf-8")
    for text in tables():
        assert f"\n\n{text}\n\n" in page, f"docs/own-game.md must hold this table:\n{text}"


@pytest.mark.parametrize(
    ("tail", "message"),
    [
        ("margin: int = 2", r"`margin` must be a method margin\(self, state\)"),
        ("def margin(self): return 1", r"line \d+: `margin` must be a method"),
        ("def margin(self, state): return 0.5", "`margin` must return a whole number from -1,000"),
        ("def hope(self, state, side): return -1.0", "`hope` must return a number from 0"),
        ("def position_text(self, state): return ''", r"needs a method read_position\(self, text"),
        ("max_moves = 0", "`max_moves` must be a @property, an int from 1 to 16,384"),
    ],
)
def test_a_members_row_is_all_that_check_needs(tail, message):
    with pytest.raises(sb.SpielbaumError, match=message):
        sb.start(heap(tail=tail))


def test_a_members_row_guards_it_in_a_search(caplog):
    """The margin is wrong only after ten moves of 1, which the first inspection misses."""
    tail = "def margin(self, state): return self.result(state) * (1.5 if state.age == 10 else 20)"
    game = sb.start(heap(more="state.age += 1", tail=tail)).game.with_handicap(1)
    with pytest.raises(sb.SpielbaumError, match=r"`margin` must .* after the moves( 1){10}"):
        sb.analyse(sb.start(game, moves="1 " * 9), "minimax:depth=1")
    assert "plain Python" not in caplog.text


def test_a_member_of_the_other_kind_of_game_is_a_free_name():
    assert sb.start(heap(tail="bound: int = 5") + ":bound=3").moves == ("1", "2", "3")


@pytest.mark.parametrize(
    ("wrong", "message"),
    [
        ("minimize = True", "Write `minimise`"),
        ("minimize: bool = True", "Write `minimise`"),
        ("minimise = 'yes'", "True or False"),
    ],
)
def test_a_cost_is_never_maximised_in_silence(wrong, message):
    file = sb.new("puzzle", "trip.py")
    Path(file).write_text(file.read_text().replace("minimise = True", wrong))
    with pytest.raises(sb.SpielbaumError, match=message):
        sb.start("trip.py")
