"""Files as units of text. `read` gives a `Document`, and `write` puts its units' targets in the place of their sources.

Nothing here knows a translator. `table.py` names each format's reader, and the folders group them by family.
"""

from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from pkgutil import resolve_name
from typing import BinaryIO

from dragoman.allocator import collecting_seldom
from dragoman.errors import DragomanError
from dragoman.files import write_bytes
from dragoman.formats.document import Document
from dragoman.formats.options import Options
from dragoman.formats.table import PLAIN_TEXT, options_for

__all__ = ["Document", "Options", "open_source", "options_for", "read", "read_in_parts", "write"]


def read(source: Path | BinaryIO, options: Options | None = None) -> Document:
    """The document in a file, or in a stream that can seek. Without `options`, the file's suffix names its format."""
    options = options or options_for(source if isinstance(source, Path) else None)
    with open_source(source) if isinstance(source, Path) else nullcontext(source) as stream, collecting_seldom():
        document: Document = resolve_name(options.format)(stream, options)
        return document


def read_in_parts(source: BinaryIO, options: Options) -> Iterator[Document]:
    """Documents that, written one after another, make the file. Plain text of any size comes in many; others in one."""
    if options.format != PLAIN_TEXT:
        return iter([read(source, options)])
    from dragoman.formats import plain

    return plain.read_in_parts(source, options)


def write(document: Document, output: Path | BinaryIO) -> None:
    """Writes the document with its units' targets. A file takes the place of the old one only once it is whole."""
    with collecting_seldom():
        data = document.write()
    if isinstance(output, Path):
        write_bytes(output, data)
    else:
        output.write(data)


def open_source(source: Path, buffering: int = -1) -> BinaryIO:
    """The file, open for reading."""
    try:
        return source.open("rb", buffering)
    except OSError as error:
        raise DragomanError(f"cannot read {source}: {error.strerror}; name a file to translate") from None
