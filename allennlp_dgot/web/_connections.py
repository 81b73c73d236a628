"""Closing connections that only wait.

uvicorn waits for ever for a request's headers, and counts the waiting against its limit. Here such
a connection times out, and at the limit the one that has waited longest gives way.
"""

import asyncio
from collections.abc import Callable
from typing import Any, Optional

from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_CONNECTIONS = 512
_HEADER_SECONDS = 10


class Connections:
    """ASGI middleware that tells each connection when a request of it is being answered."""

    def __init__(self, app: ASGIApp, http: Callable[..., asyncio.Protocol]) -> None:
        self._app, self._http = app, http
        self.by_client: dict[tuple, _Connection] = {}
        self.waiting: dict[_Connection, None] = {}
        """Those whose request has not wholly arrived, oldest first."""

    def protocol(self, **arguments: Any) -> asyncio.Protocol:
        """For uvicorn's setting `http`."""
        return _Connection(self, self._http(**arguments))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        connection = self.by_client.get(tuple(scope["client"] or ()))
        if connection is None:
            return await self._app(scope, receive, send)

        async def receive_and_note() -> Message:
            message = await receive()
            if not message.get("more_body"):
                self.waiting.pop(connection, None)
            return message

        connection.requests += 1
        try:
            await self._app(scope, receive_and_note, send)
        finally:
            connection.requests -= 1
            connection.wait()


class _Connection(asyncio.Protocol):
    """Passes every event on to `http`, which speaks the protocol."""

    def __init__(self, connections: Connections, http: asyncio.Protocol) -> None:
        self._all, self._http = connections, http
        self._deadline: Optional[asyncio.TimerHandle] = None
        self.requests = 0
        """How many are being answered."""

    def connection_made(self, transport: Any) -> None:
        self._http.connection_made(transport)
        self.transport = transport
        self._client = tuple(transport.get_extra_info("peername") or ())[:2]
        self._all.by_client[self._client] = self
        if len(self._all.by_client) >= MAX_CONNECTIONS and self._all.waiting:
            longest = next(iter(self._all.waiting))
            longest._forget()
            longest.transport.abort()
        self.wait()

    def wait(self) -> None:
        """For the next request."""
        if self.requests or self.transport.is_closing():
            return
        self._stop_waiting()
        self._all.waiting[self] = None
        self._deadline = asyncio.get_running_loop().call_later(_HEADER_SECONDS, self._close_if_idle)

    def _stop_waiting(self) -> None:
        self._all.waiting.pop(self, None)
        if self._deadline:
            self._deadline.cancel()

    def _forget(self) -> None:
        self._stop_waiting()
        self._all.by_client.pop(self._client, None)

    def _close_if_idle(self) -> None:
        if not self.requests:
            self.transport.close()

    def connection_lost(self, error: Optional[Exception]) -> None:
        self._forget()
        self._http.connection_lost(error)

    def data_received(self, data: bytes) -> None:
        self._http.data_received(data)

    def eof_received(self) -> Optional[bool]:
        return self._http.eof_received()

    def pause_writing(self) -> None:
        self._http.pause_writing()

    def resume_writing(self) -> None:
        self._http.resume_writing()
