"""Long work on a thread, and its events as a stream of JSON lines."""

import asyncio
import json
import queue
import threading
from collections.abc import AsyncIterator, Callable
from typing import Any

from fastapi.responses import StreamingResponse
from starlette.types import Receive, Scope, Send

from spielbaum.native import COMPILING, StopFlag
from spielbaum.support.errors import SpielbaumError
from spielbaum.web.engine_pool import Slots

Emit = Callable[[dict[str, Any]], None]
Work = Callable[[Emit, StopFlag], None]
INTERVAL = 0.15  # Seconds between two events of progress.
_POLL = 0.05


def start_work(
    work: Work, emit: Callable[[dict[str, Any] | None], None], slots: Slots, cancel: StopFlag
) -> None:
    """Start work on a thread. A failure becomes an event, and the last event is None."""

    def run() -> None:
        try:
            work(emit, cancel)
        except SpielbaumError as error:
            emit({"error": str(error)})
        except Exception:
            emit({"error": "The server has failed. Its terminal shows why."})
            raise
        finally:
            slots.release()
            emit(None)

    slots.take()
    threading.Thread(target=run, daemon=True).start()


class WorkStream(StreamingResponse):
    """A response that streams the events of some work, and stops that when its page goes away."""

    def __init__(self, work: Work, slots: Slots, closing: StopFlag) -> None:
        self._events: queue.SimpleQueue[dict[str, Any] | None] = queue.SimpleQueue()
        self._cancel = closing.child()
        start_work(work, self._events.put, slots, self._cancel)
        super().__init__(self._lines(), media_type="application/x-ndjson")

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def watch() -> None:
            await self.listen_for_disconnect(receive)
            self._cancel.set()

        watcher = asyncio.create_task(watch())
        try:
            await self.stream_response(send)
        finally:
            watcher.cancel()
            self._cancel.set()

    async def _lines(self) -> AsyncIterator[str]:
        compiling = False
        while True:
            if compiling != COMPILING.is_set():
                compiling = not compiling
                yield json.dumps({"compiling": compiling}) + "\n"
            if compiling and self._cancel:  # The compiler cannot be stopped, so do not wait for it.
                return
            if self._events.empty():
                await asyncio.sleep(_POLL)
            elif event := self._events.get():
                yield json.dumps(event) + "\n"
            else:
                return
