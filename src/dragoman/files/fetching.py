"""Downloads by HTTP."""

from collections.abc import Callable, Iterator
from contextvars import ContextVar
from typing import IO

TIMEOUT_SECONDS = 30

on_bytes: ContextVar[Callable[[int], None]] = ContextVar("on_bytes", default=lambda _: None)
"""Hears the size of each piece that this thread downloads, for a progress bar that is not on a terminal."""


class NotFetchedError(Exception):
    """Why a download failed, in a few words."""


class NoConnectionError(NotFetchedError):
    """The server did not answer, or broke off."""


def fetch(url: str, stream: IO[bytes], show_progress: bool = False) -> None:
    from tqdm import tqdm

    with tqdm(unit="B", unit_scale=True, disable=not show_progress) as bar:
        for chunk, size in _chunks(url):  # An error in writing one is the disk's, and passes through.
            bar.total = size
            bar.update(stream.write(chunk))
            on_bytes.get()(len(chunk))


def _chunks(url: str) -> Iterator[tuple[bytes, int | None]]:
    """Each with the size of the whole, if the server tells it."""
    import ssl
    import urllib.request
    from http.client import HTTPException

    import truststore  # Python's own installer for macOS brings no certificates.

    if not url.startswith(("http://", "https://")):
        raise NotFetchedError("that is no web address")
    request = urllib.request.Request(url, headers={"User-Agent": "dragoman"})  # manythings.org refuses the default.
    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    try:
        with urllib.request.urlopen(request, timeout=TIMEOUT_SECONDS, context=context) as response:
            size = response.length
            while chunk := response.read(1 << 16):
                yield chunk, size
            if response.length:
                raise ConnectionError
    except urllib.error.HTTPError as error:
        raise NotFetchedError(f"the server said {error.code}") from None
    except (OSError, HTTPException, UnicodeError):
        raise NoConnectionError("no connection, or it was cut off") from None
