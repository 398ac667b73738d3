"""The two ways in which `dragoman translate` works: line by line, or on a whole document."""

import json
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, nullcontext
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, cast

from dragoman.api.loading import BATCH_LINES_IN_CONTEXT, Translator, files_read_by, pipeline_of, with_review
from dragoman.cli.progress import progress_bar, warn
from dragoman.cli.task import Task
from dragoman.content.passages import sentence_as_json
from dragoman.corpus import formulas
from dragoman.files import atomic_write, check_output
from dragoman.formats import open_source, options_for
from dragoman.formats.plain import text_lines
from dragoman.translator import Translation

if TYPE_CHECKING:
    from dragoman.review import Review

BATCH_LINES = 2000


def translate_document(translator: Translator, task: Task, beam: int | None) -> None:
    # A bar would tangle with a translation that is printed on the same terminal.
    shown = sys.stderr.isatty() and bool(task.output or not sys.stdout.isatty())
    with progress_bar(task.source.name if task.source else "", shown) as progress:
        translator.translate_file(
            task.document(),
            task.destination,
            format=task.format_name,
            beam=beam,
            encoding=task.encoding,
            progress=progress,
            warn=warn,
            review=task.review,
            notes=task.notes,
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
    review: "Review | None" = None

    def run(self, task: Task) -> None:
        check_output(task.destination, files_read_by(self.translator, self.reverse))
        if task.review:
            check_output(task.review, files_read_by(self.reverse))
            self.review, self.translator = with_review(
                self.translator, task.review, task.source, task.destination, warn
            )
        is_table = task.output is not None and task.output.suffix.lower() == ".tsv"
        if self.reverse:
            from dragoman.evaluation.round_trip import require_reverse

            require_reverse(*((model.source_lang, model.target_lang) for model in (self.translator, self.reverse)))
        with ExitStack() as stack:
            reader = None if task.texts else stack.enter_context(_open_lines(task.source))
            writer = stack.enter_context(atomic_write(task.output)) if task.output else sys.stdout.buffer

            def emit(lines: Sequence[str]) -> None:
                writer.write("".join(f"{text}\n" for text in self._render(lines, is_table)).encode())
                writer.flush()

            if reader is None:
                emit(task.texts or [])
            else:
                is_slow = pipeline_of(self.translator).backend.reads_context
                _feed_lines(reader, task, emit, BATCH_LINES_IN_CONTEXT if is_slow else BATCH_LINES)
        if self.review:
            self.review.save()

    def _render(self, lines: Sequence[str], is_table: bool) -> Iterator[str]:
        translations = self.translator.translate(lines, beam=self.beam, n_best=self.n_best, explain=self.explain)
        for translation, checked in zip(translations, self._check(lines, translations), strict=True):
            self.lines_done += 1
            if self.review:
                self.review.add(translation.sentences)
            if self.as_json:
                yield json.dumps(self._as_object(translation) | checked, ensure_ascii=False)
                continue
            for warning in translation.warnings:
                warn(f"line {self.lines_done}: {warning}")
            row = "\t".join([translation, *translation.alternatives])
            yield "\t".join(map(formulas.escape, row.split("\t"))) if is_table else row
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
            "confidence": round(translation.confidence, 3),
            "sentences": list(map(sentence_as_json, translation.sentences)),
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


def _open_lines(source: Path | None) -> AbstractContextManager[BinaryIO]:
    """Unbuffered, so that a read gives what has arrived. Only Python's own stream reads a Windows console as UTF-8."""
    return open_source(source, buffering=0) if source else nullcontext(cast(Any, sys.stdin.buffer).raw)


def _feed_lines(reader: BinaryIO, task: Task, emit: Callable[[Sequence[str]], None], batch_lines: int) -> None:
    """In large batches when lines are plentiful, but never holding one back while waiting for the next."""
    waiting: list[str] = []

    def flush() -> None:
        if waiting:
            emit(waiting)
            waiting.clear()

    class FlushingReader:
        def read(self, size: int) -> bytes:
            flush()
            return reader.read(size)

    options = options_for(task.source, task.format_name)
    for line in text_lines(
        cast(BinaryIO, FlushingReader()), options.name, task.encoding, options.chosen_by == "default"
    ):
        waiting.append(line.rstrip("\r\n"))
        if len(waiting) == batch_lines:
            flush()
    flush()
