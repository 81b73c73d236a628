"""Who may ask, and how much: what every request passes before the app sees it."""

import asyncio
import hmac
import ipaddress
import re
import socket
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Optional

from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from allennlp_dgot.errors import InputError

MAX_BODY_BYTES = 1_000_000
_BODY_SECONDS = 30
_TOKEN = re.compile(r"[\w.~-]{16,}", re.ASCII)
_HOST = re.compile(r"(?:\[([0-9a-f:.]+)\]|([\w.-]+))(?::\d+)?", re.ASCII)
_HEADERS = [
    (b"cache-control", b"no-store"),
    (b"content-security-policy", b"default-src 'self'; base-uri 'none'; frame-ancestors 'none'"),
    (b"cross-origin-resource-policy", b"same-origin"),
    (b"x-content-type-options", b"nosniff"),
]


def _is_loopback(name: str) -> Optional[bool]:
    """None for a name that DNS decides."""
    try:
        return name == "localhost" or ipaddress.ip_address(name).is_loopback
    except ValueError:
        return None


@dataclass(frozen=True)
class Access:
    """Who may use the service.

    Args:
        host: The address that the server listens on.
        token: What every request must carry. It is required on any address but loopback.
        allowed_hosts: Further names for the `Host` header, such as a reverse proxy's.

    Examples:
        >>> Access(allowed_hosts=["dgot.internal"]).knows("dgot.internal:8000")
        True
    """

    host: str = "127.0.0.1"
    token: Optional[str] = field(default=None, repr=False)
    allowed_hosts: Sequence[str] = ()

    def __post_init__(self) -> None:
        if self.token is None and not _is_loopback(self.host):
            raise InputError(
                f"other machines can reach --host {self.host!r}, so it needs a token; "
                "put 16 or more random letters and digits in DGOT_TOKEN"
            )
        if self.token is not None and not _TOKEN.fullmatch(self.token):
            raise InputError("DGOT_TOKEN must be 16 or more letters, digits or any of . _ ~ -")
        for name in self.allowed_hosts:
            if not re.fullmatch(r"[\w.-]+", name, re.ASCII):
                raise InputError(f"--allow-host {name!r}: give one name, with no scheme or port")

    def knows(self, host_header: str) -> bool:
        """A stranger's page can point its own name at this machine, but not an address."""
        if not (found := _HOST.fullmatch(host_header)):
            return False
        name, own = found[1] or found[2], [self.host, *self.allowed_hosts]
        if _is_loopback(self.host):
            return bool(_is_loopback(name)) or name in map(str.lower, own)
        own.append(socket.gethostname())
        return _is_loopback(name) is not None or name in map(str.lower, own)

    def accepts(self, token: str) -> bool:
        return self.token is None or hmac.compare_digest(token.encode(), self.token.encode())


def refusal(status: int, detail: str, **headers: str) -> Response:
    named = {name.replace("_", "-"): value for name, value in headers.items()}
    return JSONResponse({"detail": detail.encode(errors="replace").decode()}, status, named)


class Guard:
    """ASGI middleware that checks Host, Origin, the token and the body's size, in that order."""

    def __init__(self, app: ASGIApp, access: Access) -> None:
        self._app, self._access = app, access

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                message["headers"] = [*message["headers"], *_HEADERS]
            await send(message)

        async def replay() -> Message:
            return pending.pop() if pending else await receive()

        request, body = Request(scope, receive), b""
        app: Optional[ASGIApp] = self._turned_away(request)
        try:
            body = b"" if app else await asyncio.wait_for(_body(request), _BODY_SECONDS)
        except asyncio.TimeoutError:
            app = refusal(408, f"the body took over {_BODY_SECONDS} s", connection="close")
        except ClientDisconnect:
            return
        if len(body) > MAX_BODY_BYTES:
            app = _too_large()
        pending: list[Message] = [{"type": "http.request", "body": body}]
        # Origin keeps other sites' forms out, so a plain `curl -d` can be read as JSON.
        headers = [header for header in scope["headers"] if header[0] != b"content-type"]
        scope["headers"] = [*headers, (b"content-type", b"application/json")]
        await (app or self._app)(scope, replay, send_with_headers)

    def _turned_away(self, request: Request) -> Optional[Response]:
        headers, access = request.headers, self._access
        host, origin = headers.get("host", "").lower(), headers.get("origin")
        if not access.knows(host):
            return refusal(403, "this Host is not allowed; name it with --allow-host")
        if origin is not None and origin.lower() not in (f"http://{host}", f"https://{host}"):
            return refusal(403, "requests from pages of another Origin are not allowed")
        if access.token:
            # Browsers share cookies between the ports of a host.
            cookie = "dgot-token-" + re.sub(r"\W", "-", host)
            is_start = request.scope["path"] == "/"
            if is_start and access.accepts(request.query_params.get("token", "")):
                response = RedirectResponse("./", 303)
                response.set_cookie(cookie, access.token, httponly=True, samesite="lax")
                return response
            scheme, _, token = headers.get("authorization", "").partition(" ")
            given = token if scheme.lower() == "bearer" else request.cookies.get(cookie, "")
            if not access.accepts(given):
                remedy = "send Authorization: Bearer TOKEN, or open /?token=TOKEN in a browser"
                return refusal(
                    401, f"the token is missing or wrong; {remedy}", www_authenticate="Bearer"
                )
        return _too_large() if int(headers.get("content-length", 0)) > MAX_BODY_BYTES else None


def _too_large() -> Response:
    return refusal(413, f"the body is over {MAX_BODY_BYTES:,} bytes; send several requests")


async def _body(request: Request) -> bytes:
    """A body of unstated length is read only until it is past the limit."""
    body = bytearray()
    async for chunk in request.stream():
        body += chunk
        if len(body) > MAX_BODY_BYTES:
            break
    return bytes(body)
