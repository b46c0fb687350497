"""The commands that search puzzles."""

import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

import spielbaum as sb
from spielbaum.cli import arguments as shared
from spielbaum.cli.output import (
    UNUSABLE,
    even_if_interrupted,
    note,
    print_json,
    print_table,
    status_line,
)
from spielbaum.support.figures import require_plottable
from spielbaum.support.plain import fields
from spielbaum.support.units import counted

if TYPE_CHECKING:
    from spielbaum.runner.batch import Progress
    from spielbaum.runner.comparison import Comparison
    from spielbaum.runner.job import SearchResult
    from spielbaum.runner.run import RunResult


def search(
    game: shared.Game,
    method: Annotated[str, Option(metavar="M", help="Such as nrpa:level=3.")] = "best",
    time: Annotated[
        str | None, Option(metavar="T", help="For each run. Default: 30s, if nothing else ends it.")
    ] = None,
    target: Annotated[float | None, Option(metavar="SCORE", help="Stop at this score.")] = None,
    runs: Annotated[int, Option(metavar="N", help="Independent runs, a thread each.")] = 1,
    start_from: Annotated[
        Path | None, Option("--from", metavar="FILE|DIR", help="Improve the games saved here.")
    ] = None,
    keep: Annotated[int | None, Option(metavar="N", help="Fix its first N moves.")] = None,
    out: Annotated[
        list[Path] | None, Option(metavar="FILE", help="Save the best game. May be repeated.")
    ] = None,
    checkpoint: Annotated[
        Path | None, Option(metavar="DIR", help="Save the search here, and carry on from there.")
    ] = None,
    seed: shared.Seed = None,
    threads: shared.Threads = None,
    cluster: shared.Cluster = None,
    as_json: shared.Json = False,
) -> None:
    """Look for the best game of a puzzle."""

    def work() -> "SearchResult":
        with _display() as progress:
            return sb.search(
                game,
                method,
                time=time,
                target=target,
                runs=runs,
                seed=seed,
                threads=threads,
                cluster=cluster,
                start_from=start_from,
                keep=keep,
                out=out or (),
                checkpoint=checkpoint,
                progress=progress,
            )

    with even_if_interrupted(work) as result:
        if result.outgrown:
            note(f"The search stopped early. {result.outgrown}")
        if as_json:
            _print_search_json(result)
        else:
            _print_search(result, checkpoint)
        if target is not None and result.position.merit < result.position.game.merit_of(target):
            note(f"The target of {target:.15g} was not reached.")
        for path, score in result.spared.items():
            note(f"Left {path} as it was: it already holds a game of {score}.")
    if result.failures:
        raise typer.Exit(UNUSABLE)


def _runs_json(runs: Iterable["RunResult"]) -> list[dict[str, Any]]:
    return [fields(run, "seed", "score", "playouts", "seconds", "gains") for run in runs]


def _print_search_json(result: "SearchResult") -> None:
    position = result.position
    keys = "best", "method", "started_from", "outgrown"
    print_json(
        result,
        *keys,
        runs=_runs_json(result.runs),
        game=str(position.game),
        over=position.over,
        history=position.history,
        games=[
            fields(each, "score", "history") | {"game": str(each.game)} for each in result.games
        ],
        saved=result.saved,
        spared={str(path): score for path, score in result.spared.items()},
        failures=result.failures,
    )


def _print_search(result: "SearchResult", checkpoint: Path | None) -> None:
    from spielbaum.api.puzzle_families import category_of

    game = result.position.game
    print(result.position, end="\n\n")
    rows = [(r.seed, r.score, f"{r.playouts:,}", f"{r.seconds:.1f}") for r in result.runs]
    print_table(("seed", "score", "playouts", "seconds"), rows, left=0)
    print(f"\nBest game of {category_of(game)}, verified: {result.position.summary()}.")
    _print_records(result.best, game.published_scores())
    if result.started_from is not None:
        is_better = result.position.merit > game.merit_of(result.started_from)
        gain = "improves on" if is_better else "does not improve on"
        print(f"That {gain} the given game, which scores {result.started_from}.")
    for path in result.saved:
        print(f"Saved {path}")
    if not result.saved:
        print("No file could be written. The moves are:", *result.position.history)
    if checkpoint:
        scores = " ".join(str(each.score) for each in result.games)
        print(f"The best distinct games, in {checkpoint / 'games'}, score {scores}.")


def _print_records(best: int, published: dict[str, int]) -> None:
    """Compare a score with the highest published one that it has reached, and with all above."""
    reached = [score for score in published.values() if score <= best]
    for what, score in published.items():
        if score not in reached[:-1]:
            lead = best - score
            standing = f"is {abs(lead)} {'above' if lead > 0 else 'below'}" if lead else "equals"
            print(f"That {standing} {what}, {score}.")


def families(
    files: Annotated[list[Path], Argument(metavar="FILE|DIR…", help="Saved games of a puzzle.")],
    game: shared.FileGame = None,
    as_json: shared.Json = False,
) -> None:
    """Group games that are alike once turned and shifted."""
    found = sb.families(files, game=game).families
    if as_json:
        print_json(None, families=[fields(f, "score", "files", "scores", "game") for f in found])
        return
    for number, family in enumerate(found, start=1):
        print(f"Family {number}, {family.game}")
        for score, path in zip(family.scores, family.files, strict=True):
            print(f"{score:>7}  {path}")


def compare(
    game: shared.Game,
    methods: Annotated[list[str], Argument(metavar="M M…", help="Such as nmcs nrpa:level=2.")],
    time: Annotated[str, Option(metavar="T", help="For each run.")] = "1s",
    runs: Annotated[int, Option(metavar="N", help="Seeds for each method.")] = 20,
    out: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="Plot scores over time, with histograms: .svg .png .pdf."),
    ] = None,
    seed: shared.Seed = None,
    threads: shared.Threads = None,
    cluster: shared.Cluster = None,
    as_json: shared.Json = False,
) -> None:
    """Compare methods at equal time over many seeds."""
    for path in out or ():
        require_plottable(path)

    def work() -> "Comparison":
        with _display() as progress:
            return sb.compare(
                game,
                methods,
                time=time,
                runs=runs,
                seed=seed,
                threads=threads,
                cluster=cluster,
                progress=progress,
            )

    with even_if_interrupted(work) as result:
        if result.outgrown:
            note(f"Some runs stopped early. {result.outgrown}")
        _print_comparison(result, as_json)
        if out and result.methods:
            for path in out:
                result.save(path)
                note(f"Saved {path}")


def _print_comparison(result: "Comparison", as_json: bool) -> None:
    if as_json:
        keys = "method", "median", "mean", "mean_low", "mean_high", "best"
        methods = [fields(m, *keys) | {"runs": _runs_json(m.runs)} for m in result.methods]
        print_json(result, "game", "outgrown", methods=methods)
        return
    rows = []
    for each in result.methods:
        averages = f"{each.median:g}", f"{each.mean:.1f}"
        interval = f"{each.mean_low:.1f} to {each.mean_high:.1f}"
        rows.append((each.method, len(each.runs), *averages, interval, each.best))
    print_table(("method", "runs", "median", "mean", "95% interval", "best"), rows)


@contextmanager
def _display() -> Iterator[Callable[["Progress"], None]]:
    """Yield a `progress` function that shows the best score, the speed and the time."""
    first: tuple[float, int] | None = None  # The time and the playouts of the first report.

    def show(progress: "Progress") -> None:
        nonlocal first
        first = first or (time.monotonic(), progress.playouts)
        began, playouts_before = first
        elapsed = time.monotonic() - began
        left = progress.seconds_left
        rate = (progress.playouts - playouts_before) / max(elapsed, 1e-3)
        parts = [f"best {'…' if progress.best is None else progress.best}"]
        parts.append(f"{rate:,.0f} playouts/s")
        if progress.runs > 1:
            parts.append(f"{progress.runs_done} of {counted(progress.runs, 'run')}")
        parts.append(f"{_clock(elapsed)} so far" if left is None else f"{_clock(left)} left")
        update(" · ".join(parts), None if left is None else elapsed / (elapsed + left + 1e-9))

    with status_line() as update:
        yield show


def _clock(seconds: float) -> str:
    minutes, rest = divmod(round(seconds), 60)
    return f"{minutes // 60}:{minutes % 60:02}:{rest:02}"
