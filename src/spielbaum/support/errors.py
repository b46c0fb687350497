"""The errors that a user is meant to read."""

import difflib
from collections.abc import Iterable


class SpielbaumError(Exception):
    """The base of all errors whose message is complete without a traceback."""


class InputError(SpielbaumError, ValueError):
    """A name, option, position or file that cannot be used."""


class IllegalMoveError(InputError):
    """A move that breaks the rules."""


class GameError(SpielbaumError):
    """A mistake in a game's own code."""


class OutgrownError(SpielbaumError):
    """A game has outgrown the fixed board or buffers of compiled code."""


def quote(text: object, limit: int = 40) -> str:
    """Show a user's text in a message: shortened, and with control characters escaped."""
    shown = str(text)
    return repr(shown if len(shown) <= limit else shown[:limit] + "…")


def unknown(kind: str, name: str, known: Iterable[str]) -> InputError:
    """Return the error for a misspelt name, which suggests the nearest right one."""
    spelling = {each.lower(): each for each in known}
    if nearest := difflib.get_close_matches(name[:100].lower(), spelling, n=1):
        hint = f"Did you mean {spelling[nearest[0]]!r}?"
    elif spelling:
        hint = f"Choose from: {', '.join(spelling.values())}."
    else:
        hint = "There are none."
    return InputError(f"Unknown {kind} {quote(name)}. {hint}")
