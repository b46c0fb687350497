"""Measure a long analysis's memory, on Linux: `long_analysis.py mcts:memory=64MB 10m`."""

import re
import sys
from pathlib import Path

import spielbaum as sb


def megabytes(kind: str) -> float:
    return int(re.findall(rf"{kind}:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


if __name__ == "__main__":
    player, time = sys.argv[1:]
    sb.analyse("meta", f"{player},nodes=1", threads=1)
    Path("/proc/self/clear_refs").write_text("5")  # Forget the peak that compiling has left.
    before = megabytes("VmRSS")
    found = sb.analyse("meta", player, time=time, threads=1, progress=lambda _: None)
    print(f"{player}: {found.nodes:,} nodes, grew by {megabytes('VmHWM') - before:.1f} MB")
