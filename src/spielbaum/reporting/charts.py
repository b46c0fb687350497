"""The plots of a report, as SVG."""

import math
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

from spielbaum.core.canvas import Canvas, Point

_WIDTH = 440
_LEFT, _RIGHT, _TOP, _BOTTOM = 52, 22, 12, 42  # The margins.
_TYPE_SIZE = 12
_MOST_BARS = 36
Show = Callable[[float], str]


class Interval(NamedTuple):
    """A measured value, and the range that holds the true one."""

    value: float
    low: float
    high: float


class Axis(NamedTuple):
    """A range of numbers with round ticks."""

    low: float
    high: float
    step: float

    @classmethod
    def holding(cls, numbers: Iterable[float], least_step: float = 0.0) -> "Axis":
        numbers = list(numbers)
        low, high = min(numbers), max(numbers)
        rough = max((high - low) / 5, least_step) or 1
        unit = 10.0 ** math.floor(math.log10(rough))
        step = next(each * unit for each in (1, 2, 5, 10) if each * unit >= rough)
        low = math.floor(low / step) * step
        return cls(low, max(math.ceil(high / step) * step, low + step), step)

    def ticks(self) -> list[float]:
        count = round((self.high - self.low) / self.step)
        return [self.low + index * self.step for index in range(count + 1)]

    def share(self, number: float) -> float:
        return (number - self.low) / (self.high - self.low)


SHARES = Axis(0, 1, 0.25)


def plain(number: float) -> str:
    return f"{round(number, 9) + 0.0:,.9g}"


class _Plot:
    """A canvas with two axes. Its methods take the plotted numbers."""

    def __init__(self, x: Axis, y: Axis, show_y: Show, title: str, height: int = 220) -> None:
        self.canvas = Canvas(0, 0, _WIDTH, height, cell=1)
        self._x = x
        self._y = y
        self._floor = height - _BOTTOM
        for tick in y.ticks():
            self.rule(tick, stroke="grid")
            self._write(show_y(tick), _LEFT - 8, self.at(x.low, tick)[1], text_anchor="end")
        self._write(title, (_LEFT + _WIDTH - _RIGHT) / 2, height - 9)

    def at(self, x: float, y: float) -> Point:
        right = _LEFT + self._x.share(x) * (_WIDTH - _LEFT - _RIGHT)
        return right, self._floor - self._y.share(y) * (self._floor - _TOP)

    def line(self, points: Iterable[Point], width: float, **style: Any) -> None:
        self.canvas.path(*(self.at(*point) for point in points), stroke_width=width, **style)

    def rule(self, y: float, **style: Any) -> None:
        self.line([(self._x.low, y), (self._x.high, y)], 1, **style)

    def name(self, x: float, text: str, size: float = _TYPE_SIZE) -> None:
        self._write(text, self.at(x, 0)[0], self._floor + 13, size)

    def name_ticks(self) -> None:
        for tick in self._x.ticks():
            self.name(tick, plain(tick))

    def _write(self, text: str, x: float, y: float, size: float = _TYPE_SIZE, **style: str) -> None:
        self.canvas.text(text, x, y, size, fill="muted", **style)


def interval_chart(
    names: Sequence[str],
    series: Sequence[tuple[str, Sequence[Interval | None]]],
    title: str,
    axis: Axis | None = None,
    fair: float | None = None,
) -> str:
    """Plot a dot with its interval for each name, in each colour. A dashed line marks `fair`."""
    numbers = [number for _, row in series for each in row if each for number in each]
    y = axis or Axis.holding([*numbers, *([] if fair is None else [fair])])
    plot = _Plot(Axis(-0.5, len(names) - 0.5, 1), y, "{:.0%}".format if axis else plain, title)
    if fair is not None:
        plot.rule(fair, stroke="muted", stroke_dasharray="4 4")
    room = (_WIDTH - _LEFT - _RIGHT) / len(names)
    for place, name in enumerate(names):
        plot.name(place, name, min(_TYPE_SIZE, 1.7 * room / max(map(len, names))))
    for index, (colour, row) in enumerate(series):
        shift = (index - (len(series) - 1) / 2) * min(0.1, 0.7 / len(series))
        known = [(place + shift, each) for place, each in enumerate(row) if each]
        if len(known) > 1:
            plot.line([(x, each.value) for x, each in known], 1.5, stroke=colour, opacity=0.4)
        for x, each in known:
            plot.line([(x, each.low), (x, each.high)], 2.5, stroke=colour)
            plot.canvas.circle(*plot.at(x, each.value), 4.5, fill=colour)
    return plot.canvas.as_svg()


def histogram(counts: Sequence[int], title: str) -> str:
    """Plot which share of the whole numbers falls into each of some equal spans."""
    low, high = min(counts), max(counts)
    span = math.ceil((high - low + 1) / _MOST_BARS)
    span += span > 1 and span % 2  # The winner often fixes the parity, which must not make stripes.
    bars = Counter((count - low) // span * span + low for count in counts)
    x = Axis.holding([max(low - 1, 0), max(bars) + span], 1)
    y = Axis.holding([0, max(bars.values()) / len(counts)], 0.01)
    plot = _Plot(x, y, "{:.0%}".format, title)
    plot.name_ticks()
    for first, count in bars.items():
        left, top = plot.at(max(first - 0.42, x.low), count / len(counts))
        right, bottom = plot.at(first + span - 0.58, 0)
        plot.canvas.box(left, top, right - left, bottom - top, fill="muted")
    return plot.canvas.as_svg()


def line_chart(
    series: Sequence[tuple[str, Sequence[Point]]],
    title: str,
    axis: Axis | None = None,
    marks: Sequence[int] = (),
    height: int = 220,
) -> str:
    """Plot a line in each colour. Each of the `marks` gets an upright line of the class `mark`."""
    points = [point for _, line in series for point in line]
    x = Axis.holding([0, *marks, *(x for x, _ in points)], 1)
    y = axis or Axis.holding([0, *(y for _, y in points)])
    plot = _Plot(x, y, "{:.0%}".format if axis else plain, title, height)
    plot.name_ticks()
    for mark in marks:
        plot.line([(mark, y.low), (mark, y.high)], 2, stroke="mark", class_="mark")
    for colour, line in series:
        plot.line([line[0], *line], 2, stroke=colour)
    return plot.canvas.as_svg()
