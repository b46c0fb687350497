"""The games that a report shows move by move."""

import statistics
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from spielbaum.core.game import Position
from spielbaum.reporting.figures import Figures
from spielbaum.reporting.leads import Course, course_of, leaders_of
from spielbaum.reporting.levels import Level
from spielbaum.reporting.playing import GameLog

_MOST_FRAMES = 100
_LONGEST_SHOWN = 300  # A longer game is shown up to here, and then only at its end.


class Frame(NamedTuple):
    """One position of a sample game."""

    ply: int
    caption: str
    svg: str


class Sample(NamedTuple):
    """A game to step through."""

    title: str
    summary: str
    moves: str
    frames: list[Frame]
    course: Course


def samples_of(figures: Figures, room: int) -> list[Sample]:
    """Return a typical game and some remarkable ones. Their pictures fill about `room` bytes."""
    chosen: dict[int, tuple[str, Level, GameLog]] = {}
    for title, level, log in _choices(figures):
        chosen.setdefault(id(log), (title, level, log))
    return [_sample(figures, *each, room // len(chosen)) for each in chosen.values()]


def _choices(figures: Figures) -> Iterator[tuple[str, Level, GameLog]]:
    level = figures.main_level
    usual = statistics.median(len(log.choices) for log in level.logs)
    yield "A typical game", level, min(level.logs, key=lambda log: abs(len(log.choices) - usual))
    if level.lead_changes:
        yield "The most changes of lead", level, max(level.logs, key=lambda g: len(leaders_of(g)))
    shortest = min(level.logs, key=lambda log: len(log.choices))
    if len(shortest.choices) < usual:
        yield "The shortest game", level, shortest
    endless = [(each, log) for each in figures.levels for log in each.logs if log.outcome.ending]
    if endless and level.unfinished < 1:
        yield "A game that did not end", *endless[-1]


def _sample(figures: Figures, title: str, level: Level, log: GameLog, room: int) -> Sample:
    root = figures.setup.root
    end = log.outcome.position
    shown = end.numbers[len(root.numbers) :][:_LONGEST_SHOWN]
    frames = [_frame(root, None)]
    count = min(max(room // len(frames[0].svg), 2), _MOST_FRAMES, len(shown) + 1)
    position = root
    # Where there is no room for all, the frames are spread evenly.
    for ply in np.linspace(0, len(shown), count).round().astype(int)[1:].tolist():
        before = position.after(shown[len(position.numbers) - len(root.numbers) : ply - 1])
        position = before.after([shown[ply - 1]])
        frames.append(_frame(position, before))
    ending = f"It is {end.summary()}." if len(figures.sides) > 1 else f"Its score is {end.score:,}."
    if not end.over:
        ending = f"It was broken off after {len(log.choices):,} moves."
    moves = " ".join(map(root.game.show_move, position.history[len(root.history) :]))
    if len(end.numbers) > len(position.numbers):
        moves += " …"
        frames += [Frame(len(end.numbers), "The end", end.svg())] if end.over else []
    course = course_of(log) if level.lead_changes is not None else []
    return Sample(
        title, f"Played with {figures.strength_of(level)}. {ending}", moves, frames, course
    )


def _frame(position: Position, before: Position | None) -> Frame:
    game = position.game
    ply = len(position.history)
    caption = "The start"
    if before:
        move = game.show_move(position.history[-1])
        caption = f"{ply}. {game.side_name(before.to_move)}: {move}"
    return Frame(ply, caption, position.svg())
