"""How the server says no: a status, and `{"error": message}` or, on DeepL's routes, `{"message": message}`."""

import json
from collections.abc import Mapping

from starlette.exceptions import HTTPException
from starlette.responses import Response

from dragoman.errors import DragomanError


def invalid(problem: str) -> DragomanError:
    """Like every `DragomanError`, it is answered with 400."""
    return DragomanError(f"Invalid request: {problem}")


def too_long(size: int, limit: int) -> DragomanError:
    return invalid(f"request ({size}) exceeds text limit ({limit})")


def too_large(what: str, limit: int) -> HTTPException:
    return HTTPException(413, f"Invalid request: {what} is over the limit of {limit / 1e6:g} MB; split it up")


def busy(reason: str, seconds: int) -> HTTPException:
    return HTTPException(429, f"Slowdown: {reason}; try again in a moment", {"Retry-After": str(seconds)})


def error_response(status: int, message: str, headers: Mapping[str, str] | None = None, path: str = "") -> Response:
    name = "message" if path.startswith(("/v2/", "/v3/")) else "error"
    # Escaped to ASCII, because a message may quote a lone surrogate, which UTF-8 cannot hold.
    return Response(json.dumps({name: message}), status, headers, "application/json")
