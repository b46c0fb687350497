"""The command line: parse, call the library, show. Heavy imports wait until a command runs."""

import atexit
import copy
import gc
import logging
import os
import signal
import sys

import typer

from spielbaum.cli import (
    analysis,
    arena,
    files,
    learning,
    listing,
    play,
    puzzles,
    reports,
    selfplay,
    serve,
    solving,
    starting,
    tournaments,
)
from spielbaum.cli.encoding import write_plainly_where_needed
from spielbaum.cli.output import INTERRUPTED, UNUSABLE, Notices, complain
from spielbaum.support.cancelling import has_work_left_behind
from spielbaum.support.errors import SpielbaumError
from spielbaum.support.machine import RARELY
from spielbaum.support.version import VERSION

app = typer.Typer(
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"spielbaum {VERSION}")
        raise typer.Exit


@app.callback()
def _root(
    version: bool = typer.Option(
        False, "--version", callback=_show_version, is_eager=True, help="Show the version."
    ),
) -> None:
    """Search, play and analyse games.

    A GAME, METHOD or PLAYER reads NAME or NAME:key=value,key=value. `spielbaum games` lists them.
    """


for _command in (
    listing.games,
    puzzles.search,
    puzzles.compare,
    puzzles.families,
    play.play,
    analysis.analyse,
    analysis.review,
    solving.solve,
    reports.report,
    arena.match,
    tournaments.tournament,
    tournaments.tune,
    tournaments.book,
    arena.engine,
    learning.train,
    selfplay.selfplay,
    serve.serve,
    serve.publish,
    files.verify,
    files.convert,
    starting.new,
    listing.check,
    listing.perft,
    listing.bench,
):
    app.command(_command.__name__)(_command)


def _app_for(words: list[str]) -> typer.Typer:
    """Return the application with only the command that is named. Each takes time to set up."""
    named = [each for each in app.registered_commands if [each.name] == words[:1]]
    narrowed = copy.copy(app)
    narrowed.registered_commands = named or app.registered_commands
    return narrowed


def _run() -> None:
    """Run the command, and make sure that what it printed has been written."""
    try:
        _app_for(sys.argv[1:])(prog_name="spielbaum")
    finally:
        try:
            print(end="", flush=True)
        except OSError as error:
            sys.stdout = None  # Or Python would try again as it exits, and end with code 120.
            raise SpielbaumError(f"Cannot write the result: {error.strerror}.") from None


def main() -> None:
    # Or the idle threads of NumPy's and SciPy's OpenBLAS would spin for a good part of a second.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
    gc.set_threshold(RARELY)
    atexit.register(gc.freeze)  # Or Python would search all its objects for garbage as it exits.
    write_plainly_where_needed()
    logging.getLogger("spielbaum").handlers = [Notices()]
    # Being told to end is handled as Ctrl-C is: work is saved, and no engine is left behind.
    for name in ("SIGTERM", "SIGHUP"):
        if hasattr(signal, name) and signal.getsignal(getattr(signal, name)) == signal.SIG_DFL:
            signal.signal(getattr(signal, name), signal.default_int_handler)
    try:
        _run()
    except SpielbaumError as error:
        complain(str(error))
        sys.exit(UNUSABLE)
    except OSError as error:
        complain(f"{error.filename}: {error.strerror}." if error.filename else f"{error}.")
        sys.exit(UNUSABLE)
    except MemoryError:
        complain("There is not enough memory for this.")
        sys.exit(UNUSABLE)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
    finally:
        if has_work_left_behind():  # Such as a compile, which LLVM cannot break off.
            sys.stderr.flush()
            os._exit(INTERRUPTED)
