"""`load`, and the translator that it gives."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, Literal, overload

from dragoman.allocator import collecting_seldom
from dragoman.api.finding import Quality, Route, find_route
from dragoman.backends import Hardware
from dragoman.backends.seq2seq import Seq2SeqBackend
from dragoman.content.passages import Formality, Passage
from dragoman.errors import DragomanError
from dragoman.files import File
from dragoman.languages import variety
from dragoman.memory import Memory
from dragoman.text.glossary import Glossary
from dragoman.translator import Numbers, Pipeline, Query, Translation

if TYPE_CHECKING:
    from dragoman.review import Review

PathLike = str | os.PathLike[str]
Table = PathLike | Mapping[str, str]
Tables = Table | Sequence[Table]  # Of several, the first wins.

BATCH_LINES_IN_CONTEXT = 64  # A model that reads context is slow, and its first lines should not wait for hours.


def as_list(paths: PathLike | Iterable[PathLike]) -> list[str]:
    return [os.fspath(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]


class Translator:
    """A loaded model. Threads may share it, and it prints nothing. `load` makes one; the constructor is private."""

    def __init__(self, fast: Pipeline, make_torch: Callable[[], Pipeline], files: Iterable[Path]) -> None:
        self._fast, self._make_torch = fast, make_torch
        self._files = [file.absolute() for file in files]  # The working directory may change.

    @property
    def model(self) -> str:
        """The name of the model that translates, which is the catalogue's choice if none was given."""
        return self._fast.backend.name

    @property
    def source_lang(self) -> str:
        return self._fast.backend.source

    @property
    def target_lang(self) -> str:
        return self._fast.backend.target

    @overload
    def translate(  # type: ignore[overload-overlap]
        self,
        texts: str,
        *,
        beam: int | None = None,
        n_best: int = 1,
        explain: bool = False,
        formality: Formality | None = None,
        context: str | None = None,
    ) -> Translation: ...

    @overload
    def translate(
        self,
        texts: Iterable[str],
        *,
        beam: int | None = None,
        n_best: int = 1,
        explain: bool = False,
        formality: Formality | None = None,
        context: str | None = None,
    ) -> list[Translation]: ...

    def translate(
        self,
        texts: str | Iterable[str],
        *,
        beam: int | None = None,
        n_best: int = 1,
        explain: bool = False,
        formality: Formality | None = None,
        context: str | None = None,
    ) -> Translation | list[Translation]:
        """A translation for each text, or one for one. A text may hold many sentences and lines.

        `formality` and `context` take the place of those that were given to `load`.
        """
        queries = [Query(text) for text in ([texts] if isinstance(texts, str) else texts)]
        with collecting_seldom():
            pipeline = _told(self._torch if explain else self._fast, formality, context)
            results = pipeline.answer(queries, n_best, beam, explain)
        return results[0] if isinstance(texts, str) else results

    def translate_file(
        self,
        source: PathLike | BinaryIO,
        output: PathLike | BinaryIO,
        *,
        format: str | None = None,
        beam: int | None = None,
        encoding: str | None = None,
        progress: Callable[[float], None] | None = None,
        warn: Callable[[str], None] | None = None,
        review: PathLike | None = None,
        notes: bool = False,
        formality: Formality | None = None,
        context: str | None = None,
    ) -> None:
        """Translate a document into one of the same format. `progress` hears the share done, `warn` of each issue.

        `format` is a name such as "html", for a stream or in place of the source's suffix. The output may not be the
        source, nor a file of the model, the glossary or the memory. A PDF becomes Markdown, or DOCX if the output's
        name says so.
        `review` names an .xlsx or .xliff file for the sentences side by side. Corrections that are in it already
        are kept and used. With `notes`, a PO, XLIFF or DOCX file tells its confidence in comments.
        If a file's translation is stopped, the same call goes on from where it was.
        """
        from dragoman import documents
        from dragoman.translator.journal import open_journal

        read, written = (Path(file) if isinstance(file, str | os.PathLike) else file for file in (source, output))
        sheet, translator = (None, self) if review is None else with_review(self, Path(review), read, written, warn)
        name = read.name if isinstance(read, Path) else ""
        pipeline = _told(translator._fast, formality, context)
        with ExitStack() as stack:
            translate: Callable[..., list[Passage]] = partial(pipeline.translate_passages, beam=beam, warn=warn)
            if isinstance(read, Path):
                translate = stack.enter_context(open_journal(read, self.target_lang)).translator(pipeline, beam, warn)
            documents.translate_file(
                partial(translate, assess=notes or sheet is not None),
                read,
                written,
                source_lang=self.source_lang,
                target_lang=self.target_lang,
                format=format,
                encoding=encoding,
                progress=progress,
                notify=warn or (lambda _: None),
                other_inputs=self._files,
                notes=notes,
                on_translated=partial(sheet.add_units, document=name) if sheet else None,
                reads_context=pipeline.backend.reads_context,
            )
            if sheet:
                sheet.save()

    @cached_property
    def _torch(self) -> Pipeline:
        return self._make_torch()


def _told(pipeline: Pipeline, formality: Formality | None, context: str | None) -> Pipeline:
    """The pipeline with that register and context, where they are given."""
    background = pipeline.background if context is None else context
    return replace(pipeline, formality=formality or pipeline.formality, background=background)


def pipeline_of(translator: Translator) -> Pipeline:
    """The pipeline that does its work."""
    return translator._fast


def with_review(
    translator: Translator, path: Path, source: File | None, output: File, warn: Callable[[str], None] | None
) -> tuple["Review", Translator]:
    """The review at that path, and the translator with any corrections that are in it as its first memory."""
    from dragoman.review import Review, check_review

    check_review(path, output, [*filter(None, [source]), *translator._files])
    review = Review(path, (translator.source_lang, translator.target_lang), warn)
    corrections = Memory(review.corrections)

    def corrected(pipeline: Pipeline) -> Pipeline:
        return replace(pipeline, memory=corrections + pipeline.memory)

    return review, Translator(corrected(translator._fast), lambda: corrected(translator._torch), translator._files)


def files_read_by(*translators: Translator | None) -> list[Path]:
    """Those of their models, glossaries and memories."""
    return [file for translator in translators if translator for file in translator._files]


def only_model(translator: Translator) -> Seq2SeqBackend:
    """Its backend, if that is one model with a calibration of its own."""
    backend = translator._fast.backend
    if not isinstance(backend, Seq2SeqBackend) or len(backend.bundles) > 1:
        raise DragomanError(
            f"only one model on this machine can be calibrated, which {translator.model} is not; name one"
        )
    return backend


def load(
    model: PathLike | Sequence[PathLike] | None = None,
    *,
    source: str | None = None,
    target: str | None = None,
    quality: Quality = "fast",
    formality: Formality | None = None,
    context: str = "",
    numbers: Literal["keep", "local"] | None = None,
    glossary: Tables | None = None,
    memory: Tables | None = None,
    engine: str | None = None,
    device: str = "auto",
    threads: int | None = None,
) -> Translator:
    """Open a model, or several as an ensemble: a folder, a starter such as "en-fr", "firefox:de-en", "hf:OWNER/NAME",
    or a language model: "FILE.gguf", "hf:OWNER/NAME-GGUF", "ollama:NAME" or "openai:NAME@URL".

    `source` and `target` choose among its directions. With no model, they choose the catalogue's best. A download,
    and a model that cannot be had, are told of on standard error.
    With `quality="best"` the catalogue's choice is a language model, which is large, and slow on a CPU.
    `formality` is "formal" or "informal". `context` tells a language model what the texts are, and whom they are for.
    `numbers` is "keep", or "local" for the target language's form, which is the default.
    `glossary` holds terms and `memory` whole sentences, each as a corpus, a mapping from source to target, or a list
    of those, where the first wins.
    `engine` is "torch", "ct2", "fxtranslate" or "numpy"; by default, the model's own, and torch only if it must be.
    """
    route = find_route([] if model is None else as_list(model), source, target, quality=quality)
    return load_route(route, numbers, glossary, memory, engine, device, threads, (source, target), formality, context)


def load_route(
    route: Route,
    numbers: Numbers | None = None,
    glossary: Tables | None = None,
    memory: Tables | None = None,
    engine: str | None = None,
    device: str = "auto",
    threads: int | None = None,
    asked: tuple[str | None, str | None] = (None, None),
    formality: Formality | None = None,
    context: str = "",
) -> Translator:
    """`asked` are the user's codes. Tables are read for those: a model into fr serves fr-CA, but a memory may not."""
    pair, files = (
        (variety(route[0].source, asked[0]), variety(route[-1].target, asked[1])),
        [file for backend in route for file in backend.files()],
    )
    terms, remembered = read_tables(glossary, memory, pair, files)

    def make(name: str | None) -> Pipeline:
        backends = [backend.loaded(Hardware(name, device, threads)) for backend in route]
        if len(backends) > 1:
            from dragoman.translator.pivot import PivotBackend

            backends = [PivotBackend(*(Pipeline(backend, numbers=numbers) for backend in backends))]
        return Pipeline(backends[0], terms, remembered, numbers, formality, context)

    fast = make(engine)
    return Translator(fast, lambda: fast if engine == "torch" else make("torch"), files)


def read_tables(
    glossary: Tables | None, memory: Tables | None, pair: tuple[str, str], files: list[Path]
) -> tuple[Glossary, Memory]:
    """All the glossaries as one, and all the memories as one. The files that they are in are added to `files`."""
    terms = Glossary(term for table in _each(glossary) for term in read_glossary(table, pair, files))
    return terms, Memory.read(_each(memory), pair, files)


def _each(tables: Tables | None) -> list[Table]:
    if isinstance(tables, str | os.PathLike | Mapping):
        return [tables]
    given: list[Any] = list(tables or ())
    return [dict(given)] if given and isinstance(given[0], tuple | list) else given  # the pairs of one mapping


def read_glossary(table: Table, pair: tuple[str, str], files: list[Path] | None = None) -> list[tuple[str, str]]:
    if not isinstance(table, str | os.PathLike):
        return list(dict(table).items())
    from dragoman.corpus.terms import read_terms

    return list(read_terms(os.fspath(table), *pair, files))
