"""The commands that bring games to the browser."""

import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import spielbaum as sb
from spielbaum.cli import arguments as shared
from spielbaum.cli.output import note, print_json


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


def publish(
    out: Annotated[Path, Option(metavar="DIR", help="A new folder, or that of an earlier site.")],
    games: Annotated[
        list[str] | None,
        Argument(metavar="[GAME]…", help="Such as meta or hex.py. Default: all built-in games."),
    ] = None,
    net: Annotated[
        list[Path] | None,
        Option(metavar="FILE", help="A network for one of the games. May be repeated."),
    ] = None,
    as_json: shared.Json = False,
) -> None:
    """Write a site on which to play and analyse with no server."""
    result = sb.publish(*games or (), out=out, net=net or ())
    if as_json:
        print_json(result, "saved", "bytes")
    else:
        print(f"Saved a site of {result.bytes / 10**6:.1f} MB in {result.saved}")
        print(f"To try it: python -m http.server --bind 127.0.0.1 -d {shlex.quote(str(out))}")
