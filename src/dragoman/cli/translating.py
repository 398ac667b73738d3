"""The two ways in which `dragoman translate` works: line by line, or on a whole document."""

import io
import json
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, BinaryIO, cast

from dragoman.api.loading import Translator
from dragoman.errors import DragomanError
from dragoman.files import atomic_write, refuse_to_overwrite
from dragoman.translator import Translation

BATCH_LINES = 2000


def translate_document(
    translator: Translator, source: Path, output: Path | None, beam: int | None, encoding: str | None
) -> None:
    # A bar would tangle with a translation that is printed on the same terminal.
    with _progress_bar(source.name, shown=sys.stderr.isatty() and bool(output or not sys.stdout.isatty())) as progress:
        translator.translate_file(
            source, output or sys.stdout.buffer, beam=beam, encoding=encoding, progress=progress, warn=_warn
        )


@dataclass
class LineJob:
    translator: Translator
    reverse: Translator | None
    beam: int | None
    n_best: int
    explain: bool
    as_json: bool
    lines_done: int = 0

    def run(self, texts: Sequence[str] | None, source: Path | None, output: Path | None, encoding: str | None) -> None:
        if self.reverse:
            from dragoman.evaluation.round_trip import require_reverse

            require_reverse(*((model.source_lang, model.target_lang) for model in (self.translator, self.reverse)))
        with ExitStack() as stack:
            reader = None if texts else stack.enter_context(_open_lines(source, output))
            writer = stack.enter_context(atomic_write(output)) if output else sys.stdout.buffer

            def emit(lines: Sequence[str]) -> None:
                writer.write("".join(f"{text}\n" for text in self._render(lines)).encode())
                writer.flush()

            if reader is None:
                emit(texts or [])
            else:
                _feed_lines(reader, str(source or "standard input"), encoding, emit)

    def _render(self, lines: Sequence[str]) -> Iterator[str]:
        translations = self.translator.translate(lines, beam=self.beam, n_best=self.n_best, explain=self.explain)
        for translation, checked in zip(translations, self._check(lines, translations), strict=True):
            self.lines_done += 1
            if self.as_json:
                yield json.dumps(self._as_object(translation) | checked, ensure_ascii=False)
                continue
            for warning in translation.warnings:
                _warn(f"line {self.lines_done}: {warning}")
            yield "\t".join([translation, *translation.alternatives])
            yield from _explanation_lines(translation)

    def _check(self, lines: Sequence[str], translations: list[Translation]) -> Iterable[dict[str, Any]]:
        if self.reverse is None:
            return [{}] * len(lines)
        from dragoman.evaluation.round_trip import round_trips

        trips = round_trips(lines, self.reverse.translate(translations))
        for translation, trip in zip(translations, trips, strict=True):
            if trip.drifted:
                translation.warnings.append(f"the meaning may have drifted; translated back, it reads {trip.text!r}")
        return [
            {"round_trip": {"text": trip.text, "chrf": round(trip.chrf, 1), "drifted": trip.drifted}} for trip in trips
        ]

    def _as_object(self, translation: Translation) -> dict[str, Any]:
        shown: dict[str, Any] = {
            "text": translation,
            "score": round(translation.score, 4),
            "warnings": translation.warnings,
            "model": self.translator.model,
        }
        if self.n_best > 1:
            shown["alternatives"] = [
                {"text": other, "score": round(other.score, 4)} for other in translation.alternatives
            ]
        if self.explain:
            shown["explanation"] = [asdict(sentence) for sentence in translation.explanation]
        return shown


def _explanation_lines(translation: Translation) -> Iterator[str]:
    def shares(items: list[tuple[str, float]]) -> str:
        return ", ".join(f"{name} {share:.0%}" for name, share in items)

    for sentence in translation.explanation:
        if not sentence.tokens:
            yield "  (This sentence was repaired, so no one search explains it.)"
            continue
        rows = [("token", "chance", "runners-up", "attended to")]
        rows += [(t.token, f"{t.probability:.0%}", shares(t.runners_up), shares(t.attended)) for t in sentence.tokens]
        widths = [max(len(row[column]) for row in rows) for column in range(3)]
        for token, chance, rivals, attended in rows:
            yield f"  {token:{widths[0]}}  {chance:>{widths[1]}}  {rivals:{widths[2]}}  {attended}".rstrip()


def _open_lines(source: Path | None, output: Path | None) -> BinaryIO:
    """Unbuffered, so that a read gives what has arrived and does not wait for more."""
    from dragoman.documents import is_plain_text

    if source is None:
        return cast(BinaryIO, io.FileIO(sys.stdin.fileno(), closefd=False))
    if not is_plain_text(source):
        raise DragomanError(f"--json, --n-best, --explain and --check-with need plain text, and {source} is a document")
    if output:
        refuse_to_overwrite(source, output)
    try:
        return source.open("rb", buffering=0)
    except OSError as error:
        raise DragomanError(f"cannot read {source}: {error.strerror}; name a file to translate") from None


def _feed_lines(reader: BinaryIO, name: str, encoding: str | None, emit: Callable[[Sequence[str]], None]) -> None:
    """In large batches when lines are plentiful, but never holding one back while waiting for the next."""
    from dragoman.documents import text_lines

    waiting: list[str] = []

    def flush() -> None:
        if waiting:
            emit(waiting)
            waiting.clear()

    class FlushingReader:
        def read(self, size: int) -> bytes:
            flush()
            return reader.read(size)

    for line in text_lines(cast(BinaryIO, FlushingReader()), name, encoding):
        waiting.append(line.rstrip("\r\n"))
        if len(waiting) == BATCH_LINES:
            flush()
    flush()


@contextmanager
def _progress_bar(name: str, shown: bool) -> Iterator[Callable[[float], None] | None]:
    if not shown:
        yield None
        return
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(escape(name), total=1)
        yield lambda done: bar.update(task, completed=done)


def _warn(message: str) -> None:
    print(f"warning: {message}", file=sys.stderr)
