"""What every request passes through: the check of its origin, the protective headers, the count, the last resort."""

import asyncio
import sys
import time
import traceback
from functools import partial

from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from dragoman.server.access import Access
from dragoman.server.metrics import Metrics
from dragoman.server.refusals import error_response

CLIENT_LEFT = 499  # never sent; counted under the number that nginx uses

_HEADERS = [
    (b"content-security-policy", b"default-src 'self'; img-src 'self' data:; base-uri 'none'; frame-ancestors 'none'"),
    (b"x-content-type-options", b"nosniff"),
    (b"referrer-policy", b"same-origin"),
    (b"cache-control", b"no-store"),
]


class Gate:
    """Plain ASGI, since Starlette's class for middleware costs a task and a stream for each request."""

    def __init__(self, app: ASGIApp, access: Access, metrics: Metrics) -> None:
        self._app, self._access, self._metrics = app, access, metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        began, status = time.perf_counter(), CLIENT_LEFT

        async def send_protected(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status, message["headers"] = message["status"], [*message["headers"], *_HEADERS]
            await send(message)

        objection = self._access.objection(Headers(scope=scope))
        refusal = partial(error_response, path=scope["path"])
        try:
            await (refusal(403, objection) if objection else self._app)(scope, receive, send_protected)
        except (ClientDisconnect, asyncio.CancelledError):
            if status == CLIENT_LEFT:  # If anyone is still there to hear this, the server was forced to stop.
                await refusal(503, "The server is shutting down")(scope, receive, send)
        except Exception as error:
            report_failure(error)
            if status == CLIENT_LEFT:
                await refusal(500, "The server failed; its log says where")(scope, receive, send_protected)
        route = getattr(scope.get("route"), "path", "other")
        self._metrics.requests.labels(route, status).inc()
        self._metrics.seconds.labels(route).observe(time.perf_counter() - began)


def report_failure(error: Exception) -> None:
    """Without the exception's message, which may quote the user's text."""
    frames = "".join(traceback.format_tb(error.__traceback__))
    print(f"error: a request failed with {type(error).__name__}, at\n{frames}", end="", file=sys.stderr, flush=True)
