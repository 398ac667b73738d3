"""`translate_project`, and the models that it loads when it needs them."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

from dragoman.content.passages import Formality, Match, Passage
from dragoman.errors import DragomanError, ModelError
from dragoman.formats.options import ignore
from dragoman.languages import UNDETERMINED, pair_of
from dragoman.projects.checksums import checksum
from dragoman.projects.layout import ProjectLayout
from dragoman.projects.model import Tables
from dragoman.projects.moves import open_state, recorded_languages
from dragoman.projects.run import ProjectRun, ProjectTask
from dragoman.projects.summary import ProjectSummary

if TYPE_CHECKING:
    from dragoman.api.finding import Quality, Route
    from dragoman.api.loading import PathLike
    from dragoman.api.loading import Tables as Corpora
    from dragoman.memory import Pairs
    from dragoman.translator import Pipeline
    from dragoman.translator.journal import Journal


def translate_project(
    input: "PathLike",
    output: "PathLike",
    model: "PathLike | Sequence[PathLike] | None" = None,
    *,
    source: str | None = None,
    target: str | Sequence[str] | None = None,
    check: bool = False,
    redo: bool = False,
    accept: bool = False,
    review: "PathLike | None" = None,
    format: str | None = None,
    beam: int | None = None,
    encoding: str | None = None,
    progress: Callable[[float], None] | None = None,
    warn: Callable[[str], None] | None = None,
    quality: "Quality" = "fast",
    formality: Formality | None = None,
    context: str = "",
    numbers: Literal["keep", "local"] | None = None,
    glossary: "Corpora | None" = None,
    memory: "Corpora | None" = None,
    engine: str | None = None,
    device: str = "auto",
    threads: int | None = None,
) -> ProjectSummary:
    """Bring the translations of a folder or a file up to date. In `output`, `{lang}` stands for each `target`.

    Only new and changed strings are translated, and a person's edits are kept. A bad file does not stop the others,
    and is named in the summary's `failed`. With `check`, nothing is written and no model is loaded. `redo`
    translates all the machine's strings again, and `accept` takes a person's outdated ones for right. `review` names
    a sheet for each language, whose corrections go into the files at the next run.
    The other arguments are those of `load` and of `Translator.translate_file`.
    """
    options = {"numbers": numbers, "glossary": glossary, "memory": memory, "formality": formality, "context": context}
    options |= {"engine": engine, "device": device, "threads": threads}  # type: ignore[dict-item]
    names = [] if model is None else [str(name) for name in (model if isinstance(model, list | tuple) else [model])]
    models = LazyModels(names, source, options, beam, check, warn, quality)
    task = ProjectTask(check, redo, accept, None if review is None else Path(review), encoding)
    return run_project(ProjectLayout(Path(input), Path(output), format), target, models, task, progress)


class _NoTables:
    checksum = ""

    def find(self, passage: Passage) -> tuple[list[str], list[Match]]:
        return [], []


@dataclass
class LazyModels:
    names: Sequence[str]
    source: str | None
    options: dict[str, Any]  # of `load_route`
    beam: int | None
    check: bool
    warn: Callable[[str], None] | None
    quality: "Quality" = "fast"
    announce: Callable[["Route"], None] = lambda _: None
    files: list[Path] = field(default_factory=list)
    open_journal: Callable[[], "Journal"] | None = None  # Without one, a run that is stopped keeps only whole files.
    _routes: dict[str | None, "Route"] = field(default_factory=dict)

    def source_lang(self, target_lang: str) -> str:
        if self.source or self.check:
            return self.source or UNDETERMINED
        return self.route(None, target_lang)[0].source

    def name(self, source_lang: str, target_lang: str) -> str:
        """A folder is known by its last name, so that the state file is the same on every machine."""
        names = (backend.name for backend in self.route(source_lang, target_lang))
        return ", ".join(Path(name).name if Path(name).is_absolute() else name.partition("@")[0] for name in names)

    def tables(self, source_lang: str, target_lang: str, corrections: "Pairs") -> Tables:
        glossary, memory = self.options.get("glossary"), self.options.get("memory")
        if source_lang == UNDETERMINED or not (glossary or memory or corrections):
            return _NoTables()
        from dragoman.api.loading import read_tables
        from dragoman.memory import Memory
        from dragoman.translator import tables

        with _ending_the_run():
            terms, remembered = read_tables(glossary, memory, (source_lang, target_lang), self.files)
        remembered = Memory(corrections) + remembered
        digest = checksum(ascii([terms.entries, remembered.checksum()]).encode())
        return tables.Tables(terms, remembered, pair_of(source_lang, target_lang), digest)

    def translator(
        self, source_lang: str, target_lang: str, tables: Any, last_memory: "Pairs"
    ) -> Callable[..., list[Passage]]:
        from dragoman.memory import Memory

        pipeline = self._pipeline(source_lang, target_lang)
        if tables.checksum:
            pipeline = replace(pipeline, glossary=tables.glossary, memory=tables.memory)
        pipeline = replace(pipeline, memory=pipeline.memory + Memory(last_memory))
        if self.open_journal is None:
            return partial(pipeline.translate_passages, beam=self.beam, warn=self.warn)
        return self.open_journal().translator(pipeline, self.beam, self.warn)

    def reads_context(self, source_lang: str, target_lang: str) -> bool:
        return self.route(source_lang, target_lang)[0].reads_context

    def _pipeline(self, source_lang: str, target_lang: str) -> "Pipeline":
        from dragoman.api.loading import files_read_by, load_route, pipeline_of

        with _ending_the_run():
            self.announce(route := self.route(source_lang, target_lang))
            options = {name: value for name, value in self.options.items() if name not in ("glossary", "memory")}
            translator = load_route(route, **options)
            pipeline_of(translator).translate_passages([], self.beam)  # It refuses a beam that is out of range.
        self.files += files_read_by(translator)
        return pipeline_of(translator)

    def route(self, source_lang: str | None, target_lang: str | None) -> "Route":
        from dragoman.api.finding import find_route

        if target_lang not in self._routes:
            with _ending_the_run():
                self._routes[target_lang] = find_route(
                    self.names, self.source or source_lang, target_lang, quality=self.quality
                )
        return self._routes[target_lang]


def run_project(
    layout: ProjectLayout,
    target: str | Sequence[str] | None,
    models: LazyModels,
    task: ProjectTask,
    progress: Callable[[float], None] | None,
) -> ProjectSummary:
    earlier = recorded_languages(layout, open_state(layout, moves_it=False))
    if target is not None:
        languages = [code.strip() for code in (target.split(",") if isinstance(target, str) else target)]
    elif earlier and (models.check or not models.names):
        languages = list(earlier)
    else:
        languages = [models.route(None, None)[-1].target]
    if not languages or not all(re.fullmatch(r"\w[\w@+-]*", code) for code in languages):
        raise DragomanError(f"--to {','.join(languages)} is not a list of languages; write it like fr,de,pt-BR")
    layout.check(languages)
    if models.source is None and not models.names and len(sources := set(earlier.values()) - {""}) == 1:
        models.source = sources.pop()
    for language in languages:
        if language not in earlier and not models.check:  # A model that cannot be had is better known at the start.
            models.route(None, language)
    with ExitStack() as stack:

        @cache
        def open_journal() -> "Journal":
            from dragoman.translator import journal  # A run with nothing to translate need not import the translator.

            return stack.enter_context(journal.open_journal(Path(layout.source), *languages))

        models.open_journal = open_journal
        return ProjectRun(
            layout, list(dict.fromkeys(languages)), models, task, progress or ignore, models.warn or ignore
        ).run()


@contextmanager
def _ending_the_run() -> Iterator[None]:
    try:
        yield
    except DragomanError as error:
        raise ModelError(str(error)) from None
