"""The command that starts a game in the terminal."""

import contextlib
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

import spielbaum as sb
from spielbaum.cli import arguments as shared
from spielbaum.support.errors import InputError
from spielbaum.support.options import Duration, require

if TYPE_CHECKING:
    from spielbaum.core.game import Game


def play(
    game: shared.Game,
    vs: Annotated[
        str | None,
        Option(metavar="P", help="For the other sides: a player, or `human`. Default: best."),
    ] = None,
    side: Annotated[
        str | None,
        Option(metavar="S", help="Yours: first, second, …, or its name. Default: first."),
    ] = None,
    time: shared.MoveTime = None,
    resume: Annotated[Path | None, Option(metavar="FILE", help="Go on with a saved game.")] = None,
    position: shared.Position = None,
    moves: shared.Moves = "",
    notation: shared.Notation = None,
    seed: shared.Seed = None,
    threads: shared.Threads = None,
) -> None:
    """Play in the terminal: against the computer, against a person, or a puzzle alone."""
    from spielbaum.arena.external_players import any_player
    from spielbaum.cli.terminal_game import TerminalGame, resumed
    from spielbaum.formats.notations import read_moves
    from spielbaum.formats.record import HUMAN
    from spielbaum.native import working_on
    from spielbaum.support.machine import thread_count
    from spielbaum.support.seeds import choose_seed

    if resume and position:
        raise InputError("Give either a game to resume or a position.")
    names: list[str] = []  # Who has played each side of a resumed game.
    if resume:
        start, names = resumed(resume, game)
    else:
        start = sb.start(game, position, moves, notation=notation)
    seats = _seats(start.game, names, side, vs)
    takes_a_seat = any(now == HUMAN != before for now, before in zip(seats, names, strict=False))
    if names and start.has_secrets and (moves or takes_a_seat):
        raise InputError("That would show what is hidden. Keep your side, and give no --moves.")
    if resume:
        start = read_moves(start, moves, notation).with_notice_logged()
    opponents = {at: any_player(name, start.game) for at, name in enumerate(seats) if name != HUMAN}
    seconds = require("time", time, Duration())
    seed = choose_seed(seed)
    threads = thread_count(threads)
    with (
        working_on(start.game, *opponents.values()),
        contextlib.closing(TerminalGame(start, opponents, seconds, seed, threads)) as terminal,
    ):
        terminal.run()


def _seats(game: "Game", names: list[str], side: str | None, vs: str | None) -> list[str]:
    """Return who plays each side. `names` tells who did in a resumed game."""
    from spielbaum.formats.record import HUMAN

    if game.traits.side_count == 1:
        if vs or side:
            raise InputError(f"{game} is for one player, so it takes no --vs or --side.")
        return [HUMAN]
    seats = names.copy() or [HUMAN, *["best"] * (game.traits.side_count - 1)]
    own = seats.index(HUMAN)
    if side:
        wanted = game.read_side(side)
        seats[own], seats[wanted] = seats[wanted], HUMAN
        own = wanted
    if vs:
        rival = HUMAN if vs.lower() == HUMAN else vs
        seats = [HUMAN if at == own else rival for at in range(len(seats))]
    return seats
