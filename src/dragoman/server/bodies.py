"""A request's parameters, from its query string and its body, which is never read past its limit."""

import json
from collections.abc import AsyncGenerator
from typing import Any
from urllib.parse import parse_qsl

from starlette.formparsers import MultiPartException, MultiPartParser
from starlette.requests import Request

from dragoman.errors import DragomanError
from dragoman.server import limits
from dragoman.server.refusals import invalid, too_large

_MOST_FIELDS = 50


class _WholeMultipart(MultiPartParser):
    """Starlette would accept a body that stops short, and with it half of a document."""

    ended = False

    def on_end(self) -> None:
        self.ended = True

    def on_part_end(self) -> None:
        """For one stray byte, Starlette would read the whole field as Latin-1."""
        if self._current_part.file is None:
            try:
                self._current_part.data.decode()
            except UnicodeDecodeError:
                raise MultiPartException("The parameters are not in UTF-8.") from None
        super().on_part_end()


async def read_values(request: Request, *, with_file: bool = False) -> dict[str, Any]:
    """The body's values come before those of the query string. An upload is closed when it is let go."""
    values = query_values(request)
    kind = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    if kind == "multipart/form-data":
        return values | await _read_multipart(request, with_file)
    body = b"".join([chunk async for chunk in _chunks(request, limits.BODY_BYTES)])
    if kind == "application/json" or kind.endswith("+json"):
        return values | parse_object(body, "Invalid JSON format") if body or not values else values
    return values | _parse_form(body)


def query_values(request: Request) -> dict[str, Any]:
    return _parse_form(request.scope["query_string"])


def parse_object(text: str | bytes, complaint: str) -> dict[str, Any]:
    try:
        parsed = json.loads(text)
    except (ValueError, RecursionError):
        parsed = None
    if not isinstance(parsed, dict):
        raise DragomanError(complaint)
    return parsed


def _parse_form(data: bytes) -> dict[str, Any]:
    """Not Starlette's parser, which garbles the unescaped UTF-8 of `curl -d q=café`."""
    try:
        return _with_plain_line_ends(dict(parse_qsl(data.decode(), errors="strict", max_num_fields=_MOST_FIELDS)))
    except UnicodeDecodeError:
        raise invalid("the parameters are not in UTF-8") from None
    except ValueError:
        raise invalid(f"there are more than {_MOST_FIELDS} parameters") from None


async def _read_multipart(request: Request, with_file: bool) -> dict[str, Any]:
    chunks = _chunks(request, limits.UPLOAD_BYTES if with_file else limits.BODY_BYTES)
    parser = _WholeMultipart(
        request.headers, chunks, max_files=int(with_file), max_fields=_MOST_FIELDS, max_part_size=limits.BODY_BYTES
    )
    try:
        form = await parser.parse()
    except MultiPartException as error:
        raise invalid(f"the form cannot be read. {error.message}") from None
    if not parser.ended:
        await form.close()
        raise invalid("the form stops before its closing boundary")
    return _with_plain_line_ends(dict(form))


def _with_plain_line_ends(values: dict[str, Any]) -> dict[str, Any]:
    """Browsers send every line end of a form as CRLF."""
    if isinstance(text := values.get("q"), str):
        values["q"] = text.replace("\r\n", "\n").replace("\r", "\n")
    return values


async def _chunks(request: Request, limit: int) -> AsyncGenerator[bytes, None]:
    def check(size: int) -> None:
        if size > limit:
            raise too_large("what was sent", limit)

    check(int(request.headers.get("content-length", 0)))
    received = 0
    async for chunk in request.stream():
        check(received := received + len(chunk))  # A chunked body declares no length.
        yield chunk
