"""Listening, and running an app until the user stops it."""

import asyncio
import socket
from contextlib import suppress
from typing import Any, Optional

import uvicorn
from fastapi import FastAPI
from uvicorn.protocols.http.h11_impl import H11Protocol

from allennlp_dgot.errors import InputError
from allennlp_dgot.web._guard import Access

_MAX_CONNECTIONS = 512
_HEADER_SECONDS = 10


class _Connection(H11Protocol):
    """uvicorn waits for ever for a request's headers, and counts the waiting against its limit.

    Here such a connection times out, and at the limit the one that has waited longest gives way.
    """

    _deadline: Optional[asyncio.TimerHandle] = None

    def connection_made(self, transport: Any) -> None:
        super().connection_made(transport)
        self._restart_deadline()
        if len(self.connections) >= _MAX_CONNECTIONS:
            others: Any = self.connections - {self}
            waiting = (other for other in others if other._is_idle or other.cycle.more_body)
            if longest := min(waiting, key=lambda other: other._deadline.when(), default=None):
                self.connections.discard(longest)
                longest.transport.abort()

    def on_response_complete(self) -> None:
        self._restart_deadline()
        super().on_response_complete()

    def connection_lost(self, exc: Optional[Exception]) -> None:
        if self._deadline:
            self._deadline.cancel()
        super().connection_lost(exc)

    @property
    def _is_idle(self) -> bool:
        return self.cycle is None or self.cycle.response_complete

    def _restart_deadline(self) -> None:
        if self._deadline:
            self._deadline.cancel()
        self._deadline = self.loop.call_later(_HEADER_SECONDS, self._close_if_idle)

    def _close_if_idle(self) -> None:
        if self._is_idle:
            self.transport.close()


def listen(access: Access, port: int) -> socket.socket:
    """Taken before any slow work, so that a busy port is found first. Port 0 is any free one."""
    family = socket.AF_INET6 if ":" in access.host else socket.AF_INET
    try:
        listener = socket.create_server((access.host, port), family=family)
    except (OSError, OverflowError, TypeError) as error:
        cause = str(getattr(error, "strerror", error)).partition(" (")[0]
        remedy = "choose another --host or --port; 0 takes any free port"
        raise InputError(
            f"cannot listen on {access.host} port {port} ({cause}); {remedy}"
        ) from None
    # Connections inherit this. Without it each answer's second packet waits 40 ms.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def address_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = socket.gethostname() if host in ("0.0.0.0", "::") else host
    return f"http://[{host}]:{port}/" if ":" in host else f"http://{host}:{port}/"


def run_app(app: FastAPI, listener: socket.socket) -> None:
    """Until Ctrl-C or SIGTERM, after which the requests under way are still answered."""
    config = uvicorn.Config(
        app,
        log_level="error",
        access_log=False,
        lifespan="off",
        http=_Connection,
        ws="none",
        proxy_headers=False,
        server_header=False,
        limit_concurrency=_MAX_CONNECTIONS,
    )
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])
