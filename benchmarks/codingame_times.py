"""Time the answers of our CodinGame bot, with a warm cache of machine code and with none."""

import os
import subprocess
import sys
import tempfile
import time
from subprocess import PIPE

import spielbaum as sb
from spielbaum.arena import codingame

GAME = "meta:tiebreak=boards"
BOT = [sys.executable, "-m", "spielbaum", "engine", GAME, "--protocol", "codingame"]


def milliseconds(variables: dict[str, str]) -> list[float]:
    """Time each move against an opponent who answers at once. The first includes start-up."""
    position = sb.start(GAME)
    last = codingame.NO_MOVE
    taken = []
    began = time.perf_counter()
    with subprocess.Popen(BOT, stdin=PIPE, stdout=PIPE, text=True, env=variables) as bot:
        while not position.over:
            legal = list(map(codingame.spell, position.numbered_moves()))
            print(last, len(legal), *legal, sep="\n", file=bot.stdin, flush=True)
            answer = bot.stdout.readline()
            taken.append(1000 * (time.perf_counter() - began))
            position = position.play(answer)
            position = position.play(position.moves[:1])
            last = codingame.spell(position.numbers[-1])
            began = time.perf_counter()
    return taken


if __name__ == "__main__":
    subprocess.run(BOT, stdin=subprocess.DEVNULL, check=True)
    with tempfile.TemporaryDirectory() as empty:
        for name, more in [("warm", {})] * 5 + [("cold", {"SPIELBAUM_CACHE": empty})]:
            first, *later = milliseconds({**os.environ, **more})
            print(f"{name}: first answer {first:.0f} ms, then", *(f"{ms:.0f}" for ms in later))
