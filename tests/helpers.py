import contextlib
import json
import random
import signal
import subprocess
import sys
import time
from pathlib import Path
from unittest import mock

import httpx
from typer.testing import CliRunner

import spielbaum as sb
from spielbaum.cli import app
from tests.forked import run_command

ROOT = Path(__file__).parents[1]
COMMAND = [sys.executable, "-m", "spielbaum"]


def run(*arguments, typed="", code=0):
    """Run the command line, and check its exit code and that it printed no traceback."""
    done = run_command(list(map(str, arguments)), typed, timeout=300)
    assert "Traceback" not in done.stderr, done.stderr
    assert done.returncode == code, done.stdout + done.stderr
    return done


def call(*arguments, typed="", code=0):
    """As `run`, but quicker, in this process. Errors are raised. Returns standard output."""
    done = CliRunner().invoke(app, list(map(str, arguments)), typed, catch_exceptions=False)
    assert done.exit_code == code, done.output
    return done.stdout


def run_json(*arguments, code=0):
    return json.loads(run(*arguments, "--json", code=code).stdout)


def launch(*arguments, **options):
    """Start the command line so that it takes Ctrl-C, even if this process ignores it."""
    return subprocess.Popen(
        [*COMMAND, *map(str, arguments)],
        **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True, **options},
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )


def wait_until(condition, patience=120):
    deadline = time.monotonic() + patience
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)


@contextlib.contextmanager
def serving(*arguments):
    """A server of our own on a free port: its address, and its process."""
    with launch("serve", "--no-browser", "--port", 0, *arguments) as server:
        try:
            yield server.stdout.readline().split()[-1], server
        finally:
            server.send_signal(signal.SIGINT)
            errors = server.communicate(timeout=60)[1]
            assert "Traceback" not in errors, errors


def client_for(url):
    return httpx.Client(base_url=f"{url}api/v1", timeout=120, trust_env=False)


@contextlib.contextmanager
def own_api():
    with serving() as (url, _), client_for(url) as client:
        yield client


def random_game(game, seed, most=10**9):
    position, chance = sb.start(game), random.Random(seed)
    while len(position.history) < most and not position.over:
        position = position.play(chance.choice(position.moves))
    return position


def check_briefly(game):
    """As `sb.check`, with a fifth of its positions."""
    with mock.patch.multiple("spielbaum.tools.check", POSITIONS=300, _AUDITED_POSITIONS=2000):
        return sb.check(game)
