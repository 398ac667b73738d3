"""From a file's name, or a stream, to its translation on disk."""

import shutil
import tempfile
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import BinaryIO, cast

from dragoman.allocator import collecting_seldom
from dragoman.content.passages import TranslatePassages
from dragoman.documents.formats import (
    PLAIN_TEXT,
    check_notes,
    check_output_suffix,
    choose_format,
    format_for_output,
    is_assumed_plain,
    load_format,
)
from dragoman.documents.job import Job
from dragoman.errors import DragomanError
from dragoman.files import File, atomic_write, check_output

STANDARD_INPUT = "standard input"  # what messages call any stream


def translate_file(
    translate: TranslatePassages,
    source: Path | BinaryIO,
    output: Path | BinaryIO,
    *,
    source_lang: str,
    target_lang: str,
    format: str | None = None,
    encoding: str | None = None,
    progress: Callable[[float], None] | None = None,
    notify: Callable[[str], None] | None = None,
    other_inputs: Iterable[File] = (),
    notes: bool = False,
) -> None:
    """Translate the document `source` into UTF-8. Without a `format`, its suffix names one.

    `progress` gets the fraction done. `notify` gets one-line warnings; without it they are Python warnings.
    The output may be neither the source nor any of `other_inputs`. For `notes`, `translate` must assess.
    """
    path = source if isinstance(source, Path) else None
    chosen = choose_format(path, format)
    job = Job(
        translate,
        str(path or STANDARD_INPUT),
        source_lang,
        target_lang,
        encoding,
        progress or (lambda _: None),
        notify or warnings.warn,
        assumed_plain=is_assumed_plain(path, format),
        notes=notes,
    )
    if notes:
        check_notes(chosen, output if isinstance(output, Path) else None)
    with open_source(source) if isinstance(source, Path) else nullcontext(source) as reader:
        check_output(output, [source, *other_inputs])
        if isinstance(output, Path):
            if output.is_dir():
                raise DragomanError(f"{output} is a folder; name a file in it" + _such_as(output, path))
            check_output_suffix(output, chosen, path)
        chosen = format_for_output(chosen, output if isinstance(output, Path) else None)
        with (
            atomic_write(output) if isinstance(output, Path) else nullcontext(output) as writer,
            nullcontext(reader) if chosen == PLAIN_TEXT or reader.seekable() else _spooled(reader) as document,
            collecting_seldom(),
        ):
            load_format(chosen)(document, writer, job)
            writer.flush()
    job.progress(1.0)


def open_source(source: Path, buffering: int = -1) -> BinaryIO:
    try:
        return source.open("rb", buffering)
    except OSError as error:
        raise DragomanError(f"cannot read {source}: {error.strerror}; name a file to translate") from None


def _such_as(folder: Path, source: Path | None) -> str:
    return f", such as {folder / source.name}" if source else ""


@contextmanager
def _spooled(pipe: BinaryIO) -> Iterator[BinaryIO]:
    """A ZIP archive is read from its end, and an unbuffered pipe gives only what has arrived."""
    with tempfile.TemporaryFile() as copy:
        shutil.copyfileobj(pipe, copy)
        copy.seek(0)
        yield cast(BinaryIO, copy)
