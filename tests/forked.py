"""Commands and Dask workers in processes forked from one that has done the slow imports."""

import asyncio
import logging
import multiprocessing
import os
import subprocess
import sys
import tempfile
from pathlib import Path

_PROCESSES = multiprocessing.get_context("forkserver")
_PROCESSES.set_forkserver_preload(
    [
        *("bs4", "filelock", "pydantic.type_adapter", "typer._adapters"),
        *("spielbaum.cli", "spielbaum.native.loading"),
        *(f"spielbaum.api.{name}" for name in ("analysis", "puzzles", "solving", "tournaments")),
        *("distributed", "spielbaum.native.compiler.pair"),
    ]
)


def run_command(arguments, typed, timeout):
    """As `subprocess.run`, with its output captured as text."""
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, name) for name in ("in", "out", "errors")]
        for file, content in zip(files, (typed, "", ""), strict=True):
            file.write_text(content, "utf-8")
        process = _PROCESSES.Process(target=_main, args=(arguments, dict(os.environ), files))
        process.start()
        process.join(timeout)
        if process.is_alive():
            process.kill()
            raise subprocess.TimeoutExpired(arguments, timeout)
        printed = (file.read_text("utf-8") for file in files[1:])
        return subprocess.CompletedProcess(arguments, process.exitcode, *printed)


def _main(arguments, environment, files):
    from spielbaum.cli import main

    os.environ.clear()
    os.environ.update(environment)
    sys.argv, sys.stdin = ["spielbaum", *arguments], files[0].open(encoding="utf-8")
    for descriptor, file in enumerate(files[1:], start=1):
        os.dup2(os.open(file, os.O_WRONLY), descriptor)
    main()


def start_dask_worker(address, folder, environment):
    process = _PROCESSES.Process(target=_work, args=(address, folder, environment))
    process.start()
    return process


def _work(address, folder, environment):
    from distributed import Worker

    async def work():
        private = {"host": "127.0.0.1", "dashboard": False, "dashboard_address": "127.0.0.1:0"}
        async with Worker(address, nthreads=1, silence_logs=logging.CRITICAL, **private) as worker:
            await worker.finished()

    os.environ.update(environment)
    os.chdir(folder)
    asyncio.run(work())
