"""Measure the time and memory that it takes to refuse what is too large, on Linux."""

import base64
import io
import json
import multiprocessing
import os
import subprocess
import sys
import tempfile
import time
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from PIL import Image, PngImagePlugin

ALMOST = 8 * 2**20 - 1000  # Just within the limit for a file.


class Case(NamedTuple):
    command: str
    message: str
    content: Callable[[], str | bytes] = str
    """This makes the content of the file called `input`."""


def spiel(game: str = "meta", **fields: object) -> str:
    return json.dumps({"version": 1, "game": game, "options": {}, "moves": [], **fields})


def compact(content: bytes) -> bytes:
    return b"MS1:" + base64.urlsafe_b64encode(zlib.compress(content, 1, wbits=-15))


def png(text: str) -> bytes:
    notes = PngImagePlugin.PngInfo()
    notes.add_itxt("spiel", text, zip=True)
    out = io.BytesIO()
    Image.new("1", (1, 1)).save(out, "PNG", pnginfo=notes)
    return out.getvalue()


def file(message: str, content: Callable[[], str | bytes]) -> Case:
    return Case("verify input", message, content)


CASES = {
    "oversized": file("limit of 8MB", lambda: "(1,1)\n" * 2**21),
    "blank rows": file("401,000 rows", lambda: "\n" * ALMOST),
    "many rows": file("200,000 moves", lambda: "0 0 4 0\n" * 400_000),
    "a long row": file("1,000 characters", lambda: "é" * (ALMOST // 2)),
    "titles": file("row 101", lambda: ("(" + "a," * 495 + "\n") * 8000),
    "nested": file("nested too deeply", lambda: '{"a":' + "[" * ALMOST),
    "many objects": file('no "variant"', lambda: '{"a":[' + "{}," * (ALMOST // 3) + "{}]}"),
    "a huge number": file("huge number", lambda: '{"a":' + "9" * ALMOST + "}"),
    "a huge coordinate": file("nine digits", lambda: f"0 0 {10**99} 0"),
    "many moves": file("200,000 moves", lambda: spiel(moves=["B2B2"] * 10**6)),
    "moves in bulk": file("200,000 moves", lambda: spiel(moves=["B2B2" * 250] * 8000)),
    "a long move": file("1,000 characters", lambda: spiel("foxhens", moves=[" " * ALMOST])),
    "a long start": file("20,000 characters", lambda: spiel(start=" " * ALMOST)),
    "a deflate bomb": file("inflates to more than", lambda: compact(bytes(2**27))),
    "a bomb in a PNG": file("limit of 1MB", lambda: png(" " * 2**25)),
    "escapes in an SVG": file(
        "100,000 escapes", lambda: f'<metadata id="spiel">{"&a" * (ALMOST // 2)}</metadata>'
    ),
    "a dense pattern": Case(
        "search morpion:start=input", "10,000 dots", lambda: ("X" * 1000 + "\n") * 1000
    ),
    "a tall pattern": Case("search morpion:start=input", "1,000 points", lambda: "\n" * ALMOST),
    "openings": Case("match meta random random --openings input", "rows", lambda: "\n" * ALMOST),
    "threads": Case("analyse meta --threads 4097", "threads"),
    "memory": Case("analyse meta --player alphabeta:memory=9TB", "not a size"),
    "levels": Case("perft nested:levels=4,dims=3 1", "limit is 6,561"),
    "nesting": Case("search morpion --method nrpa:level=99", "from 1 to 8"),
    "time": Case(f"search morpion --time {'1' * 100_000}!", "not a duration"),
    "spaces": Case(f'search morpion:start={chr(0xA0) * 50_000}"', "Cannot read the option"),
}


def measure(case: Case) -> tuple[float, int]:
    """Return the seconds and the megabytes that the whole command takes."""
    command = [sys.executable, "-m", "spielbaum", *case.command.split(" ")]
    began = time.perf_counter()
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as child:
        assert case.message in child.stderr.read()
        usage = os.wait4(child.pid, 0)[2]
    return time.perf_counter() - began, usage.ru_maxrss // 1024


def prepare(case: Case) -> None:
    content = case.content()
    Path("input").write_bytes(content if isinstance(content, bytes) else content.encode())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for name, case in CASES.items():
            # A child inherits its parent's peak of memory, so this process must stay small.
            writer = multiprocessing.get_context("fork").Process(target=prepare, args=[case])
            writer.start()
            writer.join()
            print("{:<20}{:5.2f} s {:4} MB".format(name, *measure(case)), flush=True)
