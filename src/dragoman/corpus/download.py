"""Downloads into a cache. A file is there only once it is whole."""

import io
import json
from collections import deque
from pathlib import Path

from dragoman.corpus import containers
from dragoman.corpus.entry import Entry
from dragoman.corpus.request import Request
from dragoman.errors import DragomanError
from dragoman.files import atomic_write, cache_folder
from dragoman.files.fetching import NotFetchedError, fetch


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
            fetch(url, stream, show_progress=request.notify is not None)
            stream.flush()
            _check(Entry.on_disk(Path(stream.name), path.name))
    except NotFetchedError as error:
        raise DragomanError(f"cannot download ({error}); fetch {wanted} yourself, and save it as {path}") from None
    return path


def _check(entry: Entry) -> None:
    """A server need not say how long a file is, and a captive portal answers every request with its own page."""
    try:
        if containers.is_archive(entry):
            containers.archive_entries(entry)
        else:
            with entry.open_stored() as stream:
                if stream.read(2) != b"\x1f\x8b":
                    raise NotFetchedError("what came is not that file")
            deque(entry.chunks(), maxlen=0)
    except DragomanError:
        raise NotFetchedError("what came is cut off, or is not that file") from None


def _listed_address(query: str) -> str:
    answer = io.BytesIO()
    fetch(query, answer)
    try:
        addresses = [item["url"] for item in json.loads(answer.getvalue())["corpora"]]
        return next(address for address in addresses if address.endswith(".txt.zip"))
    except (ValueError, KeyError, TypeError, AttributeError):
        raise NotFetchedError("OPUS's answer cannot be read") from None
    except StopIteration:
        raise DragomanError(f"OPUS lists nothing at {query}; check the name, capitals too, at opus.nlpl.eu") from None
