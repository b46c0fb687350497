"""Begin a library call again if a user's game turns out to need wider fields, or plain Python."""

import dataclasses
import functools
import logging
from collections.abc import Callable
from typing import Any, TypeVar, cast

from spielbaum.core.game import Game, Position
from spielbaum.native.mistakes import BeginAgainError

F = TypeVar("F", bound=Callable[..., Any])
log = logging.getLogger("spielbaum")


def beginning_again(function: F) -> F:
    """Wrap a function so that it is called again after each new `BeginAgainError`.

    By then the rules have noted what they need, and games that are made afresh get it.
    """

    @functools.wraps(function)
    def call(*arguments: Any, **keywords: Any) -> Any:
        seen = set()
        while True:
            try:
                return function(*arguments, **keywords)
            except BeginAgainError as error:
                if error.args in seen:  # It was noted in another process of a cluster.
                    raise
                seen.add(error.args)
                log.warning("%s", str(error).replace("Begin again.", "This begins again."))
            arguments = tuple(map(afresh, arguments))
            keywords = {name: afresh(each) for name, each in keywords.items()}

    return cast(F, call)


def afresh(argument: Any) -> Any:
    """Return a game or a position with its rules made anew, and anything else as it is."""
    if isinstance(argument, Position):
        return afresh(argument.game).begin(argument.origin).after(argument.numbers)
    return dataclasses.replace(argument) if isinstance(argument, Game) else argument
