"""Results go to standard output. Progress and errors go to standard error."""

import json
import logging
import os
import sys
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import TypeVar

import typer

from spielbaum.support.plain import fields

T = TypeVar("T")
# The exit codes.
NEGATIVE = 1
UNUSABLE = 2
INTERRUPTED = 130
_LOG_INTERVAL = 5.0


class Notices(logging.Handler):
    """A handler that prints to the current standard error, which a live display replaces."""

    def emit(self, record: logging.LogRecord) -> None:
        note(record.getMessage())


def note(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


def complain(message: str) -> None:
    note(f"Error: {message}")


def print_json(result: object, /, *keys: str, **more: object) -> None:
    """Print these attributes of a result, and `more`, as one JSON object."""
    print(json.dumps(fields(result, *keys) | more, indent=2, default=os.fspath))


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]], left: int = 1) -> None:
    """Print columns that are never cut to fit. The first `left` of them are flush left."""
    cells = [list(header), *([str(cell) for cell in row] for row in rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        padded = (
            cell.ljust(width) if index < left else cell.rjust(width)
            for index, (cell, width) in enumerate(zip(row, widths, strict=True))
        )
        print("  ".join(padded).rstrip())


@contextmanager
def status_line() -> Iterator[Callable[[str, float | None], None]]:
    """Show a text and a share of the work: live on a terminal, or else as a line now and then."""
    if not sys.stderr.isatty():
        logged = 0.0

        def log(text: str, _: float | None) -> None:
            nonlocal logged
            logged = logged or time.monotonic()
            if time.monotonic() >= logged + _LOG_INTERVAL:
                logged = time.monotonic()
                note(text)

        yield log
        return
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TextColumn

    columns = BarColumn(20), TextColumn("{task.description}", markup=False)
    console = Console(stderr=True)
    with Progress(*columns, console=console, transient=True, redirect_stdout=False) as bar:
        task = bar.add_task("", total=None)
        yield lambda text, share: bar.update(
            task, description=text, total=None if share is None else 1, completed=share or 0
        )


@contextmanager
def even_if_interrupted(work: Callable[[], T]) -> Iterator[T]:
    """Yield the work's result. After Ctrl-C, yield what there is, and then exit with code 130."""
    from spielbaum.parallel.threads import Interrupted

    try:
        result = work()
    except Interrupted as interruption:
        note("Interrupted.")
        yield interruption.result
        raise typer.Exit(INTERRUPTED) from None
    yield result
