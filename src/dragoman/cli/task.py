"""What `dragoman translate` reads and writes, checked before any model is loaded."""

import io
import os
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import BinaryIO

from dragoman.errors import DragomanError
from dragoman.files import File, check_output
from dragoman.formats.table import check_notes, check_output_suffix, choose_format, is_plain_text


@dataclass(frozen=True)
class Task:
    texts: Sequence[str] | None
    source: Path | None
    output: Path | None
    format_name: str | None
    encoding: str | None
    review: Path | None = None
    notes: bool = False

    @property
    def is_document(self) -> bool:
        """Plain text from arguments or standard input is answered a line at a time instead."""
        return self.source is not None or not is_plain_text(None, self.format_name)

    @property
    def destination(self) -> Path | BinaryIO:
        return self.output or sys.stdout.buffer

    def document(self) -> Path | BinaryIO:
        if self.texts:
            return io.BytesIO(b"".join(os.fsencode(f"{text}\n") for text in self.texts))
        return self.source or sys.stdin.buffer

    def check(self, per_line: bool, as_json: bool, n_best: int) -> None:
        """`per_line` says whether a flag was given that adds to each line's translation."""
        if not (self.texts or self.source or sys.stdin):
            raise DragomanError("standard input is closed; give TEXT, or a file with -i")
        if not is_plain_text(self.source, self.format_name) and per_line:
            raise DragomanError(
                "--json, --n-best, --explain, --check-with and --round-trip need plain text, "
                f"and {self.source or 'the input'} is a document"
            )
        inputs: list[File] = [] if self.texts else [self.source or sys.stdin]
        check_output(self.destination, inputs)
        if self.review:
            from dragoman.review import check_review  # slow to import

            check_review(self.review, self.destination, inputs)
        if self.notes:
            check_notes(choose_format(self.source, self.format_name), self.output)
        also_fitting = (".json", ".jsonl", ".ndjson") if as_json else (".tsv",) if n_best != 1 else ()
        if self.output and self.output.suffix.lower() not in also_fitting:
            check_output_suffix(self.output, choose_format(self.source, self.format_name), self.source)
