"""A report as one HTML file, which needs nothing else. The template escapes all but our SVG."""

import functools
import itertools
import math
import statistics
from collections.abc import Mapping, Sequence
from typing import Any

import jinja2
import numpy as np
from markupsafe import Markup

from spielbaum.core.canvas import PALETTE, side_colour
from spielbaum.games.heat import value_picture
from spielbaum.play.stakes import stakes_of
from spielbaum.reporting import charts, findings
from spielbaum.reporting.charts import SHARES, Interval
from spielbaum.reporting.figures import Figures
from spielbaum.reporting.levels import Level, SideScore
from spielbaum.reporting.playing import RANDOM
from spielbaum.reporting.samples import Sample, samples_of
from spielbaum.support.options import describe
from spielbaum.support.version import VERSION

_ROOM_FOR_SAMPLES = 3 * 2**20
_MOST_POINTS = 200  # On a line.
_LEAST_SPREAD = 0.1  # In usual stakes. Values that lie closer do not get the full range of shades.


def page_of(settings: Mapping[str, Figures]) -> str:
    """Return the page for one game, or for several settings of it by their names."""
    room = _ROOM_FOR_SAMPLES // len(settings)
    games = list(settings.values())
    game = games[0].game
    is_comparison = list(settings) != [""]
    return _template().render(
        title=game.name if is_comparison else str(game),
        about=describe(game)["about"],
        sections=[_section(name, figures, room) for name, figures in settings.items()],
        comparison=is_comparison and _comparison(settings),
        side_names=max((each.game.sides[: len(each.sides)] for each in games), key=len),
    )


@functools.cache
def _template() -> jinja2.Template:
    environment = jinja2.Environment(
        loader=jinja2.PackageLoader("spielbaum.reporting"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "percent": findings.percent,
        "number": findings.show_number,
        "side": findings.show_side,
        "svg": Markup,
    }
    constants = {"palette": PALETTE, "side_colour": side_colour, "version": VERSION}
    return environment.get_template("report.html", globals=constants)


def _section(name: str, figures: Figures, room: int) -> dict[str, Any]:
    levels = figures.levels
    names = ["random" if level.nodes == RANDOM else f"{level.nodes:,}" for level in levels]
    unit = f"{figures.setup.player.node_unit} a move"
    lengths = [len(log.choices) for log in figures.main_level.logs]
    return {
        "name": name,
        "figures": figures,
        "findings": findings.findings_of(figures),
        "verdict": findings.show_exact(figures),
        "names": names,
        "balance": _balance(names, levels, unit),
        "ladder": _ladder(names, levels, unit),
        "lengths": charts.histogram(lengths, "moves in a game"),
        "branching": _branching(figures.main_level),
        "first_moves": _first_moves(figures),
        "samples": [(each, _course(figures, each)) for each in samples_of(figures, room)],
    }


def _comparison(settings: Mapping[str, Figures]) -> dict[str, str]:
    keys = ", ".join(part.partition("=")[0] for part in next(iter(settings)).split(", "))
    names = [", ".join(part.partition("=")[2] for part in name.split(", ")) for name in settings]
    levels = [figures.main_level for figures in settings.values()]
    lengths = [_middle_half([len(log.choices) for log in level.logs]) for level in levels]
    return {
        "balance": _balance(names, levels, keys),
        "lengths": charts.interval_chart(names, [("ink", lengths)], keys),
    }


def _middle_half(numbers: Sequence[int]) -> Interval:
    low, median, high = np.percentile(numbers, [25, 50, 75]).tolist()
    return Interval(median, low, high)


def _balance(names: Sequence[str], levels: Sequence[Level], title: str) -> str:
    """Plot each side's score, or its mean payoff in a game that has payoffs."""
    has_payoffs = any(level.sides[0].payoff for level in levels)
    columns = itertools.zip_longest(*(level.sides for level in levels))
    series = [
        (side_colour(index), [_interval(side, has_payoffs) for side in column])
        for index, column in enumerate(columns)
    ]
    if has_payoffs:
        return charts.interval_chart(names, series, title)
    return charts.interval_chart(names, series, title, SHARES, fair=0.5)


def _interval(side: SideScore | None, has_payoffs: bool) -> Interval | None:
    if side and not has_payoffs:
        return Interval(side.score or 0, side.score_low or 0, side.score_high or 0)
    if side is None or side.payoff is None:
        return None
    mean, low, high = side.payoff.mean, side.payoff.low, side.payoff.high
    return Interval(mean, mean if low is None else low, mean if high is None else high)


def _ladder(names: Sequence[str], levels: Sequence[Level], title: str) -> str | None:
    """Plot each level's lead over the weakest, which is the sum of the steps up to it."""
    rungs = [Interval(0, 0, 0)]
    below = above = 0.0
    for level in levels[1:]:
        if (step := level.step) is None:
            break
        elo = rungs[-1].value + step.elo
        below = math.hypot(below, step.elo - step.elo_low)
        above = math.hypot(above, step.elo_high - step.elo)
        rungs.append(Interval(elo, elo - below, elo + above))
    if len(rungs) == 1:
        return None
    return charts.interval_chart(names[: len(rungs)], [("ink", rungs)], title)


def _branching(level: Level) -> str:
    """Plot the mean number of legal moves, for as long as a tenth of the games go on."""
    columns = itertools.zip_longest(*(log.choices for log in level.logs))
    running = ([count for count in column if count] for column in columns)
    means = [statistics.fmean(counts) for counts in running if 10 * len(counts) >= level.games]
    span = len(means) // _MOST_POINTS + 1
    points = [
        (at + 1, statistics.fmean(means[at : at + span])) for at in range(0, len(means), span)
    ]
    return charts.line_chart([("ink", points or [(0, 0)])], "move")


def _first_moves(figures: Figures) -> dict[str, Any] | None:
    opening = figures.opening
    if opening is None:
        return None
    position = opening.position
    values = {each.move: each.value for each in opening.moves if each.value is not None}
    shades = _shades(values, _LEAST_SPREAD * stakes_of(figures.game).usual)
    if opening.moves[0].result and opening.moves[-1].result:  # Proofs need no contrast.
        shades = {each.move: ((each.value or 0) + 1) / 2 for each in opening.moves}
    texts = {each.move: findings.show_value(figures, each) for each in opening.moves}
    picture = value_picture(position, {move: (texts[move], shades[move]) for move in shades})
    rolled = position.history[len(figures.setup.root.history) :]
    return {
        "picture": picture and picture.as_svg(),
        "rows": [(figures.game.show_move(m), texts[m], shades.get(m, 0)) for m in texts],
        "mover": figures.game.side_name(position.to_move),
        "rolled": " ".join(rolled),
        "is_proven": all(each.result for each in opening.moves),
        "nodes": opening.nodes,
    }


def _shades(values: Mapping[str, float], least_spread: float) -> dict[str, float]:
    """Return where each value lies between the lowest and the highest, from 0 to 1."""
    low, high = min(values.values(), default=0), max(values.values(), default=0)
    spread = max(high - low, least_spread)
    return {move: 0.5 + (value - (low + high) / 2) / spread for move, value in values.items()}


def _course(figures: Figures, sample: Sample) -> str | None:
    course = [point for point in sample.course if point[0] <= sample.frames[-1].ply]
    if not course:
        return None
    is_a_score = figures.game.traits.is_zero_sum
    sides = range(1 if is_a_score else len(figures.sides))
    series = [
        (
            side_colour(side),
            [(ply, (row[side] + 1) / 2 if is_a_score else row[side]) for ply, row in course],
        )
        for side in sides
    ]
    marks = [frame.ply for frame in sample.frames]
    return charts.line_chart(series, "move", SHARES if is_a_score else None, marks, height=190)
