"""What every request must satisfy, and the headers that every response carries."""

import ipaddress
import re
import secrets
from collections.abc import Collection
from contextlib import suppress

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_UPLOAD_MB = 100
MAX_BODY_MB = 1

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
        "frame-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cache-Control": "no-store",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


class RequestGuard:
    """Refuses other sites (by Origin), names rebound to this machine (by Host), and those without the token.

    The token travels in the address, not in a cookie: a browser would send that to every local port.
    """

    def __init__(self, app: ASGIApp, *, token: str, names: Collection[str], shared: bool) -> None:
        self._app, self._token, self._shared = app, token, shared
        self._names = {"localhost", *(name.lower() for name in names)}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        refusal = self._refusal(Request(scope))
        respond = JSONResponse({"detail": refusal[1]}, refusal[0]) if refusal else self._app
        await respond(scope, receive, send_with_headers)

    def _refusal(self, request: Request) -> tuple[int, str] | None:
        headers, path = request.headers, request.scope["path"]
        host = headers.get("host", "")
        if not self._is_ours(host):
            return 403, "Earmark does not answer to that host name. Use the address that it printed."
        if headers.get("origin", f"http://{host}") not in (f"http://{host}", f"https://{host}"):
            return 403, "Earmark does not answer other sites."
        given = path.split("/")[2] if path.startswith("/static/") else request.query_params.get("token", "")
        if not secrets.compare_digest(given.encode(errors="replace"), self._token.encode()):
            return 403, "This address lacks the project's token. Open the one that Earmark printed."
        if "transfer-encoding" in headers:
            return 411, "A request must state its length."
        limit_mb = MAX_UPLOAD_MB if path == "/api/examples" else MAX_BODY_MB
        if int(headers.get("content-length", 0)) > limit_mb * 1_000_000:
            return 413, f"That is over the limit of {limit_mb} MB. Cut it shorter, and try again."
        return None

    def _is_ours(self, host: str) -> bool:
        name = re.sub(r":\d+$", "", host).strip("[]").lower()
        with suppress(ValueError):
            return ipaddress.ip_address(name).is_loopback or self._shared
        return name in self._names
