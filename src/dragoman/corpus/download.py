"""Downloads into a cache. A file is there only once it is whole."""

import io
import json
from collections import deque
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from dragoman.corpus import containers
from dragoman.corpus.entry import Entry
from dragoman.corpus.request import Request
from dragoman.errors import DragomanError
from dragoman.files import atomic_write, cache_folder

_TIMEOUT_SECONDS = 30


class _NotFetchedError(Exception):
    """Why a download failed, in a few words."""


def cached(url: str, name: str, request: Request, *, listing: bool = False) -> Path:
    """The cache's copy of `url`. With `listing`, `url` is a query to OPUS, whose answer holds the address."""
    path = cache_folder() / "corpora" / name
    if path.is_file():
        return path
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise DragomanError(f"cannot make {path.parent}: {error.strerror}; set DRAGOMAN_CACHE to a folder") from None
    wanted = f"the .txt.zip that is listed at {url}" if listing else url
    try:
        if listing:
            wanted = url = _listed_address(url)
        request.tell(f"downloading {url} to {path}")
        with atomic_write(path) as stream:
            _get(url, stream, show_progress=request.notify is not None)
            stream.flush()
            _check(Entry.on_disk(Path(stream.name), path.name))
    except _NotFetchedError as error:
        raise DragomanError(f"cannot download ({error}); fetch {wanted} yourself, and save it as {path}") from None
    return path


def _get(url: str, stream: IO[bytes], show_progress: bool = False) -> None:
    from tqdm import tqdm

    with tqdm(unit="B", unit_scale=True, disable=not show_progress) as bar:
        for chunk, size in _chunks(url):  # An error in writing one is the disk's, and passes through.
            bar.total = size
            bar.update(stream.write(chunk))


def _chunks(url: str) -> Iterator[tuple[bytes, int | None]]:
    """Each with the size of the whole, if the server tells it."""
    import ssl
    import urllib.request
    from http.client import HTTPException

    import truststore  # Python's own installer for macOS brings no certificates.

    if not url.startswith(("http://", "https://")):
        raise _NotFetchedError("that is no web address")
    request = urllib.request.Request(url, headers={"User-Agent": "dragoman"})  # manythings.org refuses the default.
    context = truststore.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    try:
        with urllib.request.urlopen(request, timeout=_TIMEOUT_SECONDS, context=context) as response:
            size = response.length
            while chunk := response.read(1 << 16):
                yield chunk, size
            if response.length:
                raise ConnectionError
    except urllib.error.HTTPError as error:
        raise _NotFetchedError(f"the server said {error.code}") from None
    except (OSError, HTTPException, UnicodeError):
        raise _NotFetchedError("no connection, or it was cut off") from None


def _check(entry: Entry) -> None:
    """A server need not say how long a file is, and a captive portal answers every request with its own page."""
    try:
        if containers.is_archive(entry):
            containers.archive_entries(entry)
        else:
            with entry.open_stored() as stream:
                if stream.read(2) != b"\x1f\x8b":
                    raise _NotFetchedError("what came is not that file")
            deque(entry.chunks(), maxlen=0)
    except DragomanError:
        raise _NotFetchedError("what came is cut off, or is not that file") from None


def _listed_address(query: str) -> str:
    answer = io.BytesIO()
    _get(query, answer)
    try:
        addresses = [item["url"] for item in json.loads(answer.getvalue())["corpora"]]
        return next(address for address in addresses if address.endswith(".txt.zip"))
    except (ValueError, KeyError, TypeError, AttributeError):
        raise _NotFetchedError("OPUS's answer cannot be read") from None
    except StopIteration:
        raise DragomanError(f"OPUS lists nothing at {query}; check the name, capitals too, at opus.nlpl.eu") from None
