"""The limits that a container or a batch job sets, as Linux's control groups tell them."""

import contextlib
import functools
import math
from collections.abc import Iterator
from pathlib import Path

_ROOT = Path("/sys/fs/cgroup")
_MEMBERSHIPS = Path("/proc/self/cgroup")


@functools.cache
def core_limit() -> float:
    """Return how many cores' time this process may use."""
    limits = [math.inf]
    for group in _groups("cpu"):
        words = _words(group / "cpu.max") or [
            *_words(group / "cpu.cfs_quota_us"),
            *_words(group / "cpu.cfs_period_us"),
        ]
        if len(words) == 2 and words[0].isdecimal():
            limits.append(int(words[0]) / int(words[1]))
    return min(limits)


@functools.cache
def memory_limit() -> float:
    """Return how many bytes this process may use."""
    names = "memory.max", "memory.limit_in_bytes"
    words = [word for group in _groups("memory") for name in names for word in _words(group / name)]
    return min((int(word) for word in words if word.isdecimal()), default=math.inf)


def _groups(controller: str) -> Iterator[Path]:
    """Yield the folders of this process's group and of those above it, in versions 1 and 2."""
    for membership in _words(_MEMBERSHIPS):
        controllers, _, name = membership.partition(":")[2].partition(":")
        if not controllers or controller in controllers.split(","):
            top = _ROOT / controller if controllers else _ROOT
            group = Path(name.lstrip("/"))
            yield from (top / each for each in (group, *group.parents))


def _words(file: Path) -> list[str]:
    with contextlib.suppress(OSError):
        return file.read_text().split()
    return []
