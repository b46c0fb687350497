"""The commands that judge a position's moves."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import spielbaum as sb
from spielbaum.cli import arguments as shared
from spielbaum.cli.output import even_if_interrupted, note, print_json, print_table, status_line
from spielbaum.support.errors import InputError
from spielbaum.support.units import counted

if TYPE_CHECKING:
    from spielbaum.analysis.review import Review, ReviewedMove
    from spielbaum.searches.player import Analysis, MoveValue

_MOST_ROWS = 81


def analyse(
    game: shared.Game,
    position: shared.Position = None,
    moves: shared.Moves = "",
    notation: shared.Notation = None,
    player: shared.Player = "best",
    time: shared.MoveTime = None,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Draw it as a heat map: .svg or .png.")
    ] = None,
    tree: Annotated[
        Path | None, Option(metavar="FILE", help="Draw the search's tree: .svg or .png.")
    ] = None,
    seed: shared.Seed = None,
    threads: shared.Threads = None,
    as_json: shared.Json = False,
) -> None:
    """Show every move's value, and the expected line."""
    from spielbaum.api.analysis import DrawnAnalysis
    from spielbaum.api.plain import plain_analysis
    from spielbaum.formats.pictures import require_picture, write_heat_map

    root = sb.start(game, position, moves, notation=notation)
    if tree:
        require_picture(tree)
    if out:
        require_picture(out)
        if tree and tree.resolve() == out.resolve():
            raise InputError("--out and --tree draw two pictures, so give them two files.")
        if root.has_secrets:
            raise InputError("A game with hidden information has no heat map.")

    def work() -> "Analysis":
        with status_line() as update:
            return sb.analyse(
                root,
                player,
                time=time,
                tree=bool(tree),
                seed=seed,
                threads=threads,
                progress=lambda found: update(_status(found), None),
            )

    with even_if_interrupted(work) as result:
        if as_json:
            print_json(None, **plain_analysis(result))
        else:
            _print_analysis(result)
        if out:
            values = {each.move: each.value for each in result.moves if each.value is not None}
            write_heat_map(out, result.position, result.heat or values)
            note(f"Saved {out}")
        if tree and isinstance(result, DrawnAnalysis):
            result.save(tree)
            note(f"Saved {tree}")


def review(
    file: Annotated[Path, Argument(metavar="FILE", help="A saved game.")],
    game: shared.FileGame = None,
    player: shared.Player = "best",
    time: Annotated[str | None, Option(metavar="T", help="For a move. Default: 300ms.")] = None,
    out: Annotated[
        Path | None, Option(metavar="FILE", help="Save it with the game: .spiel, .svg or .png.")
    ] = None,
    seed: shared.Seed = None,
    threads: shared.Threads = None,
    as_json: shared.Json = False,
) -> None:
    """Mark a game's mistakes, name the better moves, and give each side's accuracy."""
    from spielbaum.analysis.review import require_room_for_a_review
    from spielbaum.api.plain import plain_review

    if out:
        require_room_for_a_review(out)

    def work() -> "Review":
        with status_line() as update:
            return sb.review(
                file,
                player,
                time=time,
                game=game,
                seed=seed,
                threads=threads,
                progress=lambda each: update(f"move {each.number}, going backwards", None),
            )

    with even_if_interrupted(work) as result:
        if as_json:
            print_json(None, **plain_review(result))
        else:
            _print_review(result)
        if out:
            result.save(out)
            note(f"Saved {out}")


def show_value(move: "MoveValue | ReviewedMove") -> str:
    return _verdict(move.value, move.result, move.plies)


def _verdict(value: float | None, result: str | None, plies: int | None) -> str:
    if result in ("win", "loss"):
        return ("wins" if result == "win" else "loses") + (f" in {plies}" if plies else "")
    return result or ("" if value is None else f"{value:+.2f}")


def _print_review(result: "Review") -> None:
    game = result.position.game

    def row(each: "ReviewedMove") -> tuple[str, ...]:
        best = _verdict(each.best_value, each.best_result, each.best_plies)
        better = f"{game.show_move(each.best)}  {best}" if each.mark else ""
        played = f"{game.show_move(each.move)} {each.mark}"
        if each.luck:
            better = f"luck: {game.show_payoffs(each.luck)}"
        return f"{each.number}.", game.side_name(each.side), played, show_value(each), better

    print_table(("", "side", "move", "value", "better"), map(row, result.moves), left=5)
    print(f"\n{game}: {result.position.summary()}.")
    for side, (name, accuracy) in enumerate(result.accuracy.items()):
        marks = [each.mark for each in result.moves if each.side == side]
        if accuracy is not None:
            faults = counted(marks.count("?"), "mistake"), counted(marks.count("??"), "blunder")
            luck = f", luck {result.luck[name]:+.2f}" if result.luck else ""
            print(f"{name}: accuracy {accuracy:.0f}%, {', '.join(faults)}{luck}")


def _print_analysis(result: "Analysis") -> None:
    from spielbaum.games.heat import heat_diagram

    position = result.position
    show = position.game.show_move
    print(f"{position}\n{position.summary()}\n")
    if result.heat:
        print(heat_diagram(position.game, result.heat), end="\n\n")
    details = (name for each in result.moves for name in each.details if name != "plies")
    columns = list(dict.fromkeys(details))
    rows = [
        (show(each.move), show_value(each), *(_figure(each.details.get(name)) for name in columns))
        for each in result.moves[:_MOST_ROWS]
    ]
    print_table(("move", "value", *columns), rows)
    if len(result.moves) > _MOST_ROWS:
        print(f"… and {len(result.moves) - _MOST_ROWS:,} more, which --json lists.")
    print(f"\nBest: {show(result.best)} {show_value(result.moves[0])}".rstrip())
    print(f"Line: {' '.join(map(show, result.line))}")
    print(f"Depth {result.depth}, {result.nodes:,} nodes, {result.seconds:.2f} s")


def _figure(number: float | None) -> str:
    if number is None:
        return ""
    return f"{number:,}" if isinstance(number, int) else f"{number:.2f}"


def _status(found: "Analysis") -> str:
    line = " ".join(map(found.position.game.show_move, found.line[:6]))
    parts = f"depth {found.depth}", f"{found.nodes:,} nodes", show_value(found.moves[0]), line
    return " · ".join(parts)
