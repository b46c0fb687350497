"""Put a request to the API with no server in between."""

import asyncio
from collections.abc import Awaitable, Callable
from urllib.parse import unquote

from starlette.types import ASGIApp, Message, Send


async def request(
    api: ASGIApp,
    method: str,
    target: str,
    body: bytes,
    send: Send,
    gone: Callable[[], Awaitable[object]],
) -> None:
    """Answer a request through `send`. `gone` waits until nobody wants the answer any more."""
    path, _, query = target.partition("?")
    scope = {
        "type": "http",
        "method": method,
        "path": unquote(path),
        "query_string": query.encode(),
        "headers": [(b"content-type", b"application/json")],
    }
    unread = [{"type": "http.request", "body": body}]

    async def receive() -> Message:
        if unread:
            return unread.pop()
        await gone()
        return {"type": "http.disconnect"}

    await api(scope, receive, send)


async def body_of(api: ASGIApp, method: str, target: str, body: str = "") -> str:
    """Return the text of an answer."""
    pieces = []

    async def send(message: Message) -> None:
        pieces.append(message.get("body", b""))

    await request(api, method, target, body.encode(), send, asyncio.Event().wait)
    return b"".join(pieces).decode()
