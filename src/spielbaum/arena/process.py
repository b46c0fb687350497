"""Another program that we talk to in lines. It can neither block us nor outlive us."""

import contextlib
import os
import queue
import signal
import subprocess
import threading
import time
from collections.abc import Mapping, Sequence

from spielbaum.native import StopFlag
from spielbaum.play.referee import EngineError
from spielbaum.support.errors import quote

_LONGEST_LINE = 2**16
_POLL = 0.05
_ENDING = 3.0  # Seconds for a process that has closed its output to exit, and for its last words.


class Process:
    """A child process, with a thread for each of its three pipes."""

    def __init__(self, command: Sequence[str], variables: Mapping[str, str] = {}) -> None:
        pipe = subprocess.PIPE
        try:
            # In a group of its own, so that whatever it starts can be ended with it.
            self._child = subprocess.Popen(
                command,
                stdin=pipe,
                stdout=pipe,
                stderr=pipe,
                env={**os.environ, **variables},
                start_new_session=True,
            )
        except OSError as error:
            raise EngineError(f"could not be started: {error.strerror}") from None
        self._to_send: queue.SimpleQueue[str | None] = queue.SimpleQueue()
        self._received: queue.Queue[str | None] = queue.Queue(1000)
        self._last_error = ""
        self._closed = False
        self._error_reader = threading.Thread(target=self._read_errors, daemon=True)
        self._error_reader.start()
        for job in (self._write, self._read):
            threading.Thread(target=job, daemon=True).start()

    def send(self, *lines: str) -> None:
        self._to_send.put("".join(f"{line}\n" for line in lines))

    def expect(self, word: str, seconds: float, cancel: StopFlag) -> str:
        """Return the rest of the next line that starts with `word`, which may be empty."""
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline and not cancel:
            try:
                line = self._received.get(timeout=_POLL)
            except queue.Empty:
                continue
            if line is None:
                raise EngineError(self._exit_reason())
            if line and (not word or line.split()[0] == word):
                return line.removeprefix(word).strip()
        raise EngineError(f"sent no {word or 'move'} within {seconds:g} s")

    def close(self, patience: float = 0.0) -> None:
        """Give it so many seconds to exit, and then end it with its children."""
        self._closed = True
        self._to_send.put(None)
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._child.wait(patience)
        with contextlib.suppress(ProcessLookupError, PermissionError):
            if os.name == "posix":
                os.killpg(self._child.pid, signal.SIGKILL)
            self._child.kill()
        self._child.wait()

    def _exit_reason(self) -> str:
        with contextlib.suppress(subprocess.TimeoutExpired):
            self._child.wait(_ENDING)
            self._error_reader.join(_ENDING)
        code = self._child.returncode
        end = "closed its output" if code is None else f"exited with status {code}"
        return f"{end}, saying {quote(self._last_error, 200)}" if self._last_error else end

    def _write(self) -> None:
        assert self._child.stdin
        with contextlib.suppress(OSError), self._child.stdin as pipe:
            for text in iter(self._to_send.get, None):
                pipe.write(text.encode())
                pipe.flush()

    def _read(self) -> None:
        assert self._child.stdout
        with self._child.stdout as pipe:
            while not self._closed and (line := pipe.readline(_LONGEST_LINE)):
                self._deliver(line.decode(errors="replace").strip())
        self._deliver(None)

    def _deliver(self, line: str | None) -> None:
        while not self._closed:
            with contextlib.suppress(queue.Full):
                self._received.put(line, timeout=_POLL)
                return

    def _read_errors(self) -> None:
        assert self._child.stderr
        with self._child.stderr as pipe:
            while line := pipe.readline(_LONGEST_LINE):
                self._last_error = line.decode(errors="replace").strip() or self._last_error
