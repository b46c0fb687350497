"""Heat maps: a number on each of a board's points, shown in the terminal or in a picture."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from spielbaum.core.game import Game, Position

if TYPE_CHECKING:
    from spielbaum.core.canvas import Canvas


def _label(number: float) -> str:
    return f"{number:.0f}" if number == int(number) or abs(number) >= 10 else f"{number:.2g}"


def heat_diagram(game: Game, heat: Mapping[str, float]) -> str:
    points = game.named_points()
    if not points:
        return ""
    labels = {at: _label(heat[name]) if name in heat else "·" for name, at in points.items()}
    xs, ys = (sorted(set(values)) for values in zip(*labels, strict=True))
    width = max(map(len, labels.values())) + 1
    return "\n".join("".join(labels.get((x, y), "").rjust(width) for x in xs).rstrip() for y in ys)


def heat_picture(position: Position, heat: Mapping[str, float]) -> "Canvas":
    """Draw the position with a number on each point, and colour higher numbers more deeply."""
    canvas = position.canvas()
    targets = {move: (x, y) for move, (x, y, _) in canvas.targets.items()}
    points = targets | position.game.named_points()
    # Where several moves end on one point, it shows the best.
    by_point = {points[name]: name for name in sorted(heat, key=heat.__getitem__) if name in points}
    low, high = min(heat.values(), default=0), max(heat.values(), default=0)
    for (x, y), name in by_point.items():
        share = (heat[name] - low) / (high - low or 1)
        canvas.tint(x, y, round(0.7 * share, 2))
        canvas.box(x + 0.06, y + 0.24, 0.42, 0.23, fill="paper", fill_opacity=0.92, rx=0.1)
        canvas.text(_label(heat[name]), x + 0.27, y + 0.355, 0.15)
    return canvas


def value_picture(position: Position, values: Mapping[str, tuple[str, float]]) -> "Canvas | None":
    """Cover each move's click target with a disc, given its text and its shade from 0 to 1.

    Where several moves share a target, it shows the best. A picture without targets gives None.
    """
    canvas = position.canvas()
    ranked = sorted(values.keys() & canvas.targets.keys(), key=lambda move: (values[move][1], move))
    by_target = {canvas.targets[move]: values[move] for move in ranked}
    for (x, y, radius), (text, shade) in by_target.items():
        size = min(0.9 * radius, 0.45)
        canvas.circle(x, y, size, fill="paper")
        canvas.circle(x, y, size, fill="heat", fill_opacity=round(0.04 + 0.9 * shade, 2))
        canvas.text(text, x, y, size * min(0.7, 2.6 / len(text)))
    return canvas if by_target else None
