"""The command that starts a game in the terminal."""

import contextlib
from pathlib import Path
from typing import Annotated

from typer import Option

import spielbaum as sb
from spielbaum.cli import arguments as shared
from spielbaum.support.errors import InputError
from spielbaum.support.options import Duration, require


def play(
    game: shared.Game,
    vs: Annotated[
        str | None, Option(metavar="P", help="A player, or `human`. Default: best.")
    ] = None,
    side: Annotated[
        str | None, Option(metavar="S", help="Yours: first, second, or its name. Default: first.")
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
        saved, names = resumed(resume, game)
        start = read_moves(saved, moves, notation).with_notice_logged()
    else:
        start = sb.start(game, position, moves, notation=notation)
    if start.game.traits.side_count == 1:
        if vs or side:
            raise InputError(f"{start.game} is for one player, so it takes no --vs or --side.")
        names = [HUMAN, HUMAN]
    names = names or [HUMAN, "best"]
    own = start.game.read_side(side) if side else names.index(HUMAN)
    rival = vs or names[1 - names.index(HUMAN)]
    opponent = None if rival.lower() == HUMAN else any_player(rival, start.game)
    seconds = require("time", time, Duration())
    seed = choose_seed(seed)
    threads = thread_count(threads)
    with (
        working_on(start.game, *filter(None, [opponent])),
        contextlib.closing(TerminalGame(start, own, opponent, seconds, seed, threads)) as terminal,
    ):
        terminal.run()
