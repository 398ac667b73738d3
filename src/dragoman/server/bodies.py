"""A request's parameters, from its query string and its body, which is never read past its limit."""

import json
from collections.abc import AsyncGenerator, Sequence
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


async def read_values(request: Request, *, with_file: bool = False, repeated: Sequence[str] = ()) -> dict[str, Any]:
    """The body's values come before those of the query string. An upload is closed when it is let go.

    A form may have several values for each of the `repeated` names, and those come as a list.
    """
    values = query_values(request, repeated)
    kind = request.headers.get("content-type", "").partition(";")[0].strip().lower()
    if kind == "multipart/form-data":
        return values | await _read_multipart(request, with_file, repeated)
    body = b"".join([chunk async for chunk in _chunks(request, limits.BODY_BYTES)])
    if kind == "application/json" or kind.endswith("+json"):
        return values | parse_object(body, "Invalid JSON format") if body or not values else values
    return values | _parse_form(body, repeated)


def query_values(request: Request, repeated: Sequence[str] = ()) -> dict[str, Any]:
    return _parse_form(request.scope["query_string"], repeated)


def parse_object(text: str | bytes, complaint: str) -> dict[str, Any]:
    try:
        parsed = json.loads(text)
    except (ValueError, RecursionError):
        parsed = None
    if not isinstance(parsed, dict):
        raise DragomanError(complaint)
    return parsed


def _parse_form(data: bytes, repeated: Sequence[str]) -> dict[str, Any]:
    """Not Starlette's parser, which garbles the unescaped UTF-8 of `curl -d q=café`."""
    most = _most_fields(repeated)
    try:
        fields = parse_qsl(data.decode(), keep_blank_values=bool(repeated), errors="strict", max_num_fields=most)
    except UnicodeDecodeError:
        raise invalid("the parameters are not in UTF-8") from None
    except ValueError:
        raise invalid(f"there are more than {most} parameters") from None
    return _values_of(fields, repeated)


async def _read_multipart(request: Request, with_file: bool, repeated: Sequence[str]) -> dict[str, Any]:
    chunks = _chunks(request, limits.UPLOAD_BYTES if with_file else limits.BODY_BYTES)
    most = _most_fields(repeated)
    parser = _WholeMultipart(
        request.headers, chunks, max_files=int(with_file), max_fields=most, max_part_size=limits.BODY_BYTES
    )
    try:
        form = await parser.parse()
    except MultiPartException as error:
        raise invalid(f"the form cannot be read. {error.message}") from None
    if not parser.ended:
        await form.close()
        raise invalid("the form stops before its closing boundary")
    return _values_of(form.multi_items(), repeated)


def _most_fields(repeated: Sequence[str]) -> int:
    return _MOST_FIELDS + (limits.TEXTS if repeated else 0)


def _values_of(fields: Sequence[tuple[str, Any]], repeated: Sequence[str]) -> dict[str, Any]:
    values = dict(fields)
    values |= {name: [value for key, value in fields if key == name] for name in repeated if name in values}
    if isinstance(text := values.get("q"), str):  # Browsers send every line end of a form as CRLF.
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
