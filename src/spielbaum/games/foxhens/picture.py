"""Fox and Hens as a picture and for the terminal."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from spielbaum.core.protocol import State
from spielbaum.games.foxhens.board import LINKED, NAMES, OFFSETS, members
from spielbaum.games.foxhens.turn import Turn

if TYPE_CHECKING:
    from spielbaum.core.canvas import Canvas

_STROKES = {1: "───", 7: " ╲ ", 8: " │ ", 9: " ╱ "}
_FOX_HEAD = (-0.33, -0.34), (-0.12, -0.17), (0.12, -0.17), (0.33, -0.34), (0.33, 0.05), (0, 0.37)


def place(point: int) -> tuple[int, int]:
    return point % 8, 6 - point // 8


def _lines() -> Iterator[tuple[int, int]]:
    """Yield each line once, as a point and the offset to its other end."""
    for offset, linked in zip(OFFSETS, LINKED, strict=True):
        yield from ((point, offset) for point in members(linked) if offset > 0)


def diagram(state: State) -> str:
    rows = [[" "] * 27 for _ in range(13)]
    for point, offset in _lines():
        (x1, y1), (x2, y2) = place(point), place(point + offset)
        for column, stroke in enumerate(_STROKES[offset], start=2 * (x1 + x2)):
            if stroke != " ":
                rows[y1 + y2][column] = stroke
    for point in NAMES:
        x, y = place(point)
        piece = "H" if state.hens >> point & 1 else "F" if state.foxes >> point & 1 else "·"
        rows[2 * y][4 * x + 1] = piece
    lines = [
        f"{' ' if y % 2 else 7 - y // 2} {''.join(row)}".rstrip() for y, row in enumerate(rows)
    ]
    return "\n".join([*lines, "   " + "   ".join("abcdefg")])


def picture(state: State, stall: int, moves: Mapping[int, str], last: Turn) -> "Canvas":
    from spielbaum.core.canvas import Canvas

    canvas = Canvas(-0.95, -0.65, 7.6, 7.6, cell=72)
    canvas.box(1.5, -0.5, 3, 3, fill="cell", rx=0.25)
    if len(members(stall)) > 9:
        canvas.box(-0.5, 1.5, 7, 1, fill="cell", rx=0.25)
    canvas.end_floor()
    for index in range(7):
        canvas.text("abcdefg"[index], index, 6.68, 0.22, fill="muted")
        canvas.text(str(7 - index), -0.7, index, 0.22, fill="muted")
    for point, offset in _lines():
        canvas.path(place(point), place(point + offset), stroke="muted", stroke_width=0.022)
    _draw_turn(canvas, last)
    reachable = {move & 63 for move in moves}
    for point in NAMES:
        x, y = place(point)
        if state.hens >> point & 1:
            _draw_hen(canvas, x, y)
        elif state.foxes >> point & 1:
            _draw_fox(canvas, x, y)
        elif point in reachable:
            canvas.circle(x, y, 0.16, fill="open", stroke="muted", stroke_width=0.022)
        else:
            canvas.circle(x, y, 0.06, fill="muted")
    for move, text in moves.items():
        source, target = place(move >> 6), place(move & 63)
        if source == target:
            canvas.target(text, *target, 0.45)
        else:
            canvas.target(text, *target, 0.45, source, [source, target])
    return canvas


def _draw_turn(canvas: "Canvas", turn: Turn) -> None:
    """Draw the whole route of the last turn, and cross out the pieces that it has removed."""
    if not turn.route:
        return
    route = list(map(place, turn.route))
    canvas.path(*route, stroke="mark", stroke_width=0.16, stroke_opacity=0.7, class_="route")
    canvas.circle(*route[-1], 0.43, fill="mark", fill_opacity=0.7)
    for point in turn.eaten:
        _draw_hen(canvas, *place(point))
        _cross_out(canvas, *place(point), "eaten")
    if turn.penalised is not None:
        _draw_fox(canvas, *place(turn.penalised))
        _cross_out(canvas, *place(turn.penalised), "penalised")


def _cross_out(canvas: "Canvas", x: float, y: float, kind: str) -> None:
    canvas.circle(x, y, 0.46, fill="paper", fill_opacity=0.68, class_=kind)
    for slope in (0.26, -0.26):
        ends = (x - 0.26, y - slope), (x + 0.26, y + slope)
        canvas.path(*ends, stroke="first", stroke_width=0.05)


def _draw_hen(canvas: "Canvas", x: float, y: float) -> None:
    for across, up in ((-0.1, 0.27), (0, 0.31), (0.1, 0.27)):
        canvas.circle(x + across, y - up, 0.07, fill="first")
    canvas.circle(x, y + 0.02, 0.28, fill="#fffdf6", stroke="#5b5343", stroke_width=0.028)
    beak = (x - 0.075, y + 0.05), (x + 0.075, y + 0.05), (x, y + 0.19)
    canvas.path(*beak, close=True, fill="#e8a020")
    for across in (-0.11, 0.11):
        canvas.circle(x + across, y - 0.04, 0.03, fill="#22252a")


def _draw_fox(canvas: "Canvas", x: float, y: float) -> None:
    head = [(x + across, y + down) for across, down in (*_FOX_HEAD, (-0.33, 0.05))]
    canvas.path(*head, close=True, fill="#dd6b20", stroke="#7a3410", stroke_width=0.028)
    for side in (-1, 1):
        cheek = (x + side * 0.3, y + 0.055), (x + side * 0.07, y + 0.12), (x, y + 0.345)
        canvas.path(*cheek, close=True, fill="#fffdf6")
        canvas.circle(x + side * 0.13, y, 0.033, fill="#22252a")
    canvas.circle(x, y + 0.32, 0.05, fill="#22252a")
