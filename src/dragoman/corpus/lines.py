"""A file as a stream of text and of lines, in bounded memory."""

import io
from collections.abc import Iterator
from itertools import chain
from weakref import WeakKeyDictionary

from dragoman.corpus.entry import Entry
from dragoman.corpus.request import Request, UnsuitableError
from dragoman.errors import DragomanError
from dragoman.files import SAMPLE_BYTES, choose_encoding, decode_chunks

MAX_LINE = 100_000
ENORMOUS = f"line of over {MAX_LINE:,} characters"

_detected: WeakKeyDictionary[Entry, str] = WeakKeyDictionary()  # detection is slow, and a file is opened repeatedly


def encoding_of(entry: Entry, request: Request) -> str:
    if entry not in _detected:
        with entry.open() as stream:
            head = stream.read(SAMPLE_BYTES)
        try:
            _detected[entry] = encoding = choose_encoding(head, entry.name, request.encoding)
        except DragomanError as error:
            raise error if request.encoding else UnsuitableError(str(error), issue=error.issue) from None
        if not request.encoding and not encoding.startswith("utf"):
            request.tell(f"{entry.name} is read as {encoding}; if its letters look wrong, use --encoding", encoding)
    return _detected[entry]


def blocks(entry: Entry, request: Request) -> Iterator[str]:
    """The text in large pieces, without its byte-order mark."""
    return decode_chunks(entry.chunks(), entry.name, encoding_of(entry, request), guessed=not request.encoding)


def opening(entry: Entry, request: Request) -> str:
    """Enough of the text to tell its format by."""
    return next(blocks(entry, request))


def lines_or_gaps(entry: Entry, request: Request) -> Iterator[str | None]:
    """Each line, split on line ends only, and `None` in place of one past `MAX_LINE`. A line may end in CR."""
    return chain.from_iterable(_batches(_with_line_feeds(blocks(entry, request))))


def lines(entry: Entry, request: Request) -> Iterator[str]:
    """Each line. An enormous one is counted and left blank, so that the others keep their numbers."""
    for line in lines_or_gaps(entry, request):
        if line is None:
            request.dropped[ENORMOUS] += 1
        yield line or ""


def _with_line_feeds(text: Iterator[str]) -> Iterator[str]:
    """A lone CR ends a line where most lines end so. Elsewhere it is a stray, and splitting on it would misalign."""
    first = next(text)
    if first.count("\r") - first.count("\r\n") <= first.count("\n"):
        return chain([first], text)
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    return (newlines.decode(block, final=not block) for block in chain([first], text))


def _batches(text: Iterator[str]) -> Iterator[list[str] | list[str | None]]:
    unfinished = ""
    for block in text:
        *batch, unfinished = (unfinished + block).split("\n")
        unfinished = unfinished[: MAX_LINE + 1]  # all that is needed to know it for enormous once it ends
        if max(map(len, batch), default=0) > MAX_LINE:
            yield [line if len(line) <= MAX_LINE else None for line in batch]
        else:
            yield batch
    if unfinished:
        yield [unfinished if len(unfinished) <= MAX_LINE else None]
