"""Saving the result of work that Ctrl-C may cut short."""

from collections.abc import Callable
from typing import Protocol, TypeVar

from spielbaum.parallel.threads import Interrupted
from spielbaum.support.files import FileName


class Savable(Protocol):
    def save(self, file: FileName) -> None: ...


T = TypeVar("T", bound=Savable)


def run_and_save(work: Callable[[], T], out: FileName | None) -> T:
    """Return the work's result, and save it to `out`. After Ctrl-C, save what there is."""
    if out is None:
        return work()
    try:
        result = work()
    except Interrupted as interruption:
        interruption.result.save(out)
        raise
    result.save(out)
    return result
