"""The command that starts the browser's server."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from spielbaum.cli.output import note


def serve(
    games: Annotated[
        list[str] | None, Argument(metavar="[GAME.py]…", help="Your own games, to offer too.")
    ] = None,
    port: Annotated[
        int | None,
        Option(metavar="N", min=0, max=65535, help="Default: 8737 or the next free one."),
    ] = None,
    host: Annotated[
        str, Option(metavar="ADDRESS", help="Anyone who can reach it can use it.")
    ] = "127.0.0.1",
    tables: Annotated[
        list[Path] | None,
        Option("--table", metavar="DIR", help="Play and analyse its game by this table."),
    ] = None,
    no_browser: Annotated[bool, Option("--no-browser", help="Do not open the page.")] = False,
) -> None:
    """Play, analyse and watch searches in the browser."""
    import threading
    import webbrowser

    from spielbaum.web.server import Server

    def announce(url: str) -> None:
        print(f"Spielbaum is at {url}", flush=True)
        note("Ctrl-C stops it. Games are saved after every move.")
        if not no_browser:
            threading.Thread(target=webbrowser.open, args=(url,), daemon=True).start()

    Server(host, port, games or [], announce, tables or []).run()
