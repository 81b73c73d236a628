"""Listening, and running an app until the user stops it."""

import socket
from contextlib import suppress

import uvicorn
from fastapi import FastAPI
from uvicorn.protocols.http.h11_impl import H11Protocol

from allennlp_dgot.errors import InputError
from allennlp_dgot.web._connections import MAX_CONNECTIONS, Connections
from allennlp_dgot.web._guard import Access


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
    connections = Connections(app, H11Protocol)
    config = uvicorn.Config(
        connections,
        interface="asgi3",
        log_level="error",
        access_log=False,
        lifespan="off",
        http=connections.protocol,  # type: ignore[arg-type]
        ws="none",
        proxy_headers=False,
        server_header=False,
        # uvicorn goes on counting a connection for a moment after it has given way.
        limit_concurrency=2 * MAX_CONNECTIONS,
    )
    with suppress(KeyboardInterrupt):
        uvicorn.Server(config).run([listener])
